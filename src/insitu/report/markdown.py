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


def to_markdown(runs: Sequence[RunRecord], *, queries: bool = False) -> str:
    """With `queries`, each table is followed by the SQL for its checks' failing rows."""
    blocks, room = [f"## {MARKS[verdicts.verdict(runs).tone]} {_verdict_line(runs)}"], MAX_LENGTH
    for block in _text_blocks([as_posted(run) for run in verdicts.worst_first(runs)], queries):
        room -= len(block) + 1
        if room < 0:
            blocks += ["", "The rest is left out to fit in a comment."]
            break
        blocks.append(block)
    return "\n".join(blocks) + "\n"


def _text_blocks(runs: Sequence[RunRecord], queries: bool) -> Iterator[str]:
    """The pieces between which the text may be cut. Tables with nothing to tell share one."""
    passed = []
    for run in runs:
        if runs[1:] and not (verdicts.problems_of_run(run) or run.notices or _checks_to_list(run)):
            passed.append(_code_span(run.suite))
        else:
            yield from _run_section(run, alone=len(runs) == 1)
            yield from _query_blocks(run) if queries else ()
    if passed:
        yield from ("", f"### {MARKS['passed']} {words.count(len(passed), 'table')} passed", "", ", ".join(passed))


def _checks_to_list(run: RunRecord) -> list[Result]:
    return outcomes.needing_attention(run) + [result for result in run if outcomes.outcome(result) == "muted"]


def _run_section(run: RunRecord, *, alone: bool) -> Iterator[str]:
    facts = [_plain_or_code(fact) for fact in (*verdicts.run_facts(run), verdicts.slice_of(run)) if fact]
    yield ""
    if alone:
        yield " · ".join([f"**{_code_span(run.suite)}**", *facts])
    else:
        yield from (f"### {MARKS[verdicts.verdict([run]).tone]} {_code_span(run.suite)}", "")
        yield " · ".join([_verdict_line([run]), *facts])
    for trouble in (*verdicts.problems_of_run(run), *run.notices):
        yield from ("", f"> {_plain_or_code(trouble)}")
    if listed := _checks_to_list(run):
        yield from ("", "| Result | Check | Expected | Found |", "|---|---|---|---|")
        yield from (_table_row(run, result) for result in listed[:MAX_ROWS])
    if len(listed) > MAX_ROWS:
        yield from ("", f"And {words.count(len(listed) - MAX_ROWS, 'more check')} in need of attention.")


def _query_blocks(run: RunRecord) -> Iterator[str]:
    for result in _checks_to_list(run)[:MAX_ROWS]:
        if result.n_failed and result.unexpected_index_query:
            sql = words.query(result.unexpected_index_query)
            fence = _backtick_fence(sql).ljust(3, "`")
            yield f"\nFailing rows of {_code_span(result.name)}:\n\n{fence}sql\n{sql}\n{fence}"


def _verdict_line(runs: Sequence[RunRecord]) -> str:
    """A publication's names tables and checks."""
    verdict = verdicts.verdict(runs)
    return (
        f"{verdict.title}: {_plain_or_code(verdict.detail)}" if any(run.publication for run in runs) else str(verdict)
    )


def _table_row(run: RunRecord, result: Result) -> str:
    outcome = outcomes.outcome(result)
    found = [findings.finding(result), *findings.notes(result), *findings.failing_segments(result, MAX_SEGMENTS)]
    found += findings.failing_values(run, result)
    cells = (
        f"{MARKS[outcome]} {outcomes.label(outcome).lower()}",
        _code_span(result.name),
        _code_span(findings.rule(result)),
        "<br>".join(map(_plain_or_code, found)),
    )
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _plain_or_code(text: str) -> str:
    """Words and numbers as they are, and anything that could be markup as code."""
    is_plain = re.fullmatch(r"([A-Za-z ,()%]|\d{1,6}(?!\d)|(?<=\d)\.(?=\d)|<(?=0\.1%)|>(?=99\.9%)){1,300}", text)
    return text if is_plain else _code_span(text)


def _code_span(text: str) -> str:
    """Only a code span stops a host from making links, mentions and emoji."""
    text = words.clip(words.printable(text), 300)
    fence, pad = _backtick_fence(text), " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _backtick_fence(text: str) -> str:
    """More backticks in a row than the text has."""
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
