"""History's part in one run: it is consulted before the verdict is acted on, and written to afterwards."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import URL, Connection, Engine, select

from insitu.checks.scope import Scope
from insitu.dialects.retry import RetryPolicy
from insitu.dialects.store import RETRY_POLICY, Store
from insitu.execute import Request, Session
from insitu.execute.one_partition import EarlierPartitions
from insitu.history.baselines import Baselines, Points
from insitu.history.changes import Evidence, judge_change
from insitu.history.differences import TREND_RUNS, Earlier, with_differences
from insitu.history.layout import runs, states
from insitu.history.migration import OldSeries, old_series
from insitu.history.opening import for_a_run, for_writing
from insitu.history.partitions import TableHistory
from insitu.history.reading import SeriesReader
from insitu.history.series import RunKey, series_and_slice, without_dates
from insitu.history.tracked import Tracked
from insitu.history.writing import result_row, storable, write
from insitu.model import CheckError, DatabaseError, RunRecord, Unsupported
from insitu.model.errors import without_passwords
from insitu.model.history import ChangeKind, Past
from insitu.plan import Bound
from insitu.plan.identity import Fingerprint, digest

LOOK_BACK = 5_000  # runs of one series
STATE_LIFETIME = timedelta(days=60)

_NO_STORE = "change needs a history store: give history=, --history or INSITU_HISTORY"
_AFRESH = "History starts afresh: no earlier run of this suite had this database, table and filter."


@dataclass(frozen=True)
class _Stored:
    """All that a run needs from the store. It is read at once, so that no other run waits while this one measures."""

    earlier: Earlier = field(default_factory=Earlier)
    points: dict[str, Points] = field(default_factory=dict)  # by check
    restarting: Collection[str] = ()
    starts_afresh: bool = False
    was_down: bool = False  # the last attempt could not finish


@dataclass
class HistoryRecorder:
    """Serves one run. What `review` finds out is kept for `keep`, which comes after the database has been let go."""

    store: Store | None  # None when checks ask for history and the run has none
    _database: str = ""
    _checks: dict[str, Tracked] = field(default_factory=dict)
    _old: OldSeries | None = None

    def review(
        self,
        session: Session,
        request: Request,
        record: RunRecord,
        table: Scope,
        checks: Sequence[Bound],
        partitions: EarlierPartitions | None,
    ) -> RunRecord:
        """The run with its change checks judged, and with how it differs from the runs before."""
        tracked = [Tracked.of(result, bound, table) for result, bound in zip(record.results, checks, strict=True)]
        self._checks = {check.name: check for check in tracked}
        past = self._series_and_slice(session, request, table, partitions)
        key, stored = RunKey(past.slice, request.now), _Stored()
        problem: CheckError | None = Unsupported(_NO_STORE)
        if self.store:
            try:
                stored, problem = (
                    self._read_from_store(self.store, session.request, replace(record, past=past), key),
                    None,
                )
            except DatabaseError as error:
                record = replace(record, problems=(*record.problems, f"the run was not stored: {error}"))
                problem = CheckError(str(error))
        changing = [check for check in tracked if check.is_judged]
        is_empty = record.row_count == 0 and not request.allow_empty
        evidence: dict[str, Evidence | CheckError] = {
            name: problem or Evidence(stored.points.get(name, {}), key, name in stored.restarting, is_empty)
            for name in (check.name for check in changing)
        }
        timeless = [check for check in changing if check.metric != "age_seconds"]  # an old partition was fresh once
        if partitions and timeless and not is_empty:
            follows_latest = session.request.partition in (None, "latest")
            evidence |= _from_table(TableHistory(partitions, request, key), timeless, stored.points, follows_latest)
        results = [judge_change(check, evidence[check.name]) if check.is_judged else check.result for check in tracked]
        record = replace(record, results=tuple(results))
        if problem:
            return record
        rows = {check.name: result_row(check) for check in self._tracked_checks(record, checks)}
        columns = {column.name: column.type for column in record.schema}
        past = with_differences(past, stored.earlier, key, rows, columns, is_partial=request.select is not None)
        if stored.was_down:
            fixed = {result.name: ChangeKind.FIXED for result in record if result.success}
            past = replace(past, news={**fixed, **past.news}, was_down=True)
        return replace(record, past=past, notices=record.notices + (_AFRESH,) * stored.starts_afresh)

    def keep(self, request: Request, record: RunRecord, checks: Sequence[Bound]) -> RunRecord:
        """Stores the run. What went wrong is added to its problems rather than raised, since its result must stand."""
        tracked, self._checks = self._tracked_checks(record, checks), {}  # they hold the table, and the run holds this
        if self.store is None or (record.past is None and record.aborted is None):  # it could not even be read
            return record
        past, outage_id = record.past or Past(request.series or ""), _outage_id(request)
        series_id = self._series_id(record) if record.past else outage_id
        database = without_passwords(self._database)  # it is shown, and may be from a project's ${env.X}
        series = {"series_id": series_id, "series": storable(past.series), "database": database}
        agrees = not any(result.broke_change for result in record.results)
        try:
            with for_writing(self.store, _retry_policy(request)) as connection:
                if record.past is None:
                    is_new = not _series_has_runs(connection, outage_id)
                    news = {result.name: ChangeKind.NOT_EVALUATED for result in record if is_new and result.unevaluated}
                    record = replace(record, past=replace(past, news=news))
                elif past.was_down:
                    connection.execute(runs.update().where(runs.c.series_id == outage_id).values(series_id=series_id))
                if self._old and agrees:
                    self._old.claim(connection, **series)
                write(connection, record, {**series, "slice": storable(past.slice), "as_of": request.now}, tracked)
        except DatabaseError as error:
            return replace(record, problems=(*record.problems, f"the run was not stored: {error}"))
        return record

    def load_state(self, request: Request, state_id: str) -> bytes | None:
        """What was measured in a table's partitions. Raises DatabaseError if the store is down."""
        if self.store is None:
            return None
        with for_a_run(self.store, _retry_policy(request)) as connection:
            query = select(states.c.state).where(states.c.state_id == state_id)
            return None if connection is None else connection.scalar(query)

    def save_state(self, request: Request, state_id: str, state: bytes) -> None:
        if self.store is not None:
            now = datetime.now(UTC)
            with for_writing(self.store, _retry_policy(request)) as connection:
                outdated = (states.c.state_id == state_id) | (states.c.saved < now - STATE_LIFETIME)
                connection.execute(states.delete().where(outdated))
                connection.execute(states.insert(), {"state_id": state_id, "saved": now, "state": state})

    def _series_and_slice(
        self, session: Session, request: Request, table: Scope, partitions: EarlierPartitions | None
    ) -> Past:
        """The run's series and slice. A whole table's slice is its latest partition, where `change` judges that."""
        driver = session.main.driver
        self._database = storable(without_dates(driver.address)) if self.store else ""
        conditions = request.where[: len(request.where) - len(request.partition_where)]
        series, dates = series_and_slice(table, session.request.table_meant(driver.default_table), conditions)
        if partitions and request.partition is not None:
            others, dates = partitions.series_and_slice()
            series += f" PARTITION BY {others}"
        elif partitions and any(check.change for check in request.suite.checks):
            with suppress(CheckError):  # each change will say why
                dates = partitions.slices.get(partitions.current or "", "")
        return Past(request.series or series, dates)

    def _read_from_store(self, store: Store, request: Request, record: RunRecord, key: RunKey) -> _Stored:
        assert record.past
        checks, suite, series_id = self._checks.values(), storable(record.suite), self._series_id(record)
        changing = [check for check in checks if check.is_judged]
        python = {check.name: check.definition for check in checks if check.fingerprint.has_python}
        with for_a_run(store, _retry_policy(request)) as connection:
            if connection is None:
                return _Stored()
            self._old = old_series(connection, replace(record, suite=suite), record.past.series, python)
            reader = SeriesReader(connection, series_id, self._old)
            stored = reader.runs_until(key, runs.c.run_id != storable(record.id), LOOK_BACK if changing else TREND_RUNS)
            baselines = Baselines(reader, suite, series_id, key, stored, by_partition=bool(request.partition_by))
            points = {check.name: baselines.points(check) for check in changing}
            is_first = not stored and not self._old and not _series_has_runs(connection, series_id)
            of_suite = select(runs.c.run).where(runs.c.suite == suite, runs.c.aborted.is_(None)).limit(1)
            return _Stored(
                Earlier.read(reader, stored, [check.name for check in checks if not check.bound.check.skip]),
                points,
                {each.name for each in changing if not points[each.name].get("") and baselines.keeps_restarting(each)},
                starts_afresh=is_first and connection.scalar(of_suite) is not None,
                was_down=_series_has_runs(connection, _outage_id(request)),
            )

    def _tracked_checks(self, record: RunRecord, checks: Sequence[Bound]) -> list[Tracked]:
        return [
            replace(self._checks.get(bound.name) or Tracked(result, bound, Fingerprint(bound.written)), result=result)
            for result, bound in zip(record.results, checks, strict=True)
        ]

    def _series_id(self, record: RunRecord) -> str:
        return digest(record.suite, record.past.series if record.past else "", self._database)


