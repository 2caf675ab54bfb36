"""Writing on PostgreSQL: one REPEATABLE READ transaction, whose snapshot is taken after its locks."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from sqlglot import exp

from insitu.dialects.postgres.driver import PostgresDriver
from insitu.dialects.relation import Relation
from insitu.dialects.writer import Outputs, Overwrite, TargetTable, Writer, in_a_transaction, unaliased
from insitu.model import Column, SuiteError, find_name
from insitu.sql import trees
from insitu.sql.trees import Expr

_NAME_BYTES = 63

# A lock shows that a table was read, but not again once it is held. The count of scans does, unless it is turned off.
_READS = """
SELECT nspname, relname, CASE WHEN CAST(current_setting('track_counts') AS boolean) THEN (
    SELECT pg_stat_get_xact_numscans(c.oid) + pg_stat_get_xact_tuples_fetched(c.oid)
      + coalesce(sum(pg_stat_get_xact_numscans(indexrelid)), 0) FROM pg_catalog.pg_index WHERE indrelid = c.oid) END
FROM pg_catalog.pg_locks JOIN pg_catalog.pg_class c ON c.oid = relation
JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace WHERE pid = pg_backend_pid() AND mode = 'AccessShareLock' """

# How a plan spells a call of anything that may run SQL of its own.
_OPAQUE = """
SELECT quote_ident(proname) || '(' FROM pg_catalog.pg_proc
WHERE pronamespace <> CAST('pg_catalog' AS regnamespace) OR proname ~ '_to_xml|^ts_(stat|rewrite)$'
UNION SELECT oprname FROM pg_catalog.pg_operator WHERE oprnamespace <> CAST('pg_catalog' AS regnamespace)"""

_FILLED = """
SELECT attname, attgenerated <> '' FROM pg_catalog.pg_attribute
WHERE attrelid = {} AND (atthasdef OR attidentity <> '')"""

_DOMAINS = """
SELECT format_type(oid, NULL), format_type(typbasetype, typtypmod) FROM pg_catalog.pg_type WHERE typtype = 'd' """

# ctid repeats across a table's partitions and children, and reading it takes a privilege on the whole table.
_HAS_ROW_ID = """
SELECT relkind = 'r' AND NOT relhassubclass AND has_table_privilege(oid, 'SELECT')
FROM pg_catalog.pg_class WHERE oid = {}"""

_FAMILY = """
WITH RECURSIVE family (member) AS (
    SELECT CAST({0} AS oid) UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN family ON inhparent = member)"""

# The foreign keys onto a table or its children, and whether a delete changes the rows that refer to it.
_REFERRERS = f"""{_FAMILY}
SELECT conname, CAST(CAST(conrelid AS regclass) AS text), confdeltype NOT IN ('a', 'r')
FROM pg_catalog.pg_constraint JOIN family ON confrelid = member WHERE contype = 'f' ORDER BY 1"""

_TRIGGERS = f"""{_FAMILY}
SELECT format('the trigger %s on %s', tgname, CAST({{0}} AS regclass))
FROM pg_catalog.pg_trigger JOIN family ON tgrelid = member WHERE NOT tgisinternal AND tgenabled <> 'D'
UNION SELECT format('the rule %s on %s', rulename, CAST({{0}} AS regclass))
FROM pg_catalog.pg_rewrite JOIN family ON ev_class = member ORDER BY 1"""

# The sequence of each identity column, and of each default that calls nextval.
_SEQUENCES = """
SELECT attname, CAST(CAST(seqrelid AS regclass) AS text), seqincrement > 0, seqmin, seqmax
FROM pg_catalog.pg_attribute, pg_catalog.pg_sequence, LATERAL (
    SELECT objid FROM pg_catalog.pg_depend WHERE (refobjid, refobjsubid, deptype) = (attrelid, attnum, 'i')
    UNION SELECT refobjid FROM pg_catalog.pg_depend JOIN pg_catalog.pg_attrdef d
      ON (classid, objid) = (CAST('pg_attrdef' AS regclass), d.oid) WHERE (adrelid, adnum) = (attrelid, attnum)) used
WHERE attrelid = {} AND seqrelid = used.objid"""

# A dry run calls setval only where that fails, to give the same error.
_ADVANCE = """
SELECT CASE WHEN NOT ({dry_run} AND has_sequence_privilege({name}, 'UPDATE'))
  THEN setval({name}, CAST(LEAST(GREATEST(furthest, {least}), {most}) AS bigint)) END
