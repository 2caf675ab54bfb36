"""Which of a table's partition columns tell the time, and what each partition's time then is."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from insitu.partitions.partitioning import Partitioning, Values
from insitu.partitions.time_columns import TimeColumns
from insitu.partitions.time_values import Unit, contains, has_a_time
from insitu.plan.dates import iso_date
from insitu.plan.identity import digest
from insitu.plan.segments import Key, sort_key


@dataclass(frozen=True)
class Calendar:
    columns: TimeColumns
    units: Mapping[Unit, int]  # the positions of the columns that make up a partition's date, coarsest first
    counters: Sequence[int] = ()  # with no date, of those that count up, as a batch's number does
    implied: Collection[int] = ()  # of those that follow from the date, as its own month does
    _starts: dict[Key, datetime | None] = field(default_factory=dict)

    @classmethod
    def of(cls, partitioning: Partitioning, keys: Collection[Key]) -> "Calendar":
        columns = TimeColumns(partitioning, keys)
        if not (units := columns.finest_units()):
            return cls(columns, {}, columns.counters())
        calendar = cls(columns, units)
        rest = [n for n in range(len(partitioning.fields)) if n not in calendar.positions]
        starts = {key: start for key in keys if (start := calendar.start(key))} if rest else {}
        agreeing = {n: sum(contains(columns.read(key, n), start) for key, start in starts.items()) for n in rest}
        return replace(calendar, implied=[n for n, count in agreeing.items() if count >= 0.9 * len(starts)])

    @classmethod
    def by_day(cls, partitioning: Partitioning, keys: Collection[Key]) -> "Calendar":
        columns = TimeColumns(partitioning, keys)
        return cls(columns, columns.day_units())

    @property
    def positions(self) -> Sequence[int]:
        """Of the columns that put partitions in order. None do, if that cannot be told."""
        return [*self.units.values(), *self.counters]

    def start(self, key: Key) -> datetime | None:
        """When a partition begins. Many share a date, and ordering asks for each several times."""
        time = tuple(key[n] for n in self.units.values())
        if time not in self._starts:
            self._starts[time] = self._find_start(key)
        return self._starts[time]

    def _find_start(self, key: Key) -> datetime | None:
        found = {unit: self.columns.value(key, n, unit) for unit, n in self.units.items()}
        if not found or None in found.values():
            return None
        month = found.get("month", 3 * found.get("quarter", 1) - 2)
        first: datetime = found.get("date") or datetime(found["year"], month, 1, tzinfo=UTC)
        if "week" in found:
            return datetime.fromisocalendar(first.year, 1, 1).replace(tzinfo=UTC) + timedelta(weeks=found["week"] - 1)
        day = first + timedelta(found.get("day", found.get("yearday", 1)) - 1)
        if day.year != first.year or (day.month != first.month and found.keys() & {"date", "month"}):
            return None
        return day + timedelta(hours=found.get("hour", 0), minutes=found.get("minute", 0))

    def has_place(self, key: Key) -> bool:
        return bool(self.start(key)) if self.units else all(key[n] is not None for n in self.counters)

    def order(self, key: Key) -> tuple[Any, ...]:
        """What sorts the partitions that have a place."""
        dates = [self.columns.value(key, n, unit) for unit, n in self.units.items()]
        return dates, [_by_numbers(key[n]) for n in self.counters], list(map(_naturally, key))

    def others(self, key: Key) -> Values:
        """The values that tell it from other partitions of its time, such as a region."""
        of_time = (*self.positions, *self.implied) if self.has_place(key) else ()
        return {n: value for n, value in enumerate(key) if n not in of_time}

    def slice(self, key: Key) -> str:
        """What history keeps of its time. Text may be a cell's, so only its numbers and a digest are kept."""
        partitioning = self.columns.partitioning
        if start := self.start(key):
            finest, n = list(self.units.items())[-1]
            if finest == "date":
                return iso_date(partitioning.fields[n].name, key[n]) or ""
            length = {"year": len("2025"), "quarter": len("2025-01"), "month": len("2025-01")}.get(finest)
            return start.replace(tzinfo=None).isoformat().removesuffix("T00:00:00")[:length]
        label = partitioning.label({n: key[n] for n in self.counters}) if self.has_place(key) else ""
        if label.isdigit() or not label:
            return label
        numbers = re.findall("[0-9]+", label)  # a long one that is no time could be someone's card or phone
        is_kept = len("".join(numbers)) <= (24 if self.counters[1:] or has_a_time(label) else 6)
        return " ".join([*(f"#{number:0>14}" for number in numbers if is_kept), digest(label)])


def _by_numbers(value: Any) -> tuple[Any, ...]:
    """So that `manual_20250102` comes after `scheduled_20250101`, and a word with no number before both."""
    numbers = [number.zfill(40) for number in re.findall("[0-9]+", value)] if isinstance(value, str) else []
    return numbers, sort_key((value,))


def _naturally(value: Any) -> tuple[Any, ...]:
    """So that `b9` comes before `b10`, and NULL before both."""
    padded = re.sub("[0-9]+", lambda number: number[0].zfill(40), value) if isinstance(value, str) else value
    return value is not None, sort_key((padded,))
