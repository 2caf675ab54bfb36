"""The range that `change: auto` expects a metric to lie in, from its own earlier values.

    expected = the usual value for this weekday and hour + growth since then + how the last runs stood against that
    range    = expected, give or take the largest of: the usual movement, the sampling noise, and a least change

Each part is a median or leaves out its extremes, so that a few odd days move nothing. The sums are done on a scale on
which a metric's noise is much the same at any level, such as the logarithm of an amount.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise
from statistics import fmean, median
from typing import Literal, NamedTuple, TypeAlias

from insitu.model.change import AUTO_MIN_RUNS

_DEVIATIONS = 3.0  # of the metric's own movement
_SAMPLING_ERRORS = 3.7
_LEAST_CHANGE = 0.16  # of the expected value
_UPWARD = 1.3  # counts have peaks more often than troughs, so their range reaches this much further up
_BURST = 0.045  # where failures come in bursts, a rate must move by up to this much
_FEW = 100  # below this, a count's noise is mostly that of random arrivals
# The Sundays on which clocks change in North America, Europe and Australia, as months and ranges of days.
_CLOCK_CHANGES = (3, 8, 14), (3, 25, 31), (4, 1, 7), (10, 1, 7), (10, 25, 31), (11, 1, 7)

Unit: TypeAlias = Literal["count", "rate", "amount", "signed"]
_Point: TypeAlias = tuple[float, float]  # a time, and a value on the metric's scale

_SCALES: dict[Unit, tuple[Callable[[float], float], Callable[[float], float]]] = {
    "count": (lambda n: 2 * math.asinh(math.sqrt(n / _FEW)), lambda y: _FEW * math.sinh(min(max(y, 0), 99) / 2) ** 2),
    "rate": (lambda p: math.asin(math.sqrt(min(p, 1))), lambda y: math.sin(min(max(y, 0), math.pi / 2)) ** 2),
    "amount": (math.log, lambda y: math.exp(min(y, 700))),
    "signed": (float, float),
}


@dataclass(frozen=True)
class Observation:
    time: float  # in days since Monday 1 January 2001
    value: float
    rows: int | None = None
    failed: bool | None = False  # None if it was never judged
    accepted: bool = False


class Range(NamedTuple):
    low: float
    expected: float
    high: float
    outliers: int = 0  # earlier values that nobody had judged, and that lie outside their own range


@dataclass(frozen=True)
class Forecaster:
    unit: Unit
    step: float  # the usual days from one run to the next, or 0 where runs follow no calendar
    width: float = 1  # multiplies the range
    segments: int = 1  # that are judged together, each of which could raise a false alarm

    def range(self, history: Sequence[Observation], now: Observation) -> Range | None:
        """`history` is oldest first. None while there is too little to go by."""
        if self.unit == "amount" and any(each.value <= 0 for each in history):
            return replace(self, unit="signed").range(history, now)
        learnt = self._values_to_learn_from(history)
        found = _Fit(self, learnt).range(now)
        return found and found._replace(outliers=sum(not each.failed for each in history) - len(learnt))

    def _values_to_learn_from(self, history: Sequence[Observation]) -> list[Observation]:
        """The values that did not fail. Of those never judged, the older half is judged against itself, and each
        later week against all before it."""
        week = max(AUTO_MIN_RUNS, round(7 / self.step)) if self.step else AUTO_MIN_RUNS
        half, learnt, fit, refit_at = max(week, len(history) // 2), list[Observation](), None, 0
        for position, each in enumerate(history):
            if each.accepted:
                learnt, fit, half = self._moved_to(each, learnt), None, 0
            elif each.failed is None:
                if fit is None or position >= refit_at:
                    older = [other for other in history[:half] if not other.failed]
                    fit = _Fit(self, older, follows_level=False) if position < half else _Fit(self, learnt)
                    refit_at = half if position < half else position + week
                if (expected := fit.range(each)) and not expected.low <= each.value <= expected.high:
                    continue
            if not each.failed:
                learnt.append(each)
        return learnt

    def _moved_to(self, accepted: Observation, learnt: list[Observation]) -> list[Observation]:
        """The earlier values at an accepted level, so that their weekly pattern and their spread still serve."""
        found = _Fit(self, learnt).range(accepted)
        if found is None:
            return learnt
        if self.unit in ("count", "amount") and found.expected > 0:
            return [replace(each, value=each.value * accepted.value / found.expected) for each in learnt]
        forward, back = _SCALES[self.unit]
        shift = forward(accepted.value) - forward(found.expected)
        return [replace(each, value=back(forward(each.value) + shift)) for each in learnt]


class _Fit:
    """The growth, the usual value of each season, the recent level and the usual movement of some observations."""

    def __init__(self, settings: Forecaster, learnt: Sequence[Observation], *, follows_level: bool = True) -> None:
        self._settings, self._usual = settings, dict[Hashable, list[float]]()
        if len(learnt) < AUTO_MIN_RUNS:
            return
        points = [(each.time, _SCALES[settings.unit][0](each.value)) for each in learnt]
        self._latest, self._rows = points[-1][0], median(each.rows or 0 for each in learnt)
        self._seasonal = 0 < settings.step < 3.5
        by_season = defaultdict[Hashable, list[_Point]](list)
        for point in points:
            by_season[self._seasons_of(point[0])[0]].append(point)
        pairs, neighbours = [pair for each in by_season.values() for pair in pairwise(each)], list(pairwise(points))
        if len(pairs) < AUTO_MIN_RUNS:
            pairs = neighbours
        elif settings.unit != "count" and settings.step > 0.75 and _large_move(neighbours) < 1.3 * _large_move(pairs):
            self._seasonal, pairs = False, neighbours  # the weekday tells nothing
        self._growth_rate = _growth_rate(pairs)
        if pairs is neighbours:  # their slopes are mostly noise, so points that lie far apart must agree
            distant = list(zip(points, points[len(points) // 2 :], strict=False))
            self._growth_rate = median([0, self._growth_rate, median(_slopes_of_pairs(distant) or [0])])
        self._moves = defaultdict[Hashable, list[float]](list)  # by wider season, since weekends may be noisier
        for (t0, y0), (t1, y1) in pairs:
            self._moves[self._seasons_of(t1)[-1]].append(abs(y1 - y0 - self._growth_rate * (t1 - t0)))
        self._robust_deviation = _robust_deviation([move for moves in self._moves.values() for move in moves])
        values = defaultdict[Hashable, list[float]](list)
        for time, y in points:
            for season in self._seasons_of(time):
                values[season].append(y - self._growth_rate * (time - self._latest))
        self._last_values = {season: each[-1] for season, each in values.items()}
        for time, _ in points:
            same, *similar = self._seasons_of(time)
            if same not in self._usual:
                self._usual[same] = [median(values[same][-6:] if self._seasonal else values[same])]
                for season in similar:
                    self._usual[season] = self._usual.get(season) or [median(values[season])]
                    self._usual[same] += self._usual[season] * (len(values[same]) < 3)  # too few to trust alone
        recent = points[-21:] if settings.unit == "rate" else points[-7:]  # a few bad days must not move a rate
        self._level = median(y - self._usual_at(time)[0] for time, y in recent) if follows_level else 0

    def range(self, now: Observation) -> Range | None:
        if not self._usual or not (usual := self._usual_at(now.time)):
            return None
        unit, width, back = self._settings.unit, self._settings.width, _SCALES[self._settings.unit][1]
        if 0 < self._settings.step < 0.06:
            usual += self._after_a_clock_change(now.time, usual)
        centres = [*(y + self._level for y in usual), usual[0]]  # a return to the longer run's level is no surprise
        expected = back(centres[0])
        spread, noise = self._spread_and_noise(now, expected)
        more = math.log(self._settings.segments) / 2
        margin = width * max((_DEVIATIONS + more) * spread, (_SAMPLING_ERRORS + 0.7 * more) * noise)
        least = width * _LEAST_CHANGE * abs(min(expected, 1 - expected) if unit == "rate" else expected)
        upward = _UPWARD if unit == "count" else 1
        low = min(back(min(centres) - margin), expected - least)
        high = max(back(max(centres) + upward * margin), expected + upward * least / (1 - _LEAST_CHANGE))
        if unit == "rate":
            bursts = 14 * math.sqrt(max(0, spread**2 - 1.7 * noise**2))  # movement that chance does not explain
            low = min(low, max(back(centres[0] - width * bursts), expected - width * _BURST))
            high = max(high, min(back(centres[0] + width * bursts), expected + width * _BURST))
        return Range(round(low), round(expected), round(high)) if unit == "count" else Range(low, expected, high)

    def _after_a_clock_change(self, time: float, usual: list[float]) -> list[float]:
        """A pattern may have moved by an hour. After the first week, last week's value tells whether it did."""
        if (weeks := _weeks_since_clocks_changed(time)) is None:
            return []
        nearby = self._usual_at(time - 1 / 24) + self._usual_at(time + 1 / 24)
        if weeks == 0 or (last := self._last_values.get(self._seasons_of(time)[0])) is None:
            return nearby
        return [median([min(usual + nearby), last + self._growth_rate * (time - self._latest), max(usual + nearby)])]

    def _spread_and_noise(self, now: Observation, expected: float) -> tuple[float, float]:
        """The standard deviation of the metric's own movement, and that of sampling."""
        unit, step, spread = self._settings.unit, self._settings.step, self._robust_deviation
        if len(alike := self._moves[self._seasons_of(now.time)[-1]]) >= 6:
            excess = _robust_deviation(alike) - spread  # of a few moves, a large one may be chance
            spread += excess * (len(alike) / (len(alike) + 8) if excess > 0 else 0.5)
        if step:  # the level may have drifted since a value was last learnt
            spread *= math.sqrt(1 + min(max(0, now.time - self._latest) / max(step, 1) / 28, 1))
        if unit == "count":
            noise = 1 / math.sqrt(_FEW + expected)
            if expected >= 5:  # rows that do not arrive at random show less noise than that
                noise = min(noise, max(noise / 2, 2 * spread))
            return spread, noise
        if not now.rows:
            return spread, 0
        noise = {"rate": 0.55, "amount": 0.42, "signed": 0}[unit] / math.sqrt(now.rows)
        return spread * math.sqrt(max(1, self._rows / now.rows)), noise

    def _seasons_of(self, time: float) -> list[Hashable]:
        """Its own, such as Mondays at 9, and then a wider one, such as workdays at 9."""
        weekday, hour = divmod(int(time * 24 + 1e-6) % 168, 24)
        hour *= self._settings.step < 0.75
        return [(weekday, hour), ("weekend" if weekday > 4 else "workday", hour)] if self._seasonal else [None]

    def _usual_at(self, time: float) -> list[float]:
        usual = next((self._usual[season] for season in self._seasons_of(time) if season in self._usual), [])
        return [y + self._growth_rate * (time - self._latest) for y in usual]


