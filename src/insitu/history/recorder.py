"""History's part in one run: it is consulted before the verdict is acted on, and written to afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, select

from insitu.checks.scope import Scope
from insitu.dialects.retry import RetryPolicy
from insitu.dialects.store import RETRY_POLICY, Store
from insitu.execute import Request, Session
from insitu.history.baselines import Baselines
from insitu.history.changes import judged
from insitu.history.differences import TREND_RUNS, compared
from insitu.history.layout import VERSION, runs
from insitu.history.migration import OldSeries, old_series
from insitu.history.opening import for_reading, for_writing
from insitu.history.reading import SeriesReader
from insitu.history.series import RunKey, series_and_slice, without_dates
from insitu.history.tracked import Tracked
from insitu.history.writing import result_row, storable, write
from insitu.model import CheckError, DatabaseError, RunRecord, Unsupported
from insitu.model.change import UNMET
from insitu.model.history import Past
from insitu.plan import Bound
from insitu.plan.identity import Fingerprint, digest

LOOK_BACK = 5_000  # runs of one series

_NO_STORE = "change needs a history store: give history=, --history or INSITU_HISTORY"
_AFRESH = "History starts afresh: no earlier run of this suite had this database, table and filter."


@dataclass
class HistoryRecorder:
    """Serves one run. What `review` finds out is kept for `keep`, which comes after the database has been let go."""

    store: Store | None  # None when checks ask for history and the run has none
    _database: str = ""
    _fingerprints: dict[str, Fingerprint] = field(default_factory=dict)
    _old: OldSeries | None = None

    def review(
        self, session: Session, request: Request, record: RunRecord, table: Scope, checks: Sequence[Bound]
    ) -> RunRecord:
        """The run with its change checks judged, and with how it differs from the run before."""
        self._fingerprints = {bound.name: Fingerprint(bound.written, table) for bound in checks}
        if self.store is None:
            return self._judged(request, record, checks, Unsupported(_NO_STORE))
        driver = session.main.driver
        self._database = storable(without_dates(driver.address))
        series, dates = series_and_slice(table, session.request.table_meant(driver.default_table), request.where)
        record = replace(record, past=Past(request.series or series, dates))
        python = {name: each.definition for name, each in self._fingerprints.items() if each.has_python}
        try:
            with for_reading(self.store, _retry(request)) as opened:
                if opened is None:
                    return self._judged(request, record, checks, None)
                if opened[1] == VERSION:
                    return self._reviewed(opened[0], request, record, checks, python)
            with for_writing(self.store, _retry(request)) as connection:  # which upgrades the store
                return self._reviewed(connection, request, record, checks, python)
        except DatabaseError as error:
            record = replace(record, past=None, problems=(*record.problems, f"the run was not stored: {error}"))
            return self._judged(request, record, checks, CheckError(str(error)))

    def keep(self, request: Request, record: RunRecord, checks: Sequence[Bound]) -> tuple[str, ...]:
        """Stores the run. What went wrong is returned rather than raised, since the run's result must stand."""
        if self.store is None or (record.past is None and record.aborted is None):  # it could not even be read
            return ()
        past = record.past or Past(request.series or "")  # a run that could not go on never learnt its series
        series = {"series_id": self._series_id(record), "series": storable(past.series), "database": self._database}
        agrees = all(UNMET not in part.metrics for result in record.results for part in (result, *result.segments))
        try:
            with for_writing(self.store, _retry(request)) as connection:
                if self._old and record.past and agrees:
                    self._old.claim(connection, **series)
                place = {**series, "slice": past.slice, "as_of": request.now}
                write(connection, record, place, self._tracked(record, checks))
        except DatabaseError as error:
            return (f"the run was not stored: {error}",)
        finally:
            self._fingerprints = {}  # they hold the table, and the run keeps this recorder
        return ()

    def _reviewed(
        self,
        connection: Connection,
        request: Request,
        record: RunRecord,
        checks: Sequence[Bound],
        python: dict[str, str],
    ) -> RunRecord:
        assert record.past
        past, suite, series_id = record.past, storable(record.suite), self._series_id(record)
        self._old = old_series(connection, replace(record, suite=suite), past.series, python)
        reader, key = SeriesReader(connection, series_id, self._old), RunKey(past.slice, request.now)
        others = runs.c.run_id != storable(record.id)
        has_change = any(bound.written.change for bound in checks)
        earlier = reader.runs_until(key, others, LOOK_BACK if has_change else TREND_RUNS)
        record = self._judged(request, record, checks, Baselines(reader, suite, series_id, key, earlier))
        if not earlier and not self._old:
            of_suite = select(runs.c.series_id).where(runs.c.suite == suite, runs.c.aborted.is_(None))
            if connection.scalar(of_suite.order_by(runs.c.series_id != series_id).limit(1)) not in (None, series_id):
                record = replace(record, notices=(*record.notices, _AFRESH))
        rows = {check.result.name: result_row(check) for check in self._tracked(record, checks)}
        columns = {column.name: column.type for column in record.schema}
        return replace(record, past=compared(reader, past, earlier, key, rows, columns))

    def _judged(
        self, request: Request, record: RunRecord, checks: Sequence[Bound], baselines: Baselines | CheckError | None
    ) -> RunRecord:
        empty = record.row_count == 0 and not request.allow_empty
        results = (
            judged(check, check.written.change, baselines, empty=empty) if check.written.change else check.result
            for check in self._tracked(record, checks)
        )
        return replace(record, results=tuple(results))

    def _tracked(self, record: RunRecord, checks: Sequence[Bound]) -> list[Tracked]:
        return [
            Tracked(result, bound, self._fingerprints.get(bound.name) or Fingerprint(bound.written))
            for result, bound in zip(record.results, checks, strict=True)
        ]

    def _series_id(self, record: RunRecord) -> str:
        return digest(record.suite, record.past.series if record.past else record.table, self._database)


def _retry(request: Request) -> RetryPolicy:
    return RetryPolicy(min(RETRY_POLICY.seconds, request.timeout or RETRY_POLICY.seconds), request.cancel)
