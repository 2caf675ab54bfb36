"""Finds duplicate keys without grouping the whole table by its key."""

from dataclasses import replace
from typing import Any

from sqlglot import exp

from insitu.bind.rows import Rows, needs_of
from insitu.measures import FailingRowSample, Groups, Measure, MeasureCoroutine, RawQuery
from insitu.model import Kind
from insitu.plan.rounds import value_of
from insitu.plan.tuning.bitmap import Bitmap, possible_bitmaps
from insitu.plan.tuning.rewrite import LargeTable, Rewrite
from insitu.sql import trees
from insitu.sql.notes import traits
from insitu.sql.trees import Expr

KEYS_PER_BUCKET = 4  # with fewer, a bitmap is no cheaper than a plain grouping
RARE = 20  # narrowing to suspects pays while under one row in this many repeats
QUICK_TO_COMPARE = (Kind.INTEGER, Kind.UUID, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)


def unique_key(measure: Measure, table: LargeTable) -> Rewrite | None:
    if not isinstance(measure, Groups | FailingRowSample) or measure.rows.by:
        return None
    if table.row_estimate < table.optimizer.fewest_rows.keys:
        return None
    key, where = _duplicate_key_of(measure), measure.where if isinstance(measure, Groups) else None
    kinds = [column.kind for column in map(table.column, key) if column and column.kind not in (Kind.JSON, Kind.OTHER)]
    if not key or len(kinds) < len(key) or any(needs_of([measure.rows.where, where])):
        return None
    known = table.suspects.get((measure.rows.where, *key, *_other_filters(measure)))
    if known and isinstance(measure, FailingRowSample):
        return Rewrite(lambda: _narrowed_to_suspects(known, measure, "key bitmap: only crowded buckets are read"))
    rows, optimizer, names = measure.rows.narrowed(where), table.optimizer, ", ".join(column.name for column in key)
    is_quick = len(key) == 1 and kinds[0] in QUICK_TO_COMPARE
    bitmaps = possible_bitmaps(rows, key, kinds, optimizer)
    hashed = optimizer.hash(key, kinds) if table.row_estimate >= optimizer.fewest_rows.hashed_keys else None
    unsorted_key_probe = optimizer.unsorted_key_probe(key[0]) if is_quick and isinstance(measure, Groups) else None

    def ask(present: int, unsorted: int, distinct: int, *buckets: int) -> MeasureCoroutine[Any]:
        few_repeat = (present - distinct) * RARE <= present
        if buckets and _is_dense(distinct, min(buckets), table.row_estimate):
            bitmap = bitmaps[buckets.index(min(buckets))]
            reason = f"key bitmap: ({names}) is dense, so up to 64 keys share a group"
            if isinstance(measure, Groups):
                return (yield from _count_by_bitmap(measure, bitmap, table, reason))
            suspect = bitmap.may_repeat_test(None)
        elif not unsorted and (counts := (yield from _count_in_order(key[0], rows))):
            return counts
        elif hashed:
            reason = f"key hashes: ({names}) is compared only in rows whose hash repeats"
            suspect = optimizer.is_among(hashed, optimizer.repeated(rows.select([trees.alias(hashed, "hash")])))
        elif few_repeat and kinds == [Kind.INTEGER] and optimizer.sorts_integers_faster and isinstance(measure, Groups):
            return (yield from _count_by_sorting(measure, key[0], rows))
        else:
            return (yield from value_of(measure))
        return (yield from _narrowed_to_suspects(suspect, measure, reason) if few_repeat else value_of(measure))

    if not (bitmaps or hashed or unsorted_key_probe):
        return None
    count_distinct = map(optimizer.count_distinct, [key, *(bitmap.bucket for bitmap in bitmaps)])
    return Rewrite(ask, [exp.Count(this=key[0]), unsorted_key_probe or trees.number(1), *count_distinct])


def _duplicate_key_of(measure: Groups | FailingRowSample) -> list[Expr]:
    """The key, if this is a count of duplicates or a sample of them."""
    if isinstance(measure, Groups):
        return [field.value for field in measure.keys] if measure.sizes == (1, 1) else []
    needs = list(needs_of([measure.test]))
    if len(needs) != 1 or (window := needs[0]).this != trees.count_rows() or window.args.get("order"):
        return []
    has_copies = trees.outside(window, 1, 1) in trees.conjuncts(measure.test)
    return list(window.args.get("partition_by") or ()) if has_copies else []


