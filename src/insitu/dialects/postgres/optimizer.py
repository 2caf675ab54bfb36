"""The planner's rewrites that pay on Postgres."""

import re
from collections.abc import Sequence
from json import loads
from typing import Any

from sqlglot import exp

from insitu.dialects.optimizer import FasterTest, FewestRows, OptimizerHooks, TestedColumn
from insitu.dialects.postgres import bloom
from insitu.dialects.postgres.shapes import without_regex
from insitu.model import Kind
from insitu.sql import trees
from insitu.sql.trees import Expr

CACHED_REGEXES = 32  # with more in one scan, the server compiles each of them again for every row
LONGEST_LIKE = 64
# A pattern after ~ is known by its text. Any other use of one may have a pattern of its own.
_PATTERN = re.compile(r"~\*?\s*e?('(?:[^']|'')*'|(\$\w*\$).*?\2)", re.IGNORECASE | re.DOTALL)
_OTHER_USE = re.compile(r"\bregexp_\w+\s*\(|\bsimilar\b|\bsubstring\s*\([^)']*(?:from|,)\s*e?'", re.IGNORECASE)


class PostgresOptimizer(OptimizerHooks):
    fewest_rows = FewestRows(keys=50_000)  # from about here, a plain grouping outgrows the default work_mem
    sorts_integers_faster = True
    may_be_among = staticmethod(bloom.may_be_among)

    def streamed_rows(self, plan: Any) -> int | None:
        node = (loads(plan) if isinstance(plan, str) else plan)[0]["Plan"]
        work = node["Plans"][-1] if node["Node Type"] == "Gather" else node  # starting workers reads no rows
        return int(node["Plan Rows"]) if work["Startup Cost"] <= work["Total Cost"] / 10 else None

    def is_worth_splitting(self, statement: str) -> bool:
        return len(set(_PATTERN.findall(statement))) + len(_OTHER_USE.findall(statement)) > CACHED_REGEXES

    def faster_test(self, test: Expr, column: TestedColumn) -> FasterTest | None:
        text = column.value
        if by_bytes := _short_length(test, text):
            return FasterTest(by_bytes, "short lengths: characters are counted only where bytes leave a doubt")
        if not isinstance(test, exp.RegexpLike) or test.this != text or test.args.get("flag"):
            return None
        if not (test.expression.is_string or isinstance(test.expression, exp.Heredoc)):
            return None
        if by_shape := without_regex(text, test.expression.name):
            return FasterTest(by_shape, "fixed shapes: a simple regex is tested with LIKE and BTRIM")
        reason = "known matches: a regex is not run again on the values of the first rows"
        pays_if = self.repeats(trees.case(test, text), 0.25)
        return FasterTest(_known_matches(test, text, column.first_rows), reason, pays_if)

    def bits_set(self, word: Expr) -> Expr:
        return super().bits_set(trees.cast(word, "BIT(64)"))

    def without_statistics(self, query: exp.Select) -> exp.Select:
        # OFFSET keeps the subquery apart. A bare 0 would first need a cast, and that rules out a parallel plan.
        return exp.Select(**query.args, offset=exp.Offset(expression=trees.text("0")))

    def is_among(self, value: Expr, query: exp.Select) -> Expr:
        # An array is computed once and handed to every worker. A subquery's rows would be joined in one process.
        return super().is_among(value, trees.select([exp.Star()], trees.call("UNNEST", trees.call("ARRAY", query))))

    def hash(self, key: Sequence[Expr], kinds: Sequence[Kind]) -> Expr | None:
        zero = trees.number(0)
        if len(key) > 1:
            return trees.call("HASH_RECORD_EXTENDED", trees.call("ROW", *key), zero)
        if kinds[0] is Kind.TEXT:  # a number or a UUID sorts as fast as its hash would
            return trees.call("COALESCE", trees.call("HASHTEXTEXTENDED", key[0], zero), zero)
        return None

    def repeated(self, hashes: exp.Select) -> exp.Select:
        # Each worker sorts its share. Left to choose, the planner often builds hash tables that spill to disk.
        return super().repeated(hashes.order_by(trees.column("hash")))


def _short_length(test: Expr, text: Expr) -> Expr | None:
    """LENGTH reads every character. But a text has no more characters than bytes, and LIKE stops at the first few."""
    if not isinstance(test, exp.LT | exp.LTE | exp.GT | exp.GTE) or not test.expression.is_int:
        return None
    if test.this != trees.call("LENGTH", text):
        return None
    if isinstance(test, exp.GT | exp.LTE):  # as a maximum is usually written
        in_bytes = type(test)(this=trees.call("OCTET_LENGTH", text), expression=test.expression)
        return trees.and_(in_bytes, test) if isinstance(test, exp.GT) else trees.or_(in_bytes, test)
    least = int(test.expression.to_py())
    if not 0 < least <= LONGEST_LIKE:
        return None
    is_long_enough = exp.Like(this=text, expression=trees.text("_" * least + "%"))
    return is_long_enough if isinstance(test, exp.GTE) else trees.not_(is_long_enough)


def _known_matches(test: Expr, text: Expr, first_rows: Expr) -> Expr:
    """The matches are the keys of a JSON object, since a lookup in a subquery would keep the scan in one process."""
    padding = trees.call("REPEAT", trees.text(" "), trees.number(128))  # a shorter object is unpacked for each row
    matches = trees.select([trees.call("JSONB_OBJECT_AGG", text, padding)], first_rows, where=test)
    return trees.case(trees.call("JSONB_EXISTS", exp.Subquery(this=matches), text), exp.true(), test)
