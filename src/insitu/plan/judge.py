"""What each kind of rule asks of the database, and the verdict that the answers give."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.trees import Expr
from insitu.model import Kind, Nulls
from insitu.plan import segments
from insitu.plan.bind import Bound
from insitu.plan.rounds import Answer, Rounds, together, traced
from insitu.plan.samples import each_once, sample
from insitu.plan.tuning import Tuner
from insitu.rules import Asking, Counts, Field, GroupRule, Groups, Measure, RowRule, Scope, Verdict
from insitu.rules.readings import of_kind


def program(checks: Sequence[Bound]) -> Rounds[list[Answer]]:
    """The whole run: rounds of measures, and in the end a Verdict for each check that is not skipped."""
    judging = together(list(map(_answer, checks)))
    tuner = Tuner()
    try:
        measures = next(judging)
        while True:
            measures = judging.send((yield from tuner.tune(measures)))
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]


def _answer(bound: Bound) -> Rounds[Answer]:
    if bound.rule is None or not bound.scope.catalog.fragile:
        return traced(_verdict(bound))
    from insitu.plan.rehearsal import rehearsed

    return rehearsed(traced(_verdict(bound)), bound.scope)


def _verdict(bound: Bound) -> Asking[Verdict | None]:
    if bound.error:
        raise bound.error
    if bound.rule is None or isinstance(bound.rule, Verdict):
        return bound.rule
    if isinstance(bound.rule, RowRule | GroupRule):
        return (yield from _judge_rows(bound, bound.rule))
    if bound.scope.segments:
        return (yield from segments.judge_metric(bound.scope, lambda t: _judge_metric(bound, t, t.rule(bound.check))))
    return (yield from _judge_metric(bound, bound.scope, bound.rule))


def _judge_metric(bound: Bound, t: Scope, asking: Any) -> Asking[Verdict]:
    verdict: Verdict = yield from asking
    if bound.check.nulls is Nulls.FAIL and t.fields:
        (nulls,) = yield [t.count(trees.or_(*(field.is_null for field in t.fields.values())))]
        verdict = replace(
            verdict, success=verdict.success and not nulls, metrics={**verdict.metrics, "null_count": nulls}
        )
    return verdict


def _judge_rows(bound: Bound, rule: RowRule | GroupRule) -> Asking[Verdict]:
    t, fails = bound.scope, bound.fails
    assert fails is not None
    counts_nulls = bound.nulls is Nulls.SKIP or (bound.nulls is Nulls.FAIL and isinstance(rule, GroupRule))
    nulls = [t.count(rule.missing)] if rule.missing and counts_nulls else []
    if isinstance(rule, RowRule):
        failing: Measure = replace(t.count(), test=fails)
    else:
        failing = t.groups(rule.keys, rule.sizes, rule.missing and trees.not_(rule.missing))
        failing = replace(failing, examples_follow=t.result_format.row_limit > 0)
    measures = [t.count(), failing, *nulls]
    if isinstance(rule, GroupRule) and rule.sizes != (1, 1) and t.dialect.row_wise:  # duplicates have their own plans
        measures[0] = t.groups(rule.keys, (0, 0))  # the groups' sizes add up to the rows, which then need no scan
    shown = each_once([*t.key, *t.fields.values()]) or [t.column(name) for name in t.columns]

    def verdict(values: Sequence[Any], where: Expr) -> Verdict:
        rows = values[0][1] if isinstance(measures[0], Groups) else values[0]
        failed, missing = values[1], sum(values[2:])
        groups = {}
        if isinstance(rule, GroupRule):
            groups, failed = {rule.groups_metric: failed[0]}, failed[1]
        if bound.nulls is Nulls.FAIL:
            failed, missing = failed + missing, 0
        counts = Counts(rows, None if rule.missing is None else missing, failed)
        query = t.rows.select(_named(shown), where=where)
        return Verdict(t.tolerates(failed, rows - missing), metrics=groups, counts=counts, query=query)

    if t.segments:
        found = yield from segments.measure(t, measures)
        parts = {key: verdict(values, trees.and_(segments.test(t, key), fails)) for key, values in found.items()}
        totals = [
            segments.total([values[n] for values in found.values()], measure) for n, measure in enumerate(measures)
        ]
        whole = segments.combine(t, verdict(totals, fails), parts)
    else:
        padded = _padded(t, rule, fails)
        values = yield [*measures, *padded]
        whole = verdict(values[: len(measures)], fails)
        if spaced := sum(values[len(measures) :]):
            whole = replace(whole, diagnostics=(f"in {spaced:,} of the failing rows, a value has spaces around it",))
    if t.result_format.row_limit and whole.counts:
        whole = replace(whole, sample=(yield from sample(t, fails, shown, whole.counts.failing)))
    return whole


def _padded(t: Scope, rule: RowRule | GroupRule, fails: Expr) -> list[Measure]:
    """Counts the failing rows of a CSV file whose text starts or ends with a space, which is easy to overlook."""
    texts = [field.stored for field in t.fields.values() if field.kind is Kind.TEXT and t.relation.is_plain_text]
    if not texts or rule.missing is None or isinstance(rule, GroupRule):
        return []
    spaced = trees.or_(*(exp.Like(this=own, expression=trees.text(like)) for own in texts for like in (" %", "% ")))
    return [replace(t.count(), test=trees.case(spaced, fails))]


def whole_rows(bound: Bound, *, as_written: bool = False) -> exp.Select | None:
    """Every column of a row or group check's failing rows, in key order. A file's cells may be as written."""
    if bound.error:
        raise bound.error
    if bound.fails is None:
        return None
    t = bound.scope
    order = [field.sortable for field in t.key if field.kind not in t.dialect.unordered_kinds]
    fields = [t.column(name) for name in t.columns]
    texts = [of_kind(field, [Kind.TEXT]) for field in fields] if as_written else fields
    cells = [field.stored if text is field else text.value for field, text in zip(fields, texts, strict=True)]
    return t.rows.select(cells, where=bound.fails, order=order)


def _named(fields: Sequence[Field]) -> list[Expr]:
    return [trees.alias(field.stored, field.name) for field in fields]
