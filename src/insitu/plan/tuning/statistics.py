"""Statistics that rows are compared with are found first, so that the shared scan needs no join for them."""

from dataclasses import replace
from functools import partial
from typing import Any

from sqlglot import exp

from insitu.bind.rows import needs_of
from insitu.measures import Aggregate, Count, Measure, MeasureCoroutine
from insitu.model import Kind
from insitu.plan.rounds import value_of
from insitu.plan.tuning.rewrite import LargeTable, Rewrite
from insitu.sql import trees
from insitu.sql.trees import Expr

_REASON = "statistics first: rows are then compared with plain numbers"


def statistics_first(measure: Measure, table: LargeTable) -> Rewrite | None:
    if table.optimizer.joins_one_row_freely or table.row_estimate < table.optimizer.fewest_rows.joins:
        return None
    if not isinstance(measure, Count) or measure.rows.by or measure.test is None:
        return None
    needs = {id(need): need for need in needs_of([measure.test])}
    join = needs.popitem()[1] if len(needs) == 1 else None
    if not isinstance(join, exp.Join) or join.args["on"] != exp.true():
        return None
    query = join.this.this
    if query.args["from_"].this != measure.rows.relation.source or query.args.get("joins"):
        return None
    return Rewrite(partial(_ask_with_statistics, measure, measure.test, query))


def _ask_with_statistics(measure: Count, test: Expr, query: exp.Select) -> MeasureCoroutine[Any]:
    where, dialect = query.args.get("where"), measure.rows.dialect
    rows = replace(measure.rows, where=where and where.this)
    values = yield [
        Aggregate(rows, statistic.this, holistic=bool(statistic.find(exp.WithinGroup)), reason=_REASON)
        for statistic in query.expressions
    ]
    known = {}
    for statistic, value in zip(query.expressions, values, strict=True):
        is_float = type(value) is float  # written bare, it would be read as a decimal
        known[statistic.alias] = (
            dialect.cast(trees.text(repr(value)), Kind.FLOAT) if is_float else dialect.literal(value)
        )
    plain = test.transform(lambda node: known.get(node.name, node) if isinstance(node, exp.Column) else node)
    return (yield from value_of(replace(measure, test=plain)))
