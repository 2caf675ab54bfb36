"""Free-form checks, and checks made of other checks. The logic is SQL's, with three values."""

from insitu.dialects import trees
from insitu.model import Nulls
from insitu.rules import RowRule, Scope, Test, Tests, check


@check("expect", "{condition}")
def expect(t: Scope, condition: Test) -> RowRule:
    """A condition in SQL, or an Ibis function of the table, is true of each row. NULL fails."""
    return RowRule.unknown_when_null(t.test(condition), Nulls.FAIL)


@check("all", "all of: {tests}")
def all_of(t: Scope, tests: Tests) -> RowRule:
    """A row fails when one of these checks or conditions is false."""
    return RowRule.unknown_when_null(trees.and_(*map(t.test, tests)))


@check("any", "any of: {tests}")
def any_of(t: Scope, tests: Tests) -> RowRule:
    """A row fails when all of these checks or conditions are false."""
    return RowRule.unknown_when_null(trees.or_(*map(t.test, tests)))


@check("when", "when {condition}, then {then}")
def when(t: Scope, condition: Test, then: Test) -> RowRule:
    """A row fails when the condition is true and `then` is false. Other rows count as missing."""
    return RowRule.unknown_when_null(trees.case(t.test(condition), t.test(then)))
