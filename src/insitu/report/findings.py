"""One check in words: its rule, and what it found."""

from typing import Any

from insitu.model import Result, RunRecord, Status, to_jsonable
from insitu.model.change import PARTITION_AGE, UNFINISHED, UNMET
from insitu.report import words
from insitu.report.outcomes import bounds, judged_value, needs_attention, outcome, worst_first
from insitu.report.words import count, duration, percent, printable, value

MAX_VALUES = 5

# What is counted by the checks that have neither failing rows nor a value of their own.
_COUNTED = {
    "unexpected_value_count": "unexpected value",
    "missing_value_count": "missing value",
    "failing_group_count": "failing group",
}
_HEADINGS = {
    "baseline": "Expected",
    "baseline_min": "Expected at least",
    "baseline_max": "Expected at most",
    "baseline_run_count": "Earlier values",
    "partial_unexpected_list": "Unexpected values",
    "partial_missing_list": "Missing values",
}
_SAID_ELSEWHERE = (
    *("element_count", "missing_count", "unexpected_count", "segment_count", "failing_segment_count"),
    *("details", "success_details", "mismatched", UNMET, UNFINISHED),
)


def rule(result: Result) -> str:
    return f"{result.description}, where {result.where}" if result.where else result.description


def finding(result: Result) -> str:
    """What the check found, in a few words."""
    if result.unevaluated:
        return "could not be evaluated"
    if result.status is Status.SKIPPED:
        return printable("; ".join(result.diagnostics) or "skipped")
    if result.kind == "no_rows" and result.n_failed > result.n_evaluated:  # a join can return more than the table has
        return f"{count(result.n_failed, 'row')} returned"
    if result.unexpected_count is not None and result.element_count is not None:
        rows = count(result.n_evaluated, "row")
        if not result.n_failed:
            return f"{rows} passed" if result.n_evaluated else "no rows to check"
        share = percent(result.n_failed, result.n_evaluated) + (", tolerated" if outcome(result) == "passed" else "")
        return f"{result.n_failed:,} of {rows} failed ({share})"
    if result.segments and result.success:
        return f"{count(len(result.segments), 'segment')} passed"
    if failing := sum(map(needs_attention, result.segments)):
        return f"{failing:,} of {count(len(result.segments), 'segment')} failed"
    if result.unexpected_count:
        return f"{count(result.unexpected_count, 'row')} failed"
    return _describe_observed(result) or ("the rule holds" if result.success else "the rule does not hold")


def _describe_observed(result: Result) -> str:
    """What a check of the whole table measured, if it may be shown."""
    if (age := result.metrics.get("age_seconds")) is not None:
        return (
            f"the latest is {duration(abs(age), says_over=not result.success)} {'old' if age >= 0 else 'in the future'}"
        )
    data, unit, is_latest = judged_value(result)
    if data is None:
        return ", ".join(
            count(result.metrics[name], noun) for name, noun in _COUNTED.items() if result.metrics.get(name)
        )
    if isinstance(data, dict) and "quantiles" in data:
        data = data["values"]
    limits = bounds(result)
    if not words.is_number(data):
        return f"observed {words.plain(data, 3, limits)}"
    if result.broke_change and PARTITION_AGE in result.metrics and len(limits) == 2 and limits[0] <= data <= limits[1]:
        return "a partition is late"
    about = "about " if isinstance(data, float) and words.rounded(data, limits) != data else ""
    place = f" in the latest {'complete ' * (UNFINISHED in result.metrics)}partition" if is_latest else ""
    return f"observed {about}{words.number(data, unit, limits)}{place}"


