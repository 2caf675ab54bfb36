"""A CSV file as a relation. One scan proves that every row fits the header, and finds the columns' types."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.driver import Driver, Relation
from insitu.dialects.local.cells import Typed, find_types
from insitu.dialects.local.files import converted, distinct_names, reader, typed_relation
from insitu.dialects.local.layout import TOTAL, Layout
from insitu.dialects.local.spellings import AMONG_SEMICOLONS, SPELLINGS
from insitu.dialects.trees import Expr
from insitu.model import CheckError


@dataclass(frozen=True)
class _Source:
    layout: Layout
    names: list[str]
    lenient: bool = False
    has_empty_rows: bool = False

    def __call__(self, typed: Mapping[str, Typed], with_text: bool = False) -> Expr:
        """DuckDB's reader converts what it can, since that is quicker and makes a shorter query."""
        layout, native = self.layout, not (with_text or self.layout.spaced or self.lenient)
        direct = {name: own.type for name, own in typed.items() if native and not own.spelling.rewrite}
        options: dict[str, Any] = {"delim": layout.separator, "quote": '"', "escape": '"', "skip": layout.skip or None}
        if self.lenient:
            options |= {"strict_mode": False, "ignore_errors": True}
        columns = {name: direct.get(name, "VARCHAR") for name in self.names}
        rows = reader("read_csv", layout.path, auto_detect=False, header=True, **options, columns=columns)
        if layout.spaced:
            rows = trees.subquery(trees.select(map(_without_space, self.names), rows), rows.alias)
        if self.has_empty_rows:
            rows = trees.subquery(trees.select([exp.Star()], rows, where=_any_value(self.names)), rows.alias)
        return converted(rows, {name: own for name, own in typed.items() if name not in direct}, with_text)


def csv_relation(driver: Driver, label: str, layout: Layout) -> Relation:
    names = distinct_names(layout.header)
    source, spellings = _Source(layout, names), AMONG_SEMICOLONS if layout.separator == ";" else SPELLINGS
    named = max((n for n, name in enumerate(layout.header, 1) if name.strip()), default=len(names))
    says_total = trees.call("REGEXP_FULL_MATCH", trees.column(names[0]), trees.text(TOTAL))
    tests = (exp.true(), _any_value(names), _any_value(names[named:]), says_total)

    def survey() -> tuple[dict[str, Typed], list[int]]:
        counts = map(driver.dialect.count_if, tests)
        typed, found = find_types(driver.run, source({}), dict.fromkeys(names, spellings), *counts)
        return typed, [count or 0 for count in found]

    try:
        typed, (rows, filled, unnamed, totals) = survey()
    except CheckError:
        # Lines of spaces and mixed line ends need DuckDB's lenient mode, which could also hide a real fault.
        driver.recover()
        expected, source = layout.count_rows(), replace(source, lenient=True)
        typed, (rows, filled, unnamed, totals) = survey()
        if filled < expected:
            raise CheckError(f"{layout.path} has {expected:,} rows, and {filled:,} can be read as CSV") from None
    if totals == 1:
        layout.refuse_totals()
    # In a file of one column, an empty line is a missing value.
    source = replace(source, has_empty_rows=len(names) > 1 and filled < rows)
    kept = names if unnamed else names[:named]  # a separator may end each line
    return typed_relation(driver, label, dict.fromkeys(kept, "VARCHAR"), typed, source, spellings)


def _any_value(names: list[str]) -> Expr:
    return trees.or_(*(trees.not_(trees.is_null(trees.column(name))) for name in names))


def _without_space(name: str) -> Expr:
    return trees.alias(trees.call("NULLIF", trees.call("LTRIM", trees.column(name)), trees.text("")), name)
