"""Checks of how a column's values are spread."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from sqlglot import exp

from insitu.checks.bounds import Bounds, exactly
from insitu.checks.metrics import column_metric
from insitu.dialects import trees
from insitu.dialects.trees import Expr
from insitu.model import CheckError, Kind
from insitu.rules import Aggregate, Asking, Field, RowRule, Scope, Subject, Values, Verdict, check
from insitu.rules.readings import to_order
from insitu.rules.values import as_typed

Share: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1)]

_NUMBERS = (Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT)
# Engines round differently where a fraction falls exactly between two ranks. This moves it to one side, and is
# too small to reach the next rank.
_NUDGE = 1e-14


def ranked(t: Scope, x: Field, fractions: Sequence[float]) -> Asking[list[Any]]:
    aggregates = t.dialect.ranked(trees.case(t.where, x.sortable), x.column, fractions)
    values = yield [Aggregate(t.rows, aggregate, holistic=True) for aggregate in aggregates]
    return [as_typed(value, x.column) for value in values]


@column_metric("median", "the median of {column}")
def median(t: Scope, x: Field) -> Asking[Any]:
    """The middle value, or the exact mean of the two middle ones, is within bounds."""
    x = x.require(*_NUMBERS)
    low, high = map(exactly, (yield from ranked(t, x, [0.5 - _NUDGE, 0.5 + _NUDGE])))
    return low if low == high else low / Fraction(2) + high / Fraction(2)


@check("quantiles", "the quantiles {at} of {column} are within {ranges}")
def quantiles(t: Scope, column: Subject, at: list[Share], ranges: Values) -> Asking[Verdict]:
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
def stdev(t: Scope, x: Field) -> Asking[Any]:
    """The sample standard deviation is within bounds. One value has none."""
    x = x.require(*_NUMBERS)
    (value,) = yield [t.aggregate(lambda own: t.dialect.stdev(own, x.column), x.value)]
    return None if value is None else float(value)


@check("z_score", "the z-score of {column} is less than {threshold}")
def z_score(t: Scope, column: Subject, threshold: float, double_sided: bool = True) -> RowRule:
    """Each value is less than this many sample standard deviations from the mean or, one-sided, above it.

    NaN and the infinities fail, and are left out of the mean. A column of one value passes.
    """
    x = t.number(column)
    value, finite = _as_float(t, x)
    counted = trees.case(finite, value)
    varies = trees.compare(trees.call("MIN", counted), "<", trees.call("MAX", counted))  # rounding could say it does
    mean, spread = t.statistics(trees.call("AVG", counted), trees.case(varies, trees.call("STDDEV_SAMP", counted)))
    offset: Expr = exp.Paren(this=exp.Sub(this=value, expression=mean))
    score = exp.Div(this=trees.call("ABS", offset) if double_sided else offset, expression=spread, typed=True)
    near = trees.compare(score, "<", t.dialect.literal(abs(threshold) if double_sided else threshold))
    return RowRule(trees.and_(finite, exp.Coalesce(this=near, expressions=[exp.true()])), x.is_null)


@check("no_outliers", "{column} has no outliers by {method}, with a multiplier of {multiplier}")
def no_outliers(t: Scope, column: Subject, method: Literal["iqr", "std"] = "iqr", multiplier: float = 1.5) -> RowRule:
    """Each value is within `multiplier` interquartile ranges of the quartiles, or standard deviations of the mean."""
    if not 0 <= multiplier < math.inf:
        raise CheckError(f"the multiplier must be 0 or more, not {multiplier}")
    if method == "std":
        return z_score(t, column, max(multiplier, 1e-300))  # the mean itself is never an outlier
    x = t.number(column)
    value, finite = _as_float(t, x)
    first, third = t.dialect.quantiles(trees.case(finite, value), [0.25, 0.75], interpolated=True)
    reach = exp.Mul(
        this=t.dialect.literal(multiplier), expression=exp.Paren(this=exp.Sub(this=third, expression=first))
    )
    low, high = t.statistics(exp.Sub(this=first, expression=reach), exp.Add(this=third, expression=reach))
    return RowRule(trees.and_(finite, trees.compare(value, ">=", low), trees.compare(value, "<=", high)), x.is_null)


def _as_float(t: Scope, x: Field) -> tuple[Expr, Expr | None]:
    """The value, and the test that it is finite if it might not be."""
    value = (
        trees.wrap(x.value)
        if x.kind is Kind.FLOAT and x.column.precision == 64
        else t.dialect.cast(x.value, Kind.FLOAT)
    )
    if x.kind is Kind.FLOAT:
        return value, trees.compare(trees.call("ABS", value), "<", t.dialect.literal(math.inf))
    return value, x.not_nan
