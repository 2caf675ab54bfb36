"""No SQL that insitu runs costs the user the work of their open transaction on DuckDB."""

import duckdb
import pytest

import insitu
from insitu import col, expect

x = col("x")


@pytest.fixture
def connection():
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE t (x integer, s text); INSERT INTO t VALUES (5, '5'), (-9, 'gone')")
        connection.execute("CREATE TABLE u AS SELECT 5 AS x")
        connection.execute("BEGIN; DELETE FROM t WHERE x = -9; INSERT INTO t VALUES (-1, 'a')")
        yield connection
        assert connection.execute("COMMIT; FROM t ORDER BY x").fetchall() == [(-1, "a"), (5, "5")]


def validate(connection, *checks, **options):
    return insitu.validate(insitu.Suite("test", checks, table="t"), connection, **options)


def test_sql_that_could_fail_anywhere_in_a_check_is_unsupported(connection):
    risky = [
        expect("s = 1"),
        expect("x = 'one'"),
        expect("x + 2147483647 > 0"),
        expect("x IN (SELECT CAST(s AS integer) FROM t)"),
        expect("EXISTS (FROM t u WHERE (u.s || t.s)::int > 0)"),
        expect("x = (SELECT x FROM t)"),
        expect("lag(CAST(s AS integer)) OVER (ORDER BY x) > 0"),
        expect("strptime(s, '%Y') IS NULL"),
        expect(lambda t: t.s.cast("int") > 0),
        insitu.metric("sum(CAST(s AS integer))", min=0),
        insitu.no_rows("WITH c AS (SELECT CAST(s AS integer) AS n FROM {batch}) SELECT * FROM c WHERE n > 0"),
        insitu.no_rows("SELECT * FROM t a JOIN t b ON a.s = b.x"),
        col("CAST(s AS integer)").unique(),
        col("CAST(s AS integer)").references("t.x"),
        col("CAST(s AS integer)").mean(min=0),
        x.references("SELECT CAST(s AS integer) AS n FROM t", key="n"),
        x.unique(where="CAST(s AS integer) > 0"),
        x.not_null(segment_by="CAST(s AS integer)"),
    ]
    run = validate(connection, x.at_least(0), *risky, result_format="COMPLETE")
    assert [result.status for result in run] == ["failed", *["unsupported"] * len(risky)]
    assert all("commit first" in result.diagnostics[0] for result in run.results[1:])
    assert run.rows("x.at_least").s.tolist() == ["a"]


@pytest.mark.parametrize("how", [{"where": "CAST(s AS integer) > 0"}, {"table": "SELECT s::integer AS x FROM t"}])
def test_so_is_every_check_of_such_a_slice_or_query(connection, how):
    run = validate(connection, x.at_least(0), x.unique(), insitu.row_count(), **how)
    assert {result.status for result in run} == {"unsupported"}


def test_sql_that_cannot_fail_gives_what_it_would_outside_a_transaction(connection):
    checks = [
        *(expect("x > 0 OR s = 'b'"), x.unique(), x.references("u.x"), col("s").matches(r"\d"), x.median(1)),
        *(x.sum(min=9, where="s <> 'b'", segment_by="s"), x.stdev(max=1), x.increasing(order_by="s")),
    ]

    def answers():
        run = validate(connection, *checks, where="x <> 0")
        assert [result.diagnostics for result in run if result.unevaluated] == []
        return [(result.status, result.unexpected_count, result.observed_value) for result in run]

    inside = answers()
    connection.execute("COMMIT")
    assert answers() == inside
    connection.execute("BEGIN")
