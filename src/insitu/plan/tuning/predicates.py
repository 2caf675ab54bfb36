"""Each test of a text column, and each list of integers, is put in the fastest form that the engine has for it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlglot import exp

from insitu.dialects.optimizer import FasterTest, TestedColumn
from insitu.measures import Count, FailingRowSample, Measure, MeasureCoroutine
from insitu.model import Kind
from insitu.plan.rounds import value_of
from insitu.plan.tuning.rewrite import LargeTable, Rewrite
from insitu.sql import trees
from insitu.sql.trees import Expr


def faster_tests(measure: Measure, table: LargeTable) -> Rewrite | None:
    if not isinstance(measure, Count | FailingRowSample) or (test := measure.test) is None:
        return None
    if table.relation.row_estimate is not None and table.row_estimate < table.optimizer.fewest_rows.tests:
        return None
    forms = {id(term): form for term in _leaf_terms(test) if (form := _faster_form(term, table))}
    conditions = {term: form.pays_if for term, form in forms.items() if form.pays_if}

    def ask(*holds: bool) -> MeasureCoroutine[Any]:
        pays = dict(zip(conditions, holds, strict=True))
        chosen = {term: form for term, form in forms.items() if pays.get(term, True)}
        if not chosen:
            return value_of(measure)
        return value_of(replace(measure, test=_replace_terms(test, chosen), reason=next(iter(chosen.values())).reason))

    return Rewrite(ask, list(conditions.values())) if forms else None


def _faster_form(term: Expr, table: LargeTable) -> FasterTest | None:
    value = None if isinstance(term, exp.Is) else term.find(exp.Column)
    if value is None or (column := table.column(value)) is None:
        return None
    if column.kind is not Kind.TEXT and not (column.kind is Kind.INTEGER and term.find(exp.In)):
        return None
    tested = TestedColumn(value, column.kind, table.first_rows([value]), table.relation.row_estimate)
    form = table.optimizer.faster_test(term, tested)
    return None if form and form.pays_if and table.row_estimate < table.optimizer.fewest_rows.probed_tests else form


def _leaf_terms(test: Expr) -> Iterator[Expr]:
    """What the test joins with AND, OR and NOT. NOT IN is one term."""
    if isinstance(test, exp.And | exp.Or):
        for operand in trees.operands(test):
            yield from _leaf_terms(operand)
    elif isinstance(test, exp.Not | exp.Paren) and not isinstance(test.this, exp.In):
        yield from _leaf_terms(test.this)
    else:
        yield test


def _replace_terms(test: Expr, chosen: dict[int, FasterTest]) -> Expr:
    if id(test) in chosen:
        return chosen[id(test)].test
    if isinstance(test, exp.And | exp.Or):
        connect = trees.and_ if isinstance(test, exp.And) else trees.or_
        return connect(*(_replace_terms(operand, chosen) for operand in trees.operands(test)))
    if isinstance(test, exp.Not | exp.Paren):
        inner = _replace_terms(test.this, chosen)
        return trees.not_(inner) if isinstance(test, exp.Not) else inner
    return test
