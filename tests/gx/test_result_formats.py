"""GX's result formats and their options, compared whole."""

import pytest

import insitu

pytestmark = pytest.mark.skip_on("snowflake", "spark", reason="the formats do not depend on the engine")

IN_SET = {"type": "expect_column_values_to_be_in_set", "kwargs": {"column": "x", "value_set": ["a"]}}
QUERY = {"unexpected_index_query": [(1, "c"), (2, "b"), (4, "b")]}  # stands for a query that returns these rows
KEY = {"unexpected_index_column_names": ["id"]}
COUNTS = {
    **KEY,
    "element_count": 5,
    "unexpected_count": 3,
    "unexpected_percent": 75.0,
    "missing_count": 1,
    "missing_percent": 20.0,
    "unexpected_percent_total": 60.0,
    "unexpected_percent_nonmissing": 75.0,
}
ROWS = [{"id": 1, "x": "c"}, {"id": 2, "x": "b"}, {"id": 4, "x": "b"}]
TALLY = [{"value": "b", "count": 2}, {"value": "c", "count": 1}]
BASIC = {**COUNTS, "partial_unexpected_list": ["c", "b", "b"]}
SUMMARY = {**BASIC, "partial_unexpected_counts": TALLY, "partial_unexpected_index_list": ROWS}
WHOLE = {"unexpected_list": ["c", "b", "b"], "unexpected_index_list": ROWS}
FIRST = {**COUNTS, "partial_unexpected_list": ["c"], "partial_unexpected_index_list": ROWS[:1]}
KEYS_ALONE = dict.fromkeys(["partial_unexpected_index_list", "unexpected_index_list"], [{"id": [1, 2, 4]}])  # noqa: RUF024
FORMATS = [
    (None, {}, COUNTS | QUERY),
    ("BOOLEAN_ONLY", {}, {}),
    ("BASIC", {}, BASIC),
    ("SUMMARY", {}, SUMMARY),
    ("COMPLETE", {}, SUMMARY | WHOLE | QUERY),
    ("BOOLEAN_ONLY", {"return_unexpected_index_query": True}, KEY | QUERY),
    ("COMPLETE", {"return_unexpected_index_query": False}, SUMMARY | WHOLE),
    ("SUMMARY", {"partial_unexpected_count": 1}, FIRST | {"partial_unexpected_counts": TALLY[:1]}),
    ("COMPLETE", {"partial_unexpected_count": 1}, FIRST | {"partial_unexpected_counts": TALLY[:1]} | WHOLE | QUERY),
    ("SUMMARY", {"partial_unexpected_count": 0}, COUNTS | {"partial_unexpected_list": []}),
    ("BASIC", {"include_unexpected_rows": True}, BASIC | {"unexpected_rows": ROWS}),
    ("COMPLETE", {"exclude_unexpected_values": True}, COUNTS | QUERY | KEYS_ALONE),
    (
        "COMPLETE",
        {"max_rows": 1},
        FIRST
        | QUERY
        | {"partial_unexpected_counts": TALLY, "unexpected_list": ["c"]}
        | {"unexpected_index_list": ROWS[:1], "truncated": True},
    ),
]


def results(db, *expectations, **options):
    return [
        own["result"] for own in db.validate({"expectations": expectations}, table="t", **options).to_gx()["results"]
    ]


def test_each_format_has_exactly_its_keys(db):
    db.column("text", ["a", "c", "b", None, "b"])
    for name, options, wanted in FORMATS:
        (found,) = results(db, IN_SET, result_format={"result_format": name, **KEY, **options})
        if "unexpected_index_query" in found:
            found["unexpected_index_query"] = sorted(map(tuple, db.paste(found["unexpected_index_query"])))
        assert found == wanted, (name, options)


def test_with_no_key_there_are_no_index_lists(db):
    db.column("text", ["b"])
    (found,) = results(db, IN_SET, result_format="COMPLETE")
    assert [name for name in found if "index" in name] == ["unexpected_index_query"]


def test_a_32_bit_float_is_listed_as_it_was_typed(db):
    db.column("real", [0.1, 0.1])
    is_null = {"type": "expect_column_values_to_be_null", "kwargs": {"column": "x"}}
    (found,) = results(db, is_null, result_format={"result_format": "SUMMARY", "partial_unexpected_count": 1})
    assert (found["partial_unexpected_list"], found["partial_unexpected_counts"]) == (
        [0.1],
        [{"value": 0.1, "count": 2}],
    )


def test_the_shapes_of_pairs_groups_and_tables(db):
    db.column("integer", [None, 1])
    pair, several, not_null, exists, mean, columns = results(
        db,
        {"type": "expect_column_pair_values_to_be_equal", "kwargs": {"column_A": "x", "column_B": "id"}},
        {"type": "expect_multicolumn_values_to_be_equal", "kwargs": {"column_list": ["x", "id"]}},
        {"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "x"}},
        {"type": "expect_column_to_exist", "kwargs": {"column": "x"}},
        {"type": "expect_column_mean_to_be_between", "kwargs": {"column": "x"}},
        {"type": "expect_table_columns_to_match_ordered_list", "kwargs": {"column_list": ["id"]}},
        result_format="SUMMARY",
    )
    assert (pair["partial_unexpected_list"], several["partial_unexpected_list"]) == (
        [[None, 0]],
        [{"x": None, "id": 0}],
    )
    assert (
        pair["partial_unexpected_counts"] == several["partial_unexpected_counts"] == [{"value": [None, 0], "count": 1}]
    )
    assert (not_null["unexpected_percent"], "missing_count" in not_null) == (50, False)
    assert (exists, mean) == ({}, {"observed_value": 1})
    mismatched = [{"Expected Column Position": 1, "Expected": None, "Found": "x"}]
    assert columns == {"observed_value": ["id", "x"], "details": {"mismatched": mismatched}}


def test_the_suite_as_a_whole(db):
    db.column("integer", [None])
    x = insitu.col("x")
    found = db.validate(x.null(), x.not_null(), insitu.col("nope").null(), x.null(name="off", skip=True)).to_gx()
    assert [entry["success"] for entry in found["results"]] == [True, False, False, None]
    assert (found["success"], found["suite_name"]) == (False, "test")
    assert found["statistics"] == {
        "evaluated_expectations": 3,
        "successful_expectations": 1,
        "unsuccessful_expectations": 2,
        "success_percent": 1 / 3 * 100,
    }
    with pytest.raises(insitu.SuiteError, match="has no checks"):  # GX would call it a success
        db.validate({"expectations": []}, table="t")
