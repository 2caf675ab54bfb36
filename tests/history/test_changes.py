from datetime import date
from fractions import Fraction
from statistics import median
from uuid import uuid4

import flights
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import insitu
from insitu import col, row_count

STEADY = row_count(change="20%")
MARCH = "DATE '2025-03-01' + CAST(n % 20 AS integer) AS day, n % 20 + 1 AS load_day, n % 3 AS shop"


def statuses(results):
    return [str(result.status) for result in results]


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
def test_the_blizzard_of_8_february_is_flagged(db, file_store):
    flights.load(db)
    suite = {
        "table": "flights",
        "where": "year = 2013 AND month = :month AND day = :day",
        "columns": {"dep_time": [{"null_rate": {}, "change": {"rise": 0.15}}]},
    }
    days = [(1, day) for day in range(25, 32)] + [(2, day) for day in range(1, 13)]
    runs = {at: db.validate(suite, parameters={"month": at[0], "day": at[1]}, history=file_store) for at in days}
    assert [at for at, run in runs.items() if run.exit_code()] == [(2, 8), (2, 9)]
    before, blizzard = (runs[2, day].results[0].metrics for day in (7, 8))
    assert (before["null_count"], before["row_count"]) == (4, 932)
    assert (blizzard["null_count"], blizzard["row_count"]) == (472, 930)
    assert [str(each.shift) for each in runs[2, 8].past.differences] == ["newly failing"]


def test_a_change_check_costs_no_scan(db, file_store):
    db.column("integer", [1, 2, None])
    checks = [col("x").not_null(), row_count(change={"within": 0, "last": 1})]
    first, second = (db.validate(*checks, history=file_store) for _ in range(2))
    assert statuses([first["row_count"], second["row_count"]]) == ["skipped", "passed"]
    assert len(second.statements) == 1


def test_too_little_history_is_skipped_and_says_why(days):
    results = days.series([100, 100, 100, 120, 121], STEADY)
    assert statuses(results) == ["skipped"] * 3 + ["passed", "failed"]
    assert "needs 3 earlier runs" in results[2].diagnostics[0] and "has 2" in results[2].diagnostics[0]
    assert results[4].diagnostics == ("row_count is 121, which is 21% above 100, the median of 4 earlier runs",)
    assert results[4].description == "the number of rows is within 20% of the median of the last 7 runs"
    assert (results[4].severity, results[4].metrics["baseline"]) == ("error", 100)


@settings(max_examples=8)
@given(st.lists(st.integers(1, 12), min_size=3, max_size=7), st.integers(1, 4), st.sampled_from([None, 0, 2, "25%"]))
def test_verdicts_agree_with_plain_python(days, counts, last, rise):
    check = row_count(change={"rise": rise, "fall": "50%", "last": last})
    results = days.series(counts, check, series=uuid4().hex)
    passed = []
    for count, result in zip(counts, results, strict=True):
        if len(passed) < min(3, last):
            assert result.status == "skipped"
            passed.append(count)
            continue
        usual = median(map(Fraction, passed[-last:]))
        highest = count if rise is None else usual * 5 / 4 if rise == "25%" else usual + rise
        assert result.success == (usual / 2 <= count <= highest)
        passed += [count] * result.success


def test_fixed_bounds_still_fail_whatever_history_says(days):
    check = row_count(min=10, change="20%")
    assert statuses(days.series([5] * 4, check)) == ["failed"] * 4
    assert days.run(5, 5, check, history=None).results[0].status == "failed"


def test_with_no_store_it_is_not_green(days):
    run = days.run(1, 5, STEADY, history=None)
    assert (run.results[0].status, run.exit_code()) == ("unsupported", 3)
    assert "INSITU_HISTORY" in run.results[0].diagnostics[0]


def test_a_change_is_graded_like_any_check_of_the_whole_table(days):
    days.series([10] * 3, STEADY)
    assert days.run(4, 50, row_count(change="20%", severity="warning")).severity == "warning"
    assert days.run(4, 50, STEADY, thresholds={"critical": "50%"}).severity == "critical"
    assert days.run(4, 50, STEADY, thresholds={"error": 1000}).severity == "error"


def test_a_row_check_is_held_to_its_share_of_failing_rows(days):
    check = col("x").at_most(89, mostly=0.5, change={"rise": 0.05})
    results = days.series([100, 100, 100, 105, 110], check)
    assert statuses(results) == ["passed"] * 4 + ["failed"]
    assert results[4].diagnostics[0].startswith("unexpected_rate is 0.18182")


