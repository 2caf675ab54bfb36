"""Writing on Snowflake. DDL commits, so every table is made first, and one short transaction then changes the rows."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from uuid import uuid4

from sqlglot import exp

from insitu.dialects.relation import Relation
from insitu.dialects.snowflake.driver import SnowflakeDriver
from insitu.dialects.snowflake.lineage import Lineage
from insitu.dialects.writer import Outputs, Overwrite, TargetTable, Writer, in_a_transaction
from insitu.model import SuiteError
from insitu.sql import trees
from insitu.sql.trees import Expr


class SnowflakeWriter(Writer):
    driver: SnowflakeDriver
    overwrite = Overwrite.DML_TRANSACTION
    locks_ledger = True
    _delete_token: str | None = None  # the statement that removes the row which was added for the lock

    @contextmanager
    def locked_attempt(self, outputs: Outputs, reads: Sequence[Relation], wait: float) -> Iterator[None]:
        raw = self.driver.raw
        if self.driver.is_users_connection and self.driver.in_transaction():
            raise in_a_transaction()
        self.driver.settings["LOCK_TIMEOUT"] = str(math.ceil(wait))
        # A temporary table needs a schema, though no privilege on it. The source's comes last: it may be shared.
        schemas = [trees.parts_of(outputs.target.name)[:2]] if outputs.target.has_schema else []
        schemas.append([raw.database, raw.schema])
        schemas += [trees.parts_of(read.source)[:2] for read in reads if isinstance(read.source, exp.Table)]
        self._lineage = Lineage(self.driver)
        self._stage_schema = next(filter(all, schemas), [])
        try:
            yield
        finally:
            with suppress(Exception):  # if ROLLBACK fails, the stages must stay: dropping one would commit
                raw.rollback()
                while self.stages:
                    raw.cursor().execute(f"DROP TABLE IF EXISTS {self.sql(self.stages.pop())}")
                if self._delete_token:
                    raw.cursor().execute(self._delete_token)
                    raw.commit()
            self._delete_token = None

    def begin_writing(self, outputs: Outputs) -> None:
        """There is no LOCK TABLE. A DELETE locks a table that it changes, so a row is first added for it to delete."""
        if outputs.ledger:
            token = trees.text(f"lock {uuid4()}")
            with self.transaction():
                self.insert(outputs.ledger.name, ["RUN_ID"], trees.select([token]))
            where = exp.Where(this=trees.compare(trees.column("RUN_ID"), "=", token))
            self._delete_token = self.sql(exp.Delete(this=outputs.ledger.name, where=where))
        self.driver.run("BEGIN")
        if self._delete_token:
            self.driver.run(self._delete_token)

    def now(self) -> datetime:
        time: datetime = self.driver.run("SELECT CURRENT_TIMESTAMP()")[0][0]
        return time.astimezone(UTC)

    def commit(self) -> None:
        super().commit()
        self._delete_token = None

    def find_schema(self, qualifiers: Sequence[str]) -> Sequence[str] | None:
        raw = self.driver.raw
        database, schema = [raw.database, raw.schema][: 2 - len(qualifiers)] + list(qualifiers)
        if self.driver.database(database) is None:
            raise SuiteError(f"there is no database {database}, or this role may not use it")
        return self.driver.schema(database, schema) if schema else None

    def find(self, parts: Sequence[str]) -> TargetTable:
        database = self.driver.raw.database  # named, so that a table in a new schema has three parts too
        return super().find([database, *parts] if database and len(parts) == 2 else parts)

    def filled_columns(self, table: exp.Table) -> dict[str, bool]:
        columns = self.driver.columns(table)
        return {row["name"]: bool(row["expression"]) for row in columns if row["default"] or row["expression"]}

    def triggers(self, table: exp.Table) -> list[str]:
        return []

    def advance_sequences(self, table: exp.Table, columns: Sequence[str], dry_run: bool) -> None:
        """Snowflake has no way to move the counter of an identity column."""

    def row_number(self) -> Expr:
        return trees.over(trees.call("ROW_NUMBER"), order=[trees.number(1)])  # it must have an order, even a constant

    def stage(self, query: Expr) -> exp.Table:
        """Copying from a stream would consume it, even in a dry run or one that is then blocked."""
        self._lineage.tables(self._query_text(query))
        return super().stage(query)

    def new_stage(self) -> exp.Table:
        name = super().new_stage().name
        self.stages[-1] = trees.table(*self._stage_schema, name.upper())
        self._lineage.stages.add(name.upper())
        return self.stages[-1]

    def tables_read(self, source: Expr) -> set[str]:
        with self.driver.dialect.pinned({}):
            return {self.sql(table) for table in self._lineage.tables(self._query_text(source))}

    def refuse_masked(self, source: Expr) -> None:
        with self.driver.dialect.pinned({}):
            self._lineage.refuse_masked(self._query_text(source))

    def _query_text(self, source: Expr) -> str:
        """A table, a subquery or a query as text to parse, since a user's SQL is opaque in the tree."""
        if isinstance(source, exp.Table):
            source = trees.select([exp.Star()], source)
        return self.sql(source.this if isinstance(source, exp.Subquery | exp.Alias) else source)

    def create(self, table: TargetTable, columns: Sequence[Expr] | exp.Select) -> TargetTable:
        raw = self.driver.raw
        current = [name for name in (raw.database, raw.schema) if name]
        try:
            return super().create(table, columns)
        finally:
            if current and not table.has_schema:  # CREATE SCHEMA also made it the current schema
                self.driver.run(f"USE {'SCHEMA' if current[1:] else 'DATABASE'} {self.sql(trees.table(*current))}")
