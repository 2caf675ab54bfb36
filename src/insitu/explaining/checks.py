"""Chooses how a check's result is explained."""

from dataclasses import replace

from insitu.checks.rule import GroupRule, RowRule
from insitu.execute import Request, connect
from insitu.execute.runner import bind_suite
from insitu.explaining.rows import FailingRows, explain_rows
from insitu.model import Nulls, Result, SuiteError
from insitu.model.explanation import Explanation
from insitu.plan import Bound
from insitu.plan.transactions import refuse_fallible
from insitu.sql import trees


def explain(request: Request, result: Result) -> Explanation:
    """Reads the table as it is now."""
    if result.unevaluated:
        return Explanation(f"it could not be evaluated: {result.diagnostics[0]}")
    if result.success and not result.n_failed:
        return Explanation("it passed")
    with connect(request) as session, session.read_snapshot():
        _, checks = bind_suite(session, replace(request, select=lambda check: check.name == result.name))
        if not checks or checks[0].error:
            raise checks[0].error if checks else SuiteError(f"the table no longer has the check {result.name}")
        if (subject := _failing_rows(checks[0], result)) is None:
            return Explanation("it judges the table as a whole, so no row is at fault")
        if session.main.error_aborts_transaction:
            refuse_fallible(subject.scope.select([subject.fails]))
        return explain_rows(session, subject, "failed" if checks[0].fails else "are null")


def _failing_rows(bound: Bound, result: Result) -> FailingRows | None:
    scope, rule = bound.scope, bound.rule
    if isinstance(rule, RowRule | GroupRule) and bound.fails is not None:
        skipped = rule.missing if bound.nulls is Nulls.SKIP else None
        return FailingRows(scope, bound.fails, skipped and trees.not_(skipped), result.n_failed, result.n_evaluated)
    if result.kind in ("null_rate", "not_null_rate"):
        parts = result.segments or [result]
        nulls, rows = (sum(part.metrics.get(name, 0) for part in parts) for name in ("null_count", "row_count"))
        return FailingRows(scope, scope.field(bound.check.args["column"]).is_null, None, nulls, rows)
    return None
