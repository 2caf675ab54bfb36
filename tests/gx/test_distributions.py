"""Statistics, order and distinct values, against plain Python."""

import math
import statistics
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from insitu import col

x = col("x")
AT = [0, 0.07, 0.25, 0.5, 0.9, 1]


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
@settings(max_examples=12)
@given(
    st.sampled_from(["integer", "decimal(9, 2)", "double precision"]),
    st.lists(st.none() | st.integers(-3, 3) | st.integers(-900, 900), max_size=25),
)
def test_every_statistic_agrees_with_python(db, type_name, cells):
    db.column(type_name, cells)
    by_id = {n: cell for n, cell in enumerate(cells) if cell is not None}
    values, counts = sorted(by_id.values()), Counter(by_id.values())
    median, quantiles, stdev, distinct, rate, mode, sets, rising, falling, z, above, iqr = db.validate(
        x.median(),
        x.quantiles(AT, [[None, None]] * len(AT)),
        x.stdev(),
        x.distinct_count(),
        x.distinct_rate(),
        x.mode([0, 1], ties_okay=True),
        x.distinct_values(allowed=[0, 1, 2], required=[2, 3]),
        x.increasing(),
        x.decreasing(strictly=True),
        x.z_score(1.2345),
        x.z_score(0.4321, double_sided=False),
        x.no_outliers(),
    )
    ranks = [max(math.ceil(Fraction(str(fraction)) * len(values)), 1) for fraction in AT]
    assert median.observed_value == (statistics.median(values) if values else None)
    assert quantiles.observed_value["values"] == [values[rank - 1] if values else None for rank in ranks]
    assert stdev.observed_value == (pytest.approx(statistics.stdev(values)) if values[1:] else None)
    assert (distinct.observed_value, rate.observed_value) == (len(counts), len(counts) / (len(values) or 1))
    assert sorted(mode.observed_value) == sorted(statistics.multimode(values))
    assert mode.success == bool({0, 1} & set(statistics.multimode(values)))
    assert sets.details["unexpected_count"] == len(counts.keys() - {0, 1, 2})
    assert sets.details["partial_unexpected_list"] == sorted(counts.keys() - {0, 1, 2})[:20]
    assert sets.details["partial_missing_list"] == sorted({2, 3} - counts.keys())
    assert db.failing_ids(rising) == [n for before, n in pairwise(by_id) if by_id[n] < by_id[before]]
    assert db.failing_ids(falling) == [n for before, n in pairwise(by_id) if by_id[n] >= by_id[before]]
    scores, outliers = {}, []
    if len(counts) > 1:
        scores = {n: (cell - statistics.mean(values)) / statistics.stdev(values) for n, cell in by_id.items()}
        first, _, third = statistics.quantiles(values, method="inclusive")
        reach = 1.5 * (third - first)
        outliers = [n for n, cell in by_id.items() if not first - reach <= cell <= third + reach]
    assert db.failing_ids(z) == [n for n, score in scores.items() if abs(score) >= 1.2345]
    assert db.failing_ids(above) == [n for n, score in scores.items() if score >= 0.4321]
    assert db.failing_ids(iqr) == outliers


def test_ranks_are_exact(db):
    rows = [(n, n + 1, 2**62 + n, Decimal(n + 1) / 100) for n in range(100)]
    db.table("t", "id integer, x integer, big bigint, cents decimal(9, 2)", rows)
    run = db.validate(
        x.quantiles([0.07, 0.55], [[7, 7], [55, 55]]),  # as floats, 0.07 * 100 is a little over 7
        col("cents").median(0.505, 0.505),
        col("big").median(2**62 + 49, 2**62 + 50, strict_min=True, strict_max=True),
    )
    assert [result.status for result in run] == ["passed"] * 3


def test_nan_and_infinity_are_outliers_that_spoil_no_other_row(db):
    db.column("double precision", [1, 2, "NaN", 3, "Infinity", 2, None])
    *by_row, stdev = db.validate(x.z_score(3), x.no_outliers(), x.increasing(), x.stdev(max=100))
    assert [db.failing_ids(result) for result in by_row] == [[2, 4], [2, 4], [2, 5]]
    assert stdev.status == "failed"


@pytest.mark.only_on("postgres", reason="only there can a decimal be infinite")
def test_an_infinite_decimal_spoils_no_other_row(db):
    db.column("numeric", [1, 2, 3, "Infinity", "NaN"])
    run = db.validate(col("x").z_score(3), col("x").z_score(3, double_sided=False), col("x").no_outliers())
    assert [db.failing_ids(result) for result in run] == [[3, 4]] * 3


def test_a_constant_column_has_no_outliers(db):
    db.column("double precision", [0.1] * 37)
    assert db.validate(x.z_score(0.5), x.no_outliers(), x.no_outliers("std", 0.5)).success


