"""insitu check"""

import json
import sys
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from typing import Any

import click

from insitu.actions import StopPipeline
from insitu.api import Checkpoint, checkpoint
from insitu.cli.common import F, html_option, progress, run_options, with_options
from insitu.cli.group import echo_document, fail
from insitu.model import LEVELS, Severity
from insitu.report.terminal import print_runs

_FORMATS: dict[str, Callable[[Checkpoint], str]] = {
    "json": Checkpoint.to_json,
    "gx": lambda done: json.dumps((done if done.runs[1:] else done.runs[0]).to_gx(), indent=2, allow_nan=False),
    "junit": Checkpoint.to_junit,
    "markdown": Checkpoint.to_markdown,
}

_REPORT_OPTIONS = [
    click.option("--format", "output", type=click.Choice(["text", *_FORMATS]), default="text", show_default=True),
    html_option,
    click.option("--queries", is_flag=True, help="Print each failing check's query."),
]


def report_options(command: F) -> F:
    return with_options(_REPORT_OPTIONS, command)


@click.command()
@click.argument("suites", nargs=-1, required=True)
@run_options
@report_options
@click.option("--fail-on", type=click.Choice([level.value for level in LEVELS]), default="error", show_default=True)
def check(
    suites: tuple[str, ...], url: str | None, output: str, html: str | None, queries: bool, fail_on: str, **options: Any
) -> None:
    """Validate tables against SUITES: files, or folders of them."""
    stop = None
    with progress() as tell, printing_aside(output):
        try:
            done = checkpoint(suites, url, progress=tell, **options)
        except StopPipeline as raised:
            done, stop = raised.run, raised
    report(done, output, html, queries)
    if stop:
        fail(f"an action stopped the run: {stop}", done.exit_code(Severity(fail_on)) or 1)
    sys.exit(done.exit_code(Severity(fail_on)))


def printing_aside(output: str) -> Any:
    """Keeps what actions print out of output that a program will read."""
    return nullcontext() if output == "text" else redirect_stdout(sys.stderr)


def report(done: Checkpoint, output: str, html: str | None, queries: bool) -> None:
    aborted = {run.aborted for run in done.runs}
    one_cause = aborted.pop() if len(aborted) == 1 else None
    if output != "text":
        echo_document(_FORMATS[output](done).rstrip("\n"))
    elif not one_cause:
        print_runs(done.runs, queries=queries)
    if html:
        done.to_html(html)
    if one_cause:
        fail(one_cause, 3)
