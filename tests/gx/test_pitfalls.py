"""The cases of pitfalls.yml."""

import json
from pathlib import Path

import pytest
import yaml

pytestmark = pytest.mark.skip_on(
    "snowflake", "spark", reason="its checks are written in the SQL of Postgres and DuckDB"
)

CASES = yaml.safe_load(Path(__file__).with_name("pitfalls.yml").read_text())


def assert_answers(db, table, checks):
    suite = {"expectations": [{"type": own["type"], "kwargs": own["kwargs"]} for own in checks]}
    run = db.validate(suite, table=table, key="id", result_format="COMPLETE")
    entries = json.loads(json.dumps(run.to_gx(), allow_nan=False))["results"]
    for wanted, result, entry in zip(checks, run, entries, strict=True):
        if "error" in wanted:
            assert wanted["error"] in entry["exception_info"]["exception_message"]
            continue
        assert (entry["success"], entry["exception_info"]["exception_message"]) == (wanted["success"], None)
        assert {name: entry["result"][name] for name in wanted.get("result", {})} == wanted.get("result", {})
        keys = list(range(*wanted["failing_range"])) if "failing_range" in wanted else wanted.get("failing_keys")
        if keys is not None:
            assert db.failing_ids(result) == [row["id"] for row in entry["result"]["unexpected_index_list"]] == keys


def engines_of(case):
    return list(case["setup"]) if isinstance(case["setup"], dict) else ["postgres", "duckdb"]


@pytest.mark.parametrize(
    ("db", "name"), [(engine, name) for name, case in CASES.items() for engine in engines_of(case)], indirect=["db"]
)
def test_pitfall(db, name):
    case = CASES[name]
    setup = case["setup"][db.name] if isinstance(case["setup"], dict) else case["setup"]
    for statement in setup:
        db.sql(statement)
    assert_answers(db, case["table"], case["checks"])


def test_a_set_of_17_000_values_gives_one_answer(db):
    db.column("integer", [0, 16_999, 17_000, None])
    kwargs = {"column": "x", "value_set": list(range(17_000))}
    check = {"type": "expect_column_values_to_be_in_set", "kwargs": kwargs, "success": False, "failing_keys": [2]}
    assert_answers(db, "t", [check])
