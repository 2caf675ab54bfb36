"""Checks that bound an aggregate. With no value to observe, as on an empty table, they fail."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

from insitu.bind import user_sql
from insitu.bind.field import Field
from insitu.bind.values import as_typed
from insitu.checks.catalogue.bounds import NUMBER, Bounds, exactly
from insitu.checks.definition import Subject, Test, Value, check
from insitu.checks.rule import Verdict
from insitu.checks.scope import Scope
from insitu.dialects.coercion import Purpose
from insitu.measures import Aggregate, Extreme, MeasureCoroutine, Sum
from insitu.model import MOMENT_KINDS, NUMBER_KINDS, CheckError, Column, Kind
from insitu.sql import trees

# Python would round their nanoseconds, months or infinities, or see only text.
_ORDERED_BY_THE_ENGINE = (*MOMENT_KINDS, Kind.TIME, Kind.INTERVAL, Kind.OTHER)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_DURATION = re.compile(
    r"\s*(\d+(?:\.\d+)?)\s*((?-i:m)|[shdw]|(?:sec|second|min|minute|hr|hour|day|week)s?)(?![a-z])\s*", re.I
)


def column_metric(
    kind: str, words: str, possible: tuple[float, float] = (-math.inf, math.inf)
) -> Callable[[Callable[[Scope, Field], MeasureCoroutine[Any]]], Any]:
    """Defines a check that bounds one number computed from a column. That number is always in the range `possible`."""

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
            bounds.narrower_than(t, *possible)
            return bounds.verdict(kind, (yield from measure(t, t.field(column))))

        bounded.__doc__, bounded.__module__ = measure.__doc__, measure.__module__
        check(kind, f"{words} is {{bounds}}")(bounded)
        return measure

    return define


@check("row_count", "the number of rows is {bounds}")
def row_count(
    t: Scope, min: Value = None, max: Value = None, strict_min: bool = False, strict_max: bool = False
) -> MeasureCoroutine[Verdict]:
    """The number of rows is within bounds. With none, it only records the number."""
    bounds = Bounds(min, max, strict_min, strict_max).narrower_than(t, 0)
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
    x = t.field(column).ordered([low, high], strict=True)
    bounds, min_max = Bounds(low, high, strict_min, strict_max, x.column, may_cross=True), _extreme(t, kind, x)
    if x.kind not in _ORDERED_BY_THE_ENGINE:
        (value,) = yield [min_max]
        return bounds.verdict(kind, as_typed(value, x.column))
    whole = x.derived(min_max.expression)
    # A maximum is above a bound if that of any partition is, and below it only if those of all are.
    sides = [
        replace(min_max, expression=whole.compare(*s), largest=(">" in s[0]) == min_max.largest) for s in bounds.sides
    ]
    value, *within = yield [min_max, *sides]
    return Verdict(value is not None and all(within), value, {kind: value})


def _extreme(t: Scope, kind: str, x: Field) -> Extreme:
    value = t.dialect.min_max(kind.upper(), trees.case(t.where, x.sortable), x.column)
    return Extreme(t.rows, value, column=x.column, largest=kind == "max")


def total(t: Scope, x: Field) -> Sum:
    x = x.require(*NUMBER_KINDS)
    return Sum(t.rows, t.aggregate("SUM", t.dialect.summable(x.value, x.column)).expression, column=x.column)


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
    sql = t.expression(aggregate, aggregate=True)
    apart = not user_sql.facts(sql).shares_scan
    (value,) = yield [Aggregate(t.rows.narrowed(t.where) if apart else t.rows, sql, holistic=apart)]
    if type(value) is int and min is None and max is None and t.describe(sql).kind is Kind.BOOLEAN:
        value = bool(value)  # some engines give a condition as 0 or 1
    kind = Kind.TIMESTAMPTZ if isinstance(value, date) else {str: Kind.TEXT, bool: Kind.BOOLEAN}.get(type(value))
    if isinstance(value, timedelta):
        min, max, kind = *(None if bound is None else duration(bound) for bound in (min, max)), Kind.INTERVAL
    of = Column("this metric", kind.value, kind) if kind else NUMBER
    if value is None or (isinstance(value, bool) and min is None and max is None):  # a condition must be true
        return Verdict(bool(value), value, {"value": value})
    return Bounds(min, max, strict_min, strict_max, of).verdict("value", value)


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
    zoned_from_text = x.kind is Kind.TIMESTAMPTZ and t.fields[x.name].kind is Kind.TEXT
    if timezone != "UTC" and zoned_from_text and x.coerced(Purpose.STORAGE, lambda other: other.kind is x.kind) is x:
        raise CheckError(f"only some values of {x.name} have a zone, so timezone cannot say what the others are in")
    (latest,) = yield [_extreme(t, "max", x)]
    remarks, tomorrow = tuple[str, ...](), (t.now + timedelta(days=1)).astimezone(zone)
    if latest is not None and (not isinstance(latest, date) or _as_instant(latest, zone) > tomorrow):
        bound = {Kind.DATE: tomorrow.date(), Kind.TIMESTAMP: tomorrow.replace(tzinfo=None)}.get(x.kind, tomorrow)
        (latest,) = yield [_extreme(t, "max", x.derived(trees.case(x.compare("<=", bound), x.value)))]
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
