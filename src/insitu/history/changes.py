"""Compares a check's metric with its baseline, once the scan is done. That can fail a check, and never passes one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import median
from typing import Any

from insitu.checks.rule import Verdict
from insitu.history.baselines import Baselines, Points
from insitu.history.reading import Point
from insitu.history.tracked import RUN_COUNT, Tracked, has_no_rows, main_metric, segment_id
from insitu.model import CheckError, Result, Severity, Status, Unsupported, did_you_mean
from insitu.model.change import UNMET, Change, distance
from insitu.plan.grade import grade

_EMPTY = "the table or slice is empty, so there is nothing to compare with earlier runs"
_RESTARTS = (
    "change never gains a history, since each run has another table, filter, database or definition: "
    "give the runs one series, and write a date that moves in a check as a parameter"
)


def judged(check: Tracked, change: Change, baselines: Baselines | CheckError | None, *, empty: bool) -> Result:
    """`baselines` is None for a store with no runs yet, and an error where there is no store to ask."""
    result = check.result
    if result.status not in (Status.PASSED, Status.FAILED):
        return result
    first = (result.segments or (result,))[0]
    metric = change.metric or ("unexpected_rate" if first.element_count is not None else main_metric(first)) or ""
    if not check.written.description:
        result = replace(result, description=_described(result.description, metric, change))
    try:
        _require_a_number(check, first, metric)
        _require_a_way_to_fail(metric, change)
        if isinstance(baselines, CheckError):
            raise baselines
        points = baselines.points(check, change) if baselines else {}
        judge = _Judge(check, change, metric, points)
        result = judge.empty(result) if empty else judge.whole(result)
        if result.metrics.get(RUN_COUNT) == 0 and baselines and baselines.keeps_restarting(check):
            return _unjudged(replace(result, status=check.result.status, diagnostics=()), Status.ERRORED, _RESTARTS)
    except CheckError as error:
        result = result if result.success else _with(result, "count", **{UNMET: 1})
        return _unjudged(result, Status.UNSUPPORTED if isinstance(error, Unsupported) else Status.ERRORED, str(error))
    return result


def _require_a_number(check: Tracked, result: Result, metric: str) -> None:
    numbers = check.numbers(result)
    known = {*result.metrics, *numbers}
    if not known:
        raise Unsupported("change needs a metric, and this check has none")
    if metric not in known:
        hint = did_you_mean(metric, known) or f"; it has {', '.join(sorted(known))}"
        raise CheckError(f"this check has no metric {metric!r}{hint}")
    if metric not in numbers and result.metrics[metric] is not None and result.success:
        raise Unsupported(f"change needs a number that history may keep, and {metric} is not one")


def _require_a_way_to_fail(metric: str, change: Change) -> None:
    for amount in (amount for amount in change.limits if amount and "%" not in str(amount)):
        size = distance(amount, Fraction())
        if metric.endswith("count") and size < 1:
            raise CheckError(f"a change of {amount} in a count is ambiguous: write a whole number or a percentage")
        if metric.endswith("rate") and size >= 1:
            raise CheckError(f"a rate is from 0 to 1, so it can never move by more than {amount}: 5 points is 0.05")
    fall, rise = change.limits
    if (
        rise is None
        and fall
        and "%" in str(fall)
        and metric.endswith(("count", "rate"))
        and distance(fall, Fraction(1)) >= 1
    ):
        raise CheckError(f"{metric} can never fall by more than {fall}")


@dataclass(frozen=True)
class _Baseline:
    value: Fraction
    run_count: int
    is_ready: bool
    source: str  # in words


@dataclass(frozen=True)
class _Judge:
    check: Tracked
    change: Change
    metric: str
    points: Points

    def whole(self, result: Result) -> Result:
        if not result.segments:
            return self._part(result)
        parts = tuple(map(self._part, result.segments))
        result = replace(result, segments=parts)
        if failing := sum(part.status is Status.FAILED for part in parts):
            worst = max((result, *parts), key=lambda part: part.severity.rank)
            result = replace(result, status=Status.FAILED, severity=worst.severity, reached=worst.reached)
            result = _with(result, "count", failing_segment_count=failing)
        if gone := self._gone(parts):
            return self._failed(result, f"{gone:,} of the segments that had rows before now have none")
        if not any("baseline" in part.metrics for part in parts):
            return self._too_short(result, max(part.metrics.get(RUN_COUNT, 0) for part in parts))
        return result

    def empty(self, result: Result) -> Result:
        """Only a count of rows means anything when there are none, and then not as a share of its baseline."""
        if self.metric == "row_count" and "%" not in str(self.change.limits[0]):
            return self._part(result)
        return self._failed(result, _EMPTY)

    def _part(self, result: Result) -> Result:
        if (number := self.check.numbers(result).get(self.metric)) is None:
            return result  # with nothing to observe, it has already failed
        if has_no_rows(result) and self.metric != "row_count":
            return _unjudged(result, Status.SKIPPED, _EMPTY)
        value, baseline = Fraction(str(number)), self._baseline(segment_id(result))
        if result.segment is not None and not baseline.is_ready:
            baseline = self._nearest_sibling(segment_id(result), value) or baseline
        if not baseline.is_ready:
            return self._too_short(result, baseline.run_count)
        result = _with(result, result.units.get(self.metric, "ratio"), baseline=float(baseline.value))
        result = _with(result, "count", **{RUN_COUNT: baseline.run_count})
        if self._admits(value, baseline.value):
            return result
        if self.check.is_cell(self.metric, result):
            return self._failed(result, f"{self.metric} is too far from {baseline.source}")
        return self._failed(result, f"{self.metric} is {_moved(value, baseline.value)}, {baseline.source}")

    def _baseline(self, segment: str) -> _Baseline:
        """The median of the last values that passed, going no further back than a level that was accepted."""
        values, needed = list[Fraction](), self.change.runs_needed
        for point in self.points.get(segment, ()):
            if self.metric in point.metrics and not point.failed:
                values.append(Fraction(point.metrics[self.metric]))
            needed = 1 if point.accepted else needed
            if point.accepted or len(values) == self.change.last:
                break
        source = f"the median of {_earlier(len(values), self.change)}"
        return _Baseline(median(values or [Fraction()]), len(values), len(values) >= needed, source)

    def _nearest_sibling(self, segment: str, value: Fraction) -> _Baseline | None:
        """A new segment passes if it lies among the others' baselines, or near enough to the lowest or the highest."""
        siblings = [each for each in map(self._baseline, self.points.keys() - {"", segment}) if each.run_count]
        if not siblings or len(self.points[""]) < self.change.runs_needed:
            return None
        nearest = max(min(each.value for each in siblings), min(max(each.value for each in siblings), value))
        return _Baseline(nearest, len(self.points[""]), True, "the nearest baseline of the other segments")

    def _gone(self, parts: Sequence[Result]) -> int:
        """How many segments have lost their rows since the check last passed."""
        passed: list[Point] = [point for point in self.points.get("", ()) if not point.failed]
        absent = self.points.keys() - {"", *map(segment_id, parts)} if passed and self.metric == "row_count" else ()
        baselines = [self._baseline(segment) for segment in absent if self.points[segment][0].key >= passed[0].key]
        return sum(each.is_ready and not self._admits(Fraction(), each.value) for each in baselines)

    def _admits(self, value: Fraction, baseline: Fraction) -> bool:
        limit = self.change.limits[value > baseline]
        return limit is None or abs(value - baseline) <= distance(limit, baseline)

    def _failed(self, result: Result, why: str) -> Result:
        """The metric is one unit, so no threshold in rows excuses it."""
        severity, reached = grade(Verdict(False), result.thresholds, self.check.written.severity)
        if severity.rank >= result.severity.rank:
            result = replace(result, severity=severity, reached=reached)
        result = _with(result, "count", **{UNMET: 1})
        return replace(result, status=Status.FAILED, diagnostics=(*result.diagnostics, why))

    def _too_short(self, result: Result, run_count: int) -> Result:
        why = f"too little history: it needs {_earlier(self.change.runs_needed, self.change)} that passed, with this "
        why += f"definition, database, table and filter, and has {run_count or 'none'}"
        if not run_count:
            why += "; to compare runs on other tables or filters, give them one series"
        return _unjudged(_with(result, "count", **{RUN_COUNT: run_count}), Status.SKIPPED, why)


