"""Publishing where DDL commits. The policies and the quarantine are in the shared suite."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import insitu

pytestmark = pytest.mark.only_on("snowflake", reason="it is about Snowflake itself")

SUITE = insitu.Suite("s", [insitu.expect("positive", "x >= 0", on_fail="drop")], table="t")


def values(db, table):
    return sorted(x for (x,) in db.native(f"SELECT x FROM {table}"))


def test_a_slice_is_replaced_and_the_targets_defaults_and_types_stay(db):
    db.table("t", "day integer, x integer", [(1, 10), (2, 20), (2, -1)])
    db.native("CREATE TABLE clean (x FLOAT, day INT, note VARCHAR DEFAULT 'new')")
    db.native("INSERT INTO clean VALUES (1, 1, 'old'), (2, 2, 'old')")
    insitu.publish(SUITE, db.target, to="clean", where="day = 2")
    assert db.native("SELECT x, note FROM clean ORDER BY x") == [(1, "old"), (20, "new")]


def test_a_failed_write_changes_no_row_even_though_its_stages_are_dropped(db):
    db.column("integer", [1, -1, None])
    db.table("clean", "id integer, x integer NOT NULL", [(0, 7)])
    suite = insitu.Suite("s", [insitu.col("x").at_least(0, on_fail="drop")], table="t")
    with db.connect(autocommit=False) as own, pytest.raises(insitu.DatabaseError, match="could not write"):
        insitu.publish(suite, own, to="clean", quarantine="rejects")
    assert (values(db, "clean"), values(db, "rejects")) == ([7], [])
    assert db.tables() - {"_insitu_ledger"} == {"t", "clean", "rejects"}


def test_a_users_session_keeps_its_schema_and_its_transaction(db):
    db.column("integer", [1, -1])
    with db.connect() as own:
        insitu.publish(SUITE, own, to=f"{db.schema}_new.clean")
        assert own.schema == db.schema
        own.cursor().execute("BEGIN")
        own.cursor().execute("INSERT INTO t VALUES (2, 2)")
        with pytest.raises(insitu.SuiteError, match="commit or roll back"):
            insitu.publish(SUITE, own, to="clean")
        own.rollback()
    assert (values(db, "t"), values(db, f"{db.schema}_new.clean")) == ([-1, 1], [1])


def test_a_view_of_the_target_is_not_published_to_it(db):
    db.column("integer", [1, -1])
    db.native("CREATE VIEW v AS SELECT * FROM t")
    for table in ("t", "v", "SELECT * FROM v"):
        with pytest.raises(insitu.SuiteError, match="source is never changed"):
            insitu.publish(SUITE, db.target, table=table, to="t")


def test_racing_publishers_take_turns_and_a_run_lands_once(db):
    db.column("integer", [1, -1])

    def publish(run_id):
        return insitu.publish(SUITE, db.target, to="clean", quarantine="rejects", mode="append", run_id=run_id)

    with ThreadPoolExecutor(3) as pool:
        assert sum(done.repeated for done in pool.map(publish, ["one", "one", "two"])) == 1
    assert (values(db, "clean"), values(db, "rejects")) == ([1, 1], [-1, -1])
