"""Chooses how a check's result is explained."""

import math
from dataclasses import replace

from insitu.bind.user_query import batch_query
from insitu.checks.rule import GroupRule, RowRule
from insitu.execute import Request, Session
from insitu.execute.runner import bind_suite, session_for_reading
from insitu.explaining import moves
from insitu.explaining.rows import FailingRows, explain_rows
from insitu.model import Nulls, Result, Status, SuiteError
from insitu.model.change import UNFINISHED, VANISHED
from insitu.model.explanation import Explanation
from insitu.plan import Bound
from insitu.plan.transactions import refuse_fallible
from insitu.sql import trees
from insitu.sql.notes import traits

_OF_NULLS = ("null_rate", "not_null_rate")


def explain(request: Request, result: Result) -> Explanation:
    """Reads the table as it is now."""
    if result.unevaluated:
        return Explanation(f"it could not be evaluated: {result.diagnostics[0]}")
    if result.status is not Status.FAILED and not result.n_failed:
        return Explanation("it passed" if result.success else "it was skipped")
    partition = request.partition
    # On a whole table, the result itself names the segments that have vanished.
    needs_earlier = VANISHED in result.metrics and partition is not None if result.segments else result.broke_change
    compares_partitions = bool(needs_earlier and request.partition_by)
    request = replace(
        request, partition=None if compares_partitions else partition, select=lambda check: check.name == result.name
    )
    with session_for_reading(request) as (session, request):
        bound = _bind_again(session, request, result)
        if compares_partitions:
            unfinished = result.metrics.get(UNFINISHED, 0)
            periods = moves.latest_periods(session, bound, request.partition_by, partition, unfinished)
            return _of_latest_partition(session, bound, result, periods)
        if result.broke_change and result.segments:
            return moves.by_declared_segments(bound.scope, result)
        return _of_rows(session, _failing_rows(bound, result), result)


def _bind_again(session: Session, request: Request, result: Result) -> Bound:
    _, checks = bind_suite(session, request)
    if not checks or checks[0].error:
        raise (checks and checks[0].error) or SuiteError(f"the table no longer has the check {result.name}")
    (bound,) = checks
    if session.main.error_aborts_transaction:
        refuse_fallible(bound.scope.select([bound.fails or trees.count_rows()]))
    if "column" in bound.check.args and bound.fails is None:
        bound.scope.field(bound.check.args["column"])  # a metric takes its column only once it is run
    return bound


def _of_latest_partition(session: Session, bound: Bound, result: Result, periods: moves.Periods | None) -> Explanation:
    scope, metrics, seen = bound.scope, result.metrics, moves.judged_number(result)
    if periods and result.segments:
        vanished = moves.vanished_segments(session, scope, periods)
        return moves.by_declared_segments(periods.in_latest(scope), result, vanished)
    low, high = metrics.get("baseline_min", -math.inf), metrics.get("baseline_max", math.inf)
    # It may have failed for another reason, such as being late or having no number.
    if periods is None or "baseline" not in metrics or low <= seen <= high:
        return Explanation("; ".join(result.diagnostics))
    if result.kind in (*moves.ADDITIVE, "mean"):
        amount = next((field.value for field in scope.fields.values()), None)
        return moves.by_found_segments(session, scope, result, periods, amount)
    if (subject := _failing_rows(bound, result)) is None:
        return Explanation("; ".join(result.diagnostics))
    if result.kind != "not_null_rate" and 3 * metrics["baseline"] > seen:  # the usual failures could hide the new ones
        return moves.of_a_rate(session, subject, result, periods)
    failing = round((1 - seen if result.kind == "not_null_rate" else seen) * periods.rows[0])
    subject = replace(subject, scope=periods.in_latest(scope), counts=(failing, periods.rows[0]))
    return _of_rows(session, subject, result)


def _failing_rows(bound: Bound, result: Result) -> FailingRows | None:
    if isinstance(bound.rule, RowRule | GroupRule) and bound.fails is not None:
        skipped = bound.rule.missing if bound.nulls is Nulls.SKIP else None
        counts = result.n_failed, result.n_evaluated
        return FailingRows(bound.scope, bound.fails, skipped and trees.not_(skipped), counts)
    if result.kind == "no_rows" and (condition := batch_query(bound.check.args["query"], bound.scope).condition):
        for name in traits(condition).columns:  # the check is about these, so they are not searched
            bound.scope.field(name)
        return FailingRows(bound.scope, condition, None)
    if result.kind in _OF_NULLS:
        return FailingRows(bound.scope, bound.scope.field(bound.check.args["column"]).is_null, None)
    return None


def _of_rows(session: Session, subject: FailingRows | None, result: Result) -> Explanation:
    if subject:
        return explain_rows(session, subject, "are null" if result.kind in _OF_NULLS else "failed")
    if result.unexpected_count:
        return Explanation("its failing rows come from a query of their own, so they cannot be searched")
    hint = ": with segment_by or partition_by, its move can be traced" if result.broke_change else ""
    return Explanation(f"it judges the table as a whole, so no row is at fault{hint}")
