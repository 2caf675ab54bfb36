"""What publishing needs of an engine. It calls a `Writer` in this order:

locate(...)                  finds the target, the quarantine and the ledger
with locked_attempt(...):    undoes whatever was not committed
    stage(...)               freezes the candidate and marks its failing rows
    create(...), add_column(...)
    begin_writing(...)       only rows change from here on
    commit()
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum, auto
from pkgutil import resolve_name
from uuid import uuid4

from sqlglot import exp

from insitu.dialects.driver import Driver
from insitu.dialects.relation import Relation
from insitu.model import Column, SuiteError
from insitu.sql import trees
from insitu.sql.names import split_name
from insitu.sql.trees import Expr


class Overwrite(Enum):
    """How an engine changes several tables so that readers see all of the change or none of it."""

    ONE_TRANSACTION = auto()  # DDL is transactional: `locked_attempt` opens the transaction and locks the target
    DML_TRANSACTION = auto()  # DDL commits: tables are made first, and `begin_writing` opens the transaction and locks


@dataclass(frozen=True)
class TargetTable:
    """A table to write, which may not exist yet."""

    name: exp.Table
    columns: tuple[Column, ...] | None  # None if it does not exist
    has_schema: bool = True
    relation: Relation | None = field(default=None, compare=False)

    @property
    def label(self) -> str:
        return f"{self.name.db}.{self.name.name}"


@dataclass(frozen=True)
class Outputs:
    """The tables that must change together."""

    target: TargetTable
    quarantine: TargetTable | None
    ledger: TargetTable | None

    @property
    def existing(self) -> list[exp.Table]:
        return [table.name for table in vars(self).values() if table and table.relation]


class Writer(ABC):
    """Writes through a driver that was opened as writable. To refuse a publication, raise SuiteError."""

    reads_files = False  # so its quarantine may hold a file's cells as text
    locks_ledger = False  # publishers take turns by a lock on the ledger, so even a plain replace needs one

    def __init__(self, driver: Driver) -> None:
        self.driver, self.sql = driver, driver.dialect.sql
        self.stages: list[exp.Table] = []

    # What every engine declares

    @property
    @abstractmethod
    def overwrite(self) -> Overwrite: ...

    @abstractmethod
    def locked_attempt(self, outputs: Outputs, reads: Sequence[Relation], wait: float) -> AbstractContextManager[None]:
        """One attempt. No stage outlives it. `wait` is how many seconds to wait for the target's other publishers."""

    @abstractmethod
    def find_schema(self, qualifiers: Sequence[str]) -> Sequence[str] | None:
        """The real name of `[[database.]schema]`, by default the current one, in the form that `Driver.find` gives."""

    @abstractmethod
    def filled_columns(self, table: exp.Table) -> dict[str, bool]:
        """The columns that have a default, an identity or a formula, each with whether it is a formula."""

    @abstractmethod
    def triggers(self, table: exp.Table) -> list[str]:
        """What else runs when the table is written, each in words such as "the trigger audit on orders"."""

    @abstractmethod
    def advance_sequences(self, table: exp.Table, columns: Sequence[str], dry_run: bool) -> None:
        """Moves these columns' sequences past their values. That cannot be undone, so a dry run must not."""

    # What an engine may override

    def begin_writing(self, outputs: Outputs) -> None:  # noqa: B027
        """From here until `commit`, no other publisher changes the target."""

    def run_deferred(self) -> None:  # noqa: B027
        """Runs the constraints and triggers that would otherwise wait for the commit."""

    def now(self) -> datetime:
        """The time that puts publications in order. A server's writer asks it, since its clients' clocks differ."""
        return datetime.now(UTC)

    def commit(self) -> None:
        self.driver.run("COMMIT")

    def row_id(self, relation: Relation) -> Expr | None:
        """What identifies a row, if the relation holds still throughout `locked_attempt` and so needs no stage."""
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

    def tables_read(self, source: Expr) -> set[str]:
        """The stored tables behind a table, view or query, each under one spelling. Override to see through views."""
        named = (trees.parts_of(table) for table in source.find_all(exp.Table) if table.db)
        return {self.sql(found.source) for parts in named if (found := self.driver.find(parts))}

    def refuse_masked(self, source: Expr) -> None:  # noqa: B027
        """Raises SuiteError if a table or query reads a column whose values a policy may mask."""

    def tracking_reads(self) -> AbstractContextManager[set[str]]:
        """Once the block has ended, the set holds the tables that it read, if the engine can tell."""
        return nullcontext(set())

    def hidden_reads(self, source: Expr) -> set[str]:
        """The tables that a source is seen to read when it is run, if it calls a function that may hide some."""
        return set()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A block ahead of `begin_writing` whose statements are undone if it raises."""
        if self.overwrite is Overwrite.DML_TRANSACTION:
            self.driver.run("BEGIN")
        yield
        if self.overwrite is Overwrite.DML_TRANSACTION:
            self.commit()

    def inferred_columns(self, table: exp.Table) -> set[str]:
        """Those that `mark_inferred` marked. Only an engine that reads files has any."""
        return set()

    def mark_inferred(self, table: exp.Table, column: str) -> None:  # noqa: B027
        """Notes that a column's type was inferred from a file, so that it may be widened."""

    def retype(self, table: exp.Table, column: Column) -> None:
        change = exp.AlterColumn(this=trees.name(column.name), dtype=trees.data_type(column.type))
        self.driver.run(exp.Alter(this=table, kind="TABLE", actions=[change]))

    def storable(self, column: Column) -> Column:
        """A candidate's column as a new target has it."""
        return column

    def nullable(self, columns: Sequence[Column]) -> Sequence[Column]:
        """With types that hold the same values and NULL too, for a quarantine whose columns come and go."""
        return columns

    def create(self, table: TargetTable, columns: Sequence[Expr] | exp.Select) -> TargetTable:
        """An empty table, with these column definitions or with the columns of a query that returns no rows."""
        *schema, _ = parts = trees.parts_of(table.name)
        if not table.has_schema:
            named = exp.Table(**dict(zip(("db", "catalog"), map(trees.name, schema[::-1]), strict=False)))
            self.driver.run(exp.Create(this=named, kind="SCHEMA", exists=True))
        if isinstance(columns, exp.Select):
            self.driver.run(exp.Create(this=table.name, kind="TABLE", expression=columns))
        else:
            self.driver.run(exp.Create(this=exp.Schema(this=table.name, expressions=list(columns)), kind="TABLE"))
        return self.find(parts)

    def add_column(self, table: exp.Table, column: Expr) -> None:
        self.driver.run(exp.Alter(this=table, kind="TABLE", actions=[column]))

    def insert(self, table: exp.Table, columns: Sequence[str], rows: Expr) -> int:
        listed = exp.Schema(this=table, expressions=list(map(trees.name, columns)))
        return self.change_rows(exp.Insert(this=listed, expression=rows))

    def delete(self, table: exp.Table, where: Expr | None) -> int:
        return self.change_rows(exp.Delete(this=table, where=where and exp.Where(this=where)))

    def replace(self, table: exp.Table, where: Expr | None, columns: Sequence[str], rows: Expr) -> tuple[int, int]:
        """Returns the rows deleted and inserted. The table stays, with its grants, views, indexes and constraints.

        It may have an alias, for `where` to use.
        """
        return self.delete(table, where), self.insert(unaliased(table), columns, rows)

    def update(self, table: exp.Table, values: Mapping[str, Expr], where: Expr, source: Expr | None = None) -> int:
        """The table may have an alias. `source` is a subquery that `values` and `where` may read."""
        assignments = [exp.EQ(this=trees.column(name), expression=value) for name, value in values.items()]
        joined = exp.From(this=source) if source else None
        return self.change_rows(
            exp.Update(this=table, expressions=assignments, from_=joined, where=exp.Where(this=where))
        )

    def change_rows(self, statement: str | Expr) -> int:
        self.driver.run(statement)
        return self.driver.rowcount

    def folded(self, name: str) -> str:
        """What the engine makes of a name that is not quoted."""
        return self.driver.dialect.grammar.normalize_identifier(exp.Identifier(this=name, quoted=False)).name

    def locate(self, name: str) -> TargetTable:
        """A table as a user wrote it. A new one's name is folded as the engine folds it, unless it is quoted."""
        fold = self.driver.dialect.grammar.normalize_identifier
        written = [exp.Identifier(this=p, quoted=f'"{p}"' in name.replace('""', '"')) for p in split_name(name)]
        table = self.find([part.name if part.quoted else self.folded(part.name) for part in written])
        for part, real in zip(written[::-1], table.name.parts[::-1], strict=False):
            if part.quoted and part.name.lower() == real.name.lower() and fold(part).name != fold(real.copy()).name:
                raise SuiteError(f"{name} differs only in case from {table.label}")
        return table

    def find(self, parts: Sequence[str]) -> TargetTable:
        if found := self.driver.find(parts):
            if not (found.is_table and isinstance(found.source, exp.Table)):
                raise SuiteError(f"{found.label} is not a table, so it cannot be written")
            return TargetTable(found.source, found.columns, relation=found)
        schema = self.find_schema(parts[:-1])
        if schema is None and len(parts) == 1:
            raise SuiteError(f"there is no current schema to create {parts[0]} in: write schema.table")
        return TargetTable(trees.table(*(schema or parts[:-1]), parts[-1]), None, has_schema=schema is not None)


def writer_for(driver: Driver) -> Writer:
    if driver.writer is None:
        raise SuiteError(f"insitu cannot publish on {driver.dialect.name}, where it cannot change tables atomically")
    driver.prepare_to_write()
    writer: Writer = resolve_name(driver.writer)(driver)
    return writer


def same_columns(names: Sequence[str], left: str, right: str) -> Expr:
    """True where two tables, by their aliases, are equal in these columns."""
    return trees.and_(*(trees.compare(trees.column(name, left), "=", trees.column(name, right)) for name in names))


def exists(source: Expr, where: Expr) -> Expr:
    return exp.Exists(this=trees.select([trees.number(1)], source, where=where))


def aliased(table: exp.Table, alias: str) -> exp.Table:
    return exp.Table(**{**table.args, "alias": exp.TableAlias(this=trees.name(alias))})


def unaliased(table: exp.Table) -> exp.Table:
    return trees.table(*trees.parts_of(table)) if table.alias else table


def in_a_transaction() -> SuiteError:
    return SuiteError("publish commits a transaction of its own: commit or roll back the one open on this connection")
