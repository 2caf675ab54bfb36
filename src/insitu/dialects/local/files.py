"""A file as a relation whose SQL runs in any DuckDB, from any folder."""

import glob
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias
from unicodedata import normalize

from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.driver import Driver, Reading, Relation
from insitu.dialects.duckdb.driver import described
from insitu.dialects.local.cells import Typed, find_types, text_readings
from insitu.dialects.local.spellings import SPELLINGS, Spelling
from insitu.dialects.trees import Expr
from insitu.model import CheckError, Kind

_JSON_NUMBERS = {"BIGINT", "UBIGINT", "HUGEINT", "DOUBLE"}

# Makes the file's rows from the columns that have a type. With the flag, their text is kept beside them.
Source: TypeAlias = Callable[[Mapping[str, Typed], bool], Expr]


def parquet_relation(driver: Driver, label: str, path: Path) -> Relation:
    """One file, or else all that a pattern matches, with the columns of any key=value folders."""
    many = {} if path.is_file() else {"union_by_name": True, "hive_partitioning": None}
    source = reader("read_parquet", path, literally=not many, **many)
    return Relation(label, _alias(path), source, driver.describe(source))


def json_relation(driver: Driver, label: str, path: Path) -> Relation:
    """JSON says what is a number, so of its strings only dates get a type."""
    record = trees.column("json")
    pairs = trees.call("JSON_KEYS", record), trees.call("JSON_TYPE", record, trees.text("$.*"))
    objects = reader("read_json_objects", path, format="auto")
    held: dict[str, set[str]] = {}
    for key, kind in driver.run(trees.select([trees.call("UNNEST", own) for own in pairs], objects).distinct()):
        held.setdefault(key, set()).update({kind} - {"NULL"})
    if not held:
        raise CheckError(f"{path} has no JSON objects")
    first = trees.select([pairs[0]], objects, limit=1)
    order = {key: position for position, key in enumerate(driver.run(first)[0][0] or ())}
    names = sorted(held, key=lambda key: (order.get(key, len(order)), key))
    copies = Counter(key.lower() for key in names)
    if twins := [key for key in names if not key or copies[key.lower()] > 1]:
        raise CheckError(f"{path} has keys that are empty or differ only in case: {', '.join(map(repr, twins))}")
    declared = {name: "JSON" if held[name] & {"OBJECT", "ARRAY"} else "VARCHAR" for name in names}

    def allowed(kinds: set[str], spelling: Spelling) -> bool:
        if spelling.kind.is_moment:
            return kinds == {"VARCHAR"}
        return kinds <= _JSON_NUMBERS if spelling.kind.is_number else kinds == {"BOOLEAN"}

    def source(typed: Mapping[str, Typed], with_text: bool) -> Expr:
        rows = reader("read_json", path, format="auto", records=True, columns=declared)
        return converted(rows, typed, with_text)

    spellings = {name: [one for one in SPELLINGS if allowed(held[name], one)] for name in names}
    any_column = trees.call("COUNT", trees.column(names[0]))  # reading one finds the lines that are not objects
    typed, _ = find_types(driver.run, source({}, False), spellings, any_column)
    return typed_relation(driver, label, declared, typed, source, SPELLINGS)


def typed_relation(
    driver: Driver,
    label: str,
    declared: Mapping[str, str],
    typed: Mapping[str, Typed],
    source: Source,
    spellings: Sequence[Spelling],
) -> Relation:
    columns = {name: described(name, typed[name].type if name in typed else own) for name, own in declared.items()}
    rows, texts = source(typed, False), {name: _as_text(name) for name in typed}

    @cache
    def readings(name: str) -> tuple[Reading, ...]:
        if name not in typed:
            return tuple(text_readings(driver.run, rows, name, spellings)) if columns[name].kind is Kind.TEXT else ()
        return (Reading(described(name, "VARCHAR"), texts[name], texts[name], usual=True),)

    hidden: dict[str, Any] = {"texts": tuple(texts.values()), "with_texts": source(typed, True)}
    return Relation(label, rows.alias, rows, tuple(columns.values()), readings=readings, **hidden)


def _as_text(name: str) -> Expr:
    column = trees.column(f"{name} as text")
    column.meta["hidden"] = True
    return column


def converted(rows: Expr, typed: Mapping[str, Typed], with_text: bool) -> Expr:
    if not typed:
        return rows
    values = [trees.alias(own.read(trees.column(name)), name) for name, own in typed.items()]
    texts = [trees.alias(trees.column(name), _as_text(name).name) for name in typed if with_text]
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
    return exp.Table(this=call, alias=exp.TableAlias(this=trees.name(_alias(path))))


def _option(value: Any) -> Expr:
    if not isinstance(value, dict):
        return exp.convert(value)
    return exp.Struct(
        expressions=[exp.PropertyEQ(this=trees.text(k), expression=trees.text(v)) for k, v in value.items()]
    )


def _alias(path: Path) -> str:
    return path.name.partition(".")[0] or "file"


def distinct_names(written: Sequence[object]) -> list[str]:
    """DuckDB ignores case, and would answer for a repeated name with its first column. So each copy is numbered."""
    names = [normalize("NFC", str(name)).strip() or f"column {position}" for position, name in enumerate(written, 1)]
    copies = Counter(name.lower() for name in names)
    return [f"{name} ({position})" if copies[name.lower()] > 1 else name for position, name in enumerate(names, 1)]
