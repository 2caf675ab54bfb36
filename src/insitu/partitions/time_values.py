"""Reads one value of a partition as a date, or as a part of one."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

from insitu.plan.dates import DATE_IN_A_NAME, iso_date

Unit: TypeAlias = Literal["date", "year", "quarter", "month", "week", "yearday", "day", "hour", "minute"]

_PARTS: dict[Unit, tuple[str, range]] = {  # the words for each, and its values. The coarsest is first
    "year": (r"\w*year(?<!ofyear)|yr|yyyy|yy|y", range(1900, 2200)),
    "quarter": ("quarter|qtr", range(1, 5)),
    "month": (r"\w*month(?<!ofmonth)|monthofyear|mon|mth|mo|mm|m", range(1, 13)),
    "week": ("week|weekofyear|wk", range(54)),
    "yearday": ("dayofyear|doy", range(1, 367)),
    "day": ("day|dayofmonth|dom|dy|dd|d|date", range(1, 367)),
    "hour": ("hour|hourofday|hr|hh|h", range(25)),
    "minute": ("minute|minuteofhour", range(60)),
}
PARTS = tuple(_PARTS)
_UNIX_TIME = re.compile(r"(?<!\d)1[4-9]\d{8}(\d{3})?(?!\d)")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class TimeValue(NamedTuple):
    unit: Unit
    value: Any  # a datetime, or the number of a part


def time_value(name: str, value: Any) -> TimeValue | None:
    if written := iso_date(name, value):
        whole = f"{written}-01" if len(written) == len("2025-01") else written
        with suppress(ValueError):
            return TimeValue("date", datetime.fromisoformat(whole).replace(tzinfo=UTC))
    text, unit = str(value).strip().lower(), part_named_by(name)
    if clock := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(:00)?", text):
        return TimeValue("hour", int(clock[1]) + int(clock[2]) / 60)
    if unit == "month" and text.isalpha() and text[:3] in MONTHS:
        return TimeValue(unit, MONTHS.index(text[:3]) + 1)
    if unit and (number := re.fullmatch(r"[hqw]?(\d{1,4})(\.0*)?", text)) and int(number[1]) in _PARTS[unit][1]:
        return TimeValue(unit, int(number[1]))
    return None


def has_a_time(text: str) -> bool:
    return bool(DATE_IN_A_NAME.search(text) or _UNIX_TIME.search(text))


@cache
def part_named_by(name: str) -> Unit | None:
    """A column goes by its last such word, as `load_day` does, and an expression such as `year(day)` by its first."""
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower().replace("_of_", "of"))
    for word in words if "(" in name else reversed(words):
        may_be_other = (word == "date" and words[1:]) or (len(word) == 1 and word != words[-1])
        for unit, (spellings, _) in _PARTS.items():
            if re.fullmatch(spellings, word) and not may_be_other:
                return unit
    return None


def contains(period: TimeValue | None, time: datetime) -> bool:
    """Whether it is the time's own year, month and so on, or the start of one of those."""
    if period is None:
        return False
    hour, week, quarter = time.replace(minute=0, second=0, microsecond=0), time.isocalendar(), (time.month + 2) // 3
    day = hour.replace(hour=0)
    starts = (day.replace(month=month, day=1) for month in (1, 3 * quarter - 2, time.month))
    own: dict[Unit, tuple[Any, ...]] = {
        "date": (time, hour, day, day - timedelta(day.weekday()), *starts),
        "year": (time.year, week.year),
        "quarter": (quarter,),
        "month": (time.month,),
        "week": (week.week,),
        "yearday": (time.timetuple().tm_yday,),
        "day": (time.day,),
        "hour": (time.hour,),
        "minute": (time.minute,),
    }
    return period.value in own[period.unit]
