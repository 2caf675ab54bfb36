"""The store as a person reads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Select, select

from insitu.history import layout, reading
from insitu.history.differences import TREND_RUNS, compared
from insitu.history.layout import runs
from insitu.history.reading import Row, StoredRun
from insitu.history.store import Store
from insitu.model import DatabaseError, SuiteError, did_you_mean
from insitu.model.history import Past


class Browser:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def runs(self, suite: str | None, limit: int | None, run_id: str | None = None) -> list[Row]:
        found = self._rows(reading.recent_runs(suite, run_id), limit)
        if not found and suite is not None:
            self._require("suite", suite, runs.c.suite)
        if not found and run_id is not None:
            raise SuiteError(f"the history has no run {run_id!r}{f' of the suite {suite!r}' if suite else ''}")
        return found

    def results(self, suite: str | None, name: str | None, limit: int | None) -> list[Row]:
        found = self._rows(reading.recent_results(suite, name), limit)
        if not found and self.runs(suite, 1) and name is not None:
            self._require("check", name, layout.results.c.name)
        return found

    def past(self, run: Row) -> Past:
        """A stored run beside those that come before it."""
        connection, place, past = self._connection, reading.place_of(run), Past(run["series"], run["slice"])
        if run["aborted"] is not None:
            return past
        not_a_later_attempt = (runs.c.slice < place.slice) | (runs.c.as_of < place.as_of) | (runs.c.run < run["run"])
        earlier = reading.earlier_runs(connection, place, not_a_later_attempt, limit=TREND_RUNS)
        (checks,) = reading.checks_of(connection, [StoredRun(run["run"], run["run_id"], place)])
        return compared(connection, past, earlier, checks, reading.columns_of(connection, run["run"]))

    def _rows(self, query: Select[Any], limit: int | None) -> list[Row]:
        if limit is not None and (type(limit) is not int or not 0 < limit < 2**31):
            raise SuiteError(f"limit is a whole number above 0, not {limit!r}")
        return list(self._connection.execute(query.limit(limit)).mappings())

    def _require(self, noun: str, name: str, column: Any) -> None:
        known = self._connection.scalars(select(column).distinct()).all()
        if name not in known:
            raise SuiteError(f"the history has no {noun} {name!r}{did_you_mean(name, known)}")


@contextmanager
def browse(store: Store) -> Iterator[Browser]:
    with layout.for_reading(store) as connection:
        if connection is None:
            raise DatabaseError(f"there is no history in {store}: a run that names it as its store starts one")
        yield Browser(connection)
