"""Runs as a Markdown summary, short enough for a comment on a pull request."""

import re
from collections.abc import Iterator, Sequence

from insitu.model import Result, RunRecord
from insitu.model.privacy import as_posted
from insitu.report import findings, outcomes, verdicts, words

MAX_LENGTH = 60_000  # GitHub refuses a comment of more than 65,536 characters
MAX_ROWS = 50
MAX_SEGMENTS = 3
MARKS = dict(zip(outcomes.OUTCOMES, ("❓", "❓", "🛑", "❌", "⚠️", "🔹", "🔕", "✅", "⏭️"), strict=True))


def to_markdown(runs: Sequence[RunRecord]) -> str:
    verdict = verdicts.verdict(runs)
    lines = [f"## {MARKS[verdict.tone]} {_verdict(runs)}"]
    room = MAX_LENGTH
    for line in (
        line for run in map(as_posted, verdicts.worst_first(runs)) for line in _section(run, alone=len(runs) == 1)
    ):
        room -= len(line) + 1
        if room < 0:
            lines += ["", "The rest is left out to fit in a comment."]
            break
        lines.append(line)
    return "\n".join(lines) + "\n"


def _section(run: RunRecord, *, alone: bool) -> Iterator[str]:
    verdict = verdicts.verdict([run])
    facts = " · ".join(map(_code, verdicts.facts(run)))
    yield ""
    if alone:
        yield f"**{_code(run.suite)}** on {facts}"
    else:
        yield from (f"### {MARKS[verdict.tone]} {_code(run.suite)}", "", facts, "", f"{_verdict([run])}.")
    for trouble in (*verdicts.troubles(run), *run.notices):
        yield from ("", f"> {_code(trouble)}")
    pressing = outcomes.pressing(run) + [result for result in run if outcomes.outcome(result) == "muted"]
    if pressing:
        yield from ("", "| Result | Check | Rule | Found |", "|---|---|---|---|")
        yield from map(_row, pressing[:MAX_ROWS])
    if len(pressing) > MAX_ROWS:
        yield from ("", f"And {words.count(len(pressing) - MAX_ROWS, 'more check')} in need of attention.")


def _verdict(runs: Sequence[RunRecord]) -> str:
    """A publication's names tables and checks."""
    verdict = verdicts.verdict(runs)
    return f"{verdict.title}: {_code(verdict.detail)}" if any(run.publication for run in runs) else str(verdict)


def _row(result: Result) -> str:
    outcome = outcomes.outcome(result)
    found = (findings.finding(result), *findings.notes(result), *findings.failing_segments(result, MAX_SEGMENTS))
    cells = (
        f"{MARKS[outcome]} {outcome}",
        _code(result.name),
        _code(findings.rule(result)),
        "<br>".join(map(_code, found)),
    )
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _code(text: str) -> str:
    """Text that stays text. Only a code span stops a host from making links, mentions and emoji."""
    text = words.clip(words.printable(text), 300)
    if re.fullmatch(r"([A-Za-z ,()%]|\d{1,6}(?!\d)|(?<=\d)\.(?=\d)|<(?=0\.1%)|>(?=99\.9%))*", text):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"
