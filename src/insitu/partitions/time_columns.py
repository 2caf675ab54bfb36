"""Tells what each partition column says of time. Most of its values decide, so an odd one changes nothing."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from insitu.partitions.partitioning import Partitioning
from insitu.partitions.time_values import (
    MONTHS,
    PARTS,
    TimeValue,
    Unit,
    contains,
    has_a_time,
    part_named_by,
    time_value,
)
from insitu.plan.dates import YEAR, iso_date, may_hold_dates
from insitu.plan.segments import Key

_FINER: dict[Unit, tuple[Unit, ...]] = {  # the first of these that a table has divides it further
    "year": ("yearday", "month", "week", "quarter"),
    "month": ("day",),
    "yearday": ("hour",),
    "day": ("hour",),
    "hour": ("minute",),
}
_LATE_WEEK = re.compile(rf"{YEAR}[-_/]?(1[3-9]|[2-4]\d|5[0-3])")
_QUARTER = re.compile(rf"{YEAR}[-_/][1-4]")
_YEAR_LAST = re.compile(rf"(?i)((?<!\d)\d\d?\D+|\b({'|'.join(MONTHS)})[a-z]*\W+){YEAR}(?!\d)")
_YEAR_LAST_IN_A_NUMBER = re.compile(rf"[0-3]?\d[0-3]\d{YEAR}")


class TimeColumns:
    def __init__(self, partitioning: Partitioning, keys: Collection[Key]) -> None:
        self.partitioning, self._keys, self._time_value = partitioning, keys, cache(time_value)
        self._names = [field.name for field in partitioning.fields]

    def read(self, key: Key, position: int) -> TimeValue | None:
        return self._time_value(self._names[position], key[position])

    def value(self, key: Key, position: int, unit: Unit) -> Any:
        found = self.read(key, position)
        return found.value if found and found.unit == unit else None

    def day_units(self) -> dict[Unit, int]:
        """The first date, or a year with its month and day. Finer times come late, and a week may span two years."""
        left_out: set[Unit] = {"week", "hour", "minute"}
        columns = {unit: self._by_unit[unit][0] for unit in self._by_unit.keys() - left_out}
        parts = self._divided("year", columns)
        is_date_first = "date" in columns and ("day" not in parts or columns["date"] < parts["year"])
        return {"date": columns["date"]} if is_date_first else parts

    def finest_units(self) -> dict[Unit, int]:
        """The first date or one within it, or else a year, and the columns that divide that further."""
        columns = {unit: n for unit, (n, *_) in self._by_unit.items()}
        for n in self._by_unit.get("date", ())[1:]:
            columns["date"] = n if self._lies_within(n, columns["date"]) else columns["date"]
        if "date" in columns:
            return self._divided("date", columns)
        units = self._divided("year", columns)
        is_whole = units.keys() & {"day", "yearday"} or not (columns.keys() - units) & {"week", "day"}
        return units if is_whole else {}  # a month's week, or a week's day, gives an order but no date

    def counters(self) -> Sequence[int]:
        """For a table with no date: the only column that counts up, or those named as a month and a day are."""
        values = [{key[n] for key in self._keys} - {None} for n in range(len(self._names))]
        if not values[1:] and not any(map(_has_a_digit, values[0])):
            return [0]  # words, in the order of the alphabet
        numbered = [n for n, each in enumerate(values) if _count_up(each)]
        if any(_mostly([_has_year_last(self._names[n], str(value)) for value in values[n]]) for n in numbered):
            return []
        if not numbered[1:]:
            return numbered
        named = sorted((PARTS.index(unit), n) for n in numbered if (unit := part_named_by(self._names[n])))
        counters = [n for _, n in named]
        # A column before or between these could be a part whose name is not known.
        are_together = sorted(counters) == list(range(numbered[0], numbered[0] + len(counters)))
        return counters if named and named[0][0] <= PARTS.index("day") and are_together else []

    @cached_property
    def _by_unit(self) -> dict[Unit, list[int]]:
        """A partition with no time has no say if it has a NULL, or a marker such as 9999-12-31."""
        positions, found = range(len(self._names)), dict[Unit, list[int]]()
        rows = ((key, [self.read(key, n) for n in positions]) for key in self._keys)
        voting = [row for key, row in rows if any(map(_is_date_or_year, row)) or not any(map(_is_blank, key))]
        for n in positions:
            for unit, count in Counter(each.unit for row in voting if (each := row[n])).most_common(1):
                if 2 * count >= len(voting) and not _only_look_like_months({str(key[n]) for key in self._keys}):
                    found.setdefault(unit, []).append(n)
        for unit in found.keys() - {"date"}:  # `year` comes before `fiscal_year`
            found[unit].sort(key=lambda n: len(self._names[n]))
        return found

    def _divided(self, unit: Unit, columns: Mapping[Unit, int]) -> dict[Unit, int]:
        if unit not in columns:
            return {}
        units = {unit: columns[unit]}
        if unit == "date":
            dates = {self.value(key, columns[unit], unit) for key in self._keys} - {None}
            if any(date.hour or date.minute for date in dates):
                unit = "minute" if any(date.minute for date in dates) else "hour"
            else:
                unit = "month" if "day" in columns and all(date.day == 1 for date in dates) else "day"
        while finer := [each for each in _FINER.get(unit, ()) if each in columns]:
            unit = finer[0]
            units[unit] = columns[unit]
        return units

    def _lies_within(self, finer: int, coarser: int) -> bool:
        """Whether one column is a day or a time within the other's, and not another date of the row."""

        def written(key: Key, n: int) -> str:
            return iso_date(self._names[n], key[n]) or ""

        dated = [key for key in self._keys if written(key, coarser)]
        within = [
            key for key in dated if (time := self.value(key, finer, "date")) and contains(self.read(key, coarser), time)
        ]
        newest = max(written(key, coarser) for key in dated)
        return (
            len(within) >= 0.9 * len(dated)
            and any(written(key, coarser) == newest for key in within)
            and any(written(key, coarser) < written(key, finer) for key in within)
        )


def _mostly(answers: Sequence[Any]) -> bool:
    return 2 * sum(map(bool, answers)) >= max(len(answers), 1)


def _has_a_digit(value: Any) -> bool:
    return bool(re.search(r"\d", str(value)))


def _count_up(values: Collection[Any]) -> bool:
    """Whether they are numbers, texts that differ only in their numbers, or texts that each have a time."""
    texts = [value for value in values if isinstance(value, str) and _has_a_digit(value)]
    are_alike = len({re.sub(r"\d+", "0", text) for text in texts}) <= 1 or all(map(has_a_time, texts))
    return are_alike and _mostly(list(map(_has_a_digit, values)))


def _is_date_or_year(value: TimeValue | None) -> bool:
    return value is not None and value.unit in ("date", "year")


def _only_look_like_months(texts: Collection[str]) -> bool:
    """As weeks such as 2025-09 and quarters such as 2025-3 do."""
    return any(map(_LATE_WEEK.fullmatch, texts)) or all(map(_QUARTER.fullmatch, texts))


def _is_blank(value: Any) -> bool:
    return value is None or str(value).startswith(("9999", "0001-", "0000-"))


def _has_year_last(name: str, text: str) -> bool:
    """As a date such as 03/01/2025 has, whose numbers do not give its order."""
    if text.isdigit():
        return may_hold_dates(name) and bool(_YEAR_LAST_IN_A_NUMBER.fullmatch(text))
    return bool(_YEAR_LAST.search(text)) and not has_a_time(text)
