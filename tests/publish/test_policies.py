"""What warn, drop and fail each let through."""

import pytest

import insitu
from insitu import SuiteError, col

pytestmark = pytest.mark.skip_on("spark", reason="Spark cannot publish")

POSITIVE = insitu.expect("positive", "x >= 0")


def counts(done):
    return done.status, done.passed, done.failed, done.published, done.quarantined


@pytest.mark.parametrize(
    ("policy", "status", "left"),
    [("warn", "published", [-1, 10, 20]), ("drop", "published", [10, 20]), ("fail", "failed", [4])],
)
def test_the_temperatures(db, publish, values, tables, policy, status, left):
    db.column("integer", [4])
    assert publish(POSITIVE).status == "published"
    db.column("integer", [10, -1, 20])
    done = publish(POSITIVE, on_fail=policy)
    assert (done.status, done.passed, done.failed) == (status, 2, 1)
    assert values("clean") == left
    assert values("t") == [-1, 10, 20]
    assert done.run["positive"].on_fail == policy
    assert tables() - ({"_insitu_ledger"} if db.name == "snowflake" else set()) == {"t", "clean"}


def test_fail_is_the_default_and_a_blocked_run_creates_no_target(db, publish, tables):
    db.column("integer", [1, None])
    done = publish(POSITIVE)
    assert counts(done) == ("failed", 1, 1, 0, 0)
    assert done.reason == "positive failed"
    assert tables() == {"t"}


def test_a_row_that_a_check_skips_is_published(db, publish, values):
    db.column("integer", [1, None, -1])
    assert counts(publish(col("x").between(0, 9), on_fail="drop")) == ("published", 2, 1, 2, 0)
    assert values("clean") == [1, None]


def test_a_row_is_quarantined_once_with_every_check_that_it_failed(db, publish, values, reasons):
    db.column("integer", [1, -1, -1, 500, 2])
    db.table("parent", "id integer", [(1,), (1,), (500,)])
    done = publish(
        POSITIVE,
        col("x").unique(name='it\'s "one" \\ 100%'),
        col("x").references("parent.id", name="known"),
        col("x").between(0, 100, name="small", on_fail="warn"),
        on_fail="drop",
        quarantine="rejects",
    )
    assert counts(done) == ("published", 1, 4, 2, 3)
    assert values("clean") == [1, 500]
    every = ["positive", 'it\'s "one" \\ 100%', "known", "small"]
    assert reasons() == [(1, every), (2, every), (4, ["known"])]


def test_mostly_excuses_a_fail_check_but_drop_still_drops(db, publish, values):
    db.column("integer", [1, 2, 3, -1])
    tolerant = col("x").between(0, 9, mostly=0.5)
    assert counts(publish(tolerant, quarantine="rejects")) == ("published", 3, 1, 4, 0)
    assert counts(publish(tolerant, on_fail="drop")) == ("published", 3, 1, 3, 0)
    assert values("clean") == [1, 2, 3]


def test_a_segmented_check_drops_within_each_segment(db, publish, values):
    db.table("t", "id integer, x integer, shop text", [(0, 1, "a"), (1, 1, "b"), (2, 1, "b"), (3, 1, None)])
    publish(col("x").unique(segment_by="shop"), on_fail="drop")
    assert values("clean", "id") == [0, 3]


def test_a_metric_cannot_drop(db, publish):
    db.column("integer", [1])
    assert publish(insitu.row_count(min=2), on_fail="drop").status == "failed"
    with pytest.raises(SuiteError, match="row_count judges the table as a whole"):
        publish(insitu.row_count(min=2, on_fail="drop"))


@pytest.mark.parametrize(("policy", "status"), [("fail", "failed"), ("warn", "published")])
def test_a_metric_must_also_hold_for_the_rows_that_remain(db, publish, policy, status):
    db.column("integer", [1, 2, -1])
    done = publish(POSITIVE, insitu.row_count(min=3, on_fail=policy), on_fail="drop")
    late = done.run["row_count"]
    assert (done.status, late.status, late.observed_value, late.step) == (status, "failed", 2, 2)
    assert "remain after dropping 1 of 3" in late.diagnostics[0]


def test_a_group_that_dropping_leaves_too_small_blocks(db, publish):
    db.table("t", "x integer, shop text", [(1, "a"), (-1, "a")])
    assert publish(POSITIVE, insitu.group_row_count("shop", min=2, on_fail="fail"), on_fail="drop").status == "failed"


@pytest.mark.parametrize("broken", [col("nowhere").not_null(), insitu.metric("sum(CAST(x AS integer))", min=0)])
@pytest.mark.parametrize(("policy", "left"), [("fail", ["old"]), ("drop", ["old"]), ("warn", ["1", "a"])])
def test_a_check_with_no_answer_blocks_unless_it_only_warns(db, publish, values, broken, policy, left):
    db.column("text", ["1", "a", None])
    db.table("clean", "id integer, x text", [(0, "old")])
    done = publish(broken, col("x").not_null(on_fail="drop"), on_fail=policy)
    assert [result.status for result in done.run] == ["errored", "failed"]
    assert values("clean") == left
    assert done.exit_code() == 3


def test_a_check_that_answers_by_chance_blocks(db, publish):
    db.sql("CREATE TABLE t AS SELECT x FROM generate_series(1, 50000) g (x)")
    done = publish(*(insitu.expect(f"luck{n}", f"random() < 0.{n}") for n in (4, 5, 6)), on_fail="drop")
    assert done.status == "failed"
    assert any("not deterministic" in why for result in done.run for why in result.diagnostics)


def test_a_dry_run_gives_the_counts_and_does_nothing(db, publish, tables):
    db.column("integer", [1, -1])
    told = []
    check = insitu.expect("positive", "x >= 0", actions=insitu.Actions(error=lambda: told.append(1)))
    done = publish(check, on_fail="drop", to="new.clean", quarantine="rejects", run_id="a", dry_run=True)
    assert counts(done) == ("published", 1, 1, 1, 1)
    assert (tables(), told) == ({"t"}, [])
    assert "would be published" in str(done)


def test_actions_fire_once_the_rows_are_there(db, publish, values):
    db.column("integer", [1, -1])
    seen = []
    check = insitu.expect("positive", "x >= 0", actions=insitu.Actions(error=lambda: seen.append(values("clean"))))
    done = publish(check, on_fail="drop")
    assert seen == [[1]]
    assert done.run.publication.published == done.run.meta["publication"]["published"] == 1


@pytest.mark.parametrize("table", ["t", "SELECT * FROM t"])
def test_failing_rows_queries_outlive_the_publication(db, publish, table):
    db.column("integer", [1, -1, 1])
    done = publish(POSITIVE, col("x").unique(), table=table, key="id", on_fail="drop")
    assert [db.failing_ids(result) for result in done.run] == [[1], [0, 2]]
    assert list(done.run.rows("positive").iloc[:, -1]) == [-1]
