"""Checks that leave equality, order, regexes and type names to the engine, as dbt and Soda do.

Their namesakes without `sql_` mean the same on every engine. These follow a column's collation and the engine's casts.
"""

import re
from dataclasses import replace
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError

from insitu.bind.field import Field
from insitu.bind.rows import look_up
from insitu.checks.catalogue.missing import Ignore, ignored_rows_test
from insitu.checks.catalogue.relations import references
from insitu.checks.catalogue.schema import schema
from insitu.checks.definition import Subject, Subjects, Table, Value, Values, check
from insitu.checks.rule import GroupRule, RowRule, Verdict
from insitu.checks.scope import Scope
from insitu.dialects.type_families import family_of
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


def in_range_test(t: Scope, value: Expr, min: Any, max: Any, strict_min: bool, strict_max: bool) -> Expr:
    sides = [(">" if strict_min else ">=", min), ("<" if strict_max else "<=", max)]
    tests = [trees.compare(value, sign, sql_value(t, bound)) for sign, bound in sides if bound is not None]
    if not tests:
        raise CheckError("give min, max or both")
    return trees.and_(*tests)


@check("sql_in", "{column} is in {values}")
def sql_in(t: Scope, column: Subject, values: Values, as_text: bool = False) -> RowRule:
    """Each value is one of these, by the engine's own `IN`. `{column: SQL}` stands for a column or an expression.

    With `as_text`, a type that is only like text, such as `character(n)` or `citext`, is first cast to text.
    """
    x = t.field(column)
    if not values:
        return RowRule.on(x, x.always(False))
    passes = exp.In(
        this=trees.wrap(x.plain_text if as_text else x.stored), expressions=[sql_value(t, value) for value in values]
    )
    may_be_null = any(value is None or isinstance(value, ColumnRef) for value in values)
    return RowRule.unknown_when_null(passes) if may_be_null else RowRule.on(x, passes)


@check("sql_between", "{column} is {bounds}")
def sql_between(
    t: Scope, column: Subject, min: Value = None, max: Value = None, strict_min: bool = False, strict_max: bool = False
) -> RowRule:
    """Each value is within bounds, by the engine's own order of text and NaN."""
    return RowRule.unknown_when_null(in_range_test(t, t.field(column).stored, min, max, strict_min, strict_max))


@check("sql_matches", "{column} matches {regex}")
def sql_matches(t: Scope, column: Subject, regex: Value, padded: bool = True) -> RowRule:
    """A regular expression in the engine's own syntax is found in each value.

    With `padded: false`, a `character(n)` value is searched without the spaces that pad it.
    """
    x = t.field(column)
    has_padding = x.column.type.startswith("character(")
    value = t.dialect.cast(x.stored, Kind.TEXT) if has_padding and not padded else x.stored
    return RowRule.on(x, t.dialect.search(value, sql_value(t, regex)))


@check("sql_unique", "{columns} is unique")
def sql_unique(t: Scope, columns: Subjects, ignore: Ignore = "all_missing") -> GroupRule:
    """No value, or combination of values, repeats by the engine's own `GROUP BY`, which may ignore letter case."""
    keys = [as_stored(t.field(column)) for column in columns]
    return GroupRule(tuple(keys), (1, 1), ignored_rows_test(keys, ignore), "duplicate_group_count")


@check("sql_references", "{column} is in {to} ({key})")
def sql_references(t: Scope, column: Subject, to: Table, key: Subject) -> RowRule:
    """Each value is in the column `key` of another table or query, by the engine's own `=`."""
    x, parent = t.field(column), t.other(to)
    y = parent.field(key)
    if x.kind is y.kind and x.kind in (Kind.INTEGER, Kind.TEXT) and x.value is x.stored and y.value is y.stored:
        return references(t, [column], to, [key])  # equality is the same on every engine, and this has faster plans
    (found,) = look_up(parent.select([y.stored]).distinct(copy=False), [x.stored], t.dialect, name="parent")
    return RowRule(trees.not_(trees.is_null(found)), x.is_null)


@check("sql_type", "the type of {column} is {of}")
def sql_type(t: Scope, column: Subject, of: str) -> Verdict:
    """The declared type is this one of the engine's, by any of its names. `varchar` fits `varchar(20)`."""
    declared = t.column(column).column.type
    return Verdict(_type_fits(t, declared, of), declared)


@check("sql_schema", lambda allow_extra, **_: f"the columns {'include' if allow_extra else 'are'} {{expected}}")
def sql_schema(
    t: Scope,
    expected: dict[str, str | None],
    optional: list[str] | None = None,
    ordered: bool = False,
    allow_extra: bool = False,
) -> Verdict:
    """As `schema`, with types as for `sql_type`. An `optional` column may be absent.

    On DuckDB, as in Soda, an integer type fits any exact number, and a float type any float.
    """
    wanted, mistyped = [], []
    for name, type_name in expected.items():
        found = find_name(name, t.columns)
        if found or name not in (optional or ()):
            wanted.append(name)
        if found and type_name and not _type_fits(t, t.columns[found].type, type_name, by_family=True):
            mistyped.append(f"{found} is {t.columns[found].type}, not {type_name}")
    verdict = schema(t, wanted, ordered, allow_extra)
    if not mistyped:
        return verdict
    return replace(verdict, success=False, diagnostics=(*verdict.diagnostics, f"mistyped: {', '.join(mistyped)}"))


def _type_fits(t: Scope, declared: str, wanted: str, by_family: bool = False) -> bool:
    """A size counts only where both types have one, since some engines do not keep it. `*` is any size."""
    if t.dialect.same_type(declared, wanted):
        return True
    (declared_name, declared_sizes), (wanted_name, wanted_sizes) = _name_and_sizes(declared), _name_and_sizes(wanted)
    if any(size not in ("*", found) for size, found in zip(wanted_sizes, declared_sizes, strict=False)):
        return False
    if wanted_name == "array":
        return declared_name.endswith("[]") or declared_name.startswith("array")
    if by_family and declared_name in family_of(t.dialect.name, wanted_name):
        return True
    return _canonical_type_name(t, declared_name) == _canonical_type_name(t, wanted_name)


def _name_and_sizes(type_name: str) -> tuple[str, list[str]]:
    """A precision alone has the scale 0."""
    sized = re.search(r"\s*\(([\d*,\s]+)\)", type_name)
    if not sized:
        return type_name.lower(), []
    return type_name.replace(sized[0], "").lower(), [*re.findall(r"\d+|\*", sized[1]), "0"][:2]


def _canonical_type_name(t: Scope, name: str) -> str:
    """The engine's usual name for a type, less the size that it would get by default."""
    try:
        parsed = exp.DataType.build(name, dialect=t.dialect.grammar)
    except (SqlglotError, ValueError):
        return name
    return t.dialect.sql(parsed if parsed.args.get("nested") else exp.DataType(this=parsed.this))
