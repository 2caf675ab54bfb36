"""`change: auto`, and `change` on a partitioned table."""

import random
from datetime import date, datetime, timedelta

import pandas as pd
import pytest

import insitu
from insitu import col, row_count

START = date(2025, 1, 6)  # a Monday
VOLUME = row_count(change="auto")


def day(n):
    return START + timedelta(n)


def usual_sizes(days, size=1000):
    """Growth, quiet weekends and noise."""
    rng = random.Random(0)
    return [round(size * 1.004**n * (0.5 if n % 7 > 4 else 1) * rng.gauss(1, 0.03)) for n in range(days)]


class Loads:
    """A table `t` with a partition for each day."""

    def __init__(self, database, store):
        self.database, self.store = database, store

    def fill(self, sizes, columns="n AS x", where="true"):
        self.database.execute(
            f"""CREATE OR REPLACE TABLE t AS SELECT DATE '{START}' + CAST(d AS integer) AS day, {columns}
            FROM range({len(sizes)}) a (d), range({sizes}[d + 1]) b (n) WHERE {where}"""
        )

    def run(self, n, *checks, **options):
        options = {"partition": day(n), "now": day(n + 1), "history": self.store, **options}
        return insitu.validate(insitu.Suite("s", checks, table="t", partition_by="day"), self.database, **options)

    def failing(self, days, check, **options):
        results = {n: self.run(n, check, **options).results[0] for n in days}
        assert {str(result.status) for result in results.values()} <= {"passed", "failed"}
        return [n for n, result in results.items() if not result.success]


@pytest.fixture
def loads(days):
    return Loads(days.database, days.store)


@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize("change", ["auto", {"within": "20%", "same_weekday": True, "last": 3}])
def test_weekends_and_growth_pass_and_a_lasting_fault_is_never_learnt(loads, stored, change):
    sizes = usual_sizes(50)
    sizes[36:46] = [round(size * 0.7) for size in sizes[36:46]]
    loads.fill(sizes)
    days = [*range(33, 49)] if change == "auto" else [35, 36, 43, 46]
    failing = loads.failing(days, row_count(change=change), **{} if stored else {"history": None})
    assert failing == [n for n in days if 36 <= n < 46]


def test_the_first_run_on_a_partition_is_judged_on_every_engine(db):
    db.table("t", "day date, x integer", [(day(n), 100 if n < 14 else 900) for n in range(15) for _ in range(9)])
    checks = row_count(change="10%"), col("x").mean(change="auto")
    run = db.validate(*checks, partition_by="day", partition=day(14))
    assert [(str(result.status), round(result.metrics["baseline"])) for result in run] == [
        ("passed", 9),
        ("failed", 100),
    ]


def test_the_result_says_what_was_seen_and_expected(loads):
    loads.fill([1000] * 21 + [500])
    (result,) = loads.run(21, VOLUME)
    assert result.description == "the number of rows is in its usual range"
    assert result.diagnostics == ("row_count is 500; expected 1,000 (840 to 1,248) from 21 earlier partitions",)
    assert [round(result.metrics[f"baseline{end}"]) for end in ("_min", "", "_max")] == [840, 1000, 1248]


def test_sensitivity_widens_and_narrows_the_range(loads):
    loads.fill([1000] * 21 + [880, 1000, 800])
    found = [
        loads.failing([21, 23], row_count(change={"sensitivity": s}), history=None) for s in ("low", "medium", "high")
    ]
    assert found == [[], [23], [21, 23]]


