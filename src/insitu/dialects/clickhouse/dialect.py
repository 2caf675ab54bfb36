"""What SQL means on ClickHouse."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from sqlglot import exp

from insitu.dialects.clickhouse.standard import with_standard_meaning
from insitu.dialects.dialect import ALL_OUTER_JOINS, NEEDLESS_ZEROS, Dialect
from insitu.dialects.types import FLOAT32, FLOAT64, TEXT_BY_CAST, TypeMap
from insitu.model import Column, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.patterns import RE2, json
from insitu.sql.patterns.like import portable_like
from insitu.sql.trees import Expr

_WRAPPED = re.compile(r"(?:Nullable\(|LowCardinality\(|SimpleAggregateFunction\(\w+, )(.*)\)", re.DOTALL)
_MOST_DIGITS = 76  # of a decimal


class ClickHouse(Dialect):
    name = "clickhouse"
    types = TypeMap(
        {
            r"U?Int(8|16|32|64)": Kind.INTEGER,
            r"U?Int128": Column("", "", Kind.INTEGER, precision=39),
            r"U?Int256": Column("", "", Kind.INTEGER, precision=78),
            r"Decimal\(.*": Kind.DECIMAL,
            r"Float32": FLOAT32,
            r"Float64": FLOAT64,
            r"String": Kind.TEXT,
            r"(FixedString|Enum8|Enum16)\(.*": TEXT_BY_CAST,
            r"Bool": Kind.BOOLEAN,
            r"Date(32)?": Kind.DATE,
            r"DateTime(64)?\(.*'\)": Kind.TIMESTAMPTZ,
            r"DateTime(64\(\d\))?": Kind.TIMESTAMP,  # an instant too, which is always read in UTC
            r"Time(64\(\d\))?": Kind.TIME,
            r"UUID": Kind.UUID,
        }
    )
    type_names = {  # noqa: RUF012
        Kind.INTEGER: "Int64",
        Kind.FLOAT: "Float64",
        Kind.TEXT: "String",
        Kind.DATE: "Date32",
        Kind.TIME: "Time64(6)",
        Kind.TIMESTAMP: "DateTime64(6)",
        Kind.TIMESTAMPTZ: "DateTime64(6, 'UTC')",
        Kind.UUID: "UUID",
    }
    regex = replace(RE2, not_newline=r"[^\n]")
    length_function = "lengthUTF8"
    sorts_by_code_point = True
    nan_kinds = frozenset({Kind.FLOAT})
    nan_sorts_highest = False
    outer_joins = ALL_OUTER_JOINS  # once `rewrite` has made their columns nullable
    subqueries_in_aggregates = False
    quantile_kinds = frozenset({Kind.INTEGER, Kind.DECIMAL, Kind.DATE})  # those of floats skip NaN
    enforces_read_only = True
    side_effects = frozenset({"executable", "generateserialid"})
    set_utc = "SET session_timezone = 'UTC'"
    max_columns, max_branches, max_bytes = 1000, 100, 250_000  # by default, a client may send 256 KiB

    def rewrite(self, tree: Expr) -> Expr:
        return self.escape_by_number(with_standard_meaning(tree), r"[\a\f\v\x1b]", r"\x{:02x}")

    def cast(self, value: Expr, to: Kind | Column) -> Expr:
        if isinstance(to, Column) and to.kind is Kind.OTHER and value.is_string:
            # A cast to a nullable type would give NULL for text that it cannot read, and no row would fail.
            return trees.call("CAST", value, trees.text(to.type))
        return super().cast(value, to)

    def literal(self, value: Any) -> Expr:
        """A bare number is read as a float unless it is an integer of 64 bits."""
        match value:
            case int() if not -(2**63) <= value < 2**64:
                return self.literal(Decimal(value))
            case Decimal() if value.is_finite():
                whole, _, fraction = f"{value:f}".partition(".")
                fraction = fraction.rstrip("0")
                if not fraction and -(2**63) <= value < 2**64:
                    return trees.number(int(value))
                if (digits := len(whole.lstrip("-") + fraction)) > _MOST_DIGITS:
                    raise Unsupported(f"{self.name} has no exact number of more than {_MOST_DIGITS} digits")
                precision = 38 if digits <= 18 else _MOST_DIGITS  # with room to be scaled up in a comparison
                exact = f"Decimal({precision}, {len(fraction)})" if fraction else "Int256"
                return trees.cast(trees.text(f"{whole}.{fraction}".rstrip(".")), exact)
            case datetime() if value.tzinfo:
                clock = value.astimezone(UTC).replace(tzinfo=None)
                return self.cast(trees.text(clock.isoformat(" ")), Kind.TIMESTAMPTZ)
            case timedelta():
                return trees.call("toIntervalMicrosecond", trees.number(value // timedelta(microseconds=1)))
        return super().literal(value)

    def same_type(self, declared: str, name: str) -> bool:
        return super().same_type(declared, without_storage_wrappers(name))

    def by_code_point(self, text: Expr) -> Expr:
        return text  # a column has no collation

    def as_condition(self, value: Expr, column: Column) -> Expr | None:
        if column.type == "UInt8":  # AND makes it a Bool, and unlike a cast does not hide it from an index
            return exp.Paren(this=exp.And(this=trees.wrap(value), expression=exp.true()))
        return super().as_condition(value, column)

    def comparable(self, value: Expr, column: Column) -> Expr:
        """An array cannot be NULL, as it must where a join finds no row. Its text can."""
        is_collection = column.type.startswith(("Array", "Map"))
        return trees.call("toString", value) if is_collection else super().comparable(value, column)

    def compare(self, left: Expr, operator: str, right: Expr, kind: Kind) -> Expr:
        in_order = operator not in ("=", "<>")
        if in_order and kind is Kind.OTHER and "toString(" in self.sql(left):
            raise Unsupported(f"on {self.name}, arrays and maps can only be tested for being equal")
        if in_order and kind is Kind.UUID:  # they would be sorted by their second half first
            left, right = self.cast(left, Kind.TEXT), self.cast(right, Kind.TEXT)
        return super().compare(left, operator, right, kind)

    def cast_for_comparison(self, number: Expr, column: Column, other: Column) -> Expr:
        """Both sides get the larger scale in the wider one's type, and that raises if they do not fit."""
        is_short = number.is_number and len(number.name) + (other.scale or 0) <= 9
        if is_short or column.scale == other.scale:
            return number
        return trees.cast(number, f"Decimal({_MOST_DIGITS}, {column.scale or 0})")

    def widened(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.FLOAT:
            return self.cast(value, Kind.FLOAT)
        if (column.precision or 0) > 60:
            raise Unsupported(f"{self.name} has no type in which adding values of {column.type} cannot wrap around")
        if column.kind is Kind.DECIMAL:
            return trees.cast(value, f"Decimal({_MOST_DIGITS}, {column.scale})")
        return trees.cast(value, "Int256" if column.precision else "Int128")

    def summable(self, value: Expr, column: Column) -> Expr:
        has_room = column.kind is Kind.DECIMAL and (column.precision or _MOST_DIGITS) <= 18  # it is summed in 38 digits
        return value if has_room else self.widened(value, column)

    def count_if(self, test: Expr) -> Expr:
        return trees.call("countIf", test)

    def mean(self, value: Expr, column: Column) -> Expr:
        return trees.call("avgOrNull", self.cast(value, Kind.FLOAT))  # of integers, its sum would wrap around

    def stdev(self, value: Expr, column: Column) -> Expr:
        return _given_at_least(2, value, trees.call("stddevSampStable", self.cast(value, Kind.FLOAT)))

    def quantiles(self, value: Expr, fractions: Sequence[float], *, interpolated: bool = False) -> list[Expr]:
        # quantilesExactLow goes by another rule, except for the median. With equal weights, this one is standard.
        function = "quantilesExactInclusive" if interpolated else "quantilesExactWeighted"
        arguments = [value] if interpolated else [value, trees.number(1)]
        found = exp.ParameterizedAgg(this=function, expressions=list(map(trees.number, fractions)), params=arguments)
        places = map(trees.number, range(1, len(fractions) + 1))
        return [_given_at_least(1, value, trees.call("arrayElement", found, place)) for place in places]

    def is_multiple(self, number: Expr, column: Column, step: Decimal) -> Expr:
        """% is wrong for decimals, so both sides are scaled up to integers. A float's cast would not round."""
        if column.kind is Kind.FLOAT:
            digits = trees.cast(trees.call("toString", number), f"Decimal({_MOST_DIGITS}, 20)")
            number, column = trees.call("round", digits, trees.number(9)), replace(column, scale=9)
        scale = max(column.scale or 0, -int(step.as_tuple().exponent))
        if scale:
            exact = trees.cast(number, f"Decimal({_MOST_DIGITS}, {scale})")
            number = trees.cast(exp.Mul(this=exact, expression=self.literal(10**scale)), "Int256")
        elif column.kind is Kind.DECIMAL:
            number = trees.cast(number, "Int256")
        return super().is_multiple(number, replace(column, kind=Kind.INTEGER), step.scaleb(scale))

    def from_ibis(self, operation: Any, arguments: dict[str, Any], stock: Callable[..., Any]) -> Any:
        """The first `lag` would be 0, and the sum of integers could wrap around."""
        name = type(operation).__name__
        if name in ("Lag", "Lead"):
            arguments = arguments | {"arg": trees.call("toNullable", arguments["arg"])}
        elif name in ("Sum", "Mean") and operation.arg.dtype.is_integer():
            arguments = arguments | {"arg": trees.call("toInt128", arguments["arg"])}
        return stock(**arguments)

    def search(self, text: Expr, pattern: Expr) -> Expr:
        return trees.call("match", text, pattern)

    def like(self, text: Expr, pattern: str, escape: str) -> Expr:
        """Only the newest releases have ESCAPE. In all of them, a backslash escapes."""
        written, declared = portable_like(pattern, escape)
        if declared:
            tokens = re.findall(f"{declared}?.", written, re.DOTALL)
            written = "".join(f"\\{t[-1]}" if t == "\\" or t[1:] in ("%", "_") else t[-1] for t in tokens)
        return exp.Like(this=trees.wrap(text), expression=self.literal(written))

    def is_json(self, text: Expr) -> Expr:
        """The parser refuses large numbers and NaN, so it is left only to pair the brackets."""
        outline = text
        for pattern, replacement in ((json.STRING, '""'), (json.WORD, "0")):
            outline = trees.call("replaceRegexpAll", outline, trees.text(pattern), trees.text(replacement))
        return trees.and_(self.matches(text, json.WELL_SPELLED), trees.call("isValidJSON", outline))

    def in_utc(self, zoned: Expr) -> Expr:
        return trees.call("toTimeZone", zoned, trees.text("UTC"))  # a cast would cut nanoseconds

    def as_instant(self, naive: Expr) -> Expr:
        return self.cast(naive, Kind.TIMESTAMPTZ)

    def md5_number(self, text: Expr) -> Expr:
        return trees.call("halfMD5", text)

    def scaled_text(self, number: Expr, column: Column) -> Expr:
        if not column.scale:
            return super().scaled_text(number, column)
        return trees.call("toDecimalString", number, trees.number(column.scale))

    def exact_text(self, value: Expr, column: Column) -> Expr | None:
        text = trees.call("toString", value)
        if column.kind in (Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.TIME):
            return trees.call("replaceRegexpOne", text, *map(trees.text, (NEEDLESS_ZEROS, r"\1")))
        return None if column.kind is Kind.OTHER else text


def without_storage_wrappers(declared: str) -> str:
    """A type without what only says how it is stored: LowCardinality(Nullable(String)) is String."""
    found = _WRAPPED.fullmatch(declared)
    return without_storage_wrappers(found[1]) if found else declared


def _given_at_least(count: int, value: Expr, aggregate: Expr) -> Expr:
    """NULL for fewer values, where ClickHouse would give 0, NaN or infinity."""
    return trees.case(trees.compare(exp.Count(this=value), ">=", trees.number(count)), aggregate)