def _from_table(
    table: TableHistory, checks: Sequence[Tracked], stored: Mapping[str, Points], follows_latest: bool
) -> dict[str, Evidence | CheckError]:
    # One check tells of a late partition, so that it is one finding.
    watcher = min((c for c in checks if c.change.auto), key=lambda check: check.metric != "row_count", default=None)
    try:
        key = table.key_to_judge(checks, stored)
        if key != table.run_key or table.partitions.series_mixes_partitions:
            stored = {}  # its runs are not those of the earlier partitions, in their order
        filled = table.fill_in(checks, stored)
        lateness = table.lateness(stored.get(watcher.name, {})) if watcher and follows_latest else None
    except CheckError as error:
        return {check.name: error for check in checks}
    evidence: dict[str, Evidence | CheckError] = {}
    is_whole = table.request.partition is None
    for check in checks:
        points, latest = filled[check.name]
        found = Evidence(points, key, lateness=lateness if check is watcher else None, noun="partition")
        has_no_value = latest is None if is_whole else check.has_no_value
        if has_no_value and table.is_usually_empty(check, points):
            evidence[check.name] = replace(found, is_usually_empty=True)
        elif is_whole and latest is None:
            evidence[check.name] = CheckError(
                "change judges the latest partition, where this check has no rows or no answer"
            )
        else:
            evidence[check.name] = replace(found, latest=latest, skips_unfinished=table.partitions.is_filling)
    return evidence


def _outage_id(request: Request) -> str:
    """Stands for the series of runs that could not finish, and so never learnt theirs, until one does."""
    target, table = request.target, request.table_meant()
    named = [str(each) for each in (target, table) if isinstance(each, str | os.PathLike | URL | Engine)]
    return digest("outage", request.suite.name, *(without_dates(without_passwords(each)) for each in named))


def _series_has_runs(connection: Connection, series_id: str) -> bool:
    return connection.scalar(select(runs.c.run).where(runs.c.series_id == series_id).limit(1)) is not None


def _retry_policy(request: Request) -> RetryPolicy:
    return RetryPolicy(min(RETRY_POLICY.seconds, request.timeout or RETRY_POLICY.seconds), request.cancel)
