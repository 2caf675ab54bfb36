"""The expressions behind the planner's rewrites, for the engines on which they were measured to pay."""

import json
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


class DuckDBShortcuts(Shortcuts):
    columnar = True
    word_type = "UBIGINT"

    def streamed_rows(self, plan: Any) -> int | None:
        (node,) = json.loads(plan)
        while node["name"] in ("PROJECTION", "FILTER"):
            (node,) = node["children"]
        return None if node["children"] else int(node["extra_info"].get("Estimated Cardinality", 0))

    def is_member(self, text: Expr, members: Sequence[Expr]) -> Expr | None:
        # A cast is done once for each entry of a column's dictionary, and IN once for each row.
        enum = exp.DataType(this=exp.DType.ENUM, expressions=list(members))
        return trees.not_(trees.is_null(exp.TryCast(this=text, to=enum)))


class PostgresShortcuts(Shortcuts):
    row_wise = True
    hashed_list_size = 9
    word_type = "BIGINT"

    def streamed_rows(self, plan: Any) -> int | None:
        node = (json.loads(plan) if isinstance(plan, str) else plan)[0]["Plan"]
        return int(node["Plan Rows"]) if node["Startup Cost"] <= node["Total Cost"] / 10 else None

    def bits_set(self, word: Expr) -> Expr:
        return super().bits_set(trees.cast(word, "BIT(64)"))

    def unestimated(self, query: exp.Select) -> exp.Select:
        # OFFSET keeps the subquery apart. A bare 0 would first need a cast, and that rules out a parallel plan.
        return exp.Select(**query.args, offset=exp.Offset(expression=trees.text("0")))

    def among(self, value: Expr, query: exp.Select) -> Expr:
        # An array is computed once and handed to every worker. A subquery's rows would be joined in one process.
        rows = trees.select([exp.Star()], trees.call("UNNEST", trees.call("ARRAY", query)))
        return super().among(value, rows)

    def hash(self, values: Sequence[Expr], kinds: Sequence[Kind]) -> Expr | None:
        if len(values) == 1 and (own := {Kind.TEXT: "HASHTEXTEXTENDED", Kind.UUID: "UUID_HASH_EXTENDED"}.get(kinds[0])):
            return trees.call("COALESCE", trees.call(own, values[0], trees.number(0)), trees.number(0))
        return trees.call("HASH_RECORD_EXTENDED", trees.call("ROW", *values), trees.number(0))

    def is_listed(self, text: Expr, listed: Expr, source: Expr) -> Expr | None:
        as_keys = trees.select([trees.call("JSONB_OBJECT_AGG", listed, exp.true())], source)
        return trees.call("JSONB_EXISTS", exp.Subquery(this=as_keys), text)
