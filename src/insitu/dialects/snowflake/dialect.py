"""What SQL means on Snowflake."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.errors import ErrorLevel
from sqlglot.generators.snowflake import SnowflakeGenerator

from insitu.dialects.dialect import Dialect
from insitu.model import NUMBER_KINDS, Column, Kind
from insitu.sql import trees
from insitu.sql.patterns import POSIX, json, translate
from insitu.sql.trees import Expr


class _Generator(SnowflakeGenerator):
    pins: dict[tuple[str, ...], str]  # the Time Travel clause of each table that is being held still

    TYPE_MAPPING: ClassVar = {
        **SnowflakeGenerator.TYPE_MAPPING,
        exp.DType.TIMESTAMPNTZ: "TIMESTAMP_NTZ",
        exp.DType.TIMESTAMPLTZ: "TIMESTAMP_LTZ",
    }

    def table_parts(self, expression: exp.Table) -> str:
        pin = "" if expression.args.get("when") else self.pins.get(folded_name(expression), "")
        return super().table_parts(expression) + pin

    def ordered_sql(self, expression: exp.Ordered) -> str:
        # sqlglot leaves out the default, which an account can change.
        text = super().ordered_sql(expression)
        nulls = " NULLS FIRST" if expression.args.get("nulls_first") else " NULLS LAST"
        return text.removesuffix(nulls) + nulls


class Snowflake(Dialect):
    name = "snowflake"
    regex = POSIX
    max_columns = 1000
    max_branches = 100
    max_bytes = 1_000_000
    quantile_kinds = frozenset(NUMBER_KINDS)
    side_effects = frozenset({"system$*", "getnextval", "nextval"})
    type_names: ClassVar[dict[Kind, str]] = {
        **Dialect.type_names,
        Kind.FLOAT: "DOUBLE",
        Kind.TIMESTAMP: "TIMESTAMP_NTZ",  # an account can make plain TIMESTAMP mean any of the three
        Kind.TIMESTAMPTZ: "TIMESTAMP_TZ",
    }

    @cached_property
    def _generator(self) -> _Generator:
        generator = _Generator(dialect=self.grammar, unsupported_level=ErrorLevel.RAISE, comments=False)
        generator.pins = {}
        return generator

    @contextmanager
    def pinned(self, pins: dict[tuple[str, ...], str]) -> Iterator[None]:
        """A block in which these tables, and no others, are written with these clauses."""
        before, self._generator.pins = self._generator.pins, pins
        try:
            yield
        finally:
            self._generator.pins = before

    def literal(self, value: Any) -> Expr:
        if isinstance(value, float | Decimal) and abs(float(value)) == math.inf:
            return self.cast(trees.text(str(float(value))), Kind.FLOAT)
        if isinstance(value, timedelta):  # an interval counts in whole numbers
            return exp.Interval(this=trees.text(f"{value // timedelta(microseconds=1)} microseconds"))
        return super().literal(value)

    def by_code_point(self, text: Expr) -> Expr:
        return trees.call("COLLATE", text, trees.text(""))  # not 'utf8': IN and regexes refuse any collation

    def min_max(self, function: str, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.BOOLEAN:
            return trees.call("BOOLAND_AGG" if function == "MIN" else "BOOLOR_AGG", value)
        return super().min_max(function, value, column)

    def widened(self, value: Expr, column: Column) -> Expr:
        return value  # every float has 64 bits, and arithmetic widens a NUMBER by itself

    def random(self) -> Expr:
        # RANDOM() alone is a 64-bit integer.
        return trees.call("UNIFORM", *(self.cast(trees.number(n), Kind.FLOAT) for n in (0, 1)), trees.call("RANDOM"))

    def search(self, text: Expr, pattern: Expr) -> Expr:
        # REGEXP_LIKE matches the whole text. What REGEXP_INSTR makes of an empty match is not documented.
        anything = f"{POSIX.any_character}*"
        return trees.call("REGEXP_LIKE", text, trees.text(f"{anything}({pattern.name}){anything}"))

    def is_json(self, text: Expr) -> Expr:
        # The parser is lenient, so it only pairs the brackets: every scalar is blanked, and keys may repeat.
        scalars = self.literal(translate(rf"{json.STRING}|[-+.\w]+", POSIX))
        blanked = trees.call("REGEXP_REPLACE", text, scalars, trees.text('""'))
        parsed = trees.call("TRY_PARSE_JSON", blanked, trees.text("d"))
        return trees.case(self.matches(text, json.WELL_SPELLED), trees.not_(trees.is_null(parsed)), exp.false())

    def stdev(self, value: Expr, column: Column) -> Expr:
        return trees.call("STDDEV_SAMP", self.cast(value, Kind.FLOAT))  # the variance of a NUMBER is rounded

    def same_type(self, declared: str, name: str) -> bool:
        return plain_type(declared) == plain_type(name)

    def in_utc(self, zoned: Expr) -> Expr:
        return self.cast(trees.call("CONVERT_TIMEZONE", trees.text("UTC"), zoned), Kind.TIMESTAMP)

    def as_instant(self, naive: Expr) -> Expr:
        since_epoch = trees.call("DATE_PART", exp.var("EPOCH_NANOSECOND"), self.cast(naive, Kind.TIMESTAMP))
        return trees.call("TO_TIMESTAMP_TZ", since_epoch, trees.number(9))  # a cast would use the session's zone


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
