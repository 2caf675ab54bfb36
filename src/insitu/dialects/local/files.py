"""A file as a relation whose SQL runs in any DuckDB, from any folder."""

import glob
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.driver import Driver, Reading, Relation
from insitu.dialects.duckdb import described
from insitu.dialects.local.cells import Typed, find_types, text_readings
from insitu.dialects.local.layout import Layout
from insitu.dialects.local.spellings import AMONG_SEMICOLONS, SPELLINGS, Spelling
from insitu.dialects.trees import Expr
from insitu.model import CheckError, Kind

_SUFFIX = re.compile(
    r".\.(?:(?P<csv>csv|tsv|psv|txt)|(?P<json>jsonl|ndjson|json))(?:\.gz)?\Z|.\.(?P<parquet>parquet|pq)\Z", re.I
)
_JSON_NUMBERS = {"BIGINT", "UBIGINT", "HUGEINT", "DOUBLE"}

# Makes the file's rows from the columns that have a type. With the flag, their text is kept beside them.
Source: TypeAlias = Callable[[Mapping[str, Typed], bool], Expr]


def file_format(name: str) -> str | None:
    found = _SUFFIX.search(name)
    return found and found.lastgroup


def parquet_relation(driver: Driver, label: str, path: Path) -> Relation:
    """One file, or else all that a pattern matches, with the columns of any key=value folders."""
    many = {} if path.is_file() else {"union_by_name": True, "hive_partitioning": None}
    source = _reader("read_parquet", path, literally=not many, **many)
    return Relation(label, _alias(path), source, driver.describe(source))


def json_relation(driver: Driver, label: str, path: Path) -> Relation:
    """JSON says what is a number, so of its strings only dates get a type."""
    record = trees.column("json")
    pairs = trees.call("JSON_KEYS", record), trees.call("JSON_TYPE", record, trees.text("$.*"))
    objects = _reader("read_json_objects", path, format="auto")
    held: dict[str, set[str]] = {}
    for key, kind in driver.run(trees.select([trees.call("UNNEST", own) for own in pairs], objects).distinct()):
        held.setdefault(key, set()).update({kind} - {"NULL"})
    if not held:
        raise CheckError(f"{path} has no JSON objects")
    first = trees.select([pairs[0]], objects, limit=1)
    order = {key: position for position, key in enumerate(driver.run(first)[0][0] or ())}
    names = sorted(held, key=lambda key: (order.get(key, len(order)), key))
    if twins := [key for key, own in zip(names, distinct_names(names), strict=True) if key != own != key.strip()]:
        raise CheckError(f"{path} has keys that are empty or differ only in case: {', '.join(map(repr, twins))}")
    declared = {name: "JSON" if held[name] & {"OBJECT", "ARRAY"} else "VARCHAR" for name in names}

    def allowed(kinds: set[str], spelling: Spelling) -> bool:
        if spelling.kind.is_moment:
            return kinds == {"VARCHAR"}
        return kinds <= _JSON_NUMBERS if spelling.kind.is_number else kinds == {"BOOLEAN"}

    def source(typed: Mapping[str, Typed], with_text: bool) -> Expr:
        rows = _reader("read_json", path, format="auto", records=True, columns=declared)
        return _converted(rows, typed, with_text)

    spellings = {name: [one for one in SPELLINGS if allowed(held[name], one)] for name in names}
    any_column = trees.call("COUNT", trees.column(names[0]))  # reading one finds the lines that are not objects
    typed, _ = find_types(driver.run, source({}, False), spellings, any_column)
    return _relation(driver, label, declared, typed, source, SPELLINGS)


