"""Levels, the accessors, the assertions and the exit code."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import insitu
from insitu import Thresholds, col

x = col("x")


@pytest.fixture
def graded(db):
    """Runs checks on 0 to 99, so that `x.at_least(n)` fails n rows."""
    db.column("integer", range(100))
    return lambda *checks, **suite: db.validate(insitu.Suite("s", checks, table="t", **suite))


@pytest.mark.parametrize(
    "thresholds", [Thresholds(0.02, 0.07, 10), (2, "7%", 0.1), {"warning": "2%", "error": 7, "critical": 10}]
)
def test_a_level_is_reached_when_failures_meet_it(graded, thresholds):
    run = graded(*(x.at_least(n) for n in (0, 1, 2, 6, 7, 10)), thresholds=thresholds)
    assert [result.severity for result in run] == ["none", "none", "warning", "warning", "error", "critical"]
    assert run.n_failed() == {1: 0, 2: 1, 3: 2, 4: 6, 5: 7, 6: 10}
    assert run.warning() == {1: False, 2: False, 3: True, 4: True, 5: True, 6: True}
    assert run.error() == {1: False, 2: False, 3: False, 4: False, 5: True, 6: True}
    assert run.critical() == {1: False, 2: False, 3: False, 4: False, 5: False, 6: True}


@given(st.integers(1, 999), st.integers(1, 10**15), st.integers(-1, 1))
def test_shares_are_compared_exactly(thousandths, rows, off):
    failing = max(thousandths * rows // 1000 + off, 0)
    met = Fraction(failing, rows) >= Fraction(thousandths, 1000)
    for limit in (thousandths / 1000, f"{thousandths / 10}%"):
        assert bool(Thresholds(limit).reached(failing, rows)) == met


def test_a_share_is_of_the_rows_evaluated(db):
    db.column("integer", [-1, 1, *[None] * 8])
    assert db.result(x.at_least(0, thresholds={"critical": "50%"})).severity == "critical"


def test_own_thresholds_replace_the_suites_and_a_level_left_out_is_never_reached(graded):
    run = graded(
        x.at_least(50, thresholds={"warning": 1}), x.at_least(60, thresholds={"critical": 1}), thresholds=(1, 2, 3)
    )
    assert (run.warning(), run.error(), run.critical()) == (
        {1: True, 2: False},
        {1: False, 2: False},
        {1: False, 2: True},
    )


@pytest.mark.parametrize("limit", [0, 1.0, -1, 2.5, "0%", "101%", "many", True])
def test_an_ambiguous_threshold_is_refused(limit):
    with pytest.raises(insitu.SuiteError, match="the warning threshold"):
        Thresholds(warning=limit)


def test_assertions_describe_each_step(graded):
    run = graded(x.not_null(), x.at_least(3, name="few"), x.at_least(20, name="many"), thresholds=(2, 10, 50))
    with pytest.raises(AssertionError) as failed:
        run.assert_passing()
    assert str(failed.value).splitlines() == [
        "The following assertions failed:",
        "- Step 2 (few): x is at least 3: 3 of 100 rows failed (3%)",
        "- Step 3 (many): x is at least 20: 20 of 100 rows failed (20%)",
    ]
    with pytest.raises(AssertionError, match=r"^The following steps exceeded the error threshold level:\n- Step 3 .*$"):
        run.assert_below_threshold(level="error")
    run.assert_below_threshold(level="critical")
    with pytest.raises(insitu.SuiteError, match="did you mean 'critical'"):
        run.assert_below_threshold(level="critcal")


def test_assert_passing_allows_no_failing_row_even_if_tolerated(graded):
    graded(x.not_null(), x.null(skip=True)).assert_passing()
    with pytest.raises(AssertionError, match="tolerated"):
        graded(x.at_least(1, mostly=0.9)).assert_passing()


def test_a_mistyped_column_fails_every_gate(graded):
    run = graded(col("xx").not_null(), thresholds={"warning": 50})
    for assertion in (run.assert_passing, lambda: run.assert_below_threshold("critical")):
        with pytest.raises(AssertionError, match=r"could not be evaluated.*xx"):
            assertion()
    assert run.warning() == run.error() == run.critical() == {1: True}
    assert run.exit_code("critical") == 3


@pytest.mark.parametrize(("failing", "codes"), [(1, [0, 0, 0]), (2, [1, 0, 0]), (5, [1, 1, 0]), (10, [1, 1, 1])])
def test_severity_drives_the_exit_code(db, cli, tmp_path, failing, codes):
    db.column("integer", range(100))
    suite = tmp_path / "s.yml"
    suite.write_text(f"table: t\nthresholds: [2, 5%, 0.1]\ncolumns:\n  x: [at_least: {failing}]")
    check = ("check", suite, "--url", db.target)
    assert [cli(*check, "--fail-on", level).exit_code for level in ("warning", "error", "critical")] == codes
    assert cli(*check).exit_code == codes[1]