def labelled_figures(result: Result) -> dict[str, list[str]]:
    """A result's metrics and details by their headings, each in its unit. Most are one text, and a list is several."""
    found = {**result.metrics, **result.details}
    if result.observed_value is not None and result.observed_value not in result.metrics.values():
        found = {"observed": result.observed_value, **found}
    if not listed_rows(result):
        found |= found.get("details") or {}
    limits = bounds(result)

    def shown(name: str, figure: Any) -> list[str]:
        if words.is_number(figure):
            return [words.number(figure, result.units.get(name), limits)]
        return [value(item) for item in figure] if isinstance(figure, list) else [words.plain(figure, 100, limits)]

    return {
        _HEADINGS.get(name) or name.removesuffix("_seconds").replace("_", " ").capitalize(): shown(name, figure)
        for name, figure in to_jsonable(found).items()
        if name not in _SAID_ELSEWHERE and figure not in (None, [], {})
    }


def listed_rows(result: Result) -> list[tuple[str, list[str], list[list[Any]]]]:
    """The rows that a check of whole queries brought back: each list's heading, columns and rows."""
    lists = result.details.get("details", {})
    return [
        (name.replace("_", " ").capitalize(), list(rows[0]), [list(row.values()) for row in rows])
        for name, rows in lists.items()
        if isinstance(rows, list) and rows and isinstance(rows[0], dict)
    ]


def result_format_with_rows(run: RunRecord, result: Result) -> str | None:
    """The one that would bring a check's failing rows into the report. None if the run has it, or none would."""
    if result.kind in ("no_rows", "query_equals"):
        return None if run.result_format.result_format == "COMPLETE" else "COMPLETE"
    return None if result.kind == "reconcile" or run.result_format.row_limit else "SUMMARY"


def notes(result: Result) -> tuple[str, ...]:
    """The check's own words for a failure, then the cause of an error or a remark on its answer."""
    if result.status is Status.SKIPPED:
        return ()
    message = (result.message,) if result.message and needs_attention(result) and not result.unevaluated else ()
    mute = result.muted if outcome(result) == "muted" else None
    return message + result.diagnostics + ((f"muted until {mute.until}: {mute.reason}",) if mute else ())


def sentence(result: Result) -> str:
    """The rule and what was found."""
    remarks = notes(result)
    return printable(". ".join([f"{rule(result)}: {finding(result)}", *remarks]))


def segment_name(segment: Result) -> str:
    return ", ".join(f"{printable(column)} = {value(cell, 2000)}" for column, cell in (segment.segment or {}).items())


def failing_segments(result: Result, limit: int) -> list[str]:
    """A line for each of the worst segments."""
    failing = worst_first(filter(needs_attention, result.segments))
    lines = [f"{segment_name(each)}: {'; '.join(each.diagnostics) or finding(each)}" for each in failing[:limit]]
    if len(failing) > limit:
        lines.append(f"and {count(len(failing) - limit, 'more failing segment')}")
    return lines


def failing_values(run: RunRecord, result: Result) -> list[str]:
    """A line with the commonest of them, if the run asked for values."""
    if run.result_format.exclude_unexpected_values:
        return []
    if keys := result.details.get("details", {}).get("duplicate_keys"):
        return [f"keys that repeat: {'; '.join(', '.join(map(words.literal, key)) for key in keys[:MAX_VALUES])}"]
    if not (result.sample and result.sample.commonest):
        return []
    listed = [(", ".join(map(words.literal, cells)), times) for cells, times in result.sample.commonest[:MAX_VALUES]]
    if listed[0][1] == 1:
        return [f"for example: {'; '.join(cells for cells, _ in listed)}"]
    between = "; " if len(result.sample.commonest[0][0]) > 1 else ", "
    return ["commonest: " + between.join(f"{cells} ({count(times, 'row')})" for cells, times in listed)]


def explanation_lines(result: Result) -> list[str]:
    """The findings of the run's explanation, or else why there are none."""
    if result.explanation is None:
        return []
    found = [f"{each.description}: {each.detail}" for each in result.explanation]
    why_none = result.explanation.summary.removeprefix("; ".join(result.diagnostics)).removeprefix("; ")
    return found or [why_none or "nothing more could be explained"]
