"""Validating one suite, or several as a checkpoint."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from insitu.actions import StopPipeline, fire
from insitu.api.options import SuiteLike, make_request
from insitu.api.run import Checkpoint, Run
from insitu.execute import Request, connect, run_suite, unevaluated
from insitu.execute.request import refuse_unused_parameters
from insitu.model import DatabaseError, RunRecord, SuiteError
from insitu.plan import Bound
from insitu.plan.naming import named_checks, refuse_unknown_skips

_SUITE_FILES = (".yml", ".yaml", ".json")


def validate(suite: SuiteLike, target: Any = None, /, **options: Any) -> Run:
    """Runs a suite where the data lies, and never writes there.

    `target` is a URL, a SQLAlchemy engine or connection, a DuckDB connection, a file or a DataFrame. Failing data
    raises nothing. A wrong suite raises SuiteError, and a database or table that cannot be read raises DatabaseError.
    """
    request = make_request(suite, target, options)
    refuse_unused_parameters([request])
    return run_request(request)


def run_request(request: Request) -> Run:
    try:
        with connect(request) as session:
            record, checks = run_suite(session, request)
    except DatabaseError as error:
        error.run = conclude(request, *unevaluated(request, error))
        raise
    return conclude(request, record, checks)


def conclude(request: Request, record: RunRecord, checks: Sequence[Bound]) -> Run:
    """Stores the run and fires the actions, once the database has been let go."""
    if request.history:
        record = replace(record, problems=record.problems + request.history.keep(request, record, checks))
    run, suite = Run.of(record, request), request.suite
    fired = fire(run, [bound.check.actions or suite.actions for bound in checks], suite.final_actions)
    if fired.problems:
        run = replace(run, problems=run.problems + fired.problems)
    if fired.stop:
        fired.stop.run = run
        raise fired.stop
    return run


def checkpoint(suites: SuiteLike | Iterable[SuiteLike], target: Any = None, /, **options: Any) -> Checkpoint:
    """Runs several suites, each on its own table: a list of suites, files and folders, or one folder.

    All are read before any runs. A table that cannot be read is one errored run, and the others go on.
    """
    requests = [make_request(suite, target, options) for suite in _each_suite(suites)]
    refuse_unused_parameters(requests)
    if requests[1:] and requests[0].skip:
        named = [check for request in requests for check in named_checks(request.suite.checks, ())]
        refuse_unknown_skips(requests[0].skip, named, [check for request in requests for check in request.suite.checks])
        requests = [replace(request, skip=requests[0].skip, skip_is_shared=True) for request in requests]
    runs, stop = [], None
    for request in requests:
        try:
            runs.append(run_request(replace(request, now=requests[0].now)))
        except DatabaseError as error:
            runs.append(error.run)
        except StopPipeline as raised:
            runs.append(raised.run)
            stop = raised
            break
    done = Checkpoint(tuple(runs))
    if stop:
        stop.run = done
        raise stop
    return done


def _each_suite(suites: Any) -> Iterator[SuiteLike]:
    if isinstance(suites, str | os.PathLike) and Path(suites).is_dir():
        files = [path for path in sorted(Path(suites).rglob("*")) if path.suffix.lower() in _SUITE_FILES]
        files = [path for path in files if not any(part.startswith(".") for part in path.relative_to(suites).parts)]
        if not files:
            raise SuiteError(f"there is no suite file in {suites}")
        yield from files
    elif isinstance(suites, list | tuple | Iterator):
        for suite in suites:
            yield from _each_suite(suite)
    else:
        yield suites
