"""A column as a check sees it: typed, compared exactly, and the same on every engine."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from sqlglot import exp

from insitu.bind import doubles
from insitu.bind.values import can_hold, coerce, comparable, is_nan, nearest_storable
from insitu.dialects import Dialect
from insitu.dialects.coercion import Coercions, Purpose
from insitu.model import CheckError, Column, Kind
from insitu.model.unquoted import Unquoted, as_written, unwrap
from insitu.sql import trees
from insitu.sql.notes import mark_may_raise
from insitu.sql.trees import Expr

_LARGEST_REAL, _SMALLEST_REAL = 3.4028234e38, 1.5e-45
_WHOLE_NUMBER = Column("", "bigint", Kind.INTEGER)
_NO_COERCIONS = Coercions()


@dataclass(frozen=True, eq=False)
class Field:
    """A column or an expression, with the SQL for its value and for whether it is missing."""

    column: Column
    stored: Expr  # as the table holds it, for showing
    value: Expr  # for comparing and grouping; NULL also where the check counts it as missing
    is_null: Expr
    dialect: Dialect
    coercions: Coercions = _NO_COERCIONS  # the other types that a file's column can be read as
    readable: Expr | None = None  # false on a value that is not of the type it is read as, and so equals nothing
    markers: tuple[Any, ...] = ()  # the values that count as missing

    @classmethod
    def of(cls, column: Column, stored: Expr, dialect: Dialect, coercions: Coercions = _NO_COERCIONS) -> "Field":
        value, is_null = dialect.comparable(stored, column), dialect.is_null(stored, column)
        return cls(column, stored, value, is_null, dialect, coercions)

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
    def plain_text(self) -> Expr:
        """As it is stored, but an enum or padded text as ordinary text, which any function of text takes."""
        is_like_text = self.kind is Kind.TEXT and self.column.as_text
        return self.dialect.cast(self.stored, Kind.TEXT) if is_like_text else self.stored

    @property
    def not_nan(self) -> Expr | None:
        """None if it cannot be NaN."""
        can_be = self.kind in self.dialect.nan_kinds
        return trees.not_(self.dialect.is_nan(self.value, self.column)) if can_be else None

    @property
    def has_unequal_nan(self) -> bool:
        """Whether `=` may not match a value with itself, as with NaN, so that a join needs `null_safe_eq`."""
        is_nested = self.kind in self.dialect.nested_kinds
        return is_nested or (self.kind in self.dialect.nan_kinds and not self.dialect.nan_sorts_highest)

    @property
    def present(self) -> Expr | None:
        """True where it has a value. None if only NULL counts as missing."""
        return trees.not_(self.is_null) if self.markers else None

    def derived(self, value: Expr, column: Column | None = None) -> "Field":
        """A value that is computed from this one, and is missing where it is."""
        return replace(self, column=column or self.column, value=value, coercions=_NO_COERCIONS)

    def with_missing(self, markers: Sequence[Any]) -> "Field":
        """A marker of another type, such as 'N/A' for a number, cannot be in the column and is passed over."""
        fitting = []
        for marker in markers:
            as_text = self.kind is Kind.TEXT and marker is not None
            with suppress(CheckError):
                fitting += self.members([str(as_written(marker)) if as_text else marker])
        if not fitting:
            return self
        marked = self.derived(self.value).is_in(fitting)
        value, is_null = trees.case(trees.not_(marked), self.value), trees.or_(self.is_null, marked)
        return replace(self, value=value, is_null=is_null, markers=tuple(fitting))

    # A file's cells have no types of their own, so a check reads a column as what it needs. Each of these gives a
    # database's column back unchanged. With `strict`, a value that cannot be read is the check's error.

    def coerced(
        self, purpose: Purpose, accepts: Callable[[Column], bool] = lambda column: True, *, strict: bool = False
    ) -> "Field":
        found = self.coercions.find(self.name, purpose, accepts, tuple(map(str, self.markers)))
        if found is None:
            return self
        readable = None if strict or found.readable is None else trees.case(self.present, found.readable)
        value = found.strict if strict else found.value
        if value is found.strict and self.kind is Kind.TEXT and found.column.kind is not Kind.TEXT:
            value = mark_may_raise(value)
        return replace(self, column=found.column, value=trees.case(self.present, value), readable=readable)

    def read_as(self, *kinds: Kind) -> "Field":
        return self if self.kind in kinds else self.coerced(Purpose.REQUIRED, lambda c: c.kind in kinds, strict=True)

    def require(self, *kinds: Kind) -> "Field":
        if (field := self.read_as(*kinds)).kind not in kinds:
            raise CheckError(f"{self.name} is {self.column.type}, and this check needs {' or '.join(kinds)}")
        return field

    def matching(self, values: Sequence[Any], *, strict: bool = False) -> "Field":
        """In a type in which to look for these values. Texts are looked for as written, so 7 is not '007'."""
        if self.kind is Kind.TEXT and values and all(isinstance(value, Unquoted) for value in values):
            return self.coerced(Purpose.MOST_FIT, lambda column: can_hold(column, values), strict=strict)
        as_codes = self.kind is Kind.INTEGER and all(isinstance(value, str) for value in values)
        if not values or (not as_codes and can_hold(self.column, values)):
            return self
        return self.coerced(Purpose.REQUIRED, lambda column: can_hold(column, values), strict=strict)

    def ordered(self, bounds: Sequence[Any] = (), *, strict: bool = False) -> "Field":
        """In a type in which to sort it: that of most of its values, or else that of the bounds."""
        if self.kind is not Kind.TEXT:
            return self
        field = self.coerced(Purpose.ORDER, lambda column: can_hold(column, bounds), strict=strict)
        are_dates = any(re.match(r"\d{4}-\d\d-\d\d", str(bound)) for bound in bounds)
        if field is self and (are_dates or not can_hold(self.column, unwrap(list(bounds)))):
            return self.coerced(Purpose.REQUIRED, lambda column: can_hold(column, bounds), strict=strict)
        return field

    def as_key(self) -> "Field":
        """In a type in which to group it. In a CSV file, 1.1 and 1.10 may be versions, and so are not the same."""
        return self.coerced(Purpose.KEY) if self.kind.is_number else self

    def coerced_with(self, other: "Field") -> tuple["Field", "Field"]:
        """Both, in types that compare with each other. Compared with text, a file's whole numbers are read as text."""
        if comparable(self.kind, other.kind):
            return self, other
        swapped = other.kind is Kind.INTEGER or (other.kind is Kind.TEXT and self.kind is not Kind.INTEGER)
        first, second = (other, self) if swapped else (self, other)
        first = first.coerced(Purpose.REQUIRED, lambda column: comparable(column.kind, second.kind))
        if not comparable(first.kind, second.kind):
            second = second.coerced(Purpose.REQUIRED, lambda column: comparable(column.kind, first.kind))
        return (second, first) if swapped else (first, second)

    # Tests

    def always(self, answer: bool) -> Expr:
        """A constant test, which is NULL where the field is."""
        return trees.case(trees.not_(self.is_null), exp.Boolean(this=answer))

    def compare(self, operator: str, other: Any) -> Expr:
        """Against a value or another field. `operator` is one of = <> < <= > >=. NaN is above every number."""
        if isinstance(other, Field):
            return self._compare_fields(operator, other)
        if operator in ("=", "<>"):
            equal = self.is_in([other])
            return equal if operator == "=" else trees.not_(equal)
        # As text, 10 would be under 9.
        bound = self._unwrapped_if_column_holds(unwrap(other) if self.kind is Kind.TEXT else other)
        if is_nan(bound):
            raise CheckError(f"NaN cannot be a bound of {self.name}")
        if self.kind.is_number and (held := self._nearest_storable(bound)) != bound:
            above, below = (">", "<=") if held < bound else (">=", "<")
            operator, bound = above if ">" in operator else below, held
        return trees.and_(self.dialect.compare(self.sortable, operator, self.literal(bound), self.kind), self.readable)

    def _compare_fields(self, operator: str, other: "Field") -> Expr:
        in_order = operator not in ("=", "<>")
        x, y = self.ordered().coerced_with(other.ordered()) if in_order else self.coerced_with(other)
        (left, right), *tiebreaks = x.paired(y)
        if in_order and x.kind is y.kind is Kind.TEXT:
            left, right = x.sortable, y.sortable
        holds = self.dialect.compare(left, operator, right, Kind.FLOAT if y.kind is Kind.FLOAT else x.kind)
        for ours, theirs in tiebreaks:
            holds = trees.case(trees.compare(left, "=", right), trees.compare(ours, operator, theirs), holds)
        known = trees.case(trees.not_(trees.or_(x.is_null, y.is_null)), trees.and_(x.readable, y.readable))
        return trees.and_(holds, known if x.readable or y.readable else None)

    def is_in(self, values: Iterable[Any]) -> Expr:
        """NULL among the values is ignored: it would make NOT IN unknown for every row."""
        x = self.matching(values := list(values))
        members = x.members(values)
        literals = [x.literal(member) for member in members if not is_nan(member)]
        tests = [self.dialect.is_nan(x.value, x.column)] if len(literals) < len(members) else []
        if len(literals) == 1:
            tests.append(trees.compare(x.value, "=", literals[0]))
        elif literals:
            tests.append(exp.In(this=trees.wrap(x.value), expressions=literals))
        return trees.and_(trees.or_(*tests), x.readable) if tests else x.always(False)

    def members(self, values: Iterable[Any]) -> list[Any]:
        """Those of the values that the column could hold, in its type, each once."""
        typed = [self._unwrapped_if_column_holds(value) for value in values if value is not None]
        if self.kind.is_number:
            holds_nan = self.kind in self.dialect.nan_kinds
            typed = [v for v in typed if (holds_nan if is_nan(v) else self._nearest_storable(v) == v)]
        return list(dict.fromkeys(typed))

    def _nearest_storable(self, number: Any) -> Any:
        low, high = self.dialect.integer_limits.get(self.column.type, (-math.inf, math.inf))
        return min(max(nearest_storable(number, self.column), low), high)

    def _unwrapped_if_column_holds(self, value: Any) -> Any:
        return unwrap(value) if self.dialect.also_holds(unwrap(value), self.column) else coerce(value, self.column)

    def literal(self, value: Any) -> Expr:
        """A value of the column's kind, typed so that the engine never casts the column."""
        if isinstance(value, float) and self.column.is_float32:
            if value == 0 or _SMALLEST_REAL <= abs(value) <= _LARGEST_REAL:
                return self.dialect.cast(trees.text(repr(value)), self.column)
        elif isinstance(value, float) and math.isfinite(value) and value.is_integer() and abs(value) < 1e15:
            value = int(value)
        elif isinstance(value, Decimal) and not value.is_finite():
            value = str(value)
        if isinstance(value, str) and self.kind is not Kind.TEXT:
            return mark_may_raise(self.dialect.cast(self.dialect.literal(value), self.column))
        if isinstance(value, int) and self.kind is Kind.DECIMAL:
            return self.dialect.cast_for_comparison(self.dialect.literal(value), _WHOLE_NUMBER, self.column)
        return self.dialect.literal(value)

    def paired(self, other: "Field") -> list[tuple[Expr, Expr]]:
        """Pairs to compare: both values in one type and, if that type rounds, a second pair that breaks ties."""
        x, y = self.coerced_with(other)
        if not comparable(x.kind, y.kind) and {x.kind, y.kind} != {Kind.UUID, Kind.TEXT}:
            raise CheckError(
                f"{self.name} ({self.column.type}) cannot be compared with {other.name} ({other.column.type})"
            )
        pairs = [(x._converted_for(y), y._converted_for(x))]
        if Kind.FLOAT in (x.kind, y.kind) and (doubles.may_round(x.column) or doubles.may_round(y.column)):
            pairs.append(
                (
                    doubles.rounding_direction(x.value, x.column, x.dialect),
                    doubles.rounding_direction(y.value, y.column, y.dialect),
                )
            )
        return pairs

    def joined(self, other: "Field") -> list[tuple[Expr, Expr]]:
        """As `paired`, for keys: by value, since two files may write 7 differently, unless one has codes like 1E5."""
        if any(field.kind is Kind.FLOAT and field.as_key() is not field for field in (self, other)):
            x, y = (
                field.read_as(Kind.TEXT) if field.kind is Kind.INTEGER else field.as_key() for field in (self, other)
            )
            if x.kind is y.kind:
                return x.paired(y)
        return self.paired(other)

    def _converted_for(self, other: "Field") -> Expr:
        dialect, value = self.dialect, self.value
        if self.kind is other.kind and self.kind is not Kind.DECIMAL:
            return value
        if other.kind is Kind.TIMESTAMPTZ:
            return dialect.as_instant(value)
        if other.kind is Kind.FLOAT:
            return doubles.nearest_double(value, self.column, dialect)
        if self.column.is_float32 and other.kind is Kind.DECIMAL:  # widened as it is, 19.99 would be 19.9899997
            return dialect.cast(dialect.cast(value, Kind.TEXT), Kind.FLOAT)
        if other.kind is Kind.DECIMAL and self.kind is not Kind.FLOAT:
            return dialect.cast_for_comparison(value, self.column, other.column)
        if Kind.UUID in (self.kind, other.kind):
            return dialect.cast(value, Kind.TEXT) if self.kind is Kind.UUID else exp.Lower(this=value)
        return value