def test_editing_what_is_measured_starts_again_and_editing_its_bounds_does_not(days):
    def mean(**edits):
        return col("x").mean(**{"change": "1%", **edits})

    days.series([10] * 3, mean())
    assert days.run(4, 10, mean(min=0, name="renamed", change="5%")).results[0].status == "passed"
    for edit in ({"where": "x > 5"}, {"missing": [0]}):
        assert days.run(4, 10, mean(**edit)).results[0].status == "skipped"


def test_editing_a_python_function_starts_again(days):
    def run(day, factor):
        return days.run(day, 10, insitu.metric(lambda t: t.x.sum() * factor, change={"within": 0, "last": 1}))

    assert statuses(run(day, factor).results[0] for day, factor in [(1, 1), (2, 1), (3, 2)]) == [
        "skipped",
        "passed",
        "skipped",
    ]


def test_a_backfill_is_not_held_against_the_future(days):
    days.series([10, 10, 10, 10, 11, 12, 12, 12, 12], STEADY)
    again = days.run(4, 10, STEADY)
    assert (again.results[0].status, again.results[0].metrics["baseline_run_count"]) == ("passed", 3)
    assert days.run(2, 10, STEADY).results[0].status == "skipped"


@pytest.mark.parametrize(
    "options",
    [
        lambda n: {"where": f"day = '2025-03-{n:02}'"},
        lambda n: {"where": "day = :d", "parameters": {"d": date(2025, 3, n) if n % 2 else f"2025-03-{n:02}"}},
        lambda n: {"where": f"day >= TIMESTAMP '2025-03-{n:02} 00:00' AND day < DATE '2025-03-{n:02}' + 1"},
        lambda n: {"where": f"load_day = {n}"},
        lambda n: {"where": f"extract(month FROM day) = 3 AND extract(day FROM day) = {n}"},
        lambda n: {"where": lambda t: t.day == date(2025, 3, n)},
        lambda n: {"where": lambda t: (t.day.month() == 3) & (t.load_day == n)},
        lambda n: {"where": col("day").equals(date(2025, 3, n))},
        lambda n: {"where": "day = make_date(2025, 3, :n) -- it's a comment", "parameters": {"n": n}},
        lambda n: {"table": f"SELECT * FROM t WHERE day = '2025-03-{n:02}'"},
        lambda n: {"where": "day = current_date", "now": f"2025-03-{n:02}"},
    ],
)
def test_the_dates_in_a_filter_order_the_runs_even_without_now(days, options):
    def run(n, rows):
        return days.run(None, rows, STEADY, columns=MARCH, **options(n)).results[0]

    assert statuses(run(n, 2000) for n in (9, 10, 11, 12)) == ["skipped"] * 3 + ["passed"]
    assert statuses(run(n, 200) for n in (1, 2, 3, 4)) == ["skipped"] * 3 + ["passed"]
    assert statuses(run(5, 20) for _ in range(6)) == ["failed"] * 6  # trying again does not make it usual


def test_a_fixed_date_in_a_filter_does_not_make_every_run_the_same_slice(days):
    results = days.series([100] * 4 + [10], STEADY, columns=MARCH, where="day >= '2020-01-01'")
    assert statuses(results) == ["skipped"] * 3 + ["passed", "failed"]


def test_other_filters_and_parameters_are_other_series_unless_named_alike(days):
    own = row_count(change="20%", where="shop = :shop")
    for check, options in [(STEADY, {"where": "shop = :shop"}), (own, {})]:
        days.series([90] * 3, check, columns=MARCH, parameters={"shop": 1}, **options)
        later = [days.run(4, 90, check, columns=MARCH, parameters={"shop": shop}, **options) for shop in ("1", 2)]
        assert statuses(run.results[0] for run in later) == ["passed", "skipped"]
    batches = [days.run(n, 90, STEADY, where=f"x = {n}", series="batches").results[0] for n in range(1, 5)]
    assert batches[-1].status == "passed"


def test_same_weekday_expects_a_quiet_weekend(days):
    week = [10, 10, 100, 100, 100, 100, 100]
    results = days.series([*week, *week[:3], 10], row_count(change={"within": "20%", "last": 1, "same_weekday": True}))
    assert statuses(results) == ["skipped"] * 7 + ["passed"] * 3 + ["failed"]


def test_each_segment_has_its_own_history_and_one_that_vanishes_is_noticed(days):
    check = row_count(segment_by="x", change="20%")
    assert days.series([30] * 4, check, columns="n % 3 AS x")[-1].status == "passed"
    (shifted,) = days.run(5, 30, check, columns="CASE WHEN n < 5 THEN 0 WHEN n < 20 THEN 1 ELSE 2 END AS x")
    assert (shifted.status, statuses(shifted.segments)) == ("failed", ["failed", "failed", "passed"])
    (gone,) = days.run(6, 20, check, columns="n % 2 AS x")
    assert (gone.status, statuses(gone.segments)) == ("failed", ["passed", "passed"])
    assert days.run(6, 0, check).results[0].status == "failed"


