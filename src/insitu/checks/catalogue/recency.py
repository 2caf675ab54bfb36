"""Checks of how recent a table is, by other rules than those of `freshness`."""

from datetime import date, datetime
from typing import Literal, TypeAlias
from zoneinfo import ZoneInfo

from insitu.bind.values import instant
from insitu.checks.catalogue.bounds import Bounds
from insitu.checks.catalogue.query_value import first_value
from insitu.checks.definition import Subject, Value, check
from insitu.checks.rule import Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import MOMENT_KINDS, CheckError, Kind
from insitu.sql import trees

TimeUnit: TypeAlias = Literal["second", "minute", "hour", "day", "week", "month", "year"]

SECONDS = {"minute": 60, "hour": 3600, "day": 86_400}


def _age_words(column: Subject, unit: str, **_: object) -> str:
    return f"the age in {unit}s of {'the latest {column}' if column else '{query}'} is {{bounds}}"


@check("age", _age_words)
def age(
    t: Scope,
    column: Subject = None,
    min: Value = None,
    max: Value = None,
    unit: Literal["minute", "hour", "day"] = "hour",
    query: str | None = None,
) -> MeasureCoroutine[Verdict]:
    """The time since a column's latest value, or since the time that `query` returns, is within bounds.

    Unlike `freshness`, it counts future values. With no value, the age runs from the year 1.
    """
    bounds = Bounds(min, max)
    if query:
        latest = yield from first_value(t.other(query))
    elif column:
        (latest,) = yield [t.aggregate("MAX", t.field(column, *MOMENT_KINDS).value)]
    else:
        raise CheckError("give a column or a query")
    if not isinstance(latest, date | None):
        raise CheckError("the latest value is not a date or a time in the years 1 to 9999")
    seconds = (t.now - instant(latest or datetime.min)).total_seconds()
    observed = seconds / SECONDS[unit]
    remarks = () if latest else ("there is no value",)
    return Verdict(bounds.admit(observed), observed, {"age_seconds": seconds}, diagnostics=remarks)


@check("has_recent", lambda unit, **_: f"some {{column}} is in the last {{within}} {unit}s")
def has_recent(
    t: Scope, column: Subject, within: int, unit: TimeUnit = "day", timezone: str = "UTC"
) -> MeasureCoroutine[Verdict]:
    """Some value, cast to a timestamp, is in the period that ends at the time now in `timezone`."""
    from dateutil.relativedelta import relativedelta

    try:
        end = t.now.astimezone(ZoneInfo(timezone)).replace(tzinfo=None)
    except (KeyError, ValueError, OSError):
        raise CheckError(f"{timezone!r} is not a time zone such as 'Europe/Paris'") from None
    start = end - relativedelta(**{f"{unit}s": within})  # type: ignore[arg-type]
    value = t.dialect.cast(t.field(column).stored, Kind.TIMESTAMP)
    sides = [trees.compare(value, sign, t.dialect.literal(bound)) for sign, bound in ((">=", start), ("<=", end))]
    (rows,) = yield [t.count(trees.and_(*sides))]
    return Verdict(rows > 0, metrics={"recent_row_count": rows})
