"""What an engine's SQL means. sqlglot knows each engine's syntax, but does not keep meaning between engines."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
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
from insitu.dialects.types import TypeMap
from insitu.model import CheckError, Column, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.patterns import Flavour, translate
from insitu.sql.patterns.like import portable_like
from insitu.sql.trees import Expr

ALL_OUTER_JOINS = frozenset({"LEFT", "FULL"})
NEEDLESS_ZEROS = r"\.0+$|(\.\d*[1-9])0+$"  # for `exact_text`: replace it with its first group


class Dialect(ABC):
    """Whatever could give a wrong answer without an error has no default: each engine must declare it."""

    name: ClassVar[str]  # as sqlglot knows it
    types: ClassVar[TypeMap]  # what each declared type holds
    type_names: ClassVar[Mapping[Kind, str]]  # the widest type of each kind, as CAST spells it
    regex: ClassVar[Flavour]
    length_function: ClassVar[str]  # the one that counts code points, where LENGTH may count bytes
    sorts_by_code_point: ClassVar[bool]  # true of text in a column that is not `collated`
    nan_kinds: ClassVar[frozenset[Kind]]  # those that can hold NaN
    nan_sorts_highest: ClassVar[bool]  # and equals itself; false where every comparison with NaN is false
    outer_joins: ClassVar[frozenset[str]]  # those that it has, with NULL on the side that has no match
    subqueries_in_aggregates: ClassVar[bool]  # a user's IN or EXISTS may stand in a COUNT, and not only in WHERE
    quantile_kinds: ClassVar[frozenset[Kind]]  # those whose discrete `quantiles` are exact; others are counted
    enforces_read_only: ClassVar[bool]  # the engine refuses to write within `Driver.read_snapshot`
    side_effects: ClassVar[frozenset[str]]  # patterns of the functions that act even so
    set_utc: ClassVar[str]  # the statement that puts a client's session in UTC
    max_columns: ClassVar[int]  # in one select list
    max_branches: ClassVar[int]  # in one UNION
    max_bytes: ClassVar[int]  # in one statement

    # These defaults are right on any engine.
    ibis_compiler: ClassVar[str | None] = None  # where Ibis knows the engine by another name
    optimizer: OptimizerHooks | None = None  # without one, plans are never tuned
    unordered_kinds: ClassVar[frozenset[Kind]] = frozenset({Kind.JSON, Kind.OTHER})  # may have no ORDER BY
    nested_kinds: ClassVar[frozenset[Kind]] = frozenset()  # `=` is NULL for those that have a NULL inside
    integer_limits: ClassVar[Mapping[str, tuple[int, int]]] = {}  # of types that a literal beyond them would round
    lag_ignores_nulls: ClassVar[bool] = False  # it can, and that is faster than sorting them aside
    exact_averages: ClassVar[bool] = False  # AVG and STDDEV_SAMP of integers and decimals keep a float's digits
    renders_a_copy: ClassVar[bool] = True  # false, for speed, where a test shows that rendering edits no tree

    def __init_subclass__(cls) -> None:
        if missing := [name for name in Dialect.__annotations__ if not hasattr(cls, name)]:
            raise TypeError(f"{cls.__name__} must declare {', '.join(missing)}")

    # What every engine defines

    @abstractmethod
    def by_code_point(self, text: Expr) -> Expr:
        """The text in a collation that pads nothing, tells all characters apart, and sorts them by code point."""

    @abstractmethod
    def search(self, text: Expr, pattern: Expr) -> Expr:
        """Whether a regex in the engine's own syntax is found anywhere in the text."""

    @abstractmethod
    def widened(self, value: Expr, column: Column) -> Expr:
        """A number in a type in which adding and subtracting neither overflow nor lose digits."""

    @abstractmethod
    def summable(self, value: Expr, column: Column) -> Expr:
        """A number whose SUM does not wrap around, and is not added up in 32 bits."""

    @abstractmethod
    def quantiles(self, value: Expr, fractions: Sequence[float], *, interpolated: bool = False) -> list[Expr]:
        """An exact aggregate for each fraction: the first value at or past it or, of floats, a point between two."""

    @abstractmethod
    def in_utc(self, zoned: Expr) -> Expr:
        """What a clock in UTC shows at that instant, whatever the session's zone."""

    @abstractmethod
    def as_instant(self, naive: Expr) -> Expr:
        """The instant at which a clock in UTC shows that date or time, whatever the session's zone."""

    # Rendering

    @cached_property
    def grammar(self) -> sqlglot.Dialect:
        return sqlglot.Dialect.get_or_raise(self.name)

    @cached_property
    def generator(self) -> Generator:
        return self.grammar.generator(unsupported_level=ErrorLevel.RAISE, comments=False)

    def sql(self, tree: Expr) -> str:
        """Leaves the tree as it is: trees share their nodes, and sqlglot edits what it renders for some engines."""
        try:
            tree = self.rewrite(tree.copy()) if self.renders_a_copy else tree
            if self.outer_joins != ALL_OUTER_JOINS:
                for join in tree.find_all(exp.Join):
                    if join.side and join.side not in self.outer_joins:
                        raise Unsupported(f"{self.name} has no {join.side} JOIN")
            return self.generator.generate(tree, copy=False)
        except UnsupportedError as error:
            raise Unsupported(f"{self.name} cannot express this: {error}") from None

    def rewrite(self, tree: Expr) -> Expr:
        """Edits the copy that is about to be rendered, which may be a statement or any part of one."""
        return tree

    def escape_by_number(self, tree: Expr, characters: str, escape: str) -> Expr:
        """For `rewrite`: in each text, what matches the regex `characters` is written as its code, in a format.

        Older releases of sqlglot write \\a, \\f and \\v, which some engines read as letters.
        """
        for node in list(tree.find_all(exp.Literal)):
            if node.is_string and len(parts := re.split(f"({characters})", node.name)) > 1:
                parts[::2] = [self.generator.sql(trees.text(part))[1:-1] for part in parts[::2]]
                parts[1::2] = [escape.format(ord(character)) for character in parts[1::2]]
                escaped = node.replace(exp.Var(this=f"'{''.join(parts)}'"))
                tree = escaped if node is tree else tree
        return tree

    def from_ibis(self, operation: Any, arguments: dict[str, Any], stock: Callable[..., Any]) -> Any:
        """The SQL of one Ibis operation. `stock` is Ibis's own translation, which takes the compiled arguments."""
        return stock(**arguments)

    # Values and types

    def also_holds(self, value: Any, column: Column) -> bool:
        """Whether a column can hold this value of a suite's, although it is not of the column's kind."""
        return False

    def cast(self, value: Expr, to: Kind | Column) -> Expr:
        """To the widest type of a kind, or to the type in which a column is compared."""
        if isinstance(to, Column):
            return trees.cast(value, to.type)
        if to not in self.type_names:
            raise Unsupported(f"{self.name} has no {to} type")
        return trees.cast(value, self.type_names[to])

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

    def same_type(self, declared: str, name: str) -> bool:
        """Whether a name means a column's declared type, as INT4 means INTEGER."""
        if "".join(declared.lower().split()) == "".join(name.lower().split()):
            return True
        try:
            return len({self.sql(exp.DataType.build(text, dialect=self.grammar)) for text in (declared, name)}) == 1
        except (SqlglotError, ValueError):
            return False

    # Comparing

    def is_null(self, value: Expr, column: Column) -> Expr:
        return trees.is_null(value)

    def as_condition(self, value: Expr, column: Column) -> Expr | None:
        """A user's expression of this type, where true or false is needed. None if the type cannot be that."""
        return value if column.kind is Kind.BOOLEAN else None

    def is_nan(self, value: Expr, column: Column) -> Expr:
        """NULL for NULL."""
        if self.nan_sorts_highest:
            return trees.compare(value, "=", self.cast(trees.text("NaN"), column))
        return exp.Paren(this=_unequal_to_itself(value))

    def compare(self, left: Expr, operator: str, right: Expr, kind: Kind) -> Expr:
        """Two values of that kind. NaN equals itself and is above all numbers, on every engine."""
        test = trees.compare(left, operator, right)
        if self.nan_sorts_highest or kind not in self.nan_kinds:
            return test
        left_nan, right_nan = _unequal_to_itself(left), _unequal_to_itself(right)
        return trees.case(trees.or_(left_nan, right_nan), trees.compare(left_nan, operator, right_nan), test)

    def comparable(self, value: Expr, column: Column) -> Expr:
        """The value in a form that can be compared and grouped. Two texts are equal only when their characters are."""
        value = self.cast(value, Kind.TEXT) if column.as_text else value
        return self.by_code_point(value) if column.collated else value

    def sortable(self, text: Expr) -> Expr:
        """A comparable text such that it sorts by code point."""
        return text if self.sorts_by_code_point or isinstance(text, exp.Collate) else self.by_code_point(text)

    def cast_for_comparison(self, number: Expr, column: Column, other: Column) -> Expr:
        """An integer or a decimal, in a type with which comparing `other` rounds neither."""
        return number

    def null_safe_eq(self, left: Expr, right: Expr) -> Expr:
        """Equal, or both NULL, in a form that can be a hash join's condition."""
        return exp.NullSafeEQ(this=trees.wrap(left), expression=trees.wrap(right))

    # Aggregates

    def count_if(self, test: Expr) -> Expr:
        """The rows where `test` is true. It may be NULL where there are none."""
        return exp.Count(this=trees.case(test, trees.number(1)))

    def min_max(self, function: str, value: Expr, column: Column) -> Expr:
        """MIN or MAX. The MAX of numbers that include NaN is NaN."""
        extreme = trees.call(function, value)
        if function == "MIN" or self.nan_sorts_highest or column.kind not in self.nan_kinds:
            return extreme
        has_nan = trees.compare(self.count_if(self.is_nan(value, column)), ">", trees.number(0))
        return trees.case(has_nan, self.literal(math.nan), extreme)

    def mean(self, value: Expr, column: Column) -> Expr:
        return trees.call("AVG", self._cast_for_full_digits(value, column))

    def stdev(self, value: Expr, column: Column) -> Expr:
        """Of a sample, so NULL for one value."""
        return trees.call("STDDEV_SAMP", self._cast_for_full_digits(value, column))

    def _cast_for_full_digits(self, value: Expr, column: Column) -> Expr:
        return self.summable(value, column) if self.exact_averages else self.cast(value, Kind.FLOAT)

    def discrete_quantiles(self, value: Expr, column: Column, fractions: Sequence[float]) -> list[Expr]:
        """`quantiles` that are values of the column itself."""
        return self.quantiles(value, fractions)

    # Checksums, by which rows are compared with another database's. An engine that has none streams every row.

    def md5_number(self, text: Expr) -> Expr | None:
        """The first 16 hex digits of the MD5 of a text's UTF-8, as an integer with or without a sign.

        Its SUM must be exact, or wrap around at 64 bits.
        """
        return None

    def sha256_number(self, text: Expr) -> Expr | None:
        """The same of its SHA-256, for when the other database has no MD5."""
        return None

    def exact_text(self, value: Expr, column: Column) -> Expr | None:
        """A value as text that no other value of its type has. None if the engine has no such text.

        To agree with other engines: a number has no needless zeros, as in `-1.5` and `20`; a date is `2024-01-31`; and
        a timestamp, which has no zone here, must be `2024-01-31 06:00:00` with a fraction such as `.25` if it has one.
        """
        return None

    def fetchable(self, value: Expr, column: Column) -> Expr:
        """An equal value, in a form that the driver reads as the engine means it, and whose text is plain."""
        return value

    def scaled_text(self, number: Expr, column: Column) -> Expr:
        """An integer, or a decimal with all the places of its scale, as in `1.50`."""
        return self.cast(number, Kind.TEXT)

    def join_texts(self, texts: Sequence[Expr], separator: str) -> Expr:
        """Texts that are not NULL, with the separator between them."""
        if len(texts) > 90:  # a function takes only so many arguments
            return self.join_texts([self.join_texts(texts[:90], separator), *texts[90:]], separator)
        return trees.call("CONCAT_WS", trees.text(separator), *texts) if texts[1:] else texts[0]

    # Other functions

    def is_whole(self, number: Expr) -> Expr:
        return trees.compare(number, "=", trees.call("FLOOR", number))

    def is_multiple(self, number: Expr, column: Column, step: Decimal) -> Expr:
        """A float is first rounded to 9 decimal places."""
        exact = trees.cast(number, "DECIMAL(38, 9)") if column.kind is Kind.FLOAT else number
        return trees.compare(exp.Mod(this=trees.wrap(exact), expression=self.literal(step)), "=", trees.number(0))

    def random(self) -> Expr:
        """Another number from 0 to 1 on each row."""
        return exp.Rand()

    def length(self, text: Expr) -> Expr:
        """In code points."""
        return trees.call(self.length_function, text)

    def matches(self, text: Expr, pattern: str) -> Expr:
        """Whether a regex in Python's syntax is found anywhere in the text."""
        return self.search(text, self.literal(translate(pattern, self.regex)))

    def like(self, text: Expr, pattern: str, escape: str) -> Expr:
        """Whether the whole of a comparable text fits a LIKE pattern, in the same letter case."""
        written, declared = portable_like(pattern, escape)
        test = exp.Like(this=trees.wrap(text), expression=self.literal(written))
        return test if declared is None else exp.Escape(this=test, expression=self.literal(declared))

    def is_date(self, text: Expr) -> Expr | None:
        """Whether a text that is not NULL is a real day, as YYYY-MM-DD. None if a regex is as fast."""
        return None

    def is_json(self, text: Expr) -> Expr:
        """Whether Python's `json` would read the text. NULL for NULL, and never an error."""
        raise Unsupported(f"testing for JSON is unsupported on {self.name}")


def percentile(fraction: Expr, value: Expr, *, interpolated: bool) -> Expr:
    """Standard SQL's quantile, for an engine that has it."""
    function = trees.call("PERCENTILE_CONT" if interpolated else "PERCENTILE_DISC", fraction)
    return exp.WithinGroup(
        this=function, expression=exp.Order(expressions=[exp.Ordered(this=value, nulls_first=False)])
    )


def _unequal_to_itself(number: Expr) -> Expr:
    """Under IEEE 754, only NaN is."""
    return trees.compare(number, "<>", number)
