"""Compares a check's metric with its baseline, once the scan is done. That can fail a check, and never passes one."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from insitu.checks.rule import Verdict
from insitu.history.baselines import Points
from insitu.history.expectations import Expectations, Expected, FixedBounds, LearntBounds
from insitu.history.series import RunKey
from insitu.history.tracked import Tracked, row_count, segment_id
from insitu.model import CheckError, Result, Severity, Status, Unsupported, did_you_mean
from insitu.model.change import OUTLIERS, PARTITION_AGE, RUN_COUNT, UNFINISHED, UNMET, VANISHED, Change, distance
from insitu.plan.grade import grade

_EMPTY = "the table or slice is empty, so there is nothing to compare with earlier runs"
_RESTARTS = (
    "change never gains a history, since each run has another table, filter, database or definition: "
    "give the runs one series, and write a date that moves in a check as a parameter"
)


@dataclass(frozen=True)
class Evidence:
    """What one check's `change` is judged on."""

    points: Points
    key: RunKey
    keeps_restarting: bool = False
    is_empty: bool = False
    latest: Result | None = None  # on a whole table with partitions, the result in the latest one
    lateness: tuple[float, str | None] | None = None
    noun: str = "run"  # what each point is: a run or a partition
    skips_unfinished: bool = False  # `latest` is of the partition before one that is still filling
    is_usually_empty: bool = False  # the check has no rows in this partition, as always at this time of the week

    @property
    def partition(self) -> str:
        date = f" ({self.key.when})" if self.key.time else ""
        return f"the latest {'complete ' * self.skips_unfinished}partition{date}"


def judge_change(check: Tracked, evidence: Evidence | CheckError) -> Result:
    result, change = check.result, check.change
    if not check.written.description:
        noun = evidence.noun if isinstance(evidence, Evidence) else "run"
        result = replace(result, description=_description_with_change(result, check.metric, change, noun))
    try:
        _require_a_number(check)
        _require_a_way_to_fail(check.metric, change)
        if isinstance(evidence, CheckError):
            raise evidence
        if evidence.keeps_restarting and not evidence.is_empty:
            result = _with_metrics(result, "count", **{RUN_COUNT: 0})
            raise CheckError(_RESTARTS)
    except CheckError as error:
        result = result if result.success else _with_metrics(result, "count", **{UNMET: 1})
        return _leave_unjudged(
            result, Status.UNSUPPORTED if isinstance(error, Unsupported) else Status.ERRORED, str(error)
        )
    bounds = LearntBounds if change.auto else FixedBounds
    return _Judge(check, evidence, bounds(change, check.metric, evidence.points, evidence.key)).whole(result)


def _require_a_number(check: Tracked) -> None:
    result, metric = (check.result.segments or (check.result,))[0], check.metric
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
    only_falls_by_a_share = rise is None and "%" in str(fall) and metric.endswith(("count", "rate"))
    if fall and only_falls_by_a_share and distance(fall, Fraction(1)) >= 1:
        raise CheckError(f"{metric} can never fall by more than {fall}")


