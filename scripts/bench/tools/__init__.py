"""How each tool is asked to run a workload."""

from workloads import Check


def expectation(check: Check) -> dict:
    """A check as Great Expectations writes it, which insitu reads too."""
    first = check.columns[0] if check.columns else None
    bounds = {name: bound for name, bound in [("min_value", check.low), ("max_value", check.high)] if bound is not None}
    if check.kind == "unique" and len(check.columns) > 1:
        return {"type": "expect_compound_columns_to_be_unique", "kwargs": {"column_list": list(check.columns)}}
    name, arguments = {
        "not_null": ("column_values_to_not_be_null", {"column": first}),
        "between": ("column_values_to_be_between", {"column": first}),
        "in": ("column_values_to_be_in_set", {"column": first, "value_set": check.value}),
        "matches": ("column_values_to_match_regex", {"column": first, "regex": check.value}),
        "length": ("column_value_lengths_to_be_between", {"column": first}),
        "unique": ("column_values_to_be_unique", {"column": first}),
        "greater": (
            "column_pair_values_a_to_be_greater_than_b",
            dict(zip(["column_A", "column_B"], check.columns, strict=False))
            | {"ignore_row_if": check.value or "both_values_are_missing"},
        ),
        "row_count": ("table_row_count_to_be_between", {}),
    }.get(check.kind, (f"column_{check.kind}_to_be_between", {"column": first}))
    return {"type": f"expect_{name}", "kwargs": arguments | bounds}
