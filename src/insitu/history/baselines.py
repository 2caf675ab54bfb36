"""The earlier values that a check is held against."""

from collections.abc import Callable, Hashable, Sequence
from datetime import date, timedelta
from fractions import Fraction
from typing import TypeAlias

from sqlalchemy import Connection

from insitu.history.reading import Numbers, StoredRun, numbers_of
from insitu.history.series import RunKey
from insitu.model.change import UNMET, Change

Values: TypeAlias = list[dict[str, Fraction]]  # for each earlier run, latest first, the metric by segment

_PAGE = 32
_RETRIES = timedelta(hours=12)


class Baselines:
    """Reads the runs before `place` a page at a time, for all checks at once, and only as far back as is needed."""

    def __init__(self, connection: Connection, place: RunKey, earlier: Sequence[StoredRun], definitions: set[str]):
        self._connection, self._place, self._definitions = connection, place, definitions
        self._numbers: dict[int, Numbers] = {}
        self._slices = [run for run in earlier if run.place.slice != place.slice]
        self._repeats = [run for run in earlier if run.place.slice == place.slice]

    def values(self, definition: str, metric: str, change: Change) -> Values:
        """Each slice counts once, however often it was run, and a run is never held against an attempt of its own."""
        key, here = (definition, metric), self._place
        if not here.slice:
            return self._latest(self._repeats, key, change, lambda place: place.as_of, lambda place: place.day)
        values = self._latest(self._slices, key, change, lambda place: place.slice, lambda place: place.day)
        if len(values) >= change.runs_needed:
            return values

        def run_day(place: RunKey) -> Hashable:
            return place.as_of.date()

        # The dates may be a fixed part of the filter, as in `created >= '2020-01-01'`. Then each day's run counts.
        return max(values, self._latest(self._repeats, key, change, run_day, lambda place: place.as_of), key=len)

    def _latest(
        self,
        runs: Sequence[StoredRun],
        key: tuple[str, str],
        change: Change,
        occasion: Callable[[RunKey], Hashable],
        day: Callable[[RunKey], date],
    ) -> Values:
        here, found = self._place, dict[Hashable, dict[str, Fraction]]()
        runs = [run for run in runs if not change.same_weekday or day(run.place).weekday() == day(here).weekday()]
        for position, run in enumerate(runs):
            if run.run not in self._numbers:
                page = runs[position : position + _PAGE]
                numbers = numbers_of(self._connection, page, self._definitions)
                self._numbers.update(zip((each.run for each in page), numbers, strict=True))
            own, counts_as = self._numbers[run.run], occasion(run.place)
            if not here.slice and (key[0], UNMET) in own:  # or retries would make a bad batch its own baseline
                counts_as = occasion(here) if here.as_of - run.place.as_of < _RETRIES else run.place.as_of.date()
            if counts_as != occasion(here) and key in own:
                found.setdefault(counts_as, own[key])
            if len(found) == change.last:
                break
        return list(found.values())
