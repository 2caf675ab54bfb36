"""One expectation of each of GX's 59 types."""

import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXPECTATIONS = json.loads((HERE / "every_type.json").read_text())["expectations"]


@pytest.fixture
def answers(db):
    for statement in (HERE / "every_type.sql").read_text().split(";\n"):
        db.sql(statement)
    options = {"table": "t", "key": "id", "result_format": "COMPLETE", "sources": {"same": db.target}}
    return lambda expectations: db.validate({"expectations": expectations}, **options)


def test_every_type_is_evaluated_and_its_query_returns_its_rows(db, answers):
    run = answers(EXPECTATIONS)
    assert len({own["type"] for own in EXPECTATIONS}) == 59
    unevaluated = {result.gx["type"].rpartition("_to_")[2]: result.status for result in run if result.unevaluated}
    assert unevaluated == {"be_dateutil_parseable": "unsupported", "match_json_schema": "unsupported"}
    for result in run:
        if result.sample:
            assert db.failing_ids(result) == [row[0] for row in result.sample.rows], result.name


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
def test_together_they_answer_as_each_does_alone(answers):
    together, alone = answers(EXPECTATIONS), [answers([own]) for own in EXPECTATIONS]
    assert together.to_gx()["results"] == [run.to_gx()["results"][0] for run in alone]
    assert len(together.statements) < sum(len(run.statements) for run in alone) / 3
