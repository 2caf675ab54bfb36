"""What each kind of rule asks of the database, and the verdict that the answers give."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from insitu.checks.grading import apply_grading
from insitu.checks.rule import GroupRule, RowRule, Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import Nulls
from insitu.plan import segments
from insitu.plan.bind import Bound
from insitu.plan.counting import judge_rows
from insitu.plan.rounds import Answer, AnswerCoroutine, AnswerRound, capture_errors, gather, relay, value_of
from insitu.plan.transactions import refuse_what_may_raise
from insitu.plan.tuning import Tuner
from insitu.sql import trees


def build_plan(checks: Sequence[Bound], answer_round: AnswerRound | None = None) -> AnswerCoroutine[list[Answer]]:
    """The whole run: rounds of measures, and in the end a Verdict for each check that is not skipped.

    `answer_round` sees each round before the tuner does, and may ask for other measures in its place.
    """
    judging = gather(list(map(judge, checks)))
    return relay(relay(judging, answer_round) if answer_round else judging, Tuner().tune)


def judge(bound: Bound) -> AnswerCoroutine[Answer]:
    judging = _ask_for_verdict(bound)
    if bound.rule is not None and bound.scope.catalog.error_aborts_transaction:
        judging = relay(judging, refuse_what_may_raise)
    return capture_errors(judging)


def _ask_for_verdict(bound: Bound) -> MeasureCoroutine[Verdict | None]:
    verdict = yield from _rule_verdict(bound)
    if verdict and bound.check.grading:
        return (yield from apply_grading(bound.check.grading, bound.scope, verdict, bound.fails))
    return verdict


def _rule_verdict(bound: Bound) -> MeasureCoroutine[Verdict | None]:
    if bound.error:
        raise bound.error
    if bound.rule is None or isinstance(bound.rule, Verdict):
        return bound.rule
    if isinstance(bound.rule, RowRule | GroupRule):
        return (yield from judge_rows(bound, bound.rule))
    if bound.scope.segments:
        return (yield from segments.judge_metric(bound.scope, lambda t: _judge_metric(bound, t, t.rule(bound.check))))
    return (yield from _judge_metric(bound, bound.scope, bound.rule))


def _judge_metric(bound: Bound, t: Scope, rule: Any) -> MeasureCoroutine[Verdict]:
    if bound.check.change and bound.check.change.auto:  # how much a metric varies by chance depends on its rows
        found, rows = yield from gather([rule, value_of(t.count())])
        verdict: Verdict = replace(found, metrics={"row_count": rows, **found.metrics})
    else:
        verdict = yield from rule
    if bound.check.nulls is Nulls.FAIL and t.fields:
        (nulls,) = yield [t.count(trees.or_(*(field.is_null for field in t.fields.values())))]
        metrics = {**verdict.metrics, "null_count": nulls}
        verdict = replace(verdict, metrics=metrics)
        if nulls:
            why = f"{nulls:,} {'row is' if nulls == 1 else 'rows are'} NULL, and the check has `nulls: fail`"
            verdict = replace(verdict, success=False, diagnostics=(*verdict.diagnostics, why))
    return verdict
