"""Binds a user's whole query, in which `{batch}` may stand for the rows being validated."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from string import Formatter
from typing import Any

from sqlglot import exp

from insitu.bind.splicing import BATCH, SplicedSql
from insitu.bind.table import BoundTable, Catalog
from insitu.bind.user_sql import changes_the_scan, coerced_value, column_tokens, place_batch
from insitu.model import CheckError, Column, Unsupported
from insitu.sql import trees
from insitu.sql.inspection import CONDITIONS
from insitu.sql.notes import Dependency, UserSql, with_note
from insitu.sql.raw import RawSql, verbatim
from insitu.sql.trees import Expr

_PLAIN_OUTPUT = (exp.Column, exp.Star, exp.Literal)


@dataclass(frozen=True)
class BatchQuery:
    """A user's query, with the check's rows in place of `{batch}`."""

    query: Expr
    condition: Expr | None  # true of the rows that it returns, if it does no more than filter the check's rows


def query(text: str, catalog: Catalog, now: datetime, parameters: Mapping[str, Any]) -> Expr:
    return _verbatim_node(_splice_query(text, catalog, now, parameters), ())


def batch_query(text: str, table: BoundTable) -> BatchQuery:
    spliced = _splice_query(_mark_batch(text), table.catalog, table.now, table.parameters)
    sql, replaced = spliced.sql, {}
    if BATCH in sql.words.values():
        for name, tokens in column_tokens(sql, table).items():
            field = table.stored(name).with_missing(table.missing)
            compared = (at for at in tokens if field.present or sql.symbols[at + 1] not in (",", "from"))
            if value := next(filter(None, (coerced_value(sql, at, field) for at in compared)), None):
                replaced[name] = value
    elif table.missing:
        raise Unsupported("missing reaches into a query only through {batch}: use that, or NULLIF")
    place_batch(sql, table, replaced)
    node = _verbatim_node(spliced, table.relation.columns)
    return BatchQuery(node, None if replaced else _as_condition(spliced, table))


def _splice_query(text: str, catalog: Catalog, now: datetime, parameters: Mapping[str, Any]) -> SplicedSql:
    spliced = SplicedSql(text, catalog, now, parameters)
    first = next(at for at, symbol in enumerate(spliced.sql.symbols) if symbol != "(")
    if not spliced.sql.starts_query(first):
        raise CheckError(f"expected a SELECT query, not {spliced.sql.excerpt}")
    return spliced


def _verbatim_node(spliced: SplicedSql, columns: tuple[Column, ...]) -> Expr:
    return with_note(verbatim(spliced.sql.parts(), spliced.unknown_tables), UserSql(spliced.traits(columns)))


def _mark_batch(text: str) -> str:
    """GX has other braces doubled. A query that was not written so keeps them as they are."""
    with suppress(ValueError):
        fields = [(name, spec) for _, name, spec, _ in Formatter().parse(text) if name is not None]
        if set(fields) == {("batch", "")}:
            return text.format(batch=BATCH)
    return text.replace("{batch}", BATCH)


def _as_condition(spliced: SplicedSql, table: BoundTable) -> Expr | None:
    """The condition of a query that only filters the table, which can then be counted in the table's own scan."""
    sql, select, aliases = spliced.sql, spliced.sql.tree, set()
    depth = 0
    while isinstance(select, exp.Select) and _is_plain(select, outermost=not depth):
        source = select.args["from_"].this
        if any(value for key, value in source.args.items() if key not in ("this", "db", "catalog", "alias")):
            return None
        aliases.add(source.alias_or_name.lower())
        select, depth = source.this if isinstance(source, exp.Subquery) else source, depth + 1
    has_subquery = sum(isinstance(node, exp.Select | exp.Values) for node in sql.nodes) > depth
    if not isinstance(select, exp.Table) or has_subquery or "over" in sql.calls.values():
        return None
    if any(changes_the_scan(node, table) for node in sql.nodes):
        return None
    is_sliced = table.rows.where is not None or table.where is not None
    is_same = [relation.label for relation in spliced.relations] == [table.relation.label] and not is_sliced
    if not (select.name == BATCH or is_same) or any(node.alias_column_names for node in sql.nodes):
        return None
    names, aliases = column_tokens(sql, table), aliases | {table.relation.name.lower()}
    traits = spliced.traits(table.relation.columns)
    note = UserSql(replace(traits, depends_on=traits.depends_on - {Dependency.SUBQUERY}))
    conditions: list[Expr] = []
    for start in (at for at, symbol in enumerate(sql.symbols) if symbol == "where"):
        end = sql.closer[sql.opener[start]] - 1
        if not _try_dropping_aliases(sql, start, end, aliases, table):
            return None
        node = verbatim(["(", *sql.parts(start + 1, end), ")"], list(map(trees.column, names)))
        conditions.append(with_note(node, note))
    if not all(isinstance(node.this.unnest(), CONDITIONS) for node in sql.nodes if isinstance(node, exp.Where)):
        conditions = list(map(trees.as_truth, conditions))
    return trees.and_(*conditions) if conditions else None


def _is_plain(select: exp.Select, *, outermost: bool) -> bool:
    clauses = {name for name, clause in select.args.items() if clause} - {"where"}
    outputs = [output.unalias() if outermost else output for output in select.expressions]
    plain = all(isinstance(output, _PLAIN_OUTPUT) and not output.find(exp.Columns) for output in outputs)
    every_column = all(isinstance(output, exp.Star) and not any(output.args.values()) for output in outputs)
    return clauses == {"expressions", "from_"} and (plain if outermost else every_column)


def _try_dropping_aliases(sql: RawSql, start: int, end: int, aliases: set[str], table: BoundTable) -> bool:
    """Whether the condition names only the table's columns, which then lose the query's aliases."""
    for node in sql.nodes:
        if isinstance(node, exp.Column) and start < (at := sql.position(node.parts[0]) or 0) <= end:
            if len(node.parts) == 2 and node.table.lower() in aliases and not table.find(node.table):
                sql.splice(at, at + 1, "")
            elif not table.find(node.parts[0].name):
                return False
    return True
