"""A run in words: the phrasing that every report, notifier and assertion shares."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from insitu.model import LEVELS, Policy, Result, RunRecord, Severity, Status, SuiteError, did_you_mean, plain
from insitu.model.publication import PublishRecord, PublishStatus

# What a reader is told of a check, most pressing first. `failed` alone means that no threshold was reached.
OUTCOMES = ("errored", "unsupported", "critical", "error", "warning", "failed", "passed", "skipped")
FAILING = ("critical", "error", "warning", "failed")

# Control codes, characters that reorder text, and those that UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Verdict:
    tone: str  # the outcome whose colour and mark it takes
    title: str
    detail: str

    def __str__(self) -> str:
        return f"{self.title}: {self.detail}"


def printable(text: object, keep: str = "") -> str:
    """`text` with each unprintable character, other than those in `keep`, spelled as its escape."""
    return _UNPRINTABLE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], str(text))


def query(sql: str) -> str:
    """SQL that is safe to show, and that says so if this changed a literal."""
    shown = printable(sql, keep="\n\t")
    return sql if shown == sql else f"-- Control codes are spelled out here. The run's JSON has the exact SQL.\n{shown}"


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(part: int, whole: int) -> str:
    """A share that reads 0% or 100% only when it is exactly that."""
    share = 100 * part / whole if whole else 0
    if 0 < share < 0.1:
        return "<0.1%"
    return ">99.9%" if share > 99.9 and part < whole else f"{round(share, 1):g}%"


def threshold(limit: int | float | str) -> str:
    if isinstance(limit, int):
        return count(limit, "row")
    return limit if isinstance(limit, str) else f"{100 * limit:.10g}%"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def exact(cell: Any) -> Any:
    """A cell as plain data, but a decimal that no float can hold stays whole, as text."""
    data = plain(cell)
    return str(cell) if isinstance(cell, Decimal) and type(data) is float and Decimal(repr(data)) != cell else data


def value(cell: Any, limit: int = 200) -> str:
    """A cell or metric on one line, the same before and after a run is saved."""
    data = exact(cell)
    if data is None:
        return "NULL"
    return clip(printable(data if isinstance(data, str) and data else json.dumps(data, ensure_ascii=False)), limit)


def measured(metric: Any, limit: int) -> str:
    data = plain(metric)
    return f"{data:,}" if type(data) in (int, float) and abs(data) > 9999 else value(data, limit)  # but not a year


def outcome(result: Result) -> str:
    """One of `OUTCOMES`: the level that the check reached, or else its status."""
    return str(result.status if result.unevaluated or result.severity is Severity.NONE else result.severity)


def needs_attention(result: Result) -> bool:
    return outcome(result) not in ("passed", "skipped")


def worst_first(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda each: (OUTCOMES.index(outcome(each)), -each.n_failed / (each.n_evaluated or 1)))


def reaches(result: Result, level: Severity) -> bool:
    """Whether the check is at `level` or above. One that could not be evaluated is above them all."""
    return result.unevaluated or result.severity.rank >= level.rank


def level_state(result: Result, level: Severity) -> bool | None:
    """True if the check reached this very level, False if it did not, None if that is unset or unknown."""
    if result.status not in (Status.PASSED, Status.FAILED):
        return None
    if level in result.reached or level is result.severity:
        return True
    return None if getattr(result.thresholds, level, None) is None else False


def by_step(run: RunRecord, level: Severity) -> dict[int, bool]:
    """Whether each step reached this very level. One that could not be evaluated counts as having reached all."""
    return {result.step: result.unevaluated or bool(level_state(result, level)) for result in run.results}


def rule(result: Result) -> str:
    return f"{result.description}, where {result.where}" if result.where else result.description


def finding(result: Result, *, values: bool = True) -> str:
    """What the check found, in a few words. Without `values`, nothing that could have come from a cell."""
    if result.unevaluated:
        return "could not be evaluated"
    if result.status is Status.SKIPPED:
        return printable("; ".join(result.diagnostics) or "skipped")
    if result.unexpected_count is not None and result.element_count is not None:
        rows = count(result.n_evaluated, "row")
        if not result.n_failed:
            return f"{rows} passed" if result.n_evaluated else "no rows to check"
        share = percent(result.n_failed, result.n_evaluated) + ("" if needs_attention(result) else ", tolerated")
        return f"{result.n_failed:,} of {rows} failed ({share})"
    if result.segments:
        return segment_finding(result)
    if result.unexpected_count:
        return f"{count(result.unexpected_count, 'row')} failed"
    if values and result.observed_value is not None:
        return f"observed {_rounded(result.observed_value)}"
    return "the rule holds" if result.success else "the rule does not hold"


def segment_finding(result: Result) -> str:
    failing, segments = sum(map(needs_attention, result.segments)), count(len(result.segments), "segment")
    return f"{failing:,} of {segments} failed" if failing else f"{segments} passed"


def _rounded(observed: Any) -> str:
    if type(data := plain(observed)) is not float:
        return measured(data, 80)
    short = round(data, 2) if abs(data) >= 1000 else float(f"{data:.6g}")
    return f"{'' if short == data else 'about '}{short:,}"


def notes(result: Result, *, values: bool = True) -> tuple[str, ...]:
    """The check's own words for a failure, then the cause of an error or a remark on its answer."""
    if result.status is Status.SKIPPED:
        return ()
    own = (result.message,) if result.message and needs_attention(result) and not result.unevaluated else ()
    # Once a statement has read the data, the engine's message may quote a cell.
    return own + (result.diagnostics if values or not result.statement_ids else ())


