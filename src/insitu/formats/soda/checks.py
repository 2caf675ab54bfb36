"""Each type of Soda check, as a check of the catalogue."""

from collections.abc import Callable
from typing import Any

from insitu.checks import make_check
from insitu.formats.imported import combined
from insitu.formats.place import at, mapping
from insitu.formats.soda.contract import Column, Contract, Format, Rule
from insitu.formats.soda.thresholds import level_of, with_threshold
from insitu.model import Check, Severity, SuiteError
from insitu.sql.names import join_name

_AGGREGATES = {"avg": "mean", "sum": "sum", "min": "min", "max": "max"}
_AGGREGATES |= {"avg_length": "mean_length", "min_length": "min_length", "max_length": "max_length"}


def table_name(dataset: str) -> str:
    """`source/database/schema/table`, without the name of the data source."""
    _, *parts = dataset.split("/")
    if not 1 <= len(parts) <= 3 or not all(parts):
        raise SuiteError(f"a dataset is source/database/schema/table, not {dataset!r}")
    return join_name(*parts, quoted=True)


def _required_column(rule: Rule) -> str:
    if rule.column is None:
        raise SuiteError("this check needs a column")
    return rule.column


def _list_and_format_tests(rule: Rule, values: list[Any] | None, format: Format | None) -> list[Check]:
    """The tests that a value is in a list, and that it fits a format."""
    tests = []
    if values is not None:
        tests.append(
            make_check("sql_in", column=_required_column(rule), values=[item for item in values if item is not None])
        )
    if format:
        tests.append(make_check("sql_matches", column=_required_column(rule), regex=format.regex))
    return tests


def _not_missing_test(rule: Rule) -> Check | None:
    """The test that a value is not missing, if more than NULL counts as missing."""
    markers = _list_and_format_tests(rule, rule.missing_values, rule.missing_format)
    return make_check("none", tests=[make_check("null", column=rule.column), *markers]) if markers else None


def _validity_test(rule: Rule) -> Check | None:
    column, tests = _required_column(rule), _list_and_format_tests(rule, rule.valid_values, rule.valid_format)
    if invalid := _list_and_format_tests(rule, rule.invalid_values, rule.invalid_format):
        tests.append(make_check("none", tests=invalid))
    for kind, low, high in (
        ("sql_between", rule.valid_min, rule.valid_max),
        ("length", rule.valid_min_length, rule.valid_max_length),
        ("length", rule.valid_length, rule.valid_length),
    ):
        if low is not None or high is not None:
            tests.append(make_check(kind, column=column, min=low, max=high))
    if parent := rule.valid_reference_data:
        tests.append(make_check("sql_references", column=column, to=table_name(parent.dataset), key=parent.column))
    return combined("all", tests) if tests else None


def _missing_check(rule: Rule, contract: Contract) -> Check:
    return with_threshold(
        _not_missing_test(rule) or make_check("not_null", column=_required_column(rule)), rule, "rows"
    )


def _invalid_check(rule: Rule, contract: Contract) -> Check:
    present, valid = _not_missing_test(rule), _validity_test(rule)
    if valid is None:
        raise SuiteError("invalid needs to be told what is valid, as by valid_values")
    return with_threshold(make_check("when", condition=present, then=valid) if present else valid, rule, "rows")


def _duplicate_check(rule: Rule, contract: Contract) -> Check:
    if rule.columns:
        return with_threshold(make_check("sql_unique", columns=rule.columns, ignore="never"), rule, "surplus")
    check = make_check("sql_unique", columns=[_required_column(rule)], where=_not_missing_test(rule))
    return with_threshold(check, rule, "surplus", percent_of="values")


def _aggregate_check(rule: Rule, contract: Contract) -> Check:
    function = str(rule.function).replace("Length", "_length")
    if function not in _AGGREGATES:
        raise SuiteError(f"function is one of {', '.join(_AGGREGATES)}, not {rule.function!r}", "function")
    check = make_check(_AGGREGATES[function], column=_required_column(rule), where=_not_missing_test(rule))
    return with_threshold(check, rule, "observed", None)


def _row_count_check(rule: Rule, contract: Contract) -> Check:
    return with_threshold(make_check("row_count"), rule, "observed", "<= 0")


def _freshness_check(rule: Rule, contract: Contract) -> Check:
    check = make_check("age", column=_required_column(rule), unit=(rule.threshold or {}).get("unit", "hour"))
    return with_threshold(check, rule, "observed", None, needs_data=True)


def _metric_check(rule: Rule, contract: Contract) -> Check:
    check = make_check("query_value", query=rule.query) if _is_query(rule) else make_check("metric", [rule.expression])
    return with_threshold(check, rule, "observed", None)


def _failed_rows_check(rule: Rule, contract: Contract) -> Check:
    if not _is_query(rule):
        return with_threshold(make_check("none", tests=[rule.expression]), rule, "rows")
    if (rule.threshold or {}).get("metric") == "percent" and not rule.rows_tested_query:
        raise SuiteError("a percentage of a query's rows needs rows_tested_query", "threshold")
    return with_threshold(
        make_check("no_rows", query=rule.query), rule, "rows", percent_of=rule.rows_tested_query or "rows"
    )


def _is_query(rule: Rule) -> bool:
    if bool(rule.query) == bool(rule.expression):
        raise SuiteError("this check needs either an expression or a query")
    return bool(rule.query)


def _schema_check(rule: Rule, contract: Contract) -> Check:
    columns = contract.columns or []
    with at("threshold"):
        level = level_of(mapping(rule.threshold, "threshold", ["level"]))
    return make_check(
        "sql_schema",
        expected={column.name: _type_name(column) for column in columns},
        optional=[column.name for column in columns if column.optional],
        ordered=not rule.allow_other_column_order,
        allow_extra=rule.allow_extra_columns,
        severity=Severity.WARNING if level == "warn" else Severity.ERROR,
    )


def _type_name(column: Column) -> str | None:
    size = column.character_maximum_length or column.datetime_precision
    sizes = [size] if size else [column.numeric_precision, column.numeric_scale]
    if not column.data_type or sizes == [None, None]:
        return column.data_type
    return f"{column.data_type}({', '.join('*' if size is None else str(size) for size in sizes)})"


CHECKS: dict[str, Callable[[Rule, Contract], Check]] = {
    "missing": _missing_check,
    "invalid": _invalid_check,
    "duplicate": _duplicate_check,
    "aggregate": _aggregate_check,
    "row_count": _row_count_check,
    "freshness": _freshness_check,
    "metric": _metric_check,
    "failed_rows": _failed_rows_check,
    "schema": _schema_check,
}
