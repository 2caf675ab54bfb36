"""A replay publishes the quarantined rows that now pass."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import insitu
from insitu import SuiteError, col

pytestmark = pytest.mark.skip_on("spark", reason="Spark cannot publish")
TWO_ENGINES = pytest.mark.only_on("postgres", "duckdb", reason="the other engines add nothing to it but time")

POSITIVE = insitu.expect("positive", "x >= 0")
ANY = col("x").not_null()


@pytest.fixture
def load(db, publish):
    """Publishes these rows of (id, x), with those that fail in `rejects`."""

    def load(*rows, check=POSITIVE, **options):
        db.table("t", "id integer, x integer", rows)
        defaults = {"quarantine": "rejects", "on_fail": "drop", "mode": "merge", "key": "id", "allow_empty": True}
        return publish(check, **defaults | options)

    return load


@pytest.fixture
def replay(db):
    def replay(*checks, key="id", **options):
        suite = insitu.Suite("test", checks or [ANY], table="t", key=key)
        return insitu.replay(suite, db.target, **{"quarantine": "rejects", "to": "clean", **options})

    return replay


@pytest.fixture
def clean(db):
    return lambda: db.sql("SELECT id, x FROM clean ORDER BY id, x")


@pytest.mark.parametrize(("mode", "key"), [("merge", "id"), ("append", None)])
def test_mended_rows_go_in_once(db, load, replay, clean, values, mode, key):
    load((1, 1), (2, -2), (3, -3), mode=mode)
    load((9, -9), to="other")
    db.sql("UPDATE rejects SET x = -x WHERE id <> 3; DROP TABLE t")
    checks = POSITIVE, insitu.row_count(min=100), col("x").mean(min=50)
    assert replay(*checks, key=key, dry_run=True).published == 1
    assert clean() == [(1, 1)]
    done = replay(*checks, key=key)
    assert (done.status, done.passed, done.failed, done.published, done.quarantined) == ("published", 1, 1, 1, 1)
    assert [result.status for result in done.run] == ["failed", "skipped", "skipped"]
    assert db.failing_ids(done.run["positive"]) == [3 if key else -3]
    assert values("rejects WHERE _insitu_outcome = 'replayed'", "id") == [2]
    before = db.sql("SELECT count(*) FROM _insitu_ledger")
    assert replay(*checks, key=key).published == 0
    assert (clean(), db.sql("SELECT count(*) FROM _insitu_ledger")) == ([(1, 1), (2, 2)], before)


def test_an_earlier_row_is_overwritten_and_a_later_one_never(load, replay, clean):
    load((1, 1), (2, 2), (3, 3))
    load((1, -1), (2, -2), (3, -3), (4, -4), (5, -5))
    load((2, 20), (3, 3), (4, 40), (5, -50))
    done = replay()
    assert clean() == [(1, -1), (2, 20), (3, 3), (4, 40), (5, -50)]
    assert "4 stayed in" in done.run.notices[0]
    assert replay().published == 0


@TWO_ENGINES
@settings(max_examples=12)
@given(
    batches=st.lists(
        st.tuples(
            st.dictionaries(st.integers(1, 3), st.booleans(), min_size=1),
            st.sampled_from(["merge", "merge", "merge", "replace", "merge without a quarantine"]),
        ),
        min_size=2,
        max_size=4,
    )
)
def test_no_history_of_publications_lets_an_older_version_win(db, load, replay, clean, batches):
    """The size of x is the batch's number, and a negative one was quarantined."""
    db.sql("DROP TABLE IF EXISTS clean; DROP TABLE IF EXISTS rejects; DROP TABLE IF EXISTS _insitu_ledger")
    load((0, -1))
    for n, (rows, how) in enumerate(batches, 2):
        quarantine = None if "without" in how else "rejects"
        load(*((key, n if good else -n) for key, good in rows.items()), mode=how.split()[0], quarantine=quarantine)
    before, newest = dict(clean()), dict(db.sql("SELECT id, min(x) FROM rejects GROUP BY id"))
    replay()
    after, only_merges = clean(), all(how == "merge" for _, how in batches)
    assert [key for key, _ in after] == sorted(before | newest)
    for key, x in after:
        latest = max(before.get(key, 0), newest.get(key, 0), key=abs)
        assert x == latest or (x == before.get(key) and not only_merges)
    assert (replay().published, clean()) == (0, after)


@TWO_ENGINES
def test_a_key_that_was_mended_to_a_published_one_overwrites_nothing(db, load, replay, clean):
    load((None, 5), (None, 6), check=col("id").not_null())
    load((1, 1))
    db.sql("UPDATE rejects SET id = x - 4")
    assert (replay().published, clean()) == (1, [(1, 1), (2, 6)])


@TWO_ENGINES
def test_a_newer_version_that_is_mended_later_still_goes_in(load, replay, clean):
    for x in (1, -2, -3):
        load((1, x))
    replay(col("x").at_least(-2))
    assert clean() == [(1, -2)]
    replay()
    assert clean() == [(1, -3)]