FROM (SELECT {extreme}({column}) AS furthest FROM {table}) written, {sequence} WHERE furthest {reaches} last_value"""


class PostgresWriter(Writer):
    driver: PostgresDriver
    overwrite = Overwrite.ONE_TRANSACTION

    @contextmanager
    def locked_attempt(self, outputs: Outputs, reads: Sequence[Relation], wait: float) -> Iterator[None]:
        raw, run = self.driver.raw, self.driver.run
        if raw.info.transaction_status:
            raise in_a_transaction()
        try:
            run(f"{'BEGIN' if raw.autocommit else 'SET TRANSACTION'} ISOLATION LEVEL REPEATABLE READ")
            if outputs.target.relation:  # for a new target, CREATE TABLE is what one publisher wins
                run(f"SET LOCAL lock_timeout = {min(int(wait * 1000) + 1000, 2**31 - 1)}")
                run(f"LOCK {self.sql(outputs.target.name)} IN EXCLUSIVE MODE")  # readers go on
            run("; ".join([*self.driver.settings(), "SET CONSTRAINTS ALL DEFERRED"]))
            for relation in reads:
                self.driver.lock_against_replacement(relation)
            yield
        finally:
            with suppress(Exception):  # the connection is gone, and the transaction with it
                raw.rollback()

    def now(self) -> datetime:
        return datetime.fromtimestamp(float(self.driver.run("SELECT extract(epoch FROM clock_timestamp())")[0][0]), UTC)

    def run_deferred(self) -> None:
        self.driver.run("SET CONSTRAINTS ALL IMMEDIATE")

    def find_schema(self, qualifiers: Sequence[str]) -> Sequence[str] | None:
        found = self.driver.run("SELECT nspname, current_schema(), current_database() FROM pg_catalog.pg_namespace")
        _, current, database = found[0]
        if len(qualifiers) == 2 and qualifiers[0].lower() != database.lower():
            raise SuiteError(f"cannot write to the database {qualifiers[0]} through a connection to {database}")
        schema = find_name(qualifiers[-1], [row[0] for row in found]) if qualifiers else current
        return schema and [schema]

    def filled_columns(self, table: exp.Table) -> dict[str, bool]:
        return dict(map(tuple, self.driver.run(_FILLED.format(self._regclass_sql(table)))))

    def triggers(self, table: exp.Table) -> list[str]:
        return [words for (words,) in self.driver.run(_TRIGGERS.format(self._regclass_sql(table)))]

    def advance_sequences(self, table: exp.Table, columns: Sequence[str], dry_run: bool) -> None:
        for column, sequence, ascends, least, most in self.driver.run(_SEQUENCES.format(self._regclass_sql(table))):
            if column in columns:
                names = {"table": self.sql(table), "column": self.sql(trees.name(column)), "sequence": sequence}
                names |= {"extreme": "max", "reaches": ">="} if ascends else {"extreme": "min", "reaches": "<="}
                name = self.driver.quote(sequence)
                self.driver.run(_ADVANCE.format(**names, name=name, least=least, most=most, dry_run=dry_run))

    def row_id(self, relation: Relation) -> Expr | None:
        plain = relation.is_table and self.driver.run(_HAS_ROW_ID.format(self._regclass_sql(relation.source)))[0][0]
        return trees.column("ctid") if plain else None

    def stage(self, query: Expr) -> exp.Table:
        """Nothing can write under a parallel plan. Any other fills the table in a read-only subtransaction."""
        table, select = self.new_stage(), self.sql(query)
        name = self.sql(table)
        with self.driver.read_snapshot():
            parallel = any(node["Node Type"].startswith("Gather") for node in self._plan_nodes(select))
        create = f"CREATE TEMPORARY TABLE {name} ON COMMIT DROP AS {select}"
        fill = f"SAVEPOINT insitu_fill; SET TRANSACTION READ ONLY; INSERT INTO {name} {select}; RELEASE insitu_fill"
        self.driver.run(create if parallel else f"{create} WITH NO DATA; {fill}")
        # A slice loaded since the last ANALYZE is taken for one row, and would be joined to a stage by a nested loop.
        self.driver.run(f"ANALYZE {name}; SET LOCAL enable_nestloop = off")
        return table

    def tables_read(self, source: Expr) -> set[str]:
        """The plan sees through views, and names the partitions of a table."""
        scans = [
            node for node in self._plan_nodes(self.sql(trees.select([exp.Star()], source))) if "Relation Name" in node
        ]
        return super().tables_read(source) | {self.sql(trees.table(s["Schema"], s["Relation Name"])) for s in scans}

    @contextmanager
    def tracking_reads(self) -> Iterator[set[str]]:
        before, read = set(map(tuple, self.driver.run(_READS))), set[str]()
        yield read
        for schema, name, scans in self.driver.run(_READS):
            if scans is None or (schema, name, scans) not in before:
                read.add(self.sql(trees.table(schema, name)))

    def hidden_reads(self, source: Expr) -> set[str]:
        select = self.sql(trees.select([exp.Star()], source))
        plan = "".join(line for (line,) in self.driver.run(f"EXPLAIN VERBOSE {select}"))
        if not any(call in plan for (call,) in self.driver.run(_OPAQUE)):
            return set()
        with self.tracking_reads() as read:
            self.driver.run(f"EXPLAIN (ANALYZE, TIMING OFF) {select}")
        return read

    def find(self, parts: Sequence[str]) -> TargetTable:
        for name in parts:
            if len(name.encode()) > _NAME_BYTES:  # it would be cut short, perhaps to another table's name
                raise SuiteError(f"{name} is longer than the {_NAME_BYTES} bytes that Postgres allows a name")
        return super().find(parts)

    def nullable(self, columns: Sequence[Column]) -> Sequence[Column]:
        """A domain may forbid NULL, so its base type stands in for it."""
        bases = dict(map(tuple, self.driver.run(_DOMAINS)))

        def base(name: str) -> str:
            return base(bases[name]) if name in bases else name

        return [replace(column, type=base(column.type)) for column in columns]

    def insert(self, table: exp.Table, columns: Sequence[str], rows: Expr) -> int:
        return self.change_rows(self._insert_sql(table, columns, rows))

    def replace(self, table: exp.Table, where: Expr | None, columns: Sequence[str], rows: Expr) -> tuple[int, int]:
        referrers = self.driver.run(_REFERRERS.format(self._regclass_sql(unaliased(table))))
        if not referrers or not self.driver.run(trees.select([trees.number(1)], table, where=where, limit=1)):
            return super().replace(table, where, columns, rows)
        for key, child, cascades in referrers:
            if cascades:
                raise SuiteError(
                    f"replacing rows of {table.name} would change {child}, through ON DELETE in its foreign key {key}"
                )
        # Keys are checked when a statement ends, so in one statement a parent row can go and come back.
        delete = self.sql(exp.Delete(this=table, where=where and exp.Where(this=where)))
        insert = self._insert_sql(unaliased(table), columns, trees.select([exp.Star()], trees.subquery(rows, "new")))
        count = "(SELECT count(*) FROM insitu_{})".format
        ((deleted, inserted),) = self.driver.run(
            f"WITH insitu_deleted AS ({delete} RETURNING 1), insitu_inserted AS "
            f"({insert} WHERE {count('deleted')} >= 0 RETURNING 1) SELECT {count('deleted')}, {count('inserted')}"
        )
        return deleted, inserted

    def _insert_sql(self, table: exp.Table, columns: Sequence[str], rows: Expr) -> str:
        """The candidate's values go into an identity column too, since they are the ones that were judged."""
        listed = self.sql(exp.Schema(this=table, expressions=list(map(trees.name, columns))))
        return f"INSERT INTO {listed} OVERRIDING SYSTEM VALUE {self.sql(rows)}"

    def _regclass_sql(self, table: Expr) -> str:
        return f"CAST({self.driver.quote(self.sql(table))} AS regclass)"

    def _plan_nodes(self, select: str) -> Iterator[dict[str, Any]]:
        ((plan,),) = self.driver.run(f"EXPLAIN (VERBOSE, FORMAT JSON) {select}")
        nodes = [(json.loads(plan) if isinstance(plan, str) else plan)[0]["Plan"]]
        while nodes:
            yield (node := nodes.pop())
            nodes += node.get("Plans", [])
