"""Checks that compare each value with bounds, a set or another column."""

from insitu.bind.field import Field
from insitu.bind.readings import to_order
from insitu.checks.catalogue.bounds import Bounds
from insitu.checks.definition import Subject, Value, Values, check
from insitu.checks.rule import RowRule
from insitu.checks.scope import Scope
from insitu.model import CheckError
from insitu.sql import trees


@check("between", "{column} is {bounds}")
def between(
    t: Scope, column: Subject, min: Value = None, max: Value = None, strict_min: bool = False, strict_max: bool = False
) -> RowRule:
    """Each value is within bounds, inclusive unless strict. A bound may be another column. NaN fails."""
    x = to_order(t.field(column), [min, max])
    return Bounds(min, max, strict_min, strict_max, x.column).rule(t, x)


@check("greater_than", "{column} is greater than {value}")
def greater_than(t: Scope, column: Subject, value: Value) -> RowRule:
    """Each value is above a value or another column."""
    return between(t, column, min=_given(value), strict_min=True)


@check("at_least", "{column} is at least {value}")
def at_least(t: Scope, column: Subject, value: Value) -> RowRule:
    """Each value is at or above a value or another column."""
    return between(t, column, min=_given(value))


@check("less_than", "{column} is less than {value}")
def less_than(t: Scope, column: Subject, value: Value) -> RowRule:
    """Each value is below a value or another column."""
    return between(t, column, max=_given(value), strict_max=True)


@check("at_most", "{column} is at most {value}")
def at_most(t: Scope, column: Subject, value: Value) -> RowRule:
    """Each value is at or below a value or another column."""
    return between(t, column, max=_given(value))


@check("equals", "{column} equals {value}")
def equals(t: Scope, column: Subject, value: Value) -> RowRule:
    """Each value equals a value or another column."""
    x, other = t.field(column), t.operand(_given(value))
    missing = trees.or_(x.is_null, other.is_null if isinstance(other, Field) else None)
    return RowRule(x.compare("=", other), missing, null_when_missing=True)


@check("not_equals", "{column} does not equal {value}")
def not_equals(t: Scope, column: Subject, value: Value) -> RowRule:
    """Each value differs from a value or another column."""
    return equals(t, column, value).negated


@check("in", "{column} is in {values}")
def is_in(t: Scope, column: Subject, values: Values) -> RowRule:
    """Each value is one of these."""
    x = t.field(column)
    return RowRule.on(x, x.is_in(values))


@check("not_in", "{column} is not in {values}")
def not_in(t: Scope, column: Subject, values: Values) -> RowRule:
    """No value is one of these."""
    return is_in(t, column, values).negated


def _given(value: Value) -> Value:
    if value is None:
        raise CheckError("nothing compares with null; use not_null or null")
    return value
