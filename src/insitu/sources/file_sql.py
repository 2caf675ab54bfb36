"""The SQL that reads a file. It runs in any DuckDB, from any folder."""

import glob
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias
from unicodedata import normalize

from sqlglot import exp

from insitu.dialects.duckdb.driver import described
from insitu.dialects.relation import Relation, TypeCoercion
from insitu.model import Kind
from insitu.sources.column_types import Typed
from insitu.sql import trees
from insitu.sql.trees import Expr

# Makes the file's rows from the columns that have a type. With the flag, their text is kept beside them.
Source: TypeAlias = Callable[[Mapping[str, Typed], bool], Expr]


def typed_relation(
    label: str,
    declared: Mapping[str, str],
    typed: Mapping[str, Typed],
    source: Source,
    of_untyped: Callable[[str], Sequence[TypeCoercion]],
    *,
    is_plain_text: bool = False,
) -> Relation:
    columns = {name: described(name, typed[name].type if name in typed else own) for name, own in declared.items()}
    rows, texts = source(typed, False), {name: as_written(name) for name in typed}

    @cache
    def readings(name: str) -> Sequence[TypeCoercion]:
        if name not in typed:
            return of_untyped(name)
        column, trimmed = described(name, "VARCHAR"), trees.call("TRIM", texts[name])
        written = TypeCoercion(column, texts[name], texts[name], usual=True)
        may_be_codes = is_plain_text and columns[name].kind in (Kind.DECIMAL, Kind.FLOAT)
        return (written, TypeCoercion(column, trimmed, trimmed, identifies=True)) if may_be_codes else (written,)

    return Relation(
        label,
        rows.alias,
        rows,
        tuple(columns.values()),
        readings=readings,
        texts=tuple(texts.values()),
        with_texts=source(typed, True),
        in_order=True,
        is_plain_text=is_plain_text,
    )


def as_written(name: str) -> Expr:
    """The hidden column that holds a typed column's text."""
    column = trees.column(f"{name} as text")
    column.meta["hidden"] = True
    return column


def converted(rows: Expr, typed: Mapping[str, Typed], with_text: bool) -> Expr:
    if not typed:
        return rows
    values = [trees.alias(own.read(trees.column(name)), name) for name, own in typed.items()]
    texts = [trees.alias(trees.column(name), as_written(name).name) for name in typed if with_text]
    return trees.subquery(trees.select([exp.Star(replace=values), *texts], rows), rows.alias)


def reader(function: str, path: Path, *, literally: bool = True, **options: Any) -> Expr:
    """A table function. Unless told otherwise, DuckDB takes [ ] * ? for a pattern and key=value for a column."""
    options = {"hive_partitioning": False if "=" in str(path) else None, **options}
    if path.suffix == ".GZ":
        options["compression"] = "gzip"
    named = (
        exp.EQ(this=exp.var(key), expression=_option(value)) for key, value in options.items() if value is not None
    )
    call = trees.call(function, trees.text(glob.escape(str(path)) if literally else str(path)), *named)
    return exp.Table(this=call, alias=exp.TableAlias(this=trees.name(path.name.partition(".")[0] or "file")))


def _option(value: Any) -> Expr:
    if not isinstance(value, dict):
        return exp.convert(value)
    return exp.Struct(
        expressions=[exp.PropertyEQ(this=trees.text(k), expression=trees.text(v)) for k, v in value.items()]
    )


def distinct_names(written: Sequence[object]) -> list[str]:
    """DuckDB ignores case, and would answer for a repeated name with its first column. So each copy is numbered."""
    names = [normalize("NFC", str(name)).strip() or f"column {position}" for position, name in enumerate(written, 1)]
    copies = Counter(name.lower() for name in names)
    return [f"{name} ({position})" if copies[name.lower()] > 1 else name for position, name in enumerate(names, 1)]
