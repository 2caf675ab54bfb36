"""Uniqueness on one partition: a row fails if its key is anywhere else in the table."""

from collections.abc import Sequence

from sqlglot import exp

from insitu.bind.rows import Rows
from insitu.sql import trees
from insitu.sql.trees import Expr


def repeated_keys(keys: Sequence[Expr], partition: Rows, whole_table: Rows, *, with_nulls: bool) -> exp.Select:
    """The partition's keys that several rows of the table have, each followed by a 1. No other key is grouped."""
    several = trees.outside(trees.count_rows(), 1, 1)
    tests = [is_among(keys, partition)]
    if with_nulls:  # IN finds no key with a NULL in it, and beside an OR it would be no join
        tests.append(trees.or_(*map(trees.is_null, keys)))
    named = [trees.alias(key, f"key{n}") for n, key in enumerate(keys)]
    found = trees.union_all([whole_table.select(named, where=test, group=keys, having=several) for test in tests])
    columns = [trees.column(key.alias_or_name) for key in named]
    return trees.select([*columns, trees.number(1)], trees.subquery(found, "repeated"))


def is_among(keys: Sequence[Expr], rows: Rows) -> Expr:
    """Whether one of these rows has the same keys. It is not true if any key is NULL."""
    values = exp.Tuple(expressions=list(keys)) if keys[1:] else trees.wrap(keys[0])
    return exp.In(this=values, query=exp.Subquery(this=rows.select(keys)))
