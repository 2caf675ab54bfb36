"""Binds a user's SQL or Ibis expression, so that it means the same in the run and when pasted into any client."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from insitu.dialects import parsing, trees
from insitu.dialects.driver import join_name
from insitu.dialects.trees import Expr
from insitu.model import CheckError, Parameter
from insitu.model.unquoted import bare
from insitu.rules.parameters import resolve
from insitu.rules.readings import in_sql
from insitu.rules.time_zones import pin_to_utc

if TYPE_CHECKING:
    from insitu.rules.scope import Catalog, Scope

_OWN_NAMES = (exp.Select, exp.Lambda, exp.Comprehension)  # within these, a name need not be one of the table's


def expression(written: Any, scope: "Scope", *, aggregate: bool = False) -> Expr:
    written = resolve(written, scope.parameters, scope.now)
    if isinstance(written, str):
        tree = parsing.parse_expression(written, scope.dialect)
    else:
        from insitu.rules import ibis_sql

        tree = ibis_sql.expression(written, scope, aggregate=aggregate)
    root = _settle(tree, scope.catalog, scope.now, scope.parameters)
    windows = []
    for node in list(root.walk(bfs=False, prune=lambda node: isinstance(node, _OWN_NAMES))):
        if isinstance(node, exp.Column):
            _bind_column(node, scope)
        elif isinstance(node, exp.Window):
            windows.append(node)
    pin_to_utc(root, scope.columns, scope.dialect)
    for window in windows:
        _confine(window, scope)
    return _finished(root, scope.catalog)


def _confine(window: exp.Window, scope: "Scope") -> None:
    """To the check's rows, and to one segment. What could raise on the other rows is not computed there."""
    order, partition = window.args.get("order"), window.args.get("partition_by") or []
    inputs = [window.this.this, *partition, *(own.this for own in (order.expressions if order else ()))]
    for own in inputs:
        if scope.where and isinstance(own, exp.Func | exp.Binary) and not isinstance(own, exp.AggFunc):
            own.replace(trees.case(scope.where.copy(), own.copy()))
    window.set("partition_by", [*(part.copy() for part in scope.partition), *(window.args.get("partition_by") or [])])


def query(written: Any, catalog: "Catalog", now: datetime, parameters: Mapping[str, Any]) -> Expr:
    if isinstance(written, str):
        tree = parsing.parse_query(written, catalog.dialect)
    else:
        from insitu.rules import ibis_sql

        tree = ibis_sql.query(written, catalog.dialect)
    return _finished(_settle(tree, catalog, now, parameters), catalog)


def _finished(root: Expr, catalog: "Catalog") -> Expr:
    for node in root.walk() if catalog.fragile else ():
        trees.users(node)
    bound: Expr = root.this
    return bound


def _settle(tree: Expr, catalog: "Catalog", now: datetime, parameters: Mapping[str, Any]) -> Expr:
    """Fills in parameters, the time and each table's schema. The tree comes back in brackets, so any node can go."""
    root, literal = exp.Paren(this=tree), catalog.dialect.literal
    for node in reversed(list(tree.walk())):
        match node:
            case exp.Placeholder():
                value = bare(resolve(Parameter(node.name), parameters, now))
                if isinstance(value, list | tuple) and isinstance(node.parent, exp.In):
                    _fill_list(node.parent, node, [literal(item) for item in value])
                elif isinstance(value, list | tuple):
                    node.replace(exp.Array(expressions=list(map(literal, value))))
                else:
                    filled = literal(value)
                    # After a minus, a bare -1 would start a comment.
                    node.replace(exp.Paren(this=filled) if filled.is_number else filled)
            case exp.CurrentTimestamp() | exp.CurrentDate():
                node.replace(literal(now if isinstance(node, exp.CurrentTimestamp) else now.date()))
            case exp.Anonymous(expressions=[]) if node.name.lower() in ("now", "today"):
                node.replace(literal(now if node.name.lower() == "now" else now.date()))
            case exp.Is(expression=exp.Boolean(this=wanted)):
                known = trees.is_true(node.this if wanted else trees.not_(node.this))
                node.replace(exp.Paren(this=trees.not_(known)) if node.args.get("negate") else known)
            case exp.Table(this=exp.Identifier()) if node.db or not _names_a_cte(node):
                _qualify(node, catalog)
    return root


def _fill_list(membership: exp.In, placeholder: Expr, members: list[Expr]) -> None:
    """`x IN :list` or `x IN (:list)`."""
    members = [*(other for other in membership.expressions if other is not placeholder), *members]
    membership.replace(exp.In(this=membership.this, expressions=members) if members else exp.false())


def _names_a_cte(table: exp.Table) -> bool:
    """A CTE hides a table of its name from what comes after it, and from itself only if it is recursive."""
    inner: Expr = table
    while outer := inner.parent:
        if isinstance(outer, exp.With):
            visible = outer.expressions if outer.recursive else outer.expressions[: inner.index]
        else:
            visible = [] if isinstance(inner, exp.With) else getattr(outer, "ctes", [])
        if any(cte.alias.lower() == table.name.lower() for cte in visible):
            return True
        inner = outer
    return False


def _qualify(table: exp.Table, catalog: "Catalog") -> None:
    """Also makes the table one that the snapshot holds. One that is not found is left for the engine to name."""
    with suppress(CheckError):
        source = catalog.relation(join_name(*(part.name for part in table.parts), quoted=True)).source
        if isinstance(source, exp.Table) and len(source.parts) > len(table.parts):
            for role in ("db", "catalog"):
                table.set(role, source.args.get(role))


def _bind_column(node: exp.Column, scope: "Scope") -> None:
    """An unknown name is refused here: an engine would read the table's own name as a whole row, never NULL."""
    if node.table and node.table.lower() != scope.relation.name.lower():
        return  # a field of a struct, or the engine's to refuse
    node.replace(in_sql(scope.field(node.name), node).copy())
