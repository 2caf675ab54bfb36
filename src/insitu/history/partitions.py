"""A partitioned table as its own history: the earlier partitions that `change` needs, and whether the next is late."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from statistics import median

from insitu.execute import Request
from insitu.execute.one_partition import EarlierPartitions
from insitu.history.baselines import Points, has_enough
from insitu.history.reading import Point
from insitu.history.series import RunKey
from insitu.history.tracked import Tracked, is_unfit, segment_id
from insitu.model import Result, Status
from insitu.model.change import PARTITION_AGE


@dataclass(frozen=True)
class TableHistory:
    partitions: EarlierPartitions
    request: Request
    run_key: RunKey

    @cached_property
    def _keys(self) -> dict[str, RunKey]:
        """By label. If too little is kept of the names for their slices to sort, their places stand for them."""
        keys = {label: RunKey(each, self.request.now) for label, each in self.partitions.slices.items()}
        if any(later < earlier for earlier, later in pairwise(keys.values())):
            return {label: RunKey(f"place {n:06}", self.request.now) for n, label in enumerate(keys)}
        return keys

    def key(self, label: str) -> RunKey:
        return self._keys.get(label, self.run_key)

    def key_to_judge(self, checks: Sequence[Tracked], stored: Mapping[str, Points]) -> RunKey:
        if all(self._store_suffices(check, stored.get(check.name, {})) for check in checks):
            return self.run_key
        return self.key(self.partitions.current or "")

    def _store_suffices(self, check: Tracked, stored: Points) -> bool:
        """Whether it has enough runs and no gap, so that the partitions need not even be listed."""
        points = [point for point in stored.get("", ()) if not point.accepted]
        times = [key.time for key in (self.run_key, *(point.key for point in points)) if key.time]
        steps = {later - earlier for later, earlier in pairwise(times)}
        return self.request.partition is not None and has_enough(check.change, points) and len(steps) == 1

    def fill_in(
        self, checks: Sequence[Tracked], stored: Mapping[str, Points]
    ) -> dict[str, tuple[Points, Result | None]]:
        """By check, its points and, on a whole table, its result in the latest partition. It takes one scan."""
        current, is_whole = self.partitions.current or "", self.request.partition is None
        wanted = {check.name: self._partitions_to_measure(check, stored.get(check.name, {})) for check in checks}
        labels = {label for each in wanted.values() for label in each} | ({current} if is_whole else set())
        found = self.partitions.measure([check.bound for check in checks], labels) if labels else {}
        filled = {}
        for check in checks:
            results = found.get(check.name, {})
            if check.result.kind == "row_count" and check.result.where:  # a partition with no such row is left out
                none = replace(check.result, status=Status.PASSED, metrics={"row_count": 0}, segments=())
                results = dict.fromkeys(labels, none) | results
            measured = {label: results[label] for label in [*wanted[check.name], current] if label in results}
            filled[check.name] = (
                self._stored_and_measured_points(check, stored.get(check.name, {}), measured),
                results.get(current),
            )
        return filled

    def _partitions_to_measure(self, check: Tracked, stored: Points) -> list[str]:
        """A whole table's runs stored none of its partitions' values, only whether each passed."""
        if self._store_suffices(check, stored):
            return []
        change, current = check.change, self.key(self.partitions.current or "")
        points = [point for point in stored.get("", ()) if not point.accepted]
        is_whole, is_enough = self.request.partition is None, has_enough(change, points)
        keys = {label: self.key(label) for label in self.partitions.earlier[-5_000:]}
        if change.same_weekday:
            keys = {label: key for label, key in keys.items() if key.day.weekday() == current.day.weekday()}
        size = 4 * change.last  # so that a fault of some days stands out from what came before it
        if change.auto:
            recent = (key for key in keys.values() if key.time and current.time and (current.time - key.time).days < 28)
            size = min(max(84, sum(1 for _ in recent)), 700)
        labels = list(keys)[-size - sum(bool(point.failed) for point in points) :]
        if is_whole:
            return labels
        known = {point.key.slice for point in points}
        return [x for x in labels if keys[x].slice not in known and not (is_enough and keys[x] < points[-1].key)]

    def _stored_and_measured_points(self, check: Tracked, stored: Points, measured: Mapping[str, Result]) -> Points:
        is_whole = self.request.partition is None
        points = defaultdict(list, {} if is_whole else {segment: list(each) for segment, each in stored.items()})
        verdicts = {
            (segment, point.key.slice): point
            for segment, each in stored.items()
            for point in sorted(each, key=lambda point: point.accepted)
        }
        for label, result in measured.items():
            key = self.key(label)
            for part in (result, *result.segments):
                numbers = {name: Decimal(str(number)) for name, number in check.numbers(part).items()}
                point = Point(key, numbers, failed=True if not is_whole and is_unfit(part) else None)
                if verdict := verdicts.get((segment_id(part), key.slice)):
                    point = replace(verdict, key=key, metrics=numbers)
                if label != self.partitions.current or point.accepted:
                    points[segment_id(part)].append(point)
        return {segment: sorted(each, key=lambda point: point.key, reverse=True) for segment, each in points.items()}

    def is_usually_empty(self, check: Tracked, points: Points) -> bool:
        """Whether a check with `auto` has rows in some partitions, but never at this time of the week."""
        alike = {self.key(label).slice for label in self.partitions.weeks_before}
        with_rows = {point.key.slice for each in points.values() for point in each if _has_rows(check, point)}
        return check.change.auto and len(alike) >= 2 and bool(with_rows) and alike.isdisjoint(with_rows)

    def lateness(self, stored: Points) -> tuple[float, str | None] | None:
        """For how many seconds the next partition has been open, and a finding if a partition is missing."""
        labels = [*self.partitions.earlier[-700:], self.partitions.current or ""]
        starts = sorted({time for label in labels if (time := self.key(label).time)})
        if len(starts) < 8:
            return None
        step = timedelta(seconds=median((later - earlier).total_seconds() for earlier, later in pairwise(starts)))
        age, allowed = (self.request.now - _next_start(starts, step)).total_seconds(), step.total_seconds()
        ages = [(float(p.metrics[PARTITION_AGE]), p) for p in stored.get("", ()) if PARTITION_AGE in p.metrics]
        usual = [age for age, point in ages if not point.failed]
        accepted = [age for age, point in ages if point.accepted]
        if len(usual) >= 7 or accepted:
            allowed = max([median(usual), *accepted[:1]]) + 0.9 * allowed
        latest = self.key(labels[-1]).when
        if age > allowed:
            return age, f"the next partition is late: the latest is still {latest}"
        is_missing = starts[-1] - _next_start(starts[:-1], step) > step / 2
        is_accepted = any(p.accepted and p.key.slice == self.key(labels[-1]).slice for p in stored.get("", ()))
        return age, f"the partition before {latest} is late" if is_missing and not is_accepted else None


def _has_rows(check: Tracked, point: Point) -> bool:
    return check.metric in point.metrics and point.metrics.get("element_count") != 0


def _next_start(starts: Sequence[datetime], step: timedelta) -> datetime:
    """After the longest gap that has lately followed this weekday and hour, since some tables rest at weekends."""
    last, gaps = starts[-1], [(earlier, later - earlier) for earlier, later in pairwise(starts)]
    alike = [gap for start, gap in gaps if (start.weekday(), start.hour) == (last.weekday(), last.hour)]
    return last + max((alike if alike and step <= timedelta(1) else [gap for _, gap in gaps])[-4:])