def segment_name(segment: Result) -> str:
    return ", ".join(f"{printable(column)} = {value(cell, 60)}" for column, cell in (segment.segment or {}).items())


def pressing(run: RunRecord, results: Iterable[Result] | None = None) -> list[Result]:
    """The checks to tell of, worst first. In a run that could not finish, each would only repeat its cause."""
    return [] if run.aborted else worst_first(filter(needs_attention, run.results if results is None else results))


def failing_segments(result: Result, limit: int) -> list[str]:
    """A line for each of the worst segments."""
    failing = worst_first(filter(needs_attention, result.segments))
    lines = [f"{segment_name(segment)}: {finding(segment)}" for segment in failing[:limit]]
    if len(failing) > limit:
        lines.append(f"and {count(len(failing) - limit, 'more failing segment')}")
    return lines


def sentence(result: Result, *, values: bool = True) -> str:
    """The rule and what was found."""
    remarks = notes(result, values=values)
    return printable(". ".join([f"{rule(result)}: {finding(result, values=values)}", *remarks]))


def facts(run: RunRecord) -> list[str]:
    """Where and how long it ran."""
    rows = [] if run.row_count is None else [count(run.row_count, "row")]
    took = [duration(run.seconds)] if run.seconds else []
    return [printable(fact) for fact in (run.table, run.engine, *rows, *took) if fact]


def troubles(run: RunRecord) -> tuple[str, ...]:
    """What went wrong outside any one check."""
    return ((run.aborted,) if run.aborted else ()) + run.problems


def tally(runs: Sequence[RunRecord]) -> dict[str, int]:
    """How many checks had each outcome, most pressing first."""
    counts = Counter(outcome(result) for run in runs for result in run.results)
    return {name: counts[name] for name in OUTCOMES if counts[name]}


def publication(run: RunRecord) -> PublishRecord | None:
    """What became of the run's rows, if it judged a candidate."""
    with suppress(KeyError, TypeError, ValueError):  # the suite's own meta may use the word
        said = run.meta["publication"]
        return PublishRecord(**{**said, "status": PublishStatus(said["status"])})
    return None


def handling(run: RunRecord, result: Result) -> str | None:
    """What a check's policy did about its failure, in a publication that went ahead."""
    done = publication(run) if needs_attention(result) and not result.unevaluated else None
    if not done or done.status is PublishStatus.FAILED:
        return None
    return "dropped" if result.on_fail is Policy.DROP else "let through"