@pytest.mark.parametrize("options", [{}, {"partition": None}])
def test_accepting_keeps_the_weekly_pattern_at_the_new_level(loads, options):
    sizes = [size * (3 if n >= 30 else 1) for n, size in enumerate(usual_sizes(38, 300))]

    def passes(n, size=None):
        loads.fill([*sizes[:n], size or sizes[n]])
        return loads.run(n, VOLUME, **options).success

    assert [passes(n) for n in (29, 30, 31)] == [True, False, False]
    insitu.History(loads.store).accept("s", "row_count")
    assert [passes(n) for n in range(31, 37)] == [True] * 6
    assert not passes(37, sizes[37] // 3)


def test_small_segments_and_rare_events_raise_no_alarm(loads):
    segment = "CASE WHEN hash(d, n) % 1000 < 9 THEN 'small' WHEN hash(d, n) % 1000 < 10 THEN 'rare' ELSE 'large' END"
    loads.fill(usual_sizes(42), f"{segment} AS s, nullif(hash(n, d) % 2000, 0) AS x")
    checks = [row_count(segment_by="s", change="auto"), col("x").null_rate(segment_by="s", change="auto")]
    assert [n for n in range(28, 42) if not loads.run(n, *checks)] == []


@pytest.mark.parametrize(
    "check", [row_count(segment_by="s", change="auto"), col("x").mean(segment_by="s", change="auto")]
)
def test_a_segment_that_appears_or_vanishes_is_a_finding(loads, check):
    loads.fill([300] * 26, "n % 3 AS s, 5 AS x", "(n % 3 <> 2 OR d >= 21) AND (n % 3 <> 0 OR d < 24)")
    results = [loads.run(n, check).results[0] for n in range(20, 26)]
    assert [result.success for result in results] == [True, False, True, True, False, False]
    assert results[1].segments[2].diagnostics[0] == "this segment is new"
    assert "now have none" in results[5].diagnostics[0]
    for partition in (day(25), None):
        run = loads.run(25, check, partition=partition, history=None)
        assert [finding.description for finding in run.explain(run.results[0].name)] == ["s = 0"]


def test_a_new_segment_keeps_failing_while_it_is_worse_than_the_others(loads):
    loads.fill([3000] * 25, "n % 3 AS s, if(n % 100 < if(n % 3 = 2, 59, 2), NULL, 1) AS x", "n % 3 <> 2 OR d >= 21")
    assert loads.failing(range(20, 25), col("x").null_rate(segment_by="s", change="auto")) == [21, 22, 23, 24]


def test_a_whole_table_is_judged_by_its_latest_partition(loads):
    loads.fill([1000] * 21 + [500])
    (result,) = loads.run(21, row_count(min=20_000, change="20%"), partition=None, history=None)
    assert (result.status, result.observed_value, result.metrics["latest_row_count"]) == ("failed", 21_500, 500)
    assert result.diagnostics[0].startswith("in the latest partition (2025-01-27), row_count is 500")
    loads.fill([1000] * 21)
    assert loads.run(20, row_count(min=20_000, change="20%"), partition=None, history=None)


@pytest.mark.parametrize("partition", [None, "latest"])
def test_a_late_partition_is_one_finding_and_a_weekend_off_is_none(loads, partition):
    checks = col("x").mean(change="auto"), VOLUME

    def late(now):
        run = loads.run(0, *checks, partition=partition, history=None, now=f"{day(now)}T06:00")
        return [result.name for result in run if not result.success and "late" in result.diagnostics[0].split(":")[0]]

    loads.fill([100] * 26, where="d % 7 < 5")  # until a Friday
    assert [late(n) for n in (26, 28, 29)] == [[], [], ["row_count"]]
    loads.fill([100] * 26, where="d <> 24")
    assert late(26) == ["row_count"]


def test_hourly_partitions_follow_the_hour_of_the_day():
    hours = [datetime(2025, 1, 6) + timedelta(hours=n) for n in range(24 * 15)]

    def run(last, factor):
        sizes = [400 if 8 <= hour.hour < 18 else 40 for hour in hours[:last]]
        frame = pd.DataFrame({"hour": pd.Series(hours[:last]).repeat([*sizes[:-1], round(sizes[-1] * factor)])})
        return insitu.validate(insitu.Suite("s", [VOLUME], partition_by="hour"), frame, now=hours[last]).success

    night, noon = 24 * 14 + 3, 24 * 14 + 13
    assert [run(night, 1), run(noon, 1), run(night, 10), run(noon, 0.1)] == [True, True, False, False]


@pytest.mark.parametrize("dated", [True, False])
def test_runs_with_no_partitions_learn_from_the_store(days, dated):
    results = [days.run(n if dated else None, rows, VOLUME).results[0] for n, rows in enumerate([500] * 8 + [200], 1)]
    assert [str(result.status) for result in results] == ["skipped"] * 7 + ["passed", "failed"]


def test_numbered_partitions_are_in_order_of_number(days):
    def run(batch):
        options = {"columns": "n // 10 AS batch", "partition_by": "batch", "partition": batch}
        return days.run(None, 111, row_count(change="10%"), **options)

    runs = [run(batch) for batch in (9, 10, 11)]
    assert [(each.success, each.past.previous_when) for each in runs] == [(True, None), (True, "9"), (False, "10")]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"sensitivity": "loud"}, "low, medium or high"),
        ({"auto": True, "last": 3}, "only sensitivity"),
        ("automatic", "a number"),
    ],
)
def test_a_wrong_auto_is_refused(change, words):
    with pytest.raises(insitu.SuiteError, match=words):
        row_count(change=change)


