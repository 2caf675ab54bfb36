"""Calls of DuckDB's file readers, written so that they run in any DuckDB and from any folder."""

import glob
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sqlglot import exp

from insitu.sql import trees
from insitu.sql.notes import Hidden, with_note
from insitu.sql.trees import Expr

_MOST_REPLACED = 100  # DuckDB's time to bind REPLACE grows with the square of its columns


def reader(function: str, path: Path, *, is_pattern: bool = False, **options: Any) -> Expr:
    """Unless told otherwise, DuckDB takes [ ] * ? in a path for a pattern, and a key=value folder for a column."""
    if "=" in str(path) and not is_pattern:
        options["hive_partitioning"] = False
    if path.suffix == ".GZ":
        options["compression"] = "gzip"
    named = [
        exp.EQ(this=exp.var(key), expression=_option(value)) for key, value in options.items() if value is not None
    ]
    call = trees.call(function, trees.text(str(path) if is_pattern else glob.escape(str(path))), *named)
    return exp.Table(this=call, alias=exp.TableAlias(this=trees.name(path.name.partition(".")[0] or "file")))


def _option(value: Any) -> Expr:
    if not isinstance(value, dict):
        return exp.convert(value)
    pairs = [exp.PropertyEQ(this=trees.text(key), expression=trees.text(item)) for key, item in value.items()]
    return exp.Struct(expressions=pairs)


def replacing(rows: Expr, names: Sequence[str], values: Mapping[str, Expr], *added: Expr) -> Expr:
    """The rows, whose columns are `names`, with other values in some of them."""
    if not values:
        return rows
    columns: list[Expr] = [exp.Star(replace=[trees.alias(value, name) for name, value in values.items()])]
    if len(values) > _MOST_REPLACED:
        columns = [trees.alias(values.get(name, trees.column(name)), name) for name in names]
    return trees.subquery(trees.select([*columns, *added], rows), rows.alias)


def text_of(name: str) -> Expr:
    """The hidden column that holds a typed column's text."""
    return with_note(trees.column(f"{name} as text"), Hidden())


def distinct_names(given: Sequence[str]) -> list[str]:
    """DuckDB ignores case, and would answer for a repeated name with its first column. So each copy is numbered."""
    names = [name or f"column {position}" for position, name in enumerate(given, 1)]
    copies = Counter(name.lower() for name in names)
    return [f"{name} ({position})" if copies[name.lower()] > 1 else name for position, name in enumerate(names, 1)]