def fate(done: PublishRecord) -> str:
    would = "would be " if done.dry_run else ""
    if done.status is PublishStatus.FAILED:
        parts = [f"{done.target} {would}left as it was: {done.reason}"]
    else:
        parts = [f"{count(done.published, 'row')} {would}published to {done.target}"]
    parts += [f"{done.dropped:,} dropped"] * bool(done.dropped)
    parts += [f"{done.quarantined:,} quarantined in {done.quarantine}"] * bool(done.quarantine)
    return printable("; ".join(parts + ["that was an earlier attempt, and nothing changed now"] * done.repeated))


def verdict(runs: Sequence[RunRecord]) -> Verdict:
    """The whole answer in one line. A publication's is what became of its rows, whatever its policies let fail."""
    checks = _of_checks(runs)
    if len(runs) != 1 or not (done := publication(runs[0])):
        return checks
    blocked = done.status is PublishStatus.FAILED
    title = "Dry run" if done.dry_run else "Not published" if blocked else "Published"
    if blocked:
        tone = "critical" if checks.tone == "critical" else "error"
    else:
        tone = "errored" if runs[0].exit_code() == 3 else "warning" if checks.tone in FAILING else checks.tone
    return Verdict(tone, title, fate(done))


def _of_checks(runs: Sequence[RunRecord]) -> Verdict:
    """It is `Passed` only if checks ran and nothing at all went wrong."""
    seen = Counter(tally(runs))
    unevaluated = seen["errored"] + seen["unsupported"]
    failing = sum(seen[name] for name in FAILING)
    stopped = sum(run.aborted is not None for run in runs)
    problems = sum(len(run.problems) for run in runs)
    checks = count(seen.total() - seen["skipped"], "check")

    parts = []
    if failing:
        levels = ", ".join(count(seen[level], level) for level in reversed(LEVELS) if seen[level])
        levels = levels.replace("criticals", "critical")
        parts.append(f"{failing:,} of {checks} failed ({levels or 'no threshold reached'})")
    elif seen["passed"]:
        parts.append(f"{seen['passed']:,} of {checks} passed")
    others = (
        (unevaluated, f"{count(unevaluated, 'check')} could not be evaluated"),
        (seen["skipped"], f"{seen['skipped']:,} skipped"),
        (stopped, f"{count(stopped, 'run') if runs[1:] else 'the run'} could not finish"),
        (problems, f"{count(problems, 'problem')} after the checks"),
    )
    detail = "; ".join(parts + [text for number, text in others if number]) or "there are no checks"

    for applies, tone, title in (
        (seen["critical"], "critical", "Failed"),
        (seen["error"], "error", "Failed"),
        (unevaluated or stopped or problems, "errored", "Incomplete"),
        (seen["warning"], "warning", "Warning"),
        (seen["failed"], "failed", "Within thresholds"),
        (seen["passed"], "passed", "Passed"),
    ):
        if applies:
            return Verdict(tone, title, detail)
    return Verdict("skipped", "Nothing checked", detail)


def assert_passing(run: RunRecord) -> None:
    """Raise AssertionError if any row failed, tolerated or not, or if anything could not be evaluated."""
    failed = [result for result in run.results if result.n_failed or needs_attention(result)]
    _assert_none("The following assertions failed:", run, failed)


def assert_below_threshold(run: RunRecord, level: Severity | str = Severity.WARNING) -> None:
    """Raise AssertionError if any check reached `level`, or if anything could not be evaluated."""
    name = str(level).lower()
    if name not in LEVELS:
        raise SuiteError(
            f"the levels are warning, error and critical, not {name!r}{did_you_mean(name, map(str, LEVELS))}"
        )
    failed = [result for result in run.results if reaches(result, Severity(name))]
    _assert_none(f"The following steps exceeded the {name} threshold level:", run, failed)


def _assert_none(heading: str, run: RunRecord, failed: Sequence[Result]) -> None:
    lines = [f"- The run could not finish: {printable(run.aborted)}"] if run.aborted else []
    lines += [f"- Step {result.step} ({printable(result.name)}): {sentence(result)}" for result in failed]
    if lines:
        raise AssertionError("\n".join([heading, *lines]))
