"""On any table and under any policies, the rows published and quarantined are those that plain Python picks."""

import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import insitu
from insitu import col

PARENTS = (0, 1, 2)

# Each check, and whether a row (day, x, s) fails it among the rows of the candidate.
CHECKS = {
    "range": (lambda **o: col("x").between(0, 2, **o), lambda r, rows: r[1] is not None and not 0 <= r[1] <= 2),
    "strict": (lambda **o: col("x").between(-1, 1, nulls="fail", **o), lambda r, rows: r[1] is None or r[1] > 1),
    "filled": (lambda **o: col("s").not_null(where="x > 0", **o), lambda r, rows: r[2] is None and (r[1] or 0) > 0),
    "sql": (lambda name, **o: insitu.expect(name, "s <> 'b'", **o), lambda r, rows: r[2] in (None, "b")),
    "known": (lambda **o: col("x").references("parent.id", **o), lambda r, rows: r[1] not in (None, *PARENTS)),
    "unique": (
        lambda **o: col("x").unique(**o),
        lambda r, rows: r[1] is not None and sum(other[1] == r[1] for other in rows) > 1,
    ),
    "few": (
        lambda **o: insitu.group_row_count("s", max=2, segment_by="day", **o),
        lambda r, rows: sum(other[::2] == r[::2] for other in rows) > 2,
    ),
}

cells = st.sampled_from([1, 2, None]), st.none() | st.integers(-1, 3), st.sampled_from(["a", "b", "", None])
OLD = [(1, 9, "old"), (2, 9, "old"), (None, 9, "old")]


@pytest.mark.skip_on("snowflake", "spark", reason="Spark cannot publish, and it takes minutes on the emulator")
@settings(max_examples=25)
@given(
    rows=st.lists(st.tuples(*cells), min_size=3, max_size=9),
    policies=st.dictionaries(
        st.sampled_from(sorted(CHECKS)), st.sampled_from(["drop", "drop", "warn", "fail"]), min_size=2, max_size=5
    ),
    least=st.integers(0, 2),
    table=st.sampled_from(["t", "SELECT * FROM t"]),
    sliced=st.booleans(),
    mode=st.sampled_from(["replace", "append"]),
)
def test_published_and_quarantined_rows(db, publish, rows, policies, least, table, sliced, mode):
    for name, content in (("t", rows), ("clean", OLD)):
        db.table(name, "day integer, x integer, s text", content)
    db.table("parent", "id integer", [(key,) for key in (*PARENTS, 0, None)])
    db.sql("DROP TABLE IF EXISTS rejects")
    checks = [CHECKS[name][0](name=name, on_fail=policy) for name, policy in policies.items()]
    options = {"table": table, "mode": mode, "where": "day = 1" if sliced else None, "quarantine": "rejects"}

    done = publish(*checks, insitu.row_count(min=least, max=99), **options)

    candidate = [row for row in rows if not sliced or row[0] == 1]
    judged = [(row, tuple(name for name in policies if CHECKS[name][1](row, candidate))) for row in candidate]
    rejected = [(*row, names) for row, names in judged if any(policies[name] != "warn" for name in names)]
    kept = [row for row, names in judged if all(policies[name] != "drop" for name in names)]
    blocked = any(policies[name] == "fail" for _, names in judged for name in names)
    blocked = blocked or len(kept) < least or (mode == "replace" and not kept)
    untouched = [row for row in OLD if mode == "append" or (sliced and row[0] != 1)]

    assert done.status == ("failed" if blocked else "published")
    assert Counter(db.sql("SELECT * FROM clean")) == Counter(OLD if blocked else untouched + kept)
    stored = db.sql("SELECT day, x, s, _insitu_failed_checks FROM rejects")
    assert Counter((*row, tuple(json.loads(names))) for *row, names in stored) == Counter(rejected)
    failed = sum(bool(names) for _, names in judged)
    assert (done.passed, done.failed, done.quarantined) == (len(candidate) - failed, failed, len(rejected))
    assert done.published + done.dropped == (0 if blocked else len(candidate))
