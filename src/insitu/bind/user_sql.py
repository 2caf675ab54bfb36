"""Binds a user's SQL or Ibis expression, so that it means the same in the run and when pasted into any client."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from insitu.bind import parsing
from insitu.bind.lineage import cte_named, give_columns
from insitu.bind.nested import nested_value
from insitu.bind.parameters import resolve
from insitu.bind.readings import in_sql
from insitu.bind.search_path import qualify_functions_and_types, qualify_table
from insitu.bind.time_zones import pin_to_utc, unpinned
from insitu.dialects import Relation
from insitu.model import CheckError, Parameter
from insitu.model.unquoted import unwrap
from insitu.sql import trees
from insitu.sql.notes import Dependency, Traits, with_note
from insitu.sql.trees import Expr

if TYPE_CHECKING:
    from insitu.checks.scope import Catalog, Scope

_OWN_NAMES = (exp.Select, exp.Lambda, exp.Comprehension)  # within these, a name need not be one of the table's
_MAY_RAISE = (exp.Func, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Subquery)


def computes(sql: Expr) -> bool:
    """Whether it does more than compare, and so may raise."""
    return any(isinstance(node, _MAY_RAISE) and not isinstance(node, exp.Connector) for node in sql.walk())


def expression(written: Any, scope: "Scope", *, aggregate: bool = False) -> Expr:
    written = resolve(written, scope.parameters, scope.now)
    if isinstance(written, str):
        tree = parsing.parse_expression(written, scope.dialect)
    else:
        from insitu.bind import ibis_sql

        tree = ibis_sql.expression(written, scope, aggregate=aggregate)
    root = _settle(tree, scope.catalog, scope.now, scope.parameters)
    windows = []
    for node in list(root.walk(bfs=False, prune=lambda node: isinstance(node, _OWN_NAMES))):
        if isinstance(node, exp.Column):
            _bind_column(node, scope)
        elif isinstance(node, exp.Window):
            windows.append(node)
    pin_to_utc(root, scope.relation, scope.dialect)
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


def query(written: Any, catalog: "Catalog", now: datetime, parameters: Mapping[str, Any], **tables: Relation) -> Expr:
    """`tables` are what the caller will put in place of the table functions of those names."""
    if isinstance(written, str):
        tree = parsing.parse_query(written, catalog.dialect)
    else:
        from insitu.bind import ibis_sql

        tree = ibis_sql.query(written, catalog.dialect)
    root = _settle(tree, catalog, now, parameters)
    for table in root.find_all(exp.Table):
        if isinstance(table.this, exp.Anonymous) and table.this.name in tables:
            give_columns(table, tables[table.this.name].columns)
    if pin_to_utc(root, None, catalog.dialect) and isinstance(root.this, exp.Query) and not tables:
        root.set("this", _with_the_columns_of(unpinned(root.this), root.this, catalog))
    return _finished(root, catalog)


def _with_the_columns_of(written: Expr, pinned: exp.Query, catalog: "Catalog") -> Expr:
    """An engine names a column that has no alias after its SQL. Where that name cannot be kept, the SQL is."""
    columns = catalog.relation(written).columns
    for own, column in zip(pinned.selects, columns, strict=True) if len(pinned.selects) == len(columns) else ():
        if isinstance(own, exp.Alias) and own.alias.lower() != column.name.lower():
            own.set("alias", trees.name(column.name))
    with suppress(CheckError):
        if catalog.relation(pinned).columns == columns:
            return pinned
    return written


def _finished(root: Expr, catalog: "Catalog") -> Expr:
    qualify_functions_and_types(root, catalog)
    if catalog.error_aborts_transaction:  # so it will be rehearsed
        for node in root.walk():
            trees.fallible(node)
    bound: Expr = root.this
    found = {Dependency.SUBQUERY: exp.Query, Dependency.CHANCE: exp.Rand, Dependency.UNKNOWN: exp.Anonymous}
    depends_on = frozenset(dependency for dependency, kind in found.items() if bound.find(kind))
    return with_note(bound, Traits(may_raise=computes(bound), depends_on=depends_on))


def _settle(tree: Expr, catalog: "Catalog", now: datetime, parameters: Mapping[str, Any]) -> Expr:
    """Fills in parameters, the time and each table's schema. The tree comes back in brackets, so any node can go."""
    root, literal = exp.Paren(this=tree), catalog.dialect.literal
    for node in reversed(list(tree.walk())):
        match node:
            case exp.Placeholder():
                value = unwrap(resolve(Parameter(node.name), parameters, now))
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
            case exp.Table(this=exp.Identifier()) if not cte_named(node):
                qualify_table(node, catalog)
    return root


def _fill_list(membership: exp.In, placeholder: Expr, members: list[Expr]) -> None:
    """`x IN :list` or `x IN (:list)`."""
    members = [*(other for other in membership.expressions if other is not placeholder), *members]
    membership.replace(exp.In(this=membership.this, expressions=members) if members else exp.false())


def _bind_column(node: exp.Column, scope: "Scope") -> None:
    """An unknown name is refused here: an engine would read the table's own name as a whole row, never NULL."""
    if nested := nested_value(node, scope):
        node.replace(nested.copy())
    elif not node.table or node.table.lower() == scope.relation.name.lower():
        node.replace(in_sql(scope.field(node.name), node).copy())
    # Any other is a field of a struct, or the engine's to refuse.
