"""The documented example, on real data."""

import json
from pathlib import Path

import flights
import pytest

import insitu

SUITE = Path(__file__).parents[2] / "examples/flights/flights.yml"
FAILING = {"dep_time.not_null": 8255, "dep_delay.between": 613, "tailnum.references": 50094, "one_flight_a_day": 48}


@pytest.mark.skip_on("snowflake", "spark", reason="loading the table takes minutes on Spark and the emulator")
def test_new_york_flights(db, cli):
    flights.load(db)
    run = db.validate(SUITE)
    assert {result.name: len(db.failing_ids(result)) for result in run} == FAILING
    assert len(run.rows("one_flight_a_day")) == 48

    done = cli("check", SUITE, "--url", db.target, "--format", "gx")
    assert done.exit_code == 1
    assert [entry["result"]["unexpected_count"] for entry in json.loads(done.stdout)["results"]] == [*FAILING.values()]

    run = db.validate(insitu.col("dep_time").not_null(segment_by="origin"), table="flights", key="flight")
    by_origin = {part.segment["origin"]: len(db.failing_ids(part)) for part in run.results[0].segments}
    assert by_origin == {"EWR": 3239, "JFK": 1863, "LGA": 3153}
    assert len(run.statements) == 1
