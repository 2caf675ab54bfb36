"""Checks of each value."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

import insitu
from insitu import col

x = col("x")


def test_every_comparison_counts_the_rows_that_its_query_returns(db):
    db.column("integer", [1, 2, 3, None, 5])
    wanted = [
        (x.not_null(), [3]),
        (x.null(), [0, 1, 2, 4]),
        (x.between(2, 3), [0, 4]),
        (x.between(1, 5, strict_min=True, strict_max=True), [0, 4]),
        (x.greater_than(2), [0, 1]),
        (x.at_least(2), [0]),
        (x.less_than(3), [2, 4]),
        (x.at_most(3), [4]),
        (x.equals(2), [0, 2, 4]),
        (x.not_equals(2), [1]),
        (x.in_([1, 5, None]), [1, 2]),
        (x.in_([]), [0, 1, 2, 4]),
        (x.not_in(1, 5), [0, 4]),
        (x.at_least(1.5), [0]),
        (x.at_most(2.5), [2, 4]),
        (x.in_([1.5, 2.0]), [0, 2, 4]),
        (x.between(-1e60, 1e60), []),
        (x.greater_than(col("id")), []),
        (x.at_most(col("id")), [0, 1, 2, 4]),
    ]
    run = db.validate(*(check for check, _ in wanted))
    assert [db.failing_ids(result) for result in run] == [ids for _, ids in wanted]


def test_nulls_are_skipped_failed_or_passed(db):
    db.column("integer", [1, -1, None, None])
    run = db.validate(*(x.at_least(0, nulls=rule) for rule in (None, "fail", "pass")))
    assert [(r.element_count, r.missing_count, db.failing_ids(r)) for r in run] == [
        (4, 2, [1]),
        (4, 0, [1, 2, 3]),
        (4, 0, [1]),
    ]


def test_a_tolerance_is_met_exactly(db):
    db.column("integer", [9] * 7 + [1] * 93 + [None] * 20)
    run = db.validate(*(x.at_most(5, mostly=share) for share in (0.93, "93%", 0.931)))
    assert [result.status for result in run] == ["passed", "passed", "failed"]


def test_nan_fails_any_range(db):
    db.column("double precision", [0.5, "NaN", "Infinity", None])
    run = db.validate(x.at_least(0), x.at_most(1), x.greater_than(col("id")), x.mean(min=0), x.max(min=0))
    assert [db.failing_ids(result) for result in run.results[:3]] == [[1], [1, 2], [1]]
    assert [result.status for result in run.results[3:]] == ["failed", "failed"]


@pytest.mark.skip_on("snowflake", "spark", reason="its set-up SQL is beyond Spark and the emulator")
def test_a_small_float_equals_the_number_that_was_typed(db):
    db.column("real", [0.1, 0.2])
    run = db.validate(x.in_([0.1]), x.at_most(0.1), x.between(0.1, 0.2), x.max(max=0.2))
    assert [db.failing_ids(result) for result in run.results[:3]] == [[1], [1], []]
    assert (run["x.max"].success, run["x.max"].observed_value) == (True, 0.2)
    mean = db.result(x.mean(max=0.15))
    assert (mean.success, mean.observed_value) == (True, 0.15)


def test_decimals_and_big_integers_never_pass_through_a_float(db):
    rows = [(0, "1.00000000000000000001", 2**53 + 1), (1, 1, 2**53)]
    db.table("t", "id integer, x decimal(38, 20), n bigint", rows)
    n = col("n")
    run = db.validate(
        x.at_most(1),
        x.at_most(Decimal("1.000000000000000000005")),
        x.less_than(10**30),
        n.at_most(2**53),
        n.at_most(float(2**53)),
        x.max(max=1),
        x.mean(max=1),
        n.sum(max=2**54),
    )
    assert [db.failing_ids(result) for result in run.results[:5]] == [[0], [0], [], [0], [0]]
    assert [result.status for result in run.results[5:]] == ["failed"] * 3


def test_times_mean_the_same_in_any_client(db):
    rows = [(0, "2024-01-01 23:00:00+00", "2024-01-01 23:00:00", "2024-01-01")]
    rows += [(1, "2024-01-02 01:00:00+00", "2024-01-02 02:00:00", "2024-01-02")]
    db.table("t", "id integer, zoned timestamptz, naive timestamp, d date", rows)
    zoned, naive = col("zoned"), col("naive")
    wanted = [
        (zoned.at_least("2024-01-02"), [0]),
        (zoned.at_least("2024-01-02T03:00:00+03:00"), [0]),
        (naive.at_least(datetime(2024, 1, 2, tzinfo=UTC)), [0]),
        (col("d").at_least("2024-01-01T12:00:00"), [0]),
        (col("d").in_([date(2024, 1, 2)]), [0]),
        (col("d").at_least("2 Jan 2024"), [0]),
        (zoned.equals(naive), [1]),
        (insitu.expect("zoned >= DATE '2024-01-02'" if db.name == "trino" else "zoned >= '2024-01-02'"), [0]),
        (insitu.expect("zoned >= naive"), [1]),
        (insitu.expect("CAST(zoned AS DATE) = d"), []),
        (insitu.expect("naive < CURRENT_TIMESTAMP"), [1]),
    ]
    run = db.validate(*(check for check, _ in wanted), now="2024-01-02T00:00:00Z")
    assert [db.failing_ids(result) for result in run] == [ids for _, ids in wanted]


def test_text_stays_text(db):
    awkward = ["O'Brien", "back\\slash", "100%", ":name", "a\nb", "'; DROP TABLE t; --", "日本"]
    db.column("text", [*awkward, "other"])
    run = db.validate(x.in_(awkward), x.matches(r"^\D+$"), x.length(2, 5), x.less_than("a"))
    assert [db.failing_ids(result) for result in run] == [[7], [2], [0, 1, 5], [1, 4, 6, 7]]


@pytest.mark.skip_on("snowflake", "spark", reason="its set-up SQL is beyond Spark and the emulator")
def test_a_caseless_collation_does_not_hide_differences(db):
    if db.name == "postgres":
        db.sql("CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
    db.column("text COLLATE nocase", ["a", "A"])
    for table in ("t", "SELECT * FROM t"):
        run = db.validate(x.in_(["a"]), x.unique(), x.matches("^a"), table=table, result_format="COMPLETE")
        assert [db.failing_ids(result) for result in run] == [[1], [], [1]]


@pytest.mark.only_on("postgres", reason="these are Postgres's types")
def test_padding_is_not_part_of_the_text(db):
    db.column("char(3)", ["a", "abc"])
    assert [db.failing_ids(result) for result in db.validate(x.matches("^a$"), x.length(max=1))] == [[1], [1]]


def test_extra_values_count_as_missing(db):
    db.table("t", "id integer, x text, n integer", [(0, "a", 1), (1, "N/A", 2), (2, "", 3), (3, None, 4), (4, "b", -1)])
    markers = ["N/A", "", -1]
    run = db.validate(x.not_null(missing=markers), x.in_(["a"], missing=markers), insitu.complete(missing=markers))
    assert [db.failing_ids(result) for result in run] == [[1, 2, 3], [4], [1, 2, 3, 4]]
    assert run["x.in"].missing_count == 3


def test_a_check_can_be_made_of_many_columns(db):
    db.table("t", "id integer, a_id integer, b_id text, n double precision", [(0, None, "b", -1)])
    each = insitu.each
    run = db.validate(each(pattern="*_id").not_null(), each(type="number").at_least(0), each(["id", "n"]).unique())
    assert {result.name.lower(): result.status for result in run} == {
        **dict.fromkeys(["a_id.not_null", "n.at_least"], "failed"),
        **dict.fromkeys(["b_id.not_null", "id.at_least", "a_id.at_least", "id.unique", "n.unique"], "passed"),
    }
    assert db.result(each(pattern="nothing_*").not_null()).status == "errored"


@pytest.mark.only_on("postgres", reason="these are Postgres's types")
def test_types_that_python_cannot_order_or_that_hide_a_null(db):
    db.sql("CREATE TYPE pair AS (a integer, b text)")
    db.table("t", "id integer, m money, i interval, x pair", [(0, 1000, "1 mon", "(,)"), (1, 2, "1 day", None)])
    run = db.validate(col("m").max(max="5"), col("i").max(max="29 days"), col("i").min(min="1 day"), x.not_null())
    assert [result.status for result in run.results[:3]] == ["failed", "failed", "passed"]
    assert db.failing_ids(run["x.not_null"]) == [1]


@pytest.mark.only_on("duckdb", reason="these are DuckDB's types")
@pytest.mark.parametrize(("declared", "low", "high"), [("hugeint", -(2**127), 2**127 - 1), ("uhugeint", 0, 2**128 - 1)])
def test_a_bound_just_beyond_a_128_bit_type_is_compared_exactly(db, declared, low, high):
    values = [low, low + 1, high - 1, high]
    db.column(declared, map(str, values))
    for bound in (low - 1, low, 2**127, high, high + 1):
        run = db.validate(x.at_least(bound), x.at_most(bound), x.equals(bound))
        wanted = sum(v < bound for v in values), sum(v > bound for v in values), sum(v != bound for v in values)
        assert tuple(result.unexpected_count for result in run) == wanted


@pytest.mark.only_on("duckdb", reason="these are DuckDB's types")
def test_nanoseconds_and_128_bit_integers_are_not_rounded_away(db):
    rows = [(0, "2024-01-01 00:00:00.000000001", 2**128 - 1), (1, "2024-01-01 00:00:00.000000002", 0)]
    db.table("t", "id integer, x timestamp_ns, n uhugeint", rows)
    checks = x.max(max="2024-01-01"), x.at_most(rows[0][1]), x.null(segment_by="x"), col("n").at_most(2**128 - 1)
    assert [result.status for result in db.validate(*checks)] == ["failed", "errored", "errored", "passed"]
