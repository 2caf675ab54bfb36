"""Each test of a text column is put in the fastest form that the engine has for it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlglot import exp

from insitu.dialects.optimizer import FasterTest
from insitu.measures import Count, FailingRowSample, Measure, MeasureCoroutine
from insitu.model import Kind
from insitu.plan.tuning.rewrite import LargeTable, Rewrite, value_of
from insitu.sql import trees
from insitu.sql.trees import Expr


def faster_tests(measure: Measure, table: LargeTable) -> Rewrite | None:
    if not isinstance(measure, Count | FailingRowSample) or (test := measure.test) is None:
        return None
    offers: list[tuple[Expr, Expr, FasterTest]] = []  # a term of the test, its column, and a faster form
    for term in _terms(test):
        text = term.find(exp.Column)
        if text and (column := table.column(text)) and column.kind is Kind.TEXT:
            offers += [
                (term, text, form) for form in table.optimizer.faster_tests(term, text, table.first_rows([text]))
            ]
    probed = list(dict.fromkeys(text for _, text, form in offers if form.most_distinct))

    def ask(*counts: int) -> MeasureCoroutine[Any]:
        distinct_share = dict(zip(probed, map(_share, counts[::2], counts[1::2]), strict=True))
        chosen: dict[int, FasterTest] = {}
        for term, text, form in offers:
            if form.most_distinct is None or distinct_share[text] <= form.most_distinct:
                chosen.setdefault(id(term), form)
        if not chosen:
            return value_of(measure)
        return value_of(replace(measure, test=_replaced(test, chosen), reason=next(iter(chosen.values())).reason))

    probes = [count for text in probed for count in (table.optimizer.count_distinct([text]), exp.Count(this=text))]
    return Rewrite(ask, probes) if offers else None


def _share(distinct: int, present: int) -> float:
    return distinct / present if distinct and present else 1


def _terms(test: Expr) -> Iterator[Expr]:
    """What the test joins with AND, OR and NOT."""
    if isinstance(test, exp.And | exp.Or):
        for operand in trees.operands(test):
            yield from _terms(operand)
    elif isinstance(test, exp.Not | exp.Paren):
        yield from _terms(test.this)
    else:
        yield test


def _replaced(test: Expr, chosen: dict[int, FasterTest]) -> Expr:
    if isinstance(test, exp.And | exp.Or):
        connect = trees.and_ if isinstance(test, exp.And) else trees.or_
        return connect(*(_replaced(operand, chosen) for operand in trees.operands(test)))
    if isinstance(test, exp.Not | exp.Paren):
        inner = _replaced(test.this, chosen)
        return trees.not_(inner) if isinstance(test, exp.Not) else inner
    return chosen[id(test)].test if id(test) in chosen else test
