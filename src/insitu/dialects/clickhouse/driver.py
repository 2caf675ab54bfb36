"""A connection to ClickHouse, and its catalog."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from sqlalchemy import URL
from sqlglot import exp

from insitu.dialects.clickhouse import errors
from insitu.dialects.clickhouse.cursor import Connection, Cursor, column
from insitu.dialects.clickhouse.dialect import ClickHouse
from insitu.dialects.clickhouse.signal import change_signal
from insitu.dialects.clickhouse.standard import is_condition, settings_for
from insitu.dialects.driver import Driver, Row, first_line
from insitu.dialects.relation import Relation
from insitu.dialects.retry import RetryPolicy
from insitu.dialects.signal import ChangeSignal
from insitu.model import CheckError, Column, DatabaseError, InsituError, SuiteError, find_name
from insitu.sql import trees
from insitu.sql.trees import Expr

# ClickHouse's defaults. A user's profile may have changed them to give partial, stale or approximate answers.
_LIMITS = ("read", "result", "timeout", "group_by", "sort", "distinct", "set", "join", "transfer")
_DEFAULTS = {
    **{f"{limit}_overflow_mode": "throw" for limit in _LIMITS},
    **dict.fromkeys(("limit", "offset", "use_query_cache", "skip_unavailable_shards", "transform_null_in"), 0),
    "empty_result_for_aggregation_by_empty_set": 0,
    "count_distinct_implementation": "uniqExact",
}
_TABLES = "FROM system.tables WHERE NOT is_temporary AND lowerUTF8(database) = lowerUTF8({})"


class ClickHouseDriver(Driver):
    dialect_class = ClickHouse
    extra = "clickhouse"
    _streamed = False
    _statements = 0  # since `read_snapshot` began
    _reads_one_table = False

    def open(self, url: URL) -> Connection:
        from clickhouse_connect import get_client

        if url.get_backend_name() != "chdb":
            if url.port in (9000, 9440):
                raise SuiteError(f"{url.port} is the port of ClickHouse's native protocol: give its HTTP port")
            login = url.translate_connect_args()
            options = {"autogenerate_session_id": False, "send_receive_timeout": 86_400, **url.query}
            secure = str(options.pop("secure", False))  # among the other options, it would be taken for a setting
            return Connection(get_client(**login, generic_args=options, secure=secure))
        if not (url.database and Path(url.database, "metadata").is_dir()):  # chDB would make an empty one
            raise DatabaseError(f"there is no chDB database in the folder {url.database or ''!r}")
        database: Any = url.query.get("database")
        return Connection(get_client(interface="chdb", path=url.database, database=database))

    def adopt(self, target: Any, cleanup: ExitStack) -> Any:
        if hasattr(type(target), "cursor"):
            return target
        if type(target).__name__ not in ("HttpClient", "ChdbClient"):
            raise SuiteError(f"insitu cannot validate a {type(target).__name__}: give what get_client returns")
        if target.query_limit:
            raise SuiteError("this client has a query_limit, which would cut answers short")
        cleanup.enter_context(RetryPolicy(60).lock(id(target), "another run is using this client: give each its own"))
        return Connection(target)

    def login_error(self, error: BaseException) -> DatabaseError:
        cause = errors.translated(error, reveal_values=True)
        message = str(cause) if "DB::Exception" in str(error) else first_line(error)
        return DatabaseError(message, transient=isinstance(cause, DatabaseError) and cause.transient)

    @property
    def _folder(self) -> str | None:
        """Of an embedded database."""
        return self.raw.client.path if self.raw.client.uri.startswith("chdb:") else None

    @property
    def address(self) -> str:
        client = self.raw.client
        if self._folder == ":memory:":
            return ""
        place = Path(self._folder).resolve() if self._folder else urlsplit(client.uri).netloc.lower()
        return f"{place}/{client.database or 'default'}"

    @contextmanager
    def read_snapshot(self, relations: Sequence[Relation] = ()) -> Iterator[None]:
        """There are no transactions. Only one statement on one table sees the data of one moment."""
        self._statements, self.snapshot_held = 0, False
        self._reads_one_table = len(relations) == 1 and relations[0].is_table
        yield

    def cursor(self) -> Cursor:
        return Cursor(self.raw.client)

    def send(self, cursor: Cursor, sql: str) -> None:
        self._statements += 1
        self.snapshot_held = self._reads_one_table and self._statements == 1
        settings = {**_DEFAULTS, **settings_for(sql), "readonly": 2, "log_comment": self.tag}
        if self.timeout:  # in case this process dies before it can cancel
            settings["max_execution_time"] = int(self.timeout) + 2
        cursor.execute(sql, settings, streamed=self._streamed)

    def stream(self, query: str, size: int) -> Iterator[Sequence[Row]]:
        self._streamed = True
        try:
            yield from self.fetchmany(query, size)
        finally:
            self._streamed = False

    def cancel(self) -> None:
        from clickhouse_connect import get_client

        kill = f"KILL QUERY WHERE user = currentUser() AND Settings['log_comment'] = {self.quote(self.tag)} ASYNC"
        with suppress(Exception):  # the server has gone
            if self._folder:  # a client runs one statement at a time
                with closing(get_client(interface="chdb", path=self._folder)) as other:
                    other.command(kill)
            else:
                self.raw.client.command(kill, settings={"session_id": uuid4().hex})

    def translate_error(self, error: BaseException) -> InsituError:
        return errors.translated(error, reveal_values=self.reveal_values)

    def failing_query(self, relation: Relation, query: Expr, failing: int | None) -> str:
        """One statement that carries its settings, since a client over HTTP has no session to SET them in."""
        sql = self.dialect.sql(query)
        settings = ", ".join(f"{name} = {self.quote(value)}" for name, value in settings_for(sql).items())
        # A user's query may have its own SETTINGS, or end with a comment.
        return f"{sql if isinstance(query, exp.Select) else f'SELECT * FROM ({sql})'} SETTINGS {settings}"

    def _tables(self, database: str | None) -> str:
        return _TABLES.format(self.quote(database) if database else "currentDatabase()")

    def find(self, parts: Sequence[str]) -> Relation | None:
        if len(parts) > 2:
            return None
        wanted, table = parts if len(parts) == 2 else (None, parts[0])
        found = self.run(
            f"SELECT database, name, engine, total_rows, currentDatabase() {self._tables(wanted)}"
            f" AND lowerUTF8(name) = lowerUTF8({self.quote(table)})"
        )
        database = found and find_name(wanted or found[0][4], {row[0] for row in found})
        by_name = {row[1]: row for row in found if row[0] == database}
        if (name := find_name(table, by_name)) is None:
            return None
        database, name, engine, rows, _ = by_name[name]
        source, is_table = trees.table(database, name), not re.search("View|^Merge$|Distributed", engine)
        columns = self.run(
            f"SELECT name, type FROM system.columns WHERE database = {self.quote(database)}"
            f" AND table = {self.quote(name)} AND default_kind <> 'EPHEMERAL' ORDER BY position"
        )
        described = tuple(column(*row) for row in columns)
        hidden = self._meets_a_policy(source)
        return Relation(f"{database}.{name}", name, source, described, is_table, rows, row_security=hidden)

    def _meets_a_policy(self, source: Expr) -> bool:
        """Few users may list the row policies, but a plan shows the filter of one."""
        with suppress(CheckError):  # the checks will say why
            plan = self.run(f"EXPLAIN actions = 1 SELECT 1 FROM {self.dialect.sql(source)}")
            return any(re.search("Row.level (security )?filter", step) for (step,) in plan)
        return False

    def table_names(self, schema: str | None = None) -> list[str]:
        return sorted(name for (name,) in self.run(f"SELECT name {self._tables(schema)} AND name NOT LIKE '.%'"))

    def table_sizes(self) -> dict[tuple[str, str], int]:
        found = self.run("SELECT lowerUTF8(database), lowerUTF8(name), total_rows FROM system.tables WHERE total_rows")
        return {(database, table): rows for database, table, rows in found}

    def describe(self, source: Expr) -> tuple[Column, ...]:
        found = self.run(f"DESCRIBE ({self.dialect.sql(trees.select([exp.Star()], source))})")
        columns = tuple(column(name, declared) for name, declared, *_ in found)
        if [one.type for one in columns] == ["UInt8"] and is_condition(self.dialect.sql(source.this.unnest())):
            return (column(columns[0].name, "Bool"),)
        return columns

    def enum_labels(self, column: Column) -> list[str]:
        tokens = self.dialect.grammar.tokenize(column.type) if column.type.startswith("Enum") else []
        return [token.text for token in tokens if token.token_type.name == "STRING"]

    def change_signal(self, relation: Relation) -> ChangeSignal | None:
        return change_signal(self, relation)
