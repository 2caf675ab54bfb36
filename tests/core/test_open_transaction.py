"""SQL that fails does not cost the user the work of their open transaction on DuckDB."""

import duckdb
import pytest

import insitu
from insitu import col, expect

x = col("x")


@pytest.fixture
def connection():
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE t (x integer, s text); INSERT INTO t VALUES (5, '5'), (-9, 'gone')")
        connection.execute("BEGIN; DELETE FROM t WHERE x = -9; INSERT INTO t VALUES (-1, 'a')")
        yield connection
        assert connection.execute("COMMIT; FROM t ORDER BY x").fetchall() == [(-1, "a"), (5, "5")]


def validate(connection, *checks, **options):
    return insitu.validate(insitu.Suite("test", checks, table="t"), connection, **options)


def test_sql_that_fails_anywhere_in_a_check_errors_that_check_alone(connection):
    broken = [
        expect("no_such_function(x)"),
        expect("s = 1"),
        expect("x IN (SELECT CAST(s AS integer) FROM t)"),
        expect("CAST(s AS integer) > ALL (SELECT x FROM t)"),
        expect("EXISTS (SELECT 1 FROM t u WHERE u.x = t.x AND CAST(u.s AS integer) > 0)"),
        expect("x = (SELECT x FROM t)"),
        expect("x = (SELECT u.x FROM t u WHERE u.x >= t.x)"),
        expect("CAST((SELECT max(s) FROM t) AS integer) > 0"),
        expect("lag(CAST(s AS integer)) OVER (ORDER BY x) > 0"),
        expect("CAST(lag(s) OVER (ORDER BY x) AS integer) > 0"),
        expect("count(*) OVER (PARTITION BY CAST(s AS integer)) = 1"),
        insitu.metric("sum(CAST(s AS integer))"),
        insitu.metric("CAST(max(s) AS integer)"),
        insitu.no_rows("WITH c AS (SELECT CAST(s AS integer) AS n FROM {batch}) SELECT * FROM c WHERE n > 0"),
        insitu.no_rows("SELECT * FROM t WHERE x IN (SELECT x FROM t WHERE s <> 'a') AND s::integer > 0"),
        insitu.no_rows("SELECT * FROM t a JOIN t b ON CAST(a.s AS integer) = b.x"),
        insitu.no_rows("SELECT x FROM t GROUP BY 1 HAVING CAST(max(s) AS integer) > 0 UNION SELECT 1"),
        col("CAST(s AS integer)").unique(),
        col("CAST(s AS integer)").references("t.x"),
        col("CAST(s AS integer)").mean(min=0),
        col("to_days(x)").at_least("soon"),
        x.references("SELECT CAST(s AS integer) AS n FROM t", key="n"),
        x.unique(where="CAST(s AS integer) > 0"),
        x.not_null(segment_by="CAST(s AS integer)"),
    ]
    run = validate(connection, x.at_least(0), *broken, result_format="COMPLETE")
    assert [result.status for result in run] == ["failed", *["errored"] * len(broken)]
    assert run.rows("x.at_least").s.tolist() == ["a"]
    with pytest.raises(insitu.DatabaseError, match="cannot be computed"):
        run.rows(run.results[2].name)


@pytest.mark.parametrize("how", [{"where": "CAST(s AS integer) > 0"}, {"table": "SELECT s::integer AS x FROM t"}])
def test_so_may_the_slice_or_the_query(connection, how):
    run = validate(connection, x.at_least(0), x.unique(), insitu.row_count(), **how)
    assert {result.status for result in run} == {"errored"}


def test_a_cast_that_cannot_be_tried_is_refused(connection):
    (result,) = validate(connection, expect("EXISTS (FROM t u WHERE (u.s || t.s)::int > 0)"))
    assert (result.status, "commit first" in result.diagnostics[0]) == ("unsupported", True)


def test_sql_that_does_not_fail_gives_what_it_would_outside_a_transaction(connection):
    checks = [
        expect("x <= 2 * (SELECT avg(x) FROM t)"),
        expect("x IN (SELECT length(s) * 5 FROM t) OR random() > 2"),
        expect("EXISTS (SELECT 1 FROM t u WHERE u.x > t.x AND lower(u.s) <> 'b')"),
        expect("x - lag(x) OVER (ORDER BY x) > 9", nulls="skip"),
        expect("sum(x) OVER (ORDER BY x ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) > 0"),
        expect("list_filter([x], lambda n: n > 0) <> []"),
        expect("CAST(s AS integer) > 9", where="s <> 'a'"),
        expect(lambda t: t.x > t.x.mean()),
        expect("x = (SELECT u.x FROM t u WHERE u.s <> t.s)"),
        expect("lag(x IGNORE NULLS) OVER (ORDER BY x) < x"),
        insitu.metric("mad(x) + mean(x)", max=0),
        insitu.no_rows("SELECT x * 2 AS twice FROM {batch} WHERE twice + 1 > 5"),
        insitu.no_rows("SELECT * FROM t WHERE s <> 'a' AND s::integer > 1"),
        insitu.metric("sum(x) / count(DISTINCT s) + count(*) FILTER (WHERE x > 0)", max=0),
        insitu.no_rows("SELECT upper(s), count(*) AS n FROM {batch} GROUP BY ALL HAVING n > 0 ORDER BY 1"),
        insitu.no_rows("WITH c AS (FROM t) SELECT a.* FROM c a LEFT JOIN t b ON a.x + 6 = b.x WHERE b.x IS NULL"),
        *(col("abs(x)").median(1), col("abs(x)").unique(), col("x + 6").references("t.x")),
        *(x.sum(min=9, where="s <> 'b'", segment_by="s"), x.stdev(max=1), x.increasing(order_by="s")),
    ]

    def answers():
        run = validate(connection, *checks, where="abs(x) > 0")
        assert [result.diagnostics for result in run if result.unevaluated] == []
        return [(result.status, result.unexpected_count, result.observed_value) for result in run]

    inside = answers()
    connection.execute("COMMIT")
    assert answers() == inside
    connection.execute("BEGIN")
