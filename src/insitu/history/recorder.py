"""History's part in one run: it is consulted before the verdict is acted on, and written to afterwards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn

from sqlalchemy import Connection

from insitu.checks.scope import Scope
from insitu.dialects.retry import RetryPolicy
from insitu.execute import Request
from insitu.history import layout
from insitu.history.baselines import Baselines, Values
from insitu.history.changes import judged
from insitu.history.differences import TREND_RUNS, compared
from insitu.history.reading import LOOK_BACK, Checked, earlier_runs
from insitu.history.series import RunKey, series_and_slice
from insitu.history.store import RETRY_POLICY, Store
from insitu.history.tracked import Tracked
from insitu.history.writing import result_row, storable, write
from insitu.model import CheckError, DatabaseError, RunRecord, Unsupported
from insitu.model.change import Change
from insitu.model.history import Past
from insitu.plan import Bound
from insitu.plan.identity import digest

_NO_STORE = "change needs a history store: give history=, --history or INSITU_HISTORY"


@dataclass(frozen=True)
class HistoryRecorder:
    store: Store | None  # None when checks ask for history and the run has none
    series: str | None = None  # the user's own name for it

    def review(self, request: Request, record: RunRecord, table: Scope, checks: Sequence[Bound]) -> RunRecord:
        """The run with its change checks judged, and with how it differs from the run before."""
        judge = partial(_judged, request, checks)
        if self.store is None:
            return judge(record, partial(_refuse, Unsupported(_NO_STORE)))
        series, dates = series_and_slice(table)
        record = replace(record, past=Past(self.series or series, dates))
        try:
            with layout.for_reading(self.store, _patience(request)) as connection:
                if connection is None:
                    return judge(record, lambda *_: [])
                return _reviewed(connection, request, record, checks)
        except DatabaseError as error:
            record = replace(record, past=None, problems=(*record.problems, f"the run was not stored: {error}"))
            return judge(record, partial(_refuse, CheckError(str(error))))

    def keep(self, request: Request, record: RunRecord, checks: Sequence[Bound]) -> tuple[str, ...]:
        """Stores the run. What went wrong is returned rather than raised, since the run's result must stand."""
        if self.store is None or (record.past is None and record.aborted is None):  # it could not even be read
            return ()
        series = record.past.series if record.past else self.series or ""
        try:
            with layout.for_writing(self.store, _patience(request)) as connection:
                write(connection, record, series, _place(request, record), _tracked(request, record, checks))
        except DatabaseError as error:
            return (f"the run was not stored: {error}",)
        return ()


def _reviewed(connection: Connection, request: Request, record: RunRecord, checks: Sequence[Bound]) -> RunRecord:
    assert record.past
    place, past = _place(request, record), record.past
    commit_block = {check.definition for check in _tracked(request, record, checks) if check.written.change}
    others = layout.runs.c.run_id != storable(record.id)
    earlier = earlier_runs(connection, place, others, limit=LOOK_BACK if commit_block else TREND_RUNS)
    record = _judged(request, checks, record, Baselines(connection, place, earlier, commit_block).values)
    now = {check.result.name: Checked.of(result_row(check), place) for check in _tracked(request, record, checks)}
    columns = {column.name: column.type for column in record.schema}
    return replace(record, past=compared(connection, past, earlier, now, columns))


def _judged(
    request: Request, checks: Sequence[Bound], record: RunRecord, look_up: Callable[[str, str, Change], Values]
) -> RunRecord:
    results = (
        judged(check, check.written.change, look_up) if check.written.change else check.result
        for check in _tracked(request, record, checks)
    )
    return replace(record, results=tuple(results))


def _tracked(request: Request, record: RunRecord, checks: Sequence[Bound]) -> list[Tracked]:
    return [
        Tracked(result, bound, bound.written, request.parameters)
        for result, bound in zip(record.results, checks, strict=True)
    ]


def _place(request: Request, record: RunRecord) -> RunKey:
    past = record.past or Past(record.table)  # a run that could not go on never learnt its series
    return RunKey(digest(record.suite, past.series), past.slice, request.now)


def _patience(request: Request) -> RetryPolicy:
    return RetryPolicy(min(RETRY_POLICY.seconds, request.timeout or RETRY_POLICY.seconds), request.cancel)


def _refuse(error: CheckError, *_: object) -> NoReturn:
    raise error
