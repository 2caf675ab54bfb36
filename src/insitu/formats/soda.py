"""A Soda 4 contract as a suite."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from insitu.checks import make_check
from insitu.formats.imported import combined, failing_when, filtered, graded, typed, unsupported, with_distinct_names
from insitu.formats.place import at, mapping
from insitu.formats.variables import REFERENCE
from insitu.model import Check, Severity, Suite, SuiteError, did_you_mean
from insitu.model.grading import Grading, Unit
from insitu.model.unquoted import unwrap
from insitu.sql.names import join_name

_COMPARISONS = {"greater_than": ">", "greater_than_or_equal": ">=", "less_than": "<", "less_than_or_equal": "<="}
_THRESHOLDS = {"must_be": "=", "must_not_be": "!="} | {f"must_be_{name}": sign for name, sign in _COMPARISONS.items()}
_RANGES = ("must_be_between", "must_be_not_between")
_AGGREGATES = {"avg": "mean", "sum": "sum", "min": "min", "max": "max"}
_AGGREGATES |= {"avg_length": "mean_length", "min_length": "min_length", "max_length": "max_length"}


class _Format(Struct, forbid_unknown_fields=True):
    regex: str
    name: str | None = None


class _Reference(Struct, forbid_unknown_fields=True):
    dataset: str
    column: str


class _Validity(Struct, forbid_unknown_fields=True, kw_only=True):
    """What counts as missing or invalid. A column can say it for all its checks."""

    column_expression: str | None = None
    missing_values: list[Any] | None = None
    missing_format: _Format | None = None
    valid_values: list[Any] | None = None
    valid_format: _Format | None = None
    valid_min: Any = None
    valid_max: Any = None
    valid_length: int | None = None
    valid_min_length: int | None = None
    valid_max_length: int | None = None
    valid_reference_data: _Reference | None = None
    invalid_values: list[Any] | None = None
    invalid_format: _Format | None = None


class _Column(_Validity, kw_only=True):
    name: str
    description: str | None = None
    data_type: str | None = None
    character_maximum_length: int | None = None
    numeric_precision: int | None = None
    numeric_scale: int | None = None
    optional: bool = False
    checks: list[Any] | None = None


class _Rule(_Validity, kw_only=True):
    name: str | None = None
    qualifier: str | int | None = None
    attributes: dict[str, Any] | None = None
    scope: str | None = None
    filter: str | None = None
    threshold: dict[str, Any] | None = None
    column: str | None = None
    columns: list[str] | None = None
    function: str | None = None
    expression: str | None = None
    query: str | None = None
    keys_query: str | None = None
    key_column_mapping: Any = None
    rows_tested_query: str | None = None
    allow_extra_columns: bool = False
    allow_other_column_order: bool = False


class _Contract(Struct, forbid_unknown_fields=True):
    dataset: str
    kind: Literal["contract"] = "contract"
    description: str | None = None
    filter: str | None = None
    columns: list[_Column] | None = None
    checks: list[Any] | None = None
    check_attributes: dict[str, Any] | None = None
    reconciliation: Any = None
    variables: Any = None
    scopes: Any = None
    soda_runner: Any = None  # schedules
    soda_agent: Any = None


def read(document: Mapping[str, Any], variables: Mapping[str, Any]) -> Suite:
    """`variables` are the project's, which take the place of the contract's defaults."""
    with at("variables"):
        declared = mapping(document.get("variables"), "variables")
        defaults = {name: mapping(entry, name).get("default") for name, entry in declared.items()}
    contract = typed(_with_variables(unwrap(dict(document)), {**defaults, **variables}), _Contract)
    checks: list[Check] = []
    for position, column in enumerate(contract.columns or ()):
        with at("columns", position):
            checks += _checks(column.checks, column, contract)
    checks += _checks(contract.checks, None, contract)
    if contract.reconciliation:
        checks.append(unsupported("reconciliation", "use insitu's reconcile", name="reconciliation"))
    if not checks:
        raise SuiteError("the contract has no checks")
    with at("dataset"):
        table = _table(contract.dataset)
    name = contract.dataset.rpartition("/")[2]
    return Suite(name, with_distinct_names(checks), table=table, where=contract.filter, allow_empty=True)


def _table(dataset: str) -> str:
    """`source/database/schema/table`, without the name of the data source."""
    _, *parts = dataset.split("/")
    if not 1 <= len(parts) <= 3 or not all(parts):
        raise SuiteError(f"a dataset is source/database/schema/table, not {dataset!r}")
    return join_name(*parts, quoted=True)


def _with_variables(value: Any, variables: Mapping[str, Any]) -> Any:
    def fill(found: re.Match[str]) -> str:
        namespace, name = found.groups()
        if (namespace, name) == ("soda", "NOW"):
            return datetime.now(UTC).isoformat(timespec="seconds")
        if namespace != "var" or variables.get(name) is None:
            raise SuiteError(f"{found[0]} has no value: give the variable a default, or set it in insitu.yml")
        others = {other: given for other, given in variables.items() if other != name}
        return str(_with_variables(variables[name], others))

    if isinstance(value, str):
        return REFERENCE.sub(fill, value)
    if isinstance(value, list | dict):
        filled: Any = value.copy()
        for step in range(len(value)) if isinstance(value, list) else value.keys() - {"variables"}:
            with at(step):
                filled[step] = _with_variables(filled[step], variables)
        return filled
    return value


def _checks(entries: list[Any] | None, column: _Column | None, contract: _Contract) -> Iterator[Check]:
    for position, entry in enumerate(entries or ()):
        with at("checks", position):
            entry = {entry: None} if isinstance(entry, str) else mapping(entry, "a check")
            if len(entry) != 1:
                raise SuiteError("a check has one key, its type, with its settings indented under it")
            ((kind, settings),) = entry.items()
            with at(kind):
                yield _check(kind, mapping(settings, kind), column, contract)


def _check(kind: str, settings: Mapping[str, Any], column: _Column | None, contract: _Contract) -> Check:
    default_name = ".".join(str(part) for part in (column and column.name, kind, settings.get("qualifier")) if part)
    if kind not in _CHECKS:
        return unsupported(kind, f"Soda's {kind} is unsupported{did_you_mean(kind, _CHECKS)}", name=default_name)
    rule = typed(settings, _Rule)
    if column:
        _inherit(rule, column)
    if rule.column_expression:
        rule.column = f"({rule.column_expression})"
    if rule.scope:
        check = unsupported(kind, "a scope is unsupported: give its checks a filter")
    elif rule.keys_query:
        check = unsupported(kind, "keys_query is unsupported: use query")
    elif rule.filter and (rule.query or kind in ("metric", "schema")):
        check = unsupported(kind, "Soda ignores the filter of this check: remove it, or put it in the SQL")
    else:
        check = _CHECKS[kind](rule, contract)
    meta = {**(contract.check_attributes or {}), **(rule.attributes or {})}
    optional = column.name if column and column.optional else None
    return replace(filtered(check, rule.filter), name=rule.name or default_name, meta=meta, if_column=optional)


def _inherit(rule: _Rule, column: _Column) -> None:
    """A check that says anything of what is missing, or of what is valid, replaces all that its column says of that."""
    rule.column = column.name
    for topic in ("missing_", "valid_", "column_expression"):
        keys = [key for key in _Validity.__struct_fields__ if topic in key]
        if all(getattr(rule, key) is None for key in keys):
            for key in keys:
                setattr(rule, key, getattr(column, key))


def _graded(check: Check, rule: _Rule, unit: Unit, default: str | None = "!= 0", percent_of: str = "rows") -> Check:
    """`default` is the condition on which it fails when the threshold has none."""
    with at("threshold"):
        threshold = mapping(
            rule.threshold, "threshold", [*_THRESHOLDS, *_RANGES, "metric", "unit", "level", "additional"]
        )
        levels = {_level(threshold): _failing(threshold, default)}
        if "additional" in threshold:
            with at("additional"):
                additional = mapping(threshold["additional"], "additional", [*_THRESHOLDS, *_RANGES, "level"])
                if _level(additional) in levels:
                    raise SuiteError("one threshold must have the level warn, and the other fail")
                levels[_level(additional)] = _failing(additional, None)
        metric = threshold.get("metric", "count")
        if metric not in ("count", "percent") or (metric == "percent" and unit == "observed"):
            raise SuiteError(f"the metric of this check cannot be {metric!r}", "metric")
    percent = percent_of if metric == "percent" else None
    return graded(check, Grading(unit, levels.get("fail"), levels.get("warn"), percent))


def _level(threshold: Mapping[str, Any]) -> str:
    level = str(threshold.get("level", "fail")).lower()
    if level not in ("warn", "fail"):
        raise SuiteError(f"level is warn or fail, not {level!r}", "level")
    return level


def _failing(threshold: Mapping[str, Any], default: str | None) -> str:
    keys = [key for key in threshold if key in _THRESHOLDS or key in _RANGES]
    if not keys and default:
        return default
    if len(keys) != 1:
        raise SuiteError("a threshold has exactly one comparison, such as must_be or must_be_between")
    with at(keys[0]):
        if keys[0] in _THRESHOLDS:
            return failing_when([(_THRESHOLDS[keys[0]], typed(threshold[keys[0]], Decimal))])
        sides = mapping(threshold[keys[0]], keys[0], _COMPARISONS)
        if len(sides) != 2:
            raise SuiteError("a range has two bounds, such as greater_than and less_than")
        passing = [(_COMPARISONS[side], typed(bound, Decimal)) for side, bound in sides.items()]
        return failing_when(passing, either=keys[0] == "must_be_not_between")


def _column(rule: _Rule) -> str:
    if rule.column is None:
        raise SuiteError("this check needs a column")
    return rule.column


def _among(rule: _Rule, values: list[Any] | None, format: _Format | None) -> list[Check]:
    """The tests that a value is in a list, and that it fits a format."""
    tests = []
    if values is not None:
        tests.append(make_check("sql_in", column=_column(rule), values=[item for item in values if item is not None]))
    if format:
        tests.append(make_check("sql_matches", column=_column(rule), regex=format.regex))
    return tests


def _present(rule: _Rule) -> Check | None:
    """The test that a value is not missing, if more than NULL counts as missing."""
    markers = _among(rule, rule.missing_values, rule.missing_format)
    return make_check("none", tests=[make_check("null", column=rule.column), *markers]) if markers else None


def _valid(rule: _Rule) -> Check | None:
    column, tests = _column(rule), _among(rule, rule.valid_values, rule.valid_format)
    if invalid := _among(rule, rule.invalid_values, rule.invalid_format):
        tests.append(make_check("none", tests=invalid))
    for kind, low, high in (
        ("sql_between", rule.valid_min, rule.valid_max),
        ("length", rule.valid_min_length, rule.valid_max_length),
        ("length", rule.valid_length, rule.valid_length),
    ):
        if low is not None or high is not None:
            tests.append(make_check(kind, column=column, min=low, max=high))
    if parent := rule.valid_reference_data:
        tests.append(make_check("sql_references", column=column, to=_table(parent.dataset), key=parent.column))
    return combined("all", tests) if tests else None


def _missing(rule: _Rule, contract: _Contract) -> Check:
    return _graded(_present(rule) or make_check("not_null", column=_column(rule)), rule, "rows")


def _invalid(rule: _Rule, contract: _Contract) -> Check:
    present, valid = _present(rule), _valid(rule)
    if valid is None:
        raise SuiteError("invalid needs to be told what is valid, as by valid_values")
    return _graded(make_check("when", condition=present, then=valid) if present else valid, rule, "rows")


def _duplicate(rule: _Rule, contract: _Contract) -> Check:
    if rule.columns:
        return _graded(make_check("sql_unique", columns=rule.columns, ignore="never"), rule, "surplus")
    check = make_check("sql_unique", columns=[_column(rule)], where=_present(rule))
    return _graded(check, rule, "surplus", percent_of="values")


def _aggregate(rule: _Rule, contract: _Contract) -> Check:
    function = str(rule.function).replace("Length", "_length")
    if function not in _AGGREGATES:
        raise SuiteError(f"function is one of {', '.join(_AGGREGATES)}, not {rule.function!r}", "function")
    check = make_check(_AGGREGATES[function], column=_column(rule), where=_present(rule))
    return _graded(check, rule, "observed", None)


def _row_count(rule: _Rule, contract: _Contract) -> Check:
    return _graded(make_check("row_count"), rule, "observed", "<= 0")


def _freshness(rule: _Rule, contract: _Contract) -> Check:
    check = make_check("age", column=_column(rule), unit=(rule.threshold or {}).get("unit", "hour"))
    return _graded(check, rule, "observed", None)


def _metric(rule: _Rule, contract: _Contract) -> Check:
    check = make_check("query_value", query=rule.query) if _is_query(rule) else make_check("metric", [rule.expression])
    return _graded(check, rule, "observed", None)


def _failed_rows(rule: _Rule, contract: _Contract) -> Check:
    if not _is_query(rule):
        return _graded(make_check("none", tests=[rule.expression]), rule, "rows")
    if (rule.threshold or {}).get("metric") == "percent" and not rule.rows_tested_query:
        raise SuiteError("a percentage of a query's rows needs rows_tested_query", "threshold")
    return _graded(make_check("no_rows", query=rule.query), rule, "rows", percent_of=rule.rows_tested_query or "rows")


def _is_query(rule: _Rule) -> bool:
    if bool(rule.query) == bool(rule.expression):
        raise SuiteError("this check needs either an expression or a query")
    return bool(rule.query)


def _schema(rule: _Rule, contract: _Contract) -> Check:
    columns = contract.columns or []
    with at("threshold"):
        level = _level(mapping(rule.threshold, "threshold", ["level"]))
    return make_check(
        "sql_schema",
        expected={column.name: _type_name(column) for column in columns},
        optional=[column.name for column in columns if column.optional],
        ordered=not rule.allow_other_column_order,
        allow_extra=rule.allow_extra_columns,
        severity=Severity.WARNING if level == "warn" else Severity.ERROR,
    )


def _type_name(column: _Column) -> str | None:
    given = (column.character_maximum_length, column.numeric_precision, column.numeric_scale)
    sizes = ", ".join(str(size) for size in given if size is not None)
    return f"{column.data_type}({sizes})" if column.data_type and sizes else column.data_type


_CHECKS: dict[str, Callable[[_Rule, _Contract], Check]] = {
    "missing": _missing,
    "invalid": _invalid,
    "duplicate": _duplicate,
    "aggregate": _aggregate,
    "row_count": _row_count,
    "freshness": _freshness,
    "metric": _metric,
    "failed_rows": _failed_rows,
    "schema": _schema,
}
