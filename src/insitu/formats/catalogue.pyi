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
    def same_as(self, value: Any, **options: Any) -> Check:
        """Each value equals a value or another column. Null equals null, and nothing else."""
    def differs_from(self, value: Any, **options: Any) -> Check:
        """Each value differs from a value or another column. Null differs from everything but null."""
    def in_(self, values: Any, *more: Any, **options: Any) -> Check:
        """Each value is one of these."""
    def not_in(self, values: Any, *more: Any, **options: Any) -> Check:
        """No value is one of these."""
    def multiple_of(self, step: Any, **options: Any) -> Check:
        """Each value is a whole number of steps. A float is first rounded to 9 decimal places."""
    def data_type(self, type: Any, **options: Any) -> Check:
        """Each value is of this type, however it is stored: `3.0` and the text `3` are integers, and `3.5` is not."""
    def min(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The smallest value is within bounds."""
    def max(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The largest value is within bounds."""
    def sum(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The total is within bounds."""
    def mean(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The average is within bounds. It is exact for integers and decimals."""
    def distinct_count(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The number of distinct values, NULL aside, is within bounds."""
    def distinct_rate(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """Distinct values as a share of the rows that have a value, or 0 if none has, is within bounds."""
    def distinct_values(self, allowed: Any = ..., *more: Any, required: Any = ..., **options: Any) -> Check:
        """The column has no value outside `allowed`, and every value in `required`. Give both for an exact set."""
    def mode(self, values: Any, *more: Any, ties_okay: Any = ..., **options: Any) -> Check:
        """The commonest value is one of these. A tie fails unless `ties_okay`, when one of the tied is enough."""
    def median(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The middle value, or the exact mean of the two middle ones, is within bounds."""
    def quantiles(self, at: Any, *more: Any, ranges: Any, **options: Any) -> Check:
        """Each quantile in `at` is within its range: `at: [0.5, 0.9], ranges: [[10, 20], [50, 80]]`."""
    def stdev(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The sample standard deviation is within bounds. One value has none."""
    def z_score(self, threshold: Any, double_sided: Any = ..., **options: Any) -> Check:
        """Each value is less than `threshold` sample standard deviations from the mean."""
    def no_outliers(self, method: Any = ..., multiplier: Any = ..., **options: Any) -> Check:
        """Each value is within `multiplier` interquartile ranges of the quartiles, or standard deviations of the mean."""
    def kl_divergence(self, partition: Any = ..., threshold: Any = ..., tail_weight_holdout: Any = ..., internal_weight_holdout: Any = ..., bucketize_data: Any = ..., **options: Any) -> Check:
        """The relative entropy from `partition` is at most `threshold`. With no partition, this only describes the column."""
    def not_null(self, **options: Any) -> Check:
        """Every row has a value."""
    def null(self, **options: Any) -> Check:
        """No row has a value."""
    def complete(self, **options: Any) -> Check:
        """Every row has a value in each of these columns; by default, in all of the table's."""
    def null_rate(self, max_rate: Any = ..., **options: Any) -> Check:
        """The share of rows with no value is at most `max_rate`, such as 0.05. An empty table has the rate 0."""
    def not_null_rate(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The share of rows that have a value, or 0 if there are no rows, is within bounds."""
    def references(self, to: Any, key: Any = ..., **options: Any) -> Check:
        """Each value is in another table, as in `references: customers.id`."""
    def exists(self, position: Any = ..., **options: Any) -> Check:
        """The table has this column, at `position` (from 0) if that is given."""
    def type(self, of: Any, *more: Any, portable: Any = ..., **options: Any) -> Check:
        """The declared type is this one, or one of a list. Give a general type, or the engine's own name in full."""
    def sql_in(self, values: Any, *more: Any, as_text: Any = ..., **options: Any) -> Check:
        """Each value is one of these, by the engine's own `IN`. `{column: SQL}` stands for a column or an expression."""
    def sql_between(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """Each value is within bounds, by the engine's own order of text and NaN."""
    def sql_matches(self, regex: Any, padded: Any = ..., **options: Any) -> Check:
        """A regular expression in the engine's own syntax is found in each value."""
    def sql_unique(self, ignore: Any = ..., **options: Any) -> Check:
        """No value, or combination of values, repeats by the engine's own `GROUP BY`, which may ignore letter case."""
    def sql_references(self, to: Any, key: Any, **options: Any) -> Check:
        """Each value is in the column `key` of another table or query, by the engine's own `=`."""
    def sql_type(self, of: Any, **options: Any) -> Check:
        """The declared type is this one of the engine's, by any of its names. `varchar` fits `varchar(20)`."""
    def unique(self, ignore: Any = ..., **options: Any) -> Check:
        """No value, or combination of values, repeats. Every copy fails."""
    def group_metric(self, of: Any, group_by: Any = ..., min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """In each group, or else in the whole table, a count or a share is within bounds. A share of no rows passes."""
    def commonest(self, values: Any, *more: Any, rank: Any = ..., cast: Any = ..., **options: Any) -> Check:
        """The value at this rank by frequency is one of these, once all are cast to the engine's type `cast`."""
    def exceeds(self, or_equal: Any = ..., ignore: Any = ..., **options: Any) -> Check:
        """Each column is greater than the next. A row fails if only some of the columns are NULL, or one is NaN."""
    def all_equal(self, ignore: Any = ..., nulls_equal: Any = ..., **options: Any) -> Check:
        """The columns hold the same value in each row."""
    def all_different(self, ignore: Any = ..., **options: Any) -> Check:
        """No two of the columns hold the same value in a row. Two NULLs are a repeat."""
    def row_sum(self, total: Any, ignore: Any = ..., **options: Any) -> Check:
        """The columns add up to a value, or to another column, exactly. A row fails if only some of them are NULL."""
    def combination_in(self, values: Any, *more: Any, ignore: Any = ..., **options: Any) -> Check:
        """The columns' values, as a list, are one of these lists. NULL matches only a null in the list."""
    def freshness(self, max_age: Any, timezone: Any = ..., **options: Any) -> Check:
        """The latest value is no older than `max_age`, such as `90m` or `1d 6h`. `timezone` is a zoneless column's."""
    def age(self, min: Any = ..., max: Any = ..., unit: Any = ..., query: Any = ..., **options: Any) -> Check:
        """The time since a column's latest value, or since the time that `query` returns, is within bounds."""
    def has_recent(self, within: Any, unit: Any = ..., timezone: Any = ..., **options: Any) -> Check:
        """Some value, cast to a timestamp, is in the period that ends at the time now in `timezone`."""
    def increasing(self, strictly: Any = ..., order_by: Any = ..., **options: Any) -> Check:
        """No value is below the one before it, in the order of `order_by` and then the key. NULLs are ignored."""
    def decreasing(self, strictly: Any = ..., order_by: Any = ..., **options: Any) -> Check:
        """No value is above the one before it, in the same order as for `increasing`. NULLs are ignored."""
    def sequential(self, step: Any = ..., unit: Any = ..., group_by: Any = ..., **options: Any) -> Check:
        """Sorted within each group, each value is `step` above the one before. A date or time needs a `unit`."""
    def matches(self, pattern: Any, *more: Any, match_on: Any = ..., **options: Any) -> Check:
        """A regular expression in Python's syntax, or any or all of a list, is found in each value. Anchor it with `^$`."""
    def not_matches(self, pattern: Any, *more: Any, **options: Any) -> Check:
        """A regular expression, or each of a list, is found in no value."""
    def like(self, pattern: Any, *more: Any, match_on: Any = ..., escape: Any = ..., **options: Any) -> Check:
        """Each value fits a LIKE pattern, or any or all of a list: `%` is any text and `_` is one character."""
    def not_like(self, pattern: Any, *more: Any, escape: Any = ..., **options: Any) -> Check:
        """No value fits a LIKE pattern, or any of a list."""
    def format(self, of: Any, **options: Any) -> Check:
        """Each value is an `email`, `uuid`, `url`, `ip`, `ipv4`, `ipv6`, or an ISO 8601 `date`, `time` or `timestamp`."""
    def strftime(self, pattern: Any, **options: Any) -> Check:
        """Each value is a real date or time in a strftime format, such as `%d/%m/%Y`. Names are English."""
    def json(self, **options: Any) -> Check:
        """Each value is JSON, or text that Python's `json` can read."""
    def length(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The number of characters in each value is within bounds."""
    def not_blank(self, trim: Any = ..., **options: Any) -> Check:
        """No value is empty text, once the engine's `TRIM` has removed its spaces."""
    def min_length(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The number of characters in the shortest value is within bounds."""
    def max_length(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The number of characters in the longest value is within bounds."""
    def mean_length(self, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
        """The average number of characters in a value is within bounds."""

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
def same_as(column: Any, value: Any, **options: Any) -> Check:
    """Each value equals a value or another column. Null equals null, and nothing else."""
def differs_from(column: Any, value: Any, **options: Any) -> Check:
    """Each value differs from a value or another column. Null differs from everything but null."""
def in_(column: Any, values: Any, **options: Any) -> Check:
    """Each value is one of these."""
def not_in(column: Any, values: Any, **options: Any) -> Check:
    """No value is one of these."""
def multiple_of(column: Any, step: Any, **options: Any) -> Check:
    """Each value is a whole number of steps. A float is first rounded to 9 decimal places."""
def data_type(column: Any, type: Any, **options: Any) -> Check:
    """Each value is of this type, however it is stored: `3.0` and the text `3` are integers, and `3.5` is not."""
def row_count(min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The number of rows is within bounds. With none, it only records the number."""
def min(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The smallest value is within bounds."""
def max(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The largest value is within bounds."""
def sum(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The total is within bounds."""
def mean(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The average is within bounds. It is exact for integers and decimals."""
def metric(aggregate: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """An aggregate of your own, in SQL or as an Ibis function of the table, is within bounds, or is true."""
def distinct_count(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The number of distinct values, NULL aside, is within bounds."""
def distinct_rate(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """Distinct values as a share of the rows that have a value, or 0 if none has, is within bounds."""
def distinct_values(column: Any, allowed: Any = ..., required: Any = ..., **options: Any) -> Check:
    """The column has no value outside `allowed`, and every value in `required`. Give both for an exact set."""
def mode(column: Any, values: Any, ties_okay: Any = ..., **options: Any) -> Check:
    """The commonest value is one of these. A tie fails unless `ties_okay`, when one of the tied is enough."""
def median(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The middle value, or the exact mean of the two middle ones, is within bounds."""
def quantiles(column: Any, at: Any, ranges: Any, **options: Any) -> Check:
    """Each quantile in `at` is within its range: `at: [0.5, 0.9], ranges: [[10, 20], [50, 80]]`."""
def stdev(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The sample standard deviation is within bounds. One value has none."""
def z_score(column: Any, threshold: Any, double_sided: Any = ..., **options: Any) -> Check:
    """Each value is less than `threshold` sample standard deviations from the mean."""
def no_outliers(column: Any, method: Any = ..., multiplier: Any = ..., **options: Any) -> Check:
    """Each value is within `multiplier` interquartile ranges of the quartiles, or standard deviations of the mean."""
def kl_divergence(column: Any, partition: Any = ..., threshold: Any = ..., tail_weight_holdout: Any = ..., internal_weight_holdout: Any = ..., bucketize_data: Any = ..., **options: Any) -> Check:
    """The relative entropy from `partition` is at most `threshold`. With no partition, this only describes the column."""
def not_null(column: Any, **options: Any) -> Check:
    """Every row has a value."""
def null(column: Any, **options: Any) -> Check:
    """No row has a value."""
def complete(columns: Any = ..., *more: Any, **options: Any) -> Check:
    """Every row has a value in each of these columns; by default, in all of the table's."""
def null_rate(column: Any, max_rate: Any = ..., **options: Any) -> Check:
    """The share of rows with no value is at most `max_rate`, such as 0.05. An empty table has the rate 0."""
def not_null_rate(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The share of rows that have a value, or 0 if there are no rows, is within bounds."""
def references(columns: Any, *more: Any, to: Any, key: Any = ..., **options: Any) -> Check:
    """Each value is in another table, as in `references: customers.id`."""
def row_count_equal(other: Any = ..., source: Any = ..., other_where: Any = ..., factor: Any = ..., **options: Any) -> Check:
    """The number of rows equals that of the whole of another table or query, here or in one of the run's `sources`."""
def exists(column: Any, position: Any = ..., **options: Any) -> Check:
    """The table has this column, at `position` (from 0) if that is given."""
def type(column: Any, of: Any, portable: Any = ..., **options: Any) -> Check:
    """The declared type is this one, or one of a list. Give a general type, or the engine's own name in full."""
def column_count(min: Any = ..., max: Any = ..., **options: Any) -> Check:
    """The number of columns is within bounds."""
def schema(expected: Any = ..., *more: Any, ordered: Any = ..., allow_extra: Any = ..., forbidden: Any = ..., **options: Any) -> Check:
    """The table has the `expected` columns, which are names or a mapping of names to types, and none `forbidden`."""
def sql_in(column: Any, values: Any, as_text: Any = ..., **options: Any) -> Check:
    """Each value is one of these, by the engine's own `IN`. `{column: SQL}` stands for a column or an expression."""
def sql_between(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """Each value is within bounds, by the engine's own order of text and NaN."""
def sql_matches(column: Any, regex: Any, padded: Any = ..., **options: Any) -> Check:
    """A regular expression in the engine's own syntax is found in each value."""
def sql_unique(columns: Any, *more: Any, ignore: Any = ..., **options: Any) -> Check:
    """No value, or combination of values, repeats by the engine's own `GROUP BY`, which may ignore letter case."""
def sql_references(column: Any, to: Any, key: Any, **options: Any) -> Check:
    """Each value is in the column `key` of another table or query, by the engine's own `=`."""
def sql_type(column: Any, of: Any, **options: Any) -> Check:
    """The declared type is this one of the engine's, by any of its names. `varchar` fits `varchar(20)`."""
def sql_schema(expected: Any, optional: Any = ..., ordered: Any = ..., allow_extra: Any = ..., **options: Any) -> Check:
    """As `schema`, with types as for `sql_type`. An `optional` column may be absent."""
def unique(columns: Any, *more: Any, ignore: Any = ..., **options: Any) -> Check:
    """No value, or combination of values, repeats. Every copy fails."""
def group_row_count(group_by: Any, *more: Any, min: Any = ..., max: Any = ..., **options: Any) -> Check:
    """Every group has this many rows. All rows of a group that does not, fail. NULL is a group."""
def group_metric(of: Any, column: Any = ..., group_by: Any = ..., min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """In each group, or else in the whole table, a count or a share is within bounds. A share of no rows passes."""
def commonest(column: Any, values: Any, rank: Any = ..., cast: Any = ..., **options: Any) -> Check:
    """The value at this rank by frequency is one of these, once all are cast to the engine's type `cast`."""
def all(tests: Any, *more: Any, **options: Any) -> Check:
    """A row fails when one of these checks fails it, or one of these conditions is false."""
def any(tests: Any, *more: Any, **options: Any) -> Check:
    """A row fails when each of these checks fails it, and each of these conditions is false."""
def none(tests: Any, *more: Any, **options: Any) -> Check:
    """A row fails when one of these checks or conditions is true."""
def when(condition: Any, then: Any, **options: Any) -> Check:
    """A row fails when the condition is true and `then` is false. Other rows are skipped."""
def every_column(test: Any, **options: Any) -> Check:
    """A row fails when a check of one column is false of any of the table's columns."""
def exceeds(columns: Any, *more: Any, or_equal: Any = ..., ignore: Any = ..., **options: Any) -> Check:
    """Each column is greater than the next. A row fails if only some of the columns are NULL, or one is NaN."""
def all_equal(columns: Any, *more: Any, ignore: Any = ..., nulls_equal: Any = ..., **options: Any) -> Check:
    """The columns hold the same value in each row."""
def all_different(columns: Any, *more: Any, ignore: Any = ..., **options: Any) -> Check:
    """No two of the columns hold the same value in a row. Two NULLs are a repeat."""
def row_sum(columns: Any, *more: Any, total: Any, ignore: Any = ..., **options: Any) -> Check:
    """The columns add up to a value, or to another column, exactly. A row fails if only some of them are NULL."""
def combination_in(columns: Any, *more: Any, values: Any, ignore: Any = ..., **options: Any) -> Check:
    """The columns' values, as a list, are one of these lists. NULL matches only a null in the list."""
def freshness(column: Any, max_age: Any, timezone: Any = ..., **options: Any) -> Check:
    """The latest value is no older than `max_age`, such as `90m` or `1d 6h`. `timezone` is a zoneless column's."""
def age(column: Any = ..., min: Any = ..., max: Any = ..., unit: Any = ..., query: Any = ..., **options: Any) -> Check:
    """The time since a column's latest value, or since the time that `query` returns, is within bounds."""
def has_recent(column: Any, within: Any, unit: Any = ..., timezone: Any = ..., **options: Any) -> Check:
    """Some value, cast to a timestamp, is in the period that ends at the time now in `timezone`."""
def increasing(column: Any, strictly: Any = ..., order_by: Any = ..., **options: Any) -> Check:
    """No value is below the one before it, in the order of `order_by` and then the key. NULLs are ignored."""
def decreasing(column: Any, strictly: Any = ..., order_by: Any = ..., **options: Any) -> Check:
    """No value is above the one before it, in the same order as for `increasing`. NULLs are ignored."""
def no_overlaps(start: Any, end: Any, group_by: Any = ..., gaps: Any = ..., allow_zero_length: Any = ..., **options: Any) -> Check:
    """No two ranges from `start` to `end` overlap within a group, and each ends after it starts. A NULL bound fails."""
def sequential(column: Any, step: Any = ..., unit: Any = ..., group_by: Any = ..., **options: Any) -> Check:
    """Sorted within each group, each value is `step` above the one before. A date or time needs a `unit`."""
def no_rows(query: Any, **options: Any) -> Check:
    """A query returns no rows. Those it does return are the failing rows."""
def query_equals(query: Any, other: Any, source: Any = ..., **options: Any) -> Check:
    """Two queries return the same rows, each as many times, in any order. Column names are ignored."""
def query_value(query: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """A query returns one row, whose first column is a number within bounds. `{batch}` stands for the table's rows."""
def reconcile(other: Any = ..., key: Any = ..., compare: Any = ..., source: Any = ..., **options: Any) -> Check:
    """No row is missing, extra or changed against another table, matched by `key` (by default the run's)."""
def matches(column: Any, pattern: Any, match_on: Any = ..., **options: Any) -> Check:
    """A regular expression in Python's syntax, or any or all of a list, is found in each value. Anchor it with `^$`."""
def not_matches(column: Any, pattern: Any, **options: Any) -> Check:
    """A regular expression, or each of a list, is found in no value."""
def like(column: Any, pattern: Any, match_on: Any = ..., escape: Any = ..., **options: Any) -> Check:
    """Each value fits a LIKE pattern, or any or all of a list: `%` is any text and `_` is one character."""
def not_like(column: Any, pattern: Any, escape: Any = ..., **options: Any) -> Check:
    """No value fits a LIKE pattern, or any of a list."""
def format(column: Any, of: Any, **options: Any) -> Check:
    """Each value is an `email`, `uuid`, `url`, `ip`, `ipv4`, `ipv6`, or an ISO 8601 `date`, `time` or `timestamp`."""
def strftime(column: Any, pattern: Any, **options: Any) -> Check:
    """Each value is a real date or time in a strftime format, such as `%d/%m/%Y`. Names are English."""
def json(column: Any, **options: Any) -> Check:
    """Each value is JSON, or text that Python's `json` can read."""
def length(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The number of characters in each value is within bounds."""
def not_blank(column: Any, trim: Any = ..., **options: Any) -> Check:
    """No value is empty text, once the engine's `TRIM` has removed its spaces."""
def min_length(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The number of characters in the shortest value is within bounds."""
def max_length(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The number of characters in the longest value is within bounds."""
def mean_length(column: Any, min: Any = ..., max: Any = ..., strict_min: Any = ..., strict_max: Any = ..., **options: Any) -> Check:
    """The average number of characters in a value is within bounds."""
