"""The planner's rewrites that pay on DuckDB."""

from collections.abc import Sequence
from json import loads
from typing import Any

from sqlglot import exp

from insitu.dialects.optimizer import OptimizerHooks
from insitu.model import Kind
from insitu.sql import trees
from insitu.sql.trees import Expr


class DuckDBOptimizer(OptimizerHooks):
    columnar = True

    def streamed_rows(self, plan: Any) -> int | None:
        (node,) = loads(plan)
        while node["name"] in ("PROJECTION", "FILTER"):
            (node,) = node["children"]
        return None if node["children"] else int(node["extra_info"].get("Estimated Cardinality", 0))

    def count_distinct(self, values: Sequence[Expr]) -> Expr:
        # Each DISTINCT sets up a hash table that takes longer than a probe's rows do.
        return trees.call("LIST_UNIQUE", trees.call("LIST", trees.call("HASH", *values)))

    def bit(self, position: Expr) -> Expr:
        top, places = (trees.cast(own, "UBIGINT") for own in (trees.number(2**63), position))
        return exp.BitwiseRightShift(this=top, expression=places)  # a shift to the left is tested for overflow

    def hash(self, values: Sequence[Expr], kinds: Sequence[Kind]) -> Expr | None:
        return trees.call("HASH", *values) if Kind.TEXT in kinds else None

    def is_member(self, text: Expr, members: Sequence[Expr]) -> Expr | None:
        # A cast is done once for each entry of a column's dictionary, and IN once for each row.
        enum = exp.DataType(this=exp.DType.ENUM, expressions=list(members))
        return trees.not_(trees.is_null(exp.TryCast(this=text, to=enum)))
