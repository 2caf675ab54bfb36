"""Finds the rows in which two tables may differ by checksums over buckets of keys, and pairs those rows by key."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlglot import exp

from insitu.bind.field import Field
from insitu.checks.diff.meaning import Side, exact_meaning
from insitu.checks.diff.spool import Spool
from insitu.checks.scope import Scope
from insitu.dialects import Row
from insitu.measures import MeasureCoroutine, RawQuery
from insitu.model import Kind
from insitu.sql import trees
from insitu.sql.trees import Expr

BUCKETS = 2**14  # at most, in one statement; a power of two divides signed and unsigned hashes alike
FEW_ROWS = 50_000  # fetching this many is quicker than another round of checksums
_INTEGER_BUCKETS = 16_381  # a prime, so that keys that go up in steps are spread too


@dataclass
class Table:
    """One side of a comparison."""

    scope: Scope
    keys: Sequence[Side]
    values: Sequence[Side]
    by_integer: bool  # the key is one integer on both sides, and needs no hashing

    @property
    def sides(self) -> list[Side]:
        return [*self.keys, *self.values]

    def hash(self, sides: Sequence[Side]) -> Expr | None:
        """None if the engine cannot take a checksum of these columns."""
        if not all(side.texts for side in sides):
            return None
        dialect = self.scope.dialect
        return dialect.md5_number(dialect.join_texts([text for side in sides for text in side.texts]))

    def bucket(self, count: int) -> Expr:
        number = exp.Coalesce(this=self.keys[0].value, expressions=[trees.number(0)])
        signed = exp.Mod(this=number if self.by_integer else self.hash(self.keys), expression=trees.number(count))
        positive = exp.Paren(this=exp.Add(this=exp.Paren(this=signed), expression=trees.number(count)))
        return exp.Mod(this=positive, expression=trees.number(count))

    def within(self, chosen: "_Buckets | None") -> Expr | None:
        if chosen is None:
            return None
        return exp.In(this=trees.wrap(self.bucket(chosen.of)), expressions=list(map(trees.number, chosen.numbers)))

    def checksums(self, count: int, chosen: "_Buckets | None") -> RawQuery:
        bucket, digest = trees.column("bucket"), trees.column("digest")
        hashed = [trees.alias(self.bucket(count), "bucket"), trees.alias(self.hash(self.sides) or exp.Null(), "digest")]
        select = self.scope.select(hashed, where=self.within(chosen))
        if optimizer := self.scope.dialect.optimizer:  # expecting a bucket for each key, an engine would sort the rows
            select = optimizer.without_statistics(select)
        rows = trees.subquery(select, "hashed")
        query = trees.select([bucket, trees.count_rows(), trees.call("SUM", digest)], rows, group=[bucket])
        return self.scope.listing(query, f"checksums of {self.scope.relation.label}, for buckets of keys")

    def with_bad_keys(self, count: int) -> MeasureCoroutine[set[int]]:
        """The buckets in which a key repeats or has a NULL, which equal checksums do not rule out."""
        t, values = self.scope, [key.value for key in self.keys]
        has_null = trees.or_(*map(trees.is_null, values))
        fields = [Field.of(key.column, key.value, t.dialect) for key in self.keys]
        (repeated, _), nulls = yield t.groups(fields, (1, 1)), t.count(has_null)
        if not repeated and not nulls:
            return set()
        bucket, null_count = trees.column("bucket"), t.dialect.count_if(has_null)
        is_bad = trees.or_(trees.outside(trees.count_rows(), 1, 1), trees.compare(null_count, ">", trees.number(0)))
        bad = t.select([trees.alias(trees.call("MIN", self.bucket(count)), bucket.name)], group=values, having=is_bad)
        query = trees.select([bucket], trees.subquery(bad, "bad"), group=[bucket])
        (found,) = yield [t.listing(query, f"the buckets of {t.relation.label} in which a key repeats or is null")]
        return {int(number) for (number,) in found}

    def fetch(self, chosen: "_Buckets | None", spool: Spool, place: int, null_keys_match: bool) -> RawQuery:
        sides, width = self.sides, len(self.keys)
        converted = [(at, side.meaning) for at, side in enumerate(sides) if side.meaning]
        exact = [at for at, side in enumerate(sides) if side.exact]

        def items(rows: Iterable[Row]) -> Iterator[tuple[Hashable, Any]]:
            for number, row in enumerate(rows):
                shown = list(row[: len(sides)])
                meant = shown.copy()
                for at, meaning in converted:
                    if meant[at] is not None:
                        meant[at] = meaning(meant[at])
                for at, text in zip(exact, row[len(sides) :], strict=True):
                    if text and (exactly := exact_meaning(text)):
                        meant[at] = exactly
                        shown[at] = text[1:] if shown[at] is None else shown[at]
                key = tuple(meant[:width])
                matches_nothing = not null_keys_match and None in key
                yield (None, place, number) if matches_nothing else key, (place, meant[width:], shown)

        values = [*(side.value for side in sides), *(side.exact for side in sides if side.exact)]
        named = [trees.alias(value, f"__column{n}") for n, value in enumerate(values)]
        query = self.scope.select(named, where=self.within(chosen))
        reason = f"fetches {'the rows that may differ' if chosen else 'every row'} from {self.scope.relation.label}"
        return RawQuery(self.scope.rows, query, lambda rows: spool.add(items(rows)), reason=reason)


class _Buckets(NamedTuple):
    numbers: list[int]
    of: int


class Match(NamedTuple):
    """The rows with one key. Each pair is ours, then theirs."""

    counts: list[int]
    rows: list[Any]  # the first of each side, or None
    changed: list[int]  # the positions among the compared values at which those differ


@dataclass(frozen=True)
class Differences:
    our_rows: int
    spool: Spool

    def __iter__(self) -> Iterator[Match]:
        """Each key that is not exactly once on each side with the same values. Keys come in no order."""
        for partition in self.spool.partitions():
            found: dict[Hashable, tuple[list[int], list[Any], list[Any]]] = {}
            for key, (place, meant, shown) in partition:
                counts, rows, meanings = found.get(key) or found.setdefault(key, ([0, 0], [None] * 2, [None] * 2))
                if not counts[place]:
                    rows[place], meanings[place] = shown, meant
                counts[place] += 1
            for counts, rows, (ours, theirs) in found.values():
                if counts != [1, 1]:
                    yield Match(counts, rows, [])
                elif ours != theirs:
                    yield Match(counts, rows, [at for at, value in enumerate(ours) if value != theirs[at]])


def compare_rows(
    scopes: Sequence[Scope], keys: Sequence[Sequence[Side]], values: Sequence[Sequence[Side]], *, as_bags: bool = False
) -> MeasureCoroutine[Differences]:
    """Each argument has our side, then theirs. In bags, keys may repeat and NULL equals NULL."""
    by_integer = all(len(sides) == 1 and sides[0].column.kind is Kind.INTEGER for sides in keys)
    tables = [Table(*each, by_integer) for each in zip(scopes, keys, values, strict=True)]
    if all(table.hash(table.sides) for table in tables):
        totals, chosen, fetched = yield from _differing_buckets(tables, as_bags)
    else:
        totals = yield [scope.count() for scope in scopes]
        chosen, fetched = None, sum(totals)
    if 2 * fetched > sum(totals):  # picking out most of the rows would be slower than reading them all
        chosen, fetched = None, sum(totals)
    spool = Spool(fetched, len(tables[0].sides))
    if fetched:
        yield [table.fetch(chosen, spool, place, as_bags) for place, table in enumerate(tables)]
    return Differences(totals[0], spool)


def _differing_buckets(tables: Sequence[Table], as_bags: bool) -> MeasureCoroutine[tuple[Sequence[int], _Buckets, int]]:
    """Each side's number of rows, the buckets to fetch, and the rows in those. They are split again while that pays."""
    count, chosen, totals = _INTEGER_BUCKETS if tables[0].by_integer else BUCKETS, None, list[int]()
    # In a bucket with equal checksums both sides have the same keys, so one side is asked.
    bad = set() if as_bags else (yield from tables[1].with_bad_keys(count))
    while True:
        found = yield [table.checksums(count, chosen) for table in tables]
        ours, theirs = ({int(n): (rows, int(total) % 2**64) for n, rows, total in side} for side in found)
        totals = totals or [sum(rows for rows, _ in side.values()) for side in (ours, theirs)]
        chosen = _Buckets(sorted(bad | {n for n in ours | theirs if ours.get(n) != theirs.get(n)}), count)
        fetched = sum(side[n][0] for side in (ours, theirs) for n in chosen.numbers if n in side)
        parts = BUCKETS >> len(chosen.numbers).bit_length()
        if bad or fetched <= FEW_ROWS or parts < 4 or count > 2**32:
            return totals, chosen, fetched
        count *= parts
