"""On a columnar engine, a set or regex test of a column with few values is run once a value, not once a row."""

from typing import Any

from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.trees import Expr
from insitu.model import Kind
from insitu.plan.tuning.probe import Head
from insitu.rules import Asking, Count, Listing, Measure

ROWS_PER_VALUE = 10

_LOGIC = (exp.Not, exp.Paren, exp.And, exp.Or, exp.Is, exp.Null, exp.Literal, exp.Identifier, exp.Column)


def once_per_value(measure: Measure, head: Head) -> Asking[Any] | None:
    if not head.shortcuts.columnar or not measure.rows.relation.is_table:  # a view may be costly to read again
        return None
    if not isinstance(measure, Count) or measure.test is None:
        return None
    text = _only_subject(measure.test, head)
    return _ask(measure, measure.test, text, head) if text else None


def _only_subject(test: Expr, head: Head) -> Expr | None:
    """The text column, if the test is made of nothing but sets and regexes on it."""
    costly = [node for node in test.walk() if not isinstance(node, _LOGIC)]
    subjects = set(test.find_all(exp.Column))
    if not costly or len(subjects) != 1 or (column := head.column(text := subjects.pop())) is None:
        return None

    def is_set_or_regex(node: Expr) -> bool:
        return isinstance(node, exp.In) or (bool(node.expressions) and node == search(text, node.expressions[-1]))

    search = head.rows.dialect.search
    return text if column.kind is Kind.TEXT and all(map(is_set_or_regex, costly)) else None


def _ask(measure: Count, test: Expr, text: Expr, head: Head) -> Asking[int]:
    present, distinct = yield head.count(text), head.count_distinct([text])
    if present < max(distinct, 1) * ROWS_PER_VALUE:
        (count,) = yield [measure]
        return int(count)
    values = measure.rows.select([text, trees.alias(trees.count_rows(), "__size")], group=[text])
    total = trees.call("SUM", trees.case(test, trees.column("__size")))
    reason = f"once per value: {text.name} has few values, so each is tested once"
    (((count,),),) = yield [
        Listing(measure.rows, trees.select([total], trees.subquery(values, "values")), reason=reason)
    ]
    return int(count or 0)
