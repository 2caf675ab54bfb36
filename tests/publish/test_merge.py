"""A merge inserts and updates by the key."""

import pytest

import insitu
from insitu import DatabaseError, SuiteError, col

pytestmark = pytest.mark.skip_on("spark", reason="Spark cannot publish")

POSITIVE = insitu.expect("positive", "x >= 0", on_fail="drop")
MERGE = {"mode": "merge", "key": "id"}


def test_rows_are_updated_or_inserted_and_the_rest_stay(db, publish):
    db.table("t", "id integer, x integer", [(1, 10), (2, -2), (4, 40), (5, None)])
    db.table("clean", "x bigint, id bigint, note text DEFAULT 'new'", [(n, n, "old") for n in (1, 2, 3, 5)])
    for _ in range(2):
        done = publish(col("x").at_least(0), on_fail="drop", quarantine="rejects", **MERGE)
        assert (done.published, done.dropped, done.quarantined) == (3, 1, 1)
        rows = db.sql("SELECT id, x, note FROM clean ORDER BY id")
        assert rows == [(1, 10, "old"), (2, 2, "old"), (3, 3, "old"), (4, 40, "new"), (5, None, "old")]


def test_a_key_of_all_the_columns_into_a_new_target(db, publish, values):
    for rows in ([(1, 1), (1, 2)], [(1, 2), (1, 3)]):
        db.table("t", "id integer, x integer", rows)
        assert publish(mode="merge", key=["ID", "x"]).published == 2
    assert values("clean") == [1, 2, 3]


@pytest.mark.parametrize("ids", [(1, 1, 2), (None, None, 2)])
def test_a_key_that_repeats_or_is_null_blocks_unless_a_check_drops_those_rows(db, publish, values, ids):
    db.table("t", "id integer, x integer", [(key, 5) for key in ids])
    db.table("clean", "id integer, x integer", [(1, 7)])
    done = publish(POSITIVE, **MERGE)
    assert (done.status, done.run["key_to_merge"].n_failed, done.exit_code()) == ("failed", 2, 1)
    assert "repeats or is NULL in 2 of the rows" in done.reason
    assert values("clean") == [7]
    assert publish(col("id").unique(), col("id").not_null(), on_fail="drop", **MERGE).published == 1


def test_a_key_that_repeats_in_the_target_changes_nothing(db, publish, values):
    db.column("integer", [1, 2])
    db.table("clean", "id integer, x integer", [(0, 7), (0, 8)])
    with pytest.raises(DatabaseError, match="a key that repeats in it"):
        publish(**MERGE)
    assert values("clean") == [7, 8]


def test_where_may_read_the_target_that_is_being_updated(db, publish, values):
    db.column("integer", [9, 1, 8])
    db.table("clean", "id integer, x integer", [(0, 5)])
    publish(where="x > (SELECT max(x) FROM clean)", **MERGE)
    assert values("clean") == [8, 9]


def test_a_retry_changes_nothing_and_needs_the_same_key(db, publish, values):
    db.column("integer", [1])
    publish(run_id="one", **MERGE)
    db.column("integer", [2])
    assert (publish(run_id="one", **MERGE).repeated, values("clean")) == (True, [1])
    with pytest.raises(SuiteError, match="already published"):
        publish(run_id="one", mode="merge", key="x")


@pytest.mark.only_on("duckdb", reason="no engine takes part")
def test_the_key_is_the_suites(db, publish, values):
    db.column("integer", [5, 5])
    for key, message in ((None, "give the suite a `key`"), ("idd", "did you mean 'id'")):
        with pytest.raises(SuiteError, match=message):
            publish(mode="merge", key=key)
    suite = insitu.Suite("s", [POSITIVE], table="t", key="id")
    shown_by_x = {"result_format": "SUMMARY", "unexpected_index_column_names": ["x"]}
    assert insitu.publish(suite, db.target, to="clean", mode="merge", result_format=shown_by_x).published == 2


@pytest.mark.only_on("postgres", reason="it is about Postgres's foreign keys")
def test_rows_that_refer_to_an_updated_row_stay(db, publish, values):
    db.column("integer", [1])
    db.table("clean", "id integer PRIMARY KEY, x integer", [(0, 7)])
    db.table("child", "x integer REFERENCES clean ON DELETE CASCADE", [(0,)])
    publish(**MERGE)
    assert (values("clean"), values("child")) == ([1], [0])


@pytest.mark.only_on("duckdb", reason="no engine takes part")
@pytest.mark.parametrize(("policy", "left"), [("fail", [7]), ("drop", [1])])
def test_a_mute_changes_nothing_that_is_published(db, values, policy, left):
    db.column("integer", [1, -1])
    db.table("clean", "id integer, x integer", [(0, 7)])
    muted = {"at_least": 0, "on_fail": policy, "mute": {"until": "2999-01-01", "reason": "known"}}
    done = insitu.publish({"table": "t", "columns": {"x": [muted]}}, db.target, to="clean", quarantine="rejects")
    assert done.run.results[0].muted
    assert (values("clean"), values("rejects"), done.exit_code()) == (left, [-1], int(policy == "fail"))
