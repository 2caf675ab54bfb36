"""The planner's rewrites that pay on Postgres."""

from collections.abc import Sequence
from json import loads
from typing import Any

from sqlglot import exp

from insitu.dialects.optimizer import OptimizerHooks
from insitu.model import Kind
from insitu.sql import trees
from insitu.sql.trees import Expr


class PostgresOptimizer(OptimizerHooks):
    row_wise = True
    hashed_list_size = 9

    def streamed_rows(self, plan: Any) -> int | None:
        node = (loads(plan) if isinstance(plan, str) else plan)[0]["Plan"]
        work = node["Plans"][-1] if node["Node Type"] == "Gather" else node  # starting workers reads no rows
        return int(node["Plan Rows"]) if work["Startup Cost"] <= work["Total Cost"] / 10 else None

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

    def side_by_side(self, tests: Sequence[Expr], digits: int, where: Expr) -> Expr:
        ones = exp.Array(expressions=[trees.case(test, trees.text("1"), trees.text("0")) for test in tests])
        spaced = trees.cast(trees.call("ARRAY_TO_STRING", ones, trees.text("0" * (digits - 1))), "NUMERIC")
        return trees.cast(exp.Filter(this=trees.call("SUM", spaced), expression=exp.Where(this=where)), "TEXT")

    def is_listed(self, text: Expr, listed: Expr, source: Expr) -> Expr | None:
        padding = trees.call("REPEAT", trees.text(" "), trees.number(128))  # a shorter object is unpacked for each row
        as_keys = trees.select([trees.call("JSONB_OBJECT_AGG", listed, padding)], source)
        return trees.call("JSONB_EXISTS", exp.Subquery(this=as_keys), text)
