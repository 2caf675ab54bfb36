"""Nested expressions against three-valued logic in plain Python."""

import operator
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

COLUMNS = ("a", "b", "c")
# Every mix of NULL and two values, and one row whose values repeat nowhere.
ROWS = [dict(zip(COLUMNS, values, strict=True)) for values in [*product([None, 0, 1], repeat=3), (2, 2, 3)]]
NULL_SAFE = {"is_equal_to_or_both_missing": operator.eq, "is_not_equal_to_and_not_both_missing": operator.ne}
COMPARISONS = {
    "is_equal_to": operator.eq,
    "is_not_equal_to": operator.ne,
    "is_greater_than": operator.gt,
    "is_greater_than_or_equal_to": operator.ge,
    "is_less_than": operator.lt,
    "is_less_than_or_equal_to": operator.le,
}
ALONE = {
    "is_null": lambda value, copies: value is None,
    "is_not_null": lambda value, copies: value is not None,
    "is_unique": lambda value, copies: copies == 1,
    "is_duplicated": lambda value, copies: copies > 1,
}


def every(truths):
    return False if False in truths else None if None in truths else True


def some(truths):
    return True if True in truths else None if None in truths else False


def truth(expression, row):
    if "command" in expression:
        return every([command(expression, row, subject) for subject in expression["subject"]])
    parts = [truth(part, row) for part in expression["expressions"]]
    if expression["check_case"] == "condition":
        return parts[1] if parts[0] else None
    return every(parts) if expression["check_case"] == "conjunction" else some(parts)


def command(expression, row, subject):
    name, value = expression["command"], row[subject]
    others = expression.get("arg_values") or [row[column] for column in expression.get("arg_columns", ())]
    if name in ALONE:
        return ALONE[name](value, sum(other[subject] == value for other in ROWS))
    if name in NULL_SAFE:
        return NULL_SAFE[name](value, others[0])
    compare = COMPARISONS.get(name, operator.eq)
    return some([None if None in (value, other) else compare(value, other) for other in others])


def lists(items, most):
    return st.lists(st.sampled_from(items), min_size=1, max_size=most)


def commands(names, **arguments):
    return st.fixed_dictionaries({"command": st.sampled_from(list(names)), "subject": lists(COLUMNS, 2), **arguments})


def cases(name, parts, most):
    return st.fixed_dictionaries(
        {"check_case": st.just(name), "expressions": st.lists(parts, min_size=2, max_size=most)}
    )


EXPRESSIONS = st.recursive(
    commands(ALONE)
    | commands(COMPARISONS | NULL_SAFE, arg_values=lists([0, 1, 2], 1))
    | commands(COMPARISONS | NULL_SAFE, arg_columns=lists(COLUMNS, 1))
    | commands(NULL_SAFE, arg_values=st.just([None]))
    | commands(["is_in"], arg_values=lists([0, 1, 2], 2))
    | commands(["is_in"], arg_columns=lists(COLUMNS, 2)),
    lambda parts: cases("conjunction", parts, 3) | cases("disjunction", parts, 3) | cases("condition", parts, 2),
    max_leaves=8,
)


def test_a_row_fails_only_when_the_whole_expression_is_false(db):
    db.table("t", "id integer, a integer, b integer, c integer", [(n, *row.values()) for n, row in enumerate(ROWS)])

    @settings(max_examples=25 if db.name in ("duckdb", "postgres") else 4)
    @given(st.lists(EXPRESSIONS, min_size=5, max_size=5))
    def agrees(expressions):
        run = db.validate({"columns": [], "checks": expressions}, table="t", key="id")
        for result, expression in zip(run, expressions, strict=True):
            assert db.failing_ids(result) == [n for n, row in enumerate(ROWS) if truth(expression, row) is False]

    agrees()