def _with(result: Result, unit: str, **metrics: Any) -> Result:
    return replace(
        result, metrics={**result.metrics, **metrics}, units={**result.units, **dict.fromkeys(metrics, unit)}
    )


def _unjudged(result: Result, status: Status, why: str) -> Result:
    """What the check's fixed rule found wrong stays wrong."""
    clean = result.success and result.severity is Severity.NONE and not result.n_failed
    keeps_status = not result.success or (status is Status.SKIPPED and not clean)
    return replace(result, status=result.status if keeps_status else status, diagnostics=(*result.diagnostics, why))


def _earlier(number: int, change: Change) -> str:
    return f"{number} earlier run{'s' * (number != 1)}{' on this weekday' * change.same_weekday}"


def _described(description: str, metric: str, change: Change) -> str:
    sides = (("within {} of", change.within), ("at most {} above", change.rise), ("at most {} below", change.fall))
    limits = " and ".join(words.format(amount) for words, amount in sides if amount is not None)
    runs = "the run before" if change.last == 1 else f"the median of the last {change.last} runs"
    rule = f"{limits} {runs}{' on this weekday' * change.same_weekday}"
    if description.endswith(" is known") and not change.metric:
        return description.removesuffix("known") + rule
    return f"{description}, and its {metric} is {rule}"


def _moved(value: Fraction, baseline: Fraction) -> str:
    gap = abs(value - baseline)
    in_percent = baseline and gap < 10 * abs(baseline)
    by = f"{round(float(100 * gap / abs(baseline)), 2):.4g}%" if in_percent else _shown(gap)
    return f"{_shown(value)}, which is {by} {'above' if value > baseline else 'below'} {_shown(baseline)}"


def _shown(number: Fraction) -> str:
    return f"{round(number):,}" if abs(number) >= 10_000 else f"{float(number):,.5g}"
