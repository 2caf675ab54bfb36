"""A connection to Postgres: its catalog, its snapshot and its errors."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, cast

from sqlalchemy import URL, Connection, Engine
from sqlalchemy.exc import DBAPIError
from sqlglot import exp

from insitu.dialects.driver import Driver, Row, borrow, first_line, shown
from insitu.dialects.passthrough import passthrough
from insitu.dialects.postgres import catalog
from insitu.dialects.postgres.dialect import Postgres, Postgres16
from insitu.dialects.postgres.writer import PostgresWriter
from insitu.dialects.relation import DeclaredKey, Relation
from insitu.model import CheckError, Column, DatabaseError, InsituError, SuiteError, find_name
from insitu.sql import trees
from insitu.sql.trees import Expr

_UNKNOWN_NAMES = ("42P01", "42704", "42883", "42602", "42601", "3F000")

_SETTINGS = {
    "TimeZone": "UTC",
    "standard_conforming_strings": "on",
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    "extra_float_digits": "3",
    "lock_timeout": "60s",
    "jit": "off",  # compiling hundreds of aggregates takes longer than running them
    "parallel_tuple_cost": "0",  # otherwise a grouping with many groups is left to one process
    "cursor_tuple_fraction": "1",
}


class PostgresDriver(Driver):
    dialect_class = Postgres

    def connect(self, target: Any, cleanup: ExitStack) -> Connection:
        if isinstance(target, URL):
            connection = self._open(target, cleanup)
        elif isinstance(target, Engine | Connection):
            try:
                connection = borrow(target, cleanup)
            except DBAPIError as error:
                raise _unreachable(target.engine.url, error.orig or error) from None
        else:
            connection = self._adopt(target, cleanup)
        self.raw = cast(Any, connection.connection.driver_connection)
        if self.raw.info.server_version >= 160000:
            self.dialect = Postgres16()
        return connection

    def _adopt(self, raw: Any, cleanup: ExitStack) -> Connection:
        """A connection of psycopg's own, giving its rows as tuples until the run ends."""
        package = next(own.__module__.partition(".")[0] for own in type(raw).__mro__ if "psycopg" in own.__module__)
        if not hasattr(raw, "info"):
            raise SuiteError(f"pass the connection, not a {type(raw).__name__}")
        dbapi = sys.modules[package]
        setting, tuples = ("row_factory", dbapi.rows.tuple_row) if package == "psycopg" else ("cursor_factory", None)
        cleanup.callback(setattr, raw, setting, getattr(raw, setting))
        setattr(raw, setting, tuples)
        return passthrough(dbapi, raw, cleanup)

    def _open(self, url: URL, cleanup: ExitStack) -> Connection:
        try:
            import psycopg

            from insitu.dialects.postgres.dates import allow_any_date
        except ImportError:
            raise SuiteError("Postgres needs its driver: install insitu with the extra [postgres]") from None
        login = {"connect_timeout": 10, **url.translate_connect_args(username="user", database="dbname"), **url.query}
        try:
            raw = psycopg.connect(autocommit=True, prepare_threshold=None, **login)
        except psycopg.Error as error:
            raise _unreachable(url, error) from None
        cleanup.callback(raw.close)
        allow_any_date(raw)
        return passthrough(psycopg, raw, cleanup)

    @contextmanager
    def read_snapshot(self, relations: Sequence[Relation] = ()) -> Iterator[None]:
        nested = bool(self.raw.info.transaction_status)  # inside a transaction that is not ours to end
        if nested:
            begin = "SAVEPOINT insitu_outer; SET TRANSACTION READ ONLY"
        else:
            begin = "BEGIN; " * self.raw.autocommit + "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        self.run("; ".join([begin, *self.settings()]))
        try:
            for relation in relations:
                self.hold(relation)
            self.run("SAVEPOINT insitu")
            self.snapshot_held = not nested or self.run("SHOW transaction_isolation")[0][0] != "read committed"
            yield
        finally:
            with suppress(Exception):  # the connection is gone, and the transaction with it
                if nested or self.raw.autocommit:
                    self.raw.cursor().execute(
                        "ROLLBACK TO insitu_outer; RELEASE insitu_outer" if nested else "ROLLBACK"
                    )
                else:
                    self.raw.rollback()

    def settings(self) -> list[str]:
        """Statements that fix what our SQL relies on, until the transaction ends."""
        settings = {**_SETTINGS, "application_name": self.tag}
        if self.raw.info.server_version >= 140000:  # the server stops a query whose client was killed
            settings["client_connection_check_interval"] = "500ms"
        return [f"SET LOCAL {setting} = {self.quote(value)}" for setting, value in settings.items()]

    def hold(self, relation: Relation) -> None:
        """Locks before the snapshot is taken: after a TRUNCATE or a swap, an older snapshot would see no rows."""
        if isinstance(relation.source, exp.Table):
            try:
                self.run(f"SAVEPOINT insitu; LOCK {self.dialect.sql(relation.source)} IN ACCESS SHARE MODE")
            except CheckError:  # a materialised view, or a role with column privileges alone
                self.recover()

    def recover(self) -> None:
        self.run("ROLLBACK TO insitu")

    def find(self, parts: Sequence[str]) -> Relation | None:
        *database, schema, table = ["", *parts] if len(parts) == 1 else parts
        found = self.run(f"{catalog.RELATIONS} lower(c.relname) = lower(CAST({self.quote(table)} AS name))")
        in_schema = find_name(schema, {row[0] for row in found})
        by_name = {row[1]: row for row in found if (row[0] == in_schema if schema else row[5])}
        name = next(iter(by_name)) if len(by_name) == 1 else find_name(table, by_name)
        if name is None:
            return None
        schema, name, oid, is_table, estimate, _, current = by_name[name]
        if database and database[0].lower() != current.lower():
            return None
        columns = self._columns(f"pg_catalog.pg_attribute a WHERE attrelid = {oid} AND attnum > 0 AND NOT attisdropped")
        rows = int(estimate) if estimate >= 0 else None
        return Relation(f"{schema}.{name}", name, trees.table(schema, name), columns, is_table, rows)

    def table_names(self, schema: str | None = None) -> list[str]:
        wanted = self.quote(schema) if schema else "current_schema()"
        found = self.run(f"{catalog.RELATIONS} lower(n.nspname) = lower({wanted}) AND NOT c.relispartition")
        return sorted(row[1] for row in found)

    def schema_of(self, kind: str, name: str) -> Expr | None:
        found = self.run(catalog.SCHEMAS_OF[kind].format(f"CAST((parse_ident({self.quote(name)}))[1] AS name)"))
        # Among functions of one name in several schemas, only the arguments' types tell which is meant.
        return trees.name(found[0][0]) if len(found) == 1 and found[0][0] != "pg_catalog" else None

    def declared_keys(self, table: exp.Table) -> list[DeclaredKey]:
        found = self.run(catalog.KEYS.format(self.quote(self.dialect.sql(table))))
        return [
            DeclaredKey(tuple(own), primary, (schema, parent) if parent else (), tuple(theirs))
            for own, primary, schema, parent, theirs in found
        ]

    def describe(self, source: Expr) -> tuple[Column, ...]:
        with self.executing(trees.select([exp.Star()], source, limit=0)) as result:
            described: Any = result.cursor.description
        return self._columns(catalog.as_attributes(described, self.quote))

    def _columns(self, listed: str) -> tuple[Column, ...]:
        return tuple(catalog.to_column(*row) for row in self.run(catalog.COLUMNS.format(listed)))

    def stream(self, query: str, size: int) -> Iterator[Sequence[Row]]:
        self.run(f"DECLARE insitu_rows NO SCROLL CURSOR FOR {query}")
        while rows := self.run(f"FETCH {size:d} FROM insitu_rows"):
            yield rows
        self.run("CLOSE insitu_rows")

    def writer(self) -> PostgresWriter:
        return PostgresWriter(self)

    def cancel(self) -> None:
        self.raw.cancel()

    def translate_error(self, error: BaseException) -> InsituError:
        state = getattr(error, "sqlstate", None) or getattr(error, "pgcode", None) or ""
        message = first_line(error)
        if self.raw.closed or state.startswith(("08", "57P")):
            return DatabaseError(f"the connection was lost: {message}", transient=True)
        if state == "55P03":
            return DatabaseError("the table is locked by another session", transient=True)
        if state.startswith(("57", "40", "25P")):  # cancelled, in conflict, or in a transaction that has failed
            return DatabaseError(message, transient=not state.startswith("25P"))
        # A name that is looked up as the statement runs has no position in it, and may have come from a cell.
        from_data = state in _UNKNOWN_NAMES and not getattr(error, "diag").statement_position  # noqa: B009
        about_the_statement = state.startswith(("42", "0A", "23", "25", "3F", "53", "54", "55")) and not from_data
        if state.startswith("P0") and not self.reveal_values:
            return CheckError("a function raised an error (message withheld)")
        return CheckError(message if about_the_statement else self.without_values(message))


def _unreachable(url: URL, error: BaseException) -> DatabaseError:
    cause = first_line(error).rpartition("failed: ")[2]
    refused_login = any(word in cause for word in ("password", "does not exist", "pg_hba", "invalid"))
    return DatabaseError(f"cannot connect to {shown(url)}: {cause}", transient=not refused_login)