@TWO_ENGINES
def test_after_an_append_the_key_leaves_no_duplicate(load, replay, clean):
    load((1, 1), mode="append")
    load((1, -1), mode="append")
    replay()
    assert clean() == [(1, -1)]


@pytest.mark.parametrize(("mode", "copies"), [("replace", 1), ("append", 2)])
def test_without_a_key_a_batch_that_was_loaded_again_is_not_doubled(load, replay, values, mode, copies):
    for _ in range(2):
        load((1, 1), (2, -2), (2, -2), mode=mode)
    for _ in range(2):
        replay(key=None)
    assert values("clean") == [-2, -2] * copies + [1] * copies


def test_unique_looks_at_the_target(db, load, replay, clean):
    load((1, 1), (2, 2), (3, 3))
    load((2, -1), (3, -3), (4, -2), (5, -5), (6, -6), (7, -6))
    db.sql("UPDATE rejects SET x = -x")
    done = replay(col("x").unique())
    assert clean() == [(1, 1), (2, 2), (3, 3), (5, 5)]  # 2 cannot take 1, and so does not give up its 2 to 4
    assert (done.run["x.unique"].n_failed, done.failed, done.published) == (4, 4, 2)


@TWO_ENGINES
def test_a_key_that_repeats_or_is_null_stays(load, replay, clean):
    load((1, -1), (1, -2), (None, -3), (4, -4))
    assert (replay().run["key_to_merge"].n_failed, clean()) == (3, [(4, -4)])


@TWO_ENGINES
def test_where_picks_rows_and_a_warning_lets_them_through(load, replay, clean):
    load((1, -1), (2, -2), run_id="monday")
    load((3, -3), on_fail="fail")
    done = replay(POSITIVE, on_fail="warn", where="_insitu_run_id = :run AND id > 1", parameters={"run": "monday"})
    assert (done.failed, clean()) == (1, [(2, -2)])
    assert (replay(col("nowhere").not_null()).status, clean()) == ("failed", [(2, -2)])
    assert replay().published == 2


@TWO_ENGINES
def test_columns_that_changed_type_or_belong_to_another_target(db, publish, replay, clean):
    db.table("clean", "id integer, x integer")
    for n, column in enumerate(["x integer", "x bigint", "y text"]):
        db.table("t", f"id integer, {column}", [(n, 7)])
        to = "other" if "y" in column else "clean"
        publish(insitu.expect("none", "id < 0"), to=to, quarantine="rejects", on_fail="drop", mode="append")
    assert (replay().published, clean()) == (2, [(0, 7), (1, 7)])


@pytest.mark.only_on("duckdb", reason="only DuckDB reads files")
def test_rows_that_came_from_a_file(db, publish, replay, tmp_path):
    lines = ["id,x,day,zip", '1,"1,000.5",31/01/2024,007', "2,n/a,30/01/2024,010", "3,-3,29/01/2024,10"]
    (path := tmp_path / "orders.csv").write_text("\n".join(lines))
    publish(col("x").at_least(0), table=path, quarantine="rejects", on_fail="drop")
    db.sql("UPDATE rejects SET x = '3' WHERE id = '3'")
    assert replay(col("x").at_least(0), where="id > 1").published == 1
    db.sql("UPDATE rejects SET x = '2.25' WHERE id = '2'")
    assert replay(insitu.expect("sql", "x >= 0 AND day > DATE '2024-01-01'")).published == 1
    rows = [(2, Decimal("2.25"), date(2024, 1, 30), "010"), (3, 3, date(2024, 1, 29), "10")]
    assert db.sql("SELECT * FROM clean WHERE id > 1 ORDER BY id") == rows


@pytest.mark.only_on("postgres", "duckdb", reason="the stored tables are declared with their types")
def test_a_quarantine_that_release_0_2_wrote(db, release_0_2, clean):
    db.sql("UPDATE rejects SET x = id")
    assert [insitu.replay(release_0_2, db.target, quarantine="rejects", to="clean").published for _ in "12"] == [2, 0]
    assert clean() == [(1, 10), (2, 2), (3, 30), (4, 4)]  # 3 was published later


@pytest.mark.only_on("duckdb", reason="no engine takes part")
def test_the_command_and_wrong_calls(db, load, replay, cli, tmp_path):
    load((1, -1), (2, -2))
    for options, message in (({"to": "claen"}, "no table main.claen"), ({"quarantine": "t"}, "not a quarantine")):
        with pytest.raises(SuiteError, match=message):
            replay(**options)
    db.release()
    (suite := tmp_path / "suite.yml").write_text("table: t\nkey: id\ncolumns: {x: [not_null]}")
    command = "replay", suite, "--url", db.target, "--quarantine", "rejects", "--to", "clean"
    assert "1 row would be published" in cli(*command, "--where", "id = 1", "--dry-run").output
    done = cli(*command)
    assert (done.exit_code, "2 rows published to main.clean" in done.output) == (0, True)
