"""Checks of how a column's values are spread."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from sqlglot import exp

from insitu.bind.field import Field
from insitu.bind.readings import to_order
from insitu.bind.values import as_typed
from insitu.checks.catalogue.bounds import Bounds, exactly
from insitu.checks.catalogue.metrics import column_metric
from insitu.checks.definition import Subject, Values, check
from insitu.checks.rule import RowRule, Verdict
from insitu.checks.scope import Scope
from insitu.measures import Aggregate, MeasureCoroutine
from insitu.model import NUMBER_KINDS, CheckError, Kind
from insitu.sql import trees
from insitu.sql.trees import Expr

Share: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1)]

# Engines round differently where a fraction falls exactly between two ranks. This moves it to one side, and is
# too small to reach the next rank.
_NUDGE = 1e-14


def ranked(t: Scope, x: Field, fractions: Sequence[float]) -> MeasureCoroutine[list[Any]]:
    if x.kind in t.dialect.quantile_kinds:
        aggregates = t.dialect.discrete_quantiles(trees.case(t.where, x.sortable), x.column, fractions)
        values = yield [Aggregate(t.rows, aggregate, holistic=True) for aggregate in aggregates]
    else:
        ((values,),) = yield [t.listing(_by_running_count(t, x, fractions), f"ranks the values of {x.name}")]
    return [as_typed(value, x.column) for value in values]


def _by_running_count(t: Scope, x: Field, fractions: Sequence[float]) -> Expr:
    value, size, so_far, total = map(trees.column, ("value", "size", "so_far", "total"))
    counted = [trees.alias(x.sortable, value.name), trees.alias(trees.count_rows(), size.name)]
    sizes = t.select(counted, where=trees.not_(x.is_null), group=[x.sortable])
    sums = {so_far: trees.over(trees.call("SUM", size), order=[value]), total: trees.over(trees.call("SUM", size))}
    ranks = trees.select(
        [value, *(trees.alias(own, name.name) for name, own in sums.items())], trees.subquery(sizes, "sizes")
    )
    reached = (trees.compare(so_far, ">=", exp.Mul(this=total, expression=t.dialect.literal(q))) for q in fractions)
    firsts = [t.dialect.min_max("MIN", trees.case(test, value), x.column) for test in reached]
    return trees.select(firsts, trees.subquery(ranks, "ranks"))


@column_metric("median", "the median of {column}")
def median(t: Scope, x: Field) -> MeasureCoroutine[Any]:
    """The middle value, or the exact mean of the two middle ones, is within bounds."""
    x = x.require(*NUMBER_KINDS)
    low, high = map(exactly, (yield from ranked(t, x, [0.5 - _NUDGE, 0.5 + _NUDGE])))
    return low if low == high else low / Fraction(2) + high / Fraction(2)


@check("quantiles", "the quantiles {at} of {column} are within {ranges}")
def quantiles(t: Scope, column: Subject, at: list[Share], ranges: Values) -> MeasureCoroutine[Verdict]:
    """The first value at or past each fraction in `at` is within its own `[min, max]`. Nothing is interpolated."""
    x = to_order(t.field(column), strict=True)
    if not at or len(at) != len(ranges) or not all(isinstance(own, list | tuple) and len(own) == 2 for own in ranges):
        raise CheckError("give one [min, max] for each quantile")
    bounds = [Bounds(low, high, of=x.column, may_cross=True) for low, high in ranges]
    values = yield from ranked(t, x, [max(fraction - _NUDGE, 0) for fraction in at])
    within = list(map(Bounds.admit, bounds, values))
    metrics = {f"quantile_{fraction:g}": value for fraction, value in zip(at, values, strict=True)}
    return Verdict(all(within), {"quantiles": at, "values": values}, metrics, {"details": {"success_details": within}})


@column_metric("stdev", "the standard deviation of {column}")
def stdev(t: Scope, x: Field) -> MeasureCoroutine[Any]:
    """The sample standard deviation is within bounds. One value has none."""
    x = x.require(*NUMBER_KINDS)
    (value,) = yield [t.aggregate(lambda own: t.dialect.stdev(own, x.column), x.value)]
    return None if value is None else float(value)


@check("z_score", "the z-score of {column} is less than {threshold}")
def z_score(t: Scope, column: Subject, threshold: float, double_sided: bool = True) -> RowRule:
    """Each value is less than this many sample standard deviations from the mean or, one-sided, above it.

    NaN and the infinities fail, and are left out of the mean. A column of one value passes.
    """
    x = t.number(column)
    low, high = _about_the_mean(t, x, abs(threshold) if double_sided else threshold)
    return _within(x, trees.compare(x.value, ">", low) if double_sided else None, trees.compare(x.value, "<", high))


@check("no_outliers", "{column} has no outliers by {method}, with a multiplier of {multiplier}")
def no_outliers(t: Scope, column: Subject, method: Literal["iqr", "std"] = "iqr", multiplier: float = 1.5) -> RowRule:
    """Each value is within `multiplier` interquartile ranges of the quartiles, or standard deviations of the mean."""
    if not 0 <= multiplier < math.inf:
        raise CheckError(f"the multiplier must be 0 or more, not {multiplier}")
    if method == "std" and multiplier:
        return z_score(t, column, multiplier)
    x = t.number(column)
    if method == "std":
        return _within(x, trees.compare(x.value, "=", _about_the_mean(t, x, 0)[0]))
    value = t.dialect.cast(x.value, Kind.FLOAT)
    first, third = t.dialect.quantiles(trees.case(_finite(x), value), [0.25, 0.75], interpolated=True)
    low, high = _fences(t, first, third, multiplier, exp.Paren(this=exp.Sub(this=third, expression=first)))
    return _within(x, exp.Between(this=value, low=low, high=high))


def _finite(x: Field) -> Expr | None:
    """None if it always is."""
    if x.kind is not Kind.FLOAT:
        return x.not_nan
    return trees.compare(trees.call("ABS", x.value), "<", x.dialect.literal(math.inf))


def _about_the_mean(t: Scope, x: Field, deviations: float) -> list[Expr]:
    """NULL if the values do not vary."""
    value = trees.case(_finite(x), t.dialect.summable(x.value, x.column))
    mean, spread = trees.call("AVG", value), trees.call("STDDEV_SAMP", value)
    if x.kind is Kind.FLOAT:  # rounding can give equal floats a spread
        spread = trees.case(trees.compare(trees.call("MIN", value), "<", trees.call("MAX", value)), spread)
    return _fences(t, mean, mean, deviations, exp.Nullif(this=spread, expression=trees.number(0)))


def _fences(t: Scope, low: Expr, high: Expr, times: float, spread: Expr) -> list[Expr]:
    reach = exp.Mul(this=spread, expression=t.dialect.literal(times))
    return t.statistics(exp.Sub(this=low, expression=reach), exp.Add(this=high, expression=reach))


def _within(x: Field, *sides: Expr | None) -> RowRule:
    """With no fences, any finite value is within them."""
    inside = exp.Coalesce(this=trees.and_(*sides), expressions=[exp.true()])
    return RowRule(trees.and_(_finite(x), inside), x.is_null)
