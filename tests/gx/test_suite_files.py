"""GX suites: their files, conditions and parameters."""

import json
import re
from datetime import UTC, datetime
from decimal import Decimal

import pytest

import insitu
from insitu.bind.parameters import resolve
from insitu.model import CheckError, Parameter

NOW = datetime(2024, 3, 1, tzinfo=UTC)


def run_gx(db, *expectations, **options):
    entries = [{"type": f"expect_{name}", "kwargs": kwargs} for name, kwargs in expectations]
    return db.validate({"name": "s", "expectations": entries}, table="t", key="id", **options)


def test_files_of_both_versions_run_as_one_checkpoint(db, cli, tmp_path):
    db.column("integer", [1, 5, None])
    between = {"column": "x", "max_value": {"$PARAMETER": "most"}}
    old = {
        "expectation_suite_name": "old",
        "data_asset_type": "Dataset",
        "evaluation_parameters": {"most": 9},
        "expectations": [
            {"expectation_type": "expect_column_values_to_be_between", "kwargs": {**between, "include_config": True}}
        ],
    }
    entry = {"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "x"}, "severity": "warning"}
    entry |= {"id": "1", "meta": {"ticket": 7}, "notes": "a note", "description": "x is set"}
    folder = tmp_path / "suites"
    folder.mkdir()
    for name, suite in {"old": old, "new": {"name": "new", "expectations": [entry]}}.items():
        (folder / f"{name}.json").write_text(json.dumps(suite))

    new_run, old_run = (db.validate(folder / name, table="t") for name in ("new.json", "old.json"))
    assert new_run.to_gx()["results"][0]["expectation_config"] == entry
    assert (new_run.results[0].severity, new_run.results[0].description) == ("warning", "x is set")
    assert (old_run.suite, old_run.success) == ("old", True)
    assert old_run.to_gx()["results"][0]["expectation_config"]["kwargs"]["max_value"] == 9
    if db.name in ("postgres", "duckdb"):
        command = ["check", folder, "--url", db.target, "--table", "t"]
        assert [cli(*command).exit_code, cli(*command, "--param", "most=4").exit_code] == [0, 1]


@pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")
def test_an_expectation_that_cannot_run_spoils_only_its_own_result(db):
    db.column("integer", [1])
    x = {"column": "x"}
    wanted = [
        ("column_values_to_be_prime", x, "unsupported: it is custom or unknown"),
        ("column_values_to_match_json_schema", {**x, "json_schema": {}}, "unsupported: JSON Schema"),
        ("column_values_to_be_null", {**x, "mostley": 1}, "did you mean 'mostly'"),
        ("column_values_to_be_in_set", x, "needs 'value_set'"),
        ("column_values_to_be_null", {**x, "mostly": 2}, "mostly"),
        ("column_max_to_be_between", {**x, "max_value": {"$PARAMETER": "top"}}, "parameter 'top'"),
        ("column_values_to_be_null", {**x, "row_condition": 'col("x") > 1 ; drop'}, "cannot read the row_condition"),
        ("column_values_to_be_null", {**x, "row_condition": {"type": "nullity"}}, "cannot read the row_condition"),
        ("column_quantile_values_to_be_between", {**x, "quantile_ranges": []}, "needs 'quantiles'"),
    ]
    run = run_gx(db, *(case[:2] for case in wanted), ("column_values_to_not_be_null", x))
    *broken, healthy = run.to_gx()["results"]
    for entry, (_, _, cause) in zip(broken, wanted, strict=True):
        assert (entry["success"], entry["result"], entry["exception_info"]["raised_exception"]) == (False, {}, True)
        assert cause in entry["exception_info"]["exception_message"]
    assert healthy["success"]
    assert run.exit_code() == 3


@pytest.mark.parametrize("expectations", ["none", [3], [{"kwargs": {}}], [{"type": "a", "kwargs": []}]])
def test_a_file_of_the_wrong_shape_is_refused(expectations):
    with pytest.raises(insitu.SuiteError, match="expectations"):
        insitu.load_suite({"expectations": expectations})


def test_row_conditions(db):
    rows = [(0, 1, "a & b", "2024-01-01"), (1, 2, "c\\d", "2024-02-01"), (2, 3, None, None), (3, None, "e", None)]
    db.table("t", "id integer, n integer, s text, d date", rows)
    n, own = {"name": "n"}, "great_expectations"
    above = {"type": "column_comparison", "column": n, "operator": ">", "other_column": {"name": "id"}}
    listed = {"type": "comparison", "column": n, "operator": "NOT_IN", "parameter": [1]}
    unset = {"type": "nullity", "column": n, "is_null": True}
    wanted = [
        ({"type": "or", "conditions": [{"type": "and", "conditions": [above, listed]}, unset]}, None, [1, 2, 3]),
        ({"type": "pass_through", "pass_through_filter": "n == 2"}, None, [1]),
        ('col("s")=="a & b"', own, [0]),
        ('col("s") == "c\\d"', own, [1]),
        ('col("n") != 1', own, [1, 2]),
        ('col("n")>1 & col("s").notNull()', own, [1]),
        ('col("n")<-1 OR col("d") >= date("2024-01-15")', own, [1]),
        ("n != 1", "pandas", [1, 2, 3]),
        ("~(1 < `n` <= 2) & s.notna()", "pandas", [0, 3]),
        ("s in ['e'] or n.isin([1])", "pandas", [0, 3]),
        ("n = 1 OR s IS NULL", "spark", [0, 2]),
    ]
    kwargs = [
        {"column": "id", "row_condition": condition, "condition_parser": parser} for condition, parser, _ in wanted
    ]
    run = run_gx(db, *(("column_values_to_be_null", own) for own in kwargs))
    assert [db.failing_ids(result) for result in run] == [ids for _, _, ids in wanted]


@pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")
def test_any_kwarg_may_be_a_parameter(db):
    db.column("integer", [0, None])
    pair = {"column_A": "x", "column_B": "id", "or_equal": {"$PARAMETER": "yes"}}
    run = run_gx(
        db,
        ("column_pair_values_a_to_be_greater_than_b", {**pair, "ignore_row_if": {"$PARAMETER": "rule"}}),
        ("table_columns_to_match_set", {"column_set": ["x"], "exact_match": {"$PARAMETER": "no"}}),
        ("column_quantile_values_to_be_between", {"column": "x", "quantile_ranges": {"$PARAMETER": "ranges"}}),
        ("column_values_to_not_be_null", {"column": "x", "mostly": {"$PARAMETER": "1 / two"}}),
        ("table_row_count_to_equal", {"value": {"$PARAMETER": "rows", "$PARAMETER.rows": 2}}),
        parameters={
            "yes": "true",
            "no": "false",
            "two": "2",
            "rule": "either_value_is_missing",
            "ranges": {"quantiles": [0.5], "value_ranges": [[0, 0]]},
        },
    )
    assert [(result.status, result.diagnostics) for result in run] == [("passed", ())] * 5
    filled = [entry["expectation_config"]["kwargs"] for entry in run.to_gx()["results"]]
    assert (filled[0]["ignore_row_if"], filled[3]["mostly"], filled[4]["value"]) == ("either_value_is_missing", 0.5, 2)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("code", "007"),
        ("code + 1", 8),
        ("2 ^ 3 ^ 2", 512),
        ("trunc(0.9 * urn:great_expectations:validations:a.b:c.result.observed_value)", 9),
        ("sgn(-PI) * round(abs(-2.6))", -3),
        ("price * 0.1", Decimal("0.11")),
        ("now() - timedelta(weeks=2 * 2)", datetime(2024, 2, 2, tzinfo=UTC)),
        ("(now() - day) / timedelta(days=1)", 1),
        ("datetime(2003, 01, 2)", datetime(2003, 1, 2)),
    ],
)
def test_parameter_expressions(expression, value):
    given = {"code": "007", "price": Decimal("1.1"), "day": "2024-02-29"}
    given["urn:great_expectations:validations:a.b:c.result.observed_value"] = 11
    assert resolve({"a": [Parameter(expression)]}, given, NOW) == {"a": [value]}


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("rwos + 1", "parameter 'rwos'; did you mean 'rows'"),
        ("9 ^ 9 ^ 9 ^ 9", "too large"),
        ("rows / 0", "division by zero"),
        ("name * 9", "neither a number nor a date"),
        ("open(name)", "no function open"),
        ("rows.real", "nor arithmetic"),
        ("1j", "nor arithmetic"),
        ("(" * 900 + "1" + ")" * 900, "nor arithmetic"),
        ("1+" * 9999, "at most 2,000"),
    ],
    ids=range(9),
)
def test_a_bad_expression_names_its_fault(expression, cause):
    with pytest.raises(CheckError, match=re.escape(cause)):
        resolve(Parameter(expression), {"rows": 1, "name": "a"}, NOW)
