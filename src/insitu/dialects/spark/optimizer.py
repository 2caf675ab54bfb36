"""The planner's rewrites that pay on Spark."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlglot import exp

from insitu.dialects.optimizer import FasterTest, OptimizerHooks, TestedColumn
from insitu.model import CheckError
from insitu.sql import trees
from insitu.sql.patterns import JAVA, translate
from insitu.sql.trees import Expr

# Java tests a class's ranges one after another, but puts all its single characters in one bit set.
LISTED = replace(JAVA, listed_below=128)


class SparkOptimizer(OptimizerHooks):
    explain = "EXPLAIN COST"

    def streamed_rows(self, plan: Any) -> int | None:
        """From the size of the files, at 40 bytes a row. A source of unknown size is said to have exabytes."""
        steps = r"(?:[ +-]*(?:Project|Filter) .*\n)*[ +-]*Relation.*sizeInBytes=([\d.]+) ([KMGT]?)i?B"
        found = re.match(rf"== Optimized Logical Plan ==\n{steps}", plan)
        return int(float(found[1]) * 1024 ** " KMGT".index(found[2] or " ") / 40) if found else None

    def count_distinct(self, values: Sequence[Expr]) -> Expr:
        # Several COUNT(DISTINCT) would copy each row once for each, and then shuffle twice.
        one = trees.call("STRUCT", *values) if values[1:] else values[0]
        return trees.call("SIZE", trees.call("COLLECT_SET", one))

    def faster_test(self, test: Expr, column: TestedColumn) -> FasterTest | None:
        listed = _with_listed_classes(test)
        return FasterTest(listed, "listed classes: a regex looks each character up in one table") if listed else None


def _with_listed_classes(test: Expr) -> Expr | None:
    match test:
        case exp.Case(args={"ifs": guards, "default": exp.Expr() as guarded}) if not test.this:
            listed_test = _with_listed_classes(guarded)
            return listed_test and exp.Case(ifs=guards, default=listed_test)
        case exp.Anonymous(name="REGEXP_LIKE", expressions=[text, exp.Literal(name=pattern)]):
            with suppress(CheckError):  # a user's Ibis may hold a regex that only Java reads
                if translate(pattern, JAVA) == pattern != (listed := translate(pattern, LISTED)):
                    return trees.call(test.name, text, trees.text(listed))
    return None
