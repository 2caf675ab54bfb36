"""A connection to Postgres: its catalog, its snapshot and its errors."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from sqlalchemy import URL, Connection
from sqlglot import exp

from insitu.dialects.driver import Driver, Row, first_line
from insitu.dialects.postgres import catalog
from insitu.dialects.postgres.dialect import Postgres
from insitu.dialects.postgres.signal import change_signal
from insitu.dialects.relation import DeclaredKey, Relation
from insitu.dialects.signal import ChangeSignal
from insitu.model import CheckError, Column, DatabaseError, InsituError, SuiteError, find_name
from insitu.sql import trees
from insitu.sql.trees import Expr

_UNKNOWN_NAMES = ("42P01", "42704", "42883", "42602", "42601", "3F000")

# SQLSTATEs of the statement or the set-up, whose messages quote no cell.
_NOT_ABOUT_DATA = ("08", "23", "25", "28", "3F", "42", "53", "54001", "54011", "55", "58", "F0", "HV", "XX001", "XX002")
_HOST_AND_PORT = re.compile(r"(\[.*\]|[^:]*):(\d+)")
_OLDEST_VERSION = 120000
_LOOKALIKES = {"crdb_version": "CockroachDB", "padb_version": "Redshift"}  # by a parameter that each reports at login

_SETTINGS = {
    "TimeZone": "UTC",
    "standard_conforming_strings": "on",
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    "extra_float_digits": "3",
}
_OPTIONAL_SETTINGS = {
    "lock_timeout": "60s",
    "jit": "off",  # compiling hundreds of aggregates takes longer than running them
    "parallel_tuple_cost": "0",  # otherwise a grouping with many groups is left to one process
    "cursor_tuple_fraction": "1",
    "client_connection_check_interval": "500ms",  # the server stops a query whose client was killed
}
# Other tables already keep the server busy, so workers are started only where they should save about 20 ms or more.
_BESIDE_OTHER_RUNS = {"parallel_setup_cost": "20000"}


class _RowSecurityError(CheckError):
    """A policy applies, and the setting `row_security` is off."""


class PostgresDriver(Driver):
    dialect_class = Postgres
    writer = "insitu.dialects.postgres.writer:PostgresWriter"
    extra = "postgres"

    def connect(self, target: Any, cleanup: ExitStack) -> Connection:
        connection = super().connect(target, cleanup)
        info = self.raw.info
        _refuse_other_servers(info)
        self.dialect = Postgres(info.server_version, info.parameter_status("server_encoding"))
        return self.borrowed or connection  # so that the events of a user's engine see each statement

    def adopt(self, target: Any, cleanup: ExitStack) -> Any:
        """A connection of psycopg 3 or 2, giving its rows as tuples until the run ends."""
        raw = super().adopt(target, cleanup)
        if raw.closed:
            raise DatabaseError("the connection is closed")
        is_version_3 = hasattr(raw, "row_factory")
        setting = "row_factory" if is_version_3 else "cursor_factory"
        cleanup.callback(setattr, raw, setting, getattr(raw, setting))
        setattr(raw, setting, sys.modules["psycopg"].rows.tuple_row if is_version_3 else None)
        return raw

    def open(self, url: URL) -> Any:
        import psycopg

        from insitu.dialects.postgres.dates import allow_any_date

        login = {"connect_timeout": 10, **url.translate_connect_args(username="user", database="dbname"), **url.query}
        if listed := url.normalized_query.get("host"):
            hosts, ports = zip(*map(_host_and_port, listed), strict=True)
            login["host"] = ",".join(hosts)
            if any(ports):
                login["port"] = ",".join(ports)
        raw = psycopg.connect(autocommit=True, prepare_threshold=None, **{**login, "client_encoding": "utf8"})
        allow_any_date(raw)
        return raw

    @property
    def address(self) -> str:
        info = self.raw.info
        is_local = info.host in ("localhost", "::1") or info.host.startswith(("/", "@"))
        return f"{'127.0.0.1' if is_local else info.host.lower()}:{info.port}/{info.dbname}"

    def login_error(self, error: BaseException) -> DatabaseError:
        cause = first_line(error).rpartition("failed: ")[2]
        refused = any(word in cause for word in ("password", "does not exist", "pg_hba", "invalid", "SSL was required"))
        return DatabaseError(cause, transient=not refused)

    @contextmanager
    def read_snapshot(self, relations: Sequence[Relation] = ()) -> Iterator[None]:
        nested = bool(self.raw.info.transaction_status)  # inside a transaction that is not ours to end
        mode = "READ ONLY" if nested else "ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        with self._rolled_back([f"SET TRANSACTION {mode}", *self.settings()]):
            for relation in relations:
                self.lock_against_replacement(relation)
            self.run("SAVEPOINT insitu")
            self.snapshot_held = not nested or self.run("SHOW transaction_isolation")[0][0] != "read committed"
            yield

    @contextmanager
    def _rolled_back(self, statements: Sequence[str]) -> Iterator[None]:
        """A transaction that begins with these statements, or a savepoint in the one that is open."""
        nested = bool(self.raw.info.transaction_status)
        begin = ["SAVEPOINT insitu_outer"] if nested else ["BEGIN"] if self.raw.autocommit else []
        try:
            self.run("; ".join([*begin, *statements]))
            yield
        finally:
            with suppress(Exception):  # the connection is gone, and the transaction with it
                if begin:
                    self.raw.cursor().execute(
                        "ROLLBACK TO insitu_outer; RELEASE insitu_outer" if nested else "ROLLBACK"
                    )
                else:
                    self.raw.rollback()

    def settings(self) -> list[str]:
        """Statements that fix what our SQL relies on, until the transaction ends."""
        as_bytes = getattr(self.raw.info, "encoding", None) == "ascii"  # psycopg 3 would give every text as bytes
        return self._set_local(_SETTINGS | ({"client_encoding": "UTF8"} if as_bytes else {})) + self._optional_settings

    @cached_property
    def _optional_settings(self) -> list[str]:
        """Those that the server takes. An old one lacks some, and one on Windows cannot watch for a client's end."""

        def accepted(*statements: str) -> bool:
            with suppress(CheckError), self._rolled_back(statements):
                return True
            return False

        beside_others = _BESIDE_OTHER_RUNS if self._pool and self._pool.leases > 1 else {}
        statements = self._set_local(_OPTIONAL_SETTINGS | beside_others | {"application_name": self.tag})
        return statements if accepted(*statements) else list(filter(accepted, statements))

    def _set_local(self, settings: dict[str, str]) -> list[str]:
        return [f"SET LOCAL {setting} = {self.quote(value)}" for setting, value in settings.items()]

    def lock_against_replacement(self, relation: Relation) -> None:
        """Locks before the snapshot is taken: after a TRUNCATE or a swap, an older snapshot would see no rows."""
        if isinstance(relation.source, exp.Table):
            with suppress(CheckError), self.recovering():  # a materialised view, or a role with column grants alone
                self.run(f"SAVEPOINT insitu; LOCK {self.dialect.sql(relation.source)} IN ACCESS SHARE MODE")

    def recover(self) -> None:
        self.run("ROLLBACK TO insitu")

    def relation(self, table: str | Expr) -> Relation:
        relation = super().relation(table)
        return relation if relation.is_table else replace(relation, row_security=self._meets_a_policy(relation.source))

    def _meets_a_policy(self, source: Expr) -> bool:
        """With `row_security` off, Postgres refuses to plan what a policy would filter, also behind views."""
        query = self.dialect.sql(trees.select([exp.true()], source))
        try:
            with self.recovering():
                self.run(f"SET LOCAL row_security = off; EXPLAIN {query}; ROLLBACK TO insitu")
        except CheckError as error:
            return isinstance(error, _RowSecurityError)
        return False

    def find(self, parts: Sequence[str]) -> Relation | None:
        *database, schema, table = ["", *parts] if len(parts) == 1 else parts
        found = self.run(f"{catalog.RELATIONS} lower(c.relname) = lower(CAST({self.quote(table)} AS name))")
        in_schema = find_name(schema, {row[0] for row in found})
        by_name = {row[1]: row for row in found if (row[0] == in_schema if schema else row[5])}
        name = next(iter(by_name)) if len(by_name) == 1 else find_name(table, by_name)
        if name is None:
            return None
        schema, name, oid, is_table, estimate, _, current, filtered = by_name[name]
        if database and database[0].lower() != current.lower():
            return None
        columns = self._typed_columns(
            f"pg_catalog.pg_attribute a WHERE attrelid = {oid} AND attnum > 0 AND NOT attisdropped"
        )
        rows = int(estimate) if estimate >= 0 else None
        return Relation(
            f"{schema}.{name}", name, trees.table(schema, name), columns, is_table, rows, row_security=filtered
        )

    def table_names(self, schema: str | None = None) -> list[str]:
        wanted = self.quote(schema) if schema else "current_schema()"
        found = self.run(f"{catalog.RELATIONS} lower(n.nspname) = lower({wanted}) AND NOT c.relispartition")
        return sorted(row[1] for row in found)

    def table_sizes(self) -> dict[tuple[str, str], int]:
        return {(schema, table): int(rows) for schema, table, rows in self.run(catalog.SIZES)}

    def schema_of(self, kind: str, name: str) -> Expr | None:
        found = self.run(catalog.SCHEMAS_OF[kind].format(f"CAST((parse_ident({self.quote(name)}))[1] AS name)"))
        # Among functions of one name in several schemas, only the arguments' types tell which is meant.
        return trees.name(found[0][0]) if len(found) == 1 and found[0][0] != "pg_catalog" else None

    def change_signal(self, relation: Relation) -> ChangeSignal | None:
        return change_signal(self, relation)

    def declared_keys(self, table: exp.Table) -> list[DeclaredKey]:
        found = self.run(catalog.KEYS.format(self.quote(self.dialect.sql(table))))
        return [
            DeclaredKey(tuple(columns), primary, (schema, parent) if parent else (), tuple(referenced))
            for columns, primary, schema, parent, referenced in found
        ]

    def enum_labels(self, column: Column) -> list[str]:
        return [label for (label,) in self.run(catalog.ENUM_LABELS.format(self.quote(column.type)))]

    def describe(self, source: Expr) -> tuple[Column, ...]:
        with self.executing(trees.select([exp.Star()], source, limit=0)) as result:
            described: Any = result.cursor.description
        return self._typed_columns(catalog.as_attributes(described, self.quote))

    def _typed_columns(self, listed: str) -> tuple[Column, ...]:
        return tuple(
            self.dialect.types.column(name, declared, base=base, collated=collated)
            for name, declared, base, collated in self.run(catalog.COLUMNS.format(listed))
        )

    def stream(self, query: str, size: int) -> Iterator[Sequence[Row]]:
        self.run(f"DECLARE insitu_rows NO SCROLL CURSOR FOR {query}")
        while rows := self.run(f"FETCH {size:d} FROM insitu_rows"):
            yield rows
        self.run("CLOSE insitu_rows")

    def cancel(self) -> None:
        self.raw.cancel()

    def translate_error(self, error: BaseException) -> InsituError:
        state = getattr(error, "sqlstate", None) or getattr(error, "pgcode", None) or ""
        message = first_line(error)
        if state in ("57014", "25P03", "25P04"):  # an administrator's timeout or cancel would only come again
            return DatabaseError(message)
        if self.raw.closed or state.startswith("57P"):
            return DatabaseError(f"the connection was lost: {message}", transient=True)
        if state == "55P03":
            return DatabaseError("the table is locked by another session", transient=True)
        if state.startswith(("57", "40", "25P")):  # in conflict, or in a transaction that has failed
            return DatabaseError(message, transient=not state.startswith("25P"))
        diagnosis = getattr(error, "diag", None)
        if getattr(diagnosis, "source_function", None) == "check_enable_rls":
            return _RowSecurityError(message)
        if state.startswith("P0") and not self.reveal_values:
            return CheckError("a function raised an error (message withheld)")
        # A name that is looked up as the statement runs has no position in it, and may have come from a cell.
        in_the_text = getattr(diagnosis, "statement_position", None) and not state.startswith("22")
        about_a_setting = state == "22023" and getattr(diagnosis, "source_file", None) == "guc.c"
        if in_the_text or about_a_setting or (state.startswith(_NOT_ABOUT_DATA) and state not in _UNKNOWN_NAMES):
            return CheckError(message)
        return CheckError(self.without_values(message))


def _host_and_port(address: str) -> tuple[str, str]:
    found = _HOST_AND_PORT.fullmatch(address)
    host, port = found.groups() if found else (address, "")
    return host.strip("[]"), port


def _refuse_other_servers(info: Any) -> None:
    """They speak Postgres's protocol, but have neither its catalog nor its meaning."""
    names = [name for parameter, name in _LOOKALIKES.items() if info.parameter_status(parameter)]
    if names or info.server_version == 80002:  # Redshift's, always
        raise SuiteError(f"this server is {names[0] if names else 'Redshift'}, which insitu does not support")
    if info.server_version < _OLDEST_VERSION:
        raise SuiteError(f"insitu needs Postgres 12 or later, and this is {info.parameter_status('server_version')}")