@dataclass(frozen=True)
class _Judge:
    """Each method takes the result to mark, and the one whose numbers count: itself, or its latest partition's."""

    check: Tracked
    evidence: Evidence
    expectations: Expectations

    def whole(self, result: Result) -> Result:
        change, seen = self.check.change, result if self.evidence.latest is None else self.evidence.latest
        # Only a count of rows means anything when there are none, and then not as a share of its baseline.
        counts_none = self.check.metric == "row_count" and "%" not in str(change.limits[0]) and not change.auto
        if self.evidence.is_empty and not counts_none:
            return self._mark_failed(result, _EMPTY)
        if self.evidence.is_usually_empty:
            result = self._skip_as_usually_empty(result)
        else:
            result = self._judge_segments(result, seen) if result.segments else self._judge_segment(result, seen)
        if self.evidence.skips_unfinished:
            result = _with_metrics(result, "count", **{UNFINISHED: 1})
        if self.evidence.lateness:
            age, finding = self.evidence.lateness
            result = _with_metrics(result, "seconds", **{PARTITION_AGE: age})
            if finding:  # it comes first, since the numbers of the partitions that did arrive may be fine
                return replace(self._mark_failed(result, finding), diagnostics=(finding, *result.diagnostics))
        return result

    def _judge_segments(self, result: Result, seen: Result) -> Result:
        present = {segment_id(part): part for part in seen.segments}
        gone = self.expectations.gone(present)

        def judged_segment(part: Result) -> Result:
            if (segment := segment_id(part)) in gone:
                return self._mark_failed(part, f"this segment has no rows in {self.evidence.partition}")
            return self._judge_segment(part, present[segment]) if segment in present else part

        parts = tuple(map(judged_segment, result.segments))
        result = replace(result, segments=parts)
        if failing := sum(part.status is Status.FAILED for part in parts):
            worst = max((result, *parts), key=lambda part: part.severity.rank)
            result = replace(result, status=Status.FAILED, severity=worst.severity, reached=worst.reached)
            result = _with_metrics(result, "count", failing_segment_count=failing)
        if gone:
            result = _with_metrics(result, "count", **{VANISHED: len(gone)})
            return self._mark_failed(result, f"{len(gone):,} of the segments that had rows before now have none")
        if not any("baseline" in part.metrics for part in parts):
            return self._too_short(result, max(part.metrics.get(RUN_COUNT, 0) for part in parts))
        return result

    def _judge_segment(self, result: Result, seen: Result) -> Result:
        metric, segment, rows = self.check.metric, segment_id(result), row_count(seen)
        if (number := self.check.numbers(seen).get(metric)) is None:
            return (
                result
                if self.evidence.latest is None
                else self._mark_failed(result, f"{self.evidence.partition} has no {metric}")
            )
        if rows == 0 and metric != "row_count":
            return _leave_unjudged(result, Status.SKIPPED, _EMPTY)
        unit, value = seen.units.get(metric, "ratio"), Fraction(str(number))
        if self.evidence.latest is not None:
            result = _with_metrics(result, unit, **{f"latest_{metric}": number})
        if self.expectations.is_new(segment, rows):
            result = self._mark_failed(result, "this segment is new")
        if (expected := self.expectations.of(segment, value, rows)) is None:
            return self._too_short(result, self.expectations.run_count(segment))
        bounds = {"baseline": expected.value, "baseline_min": expected.low, "baseline_max": expected.high}
        result = _with_metrics(
            result, unit, **{name: float(bound) for name, bound in bounds.items() if bound is not None}
        )
        result = _with_metrics(result, "count", **{RUN_COUNT: expected.run_count})
        if expected.outliers:
            result = _with_metrics(result, "count", **{OUTLIERS: expected.outliers})
        said = self._describe_move(value, expected, is_cell=self.check.is_cell(metric, seen))
        said = said if self.evidence.latest is None else f"in {self.evidence.partition}, {said}"
        if not expected.admits(value):
            return self._mark_failed(result, said)
        return replace(result, diagnostics=(*result.diagnostics, said)) if self.check.change.auto else result

    def _describe_move(self, value: Fraction, expected: Expected, *, is_cell: bool) -> str:
        metric, change = self.check.metric, self.check.change
        source = "the other segments" if expected.of_siblings else self._describe_earlier_runs(expected.run_count)
        if is_cell:  # so its numbers stay in `metrics`, which are not posted
            return f"{metric} is {'within' if expected.admits(value) else 'outside'} the range expected from {source}"
        seen = f"{metric} is {_format_number(value)}"
        if change.auto:
            limits = f"{_format_number(expected.low or 0)} to {_format_number(expected.high or 0)}"
            return f"{seen}; expected {_format_number(expected.value)} ({limits}) from {source}"
        baseline = Fraction(expected.value)
        gap = abs(value - baseline)
        in_percent = baseline and gap < 10 * abs(baseline)
        by = f"{round(float(100 * gap / abs(baseline)), 2):.4g}%" if in_percent else _format_number(gap)
        side, middle = "above" if value > baseline else "below", "nearest" if expected.of_siblings else "median"
        return f"{seen}, which is {by} {side} {_format_number(baseline)}, the {middle} of {source}"

    def _mark_failed(self, result: Result, why: str) -> Result:
        """The metric is one unit, so no threshold in rows excuses it."""
        severity, reached = grade(Verdict(False), result.thresholds, self.check.written.severity)
        if severity.rank >= result.severity.rank:
            result = replace(result, severity=severity, reached=reached)
        result = _with_metrics(result, "count", **{UNMET: 1})
        return replace(result, status=Status.FAILED, diagnostics=(*result.diagnostics, why))

    def _skip_as_usually_empty(self, result: Result) -> Result:
        """A metric with no value has failed, which stands only if the check gives it bounds."""
        if self.check.has_no_value and self.check.written.args.keys() <= {"column"}:
            result = replace(result, status=Status.PASSED, severity=Severity.NONE, reached=())
        return _leave_unjudged(result, Status.SKIPPED, "it has no rows to judge, as is usual at this time of the week")

    def _too_short(self, result: Result, run_count: int) -> Result:
        change = self.check.change
        why = f"too little history: it needs {self._describe_earlier_runs(change.runs_needed)} that did not fail, "
        why += f"with this definition, database, table and filter, and has {run_count or 'none'}"
        if run_count >= change.runs_needed:
            why = f"too little history: no earlier {self.evidence.noun} was at this time of the week"
        if not run_count:
            why += "; to compare runs on other tables or filters, give them one series"
        return _leave_unjudged(_with_metrics(result, "count", **{RUN_COUNT: run_count}), Status.SKIPPED, why)

    def _describe_earlier_runs(self, number: int) -> str:
        weekday = " on this weekday" * self.check.change.same_weekday
        return f"{number} earlier {self.evidence.noun}{'s' * (number != 1)}{weekday}"


def _with_metrics(result: Result, unit: str, **metrics: Any) -> Result:
    units = {**result.units, **dict.fromkeys(metrics, unit)}
    return replace(result, metrics={**result.metrics, **metrics}, units=units)


def _leave_unjudged(result: Result, status: Status, why: str) -> Result:
    """What the check's fixed rule found wrong stays wrong."""
    clean = result.success and result.severity is Severity.NONE and not result.n_failed
    keeps_status = not result.success or (status is Status.SKIPPED and not clean)
    return replace(result, status=result.status if keeps_status else status, diagnostics=(*result.diagnostics, why))


def _description_with_change(result: Result, metric: str, change: Change, noun: str) -> str:
    sides = (("within {} of", change.within), ("at most {} above", change.rise), ("at most {} below", change.fall))
    limits = " and ".join(words.format(amount) for words, amount in sides if amount is not None)
    runs = f"the {noun} before" if change.last == 1 else f"the median of the last {change.last} {noun}s"
    rule = "in its usual range" if change.auto else f"{limits} {runs}{' on this weekday' * change.same_weekday}"
    if result.description.endswith(" is known") and not change.metric:
        return result.description.removesuffix("known") + rule
    return f"{result.description}, and {'it' if metric == result.kind else f'its {metric}'} is {rule}"


def _format_number(number: Fraction | float) -> str:
    return f"{round(number):,}" if 10_000 <= number < 1e18 or -1e18 < number <= -10_000 else f"{float(number):,.5g}"
