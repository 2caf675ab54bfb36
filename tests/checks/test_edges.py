"""Limits hold at their very edge, and types compare with their neighbours."""

from decimal import Decimal

import pytest
import sqlglot

import insitu
from insitu import col, expect

x, s = col("x"), col("s")
pytestmark = pytest.mark.skip_on("spark", "snowflake", reason="these limits and types are not theirs")

LIMITS = {
    "50 deep": (50, lambda n: s.matches("(a" * n + ")" * n)),
    "50  deep": (50, lambda n: s.matches("(?:[(]|b" * n + ")+" * n)),
    "20,000": (20_000, lambda n: s.matches("a{100}" * (n // 100) + "a" * (n % 100))),
    "1,000 digits": (1_000, lambda n: x.at_most(int("9" * n))),
    "1,000  digits": (1_000, lambda n: x.at_least(Decimal("0." + "1" * n))),
    "200 brackets": (200, lambda n: expect("(" * n + "x > 0" + ")" * n)),
    "1,000,000": (1_000_000, lambda n: expect("x > 0".ljust(n))),
    "2,000": (2_000, lambda n: x.at_least(insitu.Parameter("1".rjust(n, "0")))),
}


@pytest.mark.only_on("duckdb", reason="the limits do not depend on the engine")
@pytest.mark.parametrize("limit", LIMITS)
def test_a_limit_holds_at_its_very_edge(db, limit):
    db.table("t", "id integer, x integer, s text", [(0, 1, "a")])
    edge, make = LIMITS[limit]
    within, past = db.validate(make(edge), make(edge + 1))
    assert not within.unevaluated, within.diagnostics
    assert " ".join(limit.split()) in past.diagnostics[0]


def test_types_compare_with_their_neighbours(db):
    key = "0aa1b2c3-0000-4000-8000-00000000000f"
    columns = "id integer, u uuid, s text, r real, d numeric(8, 2), f float8"
    db.table("t", columns, [(1, key, key.upper(), 19.99, "19.99", 20.99), (2, key, "2", 19.99, "19.98", 2)])
    run = db.validate(
        col("u").equals(s),
        s.references("t.u"),
        col("r").equals(col("d")),
        insitu.row_sum(["id", "d"], col("f")),
        insitu.all_different(["s", "id", "f"]),
    )
    assert [db.failing_ids(result) for result in run] == [[2]] * 5


def test_dates_that_python_lacks_can_be_markers_bounds_and_segments(db):
    db.column("date", ["2025-01-01", "infinity", "20225-03-01"])
    marked, finite, segmented = db.validate(
        x.at_most("2030-01-01", missing=["infinity"]), x.less_than("infinity"), col("id").at_most(1, segment_by="x")
    )
    assert [db.failing_ids(result) for result in (marked, finite)] == [[2], [1]]
    assert sorted(ids for part in segmented.segments for ids in db.failing_ids(part)) == [2]


def test_ibis_takes_the_right_item_of_an_array_or_is_refused(db):
    db.column("text", ["a,b"])
    run = db.validate(
        expect("item", lambda t: t.x.split(",")[1] == "b"),
        expect("group", lambda t: t.x.re_extract("(a),(b)", 2) == "b"),
        expect("other", lambda t: t.x.length() == 3),
    )
    allowed = {"passed"} if sqlglot.__version__.startswith("30.22.") else {"passed", "unsupported"}
    assert {result.status for result in run} <= allowed
    assert run["other"].success
