"""Checks of each value against the one before it."""

from dataclasses import replace

from insitu.dialects import trees
from insitu.model import CheckError
from insitu.rules import RowRule, Scope, Subject, Subjects, check
from insitu.rules.readings import to_order


@check("increasing", lambda strictly, **_: "{column} always rises" if strictly else "{column} never falls")
def increasing(t: Scope, column: Subject, strictly: bool = False, order_by: Subjects | None = None) -> RowRule:
    """No value is below the one before it, in the order of `order_by` and then the key. NULLs are passed over."""
    return _monotonic(t, column, ">" if strictly else ">=", order_by)


@check("decreasing", lambda strictly, **_: "{column} always falls" if strictly else "{column} never rises")
def decreasing(t: Scope, column: Subject, strictly: bool = False, order_by: Subjects | None = None) -> RowRule:
    """No value is above the one before it, in the order of `order_by` and then the key. NULLs are passed over."""
    return _monotonic(t, column, "<" if strictly else "<=", order_by)


def _monotonic(t: Scope, column: Subject, operator: str, order_by: Subjects | None) -> RowRule:
    x = replace(to_order(t.field(column), strict=True), readings=tuple)
    order = [to_order(own, strict=True).sortable for own in (*map(t.column, order_by or ()), *t.key)]
    if not order:
        raise CheckError("a table's rows have no order of their own: give a key, or order_by")
    # The rows passed over sort last; a partition would sort more slowly. Ties go in the order that passes, so
    # that every run counts the same.
    in_sequence = trees.and_(trees.not_(x.is_null), x.not_nan)
    *order, ties = (trees.case(in_sequence, value) for value in (*order, x.sortable))
    order.append(ties if ">" in operator else trees.descending(ties))
    previous = replace(x, value=t.over(trees.call("LAG", x.value), order=order))
    follows = trees.or_(trees.is_null(previous.value), x.compare(operator, previous))
    return RowRule(trees.and_(x.not_nan, follows), x.is_null)
