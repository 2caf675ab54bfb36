"""Writing on DuckDB: one transaction. One process holds a file at a time, and its publishers take turns."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import duckdb
from sqlglot import exp

from insitu.dialects.duckdb.driver import DuckDBDriver
from insitu.dialects.relation import Relation
from insitu.dialects.retry import RetryPolicy
from insitu.dialects.writer import Outputs, Overwrite, Writer
from insitu.model import Column, DatabaseError, Kind
from insitu.sql import trees
from insitu.sql.names import split_name
from insitu.sql.trees import Expr

_INFERRED = "insitu: typed from a file"  # a stored format
_VERSION_1 = duckdb.__version__.startswith("1.")  # it has neither triggers nor setval

_CATALOG = "SELECT {} FROM duckdb_{}() WHERE database_name = {} AND schema_name = {} AND table_name = {}"

_SCHEMAS = """
SELECT database_name, schema_name, current_database(), current_schema() FROM duckdb_schemas()
ORDER BY database_name <> current_database()"""


class DuckDBWriter(Writer):
    driver: DuckDBDriver
    overwrite = Overwrite.ONE_TRANSACTION
    reads_files = True

    @contextmanager
    def locked_attempt(self, outputs: Outputs, reads: Sequence[Relation], wait: float) -> Iterator[None]:
        with ExitStack() as undo:
            # DuckDB has no table lock, and two transactions that fill an empty table do not conflict.
            undo.enter_context(RetryPolicy(wait).lock(DuckDBWriter, "another publisher is still writing"))
            undo.callback(self.stages.clear)
            undo.callback(self.driver.run_ignoring_errors, "ROLLBACK")
            self.driver.run("BEGIN TRANSACTION")
            yield

    def commit(self) -> None:
        while self.stages:
            self.driver.run(f"DROP TABLE IF EXISTS {self.sql(self.stages.pop())}")
        try:
            self.driver.run("COMMIT")
        except DatabaseError as error:
            if not error.transient:  # a file that changes is noticed after a statement, and this one has taken effect
                raise

    def find_schema(self, qualifiers: Sequence[str]) -> Sequence[str] | None:
        wanted = [part.lower() for part in qualifiers]
        for database, schema, current, current_schema in self.driver.run(_SCHEMAS):
            spellings: list[tuple[str, ...] | None] = [(database, schema), (database,) if schema == "main" else None]
            if database == current:
                spellings += [(schema,), () if schema == current_schema else None]
            if wanted in [[part.lower() for part in spelling] for spelling in spellings if spelling is not None]:
                return [database, schema] if database != current or database == schema else [schema]
        return None

    def filled_columns(self, table: exp.Table) -> dict[str, bool]:
        """Before DuckDB 2, only the table's definition tells a formula from a default."""
        ((definition,),) = self._query_catalog(table, "tables", "sql")
        definition = definition.replace('"', "").replace("(", " ")
        columns = self._query_catalog(table, "columns", "column_name, column_name || ' ' || data_type, column_default")
        return {
            name: f" {declared} GENERATED ALWAYS".replace('"', "").replace("(", " ") in definition
            for name, declared, default in columns
            if default is not None
        }

    def triggers(self, table: exp.Table) -> list[str]:
        found = [] if _VERSION_1 else self._query_catalog(table, "triggers", "trigger_name")
        return [f"the trigger {name} on {table.name}" for (name,) in found]

    def advance_sequences(self, table: exp.Table, columns: Sequence[str], dry_run: bool) -> None:
        for name, default in self._query_catalog(table, "columns", "column_name, column_default"):
            if not dry_run and name in columns and (sequence := re.fullmatch(r"nextval\(('.*')\)", default or "")):
                ((first, second),) = self.driver.run(f"SELECT {default}, {default}")  # the step is not known by name
                extreme = f"{'max' if second > first else 'min'}({self.sql(trees.name(name))})"
                ((furthest,),) = self.driver.run(f"SELECT CAST({extreme} AS BIGINT) FROM {self.sql(table)}")
                if furthest is not None and (steps := (furthest - second) // (second - first)) > 0:
                    take = f"SELECT max({default}) FROM range({steps})"
                    self.driver.run(take if _VERSION_1 else f"SELECT setval({sequence[1]}, {furthest})")

    def inferred_columns(self, table: exp.Table) -> set[str]:
        columns = self._query_catalog(table, "columns", "column_name, comment")
        return {name for name, comment in columns if comment == _INFERRED}

    def mark_inferred(self, table: exp.Table, column: str) -> None:
        named = exp.Dot(this=table, expression=trees.name(column))
        self.driver.run(exp.Comment(this=named, kind="COLUMN", expression=trees.text(_INFERRED)))

    def _query_catalog(self, table: exp.Table, listing: str, columns: str) -> Sequence[Sequence[Any]]:
        quote = self.driver.quote
        database = quote(table.catalog) if table.catalog else "current_database()"
        return self.driver.run(_CATALOG.format(columns, listing, database, quote(table.db), quote(table.name)))

    def storable(self, column: Column) -> Column:
        """A bare NULL has a type of its own, which could hold nothing else. Other engines make it text."""
        return replace(column, type="VARCHAR", kind=Kind.TEXT) if column.type == '"NULL"' else column

    def row_id(self, relation: Relation) -> Expr | None:
        source, hidden = relation.source, any(column.name.lower() == "rowid" for column in relation.columns)
        # An attached database may be another engine's, with no snapshot.
        is_local = relation.is_table and isinstance(source, exp.Table) and not source.catalog
        return trees.column("rowid") if is_local and not hidden else None

    def tables_read(self, source: Expr) -> set[str]:
        """The plan sees through views and macros."""
        query, names = self.sql(trees.select([exp.Star()], source)), list[list[str]]()

        def note(node: dict[str, Any]) -> dict[str, Any]:
            if {"catalog", "schema", "table"} <= node.keys():
                names.append([node["catalog"], node["schema"], node["table"]])
            elif "Table" in node:  # before DuckDB 2 it has no schema, and so may be any table of that name
                tables = self.driver.run("SELECT database_name, schema_name, table_name FROM duckdb_tables()")
                alike = [list(parts) for parts in tables if parts[2] == node["Table"]]
                names.extend(alike or [split_name(node["Table"])])
            return node

        plan = self.driver.run(f"SELECT json_serialize_plan({self.driver.quote(query)})")[0][0]
        if json.loads(plan, object_hook=note)["error"]:  # a plan that reads a file cannot be serialised
            json.loads(self.driver.run(f"EXPLAIN (FORMAT JSON) {query}")[0][1], object_hook=note)
        return {self.sql(found.source) for found in map(self.driver.find, names) if found} | super().tables_read(source)
