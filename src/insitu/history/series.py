"""Which runs are alike, and which came first.

A series is a suite, a table and a filter with the dates taken out. Those dates are the run's slice. So `day =
'2025-03-01'` and `day = '2025-03-02'` are two slices of one series, while `region = 'EU'` and `'US'` are two series.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from sqlglot import exp

from insitu.bind.time_zones import unpinned
from insitu.bind.values import instant
from insitu.checks.scope import Scope
from insitu.model import CheckError
from insitu.model.history import when
from insitu.sql import trees
from insitu.sql.trees import Expr

_YEAR = r"(?:19|20|21)\d\d"  # a date beyond these is a marker such as 9999-12-31, and the same in every run
_DATE = re.compile(rf"({_YEAR})([-/]?)(0[1-9]|1[0-2])(?:\2(0[1-9]|[12]\d|3[01])([T ]\d\d.*)?)?")
_DATE_IN_A_NAME = re.compile(rf"(?<!\d)({_YEAR})([-_/]?)(0[1-9]|1[0-2])(?:\2(0[1-9]|[12]\d|3[01]))?(?!\d)")
_UNITS = ("year", "quarter", "month", "week", "day", "hour")
_WIDTHS = (("year", 4), ("month", 2), ("day", 2))
_ABOUT_TIME = re.compile(r"date|time|day|month|period|partition|(?<![a-z])(d[st]|ts|ymd?)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class RunKey:
    """Where a run stands in history. The runs of a series are ordered by slice, and then by `as_of`."""

    series_id: str
    slice: str
    as_of: datetime

    @property
    def day(self) -> date:
        """The day that the run is about."""
        days = re.findall(r"\d{4}-\d\d-\d\d", self.slice)
        with suppress(ValueError):
            return date.fromisoformat(max(days))
        return self.as_of.date()

    @property
    def when(self) -> str:
        return when(self.slice, self.as_of)


def series_and_slice(table: Scope) -> tuple[str, str]:
    """From the SQL that ran, so that parameters, now() and Ibis functions all count as what they came to."""
    dates, relation = _Dates(), table.relation.copy_of or table.relation
    source = relation.source
    if relation.label == "query" and isinstance(source, exp.Subquery):
        series = table.dialect.sql(dates.out_of_tree(source.this))
    else:
        series = dates.out_of_name(relation.label)
    if table.rows.where is not None:
        series += f" WHERE {table.dialect.sql(dates.out_of_tree(table.rows.where))}"
    return f"{table.dialect.name}: {series}", dates.slice or _slice_of(table.parameters)


def is_time(name: str, value: Any) -> bool:
    """Whether a value moves with the calendar, given the name of its column or parameter."""
    return _Dates().take(name, value)


def _slice_of(parameters: Mapping[str, Any]) -> str:
    dates = _Dates()
    for name in sorted(parameters):
        dates.take(name, parameters[name])
    return dates.slice


class _Dates:
    """Gathers dates, whether they are written whole or as `year = 2025 AND month = 3`."""

    def __init__(self) -> None:
        self.whole: list[str] = []
        self.parts: dict[str, int] = {}

    @property
    def slice(self) -> str:
        parts, spelled = self.parts, list[str]()
        if parts.keys() & dict(_WIDTHS).keys():
            year, month, day = (f"{parts[u]:0{n}}" if u in parts else "?" * n for u, n in _WIDTHS)
            spelled.append(f"{year}-{month}-{day}".removesuffix("-??").removesuffix("-??"))
        spelled += [f"{unit} {parts[unit]:02}" for unit in ("quarter", "week", "hour") if unit in parts]
        return " ".join([*dict.fromkeys(self.whole), *spelled])

    def take(self, name: str, value: Any) -> bool:
        text = value.isoformat() if isinstance(value, date) else str(value).strip()
        # Bare digits are a date only where the name says so: 202503 may be a customer.
        if (not text.isdigit() or _ABOUT_TIME.search(name)) and (found := _DATE.fullmatch(text)):
            with suppress(CheckError, ValueError, OverflowError):
                self.whole.append(_spelled(found[1], found[3], found[4], found[5]))
                return True
        unit = next((word for word in re.findall("[a-z]+", name.lower())[-1:] if word in _UNITS), None)
        if unit and re.fullmatch(r"\d{1,4}", text):
            self.parts[unit] = max(int(text), self.parts.get(unit, 0))
            return True
        return False

    def out_of_name(self, name: str) -> str:
        def taken(found: re.Match[str]) -> str:
            self.whole.append(_spelled(found[1], found[3], found[4]))
            return "?"

        return _DATE_IN_A_NAME.sub(taken, name)

    def out_of_tree(self, tree: Expr) -> Expr:
        root = exp.Paren(this=tree.transform(unpinned).transform(_as_one_literal))
        for node in list(root.find_all(exp.Literal, exp.Table, bfs=False)):
            if isinstance(node, exp.Table):
                if isinstance(node.this, exp.Identifier):
                    node.set("this", trees.name(self.out_of_name(node.name)))
                continue
            # A parameter is typed in Python and text on the command line. Both must give one series.
            whole: Expr = node
            while isinstance(whole.parent, exp.Cast | exp.Paren) and whole.parent is not root:
                whole = whole.parent
            if self.take(" ".join(_compared_with(whole)), node.name):
                whole.replace(exp.Var(this="?"))
            elif isinstance(whole.parent, exp.Predicate):
                whole.replace(trees.text(node.name))
        bare: Expr = root.this
        return bare


def _as_one_literal(node: Expr) -> Expr:
    """A date built from numbers, as Ibis writes one, as text."""
    name = node.name if isinstance(node, exp.Anonymous) else node.key
    parts = [part.name for part in node.iter_expressions()] if re.search("(?i)make_|from_?parts", name) else []
    with suppress(ValueError, TypeError, OverflowError):
        return trees.text(datetime(*(int(float(part)) for part in parts[:6])).isoformat())  # type: ignore[arg-type]
    return node


def _compared_with(value: Expr) -> Iterable[str]:
    """The names on the other side of a comparison: its columns, then a part of a date that is taken from them."""
    if isinstance(value.parent, exp.Predicate):
        for side in value.parent.iter_expressions():
            yield from (column.name for column in side.find_all(exp.Column))
            yield from (node.name for node in side.find_all(exp.Var, exp.Literal) if node.name.lower() in _UNITS)
            yield from (node.key for node in side.walk() if node.key in _UNITS)


def _spelled(year: str, month: str, day: str | None, clock: str | None = None) -> str:
    written = "-".join(filter(None, (year, month, day)))
    if not clock:
        return written
    moment = instant(written + clock).replace(tzinfo=None)
    return (moment.date() if moment.time() == time() else moment).isoformat()
