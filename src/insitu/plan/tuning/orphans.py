"""Rows with no parent are counted by an anti-join, which needs no list of the parent's distinct keys."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from insitu.bind.rows import needs_of
from insitu.measures import Count, Measure
from insitu.plan.rounds import value_of
from insitu.plan.tuning.rewrite import LargeTable, Rewrite
from insitu.sql import trees
from insitu.sql.notes import Lookup, note_of
from insitu.sql.trees import Expr

FEWEST_PARENTS = 50_000  # joining fewer in the shared scan costs less than a scan of its own


def anti_join(measure: Measure, table: LargeTable) -> Rewrite | None:
    if table.row_estimate < table.optimizer.fewest_rows.joins:
        return None
    if not isinstance(measure, Count) or measure.rows.by or not isinstance(measure.test, exp.And):
        return None
    needs = list(needs_of([measure.test, measure.rows.where]))
    if len(needs) != 1 or not isinstance(join := needs[0], exp.Join) or not join.this.this.args.get("distinct"):
        return None
    on, parents = join.args["on"], join.this.this
    # A column that the join compares with = is NULL exactly when no row was found.
    compared = [term.expression for term in trees.conjuncts(on) if isinstance(term, exp.EQ)]
    names = [column.parts for column in compared if isinstance(column, exp.Column)]
    terms = trees.operands(measure.test)
    others = [term for term in terms if _null_column(term) not in names]
    if len(others) == len(terms) or any(map(_has_few_parents, terms)):
        return None
    every_parent = trees.subquery(exp.Select(**{**parents.args, "distinct": None}), join.this.alias)
    orphan = trees.not_(exp.Exists(this=trees.select([trees.number(1)], every_parent, where=on)))
    # The other terms stay out of WHERE, where they could make the child look the smaller side of the join.
    reason = "anti-join: only rows with no parent are counted"
    orphans = replace(measure, rows=measure.rows.narrowed(orphan), test=trees.and_(*others), reason=reason)
    return Rewrite(lambda: value_of(orphans))


def _null_column(term: Expr) -> Sequence[Expr] | None:
    """The name of the column, if the term is `column IS NULL`."""
    return term.this.parts if isinstance(term.this, exp.Column) and term == trees.is_null(term.this) else None


def _has_few_parents(term: Expr) -> bool:
    note = note_of(term.this) if isinstance(term.this, exp.Column) else None
    return isinstance(note, Lookup) and note.row_estimate is not None and note.row_estimate < FEWEST_PARENTS
