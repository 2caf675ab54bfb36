"""What publishing needs of an engine. It calls a `Writer` in this order:

    locate(...)                   finds the target, the quarantine and the ledger
    with staging(...):
        stage(...)                freezes the candidate and marks its failing rows, between snapshots
        create(...), add_column(...)
        with commit_block(...):       only INSERT and DELETE from here on, and `replace`; commits at its end

Where DDL is transactional, `staging` opens the one transaction. Where DDL commits, `commit_block` opens it.
"""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from uuid import uuid4

from sqlglot import exp

from insitu.dialects.driver import Driver
from insitu.dialects.relation import Relation
from insitu.model import Column, SuiteError
from insitu.sql import trees
from insitu.sql.names import split_name
from insitu.sql.trees import Expr

WAIT_SECONDS = 600  # for another publisher to finish

_FILE_NAME = re.compile(r"[^\"]*([/\\][^\"]*|\.(csv|tsv|txt|parquet|jsonl?|gz|xlsx|duckdb))", re.IGNORECASE)


@dataclass(frozen=True)
class TargetTable:
    """A table to write, which may not exist yet."""

    table: exp.Table
    columns: tuple[Column, ...] | None  # None if it does not exist
    has_schema: bool = True
    relation: Relation | None = field(default=None, compare=False)

    @property
    def label(self) -> str:
        return f"{self.table.db}.{self.table.name}"


@dataclass(frozen=True)
class Outputs:
    """The tables that must change together."""

    target: TargetTable
    quarantine: TargetTable | None
    ledger: TargetTable | None


