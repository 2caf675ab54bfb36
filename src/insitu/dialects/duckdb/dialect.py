"""What SQL means on DuckDB."""

from collections.abc import Sequence
from datetime import date

import duckdb
from sqlglot import exp

from insitu.dialects.dialect import ALL_OUTER_JOINS, NEEDLESS_ZEROS, Dialect
from insitu.dialects.duckdb.optimizer import DuckDBOptimizer
from insitu.dialects.types import FLOAT32, FLOAT64, TEXT_BY_CAST, TypeMap, standard_type_names
from insitu.model import Column, Kind
from insitu.sql import trees
from insitu.sql.patterns import RE2, json
from insitu.sql.trees import Expr

VERSION = tuple(int(part) for part in duckdb.__version__.split(".")[:2])


class DuckDB(Dialect):
    name = "duckdb"
    types = TypeMap(
        {
            r"U?(TINY|SMALL|BIG)INT|U?INTEGER": Kind.INTEGER,
            r"U?HUGEINT": Column("", "", Kind.INTEGER, precision=39),
            r"DECIMAL\(\d+,\d+\)": Kind.DECIMAL,
            r"FLOAT": FLOAT32,
            r"DOUBLE": FLOAT64,
            r"VARCHAR": Kind.TEXT,
            r"ENUM\(.*\)": TEXT_BY_CAST,
            r"TIMESTAMP WITH TIME ZONE|TIMESTAMPTZ_NS": Kind.TIMESTAMPTZ,
            r"TIMESTAMP(_[MN]?S)?": Kind.TIMESTAMP,
            r"BLOB": Kind.BINARY,
            **{kind: kind for kind in (Kind.BOOLEAN, Kind.DATE, Kind.TIME, Kind.INTERVAL, Kind.UUID, Kind.JSON)},
        }
    )
    type_names = standard_type_names()
    regex = RE2
    length_function = "LENGTH"
    sorts_by_code_point = True
    nan_kinds = frozenset({Kind.FLOAT})
    nan_sorts_highest = True
    outer_joins = ALL_OUTER_JOINS
    subqueries_in_aggregates = True
    quantile_kinds = frozenset(Kind)
    enforces_read_only = True
    set_utc = "SET TimeZone = 'UTC'"
    max_columns, max_branches, max_bytes = 10_000, 500, 50_000_000
    optimizer = DuckDBOptimizer()
    unordered_kinds = frozenset()
    integer_limits = {"HUGEINT": (-(2**127), 2**127 - 1), "UHUGEINT": (0, 2**128 - 1)}  # noqa: RUF012
    lag_ignores_nulls = True
    exact_averages = True
    renders_a_copy = False
    side_effects = frozenset(
        {"nextval", "setval", "*checkpoint", "query", "json_execute_serialized_sql", "*_execute", "write_log"}
        | {"enable_*", "disable_*", "truncate_duckdb_logs", "dbgen", "dsdgen", "start_ui*", "load_aws_credentials"}
    )

    def widened(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.INTEGER:
            return trees.cast(value, "HUGEINT")
        if column.kind is Kind.DECIMAL:
            return trees.cast(value, f"DECIMAL(38, {column.scale})")
        return self.cast(value, Kind.FLOAT)

    def summable(self, value: Expr, column: Column) -> Expr:
        return self.cast(value, Kind.FLOAT) if column.is_float32 else value

    def by_code_point(self, text: Expr) -> Expr:
        return exp.Collate(this=trees.wrap(text), expression=trees.name("binary"))

    def comparable(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.JSON:  # it is stored as text. Before version 2, nothing can sort its keys
            return trees.call("JSON_NORMALIZE" if VERSION >= (2, 0) else "JSON", value)
        return super().comparable(value, column)

    def in_utc(self, zoned: Expr) -> Expr:
        return exp.AtTimeZone(this=trees.wrap(zoned), zone=trees.text("UTC"))

    def as_instant(self, naive: Expr) -> Expr:
        return self.in_utc(self.cast(naive, Kind.TIMESTAMP))  # AT TIME ZONE goes both ways

    def is_nan(self, value: Expr, column: Column) -> Expr:
        return trees.call("ISNAN", value)

    def count_if(self, test: Expr) -> Expr:
        if isinstance(test, exp.Is) and isinstance(test.expression, exp.Null):  # a column with none is not even read
            return exp.Paren(this=exp.Sub(this=trees.count_rows(), expression=exp.Count(this=test.this)))
        match test:  # planning many ranges with the same bounds takes quadratic time, unless each side is counted apart
            case exp.Or(this=exp.LT(expression=low) as under, expression=exp.GT(expression=high) as over):
                if under.this == over.this and low.is_number and high.is_number and low.to_py() < high.to_py():
                    return exp.Paren(this=exp.Add(this=self.count_if(under), expression=self.count_if(over)))
        return trees.call("COUNT_IF", test)  # a third cheaper than FILTER

    def search(self, text: Expr, pattern: Expr) -> Expr:
        return trees.call("REGEXP_MATCHES", text, pattern)

    def is_date(self, text: Expr) -> Expr | None:
        # Unlike a regex, these run once for each entry of a column's dictionary. The cast alone takes other spellings.
        digits = exp.Glob(this=trees.wrap(text), expression=trees.text("-".join("[0-9]" * n for n in (4, 2, 2))))
        day = trees.try_cast(text, "DATE")
        return trees.and_(digits, trees.is_true(trees.compare(day, ">=", self.literal(date.min))))

    def md5_number(self, text: Expr) -> Expr:
        return _first_64_bits(trees.call("MD5", text))

    def sha256_number(self, text: Expr) -> Expr:
        return _first_64_bits(trees.call("SHA256", text))

    def exact_text(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.BINARY:
            return trees.call("LOWER", trees.call("HEX", value))
        text = self.cast(value, Kind.TEXT)
        needless_zeros = map(trees.text, (NEEDLESS_ZEROS, r"\1"))
        return trees.call("REGEXP_REPLACE", text, *needless_zeros) if column.kind.is_number else text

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


def _first_64_bits(hex_digits: Expr) -> Expr:
    first = trees.call("LEFT", hex_digits, trees.number(16))
    return trees.cast(exp.DPipe(this=trees.text("0x"), expression=first), "UBIGINT")
