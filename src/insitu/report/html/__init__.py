"""Runs as one HTML file that loads nothing. The templates, style and script are beside this module."""

from base64 import b64encode
from collections.abc import Sequence
from datetime import UTC
from functools import cache
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING

from insitu.model import LEVELS, RunRecord
from insitu.report import findings, history, outcomes, verdicts, words

if TYPE_CHECKING:
    from jinja2 import Template

MAX_ROWS = 100  # of one check's sample, and of its segments
ROW_BUDGET = 20_000  # shared by all checks, so that a page of thousands stays quick


def to_html(runs: Sequence[RunRecord]) -> str:
    tables = sum(bool(result.sample and result.sample.rows) + bool(result.segments) for run in runs for result in run)
    return _page().render(runs=runs, max_rows=max(5, min(MAX_ROWS, ROW_BUDGET // (tables or 1))))


def to_notebook(runs: Sequence[RunRecord]) -> str:
    """The report in a frame, so that it and the notebook cannot restyle or script each other."""
    height = min(720, 340 + sum(80 + 60 * len(run.results) for run in runs))
    return (
        f'<iframe title="insitu report" sandbox="allow-scripts" allow="clipboard-write *" '
        f'style="width:100%;height:{height}px;border:0;resize:vertical" srcdoc="{escape(to_html(runs))}"></iframe>'
    )


@cache
def _page() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    def shown(item: object) -> object:
        return words.printable(item, keep="\n\t") if type(item) is str else item

    def read(*names: str) -> str:
        return "".join(files(__name__).joinpath(name).read_text("utf-8") for name in names)

    style, script = read("report.css", "history.css"), read("report.js")
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        finalize=shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        words=words,
        outcomes=outcomes,
        findings=findings,
        verdicts=verdicts,
        history=history,
        LEVELS=LEVELS,
        UTC=UTC,
        style=Markup(style),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return environment.get_template("page.html")
