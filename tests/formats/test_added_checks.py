"""The checks that dbt and the contracts brought to the catalogue, as anyone can use them, on every engine."""

from imported import create_tables

import insitu
from insitu import col


def run(db, table, checks, **options):
    create_tables(db)
    suite = insitu.load_suite({"table": table, "checks": checks})
    return list(db.validate(suite, **options))


def test_row_checks_fail_the_right_rows(db):
    cases = [
        ({"sql_in": {"column": "n", "values": [1, {"column": "id - 1"}]}}, [6, 7]),
        ({"sql_between": {"column": "n", "min": 2, "max": {"column": "id"}, "strict_max": True}}, [1, 2, 6, 7]),
        ({"sql_matches": {"column": "note", "regex": "[0-9x]"}}, [1, 2, 4, 6]),
        ({"sql_unique": ["code", "n"]}, [1, 2, 7, 8]),
        ({"sql_references": {"column": "code", "to": "parents", "key": "code"}}, [4, 5, 6]),
        ({"none": ["n > 7", {"in": ["b"], "column": "code"}]}, [4, 5, 6]),
        ({"not_blank": "note"}, [1, 2]),
        ({"multiple_of": {"column": "x", "step": 2}}, [1, 5, 7]),
        ({"multiple_of": {"column": "x", "step": 0.1}}, []),
        ({"sequential": {"column": "id", "group_by": "flag"}, "where": "id > 1"}, [5, 6, 7]),
        ({"sequential": {"column": "day", "unit": "day"}}, [3, 8]),
        ({"no_overlaps": {"start": "id", "end": "x"}, "where": "id in (1, 2, 4)"}, [2, 4]),
    ]
    results = run(db, "items", [check for check, _ in cases], key="id")
    assert [db.failing_ids(result) for result in results] == [ids for _, ids in cases]


def test_table_checks_pass_and_fail_at_their_bounds(db):
    cases = [
        ({"min_length": {"column": "note", "min": 1}}, False),
        ({"max_length": {"column": "note", "max": 4}}, True),
        ({"mean_length": {"column": "code", "min": 1, "max": 1}}, True),
        ({"group_metric": {"of": "not_null_rate", "column": "code", "min": 0.75}}, True),
        ({"group_metric": {"of": "not_null_rate", "column": "code", "min": 0.75, "strict_min": True}}, False),
        ({"group_metric": {"of": "row_count", "group_by": "code", "max": 2}}, False),
        ({"commonest": {"column": "code", "values": ["a"]}}, True),
        ({"commonest": {"column": "code", "values": ["a"], "rank": 2}}, False),
        ({"age": {"column": "day", "unit": "day", "max": 2}, "where": "id < 8"}, True),
        ({"age": {"column": "day", "max": 47}, "where": "id < 8"}, False),
        ({"age": {"column": "day", "min": 1}, "where": "id = 7"}, False),
        ({"has_recent": {"column": "day", "within": 2}}, True),
        ({"has_recent": {"column": "day", "within": 2, "timezone": "Asia/Tokyo"}}, False),
        ({"query_value": {"query": "SELECT max(n) FROM {batch}", "max": 8}}, False),
        ({"sql_type": {"column": "day", "of": "Date32" if db.name == "clickhouse" else "DATE"}}, True),
        ({"sql_type": {"column": "day", "of": "varchar(3)"}}, False),
        ({"row_count_equal": {"other": "parents", "other_where": "code = 'a'", "factor": 4}}, True),
    ]
    results = run(db, "items", [check for check, _ in cases], now="2020-02-05T00:00:00Z")
    assert [result.status for result in results] == ["passed" if passes else "failed" for _, passes in cases]


def test_a_query_of_several_rows_has_no_value(db):
    db.column("integer", [1, 2])
    result = db.result(insitu.query_value("SELECT x FROM {batch}", min=0))
    assert result.status == "errored"
    assert "one row" in result.diagnostics[0]
    assert db.result(col("x").multiple_of(0)).status == "errored"


def test_groups_are_told_apart_by_letter_case_and_a_negative_number_may_be_a_multiple(db):
    rows = [(1, "a", -19.99), (2, "A", -5), (3, "a", 19.99), (4, "A", 0.5)]
    db.table("t", "id integer, name text, price numeric(9, 2)", rows)
    checks = [
        {"sequential": {"column": "id", "group_by": "name"}},
        {"no_overlaps": {"start": "id", "end": "id + 2", "group_by": "name"}},
        {"multiple_of": {"column": "price", "step": 0.01}},
        {"group_metric": {"of": "row_count", "group_by": "name", "min": 3}},
    ]
    *of_rows, groups = db.validate({"table": "t", "key": "id", "checks": checks})
    assert list(map(db.failing_ids, of_rows)) == [[3, 4], [], []]
    assert groups.metrics["failing_group_count"] == 2
