"""Makes two columns comparable by meaning: as text for a checksum in SQL, and as values in Python."""

import dataclasses
import json
import re
import struct
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any

from sqlglot import exp

from insitu.bind.doubles import ALL_WHOLE
from insitu.bind.field import Field
from insitu.bind.values import as_typed, comparable, instant
from insitu.dialects import Dialect
from insitu.model import Column, Kind, to_jsonable
from insitu.sql import trees
from insitu.sql.trees import Expr

_PADDED = re.compile(r"(bp|n)?char(acter)?(\(\d+\))?", re.IGNORECASE)
_ALSO_COMPARABLE = (
    {Kind.UUID, Kind.TEXT},
    {Kind.UUID, Kind.BINARY},
    {Kind.JSON, Kind.TEXT},
    {Kind.BOOLEAN, Kind.INTEGER},
)
_NANOSECONDS = r"\.\d{6}0*[1-9]"
_BEYOND_PYTHON = re.compile(rf"\A\||infinity|BC|\A\d{{5}}|{_NANOSECONDS}")  # or unreadable, or a far date
# The types that drivers round inside a list or a struct. A field's name has a space after it.
_ROUNDED_INSIDE = re.compile(r"(?i)\b(jsonb?|time(stamp(tz)?)?_ns)(?=[\[(),]|$)|time\w*\((?:[7-9]|1\d)")
_UUID_GROUPS = ((1, 8), (9, 4), (13, 4), (17, 4), (21, 12))
_REAL = Column("", "real", Kind.FLOAT, 32)


@dataclass(frozen=True)
class BeyondPython:
    """A fetched cell that is compared by its text, since the value that Python got may not be what the table holds."""

    text: str
    shown: Any = dataclasses.field(compare=False)


@dataclass(frozen=True)
class Side:
    """One table's column, as it is compared with the other's."""

    column: Column
    value: Expr  # to fetch and show
    text: Expr | None = None  # for a checksum: equal to the other's only if the values are
    exact: Expr | None = None  # as text, for the values that Python would not get exactly
    meaning: Callable[[Any], Hashable] | None = None  # of a fetched value other than NULL, if that is not itself

    def comparable_value(self, cell: Any) -> Any:
        """Equal to what the other side's cell means only if the two are the same value."""
        return cell if cell is None or not self.meaning or type(cell) is BeyondPython else self.meaning(cell)


def sides_of(ours: Field, theirs: Field) -> tuple[Side, Side] | None:
    """None if no value of one could equal a value of the other, or if that could not be told exactly."""
    ours, theirs = ours.coerced_with(theirs)
    if not comparable(ours.kind, theirs.kind) and {ours.kind, theirs.kind} not in _ALSO_COMPARABLE:
        return None
    if any(each.kind is Kind.OTHER and _ROUNDED_INSIDE.search(each.column.type) for each in (ours, theirs)):
        return (_side_as_text(ours), _side_as_text(theirs)) if ours.column.type == theirs.column.type else None
    our_side, their_side = _comparable_side(ours, theirs), _comparable_side(theirs, ours)
    return _with_unreadable(our_side, ours), _with_unreadable(their_side, theirs)


def unpaired_side(field: Field) -> Side:
    return Side(field.column, field.value, meaning=_any_value)


def shared_column(ours: Column, theirs: Column) -> Column:
    """One that can show the values of both."""
    alike = ours.kind is theirs.kind and (ours.precision, ours.scale) == (theirs.precision, theirs.scale)
    return ours if alike else Column(ours.name, "text", Kind.TEXT)


def _side_as_text(field: Field) -> Side:
    text = field.dialect.by_code_point(field.dialect.cast(field.stored, Kind.TEXT))
    return Side(replace(field.column, kind=Kind.TEXT), text, text)


