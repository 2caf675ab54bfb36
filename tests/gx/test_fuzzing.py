"""Any row condition or parameter expression gives an answer or a clear error."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytestmark = pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")

CONDITION = [
    'col("x")',
    'col("y")',
    "col(",
    ")",
    "(",
    " & ",
    " | ",
    " and ",
    "~",
    "==",
    ">",
    "1",
    "-1.5",
    '"a"',
    "'",
    "\0",
]
CONDITION += [".notNull()", ".isin([", "])", 'date("2024-01-01")', 'date("soon")', " ", "1e999", "None", ","]
EXPRESSION = [
    "n",
    "text",
    "0",
    "1",
    "9e99",
    "(",
    ")",
    "+",
    "-",
    "*",
    "/",
    "^",
    ",",
    ".",
    "[0]",
    "'a'",
    " ",
    "\0",
    "lambda:",
]
EXPRESSION += [
    "abs(",
    "round(",
    "trunc(",
    "exp(",
    "now()",
    "datetime(",
    "timedelta(",
    "weeks=",
    "__import__(",
    "urn:a:b",
]


def joined(pieces):
    return st.lists(st.lists(st.sampled_from(pieces), max_size=8).map("".join), min_size=20, max_size=20)


def assert_clear(db, arguments):
    between = [{"type": "expect_column_values_to_be_between", "kwargs": {"column": "x", **own}} for own in arguments]
    uses_both = [{**between[0], "kwargs": {"column": "x", "min_value": {"$PARAMETER": name}}} for name in ("n", "text")]
    run = db.validate({"expectations": between + uses_both}, table="SELECT 1 AS x", parameters={"n": 3, "text": "a"})
    for result in run:
        assert not result.unevaluated or not re.match(r"\w+Error\b|$", result.diagnostics[0]), result.gx


@settings(max_examples=40)
@given(joined(CONDITION))
def test_row_conditions(db, texts):
    assert_clear(
        db, [{"min_value": 0, "row_condition": own, "condition_parser": "great_expectations"} for own in texts]
    )


@settings(max_examples=40)
@given(joined(EXPRESSION))
def test_parameter_expressions(db, texts):
    assert_clear(db, [{"min_value": {"$PARAMETER": own}} for own in texts])
