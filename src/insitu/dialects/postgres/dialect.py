"""What SQL means on Postgres."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from insitu.dialects.dialect import ALL_OUTER_JOINS, Dialect, percentile
from insitu.dialects.postgres.optimizer import PostgresOptimizer
from insitu.dialects.types import FLOAT32, FLOAT64, TEXT_BY_CAST, TypeMap, standard_type_names
from insitu.model import MOMENT_KINDS, Column, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.patterns import ARE, json, translate
from insitu.sql.trees import Expr

_WITHOUT_EQUALITY = "json|jsonpath|xml|point|line|lseg|box|path|polygon|circle|(pg|txid)_snapshot|refcursor|[xc]id"
_NOT_ASCII = r"[^\0-\x7f]|\\U(?!000000[0-7])"  # in a regex
_IN_CODE_POINT_ORDER = ("UTF8", "LATIN1", "SQL_ASCII")  # the encodings whose bytes sort as their characters do
# The driver gives an array of any other type, such as an enum, as one text.
_READ_AS_LIST = re.compile(r"(\w*int|integer|numeric|real|double|boolean|date|time\w*|interval|uuid|bytea|inet|cidr)\b")


class Postgres(Dialect):
    name = "postgres"
    types = TypeMap(
        {
            "int[248]": Kind.INTEGER,
            "numeric": Kind.DECIMAL,
            "money": replace(TEXT_BY_CAST, kind=Kind.DECIMAL),
            "float4": FLOAT32,
            "float8": FLOAT64,
            "text|varchar": Kind.TEXT,
            "bpchar|name|char|citext|enum": TEXT_BY_CAST,
            "jsonb": Kind.JSON,
            "json": replace(TEXT_BY_CAST, kind=Kind.JSON),
            "bool": Kind.BOOLEAN,
            "bytea": Kind.BINARY,
            f"_?({_WITHOUT_EQUALITY})": replace(TEXT_BY_CAST, kind=Kind.OTHER),
            **{kind: kind for kind in (*MOMENT_KINDS, Kind.TIME, Kind.INTERVAL, Kind.UUID)},
        }
    )
    type_names = standard_type_names(decimal="NUMERIC", json="JSONB")
    regex = ARE
    length_function = "LENGTH"
    sorts_by_code_point = False
    nan_kinds = frozenset({Kind.FLOAT, Kind.DECIMAL})
    nan_sorts_highest = True
    outer_joins = ALL_OUTER_JOINS
    subqueries_in_aggregates = True
    quantile_kinds = frozenset(Kind)
    enforces_read_only = True
    set_utc = "SET TIME ZONE 'UTC'"
    max_columns, max_branches, max_bytes = 1600, 500, 50_000_000
    exact_averages = True
    renders_a_copy = False
    side_effects = frozenset(
        {"nextval", "setval", "set_config", "dblink*", "lo_*", "query_to_xml*", "ts_stat", "ts_rewrite"}
        | {"pg_*_backend", "pg_*advisory_*", "pg_reload_conf", "pg_rotate_logfile", "pg_switch_wal", "pg_promote"}
        | {"pg_stat_*reset*", "pg_file_*", "pg_create_*", "pg_drop_*", "pg_copy_*", "pg_logical_*"}
        | {"pg_replication_*", "pg_backup_*", "brin_*", "gin_*"}
    )

    def __init__(self, version: int = 140000, encoding: str = "UTF8") -> None:
        self.version, self.encoding = version, encoding
        # The rewrites call functions of version 14, and count characters.
        self.optimizer = PostgresOptimizer() if version >= 140000 and encoding != "SQL_ASCII" else None

    def text(self, value: str) -> Expr:
        """Between dollar signs, a backslash reads the same whatever the client's standard_conforming_strings."""
        if "\\" not in value:
            return trees.text(value)
        tag = "q"  # not E'...', whose backslashes older releases of sqlglot do not double
        while f"${tag}$" in f"{value}$":
            tag += "q"
        return trees.in_its_case(exp.Heredoc(this=value, tag=tag))

    def is_null(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.OTHER:  # a composite IS NULL when all of its fields are
            return exp.NullSafeEQ(this=trees.wrap(value), expression=exp.Null())
        return super().is_null(value, column)

    def by_code_point(self, text: Expr) -> Expr:
        return exp.Collate(this=trees.wrap(text), expression=trees.name("C"))

    def in_utc(self, zoned: Expr) -> Expr:
        return exp.AtTimeZone(this=trees.wrap(zoned), zone=trees.text("UTC"))

    def as_instant(self, naive: Expr) -> Expr:
        return self.in_utc(self.cast(naive, Kind.TIMESTAMP))  # AT TIME ZONE goes both ways

    def min_max(self, function: str, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.BOOLEAN:
            return trees.call("BOOL_AND" if function == "MIN" else "BOOL_OR", value)
        if column.kind in (Kind.UUID, Kind.JSON, Kind.BINARY) or (column.kind is Kind.OTHER and column.as_text):
            raise Unsupported(f"{self.name} has no {function.lower()} of {column.type}")
        if column.kind is Kind.TEXT and self.encoding not in _IN_CODE_POINT_ORDER:
            in_hex = trees.call(
                function, self.by_code_point(trees.call("ENCODE", _utf8_bytes(value), trees.text("hex")))
            )
            return trees.call("CONVERT_FROM", trees.call("DECODE", in_hex, trees.text("hex")), trees.text("UTF8"))
        return trees.call(function, value)

    def compare(self, left: Expr, operator: str, right: Expr, kind: Kind) -> Expr:
        if kind is Kind.TEXT and operator not in ("=", "<>") and self.encoding not in _IN_CODE_POINT_ORDER:
            left, right = _utf8_bytes(left), _utf8_bytes(right)
        return super().compare(left, operator, right, kind)

    def comparable(self, value: Expr, column: Column) -> Expr:
        return self.cast(value, column) if _is_money_or_json(column) else super().comparable(value, column)

    def cast(self, value: Expr, to: Kind | Column) -> Expr:
        return super().cast(value, to.kind if isinstance(to, Column) and _is_money_or_json(to) else to)

    def widened(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.FLOAT or column.type in ("smallint", "integer"):
            return self.cast(value, column.kind)
        return trees.cast(value, "DECIMAL(38, 0)") if column.kind is Kind.INTEGER else value

    def summable(self, value: Expr, column: Column) -> Expr:
        return self.cast(value, Kind.FLOAT) if column.is_float32 else value

    def count_if(self, test: Expr) -> Expr:
        return exp.Filter(this=trees.count_rows(), expression=exp.Where(this=test))

    def null_safe_eq(self, left: Expr, right: Expr) -> Expr:
        # IS NOT DISTINCT FROM can only be joined by a nested loop. Arrays hash, and their NULLs are equal.
        return exp.EQ(this=exp.Array(expressions=[left]), expression=exp.Array(expressions=[right]))

    def search(self, text: Expr, pattern: Expr) -> Expr:
        return exp.RegexpLike(this=trees.wrap(self._one_byte_per_character(text, pattern.name)), expression=pattern)

    def like(self, text: Expr, pattern: str, escape: str) -> Expr:
        return super().like(self._one_byte_per_character(text, pattern), pattern, escape)

    def length(self, text: Expr) -> Expr:
        return super().length(self._one_byte_per_character(text))

    def _one_byte_per_character(self, text: Expr, pattern: str = "") -> Expr:
        """A SQL_ASCII database takes each byte for a character, so a UTF-8 character is cut to its first byte."""
        if self.encoding in ("UTF8", "LATIN1"):
            return text
        in_bytes = self.encoding == "SQL_ASCII"
        if re.search(_NOT_ASCII if in_bytes else f"-({_NOT_ASCII})", pattern):  # a range would go by the bytes' order
            raise Unsupported(f"in a {self.encoding} database, this pattern can only name ASCII characters")
        first_bytes = map(self.text, (r"([\xc2-\xf4])[\x80-\xbf]+", r"\1", "g"))
        return trees.call("REGEXP_REPLACE", text, *first_bytes) if in_bytes else text

    def quantiles(self, value: Expr, fractions: Sequence[float], *, interpolated: bool = False) -> list[Expr]:
        # As one array, so that the sorted values are read once.
        found = percentile(exp.Array(expressions=list(map(trees.number, fractions))), value, interpolated=interpolated)
        places = map(trees.number, range(1, len(fractions) + 1))
        return [exp.Bracket(this=exp.Paren(this=found), expressions=[place], offset=1) for place in places]

    def discrete_quantiles(self, value: Expr, column: Column, fractions: Sequence[float]) -> list[Expr]:
        if column.kind is Kind.OTHER:  # there is no array of arrays
            return [percentile(trees.number(fraction), value, interpolated=False) for fraction in fractions]
        if column.kind is not Kind.DECIMAL or not 0 < (column.precision or 0) <= 15:
            return super().discrete_quantiles(value, column, fractions)
        # Floats sort a third faster, and give back any decimal of up to 15 digits unchanged.
        return [self.cast(found, column) for found in self.quantiles(self.cast(value, Kind.FLOAT), fractions)]

    def md5_number(self, text: Expr) -> Expr:
        utf8 = text if self.encoding == "UTF8" else _utf8_bytes(text)
        return _first_64_bits(trees.call("MD5", utf8))

    def sha256_number(self, text: Expr) -> Expr:
        return _first_64_bits(trees.call("ENCODE", trees.call("SHA256", _utf8_bytes(text)), trees.text("hex")))

    def exact_text(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.BINARY:
            return trees.call("ENCODE", value, trees.text("hex"))
        text = self.cast(trees.call("TRIM_SCALE", value) if column.kind is Kind.DECIMAL else value, Kind.TEXT)
        return self.by_code_point(text) if column.kind is Kind.OTHER else text  # an array may have a collation

    def fetchable(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.INTERVAL:  # a year equals 360 days, and the driver would give 365
            years = exp.Extract(this=exp.var("YEAR"), expression=value)
            in_days = exp.Mul(this=years, expression=self.cast(trees.text("-1 year 360 days"), Kind.INTERVAL))
            return exp.Paren(this=exp.Add(this=trees.wrap(value), expression=in_days))
        is_unknown_array = column.type.endswith("[]") and not column.as_text and not _READ_AS_LIST.match(column.type)
        return trees.cast(value, "TEXT[]") if is_unknown_array else value

    def is_json(self, text: Expr) -> Expr:
        if self.version >= 160000:
            finite = trees.call("REGEXP_REPLACE", text, *map(self.literal, ("NaN|-?Infinity", " null ", "g")))
            return trees.or_(*(exp.Is(this=trees.wrap(form), expression=exp.JSON()) for form in (text, finite)))

        # Before version 16 only a cast can parse JSON, and it raises. So brackets are paired off, level by level.
        def without(pattern: str, value: Expr) -> Expr:
            return trees.call("REGEXP_REPLACE", value, *map(self.literal, (translate(pattern, ARE), "", "g")))

        rest, levels = trees.column("__rest"), trees.table("__levels")
        outermost = trees.select([trees.alias(without(json.STRING, text), rest.name)])
        next_level = trees.select([without(json.INNERMOST, rest)], levels, where=self.matches(rest, json.INNERMOST))
        paired = trees.select([trees.call("BOOL_OR", trees.not_(self.matches(rest, json.PUNCTUATION)))], levels)
        paired.set("with_", trees.with_(levels.name, trees.union_all([outermost, next_level]), recursive=True))
        nested = trees.case(trees.not_(self.matches(text, json.WELL_SPELLED)), exp.false(), exp.Subquery(this=paired))
        return trees.case(self.matches(text, json.FLAT), exp.true(), nested)


def _first_64_bits(hex_digits: Expr) -> Expr:
    return trees.cast(trees.cast(exp.DPipe(this=trees.text("x"), expression=hex_digits), "BIT(64)"), "BIGINT")


def _utf8_bytes(text: Expr) -> Expr:
    return trees.call("CONVERT_TO", text, trees.text("UTF8"))


def _is_money_or_json(column: Column) -> bool:
    """They are compared as numeric and jsonb."""
    return column.as_text and column.kind in (Kind.DECIMAL, Kind.JSON)
