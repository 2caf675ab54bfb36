"""Checks that leave equality, order, regexes and type names to the engine, as dbt and Soda do.

Their namesakes without `sql_` mean the same on every engine. These follow a column's collation and the engine's casts.
"""

from dataclasses import replace
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError

from insitu.bind.field import Field
from insitu.bind.rows import look_up
from insitu.checks.catalogue.missing import Ignore, ignored
from insitu.checks.catalogue.relations import references
from insitu.checks.catalogue.schema import schema
from insitu.checks.definition import Subject, Subjects, Table, Value, Values, check
from insitu.checks.rule import GroupRule, RowRule, Verdict
from insitu.checks.scope import Scope
from insitu.model import CheckError, ColumnRef, Kind, find_name
from insitu.model.unquoted import unwrap
from insitu.sql import trees
from insitu.sql.trees import Expr


def as_stored(x: Field) -> Field:
    """The field with no cast or collation added."""
    return replace(x, value=x.stored)


def sql_value(t: Scope, value: Any) -> Expr:
    """A literal, which the engine converts as it sees fit, or another column, or an expression."""
    if not isinstance(value, ColumnRef):
        return t.dialect.literal(unwrap(value))
    return t.field(value).stored if value.column in t.columns else t.expression(value.column)


def within(t: Scope, value: Expr, min: Any, max: Any, strict_min: bool, strict_max: bool) -> Expr:
    sides = [(">" if strict_min else ">=", min), ("<" if strict_max else "<=", max)]
    tests = [trees.compare(value, sign, sql_value(t, bound)) for sign, bound in sides if bound is not None]
    if not tests:
        raise CheckError("give min, max or both")
    return trees.and_(*tests)


@check("sql_in", "{column} is in {values}")
def sql_in(t: Scope, column: Subject, values: Values) -> RowRule:
    """Each value is one of these, by the engine's own `IN`. `{column: SQL}` stands for a column or an expression."""
    x = t.field(column)
    if not values:
        return RowRule.on(x, x.always(False))
    passes = exp.In(this=trees.wrap(x.stored), expressions=[sql_value(t, value) for value in values])
    may_be_null = any(value is None or isinstance(value, ColumnRef) for value in values)
    return RowRule.unknown_when_null(passes) if may_be_null else RowRule.on(x, passes)


@check("sql_between", "{column} is {bounds}")
def sql_between(
    t: Scope, column: Subject, min: Value = None, max: Value = None, strict_min: bool = False, strict_max: bool = False
) -> RowRule:
    """Each value is within bounds, by the engine's own order of text and NaN."""
    return RowRule.unknown_when_null(within(t, t.field(column).stored, min, max, strict_min, strict_max))


@check("sql_matches", "{column} matches {regex}")
def sql_matches(t: Scope, column: Subject, regex: Value) -> RowRule:
    """A regular expression in the engine's own syntax is found in each value."""
    x = t.field(column)
    return RowRule.on(x, t.dialect.search(x.stored, sql_value(t, regex)))


@check("sql_unique", "{columns} is unique")
def sql_unique(t: Scope, columns: Subjects, ignore: Ignore = "all_missing") -> GroupRule:
    """No value, or combination of values, repeats by the engine's own `GROUP BY`, which may ignore letter case."""
    keys = [as_stored(t.field(column)) for column in columns]
    return GroupRule(tuple(keys), (1, 1), ignored(keys, ignore), "duplicate_group_count")


@check("sql_references", "{column} is in {to} ({key})")
def sql_references(t: Scope, column: Subject, to: Table, key: Subject) -> RowRule:
    """Each value is in the column `key` of another table or query, by the engine's own `=`."""
    x, parent = t.field(column), t.other(to)
    y = parent.field(key)
    if x.kind is y.kind and x.kind in (Kind.INTEGER, Kind.TEXT) and x.value is x.stored and y.value is y.stored:
        return references(t, [column], to, [key])  # equality is the same on every engine, and this has faster plans
    (found,) = look_up(parent.select([y.stored]).distinct(copy=False), [x.stored], t.dialect)
    return RowRule(trees.not_(trees.is_null(found)), x.is_null)


@check("sql_type", "the type of {column} is {of}")
def sql_type(t: Scope, column: Subject, of: str) -> Verdict:
    """The declared type is this one of the engine's, by any of its names. `varchar` fits `varchar(20)`."""
    declared = t.column(column).column.type
    return Verdict(_fits(t, declared, of), declared)


@check("sql_schema", lambda allow_extra, **_: f"the columns {'include' if allow_extra else 'are'} {{expected}}")
def sql_schema(
    t: Scope,
    expected: dict[str, str | None],
    optional: list[str] | None = None,
    ordered: bool = False,
    allow_extra: bool = False,
) -> Verdict:
    """As `schema`, with types as for `sql_type`. An `optional` column may be absent."""
    wanted: dict[str, str | None] = {}
    for name, type_name in expected.items():
        found = find_name(name, t.columns)
        if found and type_name and _fits(t, t.columns[found].type, type_name):
            wanted[name] = None
        elif found or name not in (optional or ()):
            wanted[name] = type_name
    return schema(t, wanted, ordered, allow_extra)


def _fits(t: Scope, declared: str, name: str) -> bool:
    """A size counts only where both types have one, since some engines do not keep it."""
    if t.dialect.same_type(declared, name):
        return True
    try:
        types = [exp.DataType.build(written, dialect=t.dialect.grammar) for written in (declared, name)]
    except (SqlglotError, ValueError):
        return False
    if not all("(" in written for written in (declared, name)):
        types = [parsed if parsed.args.get("nested") else exp.DataType(this=parsed.this) for parsed in types]
    return t.dialect.sql(types[0]) == t.dialect.sql(types[1])
