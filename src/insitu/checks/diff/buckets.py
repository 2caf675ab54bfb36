"""Finds the rows in which two tables may differ, by checksums over buckets of keys."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from insitu.bind.field import Field
from insitu.checks.diff.meaning import Side
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine, RawQuery
from insitu.model import Kind
from insitu.sql import trees
from insitu.sql.trees import Expr

BUCKETS = 2**14  # at first, and at most in a statement's list. A power of two divides signed and unsigned hashes alike
FEW_ROWS = 50_000  # fetching this many is quicker than another round of checksums
_INTEGER_BUCKETS = 16_381  # a prime, so that keys that go up in steps are spread too
_MOST_SPLIT = 0.6 * BUCKETS  # if more of the first buckets differ, then more rows do than a statement can list
_SEPARATOR = "\x17"  # one byte, as hashing takes most of the time, and one that texts seldom have
_NULL, _MASK = secrets.token_urlsafe(8), secrets.token_urlsafe(8)  # each has 64 random bits, so no cell has it


class Buckets(NamedTuple):
    numbers: list[int]
    of: int


@dataclass
class Table:
    """One side of a comparison."""

    scope: Scope
    keys: Sequence[Side]
    values: Sequence[Side]
    by_integer: bool  # the key is one integer on both sides, and needs no hashing
    hash_function: Callable[[Expr], Expr | None]
    masks_separator: bool  # if one side's cells have none, then equal joined texts come from equal cells
    neighbours: int = 1  # integer keys that share a bucket, so that a missing run of keys spoils few buckets

    @property
    def sides(self) -> list[Side]:
        return [*self.keys, *self.values]

    def hash(self, sides: Sequence[Side]) -> Expr | None:
        """None if the engine cannot take a checksum of these columns."""
        if not all(side.text for side in sides):
            return None
        texts = [exp.Coalesce(this=self._cell_text(side), expressions=[trees.text(_NULL)]) for side in sides]
        return self.hash_function(self.scope.dialect.join_texts(texts, _SEPARATOR))

    def _cell_text(self, side: Side) -> Expr | None:
        kind = side.column.kind
        if side.text and self.masks_separator and not (kind.is_number or kind.is_moment):
            return trees.call("REPLACE", side.text, trees.text(_SEPARATOR), trees.text(_MASK))
        return side.text

    def bucket(self, count: int) -> Expr:
        if self.by_integer:
            key = exp.Coalesce(this=self.keys[0].value, expressions=[trees.number(0)])
            # (key - key % neighbours) % buckets, in small steps that stay positive, since a key may be unsigned
            small = self.scope.dialect.cast(_remainder(key, _INTEGER_BUCKETS), Kind.INTEGER)
            raised = exp.Add(this=small, expression=trees.number(_INTEGER_BUCKETS * self.neighbours))
            first = _remainder(exp.Sub(this=raised, expression=_remainder(key, self.neighbours)), _INTEGER_BUCKETS)
            if count == _INTEGER_BUCKETS:
                return first
            part = self.scope.dialect.cast(_remainder(key, count // _INTEGER_BUCKETS), Kind.INTEGER)
            return exp.Add(this=first, expression=exp.Mul(this=part, expression=trees.number(_INTEGER_BUCKETS)))
        signed = _remainder(self.hash(self.keys) or exp.Null(), count)
        return _remainder(exp.Add(this=signed, expression=trees.number(count)), count)

    def within(self, chosen: Buckets | None) -> Expr | None:
        if chosen is None:
            return None
        return exp.In(this=trees.wrap(self.bucket(chosen.of)), expressions=list(map(trees.number, chosen.numbers)))

    def checksums(self, count: int, chosen: Buckets | None) -> RawQuery:
        bucket, digest = trees.column("bucket"), trees.column("digest")
        hashed = [trees.alias(self.bucket(count), "bucket"), trees.alias(self.hash(self.sides) or exp.Null(), "digest")]
        select = self.scope.select(hashed, where=self.within(chosen))
        if optimizer := self.scope.dialect.optimizer:  # expecting a bucket for each key, an engine would sort the rows
            select = optimizer.without_statistics(select)
        rows = trees.subquery(select, "hashed")
        query = trees.select([bucket, trees.count_rows(), trees.call("SUM", digest)], rows, group=[bucket])
        return self.scope.listing(query, f"checksums of {self.scope.relation.label}, for buckets of keys")

    def count_keys(self) -> MeasureCoroutine[tuple[int, bool]]:
        """The number of rows, and whether any key repeats or has a NULL."""
        t, fields = self.scope, [Field.of(key.column, key.value, self.scope.dialect) for key in self.keys]
        has_null = trees.or_(*(trees.is_null(key.value) for key in self.keys))
        rows, (repeated, _), nulls = yield t.count(), t.groups(fields, (1, 1)), t.count(has_null)
        return rows, bool(repeated or nulls)

    def with_bad_keys(self, count: int) -> MeasureCoroutine[list[int]]:
        """The buckets in which a key repeats or has a NULL, which equal checksums do not rule out."""
        t, values = self.scope, [key.value for key in self.keys]
        has_null = trees.or_(*map(trees.is_null, values))
        bucket, null_count = trees.column("bucket"), t.dialect.count_if(has_null)
        is_bad = trees.or_(trees.outside(trees.count_rows(), 1, 1), trees.compare(null_count, ">", trees.number(0)))
        bad = t.select([trees.alias(trees.call("MIN", self.bucket(count)), bucket.name)], group=values, having=is_bad)
        query = trees.select([bucket], trees.subquery(bad, "bad"), group=[bucket])
        (found,) = yield [t.listing(query, f"the buckets of {t.relation.label} in which a key repeats or is null")]
        return [int(number) for (number,) in found]


def rows_to_fetch(tables: Sequence[Table], as_bags: bool) -> MeasureCoroutine[tuple[int, Buckets | None, int]]:
    """Our number of rows; the buckets to fetch, or None for every row; and how many rows that is, of both tables."""
    if not all(table.hash(table.sides) for table in tables):
        totals = yield [table.scope.count() for table in tables]
        return totals[0], None, sum(totals)
    count = _INTEGER_BUCKETS if tables[0].by_integer else BUCKETS
    # In a bucket with equal checksums both sides have the same keys, so one side is asked.
    rows, has_bad_keys = (0, False) if as_bags else (yield from tables[1].count_keys())
    for table in tables:  # no more than a bucket would hold anyway, and a power of two so as to share no factor
        table.neighbours = 2 ** max((rows // _INTEGER_BUCKETS).bit_length() - 1, 0)
    bad = Buckets((yield from tables[1].with_bad_keys(count)) if has_bad_keys else [], count)
    totals, chosen, fetched = yield from _find_differing_buckets(tables, count, None, bad)
    while fetched > FEW_ROWS and len(chosen.numbers) < _MOST_SPLIT and chosen.of < 2**32:
        parts = 8 * BUCKETS >> len(chosen.numbers).bit_length()
        _, finer, fewer = yield from _find_differing_buckets(tables, chosen.of * parts, chosen, bad)
        if len(finer.numbers) > BUCKETS or 2 * fewer > fetched:
            break
        chosen, fetched = finer, fewer
    if 2 * fetched > sum(totals):  # picking out most of the rows would be slower than reading them all
        return totals[0], None, sum(totals)
    return totals[0], chosen, fetched


def _find_differing_buckets(
    tables: Sequence[Table], count: int, within: Buckets | None, bad: Buckets
) -> MeasureCoroutine[tuple[list[int], Buckets, int]]:
    """One round of checksums: the rows of each table that it covered, the buckets to look into, and their rows."""
    found = yield [table.checksums(count, within) for table in tables]
    sides = ours, theirs = [{int(n): (rows, int(total) % 2**64) for n, rows, total in side} for side in found]
    bad_numbers = {number % bad.of for number in bad.numbers}  # a negative key has a negative bucket
    numbers = sorted(n for n in ours | theirs if ours.get(n) != theirs.get(n) or n % bad.of in bad_numbers)
    totals = [sum(rows for rows, _ in side.values()) for side in sides]
    return totals, Buckets(numbers, count), sum(side[n][0] for side in sides for n in numbers if n in side)


def _remainder(number: Expr, divisor: int) -> Expr:
    return exp.Paren(this=exp.Mod(this=trees.wrap(number), expression=trees.number(divisor)))
