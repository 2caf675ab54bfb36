"""Writing on MySQL and MariaDB. DDL commits, so every table is made first, and one transaction changes the rows."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from hashlib import sha256

from sqlglot import exp

from insitu.dialects.mysql.dialect import MariaDB
from insitu.dialects.mysql.driver import MySQLDriver
from insitu.dialects.mysql.joins import as_indexable_join
from insitu.dialects.relation import Relation
from insitu.dialects.writer import Outputs, Overwrite, TargetTable, Writer, in_a_transaction, unaliased
from insitu.model import DatabaseError, SuiteError
from insitu.sql import trees
from insitu.sql.raw import RawSql
from insitu.sql.trees import Expr

# Under REPEATABLE READ, copying rows would lock them against their own writers.
_READ_COMMITTED = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED"
_CASCADES = """
SELECT constraint_name, table_name FROM information_schema.referential_constraints
WHERE delete_rule IN ('CASCADE', 'SET NULL', 'SET DEFAULT') AND {}"""


class MySQLWriter(Writer):
    driver: MySQLDriver
    overwrite = Overwrite.DML_TRANSACTION

    @contextmanager
    def locked_attempt(self, outputs: Outputs, reads: Sequence[Relation], wait: float) -> Iterator[None]:
        driver = self.driver
        if driver.in_transaction():
            raise in_a_transaction()
        for table in outputs.existing:
            if (label := f"{table.db}.{table.name}") in driver.without_transactions:
                raise SuiteError(f"{label} is not an InnoDB table, so a change to it could not be undone")
        homes = [outputs.target.name.db] if outputs.target.has_schema else [driver.schema(None)]
        homes += [table.db for read in reads for table in read.source.find_all(exp.Table)]
        self._home = next(filter(None, homes), "")
        self._unfinished: list[exp.Table] = []  # a new target, until it has its rows
        with ExitStack() as self._undo:
            self._run_when_attempt_ends(f"SET autocommit = {driver.raw.get_autocommit():d}")
            driver.run("SET autocommit = 1")
            target_lock = f"insitu {sha256(outputs.target.label.lower().encode()).hexdigest()[:40]}"
            if not self._take_named_lock(target_lock, wait):
                raise DatabaseError(f"another publisher kept {outputs.target.label} locked", transient=True)
            self._drop_abandoned_stages()
            try:
                yield
            finally:
                with suppress(Exception):  # if ROLLBACK fails, the tables must stay: dropping one would commit
                    driver.raw.rollback()
                    for table in (*self.stages, *self._unfinished):
                        driver.raw.query(f"DROP TABLE IF EXISTS {self.sql(table)}")
                self.stages.clear()

    def _run_when_attempt_ends(self, statement: str) -> None:
        def run() -> None:
            with suppress(Exception):  # the connection is gone
                self.driver.raw.query(statement)

        self._undo.callback(run)

    def _take_named_lock(self, name: str, wait: float = 0) -> bool:
        """Takes a named lock, which outlasts commits, and ends with the attempt or the connection."""
        self._run_when_attempt_ends(f"DO RELEASE_LOCK('{name}')")
        return bool(self.driver.run(f"SELECT GET_LOCK('{name}', {math.ceil(wait)})")[0][0])

    def _drop_abandoned_stages(self) -> None:
        """A stage is locked for as long as its publisher lives."""
        for name in self.driver.table_names(self._home):
            if re.fullmatch("insitu_stage_[0-9a-f]{12}", name) and self._take_named_lock(name):
                self.driver.run(f"DROP TABLE IF EXISTS {self.sql(trees.table(self._home, name))}")

    def stage(self, query: Expr) -> exp.Table:
        """On MySQL it is an ordinary table, since a statement can name a temporary one only once."""
        name = self.new_stage().name
        table = self.stages[-1] = trees.table(self._home, name)
        self._take_named_lock(name)
        kind = "TEMPORARY TABLE" if isinstance(self.driver.dialect, MariaDB) else "TABLE"
        ids = [column for column in getattr(query, "named_selects", ()) if column.startswith("__insitu")]
        index = f"(KEY ({self.sql(trees.name(ids[0]))}))" if ids else ""  # stages are joined by their rows' ids
        self.driver.run(_READ_COMMITTED)
        self.driver.run(f"CREATE {kind} {self.sql(table)} {index} ENGINE = InnoDB AS {self.sql(query)}")
        return table

    def begin_writing(self, outputs: Outputs) -> None:
        self.driver.run(_READ_COMMITTED)
        self.driver.run("BEGIN")

    def now(self) -> datetime:
        return self.driver.run("SELECT UTC_TIMESTAMP(6)")[0][0].replace(tzinfo=UTC)  # type: ignore[no-any-return]

    def commit(self) -> None:
        self._unfinished.clear()  # first, since a commit whose answer is lost may have happened
        super().commit()

    def find_schema(self, qualifiers: Sequence[str]) -> Sequence[str] | None:
        if qualifiers[1:]:
            raise SuiteError("a table's name has at most two parts here: write database.table")
        schema = self.driver.schema(qualifiers[0] if qualifiers else None)
        return [schema] if schema else None

    def filled_columns(self, table: exp.Table) -> dict[str, bool]:
        rows = self.driver.columns(table)
        extras = {row["Field"]: row["Extra"] for row in rows if row["Default"] is not None or row["Extra"]}
        return {name: " GENERATED" in extra for name, extra in extras.items()}

    def triggers(self, table: exp.Table) -> list[str]:
        where = self.driver.catalog_condition(table, "event_object_schema", "event_object_table")
        found = self.driver.run(f"SELECT trigger_name FROM information_schema.triggers WHERE {where} ORDER BY 1")
        return [f"the trigger {name} on {table.name}" for (name,) in found]

    def advance_sequences(self, table: exp.Table, columns: Sequence[str], dry_run: bool) -> None:
        """AUTO_INCREMENT moves past what is inserted by itself."""

    def tables_read(self, source: Expr) -> set[str]:
        """A view's stored definition names each table with its database."""
        read = super().tables_read(source)
        for table in (table for table in source.find_all(exp.Table) if table.db):
            views = f"SELECT view_definition FROM information_schema.views WHERE {self.driver.catalog_condition(table)}"
            for (definition,) in self.driver.run(views):
                if not definition:
                    raise SuiteError(f"publish must see which tables {table.name} reads: grant SHOW VIEW on it")
                sql = RawSql(definition, self.driver.dialect.grammar)
                pairs = {(sql.words[at], sql.words.get(at + 2)) for at in sql.words if sql.symbols[at + 1] == "."}
                for schema, name in pairs - {(table.db, table.name)}:
                    read |= self.tables_read(trees.table(schema, name)) if name else set()
        return read

    def create(self, table: TargetTable, columns: Sequence[Expr] | exp.Select) -> TargetTable:
        """Whatever the database's defaults, the table has transactions, and holds any text and tells it apart."""
        run, name = self.driver.run, self.sql(table.name)
        options = f"ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE {self.driver.dialect.binary_collation}"
        if not table.has_schema:
            run(f"CREATE DATABASE IF NOT EXISTS {self.sql(trees.name(table.name.db))}")
        if isinstance(columns, exp.Select):
            run(f"CREATE TABLE {name} {options} AS {self.sql(columns)}")
            self._unfinished.append(table.name)
            for column in self.driver.columns(table.name):
                if column["Type"].endswith(("char(0)", "binary(0)")):  # a bare NULL, which could take no value later
                    run(f"ALTER TABLE {name} MODIFY {self.sql(trees.name(column['Field']))} LONGTEXT")
        else:
            run(f"CREATE TABLE {name} ({', '.join(map(self.sql, columns))}) {options}")
        return self.find(trees.parts_of(table.name))

    def delete(self, table: exp.Table, where: Expr | None) -> int:
        which = self.sql(trees.name(table.alias)) if table.alias else ""
        return self.change_rows(f"DELETE {which} FROM {self.sql(table)} WHERE {self.sql(where or exp.true())}")

    def replace(self, table: exp.Table, where: Expr | None, columns: Sequence[str], rows: Expr) -> tuple[int, int]:
        onto = self.driver.catalog_condition(unaliased(table), "unique_constraint_schema", "referenced_table_name")
        for key, child in self.driver.run(_CASCADES.format(onto)):
            if self.driver.run(trees.select([trees.number(1)], table, where=where, limit=1)):
                raise SuiteError(
                    f"replacing rows of {table.name} would change {child}, through ON DELETE in its foreign key {key}"
                )
        return super().replace(table, where, columns, rows)

    def update(self, table: exp.Table, values: Mapping[str, Expr], where: Expr, source: Expr | None = None) -> int:
        if source:
            source, where = as_indexable_join(source, where, self.driver.dialect.by_code_point)
        tables = ", ".join(self.sql(each) for each in (table, source) if each)
        columns = (self.sql(trees.column(name, table.alias_or_name)) for name in values)
        assignments = ", ".join(map("{} = {}".format, columns, map(self.sql, values.values())))
        self.driver.run(f"UPDATE {tables} SET {assignments} WHERE {self.sql(where)}")
        # The row count leaves out those that already had these values. The server's message starts with all.
        return int(re.findall(rb": (\d+)", self.driver.raw._result.message)[0])
