"""Runs as one HTML file that loads nothing. The templates, style and script are beside this module."""

import re
import shlex
from base64 import b64encode
from collections.abc import Sequence
from datetime import UTC
from functools import cache
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING
from urllib.parse import quote

from insitu.model import LEVELS, Result, RunRecord
from insitu.report import findings, history, outcomes, verdicts, words

if TYPE_CHECKING:
    from jinja2 import Template

MAX_ROWS = 100  # of one check's sample, and of its segments
ROW_BUDGET = 20_000  # shared by all checks, so that a page of thousands stays quick
POINT_BUDGET = 20_000  # with more runs than this in all trends, a check that passed has only its small one
_SIGNS = re.compile(r"␣+|\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})")
_RIGHT_TO_LEFT = re.compile(r"{0}+(?: +{0}+)*".format("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"))


def to_html(runs: Sequence[RunRecord]) -> str:
    lists = sum(bool(result.sample and result.sample.rows) + bool(result.segments) for run in runs for result in run)
    max_rows = max(5, min(MAX_ROWS, ROW_BUDGET // (lists or 1)))
    points = sum(len(trend) for run in runs if run.past for trend in run.past.trends.values())
    return _page_template().render(
        runs=verdicts.worst_first(runs), max_rows=max_rows, every_trend=points <= POINT_BUDGET
    )


def to_notebook(runs: Sequence[RunRecord]) -> str:
    """The report in a frame, so that it and the notebook cannot restyle or script each other."""
    height = min(720, 340 + sum(80 + 60 * len(run.results) for run in runs))
    return (
        f'<iframe title="insitu report" sandbox="allow-scripts" allow="clipboard-write *" '
        f'style="width:100%;height:{height}px;border:0;resize:vertical" srcdoc="{escape(to_html(runs))}"></iframe>'
    )


def _element_id(*names: str) -> str:
    """The id of a table or a check. It is made of their names, so a link also holds in tomorrow's report."""
    return "/".join(quote(name, safe="", errors="replace") for name in names)


def _search_words(result: Result) -> str:
    """What a search finds a check by, beside its name, its rule and its table."""
    segments = (findings.segment_name(segment) for segment in result.segments)
    labels = [*(f"tag:{tag}" for tag in result.tags), f"owner:{result.owner}" if result.owner else ""]
    return " ".join([*result.columns, result.kind, *labels, *segments])


@cache
def _page_template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    from insitu.report.html.chart import chart

    def shown(item: object) -> object:
        return words.printable(item, keep="\n\t") if type(item) is str else item

    def isolated(text: str) -> Markup:
        """Right-to-left words would otherwise carry the numbers and signs beside them along."""
        return Markup(_RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", escape(words.printable(text, keep="\n\t"))))

    def marked(cell: object, limit: int = 200) -> Markup:
        """A cell, with the signs for its unseen characters highlighted."""
        return Markup(_SIGNS.sub(r"<mark>\g<0></mark>", str(isolated(words.value(cell, limit)))))

    def read(*names: str) -> str:
        return "".join(files(__name__).joinpath(name).read_text("utf-8") for name in names)

    style, script = read("report.css", "history.css", "print.css"), read("report.js")
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        finalize=shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["slice_of"] = verdicts.slice_of
    environment.tests["needing_attention"] = outcomes.needs_attention
    environment.globals.update(
        words=words,
        outcomes=outcomes,
        findings=findings,
        verdicts=verdicts,
        history=history,
        chart=chart,
        marked=marked,
        isolated=isolated,
        line=lambda text: isolated(re.sub(r"\s*\n\s*", " ", text)),
        anchor=_element_id,
        keywords=_search_words,
        shell_word=shlex.quote,
        LEVELS=LEVELS,
        UTC=UTC,
        style=Markup(style),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return environment.get_template("page.html")
