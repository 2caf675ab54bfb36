"""Every rewrite, forced on small and awkward tables, against the plain plan."""

from collections import Counter
from uuid import UUID

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import insitu
from insitu import col

pytestmark = pytest.mark.skip_on("snowflake", "spark", reason="the rewrites under test are for other engines")
x, y = col("x"), col("y")
UNSHRUNK = settings(phases=[Phase.explicit, Phase.generate])  # the tables are small, and shrinking takes minutes

INTEGERS = [None, 0, 1, -1, 7, 8, 63, 64, -63, -64, -65, 127, 2**31, 2**63 - 1, 2**63 - 64, -(2**63), 1 - 2**63]
SMALL_INTEGERS = [None, 0, 1, 7, 8, -1, -8, -9, 32767, -32768]
TEXTS = [
    None,
    "",
    " ",
    "a",
    "A",
    "a ",
    "ab",
    "abc",
    "abcd",
    "é",
    "e\u0301",
    "ééé",
    "😀😀",
    "a\nb",
    "%_",
    "\\",
    "'",
    '"',
]
FLOATS = [None, "0.0", "-0.0", "NaN", "Infinity", "1.5"]


def rows_of(*columns):
    rows = st.lists(st.tuples(*map(st.sampled_from, columns)), min_size=1, max_size=25)
    return st.builds(lambda some, again: some + some[:again], rows, st.integers(0, 5))


def fill(db, columns, rows):
    db.table("t", f"id integer, {columns}", [(n, *row) for n, row in enumerate(rows)])


def used(run, rewrite):
    return any(f"{rewrite}:" in statement.reason for statement in run.statements)


@settings(UNSHRUNK, max_examples=25)
@given(rows=rows_of(INTEGERS, SMALL_INTEGERS), result_format=st.sampled_from([None, "SUMMARY", "COMPLETE"]))
@example(rows=[(5, 1)] * 3 + [(6, 1)], result_format=None)  # odd, so no parity shows it
@example(rows=[(5, 1)] * 4 + [(6, 1)] * 2, result_format="COMPLETE")
@example(rows=[(None, 0), (0, None), (0, 0), (None, None), (None, 0), (None, None)], result_format="COMPLETE")
def test_integer_keys(db, both_ways, rows, result_format):
    fill(db, "x bigint, y smallint", rows)
    run = both_ways(
        x.unique(),
        insitu.unique("x", "y"),
        insitu.unique("y", "x", "id"),
        y.unique(nulls="fail"),
        y.unique(where="id % 3 <> 1"),
        insitu.unique("x", "y", ignore="any_missing"),
        result_format=result_format,
    )
    assert used(run, "key bitmap")
    for result, keys in [(run.results[0], [row[:1] for row in rows]), (run.results[1], rows)]:
        sizes = [size for key, size in Counter(keys).items() if size > 1 and set(key) != {None}]
        assert (result.metrics["duplicate_group_count"], result.unexpected_count) == (len(sizes), sum(sizes))


@pytest.mark.only_on("duckdb", reason="it is about DuckDB's plans")
@pytest.mark.parametrize(
    ("type_name", "low", "high"),
    [("TINYINT", -128, 127), ("UTINYINT", 0, 255), ("UBIGINT", 0, 2**64 - 1), ("HUGEINT", -(2**127), 2**127 - 1)],
)
def test_every_width_of_integer(db, both_ways, type_name, low, high):
    values = [low, low + 1, low + 64, high, high, high, high - 63, high - 64, 2, None]
    fill(db, f"x {type_name}, y bigint", [(value, -1) for value in values])
    run = both_ways(x.unique(), insitu.unique("x", "y"))
    assert used(run, "key bitmap")
    assert [result.unexpected_count for result in run] == [3, 3]


@settings(UNSHRUNK, max_examples=15)
@given(rows=rows_of(TEXTS, FLOATS, ["1.0", "1.00", "2", None], [1, 2, None], [None, UUID(int=1), UUID(int=2**127)]))
def test_other_keys(db, both_ways, rows):
    fill(db, "x text, y double precision, z numeric, n integer, u uuid", rows)
    keys = ["x", "y", "z", "u", "xy", "xz", "xn", "un"]
    run = both_ways(*(insitu.unique(*key) for key in keys), where="id <> 2")
    assert used(run, "key hashes")


