"""Where a failing statement would undo a user's open transaction, finds SQL that fails without letting it fail."""

from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.trees import Expr
from insitu.model import CheckError
from insitu.plan.bind import Bound
from insitu.rules import Aggregate, Asking, Count, Measure

_CANNOT_BE_TRIED = (exp.Select, exp.Window, exp.Star, exp.Distinct, exp.Order, exp.Rand, exp.Uuid)


def rehearsed(asking: Asking[Any], bound: Bound) -> Asking[Any]:
    t = None if bound.rule is None else bound.scope
    if t is None or not t.catalog.fragile:
        return (yield from asking)
    try:
        measures = next(asking)
        parts = [part for own in measures for part in _computed(own) if not part.find(*_CANNOT_BE_TRIED)]
        if parts and (t.may_raise or t.where or any(part.find(exp.Cast) for part in parts)):
            (raising,) = yield [Count(t.rows, trees.or_(*map(t.dialect.raises, parts)))]
            if raising:
                raise CheckError(f"its SQL cannot be computed on {raising:,} rows (values withheld)")
        while True:
            measures = asking.send((yield measures))
    except StopIteration as done:
        return done.value


def _computed(measure: Measure) -> Iterator[Expr]:
    """What a measure computes on each row."""
    if isinstance(measure, Count) and measure.test is not None:
        yield measure.test
    elif isinstance(measure, Aggregate):
        if isinstance(measure.expression, exp.Anonymous):  # a built-in metric's own function
            yield from (value for value in measure.expression.expressions if not value.find(exp.AggFunc))
        yield from (function.this for function in measure.expression.find_all(exp.AggFunc) if function.this)
