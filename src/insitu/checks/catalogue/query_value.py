"""A check of the one value that a query returns."""

from typing import Any

from sqlglot import exp

from insitu.bind.user_query import batch_query
from insitu.checks.catalogue.bounds import Bounds
from insitu.checks.definition import Value, check
from insitu.checks.rule import Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import CheckError
from insitu.sql import trees


@check("query_value", "the result of {query} is {bounds}")
def query_value(
    t: Scope, query: str, min: Value = None, max: Value = None, strict_min: bool = False, strict_max: bool = False
) -> MeasureCoroutine[Verdict]:
    """A query returns one row, whose first column is a number within bounds. `{batch}` stands for the table's rows."""
    bounds = Bounds(min, max, strict_min, strict_max)
    return bounds.verdict("value", (yield from first_value(t.other(batch_query(query, t).query))))


def first_value(query: Scope) -> MeasureCoroutine[Any]:
    """The first column of a query's one row, or None if it has no row."""
    first_two = trees.select([exp.Star()], query.relation.source, limit=2)
    (rows,) = yield [query.listing(first_two, "the value of a check's query")]
    if len(rows) > 1:
        raise CheckError("the query must return one row, and it returns several")
    return rows[0][0] if rows else None
