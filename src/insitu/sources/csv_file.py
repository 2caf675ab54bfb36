"""A CSV file as a table. One scan proves that every row fits the header, and finds the columns' types."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from sqlglot import exp

from insitu.dialects import Driver
from insitu.model import CheckError
from insitu.sources.csv_layout import TOTAL, Layout
from insitu.sources.inference import TextType, infer_types
from insitu.sources.readers import reader, replacing
from insitu.sources.text_formats import AMONG_SEMICOLONS, TEXT_FORMATS
from insitu.sources.text_table import TextTable, any_value, first_rows, parse_columns
from insitu.sql import trees
from insitu.sql.trees import Expr


def read_csv(driver: Driver, layout: Layout, sample: int | None = None) -> TextTable:
    """From all rows, or from a sample of the first."""
    try:
        with driver.recovering():
            return _scan(driver, layout, sample, lenient=False)
    except CheckError:
        if sample:
            raise
    # Lines of spaces and mixed line ends need DuckDB's lenient mode, which could also hide a real fault.
    return _scan(driver, layout, None, lenient=True)


def _scan(driver: Driver, layout: Layout, sample: int | None, *, lenient: bool) -> TextTable:
    expected = layout.count_rows() if lenient else 0
    names, unnamed = layout.names, layout.names[layout.named_width :]
    formats = AMONG_SEMICOLONS if layout.separator == ";" else TEXT_FORMATS
    scanned = first_rows(_rows(layout, {}, lenient=lenient, skip_empty=False), sample)
    tests = exp.true(), any_value(names), any_value(names[:1]), any_value(unnamed), _says_total(names[0])
    inferred = infer_types(driver.run, scanned, dict.fromkeys(names, formats), *tests)
    rows, filled, filled_first, filled_unnamed, totals = inferred.counts
    if filled < expected:
        raise CheckError(f"{layout.file.path} has {expected:,} rows, and {filled:,} can be read as CSV")
    if totals == 1:
        layout.refuse_totals()
    left_out = [] if filled_unnamed else unnamed  # a separator merely ends each line
    # In a file of one column, an empty line is a missing value.
    typed_rows = partial(_rows, layout, lenient=lenient, skip_empty=len(names) > 1 and filled < rows)

    def unlike_sample(parsed: Collection[str]) -> Expr:
        telling = names[:1] if filled_first == rows else names  # reading one column is quicker, where it is enough
        is_empty = trees.and_(*(trees.is_null(trees.column(name)) for name in telling)) if names[1:] else None
        is_total = None if names[0] in parsed and names[0] in inferred.types else _says_total(names[0])
        return trees.or_(any_value(left_out), is_empty, is_total)

    columns = dict.fromkeys(names[: len(names) - len(left_out)], "VARCHAR")
    return TextTable(columns, typed_rows({}), typed_rows, inferred, formats, True, unlike_sample)


def _rows(layout: Layout, types: Mapping[str, TextType], *, lenient: bool, skip_empty: bool) -> Expr:
    """DuckDB's reader parses what it can, since that is quicker and makes a shorter query."""
    names, can_parse = layout.names, not (layout.padded or lenient or skip_empty)
    by_reader = {name: types[name].name for name in types if can_parse and not types[name].format.rewrite}
    options: dict[str, Any] = {"delim": layout.separator, "quote": '"', "escape": '"', "skip": layout.skip or None}
    if not layout.splits_safely:
        options["parallel"] = False
    if lenient:
        options |= {"strict_mode": False, "ignore_errors": True}
    columns = dict.fromkeys(names, "VARCHAR") | by_reader
    rows = reader("read_csv", layout.file.path, auto_detect=False, header=True, **options, columns=columns)
    rows = replacing(rows, names, {name: _trimmed(name) for name in layout.padded})
    if skip_empty:
        rows = trees.subquery(trees.select([exp.Star()], rows, where=any_value(names)), rows.alias)
    return parse_columns(rows, names, {name: types[name] for name in types if name not in by_reader})


def _says_total(name: str) -> Expr:
    cell = trees.column(name)
    starts_with_a_digit = exp.Between(this=cell, low=trees.text("0"), high=trees.text(":"))  # quicker than a pattern
    return trees.case(trees.not_(starts_with_a_digit), trees.call("REGEXP_FULL_MATCH", cell, trees.text(TOTAL)))


def _trimmed(name: str) -> Expr:
    return trees.call("NULLIF", trees.call("TRIM", trees.column(name)), trees.text(""))
