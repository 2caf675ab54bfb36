"""Checks of this table against another."""

from itertools import chain

from insitu.bind.field import Field
from insitu.bind.readings import to_join
from insitu.checks.catalogue.missing import ignored
from insitu.checks.definition import Subjects, Table, check
from insitu.checks.rule import RowRule, Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import CheckError, Unsupported
from insitu.sql import trees
from insitu.sql.names import split_name, split_off_last


@check("references", lambda key, **_: "{columns} is in {to}" + (" ({key})" if key else ""))
def references(t: Scope, columns: Subjects, to: Table, key: Subjects | None = None) -> RowRule:
    """Each value is in another table: `to` is `table.column`, or a table or query whose columns are `key`.

    For several columns, `key` defaults to the same names, and a row with a NULL in any of them is missing.
    """
    own = [t.field(column) for column in columns]
    parent, key = (t.other(to), key or columns) if key or len(own) > 1 else _table_and_column(t, to, columns)
    if len(key) != len(own):
        raise CheckError(f"{len(own)} columns cannot refer to a key of {len(key)}")
    paired = (Field.paired(*to_join(child, parent.field(name))) for child, name in zip(own, key, strict=True))
    children, parents = zip(*chain.from_iterable(paired), strict=True)
    found, *_ = t.look_up(parent.select(parents).distinct(copy=False), children)
    return RowRule(trees.not_(trees.is_null(found)), ignored(own, "any_missing"))


def _table_and_column(t: Scope, to: Table, same_name: Subjects) -> tuple[Scope, Subjects]:
    if not isinstance(to, str):
        return t.other(to), same_name
    if not (found := split_off_last(to)):
        raise CheckError(f"write the reference as {to}.column, or give its key")
    table, column = found
    return t.other(table), split_name(column)


@check("row_count_equal", "the number of rows equals that of {other}")
def row_count_equal(t: Scope, other: Table = None, source: str | None = None) -> MeasureCoroutine[Verdict]:
    """The number of rows equals that of the whole of another table or query, here or in one of the run's `sources`."""
    if other is None:
        raise Unsupported("row_count_equal needs a second relation, `other`")
    left, right = yield t.count(), t.other(other, source).count()
    return Verdict(left == right, {"self": left, "other": right}, {"left_row_count": left, "right_row_count": right})
