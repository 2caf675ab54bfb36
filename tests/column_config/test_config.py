"""Reading a column config, and the error report."""

import json

import pandas as pd
import pytest
import yaml

import insitu

AGES = [2, 30, None, -5, 150, 45, 50]
BOUNDS = [
    {"command": "is_greater_than_or_equal_to", "arg_values": [0]},
    {"command": "is_less_than", "arg_values": [150]},
]
IN_RANGE = {"check_case": "conjunction", "expressions": BOUNDS}


def config(*checks, table_checks=(), ids=(), **column):
    column = {"id": "x", "data_type": "integer", "nullable": False, "unique": False, "required": True, **column}
    columns = [{**column, "checks": list(checks)}]
    return {"name": "ages", "columns": columns, "ids": list(ids), "metadata": {}, "checks": list(table_checks)}


def errors(run):
    report = run.to_error_report()
    assert report["exceptions"] == []
    return [error for own in report["error_reports"] for error in own["errors"]]


def titles(run):
    return [error["title"] for error in errors(run)]


def test_a_conjunction_is_one_error_and_two_checks_are_two(db):
    db.column("integer", AGES)
    run = db.validate(config(IN_RANGE), table="t", key="id")
    assert db.failing_ids(run["x.all"]) == [3, 4]
    assert run.to_error_report() == {
        "error_reports": [
            {
                "name": "ages",
                "errors": [
                    {
                        "type": "SchemaErrorReason.SERIES_CONTAINS_NULLS",
                        "message": "x is not null: 1 of 7 rows failed (14.3%)",
                        "level": "error",
                        "title": "Not nullable",
                        "traceback": None,
                    },
                    {
                        "type": "SchemaErrorReason.DATAFRAME_CHECK",
                        "message": "all of: x is at least 0; x is less than 150: 2 of 6 rows failed (33.3%)",
                        "level": "error",
                        "title": "Is greater than or equal to and Is less than",
                        "traceback": None,
                    },
                ],
                "total_errors": 2,
                "id": run.id,
            }
        ],
        "exceptions": [],
    }
    assert len(errors(db.validate(config(*BOUNDS), table="t"))) == 3


@pytest.mark.parametrize(("name", "dump"), [("ages.yml", yaml.safe_dump), ("ages.json", json.dumps)])
def test_a_config_file_runs_on_a_dataframe_and_a_csv_file(tmp_path, name, dump):
    (tmp_path / name).write_text(dump(config(IN_RANGE)))
    frame = pd.DataFrame({"x": AGES})
    frame.to_csv(tmp_path / "ages.csv", index=False)
    for target in (frame, tmp_path / "ages.csv"):
        run = insitu.validate(tmp_path / name, target, result_format="COMPLETE")
        assert len(errors(run)) == 2
        assert errors(run)[1]["message"].endswith("examples: [{'x': -5.0}, {'x': 150.0}]")


def test_a_function_gets_an_ibis_table_and_its_own_name_level_and_message(db):
    def is_between(data, arg_values=None, arg_columns=None, subject=None):
        return (data.table[data.key] >= arg_values[0]) & (data.table[data.key] < arg_values[1])

    db.column("integer", AGES)
    check = {"command": is_between, "arg_values": [0, 150]}
    labelled = {**check, "name": "Plausible", "error_level": "warning", "error_msg": "Nobody is that old"}
    run = db.validate(config(check, labelled, labelled, nullable=True), table="t", key="id")
    assert db.failing_ids(run["x.Plausible"]) == [3, 4]
    assert titles(run) == ["Is between", "Plausible", "Plausible"]
    assert (errors(run)[1]["level"], errors(run)[1]["message"]) == ("warning", "Nobody is that old")


def test_a_check_of_the_table_applies_to_its_subjects_or_else_to_every_column(db):
    db.table("t", "id integer, x integer, y integer, z integer", [(0, -1, 0, 0), (1, 0, -1, None), (2, 0, 0, -1)])
    function = {"command": lambda data, **_: data.table[data.key] >= 0}
    checks = [{**own, **more} for own in (BOUNDS[0], IN_RANGE, function) for more in ({"subject": ["x", "y"]}, {})]
    run = db.validate({"columns": [], "checks": checks}, table="t", key="id")
    assert [db.failing_ids(result) for result in run] == [[0, 1], [0, 1, 2]] * 3


