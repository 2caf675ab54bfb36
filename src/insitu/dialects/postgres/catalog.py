"""The queries that read Postgres's catalog."""

from collections.abc import Callable, Sequence
from typing import Any

RELATIONS = """
SELECT n.nspname, c.relname, c.oid, c.relkind IN ('r', 'p'), c.reltuples, pg_table_is_visible(c.oid),
  current_database(), row_security_active(c.oid)
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND """

SIZES = """
SELECT lower(nspname), lower(relname), reltuples FROM pg_catalog.pg_class
JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'm') AND reltuples > 0"""

# `a` lists the columns: from pg_attribute for a table, from the cursor for a query. Domains are followed to their base.
COLUMNS = """
SELECT a.attname, format_type(a.atttypid, a.atttypmod), (
    WITH RECURSIVE t AS (
        SELECT typname, typtype, typbasetype FROM pg_catalog.pg_type WHERE oid = a.atttypid UNION ALL
        SELECT b.typname, b.typtype, b.typbasetype FROM pg_catalog.pg_type b JOIN t ON b.oid = t.typbasetype
        WHERE t.typtype = 'd')
    SELECT CASE typtype WHEN 'e' THEN 'enum' ELSE typname END FROM t WHERE typtype <> 'd'),
  CASE a.attcollation WHEN 1 THEN EXISTS (SELECT FROM pg_catalog.pg_collation WHERE NOT collisdeterministic)
    ELSE a.attcollation NOT IN (0, 100, 950) END
FROM {} ORDER BY a.attnum"""
_ANY_COLLATION = 1  # a query's columns do not tell theirs; 0, 100 and 950 are none, the default and "C"

ENUM_LABELS = "SELECT enumlabel FROM pg_catalog.pg_enum WHERE enumtypid = to_regtype({}) ORDER BY enumsortorder"

SCHEMAS_OF = {
    kind: f"""SELECT DISTINCT nspname FROM pg_catalog.pg_{table} o JOIN pg_catalog.pg_namespace n
    ON n.oid = {prefix}namespace WHERE {prefix}name = {{}} AND pg_{kind}_is_visible(o.oid)"""
    for kind, table, prefix in (("function", "proc", "pro"), ("type", "type", "typ"))
}

_KEY_COLUMNS = """ARRAY(
    SELECT CAST(attname AS text) FROM unnest({}) WITH ORDINALITY u (num, place)
    JOIN pg_catalog.pg_attribute ON attrelid = {} AND attnum = num ORDER BY place)"""
KEYS = f"""
SELECT {_KEY_COLUMNS.format("conkey", "conrelid")}, contype = 'p', n.nspname, p.relname,
  {_KEY_COLUMNS.format("confkey", "confrelid")}
FROM pg_catalog.pg_constraint LEFT JOIN pg_catalog.pg_class p ON p.oid = confrelid
LEFT JOIN pg_catalog.pg_namespace n ON n.oid = p.relnamespace
WHERE contype IN ('p', 'u', 'f') AND (conparentid = 0 OR p.relispartition IS NOT TRUE) AND conrelid = to_regclass({{}})
ORDER BY conname"""


def as_attributes(described: Sequence[Any], quote: Callable[[str], str]) -> str:
    """A cursor's columns, as `COLUMNS` expects them."""
    listed = ", ".join(
        f"({n}, {quote(column.name)}, {column.type_code}, {_type_modifier(column)}, {_ANY_COLLATION})"
        for n, column in enumerate(described)
    )
    return f"(VALUES {listed}) a (attnum, attname, atttypid, atttypmod, attcollation)"


def _type_modifier(column: Any) -> int:
    """A numeric's precision and scale, or a varchar's length, as the catalog packs them."""
    if column.type_code == 1700 and column.precision and column.precision <= 1000:
        return int(column.precision << 16 | column.scale) + 4
    return int(column.display_size) + 4 if column.type_code in (1042, 1043) and column.display_size else -1
