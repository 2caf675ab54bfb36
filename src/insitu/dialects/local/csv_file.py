"""A CSV file as a relation. One scan proves that every row fits the header, and finds the columns' types."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.driver import Driver, Guess, Reading, Relation
from insitu.dialects.local.column_types import Typed, find_types
from insitu.dialects.local.layout import TOTAL, Layout
from insitu.dialects.local.readings import text_readings
from insitu.dialects.local.sources import as_written, converted, reader, typed_relation
from insitu.dialects.local.spellings import AMONG_SEMICOLONS, SPELLINGS, Spelling
from insitu.dialects.trees import Expr
from insitu.model import CheckError

_FIRST_ROWS = 5_000


@dataclass(frozen=True)
class _Source:
    layout: Layout
    lenient: bool = False
    has_empty_rows: bool = False

    def __call__(self, typed: Mapping[str, Typed], with_text: bool = False) -> Expr:
        """DuckDB's reader converts what it can, since that is quicker and makes a shorter query."""
        layout, native = self.layout, not (with_text or self.layout.padded or self.lenient)
        direct = {name: own.type for name, own in typed.items() if native and not own.spelling.rewrite}
        options: dict[str, Any] = {"delim": layout.separator, "quote": '"', "escape": '"', "skip": layout.skip or None}
        if not layout.splits_safely:
            options["parallel"] = False
        if self.lenient:
            options |= {"strict_mode": False, "ignore_errors": True}
        columns = {name: direct.get(name, "VARCHAR") for name in layout.names}
        rows = reader("read_csv", layout.path, auto_detect=False, header=True, **options, columns=columns)
        if layout.padded:
            rows = trees.subquery(trees.select([exp.Star(replace=[*map(_trimmed, layout.padded)])], rows), rows.alias)
        if self.has_empty_rows:
            rows = trees.subquery(trees.select([exp.Star()], rows, where=_any_value(layout.names)), rows.alias)
        return converted(rows, {name: own for name, own in typed.items() if name not in direct}, with_text)

    @cached_property
    def spellings(self) -> Sequence[Spelling]:
        return AMONG_SEMICOLONS if self.layout.separator == ";" else SPELLINGS

    def relation(
        self, label: str, names: list[str], typed: Mapping[str, Typed], of_text: Callable[[str], Sequence[Reading]]
    ) -> Relation:
        return typed_relation(label, dict.fromkeys(names, "VARCHAR"), typed, self, of_text, is_plain_text=True)


def relation(driver: Driver, label: str, layout: Layout) -> Relation:
    source = _Source(layout)
    try:
        typed, _, (rows, filled, unnamed, totals) = _survey(driver, source)
    except CheckError:
        # Lines of spaces and mixed line ends need DuckDB's lenient mode, which could also hide a real fault.
        driver.recover()
        expected, source = layout.count_rows(), replace(source, lenient=True)
        typed, _, (rows, filled, unnamed, totals) = _survey(driver, source)
        if filled < expected:
            raise CheckError(f"{layout.path} has {expected:,} rows, and {filled:,} can be read as CSV") from None
    if totals == 1:
        layout.refuse_totals()
    # In a file of one column, an empty line is a missing value.
    source = replace(source, has_empty_rows=len(layout.names) > 1 and filled < rows)
    kept = layout.names if unnamed else layout.names[: layout.named]
    return source.relation(label, kept, typed, text_readings(driver.run, source({}), source.spellings))


def guess(driver: Driver, label: str, layout: Layout) -> Guess:
    """From the first rows, so that the scan for the checks can also be the one that proves the types."""
    source, names, first = _Source(layout), layout.names, layout.names[0]
    typed, unsettled, (rows, filled, unnamed, _, keyed) = _survey(
        driver, source, _any_value([first]), limit=_FIRST_ROWS
    )
    source = replace(source, has_empty_rows=len(names) > 1 and filled < rows)
    kept = names if unnamed else names[: layout.named]
    of_text = text_readings(driver.run, source({}), source.spellings)

    def relying_on(used: Collection[str]) -> tuple[Relation, Expr]:
        needed = {name: own for name, own in typed.items() if name in used}
        surprises = [own.misfits(trees.column(name), as_written(name)) for name, own in needed.items()]
        surprises.append(_any_value([*names[len(kept) :], *(name for name in used if name in unsettled)]))
        if names[1:]:  # an empty row; reading one column is quicker, where it is enough
            surprises.append(trees.not_(_any_value([first] if keyed == rows else names)))
        if first not in needed:
            surprises.append(_says_total(first))
        wrong = trees.call("ERROR", trees.text("a later row is unlike the first"))
        return source.relation(label, kept, needed, of_text), trees.case(trees.or_(*surprises), wrong, exp.true())

    return Guess(source.relation(label, kept, typed, of_text), relying_on)


def _survey(
    driver: Driver, source: _Source, *tests: Expr, limit: int | None = None
) -> tuple[dict[str, Typed], set[str], list[int]]:
    """As `find_types`, counting: rows, those with a value, with one in an unnamed last column, and with a total."""
    names, rows = source.layout.names, source({})
    tests = (exp.true(), _any_value(names), _any_value(names[source.layout.named :]), _says_total(names[0]), *tests)
    if limit:
        rows = trees.subquery(trees.select([exp.Star()], rows, limit=limit), rows.alias)
    counts = map(driver.dialect.count_if, tests)
    typed, unsettled, found = find_types(driver.run, rows, dict.fromkeys(names, source.spellings), *counts)
    return typed, unsettled, [count or 0 for count in found]


def _any_value(names: list[str]) -> Expr:
    return trees.or_(*(trees.not_(trees.is_null(trees.column(name))) for name in names))


def _says_total(name: str) -> Expr:
    cell = trees.column(name)
    starts_with_a_digit = exp.Between(this=cell, low=trees.text("0"), high=trees.text(":"))  # quicker than a pattern
    return trees.case(trees.not_(starts_with_a_digit), trees.call("REGEXP_FULL_MATCH", cell, trees.text(TOTAL)))


def _trimmed(name: str) -> Expr:
    return trees.alias(trees.call("NULLIF", trees.call("TRIM", trees.column(name)), trees.text("")), name)
