"""However a table's days are written, `latest` and `change` go by their order."""

from datetime import date, time, timedelta
from decimal import Decimal
from statistics import median

import pandas as pd
import pytest

import insitu
from insitu import col, row_count

DAYS = [date(2024, 12, 18) + timedelta(n) for n in range(24)]
REGIONS = ("eu", "us", None)
NOW = "2025-01-11T06:00"
# The columns, and their values on a day.
DATED = {
    "day": lambda day: [day],
    "dt": lambda day: [f"{day.year}-{day.month}-{day.day}"],
    "folder": lambda day: [f"{day:%Y_%m_%d}"],
    "yyyymmdd": lambda day: [int(f"{day:%Y%m%d}")],
    "year month day_of_month": lambda day: [day.year, day.month, day.day],
    "OrderYear month_of_year p_d": lambda day: [day.year, day.month, day.day],
    "d m y": lambda day: [str(day.day), f"{day:%b}", str(day.year)],
    "year day_of_year": lambda day: [day.year, day.timetuple().tm_yday],
    "month load_day": lambda day: [f"{day:%Y-%m}", day.day],
    "year month dt": lambda day: [day.year, day.month, day],
    "dt hour minute": lambda day: [day, 5, 30],
    "fiscal_year year month day": lambda day: [2025, day.year, day.month, day.day],
    "dt slot": lambda day: [day, time(5, 30)],
    "month dt": lambda day: [f"{day:%Y-%m}", day],
    "dt load_id": lambda day: [day, day.toordinal()],
    "dt loaded_on": lambda day: [day, day + timedelta(1)],
}
NUMBERED = {
    "batch": lambda day: [DAYS.index(day)],
    "number": lambda day: [Decimal(f"{DAYS.index(day)}.00")],
    "year month week": lambda day: [2024, DAYS.index(day) // 4 + 1, DAYS.index(day) % 4 + 1],
    "year week day": lambda day: list(day.isocalendar()),
    "quarter": lambda day: [f"{2019 + DAYS.index(day) // 4}-{DAYS.index(day) % 4 + 1}"],
    "yy mm dd": lambda day: [day.year % 100, day.month, day.day],
    "period": lambda day: [f"2024_{DAYS.index(day) + 1:02}"],
    "name": lambda day: [f"b{DAYS.index(day)}"],
    "long_name": lambda day: [f"b{999_999_990 + DAYS.index(day)}"],
    "run": lambda day: [f"{['manual', 'scheduled'][day.day % 2]}__{day}T00:00:00+00:00"],
}

# Their runs cannot be lined up in a store, so the table's majority decides.
WITHOUT_ONE_SERIES = ("dt load_id", "dt loaded_on", "fiscal_year year month day", "long_name", "period")


def size(day, region):
    return (20 + DAYS.index(day)) * {"eu": 1, "us": 3, None: 5}[region]


def table(layout, *more):
    values, places = (DATED | NUMBERED)[layout], [(day, region) for day in DAYS for region in REGIONS]
    rows = [[region, *values(day)] for day, region in places for _ in range(size(day, region))]
    return pd.DataFrame([*rows, *more], columns=["region", *layout.split()]).convert_dtypes()


def judged(frame, change="50%", now=NOW, **options):
    suite = insitu.Suite("s", [row_count(change=change)], partition_by=list(frame))
    return insitu.validate(suite, frame, now=now, **options).results[0]


@pytest.mark.parametrize("layout", DATED | NUMBERED)
def test_a_partition_is_compared_with_those_just_before_it(layout, tmp_path):
    frame, values = table(layout), (DATED | NUMBERED)[layout]

    def usual(n, *regions):
        return median(sum(size(day, region) for region in regions) for day in DAYS[n - 7 : n])

    assert judged(frame, history=tmp_path / "history.db").metrics["baseline"] == usual(23, "eu", "us", None)
    assert judged(frame, partition="latest").metrics["baseline"] == usual(23, "us")
    for n, region in [(15, "eu"), (16, None), (16, "eu"), (17, "eu"), (12, "eu")]:
        result = judged(frame, partition=[region, *values(DAYS[n])], history=tmp_path / "history.db")
        assert result.metrics["baseline"] == usual(n, region)


@pytest.mark.parametrize("layout", [layout for layout in DATED | NUMBERED if layout not in WITHOUT_ONE_SERIES])
def test_a_fault_that_lasts_over_the_new_year_is_never_learnt(layout, tmp_path):
    frame, values = table(layout), (DATED | NUMBERED)[layout]
    frame = pd.concat([frame, *[frame[sum(size(day, region) for day in DAYS[:10] for region in REGIONS) :]] * 3])
    for day in DAYS[10:20]:
        result = judged(frame, {"within": "50%", "last": 3}, partition=["eu", *values(day)], history=tmp_path / "h.db")
        assert (result.status, result.metrics["baseline"]) == ("failed", size(DAYS[8], "eu"))


@pytest.mark.parametrize(("name", "sizes"), [("model_year", {2024: 30, 2025: 10}), ("lead_day", {1: 5, 2: 20, 3: 60})])
def test_a_value_that_only_happens_to_fit_the_date_still_divides_it(name, sizes, tmp_path):
    frame = pd.DataFrame([(day, n) for day in DAYS for n in sizes for _ in range(sizes[n])], columns=["day", name])
    for day in DAYS[12:18]:
        for n, rows in sizes.items():
            assert judged(frame, partition=[day, n], history=tmp_path / "h.db").metrics["baseline"] == rows


@pytest.mark.parametrize("layout", DATED)
def test_a_table_with_dates_can_be_late(layout):
    assert judged(table(layout), "auto").success
    assert "late" in judged(table(layout), "auto", "2025-02-01").diagnostics[0]


@pytest.mark.parametrize(
    ("layout", "odd"),
    [
        ("year month day_of_month", [2024, 12, None]),
        ("year month day_of_month", [2025, 2, 30]),
        ("dt hour minute", [DAYS[3], -1, 0]),
        ("yyyymmdd", [99991231]),
    ],
)
def test_one_odd_partition_does_not_change_how_the_others_are_judged(layout, odd):
    metrics = [judged(table(layout, *more)).metrics for more in ([], [["eu", *odd]])]
    assert len({(each["latest_row_count"], each["baseline"]) for each in metrics}) == 1


@pytest.mark.parametrize("odd", [[2025, 1, None], [2025, None, None]])
def test_an_odd_partition_does_not_settle_its_month(odd, tmp_path):
    def checked(*more):
        frame = table("year month day_of_month", ["eu", *odd]).assign(x=1)
        pd.concat([frame, pd.DataFrame(more, columns=frame.columns)]).convert_dtypes().to_parquet(
            tmp_path / "t.parquet"
        )
        suite = insitu.Suite("s", [col("x").at_least(0)], partition_by=["year", "month", "day_of_month"])
        return insitu.validate(suite, tmp_path / "t.parquet", now=NOW, history=tmp_path / "h.db", settled_after="3d")

    assert checked(["eu", 2025, 1, 10, 1]).success
    run = checked(["eu", 2025, 1, 10, 1], ["eu", 2025, 1, 11, -1])
    assert run.partitions.trusted and run.results[0].unexpected_count == 1


def test_a_new_load_of_an_old_event_is_not_settled(tmp_path):
    def checked(*more):
        rows = [(day, pd.Timestamp(day) + timedelta(hours=5), 1) for day in DAYS]
        frame = pd.DataFrame([*rows, *more], columns=["loaded", "happened", "x"])
        frame.to_parquet(tmp_path / "t.parquet")
        suite = insitu.Suite("s", [col("x").at_least(0)], partition_by=["loaded", "happened"])
        return insitu.validate(suite, tmp_path / "t.parquet", now=NOW, history=tmp_path / "h.db", settled_after="3d")

    assert checked().success
    run = checked((DAYS[-1], pd.Timestamp(DAYS[2]) + timedelta(hours=5), -1))
    assert run.partitions.trusted and run.results[0].unexpected_count == 1


@pytest.mark.parametrize(
    "columns",
    [
        {"shop": [1, 2], "batch": [2, 1]},
        {"jahr": [2024, 2025], "month": [12, 1]},
        {"year": [2025, 2025], "monat": [1, 2], "day": [31, 1]},
        {"batch": ["batch_21", "batch_22", "backfill_2024"]},
        {"batch": ["9f2c81d0", "03ab77e4"]},
        {"day": ["12/31/2024", "01/01/2025"]},
        {"day": ["Feb 28 2025", "Mar 05 2025"]},
        {"day": [28022025, 5032025]},
    ],
)
def test_an_order_that_cannot_be_told_is_not_guessed(columns):
    frame = pd.DataFrame(columns)
    with pytest.raises(insitu.SuiteError, match="order of the partitions cannot be told"):
        judged(frame, partition="latest")
    assert judged(frame).status == "errored"
