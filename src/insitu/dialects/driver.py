"""What it takes to talk to an engine through its DB-API client: connect, describe, hold a snapshot and cancel."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from threading import current_thread, main_thread
from typing import Any, ClassVar, TypeAlias

from sqlalchemy import URL, Connection, CursorResult, Engine
from sqlalchemy.exc import DBAPIError
from sqlglot import exp

from insitu.dialects.dialect import Dialect
from insitu.dialects.passthrough import passthrough
from insitu.dialects.pool import ConnectionPool
from insitu.dialects.relation import DeclaredKey, Relation
from insitu.dialects.retry import RetryPolicy
from insitu.dialects.signal import ChangeSignal
from insitu.dialects.urls import without_secrets
from insitu.model import CheckError, Column, DatabaseError, InsituError, SuiteError, did_you_mean
from insitu.sql import trees
from insitu.sql.names import split_name
from insitu.sql.notes import traits
from insitu.sql.trees import Expr

Row: TypeAlias = Sequence[Any]

# Without no_parameters, a driver reads % in a literal as a placeholder. A user's engine may be set to stream.
_AS_IT_IS = {"no_parameters": True, "stream_results": False}
_FIRST_VALUE = re.compile(r"""["(\[{]|(?<![A-Za-z])'|(?<!\w)[-+]?\d|(?<![Ee]rror): """)
_WAIT_SECONDS = 60  # for a connection that the user gave to several threads


