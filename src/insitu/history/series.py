"""Which runs are compared with each other, and in what order.

A series is a suite, a database, a table and a filter with the dates taken out. Those dates are the run's slice. So
`day = '2025-03-01'` and `day = '2025-03-02'` are two slices of one series, while `region = 'EU'` and `'US'` are two
series. Stored runs are found by this text, so it is made from what the user wrote, with no SQL parser or generator.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property, total_ordering
from typing import Any

from insitu.bind.parameters import resolve
from insitu.checks.definition import CATALOGUE
from insitu.checks.scope import Scope
from insitu.model import Check, InsituError, to_jsonable
from insitu.model.history import when
from insitu.plan.dates import DATE_IN_A_NAME, date_part, iso_date
from insitu.plan.identity import python_text

TOKEN = re.compile(r"""--.*|/\*(?s:.*?)\*/|'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|::|:\w+|\d+\.\d+|\w+|[<>=!]+|\S""")

_NOW = re.compile(r"(?i)(?<![\w'\"])(?:(now\(\)|current_timestamp(?:\(\))?)|today\(\)|current_date(?:\(\))?)(?!\w)")
_MADE_DATE = re.compile(r"\b(?:make_\w+|\w+_?from_?(?:parts|ymd\w*)) \( ((?:'\d+(?:\.0)?' (?:, )?){3,6})\)")
_COMPARISONS = frozenset({"=", "==", "<", "<=", ">", ">=", "<>", "!=", "in", "between"})
_CONDITION_STARTS = frozenset({"where", "and", "or", "on", "when", "having"})


@total_ordering
@dataclass(frozen=True)
class RunKey:
    """Where a run stands in its series."""

    slice: str
    as_of: datetime

    def __lt__(self, other: "RunKey") -> bool:
        return self._sort_key < other._sort_key

    @property
    def _sort_key(self) -> tuple[int, str, datetime]:
        return len(self.slice) * self.slice.isdigit(), self.slice, self.as_of  # partition 9 comes before 10

    @cached_property
    def time(self) -> datetime | None:
        """When the slice begins, if it tells. Of a range, the later end counts."""
        dates = re.findall(r"(\d{4}-\d\d)(-\d\d(?:T[\d:]+)?)?", self.slice.replace("????", str(self.as_of.year)))
        hour = re.search(r"hour (\d+)", self.slice)
        with suppress(ValueError):
            month, day = max(dates)
            start = datetime.fromisoformat(month + (day or "-01")).replace(tzinfo=UTC)
            return start + timedelta(hours=int(hour[1]) if hour else 0)
        return None

    @property
    def day(self) -> date:
        """The day that the run is about."""
        return (self.time or self.as_of).date()

    @property
    def when(self) -> str:
        return when(self.slice, self.as_of)


def series_and_slice(table: Scope, written: Any, conditions: Sequence[Any]) -> tuple[str, str]:
    """`written` is the table as it was given. With no date in it or in the filter, the parameters give the slice."""
    dates, label = _Dates(), (table.relation.copy_of or table.relation).label
    series = dates.out_of_sql(_normalized_text(written, table)) if label == "query" else dates.out_of_name(label)
    if conditions:
        series += " WHERE " + " AND ".join(
            dates.out_of_sql(_normalized_text(condition, table)) for condition in conditions
        )
    if not dates.slice:
        for name, value in sorted(table.parameters.items()):
            dates.take(name, value)
    return f"{table.dialect.name}: {series}", dates.slice


def without_dates(name: str) -> str:
    return _Dates().out_of_name(name)


