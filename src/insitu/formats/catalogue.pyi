# Generated from the catalogue by scripts/generate.py.
# ruff: noqa
# fmt: off
from typing import Any

from insitu.model import Check

class ColumnChecks:
    def between(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """Each value is within bounds, inclusive unless strict. A bound may be another column. NaN fails."""
    def greater_than(self, value: Any, **options: Any) -> Check:
        """Each value is above a value or another column."""
    def at_least(self, value: Any, **options: Any) -> Check:
        """Each value is at or above a value or another column."""
    def less_than(self, value: Any, **options: Any) -> Check:
        """Each value is below a value or another column."""
    def at_most(self, value: Any, **options: Any) -> Check:
        """Each value is at or below a value or another column."""
    def equals(self, value: Any, **options: Any) -> Check:
        """Each value equals a value or another column."""
    def not_equals(self, value: Any, **options: Any) -> Check:
        """Each value differs from a value or another column."""
    def in_(self, values: Any, *more: Any, **options: Any) -> Check:
        """Each value is one of these."""
    def not_in(self, values: Any, *more: Any, **options: Any) -> Check:
        """No value is one of these."""
    def not_null(self, **options: Any) -> Check:
        """Every row has a value."""
    def null(self, **options: Any) -> Check:
        """No row has a value."""
    def complete(self, **options: Any) -> Check:
        """Every row has a value in each of these columns; by default, in all of the table's."""
    def null_rate(self, max_rate: Any, **options: Any) -> Check:
        """The share of rows with no value is at most this. It is 0 when there are no rows."""
    def unique(self, ignore: Any = ..., **options: Any) -> Check:
        """No value, or combination of values, repeats. Every copy fails. In rows that are kept, NULLs are equal."""
    def min(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The smallest value is within bounds."""
    def max(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The largest value is within bounds."""
    def sum(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The total is within bounds."""
    def mean(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The average is within bounds. It is exact for integers and decimals."""
    def freshness(self, max_age: Any, timezone: Any = ..., **options: Any) -> Check:
        """The latest value is no older than `max_age`, such as `90m` or `1d 6h`. `timezone` is a zoneless column's."""
    def references(self, to: Any, key: Any = ..., **options: Any) -> Check:
        """Each value is in another table: `to` is `table.column`, or a table or query whose columns are `key`."""
    def matches(self, pattern: Any, **options: Any) -> Check:
        """A regular expression, in Python's syntax, is found in each value. Anchor it with `^` and `$`."""
    def length(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The number of characters in each value is within bounds."""

def between(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """Each value is within bounds, inclusive unless strict. A bound may be another column. NaN fails."""
def greater_than(column: Any, value: Any, **options: Any) -> Check:
    """Each value is above a value or another column."""
def at_least(column: Any, value: Any, **options: Any) -> Check:
    """Each value is at or above a value or another column."""
def less_than(column: Any, value: Any, **options: Any) -> Check:
    """Each value is below a value or another column."""
def at_most(column: Any, value: Any, **options: Any) -> Check:
    """Each value is at or below a value or another column."""
def equals(column: Any, value: Any, **options: Any) -> Check:
    """Each value equals a value or another column."""
def not_equals(column: Any, value: Any, **options: Any) -> Check:
    """Each value differs from a value or another column."""
def in_(column: Any, values: Any, **options: Any) -> Check:
    """Each value is one of these."""
def not_in(column: Any, values: Any, **options: Any) -> Check:
    """No value is one of these."""
def not_null(column: Any, **options: Any) -> Check:
    """Every row has a value."""
def null(column: Any, **options: Any) -> Check:
    """No row has a value."""
def complete(columns: Any = ..., *more: Any, **options: Any) -> Check:
    """Every row has a value in each of these columns; by default, in all of the table's."""
def null_rate(column: Any, max_rate: Any, **options: Any) -> Check:
    """The share of rows with no value is at most this. It is 0 when there are no rows."""
def unique(columns: Any, *more: Any, ignore: Any = ..., **options: Any) -> Check:
    """No value, or combination of values, repeats. Every copy fails. In rows that are kept, NULLs are equal."""
def group_row_count(group_by: Any, *more: Any, min: Any = ..., max: Any = ..., **options: Any) -> Check:
    """Every group has this many rows. All rows of a group that does not, fail. NULL is a group."""
def all(tests: Any, *more: Any, **options: Any) -> Check:
    """A row fails when one of these checks or conditions is false."""
def any(tests: Any, *more: Any, **options: Any) -> Check:
    """A row fails when all of these checks or conditions are false."""
def when(condition: Any, then: Any, **options: Any) -> Check:
    """A row fails when the condition is true and `then` is false. Other rows count as missing."""
def row_count(min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The number of rows is within bounds."""
def min(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The smallest value is within bounds."""
def max(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The largest value is within bounds."""
def sum(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The total is within bounds."""
def mean(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The average is within bounds. It is exact for integers and decimals."""
def metric(aggregate: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """An aggregate of your own, in SQL or as an Ibis function of the table, is within bounds."""
def freshness(column: Any, max_age: Any, timezone: Any = ..., **options: Any) -> Check:
    """The latest value is no older than `max_age`, such as `90m` or `1d 6h`. `timezone` is a zoneless column's."""
def references(columns: Any, *more: Any, to: Any, key: Any = ..., **options: Any) -> Check:
    """Each value is in another table: `to` is `table.column`, or a table or query whose columns are `key`."""
def row_count_equal(other: Any = ..., source: Any = ..., **options: Any) -> Check:
    """The number of rows equals that of the whole of another table or query, here or in one of the run's `sources`."""
def reconcile(other: Any, key: Any = ..., compare: Any = ..., **options: Any) -> Check:
    """No row is missing, extra or changed against another table, matched by `key` (by default the run's)."""
def matches(column: Any, pattern: Any, **options: Any) -> Check:
    """A regular expression, in Python's syntax, is found in each value. Anchor it with `^` and `$`."""
def length(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The number of characters in each value is within bounds."""