def test_a_score_exactly_at_the_threshold_fails(db):
    db.column("integer", [1, 2, 3])
    run = db.validate(x.z_score(1), x.no_outliers("std", 0), x.no_outliers("iqr", 0.5))
    assert [db.failing_ids(result) for result in run] == [[0, 2], [0, 2], []]


def test_filters_and_segments_have_statistics_and_an_order_of_their_own(db):
    cells = [("a", 1), ("b", 100), ("a", 2), ("b", 101), ("a", 3), ("b", 102), ("a", 100), ("b", 1), (None, 7)]
    db.table("t", "id integer, g text, x integer", [(n, *row) for n, row in enumerate(cells)])
    only_a = {"where": col("g").equals("a")}
    *by_row, median, mode, distinct = db.validate(
        x.z_score(1.4, **only_a),
        x.no_outliers(segment_by="g"),
        x.increasing(**only_a),
        x.increasing(segment_by="g"),
        x.median(segment_by="g"),
        x.mode([7], segment_by="g"),
        x.distinct_count(segment_by="g"),
    )
    assert [db.failing_ids(result) for result in by_row] == [[6], [6, 7], [], [7]]
    assert [part.observed_value for part in median.segments] == [2.5, 100.5, 7]
    assert [part.success for part in mode.segments] == [False, False, True]
    assert [part.observed_value for part in distinct.segments] == [4, 4, 1]


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
@pytest.mark.parametrize(
    ("type_name", "cell", "written"),
    [
        ("real", 0.1, 0.1),
        ("decimal(9, 2)", "1.10", 1.1),
        ("date", "2024-01-01", "2024-01-01"),
        ("timestamptz", "2024-01-01 00:00+00", "2024-01-01T01:00+01:00"),
        ("boolean", True, True),
        ("char(3)", "a", "a"),
        ("uuid", "00000000-0000-4000-8000-00000000000a", "00000000-0000-4000-8000-00000000000A"),
        ("double precision", "NaN", math.nan),
    ],
)
def test_listed_values_are_found_in_the_type_of_the_column(db, type_name, cell, written):
    db.column(type_name, [cell, cell, None])
    partition = {"values": [written], "weights": [1]}
    run = db.validate(x.distinct_values([written], [written]), x.mode([written]), x.kl_divergence(partition, 0))
    assert [(result.status, result.diagnostics) for result in run] == [("passed", ())] * 3


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
def test_lists_are_bounded_and_the_answers_are_not(db):
    db.sql("CREATE TABLE t AS SELECT n AS id, n % 3000 AS x FROM generate_series(0, 4499) AS g (n)")
    sets, mode, divergence = db.validate(
        x.distinct_values(allowed=[0, 2999, -1], required=[2999, -1]),
        x.mode([1499], ties_okay=True),
        x.kl_divergence({"values": [0], "weights": [1]}, tail_weight_holdout=0.5),
    )
    assert sets.details == {
        "unexpected_count": 2998,
        "missing_count": 1,
        "partial_unexpected_list": list(range(1, 21)),
        "partial_missing_list": [-1],
    }
    assert (mode.success, len(mode.observed_value), len(mode.diagnostics)) == (True, 1000, 1)
    shares = [(2 if value < 1500 else 1) / 4500 for value in range(3000)]
    wanted = sum(p * math.log(p / (0.5 / 2999 if value else 0.5)) for value, p in enumerate(shares))
    assert divergence.observed_value == pytest.approx(wanted)
    assert len(divergence.details["details"]["observed_partition"]["values"]) == 1001


def test_divergence_over_bins(db):
    db.column("decimal(9, 2)", [-1, 0, 0.99, 1, 2, None])
    halves = {"bins": [0, 1, 2], "weights": [0.5, 0.5]}
    infinite, held_out, open_ended, own, nothing, wrong = db.validate(
        x.kl_divergence(halves, 9),
        x.kl_divergence(halves, 9, tail_weight_holdout=0.2),
        x.kl_divergence({"bins": [-math.inf, 0, 2, math.inf], "weights": [0.2, 0.6, 0.2]}, 1e-12),
        x.kl_divergence(),
        x.kl_divergence(halves, 9, where="id < 0"),
        x.kl_divergence({"bins": [0, 1], "weights": [0.5]}),
    )
    assert (infinite.status, infinite.observed_value) == ("failed", None)
    assert held_out.observed_value == pytest.approx(0.2 * math.log(2))
    observed = {"bins": [0, 1, 2], "weights": [0.4, 0.4], "tail_weights": [0.2, 0]}
    assert held_out.details["details"]["observed_partition"] == observed
    assert open_ended.success
    assert own.details["details"]["observed_partition"]["weights"] == [0.2, 0.4, 0.4]
    assert nothing.status == "failed"
    assert "add up to 1" in wrong.diagnostics[0]