def test_ids_are_the_key_and_are_unique_together(db):
    db.table("t", "id integer, x integer", [(0, 1), (0, 2), (1, None), (1, None)])
    run = db.validate(config(ids=["id", "x"], nullable=True, unique=True), table="t")
    assert (run.key, titles(run)) == (("id", "x"), ["Is unique", "Ids are unique"])
    assert db.failing_ids(run["id+x.unique"]) == [1, 1]


def test_an_absent_column_is_one_error_if_required_and_else_none(db):
    db.column("integer", AGES)
    assert titles(db.validate(config(IN_RANGE, id="y"), table="t")) == ["Is required"]
    optional = db.validate(config(IN_RANGE, id="y", required=False), table="t")
    assert not optional.success  # it was the only column, so nothing was checked
    assert {result.diagnostics for result in optional} == {("skipped, as there is no column 'y'",)}
    assert len(errors(db.validate(config(IN_RANGE, required=False), table="t"))) == 2


@pytest.mark.parametrize(
    ("data_type", "type_name", "values", "failing"),
    [
        ("integer", "double precision", [3, 3.5, "NaN", "Infinity", None], [1, 2, 3]),
        ("integer", "decimal(5, 2)", [3, 3.5], [1]),
        ("integer", "text", ["-3", "3.5", "x", None], [1, 2]),
        ("float", "integer", [3], []),
        ("decimal", "text", ["3.5", "1e3", "3,5"], [2]),
        ("boolean", "integer", [1, None], [0]),
        ("date", "timestamp", ["2024-01-01", "2024-01-01 09:00"], [1]),
        ("date", "timestamptz", ["2024-01-01 00:00:00+00", "2024-01-01 00:00:00+13"], [1]),
        ("date", "text", ["2024-02-29", "2023-02-29"], [1]),
        ("datetime", "date", ["2024-01-01"], []),
        ("string", "integer", [1], [0]),
        ("categorical", "text", ["a"], []),
    ],
)
def test_data_type_judges_each_value(db, data_type, type_name, values, failing):
    db.column(type_name, values)
    run = db.validate(config(data_type=data_type), table="t", key="id")
    assert db.failing_ids(run["x.data_type"]) == failing


def test_data_type_finds_the_stray_text_in_a_file(tmp_path):
    (path := tmp_path / "ages.csv").write_text("x\n2\nold\n3.5\n")
    assert insitu.validate(config(), path).rows("x.data_type").x.tolist() == ["old", "3.5"]
    path.write_text("x\n2\n3\n")
    assert insitu.validate(config({"command": "is_in", "arg_values": ["2", "3"]}, data_type="string"), path).success


def test_what_could_not_be_evaluated_is_an_exception():
    run = insitu.validate(config({"command": "is_equal_to", "arg_columns": ["y"]}), pd.DataFrame({"x": [1]}))
    report = run.to_error_report()
    assert report["error_reports"] == []
    assert [own["message"] for own in report["exceptions"]] == ["x.equals: there is no column 'y' in DataFrame"]


def nested(depth):
    return {"check_case": "disjunction", "expressions": [BOUNDS[0], nested(depth - 1)]} if depth else BOUNDS[0]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (config({"command": "is_grater_than"}), r"\['checks'\]\[0\]\['command'\].*did you mean 'is_greater_than'"),
        (config({"command": "is_less_than"}), "needs one of arg_values or arg_columns"),
        (config({"command": "is_equal_to", "arg_values": [1, 2]}), "use is_in"),
        (config({"command": "is_null", "arg_values": [1]}), "takes no arg_values"),
        (config({**BOUNDS[0], "error_level": "info"}), "warning, error or critical"),
        (config({**BOUNDS[0], "arg_column": ["y"]}), "did you mean 'arg_columns'"),
        (config({"check_case": "condition", "expressions": BOUNDS * 2}), "exactly two"),
        (config({"check_case": "conjunction", "expressions": BOUNDS[:1]}), "two or more"),
        (config(nested(40)), "nested at most"),
        (config(data_type="int"), "data_type"),
        (config(nullable="maybe"), "true or false"),
        (config(id=None), "needs an id"),
    ],
)
def test_a_mistake_is_refused_with_its_place(wrong, message):
    with pytest.raises(insitu.SuiteError, match=message):
        insitu.load_suite(wrong)
