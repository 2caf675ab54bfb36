"""The pipeline: bind to the real schema, then measure in one snapshot, then grade."""

import time
from datetime import UTC, datetime
from functools import partial
from typing import Any

from insitu.checks.definition import show_test
from insitu.checks.scope import Scope
from insitu.execute.answers import begin, finish
from insitu.execute.request import Request
from insitu.execute.session import Session, WrongGuess
from insitu.model import CheckError, DatabaseError, Result, RunRecord, SuiteError, to_jsonable
from insitu.plan import Answer, Bound, bind, build_plan, named_checks, to_result
from insitu.plan.naming import refuse_unknown_skips
from insitu.sql import trees


def bind_suite(session: Session, request: Request) -> tuple[Scope, list[Bound]]:
    """Within `session.read_snapshot()`. Reads only the catalog."""
    if (table := request.table_meant(session.main.driver.default_table)) is None:
        raise SuiteError(f"the suite {request.suite.name!r} names no table, and none was given")
    options = {"result_format": request.result_format, "key_names": request.key, "conditions": request.where}
    scope = Scope.open(session.main, table, request.now, request.parameters, **options)
    sliced: Scope | CheckError = scope
    try:
        if request.where:
            sliced = scope = scope.replace(
                rows=scope.rows.narrowed(trees.and_(*map(scope.untracked().test, request.where)))
            )
    except CheckError as error:
        sliced = type(error)(f"in the run's where: {error}")
    checks = named_checks(request.suite.checks, scope.relation.columns, scope.relation)
    if request.skip and checks and not request.skip_is_shared:
        refuse_unknown_skips(request.skip, checks)
    return scope, [bind(check, sliced, request.skip) for check in checks]


def run_suite(session: Session, request: Request, *proofs: Bound) -> tuple[RunRecord, list[Bound]]:
    """`proofs` share the checks' scans and have no results. If one cannot be evaluated, no result stands."""
    started, clock = datetime.now(UTC), time.perf_counter()
    driver, errors = session.main.driver, dict[int, Answer]()
    while True:
        # Binding comes first, on its own, so that the snapshot can be told which relations it must hold.
        with session.read_snapshot():
            scope, checks = bind_suite(session, request)
            numbered = enumerate([*checks, *proofs])
            rounds = build_plan(
                [Bound(own.check, error=errors[n].error) if n in errors else own for n, own in numbered]
            )
            asked, answers = begin(rounds)
        with session.read_snapshot():
            held = session.snapshot_held
            answers = finish(session, rounds, asked) if answers is None else answers
            if any(answer.error for answer in answers[len(checks) :]):
                raise WrongGuess("the table's types could not be proved")
            new_errors = {n: answer for n, answer in enumerate(answers) if answer.error and n not in errors}
            if held and not session.snapshot_held and new_errors:  # a failure cost the snapshot: start again without it
                errors |= new_errors
                continue
            query_text, thresholds = partial(driver.failing_query, scope.relation), request.suite.thresholds
            results = [
                to_result(b, n + 1, errors.get(n, answers[n]), thresholds, query_text) for n, b in enumerate(checks)
            ]
            break
    record = _record(
        request,
        table=scope.relation.label,
        engine=driver.dialect.name,
        started=started,
        seconds=time.perf_counter() - clock,
        results=tuple(results),
        schema=scope.relation.columns,
        row_count=next((rows for rows in map(_all_rows, results, checks) if rows is not None), None),
        snapshot=session.snapshot_held,
        statements=tuple(session.statements),
    )
    if request.history:
        record = request.history.review(session, request, record, scope, checks)
    return record, checks


def unevaluated(request: Request, error: DatabaseError) -> tuple[RunRecord, list[Bound]]:
    """The record of a run that could not go on."""
    checks = [bind(check, CheckError(str(error)), request.skip) for check in named_checks(request.suite.checks, ())]
    results = [
        to_result(bound, n, Answer(error=bound.error and CheckError(str(error))), request.suite.thresholds, str)
        for n, bound in enumerate(checks, 1)
    ]
    table = meant if isinstance(meant := request.table_meant(), str) else ""
    found = {"table": table, "engine": "", "started": datetime.now(UTC), "seconds": 0.0, "results": tuple(results)}
    return _record(request, **found, aborted=str(error)), checks


def _record(request: Request, **found: Any) -> RunRecord:
    return RunRecord(
        id=request.run_id,
        suite=request.suite.name,
        key=request.key,
        where=" AND ".join(f"({show_test(w)})" if request.where[1:] else show_test(w) for w in request.where) or None,
        parameters=to_jsonable(request.parameters),
        result_format=request.result_format,
        meta=request.suite.meta,
        **found,
    )


def _all_rows(result: Result, bound: Bound) -> int | None:
    if result.where is not None:
        return None
    return result.element_count if bound.fails is not None else result.metrics.get("row_count")
