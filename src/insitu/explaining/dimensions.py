"""The columns that may describe where rows fail, and each condition on them as SQL and in words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import repeat
from typing import Any

import numpy as np

from insitu.bind.field import Field
from insitu.bind.values import as_typed
from insitu.checks.scope import Scope
from insitu.drafting import names
from insitu.drafting.privacy import may_be_written
from insitu.explaining.search import Coded, Condition, Mask
from insitu.model import Kind, find_name
from insitu.sql import trees
from insitu.sql.trees import Expr

_MOST_LABELS = 500  # a column of ids with more values than this is a key
_TIME_STEPS = (timedelta(days=1), timedelta(hours=1), timedelta(minutes=1), timedelta(seconds=1))


def candidate_columns(scope: Scope) -> list[Field]:
    """Every column but the key and those that the check is about."""
    key = {find_name(name, scope.columns) for name in scope.key_names}
    passed_over = key | {field.name for field in scope.fields.values()}
    return [scope.column(name) for name in scope.columns if name not in passed_over]


def value_to_sample(field: Field) -> Expr:
    """What is fetched of a column: its value, a hash of a private label, or else only whether it is NULL."""
    if _has_usable_values(field):
        return field.value
    return _hash_of_label(field) or trees.case(trees.not_(field.is_null), trees.number(1))


def _hash_of_label(field: Field) -> Expr | None:
    """Tells apart the values of a UUID or of a private text, without taking them out of the database."""
    if _has_usable_values(field) or field.kind not in (Kind.TEXT, Kind.UUID):
        return None
    text = field.value if field.kind is Kind.TEXT else field.dialect.cast(field.value, Kind.TEXT)
    return field.dialect.md5_number(text) or field.dialect.sha256_number(text)


def _has_usable_values(field: Field) -> bool:
    if field.kind.is_number:
        return not names.is_private_number(field.name)
    is_private = names.is_personal(field.name) and not (field.kind.is_moment and names.tells_arrival(field.name))
    return field.kind is Kind.BOOLEAN or ((field.kind.is_moment or field.kind is Kind.TEXT) and not is_private)


@dataclass(frozen=True, eq=False)
class Term:
    """One condition, ready to be counted and shown."""

    test: Expr
    words: str
    withheld: Field | None = None  # the column, if the test holds a value that may not be shown
    is_commonest: bool = False  # in the sample's first group, so that a query can look the withheld value up


class Dimension:
    def __init__(self, field: Field, cells: Sequence[Any], in_first: Mask) -> None:
        self.field, self._hash = field, _hash_of_label(field)
        ordinary = set(cells) - {None}
        if field.kind.is_number:
            ordinary = set(filter(math.isfinite, ordinary))
        if field.kind.is_moment:  # a date that Python cannot hold arrives as text
            ordinary = {cell for cell in ordinary if not isinstance(cell, str)}
        self.values = sorted(ordinary)
        code_of = {None: 0} | {value: code for code, value in enumerate(self.values, 1)}
        beyond = len(self.values)  # NaN and the infinities are in no range that a person would write
        codes = np.fromiter(map(code_of.get, cells, repeat(beyond)), np.intp, len(cells))

        is_ordered = field.kind.is_number or field.kind.is_moment
        is_id = names.is_identifier(field.name) and not names.is_category(field.name)
        never_repeats = not field.kind.is_moment and field.kind is not Kind.FLOAT and len(ordinary) == len(cells)
        is_key = (is_id and len(ordinary) > _MOST_LABELS) or (never_repeats and field.kind is not Kind.DECIMAL)
        usable = _has_usable_values(field) and not is_key
        self.coded = Coded(codes, len(self.values), usable, usable and is_ordered and not is_id)
        self.coded_by_hash = Coded(codes, len(self.values), True, False) if self._hash and not is_key else None
        common = np.argsort(-np.bincount(codes, minlength=len(self.values) + 1)[1:], kind="stable")[:50]
        self._common = [self.values[position] for position in common]
        self._in_first = np.bincount(codes[in_first], minlength=len(self.values) + 2)

    def terms(self, condition: Condition, nearby: int = 0) -> Iterator[Term]:
        """The condition. For a threshold, then rounder ones within `nearby` values of it."""
        field, position = self.field, condition.code - 1
        if condition.operator == "not null":
            yield Term(trees.not_(field.is_null), f"{field.name} is not null")
        elif condition.code == 0:
            yield Term(field.is_null, f"{field.name} is null")
        elif condition.operator != "=":
            yield from self._threshold_terms(condition.operator, position, nearby)
        elif self._is_withheld(value := self.values[position]):
            copies, rival = self._in_first[condition.code], np.delete(self._in_first, [0, condition.code]).max()
            is_commonest = copies - rival > 3 * math.sqrt(copies + rival) or rival == 0
            test = trees.compare(self._hash, "=", trees.number(value)) if self._hash else field.compare("=", value)
            yield Term(test, f"{field.name} = (one value, withheld)", field, is_commonest)
        else:
            yield self._comparison_term("=", value)

    def _is_withheld(self, value: Any) -> bool:
        is_text = self.field.kind is Kind.TEXT
        return self._hash is not None or (is_text and not may_be_written(self.field.name, {value, *self._common}))

    def _threshold_terms(self, operator: str, position: int, nearby: int) -> Iterator[Term]:
        """The sample places a threshold only somewhere between two of its values, so the roundest is taken."""
        inward = 1 if operator == ">=" else -1
        for reach in dict.fromkeys((0, nearby)):
            inner, outer = (
                self.values[min(max(position + inward * step, 0), len(self.values) - 1)] for step in (reach, -1 - reach)
            )
            has_gaps = (
                self.field.kind not in (Kind.INTEGER, Kind.DATE) or abs(_as_number(inner) - _as_number(outer)) > 1
            )
            bound = _roundest_between(min(inner, outer), max(inner, outer)) if has_gaps else inner
            yield self._comparison_term(operator[0] if bound == outer != inner else operator, bound)

    def _comparison_term(self, operator: str, value: Any) -> Term:
        value = as_typed(value, self.field.column)
        return Term(self.field.compare(operator, value), f"{self.field.name} {operator} {format_value(value)}")


def _as_number(value: Any) -> Any:
    return value.toordinal() if isinstance(value, date) else value


def _roundest_between(low: Any, high: Any) -> Any:
    """The value from `low` to `high` that takes the fewest digits to write."""
    if isinstance(high, datetime):
        midnight = high.replace(hour=0, minute=0, second=0, microsecond=0)
        floors = (midnight + (high - midnight) // step * step for step in _TIME_STEPS)
        return next((floor for floor in floors if floor >= low), high)
    if isinstance(high, date):
        return high
    top, bottom = Decimal(str(high)), Decimal(str(low))
    if bottom <= 0 <= top:
        return type(high)(0)
    steps = (
        Decimal(digit).scaleb(power)
        for power in range(max(top.adjusted(), bottom.adjusted()), -20, -1)
        for digit in (5, 1)
    )
    return next((type(high)(floor) for step in steps if (floor := math.floor(top / step) * step) >= bottom), high)


def format_value(value: Any) -> str:
    if isinstance(value, datetime):
        value = value.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, str | date):
        shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(value))  # such as U+200B
        return "'" + shown.replace("'", "''") + "'"
    return f"{value:f}" if isinstance(value, Decimal) else str(value).lower().removesuffix(".0")
