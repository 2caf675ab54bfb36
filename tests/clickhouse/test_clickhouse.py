"""Where ClickHouse's defaults differ from standard SQL, on the non-nullable columns that its tables usually have."""

from contextlib import closing

import duckdb
import pytest

import insitu
from insitu import col

pytestmark = pytest.mark.only_on("clickhouse", reason="these are its types and defaults")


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
    in_ibis = db.validate(
        insitu.metric(lambda t: t.x.sum(), max=0),
        insitu.metric(lambda t: t.x.mean(), max=0),
        insitu.expect(lambda t: t.x.lag().over(order_by="id").notnull()),
        insitu.expect(lambda t: t.x.lead().over(order_by="id").notnull()),
    ).results
    assert [result.observed_value for result in in_ibis[:2]] == [-17 * 10**18, -8.5e18]
    assert [db.failing_ids(result) for result in in_ibis[2:]] == [[1], [2]]


def test_text_is_characters(db):
    create(db, "x LowCardinality(String)", r"(1, '日本'), (2, 'a\n'), (3, 'abc')")
    assert db.failing(col("x").length(max=2)) == [3]
    assert db.failing(col("x").matches("^..$")) == [2, 3]


def test_a_column_with_a_zone_is_compared_in_utc(db):
    create(db, "x DateTime('Pacific/Chatham'), d Date", "(1, '2020-01-01 13:45:00', '2020-01-01')")
    assert db.failing(col("x").equals(col("d"))) == db.failing(col("x").at_most("2020-01-01")) == []
    assert db.result(col("x").freshness("1d"), now="2020-01-09").metrics["age_seconds"] == 8 * 86400


def test_a_value_that_the_type_cannot_hold_is_an_error(db):
    create(db, "x IPv4", "(1, '1.2.3.4'), (2, '5.6.7.8')")
    good, *bad = db.validate(*map(col("x").equals, ["1.2.3.4", "1.2.3"]), col("x").equals("1.2.3.4", missing=["-"]))
    assert db.failing_ids(good) == [2]
    assert [result.status for result in bad] == ["errored"] * 2


def test_one_checks_sql_does_not_change_the_rows_of_another(db):
    create(db, "a Array(Int32)", "(1, [1, 2]), (2, [])")
    refused = ["arrayJoin(a) > 0", lambda t: t.a.unnest() > 0, "(id - 1 AS id) >= 0"]
    allowed = ["arrayExists(id -> id > 0, a)", "(id + 1 AS next) < 3", "id < (SELECT max(arrayJoin(a)) FROM t)"]
    filtered = insitu.no_rows("SELECT id FROM {batch} WHERE arrayJoin([id, 0]) = 2")
    run = db.validate(*map(insitu.expect, refused + allowed), filtered, col("id").at_most(1))
    assert [result.status for result in run.results[:3]] == ["errored"] * 3
    assert [db.failing_ids(result) for result in run.results[3:]] == [[2]] * 5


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


def test_a_uint8_is_a_condition_only_where_one_is_needed(db):
    create(db, "x String, flag UInt8", "(1, 'ab', 3), (2, 'b', 0), (3, 'a', 1)")
    for condition in ("startsWith(x, 'a')", "flag", "if(id = 2, 0, 1)", "multiSearchAny(x, ['a'])"):
        assert db.failing(insitu.expect(condition)) == [2]
    assert db.failing(col("id").decreasing(where="flag")) == [3]
    assert db.failing(col("if(id > 1, 2, 1)").at_most(1), table="SELECT id, flag > 0 AS flag FROM t") == [2, 3]
    by_condition = db.result(insitu.row_count(min=1, segment_by="(id > 1)"))
    assert [repr(part.segment["(id > 1)"]) for part in by_condition.segments] == ["False", "True"]


def test_a_metric_that_may_be_a_false_condition_does_not_pass(db):
    create(db, "x String, stars UInt8", "(1, 'ab', 3), (2, 'b', 5)")
    wanted = {"sum(id) > 100": "failed", "toBool(min(id > 1))": "failed", "max(id > 1)": "passed"}
    wanted |= {"min(id > 1)": "errored", "min(multiSearchAny(x, ['a']))": "errored", "max(stars)": "passed"}
    run = db.validate(*map(insitu.metric, wanted))
    assert [result.status for result in run] == list(wanted.values())
    assert run.results[-1].observed_value == 5 and "cast it to a boolean" in run.results[-2].diagnostics[0]


