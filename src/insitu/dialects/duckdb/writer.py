"""Writing on DuckDB: one transaction. One process holds a file at a time, and its publishers take turns."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING

from sqlglot import exp

from insitu.dialects.relation import Relation
from insitu.dialects.writer import Outputs, Writer
from insitu.model import Column, DatabaseError, Kind
from insitu.sql import trees
from insitu.sql.trees import Expr

if TYPE_CHECKING:
    from insitu.dialects.duckdb.driver import DuckDBDriver

_TURN = Lock()  # DuckDB has no table lock, and two transactions that fill an empty table do not conflict

_GUESSED = "insitu: typed from a file"  # a stored format

_COLUMNS = """
SELECT column_name FROM duckdb_columns() WHERE ({}) AND database_name = {} AND schema_name = {} AND table_name = {}"""

_SCHEMAS = """
SELECT database_name, schema_name, current_database(), current_schema() FROM duckdb_schemas()
ORDER BY database_name <> current_database()"""


class DuckDBWriter(Writer):
    driver: "DuckDBDriver"

    @contextmanager
    def staging(self, outputs: Outputs | None, reads: Sequence[Relation], wait: float) -> Iterator[None]:
        with ExitStack() as undo:
            if outputs:
                if not _TURN.acquire(timeout=wait):
                    raise DatabaseError("another publisher is still writing", transient=True)
                undo.callback(_TURN.release)
            undo.callback(self.stages.clear)
            undo.callback(self.driver.quietly, "ROLLBACK")
            self.driver.run("BEGIN TRANSACTION")
            yield

    @contextmanager
    def commit_block(self, outputs: Outputs) -> Iterator[None]:
        yield
        self.drop_stages()
        try:
            self.driver.run("COMMIT")
        except DatabaseError as error:
            if not error.transient:  # a file that changes is noticed after a statement, and this one has taken effect
                raise

    def find_schema(self, qualifiers: Sequence[str]) -> Sequence[str] | None:
        wanted = [part.lower() for part in qualifiers]
        for database, schema, current, current_schema in self.driver.run(_SCHEMAS):
            spellings = [[database, schema], *[[database]] * (schema == "main")]
            if database == current:
                spellings += [[schema], *[[]] * (schema == current_schema)]
            if wanted in [[part.lower() for part in spelling] for spelling in spellings]:
                return [database, schema] if database != current or database == schema else [schema]
        return None

    def filled_columns(self, table: exp.Table) -> set[str]:
        return self._columns(table, "column_default IS NOT NULL OR is_generated")

    def guessed_columns(self, table: exp.Table) -> set[str]:
        return self._columns(table, f"comment = {self.driver.quote(_GUESSED)}")

    def mark_guessed(self, table: exp.Table, column: str) -> None:
        named = exp.Dot(this=table, expression=trees.name(column))
        self.driver.run(exp.Comment(this=named, kind="COLUMN", expression=trees.text(_GUESSED)))

    def _columns(self, table: exp.Table, test: str) -> set[str]:
        quote = self.driver.quote
        database = quote(table.catalog) if table.catalog else "current_database()"
        found = self.driver.run(_COLUMNS.format(test, database, quote(table.db), quote(table.name)))
        return {name for (name,) in found}

    def storable(self, column: Column) -> Column:
        """A bare NULL has a type of its own, which could hold nothing else. Other engines make it text."""
        return replace(column, type="VARCHAR", kind=Kind.TEXT) if column.type == '"NULL"' else column

    def row_id(self, relation: Relation) -> Expr | None:
        source, hidden = relation.source, any(column.name.lower() == "rowid" for column in relation.columns)
        # An attached database may be another engine's, with no snapshot.
        own = relation.is_table and isinstance(source, exp.Table) and not source.catalog
        return trees.column("rowid") if own and not hidden else None

    def tables_read(self, source: Expr) -> set[str]:
        """The plan sees through views and macros."""
        ((_, plan),) = self.driver.run(f"EXPLAIN (FORMAT JSON) {self.sql(trees.select([exp.Star()], source))}")
        nodes, scanned = json.loads(plan), super().tables_read(source)
        while nodes:
            node = nodes.pop()
            nodes += node.get("children", [])
            if table := node.get("extra_info", {}).get("Table"):
                scanned |= super().tables_read(exp.to_table(table, dialect="duckdb"))
        return scanned
