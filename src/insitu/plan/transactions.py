"""On some engines a statement that fails undoes the user's open transaction, so SQL that may fail is not run there."""

from collections.abc import Sequence
from typing import Any

from insitu.measures import Measure, MeasureCoroutine, Sum
from insitu.model import Kind, Unsupported
from insitu.sql import trees
from insitu.sql.trees import Expr

_SAFE_DIGITS = 28  # ten billion such numbers add up to no more than 38 digits
_REFUSAL = "its SQL could fail on the data, which would abort your open transaction: commit first"


def refuse_what_may_raise(measures: Sequence[Measure]) -> MeasureCoroutine[Sequence[Any]]:
    for measure in measures:
        if measure.rows.database is None:
            refuse_fallible(measure.rows.select([*measure.rows.by, *filter(None, measure.expressions)]))
            if _may_overflow(measure):
                raise Unsupported(_REFUSAL)
    return (yield measures)


def refuse_fallible(query: Expr) -> None:
    if any(map(trees.is_fallible, query.walk())):
        raise Unsupported(_REFUSAL)


def _may_overflow(measure: Measure) -> bool:
    if not isinstance(measure, Sum) or measure.column.kind is Kind.FLOAT:
        return False
    return (measure.column.precision or 0) > _SAFE_DIGITS
