"""A run on one partition."""

import pytest

import insitu
from insitu import col

x = col("x")


@pytest.fixture(autouse=True)
def table(db):
    rows = [(1, 1, "a", 1), (2, 1, "a", 1), (3, 1, None, 5), (4, 2, "a", 2), (5, 3, "a", 1), (6, 3, None, 5)]
    rows += [(7, 3, "b", 7), (8, 3, "b", None), (9, None, "b", 2)]
    db.table("t", "id integer, day date, g text, x integer", [(n, d and f"2025-01-0{d}", g, x) for n, d, g, x in rows])


@pytest.mark.parametrize("partition", ["latest", "2025-01-03"])
def test_its_rows_are_checked_and_its_keys_are_looked_for_in_the_whole_table(db, partition):
    checks = x.at_most(4), x.unique(), insitu.unique(["g", "x"]), x.unique(where="g = 'a'"), insitu.all([x.unique()])
    run = db.validate(*checks, partition_by="day", partition=partition)
    assert [db.failing_ids(result) for result in run] == [[6, 7], [5, 6], [5, 6], [5], [5, 6]]
    assert (run.partition, run.row_count, run.results[1].metrics["duplicate_group_count"]) == ("2025-01-03", 4, 2)
    db.sql("INSERT INTO t VALUES (10, '2025-01-04', 'a', 3)")
    assert run.rows(run.results[1].name).iloc[:, 0].tolist() == [5, 6]


def test_it_may_be_null_or_have_several_values(db):
    assert db.failing(x.unique(), partition_by="day", partition="null") == [9]
    for partition in ("2025-01-03,b", ["2025-01-03", "b"], "latest"):
        assert db.failing(x.not_null(), partition_by=["day", "g"], partition=partition) == [8]


def test_one_that_does_not_exist_is_not_green(db):
    run = db.validate(x.at_least(0), insitu.row_count(max=9), partition_by="day", partition="2025-01-09")
    assert (run.exit_code(), "there is no partition 2025-01-09" in run.results[0].diagnostics[0]) == (3, True)
    db.table("t", "id integer, day date, x integer", [(1, None, 1)])
    assert not db.validate(x.at_least(0), partition_by="day", partition="latest").success


@pytest.mark.skip_on("spark", reason="it cannot publish")
def test_publishing_it_replaces_that_partition_and_drops_a_key_of_another(db):
    db.table("clean", "id integer, day date, g text, x integer", [(1, "2025-01-01", "a", 1), (0, "2025-01-03", "z", 0)])
    suite = insitu.Suite("s", [x.unique(on_fail="drop")], table="t", key="id", partition_by="day")
    insitu.publish(suite, db.target, to="clean", partition="latest")
    assert sorted(row[0] for row in db.sql("SELECT id FROM clean")) == [1, 7, 8]


def test_change_is_judged_against_the_earlier_partitions_with_no_store(db):
    check = insitu.row_count(change={"within": "50%", "min_runs": 2})
    for partition in ("latest", None):
        result = db.result(check, partition_by="day", partition=partition)
        assert (result.status, result.metrics["baseline"]) == ("failed", 2)


def test_change_on_a_whole_table_takes_the_earlier_partitions_from_the_state(db, tmp_path):
    check = x.sum(change={"within": "10%", "min_runs": 1}, segment_by="g")
    run, plain = (db.validate(check, partition_by="day", history=store) for store in (tmp_path / "history.db", None))
    baselines = [[segment.metrics.get("baseline") for segment in each.results[0].segments] for each in (run, plain)]
    assert baselines[0] == baselines[1]
    assert baselines[0][::2] == [2, 5]
    assert len(run.statements) < len(plain.statements)
