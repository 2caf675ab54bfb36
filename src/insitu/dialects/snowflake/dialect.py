"""What SQL means on Snowflake."""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from sqlglot import exp

from insitu.dialects.dialect import ALL_OUTER_JOINS, Dialect, percentile
from insitu.dialects.time_travel import TimeTravel
from insitu.dialects.types import FLOAT64, TypeMap, standard_type_names
from insitu.model import NUMBER_KINDS, Column, Kind
from insitu.sql import trees
from insitu.sql.patterns import POSIX, json, translate
from insitu.sql.trees import Expr


class Snowflake(TimeTravel, Dialect):
    name = "snowflake"
    types = TypeMap(  # by their `plain_type`
        {
            r"NUMBER(\(\d+\))?": Kind.INTEGER,
            r"NUMBER.*|DECFLOAT.*": Kind.DECIMAL,
            r"FLOAT": FLOAT64,
            r"VARCHAR.*": Kind.TEXT,
            r"TIMESTAMP_NTZ.*": Kind.TIMESTAMP,
            r"TIMESTAMP_L?TZ.*": Kind.TIMESTAMPTZ,
            r"TIME(\(\d\))?": Kind.TIME,
            r"BINARY.*": Kind.BINARY,
            r"(VARIANT|OBJECT|ARRAY|MAP).*": Kind.JSON,
            **{kind: kind for kind in (Kind.BOOLEAN, Kind.DATE, Kind.UUID)},
        }
    )
    # An account can make plain TIMESTAMP mean any of the three.
    type_names = standard_type_names(float="DOUBLE", timestamp="TIMESTAMP_NTZ", timestamptz="TIMESTAMP_TZ")
    regex = POSIX
    length_function = "LENGTH"
    sorts_by_code_point = True
    nan_kinds = frozenset({Kind.FLOAT})
    nan_sorts_highest = True
    outer_joins = ALL_OUTER_JOINS
    subqueries_in_aggregates = False
    quantile_kinds = frozenset(NUMBER_KINDS)
    enforces_read_only = False
    side_effects = frozenset({"system$*", "getnextval", "nextval"})
    set_utc = "ALTER SESSION SET TIMEZONE = 'UTC'"
    max_columns, max_branches, max_bytes = 1000, 100, 1_000_000

    def rewrite(self, tree: Expr) -> Expr:
        tree = self.escape_by_number(tree, r"[\a\v]", r"\x{:02x}")
        for node in reversed(list(tree.find_all(exp.Table, exp.Ordered))):
            if isinstance(node, exp.Ordered):  # an account can change where NULL sorts by default
                direction = " DESC" if node.args.get("desc") else ""
                nulls = "FIRST" if node.args.get("nulls_first") else "LAST"
                node.replace(exp.Var(this=f"{self.generator.sql(node.this)}{direction} NULLS {nulls}"))
            elif isinstance(node, exp.Table) and not node.args.get("when") and folded_name(node) in self.pins:
                node.set("when", exp.Var(this=self.pins[folded_name(node)]))
        return tree

    def literal(self, value: Any) -> Expr:
        if isinstance(value, float | Decimal) and abs(float(value)) == math.inf:
            return self.cast(trees.text(str(float(value))), Kind.FLOAT)
        if isinstance(value, timedelta):  # an interval counts in whole numbers
            return exp.Interval(this=trees.text(f"{value // timedelta(microseconds=1)} microseconds"))
        if isinstance(value, date | time):  # a cast would go by the account's DATE_INPUT_FORMAT and its kin
            return _with_format(value)
        return super().literal(value)

    def by_code_point(self, text: Expr) -> Expr:
        return trees.call("COLLATE", text, trees.text(""))  # not 'utf8': IN and regexes refuse any collation

    def min_max(self, function: str, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.BOOLEAN:
            return trees.call("BOOLAND_AGG" if function == "MIN" else "BOOLOR_AGG", value)
        return super().min_max(function, value, column)

    def widened(self, value: Expr, column: Column) -> Expr:
        return value  # every float has 64 bits, and arithmetic widens a NUMBER by itself

    summable = widened

    def quantiles(self, value: Expr, fractions: Sequence[float], *, interpolated: bool = False) -> list[Expr]:
        return [percentile(trees.number(fraction), value, interpolated=interpolated) for fraction in fractions]

    def random(self) -> Expr:
        # RANDOM() alone is a 64-bit integer.
        return trees.call("UNIFORM", *(self.cast(trees.number(n), Kind.FLOAT) for n in (0, 1)), trees.call("RANDOM"))

    def search(self, text: Expr, pattern: Expr) -> Expr:
        # REGEXP_LIKE matches the whole text. What REGEXP_INSTR makes of an empty match is not documented.
        anything = f"{POSIX.any_character}*"
        return trees.call("REGEXP_LIKE", text, trees.text(f"{anything}({pattern.name}){anything}"))

    def md5_number(self, text: Expr) -> Expr:
        return trees.call("MD5_NUMBER_UPPER64", text)

    def exact_text(self, value: Expr, column: Column) -> Expr | None:
        if column.kind in (Kind.INTEGER, Kind.DECIMAL) and not column.scale:
            return self.cast(value, Kind.TEXT)
        if column.kind is Kind.DATE:
            return trees.call("TO_CHAR", value, trees.text("YYYY-MM-DD"))
        if column.kind not in (Kind.DECIMAL, Kind.TIMESTAMP):  # a float's text has too few digits
            return None
        is_number = column.kind is Kind.DECIMAL
        clock = trees.call("TO_CHAR", value, trees.text("YYYY-MM-DD HH24:MI:SS.FF9"))
        text = self.cast(value, Kind.TEXT) if is_number else clock
        return trees.call("RTRIM", trees.call("RTRIM", text, trees.text("0")), trees.text("."))

    def is_json(self, text: Expr) -> Expr:
        # The parser is lenient, so it only pairs the brackets: every scalar is blanked, and keys may repeat.
        scalars = self.literal(translate(rf"{json.STRING}|[-+.\w]+", POSIX))
        blanked = trees.call("REGEXP_REPLACE", text, scalars, trees.text('""'))
        parsed = trees.call("TRY_PARSE_JSON", blanked, trees.text("d"))
        return trees.case(self.matches(text, json.WELL_SPELLED), trees.not_(trees.is_null(parsed)), exp.false())

    def same_type(self, declared: str, name: str) -> bool:
        return plain_type(declared) == plain_type(name)

    def in_utc(self, zoned: Expr) -> Expr:
        return self.cast(trees.call("CONVERT_TIMEZONE", trees.text("UTC"), zoned), Kind.TIMESTAMP)

    def as_instant(self, naive: Expr) -> Expr:
        since_epoch = trees.call("DATE_PART", exp.var("EPOCH_NANOSECOND"), self.cast(naive, Kind.TIMESTAMP))
        return trees.call("TO_TIMESTAMP_TZ", since_epoch, trees.number(9))  # a cast would use the session's zone


def _with_format(value: date | time) -> Expr:
    day, clock = "YYYY-MM-DD", "HH24:MI:SS.FF6"
    if isinstance(value, datetime):
        function, zone = ("TO_TIMESTAMP_TZ", "TZH:TZM") if value.tzinfo else ("TO_TIMESTAMP_NTZ", "")
        text, pattern = value.isoformat(" ", "microseconds"), f"{day} {clock}{zone}"
    elif isinstance(value, time):
        function, text, pattern = "TO_TIME", value.isoformat("microseconds"), clock
    else:
        function, text, pattern = "TO_DATE", value.isoformat(), day
    return trees.call(function, trees.text(text), trees.text(pattern))


# The synonyms of each type, with the sizes that go without saying. They are matched without spaces or underscores.
_SYNONYMS = {
    r"(TINY|SMALL|BIG|BYTE)?INT|INTEGER": "NUMBER",
    r"(NUMBER|NUMERIC|DEC|DECIMAL|FIXED)(\(38(,0)?\)|(?P<size>\(.*\)))?": "NUMBER",
    r"FLOAT[48]?|DOUBLE(PRECISION)?|REAL": "FLOAT",
    r"(N?VARCHAR2?|STRING|TEXT|N?CHAR(ACTER)?(VARYING)?)(\((16777216|134217728)\)|(?P<size>\(.*\)))?": "VARCHAR",
    r"(VAR)?BINARY(\((8388608|67108864)\)|(?P<size>\(.*\)))?": "BINARY",
    r"(DATETIME|TIMESTAMP(NTZ|WITHOUTTIMEZONE)?)(\(9\)|(?P<size>\(.*\)))?": "TIMESTAMP_NTZ",
    r"TIMESTAMP(TZ|WITHTIMEZONE)(\(9\)|(?P<size>\(.*\)))?": "TIMESTAMP_TZ",
    r"TIMESTAMP(LTZ|WITHLOCALTIMEZONE)(\(9\)|(?P<size>\(.*\)))?": "TIMESTAMP_LTZ",
    r"TIME\(9\)": "TIME",
}


def plain_type(name: str) -> str:
    """A type by the one name that stands for all its synonyms."""
    name = re.sub(r"[\s_]", "", name.upper())
    for synonyms, plain in _SYNONYMS.items():
        if found := re.fullmatch(synonyms, name):
            return plain + (found.groupdict().get("size") or "").replace(",0)", ")")
    return name


def folded_name(table: exp.Table) -> tuple[str, ...]:
    return tuple(part.name if part.args.get("quoted") else part.name.upper() for part in table.parts)
