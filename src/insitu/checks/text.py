"""Checks of text."""

from dataclasses import replace

from insitu.checks.bounds import Bounds
from insitu.model import Column, Kind
from insitu.rules import RowRule, Scope, Subject, Value, check


@check("matches", "{column} matches {pattern}")
def matches(t: Scope, column: Subject, pattern: str) -> RowRule:
    """A regular expression, in Python's syntax, is found in each value. Anchor it with `^` and `$`."""
    x = t.text(column)
    return RowRule.on(x, t.dialect.matches(x.value, pattern))


@check("length", "the length of {column} is {bounds}")
def length(
    t: Scope, column: Subject, min: Value = None, max: Value = None, strict_min: bool = False, strict_max: bool = False
) -> RowRule:
    """The number of characters in each value is within bounds."""
    x = t.text(column)
    size = replace(
        x, column=Column(f"the length of {x.name}", "an integer", Kind.INTEGER), value=t.dialect.length(x.value)
    )
    return Bounds(min, max, strict_min, strict_max, size.column).rule(t, size)
