"""What release 0.2.0 stored is still read. The two JSON files beside this one were written by it."""

from pathlib import Path

import pytest

import insitu
from insitu import SuiteError

pytestmark = pytest.mark.only_on("postgres", "duckdb", reason="the stored tables are declared with their types")

FIRST = {"on_fail": "drop", "run_id": "first", "where": "id < :below", "parameters": {"below": 9}}
TABLES = {"to": "clean", "quarantine": "rejects", "mode": "append"}


def test_a_run_in_an_old_ledger_is_not_published_again(db, release_0_2, publish, values):
    db.column("integer", [1])
    again = insitu.publish(release_0_2, db.target, **FIRST, **TABLES)
    assert (again.repeated, again.published, again.quarantined, again.run["range"].n_failed) == (True, 1, 2, 2)
    assert publish(insitu.expect("positive", lambda t: t.x >= 0, on_fail="drop"), run_id="second", **TABLES).repeated
    assert values("clean") == [10, 30]

    release_0_2["columns"]["x"][0]["between"] = [0, 1000]
    with pytest.raises(SuiteError, match="the check range was different"):
        insitu.publish(release_0_2, db.target, **FIRST, **TABLES)


def test_old_tables_take_new_runs(db, release_0_2, values):
    db.table("t", "id integer, x integer", [(5, 50), (6, -6)])
    assert insitu.publish(release_0_2, db.target, **{**FIRST, "run_id": "third"}, **TABLES).published == 1
    assert (values("clean"), values("rejects")) == ([10, 30, 50], [-6, -4, -1, 500])


def test_an_old_saved_run_says_what_was_published(tmp_path):
    run = insitu.load_run(Path(__file__).parent / "release_0_2_run.json")
    assert (run.publication.status, run.publication.dropped) == ("published", 2)
    assert "1 row published to main.clean" in run.to_markdown()
    run.to_json(tmp_path / "again.json")
    assert insitu.load_run(tmp_path / "again.json").publication == run.publication
