"""On a large table, statistics are found first and the rows are judged in the shared scan."""

import pytest

from insitu import col


@pytest.mark.only_on("postgres", reason="the rewrite does not pay on DuckDB, and Spark has tests of its own")
def test_statistics_found_first_select_the_rows_that_the_query_does(db):
    db.sql("""CREATE TABLE t AS SELECT n AS id,
        CAST(CASE WHEN n % 1000 = 0 THEN n ELSE n % 7 END AS decimal(9, 2)) AS x,
        CASE WHEN n = 5 THEN CAST('NaN' AS float8) ELSE 1e9 / n END AS y, CAST(NULL AS integer) AS nothing
        FROM generate_series(1, 120000) AS g (n)""")
    db.sql("ANALYZE t")
    checks = [check for name in ("x", "y", "nothing") for check in (col(name).z_score(3), col(name).no_outliers())]
    run = db.validate(*checks, col("x").z_score(3, where="id > 60000", name="late"), where="id <> 120000")
    assert [bool(db.failing_ids(result)) for result in run] == [True] * 4 + [False] * 2 + [True]
    assert [statement.sql for statement in run.statements if "JOIN" in statement.sql or statement.error] == []