@pytest.mark.parametrize("options", [{}, {"partition": None}])
def test_a_partition_with_none_of_a_checks_rows_counts_as_zero(loads, options):
    check = row_count(where="x < 0", change="auto")
    for bad, passes in ((0, True), (40, False)):
        loads.fill([100] * 15, f"n - if(d = 14, {bad}, 0) AS x")
        (result,) = loads.run(14, check, history=None, **options)
        assert (result.success, result.metrics["baseline"]) == (passes, 0)


def test_old_partitions_are_no_baseline_for_freshness(loads):
    loads.fill([1] * 20)
    check = col("day").freshness("9d", change={"within": "10%", "last": 1})
    assert [str(loads.run(n, check).results[0].status) for n in (18, 19)] == ["skipped", "passed"]


def test_a_partition_that_is_still_filling_is_not_judged(db):
    hours = [datetime(2025, 1, 6) + timedelta(hours=n) for n in range(14 * 24 + 9)]
    db.table("t", "created_at timestamp, x integer", [(hour, 1) for hour in hours for _ in range(2)])
    options = {"partition_by": "CAST(created_at AS date)"}
    (morning,) = db.validate(VOLUME, now="2025-01-20T09:00", **options)
    assert morning.success and morning.diagnostics[0].startswith(
        "in the latest complete partition (2025-01-19), row_count is 48;"
    )
    (next_day,) = db.validate(VOLUME, now="2025-01-21T01:00", **options)
    assert next_day.status == "failed" and "row_count is 18;" in next_day.diagnostics[0]


def test_a_partition_that_comes_in_one_load_is_judged_at_once(loads):
    loads.fill([1000] * 14 + [500], "DATE '2025-01-06' + to_days(d::INT) + INTERVAL 2 HOUR AS loaded_at")
    options = {"partition": None, "partition_by": "CAST(loaded_at AS date)", "now": "2025-01-20T03:00"}
    assert loads.run(14, VOLUME, **options).results[0].status == "failed"


def test_a_steady_amount_is_not_taken_to_grow_because_most_of_its_steps_go_up():
    days = pd.date_range("2025-01-06", periods=61)
    frame = pd.DataFrame({"day": days, "x": [100 + 3 * (n % 4) for n in range(61)]})
    suite = insitu.Suite("s", [col("x").mean(change="auto")], partition_by="day")
    (result,) = insitu.validate(suite, frame, now=days[-1])
    assert result.success and 100 <= result.metrics["baseline"] <= 109


def test_the_count_of_a_partition_is_not_set_beside_that_of_the_table(loads):
    loads.fill([40] * 14)
    loads.run(13, row_count(min=1), partition=None)
    assert loads.run(13, row_count(min=1, change="auto"), partition=None).past.differences == ()


@pytest.mark.parametrize("partition_by", [["day", "region"], ["region", "day"]])
@pytest.mark.parametrize("stored", [True, False])
def test_a_whole_table_is_judged_by_all_partitions_of_its_latest_day(loads, partition_by, stored):
    def judged(where):
        loads.fill([1000] * 22, "['eu', 'us', NULL][n % 3 + 1] AS region", where)
        options = {"partition": None, "partition_by": partition_by, "history": loads.store if stored else None}
        (result,) = loads.run(21, VOLUME, **options)
        return result.status, result.metrics["latest_row_count"]

    assert judged("true") == ("passed", 1000)
    assert [judged(f"d < 21 OR n % 3 <> {n}") for n in range(3)] == [("failed", 666), ("failed", 667), ("failed", 667)]


@pytest.mark.parametrize("stray", ["9999-12-31", "2052-01-27"])
@pytest.mark.parametrize("partition", [None, "latest"])
def test_a_stray_date_far_ahead_is_not_the_latest_partition(loads, stray, partition):
    loads.fill([100] * 22, "CASE WHEN d = 21 THEN 2000 ELSE 20 END AS x")
    loads.database.execute(f"INSERT INTO t VALUES ('{stray}', 20)")
    (result,) = loads.run(21, col("x").mean(change="auto"), partition=partition, history=None)
    assert result.status == "failed" and "mean is 2,000" in result.diagnostics[0]


