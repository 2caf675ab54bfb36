"""Uniqueness on one partition: a row fails if its key is anywhere else in the table."""

from collections.abc import Sequence

from sqlglot import exp

from insitu.bind.field import Field
from insitu.bind.rows import Rows, look_up
from insitu.bind.table import BoundTable
from insitu.checks.rule import GroupRule, RowRule
from insitu.sql import trees
from insitu.sql.trees import Expr


def unique_in(whole_table: Rows, t: BoundTable, rule: GroupRule) -> RowRule:
    """Only the keys that the partition has are grouped."""
    fields = (*t.segments, *rule.keys)
    keys, has_nan = [key.value for key in fields], any(key.has_unequal_nan for key in fields)
    tests = [is_among(keys, t.rows.narrowed(t.where))]
    if with_nulls := len(keys) > 1 or rule.missing is None or has_nan:  # beside an OR, the IN would be no join
        tests.append(missed_by_in(fields))
    rows, several = whole_table.narrowed(t.where), trees.outside(trees.count_rows(), 1, 1)
    named = [trees.alias(key, f"key{n}") for n, key in enumerate(keys)]
    found = trees.union_all([rows.select(named, where=test, group=keys, having=several) for test in tests])
    columns = [*(trees.column(key.alias_or_name) for key in named), trees.number(1)]
    repeated = trees.select(columns, trees.subquery(found, "repeated"))
    return RowRule(trees.is_null(look_up(repeated, keys, t.dialect, null_safe=with_nulls)[-1]), rule.missing)


def missed_by_in(keys: Sequence[Field]) -> Expr:
    """True of the keys that `is_among` cannot find: those with a NULL, and on some engines those with a NaN."""
    nans = (key.dialect.is_nan(key.value, key.column) for key in keys if key.has_unequal_nan)
    return trees.or_(*(trees.is_null(key.value) for key in keys), *nans)


def is_among(keys: Sequence[Expr], rows: Rows) -> Expr:
    """Whether one of these rows has the same keys. It is not true if any key is NULL."""
    values = exp.Tuple(expressions=list(keys)) if keys[1:] else trees.wrap(keys[0])
    no_null = trees.not_(trees.or_(*map(trees.is_null, keys)))  # engines differ on whether two such tuples are equal
    return exp.In(this=values, query=exp.Subquery(this=rows.select(keys, where=no_null)))
