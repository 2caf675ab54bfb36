"""Which of the partition columns tell the time, and how. Most values decide, so an odd one changes nothing."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from insitu.partitions.partitioning import Partitioning, Values
from insitu.partitions.time_values import PARTS, TimeValue, Unit, part_named_by, time_value
from insitu.plan.dates import DATE_IN_A_NAME, iso_date
from insitu.plan.identity import digest
from insitu.plan.segments import Key, sort_key

_FINER: dict[Unit, tuple[Unit, ...]] = {  # the first that a table has divides it further
    "year": ("yearday", "week", "month", "day", "quarter"),
    "month": ("day",),
    "yearday": ("hour",),
    "day": ("hour",),
    "hour": ("minute",),
}
_UNIX_TIME = re.compile(r"(?<!\d)1[4-9]\d{8}(\d{3})?(?!\d)")
_YEAR_LAST = re.compile(r"\d\d?[-/. ](\d\d?[-/. ]|[A-Za-z]+[- ])?(19|20)\d\d\b")


@dataclass(frozen=True)
class Calendar:
    names: Sequence[str]  # of all the columns
    units: Mapping[Unit, int]  # the positions of those that make up a partition's date, coarsest first
    counters: Sequence[int]  # with no date, those that count up, as a batch's number does
    read: Callable[[str, Any], TimeValue | None]

    @classmethod
    def of(cls, partitioning: Partitioning, keys: Collection[Key]) -> "Calendar":
        blank = cls([field.name for field in partitioning.fields], {}, (), cache(time_value))
        units = blank._find_units(keys)
        return replace(blank, units=units, counters=() if units else _find_counters(blank.names, keys))

    @property
    def positions(self) -> Sequence[int]:
        """Of the columns that put partitions in order. None do, if that cannot be told."""
        return [*self.units.values(), *self.counters]

    @property
    def by_day(self) -> "Calendar":
        """Without hours, which come late, and weeks, since the last days of a year may be in its first week."""
        return replace(self, units={u: n for u, n in self.units.items() if u not in ("week", "hour", "minute")})

    def start(self, key: Key) -> datetime | None:
        """When a partition begins."""
        found = {unit: self._value(key, n, unit) for unit, n in self.units.items()}
        if not found or None in found.values():
            return None
        month = found.get("month", 3 * found.get("quarter", 1) - 2)
        first: datetime = found.get("date") or datetime(found["year"], month, 1, tzinfo=UTC)
        if "week" in found:
            return first.fromisocalendar(first.year, 1, 1).replace(tzinfo=UTC) + timedelta(weeks=found["week"] - 1)
        day = first + timedelta(found.get("day", found.get("yearday", 1)) - 1)
        if day.year != first.year or (day.month != first.month and found.keys() & {"date", "month"}):
            return None
        return day + timedelta(hours=found.get("hour", 0), minutes=found.get("minute", 0))

    def has_place(self, key: Key) -> bool:
        return bool(self.start(key)) if self.units else all(key[n] is not None for n in self.counters)

    def order(self, key: Key) -> tuple[Any, ...]:
        """What sorts the partitions that have a place."""
        dates = [self._value(key, n, unit) for unit, n in self.units.items()]
        return dates, [_by_numbers(key[n]) for n in self.counters], list(map(_by_numbers, key))

    def others(self, key: Key) -> Values:
        """The values that tell it from other partitions of its time, such as a region. Its own month is not one."""
        start, positions = self.start(key), self.positions if self.has_place(key) else ()
        rest = {n: value for n, value in enumerate(key) if n not in positions}
        return {n: value for n, value in rest.items() if not (start and _holds(self.read(self.names[n], value), start))}

    def slice(self, key: Key) -> str:
        """What history keeps of its time. Text may be a cell's, so only its numbers and a digest are kept."""
        if start := self.start(key):
            finest, n = list(self.units.items())[-1]
            if finest == "date":
                return iso_date(self.names[n], key[n]) or ""
            length = {"year": len("2025"), "quarter": len("2025-01"), "month": len("2025-01")}.get(finest)
            return start.replace(tzinfo=None).isoformat().removesuffix("T00:00:00")[:length]
        label = " ".join(str(key[n]) for n in self.counters) if self.has_place(key) else ""
        if label.isdigit() or not label:
            return label
        numbers = re.findall("[0-9]+", label)  # a long one that is no time could be someone's card or phone
        is_kept = len("".join(numbers)) <= (24 if DATE_IN_A_NAME.search(label) or _UNIX_TIME.search(label) else 6)
        return " ".join([*(f"#{number:0>14}" for number in numbers if is_kept), digest(label)])

    def _value(self, key: Key, position: int, unit: Unit) -> Any:
        found = self.read(self.names[position], key[position])
        return found.value if found and found.unit == unit else None

    def _find_units(self, keys: Collection[Key]) -> dict[Unit, int]:
        """The first date or year, and the columns that divide it further."""
        columns: dict[Unit, int] = {}
        for n, name in enumerate(self.names):
            seen = Counter(found.unit for key in keys if (found := self.read(name, key[n])))
            for unit, count in seen.most_common(1):
                is_new = unit not in columns or (unit == "date" and self._lies_within(keys, n, columns[unit]))
                if is_new and 2 * count >= len(keys):
                    columns[unit] = n
        if {"month", "day"} <= columns.keys():
            columns.pop("week", None)
        unit = "date" if "date" in columns else "year"
        if unit not in columns:
            return {}
        units: dict[Unit, int] = {unit: columns[unit]}
        if unit == "date":
            unit = _precision({self._value(key, columns[unit], unit) for key in keys} - {None})
        while finer := [each for each in _FINER.get(unit, ()) if each in columns]:
            unit = finer[0]
            units[unit] = columns[unit]
        return units

    def _lies_within(self, keys: Collection[Key], finer: int, coarser: int) -> bool:
        """Whether one column is a day or a time within the other's, and not another date of the row."""
        pairs = [(self._value(key, coarser, "date"), self._value(key, finer, "date")) for key in keys]
        within = [(start, time) for start, time in pairs if start and time and _holds(TimeValue("date", start), time)]
        return len(within) >= 0.9 * len(pairs) and any(start < time for start, time in within)


