"""Runs as a table in a terminal, or as the same plain text in a pipe."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import TextIO, TypeAlias

from insitu.model import Result, RunRecord
from insitu.report import findings, history, outcomes, verdicts, words

MAX_LISTED = 50  # a longer suite lists only the checks that need attention
MAX_SEGMENTS = 5
INDENT = " " * 16  # where a check's name starts

# An outcome's mark, its mark where the terminal has only ASCII, and its colour.
LOOKS = {
    "errored": ("?", "?", "magenta"),
    "unsupported": ("?", "?", "magenta"),
    "critical": ("✗", "x", "bold red"),
    "error": ("✗", "x", "red"),
    "warning": ("!", "!", "yellow"),
    "failed": ("~", "~", "cyan"),
    "muted": ("○", "o", "blue"),
    "passed": ("✓", "+", "green"),
    "skipped": ("-", "-", "dim"),
}
STYLES = {outcome: style for outcome, (_, _, style) in LOOKS.items()}

Line: TypeAlias = list[tuple[str, str]]  # pieces of text, each with its style


def print_runs(
    runs: Sequence[RunRecord], *, file: TextIO | None = None, queries: bool = False, quiet: bool = False
) -> None:
    """Prints one run's checks, or a line for each of several runs and then their failures; and last the verdict.

    With `queries`, also the SQL for each check's failing rows. If `quiet`, only what needs attention.
    """
    from rich.console import Console

    console = Console(file=file, force_jupyter=False)
    layout, runs = _Layout(max(console.width, 60), console.encoding, queries), verdicts.with_distinct_labels(runs)
    if len(runs) == 1 and not quiet:
        lines = list(layout.run(runs[0], in_full=len(runs[0].results) <= MAX_LISTED))
    else:
        lines = [] if quiet else [*layout.tables(runs), []]
        for run in runs:
            lines += layout.run(run, quiet=quiet) if _has_section(run, quiet) else ()
    if lines or not quiet:
        print_lines([*lines, *layout.verdict(runs)], file)


def _has_section(run: RunRecord, quiet: bool) -> bool:
    return bool(run.problems) or any(_is_listed(result, quiet) for result in run)


def _is_listed(result: Result, quiet: bool) -> bool:
    return outcomes.needs_attention(result) or (outcomes.outcome(result) == "muted" and not quiet)


def print_lines(lines: Sequence[Line], file: TextIO | None = None) -> None:
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    console = Console(file=file, force_jupyter=False)
    # Segments, since rich's tables take a second for a thousand rows and would read names as markup.
    encoding = console.encoding
    segments = [
        Segment(text.encode(encoding, "backslashreplace").decode(encoding), Style.parse(style))
        for line in lines
        for text, style in [*line, ("\n", "")]
    ]
    console.print(Segments(segments), crop=False, end="")


class _Layout:
    def __init__(self, width: int, encoding: str, queries: bool) -> None:
        self.width, self.encoding, self.queries = width, encoding, queries
        self.ascii_only = not encoding.startswith("utf")

    def tables(self, runs: Sequence[RunRecord]) -> Iterator[Line]:
        from rich.cells import cell_len

        names = [words.printable(run.suite) for run in runs]
        width = min(max(map(cell_len, names)), 40)
        for run, name in zip(runs, names, strict=True):
            verdict = verdicts.verdict([run])
            title = {"failed": "tolerated", "skipped": "skipped"}.get(verdict.tone) or verdict.title.lower()
            rows = [] if run.row_count is None else [words.count(run.row_count, "row")]
            detail = "could not be read" if run.aborted else "; ".join([verdict.detail, *rows])
            label = f"  {self.mark(verdict.tone)} {title}".ljust(len(INDENT) - 1) + " "
            gap = " " * (width - cell_len(name) + 2)
            yield [(label, STYLES[verdict.tone]), (name + gap, ""), (words.printable(detail), "dim")]
            for notice in () if _has_section(run, quiet=False) else run.notices:
                yield from self.paragraph(notice, "dim")

    def run(self, run: RunRecord, *, in_full: bool = False, quiet: bool = False) -> Iterator[Line]:
        from rich.cells import cell_len

        owner = [f"owner {words.printable(run.owner)}"] if run.owner else []
        facts = (", " if self.ascii_only else " · ").join([*verdicts.run_facts(run), *owner])
        yield [(words.printable(run.suite), "bold"), (f"  {facts}", "dim")]
        if rows := verdicts.slice_of(run):
            yield from self.paragraph(words.clip(rows, 300), "dim", indent="")
        yield []
        results = () if run.aborted else run.results  # each would only repeat the cause
        listed = [result for result in results if in_full or _is_listed(result, quiet)]
        names = [words.printable(result.name) for result in listed]
        column = min(max(map(cell_len, names), default=0), max(self.width - len(INDENT) - 36, 24))
        for result, name in zip(listed, names, strict=True):
            yield from self.check(run, result, name + " " * (column - cell_len(name)))
        if len(results) > MAX_LISTED and not quiet and (hidden := len(results) - len(listed)):
            yield [(f"  Not listed: {hidden:,} passed or skipped", "dim")]
        if run.past and run.past.differences and not quiet:
            yield from ([], *history.lines(run.past, STYLES))
        for notice in run.notices:
            yield from self.paragraph(notice, "yellow", indent="  ")
        for trouble in verdicts.problems_of_run(run):
            yield from self.paragraph(trouble, "magenta", indent="  ")
        yield []

    def check(self, run: RunRecord, result: Result, name: str) -> Iterator[Line]:
        handling = verdicts.describe_policy(run, result)
        outcome, finding = outcomes.outcome(result), "; ".join(filter(None, (findings.finding(result), handling)))
        pressing = outcomes.needs_attention(result)
        label = (f"  {self.mark(outcome)} {outcome}".ljust(len(INDENT)), LOOKS[outcome][2])
        if len(INDENT + name + finding) + 2 <= self.width:
            yield [label, (name, "bold" if pressing else ""), (f"  {finding}", "" if pressing else "dim")]
        else:
            yield [label, (name.rstrip(), "bold" if pressing else "")]
            yield from self.paragraph(finding, "" if pressing else "dim")
        if pressing:
            yield from self.paragraph(f"expected: {words.clip(findings.rule(result), 300)}", "dim")
            if result.owner not in (None, run.owner):
                yield from self.paragraph(f"owner: {result.owner}", "dim")
        explains_segments = result.explanation is not None and result.broke_change
        segments = [] if explains_segments else findings.failing_segments(result, MAX_SEGMENTS)
        for note in (*findings.notes(result), *segments, *findings.failing_values(run, result)):
            yield from self.paragraph(note, "magenta" if result.unevaluated else "")
        for cause in findings.explanation_lines(result):
            yield from self.paragraph(cause, "cyan")
        if self.queries and result.n_failed and result.unexpected_index_query:
            # Neither wrapped nor indented: either could change a literal.
            yield from ([], [(words.query(result.unexpected_index_query, self.encoding), "cyan")], [])

    def verdict(self, runs: Sequence[RunRecord]) -> Iterator[Line]:
        verdict = verdicts.verdict(runs)
        title = verdict.title.upper()
        if any(run.publication for run in runs):  # one whole line, for a script to find
            first, rest = verdict.summary, list[str]()
        else:
            title = f"{self.mark(verdict.tone)} {title}"
            fits = len(title) + 2 + len(verdict.summary) <= self.width
            first, *rest = [verdict.summary] if fits else verdict.summary.replace("; ", ";\n").splitlines()
        yield [(title, f"bold {LOOKS[verdict.tone][2]}"), (f"  {first}", "")]
        yield from ([(" " * (len(title) + 2) + line, "")] for line in rest)

    def mark(self, outcome: str) -> str:
        return LOOKS[outcome][self.ascii_only]

    def paragraph(self, text: str, style: str, indent: str = INDENT) -> Iterator[Line]:
        for part in words.printable(text, keep="\n").splitlines():
            for line in textwrap.wrap(part, self.width - len(indent), break_long_words=False, break_on_hyphens=False):
                yield [(indent + line, style)]
