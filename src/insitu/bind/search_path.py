"""Writes the schema into each name of a user's SQL, so that its query does not depend on a client's search path."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from sqlglot import exp

from insitu.bind.lineage import give_columns
from insitu.bind.time_zones import remember
from insitu.model import CheckError
from insitu.sql import trees
from insitu.sql.names import join_name
from insitu.sql.trees import Expr

if TYPE_CHECKING:
    from insitu.checks.scope import Catalog

_BUILT_IN = {*exp.DataType.NUMERIC_TYPES, *exp.DataType.TEXT_TYPES, *exp.DataType.TEMPORAL_TYPES, exp.DType.BOOLEAN}


def qualify_table(table: exp.Table, catalog: "Catalog") -> None:
    """Also makes the table one that the snapshot holds. One that is not found is left for the engine to name."""
    with suppress(CheckError):
        relation = catalog.relation(join_name(*trees.parts_of(table), quoted=True))
        give_columns(table, relation.columns)
        if isinstance(source := relation.source, exp.Table) and len(source.parts) > len(table.parts):
            for role in ("db", "catalog"):
                table.set(role, source.args.get(role))


def qualify_functions_and_types(root: Expr, catalog: "Catalog") -> None:
    for node in reversed(list(root.find_all(exp.Func, exp.DataType))):
        if isinstance(node, exp.DataType):
            written = "" if node.this in _BUILT_IN or node.args.get("nested") else catalog.dialect.sql(node)
            bare = re.fullmatch(r'(\w+|"[^"]+")(\(.*\))?', written)
            if bare and (schema := catalog.schema_of("type", bare[1])):
                named = trees.data_type(f"{catalog.dialect.sql(schema)}.{written}")
                node.replace(remember(named, node))
        elif (name := _bare_name(node)) and (schema := catalog.schema_of("function", name)):
            node.replace(remember(exp.Dot(this=schema.copy(), expression=node.copy()), node))


def _bare_name(function: Expr) -> str | None:
    """As it was called, unless that was with a schema or as a method."""
    match function.parent:
        case exp.Dot() if function.arg_key == "expression":
            return None
        case exp.Table(db=schema) if schema:
            return None
    name = function.this if isinstance(function, exp.Anonymous) else function.meta.get("called")
    return name.sql() if isinstance(name, exp.Identifier) else name
