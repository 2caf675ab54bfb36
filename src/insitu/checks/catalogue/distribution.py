"""Checks of how a column's values are spread."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from sqlglot import exp

from insitu.bind.field import Field
from insitu.bind.rows import look_up
from insitu.bind.values import as_typed
from insitu.checks.catalogue.bounds import Bounds, to_exact
from insitu.checks.catalogue.metrics import column_metric
from insitu.checks.definition import Subject, Values, check
from insitu.checks.rule import RowRule, Verdict
from insitu.checks.scope import Scope
from insitu.measures import Aggregate, MeasureCoroutine
from insitu.model import NUMBER_KINDS, CheckError, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.trees import Expr

Share: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1)]

# Engines round differently where a fraction falls exactly between two ranks. This moves it to one side, and is
# too small to reach the next rank.
_NUDGE = 1e-14


def discrete_quantiles(t: Scope, x: Field, fractions: Sequence[float]) -> MeasureCoroutine[list[Any]]:
    """For each fraction, the first value of the column at or past it."""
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
        [value, *(trees.alias(window, name.name) for name, window in sums.items())], trees.subquery(sizes, "sizes")
    )
    reached = (trees.compare(so_far, ">=", exp.Mul(this=total, expression=t.dialect.literal(q))) for q in fractions)
    firsts = [t.dialect.min_max("MIN", trees.case(test, value), x.column) for test in reached]
    return trees.select(firsts, trees.subquery(ranks, "ranks"))


@column_metric("median", "the median of {column}")
def median(t: Scope, x: Field) -> MeasureCoroutine[Any]:
    """The middle value, or the exact mean of the two middle ones, is within bounds."""
    x = x.require(*NUMBER_KINDS)
    low, high = map(to_exact, (yield from discrete_quantiles(t, x, [0.5 - _NUDGE, 0.5 + _NUDGE])))
    return low if low == high else low / Fraction(2) + high / Fraction(2)


@check("quantiles", "the quantiles {at} of {column} are within {ranges}")
def quantiles(
    t: Scope, column: Subject, at: Annotated[list[Share], msgspec.Meta(min_length=1)], ranges: Values
) -> MeasureCoroutine[Verdict]:
    """Each quantile in `at` is within its range: `at: [0.5, 0.9], ranges: [[10, 20], [50, 80]]`.

    A quantile is a value of the column, never one between two.
    """
    x = t.field(column).ordered(strict=True)
    if len(at) != len(ranges) or not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in ranges):
        raise CheckError("give one [min, max] for each quantile")
    bounds = [Bounds(low, high, of=x.column, may_cross=True) for low, high in ranges]
    values = yield from discrete_quantiles(t, x, [max(fraction - _NUDGE, 0) for fraction in at])
    within = list(map(Bounds.contains, bounds, values))
    metrics = {f"quantile_{fraction:g}": value for fraction, value in zip(at, values, strict=True)}
    return Verdict(all(within), {"quantiles": at, "values": values}, metrics, {"details": {"success_details": within}})


@column_metric("stdev", "the standard deviation of {column}", possible=(0, math.inf))
def stdev(t: Scope, x: Field) -> MeasureCoroutine[Any]:
    """The sample standard deviation is within bounds. One value has none."""
    x = x.require(*NUMBER_KINDS)
    (spread,) = yield [t.aggregate(lambda value: t.dialect.stdev(value, x.column), x.value)]
    return None if spread is None else float(spread)


@check("z_score", "the z-score of {column} is less than {threshold}")
def z_score(t: Scope, column: Subject, threshold: float, double_sided: bool = True) -> RowRule:
    """Each value is less than `threshold` sample standard deviations from the mean.

    With `double_sided: false`, only values above it can fail. NaN and the infinities fail, and are left out of the
    mean. A column of one value passes.
    """
    if not math.isfinite(threshold):
        raise CheckError(f"the threshold must be a finite number, not {threshold}")
    x = t.number(column)
    low, high = _fences_around_mean(t, x, abs(threshold) if double_sided else threshold)
    return _within_fences_rule(
        x, trees.compare(x.value, ">", low) if double_sided else None, trees.compare(x.value, "<", high)
    )


@check("no_outliers", "{column} has no outliers by {method}, with a multiplier of {multiplier}")
def no_outliers(t: Scope, column: Subject, method: Literal["iqr", "std"] = "iqr", multiplier: float = 1.5) -> RowRule:
    """Each value is within `multiplier` interquartile ranges of the quartiles, or standard deviations of the mean."""
    if not 0 <= multiplier < math.inf:
        raise CheckError(f"the multiplier must be 0 or more, not {multiplier}")
    if method == "std" and multiplier:
        return z_score(t, column, multiplier)
    x = t.number(column)
    if method == "std":
        return _within_fences_rule(x, trees.compare(x.value, "=", _fences_around_mean(t, x, 0)[0]))
    value = t.dialect.cast(x.value, Kind.FLOAT)
    first, third = _interpolated_quantiles(t, trees.case(_is_finite(x), value), [0.25, 0.75])
    low, high = _outlier_fences(t, first, third, multiplier, exp.Paren(this=exp.Sub(this=third, expression=first)))
    return _within_fences_rule(x, exp.Between(this=value, low=low, high=high))


def _interpolated_quantiles(t: Scope, value: Expr, fractions: Sequence[float]) -> list[Expr]:
    """An aggregate for each quantile. Where the engine has none, it picks from the values in their order."""
    with suppress(Unsupported):
        return t.dialect.quantiles(value, fractions, interpolated=True)
    one, numbered = trees.number(1), t.over("place", trees.call("ROW_NUMBER"), order=[value])
    last = exp.Paren(this=exp.Sub(this=t.over("size", exp.Count(this=value)), expression=one))

    def at(fraction: float) -> Expr:
        place = exp.Add(this=exp.Mul(this=last, expression=trees.number(fraction)), expression=one)
        low = trees.call("MAX", trees.case(trees.compare(numbered, "<=", place), value))
        high = trees.call("MIN", trees.case(trees.compare(numbered, ">=", place), value))
        share = trees.call("MAX", exp.Sub(this=place, expression=trees.call("FLOOR", place)))
        step = exp.Mul(this=exp.Paren(this=exp.Sub(this=high, expression=low)), expression=share)
        return exp.Paren(this=exp.Add(this=low, expression=step))

    return list(map(at, fractions))


def _is_finite(x: Field) -> Expr | None:
    """None if it always is."""
    if x.kind is Kind.DECIMAL and x.not_nan and x.column.precision is None:  # only then can a decimal be infinite
        value = trees.wrap(x.value)
        return trees.compare(exp.Sub(this=value, expression=value), "=", trees.number(0))
    if x.kind is not Kind.FLOAT:
        return x.not_nan
    return x.dialect.compare(trees.call("ABS", x.value), "<", x.dialect.literal(math.inf), x.kind)


def _fences_around_mean(t: Scope, x: Field, deviations: float) -> list[Expr]:
    """NULL if the values do not vary."""
    value = trees.case(_is_finite(x), x.value)
    mean, spread = t.dialect.mean(value, x.column), t.dialect.stdev(value, x.column)
    if x.kind is Kind.FLOAT:  # rounding can give equal floats a spread
        spread = trees.case(trees.compare(trees.call("MIN", value), "<", trees.call("MAX", value)), spread)
    return _outlier_fences(t, mean, mean, deviations, exp.Nullif(this=spread, expression=trees.number(0)))


def _outlier_fences(t: Scope, low: Expr, high: Expr, times: float, spread: Expr) -> list[Expr]:
    """Two aggregates of the check's rows, within each segment, as values that a row can be compared with."""
    reach, by = exp.Mul(this=spread, expression=t.dialect.literal(times)), [segment.value for segment in t.segments]
    fences = t.select([*by, exp.Sub(this=low, expression=reach), exp.Add(this=high, expression=reach)], group=by)
    return look_up(fences, by, t.dialect, null_safe=True, name="fences", last_columns=("low", "high"))[len(by) :]


def _within_fences_rule(x: Field, *sides: Expr | None) -> RowRule:
    """With no fences, any finite value is within them."""
    inside = exp.Coalesce(this=trees.and_(*sides), expressions=[exp.true()])
    return RowRule(trees.and_(_is_finite(x), inside), x.is_null)