def test_a_users_join_and_aggregates_have_nulls_and_the_views_that_they_read_do_not(db):
    create(db, "x Int32", "(1, 0), (2, 5), (3, 7)")
    create(db, "y Int32", "(5, 9)", name="parent")
    db.native(
        "CREATE VIEW orphans AS SELECT t.id AS id, (SELECT max(y) FROM main.parent WHERE y < 0) + 1 AS one "
        "FROM main.t LEFT JOIN main.parent AS p ON x = p.id WHERE y = 0"
    )
    queries = [
        "SELECT orphans.id FROM orphans LEFT JOIN parent ON one = parent.id WHERE parent.id IS NULL",
        "SELECT t.id FROM t LEFT JOIN main.orphans o ON o.id = t.id WHERE one IS NOT NULL",
        "SELECT * FROM {batch} WHERE one = (SELECT min(id) FROM t)",
        "SELECT t.id FROM t LEFT JOIN parent p ON x = p.id WHERE y = 0 SETTINGS join_use_nulls = 0",
    ]
    run = db.validate(
        *map(insitu.no_rows, queries),
        insitu.metric("sum(one)", min=2),
        insitu.metric("argMax(id, one)", max=9, where="id > 9"),
        col("id").quantiles([0.5], ranges=[[1, 1]]),
        insitu.no_rows("SELECT t.id FROM t LEFT JOIN parent p ON x = p.id WHERE y = 0"),
        table="orphans",
    )
    assert [db.failing_ids(result) for result in run.results[:4]] == [[1, 3]] * 4
    assert [result.status for result in run.results[4:]] == ["passed", "failed", "passed", "unsupported"]


def test_a_profile_that_cuts_answers_short_changes_none(db):
    from clickhouse_connect import get_client

    create(db, "x Int32, twice Int32 MATERIALIZED x * 2", "(1, 1), (2, 1), (3, 2), (4, 2)")
    lax = {"max_rows_to_group_by": 1, "group_by_overflow_mode": "any", "max_block_size": 1}
    lax |= {"empty_result_for_aggregation_by_empty_set": 1, "join_default_strictness": "ANY", "transform_null_in": 1}
    checks = [col("x").unique(), col("x").references("t.twice"), insitu.row_count(max=0, where="id > 9")]
    with closing(get_client(interface="chdb", path=db.server.folder, database="main", settings=lax)) as client:
        repeated, orphans, none = insitu.validate(insitu.Suite("test", checks, table="t"), client)
    assert repeated.unexpected_count in (None, 4) and orphans.unexpected_count in (None, 2) and none.success


def test_a_change_is_noticed_by_the_parts_of_a_table(db, tmp_path):
    create(db, "day Int32, x Int32", "(1, 1, 1), (2, 2, -1)")
    suite = {"table": "t", "partition_by": "day", "columns": {"x": [{"at_least": 0}]}}
    first, again = (db.validate(suite, history=tmp_path / "history.db") for _ in range(2))
    db.native("DELETE FROM t WHERE x < 0")
    changed = db.validate(suite, history=tmp_path / "history.db")
    assert [run.results[0].unexpected_count for run in (first, again, changed)] == [1, 1, 0]
    assert len(again.statements) < len(first.statements)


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


def test_multiples_are_exact(db):
    columns = "n UInt64, d Decimal(9, 2), w Decimal(9, 0), x Float64"
    create(db, columns, "(1, 6, -0.6, 6, 0.1 + 0.7), (2, 7, 0.7, 7, 0.7)")
    steps = {"n": [2, 0.3, 1.5], "d": [0.3, 0.003], "w": [2, 0.3], "x": [0.2]}
    checks = [{"multiple_of": {"column": name, "step": step}} for name in steps for step in steps[name]]
    run = db.validate({"table": "t", "key": "id", "checks": checks})
    assert [db.failing_ids(result) for result in run] == [[2]] * len(checks)


@pytest.mark.parametrize(
    ("ours", "value", "theirs", "is_equal"),
    [
        ("DateTime64(9, 'Asia/Tokyo')", "'2020-01-01 09:00:00.123456789'", "TIMESTAMP '2020-01-01 00:00:00.123456'", 0),
        ("DateTime64(9, 'UTC')", "'2020-01-01 00:00:00.123456789'", "TIMESTAMP_NS '2020-01-01 00:00:00.123456789'", 1),
        ("DateTime('Asia/Tokyo')", "'2020-01-01 09:00:00'", "TIMESTAMP '2020-01-01'", 1),
        ("Array(Float32)", "[0.1]", "[CAST(0.1 AS double)]", 1),
        ("Array(Float32)", "[0.1]", "[CAST(0.1000001 AS double)]", 0),
        ("Float32", "123456792", "123456790", 0),
        ("Float32", "123456792", "123456792", 1),
    ],
)
def test_reconcile_rounds_nothing(db, ours, value, theirs, is_equal):
    create(db, f"x {ours}", f"(1, {value})")
    with duckdb.connect() as other:
        other.execute(f"CREATE TABLE t AS SELECT 1 AS id, {theirs} AS x")
        assert db.result(insitu.reconcile(source="old"), sources={"old": other}).unexpected_count == 1 - is_equal


def test_an_enum_may_be_blank(db):
    create(db, "x Enum8('' = 0, 'a' = 1)", "(1, ''), (2, 'a')")
    assert db.failing(col("x").not_blank()) == [1]
