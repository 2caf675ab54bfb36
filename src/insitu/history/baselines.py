"""Picks the earlier values that a check is compared with."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeAlias

from sqlalchemy import select

from insitu.history.layout import metrics, results, runs
from insitu.history.reading import Point, SeriesReader, StoredRun
from insitu.history.series import RunKey
from insitu.history.tracked import RUN_COUNT, Tracked
from insitu.model.change import Change

Points: TypeAlias = dict[str, list[Point]]  # by segment, latest first. The whole check's are under "".

_PAGE = 32
_ONE_SITTING = timedelta(hours=6)  # in which many series may start together, as one for each region does


@dataclass(frozen=True)
class Baselines:
    reader: SeriesReader
    suite: str
    series_id: str
    key: RunKey
    earlier: Sequence[StoredRun]

    def points(self, check: Tracked, change: Change) -> Points:
        """Each slice counts once, by its latest run, and a run is never compared with another attempt at its slice."""
        key = self.key
        attempts = [run for run in self.earlier if run.key.slice == key.slice]
        if key.slice:
            points = self._latest(self.earlier, check, change, lambda key: key.slice or key.as_of)
            if len(points[""]) < change.runs_needed:
                # The dates may be a fixed part of the filter, as in `created >= '2020-01-01'`. Then each day counts.
                daily = self._latest(attempts, check, change, lambda key: key.as_of.date())
                points = max(points, daily, key=lambda points: len(points[""]))
        else:
            points = self._latest(attempts, check, change, lambda key: key.as_of)
        for segment, point in self.reader.accepted(check.definition):
            if point.key <= key or point.key.slice == key.slice != "":
                points[segment] = sorted([point, *points[segment]], key=lambda point: point.key, reverse=True)
        return points

    def _latest(
        self, stored: Sequence[StoredRun], check: Tracked, change: Change, occasion: Callable[[RunKey], Hashable]
    ) -> Points:
        """One point for each occasion before this run's, read a page at a time until enough of them have passed."""
        points, seen, passed = defaultdict[str, list[Point]](list), {occasion(self.key)}, 0
        if change.same_weekday:
            stored = [run for run in stored if run.key.day.weekday() == self.key.day.weekday()]
        for start in range(0, len(stored), _PAGE):
            for by_segment in self.reader.points(stored[start : start + _PAGE], check.definition, check.result.name):
                if "" in by_segment and occasion(by_segment[""].key) not in seen:
                    seen.add(occasion(by_segment[""].key))
                    for segment, point in by_segment.items():
                        points[segment].append(point)
                    passed += not by_segment[""].failed
                    if passed == change.last:
                        return points
        return points

    def keeps_restarting(self, check: Tracked) -> bool:
        """Whether the check's last runs, over more than one sitting, each began a history that none continued."""
        of_result = (metrics.c.run == results.c.run) & (metrics.c.step == results.c.step)
        query = (
            select(runs.c.series_id, results.c.definition, runs.c.as_of, metrics.c.value)
            .join(results, results.c.run == runs.c.run)
            .outerjoin(metrics, of_result & (metrics.c.segment == "") & (metrics.c.metric == RUN_COUNT))
            .where(runs.c.suite == self.suite, results.c.name == check.result.name, runs.c.aborted.is_(None))
            .order_by(runs.c.run.desc())
        )
        begun = {(self.series_id, check.definition)}
        for series_id, definition, as_of, run_count in self.reader.connection.execute(query.limit(1_000)).all():
            if run_count != 0 or (series_id, definition) in begun:
                return False
            begun.add((series_id, definition))
            if len(begun) > 3 and self.key.as_of - as_of > _ONE_SITTING:
                return True
        return False
