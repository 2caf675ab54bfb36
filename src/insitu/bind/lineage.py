"""Follows a name in a user's SQL back through its subqueries and CTEs, to a table's column or an expression."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TypeAlias

from sqlglot import exp

from insitu.dialects import Relation
from insitu.model import Column
from insitu.sql.trees import Expr

Origin: TypeAlias = Column | Expr | None  # None where it is not known
_UNKNOWN = "*"  # stands for the columns of a source that does not tell them, such as a table function


def give_columns(table: Expr, columns: Sequence[Column]) -> None:
    table.meta["columns"] = lambda: columns  # a function, so that a copy of the tree shares them


def cte_named(table: exp.Table) -> exp.CTE | None:
    """A CTE hides a table of its name from what comes after it, and from itself only if it is recursive."""
    inner: Expr = table
    while not table.db and (outer := inner.parent):
        if isinstance(outer, exp.With):
            visible = outer.expressions if outer.recursive else outer.expressions[: inner.index]
        else:
            visible = [] if isinstance(inner, exp.With) else getattr(outer, "ctes", [])
        if found := next((cte for cte in visible if cte.alias.lower() == table.name.lower()), None):
            return found  # type: ignore[no-any-return]
        inner = outer
    return None


def origin(column: exp.Column, outermost: Relation | None) -> Origin:
    """`outermost` is the table whose row the whole expression is about."""
    wanted = column.name.lower()
    inner: Expr | None = column.find_ancestor(exp.Select, exp.From, exp.CTE)
    while inner:
        if isinstance(inner, exp.Select):
            offered = list(_offered(inner, column.table))
            for name, found in sorted(offered, key=lambda pair: pair[0] != column.name):
                if name.lower() == wanted:
                    return found
            is_alias = not column.table and any(own.alias.lower() == wanted for own in inner.expressions)
            if is_alias or any(column.table or name == _UNKNOWN for name, _ in offered):
                return None
        elif query := inner.find_ancestor(exp.Query):  # a query's FROM and CTEs do not see its own sources
            inner = query
        inner = inner.find_ancestor(exp.Select, exp.From, exp.CTE)
    if outermost is None or column.table.lower() not in ("", outermost.name.lower()):
        return None
    alike = [own for own in outermost.columns if own.name.lower() == wanted]
    return min(alike, key=lambda own: own.name != column.name, default=None)


def outputs(source: Expr) -> list[tuple[str, Origin]]:
    """The columns of a query, or of anything in a FROM clause."""
    found: list[tuple[str, Origin]] = [(_UNKNOWN, None)]
    if "columns" in source.meta:
        found = [(column.name, column) for column in source.meta["columns"]()]
    elif isinstance(source, exp.Table) and (cte := cte_named(source)):
        found = outputs(cte)
    elif isinstance(source, exp.CTE | exp.Subquery | exp.Lateral | exp.SetOperation):
        found = outputs(source.this)
    elif isinstance(source, exp.Values):
        found = [("", value) for value in source.expressions[0].expressions]
    elif isinstance(source, exp.Select):
        found = [pair for own in source.expressions for pair in _selected(own, source)]
    renamed = zip_longest(source.alias_column_names[: len(found)], found)
    return [(name if name == _UNKNOWN else given or name, own) for given, (name, own) in renamed]


def _selected(projection: Expr, select: exp.Select) -> list[tuple[str, Origin]]:
    if not projection.is_star or isinstance(projection, exp.Subquery):
        return [(projection.output_name, projection.unalias())]
    star = projection.find(exp.Star)
    if star is None or any(star.args.values()):  # with REPLACE or RENAME
        return [(_UNKNOWN, None)]
    return list(_offered(select, projection.text("table")))


def _offered(select: exp.Select, qualifier: str) -> Iterator[tuple[str, Origin]]:
    for clause in filter(None, [select.args.get("from_"), *(select.args.get("joins") or ())]):
        if qualifier.lower() in ("", clause.this.alias_or_name.lower()):
            yield from outputs(clause.this)
