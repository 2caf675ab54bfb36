"""Binds a user's SQL or Ibis expression, so that it means the same in the run and when pasted into any client."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from insitu.dialects import parsing, trees
from insitu.dialects.trees import Expr
from insitu.model import CheckError, Parameter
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
    for node in list(root.walk(bfs=False, prune=lambda node: isinstance(node, _OWN_NAMES))):
        if isinstance(node, exp.Column):
            _bind_column(node, scope)
        elif isinstance(node, exp.Window):
            node.set("partition_by", [*(part.copy() for part in scope.partition), *node.args.get("partition_by", [])])
    pin_to_utc(root, scope.columns, scope.dialect)
    bound: Expr = root.this
    return bound


def query(written: Any, catalog: "Catalog", now: datetime, parameters: Mapping[str, Any]) -> Expr:
    if isinstance(written, str):
        tree = parsing.parse_query(written, catalog.dialect)
    else:
        from insitu.rules import ibis_sql

        tree = ibis_sql.query(written, catalog.dialect)
    bound: Expr = _settle(tree, catalog, now, parameters).this
    return bound


def _settle(tree: Expr, catalog: "Catalog", now: datetime, parameters: Mapping[str, Any]) -> Expr:
    """Fills in parameters, the time and each table's schema. The tree comes back in brackets, so any node can go."""
    root, literal = exp.Paren(this=tree), catalog.dialect.literal
    ctes = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    for node in reversed(list(tree.walk())):
        match node:
            case exp.Placeholder():
                value = resolve(Parameter(node.name), parameters, now)
                if isinstance(value, list | tuple) and isinstance(node.parent, exp.In):
                    _fill_list(node.parent, node, [literal(item) for item in value])
                else:
                    filled = literal(value)
                    node.replace(
                        exp.Paren(this=filled) if filled.is_number else filled
                    )  # after a minus, -1 is a comment
            case exp.CurrentTimestamp() | exp.CurrentDate():
                node.replace(literal(now if isinstance(node, exp.CurrentTimestamp) else now.date()))
            case exp.Anonymous() if node.name.lower() == "now":
                node.replace(literal(now))
            case exp.Is(expression=exp.Boolean(this=wanted)):
                known = trees.is_true(node.this if wanted else trees.not_(node.this))
                node.replace(exp.Paren(this=trees.not_(known)) if node.args.get("negate") else known)
            case exp.Table(this=exp.Identifier()) if node.db or node.name.lower() not in ctes:
                _qualify(node, catalog)
    return root


def _fill_list(membership: exp.In, placeholder: Expr, members: list[Expr]) -> None:
    """`x IN :list` or `x IN (:list)`."""
    members = [*(other for other in membership.expressions if other is not placeholder), *members]
    membership.replace(exp.In(this=membership.this, expressions=members) if members else exp.false())


def _qualify(table: exp.Table, catalog: "Catalog") -> None:
    """Also makes the table one that the snapshot holds. One that is not found is left for the engine to name."""
    with suppress(CheckError):
        source = catalog.relation(".".join(trees.name(part.name).sql() for part in table.parts)).source
        if isinstance(source, exp.Table) and len(source.parts) > len(table.parts):
            for role in ("db", "catalog"):
                table.set(role, source.args.get(role))


def _bind_column(node: exp.Column, scope: "Scope") -> None:
    """An unknown name is refused here: an engine would read the table's own name as a whole row, never NULL."""
    if node.table and node.table.lower() != scope.relation.name.lower():
        return  # a field of a struct, or the engine's to refuse
    node.replace(in_sql(scope.field(node.name), node).copy())
