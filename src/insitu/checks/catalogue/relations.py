"""Checks of this table against another."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain

from sqlglot import exp

from insitu.bind.field import Field
from insitu.bind.rows import look_up
from insitu.checks.catalogue.missing import ignored_rows_test
from insitu.checks.definition import Subjects, Table, Test, check
from insitu.checks.rule import RowRule, Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import CheckError, Unsupported
from insitu.sql import trees
from insitu.sql.names import split_name, split_off_last
from insitu.sql.notes import Lookup, note_of, with_note
from insitu.sql.trees import Expr
from insitu.sql.wording import is_plain


@check("references", lambda key, **_: "{columns} is in {to}" + (" ({key})" if key else ""))
def references(t: Scope, columns: Subjects, to: Table, key: Subjects | None = None) -> RowRule:
    """Each value is in another table, as in `references: customers.id`.

    For several columns or a query, write `{to: TABLE, key: [its columns]}`. `key` defaults to the same names, and a row
    with a NULL in any of them is skipped.
    """
    fields = [t.field(column) for column in columns]
    parent, key = (t.other(to), key or columns) if key or len(fields) > 1 else _table_and_column(t, to, columns)
    if len(key) != len(fields):
        raise CheckError(f"{len(fields)} columns cannot refer to a key of {len(key)}")
    keys = [parent.field(name) for name in key]
    same_columns = [field.name for field in fields] == [field.name for field in keys]
    t.refuse_vacuous(parent.relation is t.relation and same_columns, "each value refers to itself")
    children, parents = zip(*chain.from_iterable(map(Field.joined, fields, keys)), strict=True)
    null_safe = any(field.has_unequal_nan for field in fields)
    found, *_ = look_up(
        parent.select(parents).distinct(copy=False), children, t.dialect, null_safe=null_safe, name="parent"
    )
    if not null_safe and isinstance(lookup := note_of(found), Lookup):
        not_exists = _not_exists(t, parent, children, parents)
        found = with_note(found, Lookup(lookup.join, not_exists, parent.relation.row_estimate))
    return RowRule(trees.not_(t.dialect.is_null(found, keys[0].column)), ignored_rows_test(fields, "any_missing"))


def _not_exists(t: Scope, parent: Scope, children: Sequence[Expr], parents: Sequence[Expr]) -> Expr | None:
    """The anti-join as a person would write it, if the keys are plain columns of two tables, or have `missing`."""
    plain = all(map(is_plain, (*children, *parents)))
    if not plain or not isinstance(parent.relation.source, exp.Table) or t.relation.name.lower() == "parent":
        return None
    source = exp.Table(**{**parent.relation.source.args, "alias": exp.TableAlias(this=trees.name("parent"))})
    equal = (
        trees.compare(_qualified(key, "parent"), "=", _qualified(child, t.relation.name))
        for child, key in zip(children, parents, strict=True)
    )
    return exp.Not(this=exp.Exists(this=trees.select([trees.number(1)], source, where=trees.and_(*equal))))


def _qualified(value: Expr, table: str) -> Expr:
    return value.transform(lambda node: trees.column(node.name, table) if isinstance(node, exp.Column) else node)


def _table_and_column(t: Scope, to: Table, same_name: Subjects) -> tuple[Scope, Subjects]:
    if not isinstance(to, str):
        return t.other(to), same_name
    if not (found := split_off_last(to)):
        raise CheckError(f"write the reference as {to}.column, or give its key")
    table, column = found
    return t.other(table), split_name(column)


@check("row_count_equal", "the number of rows equals that of {other}")
def row_count_equal(
    t: Scope, other: Table = None, source: str | None = None, other_where: Test = None, factor: float = 1
) -> MeasureCoroutine[Verdict]:
    """The number of rows equals that of the whole of another table or query, here or in one of the run's `sources`.

    With `other_where`, only those of its rows count. Their number is multiplied by `factor`.
    """
    if other is None:
        raise Unsupported("row_count_equal needs a second relation, `other`")
    there = t.other(other, source)
    is_whole = not (t.conditions or t.where or other_where) and factor == 1
    t.refuse_vacuous(there.relation is t.relation and is_whole, "both tables are the same")
    left, right = yield t.count(), there.count(None if other_where is None else there.test(other_where))
    metrics = {"left_row_count": left, "right_row_count": right}
    return Verdict(left == right * Fraction(str(factor)), {"self": left, "other": right}, metrics)
