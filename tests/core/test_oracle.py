"""On awkward tables: the count, the query's rows, the samples and a plain Python oracle all agree."""

import math
import operator
import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

import insitu
from insitu import col

VALUES = {
    "n": st.sampled_from([-(2**63), -1, 0, 1, 2, 2**53 + 1, 2**63 - 1]),
    "x": st.sampled_from([-math.inf, -0.0, 0.0, 0.1, 1.0, 1e300, math.inf, math.nan]),
    "s": st.sampled_from(["", " ", "a", "A", "a\n", "é", "日本", "O'B", "\\", "%", "NULL"]),
}
BOUNDS = {"n": VALUES["n"] | st.just(0.5), "x": VALUES["x"].filter(lambda v: v == v), "s": VALUES["s"]}
COMPARISONS = {"greater_than": operator.gt, "at_least": operator.ge, "less_than": operator.lt, "at_most": operator.le}
FILTERS = {
    None: lambda row: True,
    "n > 0": lambda row: (row["n"] or 0) > 0,
    "id % 2 = 0": lambda row: row["id"] % 2 == 0,
}
PARENT = [0, 1, 1, None, 2**53]

tables = st.lists(st.fixed_dictionaries({name: st.none() | values for name, values in VALUES.items()}), max_size=12)


@st.composite
def value_rules(draw):
    """(a check's builder, its truth on a row given the rows that it covers: True, False or None)."""
    name = draw(st.sampled_from(sorted(VALUES)))
    kind = draw(st.sampled_from([*COMPARISONS, "in_", "not_in", "matches", "length", "references"]))
    if kind in COMPARISONS:
        args = [draw(BOUNDS[name])]
        test = lambda value: COMPARISONS[kind](value, args[0])  # noqa: E731
    elif kind in ("in_", "not_in"):
        args = [draw(st.lists(BOUNDS[name] if kind == "not_in" else st.none() | BOUNDS[name], min_size=1, max_size=3))]
        test = lambda value: (value in args[0]) == (kind == "in_")  # noqa: E731
    elif kind == "matches":
        name, args = "s", [draw(st.sampled_from([r"^\w+$", "^.$", r"\\|'", "(?i)a", r"\s"]))]
        test = lambda value: bool(re.search(args[0].replace("$", r"\Z"), value, re.ASCII))  # noqa: E731
    elif kind == "length":
        name, args, test = "s", [1, 1], lambda value: len(value) == 1
    else:
        name, args, test = "n", ["parent.n"], lambda value: value in PARENT

    def truth(row, _):
        return None if row[name] is None else test(row[name])

    return (lambda **options: getattr(col(name), kind)(*args, **options)), truth


@st.composite
def unique_rules(draw):
    names = draw(st.lists(st.sampled_from(sorted(VALUES)), min_size=1, unique=True))

    def key(row):
        return tuple("NaN" if row[name] != row[name] else row[name] for name in names)

    def truth(row, rows):
        return None if set(key(row)) == {None} else Counter(map(key, rows))[key(row)] == 1

    return (lambda **options: insitu.unique(names, **options)), truth


def combined(parts):
    def combine(kind, first, second):
        def truth(row, rows):
            a, b = first[1](row, rows), second[1](row, rows)
            if kind == "when":
                return b if a else None
            decisive = kind == "any"
            return decisive if decisive in (a, b) else None if None in (a, b) else not decisive

        return (lambda **options: getattr(insitu, kind)(first[0](), second[0](), **options)), truth

    return st.builds(combine, st.sampled_from(["all", "any", "when"]), parts, parts)


rules = st.recursive(value_rules() | unique_rules(), combined, max_leaves=4)
checks = st.tuples(rules, st.sampled_from(list(FILTERS)), st.sampled_from(["skip", "fail", "pass"]))


def test_count_query_samples_and_oracle_agree(db):
    cases = given(tables, st.lists(checks, min_size=4, max_size=8), st.sampled_from(list(FILTERS)))
    settings(max_examples=db.examples)(cases(agree))(db)


def agree(db, table, cases, slice_):
    if not db.has_nan:
        table = [row | {"x": row["x"] if math.isfinite(row["x"] or 0) else None} for row in table]
    rows = [{"id": n, **row} for n, row in enumerate(table)]
    db.table("t", "id integer, n bigint, x double precision, s text", [(r["id"], r["n"], r["x"], r["s"]) for r in rows])
    db.table("parent", "n bigint", [(n,) for n in PARENT])
    suite = [build(where=where, nulls=nulls) for (build, _), where, nulls in cases]
    run = db.validate(*suite, where=slice_, result_format="COMPLETE", allow_empty=True)
    for result, ((_, truth), where, nulls) in zip(run, cases, strict=True):
        covered = [row for row in rows if FILTERS[slice_](row) and FILTERS[where](row)]
        truths = {row["id"]: truth(row, covered) for row in covered}
        failing = [n for n, value in truths.items() if value is False or (value is None and nulls == "fail")]
        assert db.failing_ids(result) == [row[0] for row in result.sample.rows] == failing
        assert result.element_count == len(covered)
        assert result.missing_count == (list(truths.values()).count(None) if nulls == "skip" else 0)
