"""What release 0.2.0 stored keeps serving.

That release wrote days 1 to 3 of each case here to release_0_2_sqlite.sql and release_0_2_postgres.sql. Those files
stand for what users have, so neither they nor the cases may be edited.
"""

import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import duckdb
import ibis
import pytest

import insitu
from insitu import col, row_count

HERE = Path(__file__).parent
TABLE = """CREATE TABLE t AS SELECT DATE '2025-03-01' + CAST(n % 5 AS integer) AS day, n % 5 + 1 AS load_day,
    TIMESTAMPTZ '2025-03-01 12:00:00+00' + n % 5 * INTERVAL '1 day' AS loaded_at,
    CASE WHEN n < 100 THEN 'EU' ELSE 'US' END AS region, n % 2 + 1 AS shop, n / 5 % 10 AS amount
    FROM (SELECT CAST(n AS integer) AS n FROM generate_series(0, 399) r (n)) r"""

STEADY = row_count(change="5%")


def cases(n):
    """Each case's suite name, check and options on day `n`."""
    day = date(2025, 3, n)
    both = "day = :day AND region = :region"
    query = "SELECT * FROM t WHERE day = '{}' AND region = '{}'"
    return [
        ("plain", STEADY, {}),
        ("literal", STEADY, {"where": f"day='{day}'"}),
        ("parameters", STEADY, {"where": both, "parameters": {"day": day, "region": "EU"}}),
        ("parameters", STEADY, {"where": both, "parameters": {"day": str(day), "region": "US"}}),
        ("list", STEADY, {"where": "shop IN :shops", "parameters": {"shops": [1]}}),
        ("list", STEADY, {"where": "shop IN :shops", "parameters": {"shops": [1, 2]}}),
        ("zoned", STEADY, {"where": f"loaded_at::date = '{day}' and lower(region) like 'e%'"}),
        ("clock", STEADY, {"where": "loaded_at > now() - interval '1' day AND loaded_at < now()"}),
        ("parts", STEADY, {"where": f"extract(month FROM day) = 3 AND load_day = {n}"}),
        ("named", STEADY, {"where": f"load_day + 0 * shop = {n}", "series": "batches"}),
        ("query", STEADY, {"table": query.format(day, "EU")}),
        ("query", STEADY, {"table": query.format(day, "US")}),
        ("function", STEADY, {"where": lambda t: (t.day == day) & (t.region == "EU")}),
        ("function", STEADY, {"where": lambda t: (t.day == ibis.date(2025, 3, n)) & (t.region == "US")}),
        ("condition", STEADY, {"where": col("day").equals(day)}),
        ("segments", row_count(segment_by="region", change="5%"), {"where": f"day = '{day}'"}),
        ("python", insitu.metric(lambda t: t.amount.sum() * 2, change="5%"), {}),
        ("filtered", col("amount").mean(where="shop = :shop", change="5%"), {"parameters": {"shop": 2}}),
    ]


def run_day(n, target, store):
    return [
        insitu.validate(
            insitu.Suite(name, [check], table="t"), target, history=store, now=f"2025-03-0{n}T18:00", **more
        )
        for name, check, more in cases(n)
    ]


@pytest.fixture
def old_file(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "old.db")) as connection:
        connection.executescript((HERE / "release_0_2_sqlite.sql").read_text())
    return path


def assert_every_case_carries_on(target, store):
    for day in (4, 5):  # the first claims the old series, and the second finds it as its own
        runs = run_day(day, target, store)
        found = [(run.suite, run.results[0].status, run.past.previous_id is not None, run.notices) for run in runs]
        assert found == [(run.suite, "passed", True, ()) for run in runs]
        assert {(run.results[0].segments or run.results)[0].metrics["baseline_run_count"] for run in runs} == {day - 1}
    stored = insitu.History(store).runs()
    assert len(stored) == 5 * len(runs) and stored["database"].notna().all()


def test_a_sqlite_store_carries_on(old_file):
    with duckdb.connect() as database:
        assert_every_case_carries_on(database.execute(TABLE), old_file)


@pytest.mark.only_on("postgres", reason="it is both the store and the database that those runs checked")
def test_a_postgres_store_carries_on(db):
    db.sql(TABLE)
    db.sql((HERE / "release_0_2_postgres.sql").read_text())
    try:
        assert_every_case_carries_on(db.target, f"{db.target}?schema=kept")
    finally:
        db.sql("DROP SCHEMA kept CASCADE")


def test_reading_an_old_store_leaves_it_as_it_is(old_file):
    before, history = old_file.read_bytes(), insitu.History(old_file)
    assert (len(history.runs("plain")), list(history.results("plain")["value"])) == (3, [400] * 3)
    assert len(history.compare("plain").trends["row_count"]) == 3
    assert old_file.read_bytes() == before


def test_old_runs_go_to_the_database_that_agrees_with_them(old_file, tmp_path):
    def run(name, rows, day):
        with duckdb.connect(tmp_path / f"{name}.duckdb") as database:
            database.execute(f"CREATE OR REPLACE TABLE t AS FROM range({rows})")
            suite = insitu.Suite("plain", [STEADY], table="t")
            return str(insitu.validate(suite, database, history=old_file, now=f"2025-03-0{day}").results[0].status)

    runs = [("staging", 5, 4), ("prod", 400, 5), ("staging", 5, 6), ("prod", 5, 7)]
    assert [run(*each) for each in runs] == ["failed", "passed", "skipped", "failed"]


def test_another_filter_does_not_take_over_an_old_series(old_file):
    with duckdb.connect() as database:
        suite = insitu.Suite("list", [STEADY], table="t", where="shop IN :shops")
        run = insitu.validate(suite, database.execute(TABLE), history=old_file, parameters={"shops": [2]})
    assert run.results[0].status == "skipped" and "afresh" in run.notices[0]


def test_default_names_stay_as_they_were(days):
    inner = [col("x").null(severity="error", owner="me"), col("y").null(description="d", tags="a")]
    checks = [
        col("x").between(0, 1),
        col("x").between(0, 2, where="y > 1", mostly=0.5),
        col("x").between(0, 3, nulls="fail", missing=[-1], segment_by="y"),
        insitu.any(inner),
        insitu.any(["x > 1"]),
        insitu.expect(lambda t: t.x > 1),
        insitu.expect(lambda t: t.x > 2),
    ]
    assert [result.name for result in days.run(1, 3, *checks, columns="n AS x, n AS y")] == [
        *("x.between.1865", "x.between.f94b", "x.between.8118"),
        *("any.3a3d", "any.8b4f", "expect.00be", "expect.00be.2"),
    ]
