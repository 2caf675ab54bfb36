"""What an engine's SQL means. sqlglot renders faithfully but does not keep meaning between engines; this does."""

import json
import math
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar
from uuid import UUID

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError, UnsupportedError
from sqlglot.generator import Generator

from insitu.dialects.optimizer import OptimizerHooks
from insitu.model import CheckError, Column, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.faithful import generator
from insitu.sql.patterns import Flavour, translate
from insitu.sql.patterns.like import portable_like
from insitu.sql.trees import Expr


class Dialect:
    """Standard SQL. An engine overrides only where it differs."""

    name: ClassVar[str]  # as sqlglot knows it
    ibis_compiler: ClassVar[str | None] = None  # where Ibis knows it by another name
    regex: ClassVar[Flavour]
    optimizer: ClassVar[OptimizerHooks | None] = None  # without them, plans are never tuned
    max_columns: ClassVar[int] = 1600  # in one select list
    max_branches: ClassVar[int] = 500  # in one UNION
    max_bytes: ClassVar[int] = 50_000_000  # in one statement
    quantile_kinds: ClassVar[frozenset[Kind]] = frozenset(Kind)  # of which PERCENTILE_DISC gives a value as it is
    code_point_collation: ClassVar[str]
    utc_as_text: ClassVar[str] = ""  # what follows the time when an instant is cast to text in UTC
    nan_kinds: ClassVar[frozenset[Kind]] = frozenset({Kind.FLOAT})
    unordered_kinds: ClassVar[frozenset[Kind]] = frozenset({Kind.JSON, Kind.OTHER})  # may have no ORDER BY
    lag_ignores_nulls: ClassVar[bool] = False  # it can, and that is faster than sorting them aside
    side_effects: ClassVar[frozenset[str]] = frozenset()  # functions that act even in a read-only transaction
    type_names: ClassVar[dict[Kind, str]] = {
        Kind.INTEGER: "BIGINT",
        Kind.FLOAT: "DOUBLE PRECISION",
        Kind.TEXT: "TEXT",
        Kind.DATE: "DATE",
        Kind.TIME: "TIME",
        Kind.TIMESTAMP: "TIMESTAMP",
        Kind.TIMESTAMPTZ: "TIMESTAMPTZ",
        Kind.INTERVAL: "INTERVAL",
        Kind.UUID: "UUID",
    }

    @cached_property
    def grammar(self) -> sqlglot.Dialect:
        return sqlglot.Dialect.get_or_raise(self.name)

    @cached_property
    def _generator(self) -> Generator:
        return generator(self.grammar, unsupported_level=ErrorLevel.RAISE, comments=False)

    @property
    def row_wise(self) -> bool:
        return self.optimizer is not None and self.optimizer.row_wise

    def sql(self, tree: Expr) -> str:
        try:
            return self._generator.generate(tree, copy=False)
        except UnsupportedError as error:
            raise Unsupported(f"{self.name} cannot express this: {error}") from None

    def postprocess(self, parsed: Expr) -> Expr:
        """A user's SQL, with any operator that sqlglot misreads put right."""
        return parsed

    def is_null(self, value: Expr, column: Column) -> Expr:
        return trees.is_null(value)

    def cast(self, value: Expr, kind: Kind) -> Expr:
        return trees.cast(value, self.type_names[kind])

    def literal(self, value: Any) -> Expr:
        """A Python value, exactly, in a form that no session setting changes."""
        match value:
            case None:
                return exp.Null()
            case bool():
                return exp.Boolean(this=value)
            case str():
                if "\0" in value:
                    raise CheckError(f"text cannot hold a NUL character: {value!r}")
                return self.text(value)
            case int():
                return trees.number(value)
            case Decimal() if value.is_finite():
                return trees.number(f"{value:f}")
            case float() if math.isfinite(value) and len(repr(value)) <= 15 and "e" not in repr(value):
                return trees.number(value)
            case float() | Decimal():  # as a bare number, a long one would be read as a decimal and rounded twice
                return self.cast(trees.text(json.dumps(float(value))), Kind.FLOAT)
            case datetime():
                kind = Kind.TIMESTAMP if value.tzinfo is None else Kind.TIMESTAMPTZ
                return self.cast(trees.text(value.isoformat(" ")), kind)
            case date() | time():
                return self.cast(trees.text(value.isoformat()), Kind.DATE if isinstance(value, date) else Kind.TIME)
            case timedelta():
                return self.cast(trees.text(f"{value.total_seconds():f} seconds"), Kind.INTERVAL)
            case UUID():
                return self.cast(trees.text(str(value)), Kind.UUID)
        raise CheckError(f"a {type(value).__name__} cannot be written as a SQL value: {value!r}")

    def text(self, value: str) -> Expr:
        return trees.text(value)

    def comparable(self, value: Expr, column: Column) -> Expr:
        """The value such that two texts are equal only when their characters are."""
        value = self.cast(value, Kind.TEXT) if column.as_text else value
        return self.by_code_point(value) if column.collated else value

    def sortable(self, text: Expr) -> Expr:
        """A comparable text such that it sorts by code point."""
        return text

    def by_code_point(self, text: Expr) -> Expr:
        return exp.Collate(this=trees.wrap(text), expression=trees.name(self.code_point_collation))

    def min_max(self, function: str, value: Expr, column: Column) -> Expr:
        """MIN or MAX."""
        return trees.call(function, value)

    def cast_for_comparison(self, number: Expr, own: Column, other: Column) -> Expr:
        """An integer or a decimal, in a type with which comparing `other` rounds neither."""
        return number

    def widened(self, value: Expr, column: Column) -> Expr:
        """A number in a type that adding and subtracting cannot overflow or blur."""
        if column.kind is Kind.FLOAT:
            return self.cast(value, Kind.FLOAT)
        return trees.cast(value, "DECIMAL(38, 0)") if column.kind is Kind.INTEGER else value

    def summable(self, value: Expr, column: Column) -> Expr:
        """A number whose SUM is as wide as the engine allows."""
        return self.cast(value, Kind.FLOAT) if column.is_float32 else value

    def is_nan(self, value: Expr, column: Column) -> Expr:
        return trees.compare(value, "=", trees.cast(trees.text("NaN"), column.type))

    def is_whole(self, number: Expr) -> Expr:
        return trees.compare(number, "=", trees.call("FLOOR", number))

    def count_if(self, test: Expr) -> Expr:
        """The rows where `test` is true. It may be NULL where there are none."""
        return exp.Count(this=trees.case(test, trees.number(1)))

    def null_safe_eq(self, left: Expr, right: Expr) -> Expr:
        """Equal, or both NULL, in a form that can be a hash join's condition."""
        return exp.NullSafeEQ(this=trees.wrap(left), expression=trees.wrap(right))

    def random(self) -> Expr:
        """Another number from 0 to 1 on each row."""
        return exp.Rand()

    def length(self, text: Expr) -> Expr:
        """In code points."""
        return trees.call("LENGTH", text)

    def matches(self, text: Expr, pattern: str) -> Expr:
        """Whether a regex in Python's syntax is found anywhere in the text."""
        return self.search(text, self.literal(translate(pattern, self.regex)))

    def search(self, text: Expr, pattern: Expr) -> Expr:
        """Whether a regex in the engine's own syntax is found anywhere in the text."""
        raise NotImplementedError

    def raises(self, value: Expr) -> Expr:
        """Whether computing the value fails on a row. For where `Driver.error_aborts_transaction`."""
        raise NotImplementedError

    def like(self, text: Expr, pattern: str, escape: str) -> Expr:
        """Whether the whole text fits a LIKE pattern, in the same letter case."""
        written, declared = portable_like(pattern, escape)
        test = exp.Like(this=trees.wrap(text), expression=self.literal(written))
        return test if declared is None else exp.Escape(this=test, expression=self.literal(declared))

    def is_date(self, text: Expr) -> Expr | None:
        """Whether a text that is not NULL is a real day, as YYYY-MM-DD. None if a regex is as fast."""
        return None

    def is_json(self, text: Expr) -> Expr:
        """Whether Python's `json` would read the text. NULL for NULL, and never an error."""
        raise Unsupported(f"testing for JSON is unsupported on {self.name}")

    def quantiles(self, value: Expr, fractions: Sequence[float], *, interpolated: bool = False) -> list[Expr]:
        """An aggregate for each fraction: the first value at or past it or, of floats, a point between two."""
        function = "PERCENTILE_CONT" if interpolated else "PERCENTILE_DISC"
        order = exp.Order(expressions=[exp.Ordered(this=value, nulls_first=False)])
        return [exp.WithinGroup(this=trees.call(function, trees.number(q)), expression=order) for q in fractions]

    def discrete_quantiles(self, value: Expr, column: Column, fractions: Sequence[float]) -> list[Expr]:
        """`quantiles` that are values of the column itself."""
        return self.quantiles(value, fractions)

    def stdev(self, value: Expr, column: Column) -> Expr:
        return trees.call("STDDEV_SAMP", self.summable(value, column))

    def same_type(self, declared: str, name: str) -> bool:
        """Whether a name means a column's declared type, as INT4 means INTEGER."""
        if "".join(declared.lower().split()) == "".join(name.lower().split()):
            return True
        try:
            return len({self.sql(exp.DataType.build(own, dialect=self.grammar)) for own in (declared, name)}) == 1
        except (SqlglotError, ValueError):
            return False

    def in_utc(self, zoned: Expr) -> Expr:
        """What a clock in UTC shows at that instant."""
        return exp.AtTimeZone(this=trees.wrap(zoned), zone=trees.text("UTC"))

    def as_instant(self, naive: Expr) -> Expr:
        """The instant at which a clock in UTC shows that date or time."""
        return exp.AtTimeZone(this=self.cast(naive, Kind.TIMESTAMP), zone=trees.text("UTC"))
