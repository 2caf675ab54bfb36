"""Puts a table's partitions in order of time, which decides the latest one and those that it is compared with."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from statistics import median

from insitu.partitions.partitioning import Partitioning
from insitu.plan.segments import Key, sort_key

_ZONES_AHEAD = timedelta(days=1)  # a local date may be this far ahead of UTC's
_STRAY_GAP = 10  # usual steps


@dataclass(frozen=True)
class Timeline:
    """Periods of time, oldest first. A period is one partition, or all those that differ in something else."""

    partitioning: Partitioning  # whose keys name the periods
    members: dict[Key, list[Key]]  # each period's partitions
    sizes: dict[Key, int]

    @classmethod
    def of(cls, partitioning: Partitioning, sizes: Mapping[Key, int], now: datetime, up_to: str | None) -> "Timeline":
        """That of the whole table, or else the partition `up_to` and those before it that differ only in time."""
        if up_to is not None:
            return cls._ending_with(partitioning, sizes, up_to)
        times = next(filter(None, map(partitioning.time_positions, sizes)), range(len(partitioning.fields)))
        by_time = replace(partitioning, fields=tuple(partitioning.fields[position] for position in times))
        members = defaultdict[Key, list[Key]](list)
        for key in sizes:
            members[tuple(key[position] for position in times)].append(key)
        members_in_order = {period: members[period] for period in until_latest(by_time, members, now)}
        totals = {period: sum(map(sizes.__getitem__, keys)) for period, keys in members_in_order.items()}
        return cls(by_time, members_in_order, totals)

    @classmethod
    def _ending_with(cls, partitioning: Partitioning, sizes: Mapping[Key, int], label: str) -> "Timeline":
        last = next((key for key in sizes if partitioning.label(dict(enumerate(key))) == label), None)
        if last is None or None in last:
            return cls(partitioning, {}, {})
        times = partitioning.time_positions(last)
        others = [position for position in range(len(last)) if times and position not in times]
        keys = list(_in_order(partitioning, [key for key in sizes if all(key[n] == last[n] for n in others)]))
        keys = keys[: keys.index(last) + 1]
        return cls(partitioning, {key: [key] for key in keys}, {key: sizes[key] for key in keys})

    def at_this_time_of_week(self, period: Key) -> list[Key]:
        """The periods that began a whole number of weeks before this one."""
        starts = {key: self.partitioning.start_of(key) for key in self.sizes}
        end, week = starts[period], timedelta(weeks=1)
        return [key for key, start in starts.items() if start and end and start < end and not (end - start) % week]


def until_latest(partitioning: Partitioning, keys: Collection[Key], now: datetime) -> list[Key]:
    """In order, without those that would be the latest for good: a date such as 9999-12-31, or a mistyped year."""
    starts = _in_order(partitioning, keys)
    steps = [(earlier, later - earlier) for earlier, later in pairwise(sorted({*filter(None, starts.values())}))]
    longest = _STRAY_GAP * timedelta(seconds=median([step.total_seconds() for _, step in steps] or [0]))
    end = next((start for start, step in steps if step > longest and is_ahead(start + step, now)), None)
    dated = [key for key, start in starts.items() if start and (end is None or start <= end)]
    return dated or list(starts)


def is_ahead(start: datetime, now: datetime) -> bool:
    return start > now + _ZONES_AHEAD


def _in_order(partitioning: Partitioning, keys: Collection[Key]) -> dict[Key, datetime | None]:
    """Each with its start. Those with no date come first, and one with a NULL has no place."""
    starts = {key: partitioning.start_of(key) for key in keys if None not in key}
    order = sorted(starts, key=lambda key: (starts[key] or datetime.min.replace(tzinfo=UTC), _natural_order(key)))
    return {key: starts[key] for key in order}


def _natural_order(key: Key) -> list[tuple[int, object]]:
    """So that `b9` comes before `b10`."""
    return sort_key(
        tuple(re.sub(r"\d+", lambda run: run[0].zfill(40), each) if isinstance(each, str) else each for each in key)
    )
