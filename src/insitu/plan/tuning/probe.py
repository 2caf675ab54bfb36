"""Counts taken on a few of a table's rows, from which a rewrite judges whether it will pay."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isqrt
from typing import Any

from sqlglot import exp

from insitu.bind.rows import Rows
from insitu.dialects.optimizer import OptimizerHooks
from insitu.measures import Aggregate, Measure, MeasureCoroutine
from insitu.model import Column
from insitu.sql import trees
from insitu.sql.trees import Expr

_REASON = "probe: chooses how to run the checks"


@dataclass(frozen=True, eq=False)
class Probe(Aggregate):
    """So cheap that even a preview of the plan may ask it."""


class TableProbe:
    """A large table as its first rows and its catalog show it: all that a rewrite knows beyond its measure."""

    def __init__(self, rows: Rows) -> None:
        assert rows.dialect.optimizer is not None
        self.optimizer: OptimizerHooks = rows.dialect.optimizer
        self.rows = rows
        self.estimate = rows.relation.row_estimate or 0
        self.size = max(1000, isqrt(self.estimate))  # enough for rows drawn at random to collide
        self.suspects: dict[tuple[Expr, ...], Expr] = {}  # for a key and its filter, a test that its duplicates pass

    @cached_property
    def _columns(self) -> dict[str, Column]:
        return {column.name: column for column in self.rows.relation.columns}

    def column(self, value: Expr) -> Column | None:
        """The table's column that an expression is, if it is one and compares exactly as it stands."""
        column = self._columns.get(value.name) if type(value) is exp.Column and not value.table else None
        return None if column is None or column.as_text or column.collated else column

    def first_rows(self, columns: Sequence[Expr]) -> Expr:
        """Unfiltered, since looking for the first rows that pass a filter could read them all."""
        relation = self.rows.relation
        return trees.subquery(trees.select(columns, relation.source, limit=self.size), relation.name)

    @cached_property
    def _probed(self) -> Rows:
        return self._part(f"the first {self.size:,} rows", self.first_rows([exp.Star()]))

    @cached_property
    def _scattered(self) -> Rows:
        """From all over a table, since its newest rows are the likeliest to be at fault."""
        relation, percent = self.rows.relation, trees.number(f"{min(100, 100 * self.size / self.estimate):f}")
        pages = exp.TableSample(method=exp.var("SYSTEM"), percent=percent, seed=trees.number(0))
        some = trees.select([exp.Star()], exp.Table(**relation.source.args, sample=pages), limit=2 * self.size)
        return self._part(f"about {self.size:,} rows", trees.subquery(some, relation.name))

    def _part(self, which: str, source: Expr) -> Rows:
        relation = replace(self.rows.relation, label=f"{which} of {self.rows.relation.label}", source=source)
        return replace(self.rows, relation=relation, where=None)

    def count_scattered(self, test: Expr) -> Probe:
        return Probe(self._scattered, self.rows.dialect.count_if(test), reason=_REASON)

    def count(self, value: Expr) -> Probe:
        return Probe(self._probed, exp.Count(this=value), reason=_REASON)

    def count_distinct(self, values: Sequence[Expr]) -> Probe:
        return Probe(self._probed, self.optimizer.count_distinct(values), reason=_REASON)


def instead(measure: Measure) -> MeasureCoroutine[Any]:
    """The asker of a rewrite that needs no probe."""
    yield []
    (value,) = yield [measure]
    return value
