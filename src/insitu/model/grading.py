"""How another tool counts a check's failures, and the counts at which it warns or fails."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

# rows: the failing rows. values: the distinct values in them. surplus: the copies of a key after its first.
# groups: the failing groups, where the whole table is one. observed: the value that a metric check observed.
Unit: TypeAlias = Literal["rows", "values", "surplus", "groups", "observed"]

FAILURES = "failure_count"  # the metric that holds the count


@dataclass(frozen=True)
class Grading:
    """Decides a check's status in place of `mostly`. Its failing rows, and the query for them, stay as they are.

    A condition is comparisons joined by `and` or `or`, such as `< 1 or > 5`, or any SQL that can follow a number.
    """

    unit: Unit = "rows"
    error_if: str | None = None  # the check fails with its own severity
    warn_if: str | None = None  # the check fails as a warning
    percent_of: str | None = None  # "rows", "values" (the rows that are not missing), or a query that gives a number
    limit: int | None = None  # counting stops here
    aggregate: str | None = None  # SQL over the failures, in place of counting them
    value_name: str | None = None  # what `aggregate` calls a failing value. Its number of rows is `n_records`
    warnings_fail: bool = False  # `warn_if` fails the check as `error_if` does
    needs_data: bool = False  # a metric that failed for having no value is an error, whatever the conditions
