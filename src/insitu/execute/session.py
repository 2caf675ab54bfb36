"""The open databases of one run."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Event, Lock, Thread, current_thread
from typing import Any, TypeVar

from insitu.dialects import Dialect, Driver, Relation, Row
from insitu.execute.request import Request
from insitu.measures import MeasureCoroutine
from insitu.model import CheckError, DatabaseError, InsituError, Statement, Unsupported, did_you_mean
from insitu.model.errors import without_passwords
from insitu.model.log import log
from insitu.plan.rounds import relay
from insitu.plan.transactions import refuse_what_may_raise
from insitu.sources import driver_for
from insitu.sql.trees import Expr

T = TypeVar("T")
_WATCH_SECONDS = 0.1


class Database:
    """One connection, as the catalog that checks are bound to."""

    def __init__(self, session: "Session", name: str | None, driver: Driver) -> None:
        self.session, self.database, self.driver = session, name, driver
        self.dialect = driver.dialect
        self.relations: dict[str, Relation] = {}
        self.last_statement = 0  # its number in the run
        self._schemas: dict[tuple[str, str], Expr | None] = {}

    @property
    def error_aborts_transaction(self) -> bool:
        return self.driver.error_aborts_transaction

    @property
    def default_table(self) -> str | None:
        return self.driver.default_table

    def relation(self, table: str | Expr) -> Relation:
        written = table if isinstance(table, str) else self.dialect.sql(table)
        if written not in self.relations:
            with self.driver.recovering():
                self.relations[written] = self.driver.relation(table)
        return self.relations[written]

    def schema_of(self, kind: str, name: str) -> Expr | None:
        if (kind, name) not in self._schemas:
            with self.driver.recovering():
                self._schemas[kind, name] = self.driver.schema_of(kind, name)
        return self._schemas[kind, name]

    def source(self, name: str) -> "Database":
        return self.session.source(name)


class Session:
    def __init__(self, request: Request, cleanup: ExitStack, writable: bool) -> None:
        self.request = request
        self.statements: list[Statement] = []
        self.has_read_cells = False  # so that the log leaves out the literals of later statements
        self.databases: dict[str | None, Database] = {}
        self._cleanup = cleanup
        self._reading, self._numbering = ExitStack(), Lock()
        self._thread = current_thread()  # the only one from which the user's `progress` is called
        self.main = self._open_database(None, request.target, writable)
        self._deadline = time.monotonic() + (request.timeout or math.inf)

    def _open_database(self, name: str | None, target: Any, writable: bool = False) -> Database:
        driver_class, target = driver_for(target, self.request)
        tag, timeout, pool = f"insitu {self.request.run_id}", self.request.timeout, self.request.pool
        driver = driver_class(target, self._cleanup, tag=tag, writable=writable, timeout=timeout, pool=pool)
        driver.reveal_values = self.request.result_format.row_limit > 0
        self.databases[name] = Database(self, name, driver)
        return self.databases[name]

    def source(self, name: str) -> Database:
        """One of the run's other databases, opened when a check first needs it."""
        sources, main = self.request.sources, self.request.target
        if name not in sources:
            raise Unsupported(f"the run has no source {name!r}{did_you_mean(name, sources)}")
        same_url = isinstance(main, str) and isinstance(sources[name], str) and sources[name] == main
        if same_url or sources[name] is main:
            return self.main
        if name not in self.databases:
            try:
                self._reading.enter_context(self._open_database(name, sources[name]).driver.read_snapshot())
            except InsituError as error:
                raise CheckError(f"source {name!r}: {error}") from None
        return self.databases[name]

    @contextmanager
    def read_snapshot(self) -> Iterator[None]:
        """Read-only, and with one view of every relation that has been bound so far."""
        with self._reading:
            for database in self.databases.values():
                self._reading.enter_context(database.driver.read_snapshot(list(database.relations.values())))
            yield

    @property
    def snapshot_held(self) -> bool:
        return all(database.driver.snapshot_held for database in self.databases.values())

    @contextmanager
    def statement(self, sql: str, reason: str, database: str | None = None) -> Iterator[Driver]:
        """Lists a statement in the run, with its duration, while the block runs it."""
        if why := self.why_stopped():
            raise DatabaseError(why)
        if self.request.progress and current_thread() is self._thread:
            self.request.progress(reason)
        opened, started, failure = self.databases[database], time.perf_counter(), None
        try:
            with opened.driver.recovering():
                yield opened.driver
        except InsituError as error:
            failure = str(error)
            raise
        finally:
            seconds = time.perf_counter() - started
            with self._numbering:
                opened.last_statement = number = len(self.statements) + 1
                self.statements.append(Statement(number, sql, reason, seconds, failure, opened.driver.last_query_id))
            if log.isEnabledFor(logging.INFO):
                shown = _without_literals(sql, opened.dialect) if self.has_read_cells else sql
                outcome = "failed after" if failure else "took"
                log.info(without_passwords(f"statement {number} {outcome} {seconds:.3f} s: {reason}\n{shown}"))

    def run(self, sql: str, reason: str, database: str | None = None) -> list[Row]:
        with self.statement(sql, reason, database) as driver:
            return driver.run(sql)

    def refusing_unsafe_measures(self, coroutine: MeasureCoroutine[T]) -> MeasureCoroutine[T]:
        """It raises Unsupported rather than ask for what could abort the user's open transaction."""
        return relay(coroutine, refuse_what_may_raise) if self.main.error_aborts_transaction else coroutine

    def cancel_statements(self) -> None:
        """Call it until they have ended, since a cancel between two statements is lost."""
        for database in list(self.databases.values()):
            with suppress(Exception):  # its connection has gone, so nothing is running
                database.driver.cancel()

    def why_stopped(self) -> str | None:
        if self.request.cancel and self.request.cancel.is_set():
            return "the run was cancelled"
        if time.monotonic() >= self._deadline:
            return f"timed out after {self.request.timeout:g} s, and the query was cancelled"
        return None


def _without_literals(sql: str, dialect: Dialect) -> str:
    """A statement that was built from an earlier one's answer may hold a cell."""
    pieces, position = [], 0
    for token in dialect.grammar.tokenize(sql):
        if token.token_type.name.endswith(("STRING", "NUMBER")):
            pieces += [sql[position : token.start], "?"]
            position = token.end + 1
    return "".join([*pieces, sql[position:]])


@contextmanager
def connect(request: Request, *, writable: bool = False) -> Iterator[Session]:
    """Closes what it opened, leaves a user's connection as it was, and holds the block to the run's timeout."""
    with ExitStack() as cleanup:
        session = Session(request, cleanup, writable)
        if request.timeout or request.cancel:
            cleanup.enter_context(_cancelling_when_stopped(session))
        try:
            yield session
        except CheckError as error:  # outside any one check
            raise DatabaseError(str(error)) from None


@contextmanager
def _cancelling_when_stopped(session: Session) -> Iterator[None]:
    """Cancels the running statement, whichever thread sent it, once the run is cancelled or out of time."""
    done = Event()

    def watch() -> None:
        while not done.wait(_WATCH_SECONDS):
            if session.why_stopped():
                session.cancel_statements()

    watcher = Thread(target=watch, name="insitu-timeout", daemon=True)
    watcher.start()
    try:
        yield
    except InsituError:
        if why := session.why_stopped():
            raise DatabaseError(why, transient=True) from None
        raise
    finally:
        done.set()
        watcher.join()
