"""Tells the values that move with the calendar from those that do not."""

import re
from contextlib import suppress
from datetime import date, time
from typing import Any

from insitu.bind.values import instant
from insitu.model import CheckError

YEAR = r"(?:19|20|21)\d\d"  # a date beyond these is a marker such as 9999-12-31, and the same in every run

_DATE = re.compile(rf"({YEAR})([-/]?)(0[1-9]|1[0-2])(?:\2(0[1-9]|[12]\d|3[01])(?:([T ]\d\d.*)|\2([01]\d|2[0-3]))?)?")
_UNITS = ("year", "quarter", "month", "week", "day", "hour")
_ABOUT_TIME = re.compile(r"date|time|hour|day|month|period|partition|(?<![a-z])(d[st]|ts|ymd?)(?![a-z])", re.IGNORECASE)
_HOUR = re.compile(r"(?<![a-z])(hour|hr|hh)(?![a-z])", re.IGNORECASE)


def is_time(name: str, value: Any) -> bool:
    """Whether a value is a date or a part of one, given the name of its column or parameter."""
    return bool(iso_date(name, value) or date_part(name, value))


def may_hold_dates(name: str) -> bool:
    return bool(_ABOUT_TIME.search(name))


def is_hour(name: str, value: Any) -> bool:
    """Whether a partition's value is the hour of its day, as under `hr` or `EXTRACT(hour FROM created_at)`."""
    return bool(_HOUR.search(name) and re.fullmatch(r"([01]?\d|2[0-4])(\.0*)?", str(value).strip()))


def iso_date(name: str, value: Any) -> str | None:
    """A month, a day or a time as ISO text in UTC, or None if the value is none of these."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    found = _DATE.fullmatch(text)
    if not found or (text.isdigit() and not may_hold_dates(name)):  # 202503 may be a customer
        return None
    year, _, month, day, clock, hour = found.groups()
    written, clock = "-".join(filter(None, (year, month, day))), f"T{hour}:00" if hour else clock
    if not clock:
        return written
    with suppress(CheckError, ValueError, OverflowError):
        moment = instant(written + clock).replace(tzinfo=None)
        return (moment.date() if moment.time() == time() else moment).isoformat()
    return None


def date_part(name: str, value: Any = 0) -> str | None:
    """The unit that a small number counts, if its name ends in one, as `load_day` does."""
    unit = next(reversed(re.findall("[a-z]+", name.lower())), None)
    return unit if unit in _UNITS and re.fullmatch(r"\d{1,4}", str(value).strip()) else None
