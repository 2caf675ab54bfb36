"""What an engine adds to the planner's rewrites of a large table's statements. An engine with none is never tuned."""

from collections.abc import Callable, Sequence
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
    pays_if: Expr | None = None  # a condition on aggregates of the table's first rows


@dataclass(frozen=True)
class TestedColumn:
    value: Expr
    kind: Kind
    first_rows: Expr  # a subquery that has the column
    row_estimate: int | None


@dataclass(frozen=True)
class FewestRows:
    """The size of table from which each kind of rewrite saves more than it costs."""

    tests: int = 10_000  # a faster test that needs no probe. It is also used where the size is not known
    probed_tests: int = 10_000
    joins: int = 100_000
    keys: int = 200_000
    hashed_keys: int = 0  # of those, the keys that are grouped by their hash


class OptimizerHooks:
    """Only `streamed_rows` must be given. Override another where a measurement shows that it pays."""

    fewest_rows: ClassVar[FewestRows] = FewestRows()
    # Whether a join with one row of statistics, such as a mean, is cheap. If not, they are fetched first as literals.
    joins_one_row_freely: ClassVar[bool] = False
    sorts_integers_faster: ClassVar[bool] = False  # than it groups them unsorted, when few of them repeat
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

    def repeats(self, value: Expr, most_distinct: float) -> Expr:
        """Whether the distinct values are under this share of all that are not NULL."""
        limit = exp.Mul(this=exp.Count(this=value), expression=trees.number(most_distinct))
        return trees.compare(self.count_distinct([value]), "<", limit)

    def faster_test(self, test: Expr, column: TestedColumn) -> FasterTest | None:
        """Another form of one comparison or regex on a text column, or of a list on a text or integer column."""
        return None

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

    def may_be_among(
        self, keys: Sequence[Expr], kinds: Sequence[Kind], select: Callable[[Expr], str], size: int
    ) -> Expr | None:
        """A cheap test that the keys of `size` rows pass, and few others. `select` writes a query of those rows."""
        return None

    def hash(self, key: Sequence[Expr], kinds: Sequence[Kind]) -> Expr | None:
        """A number that is the same for equal keys and never NULL; None if it would group no faster than they do."""
        return None

    def repeated(self, hashes: exp.Select) -> exp.Select:
        """The values that occur more than once in a query's one column, `hash`. Each may be listed many times."""
        value, repeats = trees.column("hash"), trees.outside(trees.count_rows(), 1, 1)
        return trees.select([value], trees.subquery(hashes, "hashes"), group=[value], having=repeats)

    def unsorted_key_probe(self, value: Expr) -> Expr | None:
        """An aggregate that is 0 if a few thousand values arrive in order; None if LAG is no faster than a grouping."""
        return None
