"""Fetches the rows that may differ from both databases, and pairs them by key."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from insitu.checks.diff.buckets import Buckets, Table, rows_to_fetch
from insitu.checks.diff.meaning import BeyondPython, Side, beyond_python
from insitu.checks.diff.spool import Spool
from insitu.checks.scope import Scope
from insitu.dialects import Row
from insitu.measures import MeasureCoroutine, RawQuery
from insitu.model import Kind
from insitu.sql import trees


class Match(NamedTuple):
    """The rows with one key. Each pair is ours, then theirs."""

    counts: list[int]
    cells: list[Any]  # of each side's first row, or None
    changed: list[int]  # the positions among the compared values at which those differ

    @property
    def rows(self) -> list[Any]:
        """The cells as they are shown."""
        return [row and [cell.shown if type(cell) is BeyondPython else cell for cell in row] for row in self.cells]


@dataclass(frozen=True)
class Differences:
    our_rows: int
    tables: Sequence[Table]
    spool: Spool

    def __iter__(self) -> Iterator[Match]:
        """Each key that is not exactly once on each side with the same values. Keys come in no order."""
        for partition in self.spool.partitions():
            found: dict[Hashable, tuple[list[int], list[Any]]] = {}
            for key, (place, cells) in partition:
                counts, rows = found.get(key) or found.setdefault(key, ([0, 0], [None, None]))
                counts[place] += 1
                rows[place] = rows[place] or cells
            for counts, rows in found.values():
                if counts != [1, 1]:
                    yield Match(counts, rows, [])
                elif rows[0] != rows[1] and (changed := self._find_changed_cells(*rows)):
                    yield Match(counts, rows, changed)

    def _find_changed_cells(self, our_cells: Sequence[Any], their_cells: Sequence[Any]) -> list[int]:
        """Only cells that Python finds unequal need be compared by meaning, which is slower."""
        ours, theirs = self.tables
        pairs = enumerate(zip(our_cells[len(ours.keys) :], their_cells[len(ours.keys) :], strict=True))
        return [
            at
            for at, (x, y) in pairs
            if x != y and ours.values[at].comparable_value(x) != theirs.values[at].comparable_value(y)
        ]


def compare_rows(
    scopes: Sequence[Scope], keys: Sequence[Sequence[Side]], values: Sequence[Sequence[Side]], *, as_bags: bool = False
) -> MeasureCoroutine[Differences]:
    """Each argument has our side, then theirs. In bags, keys may repeat and NULL equals NULL."""
    by_integer = all(len(sides) == 1 and sides[0].column.kind is Kind.INTEGER for sides in keys)
    have_md5 = all(scope.dialect.md5_number(trees.text("")) for scope in scopes)
    hashes = [scope.dialect.md5_number if have_md5 else scope.dialect.sha256_number for scope in scopes]
    tables = [Table(scopes[side], keys[side], values[side], by_integer, hashes[side], side == 1) for side in (0, 1)]
    our_rows, chosen, fetched = yield from rows_to_fetch(tables, as_bags)
    spool = Spool(fetched, len(tables[0].sides))

    def add(place: int, rows: Iterable[Row]) -> None:
        spool.add(_keyed_rows(tables[place], rows, place, as_bags))

    fetches = [_fetch(table, chosen) for table in tables]
    if not spool.fits_in_memory:
        yield [replace(fetch, consume=partial(add, place)) for place, fetch in enumerate(fetches)]
    elif fetched:  # unlike streams, plain queries can use several cores, and both databases at once
        for place, rows in enumerate((yield fetches)):
            add(place, rows)
    return Differences(our_rows, tables, spool)


def _fetch(table: Table, chosen: Buckets | None) -> RawQuery:
    t, sides = table.scope, table.sides
    values = [*(side.value for side in sides), *(side.exact for side in sides if side.exact)]
    query = t.select([trees.alias(value, f"__column{n}") for n, value in enumerate(values)], where=table.within(chosen))
    reason = f"fetches {'the rows that may differ' if chosen else 'every row'} from {t.relation.label}"
    return RawQuery(t.rows, query, reason=reason)


def _keyed_rows(table: Table, rows: Iterable[Row], place: int, null_keys_match: bool) -> Iterator[tuple[Hashable, Any]]:
    width, exact = len(table.sides), [at for at, side in enumerate(table.sides) if side.exact]
    for number, row in enumerate(rows):
        cells = list(row[:width])
        for at, text in zip(exact, row[width:], strict=True):
            cells[at] = (text and beyond_python(text, cells[at])) or cells[at]
        key = tuple(map(Side.comparable_value, table.keys, cells))
        matches_nothing = not null_keys_match and None in key
        yield (None, place, number) if matches_nothing else key, (place, cells)
