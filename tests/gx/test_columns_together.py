"""Checks across a row's columns, on every mix of NULLs and under every rule for ignoring rows."""

from itertools import product

import pytest

import insitu

ROWS = list(product([None, 1, 2], repeat=3))
IGNORED = {"all_missing": all, "any_missing": any, "never": lambda nulls: False}
RULES = [
    ("exceeds", "ab", {}, lambda a, b: None not in (a, b) and a > b),
    ("exceeds", "ab", {"or_equal": True}, lambda a, b: a == b or (None not in (a, b) and a > b)),
    ("all_equal", "ab", {"nulls_equal": False}, lambda a, b: a == b and a is not None),
    ("all_equal", "abc", {}, lambda *row: len(set(row)) == 1),
    ("all_different", "abc", {}, lambda *row: len(set(row)) == 3),
    ("row_sum", "abc", {"total": 4}, lambda *row: None not in row and sum(row) == 4),
    (
        "combination_in",
        "ab",
        {"values": [[1, 2], [1, None], [None, 2]]},
        lambda *row: row in [(1, 2), (1, None), (None, 2)],
    ),
    ("combination_in", "ab", {"values": []}, lambda *row: False),
]


@pytest.mark.parametrize("ignore", IGNORED)
def test_each_rule_agrees_with_python(db, ignore):
    db.table("t", "id integer, a integer, b integer, c integer", [(n, *row) for n, row in enumerate(ROWS)])
    run = db.validate(*(getattr(insitu, kind)(list(on), ignore=ignore, **args) for kind, on, args, _ in RULES))
    for result, (_, on, _, passes) in zip(run, RULES, strict=True):
        kept = {
            n: row[: len(on)] for n, row in enumerate(ROWS) if not IGNORED[ignore](v is None for v in row[: len(on)])
        }
        assert db.failing_ids(result) == [n for n, row in kept.items() if not passes(*row)], result.name
        assert result.n_evaluated == len(kept)


@pytest.mark.skip_on("snowflake", "spark", reason="its set-up SQL is beyond Spark and the emulator")
def test_sums_are_exact_and_never_overflow(db):
    big = 2**63 - 1
    columns = "id integer, i bigint, j bigint, d decimal(18, 2), e decimal(6, 4), r real, s real"
    db.table(
        "t", columns, [(0, big, big, "0.10", "0.2000", 0.1, 0.9), (1, big, big - 1, "9999999999999999.99", 1, 1, 1)]
    )
    run = db.validate(
        insitu.row_sum(["i", "j"], 2 * big),
        insitu.row_sum(["d", "e"], 0.3),
        insitu.row_sum(["e", "e"], 0.4),
        insitu.row_sum(["r", "s"], 1),
        insitu.row_sum(["id", "i"], insitu.col("j")),
    )
    assert [db.failing_ids(result) for result in run] == [[1]] * 5


def test_nan_exceeds_nothing(db):
    db.table("t", "id integer, a double precision, b double precision", [(0, "NaN", 1), (1, 1, "NaN"), (2, 2, 1)])
    assert db.failing(insitu.exceeds("a", "b")) == [0, 1]