@pytest.mark.parametrize(
    ("columns", "latest"),
    [
        ({"batch": ["b9", "b10", "b2"]}, "b10"),
        ({"day": ["2025-01-02", "unknown", "2025-01-01"]}, "2025-01-02"),
        ({"day": ["2090-01-01", "2090-01-02", "2090-01-03"]}, "2090-01-03"),
        ({"shop": [9, 1], "day": [date(2025, 1, 1), date(2025, 1, 2)]}, "1,2025-01-02"),
        ({"day": [31, 1], "month": [1, 2], "year": [2025, 2025]}, "1,2,2025"),
        ({"day": ["2025-01-01", "2025-01-02"], "region": ["eu", None]}, "2025-01-02,null"),
        ({"day": ["2025-01-02", "2025-01-02"], "region": ["eu", None]}, "2025-01-02,eu"),
        ({"day": [None, date(9999, 12, 31), date(2025, 3, 1)]}, "2025-03-01"),
        ({"region": ["us-east-1", "eu-west-2"], "batch": [1, 2]}, "eu-west-2,2"),
        ({"day": [None, None, "2025-01-01"], "hour": [1, 2, 0]}, "2025-01-01,0"),
        ({"date_key": [20250101, 20250102, 99991231]}, "20250102"),
        ({"day": ["2025-05-30", "2025-05-31", "2025-06-01", "2025-06-09"]}, "2025-06-01"),
        ({"day": ["2025-01-02"] * 2, "hour": ["h9", "h10"]}, "2025-01-02,h10"),
    ],
)
def test_the_latest_partition_is_the_latest_in_time(columns, latest):
    suite = insitu.Suite("s", [row_count(min=1)], partition_by=list(columns))
    assert insitu.validate(suite, pd.DataFrame(columns), partition="latest", now="2025-06-01").partition == latest


def hourly(start, hours, size, **columns):
    """A table with `size(hour)` rows in each hour, and the time at which it ends."""
    times = pd.Series(pd.date_range(start, periods=hours, freq="h"))
    rows = times.repeat(list(map(size, times)))
    return pd.DataFrame({name: of(rows.dt) for name, of in columns.items()}), times.iloc[-1] + timedelta(hours=1)


def office_hours(time):
    return 300 if 8 <= time.hour < 18 else 60


@pytest.mark.parametrize(
    "columns",
    [
        {"day": lambda time: time.date, "hour": lambda time: time.hour},
        {"day": lambda time: time.date, "hr": lambda time: time.hour},
        {"day": lambda time: time.date, "time": lambda time: time.floor("h")},
        {"load_hour": lambda time: time.strftime("%Y%m%d%H").astype(int)},
        {"slot": lambda time: time.strftime("%Y-%m-%d-%H")},
    ],
)
def test_an_hour_is_read_however_it_is_written(columns):
    frame, end = hourly("2025-01-06", 24 * 15 + 12, office_hours, **columns)
    suite = insitu.Suite("s", [VOLUME], partition_by=list(columns))
    assert insitu.validate(suite, frame, now=end).success
    assert "late" in insitu.validate(suite, frame, now=end + timedelta(hours=5)).results[0].diagnostics[0]


@pytest.mark.parametrize("days", [22, 29, 36])
def test_an_hourly_pattern_may_move_with_the_clocks_but_only_then(days):
    def passes(size):
        frame, end = hourly("2026-10-12", 24 * days + 9, size, time=lambda time: time.floor("h"))
        return insitu.validate(insitu.Suite("s", [VOLUME], partition_by="time"), frame, now=end).success

    change, last = datetime(2026, 11, 1), datetime(2026, 10, 12, 8) + timedelta(days)
    assert passes(lambda time: office_hours(time - timedelta(hours=int(time >= change))))
    assert passes(lambda time: 60 if time == last else office_hours(time)) == (last < change + timedelta(7))


@pytest.mark.parametrize("options", [{}, {"partition": None}])
def test_a_weekday_that_never_has_a_checks_rows_is_skipped(loads, options):
    loads.fill([100] * 27, "10 AS x, d % 7 < 5 AND d <> 25 AS web")
    check = col("x").sum(change="auto", where="web")
    assert loads.run(26, check, **options).results[0].status == "skipped"
    loads.fill([100] * 26, "10 AS x, d % 7 < 5 AND d <> 25 AS web")
    assert loads.run(25, check, **options).results[0].status in ("failed", "errored")


@pytest.mark.parametrize("options", [{}, {"partition": None}])
def test_a_weekday_that_never_has_a_segmented_checks_rows_is_skipped(loads, options):
    loads.fill([100] * 27, "10 AS x, n % 2 AS shop, d % 7 < 5 AS web")
    check = col("x").sum(change="auto", where="web", segment_by="shop")
    assert loads.run(26, check, **options).results[0].status == "skipped"


