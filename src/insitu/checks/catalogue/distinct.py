"""Checks of a column's distinct values. They are grouped in the database, and only a bounded list comes back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from sqlglot import exp

from insitu.bind.field import Field
from insitu.bind.values import as_typed, coerce, is_nan
from insitu.checks.catalogue.bounds import to_exact
from insitu.checks.catalogue.metrics import column_metric
from insitu.checks.definition import Subject, Values, check
from insitu.checks.rule import Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import CheckError, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.trees import Expr

MAX_LISTED = 20
MAX_TIES = 1_000

VALUE, COUNT, LISTED = (trees.column(name) for name in ("__value", "__count", "__listed"))


def _distinct_and_non_null_counts(t: Scope, x: Field) -> MeasureCoroutine[tuple[int, int]]:
    ((groups, rows),) = yield [t.groups([x.as_key()], (0, 0), trees.not_(x.is_null))]  # every group is outside (0, 0)
    return groups, rows


@column_metric("distinct_count", "the number of distinct values of {column}", possible=(0, math.inf))
def distinct_count(t: Scope, x: Field) -> MeasureCoroutine[int]:
    """The number of distinct values, NULL aside, is within bounds."""
    return (yield from _distinct_and_non_null_counts(t, x))[0]


@column_metric("distinct_rate", "the share of distinct values in {column}", possible=(0, 1))
def distinct_rate(t: Scope, x: Field) -> MeasureCoroutine[Fraction]:
    """Distinct values as a share of the rows that have a value, or 0 if none has, is within bounds."""
    distinct, rows = yield from _distinct_and_non_null_counts(t, x)
    return Fraction(distinct, rows or 1)


@dataclass(frozen=True)
class ValueCounts:
    """A subquery of each distinct VALUE, its COUNT of rows, and whether it is LISTED (1 or 0)."""

    source: Expr
    value: Field

    @classmethod
    def of(cls, t: Scope, x: Field, listed: Sequence[Any], where: Expr | None = None) -> "ValueCounts":
        columns = [trees.alias(x.value, VALUE.name), trees.alias(trees.count_rows(), COUNT.name)]
        groups = t.select(columns, where=trees.both(trees.not_(x.is_null), where), group=[x.value])
        value = Field(x.column, VALUE, VALUE, exp.false(), t.dialect)
        flag = trees.alias(trees.case(value.is_in(listed), trees.number(1), trees.number(0)), LISTED.name)
        return cls(trees.subquery(trees.select([VALUE, COUNT, flag], trees.subquery(groups, "groups")), "tally"), value)


def comparison_key(value: Any, x: Field) -> Any:
    """Equal for a suite's value and a cell that the database calls equal."""
    if x.kind in (Kind.INTERVAL, Kind.OTHER):
        raise Unsupported(f"listing the values of {x.name}, which is {x.column.type}, is unsupported")
    typed = as_typed(coerce(value, x.column), x.column)
    return "NaN" if is_nan(typed) else to_exact(typed)


def _describe_distinct_values(allowed: Any, required: Any, **_: Any) -> str:
    if allowed == required:
        return "the values of {column} are exactly {allowed}"
    if allowed is None:
        return "the values of {column} include {required}"
    return "the values of {column} are among {allowed}" + ("" if required is None else " and include {required}")


@check("distinct_values", _describe_distinct_values)
def distinct_values(
    t: Scope, column: Subject, allowed: Values | None = None, required: Values | None = None
) -> MeasureCoroutine[Verdict]:
    """The column has no value outside `allowed`, and every value in `required`. Give both for an exact set."""
    if not allowed and required is None:
        raise CheckError("give at least one allowed value, or the required ones")
    t.refuse_vacuous(allowed is None and not required, "it requires no value")
    x = t.field(column).matching([*(allowed or ()), *(required or ())], strict=True)
    wanted = {None if value is None else comparison_key(value, x): value for value in required or ()}
    if allowed is None:
        counted = ValueCounts.of(t, x, required or (), x.is_in(required or ()))
    else:
        counted = ValueCounts.of(t, x, allowed, trees.not_(x.is_in(allowed)) if required is None else None)
    # The required values come first, then those that are not allowed. A filter would be pushed down to every row.
    needed = [trees.descending(counted.value.is_in(required))] if required else []
    unlisted = trees.compare(LISTED, "=", trees.number(0))
    query = trees.select(
        [VALUE, LISTED, trees.over(exp.Count(this=trees.case(unlisted, trees.number(1))))],
        counted.source,
        order=[*needed, LISTED, counted.value.sortable],
        limit=len(wanted) + MAX_LISTED,
    )
    (rows,) = yield [t.listing(query, f"the distinct values of {x.name}")]
    found: dict[str, tuple[int, list[Any]]] = {}
    if allowed is not None:
        found["unexpected"] = rows[0][2] if rows else 0, [as_typed(row[0], x.column) for row in rows if not row[1]]
    if required is not None:
        present = {comparison_key(row[0], x) for row in rows} if required else set()
        absent = [value for key, value in wanted.items() if key not in present]
        found["missing"] = len(absent), absent
    details: dict[str, Any] = {f"{side}_count": count for side, (count, _) in found.items()}
    if t.result_format.partial_unexpected_count:
        details |= {f"partial_{side}_list": values[:MAX_LISTED] for side, (_, values) in found.items()}
    metrics = {f"{side}_value_count": count for side, (count, _) in found.items()}
    return Verdict(not any(metrics.values()), None, metrics, details)


@check("mode", "the commonest value of {column} is in {values}")
def mode(t: Scope, column: Subject, values: Values, ties_okay: bool = False) -> MeasureCoroutine[Verdict]:
    """The commonest value is one of these. A tie fails unless `ties_okay`, when one of the tied is enough."""
    x = t.field(column).matching(values, strict=True)
    counted = ValueCounts.of(t, x, values)
    order = [trees.descending(COUNT), trees.descending(LISTED), counted.value.sortable]
    query = trees.select([VALUE, COUNT, LISTED], counted.source, order=order, limit=MAX_TIES + 1)
    (rows,) = yield [t.listing(query, f"the commonest values of {x.name}")]
    tied = [as_typed(value, x.column) for value, count, _ in rows if count == rows[0][1]]
    cut = (f"more than {MAX_TIES:,} values tie, and the list is cut there",) if len(tied) > MAX_TIES else ()
    success = bool(rows and rows[0][2]) and (ties_okay or len(tied) == 1)
    return Verdict(success, tied[:MAX_TIES], {"mode_row_count": rows[0][1] if rows else 0}, diagnostics=cut)
