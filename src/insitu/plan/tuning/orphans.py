"""Rows with no parent are counted by an anti-join, which needs no list of the parent's distinct keys."""

from dataclasses import replace
from typing import Any

from sqlglot import exp

from insitu.bind.rows import needs_of
from insitu.measures import Count, Measure, MeasureCoroutine
from insitu.plan.tuning.probe import TableProbe, instead
from insitu.sql import trees


def anti_join(measure: Measure, head: TableProbe) -> MeasureCoroutine[Any] | None:
    if not isinstance(measure, Count) or not isinstance(measure.test, exp.And):
        return None
    needs = list(needs_of([measure.test, measure.rows.where]))
    if len(needs) != 1 or not isinstance(join := needs[0], exp.Join) or not join.this.this.args.get("distinct"):
        return None
    on, parents = join.args["on"], join.this.this
    compared = [term.expression for term in trees.conjuncts(on) if isinstance(term, exp.EQ)]
    # A column that the join compares with = is NULL exactly when no row was found.
    not_found = [trees.is_null(column) for column in compared if isinstance(column, exp.Column)]
    terms = trees.operands(measure.test)
    others = [term for term in terms if term not in not_found]
    if len(others) == len(terms):
        return None
    every_parent = trees.subquery(exp.Select(**{**parents.args, "distinct": None}), join.this.alias)
    orphan = trees.not_(exp.Exists(this=trees.select([trees.number(1)], every_parent, where=on)))
    # The other terms stay out of WHERE, where they could make the child look the smaller side of the join.
    reason = "anti-join: only rows with no parent are counted"
    return instead(replace(measure, rows=measure.rows.narrowed(orphan), test=trees.and_(*others), reason=reason))