class Driver(ABC):
    """One open connection. Everything is read through `run`, so through SQLAlchemy."""

    dialect_class: ClassVar[type[Dialect]]
    extra: ClassVar[str]  # the extra of insitu that installs the client
    shares_login: ClassVar[bool] = False  # runs in several threads can use one connection at the same time
    writer: ClassVar[str | None] = None  # its `Writer`, as "module:Class". Without one, it cannot publish
    raw: Any  # the DB-API connection
    borrowed: Connection | None = None  # the SQLAlchemy connection around it, where the user gave one or an engine
    error_aborts_transaction = False  # an error in the data would abort the user's own open transaction
    default_table: str | None = None  # when the target is itself a table, as a file or a DataFrame is

    def __init__(
        self,
        target: Any,
        cleanup: ExitStack,
        *,
        tag: str,
        writable: bool = False,
        timeout: float | None = None,
        pool: ConnectionPool | None = None,
    ) -> None:
        """Connects. Whatever `cleanup` is given closes what we opened, or leaves a user's connection as it was."""
        self.dialect = self.dialect_class()
        self.tag = tag
        self.writable = writable
        self.reveal_values = False  # in error messages
        self.timeout = timeout  # the run's, for an engine whose server can enforce it too
        self.snapshot_held = False  # since the last `read_snapshot` began
        self.last_query_id: str | None = None
        self.rowcount = -1  # the rows that the last INSERT, UPDATE or DELETE changed
        self._pool = None if writable else pool  # a publisher's transaction and stages are its alone
        self._worker = cleanup.enter_context(ThreadPoolExecutor(1, "insitu-statement"))  # no thread until it is used
        if isinstance(target, Connection) or hasattr(type(target), "cursor"):
            seconds = timeout or _WAIT_SECONDS
            busy = f"another thread kept this connection for {seconds:g} s: give each its own"
            cleanup.enter_context(RetryPolicy(seconds).lock(id(target), busy))
        self.connection = self.connect(target, cleanup)

    # What every engine defines

    @abstractmethod
    def open(self, url: URL) -> Any:
        """A new DB-API connection, in autocommit mode. It may raise anything."""

    @property
    @abstractmethod
    def address(self) -> str:
        """Which database this is, with no user or secret, however it was reached. Empty for one in memory."""

    @abstractmethod
    def read_snapshot(self, relations: Sequence[Relation] = ()) -> AbstractContextManager[None]:
        """A block in UTC in which, if the engine allows, nothing can be written and `relations` hold still."""

    @abstractmethod
    def find(self, parts: Sequence[str]) -> Relation | None:
        """The table or view of that name: the exact one, or else the only one that differs in case."""

    @abstractmethod
    def table_names(self, schema: str | None = None) -> list[str]:
        """The tables and views of one schema, by default the current one."""

    @abstractmethod
    def describe(self, source: Expr) -> tuple[Column, ...]:
        """The columns of a subquery, without running it."""

    @abstractmethod
    def stream(self, query: str, size: int) -> Iterator[Sequence[Row]]:
        """A query's rows in chunks, never all held at once. It is `fetchmany` only if the client does not buffer."""

    @abstractmethod
    def cancel(self) -> None:
        """Stops the running statement on the server. Called from another thread."""

    @abstractmethod
    def translate_error(self, error: BaseException) -> InsituError:
        """A CheckError if only this statement is at fault, else a DatabaseError. No message may show a cell."""

    # Connecting

    def connect(self, target: Any, cleanup: ExitStack) -> Connection:
        """Sets `raw`. An engine extends this to ask for the server's version, or to set up the session."""
        if isinstance(target, URL):
            self.raw = self._lease_connection(target, cleanup)
        elif isinstance(target, Engine | Connection):
            self.borrowed = self._borrow_connection(target, cleanup)
            self.raw = self.borrowed.connection.driver_connection
        else:
            self.raw = self.adopt(target, cleanup)
        return cleanup.enter_context(passthrough(self.cursor, self.send))

    def adopt(self, target: Any, cleanup: ExitStack) -> Any:
        """The DB-API connection behind an object of the client's package."""
        if not hasattr(type(target), "cursor"):
            raise SuiteError(f"insitu cannot validate a {type(target).__name__}: give its connection and a table")
        return target

    def login_error(self, error: BaseException) -> DatabaseError:
        """Why `open` failed, and whether trying again may help."""
        return DatabaseError(first_line(error), transient=isinstance(error, ConnectionError | TimeoutError))

    def _lease_connection(self, url: URL, cleanup: ExitStack) -> Any:
        def connect() -> Any:
            with self._translating_login_errors(url):
                return self.open(url)

        if self._pool and self.shares_login:
            return self._pool.shared(url, connect)
        return cleanup.enter_context(self._pool.lease(url, connect) if self._pool else closing(connect()))

    def _borrow_connection(self, target: Engine | Connection, cleanup: ExitStack) -> Connection:
        if isinstance(target, Engine):
            with self._translating_login_errors(target.url):
                return cleanup.enter_context(target.connect())
        if not target.in_transaction():
            cleanup.callback(target.rollback)
        return target

    @contextmanager
    def _translating_login_errors(self, url: URL) -> Iterator[None]:
        try:
            yield
        except InsituError:
            raise
        except ImportError as error:
            raise SuiteError(f"{first_line(error)}: install insitu with the extra [{self.extra}]") from None
        except Exception as error:
            cause = self.login_error(getattr(error, "orig", None) or error)
            message = f"cannot connect to {without_secrets(url)}: {cause}"
            raise DatabaseError(message, transient=cause.transient) from None

    # The catalog

    def relation(self, table: str | Expr) -> Relation:
        """A table, a view or a query. Call it within `read_snapshot`."""
        if not isinstance(table, str):
            source = trees.subquery(table, "query")
            return self._with_row_estimate(Relation("query", "query", source, self.describe(source)))
        parts = split_name(table)
        if found := self.find(parts):
            return self._with_row_estimate(found)
        others = self.table_names(parts[-2] if len(parts) > 1 else None)
        hint = did_you_mean(parts[-1], others) or (" in the default schema" if len(parts) == 1 else "")
        if len(parts) > 2 and parts[-1].lower() in map(str.lower, others):
            hint = f"; this connection has {'.'.join(parts[-2:])}, but its database is not {'.'.join(parts[:-2])}"
        raise CheckError(f"there is no table or view {table!r}{hint}")

    def _with_row_estimate(self, relation: Relation) -> Relation:
        """The catalog does not know the size of a view, a query or a table just loaded. The engine's planner may."""
        if not relation.row_estimate and (optimizer := self.dialect.optimizer):
            with suppress(CheckError), self.recovering():  # the checks will say why
                query = self.dialect.sql(trees.select([exp.true()], relation.source))
                plan = self.run(f"{optimizer.explain} {query}")
                return replace(relation, row_estimate=optimizer.streamed_rows(plan[0][-1]))
        return relation

    def schema_of(self, kind: str, name: str) -> Expr | None:
        """Where a "function" or a "type" is, if only the search path finds it. `name` is as SQL has it."""
        return None

    def declared_keys(self, table: exp.Table) -> list[DeclaredKey]:
        """For drafting, which tests each against the data. `table` is a relation's source."""
        return []

    def enum_labels(self, column: Column) -> list[str]:
        """For drafting: the labels of the column's type, if that is an enum."""
        return []

    def change_signal(self, relation: Relation) -> ChangeSignal | None:
        """Read afresh each time. None if nothing safely tells that the data is unchanged."""
        return None

    def table_sizes(self) -> dict[tuple[str, str], int]:
        """Estimated rows by schema and table, in lower case. They only put work in order."""
        return {}

    def prepare_to_write(self) -> None:
        """Called before publishing. It raises SuiteError if this connection cannot."""
        return

    # Statements

    def cursor(self) -> Any:
        return self.raw.cursor()

    def send(self, cursor: Any, sql: str) -> None:
        """An engine extends this to send settings with each statement, or to note its id."""
        cursor.execute(sql)

    @contextmanager
    def recovering(self) -> Iterator[None]:
        """A block within `read_snapshot` after whose CheckError other statements can still run."""
        try:
            yield
        except CheckError:
            self.recover()
            raise

    def recover(self) -> None:
        """Mends a transaction that a failed statement aborted. Clears `snapshot_held` if that lost the snapshot."""
        return

    def failing_query(self, relation: Relation, query: Expr, failing: int | None) -> str:
        """What a user runs to see a check's failing rows, which number `failing` if they were counted."""
        sql = self.dialect.sql(query)
        return f"{self.dialect.set_utc}; {sql}" if traits(query).needs_utc else sql

    def run(self, statement: str | Expr) -> list[Row]:
        """The main thread only waits, because drivers either hold back a signal or leave their statement running."""
        if current_thread() is not main_thread():
            return self._fetch(statement)
        running = self._worker.submit(self._fetch, statement)
        try:
            while not wait([running], timeout=0.1).done:  # a signal that another thread received wakes no one
                pass
        finally:
            while not running.done():
                self.cancel()
                wait([running], timeout=0.1)
        return running.result()

    def _fetch(self, statement: str | Expr) -> list[Row]:
        with self.executing(statement) as result:
            self.rowcount = result.rowcount
            return list(result) if result.returns_rows else []

    def fetchmany(self, query: str, size: int) -> Iterator[Sequence[Row]]:
        with self.executing(query) as result:
            yield from result.partitions(size)

    def rows_as_dicts(self, statement: str) -> list[dict[str, Any]]:
        """Rows by the names of their columns, for SHOW and its kin."""
        with self.executing(statement) as result:
            return [dict(row) for row in result.mappings()]

    @contextmanager
    def executing(self, statement: str | Expr) -> Iterator[CursorResult[Any]]:
        sql = statement if isinstance(statement, str) else self.dialect.sql(statement)
        try:
            with self.connection.exec_driver_sql(sql, execution_options=_AS_IT_IS) as result:
                yield result
        except (DBAPIError, UnicodeError) as error:
            cause = getattr(error, "orig", error)
            if isinstance(cause, UnicodeError):
                raise CheckError("some text cannot be written in the database's encoding") from None
            raise self.translate_error(cause) from None

    def quote(self, value: Any) -> str:
        """A value as SQL, for the fixed statements that read a catalog or set a setting."""
        return self.dialect.sql(self.dialect.literal(value))

    def without_values(self, message: str) -> str:
        """An error about the data, cut where it may start to quote a cell."""
        found = None if self.reveal_values else _FIRST_VALUE.search(message)
        return f"{message[: found.start()].rstrip(': ')} (value withheld)" if found else message


def first_line(error: BaseException) -> str:
    return next((line.strip() for line in str(error).splitlines() if line.strip()), type(error).__name__)
