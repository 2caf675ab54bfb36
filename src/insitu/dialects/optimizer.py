"""The expressions behind the planner's rewrites. An engine gives those that were measured to pay on it."""

from collections.abc import Sequence
from typing import Any, ClassVar

from sqlglot import exp

from insitu.model import Kind
from insitu.sql import trees
from insitu.sql.trees import Expr


class OptimizerHooks:
    columnar: ClassVar[bool] = False  # reading a column again is nearly free, and so is grouping one of few values
    row_wise: ClassVar[bool] = False  # it pays to put a cheap test of text before a costly one
    hashed_list_size: ClassVar[int] = 0  # a shorter IN list is searched item by item
    explain: ClassVar[str] = "EXPLAIN (FORMAT JSON)"  # gives the plan that `streamed_rows` reads

    def streamed_rows(self, plan: Any) -> int | None:
        """The rows that a plan expects; None if it must do much of its work before it gives the first."""
        raise NotImplementedError

    def count_distinct(self, values: Sequence[Expr]) -> Expr:
        """An aggregate of a few thousand rows. It only chooses a plan, so it need not be exact."""
        return exp.Count(this=exp.Distinct(expressions=[trees.call("ROW", *values) if values[1:] else values[0]]))

    def bit(self, position: Expr) -> Expr:
        """A word with one of its 64 bits set, another for each position."""
        return exp.BitwiseLeftShift(this=trees.cast(trees.number(1), "BIGINT"), expression=trees.cast(position, "INT"))

    def bits_set(self, word: Expr) -> Expr:
        return trees.call("BIT_COUNT", word)

    def unestimated(self, query: exp.Select) -> exp.Select:
        """The same query, such that the engine does not take its columns to vary as much as what they are made of."""
        return query

    def among(self, value: Expr, query: exp.Select) -> Expr:
        """IN, for a query that is costly and has few rows."""
        return exp.In(this=trees.wrap(value), query=exp.Subquery(this=query))

    def hash(self, values: Sequence[Expr], kinds: Sequence[Kind]) -> Expr | None:
        """A number that is the same for equal keys and never NULL; None if it would group no faster than they do."""
        return None

    def faster_search(self, test: Expr) -> Expr | None:
        """If the test is what `Dialect.search` wrote, the same search with a regex that is harder to read."""
        return None

    def is_member(self, text: Expr, members: Sequence[Expr]) -> Expr | None:
        """Whether a stored text is one of some distinct constants, false for NULL; None if IN is as fast."""
        return None

    def side_by_side(self, tests: Sequence[Expr], digits: int, where: Expr) -> Expr:
        """Where it is row-wise: a text of digits, in which each so many count the rows that pass one test."""
        raise NotImplementedError

    def is_listed(self, text: Expr, listed: Expr, source: Expr) -> Expr | None:
        """Whether a text is one of the few in a column of `source`, in a form fit for a parallel scan's aggregates."""
        return None
