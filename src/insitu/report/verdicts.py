"""A whole run in words: its verdict, its facts, and what became of a publication's rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from operator import not_

from insitu.checks.definition import show
from insitu.model import LEVELS, Policy, Result, RunRecord
from insitu.model.publication import PublishRecord, PublishStatus
from insitu.report.findings import failing_segments, finding
from insitu.report.outcomes import FAILING, needing_attention, needs_attention, outcome, tally
from insitu.report.words import count, duration, printable, some

_TITLES = {
    "critical": "Failed",
    "error": "Failed",
    "errored": "Incomplete",
    "warning": "Warning",
    "failed": "Within thresholds",
    "passed": "Passed",
    "muted": "Passed",
    "skipped": "Nothing checked",
}


@dataclass(frozen=True)
class Headline:
    tone: str  # the outcome whose colour and mark it takes
    title: str
    detail: str
    tables: str = ""  # of several runs: how many had each verdict

    def __str__(self) -> str:
        return f"{self.title}{'.' if self.tables else ':'} {self.summary}"

    @property
    def summary(self) -> str:
        return f"{self.tables}; {self.detail}" if self.tables else self.detail


def verdict(runs: Sequence[RunRecord]) -> Headline:
    """The whole answer in one line. A publication's is what became of its rows, whatever its policies let fail."""
    checks = _of_checks(runs)
    if len(runs) != 1 or not (done := runs[0].publication):
        return checks
    blocked = done.status is PublishStatus.FAILED
    title = "Dry run" if done.dry_run else "Not published" if blocked else "Published"
    if blocked:
        tone = "critical" if checks.tone == "critical" else "error"
    else:
        tone = "errored" if runs[0].exit_code() == 3 else "warning" if checks.tone in FAILING else checks.tone
    return Headline(tone, title, describe_publication(done))


def _of_checks(runs: Sequence[RunRecord]) -> Headline:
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
        if levels and seen["failed"]:
            levels += f", {seen['failed']:,} below warning"
        parts.append(f"{failing:,} of {checks} failed ({levels or 'no threshold reached'})")
    elif seen["passed"]:
        parts.append(f"{seen['passed']:,} of {checks} passed")
    others = (
        (unevaluated, f"{count(unevaluated, 'check')} could not be evaluated"),
        (seen["muted"], f"{seen['muted']:,} muted"),
        (seen["skipped"], f"{seen['skipped']:,} skipped"),
        (stopped and not runs[1:], "the run could not finish"),
        (problems, f"{count(problems, 'problem')} after the checks"),
    )
    detail = "; ".join(parts + [text for number, text in others if number]) or "there are no checks"

    tone = leading_outcome({**seen, "errored": unevaluated + stopped + problems})
    return Headline(tone, _TITLES[tone], detail, _of_tables(runs) if runs[1:] else "")


def _of_tables(runs: Sequence[RunRecord]) -> str:
    tones = Counter(_of_checks([run]).tone for run in runs)
    numbers = {
        "failed": tones["critical"] + tones["error"],
        "incomplete": tones["errored"],
        "with warnings": tones["warning"],
        "passed": tones["failed"] + tones["passed"] + tones["muted"],
        "skipped": tones["skipped"],
    }
    return (
        f"{count(len(runs), 'table')}: {', '.join(f'{number:,} {word}' for word, number in numbers.items() if number)}"
    )


def worst_first(runs: Sequence[RunRecord]) -> list[RunRecord]:
    return sorted(runs, key=lambda run: list(_TITLES).index(verdict([run]).tone))


def by_need_of_attention(runs: Sequence[RunRecord]) -> tuple[list[RunRecord], list[RunRecord]]:
    """The runs that need it, and the others."""
    needs = [bool(problems_of_run(run) or needing_attention(run)) for run in runs]
    return list(compress(runs, needs)), list(compress(runs, map(not_, needs)))


