"""Where ClickHouse's defaults differ from standard SQL, on the non-nullable columns that its tables usually have."""

from pathlib import Path

import flights
import pytest

import insitu
from insitu import col

pytestmark = pytest.mark.only_on("clickhouse", reason="these are its types and defaults")
SUITE = Path(__file__).parents[2] / "examples/flights/flights.yml"
FAILING = {"dep_time.not_null": 8255, "dep_delay.between": 613, "tailnum.references": 50094, "one_flight_a_day": 48}


def create(db, columns, rows, engine="MergeTree", name="t"):
    db.native(f"CREATE TABLE {name} (id Int32, {columns}) ENGINE = {engine} ORDER BY id")
    db.native(f"INSERT INTO {name} VALUES {rows}")


def test_a_join_finds_orphans_also_from_a_view_that_joins(db):
    create(db, "x Int32", "(1, 0), (2, 5), (3, 7)")
    create(db, "y Int32", "(5, 0)", name="parent")
    db.native("CREATE VIEW v AS SELECT t.id AS id, x, y FROM main.t LEFT JOIN main.parent AS p ON x = p.id")
    assert db.failing(col("x").references("parent.id")) == [1, 3]
    assert db.failing(col("x").references("parent.id"), table="v") == [1, 3]
    assert db.failing(insitu.no_rows("SELECT t.id FROM t LEFT JOIN parent p ON x = p.id WHERE p.id IS NULL")) == [1, 3]


def test_sums_do_not_wrap_and_the_first_row_has_no_predecessor(db):
    create(db, "x Int64", "(1, -9000000000000000000), (2, -8000000000000000000)")
    total, mean, rising = db.validate(col("x").sum(max=0), col("x").mean(max=0), col("x").increasing())
    assert (total.observed_value, mean.observed_value) == (-17 * 10**18, -8.5e18)
    assert db.failing_ids(rising) == []


def test_text_is_characters(db):
    create(db, "x LowCardinality(String)", r"(1, '日本'), (2, 'a\n'), (3, 'abc')")
    assert db.failing(col("x").length(max=2)) == [3]
    assert db.failing(col("x").matches("^..$")) == [2, 3]


def test_a_column_with_a_zone_is_compared_in_utc(db):
    create(db, "x DateTime('Pacific/Chatham'), d Date", "(1, '2020-01-01 13:45:00', '2020-01-01')")
    assert db.failing(col("x").equals(col("d"))) == db.failing(col("x").at_most("2020-01-01")) == []
    assert db.result(col("x").freshness("1d"), now="2020-01-09").metrics["age_seconds"] == 8 * 86400


def test_replaced_rows_are_not_duplicates(db):
    create(db, "x Int32", "(1, -1)", engine="ReplacingMergeTree")
    db.native("INSERT INTO t VALUES (1, 1)")
    assert db.failing(col("id").unique()) == db.failing(col("x").at_least(0)) == []


def test_an_error_shows_no_cell(db):
    create(db, "x String", "(1, 'hunter')")
    result = db.result(insitu.expect("toInt32(x) > 0"), result_format="BOOLEAN_ONLY")
    assert result.status == "errored" and "hunter" not in str(result.diagnostics)


def test_a_timeout_kills_the_statement(db):
    create(db, "x Int32", "(1, 1)")
    endless = insitu.no_rows("SELECT number FROM numbers(1000000000000) WHERE sipHash64(number) = 1")
    with pytest.raises(insitu.DatabaseError, match="timed out"):
        db.result(endless, timeout=1)
    assert db.native("SELECT count() FROM system.processes") == [(1,)]


def test_a_condition_is_not_taken_for_a_number(db):
    create(db, "x String", "(1, 'ab'), (2, 'b')")
    assert db.failing(insitu.expect("startsWith(x, 'a')")) == [2]
    assert db.validate({"table": "t", "checks": [{"metric": "sum(id) > 100"}]}).results[0].status == "failed"
    unclear, clear = db.validate(
        {"table": "t", "checks": [{"metric": "min(id > 1)"}, {"metric": "toBool(min(id > 1))"}]}
    )
    assert (unclear.status, clear.status) == ("unsupported", "failed")
    assert "toBool" in unclear.diagnostics[0]


def test_nan_matches_itself_in_another_table(db):
    for name in ("t", "copy"):
        create(db, "x Float64", "(1, nan), (2, 1)", name=name)
    assert db.failing(insitu.reconcile("copy")) == db.failing(col("x").references("copy.x")) == []


def test_a_run_is_read_only_and_cannot_publish(db):
    create(db, "x Int32", "(1, 1)")
    setting = insitu.metric("max(toUInt8(getSetting('readonly')))", min=1)
    assert db.result(setting).observed_value == 2
    with pytest.raises(insitu.SuiteError, match="cannot publish on clickhouse"):
        insitu.publish({"table": "t", "checks": [{"not_null": "x"}]}, db.target, to="clean")


def test_new_york_flights(db):
    for table, columns in flights.COLUMNS.items():
        db.table(table, columns)
        rows = flights.frame(table).to_csv(header=False, index=False, na_rep=r"\N")
        db.server.client("setup").raw_insert(table, insert_block=rows.encode(), fmt="CSV")
    run = insitu.validate(SUITE, db.target)
    assert {result.name: len(db.failing_ids(result)) for result in run} == FAILING
    assert len(run.rows("one_flight_a_day")) == 48
