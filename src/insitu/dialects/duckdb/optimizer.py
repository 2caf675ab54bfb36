"""The planner's rewrites that pay on DuckDB."""

import re
from collections.abc import Iterator, Sequence
from json import loads
from typing import Any

from sqlglot import exp

from insitu.dialects.optimizer import FasterTest, OptimizerHooks
from insitu.model import Kind
from insitu.sql import trees
from insitu.sql.trees import Expr

DICTIONARY = 0.97  # a column whose first values repeat this often has few enough to be stored as a dictionary
MOST_MEMBERS = 1000


class DuckDBOptimizer(OptimizerHooks):
    def streamed_rows(self, plan: Any) -> int | None:
        (node,) = loads(plan)
        while node["name"] in ("PROJECTION", "FILTER"):
            (node,) = node["children"]
        return None if node["children"] else int(node["extra_info"].get("Estimated Cardinality", 0))

    def count_distinct(self, values: Sequence[Expr]) -> Expr:
        # Each DISTINCT sets up a hash table that takes longer than a probe's rows do.
        return trees.call("LIST_UNIQUE", trees.call("LIST", trees.call("HASH", *values)))

    def faster_tests(self, test: Expr, text: Expr, first_rows: Expr) -> Iterator[FasterTest]:
        """A cast and REGEXP_EXTRACT run once for each entry of a dictionary; IN and REGEXP_MATCHES, for each row."""
        reason = "once per value: a column with few values has each tested once"
        if isinstance(test, exp.In) and test.this == text:
            members = test.expressions
            if 0 < len({member.name for member in members if member.is_string}) == len(members) <= MOST_MEMBERS:
                as_member = exp.TryCast(this=text, to=exp.DataType(this=exp.DType.ENUM, expressions=list(members)))
                is_member = trees.case(trees.not_(trees.is_null(text)), trees.not_(trees.is_null(as_member)))
                yield FasterTest(is_member, reason, DICTIONARY)
        match test:
            case exp.Anonymous(name="REGEXP_MATCHES", expressions=[subject, exp.Literal() as pattern]):
                if subject == text and re.search(r"[(\[]", pattern.name):  # DuckDB finds plain text without a regex
                    found = trees.compare(trees.call("REGEXP_EXTRACT", text, pattern), "<>", trees.text(""))
                    yield FasterTest(trees.case(found, exp.true(), test), reason, DICTIONARY)

    def bit(self, position: Expr) -> Expr:
        top, places = trees.cast(trees.number(2**63), "UBIGINT"), trees.cast(position, "UBIGINT")
        return exp.BitwiseRightShift(this=top, expression=places)  # a shift to the left is tested for overflow

    def hash(self, key: Sequence[Expr], kinds: Sequence[Kind]) -> Expr | None:
        return trees.call("HASH", *key) if Kind.TEXT in kinds else None
