"""An unquoted value in YAML is what the column's type says it is."""

import json
import pickle

import pytest

import insitu

TEXTS = ["1.10", "1.1", "007", "7", "1e3", "TRUE", "true", "+44", "NULL"]


def test_beside_text_it_is_the_text_that_was_written(db, load):
    db.column("text", TEXTS)
    matched = {
        "not_in: [1.10, 007]": ["1.10", "007"],
        "not_in: [7, 1e3, TRUE, +44]": ["7", "1e3", "TRUE", "+44"],
        "not_equals: 1.10": ["1.10"],
        "not_like: [1.10, 7]": ["1.10", "7"],
        "not_equals: true": ["true"],
        "not_null: , missing: 1.10": ["1.10"],
        "not_null: , missing: [1.10, 007, TRUE, NULL]": ["1.10", "007", "TRUE", "NULL"],
        "'null': , where: {equals: 1.1}": ["1.1"],
        "not_in: {$PARAMETER: codes}": ["1.10", "7"],
    }
    checks = ", ".join(f"{{{check}}}" for check in matched)
    run = db.validate(load(f"table: t\nkey: id\nparameters: {{codes: [1.10, 7]}}\ncolumns:\n  x: [{checks}]"))
    assert [[TEXTS[n] for n in db.failing_ids(result)] for result in run] == list(matched.values())
    assert run.results[0].description == "x is not in [1.10, '007']"


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
@pytest.mark.parametrize(
    "suite",
    [
        "columns: {x: [{in: [1.10, true]}, {distinct_values: {allowed: [1.10, true]}}]}\nmeta: {value: 1.10}",
        "checks: [{combination_in: {columns: [x, id], values: [[1.10, 0], [1.1, 2], [true, 2]]}}]",
        "columns: [{id: x, required: false, checks: [{command: is_in, arg_values: [1.10, true]}]}]",
        "expectations: [{type: expect_column_values_to_be_in_set, kwargs: {column: x, value_set: [1.10, true]}}]",
    ],
)
def test_in_every_format(db, load, suite):
    db.table("t", "id integer, x text", [(0, "1.10"), (1, "1.1"), (2, "true"), (0, "1.1")][: 3 + ("combi" in suite)])
    run = db.validate(pickle.loads(pickle.dumps(load(suite))), table="t", key="id")
    assert db.failing_ids(run.results[0]) == ([0, 1] if "combi" in suite else [1])
    assert {result.status for result in run} == {"failed"}
    assert json.loads(run.to_json()) and json.dumps(run.to_gx())


def test_beside_other_types_it_is_a_number_or_a_truth_and_it_never_puts_text_in_order(db, load):
    db.table("t", "id integer, n decimal(5, 2), b boolean, s text", [(0, "1.1", True, "10"), (1, 7, False, "9")])
    columns = "n: [{in: [1.10]}, {equals: true}], b: [{equals: TRUE}], s: [{at_least: 9}]"
    sql = "{expect: 'b = :flag AND n = :n', mostly: {$PARAMETER: share}}"
    parameters = "parameters: {flag: true, n: 1.10, share: 0.5}"
    run = db.validate(load(f"table: t\n{parameters}\ncolumns: {{{columns}}}\nchecks: [{sql}]"))
    assert [result.unexpected_count for result in run] == [1, None, 1, None, 1]


def test_a_files_column_is_what_most_of_its_values_are(load, tmp_path):
    (path := tmp_path / "x.csv").write_text("version,price\n1.1,1.1\n1.10,1.100\n1.2.3,n/a\n2.0.1,1.1\n3.0.0,1.1\n")
    run = insitu.validate(load("columns: {version: [{not_in: [1.10]}], price: [{in: [1.10]}, {at_least: 1}]}"), path)
    assert [result.unexpected_count for result in run] == [1, 1, 1]


def test_meta_and_a_column_named_like_a_key_are_read_plainly(load):
    suite = load("meta: {value: true, in: [false]}\ncolumns: {parameters: {not_null: true}}")
    assert (json.dumps(suite.meta), len(suite.checks)) == ('{"value": true, "in": [false]}', 1)
