"""One check in words: its rule, and what it found."""

from typing import Any

from insitu.model import Result, Status, to_jsonable
from insitu.report.outcomes import needs_attention, outcome, worst_first
from insitu.report.words import count, duration, measured, percent, printable, value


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
    if result.segments:
        return segment_finding(result)
    if result.unexpected_count:
        return f"{count(result.unexpected_count, 'row')} failed"
    if result.observed_value is not None:
        age = result.metrics.get("age_seconds")
        return f"observed {_rounded(result)}" + ("" if age is None else f", {duration(age)} old")
    return "the rule holds" if result.success else "the rule does not hold"


def segment_finding(result: Result) -> str:
    failing, segments = sum(map(needs_attention, result.segments)), count(len(result.segments), "segment")
    return f"{failing:,} of {segments} failed" if failing else f"{segments} passed"


def _rounded(result: Result) -> str:
    """The observed value, with as many digits as it takes to tell it from the check's bounds."""
    if type(data := to_jsonable(result.observed_value)) is not float:
        return measured(data, 80)
    bounds = [bound for bound in result.arguments.values() if type(bound) in (int, float)]
    shortest = len(str(int(abs(data)))) + 2 if abs(data) >= 1000 else 6
    candidates = (float(f"{data:.{digits}g}") for digits in range(shortest, 17))
    short = next((each for each in candidates if all((each - bound) * (data - bound) > 0 for bound in bounds)), data)
    return f"{'' if short == data else 'about '}{short:,}"


def figures(result: Result) -> dict[str, str]:
    """A result's metrics and details by their headings, each in its unit. Its counts of rows are left out."""
    found = {**result.metrics, **result.details}
    if result.observed_value is not None and result.observed_value not in result.metrics.values():
        found = {"observed": result.observed_value, **found}
    shown = {}
    if not listed_rows(result):
        found |= found.get("details") or {}
    for name, figure in to_jsonable(found).items():
        unit = result.units.get(name) if type(figure) in (int, float) else None
        if name not in ("element_count", "missing_count", "unexpected_count", "details"):
            heading = name.removesuffix("_seconds").replace("_", " ").capitalize()
            shown[heading] = (
                duration(figure)
                if unit == "seconds"
                else f"{100 * figure:.4g}%"
                if unit == "ratio"
                else measured(figure, 2000)
            )
    return shown


def listed_rows(result: Result) -> list[tuple[str, list[str], list[list[Any]]]]:
    """The rows that a check of whole queries brought back: each list's heading, columns and rows."""
    lists = result.details.get("details", {})
    return [
        (name.replace("_", " ").capitalize(), list(rows[0]), [list(row.values()) for row in rows])
        for name, rows in lists.items()
        if isinstance(rows, list) and rows and isinstance(rows[0], dict)
    ]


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
    return ", ".join(f"{printable(column)} = {value(cell, 60)}" for column, cell in (segment.segment or {}).items())


def failing_segments(result: Result, limit: int) -> list[str]:
    """A line for each of the worst segments."""
    failing = worst_first(filter(needs_attention, result.segments))
    lines = [
        f"{segment_name(segment)}: {'; '.join(segment.diagnostics) or finding(segment)}" for segment in failing[:limit]
    ]
    if len(failing) > limit:
        lines.append(f"and {count(len(failing) - limit, 'more failing segment')}")
    return lines
