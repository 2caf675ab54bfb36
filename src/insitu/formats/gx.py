"""Great Expectations suites."""

from collections.abc import Mapping
from typing import Any

from insitu.checks import make_check
from insitu.model import Check, CheckError, ColumnRef, Severity, Suite, SuiteError, Unsupported

_TYPES = {
    "column_values_to_not_be_null": "not_null",
    "column_values_to_be_null": "null",
    "column_values_to_be_between": "between",
    "column_values_to_be_in_set": "in",
    "column_values_to_not_be_in_set": "not_in",
    "column_values_to_match_regex": "matches",
    "column_value_lengths_to_be_between": "length",
    "column_pair_values_a_to_be_greater_than_b": "greater_than",
    "column_values_to_be_unique": "unique",
    "compound_columns_to_be_unique": "unique",
    "table_row_count_to_be_between": "row_count",
    **{f"column_{kind}_to_be_between": kind for kind in ("min", "max", "mean", "sum")},
}
_ARGUMENTS = {"min_value": "min", "max_value": "max", "value_set": "values", "regex": "pattern"}
_ARGUMENTS |= {"column_list": "columns", "column_A": "column"}


def read(document: Mapping[str, Any], default_name: str) -> Suite:
    return Suite(document.get("name") or default_name, [_check(entry) for entry in document["expectations"]])


def _check(entry: Mapping[str, Any]) -> Check:
    kind = _TYPES.get(entry["type"].removeprefix("expect_"))
    if kind is None:
        return Check(entry["type"], gx=entry, refusal=Unsupported(f"{entry['type']} is unsupported"))
    args = {_ARGUMENTS.get(name, name): value for name, value in entry["kwargs"].items()}
    if "column_B" in args:
        args["value"] = ColumnRef(args.pop("column_B"))
    if kind == "unique" and "column" in args:
        args["columns"] = args.pop("column")
    try:
        return make_check(kind, gx=entry, severity=Severity.CRITICAL, **args)
    except SuiteError as error:
        return Check(entry["type"], gx=entry, refusal=CheckError(str(error)))
