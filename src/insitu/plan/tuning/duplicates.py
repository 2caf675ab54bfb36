"""Finds the keys that may repeat without grouping by the whole key, so that only their rows are grouped exactly."""

from dataclasses import replace
from typing import Any

from sqlglot import exp

from insitu.bind.rows import needs_of
from insitu.measures import FailingRowSample, Groups, Measure, MeasureCoroutine, RawQuery
from insitu.model import Kind
from insitu.plan.tuning.bitmap import layouts
from insitu.plan.tuning.probe import TableProbe, instead
from insitu.sql import trees
from insitu.sql.trees import Expr

KEYS_PER_BUCKET = 8  # with fewer, a bitmap is no cheaper than a plain grouping
RARE = 20  # narrowing to suspects pays while under one row in this many repeats


def duplicates_by_suspects(measure: Measure, head: TableProbe) -> MeasureCoroutine[Any] | None:
    keys = _unique_key(measure)
    columns = [head.column(key) for key in keys]
    if not keys or any(column is None or column.kind in (Kind.JSON, Kind.OTHER) for column in columns):
        return None
    if any(needs_of([measure.rows.where, measure.where if isinstance(measure, Groups) else None])):
        return None
    if isinstance(measure, FailingRowSample) and (found := head.suspects.get((*keys, *_filters(measure)))):
        reason = "key bitmap: only crowded buckets are read"
        return instead(replace(measure, rows=measure.rows.narrowed(found), reason=reason))
    kinds = [column.kind for column in columns if column]
    return _ask(measure, keys, kinds, head) if Kind.INTEGER in kinds or head.optimizer.hash(keys, kinds) else None


def _unique_key(measure: Measure) -> list[Expr]:
    """The key, for a count of duplicates or for examples of them."""
    if isinstance(measure, Groups) and measure.sizes == (1, 1):
        return [key.value for key in measure.keys]
    if isinstance(measure, FailingRowSample) and len(needs := list(needs_of([measure.test]))) == 1:
        keys: list[Expr] = needs[0].args.get("partition_by") or []
        if trees.outside(trees.over(trees.count_rows(), keys), 1, 1) in trees.conjuncts(measure.test):
            return keys
    return []


def _filters(measure: Groups | FailingRowSample) -> list[Expr]:
    """What a row must pass, apart from having a key that repeats."""
    test = measure.where if isinstance(measure, Groups) else measure.test
    return [term for term in trees.conjuncts(test) if not term.find(exp.Window)] if test else []


def _ask(measure: Measure, keys: list[Expr], kinds: list[Kind], head: TableProbe) -> MeasureCoroutine[Any]:
    rows = measure.rows.narrowed(measure.where if isinstance(measure, Groups) else None)
    bitmaps, names = layouts(rows, keys, kinds, head.optimizer), ", ".join(key.name for key in keys)
    probes = [head.count_distinct(values) for values in [keys, *(bitmap.bucket for bitmap in bitmaps)]]
    present, distinct, *buckets = yield [head.count(keys[0]), *probes]
    few_repeat, suspect, reason = (present - distinct) * RARE <= present, None, ""

    if buckets and _is_dense(distinct, min(buckets), head.estimate):
        bitmap = bitmaps[buckets.index(min(buckets))]
        suspect, reason = bitmap.suspect(None), f"key bitmap: ({names}) is dense, so up to 64 keys share a group"
        if isinstance(measure, Groups):
            totals = bitmap.totals(with_buckets=measure.examples_follow)
            (((surplus, even, crowded),),) = yield [RawQuery(rows, totals, reason=reason)]
            if crowded:
                suspect = bitmap.suspect(crowded)
                # Examples count a key's rows before they filter, so the filter must keep or drop whole keys.
                if all(column in keys for term in _filters(measure) for column in term.find_all(exp.Column)):
                    head.suspects[*keys, *_filters(measure)] = suspect
            # A key with an even number of rows has one surplus row at least. If no others are left, all are pairs.
            if surplus == even:
                return int(even or 0), 2 * int(even or 0)
            few_repeat = surplus * RARE <= head.estimate
    elif kinds != [Kind.INTEGER] and (hashed := head.optimizer.hash(keys, kinds)):
        repeated = rows.select([hashed], group=[hashed], having=trees.outside(trees.count_rows(), 1, 1))
        suspect = head.optimizer.among(hashed, repeated)
        reason = f"key hashes: ({names}) is compared only in rows whose hash repeats"

    if suspect and few_repeat:
        measure = replace(measure, rows=measure.rows.narrowed(suspect), reason=reason)
    (value,) = yield [measure]
    return value


def _is_dense(keys: int, buckets: int, table_rows: int) -> bool:
    """Of n keys drawn at random from b buckets, about n * n / 2b fall in the bucket of an earlier one."""
    return keys - buckets >= keys * keys * KEYS_PER_BUCKET / (2 * table_rows)
