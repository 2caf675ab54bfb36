"""The planner's rewrites that pay on DuckDB."""

import re
from collections.abc import Callable, Sequence
from json import loads
from typing import Any

from sqlglot import exp

from insitu.dialects.optimizer import FasterTest, FewestRows, OptimizerHooks, TestedColumn
from insitu.model import Kind
from insitu.sql import trees
from insitu.sql.trees import Expr

DICTIONARY = 0.95  # a column whose first values repeat this often has few enough to be stored as a dictionary
LONGEST_SEARCHED = 100  # members: a longer list is quicker to join than to search
FEWEST_JOINED = 200_000_000  # members times rows: with fewer, planning the join takes longer than it saves
_ONCE_PER_VALUE = "once per value: a column with few values has each tested once"


class DuckDBOptimizer(OptimizerHooks):
    fewest_rows = FewestRows(probed_tests=100_000, hashed_keys=1_000_000)
    joins_one_row_freely = True

    def streamed_rows(self, plan: Any) -> int | None:
        (node,) = loads(plan)
        while node["name"] in ("PROJECTION", "FILTER"):
            (node,) = node["children"]
        rows = int(node["extra_info"].get("Estimated Cardinality", 0))
        rows *= 5 if "Filters" in node["extra_info"] else 1  # DuckDB supposes that any filter keeps a fifth
        return None if node["children"] else rows

    def count_distinct(self, values: Sequence[Expr]) -> Expr:
        # Each DISTINCT sets up a hash table that takes longer than a probe's rows do.
        return trees.call("LIST_UNIQUE", trees.call("LIST", trees.call("HASH", *values)))

    def faster_test(self, test: Expr, column: TestedColumn) -> FasterTest | None:
        """LIST_POSITION and REGEXP_EXTRACT run once for each entry of a dictionary; IN and REGEXP_MATCHES, each row."""
        text = column.value
        match test:
            case (exp.In() as listing) | exp.Not(this=exp.In() as listing):
                return _faster_list(listing, column, negated=test is not listing)
            case exp.Anonymous(name="REGEXP_MATCHES", expressions=[subject, exp.Literal() as pattern]):
                if subject == text and re.search(r"[(\[]", pattern.name):  # DuckDB finds plain text without a regex
                    found = trees.compare(trees.call("REGEXP_EXTRACT", text, pattern), "<>", trees.text(""))
                    pays_if = self.repeats(trees.case(test, text), DICTIONARY)
                    return FasterTest(trees.case(found, exp.true(), test), _ONCE_PER_VALUE, pays_if)
        return None

    def bit(self, position: Expr) -> Expr:
        top, places = trees.cast(trees.number(2**63), "UBIGINT"), trees.cast(position, "UBIGINT")
        return exp.BitwiseRightShift(this=top, expression=places)  # a shift to the left is tested for overflow

    def may_be_among(
        self, keys: Sequence[Expr], kinds: Sequence[Kind], select: Callable[[Expr], str], size: int
    ) -> Expr | None:
        # A join on one column is much quicker than one on several, and leaves that one few rows.
        return exp.In(this=trees.wrap(keys[0]), expressions=[exp.Var(this=select(keys[0]))]) if keys[1:] else None

    def hash(self, key: Sequence[Expr], kinds: Sequence[Kind]) -> Expr | None:
        # With 32 bits a few more rows are compared exactly, but the sort is a third faster.
        return trees.cast(exp.BitwiseRightShift(this=trees.call("HASH", *key), expression=trees.number(32)), "UINTEGER")

    def repeated(self, hashes: exp.Select) -> exp.Select:
        # Sorting beats a hash table that outgrows the cache. OVER () keeps a subquery's order, and holds no rows back.
        value = trees.column("hash")
        previous = trees.alias(trees.over(trees.call("LAG", value)), "previous")
        pairs = trees.select([value, previous], trees.subquery(hashes.order_by(value), "sorted"))
        repeats = trees.compare(value, "=", trees.column("previous"))
        return trees.select([value], trees.subquery(pairs, "neighbours"), where=repeats)

    def unsorted_key_probe(self, value: Expr) -> Expr | None:
        values = trees.call("LIST", value)
        return trees.cast(trees.compare(values, "<>", trees.call("LIST_SORT", values)), "INTEGER")


def _faster_list(listing: exp.In, column: TestedColumn, *, negated: bool) -> FasterTest | None:
    """In an aggregate, IN compares each row with each member in turn."""
    value, members, is_text = listing.this, listing.expressions, column.kind is Kind.TEXT
    _, tested = trees.guarded(value) or (None, value)  # `missing` puts the column in a CASE
    if tested != column.value:
        return None
    if not members or not all(member.is_string if is_text else member.is_int for member in members):
        return None
    listed = exp.Array(expressions=list(members))
    if len(members) > LONGEST_SEARCHED and len(members) * (column.row_estimate or 100_000) >= FEWEST_JOINED:
        joined = exp.In(this=value, query=exp.Subquery(this=exp.Select(expressions=[trees.call("UNNEST", listed)])))
        return FasterTest(
            trees.not_(joined) if negated else joined, "long lists: each value is looked up in a hash table"
        )
    if not is_text or value != column.value:
        return None
    is_unlisted = trees.is_null(trees.call("LIST_POSITION", listed, value))
    searched = trees.case(trees.not_(trees.is_null(value)), is_unlisted if negated else trees.not_(is_unlisted))
    return FasterTest(searched, _ONCE_PER_VALUE)
