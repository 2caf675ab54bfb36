"""What SQL means on Trino."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlglot import exp

from insitu.dialects.dialect import ALL_OUTER_JOINS, NEEDLESS_ZEROS, Dialect
from insitu.dialects.time_travel import TimeTravel
from insitu.dialects.types import FLOAT32, FLOAT64, TEXT_BY_CAST, TypeMap, standard_type_names
from insitu.model import Column, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.patterns import JAVA, json, translate
from insitu.sql.trees import Expr

_FINEST_TIMESTAMP = "TIMESTAMP(12)"  # a cast to any other may round


class Trino(TimeTravel, Dialect):
    name = "trino"
    types = TypeMap(
        {
            r"(tiny|small|big)int|integer": Kind.INTEGER,
            r"decimal\(.*": Kind.DECIMAL,
            r"real": FLOAT32,
            r"double": FLOAT64,
            r"varchar.*": Kind.TEXT,
            r"char\(.*": TEXT_BY_CAST,
            r"timestamp(\(\d+\))? with time zone": Kind.TIMESTAMPTZ,
            r"timestamp(\(\d+\))?": Kind.TIMESTAMP,
            r"time(\(\d+\))?": Kind.TIME,
            r"interval day to second": Kind.INTERVAL,
            r"varbinary": Kind.BINARY,
            **{kind: kind for kind in (Kind.BOOLEAN, Kind.DATE, Kind.UUID, Kind.JSON)},
        }
    )
    type_names = standard_type_names(  # without its precision, a time has only milliseconds
        float="DOUBLE",
        text="VARCHAR",
        time="TIME(6)",
        timestamp="TIMESTAMP(6)",
        timestamptz="TIMESTAMP(6) WITH TIME ZONE",
    )
    regex = JAVA
    length_function = "LENGTH"
    sorts_by_code_point = True
    nan_kinds = frozenset({Kind.FLOAT})
    nan_sorts_highest = False
    nested_kinds = frozenset({Kind.OTHER})
    outer_joins = ALL_OUTER_JOINS
    subqueries_in_aggregates = True
    quantile_kinds = frozenset()  # it has only approximate ones
    enforces_read_only = False
    side_effects = frozenset({"query", "raw_query", "procedure", "unload"})  # table functions that another system runs
    set_utc = "SET TIME ZONE 'UTC'"
    max_columns, max_branches, max_bytes = 500, 20, 900_000  # by default, a query has at most 150 stages

    def rewrite(self, tree: Expr) -> Expr:
        for node in reversed(list(tree.find_all(exp.Table, exp.Literal, exp.Anonymous))):
            if (respelled := self._in_trino_spelling(node)) is not node:
                node.replace(respelled)
                tree = respelled if node is tree else tree
        return tree

    def _in_trino_spelling(self, node: Expr) -> Expr:
        match node:
            case exp.Table() if snapshot := self.pins.get(folded_name(node)):
                node.set("when", exp.Var(this=f"FOR VERSION AS OF {snapshot}"))
            case exp.Literal(is_string=False, name=digits) if digits.lstrip("-").isdigit():
                if not -(2**63) <= int(digits) < 2**63:
                    return exp.Var(this=f"DECIMAL '{digits}'")
            case exp.Anonymous(name="TRIM", expressions=[text]):  # alone, it also removes tabs and newlines
                return trees.call("TRIM", text, trees.text(" "))
        return node

    def literal(self, value: Any) -> Expr:
        if not isinstance(value, timedelta):
            return super().literal(value)
        if value.microseconds % 1000:
            raise Unsupported(f"trino has no interval finer than a millisecond, such as {value}")
        return exp.Paren(this=exp.Var(this=f"INTERVAL '{value.total_seconds():.3f}' SECOND"))

    def by_code_point(self, text: Expr) -> Expr:
        return text

    def comparable(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.JSON:  # its keys are already sorted, and a cast to text takes only scalars
            return trees.call("JSON_FORMAT", value)
        if column.as_text:  # a cast keeps the padding of char(n)
            return trees.call("RTRIM", self.cast(value, Kind.TEXT), trees.text(" "))
        return value

    def is_nan(self, value: Expr, column: Column) -> Expr:
        return trees.call("IS_NAN", value)

    def compare(self, left: Expr, operator: str, right: Expr, kind: Kind) -> Expr:
        if kind in self.nested_kinds and operator in ("=", "<>"):
            differ = trees.differ([(left, right)])
            present = trees.not_(trees.or_(trees.is_null(left), trees.is_null(right)))
            return trees.case(present, differ if operator == "<>" else trees.not_(differ))
        if kind is not Kind.FLOAT or not right.is_number:
            return super().compare(left, operator, right, kind)
        # Against a plain number, in a form by which a connector can skip files. It holds when it is negated.
        test, is_nan = trees.compare(left, operator, right), trees.call("IS_NAN", left)
        return trees.or_(test, is_nan) if operator in (">", ">=", "<>") else trees.and_(test, trees.not_(is_nan))

    def null_safe_eq(self, left: Expr, right: Expr) -> Expr:
        # Only = makes a hash join. An array is empty for NULL and NaN, which the second test then tells apart.
        equals_itself = exp.Var(this="v -> v = v")
        ours, theirs = (trees.call("FILTER", exp.Array(expressions=[side]), equals_itself) for side in (left, right))
        return trees.and_(trees.compare(ours, "=", theirs), super().null_safe_eq(left, right))

    def count_if(self, test: Expr) -> Expr:
        return trees.call("COUNT_IF", test)

    def widened(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.FLOAT:
            return self.cast(value, Kind.FLOAT)
        return trees.cast(value, "DECIMAL(20, 0)") if column.kind is Kind.INTEGER else value

    def summable(self, value: Expr, column: Column) -> Expr:
        return self.widened(value, column) if column.type in ("bigint", "real") else value

    def quantiles(self, value: Expr, fractions: Sequence[float], *, interpolated: bool = False) -> list[Expr]:
        """From a sorted array of all the values, which one worker must hold."""
        present = exp.Where(this=trees.not_(trees.is_null(value)))
        ordered = trees.call("ARRAY_SORT", exp.Filter(this=trees.call("ARRAY_AGG", value), expression=present))

        def at(fraction: float) -> Expr:
            rank = f"(CARDINALITY(a) - 1) * DOUBLE '{fraction}'"
            low, high = (f"a[CAST({rounded}({rank}) AS INTEGER) + 1]" for rounded in ("FLOOR", "CEIL"))
            discrete = f"a[GREATEST(CAST(CEIL(CARDINALITY(a) * DOUBLE '{fraction}') AS INTEGER), 1)]"
            picked = f"{low} + ({high} - {low}) * ({rank} % 1)" if interpolated else discrete
            # A lambda is the only way to give the array a name.
            found = trees.call("TRANSFORM", exp.Array(expressions=[ordered]), exp.Var(this=f"a -> {picked}"))
            return trees.call("ELEMENT_AT", found, trees.number(1))

        return list(map(at, fractions))

    def search(self, text: Expr, pattern: Expr) -> Expr:
        return trees.call("REGEXP_LIKE", text, pattern)

    def is_json(self, text: Expr) -> Expr:
        # The parser refuses NaN and long numbers, so it only pairs the brackets: every scalar is blanked.
        scalars = self.literal(translate(rf"{json.STRING}|[-+.\w]+", self.regex))
        blanked = trees.call("REGEXP_REPLACE", text, scalars, trees.text('""'))
        parses = trees.not_(trees.is_null(trees.call("TRY", trees.call("JSON_PARSE", blanked))))
        return trees.and_(self.matches(text, json.WELL_SPELLED), trees.or_(trees.is_null(text), parses))

    def md5_number(self, text: Expr) -> Expr:
        digest = trees.call("SUBSTR", trees.call("MD5", trees.call("TO_UTF8", text)), trees.number(1), trees.number(8))
        return trees.cast(trees.call("FROM_BIG_ENDIAN_64", digest), "DECIMAL(20, 0)")

    def exact_text(self, value: Expr, column: Column) -> Expr | None:
        if column.kind is Kind.BINARY:
            return trees.call("LOWER", trees.call("TO_HEX", value))
        text = self.cast(value, Kind.TEXT)
        if column.kind is Kind.FLOAT:  # its text is always like 1.5E0. In this range, a decimal has room for each digit
            in_range = exp.Between(this=trees.call("ABS", value), low=trees.number("1E-4"), high=trees.number("1E15"))
            is_plain = trees.or_(in_range, trees.compare(value, "=", trees.number(0)))
            plain = self.cast(trees.cast(text, "DECIMAL(38, 21)"), Kind.TEXT)
            return trees.case(is_plain, _without_needless_zeros(plain), text)
        if column.kind in (Kind.DECIMAL, Kind.TIMESTAMP, Kind.TIME):
            return _without_needless_zeros(text)
        return text if column.kind in (Kind.INTEGER, Kind.DATE) else None

    def in_utc(self, zoned: Expr) -> Expr:
        return trees.cast(trees.call("AT_TIMEZONE", zoned, trees.text("UTC")), _FINEST_TIMESTAMP)

    def as_instant(self, naive: Expr) -> Expr:
        return trees.call("WITH_TIMEZONE", trees.cast(naive, _FINEST_TIMESTAMP), trees.text("UTC"))


def _without_needless_zeros(text: Expr) -> Expr:
    return trees.call("REGEXP_REPLACE", text, trees.text(NEEDLESS_ZEROS), trees.text("$1"))


def folded_name(table: exp.Table) -> tuple[str, ...]:
    """Trino folds every name to lower case, even in quotes."""
    return tuple(part.name.lower() for part in table.parts)
