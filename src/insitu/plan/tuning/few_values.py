"""On a columnar engine, a set or regex test of a column with few values is run once a value, not once a row."""

from dataclasses import replace
from typing import Any

from sqlglot import exp

from insitu.measures import Count, FailingRowSample, Measure, MeasureCoroutine, RawQuery
from insitu.model import Kind
from insitu.plan.tuning.probe import TableProbe, instead
from insitu.sql import trees
from insitu.sql.trees import Expr

ROWS_PER_VALUE = 10
MOST_MEMBERS = 1000

_LOGIC = (exp.Not, exp.Paren, exp.And, exp.Or, exp.Is, exp.Null, exp.Literal, exp.Identifier, exp.Column)


def dictionary_set(measure: Measure, head: TableProbe) -> MeasureCoroutine[Any] | None:
    """For the values outside an allowed set. A column that is held to one has few, so is stored as a dictionary."""
    if not isinstance(measure, Count | FailingRowSample) or not measure.rows.relation.is_table:
        return None
    allowed = measure.test.this if isinstance(measure.test, exp.Not) else None
    if not isinstance(allowed, exp.In) or (column := head.column(allowed.this)) is None or column.kind is not Kind.TEXT:
        return None
    members = allowed.expressions
    if not 0 < len({own.name for own in members if own.is_string}) == len(members) <= MOST_MEMBERS:
        return None
    if (is_member := head.optimizer.is_member(allowed.this, members)) is None:
        return None
    test = trees.and_(trees.not_(is_member), trees.not_(trees.is_null(allowed.this)))
    return instead(replace(measure, test=test, reason="dictionary sets: each stored value is looked up once"))


def once_per_value(measure: Measure, head: TableProbe) -> MeasureCoroutine[Any] | None:
    if not head.optimizer.columnar or not measure.rows.relation.is_table:  # a view may be costly to read again
        return None
    if not isinstance(measure, Count | FailingRowSample) or measure.test is None:
        return None
    text = _only_subject(measure.test, head)
    return _ask(measure, measure.test, text, head) if text else None


def _only_subject(test: Expr, head: TableProbe) -> Expr | None:
    """The text column, if the test is made of nothing but sets and regexes on it."""
    costly = [node for node in test.walk() if not isinstance(node, _LOGIC)]
    subjects = set(test.find_all(exp.Column))
    if not costly or len(subjects) != 1 or (column := head.column(text := subjects.pop())) is None:
        return None

    def is_set_or_regex(node: Expr) -> bool:
        return isinstance(node, exp.In) or (bool(node.expressions) and node == search(text, node.expressions[-1]))

    search = head.rows.dialect.search
    return text if column.kind is Kind.TEXT and all(map(is_set_or_regex, costly)) else None


def _ask(measure: Count | FailingRowSample, test: Expr, text: Expr, head: TableProbe) -> MeasureCoroutine[Any]:
    present, distinct = yield head.count(text), head.count_distinct([text])
    reason = f"once per value: {text.name} has few values, so each is tested once"
    if present >= max(distinct, 1) * ROWS_PER_VALUE:
        sizes = measure.rows.select([text, trees.alias(trees.count_rows(), "__size")], group=[text])
        values = trees.subquery(sizes, "values")
        if isinstance(measure, Count):
            total = trees.call("SUM", trees.case(test, trees.column("__size")))
            (((count,),),) = yield [RawQuery(measure.rows, trees.select([total], values), reason=reason)]
            return int(count or 0)
        failing = trees.select([trees.case(test, text)], values)  # a filter would be pushed down to the rows again
        among = trees.is_true(head.optimizer.among(text, failing))
        measure = replace(measure, test=trees.case(trees.is_null(text), test, among), reason=reason)
    (value,) = yield [measure]
    return value
