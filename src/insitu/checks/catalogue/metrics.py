"""Checks that bound an aggregate. With no value to observe, as on an empty table, they fail."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

from sqlglot import exp

from insitu.bind.field import Field
from insitu.bind.readings import to_order
from insitu.bind.values import as_typed
from insitu.checks.catalogue.bounds import NUMBER, Bounds, exactly
from insitu.checks.definition import Subject, Test, Value, check
from insitu.checks.rule import Verdict
from insitu.checks.scope import Scope
from insitu.measures import Aggregate, MeasureCoroutine
from insitu.model import MOMENT_KINDS, NUMBER_KINDS, CheckError, Column, Kind
from insitu.sql import trees
from insitu.sql.trees import Expr

_SHARE_A_SCAN = (exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Count, exp.Stddev, exp.StddevSamp, exp.Variance)
# Python would round their nanoseconds, months or infinities, or see only text.
_ORDERED_BY_THE_ENGINE = (*MOMENT_KINDS, Kind.TIME, Kind.INTERVAL, Kind.OTHER)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_DURATION = re.compile(
    r"\s*(\d+(?:\.\d+)?)\s*((?-i:m)|[shdw]|(?:sec|second|min|minute|hr|hour|day|week)s?)(?![a-z])\s*", re.I
)


def column_metric(kind: str, words: str) -> Callable[[Callable[[Scope, Field], MeasureCoroutine[Any]]], Any]:
    """Defines a check that bounds one number computed from a column."""

    def define(measure: Callable[[Scope, Field], MeasureCoroutine[Any]]) -> Any:
        def bounded(
            t: Scope,
            column: Subject,
            min: Value = None,
            max: Value = None,
            strict_min: bool = False,
            strict_max: bool = False,
        ) -> MeasureCoroutine[Verdict]:
            sides = min, max, strict_min, strict_max
            bounds = Bounds.of_rate(*sides) if kind.endswith("_rate") else Bounds(*sides, may_cross=True)
            return bounds.verdict(kind, (yield from measure(t, t.field(column))))

        bounded.__doc__, bounded.__module__ = measure.__doc__, measure.__module__
        check(kind, f"{words} is {{bounds}}")(bounded)
        return measure

    return define


@check("row_count", "the number of rows is {bounds}")
def row_count(
    t: Scope, min: Value = None, max: Value = None, strict_min: bool = False, strict_max: bool = False
) -> MeasureCoroutine[Verdict]:
    """The number of rows is within bounds."""
    bounds = Bounds(min, max, strict_min, strict_max)
    (rows,) = yield [t.count()]
    return bounds.verdict("row_count", rows)


@check("min", "the minimum of {column} is {bounds}")
def minimum(
    t: Scope, column: Subject, min: Value = None, max: Value = None, strict_min: bool = False, strict_max: bool = False
) -> MeasureCoroutine[Verdict]:
    """The smallest value is within bounds."""
    return _bounded_extreme(t, "min", column, min, max, strict_min, strict_max)


@check("max", "the maximum of {column} is {bounds}")
def maximum(
    t: Scope, column: Subject, min: Value = None, max: Value = None, strict_min: bool = False, strict_max: bool = False
) -> MeasureCoroutine[Verdict]:
    """The largest value is within bounds."""
    return _bounded_extreme(t, "max", column, min, max, strict_min, strict_max)


def _bounded_extreme(
    t: Scope, kind: str, column: Subject, low: Value, high: Value, strict_min: bool, strict_max: bool
) -> MeasureCoroutine[Verdict]:
    x = to_order(t.field(column), [low, high], strict=True)
    bounds, min_max = Bounds(low, high, strict_min, strict_max, x.column, may_cross=True), _extreme(t, kind, x)
    if x.kind not in _ORDERED_BY_THE_ENGINE:
        (value,) = yield [min_max]
        return bounds.verdict(kind, as_typed(value, x.column))
    whole = replace(x, value=min_max.expression)
    value, *within = yield [min_max, *(replace(min_max, expression=whole.compare(*side)) for side in bounds.sides)]
    return Verdict(value is not None and all(within), value, {kind: value})


def _extreme(t: Scope, kind: str, x: Field) -> Aggregate:
    return t.aggregate(lambda own: t.dialect.min_max(kind.upper(), own, x.column), x.sortable)


def total(t: Scope, x: Field) -> Aggregate:
    x = x.require(*NUMBER_KINDS)
    return t.aggregate("SUM", t.dialect.summable(x.value, x.column))


@column_metric("sum", "the sum of {column}")
def summed(t: Scope, x: Field) -> MeasureCoroutine[Any]:
    """The total is within bounds."""
    (value,) = yield [total(t, x)]
    return int(value) if x.kind is Kind.INTEGER and value is not None else value


@column_metric("mean", "the mean of {column}")
def mean(t: Scope, x: Field) -> MeasureCoroutine[Any]:
    """The average is within bounds. It is exact for integers and decimals."""
    value, rows, nulls = yield total(t, x), t.count(), t.count(x.is_null)
    return None if value is None else as_typed(exactly(value) / Fraction(rows - nulls), x.column)


@check("metric", "{aggregate} is {bounds}")
def metric(
    t: Scope, aggregate: Test, min: Value = None, max: Value = None, strict_min: bool = False, strict_max: bool = False
) -> MeasureCoroutine[Verdict]:
    """An aggregate of your own, in SQL or as an Ibis function of the table, is within bounds, or is true."""
    (value,) = yield [_own_aggregate(t, t.expression(aggregate, aggregate=True))]
    kind = Kind.TIMESTAMPTZ if isinstance(value, date) else {str: Kind.TEXT, bool: Kind.BOOLEAN}.get(type(value))
    if isinstance(value, timedelta):
        min, max, kind = *(None if bound is None else duration(bound) for bound in (min, max)), Kind.INTERVAL
    of = Column("this metric", kind.value, kind) if kind else NUMBER
    if value is None or (isinstance(value, bool) and min is None and max is None):  # a condition must be true
        return Verdict(bool(value), value, {"value": value})
    return Bounds(min, max, strict_min, strict_max, of).verdict("value", value)


def _own_aggregate(t: Scope, tree: Expr) -> Aggregate:
    nodes = list(tree.walk(prune=lambda node: isinstance(node, exp.Select)))
    if any(isinstance(node, exp.Window | exp.Explode | exp.Unnest | exp.ExplodingGenerateSeries) for node in nodes):
        raise CheckError("a metric must give one value for the whole table, so it cannot use a window or unnest")
    holistic = any(
        isinstance(node, exp.Anonymous | exp.Distinct | exp.Order)
        or (isinstance(node, exp.AggFunc) and not isinstance(node, _SHARE_A_SCAN))
        for node in nodes
    )
    if holistic:
        return Aggregate(t.rows.narrowed(t.where), tree, holistic=True)
    for node in nodes:
        if t.where and isinstance(node, exp.AggFunc):
            every_row = isinstance(node.this, exp.Star | None)
            node.set("this", trees.case(t.where, trees.number(1) if every_row else node.this))
    return Aggregate(t.rows, tree)


@check("freshness", "the latest {column} is at most {max_age} old")
def freshness(t: Scope, column: Subject, max_age: Value, timezone: str = "UTC") -> MeasureCoroutine[Verdict]:
    """The latest value is no older than `max_age`, such as `90m` or `1d 6h`. `timezone` is a zoneless column's.

    Values more than a day in the future, such as 9999-12-31, are passed over.
    """
    allowed = duration(max_age)
    try:
        zone = ZoneInfo(timezone)
    except (KeyError, ValueError, OSError):
        raise CheckError(f"{timezone!r} is not a time zone such as 'Europe/Paris'") from None
    x = t.field(column, *MOMENT_KINDS)
    is_zoned = x.kind is Kind.TIMESTAMPTZ
    if is_zoned and timezone != "UTC" and any(own.column is x.column and not own.lossless for own in x.readings()):
        raise CheckError(f"only some values of {x.name} have a zone, so timezone cannot say what the others are in")
    (latest,) = yield [_extreme(t, "max", x)]
    remarks, tomorrow = tuple[str, ...](), (t.now + timedelta(days=1)).astimezone(zone)
    if latest is not None and (not isinstance(latest, date) or _as_instant(latest, zone) > tomorrow):
        bound = {Kind.DATE: tomorrow.date(), Kind.TIMESTAMP: tomorrow.replace(tzinfo=None)}.get(x.kind, tomorrow)
        (latest,) = yield [_extreme(t, "max", replace(x, value=trees.case(x.compare("<=", bound), x.value)))]
        remarks = ("values more than a day in the future were passed over",)
    if latest is None:
        return Verdict(False, metrics={"age_seconds": None}, diagnostics=remarks)
    if not isinstance(latest, date):
        raise CheckError("the latest value is outside the years 1 to 9999")
    age = t.now - _as_instant(latest, zone)
    return Verdict(age <= allowed, latest, {"age_seconds": age.total_seconds()}, diagnostics=remarks)


def _as_instant(value: date, zone: ZoneInfo) -> datetime:
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def duration(written: Any) -> timedelta:
    if isinstance(written, timedelta):
        return written
    if not isinstance(written, str) or not written or _DURATION.sub("", written):
        raise CheckError(f"{written!r} is not a duration such as 90m, 12h or 2d")
    return timedelta(seconds=sum(float(n) * _SECONDS[unit[0].lower()] for n, unit in _DURATION.findall(written)))
