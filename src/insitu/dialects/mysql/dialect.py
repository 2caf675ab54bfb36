"""What SQL means on MySQL and on MariaDB."""

import math
import re
import sys
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from sqlglot import exp

from insitu.dialects.dialect import Dialect
from insitu.dialects.mysql import casts, joins
from insitu.dialects.mysql.ibis_sql import compile_operation
from insitu.dialects.types import FLOAT32, FLOAT64, TEXT_BY_CAST, TypeMap
from insitu.model import Column, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.notes import Traits, with_note
from insitu.sql.patterns import JAVA, json
from insitu.sql.trees import Expr

_NEEDS_UTC = Traits(needs_utc=True)
_ZERO_DATE = re.compile(r"0000-00-00[ T0:.]*")

# There is no infinity, so the largest float stands for it, and these comparisons with it become the ones that hold.
_INFINITIES: dict[str, dict[type[Expr], type[Expr]]] = {
    repr(sys.float_info.max): {exp.LT: exp.LTE, exp.GTE: exp.GT, exp.EQ: exp.GT, exp.NEQ: exp.LTE},
    repr(-sys.float_info.max): {exp.GT: exp.GTE, exp.LTE: exp.LT, exp.EQ: exp.LT, exp.NEQ: exp.GTE},
}


class MySQL(Dialect):
    name = "mysql"
    types = TypeMap(
        {
            r"(tinyint|bit)\(1\)": Column("", "", Kind.BOOLEAN, precision=8),
            r"(tiny|small|medium|big)?int\b.*|year.*": Kind.INTEGER,
            r"decimal.*": Kind.DECIMAL,
            r"float.*": FLOAT32,
            r"double.*": FLOAT64,
            r"varchar.*|\w*text": Kind.TEXT,
            r"(char|enum|set)\(.*": TEXT_BY_CAST,
            r"datetime.*": Kind.TIMESTAMP,
            r"timestamp.*": Kind.TIMESTAMPTZ,
            r"time.*": Kind.TIME,
            r"\w*blob|(var)?binary.*|bit.*": Kind.BINARY,
            **{kind: kind for kind in (Kind.DATE, Kind.JSON, Kind.UUID)},
        }
    )
    type_names = {  # noqa: RUF012
        Kind.INTEGER: "BIGINT",
        Kind.FLOAT: "DOUBLE",
        Kind.TEXT: "LONGTEXT",
        Kind.DATE: "DATE",
        Kind.TIME: "TIME(6)",
        Kind.TIMESTAMP: "DATETIME(6)",
        Kind.TIMESTAMPTZ: "TIMESTAMP(6)",
    }
    regex = JAVA  # ICU and PCRE read it alike
    length_function = "CHAR_LENGTH"
    sorts_by_code_point = True  # every text column is `collated`
    nan_kinds = frozenset[Kind]()
    nan_sorts_highest = False
    outer_joins = frozenset({"LEFT"})
    subqueries_in_aggregates = True
    quantile_kinds = frozenset[Kind]()
    enforces_read_only = True
    side_effects = frozenset({"get_lock", "release_*lock*", "last_insert_id", "nextval", "setval", "sys_e*"})
    set_utc = "SET time_zone = '+00:00'"
    max_columns, max_branches, max_bytes = 1000, 200, 4_000_000
    binary_collation = "utf8mb4_0900_bin"  # utf8mb4_bin ignores trailing spaces

    def __init__(self) -> None:
        self._quick_to_sort: dict[str, bool] = {}  # by the names of the columns seen so far

    def note(self, column: Column, is_indexed: bool) -> None:
        """An index is quicker than a sort, and a long text may be sorted by its start alone."""
        is_quick = not is_indexed and (column.kind.is_number or column.kind.is_moment)
        self._quick_to_sort[column.name] = is_quick and self._quick_to_sort.get(column.name, True)

    def rewrite(self, tree: Expr) -> Expr:
        root = exp.Paren(this=tree)  # so that the tree itself can be replaced
        for node in reversed(list(root.walk())):  # children first
            match node:
                case exp.Cast() if isinstance(declared := node.to.args.get("kind"), str):
                    node.replace(exp.Cast(**node.args | casts.as_stored(node.this, declared).args))
                case exp.Add() if all(term.args.get("is_float32") for term in node.unnest_operands()):
                    node.replace(exp.Cast(this=node.copy(), to=trees.data_type("FLOAT"), is_float32=True))
                case exp.In() if finite := [member for member in node.expressions if not _as_infinity(member)]:
                    node.set("expressions", finite)
                case exp.Binary() if holding := _as_infinity(node.expression).get(type(node)):
                    node.replace(holding(**node.args))
                case exp.Literal() if not node.name.isascii():  # a client's character set is seldom utf8mb4
                    node.replace(exp.Introducer(this="_utf8mb4", expression=node.copy()))
                case exp.Having():
                    _aggregate_keys(node)
                case exp.Subquery(this=exp.Select() as query) if self._is_faster_sorted(query):
                    query.set("operation_modifiers", [exp.var("SQL_BIG_RESULT")])
        return self.escape_by_number(root.this.pop(), r"[\a\f\v]", "{:c}")

    def _is_faster_sorted(self, query: exp.Select) -> bool:
        """Whether it searches for repeated keys that a sort would find sooner than the usual temporary table."""
        keys = query.args["group"].expressions if query.args.get("group") and query.args.get("having") else []
        return bool(keys) and all(isinstance(key, exp.Column) and self._quick_to_sort.get(key.name) for key in keys)

    def from_ibis(self, operation: Any, arguments: dict[str, Any], stock: Callable[..., Any]) -> Any:
        return compile_operation(self, operation, arguments, stock)

    def cast(self, value: Expr, to: Kind | Column) -> Expr:
        if isinstance(to, Column) and value.is_string and self.also_holds(value.name, to):
            return trees.number(0)  # under the default sql_mode, the cast of a zero date is NULL
        if to is Kind.TEXT and value.args.get("is_float32"):
            value = _float_as_shortest_double(value)
        return casts.cast(value, super().cast(value, to).args["to"].args["kind"])

    def also_holds(self, value: Any, column: Column) -> bool:
        return column.kind.is_moment and isinstance(value, str) and bool(_ZERO_DATE.fullmatch(value))

    def literal(self, value: Any) -> Expr:
        match value:
            case float() if math.isinf(value):
                return trees.number(repr(math.copysign(sys.float_info.max, value)))
            case float() if math.isnan(value):
                raise Unsupported(f"{self.name} has no NaN")
            case datetime() if value.tzinfo:
                return self.as_instant(self.literal(value.astimezone(UTC).replace(tzinfo=None)))
            case timedelta():
                raise Unsupported(f"{self.name} has no interval type")
        return super().literal(str(value) if isinstance(value, UUID) else value)

    def same_type(self, declared: str, name: str) -> bool:
        spellings = {declared, declared.replace("tinyint(1)", "boolean")}
        return any(Dialect.same_type(self, spelling, without_display_width(name)) for spelling in spellings)

    def is_null(self, value: Expr, column: Column) -> Expr:
        if column.kind in (Kind.DATE, Kind.TIMESTAMP):  # in a WHERE, IS NULL may also find zero dates
            return self.null_safe_eq(value, exp.Null())
        return trees.is_null(value)

    def by_code_point(self, text: Expr) -> Expr:
        return text if isinstance(text, exp.Collate) else self._with_binary_collation(self.cast(text, Kind.TEXT))

    def _with_binary_collation(self, utf8: Expr) -> Expr:
        return exp.Collate(this=utf8, expression=exp.var(self.binary_collation))

    def comparable(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.TEXT:
            return self.by_code_point(value) if column.as_text else self._with_binary_collation(trees.wrap(value))
        if column.kind is Kind.TIMESTAMPTZ:  # it is compared as the session's clock shows it
            return with_note(value, _NEEDS_UTC)
        if column.is_float32:  # it would be sent with only six digits
            return exp.Cast(this=value, to=trees.data_type("DOUBLE"), is_float32=True)
        # As a YEAR, 24 would mean 2024. In an expression, a BIT may become a byte or a digit.
        return self.cast(value, Kind.INTEGER) if column.type in ("year", "bit(1)") else value

    def widened(self, value: Expr, column: Column) -> Expr:
        return trees.cast(value, "DECIMAL(20, 0)") if column.kind is Kind.INTEGER else value

    def summable(self, value: Expr, column: Column) -> Expr:
        return value  # integers are added up as decimals, and floats as doubles

    def count_if(self, test: Expr) -> Expr:
        test = test.unnest()
        if isinstance(test, exp.Is | exp.NullSafeEQ) and isinstance(test.expression, exp.Null):  # cheaper than a CASE
            return exp.Paren(this=exp.Sub(this=trees.count_rows(), expression=exp.Count(this=test.this)))
        return super().count_if(test)

    def quantiles(self, value: Expr, fractions: Sequence[float], *, interpolated: bool = False) -> list[Expr]:
        raise Unsupported(f"{self.name} has no aggregate for interpolated quantiles")

    def in_utc(self, zoned: Expr) -> Expr:
        """A TIMESTAMP is always read in the session's zone, so a query with one starts by setting that."""
        return with_note(self.cast(zoned, Kind.TIMESTAMP), _NEEDS_UTC)

    def as_instant(self, naive: Expr) -> Expr:
        return with_note(naive if isinstance(naive, exp.Cast) else exp.Paren(this=naive), _NEEDS_UTC)

    def is_multiple(self, number: Expr, column: Column, step: Decimal) -> Expr:
        """On MariaDB, the remainder of a negative decimal may be -0, which is not equal to 0."""
        size = trees.call(
            "ABS", _float_as_shortest_double(number) if column.is_float32 else self.widened(number, column)
        )
        return super().is_multiple(size, column, step)

    def length(self, text: Expr) -> Expr:
        return super().length(text.this if isinstance(text, exp.Collate) else text)

    def search(self, text: Expr, pattern: Expr) -> Expr:
        return trees.call("REGEXP_LIKE", self.by_code_point(text), pattern)

    def sha256_number(self, text: Expr) -> Expr:
        """From MySQL 9.6, MD5 is an optional component."""
        return _first_64_bits(trees.call("SHA2", text, trees.number(256)))

    def fetchable(self, value: Expr, column: Column) -> Expr:
        is_padded = "zerofill" in column.type or column.type.startswith("double(")  # its text would have more zeros
        return self.cast(value, column) if is_padded and not column.is_float32 else value

    def exact_text(self, value: Expr, column: Column) -> Expr | None:
        if column.kind is Kind.BINARY:
            return trees.call("LOWER", trees.call("HEX", value))
        is_clock = column.kind in (Kind.TIMESTAMP, Kind.TIME)
        text = self.cast(self.cast(value, column.kind) if is_clock else value, Kind.TEXT)
        for needless in "0." if is_clock or column.scale else "":
            text = exp.Trim(this=text, expression=trees.text(needless), position="TRAILING")
        return None if column.kind is Kind.OTHER else text

    def is_json(self, text: Expr) -> Expr:
        """JSON_VALID refuses NaN, huge numbers and lone surrogates, so it sees only the punctuation."""
        bare = self.by_code_point(text)
        for pattern, stand_in in ((json.STRING.replace(")*", ")*+"), '""'), (json.WORD.replace(r"\d", "[0-9]"), " 0 ")):
            bare = trees.call("REGEXP_REPLACE", bare, trees.text(pattern), trees.text(stand_in))
        return trees.call("JSON_VALID", bare)


class MariaDB(MySQL):
    binary_collation = "utf8mb4_nopad_bin"

    def rewrite(self, tree: Expr) -> Expr:
        joins.index_subqueries(tree, self.by_code_point)
        return super().rewrite(tree)

    def md5_number(self, text: Expr) -> Expr:
        return _first_64_bits(trees.call("MD5", text))

    def search(self, text: Expr, pattern: Expr) -> Expr:
        return trees.compare(trees.call("REGEXP_INSTR", self.by_code_point(text), pattern), ">", trees.number(0))

    def is_json(self, text: Expr) -> Expr:
        """JSON_VALID is lenient, and stops at a depth of 32. PCRE can follow the grammar itself."""
        space, string = r"[ \t\n\r]*+", json.STRING.replace(")*", ")*+")
        pair = f"{space}{string}{space}:(?1)"
        nested = rf"\[((?1)(,(?1))*+|{space})\]|\{{({pair}(,{pair})*+|{space})\}}"
        word = json.WORD.replace(r"\d", "[0-9]")
        return self.search(text, trees.text(rf"^({space}(?>{string}|{word}|{nested}){space})\z"))


def without_display_width(declared: str) -> str:
    """MariaDB shows one, as in int(11), which says nothing of the values. But tinyint(1) is a boolean."""
    return re.sub(r"(?i)^(?!tinyint\(1\))([a-z]*int|year)\(\d+\)", r"\1", declared)


def _first_64_bits(hex_digits: Expr) -> Expr:
    first = trees.call("LEFT", hex_digits, trees.number(16))
    return trees.cast(trees.call("CONV", first, trees.number(16), trees.number(10)), "UNSIGNED")


def _as_infinity(value: Expr | None) -> dict[type[Expr], type[Expr]]:
    """The comparisons to change, if the value stands for an infinity."""
    return _INFINITIES.get(value.name, {}) if isinstance(value, exp.Literal) and not value.is_string else {}


def _aggregate_keys(having: exp.Having) -> None:
    """HAVING does not see a computed key of the grouping, but it sees the key's MIN, which is the same."""
    group = having.parent and having.parent.args.get("group")
    keys = group.expressions if group else []

    def is_last(node: Expr) -> bool:
        return node in keys or isinstance(node, exp.AggFunc | exp.Select) or node.name in ("MIN", "MAX", "SUM")

    for key in [node for node in having.walk(prune=is_last) if node in keys]:
        key.replace(trees.call("MIN", key.copy()))


def _float_as_shortest_double(widened: Expr) -> Expr:
    """A FLOAT as the double with the fewest digits that names it: 19.99, not 19.989999771118164."""
    size = trees.call("FLOOR", trees.call("LOG10", trees.call("NULLIF", trees.call("ABS", widened), trees.number(0))))
    rounded = (trees.call("ROUND", widened, exp.Sub(this=trees.number(n), expression=size)) for n in range(5, 9))
    return trees.cases(((trees.compare(trees.cast(one, "FLOAT"), "=", widened), one) for one in rounded), widened)
