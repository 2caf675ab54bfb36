"""Checks of the rows that share a key."""

from insitu.checks.catalogue.missing import Ignore, ignored
from insitu.checks.definition import Subjects, check
from insitu.checks.rule import GroupRule
from insitu.checks.scope import Scope
from insitu.model import CheckError


@check("unique", "{columns} is unique")
def unique(t: Scope, columns: Subjects, ignore: Ignore = "all_missing") -> GroupRule:
    """No value, or combination of values, repeats. Every copy fails. In rows that are kept, NULLs are equal."""
    keys = [t.field(column).as_key() for column in columns]
    return GroupRule(tuple(keys), (1, 1), ignored(keys, ignore), "duplicate_group_count")


@check("group_row_count", "the number of rows for each {group_by} is {bounds}")
def group_row_count(t: Scope, group_by: Subjects, min: int = 1, max: int | None = None) -> GroupRule:
    """Every group has this many rows. All rows of a group that does not, fail. NULL is a group."""
    if max is not None and min > max:
        raise CheckError(f"min ({min}) is greater than max ({max})")
    t.refuse_vacuous(max is None and min <= 1, "every group has a row, so give a max, or a min above 1")
    return GroupRule(tuple(t.field(column).as_key() for column in group_by), (min, max))
