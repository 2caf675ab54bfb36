"""Checks of each row against its neighbour in some order. `no_overlaps` and `sequential` use the engine's order."""

from typing import Literal

from sqlglot import exp

from insitu.bind.rows import POSITION
from insitu.checks.catalogue.recency import TimeUnit
from insitu.checks.definition import Subject, Subjects, Value, check
from insitu.checks.rule import RowRule
from insitu.checks.scope import Scope
from insitu.model import CheckError, Kind
from insitu.model.unquoted import unwrap
from insitu.sql import trees
from insitu.sql.trees import Expr

_GAPS = {"allowed": "<=", "forbidden": "=", "required": "<"}


@check("increasing", lambda strictly, **_: "{column} always rises" if strictly else "{column} never falls")
def increasing(t: Scope, column: Subject, strictly: bool = False, order_by: Subjects | None = None) -> RowRule:
    """No value is below the one before it, in the order of `order_by` and then the key. NULLs are ignored.

    With neither, a file or a DataFrame is taken in its own order.
    """
    return _monotonic_rule(t, column, ">" if strictly else ">=", order_by)


@check("decreasing", lambda strictly, **_: "{column} always falls" if strictly else "{column} never rises")
def decreasing(t: Scope, column: Subject, strictly: bool = False, order_by: Subjects | None = None) -> RowRule:
    """No value is above the one before it, in the same order as for `increasing`. NULLs are ignored."""
    return _monotonic_rule(t, column, "<" if strictly else "<=", order_by)


def _monotonic_rule(t: Scope, column: Subject, operator: str, order_by: Subjects | None) -> RowRule:
    x = t.field(column).ordered(strict=True)
    x, by = x.derived(x.value), [*map(t.column, order_by or ()), *t.key]
    t.refuse_vacuous(by and by[0].name == x.name and operator == ">=", f"the rows are put in order by {x.name} itself")
    order = [field.ordered(strict=True).sortable for field in by]
    if not order and not t.relation.in_order:
        raise CheckError("a table's rows have no order of their own: give a key, or order_by")
    order = [*(order or [POSITION]), x.sortable]  # ties go in the order that passes, so that every run counts the same
    if t.dialect.lag_ignores_nulls:
        lag: Expr = exp.IgnoreNulls(this=exp.Lag(this=trees.case(x.not_nan, x.value)))
    else:  # the ignored rows sort last; a partition would sort more slowly
        in_sequence = trees.and_(trees.not_(x.is_null), x.not_nan)
        lag, order = trees.call("LAG", x.value), [trees.case(in_sequence, value) for value in order]
    if "<" in operator:
        order[-1] = trees.descending(order[-1])
    previous = x.derived(t.over("previous", lag, order=order))
    follows = trees.or_(trees.is_null(previous.value), x.compare(operator, previous))
    return RowRule(trees.and_(x.not_nan, follows), x.is_null)


@check("no_overlaps", lambda gaps, **_: f"ranges from {{start}} to {{end}} do not overlap, and gaps are {gaps}")
def no_overlaps(
    t: Scope,
    start: Subject,
    end: Subject,
    group_by: Subjects | None = None,
    gaps: Literal["allowed", "forbidden", "required"] = "allowed",
    allow_zero_length: bool = False,
) -> RowRule:
    """No two ranges from `start` to `end` overlap within a group, and each ends after it starts. A NULL bound fails."""
    low, high = t.field(start).stored, t.field(end).stored
    groups = t.group_keys(group_by)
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
    groups = t.group_keys(group_by)
    value, previous = x.stored, t.over("previous", trees.call("LAG", x.stored), groups, [x.stored])
    if unit:
        interval = exp.Interval(this=trees.text(str(step)), unit=exp.var(unit.upper()))
        value = t.dialect.cast(value, Kind.TIMESTAMP)
        expected = t.dialect.cast(exp.Add(this=previous, expression=interval), Kind.TIMESTAMP)
    else:
        expected = exp.Add(this=previous, expression=trees.wrap(t.dialect.literal(unwrap(step))))
    follows = trees.is_true(trees.compare(value, "=", expected))  # a step that cannot be taken may give NULL
    return RowRule(trees.or_(trees.is_null(previous), follows), x.is_null)


def _engine_order(t: Scope, *values: Expr, descending: bool = False) -> list[Expr]:
    """NULLs go where the engine puts them by default."""
    nulls_first = ("nulls_are_large" if descending else "nulls_are_small") == t.dialect.grammar.NULL_ORDERING
    return [exp.Ordered(this=value, desc=descending, nulls_first=nulls_first) for value in values]