def csv_relation(driver: Driver, label: str, layout: Layout) -> Relation:
    names = distinct_names(layout.header)
    spellings = AMONG_SEMICOLONS if layout.separator == ";" else SPELLINGS
    cells = {name: _cell(name, layout) for name in names}
    filled = trees.not_(trees.is_null(trees.call("COALESCE", *cells.values())))
    options: dict[str, Any] = {"delim": layout.separator, "quote": '"', "escape": '"', "skip": layout.skip or None}
    kept: Expr | None = None

    def source(typed: Mapping[str, Typed], with_text: bool) -> Expr:
        """DuckDB's reader converts what it can, since that is quicker and makes a shorter query."""
        native = not (with_text or layout.spaced or "strict_mode" in options)
        direct = {name: own.type for name, own in typed.items() if native and not own.spelling.rewrite}
        columns = {name: direct.get(name, "VARCHAR") for name in names}
        rows = _reader("read_csv", layout.path, auto_detect=False, header=True, **options, columns=columns)
        if layout.spaced or kept:
            shown = map(trees.alias, cells.values(), cells) if layout.spaced else [exp.Star()]
            where = kept and trees.or_(*(trees.not_(trees.is_null(cell)) for cell in cells.values()))
            rows = trees.subquery(trees.select(shown, rows, where=where), rows.alias)
        return _converted(rows, {name: own for name, own in typed.items() if name not in direct}, with_text)

    def survey() -> tuple[dict[str, Typed], Sequence[int]]:
        counts = trees.count_rows(), driver.dialect.count_if(filled)
        return find_types(driver.run, source({}, False), dict.fromkeys(names, spellings), *counts)

    try:
        typed, (rows, filled_rows) = survey()
    except CheckError:
        # Lines of spaces and mixed line ends need DuckDB's lenient mode, which could also hide a real fault.
        driver.recover()
        expected = layout.count_rows()
        options |= {"strict_mode": False, "ignore_errors": True}
        typed, (rows, filled_rows) = survey()
        if (filled_rows or 0) != expected:
            raise CheckError(
                f"{layout.path} has {expected:,} rows, and only {filled_rows:,} can be read as CSV"
            ) from None
    if len(names) > 1 and rows != (filled_rows or 0):  # in a file of one column, an empty line is a missing value
        kept = filled
    named = max((n for n, name in enumerate(layout.header, 1) if name.strip()), default=0)
    unnamed = [trees.call("COUNT", trees.column(name)) for name in names[named:]]
    spare = unnamed and not any(driver.run(trees.select(unnamed, source({}, False)))[0])  # a separator ends each line
    return _relation(
        driver, label, dict.fromkeys(names[:named] if spare else names, "VARCHAR"), typed, source, spellings
    )


def _cell(name: str, layout: Layout) -> Expr:
    cell = trees.column(name)
    return trees.call("NULLIF", trees.call("LTRIM", cell), trees.text("")) if layout.spaced else cell


def _relation(
    driver: Driver,
    label: str,
    declared: Mapping[str, str],
    typed: Mapping[str, Typed],
    source: Source,
    spellings: Sequence[Spelling],
) -> Relation:
    columns = {name: described(name, typed[name].type if name in typed else own) for name, own in declared.items()}
    rows, with_text = source(typed, False), cache(lambda: source(typed, True))

    @cache
    def readings(name: str) -> tuple[Reading, ...]:
        if name not in typed:
            return tuple(text_readings(driver.run, rows, name, spellings)) if columns[name].kind is Kind.TEXT else ()
        text = trees.column(f"{name} as text")
        text.meta["source"] = with_text()
        return (Reading(described(name, "VARCHAR"), text, text),)

    return Relation(label, rows.alias, rows, tuple(columns.values()), readings=readings)


def _converted(rows: Expr, typed: Mapping[str, Typed], with_text: bool) -> Expr:
    if not typed:
        return rows
    values = [trees.alias(own.read(trees.column(name)), name) for name, own in typed.items()]
    texts = [trees.alias(trees.column(name), f"{name} as text") for name in typed if with_text]
    return trees.subquery(trees.select([exp.Star(replace=values), *texts], rows), rows.alias)


def _reader(function: str, path: Path, *, literally: bool = True, **options: Any) -> Expr:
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
    names = [str(name).strip() or f"column {position}" for position, name in enumerate(written, 1)]
    copies = Counter(name.lower() for name in names)
    return [f"{name} ({position})" if copies[name.lower()] > 1 else name for position, name in enumerate(names, 1)]