class Writer:
    """Standard SQL, on a driver that was opened as writable. To refuse a publication, raise SuiteError."""

    def __init__(self, driver: Driver) -> None:
        self.driver, self.sql = driver, driver.dialect.sql
        self.stages: list[exp.Table] = []

    # What every engine defines

    def staging(self, outputs: Outputs | None, reads: Sequence[Relation], wait: float) -> AbstractContextManager[None]:
        """The whole of one attempt; with no `outputs`, of a dry run. What `commit_block` did not commit is undone.

        No stage outlives the block. Here or in `commit_block`, waits up to `wait` seconds for other writers.
        """
        raise NotImplementedError

    def commit_block(self, outputs: Outputs) -> AbstractContextManager[None]:
        """A block whose statements commit together, in which no other publisher changes the target."""
        raise NotImplementedError

    def find_schema(self, qualifiers: Sequence[str]) -> Sequence[str] | None:
        """The real name of `[[database.]schema]`, by default the current one, in the form that `Driver.find` gives."""
        raise NotImplementedError

    def filled_columns(self, table: exp.Table) -> set[str]:
        """The columns that the table fills in itself: those with a default, an identity or a formula."""
        raise NotImplementedError

    # What an engine may override

    def row_id(self, relation: Relation) -> Expr | None:
        """What identifies a row, if the relation holds still throughout `staging` and so needs no stage."""
        return None

    def row_number(self) -> Expr:
        """A different value on each row of a stage."""
        return trees.over(trees.call("ROW_NUMBER"))

    def stage(self, query: Expr) -> exp.Table:
        """A query's rows in a table that only this connection sees. The query is a user's, and must not write."""
        table = self.new_stage()
        temporary = exp.Properties(expressions=[exp.TemporaryProperty()])
        self.driver.run(exp.Create(this=table, kind="TABLE", expression=query, properties=temporary))
        return table

    def new_stage(self) -> exp.Table:
        self.stages.append(trees.table(f"insitu_stage_{uuid4().hex[:12]}"))
        return self.stages[-1]

    def drop_stages(self) -> None:
        while self.stages:
            self.driver.run(f"DROP TABLE IF EXISTS {self.sql(self.stages.pop())}")

    def tables_read(self, source: Expr) -> set[str]:
        """The stored tables behind a table, view or query, each under one spelling. Override to see through views."""
        named = (trees.parts_of(table) for table in source.find_all(exp.Table) if table.db)
        return {self.sql(found.source) for parts in named if (found := self.driver.find(parts))}

    def noting_reads(self) -> AbstractContextManager[set[str]]:
        """Once the block has ended, the set holds the tables that it read, if the engine can tell."""
        return nullcontext(set())

    def hidden_reads(self, source: Expr) -> set[str]:
        """The tables that a source is seen to read when it is run, if it calls a function that may hide some."""
        return set()

    def transaction(self) -> AbstractContextManager[None]:
        """A block ahead of `commit_block` whose statements are undone if it raises."""
        return nullcontext()

    def guessed_columns(self, table: exp.Table) -> set[str]:
        """Those that `mark_guessed` marked. Only an engine that reads files has any."""
        return set()

    def mark_guessed(self, table: exp.Table, column: str) -> None:
        """Notes that a column's type came from a file's cells, and is nobody's choice."""

    def retype(self, table: exp.Table, column: Column) -> None:
        change = exp.AlterColumn(this=trees.name(column.name), dtype=trees.data_type(column.type))
        self.driver.run(exp.Alter(this=table, kind="TABLE", actions=[change]))

    def storable(self, column: Column) -> Column:
        """A candidate's column as a new target has it."""
        return column

    def nullable(self, columns: Sequence[Column]) -> Sequence[Column]:
        """With types that hold the same values and NULL too, for a quarantine whose columns come and go."""
        return columns

    def create(self, place: TargetTable, columns: Sequence[Expr] | exp.Select) -> TargetTable:
        """An empty table, with these column definitions or with the columns of a query that returns no rows."""
        *schema, _ = parts = trees.parts_of(place.table)
        if not place.has_schema:
            named = exp.Table(**dict(zip(("db", "catalog"), map(trees.name, schema[::-1]), strict=False)))
            self.driver.run(exp.Create(this=named, kind="SCHEMA", exists=True))
        if isinstance(columns, exp.Select):
            self.driver.run(exp.Create(this=place.table, kind="TABLE", expression=columns))
        else:
            self.driver.run(exp.Create(this=exp.Schema(this=place.table, expressions=list(columns)), kind="TABLE"))
        return self.place(parts)

    def add_column(self, table: exp.Table, column: Expr) -> None:
        self.driver.run(exp.Alter(this=table, kind="TABLE", actions=[column]))

    def insert(self, table: exp.Table, columns: Sequence[str], rows: Expr) -> None:
        listed = exp.Schema(this=table, expressions=list(map(trees.name, columns)))
        self.driver.run(exp.Insert(this=listed, expression=rows))

    def delete(self, table: exp.Table, where: Expr | None) -> None:
        self.driver.run(exp.Delete(this=table, where=where and exp.Where(this=where)))

    def replace(self, table: exp.Table, where: Expr | None, columns: Sequence[str], rows: Expr) -> None:
        """Replaces rows and never the table, so that its grants, views, indexes and constraints survive.

        The table may have an alias, for `where` to use.
        """
        self.delete(table, where)
        self.insert(unaliased(table), columns, rows)

    def folded(self, name: str) -> str:
        """What the engine makes of a name that is not quoted."""
        return self.driver.dialect.grammar.normalize_identifier(exp.Identifier(this=name, quoted=False)).name

    def locate(self, name: str) -> TargetTable:
        """A table as a user wrote it. A new one's name is folded as the engine folds it, unless it is quoted."""
        fold = self.driver.dialect.grammar.normalize_identifier
        written = [exp.Identifier(this=p, quoted=f'"{p}"' in name.replace('""', '"')) for p in split_name(name)]
        place = self.place([part.name if part.quoted else self.folded(part.name) for part in written])
        if not place.relation and _FILE_NAME.fullmatch(name):  # else out.csv would be the table csv in a new schema
            raise SuiteError(f"{name} looks like a file, and publish writes only to tables: quote it if it is one")
        for own, real in zip(written[::-1], place.table.parts[::-1], strict=False):
            if own.quoted and own.name.lower() == real.name.lower() and fold(own).name != fold(real.copy()).name:
                raise SuiteError(f"{name} differs only in case from {place.label}")
        return place

    def place(self, parts: Sequence[str]) -> TargetTable:
        if found := self.driver.find(parts):
            if not (found.is_table and isinstance(found.source, exp.Table)):
                raise SuiteError(f"{found.label} is not a table, so it cannot be written")
            return TargetTable(found.source, found.columns, relation=found)
        schema = self.find_schema(parts[:-1])
        if schema is None and len(parts) == 1:
            raise SuiteError(f"there is no current schema to create {parts[0]} in: write schema.table")
        return TargetTable(trees.table(*(schema or parts[:-1]), parts[-1]), None, has_schema=schema is not None)


def unaliased(table: exp.Table) -> exp.Table:
    return trees.table(*trees.parts_of(table)) if table.alias else table


def in_a_transaction() -> SuiteError:
    return SuiteError("publish commits a transaction of its own: commit or roll back the one open on this connection")
