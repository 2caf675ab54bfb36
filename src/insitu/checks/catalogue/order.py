"""Checks of each value against the one before it."""

from sqlglot import exp

from insitu.bind.rows import POSITION
from insitu.checks.definition import Subject, Subjects, check
from insitu.checks.rule import RowRule
from insitu.checks.scope import Scope
from insitu.model import CheckError
from insitu.sql import trees
from insitu.sql.trees import Expr


@check("increasing", lambda strictly, **_: "{column} always rises" if strictly else "{column} never falls")
def increasing(t: Scope, column: Subject, strictly: bool = False, order_by: Subjects | None = None) -> RowRule:
    """No value is below the one before it, in the order of `order_by` and then the key. NULLs are passed over.

    With neither, a file or a DataFrame is taken in its own order.
    """
    return _monotonic(t, column, ">" if strictly else ">=", order_by)


@check("decreasing", lambda strictly, **_: "{column} always falls" if strictly else "{column} never rises")
def decreasing(t: Scope, column: Subject, strictly: bool = False, order_by: Subjects | None = None) -> RowRule:
    """No value is above the one before it, in the same order as for `increasing`. NULLs are passed over."""
    return _monotonic(t, column, "<" if strictly else "<=", order_by)


def _monotonic(t: Scope, column: Subject, operator: str, order_by: Subjects | None) -> RowRule:
    x = t.field(column).ordered(strict=True)
    x, by = x.derived(x.value), [*map(t.column, order_by or ()), *t.key]
    t.refuse_vacuous(by and by[0].name == x.name and operator == ">=", f"the rows are put in order by {x.name} itself")
    order = [field.ordered(strict=True).sortable for field in by]
    if not order and not t.relation.in_order:
        raise CheckError("a table's rows have no order of their own: give a key, or order_by")
    order = [*(order or [POSITION]), x.sortable]  # ties go in the order that passes, so that every run counts the same
    if t.dialect.lag_ignores_nulls:
        lag: Expr = exp.IgnoreNulls(this=exp.Lag(this=trees.case(x.not_nan, x.value)))
    else:  # the rows passed over sort last; a partition would sort more slowly
        in_sequence = trees.and_(trees.not_(x.is_null), x.not_nan)
        lag, order = trees.call("LAG", x.value), [trees.case(in_sequence, value) for value in order]
    if "<" in operator:
        order[-1] = trees.descending(order[-1])
    previous = x.derived(t.over("previous", lag, order=order))
    follows = trees.or_(trees.is_null(previous.value), x.compare(operator, previous))
    return RowRule(trees.and_(x.not_nan, follows), x.is_null)
