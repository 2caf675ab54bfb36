"""A column as a check sees it: typed, compared exactly, and the same on every engine."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from sqlglot import exp

from insitu.bind import doubles
from insitu.bind.readings import comparable, of_kind, read, to_identify, to_match, to_order, to_pair
from insitu.bind.values import coerce, is_nan, nearest_held
from insitu.dialects import Dialect
from insitu.dialects.relation import TypeCoercion
from insitu.model import CheckError, Column, Kind
from insitu.model.unquoted import as_written, unwrap
from insitu.sql import trees
from insitu.sql.trees import Expr

_LARGEST_REAL, _SMALLEST_REAL = 3.4028234e38, 1.5e-45
_WHOLE_NUMBER = Column("", "bigint", Kind.INTEGER)


@dataclass(frozen=True, eq=False)
class Field:
    column: Column
    stored: Expr  # as the table holds it, to show
    value: Expr  # to compare and group; NULL also where the check counts it as missing
    is_null: Expr
    dialect: Dialect
    readings: Callable[[], Sequence[TypeCoercion]] = tuple
    readable: Expr | None = None  # false on stray text in a file's numbers or dates, which equals and exceeds nothing

    @classmethod
    def of(
        cls, column: Column, stored: Expr, dialect: Dialect, readings: Callable[[], Sequence[TypeCoercion]] = tuple
    ) -> "Field":
        return cls(
            column, stored, dialect.comparable(stored, column), dialect.is_null(stored, column), dialect, readings
        )

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def kind(self) -> Kind:
        return self.column.kind

    @property
    def sortable(self) -> Expr:
        return self.dialect.sortable(self.value) if self.kind is Kind.TEXT else self.value

    @property
    def widened(self) -> Expr:
        return self.dialect.widened(self.value, self.column)

    @property
    def not_nan(self) -> Expr | None:
        """None if it cannot be NaN. Engines sort NaN above all numbers, so only a lower bound needs this."""
        can_be = self.kind in self.dialect.nan_kinds
        return trees.not_(self.dialect.is_nan(self.value, self.column)) if can_be else None

    def require(self, *kinds: Kind) -> "Field":
        if (x := of_kind(self, kinds)).kind not in kinds:
            raise CheckError(f"{self.name} is {self.column.type}, and this check needs {' or '.join(kinds)}")
        return x

    def read_as(self, *kinds: Kind) -> "Field":
        """A file's column as one of these kinds, where it can be. Any other column is unchanged."""
        return of_kind(self, kinds)

    def as_key(self) -> "Field":
        """To tell rows apart. In a CSV file, 1.1 and 1.10 may be versions, and so are not the same."""
        return to_identify(self)

    def coerced(self, reading: TypeCoercion | None) -> "Field":
        return read(self, reading)

    def with_missing(self, markers: Sequence[Any]) -> "Field":
        """A marker of another type, such as 'N/A' for a number, cannot be in the column and is passed over."""
        fitting = []
        for marker in markers:
            as_text = self.kind is Kind.TEXT and marker is not None
            with suppress(CheckError):
                fitting += self.members([str(as_written(marker)) if as_text else marker])
        if not fitting:
            return self
        marked = self.is_in(fitting)
        return replace(self, value=trees.case(trees.not_(marked), self.value), is_null=trees.or_(self.is_null, marked))

    def always(self, answer: bool) -> Expr:
        return trees.case(trees.not_(self.is_null), exp.Boolean(this=answer))

    def compare(self, operator: str, other: Any) -> Expr:
        """Against a value or another field. `operator` is one of = <> < <= > >=."""
        if isinstance(other, Field):
            x, y = to_pair(self, other) if operator in ("=", "<>") else to_pair(to_order(self), to_order(other))
            (left, right), *tiebreak = x.paired(y)
            if operator not in ("=", "<>") and x.kind is Kind.TEXT:
                left, right = x.sortable, y.sortable
            holds = trees.compare(left, operator, right)
            for own, theirs in tiebreak:
                holds = trees.case(trees.compare(left, "=", right), trees.compare(own, operator, theirs), holds)
            known = trees.case(trees.not_(trees.or_(x.is_null, y.is_null)), trees.and_(x.readable, y.readable))
            return trees.and_(holds, known if x.readable or y.readable else None)
        if operator in ("=", "<>"):
            equal = self.is_in([other])
            return equal if operator == "=" else trees.not_(equal)
        bound = coerce(unwrap(other) if self.kind is Kind.TEXT else other, self.column)  # as text, 10 would be under 9
        if is_nan(bound):
            raise CheckError(f"NaN cannot be a bound of {self.name}")
        if self.kind.is_number and (held := nearest_held(bound, self.column)) != bound:
            above, below = (">", "<=") if held < bound else (">=", "<")
            operator, bound = above if ">" in operator else below, held
        return trees.and_(trees.compare(self.sortable, operator, self.literal(bound)), self.readable)

    def is_in(self, values: Iterable[Any]) -> Expr:
        """NULL among the values is ignored: it would make NOT IN unknown for every row."""
        x = to_match(self, values := list(values))
        members = [x.literal(value) for value in x.members(values)]
        if len(members) < 2:
            return trees.and_(trees.compare(x.value, "=", members[0]), x.readable) if members else x.always(False)
        return trees.and_(exp.In(this=trees.wrap(x.value), expressions=members), x.readable)

    def members(self, values: Iterable[Any]) -> list[Any]:
        """Those of the values that the column could hold, in its type, each once."""
        typed = [coerce(value, self.column) for value in values if value is not None]
        if self.kind.is_number:
            holds_nan = self.kind in self.dialect.nan_kinds
            typed = [v for v in typed if (holds_nan if is_nan(v) else nearest_held(v, self.column) == v)]
        return list(dict.fromkeys(typed))

    def literal(self, value: Any) -> Expr:
        """A value of the column's kind, typed so that the engine never casts the column."""
        if isinstance(value, float) and self.column.is_float32:
            if value == 0 or _SMALLEST_REAL <= abs(value) <= _LARGEST_REAL:
                return trees.cast(trees.text(repr(value)), self.column.type)
        elif isinstance(value, float) and math.isfinite(value) and value.is_integer() and abs(value) < 1e15:
            value = int(value)
        elif isinstance(value, Decimal) and not value.is_finite():
            value = str(value)
        if isinstance(value, str) and self.kind is not Kind.TEXT:
            return trees.cast(trees.fallible(self.dialect.literal(value)), self.column.type)
        if isinstance(value, int) and self.kind is Kind.DECIMAL:
            return self.dialect.cast_for_comparison(self.dialect.literal(value), _WHOLE_NUMBER, self.column)
        return self.dialect.literal(value)

    def paired(self, other: "Field") -> list[tuple[Expr, Expr]]:
        """Both values in one type, whatever the session's settings; then, if that type rounds, what breaks a tie."""
        x, y = to_pair(self, other)
        kinds = {x.kind, y.kind}
        if not comparable(x.kind, y.kind):
            raise CheckError(
                f"{self.name} ({self.column.type}) cannot be compared with {other.name} ({other.column.type})"
            )

        def converted(field: Field, partner: Field) -> Expr:
            if Kind.TIMESTAMPTZ in kinds and field.kind is not Kind.TIMESTAMPTZ:
                return self.dialect.as_instant(field.value)
            if Kind.FLOAT in kinds and field.kind is not Kind.FLOAT:
                return doubles.nearest(field.value, field.column, self.dialect)
            if partner.kind is Kind.DECIMAL and field.kind is not Kind.FLOAT:
                return self.dialect.cast_for_comparison(field.value, field.column, partner.column)
            return field.value

        def rounding(field: Field) -> Expr:
            if field.kind is Kind.FLOAT:
                return trees.case(trees.not_(trees.is_null(field.value)), trees.number(0))
            return doubles.rounding(field.value, field.column, self.dialect)

        rounds = Kind.FLOAT in kinds and (doubles.may_round(x.column) or doubles.may_round(y.column))
        return [(converted(x, y), converted(y, x)), *([(rounding(x), rounding(y))] if rounds else [])]
