"""Reading a suite."""

import operator
import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import insitu
from insitu import col
from insitu.checks.build import OPTIONS
from insitu.checks.definition import CATALOGUE
from insitu.formats.native import KEYS


def test_yaml_and_python_have_the_same_words(load):
    suite = load("""
name: orders
table: raw.orders
key: order_id
thresholds: {warning: 1, error: 1%}
columns:
  order_id: [not_null, unique]
  status:
    - in: [new, paid, shipped]
    - length: 3
    - any: [null, {matches: a}]
  amount:
    - {between: [0, 10000], nulls: fail, on_fail: drop, name: sane_amount}
    - at_most: {column: limit}
    - {max: {max: {$PARAMETER: cap}}, mostly: 99%}
  customer_id:
    - references: customers.id
each:
  - {pattern: "*_id", checks: [not_null]}
checks:
  - row_count: {min: 1}
  - unique: [customer_id, ordered_at]
  - {name: ships_after_order, expect: shipped_at >= ordered_at, where: "status = 'shipped'"}
  - {when: {column: status, equals: paid}, then: {not_null: paid_at}}
""")
    status, amount = col("status"), col("amount")
    checks = [
        col("order_id").not_null(),
        col("order_id").unique(),
        status.in_(["new", "paid", "shipped"]),
        status.length(3, 3),
        insitu.any(status.null(), status.matches("a")),
        amount.between(0, 10_000, nulls="fail", on_fail="drop", name="sane_amount"),
        amount.at_most(col("limit")),
        amount.max(max=insitu.Parameter("cap"), mostly=0.99),
        col("customer_id").references("customers.id"),
        insitu.each(pattern="*_id").not_null(),
        insitu.row_count(min=1),
        insitu.unique(["customer_id", "ordered_at"]),
        insitu.expect("ships_after_order", "shipped_at >= ordered_at", where="status = 'shipped'"),
        insitu.when(status.equals("paid"), col("paid_at").not_null()),
    ]
    assert suite == insitu.Suite("orders", checks, table="raw.orders", key="order_id", thresholds=(1, "1%"))


def test_yaml_does_not_change_what_was_typed(load):
    (check,) = load("columns: {2024: [in: [NO, on, 007, 12:30, 2024-01-01, 1e3, 0.10000000000000000001]]}").checks
    typed = ["NO", "on", "007", "12:30", "2024-01-01", 1000.0, Decimal("0.10000000000000000001")]
    assert check.args == {"column": "2024", "values": typed}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: a\ncolums: {}", "suite.yml:2: unknown key 'colums' in the suite; did you mean 'columns'?"),
        ("columns:\n  x:\n    - unique\n    - not_nul", "suite.yml:4: there is no check 'not_nul'; did you mean"),
        ("columns:\n  x:\n    - between: [0, 1]\n      nuls: fail", "suite.yml:4: between does not take 'nuls'; did"),
        ("checks:\n  - row_count:\n      min: 1\n      mx: 2", "suite.yml:4: row_count does not take 'mx'; did you"),
        ("columns:\n  x:\n    - unique:\n      nulls: drop", "suite.yml:4: nulls cannot be 'drop': expected one of"),
        ("columns:\n  x: [not_null]\n  x: [unique]", "suite.yml:3: the key 'x' is repeated"),
        ("columns:\n  x:\n    - in: [a]\n      matches: b", "suite.yml:4: in and matches are separate checks"),
        ("columns:\n  x: [row_count]", "suite.yml:2: row_count is not a check of one column"),
        ("checks: [not_null]", "suite.yml:1: not_null needs the argument 'column'"),
        ("checks: [row_count]\nthresholds:\n  error: 1.0", "suite.yml:3: the error threshold 1.0 is ambiguous"),
        ("checks:\n- {row_count: , name: a}\n- {row_count: , name: a}", "suite.yml:3: two checks are named 'a'"),
        ("name: a\ncolumns: [\n", "suite.yml:3:"),
        ("name: !!python/object/apply:os.getcwd []", "suite.yml:1: a value that starts with ! needs quotes"),
        ("name: empty", "the suite has no checks"),
        ("", "a suite is a mapping"),
        ("checks: " + "[" * 500, "nested more than 100 deep"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "more than 2,000,000",
        ),
        ("checks: &self [*self]", "more than 2,000,000"),
        ("checks: [" + "{all: [" * 40 + "x > 0" + "]}" * 40 + "]", "nested at most 32 deep"),
    ],
    ids=lambda value: value[:40],
)
def test_a_mistake_is_refused_with_its_place(load, text, message):
    with pytest.raises(insitu.SuiteError) as raised:
        load(text)
    assert message in str(raised.value)


def test_a_mistake_in_python_is_refused_at_once():
    with pytest.raises(AttributeError, match="did you mean 'between'"):
        col("x").betwen(0, 1)
    with pytest.raises(insitu.SuiteError, match="did you mean 'mostly'"):
        col("x").not_null(mosly=0.9)
    with pytest.raises(insitu.SuiteError, match="did you mean 'table'"):
        insitu.validate(insitu.Suite("s"), "duckdb://", tabel="t")


@pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")
def test_default_names_do_not_depend_on_position(db):
    db.column("integer", [1])
    checks = [col("x").between(0, 1), col("x").between(0, 2), col("x").not_null(), insitu.unique("id", "x")]
    names = [result.name for result in db.validate(*checks)]
    assert [result.name for result in db.validate(*reversed(checks))] == names[::-1]
    assert (len(set(names)), names[2:]) == (4, ["x.not_null", "id+x.unique"])


words = st.sampled_from([*CATALOGUE, *OPTIONS, *KEYS, "column", "x", "id", "then", "$PARAMETER", "warning", "x > 0"])
documents = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.floats() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")
@settings(max_examples=200)
@given(st.sampled_from(sorted(CATALOGUE)), documents, st.dictionaries(words, documents, max_size=1), st.booleans())
def test_any_suite_gives_results_or_a_clear_error(db, kind, main, more, on_column):
    entries = [{kind: main, **more}]
    try:
        suite = insitu.load_suite({"columns": {"x": entries}} if on_column else {"checks": entries})
    except insitu.SuiteError:
        return
    for result in db.validate(suite, table="SELECT 1 AS id, 2 AS x", key="id"):
        assert not any(
            line.partition(":")[0].endswith("Error") and " " not in line.partition(":")[0]
            for line in result.diagnostics
        )


def test_pythons_own_spellings_are_taken_or_put_right():
    assert col("s").matches(re.compile("a", re.IGNORECASE), segment_by=col("g")) == col("s").matches(
        "(?i)a", segment_by="g"
    )
    for compare in (operator.eq, operator.gt):
        with pytest.raises(insitu.SuiteError, match="methods, not operators"):
            compare(col("n"), 0)
