"""Numbers, cells and names as text that is safe to show."""

import json
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeGuard

from insitu.model import to_jsonable

# Control codes, characters that reorder text, and those that UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_TIME_UNITS = (("days", 86_400), ("h", 3_600), ("min", 60), ("s", 1))
# Spaces that are easy to overlook, and characters that show as a space or as nothing.
_UNSEEN = re.compile(
    r"\A +| +\Z| {2,}|[\xa0\xad\u034f\u061c\u115f\u1160\u1680\u17b4\u17b5\u180b-\u180f\u2000-\u200f\u202f"
    r"\u205f-\u206f\u2800\u3000\u3164\ufe00-\ufe0e\ufeff\uffa0\U000e0000-\U000e01ef]|(?<=[A-Za-z])\ufe0f"
)


def printable(text: object, keep: str = "") -> str:
    """`text` with each unprintable character, other than those in `keep`, spelled as its escape."""
    return _UNPRINTABLE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], str(text))


def query(sql: str, encoding: str = "utf-8") -> str:
    """SQL that is safe to show, and that says so if this changed a literal."""
    shown = printable(sql, keep="\n\t").encode(encoding, "backslashreplace").decode(encoding)
    return (
        sql if shown == sql else f"-- Some characters are spelled out here. The run's JSON has the exact SQL.\n{shown}"
    )


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], limit: int, separator: str = ", ") -> str:
    more = len(names) - limit
    return separator.join(names[:limit]) + (f" and {more:,} more" if more > 0 else "")


def percent(part: float, whole: int) -> str:
    """A share that reads 0% or 100% only when it is exactly that."""
    share = 100 * part / whole if whole else 0
    if 0 < share < 0.1:
        return "<0.1%"
    return ">99.9%" if share > 99.9 and part < whole else f"{round(share, 1):g}%"


def threshold(limit: int | float | str) -> str:
    if isinstance(limit, int):
        return count(limit, "row")
    return limit if isinstance(limit, str) else f"{100 * limit:.10g}%"


def duration(seconds: float, *, says_over: bool = False) -> str:
    """With `says_over`, a little more than a round figure is not shown as that figure, which may be a limit."""
    if abs(seconds) < 1:
        return f"{seconds * 1000:.0f} ms"
    unit, size = next((unit, size) for unit, size in _TIME_UNITS if abs(seconds) >= 2 * size or size == 1)
    return f"{'just over ' * (says_over and 0 < seconds / size % 1 < 0.05)}{seconds / size:,.1f} {unit}"


def exact(cell: Any) -> Any:
    """A cell as plain data, but a decimal that no float can hold stays whole, as text."""
    data = to_jsonable(cell)
    return str(cell) if isinstance(cell, Decimal) and type(data) is float and Decimal(repr(data)) != cell else data


def value(cell: Any, limit: int = 200) -> str:
    """A cell or metric on one line, the same before and after a run is saved."""
    data = exact(cell)
    if data is None:
        return "NULL"
    is_bare = isinstance(data, str) and data not in ("", "NULL")
    text = printable(data if is_bare else json.dumps(data, ensure_ascii=False))
    marked = _UNSEEN.sub(lambda found: ascii(found[0])[1:-1].replace(" ", "␣"), text)
    return marked if len(marked) <= limit else f"{marked[: limit // 2]}…{marked[1 - limit // 2 :]}"  # ends differ most


def literal(cell: Any) -> str:
    """A short cell. Text is in quotes, so that a space at its end can be seen."""
    return repr(clip(cell, 40)) if isinstance(cell, str) else value(cell, 40)


def rounded(figure: float, apart_from: Iterable[float] = ()) -> float:
    """To six digits or one decimal place, or as many more as keep it on its own side of each of `apart_from`."""
    shortest, others = max(6, len(f"{abs(figure):.0f}") + 1), set(apart_from) - {figure}
    candidates = (float(f"{figure:.{digits}g}") for digits in range(shortest, 17))
    return next((each for each in candidates if all((each - other) * (figure - other) > 0 for other in others)), figure)


def number(figure: float, unit: str | None = None, apart_from: Iterable[float] = ()) -> str:
    """A metric in the form that suits its unit: count, ratio, seconds or value."""
    if unit == "seconds":
        return duration(figure)
    if isinstance(figure, float):
        figure = rounded(figure, apart_from)
    if unit == "ratio":
        return f"{Decimal(repr(figure)).scaleb(2).normalize():,f}%"
    may_be_a_year = unit != "count" and 1900 <= figure <= 2100
    return f"{figure:{'' if may_be_a_year else ','}}".removesuffix(".0")


def plain(data: Any, limit: int, apart_from: Sequence[float] = ()) -> str:
    """Plain data without JSON's brackets. A list is cut at `limit` items."""
    match data:
        case dict():
            return "; ".join(f"{printable(name)}: {plain(item, limit, apart_from)}" for name, item in data.items())
        case list():
            items = (rounded(item, apart_from) if type(item) is float else item for item in data)
            return some([value(item, 80) for item in items], limit) or "none"
    return number(data) if is_number(data) else value(data, 80)


def is_number(data: Any) -> TypeGuard[float]:
    return type(data) in (int, float)
