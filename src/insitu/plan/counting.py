"""Judges a row or group rule by counting its rows: those covered, those that fail and those that are missing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from insitu.checks.rule import Counts, GroupRule, RowRule, Verdict
from insitu.measures import Groups, Measure, MeasureCoroutine
from insitu.model import Kind, Nulls
from insitu.plan import segments
from insitu.plan.bind import Bound
from insitu.plan.samples import each_once, sample
from insitu.sql import trees
from insitu.sql.trees import Expr


class Counting:
    def __init__(self, bound: Bound, rule: RowRule | GroupRule) -> None:
        assert bound.fails is not None
        t = bound.scope
        self.t, self.rule, self.nulls, self.fails = t, rule, bound.nulls, bound.fails
        self.measures = [self._covered(), self._failing(), *self._missing()]
        self.shown = each_once([*t.key, *t.fields.values()]) or [t.column(name) for name in t.columns]

    def judge(self) -> MeasureCoroutine[Verdict]:
        t = self.t
        whole = yield from self._by_segment() if t.segments else self._as_a_whole()
        if t.result_format.row_limit and whole.counts:
            whole = replace(whole, sample=(yield from sample(t, self.fails, self.shown, whole.counts.failing)))
        return whole

    # What is asked

    def _covered(self) -> Measure:
        t, rule = self.t, self.rule
        if isinstance(rule, GroupRule) and rule.sizes != (1, 1) and t.dialect.row_wise:  # duplicates have other plans
            return t.groups(rule.keys, (0, 0))  # the groups' sizes add up to the rows, which then need no scan
        return t.count()

    def _failing(self) -> Measure:
        t, rule = self.t, self.rule
        if isinstance(rule, RowRule):
            return replace(t.count(), test=self.fails)
        groups = t.groups(rule.keys, rule.sizes, rule.missing and trees.not_(rule.missing))
        return replace(groups, examples_follow=t.result_format.row_limit > 0)

    def _missing(self) -> list[Measure]:
        """A grouping leaves these rows out, so it needs their number even where they fail."""
        needed = self.nulls is Nulls.SKIP or (self.nulls is Nulls.FAIL and isinstance(self.rule, GroupRule))
        return [self.t.count(self.rule.missing)] if self.rule.missing and needed else []

    def _padded(self) -> list[Measure]:
        """The failing rows of a CSV file whose text starts or ends with a space, which is easy to overlook."""
        t = self.t
        texts = [field.stored for field in t.fields.values() if field.kind is Kind.TEXT and t.relation.is_plain_text]
        if not texts or self.rule.missing is None or isinstance(self.rule, GroupRule):
            return []
        spaced = (exp.Like(this=own, expression=trees.text(like)) for own in texts for like in (" %", "% "))
        return [replace(t.count(), test=trees.case(trees.or_(*spaced), self.fails))]

    # What the answers mean

    def _as_a_whole(self) -> MeasureCoroutine[Verdict]:
        values = yield [*self.measures, *self._padded()]
        verdict = self._verdict(values[: len(self.measures)], self.fails)
        if padded := sum(values[len(self.measures) :]):
            return replace(verdict, diagnostics=(f"in {padded:,} of the failing rows, a value has spaces around it",))
        return verdict

    def _by_segment(self) -> MeasureCoroutine[Verdict]:
        t, fails = self.t, self.fails
        found = yield from segments.measure(t, self.measures)
        parts = {key: self._verdict(own, trees.and_(segments.test(t, key), fails)) for key, own in found.items()}
        totals = [segments.total([own[n] for own in found.values()], of) for n, of in enumerate(self.measures)]
        return segments.combine(t, self._verdict(totals, fails), parts)

    def _verdict(self, values: Sequence[Any], where: Expr) -> Verdict:
        """`values` are those of `measures`. A grouping's is a pair: its groups, and the rows in them."""
        t, rule = self.t, self.rule
        rows, failed, missing, metrics = values[0], values[1], sum(values[2:]), {}
        if isinstance(self.measures[0], Groups):
            _, rows = rows
        if isinstance(rule, GroupRule):
            metrics[rule.groups_metric], failed = failed
        if self.nulls is Nulls.FAIL:
            failed, missing = failed + missing, 0
        counts = Counts(rows, None if rule.missing is None else missing, failed)
        query = t.rows.select([trees.alias(field.stored, field.name) for field in self.shown], where=where)
        return Verdict(t.tolerates(failed, rows - missing), metrics=metrics, counts=counts, query=query)