def test_large_integers_are_compared_exactly(days):
    check = col("x").sum(change={"within": 0, "last": 1})
    sums = [
        days.run(day, 1, check, columns=f"{2**62 + more} AS x").results[0] for day, more in [(1, 0), (2, 0), (3, 1)]
    ]
    assert statuses(sums) == ["skipped", "passed", "failed"]


@pytest.mark.parametrize(
    ("check", "status", "words"),
    [
        (col("x").max(change="5%"), "unsupported", "needs a number"),
        (row_count(change={"within": 1, "metric": "rowcount"}), "errored", "did you mean 'row_count'"),
        (row_count(change=0.2), "errored", "ambiguous"),
        (row_count(change={"fall": "100%"}), "errored", "can never fall"),
        (col("x").null_rate(change={"rise": 5}), "errored", "5 points is 0.05"),
        (col("x").not_null(change=1), "errored", "can never move"),
    ],
)
def test_a_change_that_cannot_be_judged_says_so_on_the_first_day(days, check, status, words):
    (result,) = days.run(1, 3, check, columns="'a' AS x")
    assert result.status == status and words in result.diagnostics[0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("{}", "either within"),
        ("{within: 5, rise: 1}", "either within"),
        ("{withn: 5%}", "did you mean 'within'"),
        ("{fall: -5%}", "0 or more"),
        ("{within: lots}", "a number or a percentage"),
        ("{within: .inf}", "a number or a percentage"),
        ("{within: true}", "a number or a percentage"),
        ("{within: 5%, last: 0}", "from 1 to 365"),
        ("{within: 5%, last: 2, min_runs: 3}", "from 1 to 2"),
    ],
)
def test_a_wrong_change_is_refused_when_the_suite_loads(tmp_path, change, words):
    (path := tmp_path / "s.yml").write_text(f"checks:\n  - row_count: {{}}\n    change: {change}\n")
    with pytest.raises(insitu.SuiteError, match=f"s.yml:3: .*{words}"):
        insitu.load_suite(path)


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
@pytest.mark.parametrize("table", ["t", "SELECT * FROM t"])
def test_a_change_blocks_publishing_and_a_short_history_does_not(db, file_store, table):
    checks = [row_count(min=2, change={"fall": "10%", "last": 1}), col("x").not_null(on_fail="drop")]
    suite, outcomes = insitu.Suite("s", checks, table=table), []
    for values in ([1, None, None, None], [1, 2, None, None], [7, 8, 9]):
        db.column("integer", values)
        outcomes.append(insitu.publish(suite, db.target, to="clean", history=file_store))
    assert statuses(outcomes) == ["failed", "published", "failed"]  # the first breaks its fixed bound once rows drop
    assert sorted(db.sql("SELECT x FROM clean")) == [(1,), (2,)]
    assert len(insitu.History(file_store).runs()) == 3


def test_files_named_by_date_are_slices_of_one_series(tmp_path, file_store):
    def run(day, rows):
        (path := tmp_path / f"events_202503{day:02}.csv").write_text("x,y\n" + "1,2\n" * rows)
        return insitu.validate(insitu.Suite("s", [STEADY]), path, history=file_store).results[0]

    assert statuses(run(day, rows) for day, rows in [(5, 9), (6, 9), (7, 9), (8, 2), (1, 2)])[3:] == [
        "failed",
        "skipped",
    ]


@pytest.mark.parametrize("last", [1, 7])
def test_retrying_a_bad_batch_does_not_make_it_the_baseline(days, last):
    check = row_count(change={"within": "20%", "last": last})
    days.series([100] * 3, check)
    retries = [days.run(4, 20, check, now=f"2025-03-04T06:0{minute}:00Z").results[0] for minute in range(6)]
    assert statuses(retries) == ["failed"] * 6
    assert not days.run(5, 20, check).success


@pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")
def test_dropping_rows_does_not_excuse_a_change(db, file_store):
    suite = insitu.Suite("s", [col("x").not_null(on_fail="drop", change={"rise": 0.1, "last": 1})], table="t")
    outcomes = []
    for values, store in (
        ([1, None], file_store),
        ([2, None], file_store),
        ([3, None, None], file_store),
        ([4, None], None),
    ):
        db.column("integer", values)
        outcomes.append(insitu.publish(suite, db.target, to="clean", history=store))
    assert statuses(outcomes) == ["published", "published", "failed", "failed"]
    assert db.sql("SELECT x FROM clean") == [(2,)]


def test_a_series_that_has_not_started_says_how_to_join_another(days):
    assert "give them one series" in days.run(1, 9, STEADY).results[0].diagnostics[0]
