"""Tells the values that move with the calendar from those that do not."""

import re
from contextlib import suppress
from datetime import date, time
from typing import Any

from insitu.bind.values import instant
from insitu.model import CheckError

YEAR = r"(?:19|20|21)\d\d"  # a date beyond these is a marker such as 9999-12-31, and the same in every run

DATE_IN_A_NAME = re.compile(rf"(?<!\d)({YEAR})([-_/]?)(0[1-9]|1[0-2])(?:\2(0[1-9]|[12]\d|3[01]))?(?!\d)")

_DATE = re.compile(
    rf"({YEAR})([-_/]?)(0[1-9]|1[0-2])(?:\2(0[1-9]|[12]\d|3[01])(?:([T ]\d\d.*)|\2([01]\d|2[0-3])(?:\2([0-5]\d))?)?)?"
)
_UNPADDED = re.compile(r"(?<=\d[-_/])(?=\d(?!\d))")
_UNITS = ("year", "quarter", "month", "week", "day", "hour")
_ABOUT_TIME = re.compile(
    r"(?i)date|time|hour|day|month|period|partition|snapshot|yyyy|(?<![a-z])(d[st]|pt|ts|ymd?)(?![a-z])"
)


def is_time(name: str, value: Any) -> bool:
    """Whether a value is a date or a part of one, given the name of its column or parameter."""
    return bool(iso_date(name, value) or date_part(name, value))


def may_hold_dates(name: str) -> bool:
    return bool(_ABOUT_TIME.search(name))


def is_unpadded(value: Any) -> bool:
    """As 2025-1-9 is, so that it does not sort as a date."""
    return isinstance(value, str) and bool(_UNPADDED.search(value))


def iso_date(name: str, value: Any) -> str | None:
    """A month, a day or a time as ISO text in UTC, or None if the value is none of these."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    found = _DATE.fullmatch(_UNPADDED.sub("0", text))
    if not found or (text.isdigit() and not may_hold_dates(name)):  # 202503 may be a customer
        return None
    year, _, month, day, clock, hour, minute = found.groups()
    written, clock = "-".join(filter(None, (year, month, day))), f"T{hour}:{minute or 0:0>2}" if hour else clock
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