def _weeks_since_clocks_changed(time: float) -> int | None:
    """None after four, by when the usual values have followed."""
    for weeks in range(5):
        sunday = date(2001, 1, 1) + timedelta((time + 1) // 7 * 7 - 1 - 7 * weeks)
        if any(sunday.month == month and first <= sunday.day <= last for month, first, last in _CLOCK_CHANGES):
            return weeks
    return None


def _large_move(pairs: Sequence[tuple[_Point, _Point]]) -> float:
    return sorted(abs(y1 - y0) for (_, y0), (_, y1) in pairs)[len(pairs) * 4 // 5]


def _slopes_of_pairs(pairs: Sequence[tuple[_Point, _Point]]) -> list[float]:
    return [(y1 - y0) / (t1 - t0) for (t0, y0), (t1, y1) in pairs if t1 > t0]


def _growth_rate(pairs: Sequence[tuple[_Point, _Point]]) -> float:
    """The median slope, if clearly more slopes go one way than the other."""
    slopes = _slopes_of_pairs(pairs)
    balance = sum((slope > 0) - (slope < 0) for slope in slopes)
    return median(slopes) if abs(balance) > 2 * math.sqrt(len(slopes)) else 0


def _robust_deviation(moves: list[float]) -> float:
    """A standard deviation from the moves between like runs, without the largest tenth, and wider if they are few."""
    moves.sort()
    deviation = min(fmean(moves[: len(moves) * 9 // 10 + 1]) / 0.93, 2 * median(moves) / 0.95)
    return deviation * (1 + 4 / len(moves))
