"""Puts a table's partitions in order of time, which decides the latest one and those that it is compared with."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from statistics import median

from insitu.partitions.partitioning import Partitioning
from insitu.plan.dates import date_part, is_hour, iso_date
from insitu.plan.segments import Key, sort_key

_ZONES_AHEAD = timedelta(days=1)  # a local date may be this far ahead of UTC's
_STRAY_GAP = 3  # usual steps, as from a Friday to a Monday
_WEEK = timedelta(weeks=1)


@dataclass(frozen=True)
class Timeline:
    """Periods of time, oldest first. A period is one partition, or all those that differ in something else."""

    partitioning: Partitioning  # whose keys name the periods
    positions: Sequence[int]  # of its columns among the table's
    sizes: dict[Key, int]
    starts: Mapping[Key, datetime | None]

    @classmethod
    def of(cls, partitioning: Partitioning, sizes: Mapping[Key, int], now: datetime, up_to: str | None) -> "Timeline":
        """That of the whole table, or else the partition `up_to` and those before it that differ only in time."""
        times = _time_positions(partitioning, sizes)
        if up_to is not None:
            return cls._ending_with(partitioning, sizes, times, up_to)
        by_time, totals = _with_only(partitioning, times), Counter[Key]()
        for key, size in sizes.items():
            totals[_pick(key, times)] += size
        starts = _without_strays(_in_order({period: start_of(by_time, period) for period in totals}), now)
        return cls(by_time, times, {period: totals[period] for period in starts}, starts)

    @classmethod
    def _ending_with(
        cls, partitioning: Partitioning, sizes: Mapping[Key, int], times: Sequence[int], label: str
    ) -> "Timeline":
        positions, by_time = range(len(partitioning.fields)), _with_only(partitioning, times)
        last = next((key for key in sizes if partitioning.label(key) == label), None)
        if last is None or None in last:
            return cls(partitioning, positions, {}, {})
        others = [position for position in positions if position not in times]
        alike = (key for key in sizes if _pick(key, others) == _pick(last, others))
        starts = _in_order({key: start_of(by_time, _pick(key, times)) for key in alike})
        keys = list(starts)[: list(starts).index(last) + 1]
        return cls(partitioning, positions, {key: sizes[key] for key in keys}, starts)

    def period_of(self, partition: Key) -> Key:
        return _pick(partition, self.positions)

    def at_this_time_of_week(self, period: Key) -> list[Key]:
        """The periods that began a whole number of weeks before this one. A month has no time of the week."""
        if (end := self.starts[period]) is None or _usual_step(self.starts) > _WEEK:
            return []
        return [key for key, start in self.starts.items() if start and start < end and not (end - start) % _WEEK]


def latest_partition(partitioning: Partitioning, sizes: Mapping[Key, int], now: datetime) -> Key:
    """The last of the latest period's partitions, with no NULL if it can be. All NULL if none has a time."""
    timeline = Timeline.of(partitioning, sizes, now, None)
    period = next(reversed(timeline.sizes), None)
    keys = [key for key in sizes if timeline.period_of(key) == period]
    return max(keys, key=lambda key: (None not in key, _natural_order(key)), default=(None,) * len(partitioning.fields))


def start_of(by_time: Partitioning, period: Key) -> datetime | None:
    """When it begins, to the hour. Of a month and its day, or a day and a time in it, the finer one is the later."""
    named = list(enumerate(zip((field.name for field in by_time.fields), period, strict=True)))
    dates = [{n: value} for n, (name, value) in named if iso_date(name, value)] or [by_time.dates(period)]
    hour = next((float(value) for _, (name, value) in named if is_hour(name, value)), None)
    start = max(filter(None, map(by_time.start, dates)), default=None)
    return start if start is None or hour is None or start.hour else start + timedelta(hours=hour)


def is_ahead(start: datetime, now: datetime) -> bool:
    return start > now + _ZONES_AHEAD


def _time_positions(partitioning: Partitioning, keys: Collection[Key]) -> list[int]:
    """The first date, and any coarser or finer form of it. With no date, every column.

    Only the data tells a date's `year` from a `model_year`, or its month from another date of the row.
    """
    if len(partitioning.fields) == 1:
        return [0]
    dates = {key: found for key in keys if (found := partitioning.dates(key))}
    first = min(map(sorted, dates.values()), default=None)
    starts = {
        key: start for key, each in dates.items() if sorted(each) == first and (start := partitioning.start(each))
    }
    if not (first and starts):
        return list(range(len(partitioning.fields)))
    is_by_month = all(start.day == 1 for start in starts.values())

    def tells_time(n: int, name: str) -> bool:
        pairs = {(start, key[n]) for key, start in starts.items()}
        known = {value for _, value in pairs if value is not None}
        if known and all(is_hour(name, value) for value in known):
            return True
        if known and all(date_part(name, value) for value in known):
            is_finer = is_by_month and date_part(name) != "year"
            return is_finer or (len(pairs) == len({*starts.values()}) and all(value is not None for _, value in pairs))
        others = ((start, iso_date(name, value) and partitioning.start({n: value})) for start, value in pairs)
        return all(other and _begins_a_period_with(*sorted((start, other))) for start, other in others)

    return [n for n, field in enumerate(partitioning.fields) if n in first or tells_time(n, field.name)]


def _begins_a_period_with(start: datetime, later: datetime) -> bool:
    """Whether it is the start of the later time's day, week, month or year."""
    day = later.replace(hour=0, minute=0, second=0, microsecond=0)
    return start in (later, day, day - timedelta(day.weekday()), day.replace(day=1), day.replace(month=1, day=1))


def _with_only(partitioning: Partitioning, positions: Sequence[int]) -> Partitioning:
    return replace(partitioning, fields=_pick(partitioning.fields, positions))


def _pick(values: Key, positions: Sequence[int]) -> Key:
    return tuple(values[position] for position in positions)


def _in_order(starts: Mapping[Key, datetime | None]) -> dict[Key, datetime | None]:
    """Those with no date come first, and one with a NULL has no place."""
    keys = (key for key in starts if None not in key)
    order = sorted(keys, key=lambda key: (starts[key] or datetime.min.replace(tzinfo=UTC), _natural_order(key)))
    return {key: starts[key] for key in order}


def _without_strays(starts: Mapping[Key, datetime | None], now: datetime) -> Mapping[Key, datetime | None]:
    """Without those that would be the latest for good: a date such as 9999-12-31, or a mistyped year."""
    longest, steps = _STRAY_GAP * _usual_step(starts), pairwise(filter(None, starts.values()))
    end = next((earlier for earlier, later in steps if later - earlier > longest and is_ahead(later, now)), None)
    return {key: start for key, start in starts.items() if start and (end is None or start <= end)} or starts


def _usual_step(starts: Mapping[Key, datetime | None]) -> timedelta:
    steps = pairwise(sorted({*filter(None, starts.values())}))
    return timedelta(seconds=median([(later - earlier).total_seconds() for earlier, later in steps] or [0]))


def _natural_order(key: Key) -> list[tuple[int, object]]:
    """So that `b9` comes before `b10`."""
    return sort_key(
        tuple(re.sub(r"\d+", lambda run: run[0].zfill(40), each) if isinstance(each, str) else each for each in key)
    )