def _comparable_side(field: Field, other: Field) -> Side:
    dialect, value, column, kinds = field.dialect, field.value, field.column, {field.kind, other.kind}
    meaning: Callable[[Any], Hashable] | None = None
    if field.kind is Kind.JSON or (field.kind is Kind.OTHER and not column.as_text):
        value = trees.case(field.present, field.stored)  # an engine may compare these by a text of its own, or round
    value = dialect.fetchable(value, column)
    if Kind.JSON in kinds:
        value, column, meaning = dialect.cast(value, Kind.TEXT), replace(column, kind=Kind.TEXT), _json_meaning
        text: Expr | None = value
    elif Kind.UUID in kinds:
        in_hex = dialect.exact_text(value, column) if field.kind is Kind.BINARY else None
        value = in_hex or exp.Lower(this=dialect.cast(value, Kind.TEXT))
        text = value = value if field.kind is Kind.UUID else _uuid_with_hyphens(value, dialect)
        column = replace(column, kind=Kind.TEXT)
    elif field.kind is Kind.TEXT:
        is_padded = any(_PADDED.fullmatch(each.column.type) and each.column.as_text for each in (field, other))
        text = value = exp.Trim(this=value, expression=trees.text(" "), position="TRAILING") if is_padded else value
    elif field.kind is Kind.BOOLEAN:
        digits = [(trees.compare(value, "=", exp.Boolean(this=bool(n))), trees.text(str(n))) for n in (0, 1)]
        text = trees.cases(digits, dialect.cast(value, Kind.TEXT))  # on some engines it can hold other numbers
    elif field.kind.is_moment:
        day_only = kinds == {Kind.DATE}
        clock = dialect.in_utc(value) if field.kind is Kind.TIMESTAMPTZ else value
        clock = dialect.cast(clock, Kind.TIMESTAMP) if field.kind is Kind.DATE and not day_only else clock
        text = dialect.exact_text(clock, replace(column, kind=Kind.DATE if day_only else Kind.TIMESTAMP))
        return Side(column, value, text, text, _any_value)
    elif field.kind is Kind.TIME:
        text = dialect.exact_text(value, column)
        return Side(column, value, text, text, _any_value)
    elif column.is_float32 and other.kind is Kind.INTEGER:  # by its fewest digits, 123456792 would be 123456790
        column = replace(column, precision=64)
        value = dialect.cast(value, Kind.FLOAT)
        text, meaning = dialect.exact_text(value, column), _any_value
    elif _decimal_places(field) is not None and _decimal_places(field) == _decimal_places(other):
        text = dialect.scaled_text(value, column)
    else:
        text = dialect.exact_text(value, column)
        may_be_real = other.column.is_float32 or field.kind is Kind.OTHER
        meaning = _float32_meaning if field.column.is_float32 else _maybe_real if may_be_real else _any_value
    return Side(column, value, text, meaning=meaning)


def _uuid_with_hyphens(uuid: Expr, dialect: Dialect) -> Expr:
    """Where there is no UUID type, one is often stored as its 32 digits alone, or as its 16 bytes."""
    groups = [trees.call("SUBSTR", uuid, trees.number(start), trees.number(size)) for start, size in _UUID_GROUPS]
    is_bare = trees.compare(dialect.length(uuid), "=", trees.number(32))
    return trees.case(is_bare, dialect.join_texts(groups, "-"), uuid)


def _with_unreadable(side: Side, field: Field) -> Side:
    """A file's cell that is not of the other column's type, or too fine for it, equals nothing, not even NULL."""
    if field.readable is None:
        return side
    is_cut = field.dialect.matches(field.stored, _NANOSECONDS) if field.kind.is_moment else None
    unreadable = trees.or_(trees.not_(field.readable), is_cut)
    text = side.text and trees.case(unreadable, trees.text("?"), side.text)
    marked = field.dialect.join_texts([trees.text(""), field.stored], "|")  # no other value begins with this mark
    return replace(side, text=text, exact=trees.case(unreadable, marked, side.exact))


def _decimal_places(field: Field) -> int | None:
    return {Kind.INTEGER: 0, Kind.DECIMAL: field.column.scale}.get(field.kind)


def beyond_python(text: str, cell: Any) -> BeyondPython | None:
    """From a side's `exact` text. None if the cell will do."""
    if not _BEYOND_PYTHON.search(text):
        return None
    era_last = re.sub(r" \(?BC\)?(.*)", r"\1 BC", text)  # engines put it in different places
    return BeyondPython(era_last, text.removeprefix("|") if cell is None or "infinity" in text else cell)


def _float32_meaning(value: float) -> Hashable:
    return _any_value(as_typed(value, _REAL))


def _maybe_real(value: Any) -> Hashable:
    """A 32-bit 0.1 may have been copied as 0.1, or widened to 0.10000000149."""
    if isinstance(value, list | tuple):
        return ("list", *map(_maybe_real, value))
    with suppress(OverflowError):
        if isinstance(value, float) and struct.unpack("f", struct.pack("f", value))[0] == value:
            return _float32_meaning(value)
    return _any_value(value)


def _json_meaning(text: str) -> Hashable:
    try:
        return ("json", _any_value(json.loads(text, parse_float=Decimal)))
    except (ValueError, RecursionError):
        return text


def _any_value(value: Any) -> Hashable:
    """The same for equal values from any driver: 1, 1.0 and 1.00, or one instant in two zones."""
    match value:
        case bool():
            return ("boolean", value)
        case None | str() | int():
            return value
        case float() | Decimal():
            number = Decimal(repr(value) if isinstance(value, float) and abs(value) < ALL_WHOLE else value)
            return ("NaN",) if number.is_nan() else number
        case date():
            return instant(value)
        case dict():
            return frozenset((key, _any_value(item)) for key, item in value.items())
        case list() | tuple():
            return ("list", *map(_any_value, value))
    return str(to_jsonable(value))