def _precision(dates: Collection[datetime]) -> Unit:
    if any(date.hour or date.minute for date in dates):
        return "minute" if any(date.minute for date in dates) else "hour"
    return "month" if all(date.day == 1 for date in dates) else "day"


def _holds(period: TimeValue | None, time: datetime) -> bool:
    """Whether it is the time's own year, month and so on, or the start of one of those."""
    day, week = time.replace(hour=0, minute=0, second=0, microsecond=0), time.isocalendar()
    quarter = (time.month + 2) // 3
    starts = (day.replace(month=month, day=1) for month in (1, 3 * quarter - 2, time.month))
    own: dict[Unit, tuple[Any, ...]] = {
        "date": (time, time.replace(minute=0, second=0, microsecond=0), day, day - timedelta(day.weekday()), *starts),
        "year": (time.year, week.year),
        "quarter": (quarter,),
        "month": (time.month,),
        "week": (week.week,),
        "yearday": (time.timetuple().tm_yday,),
        "day": (time.day,),
        "hour": (time.hour,),
        "minute": (time.minute,),
    }
    return period is not None and period.value in own[period.unit]


def _find_counters(names: Sequence[str], keys: Collection[Key]) -> Sequence[int]:
    """The only column with numbers, or those that are named as a month and a day are."""

    def mostly(n: int, matches: Callable[[str], Any]) -> bool:
        return 2 * sum(bool(matches(str(key[n]))) for key in keys) >= max(len(keys), 1)

    numbered = [n for n in range(len(names)) if len(names) == 1 or mostly(n, re.compile(r"\d").search)]
    named = sorted((PARTS.index(unit), n) for n in numbered if (unit := part_named_by(names[n])))
    counters = [n for _, n in named] if named and named[0][0] <= PARTS.index("day") else numbered * (len(numbered) == 1)
    return [] if any(mostly(n, _YEAR_LAST.match) for n in counters) else counters


def _by_numbers(value: Any) -> tuple[Any, ...]:
    """So that `b9` comes before `b10`, and NULL before both."""
    numbers = [number.zfill(40) for number in re.findall("[0-9]+", value)] if isinstance(value, str) else []
    return value is not None, numbers, sort_key((value,))
