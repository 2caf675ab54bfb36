"""On some engines a statement that fails undoes the user's open transaction, so SQL that may fail is not run there."""

from collections.abc import Sequence
from typing import Any

from insitu.measures import Measure, MeasureCoroutine, Sum
from insitu.model import Kind, Unsupported
from insitu.sql.notes import traits
from insitu.sql.trees import Expr

_SAFE_DIGITS = 28  # ten billion such numbers add up to no more than 38 digits


def refuse_what_may_raise(measures: Sequence[Measure]) -> MeasureCoroutine[Sequence[Any]]:
    for measure in measures:
        if (rows := measure.rows).database is None:
            refuse_fallible(rows.relation.source, rows.where, *rows.by, *measure.expressions)
            if isinstance(measure, Sum) and _may_overflow(measure):
                raise Unsupported("the sum could overflow, which would abort your open transaction: commit first")
    return (yield measures)


def refuse_fallible(*expressions: Expr | None) -> None:
    if traits(*expressions).may_raise:
        raise Unsupported("its SQL could fail on the data, which would abort your open transaction: commit first")


def _may_overflow(total: Sum) -> bool:
    return total.column.kind is not Kind.FLOAT and (total.column.precision or 0) > _SAFE_DIGITS