def _normalized_text(written: Any, table: Scope) -> str:
    """SQL, Ibis or a check as tokens with spaces between. Names are in lower case, and all values are in quotes."""
    try:
        written = resolve(written, table.parameters, table.now)
        if isinstance(written, Check):
            return " ".join(_check_text(written, table))
        if isinstance(written, list):
            return " , ".join(_normalized_text(item, table) for item in written)
        text = python_text(written, table) if callable(written) or hasattr(written, "op") else str(written)
    except InsituError:  # every check has errored, and says why
        return ""
    text = _NOW.sub(lambda found: _normalized_parameter(table.now if found[1] else table.now.date()), text)
    return " ".join(
        _normalized_token(token, table) for token in TOKEN.findall(text) if not token.startswith(("--", "/*"))
    )


def _check_text(check: Check, table: Scope) -> Iterator[str]:
    yield check.kind
    for name, argument in table.arguments(check).items():
        is_value = name in CATALOGUE[check.kind].cells or name in ("min", "max")
        yield f"= {_normalized_parameter(argument)}" if is_value else _normalized_text(argument, table)
    if check.where is not None:
        yield f"where {_normalized_text(check.where, table)}"


def _normalized_token(token: str, table: Scope) -> str:
    if token[0] == ":" and token[1:] in table.parameters:
        return _normalized_parameter(table.parameters[token[1:]])
    if re.fullmatch(r"\d+(\.\d+)?", token):
        return _normalized_parameter(token)
    return token if token[0] == "'" else re.sub(r'^["`](\w+)["`]$', r"\1", token).lower()


def _normalized_parameter(value: Any) -> str:
    """A parameter is typed in Python and is text on the command line. Both must give one series."""
    if isinstance(value, list | tuple):
        return " , ".join(map(_normalized_parameter, value))
    return "'" + str(to_jsonable(value)).replace("'", "''") + "'"


class _Dates:
    """Gathers dates, whether they are written whole or as `year = 2025 AND month = 3`."""

    def __init__(self) -> None:
        self.whole: list[str] = []
        self.parts: dict[str, int] = {}

    @property
    def slice(self) -> str:
        parts, widths = self.parts, {"year": 4, "month": 2, "day": 2}
        calendar = "-".join(
            f"{parts[unit]:0{width}}" if unit in parts else "?" * width for unit, width in widths.items()
        )
        calendar = calendar.removesuffix("-??").removesuffix("-??").removesuffix("????")
        others = [f"{unit} {parts[unit]:02}" for unit in ("quarter", "week", "hour") if unit in parts]
        return " ".join(filter(None, [*dict.fromkeys(self.whole), calendar, *others]))

    def take(self, name: str, value: Any) -> bool:
        if whole := iso_date(name, value):
            self.whole.append(whole)
        elif unit := date_part(name, value):
            self.parts[unit] = max(int(value), self.parts.get(unit, 0))
        return bool(whole or unit)

    def out_of_name(self, name: str) -> str:
        self.whole += ["-".join(filter(None, found.group(1, 3, 4))) for found in DATE_IN_A_NAME.finditer(name)]
        return DATE_IN_A_NAME.sub("?", name)

    def out_of_sql(self, text: str) -> str:
        """A number is a date only if what it is compared with is named as one."""
        kept, names, compared = list[str](), list[str](), ""
        for token in TOKEN.findall(_MADE_DATE.sub(_as_one_value, text)):
            if kept[-1:] in (["from"], ["join"], ["."]):
                token = self.out_of_name(token)
            if token in _COMPARISONS:
                compared, names = next(filter(date_part, names), " ".join(names)) or compared, []
            elif token[0] == "'" and self.take(compared, token[1:-1]):
                token = "?"
            elif token in _CONDITION_STARTS:
                names = []
            elif token[0].isalpha() or date_part(token):
                compared, names = "", [*names[-20:], token]
            kept.append(token)
        return re.sub(r"(?<=[(.]) | (?=[).,])| ?(::) ?", r"\1", " ".join(kept))


def _as_one_value(made_date: re.Match[str]) -> str:
    with suppress(ValueError, OverflowError):
        return _normalized_parameter(datetime(*map(int, re.findall(r"'(\d+)", made_date[1]))))  # type: ignore[arg-type]
    return made_date[0]
