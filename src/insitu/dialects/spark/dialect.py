"""What SQL means on Spark."""

from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar
from uuid import UUID

from sqlglot import exp
from sqlglot.dialects import spark
from sqlglot.generators.spark import SparkGenerator
from sqlglot.parsers.spark import SparkParser

from insitu.dialects.dialect import Dialect
from insitu.dialects.spark.optimizer import SparkShortcuts
from insitu.model import Column, Kind
from insitu.sql import trees
from insitu.sql.patterns import JAVA, json
from insitu.sql.patterns.stack import repeat_limit
from insitu.sql.trees import Expr

TOO_LONG = "a text is too long for a regex that repeats a group"


class _Grammar(spark.Spark):
    """sqlglot's, with text read and written as Spark does."""

    class Tokenizer(spark.Spark.Tokenizer):
        STRING_ESCAPES = ["\\", "'", '"']  # noqa: RUF012

    class Parser(SparkParser):
        # As EXTRACT, it is known to read the clock, and is pinned to UTC.
        FUNCTIONS: ClassVar = SparkParser.FUNCTIONS | dict.fromkeys(
            ("DATE_PART", "DATEPART"), lambda args: exp.Extract(this=exp.var(args[0].name), expression=args[1])
        )

    class Generator(SparkGenerator):
        # These rewrites are for Hive, and would change trees that are shared.
        EXPRESSIONS_WITHOUT_NESTED_CTES: ClassVar[set[Any]] = set()
        TRANSFORMS: ClassVar = {node: to for node, to in SparkGenerator.TRANSFORMS.items() if node is not exp.Select}

        def escape_str(self, *args: Any, **kwargs: Any) -> str:
            # A client fills in ${name} before it parses, even inside a literal.
            return super().escape_str(*args, **kwargs).replace("${", r"\u0024{")


class Spark(Dialect):
    name = "spark"
    grammar = _Grammar()
    regex = JAVA
    optimizer = SparkShortcuts()
    quantile_kinds = frozenset()
    code_point_collation = "UTF8_BINARY"
    side_effects = frozenset({"reflect", "try_reflect", "java_method"})
    type_names: ClassVar[dict[Kind, str]] = Dialect.type_names | {
        Kind.FLOAT: "DOUBLE",
        Kind.TEXT: "STRING",
        Kind.TIMESTAMP: "TIMESTAMP_NTZ",
        Kind.TIMESTAMPTZ: "TIMESTAMP_LTZ",
    }

    @cached_property
    def ibis_compiler(self) -> str:  # type: ignore[override]
        import ibis

        class Options(ibis.config.Config):  # type: ignore[misc]
            treat_nan_as_null: bool = False

        ibis.options.pyspark = ibis.options.pyspark or Options()  # Ibis sets them only when it connects
        return "pyspark"

    def literal(self, value: Any) -> Expr:
        if isinstance(value, timedelta):
            parts = (value.days, 0, 0, f"{value.seconds}.{value.microseconds:06}")
            return trees.call("MAKE_DT_INTERVAL", *map(trees.number, parts))
        return super().literal(str(value) if isinstance(value, UUID) else value)

    def comparable(self, value: Expr, column: Column) -> Expr:
        if column.type.startswith("map<"):  # a map can be neither compared nor sorted
            return trees.call("SORT_ARRAY", trees.call("MAP_ENTRIES", value))
        value = trees.call("RTRIM", value) if column.as_text else value  # a cast keeps the padding of char(n)
        return self.by_code_point(value) if column.collated else value

    def cast_for_comparison(self, number: Expr, own: Column, other: Column) -> Expr:
        # Where no decimal has room for both sides, Spark rounds the finer one.
        whole_digits = (own.precision or 20) - (own.scale or 0)
        rounds = (other.scale or 0) > max(own.scale or 0, 38 - whole_digits)
        return trees.cast(number, f"DECIMAL(38, {other.scale})") if rounds else number

    def widened(self, value: Expr, column: Column) -> Expr:
        return trees.cast(value, "DECIMAL(20, 0)") if column.kind is Kind.INTEGER else super().widened(value, column)

    def summable(self, value: Expr, column: Column) -> Expr:
        return self.widened(value, column) if column.type == "bigint" else value

    def is_nan(self, value: Expr, column: Column) -> Expr:
        return trees.compare(value, "=", self.cast(trees.text("NaN"), Kind.FLOAT))  # ISNAN is false of NULL

    def is_whole(self, number: Expr) -> Expr:
        return trees.compare(trees.call("MOD", number, trees.number(1)), "=", trees.number(0))  # FLOOR overflows

    def search(self, text: Expr, pattern: Expr) -> Expr:
        found = trees.call("REGEXP_LIKE", text, pattern)
        if (limit := repeat_limit(pattern.name)) is None:
            return found
        sizes = (trees.call("OCTET_LENGTH", text), trees.call("REGEXP_COUNT", text, trees.text(limit[0])))
        too_long = trees.and_(*(trees.compare(size, ">", trees.number(limit[1])) for size in sizes))
        return trees.case(too_long, trees.call("RAISE_ERROR", trees.text(TOO_LONG)), found)

    def is_json(self, text: Expr) -> Expr:
        """Spark's parsers are lenient, so values are replaced by 0, from the inside out, until one is left."""

        def replaced(value: Expr, pattern: str, by: str) -> Expr:
            no_recursion = pattern.replace(")*", ")*+")  # Java would otherwise use its stack for each repeat
            return trees.call("REGEXP_REPLACE", value, trees.text(no_recursion), trees.text(by))

        space = r"[ \t\n\r]*"
        item = f'{space}(0|""){space}'
        pair = f'{space}""{space}:{item}'
        innermost = rf"\[({item}(,{item})*|{space})\]|\{{({pair}(,{pair})*|{space})\}}"
        depth = trees.call("LEAST", trees.call("REGEXP_COUNT", text, trees.text(r"[\[{]")), trees.number(1000))
        rest, level = exp.Var(this="rest"), exp.Var(this="level")
        reduced = trees.call(
            "AGGREGATE",
            trees.call("SEQUENCE", trees.number(0), depth),
            replaced(replaced(text, json.STRING, '""'), json.WORD, "0"),
            exp.Lambda(this=replaced(rest, innermost, "0"), expressions=[rest, level]),
        )
        return self.search(reduced, trees.text(rf"^{item}\z"))

    def in_utc(self, zoned: Expr) -> Expr:
        # CONVERT_TIMEZONE goes by the client's clock, which is ambiguous for an hour each autumn.
        since = (exp.Var(this="MICROSECOND"), trees.call("UNIX_MICROS", zoned), self.literal(datetime(1970, 1, 1)))
        return self.cast(trees.call("TIMESTAMPADD", *since), Kind.TIMESTAMP)

    def as_instant(self, naive: Expr) -> Expr:
        clock = self.cast(self.cast(naive, Kind.TIMESTAMP), Kind.TEXT)
        return self.cast(trees.call("CONCAT", clock, trees.text("Z")), Kind.TIMESTAMPTZ)
