"""Checks of how recent a table is. `age` and `has_recent` keep the rules of dbt and Soda."""

from datetime import date, datetime, timedelta
from typing import Literal, TypeAlias
from zoneinfo import ZoneInfo

from insitu.bind.values import instant
from insitu.checks.catalogue.bounds import Bounds
from insitu.checks.catalogue.metrics import min_or_max, parse_duration
from insitu.checks.definition import Subject, Value, check
from insitu.checks.rule import Verdict
from insitu.checks.scope import Scope
from insitu.dialects.coercion import Purpose
from insitu.measures import MeasureCoroutine
from insitu.model import MOMENT_KINDS, CheckError, Kind
from insitu.sql import trees

TimeUnit: TypeAlias = Literal["second", "minute", "hour", "day", "week", "month", "year"]

SECONDS = {"minute": 60, "hour": 3600, "day": 86_400}


@check("freshness", "the latest {column} is at most {max_age} old")
def freshness(t: Scope, column: Subject, max_age: Value, timezone: str = "UTC") -> MeasureCoroutine[Verdict]:
    """The latest value is no older than `max_age`, such as `90m` or `1d 6h`. `timezone` is a zoneless column's.

    Values more than a day in the future, such as 9999-12-31, are passed over.
    """
    allowed, zone = parse_duration(max_age), _parse_time_zone(timezone)
    x = t.field(column, *MOMENT_KINDS)
    zoned_from_text = x.kind is Kind.TIMESTAMPTZ and t.fields[x.name].kind is Kind.TEXT
    if timezone != "UTC" and zoned_from_text and x.coerced(Purpose.STORAGE, lambda other: other.kind is x.kind) is x:
        raise CheckError(f"only some values of {x.name} have a zone, so timezone cannot say what the others are in")
    (latest,) = yield [min_or_max(t, "max", x)]
    remarks, tomorrow = tuple[str, ...](), (t.now + timedelta(days=1)).astimezone(zone)
    if latest is not None and (not isinstance(latest, date) or instant(latest, zone) > tomorrow):
        bound = {Kind.DATE: tomorrow.date(), Kind.TIMESTAMP: tomorrow.replace(tzinfo=None)}.get(x.kind, tomorrow)
        (latest,) = yield [min_or_max(t, "max", x.derived(trees.case(x.compare("<=", bound), x.value)))]
        remarks = ("values more than a day in the future were passed over",)
    if latest is None:
        return Verdict(False, metrics={"age_seconds": None}, diagnostics=remarks)
    if not isinstance(latest, date):
        raise CheckError("the latest value is outside the years 1 to 9999")
    age = t.now - instant(latest, zone)
    return Verdict(age <= allowed, latest, {"age_seconds": age.total_seconds()}, diagnostics=remarks)


def _parse_time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise CheckError(f"{name!r} is not a time zone such as 'Europe/Paris'") from None


def _describe_age(column: Subject, unit: str, **_: object) -> str:
    return f"the age in {unit}s of {'the latest {column}' if column else '{query}'} is {{bounds}}"


@check("age", _describe_age)
def age(
    t: Scope,
    column: Subject = None,
    min: Value = None,
    max: Value = None,
    unit: Literal["minute", "hour", "day"] = "hour",
    query: str | None = None,
) -> MeasureCoroutine[Verdict]:
    """The time since a column's latest value, or since the time that `query` returns, is within bounds.

    Unlike `freshness`, it counts future values. With no value it fails, and the age runs from the year 1.
    """
    bounds = Bounds(min, max)
    if query:
        latest = yield from t.other(query).first_value()
    elif column:
        (latest,) = yield [t.aggregate("MAX", t.field(column, *MOMENT_KINDS).value)]
    else:
        raise CheckError("give a column or a query")
    if not isinstance(latest, date | None):
        raise CheckError("the latest value is not a date or a time in the years 1 to 9999")
    seconds = (t.now - instant(latest or datetime.min)).total_seconds()
    observed = seconds / SECONDS[unit]
    if latest is None:
        return Verdict(False, observed, {"age_seconds": None}, diagnostics=("there is no value",))
    return Verdict(bounds.contains(observed), observed, {"age_seconds": seconds})


@check("has_recent", lambda unit, **_: f"some {{column}} is in the last {{within}} {unit}s")
def has_recent(
    t: Scope, column: Subject, within: int, unit: TimeUnit = "day", timezone: str = "UTC"
) -> MeasureCoroutine[Verdict]:
    """Some value, cast to a timestamp, is in the period that ends at the time now in `timezone`."""
    from dateutil.relativedelta import relativedelta

    end = t.now.astimezone(_parse_time_zone(timezone)).replace(tzinfo=None)
    start = end - relativedelta(**{f"{unit}s": within})  # type: ignore[arg-type]
    value = t.dialect.cast(t.field(column).stored, Kind.TIMESTAMP)
    sides = [trees.compare(value, sign, t.dialect.literal(bound)) for sign, bound in ((">=", start), ("<=", end))]
    (rows,) = yield [t.count(trees.and_(*sides))]
    return Verdict(rows > 0, metrics={"recent_row_count": rows})
