"""Puts a table's partitions in order of time, which decides the latest one and those that it is compared with."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise
from statistics import median

from insitu.model import CheckError, SuiteError
from insitu.partitions.calendar import Calendar
from insitu.partitions.partitioning import Partitioning
from insitu.plan.segments import Key

_ZONES_AHEAD = timedelta(days=1)  # a local date may be this far ahead of UTC's
_STRAY_GAP = 3  # usual steps, as from a Friday to a Monday
_WEEK = timedelta(weeks=1)


@dataclass(frozen=True)
class Timeline:
    """Periods of time, oldest first. A period is one partition, or all those that differ in something else."""

    calendar: Calendar
    partitioning: Partitioning  # whose keys name the periods
    positions: Sequence[int]  # of its columns among the table's
    sizes: dict[Key, int]
    last_partitions: Mapping[Key, Key]  # of each period

    @classmethod
    def of(cls, partitioning: Partitioning, sizes: Mapping[Key, int], now: datetime, up_to: str | None) -> "Timeline":
        """That of the whole table, or else the partition `up_to` and those before it that differ only in time."""
        calendar = Calendar.of(partitioning, sizes)
        if sizes and not calendar.positions:
            raise CheckError(
                f"the order of the partitions cannot be told from {partitioning.name}: "
                "partition by a date, such as 2025-03-01, or by one number that counts up"
            )
        keys = sorted(filter(calendar.has_place, sizes), key=calendar.order)
        if up_to is None:
            keys, positions = _without_strays(calendar, keys, now), sorted(calendar.positions)
        else:
            last = next((key for key in keys if partitioning.label(key) == up_to), None)
            keys, positions = _like(calendar, keys, last) if last else [], list(range(len(partitioning.fields)))
        totals = Counter[Key]()
        for key in keys:
            totals[_pick(key, positions)] += sizes[key]
        by_time = replace(partitioning, fields=_pick(partitioning.fields, positions))
        return cls(calendar, by_time, positions, dict(totals), {_pick(key, positions): key for key in keys})

    @cached_property
    def starts(self) -> dict[Key, datetime | None]:
        return {period: self.calendar.start(key) for period, key in self.last_partitions.items()}

    def period_of(self, partition: Key) -> Key:
        return _pick(partition, self.positions)

    def at_this_time_of_week(self, period: Key) -> list[Key]:
        """The periods that began a whole number of weeks before this one. A month has no time of the week."""
        if (end := self.starts[period]) is None or _usual_step(self.starts.values()) > _WEEK:
            return []
        return [key for key, start in self.starts.items() if start and start < end and not (end - start) % _WEEK]


def latest_partition(partitioning: Partitioning, sizes: Mapping[Key, int], now: datetime) -> Key:
    """The last of the latest period's partitions, with no NULL if it can be. All NULL if none has a time."""
    try:
        last_partitions = Timeline.of(partitioning, sizes, now, None).last_partitions
    except CheckError as error:
        raise SuiteError(f"no partition is the latest, since {error}") from None
    return next(reversed(list(last_partitions.values())), (None,) * len(partitioning.fields))


def is_ahead(start: datetime, now: datetime) -> bool:
    return start > now + _ZONES_AHEAD


def _like(calendar: Calendar, keys: Sequence[Key], last: Key) -> list[Key]:
    """It and the earlier partitions with the same other values, except any that is new each time, as an id is."""
    times = {key: _pick(key, calendar.positions) for key in keys}

    def is_new_each_time(n: int) -> bool:
        pairs = {(times[key], key[n]) for key in keys}
        return len(pairs) > 2 and min(len(set(each)) for each in zip(*pairs, strict=True)) > 0.75 * len(pairs)

    ignored = {n for n in range(len(last)) if n not in calendar.positions and is_new_each_time(n)}
    others = {key: {n: value for n, value in calendar.others(key).items() if n not in ignored} for key in keys}
    earlier = (key for key in keys[: keys.index(last)] if times[key] != times[last])
    return [*(key for key in earlier if others[key] == others[last]), last]


def _pick(values: Key, positions: Sequence[int]) -> Key:
    return tuple(values[position] for position in positions)


def _without_strays(calendar: Calendar, keys: list[Key], now: datetime) -> list[Key]:
    """Without those that would be the latest for good, as one with a mistyped year would."""
    starts = {key: start for key in keys if (start := calendar.start(key))}
    longest, steps = _STRAY_GAP * _usual_step(starts.values()), pairwise(starts.values())
    end = next((earlier for earlier, later in steps if later - earlier > longest and is_ahead(later, now)), None)
    return [key for key in keys if end is None or starts[key] <= end]


def _usual_step(starts: Collection[datetime | None]) -> timedelta:
    steps = pairwise(sorted({*filter(None, starts)}))
    return timedelta(seconds=median([(later - earlier).total_seconds() for earlier, later in steps] or [0]))
