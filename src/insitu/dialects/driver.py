"""What it takes to talk to an engine: connect, describe, hold a snapshot, cancel, and explain an error."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from threading import current_thread, main_thread
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from sqlalchemy import URL, Connection, CursorResult, Engine
from sqlalchemy.exc import DBAPIError
from sqlglot import exp

from insitu.dialects.connection_lock import connection_lock
from insitu.dialects.dialect import Dialect
from insitu.dialects.relation import DeclaredKey, Guess, Relation
from insitu.model import CheckError, Column, InsituError, SuiteError, did_you_mean
from insitu.sql import trees
from insitu.sql.names import split_name
from insitu.sql.trees import Expr

if TYPE_CHECKING:
    from insitu.dialects.writer import Writer

Row: TypeAlias = Sequence[Any]

# Without no_parameters, a driver reads % in a literal as a placeholder. A user's engine may be set to stream.
_AS_IT_IS = {"no_parameters": True, "stream_results": False}
_FIRST_VALUE = re.compile(r"""["(\[{]|(?<![A-Za-z])'|(?<!\w)[-+]?\d""")


class Driver:
    """One open connection. Everything is read through `run`, so through SQLAlchemy."""

    dialect_class: ClassVar[type[Dialect]]
    connection: Connection
    error_aborts_transaction = False  # an error in the data would abort the user's own open transaction
    default_table: str | None = None  # when the target is itself a table, as a file or a DataFrame is

    def __init__(
        self, target: Any, cleanup: ExitStack, *, tag: str, writable: bool = False, timeout: float | None = None
    ) -> None:
        """Connects. Whatever `cleanup` is given closes what we opened, or leaves a user's connection as it was."""
        self.dialect = self.dialect_class()
        self.tag = tag
        self.writable = writable
        self.reveal_values = False  # in error messages
        self.timeout = timeout  # the run's, for an engine whose server can enforce it too
        self.snapshot_held = False  # since the last `read_snapshot` began
        self.last_query_id: str | None = None
        self._worker = cleanup.enter_context(ThreadPoolExecutor(1, "insitu-statement"))  # no thread until it is used
        if isinstance(target, Connection) or hasattr(type(target), "cursor"):
            cleanup.enter_context(connection_lock(target, timeout))
        self.connection = self.connect(target, cleanup)

    def connect(self, target: Any, cleanup: ExitStack) -> Connection:
        raise NotImplementedError

    def read_snapshot(self, relations: Sequence[Relation] = ()) -> AbstractContextManager[None]:
        """A block in which nothing can be written, the time zone is UTC, and `relations` hold still."""
        raise NotImplementedError

    def recover(self) -> None:
        """After a failed statement, makes `read_snapshot` usable again. Clears `snapshot_held` if that lost it."""

    def find(self, parts: Sequence[str]) -> Relation | None:
        """The table or view of that name: the exact one, or else the only one that differs in case."""
        raise NotImplementedError

    def table_names(self, schema: str | None = None) -> list[str]:
        """The tables and views of one schema, by default the current one."""
        raise NotImplementedError

    def schema_of(self, kind: str, name: str) -> Expr | None:
        """Where a "function" or a "type" is, if only the search path finds it. `name` is as SQL has it."""
        return None

    def declared_keys(self, table: exp.Table) -> list[DeclaredKey]:
        """For drafting, which tests each against the data. `table` is a relation's source."""
        return []

    def describe(self, source: Expr) -> tuple[Column, ...]:
        """The columns of a subquery, without running it."""
        raise NotImplementedError

    def cancel(self) -> None:
        """Stops the running statement on the server. Called from another thread."""
        raise NotImplementedError

    def translate_error(self, error: BaseException) -> InsituError:
        """The driver's error as a CheckError if it is this statement's own, else as a DatabaseError."""
        raise NotImplementedError

    def refuse_publishing(self, to: str) -> None:
        """Raises SuiteError if that table's format keeps it from being changed atomically."""

    def writer(self) -> "Writer":
        """What `publish` writes through."""
        raise SuiteError(f"insitu cannot publish on {self.dialect.name}")

    def relation(self, table: str | Expr) -> Relation:
        if not isinstance(table, str):
            source = trees.subquery(table, "query")
            return self._estimated(Relation("query", "query", source, self.describe(source)))
        parts = split_name(table)
        if found := self.find(parts):
            return self._estimated(found)
        others = self.table_names(parts[-2] if len(parts) > 1 else None)
        raise CheckError(f"there is no table or view {table!r}{did_you_mean(parts[-1], others)}")

    def guess(self, table: str) -> Guess | None:
        """For a table whose types would take a long scan to find. Called outside `read_snapshot`."""
        return None

    def _estimated(self, relation: Relation) -> Relation:
        """The catalog does not know the size of a view, a query or a table just loaded. The engine's planner may."""
        if relation.row_estimate or (optimizer := self.dialect.optimizer) is None:
            return relation
        try:
            plan = self.run(f"{optimizer.explain} {self.dialect.sql(trees.select([exp.true()], relation.source))}")
        except CheckError:  # the checks will say why
            self.recover()
            return relation
        return replace(relation, row_estimate=optimizer.streamed_rows(plan[0][-1]))

    def failing_query(self, relation: Relation, query: exp.Query, failing: int | None) -> str:
        """What a user runs to see a check's failing rows, which number `failing` if they were counted."""
        return self.dialect.sql(query)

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
            return list(result) if result.returns_rows else []

    def stream(self, query: str, size: int) -> Iterator[Sequence[Row]]:
        """The rows of a query in chunks, never all held at once."""
        with self.executing(query) as result:
            yield from result.partitions(size)

    @contextmanager
    def executing(self, statement: str | Expr) -> Iterator[CursorResult[Any]]:
        sql = statement if isinstance(statement, str) else self.dialect.sql(statement)
        try:
            with self.connection.exec_driver_sql(sql, execution_options=_AS_IT_IS) as result:
                yield result
        except DBAPIError as error:
            raise self.translate_error(error.orig or error) from None
        except UnicodeError:
            raise CheckError("some text cannot be written in the database's encoding") from None

    def quote(self, value: Any) -> str:
        """A value as SQL, for the fixed statements that read a catalog or set a setting."""
        return self.dialect.sql(self.dialect.literal(value))

    def without_values(self, message: str) -> str:
        """An error about the data, cut where it may start to quote a cell."""
        found = None if self.reveal_values else _FIRST_VALUE.search(message)
        return f"{message[: found.start()].rstrip(': ')} (value withheld)" if found else message


def borrow(target: Engine | Connection, cleanup: ExitStack) -> Connection:
    """A connection from a user's engine, or their own connection with SQLAlchemy's state put back afterwards."""
    if isinstance(target, Engine):
        return cleanup.enter_context(target.connect())
    if not target.in_transaction():
        cleanup.callback(target.rollback)
    return target


def shown(url: URL) -> str:
    """A URL with no secret in it. A password can also be in the query string."""
    return URL.create(url.drivername, url.username, None, url.host, url.port, url.database).render_as_string()


def first_line(error: BaseException) -> str:
    return next((line.strip() for line in str(error).splitlines() if line.strip()), type(error).__name__)
