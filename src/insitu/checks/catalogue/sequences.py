"""Checks of each row against its neighbour in the order of a column. The order is the engine's own."""

from typing import Literal

from sqlglot import exp

from insitu.checks.catalogue.recency import TimeUnit
from insitu.checks.definition import Subject, Subjects, Value, check
from insitu.checks.rule import RowRule
from insitu.checks.scope import Scope
from insitu.model import Kind
from insitu.model.unquoted import unwrap
from insitu.sql import trees
from insitu.sql.trees import Expr

_GAPS = {"allowed": "<=", "forbidden": "=", "required": "<"}


@check("no_overlaps", lambda gaps, **_: f"ranges from {{start}} to {{end}} do not overlap, and gaps are {gaps}")
def no_overlaps(
    t: Scope,
    start: Subject,
    end: Subject,
    group_by: Subjects | None = None,
    gaps: Literal["allowed", "forbidden", "required"] = "allowed",
    allow_zero_length: bool = False,
) -> RowRule:
    """Each range ends after it starts, and no later than the next of its group starts. A NULL bound fails."""
    low, high = t.field(start).stored, t.field(end).stored
    groups = [t.field(name).stored for name in group_by or ()]
    next_low = t.over("next_start", trees.call("LEAD", low), groups, _engine_order(t, low, high))
    from_the_end = t.over(
        "from_the_end", trees.call("ROW_NUMBER"), groups, _engine_order(t, low, high, descending=True)
    )
    is_last = trees.compare(from_the_end, "=", trees.number(1))
    ends_in_time = exp.Coalesce(this=trees.compare(high, _GAPS[gaps], next_low), expressions=[is_last])
    has_length = trees.is_true(trees.compare(low, "<=" if allow_zero_length else "<", high))
    return RowRule(trees.and_(has_length, ends_in_time))


@check("sequential", lambda unit, **_: "{column} rises in steps of {step}" + (f" {unit}" if unit else ""))
def sequential(
    t: Scope, column: Subject, step: Value = 1, unit: TimeUnit | None = None, group_by: Subjects | None = None
) -> RowRule:
    """Sorted within each group, each value is `step` above the one before. A date or time needs a `unit`."""
    x = t.field(column)
    groups = [t.field(name).stored for name in group_by or ()]
    value, previous = x.stored, t.over("previous", trees.call("LAG", x.stored), groups, [x.stored])
    if unit:
        interval = exp.Interval(this=trees.text(str(step)), unit=exp.var(unit.upper()))
        value = t.dialect.cast(value, Kind.TIMESTAMP)
        expected = t.dialect.cast(exp.Add(this=previous, expression=interval), Kind.TIMESTAMP)
    else:
        expected = exp.Add(this=previous, expression=trees.wrap(t.dialect.literal(unwrap(step))))
    return RowRule(trees.or_(trees.is_null(previous), trees.compare(value, "=", expected)), x.is_null)


def _engine_order(t: Scope, *values: Expr, descending: bool = False) -> list[Expr]:
    """NULLs go where the engine puts them by default."""
    nulls_first = ("nulls_are_large" if descending else "nulls_are_small") == t.dialect.grammar.NULL_ORDERING
    return [exp.Ordered(this=value, desc=descending, nulls_first=nulls_first) for value in values]
