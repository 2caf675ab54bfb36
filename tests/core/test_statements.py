"""What a run costs."""

import pytest

import insitu
from insitu import col

x = col("x")


def test_row_checks_and_aggregates_share_one_scan_and_each_key_one_grouping(db):
    db.table("t", "id integer, x integer, s text", [(0, 1, "a"), (1, 1, "b")])
    scanned = [x.not_null(), x.between(0, 9, where="s = 'a'"), x.mean(min=0), col("s").matches("a"), insitu.row_count()]
    by_x = [x.unique(), x.unique(where="s = 'a'"), insitu.group_row_count("x", max=5)]
    by_both = [insitu.unique("x", "s"), insitu.unique("s", "x", ignore="never")]
    run = db.validate(*scanned, *by_x, *by_both)
    assert [result.statement_ids[-1] for result in run] == [1] * 5 + [2] * 3 + [3] * 2
    assert [(statement.id, statement.seconds > 0) for statement in run.statements] == [(1, True), (2, True), (3, True)]


def test_failing_rows_cost_one_more_scan_and_none_when_all_pass(db):
    db.table("t", "id integer, x integer, s text", [(0, 1, "a"), (1, None, "b")])
    failing = db.validate(x.not_null(), x.at_least(5), col("s").in_("a"), result_format="COMPLETE")
    assert [result.sample.rows for result in failing] == [((1, None),), ((0, 1),), ((1, "b"),)]
    assert len(failing.statements) == 2
    assert len(db.validate(x.at_least(0), col("s").not_null(), result_format="COMPLETE").statements) == 1


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
def test_statements_split_at_the_engines_limits(db):
    db.column("integer", [1000])
    run = db.validate(*(x.at_most(n) for n in range(1700)), result_format="COMPLETE")
    assert [result.sample.rows for result in run] == [((0, 1000),)] * 1000 + [()] * 700
    if db.name in ("postgres", "duckdb"):
        assert len(run.statements) == {"postgres": 2 + 2, "duckdb": 1 + 2}[db.name]


@pytest.mark.only_on("postgres", reason="it is about Postgres's plans")
def test_the_shared_scan_and_the_grouping_aggregate_in_parallel(db):
    db.sql("CREATE TABLE t AS SELECT n AS id, n % 7 AS x FROM generate_series(1, 50000) AS n; ANALYZE t")
    db.sql("CREATE TABLE parent WITH (parallel_workers = 0) AS SELECT 1 AS x; ANALYZE parent")
    checks = (
        x.between(0, 5),
        x.mean(min=0),
        x.references("parent.x"),
        x.unique(),
        insitu.metric("count(DISTINCT x)", min=1),
    )
    run = db.validate(*checks)
    scan, grouping = (run.statements[run.results[n].statement_ids[-1] - 1] for n in (0, 3))
    assert scan is not grouping
    with db.connect("-c parallel_setup_cost=0 -c parallel_tuple_cost=0 -c min_parallel_table_scan_size=0") as other:
        for statement in (scan, grouping):
            assert "Partial" in str(other.execute(f"EXPLAIN {statement.sql}").fetchall())


def test_samples_are_in_key_order_and_say_when_they_are_cut(db):
    db.table("t", "id integer, x integer, s text", [(n, n // 10 * -1, f"s{n % 2}") for n in reversed(range(25))])
    wanted = {"result_format": "COMPLETE", "max_rows": 3, "partial_unexpected_count": 2}
    cut, whole, repeated = db.validate(x.at_least(0), col("id").less_than(23), col("s").unique(), result_format=wanted)
    assert (cut.sample.rows, cut.sample.truncated) == (((10, -1), (11, -1), (12, -1)), True)
    assert cut.sample.commonest == (((-1,), 10), ((-2,), 5))
    assert (whole.sample.rows, whole.sample.truncated) == (((23,), (24,)), False)
    assert repeated.sample.commonest == ((("s0",), 13), (("s1",), 12))


def test_no_row_value_comes_back_by_default(db):
    db.column("text", ["secret"])
    run = db.validate(x.in_("public"), x.unique())
    assert "secret" not in run.to_json() + run.to_html() + str(run.to_gx())


def test_whole_failing_rows_come_as_a_frame_or_in_chunks(db):
    db.table("t", "id integer, x integer, big bigint", [(n, -n, 2**60 + 1 if n % 2 else None) for n in range(6)])
    run = db.validate(x.at_least(0), x.unique(), insitu.row_count())
    rows = run.rows("x.at_least").rename(columns=str.lower)
    assert (list(rows["id"]), list(rows["big"].dropna())) == ([1, 2, 3, 4, 5], [2**60 + 1] * 3)
    assert [len(chunk) for chunk in run.rows("x.at_least", chunk_size=2)] == [2, 2, 1]
    assert run.rows("x.unique").shape == (0, 3)
    with pytest.raises(insitu.SuiteError, match="no failing rows"):
        run.rows("row_count")


def test_many_lookups_are_not_all_joined_in_one_statement(db):
    db.column("integer", [0, 1])
    db.table("parents", "k integer", [(n,) for n in range(21)])
    run = db.validate(*(col(f"x + {n}").references("parents.k") for n in range(21)))
    assert ([result.unexpected_count for result in run], len(run.statements)) == ([0] * 20 + [1], 2)
