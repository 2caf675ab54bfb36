"""Checks of the table as a whole."""

from datetime import timedelta
from decimal import Decimal

import duckdb
import pytest

import insitu
from insitu import col

x = col("x")


def observed(run):
    return [(result.success, result.observed_value) for result in run]


def test_aggregates_are_bounded(db):
    db.column("decimal(10, 2)", [1, 2.5, 5.5, None])
    run = db.validate(
        insitu.row_count(4, 4),
        insitu.row_count(min=4, strict_min=True),
        x.min(min=1),
        x.max(max=5),
        x.sum(9, 9),
        x.mean(3, 3),
        x.mean(min=4, where="x > 1"),
        x.min(min=1, nulls="fail"),
    )
    assert observed(run) == [(1, 4), (0, 4), (1, 1), (0, Decimal("5.5")), (1, 9), (1, 3), (1, 4), (0, 1)]


def test_with_nothing_to_observe_a_metric_fails_and_a_row_check_passes(db):
    db.column("integer", [])
    run = db.validate(x.min(), x.mean(min=0), x.sum(min=0), insitu.metric("max(x)", min=0), x.not_null(), x.unique())
    assert observed(run) == [(False, None)] * 4 + [(True, None)] * 2


def test_a_null_rate_has_metrics_with_units(db):
    db.column("integer", [None] * 3 + [1] * 7)
    met, missed = db.validate(x.null_rate(0.3), x.null_rate(0.29))
    assert (met.success, missed.success) == (True, False)
    assert met.metrics == {"row_count": 10, "null_count": 3, "null_rate": 0.3}
    assert met.units == {"row_count": "count", "null_count": "count", "null_rate": "ratio"}


def test_a_metric_of_ones_own_shares_the_scan_when_it_can(db):
    db.column("integer", [1, 2, 2, 5])
    run = db.validate(
        insitu.metric("sum(x * id)", max=21),
        insitu.metric("sum(x) - count(*)", max=1, where="x = 2"),
        insitu.metric("count(DISTINCT x)", min=2, where="id > 0"),
        x.not_null(),
    )
    assert observed(run)[:3] == [(True, 21), (False, 2), (True, 2)]
    assert [result.statement_ids for result in run] == [(1,), (1,), (2,), (1,)]


def test_a_metric_must_be_one_value(db):
    db.column("integer", [1, 2])
    run = db.validate(insitu.metric("x", min=0), insitu.metric("count(*) OVER ()", min=0), x.not_null())
    assert [result.status for result in run] == ["errored", "errored", "passed"]


def test_freshness_is_measured_from_one_now(db):
    db.table(
        "t",
        "id integer, z timestamptz, x timestamp, d date",
        [(0, "2024-06-01 10:00:00+02", "2024-06-01 10:00", "2024-06-01")],
    )
    run = db.validate(
        col("z").freshness("4h"),
        col("z").freshness("3h 59m"),
        x.freshness(timedelta(hours=2)),
        x.freshness("2 hours", timezone="Europe/Paris"),
        col("d").freshness("1d"),
        now="2024-06-01T12:00:00Z",
    )
    assert [(r.success, r.metrics["age_seconds"] / 3600) for r in run] == [(1, 4), (0, 4), (1, 2), (0, 4), (1, 12)]


def test_row_counts_are_compared_within_a_database_and_across_two(db):
    db.column("integer", [1, 2])
    db.table("other", "id integer", [(1,)])
    equal = insitu.row_count_equal
    with duckdb.connect().execute("CREATE TABLE copied AS FROM range(2)") as elsewhere:
        checks = equal("other"), equal("copied", source="lake"), equal(), equal("copied", source="nowhere")
        run = db.validate(*checks, sources={"lake": elsewhere})
    assert [result.status for result in run] == ["failed", "passed", "unsupported", "unsupported"]
    assert run.results[0].metrics == {"left_row_count": 2, "right_row_count": 1}


def test_an_unreachable_source_costs_only_its_own_check(db, tmp_path):
    db.column("integer", [1])
    sources = {"lake": f"duckdb:///{tmp_path}/gone.duckdb"}
    run = db.validate(insitu.row_count_equal("t", source="lake"), x.not_null(), sources=sources)
    assert [result.status for result in run] == ["errored", "passed"]


def test_a_bound_means_what_it_looks_like(db):
    db.column("integer", [1, 5, None, 3])
    written = [
        {"max": 4},
        {"max": 9},
        {"min": 2},
        {"min": 0},
        {"min": 0, "max": 2},
        {"null_rate": "25%"},
        {"null_rate": 5},
    ]
    conditions = [{"metric": "sum(x) > 100"}, {"metric": "sum(x) > 1"}, {"row_count": 3}]
    run = db.validate({"table": "t", "columns": {"x": written}, "checks": conditions})
    assert [result.status[0] for result in run] == list("fpfpfpe" + "fpf")
    assert [result.status for result in db.validate(x.max(4), insitu.row_count(3))] == ["failed", "failed"]


def test_a_count_of_rows_does_not_excuse_a_check_of_the_whole_table(db):
    db.column("integer", [])

    def severity(thresholds):
        return db.validate({"table": "t", "thresholds": thresholds, "checks": [{"row_count": {"min": 1}}]}).severity

    assert [severity(own) for own in ([1, 100], [5], [1], [1, 1, "50%"])] == ["error", "error", "warning", "critical"]


@pytest.mark.parametrize("type_name", ["date", "timestamp", "timestamptz"])
def test_a_date_far_ahead_does_not_keep_a_table_fresh(db, type_name):
    db.column(type_name, ["2020-01-01", "2205-01-01"])
    stale = db.result(col("x").freshness("1d"), now="2020-01-09")
    assert (stale.status, stale.metrics["age_seconds"]) == ("failed", 8 * 86400)
    assert db.result(col("x").freshness("1d", where="id = 1"), now="2020-01-09").status == "failed"


@pytest.mark.skip_on("snowflake", "spark", reason="its query is written in the SQL of Postgres and DuckDB")
def test_markers_that_a_column_cannot_hold_are_passed_over(db):
    query = "SELECT 0 AS id, ARRAY[1] AS a, INTERVAL '1 day' AS i, CAST('NaN' AS double precision) AS f, 'x' AS s"
    suite = insitu.Suite("s", [insitu.complete(missing=["", "N/A", "-999"]), insitu.complete(missing=[float("nan")])])
    assert [result.status for result in db.validate(suite, table=query)] == ["passed", "failed"]


def test_each_timestamp_includes_those_with_a_zone(db):
    db.table("t", "id integer, a timestamp, b timestamptz", [(0, "2020-01-01", None)])
    assert [result.success for result in db.validate(insitu.each(type="timestamp").not_null())] == [True, False]


def test_a_metric_that_fails_for_its_nulls_says_so(db):
    db.column("integer", [1, None, 3])
    result = db.result(insitu.col("x").mean(min=1, nulls="fail"))
    assert (result.success, result.diagnostics) == (False, ("1 row is NULL, and the check has `nulls: fail`",))
