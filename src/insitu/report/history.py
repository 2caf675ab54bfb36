"""History in words and lines: recent runs, what changed since the run before, and a check's trend."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from insitu.model.history import ChangeKind, CheckSnapshot, Difference, Past
from insitu.report import words
from insitu.report.outcomes import outcome
from insitu.report.verdicts import leading

MAX_DIFFERENCES = 50

# The outcome whose colour each shift takes.
TONES = {
    **dict.fromkeys(ChangeKind, "skipped"),
    ChangeKind.NEWLY_FAILING: "error",
    ChangeKind.WORSE: "error",
    ChangeKind.NOT_EVALUATED: "errored",
    **dict.fromkeys((ChangeKind.COLUMN_REMOVED, ChangeKind.COLUMN_RETYPED, ChangeKind.COLUMN_ADDED), "warning"),
    ChangeKind.FIXED: "passed",
    ChangeKind.CHANGED: "failed",
}


def run_outcome(run: Mapping[str, Any]) -> str:
    """The tone of a stored run's verdict."""
    errored = run["unevaluated"] or run["aborted"] is not None
    return leading({run["severity"]: 1, "errored": errored, "failed": run["failed"], "passed": run["passed"]})


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value.is_integer() else f"{value:,.2f}" if abs(value) >= 100 else f"{value:.4g}"


def heading(past: Past) -> str:
    if past.previous_id is None:
        return "No earlier run of this table and filter to compare with"
    return f"{'Changes' if past.differences else 'No change'} since the run for {past.previous_when}"


def detail(difference: Difference) -> str:
    """From what to what. The numbers of a check that was edited are not set side by side."""
    before, after = difference.before, difference.after
    if not (isinstance(before, CheckSnapshot) and isinstance(after, CheckSnapshot)):
        return " -> ".join(
            outcome(side) if isinstance(side, CheckSnapshot) else side for side in (before, after) if side
        )
    parts = ["its definition is new"] if difference.shift is ChangeKind.EDITED else []
    if outcome(before) != outcome(after):
        parts.append(f"{outcome(before)} -> {outcome(after)}")
    if before.value != after.value and None not in (before.value, after.value):
        parts.append(f"{metric_name(after)} {number(before.value)} -> {number(after.value)}")
    return ", ".join(parts)


def lines(past: Past, styles: Mapping[str, str]) -> Iterator[list[tuple[str, str]]]:
    """The comparison for a terminal, as pieces of text with the style of their outcome."""
    yield [(f"  {words.printable(heading(past))}", "" if past.differences else "dim")]
    listed = past.differences[:MAX_DIFFERENCES]
    width = min(40, max((len(difference.name) for difference in listed), default=0))
    for each in listed:
        said = words.printable(f"{each.name:{width}}  {detail(each)}").rstrip()
        yield [(f"    {each.shift:16}", styles[TONES[each.shift]]), (said, "")]
    if more := len(past.differences) - len(listed):
        yield [(f"    and {more:,} more", "dim")]


def metric_name(reading: CheckSnapshot) -> str:
    return "failing rows" if reading.metric == "unexpected_count" else (reading.metric or "").replace("_", " ")


@dataclass(frozen=True)
class Chart:
    """A trend, placed in a box whose origin is at the top left."""

    title: str
    points: list[tuple[float, float, str, str]]  # x, y, outcome, and the reading in words
    low: str
    high: str


def chart(trend: Sequence[CheckSnapshot], width: int, height: int) -> Chart:
    """Counts are drawn from zero, so that a small wobble looks small. With no number, the outcomes lie in a row."""
    values = [reading.value for reading in trend if reading.value is not None]
    name = next((metric_name(reading) for reading in reversed(trend) if reading.metric), "outcome")
    low, high = min([0.0, *values]), max([0.0, *values])

    def points() -> Iterator[tuple[float, float, str, str]]:
        for position, reading in enumerate(trend):
            share = 0 if reading.value is None or high == low else (reading.value / 2 - low / 2) / (high / 2 - low / 2)
            said = ", ".join(filter(None, (number(reading.value), outcome(reading))))
            x, y = width * position / max(len(trend) - 1, 1), height * (1 - share)
            yield round(x, 1), round(y, 1), outcome(reading), f"{reading.when}: {said}"

    title = f"{name.capitalize()} over {words.count(len(trend), 'run')}"
    return Chart(title, list(points()), number(low) if values else "", number(high) if high != low else "")
