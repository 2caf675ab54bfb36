"""A check's trend as shapes in a box whose origin is at the top left."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from insitu.model.history import CheckSnapshot
from insitu.report import history, outcomes, words

_GAP = 1.6  # times the usual wait between runs, beyond which one is taken to be missing


@dataclass(frozen=True)
class Point:
    x: float
    y: float | None  # None if the run has no value
    expected: tuple[float, float] | None  # the top and the bottom of the range
    run: CheckSnapshot

    @property
    def outcome(self) -> str:
        return outcomes.outcome(self.run)

    @property
    def text(self) -> str:
        """The day, the value, the expected range and the outcome."""
        run = self.run
        low, high = history.number(run.low, run.metric), history.number(run.high, run.metric)
        expected = f"{low} to {high}" if low and high else f"at least {low}" if low else high and f"at most {high}"
        value = history.number(run.value, run.metric, [bound for bound in (run.low, run.high) if bound is not None])
        parts = value, expected and f"expected {expected}", history.state(run)
        return f"{run.when}: {', '.join(filter(None, parts))}"


@dataclass(frozen=True)
class Chart:
    title: str
    points: list[Point]
    lines: list[list[Point]]  # unbroken stretches of values
    low: str
    high: str


def chart(trend: Sequence[CheckSnapshot], width: int, height: int) -> Chart:
    """Counts are drawn from zero, so that a small wobble looks small."""
    numbers = [number for run in trend for number in (run.value, run.low, run.high) if number is not None]
    low, high = min([0.0, *numbers]), max([0.0, *numbers])
    times = [run.at.timestamp() for run in trend if run.at]
    if len(set(times)) < len(trend):  # so the runs are spaced evenly
        times = list(range(len(trend)))
    first, last = min(times), max(times)

    def y(number: float) -> float:
        return round(height * (1 - (0 if high == low else (number / 2 - low / 2) / (high / 2 - low / 2))), 1)

    def point(run: CheckSnapshot, time: float) -> Point:
        has_range = run.low is not None or run.high is not None
        expected = (y(high if run.high is None else run.high), y(low if run.low is None else run.low))
        x = round(width * (time - first) / ((last - first) or 1), 1)
        return Point(x, None if run.value is None else y(run.value), expected if has_range else None, run)

    points = list(map(point, trend, times))
    waits = [later - earlier for earlier, later in pairwise(times)]
    longest = _GAP * _usual_wait(waits)
    lines: list[list[Point]] = [[]]
    for each, wait in zip(points, [0, *waits], strict=True):
        if each.y is None or wait > longest:
            lines.append([])
        if each.y is not None:
            lines[-1].append(each)

    measured = next((run for run in reversed(trend) if run.metric and numbers), None)
    name, metric = (history.metric_name(measured), measured.metric) if measured else ("outcome", None)
    return Chart(
        title=f"{name.capitalize()} over {words.count(len(trend), 'run')}",
        points=points,
        lines=[line for line in lines if line[1:]],
        low=history.number(low, metric) if numbers else "",
        high=history.number(high, metric) if high != low else "",
    )


def _usual_wait(waits: Sequence[float]) -> float:
    """The shortest, if all are multiples of it, as on a schedule from which runs are missing."""
    shortest = min(waits, default=0)
    is_scheduled = shortest > 0 and all(abs(wait / shortest - round(wait / shortest)) < 0.05 for wait in waits)
    return shortest if is_scheduled else median(waits or [0])
