"""A file's cells have no types of their own, so each check reads a column as what it needs: text, a number or a date.

A database's columns have no other readings, and come back from here unchanged.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from insitu.bind.values import coerce
from insitu.dialects.relation import TypeCoercion
from insitu.model import CheckError, Column, ColumnRef, Kind
from insitu.model.unquoted import Unquoted, unwrap
from insitu.sql import trees

if TYPE_CHECKING:
    from insitu.bind.field import Field

_ORDERS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.Min, exp.Max)
_COMPUTES = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Neg, exp.Abs, exp.Round, exp.Sum, exp.Avg)
_SPELLS = (exp.Like, exp.ILike, exp.RegexpLike, exp.RegexpFullMatch, exp.Length, exp.Substring, exp.Left, exp.Right)


def of_kind(x: "Field", kinds: Sequence[Kind]) -> "Field":
    """As one of these kinds, where it can be. A value that cannot be read is the check's error."""
    others = () if x.kind in kinds else x.readings()
    return read(x, next((own for own in others if own.column.kind in kinds), None), strict=True)


def to_match(x: "Field", values: Sequence[Any], *, strict: bool = False) -> "Field":
    """To look for these values in. Texts are looked for as they are written, so 7 is not '007'."""
    if x.kind is Kind.TEXT and all(isinstance(own, Unquoted) for own in values):  # as what most of its values are
        usual = (own for own in x.readings() if own.usual and _holds(own.column, values))
        return read(x, next(usual, None) if values else None, strict=strict)
    if _holds(x.column, values) and not (x.kind is Kind.INTEGER and all(isinstance(own, str) for own in values)):
        return x
    return read(x, next((own for own in x.readings() if _holds(own.column, values)), None), strict=strict)


def to_order(x: "Field", bounds: Sequence[Any] = (), *, strict: bool = False) -> "Field":
    """To put in order: as what most of its values are, or else as what the bounds are."""
    if x.kind is not Kind.TEXT:
        return x
    # Dates that a file spells in an unknown way must not be put in order as text.
    must = not _holds(x.column, unwrap(list(bounds))) or any(
        re.match(r"\d{4}-\d\d-\d\d", str(bound)) for bound in bounds
    )
    fitting = (own for own in x.readings() if (own.usual or must) and _holds(own.column, bounds))
    return read(x, next(fitting, None), strict=strict)


def to_pair(x: "Field", y: "Field") -> tuple["Field", "Field"]:
    """To compare with each other. Whole numbers beside text are codes, and are compared as text."""

    def choices(own: "Field", other: "Field") -> Iterator[TypeCoercion]:
        return (reading for reading in own.readings() if comparable(reading.column.kind, other.kind))

    if comparable(x.kind, y.kind):
        return x, y
    y_first = y.kind is Kind.INTEGER or (y.kind is Kind.TEXT and x.kind is not Kind.INTEGER)
    a, b = (y, x) if y_first else (x, y)
    pairs = chain(((read(a, own), b) for own in choices(a, b)), ((a, read(b, own)) for own in choices(b, a)))
    a, b = next(pairs, (a, b))
    return (b, a) if y_first else (a, b)


def to_identify(x: "Field") -> "Field":
    """As a key. A CSV file's 1.1 and 1.10, or 1E5 and 100000, may be versions or codes, and so are not the same."""
    return read(x, next((own for own in x.readings() if own.identifies), None)) if x.kind.is_number else x


def to_join(x: "Field", y: "Field") -> tuple["Field", "Field"]:
    """As keys of two tables: by value, since each may write 7 in its own way, unless a file has codes such as 1E5."""
    if not any(own.kind is Kind.FLOAT and to_identify(own) is not own for own in (x, y)):
        return x, y
    a, b = (of_kind(own, [Kind.TEXT]) if own.kind is Kind.INTEGER else to_identify(own) for own in (x, y))
    return (a, b) if a.kind is b.kind else (x, y)


def in_sql(x: "Field", column: exp.Column) -> exp.Expr:
    """What stands for a column in a user's SQL, going by what is done with it there."""
    parent, used = column.parent, x
    while isinstance(parent, exp.Paren) and parent.parent:
        parent = parent.parent
    constants = [own.to_py() for own in (parent or column).iter_expressions() if isinstance(own, exp.Literal)]
    if isinstance(parent, exp.EQ | exp.NEQ | exp.In) and constants:
        used = to_match(x, constants, strict=True)
    elif isinstance(parent, _SPELLS):
        used = of_kind(x, [Kind.TEXT])
    elif isinstance(parent, _ORDERS + _COMPUTES):
        used = to_order(x, constants if isinstance(parent, _ORDERS) else (), strict=True)
    return trees.case(_unless_marked(x), x.stored) if used is x else used.value


def _unless_marked(x: "Field") -> exp.Expr | None:
    """True where the column has a value, if the check counts more than NULL as missing."""
    return trees.not_(x.is_null) if isinstance(x.is_null, exp.Or) else None


def comparable(one: Kind, other: Kind) -> bool:
    return one is other or (one.is_number and other.is_number) or (one.is_moment and other.is_moment)


def _holds(column: Column, values: Sequence[Any]) -> bool:
    try:
        for value in values:
            if value is not None and not isinstance(value, ColumnRef):
                coerce(value, column)
    except CheckError:
        return False
    return True


def read(x: "Field", reading: TypeCoercion | None, *, strict: bool = False) -> "Field":
    if reading is None:
        return x
    if reading.doubt:
        raise CheckError(f"{x.name} is ambiguous: {reading.doubt}")
    present = _unless_marked(x)
    readable = None if strict or reading.readable is None else trees.case(present, reading.readable)
    value = trees.case(present, trees.fallible(reading.strict) if strict else reading.value)
    return replace(x, column=reading.column, value=value, readable=readable)
