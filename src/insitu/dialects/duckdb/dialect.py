"""What SQL means on DuckDB."""

from collections.abc import Sequence
from datetime import date
from json import loads
from typing import Any

from sqlglot import exp

from insitu.dialects.dialect import Dialect
from insitu.dialects.optimizer import OptimizerHooks
from insitu.model import Column, Kind
from insitu.sql import trees
from insitu.sql.patterns import RE2, json
from insitu.sql.trees import Expr


class _Shortcuts(OptimizerHooks):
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


class DuckDB(Dialect):
    name = "duckdb"
    regex = RE2
    optimizer = _Shortcuts()
    max_columns = 10_000
    code_point_collation = "binary"
    utc_as_text = "+00"
    unordered_kinds = frozenset()
    lag_ignores_nulls = True
    side_effects = frozenset(
        {"nextval", "setval", "*checkpoint", "query", "json_execute_serialized_sql", "*_execute", "write_log"}
        | {"enable_*", "disable_*", "truncate_duckdb_logs", "dbgen", "dsdgen", "start_ui*", "load_aws_credentials"}
    )

    def postprocess(self, parsed: Expr) -> Expr:
        def searching(node: Expr) -> Expr:  # since version 2, ~ searches
            is_operator = isinstance(node, exp.RegexpFullMatch) and "called" not in node.meta
            return self.search(node.this, node.expression) if is_operator else node

        return parsed.transform(searching, copy=False)

    def widened(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.INTEGER:
            return trees.cast(value, "HUGEINT")
        if column.kind is Kind.DECIMAL:
            return trees.cast(value, f"DECIMAL(38, {column.scale})")
        return super().widened(value, column)

    def is_nan(self, value: Expr, column: Column) -> Expr:
        return trees.call("ISNAN", value)

    def count_if(self, test: Expr) -> Expr:
        if isinstance(test, exp.Is) and isinstance(test.expression, exp.Null):  # a column with none is not even read
            return exp.Paren(this=exp.Sub(this=trees.count_rows(), expression=exp.Count(this=test.this)))
        return trees.call("COUNT_IF", test)  # a third cheaper than FILTER

    def raises(self, value: Expr) -> Expr:
        return trees.is_null(trees.call("TRY", trees.is_null(value)))

    def search(self, text: Expr, pattern: Expr) -> Expr:
        return trees.call("REGEXP_MATCHES", text, pattern)

    def is_date(self, text: Expr) -> Expr | None:
        # Unlike a regex, these run once for each entry of a column's dictionary. The cast alone takes other spellings.
        digits = exp.Glob(this=trees.wrap(text), expression=trees.text("-".join("[0-9]" * n for n in (4, 2, 2))))
        day = trees.try_cast(text, "DATE")
        return trees.and_(digits, trees.is_true(trees.compare(day, ">=", self.literal(date.min))))

    def is_json(self, text: Expr) -> Expr:
        # The parser allows trailing commas, which the pattern does not, and refuses half a surrogate pair.
        no_halves = trees.call("REGEXP_REPLACE", text, *map(trees.text, (r"u[Dd]", "u0", "g")))
        parses = trees.case(trees.call("JSON_VALID", text), exp.true(), trees.call("JSON_VALID", no_halves))
        return trees.and_(self.matches(text, json.WELL_SPELLED), parses)

    def quantiles(self, value: Expr, fractions: Sequence[float], *, interpolated: bool = False) -> list[Expr]:
        # As one list, so that the values are gathered once.
        listed = exp.Array(expressions=[self.cast(trees.text(str(q)), Kind.FLOAT) for q in fractions])
        found = trees.call("QUANTILE_CONT" if interpolated else "QUANTILE_DISC", value, listed)
        return [trees.call("LIST_EXTRACT", found, trees.number(n + 1)) for n in range(len(fractions))]
