"""The common generic tests of dbt, dbt_utils and dbt_expectations, as checks of the catalogue.

Each function takes the test's own arguments. One that cannot give dbt's answer raises NeedsCompiledCode.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from insitu.checks import make_check
from insitu.formats.dbt.arguments import (
    Context,
    NeedsCompiledCode,
    listed_values,
    quoted_value,
    unquoted_value,
    without_or,
)
from insitu.model import Check
from insitu.model.grading import Unit


class Translation(NamedTuple):
    check: Callable[..., Check]
    unit: Unit  # what dbt counts
    value_name: str | None  # what its query calls a failing value


TESTS: dict[str, Translation] = {}


def _translates(
    name: str, unit: Unit = "rows", value_name: str | None = None
) -> Callable[[Callable[..., Check]], None]:
    return lambda function: TESTS.update({name: Translation(function, unit, value_name)})


@_translates("dbt.not_null")
def _not_null(c: Context, column_name: str) -> Check:
    return make_check("not_null", column=c.column(column_name))


@_translates("dbt.unique", "values", "unique_field")
def _unique(c: Context, column_name: str) -> Check:
    return make_check("sql_unique", columns=[c.column(column_name)])


@_translates("dbt.accepted_values", "values", "value_field")
def _accepted_values(c: Context, column_name: str, values: Any, quote: bool = True) -> Check:
    return make_check("sql_in", column=c.column(column_name), values=listed_values(values, quote))


@_translates("dbt.relationships")
def _relationships(c: Context, column_name: str, to: str, field: str) -> Check:
    parent = {"to": c.table(to), "key": c.column(field), "description": f"{column_name} is in {field} of {to}"}
    return make_check("sql_references", column=c.column(column_name), **parent)


@_translates("dbt_utils.unique_combination_of_columns", "values")
def _unique_combination(c: Context, combination_of_columns: Any, quote_columns: bool = False) -> Check:
    return make_check("sql_unique", columns=c.columns(combination_of_columns, quote_columns), ignore="never")


@_translates("dbt_utils.at_least_one", "groups")
def _at_least_one(c: Context, column_name: str, group_by_columns: Any = None) -> Check:
    groups = c.columns(group_by_columns)
    return make_check("group_metric", of="value_count", column=c.column(column_name), group_by=groups, min=1)


@_translates("dbt_utils.expression_is_true")
def _expression_is_true(c: Context, expression: str, column_name: str | None = None) -> Check:
    return make_check("expect", condition=f"{column_name or ''} {expression}".strip(), nulls="skip")


@_translates("dbt_utils.accepted_range")
def _accepted_range(
    c: Context, column_name: str, min_value: Any = None, max_value: Any = None, inclusive: bool = True
) -> Check:
    if min_value is None and max_value is None:
        raise NeedsCompiledCode("it has no bounds")
    bounds = {
        "min": unquoted_value(min_value),
        "max": unquoted_value(max_value),
        "strict_min": not inclusive,
        "strict_max": not inclusive,
    }
    return make_check("sql_between", column=c.column(column_name), **bounds)


@_translates("dbt_utils.mutually_exclusive_ranges")
def _mutually_exclusive_ranges(
    c: Context,
    lower_bound_column: str,
    upper_bound_column: str,
    partition_by: str | None = None,
    gaps: str = "allowed",
    zero_length_range_allowed: bool = False,
) -> Check:
    return make_check(
        "no_overlaps",
        start=c.column(lower_bound_column),
        end=c.column(upper_bound_column),
        group_by=c.columns([partition_by] if partition_by else None),
        gaps="forbidden" if gaps == "not_allowed" else gaps,
        allow_zero_length=bool(zero_length_range_allowed),
    )


@_translates("dbt_utils.not_null_proportion", "groups")
def _not_null_proportion(
    c: Context, column_name: str, at_least: Any, at_most: Any = 1, group_by_columns: Any = None
) -> Check:
    on = {"column": c.column(column_name), "group_by": c.columns(group_by_columns)}
    return make_check(
        "group_metric", of="not_null_rate", min=unquoted_value(at_least), max=unquoted_value(at_most), **on
    )


@_translates("dbt_utils.not_empty_string")
def _not_empty_string(c: Context, column_name: str, trim_whitespace: bool = True) -> Check:
    return make_check("not_blank", column=c.column(column_name), trim=trim_whitespace is True)


@_translates("dbt_utils.sequential_values")
def _sequential_values(
    c: Context, column_name: str, interval: Any = 1, datepart: str | None = None, group_by_columns: Any = None
) -> Check:
    if not isinstance(interval, int | float):
        raise NeedsCompiledCode("its interval is not a number")
    on = {"column": c.column(column_name), "group_by": c.columns(group_by_columns)}
    return make_check("sequential", step=interval, unit=datepart and datepart.lower(), **on)


@_translates("dbt_expectations.expect_column_values_to_match_regex")
def _match_regex(
    c: Context, column_name: str, regex: str, row_condition: str | None = None, is_raw: bool = False, flags: str = ""
) -> Check:
    prefix = dict(c.adapter.regex_flags).get(flags)
    if c.adapter.regex_nulls is None or prefix is None:
        raise NeedsCompiledCode("its regex search depends on the adapter")
    pattern = f"{prefix}{regex}" if is_raw and "'" not in regex else quoted_value(f"{prefix}{regex}")
    options = {"nulls": c.adapter.regex_nulls, "where": row_condition or None}
    return make_check("sql_matches", column=c.column(column_name), regex=pattern, padded=False, **options)


@_translates("dbt_expectations.expect_table_row_count_to_be_between", "groups")
def _row_count_between(
    c: Context,
    min_value: Any = None,
    max_value: Any = None,
    group_by: Any = None,
    row_condition: str | None = None,
    strictly: bool = False,
) -> Check:
    bounds = {
        "min": unquoted_value(min_value),
        "max": unquoted_value(max_value),
        "strict_min": strictly,
        "strict_max": strictly,
    }
    return make_check(
        "group_metric", of="row_count", group_by=c.columns(group_by), where=row_condition or None, **bounds
    )


@_translates("dbt_expectations.expect_compound_columns_to_be_unique", "values")
def _compound_columns_unique(
    c: Context,
    column_list: Any,
    quote_columns: bool = False,
    ignore_row_if: str = "all_values_are_missing",
    row_condition: str | None = None,
) -> Check:
    ignore = {"all_values_are_missing": "all_missing", "any_value_is_missing": "any_missing"}.get(ignore_row_if)
    columns = c.columns(column_list, quote_columns)
    return make_check("sql_unique", columns=columns, ignore=ignore, where=without_or(row_condition))


@_translates("dbt_expectations.expect_row_values_to_have_recent_data", "groups")
def _recent_data(c: Context, column_name: str, datepart: str, interval: int, row_condition: str | None = None) -> Check:
    period = {"within": interval, "unit": datepart.lower(), "timezone": c.time_zone()}
    return make_check("has_recent", column=c.column(column_name), where=without_or(row_condition), **period)


@_translates("dbt_expectations.expect_table_row_count_to_equal_other_table", "groups")
def _row_count_equal(
    c: Context,
    compare_model: str,
    factor: float = 1,
    row_condition: str | None = None,
    compare_row_condition: str | None = None,
) -> Check:
    other = {"other": c.table(compare_model), "other_where": compare_row_condition or row_condition or None}
    return make_check("row_count_equal", factor=factor, where=row_condition or None, **other)


@_translates("dbt_expectations.expect_column_values_to_not_be_null")
def _not_be_null(c: Context, column_name: str, row_condition: str | None = None) -> Check:
    return make_check("not_null", column=c.column(column_name), where=row_condition or None)


@_translates("dbt_expectations.expect_column_values_to_be_in_set")
def _be_in_set(
    c: Context, column_name: str, value_set: Any, quote_values: bool = True, row_condition: str | None = None
) -> Check:
    values = listed_values(value_set, quote_values)
    if any(isinstance(value, float) for value in values):  # on a real column, IN would find some that its join does not
        raise NeedsCompiledCode("one of its values has a fraction")
    options = {"as_text": bool(quote_values), "nulls": "fail", "where": row_condition or None}
    return make_check("sql_in", column=c.column(column_name), values=values, **options)


@_translates("dbt_expectations.expect_column_most_common_value_to_be_in_set", "groups")
def _most_common_value(
    c: Context,
    column_name: str,
    value_set: Any,
    top_n: int,
    quote_values: bool = True,
    data_type: str = "decimal",
    row_condition: str | None = None,
) -> Check:
    ranking = {
        "values": listed_values(value_set, quote_values),
        "rank": top_n,
        "cast": None if quote_values else data_type,
    }
    return make_check("commonest", column=c.column(column_name), where=row_condition or None, **ranking)
