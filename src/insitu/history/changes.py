"""Holds a check's metric against its own history, once the scan is done. It can fail a check, and never passes one."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from statistics import median

from insitu.checks.rule import Verdict
from insitu.history.baselines import Values
from insitu.history.tracked import Tracked, exactly, main_metric, segment_id
from insitu.model import CheckError, Result, Severity, Status, Unsupported, did_you_mean
from insitu.model.change import UNMET, Change, distance
from insitu.plan.grade import grade


def judged(check: Tracked, change: Change, look_up: Callable[[str, str, Change], Values]) -> Result:
    """`look_up` gives the earlier values of a definition's metric, or raises CheckError."""
    result = check.result
    if result.status not in (Status.PASSED, Status.FAILED):
        return result
    first = (result.segments or (result,))[0]
    metric = change.metric or ("unexpected_rate" if first.element_count is not None else main_metric(first)) or ""
    if not check.written.description:
        result = replace(result, description=_described(result, metric, change))
    try:
        _require_a_number(check, first, metric, change)
        values = look_up(check.definition, metric, change)
    except CheckError as error:
        result = result if result.success else _unmet(result)
        return _unjudged(result, Status.UNSUPPORTED if isinstance(error, Unsupported) else Status.ERRORED, str(error))
    if not check.written.segment_by:
        return _against(check, result, metric, change, values)
    parts = tuple(_against(check, part, metric, change, values) for part in result.segments)
    return _of_segments(check, replace(result, segments=parts), metric, change, values)


def _require_a_number(check: Tracked, result: Result, metric: str, change: Change) -> None:
    numbers = check.numbers(result)
    if metric not in numbers and metric not in result.metrics:
        known = {*result.metrics, *numbers}
        if not known:
            raise Unsupported("change needs a metric, and this check has none")
        hint = did_you_mean(metric, known) or f"; it has {', '.join(sorted(known))}"
        raise CheckError(f"this check has no metric {metric!r}{hint}")
    if metric not in numbers and result.metrics[metric] is not None and result.success:
        raise Unsupported(f"change needs a number that history may keep, and {metric} is not one")
    for amount in change.limits:
        if metric.endswith("count") and amount and "%" not in str(amount) and distance(amount, Fraction()) < 1:
            raise CheckError(f"a change of {amount} in a count is ambiguous: write a whole number or a percentage")


def _against(check: Tracked, result: Result, metric: str, change: Change, values: Values) -> Result:
    own = [run[segment_id(result)] for run in values if segment_id(result) in run]
    if (number := check.numbers(result).get(metric)) is None:
        return result  # with nothing to observe, it has already failed
    if len(own) < change.runs_needed:
        return _unjudged(result, Status.SKIPPED, _too_short(len(own), change))
    now, baseline = exactly(number), median(own)
    metrics = {**result.metrics, "baseline": float(baseline), "baseline_run_count": len(own)}
    units = {**result.units, "baseline": result.units.get(metric, "ratio"), "baseline_run_count": "count"}
    result = replace(result, metrics=metrics, units=units)
    if _admits(change, now, baseline):
        return result
    return _failed(check, result, _moved(metric, now, baseline, _earlier(len(own), change)))


def _of_segments(check: Tracked, result: Result, metric: str, change: Change, values: Values) -> Result:
    """A segmented check fails with any of its segments. One that has gone since the last run has no rows."""
    parts = result.segments
    if failing := sum(part.status is Status.FAILED for part in parts):
        worst = max((result, *parts), key=lambda part: part.severity.rank)
        metrics = {**result.metrics, "failing_segment_count": failing}
        result = replace(result, status=Status.FAILED, severity=worst.severity, reached=worst.reached, metrics=metrics)
    gone = values[0].keys() - {"", *map(segment_id, parts)} if values and metric == "row_count" else ()
    earlier = [[run[segment] for run in values if segment in run] for segment in gone]
    baselines = [median(own) for own in earlier if len(own) >= change.runs_needed]
    if emptied := sum(not _admits(change, Fraction(), baseline) for baseline in baselines):
        return _failed(check, result, f"{emptied:,} of the segments of the run before now have no rows")
    if not any("baseline" in part.metrics for part in parts):
        return _unjudged(result, Status.SKIPPED, _too_short(min(len(values), change.runs_needed - 1), change))
    return result


def _admits(change: Change, now: Fraction, baseline: Fraction) -> bool:
    limit = change.limits[now > baseline]
    return limit is None or abs(now - baseline) <= distance(limit, baseline)


def _failed(check: Tracked, result: Result, why: str) -> Result:
    """The metric is one unit, so no threshold in rows excuses it."""
    severity, reached = grade(Verdict(False), result.thresholds, check.written.severity)
    if severity.rank >= result.severity.rank:
        result = replace(result, severity=severity, reached=reached)
    return replace(_unmet(result), status=Status.FAILED, diagnostics=(*result.diagnostics, why))


def _unmet(result: Result) -> Result:
    return replace(result, metrics={**result.metrics, UNMET: 1}, units={**result.units, UNMET: "count"})


def _unjudged(result: Result, status: Status, why: str) -> Result:
    """What the check's fixed rule found wrong stays wrong."""
    clean = result.success and result.severity is Severity.NONE and not result.n_failed
    keeps_status = not result.success or (status is Status.SKIPPED and not clean)
    return replace(result, status=result.status if keeps_status else status, diagnostics=(*result.diagnostics, why))


def _too_short(found: int, change: Change) -> str:
    return (
        f"too little history: it needs {_earlier(change.runs_needed, change)} "
        f"with this definition, table and filter, and has {found or 'none'}"
    ) + "; to compare runs on other tables or filters, give them one series" * (not found)


def _earlier(number: int, change: Change) -> str:
    return f"{number} earlier run{'s' * (number != 1)}{' on this weekday' * change.same_weekday}"


def _described(result: Result, metric: str, change: Change) -> str:
    sides = (("within {} of", change.within), ("at most {} above", change.rise), ("at most {} below", change.fall))
    limits = " and ".join(words.format(amount) for words, amount in sides if amount is not None)
    runs = "the run before" if change.last == 1 else f"the median of the last {change.last} runs"
    rule = f"{limits} {runs}{' on this weekday' * change.same_weekday}"
    if result.description.endswith(" is known") and not change.metric:
        return result.description.removesuffix("known") + rule
    return f"{result.description}, and its {metric} is {rule}"


def _moved(metric: str, now: Fraction, baseline: Fraction, runs: str) -> str:
    def shown(number: Fraction) -> str:
        return f"{round(number):,}" if abs(number) >= 10_000 else f"{float(number):,.5g}"

    gap = abs(now - baseline)
    in_percent = baseline and gap < 10 * abs(baseline)
    by = f"{round(float(100 * gap / abs(baseline)), 2):.4g}%" if in_percent else shown(gap)
    side = "above" if now > baseline else "below"
    return f"{metric} is {shown(now)}, which is {by} {side} {shown(baseline)}, the median of {runs}"
