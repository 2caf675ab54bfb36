"""Checks of keys, within a table and against another."""

import insitu
from insitu import col

PAIRS = [(0, "a", 1), (1, "a", 1), (2, "a", None), (3, "a", None), (4, None, None), (5, None, None), (6, "b", 2)]


def test_every_copy_of_a_key_fails(db):
    db.table("t", "id integer, s text, n integer", PAIRS)
    wanted = [
        (col("n").unique(), [0, 1], 1),
        (col("n").unique(nulls="fail"), [0, 1, 2, 3, 4, 5], 1),
        (col("n").unique(where="id > 0"), [], 0),
        (col("s").unique(where="id > 1"), [2, 3], 1),
        (insitu.unique("s", "n"), [0, 1, 2, 3], 2),
        (insitu.unique(["n", "s"], ignore="any_missing"), [0, 1], 1),
        (insitu.unique(["s", "n"], ignore="never"), [0, 1, 2, 3, 4, 5], 3),
    ]
    run = db.validate(*(check for check, *_ in wanted))
    assert [(db.failing_ids(r), r.metrics["duplicate_group_count"]) for r in run] == [w[1:] for w in wanted]


def test_groups_of_the_wrong_size_fail(db):
    db.table("t", "id integer, s text, n integer", PAIRS)
    size = insitu.group_row_count
    run = db.validate(size("s", max=2), size("s", min=2), size("s", min=2, where="id > 2 AND id < 6"))
    assert [(db.failing_ids(r), r.metrics["failing_group_count"]) for r in run] == [
        ([0, 1, 2, 3], 1),
        ([6], 1),
        ([3], 1),
    ]


def test_a_key_may_be_an_expression(db):
    db.column("text", ["a", "A", "b"])
    assert [db.failing_ids(result) for result in db.validate(col("lower(x)").unique())] == [[0, 1]]


def test_references_survive_nulls_and_repeats_in_the_parent(db):
    db.table("t", "id integer, s text, n integer", PAIRS)
    db.table("parent", "s text, m bigint", [("a", 1), ("a", 1), (None, None), ("b", 3)])
    run = db.validate(
        col("n").references("parent.m"),
        col("n").references("parent.m", nulls="fail"),
        insitu.references(["s", "n"], "parent", key=["s", "m"]),
        col("s").references("SELECT s FROM parent WHERE m = 1", key="s"),
        col("n").references("t.id"),
        insitu.row_count(),
    )
    assert [db.failing_ids(result) for result in run.results[:5]] == [[6], [2, 3, 4, 5, 6], [6], [6], []]
    assert run["row_count"].observed_value == len(PAIRS)
    assert len(run.statements) == 1


def test_reconciling_finds_missing_extra_and_changed_rows(db):
    db.column("text", ["same", "ours", None, None, "extra"])
    db.table("source", "id integer, x text", [(0, "same"), (1, "theirs"), (2, None), (3, "set"), (9, "missing")])
    result = db.result(insitu.reconcile("source"))
    assert sorted(map(tuple, db.paste(result.unexpected_index_query))) == [
        (1, "changed"),
        (3, "changed"),
        (4, "extra"),
        (9, "missing"),
    ]
    assert [result.metrics[f"{word}_row_count"] for word in ("missing", "extra", "changed")] == [1, 1, 2]
    assert db.result(insitu.reconcile("source"), where="id IN (0, 2)").success


def test_reconciling_matches_no_row_whose_key_has_a_null(db):
    columns = "a integer, id integer, x text"
    db.table("t", columns, [(1, 1, "a"), (None, 2, "b"), (3, None, "c"), (None, None, "d")])
    db.table("source", columns, [(1, 1, "z"), (None, 2, "b"), (3, None, "c")])
    result = db.result(insitu.reconcile("source", key=["a", "id"]))
    assert [result.metrics[f"{word}_row_count"] for word in ("missing", "extra", "changed")] == [2, 3, 1]
    assert len(db.paste(result.unexpected_index_query)) == 6
    assert [line.lower() for line in result.diagnostics] == ["2 missing from this table, 3 extra", "changed: x in 1"]


def test_reconciling_fails_on_a_repeated_key(db):
    db.column("text", ["a"])
    db.table("source", "id integer, x text", [(0, "a"), (0, "a")])
    result = db.result(insitu.reconcile("source"))
    assert (result.status, result.severity) == ("failed", "error")
    assert "repeats" in result.diagnostics[0]


def test_reconciling_takes_missing_values_for_null_and_refuses_segments(db):
    db.column("text", ["N/A", None])
    db.table("source", "id integer, x text", [(0, None), (1, "N/A")])
    run = db.validate(*(insitu.reconcile("source", **own) for own in ({}, {"missing": ["N/A"]}, {"segment_by": "x"})))
    assert [result.status for result in run] == ["failed", "passed", "unsupported"]
