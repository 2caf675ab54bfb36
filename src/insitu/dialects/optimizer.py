"""What an engine adds to the planner's rewrites of a large table's statements. An engine with none is never tuned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from sqlglot import exp

from insitu.model import Kind
from insitu.sql import trees
from insitu.sql.trees import Expr


@dataclass(frozen=True)
class FasterTest:
    """A test that is true, false and NULL on the same rows as the one that it replaces."""

    test: Expr
    reason: str
    most_distinct: float | None = None  # it pays only if at most this share of the column's first values are distinct


class OptimizerHooks:
    """Only `streamed_rows` must be given. Override another where a measurement shows that it pays."""

    row_wise: ClassVar[bool] = False
    explain: ClassVar[str] = "EXPLAIN (FORMAT JSON)"  # gives the plan that `streamed_rows` reads

    def streamed_rows(self, plan: Any) -> int | None:
        """The rows that a plan expects; None if it must do much of its work before it gives the first."""
        raise NotImplementedError

    def is_worth_splitting(self, statement: str) -> bool:
        """Whether two statements that each served half of its checks would be faster."""
        return False

    def count_distinct(self, values: Sequence[Expr]) -> Expr:
        """An aggregate of a few thousand rows. It only chooses a plan, so it need not be exact."""
        return exp.Count(this=exp.Distinct(expressions=[trees.call("ROW", *values) if values[1:] else values[0]]))

    def faster_tests(self, test: Expr, text: Expr, first_rows: Expr) -> Iterator[FasterTest]:
        """Other forms of one comparison, list or regex on a text column, best first. `first_rows` has that column."""
        return iter(())

    # Finding duplicate keys

    def bit(self, position: Expr) -> Expr:
        """A word with one of its 64 bits set, a different one for each position."""
        return exp.BitwiseLeftShift(this=trees.cast(trees.number(1), "BIGINT"), expression=trees.cast(position, "INT"))

    def bits_set(self, word: Expr) -> Expr:
        return trees.call("BIT_COUNT", word)

    def without_statistics(self, query: exp.Select) -> exp.Select:
        """The same query, such that the engine does not expect its columns to vary as much as the table's do."""
        return query

    def is_among(self, value: Expr, query: exp.Select) -> Expr:
        """IN, for a query that is costly and has few rows."""
        return exp.In(this=trees.wrap(value), query=exp.Subquery(this=query))

    def hash(self, key: Sequence[Expr], kinds: Sequence[Kind]) -> Expr | None:
        """A number that is the same for equal keys and never NULL; None if it would group no faster than they do."""
        return None
