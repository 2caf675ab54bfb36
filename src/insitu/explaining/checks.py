"""Chooses how a check's result is explained."""

from dataclasses import replace

from insitu.checks.rule import GroupRule, RowRule
from insitu.checks.scope import Scope
from insitu.execute import Request, Session, connect
from insitu.execute.runner import bind_suite, with_partition
from insitu.explaining import moves
from insitu.explaining.rows import FailingRows, explain_rows
from insitu.model import Nulls, Result, Status, SuiteError
from insitu.model.explanation import Explanation
from insitu.partitions.partitioning import Partitioning
from insitu.plan import Bound
from insitu.plan.transactions import refuse_fallible
from insitu.sql import trees

_OF_NULLS = ("null_rate", "not_null_rate")


def explain(request: Request, result: Result) -> Explanation:
    """Reads the table as it is now."""
    if result.unevaluated:
        return Explanation(f"it could not be evaluated: {result.diagnostics[0]}")
    if result.status is not Status.FAILED and not result.n_failed:
        return Explanation("it passed" if result.success else "it was skipped")
    moved = result.broke_change
    partition = request.partition
    compares_partitions = bool(moved and request.partition_by and not result.segments)
    with connect(request) as session:
        request = replace(
            request,
            partition=None if compares_partitions else partition,
            select=lambda check: check.name == result.name,
        )
        request = with_partition(session, request)
        with session.read_snapshot():
            _, checks = bind_suite(session, request)
            if not checks or checks[0].error:
                raise (checks and checks[0].error) or SuiteError(f"the table no longer has the check {result.name}")
            (bound,), scope = checks, checks[0].scope
            if session.main.error_aborts_transaction:
                refuse_fallible(scope.select([bound.fails or trees.count_rows()]))
            if "column" in bound.check.args and bound.fails is None:
                scope.field(bound.check.args["column"])  # a metric takes its column only once it is run
            if moved and result.segments:
                return moves.by_declared_segments(scope, result)
            if compares_partitions:
                return _of_latest_partition(
                    session, bound, result, Partitioning.of(scope, request.partition_by), partition
                )
            return _of_rows(session, bound, scope, result)


def _of_latest_partition(
    session: Session, bound: Bound, result: Result, partitioning: Partitioning, partition: str | None
) -> Explanation:
    scope = bound.scope
    periods = moves.latest_periods(session, scope, partitioning, partition)
    if periods is None or "baseline" not in result.metrics:
        return Explanation("; ".join(result.diagnostics))
    if result.kind in (*moves.ADDITIVE, "mean"):
        return moves.by_found_segments(session, scope, result, periods)
    rate = result.metrics.get("latest_null_rate", result.metrics.get("latest_unexpected_rate"))
    latest = scope.replace(rows=scope.rows.narrowed(periods.latest))
    return _of_rows(
        session, bound, latest, result, None if rate is None else (round(rate * periods.rows[0]), periods.rows[0])
    )


def _of_rows(
    session: Session, bound: Bound, scope: Scope, result: Result, counts: tuple[int, int] | None = None
) -> Explanation:
    """`counts` are the failing rows and all rows, where they are not the result's."""
    if isinstance(bound.rule, RowRule | GroupRule) and bound.fails is not None:
        skipped = bound.rule.missing if bound.nulls is Nulls.SKIP else None
        judged = skipped and trees.not_(skipped)
        return explain_rows(
            session, FailingRows(scope, bound.fails, judged, *(counts or (result.n_failed, result.n_evaluated)))
        )
    if result.kind in _OF_NULLS:
        parts = result.segments or [result]
        nulls, rows = (sum(part.metrics.get(name, 0) for part in parts) for name in ("null_count", "row_count"))
        is_null = scope.field(bound.check.args["column"]).is_null
        return explain_rows(session, FailingRows(scope, is_null, None, *(counts or (nulls, rows))), "are null")
    hint = ": with segment_by or partition_by, its move can be traced" if result.broke_change else ""
    return Explanation(f"it judges the table as a whole, so no row is at fault{hint}")