def cause(run: RunRecord) -> str:
    """Why a run needs attention, in a line; or else its verdict."""

    def why(result: Result) -> str:
        if result.unevaluated:
            return result.diagnostics[0]
        segments = failing_segments(result, 2)
        return segments[0] if len(segments) == 1 else finding(result)

    # Those that gave the run its verdict come first, and checks that could not run for one reason are named together.
    order, causes = list(_TITLES), defaultdict[tuple[str, str], list[str]](list)
    for result in sorted(needing_attention(run), key=lambda r: order.index("errored" if r.unevaluated else outcome(r))):
        causes[why(result), "" if result.unevaluated else result.name].append(result.name)
    worst = [f"{some(names, 2)}: {reason}" for (reason, _), names in causes.items()]
    return some([*problems_of_run(run), *worst], 2, "; ") or verdict([run]).detail


def slice_of(run: RunRecord) -> str | None:
    """The run's filter with its parameters written in, and then any that only the table or the checks use."""
    unused = dict(run.parameters)

    def value_of(name: re.Match[str]) -> str:
        unused.pop(name[1], None)
        return show(run.parameters[name[1]]) if name[1] in run.parameters else name[0]

    parts = ["where " + re.sub(r"(?<![:\w])[:$](\w+)", value_of, run.where)] if run.where else []
    if unused:
        parts.append("with " + ", ".join(f"{name} = {show(given)}" for name, given in unused.items()))
    return ", ".join(parts) or None


def suite_labels(runs: Sequence[RunRecord]) -> list[str]:
    """Each run's suite. Suites that share a name are told apart by their tables, or else by a number."""
    names = Counter(run.suite for run in runs)
    labels = [run.suite if names[run.suite] == 1 else f"{run.suite} ({run.table})" for run in runs]
    repeats, seen = Counter(labels), Counter[str]()
    for position, label in enumerate(labels):
        seen[label] += 1
        labels[position] = label if repeats[label] == 1 else f"{label} #{seen[label]}"
    return labels


def with_distinct_labels(runs: Sequence[RunRecord]) -> list[RunRecord]:
    pairs = zip(runs, suite_labels(runs), strict=True)
    return [run if label == run.suite else replace(run, suite=label) for run, label in pairs]


def leading_outcome(seen: Mapping[str, int]) -> str:
    """Of the outcomes that a run had, the one that its verdict goes by."""
    return next((tone for tone in _TITLES if seen.get(tone)), "skipped")


def run_facts(run: RunRecord) -> list[str]:
    """Where and how long it ran. The table is left out if the suite has its name."""
    rows = [] if run.row_count is None else [count(run.row_count, "row")]
    took = [duration(run.seconds)] if run.seconds else []
    table = run.table if run.table != run.suite else None
    return [printable(fact) for fact in (table, run.engine, run.env, *rows, *took) if fact]


def problems_of_run(run: RunRecord) -> tuple[str, ...]:
    """What went wrong outside any one check."""
    return ((run.aborted,) if run.aborted else ()) + run.problems


def describe_publication(done: PublishRecord) -> str:
    would = "would be " if done.dry_run else ""
    if done.status is PublishStatus.FAILED:
        parts = [f"{done.target} {would}left as it was: {done.reason}"]
    else:
        parts = [f"{count(done.published, 'row')} {would}published to {done.target}"]
    parts += [f"{done.dropped:,} dropped"] * bool(done.dropped)
    parts += [f"{done.quarantined:,} quarantined in {done.quarantine}"] * bool(done.quarantine)
    return printable("; ".join(parts + ["that was an earlier attempt, and nothing changed now"] * done.repeated))


def describe_policy(run: RunRecord, result: Result) -> str | None:
    """What a check's policy did about its failure, in a publication that went ahead."""
    done = run.publication if needs_attention(result) and not result.unevaluated else None
    if not done or done.status is PublishStatus.FAILED:
        return None
    return "dropped" if result.on_fail is Policy.DROP else "let through"