def _other_filters(measure: Groups | FailingRowSample) -> list[Expr]:
    """What a row must pass, apart from having a key that repeats."""
    test = measure.where if isinstance(measure, Groups) else measure.test
    return [term for term in trees.conjuncts(test) if not term.find(exp.Window)] if test else []


def _narrowed_to_suspects(suspect: Expr, measure: Measure, reason: str) -> MeasureCoroutine[Any]:
    """`suspect` is true of every row whose key repeats."""
    return value_of(replace(measure, rows=measure.rows.narrowed(suspect), reason=reason))


def _count_by_bitmap(measure: Groups, bitmap: Bitmap, table: LargeTable, reason: str) -> MeasureCoroutine[Any]:
    totals = bitmap.totals(with_buckets=measure.examples_follow)
    ((surplus, even, crowded),) = yield from value_of(RawQuery(bitmap.rows, totals, reason=reason))
    key, filters, suspect = _duplicate_key_of(measure), _other_filters(measure), bitmap.may_repeat_test(crowded)
    # A sample counts a key's rows before it filters them, so the filter must keep or drop whole keys.
    if crowded and traits(*filters).columns <= {column.name for column in key} and not traits(*filters).depends_on:
        table.suspects[measure.rows.where, *key, *filters] = suspect
    # A key with an even number of rows has one surplus row at least. If no others are left, all are pairs.
    if surplus == even:
        return int(even or 0), 2 * int(even or 0)
    few_repeat = surplus * RARE * 16 <= table.row_estimate  # each duplicate makes suspects of a whole bucket
    return (yield from _narrowed_to_suspects(suspect, measure, reason) if few_repeat else value_of(measure))


def _count_in_order(key: Expr, rows: Rows) -> MeasureCoroutine[tuple[int, int] | None]:
    """If no key is less than the one before it, duplicates are neighbours. None if the rows prove not to be so."""
    now, last, earlier = trees.column("key"), trees.column("last"), trees.column("earlier")
    lags = [trees.over(trees.call("LAG", now, trees.number(distance))) for distance in (1, 2)]
    keys = trees.subquery(rows.select([trees.alias(key, now.name)]), "keys")
    neighbours = trees.select([now, trees.alias(lags[0], last.name), trees.alias(lags[1], earlier.name)], keys)
    is_unsorted = trees.or_(trees.is_null(now), trees.compare(now, "<", last))
    is_surplus = trees.compare(now, "=", last)
    is_second = trees.and_(is_surplus, trees.differ([(now, earlier)]))
    counts = map(rows.dialect.count_if, (is_unsorted, is_surplus, is_second))
    query = trees.select(counts, trees.subquery(neighbours, "neighbours"))
    reason = f"sorted key: {key.name} is stored in order, so each is compared with the one before"
    ((unsorted, surplus, groups),) = yield from value_of(RawQuery(rows, query, reason=reason))
    return None if unsorted else (int(groups or 0), int(groups or 0) + int(surplus or 0))


def _count_by_sorting(measure: Groups, key: Expr, rows: Rows) -> MeasureCoroutine[Any]:
    """The usual grouping, of the keys of `rows` in order."""
    source = trees.subquery(rows.select([key], order=[key]), rows.relation.name)
    in_order = replace(rows, relation=replace(rows.relation, source=source, with_texts=None), where=None)
    reason = f"sort first: few values of {key.name} repeat, so they are sorted and not hashed"
    return value_of(replace(measure, rows=in_order, where=None, reason=reason))


def _is_dense(keys: int, buckets: int, table_rows: int) -> bool:
    """Judged from the first rows, whose keys may be neighbours or may come from all over the key's range."""
    if keys >= KEYS_PER_BUCKET * buckets:
        return True
    # Of n keys drawn at random from b buckets, about n * n / 2b fall in the bucket of an earlier one.
    per_bucket = 2 * (keys - buckets) * table_rows / (keys * keys)
    return 2 * KEYS_PER_BUCKET <= per_bucket <= 2 * 64  # no bucket holds more than 64, so these were neighbours
