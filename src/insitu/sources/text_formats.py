"""The formats in which text holds a number, a date or a boolean. Python and DuckDB read each pattern alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlglot import exp

from insitu.model import Kind
from insitu.sql import trees
from insitu.sql.trees import Expr


@dataclass(frozen=True, eq=False)
class TextFormat:
    """One way to write values of a kind as text, such as 31.01.2024 for a date."""

    description: str
    kind: Kind
    pattern: str
    rewrite: Callable[[Expr], Expr] | None = None  # into text that a cast reads
    ambiguity: tuple[str, str] | None = None  # a question that some texts leave open, and this format's answer
    on_request: bool = False  # the column stays text unless a check needs otherwise: 007 is not always 7

    def conflicts_with(self, other: "TextFormat") -> bool:
        """Whether the two can read one text as different values."""
        ours, theirs = self.ambiguity, other.ambiguity
        return bool(ours and theirs and ours[0] == theirs[0] and ours != theirs)

    @property
    def padded(self) -> str:
        return f" *(?:{self.pattern}) *"

    def castable(self, cell: Expr) -> Expr:
        return self.rewrite(trees.call("TRIM", cell)) if self.rewrite else cell

    def fits(self, cell: Expr) -> Expr:
        """NULL on NULL. A date is also cast, since a pattern does not know that February has no 30th."""
        matches = trees.call("REGEXP_FULL_MATCH", cell, trees.text(self.padded))
        if not self.kind.is_moment:
            return matches
        is_real = trees.not_(trees.is_null(trees.try_cast(self.castable(cell), self.kind.name)))
        return trees.and_(matches, trees.or_(is_real, trees.is_null(cell)))


def _grouped_number_format(point: str, grouping: str) -> TextFormat:
    def rewrite(cell: Expr) -> Expr:
        return trees.call("TRANSLATE", cell, trees.text(_MINUS + point + grouping), trees.text("-."))

    pattern = rf"[-{_MINUS}]?(?:{_WHOLE}|[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}}){{1,5}})(?:[{point}]\d{{1,18}})?"
    return TextFormat("a number", Kind.DECIMAL, pattern, rewrite, (_WHICH_MARK, point))


def _with_utc_if_zoneless(cell: Expr) -> Expr:
    return trees.call("REGEXP_REPLACE", cell, trees.text(r"^(.{11}[\d:.]+)$"), trees.text(r"\1Z"))


def _joined_to_its_zone(cell: Expr) -> Expr:
    return trees.call("REGEXP_REPLACE", cell, trees.text(" ([-+Z])"), trees.text(r"\1"))


def _date_formats(pattern: str, formats: list[str], ambiguity: tuple[str, str] | None = None) -> list[TextFormat]:
    """Alone, and with a time of day. Any of . / - or a space may stand between the parts."""

    def parsed(times: list[str]) -> Callable[[Expr], Expr]:
        choices = exp.Array(expressions=[trees.text(day + time) for day in formats for time in times])
        marks = trees.text("./-,"), trees.text("   ")
        return lambda cell: trees.call("TRY_STRPTIME", trees.call("TRANSLATE", cell, *marks), choices)

    times = ["", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p"]
    with_time = rf"{pattern}(?:,? \d\d?:\d\d(?::\d\d)?(?: [AaPp][Mm])?)?"
    return [
        TextFormat("a date", Kind.DATE, pattern, parsed([""]), ambiguity),
        TextFormat("a date and time", Kind.TIMESTAMP, with_time, parsed(times), ambiguity),
    ]


_WHOLE = r"0|[1-9]\d{0,17}"
_MINUS = "\N{MINUS SIGN}"
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_DAY, _MONTH = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
_ISO, _TIME = r"\d{4}-\d\d-\d\d", r"[T ]\d\d?:\d\d(?::\d\d(?:\.\d{1,6}0*)?)?"
_ZONE = r"(?:Z| UTC|[-+]\d\d(?::?\d\d)?)"
_WHICH_MARK = "a number such as 1.234 or 1,234 may have a decimal mark or a thousands mark: write 1234 or 1.2340"
_WHICH_FIRST = "a date such as 01/02/2024 may have the day or the month first: write it as YYYY-MM-DD"
_WHICH_CENTURY = "a date such as 31-Jan-24 or 1/2/24 does not say its century: write it as YYYY-MM-DD"
_SHORT_YEAR = rf"(?:{_DAY}[ -][A-Za-z]{{3}}[ -]|{_DAY}/{_DAY}/|\d\d\.\d\d\.)\d\d"
_DECIMAL = TextFormat("a number", Kind.DECIMAL, r"-?(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)")
_DECIMAL_COMMA = replace(_grouped_number_format(",", "." + _SPACES), on_request=True)

# A column is read by the first format that fits all of its values.
TEXT_FORMATS = (
    TextFormat("true or false", Kind.BOOLEAN, "(?i:true|false)", lambda trimmed: trimmed),
    TextFormat("true or false", Kind.BOOLEAN, "[tf]", lambda trimmed: trimmed, on_request=True),
    TextFormat("a number", Kind.INTEGER, r"-?(?:0|[1-9]\d{0,37})"),
    _DECIMAL,
    TextFormat(  # a whole number that a float would round does not fit
        "a number",
        Kind.FLOAT,
        r"-?(?:(?:0|[1-9]\d{0,14})(?:\.\d+)?|\d+(?:\.\d+)?[eE][-+]?[12]?\d\d?)|(?i:-?(?:nan|inf|infinity))",
    ),
    _grouped_number_format(".", ","),
    _DECIMAL_COMMA,
    TextFormat("a number", Kind.DECIMAL, r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)", on_request=True),
    TextFormat("a date", Kind.DATE, _ISO),
    TextFormat("a date and time", Kind.TIMESTAMP, f"{_ISO}(?:{_TIME})?"),
    TextFormat("a date and time", Kind.TIMESTAMPTZ, f"{_ISO}{_TIME}{_ZONE}"),
    TextFormat(
        "a date and time", Kind.TIMESTAMPTZ, rf"{_ISO}{_TIME}(?: (?:Z|[-+]\d\d:?\d\d)|{_ZONE})", _joined_to_its_zone
    ),
    # With nanoseconds, which a cast cuts off, or with a zone on only some values.
    TextFormat(
        "a date and time", Kind.TIMESTAMPTZ, rf"{_ISO}{_TIME}\d{{0,3}}{_ZONE}?", _with_utc_if_zoneless, on_request=True
    ),
    TextFormat("a time of day", Kind.TIME, r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,6})?)?", on_request=True),
    *_date_formats(rf"\d{{4}}[./]{_MONTH}[./]{_DAY}", ["%Y %m %d"]),
    *_date_formats(rf"{_DAY}\.{_MONTH}\.\d{{4}}", ["%d %m %Y"]),
    *_date_formats(rf"{_DAY}[/-]{_MONTH}[/-]\d{{4}}", ["%d %m %Y"], (_WHICH_FIRST, "day")),
    *_date_formats(rf"{_MONTH}[/-]{_DAY}[/-]\d{{4}}", ["%m %d %Y"], (_WHICH_FIRST, "month")),
    *_date_formats(rf"{_DAY}[ -][A-Za-z]{{3,9}}[ -]\d{{4}}", ["%d %b %Y", "%d %B %Y"]),
    *_date_formats(rf"[A-Za-z]{{3,9}} {_DAY},? \d{{4}}", ["%b %d %Y", "%B %d %Y"]),
    *(  # the two centuries conflict, so these are recognised as dates and never read
        replace(text_format, on_request=True)
        for century in ("19", "20")
        for text_format in _date_formats(_SHORT_YEAR, ["%d %b %y", "%d %m %y", "%m %d %y"], (_WHICH_CENTURY, century))
    ),
)

# Semicolons are how spreadsheets save where the decimal mark is a comma, so there 1.234 may be a thousand and more.
_CONTINENTAL = {
    _DECIMAL: replace(_DECIMAL, ambiguity=(_WHICH_MARK, ".")),
    _DECIMAL_COMMA: replace(_DECIMAL_COMMA, on_request=False),
}
AMONG_SEMICOLONS = tuple(_CONTINENTAL.get(text_format, text_format) for text_format in TEXT_FORMATS)
