"""The expressions behind the planner's rewrites. An engine gives those that were measured to pay on it."""

from collections.abc import Sequence
from typing import Any, ClassVar

from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.trees import Expr
from insitu.model import Kind


class Shortcuts:
    columnar: ClassVar[bool] = False  # reading a column again is nearly free, and so is grouping one of few values
    row_wise: ClassVar[bool] = False  # it pays to put a cheap test of text before a costly one
    hashed_list_size: ClassVar[int] = 0  # a shorter IN list is searched item by item
    explain: ClassVar[str] = "EXPLAIN (FORMAT JSON)"  # gives the plan that `streamed_rows` reads
    word_type: ClassVar[str]  # 64 bits, each of which a left shift can set

    def streamed_rows(self, plan: Any) -> int | None:
        """The rows that a plan expects; None if it must do much of its work before it gives the first."""
        raise NotImplementedError

    def row(self, values: Sequence[Expr]) -> Expr:
        return trees.call("ROW", *values)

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

    def is_member(self, text: Expr, members: Sequence[Expr]) -> Expr | None:
        """Whether a stored text is one of some distinct constants, false for NULL; None if IN is as fast."""
        return None

    def is_listed(self, text: Expr, listed: Expr, source: Expr) -> Expr | None:
        """Whether a text is one of the few in a column of `source`, in a form fit for a parallel scan's aggregates."""
        return None