@pytest.mark.parametrize(("bad_day", "options"), [(10, {"partition": None}), (26, {}), (26, {"partition": None})])
def test_a_quiet_weekday_excuses_no_failing_row(loads, bad_day, options):
    loads.fill([100] * 27, f"CASE WHEN d <> {bad_day} THEN 1 END AS x, d % 7 < 5 OR d = {bad_day} AS web")
    (result,) = loads.run(26, col("x").not_null(change="auto", where="web"), **options)
    assert (result.status, result.unexpected_count) == ("failed", 100)


@pytest.mark.parametrize("partition", [None, "latest"])
def test_a_month_has_no_weekday_on_which_it_is_usually_empty(partition):
    months = pd.DataFrame({"month": pd.date_range("2023-01-01", periods=32, freq="MS"), "x": 10})
    frame = months.assign(app=[23 <= n <= 30 for n in range(32)])
    suite = insitu.Suite("s", [row_count(min=1), col("x").sum(change="auto", where="app")], partition_by="month")
    assert not insitu.validate(suite, frame, partition=partition, now="2025-08-31").success


@pytest.mark.parametrize("partition", [None, "latest"])
@pytest.mark.parametrize(
    "coarser", [["date_trunc('month', day)", "day"], ["strftime(day, '%Y-%m')", "day"], ["year", "month", "day"]]
)
def test_a_days_month_does_not_divide_its_history(loads, coarser, partition):
    loads.fill([100] * 28, "year(day) AS year, month(day) AS month")  # until 2 February
    (result,) = loads.run(27, VOLUME, partition=partition, partition_by=coarser)
    assert (result.status, result.metrics["baseline"]) == ("passed", 100)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("model_year", "2020 + n % 3"),
        ("closed_on", "CASE WHEN d < 15 THEN day END"),
        ("valid_to", "CASE WHEN n % 2 = 0 THEN day ELSE DATE '9999-12-31' END"),
        ("ship_on", "day + CASE WHEN d = 2 AND n = 0 THEN 30 ELSE 1 END"),
    ],
)
def test_another_date_of_the_row_is_not_a_partitions_time(loads, name, value):
    loads.fill([300] * 22, f"{value} AS {name}", "d < 21 OR n % 3 = 2")
    (result,) = loads.run(21, VOLUME, partition=None, partition_by=["day", name])
    assert (result.status, result.metrics["latest_row_count"], result.metrics["baseline"]) == ("failed", 100, 300)


@pytest.mark.parametrize("partition", [None, "latest"])
@pytest.mark.parametrize(
    ("partition_by", "rows"), [(["year", "week"], 650), (["month", "load_day"], 50), (["day", "hour"], 50)]
)
def test_a_finer_part_of_the_time_may_be_a_number(loads, partition_by, rows, partition):
    parts = "year(day) AS year, week(day) AS week, strftime(day, '%Y-%m') AS month, day(day) AS load_day, 24 AS hour"
    loads.fill([100] * 41 + [50], parts)
    (result,) = loads.run(41, row_count(change="5%"), partition=partition, partition_by=partition_by)
    assert result.status == "failed" and f"row_count is {rows}, " in result.diagnostics[0]


def test_a_long_number_in_a_partitions_name_is_not_stored(loads):
    loads.fill([10] * 5, "'4111-2222-3333-444' || d AS card")
    run = loads.run(4, row_count(change="5%"), partition=None, partition_by="card")
    assert run.success and "2222" not in run.past.slice


@pytest.mark.parametrize("partition", [None, "latest"])
def test_numbered_texts_are_compared_with_those_just_before(loads, partition):
    check = row_count(change={"within": "20%", "last": 3})
    for last in range(8, 14):
        loads.fill([round(100 * 1.08**n) for n in range(last)], "'b' || d AS batch")
        assert loads.run(last, check, partition=partition, partition_by="batch").success
    assert loads.run(14, check, partition=partition, partition_by="batch").past.previous_when == "number 12"


@pytest.mark.parametrize("second", ["region", "hour"])
def test_change_does_not_look_at_settled_partitions(loads, second):
    loads.fill([48] * 15, "n % 2 AS region, n % 24 AS hour", "d <> 5 OR n % 2 = 0")
    options = {"partition": None, "partition_by": ["day", second], "settled_after": "3d"}
    assert loads.run(14, row_count(change="20%"), **options).success
    loads.database.execute(f"INSERT INTO t VALUES ('{day(5)}', 1, 1)")
    run = loads.run(14, row_count(change="20%"), **options)
    assert run.success and run.partitions.trusted and all("WHERE" in each.sql for each in run.statements)
