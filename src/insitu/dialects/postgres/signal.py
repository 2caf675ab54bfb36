"""How to tell that a Postgres table's rows are unchanged.

A version of a row is known by its place in its file (ctid) and the transaction that wrote it (xmin), and neither a
late commit nor VACUUM FREEZE hides a change of those. What changes data and writes no row is in the catalog.
"""

from sqlglot import exp

from insitu.dialects.driver import Driver
from insitu.dialects.relation import Relation
from insitu.dialects.signal import ChangeSignal
from insitu.sql import trees

# A server that was restored from a copy hands out the same transaction ids again, so its start is part of the signal.
# Renaming or reordering the labels of an enum changes its values. User-defined types have oids from 16384.
_TABLES = """
WITH RECURSIVE tree (oid) AS (
  SELECT CAST(to_regclass({}) AS oid) UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN tree ON inhparent = oid)
SELECT CAST(c.oid AS bigint), c.relkind IN ('r', 'm', 'p'), concat_ws(' ', pg_relation_filenode(c.oid), (
    SELECT md5(string_agg(concat_ws(' ', attnum, attname, atttypid, atttypmod, xmin), ',' ORDER BY attnum))
    FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)),
  concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), (
    SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database()), (
    SELECT md5(string_agg(concat_ws(' ', oid, enumsortorder, enumlabel), ',' ORDER BY oid)) FROM pg_catalog.pg_enum
    WHERE EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND atttypid >= 16384)))
FROM tree JOIN pg_catalog.pg_class c USING (oid) ORDER BY c.oid <> to_regclass({}), c.oid"""


def change_signal(driver: Driver, relation: Relation) -> ChangeSignal | None:
    if not isinstance(relation.source, exp.Table):
        return None
    name = driver.quote(driver.dialect.sql(relation.source))
    tables = driver.run(_TABLES.format(name, name))
    if not tables or not all(is_stored for _, is_stored, _, _ in tables):  # a view, or a foreign table
        return None
    ctid, xmin, table = (trees.column(column, relation.name) for column in ("ctid", "xmin", "tableoid"))
    row_hash = trees.call("hashtidextended", ctid, trees.cast(trees.cast(xmin, "text"), "bigint"))
    oid, _, storage, server = tables[0]
    version = f"{server} {oid} {storage}"
    if len(tables) == 1:
        return ChangeSignal(version, row_hash=row_hash)
    return ChangeSignal(version, table, {oid: storage for oid, _, storage, _ in tables}, row_hash)
