"""What a publication was asked for, which a retry must ask for again. The ledger keeps it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from insitu.checks.definition import show_test
from insitu.checks.scope import Scope
from insitu.execute import Request, Session
from insitu.execute.runner import bind_suite
from insitu.model import Check, CheckError, RunRecord, to_jsonable
from insitu.plan import Bound, named_checks
from insitu.plan.identity import Fingerprint
from insitu.publishing.options import PublishOptions

_ANY_TIME = datetime(2000, 1, 1, tzinfo=UTC)  # a retry has another now()


@dataclass(frozen=True)
class RequestFingerprint:
    request: Request
    rows: Mapping[str, Any]  # which rows go where
    checks: Mapping[str, Fingerprint]  # by name

    @classmethod
    def of(cls, session: Session, order: PublishOptions) -> "RequestFingerprint":
        """Within `session.read_snapshot()`. Only what is written in Python needs the source."""
        request = session.request
        table = request.table_meant()
        where = list(map(show_test, request.where))
        if not all(isinstance(part, str) for part in (table, *request.where)):
            scope, _ = _bound(session)
            table = table if isinstance(table, str) else scope.dialect.sql(scope.relation.source)
            where = [scope.dialect.sql(scope.rows.where)] if scope.rows.where else []
        mode = order.mode
        rows = {"table": table, "where": where, "parameters": to_jsonable(request.parameters), "mode": mode}
        checks = {str(check.name): _digest(session, check, order) for check in named_checks(request.suite.checks, ())}
        return cls(request, rows, checks)

    @property
    def text(self) -> str:
        return json.dumps(
            {**self.rows, "checks": {name: each.full for name, each in self.checks.items()}}, sort_keys=True
        )

    def difference(self, text: str, run: RunRecord) -> str | None:
        """How an earlier publication was asked for something else, if it was."""
        rows, now = json.loads(text), self.checks
        then = rows.pop("checks", None)
        if rows != self.rows:
            return f"from something else: {json.dumps(rows)}"
        if then is None:  # a row that has no digests still has the names
            then = {result.name: "" for result in run}
            now = {str(check.name): Fingerprint(check) for check in named_checks(self.request.suite.checks, run.schema)}
        for name in {**now, **then}:
            if name not in then or name not in now:
                return f"{'with' if name in then else 'without'} the check {name}"
            if then[name] and not now[name].matches(then[name]):
                return f"when the check {name} was different"
        return None


def _digest(session: Session, check: Check, order: PublishOptions) -> Fingerprint:
    """Of all that bears on the check's result and policy; then of its Python, unless the source has gone."""
    request = session.request
    in_effect = replace(
        check,
        on_fail=check.on_fail or order.on_fail,
        thresholds=check.thresholds or request.suite.thresholds,
        skip=check.skip or not set(request.skip).isdisjoint((check.name, *check.tags)),
    )
    with suppress(CheckError):
        return Fingerprint(in_effect, _bound(session)[0] if Fingerprint(check).has_python else None)
    return Fingerprint(in_effect)


def _bound(session: Session, *checks: Check) -> tuple[Scope, list[Bound]]:
    request = session.request
    return bind_suite(session, replace(request, now=_ANY_TIME, suite=replace(request.suite, checks=checks)))