@settings(UNSHRUNK, max_examples=15)
@given(keys=st.lists(st.sampled_from(INTEGERS[:4] + INTEGERS[-4:]), max_size=12), stray=st.sampled_from(INTEGERS))
def test_sparse_keys_in_order_but_for_one(db, both_ways, keys, stray):
    fill(db, "x bigint", [(key,) for key in [*sorted(keys, key=lambda key: (key is None, key)), stray]])
    run = both_ways(x.unique(), x.unique(nulls="fail"), x.unique(where="id <> 1"), dense=False)
    assert used(run, "sort first") == (db.name == "postgres")


@settings(UNSHRUNK, max_examples=15)
@given(rows=rows_of(TEXTS), low=st.integers(0, 3), members=st.lists(st.sampled_from(TEXTS), max_size=4))
def test_tests_of_text(db, both_ways, rows, low, members):
    fill(db, "x text", rows)
    run = both_ways(
        x.in_(["a", "é", *members]),
        x.not_in(["", "'", *members], nulls="fail"),
        x.in_([*map(str, range(101)), *members]),
        x.not_in([*map(str, range(101)), *members], nulls="fail", segment_by="x"),
        col("id").in_(list(range(-160, low))),
        x.length(low, low + 1),
        x.length(low, low + 2, strict_min=True, strict_max=True, nulls="fail"),
        x.matches("^[a-z]+$"),
        x.matches("^[ a-cé]*$"),
        x.matches(r"^\S*$", nulls="fail", where="id > 0"),
        x.matches(".", missing=["a"]),
        x.matches("(a|)"),
        x.not_matches("[b]*$", nulls="fail"),
        x.in_(["a", "b"], segment_by="id"),
        insitu.expect("free_form", "NOT (x IN ('a', 'ab') OR id = 1) OR x NOT IN ('a', 'A')"),
    )
    rewrites = {
        "postgres": ["short lengths", "known matches", "fixed shapes"],
        "duckdb": ["once per value", "long lists"],
    }
    assert all(used(run, rewrite) for rewrite in rewrites[db.name])


@settings(UNSHRUNK, max_examples=10)
@given(children=rows_of(SMALL_INTEGERS, TEXTS[:5]), parents=rows_of(SMALL_INTEGERS, TEXTS[:5]))
def test_references(db, both_ways, children, parents):
    fill(db, "x integer, y text", children)
    db.table("parent", "x bigint, y text", parents)
    run = both_ways(
        x.references("parent.x"),
        y.references("parent.y", nulls="fail"),
        x.references("t.id", where="id > 1"),
        insitu.references(["x", "y"], "parent"),
    )
    assert used(run, "anti-join")


def test_rows_compared_with_statistics(db, both_ways):
    fill(db, "x integer, y double precision", [(n, n / 10) for n in [*range(20), 900]] + [(None, None)])
    run = both_ways(x.z_score(2), y.no_outliers(), y.z_score(1, where="x < 20"))
    assert [result.unexpected_count for result in run] == [1, 1, 8]
    assert used(run, "statistics first") == (db.name == "postgres")


def test_text_that_its_collation_or_padding_would_merge(db, both_ways):
    caseless = {"duckdb": "text COLLATE NOCASE", "postgres": "char(3)"}[db.name]
    fill(db, f"x {caseless}", [("a",), ("A",), ("A",), ("b ",), ("b",)])
    run = both_ways(x.unique(), x.in_(["a", "b"]), x.matches("^a$"), x.length(1, 1))
    assert all(result.unexpected_count for result in run.results[:3])


def test_a_check_that_raises_keeps_its_own_error_and_spares_the_others(db, both_ways):
    fill(db, "x text", [("1",), ("a",), ("a",)])
    raises = "CAST(x AS integer) > 0"
    run = both_ways(x.in_(["1", "2"], where=raises), col("id").unique(where=raises), x.in_(["1", "3"]), x.unique())
    assert [result.status for result in run] == ["errored", "errored", "failed", "failed"]
