"""A check that would pass on any data is refused, and a check means the same inside another as alone."""

from __future__ import annotations

import pytest

import insitu
from insitu import col, expect
from insitu.checks.definition import CATALOGUE
from insitu.rules import RowRule, Scope, Subject, Values, check

x, s = col("x"), col("s")


@pytest.fixture
def table(db):
    db.table("t", "id integer, x integer, s text", [(0, 1, "a"), (1, None, None), (2, -1, "B")])
    return db


def test_arguments_with_which_a_check_could_never_fail_are_refused(table):
    vacuous = [
        *(insitu.group_row_count("s"), insitu.group_row_count("s", min=0), insitu.row_count(min=0)),
        *(x.not_in([]), x.not_in([None]), x.at_least(0, mostly=0), x.equals(x), x.at_most(x), x.references("t.x")),
        *(s.matches("[a-z]*"), s.matches("^.*"), s.matches(["^a$", "b?"]), s.like("%"), s.length(min=0)),
        *(x.distinct_count(min=0), x.not_null_rate(0, 1), x.stdev(min=0), x.distinct_values(required=[])),
        *(insitu.column_count(min=1), insitu.schema([], allow_extra=True), col("id").increasing()),
        *(insitu.all_equal(["x", "x"]), insitu.all_different(["x", "s"]), x.kl_divergence(threshold=1)),
        *(insitu.reconcile("t"), insitu.row_count_equal("t"), insitu.query_equals("SELECT 1", "SELECT  1")),
        *(insitu.any(s.like("%"), x.not_null()), x.at_least(insitu.Parameter("nothing"))),
    ]
    run = table.validate(*vacuous, parameters={"nothing": None})
    assert [result.name for result in run if result.status != "errored"] == []


def test_their_near_neighbours_are_evaluated(table):
    run = table.validate(
        *(s.matches("^[a-z]*$"), s.matches(["^a$", "b?"], match_on="all"), s.not_matches("z*"), s.like("a%")),
        *(s.length(min=0, max=0), x.not_null_rate(min=1), x.greater_than(x), insitu.group_row_count("s", min=2)),
    )
    assert {result.status for result in run} == {"failed"}
    assert table.validate(insitu.row_count(), x.null_rate(), x.mean()).success  # these only record a value


def test_a_check_fails_the_same_rows_inside_all_and_any_as_alone(table):
    checks = [expect("x > 0"), expect("x > 0", nulls="skip"), x.at_least(0), x.at_least(0, nulls="fail"), x.not_null()]
    run = table.validate(*checks, *(combine([one]) for combine in (insitu.all, insitu.any) for one in checks))
    assert [table.failing_ids(result) for result in run] == [[1, 2], [2], [2], [1, 2], [1]] * 3


def test_an_option_that_would_be_ignored_inside_all_is_refused(table):
    assert "whole check" in table.result(insitu.all([x.not_null(on_fail="drop")])).diagnostics[0]


def test_a_check_of_ones_own_may_have_postponed_annotations(table):
    @check("among", "{column} is among {values}")
    def among(t: Scope, column: Subject, values: Values) -> RowRule:
        field = t.field(column)
        return RowRule.on(field, field.is_in(values))

    try:
        (result,) = table.validate({"table": "t", "key": "id", "columns": {"x": [{"among": [1, 2]}]}})
    finally:
        del CATALOGUE["among"]
    assert table.failing_ids(result) == [2]
