"""A CSV file as a relation. One scan proves that every row fits the header, and finds the columns' types."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sqlglot import exp

from insitu.dialects.driver import Driver
from insitu.dialects.relation import Guess, Relation, TypeCoercion
from insitu.model import CheckError
from insitu.sources.column_types import Typed, find_types
from insitu.sources.file_sql import as_written, converted, reader, typed_relation
from insitu.sources.layout import TOTAL, Layout
from insitu.sources.readings import text_readings
from insitu.sources.spellings import AMONG_SEMICOLONS, TEXT_FORMATS, TextFormat
from insitu.sql import trees
from insitu.sql.trees import Expr

_FIRST_ROWS = 5_000


@dataclass(frozen=True)
class _Source:
    layout: Layout
    lenient: bool = False
    has_empty_rows: bool = False
    has_unnamed_values: bool = False  # or else a separator merely ends each line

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
    def spellings(self) -> Sequence[TextFormat]:
        return AMONG_SEMICOLONS if self.layout.separator == ";" else TEXT_FORMATS

    @property
    def names(self) -> list[str]:
        return self.layout.names if self.has_unnamed_values else self.layout.names[: self.layout.named]


@dataclass(frozen=True)
class _Survey:
    """What a scan found, of all rows or of the first."""

    source: _Source
    typed: Mapping[str, Typed]
    unsettled: Collection[str]  # text columns to which more rows could give a type
    filled: int  # rows with any value
    totals: int  # rows that start with a word for totals
    first_is_full: bool  # the first column has a value in every row
    of_text: Callable[[str], Sequence[TypeCoercion]]

    def relation(self, label: str, typed: Mapping[str, Typed]) -> Relation:
        declared = dict.fromkeys(self.source.names, "VARCHAR")
        return typed_relation(label, declared, typed, self.source, self.of_text, is_plain_text=True)


def relation(driver: Driver, label: str, layout: Layout) -> Relation:
    try:
        found = _survey(driver, _Source(layout))
    except CheckError:
        # Lines of spaces and mixed line ends need DuckDB's lenient mode, which could also hide a real fault.
        driver.recover()
        expected, found = layout.count_rows(), _survey(driver, _Source(layout, lenient=True))
        if found.filled < expected:
            raise CheckError(f"{layout.path} has {expected:,} rows, and {found.filled:,} can be read as CSV") from None
    if found.totals == 1:
        layout.refuse_totals()
    return found.relation(label, found.typed)


def guess(driver: Driver, label: str, layout: Layout) -> Guess:
    """From the first rows, so that the scan for the checks can also be the one that proves the types."""
    found, names = _survey(driver, _Source(layout), limit=_FIRST_ROWS), layout.names

    def relying_on(used: Collection[str]) -> tuple[Relation, Expr]:
        typed = {name: own for name, own in found.typed.items() if name in used}
        surprises = [own.misfits(trees.column(name), as_written(name)) for name, own in typed.items()]
        surprises.append(_any_value([*names[len(found.source.names) :], *filter(found.unsettled.__contains__, used)]))
        if names[1:]:  # an empty row; reading one column is quicker, where it is enough
            surprises.append(trees.not_(_any_value(names[:1] if found.first_is_full else names)))
        if names[0] not in typed:
            surprises.append(_says_total(names[0]))
        wrong = trees.call("ERROR", trees.text("a later row is unlike the first"))
        return found.relation(label, typed), trees.case(trees.or_(*surprises), wrong, exp.true())

    return Guess(found.relation(label, found.typed), relying_on)


def _survey(driver: Driver, source: _Source, limit: int | None = None) -> _Survey:
    names, scanned = source.layout.names, source({})
    if limit:
        scanned = trees.subquery(trees.select([exp.Star()], scanned, limit=limit), scanned.alias)
    tests = (exp.true(), *map(_any_value, (names, names[:1], names[source.layout.named :])), _says_total(names[0]))
    spellings = dict.fromkeys(names, source.spellings)
    typed, unsettled, counts = find_types(driver.run, scanned, spellings, *map(driver.dialect.count_if, tests))
    rows, filled, in_first, unnamed, totals = (count or 0 for count in counts)
    # In a file of one column, an empty line is a missing value.
    source = replace(source, has_empty_rows=len(names) > 1 and filled < rows, has_unnamed_values=unnamed > 0)
    of_text = text_readings(driver.run, source({}), source.spellings)
    return _Survey(source, typed, unsettled, filled, totals, in_first == rows, of_text)


def _any_value(names: list[str]) -> Expr:
    return trees.or_(*(trees.not_(trees.is_null(trees.column(name))) for name in names))


def _says_total(name: str) -> Expr:
    cell = trees.column(name)
    starts_with_a_digit = exp.Between(this=cell, low=trees.text("0"), high=trees.text(":"))  # quicker than a pattern
    return trees.case(trees.not_(starts_with_a_digit), trees.call("REGEXP_FULL_MATCH", cell, trees.text(TOTAL)))


def _trimmed(name: str) -> Expr:
    return trees.alias(trees.call("NULLIF", trees.call("TRIM", trees.column(name)), trees.text("")), name)
