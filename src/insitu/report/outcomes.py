"""What a reader is told became of each check, and which checks come first."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from insitu.model import Result, RunRecord, Severity, Status, to_jsonable
from insitu.model.history import CheckSnapshot
from insitu.report.words import is_number

# What a reader is told of a check, most pressing first. `failed` alone means that no threshold was reached.
OUTCOMES = ("errored", "unsupported", "critical", "error", "warning", "failed", "muted", "passed", "skipped")
FAILING = ("critical", "error", "warning", "failed")
NEEDING_ATTENTION = ("errored", "unsupported", *FAILING)


def outcome(result: Result | CheckSnapshot) -> str:
    """One of `OUTCOMES`: the level that the check reached, or else its status."""
    unevaluated = result.status in (Status.ERRORED, Status.UNSUPPORTED)
    unmuted = str(result.status if unevaluated or result.severity == Severity.NONE else result.severity)
    return "muted" if isinstance(result, Result) and result.muted and unmuted in FAILING else unmuted


def label(name: str) -> str:
    """An outcome as a heading. "Errored" would be too like the level "Error"."""
    return "Not evaluated" if name == "errored" else name.capitalize()


def needs_attention(result: Result) -> bool:
    return outcome(result) in NEEDING_ATTENTION


def is_news(run: RunRecord, result: Result) -> bool:
    """Whether its owner should hear of it."""
    return result.name in run.past.news if run.past else needs_attention(result)


def worst_first(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda each: (OUTCOMES.index(outcome(each)), -_how_far_off(each)))


def _how_far_off(result: Result) -> float:
    """From 0 to 1: the share of rows that fail, or how far a metric is past its nearest bound, against its size."""
    if result.unexpected_count is not None or not result.n_failed:
        return result.n_failed / (result.n_evaluated or 1)
    if result.segments:
        return sum(map(_how_far_off, result.segments)) / len(result.segments)
    (observed, unit, _), limits = judged_value(result), bounds(result)
    if "left_row_count" in result.metrics:
        observed, limits = result.metrics["left_row_count"], [result.metrics["right_row_count"]]
    if not (is_number(observed) and limits) or (unit == "value" and 0 in (observed, *limits)):
        return 0.5  # a wrong type, a stale table or a value beside zero has no size, so it ranks in the middle
    if unit == "ratio":
        return float(min(abs(observed - limit) for limit in limits))
    return float(min(1, *(abs(observed - limit) / (max(abs(observed), abs(limit)) or 1) for limit in limits)))


def judged_value(result: Result) -> tuple[Any, str | None, bool]:
    """The value that a check of the whole table turned on, its unit, and whether it is the latest partition's."""
    for name, figure in result.metrics.items():
        if name.startswith("latest_") and result.broke_change:
            return to_jsonable(figure), result.units.get(name), True
    return to_jsonable(result.observed_value), result.units.get(result.kind), False


def bounds(result: Result) -> list[float]:
    """The numbers that a metric was held against: the range that its `change` expects, if it left that."""
    learnt = [result.metrics.get(name) for name in ("baseline_min", "baseline_max")]
    return _numbers_in(learnt if result.broke_change else list(result.arguments.values()))


def _numbers_in(data: Any) -> list[float]:
    if isinstance(data, dict | list | tuple):
        return [number for item in (data.values() if isinstance(data, dict) else data) for number in _numbers_in(item)]
    return [data] if is_number(data) else []


def needing_attention(run: RunRecord, results: Iterable[Result] | None = None) -> list[Result]:
    """The checks to tell of, worst first. In a run that could not finish, each would only repeat its cause."""
    return [] if run.aborted else worst_first(filter(needs_attention, run.results if results is None else results))


def tally(runs: Sequence[RunRecord]) -> dict[str, int]:
    """How many checks had each outcome, most pressing first."""
    counts = Counter(outcome(result) for run in runs for result in run.results)
    return {name: counts[name] for name in OUTCOMES if counts[name]}


def reaches(result: Result, level: Severity) -> bool:
    """Whether the check is at `level` or above. One that could not be evaluated is above them all."""
    return result.unevaluated or (result.severity.rank >= level.rank and not result.muted)


def level_state(result: Result, level: Severity) -> bool | None:
    """True if the check reached this very level, False if it did not, None if that is unset or unknown."""
    if result.status not in (Status.PASSED, Status.FAILED) or result.muted:
        return None
    if level in result.reached or level is result.severity:
        return True
    return None if getattr(result.thresholds, level, None) is None else False


def by_step(run: RunRecord, level: Severity) -> dict[int, bool]:
    """Whether each step reached this very level. One that could not be evaluated counts as having reached all."""
    return {result.step: result.unevaluated or bool(level_state(result, level)) for result in run.results}
