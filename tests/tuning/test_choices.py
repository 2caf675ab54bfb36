"""What is tuned with default settings, and what that reveals."""

import pytest

import insitu
from insitu import col

pytestmark = pytest.mark.skip_on("snowflake", "spark", reason="the rewrites under test are for other engines")

ROWS = 300_000  # Postgres underestimates a table that has no statistics
SHAPE = f"""
SELECT CAST(n AS bigint) AS id, CASE WHEN n = 9 THEN 8 ELSE n END AS dense, n * 1000003 AS sparse,
       row_number() OVER (ORDER BY md5(CAST(n AS text))) AS shuffled,
       CASE WHEN n % 2 = 0 THEN 'secret' ELSE 'Secret' END AS word
FROM generate_series(CAST(1 AS bigint), {ROWS}) AS numbers(n) ORDER BY n"""
CHECKS = [col("dense").unique(), col("shuffled").unique(), col("sparse").unique(), col("word").matches("^[a-z]+$")]


def bitmaps(run):
    return [name for name in ["dense", "shuffled", "sparse"] if f"key bitmap: ({name})" in reasons(run)]


def reasons(run):
    return " ".join(statement.reason for statement in run.statements)


def test_only_dense_keys_get_a_bitmap_with_or_without_statistics(db):
    db.sql(f"CREATE TABLE t AS {SHAPE}")
    db.sql("CREATE VIEW v AS SELECT * FROM t")
    for table in ["t", "v", "SELECT * FROM t"]:
        run = db.validate(*CHECKS, table=table)
        assert bitmaps(run) == ["dense", "shuffled"]
        assert [result.unexpected_count for result in run] == [2, 0, 0, ROWS // 2]
        assert not any("ecret" in statement.sql for statement in run.statements)


def test_no_key_is_written_into_a_statement_unless_failing_rows_were_asked_for(db):
    db.sql(f"CREATE TABLE t AS SELECT CASE WHEN id < 4 THEN 987654321 ELSE id END AS id FROM ({SHAPE}) AS shaped")
    for result_format in [None, "COMPLETE"]:
        run = db.validate(col("id").unique(), result_format=result_format)
        assert run.results[0].unexpected_count == 3
        assert any("9876543" in statement.sql for statement in run.statements) == bool(result_format)


def test_the_failing_rows_of_a_key_are_found_without_sorting_the_table(db):
    db.sql(f"CREATE TABLE t AS {SHAPE}")
    run = db.validate(col("dense").unique(), result_format="COMPLETE")
    assert run.results[0].sample.rows == ((8, 8), (9, 8))
    assert "only crowded buckets are read" in run.statements[-1].reason


def test_a_small_parent_is_joined_in_the_shared_scan(db):
    db.sql(f"CREATE TABLE t AS {SHAPE}")
    db.sql("CREATE TABLE few AS SELECT id FROM t WHERE id <= 100")
    db.sql("ANALYZE few")
    for parent, orphans, is_apart in (("few", ROWS - 100, False), ("t", 0, True)):
        run = db.validate(col("dense").references(f"{parent}.id"))
        assert (run.results[0].unexpected_count, "anti-join" in reasons(run)) == (orphans, is_apart)


def test_stale_statistics_change_no_answer(db):
    db.sql(f"CREATE TABLE t AS {SHAPE}")
    db.sql("ANALYZE t")
    for kept, failing in [(10, [2, 0, 0, 5]), (0, [0, 0, 0, 0])]:
        db.sql(f"DELETE FROM t WHERE id > {kept}")
        assert [result.unexpected_count for result in db.validate(*CHECKS)] == failing


def test_a_small_table_or_a_view_that_is_costly_to_start_is_not_probed(db):
    db.sql(f"CREATE TABLE t AS {SHAPE}")
    db.sql("CREATE TABLE small AS SELECT * FROM t WHERE id < 1000")
    db.sql("CREATE VIEW sorted AS SELECT * FROM t ORDER BY word, sparse LIMIT 200000")
    for table in ["small", "sorted"]:
        assert len(db.validate(CHECKS[0], table=table).statements) == 2


def test_plan_shows_the_statements_that_a_run_sends_and_why(db, cli, tmp_path):
    db.sql(f"CREATE TABLE t AS {SHAPE}")
    suite = tmp_path / "suite.yml"
    suite.write_text("table: t\ncolumns: {dense: [unique]}")
    shown = cli("plan", suite, "--url", db.target).output
    run = insitu.validate(suite, db.target)
    assert "key bitmap: (dense)" in shown
    assert all(statement.reason in shown for statement in run.statements)


@pytest.mark.only_on("duckdb", reason="it is about DuckDB's plans")
def test_finding_duplicates_spills_to_disk_when_memory_is_short(db):
    db.sql("CREATE TABLE t AS SELECT n AS id, md5(CAST(greatest(n, 1) AS text)) AS x FROM range(2000000) AS numbers(n)")
    db.release()
    run = insitu.validate(
        insitu.Suite("keys", [col("x").unique()], table="t"), f"{db.target}?memory_limit=90MB&threads=2"
    )
    assert run.results[0].unexpected_count == 2


def test_a_regex_is_run_once_a_value_only_on_a_column_whose_values_repeat(db):
    db.sql(f"CREATE TABLE t AS SELECT id, word, md5(CAST(id AS text)) AS digest FROM ({SHAPE}) AS shaped")
    rewrite = {"postgres": "known matches", "duckdb": "once per value"}[db.name]
    for column, repeats in [("word", True), ("digest", False)]:
        assert (rewrite in reasons(db.validate(col(column).matches("^(s|[0-9a-f]+)")))) == repeats


def test_a_probe_reads_only_the_columns_that_are_checked(db):
    db.sql(f"CREATE TABLE t AS {SHAPE}")
    probe, *_ = db.validate(col("dense").unique()).statements
    assert "probe" in probe.reason
    assert 'SELECT "dense" FROM' in probe.sql


@pytest.mark.only_on("duckdb", reason="only DuckDB compares neighbours faster than it groups")
@pytest.mark.parametrize("keeps_order", [True, False])
def test_a_key_that_starts_in_order_is_counted_rightly_whether_or_not_it_stays_so(db, keeps_order):
    rising = "CASE WHEN id % 50000 < 3 THEN id - id % 50000 ELSE id END * 1000"
    late = "CASE WHEN id = 240000 THEN 5 ELSE id END * 1000"
    db.sql(f"CREATE TABLE t AS SELECT id, {rising} AS rising, {late} AS late FROM range(1000000) AS numbers(id)")
    db.release()
    suite = insitu.Suite("keys", [col("rising").unique(), col("late").unique()], table="t")
    run = insitu.validate(suite, f"{db.target}?preserve_insertion_order={keeps_order}&threads=4")
    assert [(result.metrics["duplicate_group_count"], result.unexpected_count) for result in run] == [(20, 60), (1, 2)]
    assert "sorted key: rising" in reasons(run)
    assert "key hashes: (late)" in reasons(run)
    assert "key hashes: (rising)" not in reasons(run)


@pytest.mark.only_on("duckdb", reason="only DuckDB compares a row with each member of a list")
def test_lists_are_not_searched_for_each_row_of_a_table_or_a_file(db, tmp_path):
    db.sql("CREATE TABLE t AS SELECT n, 'v' || n % 500 AS x FROM range(20000) AS numbers(n)")
    db.sql(f"COPY t TO '{tmp_path / 't.csv'}'")
    for table in ("t", str(tmp_path / "t.csv")):
        for check, failing, rewrite in (
            (col("x").in_(["v1", "v2"]), 19_920, "once per value"),
            (col("x").not_in([f"v{n}" for n in range(200)]), 8000, "once per value"),
            (col("x").not_in([f"v{n}" for n in range(-9800, 200)]), 8000, "long lists"),
            (col("x").not_in([f"v{n}" for n in range(-9800, 200)], missing=["v1"]), 7960, "long lists"),
            (col("n").in_(list(range(-9800, 200))), 19_800, "long lists"),
        ):
            run = insitu.validate(insitu.Suite("lists", [check]), db.target, table=table)
            assert (run.results[0].unexpected_count, rewrite in run.statements[-1].reason) == (failing, True)
