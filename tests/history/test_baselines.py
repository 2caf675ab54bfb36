"""Which runs make a baseline, and which do not."""

import duckdb
import pytest

import insitu
from insitu import col, row_count

STEADY = row_count(change="20%")


def statuses(results):
    return [str(result.status) for result in results]


@pytest.mark.parametrize("series", [None, "named"])
def test_two_databases_do_not_share_a_baseline(tmp_path, file_store, series):
    def run(folder, rows, day):
        (tmp_path / folder).mkdir(exist_ok=True)
        with duckdb.connect(path := tmp_path / folder / "shop.duckdb") as database:
            database.execute(f"CREATE OR REPLACE TABLE t AS FROM range({rows})")
            target = database if day % 2 else f"duckdb:///{path}"  # a connection and a URL are the same database
            suite = insitu.Suite("s", [STEADY], table="t")
            return insitu.validate(suite, target, history=file_store, now=f"2025-03-0{day}", series=series)

    runs = [run(folder, rows, day) for day in range(1, 5) for folder, rows in (("prod", 1000), ("staging", 10))]
    assert statuses(run.results[0] for run in runs) == ["skipped"] * 6 + ["passed"] * 2
    assert ["afresh" in "".join(run.notices) for run in runs] == [False, True] + [False] * 6
    assert run("prod", 10, 5).exit_code() == 1


def test_a_lasting_fault_keeps_failing_and_its_repair_passes(days):
    results = days.series([100] * 3 + [50] * 9 + [100], STEADY)
    assert statuses(results[3:]) == ["failed"] * 9 + ["passed"]


def test_a_value_outside_its_fixed_bounds_is_no_part_of_the_baseline(days):
    results = days.series([5] * 4 + [100] * 4, row_count(min=10, change="20%"))
    assert statuses(results[4:]) == ["skipped"] * 3 + ["passed"]


def test_an_accepted_level_is_the_baseline_even_for_a_retry(days, store, cli):
    days.store, options = store, {"where": "x >= 0 OR :day IS NULL"}

    def run(day, rows):
        return days.run(day, rows, STEADY, parameters={"day": f"2025-03-{day:02}"}, run_id=f"r{day}", **options)

    assert [run(day, rows).exit_code() for day, rows in enumerate([100, 100, 100, 50, 50], 1)] == [0, 0, 0, 1, 1]
    done = cli("history", "accept", "s", "row_count", "--history", store)
    assert done.exit_code == 0 and "r5" in done.output
    assert statuses(run(day, rows).results[0] for day, rows in [(5, 50), (6, 52), (7, 100)]) == [
        "passed",
        "passed",
        "failed",
    ]
    assert run(4, 100).results[0].metrics["baseline"] == 100  # a backfill keeps the level of its own time


def test_accepting_needs_one_failing_series(days, cli):
    history = insitu.History(days.store)
    for where in ("x >= 0", "x > 0"):
        days.series([100] * 4, STEADY, where=where)
    with pytest.raises(insitu.SuiteError, match="nothing to accept"):
        history.accept("s", "row_count")
    with pytest.raises(insitu.SuiteError, match="did you mean 'row_count'"):
        history.accept("s", "rowcount")
    first, _ = (days.run(5, 50, STEADY, where=where) for where in ("x >= 0", "x > 0"))
    with pytest.raises(insitu.SuiteError, match=f"2 series.*{first.id}"):
        history.accept("s", "row_count")
    assert history.accept("s", "row_count", run_id=first.id) == first.id
    assert [days.run(6, 50, STEADY, where=where).success for where in ("x >= 0", "x > 0")] == [True, False]
    assert cli("history", "accept", "s", "--history", days.store).exit_code == 2


def test_a_segment_that_has_gone_fails_until_that_is_accepted(days):
    check = row_count(segment_by="x", change="20%")
    days.series([30] * 3, check, columns="n % 3 AS x")
    assert [days.run(day, 20, check, columns="n % 2 AS x").success for day in (4, 5, 6)] == [False] * 3
    insitu.History(days.store).accept("s", "row_count")
    assert [days.run(day, 20, check, columns="n % 2 AS x").success for day in (7, 8)] == [True] * 2


@pytest.mark.parametrize(("value", "status"), [(150, "passed"), (215, "passed"), (260, "failed"), (70, "failed")])
def test_a_new_segment_is_held_against_its_siblings(days, value, status):
    check = col("y").mean(segment_by="x", change="20%")
    days.series([6] * 3, check, columns="n % 2 AS x, 100 + n % 2 * 100 AS y")
    (result,) = days.run(4, 6, check, columns=f"n % 3 AS x, [100, 200, {value}][n % 3 + 1] AS y")
    assert statuses([result, *result.segments]) == [status, "passed", "passed", status]


@pytest.mark.parametrize(
    "run",
    [
        lambda days, n: days.run(n, 9, STEADY, where="x = :batch", parameters={"batch": n}),
        lambda days, n: days.run(n, 9, row_count(change="5%", where=f"x <> {n}")),
    ],
)
def test_a_change_that_can_never_gain_history_is_not_green(days, run):
    runs = [run(days, n) for n in range(1, 7)]
    assert [each.exit_code() for each in runs] == [0, 0, 0, 3, 3, 3]
    assert "never gains a history" in runs[-1].results[0].diagnostics[0]


def test_many_series_may_start_together(days):
    runs = [days.run(day, 9, STEADY, where=f"x = {region}") for day in (1, 2) for region in range(day + 4)]
    assert {run.exit_code() for run in runs} == {0}


@pytest.mark.parametrize("check", [STEADY, col("x").null_rate(change={"rise": 0.1}), col("x").mean(change="5%")])
def test_an_empty_slice_is_reported_as_empty_and_teaches_nothing(days, check):
    results = days.series([0, 9, 9, 9, 0, 9], check, row_count(name="rows", max=99), where="x >= 0")
    assert statuses(results) == ["failed", "skipped", "skipped", "skipped", "failed", "passed"]
    assert "is empty" in results[0].diagnostics[-1] and "is empty" in results[4].diagnostics[-1]


def test_a_maximum_that_moved_is_not_quoted(days):
    (*_, result) = days.series([10, 10, 10, 98765], col("x").max(change="5%"))
    assert result.status == "failed" and "98" not in result.diagnostics[0]
