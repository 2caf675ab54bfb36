"""What each kind of rule asks of the database, and the verdict that the answers give."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from insitu.bind.readings import of_kind
from insitu.checks.rule import GroupRule, RowRule, Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import Kind, Nulls
from insitu.plan import segments
from insitu.plan.bind import Bound
from insitu.plan.counting import Counting
from insitu.plan.rounds import Answer, AnswerCoroutine, capture_errors, gather
from insitu.plan.tuning import Tuner
from insitu.sql import trees


def build_plan(checks: Sequence[Bound]) -> AnswerCoroutine[list[Answer]]:
    """The whole run: rounds of measures, and in the end a Verdict for each check that is not skipped."""
    judging = gather(list(map(_answer, checks)))
    tuner = Tuner()
    try:
        measures = next(judging)
        while True:
            measures = judging.send((yield from tuner.tune(measures)))
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]


def _answer(bound: Bound) -> AnswerCoroutine[Answer]:
    if bound.rule is None or not bound.scope.catalog.error_aborts_transaction:
        return capture_errors(_verdict(bound))
    from insitu.plan.rehearsal import rehearsed

    return rehearsed(capture_errors(_verdict(bound)), bound.scope)


def _verdict(bound: Bound) -> MeasureCoroutine[Verdict | None]:
    if bound.error:
        raise bound.error
    if bound.rule is None or isinstance(bound.rule, Verdict):
        return bound.rule
    if isinstance(bound.rule, RowRule | GroupRule):
        return (yield from Counting(bound, bound.rule).judge())
    if bound.scope.segments:
        return (yield from segments.judge_metric(bound.scope, lambda t: _judge_metric(bound, t, t.rule(bound.check))))
    return (yield from _judge_metric(bound, bound.scope, bound.rule))


def _judge_metric(bound: Bound, t: Scope, asking: Any) -> MeasureCoroutine[Verdict]:
    verdict: Verdict = yield from asking
    if bound.check.nulls is Nulls.FAIL and t.fields:
        (nulls,) = yield [t.count(trees.or_(*(field.is_null for field in t.fields.values())))]
        metrics = {**verdict.metrics, "null_count": nulls}
        verdict = replace(verdict, success=verdict.success and not nulls, metrics=metrics)
    return verdict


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
