"""Makes ClickHouse mean what standard SQL does.

insitu's own SQL is respelled, because a setting would also change what the views that it reads return. A user's SQL
is sent as it was written, so it gets settings, and only those that it needs.
"""

import re
from contextlib import suppress

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from insitu.model import Unsupported
from insitu.sql import trees
from insitu.sql.trees import Expr

_SETTINGS: dict[str, dict[str, int | str]] = {
    # FINAL reads a ReplacingMergeTree as it will be once it is merged, so the answer does not depend on merges.
    r"": {"final": 1, "session_timezone": "UTC"},
    r"\b(left|right|full)\s+(outer\s+|any\s+|asof\s+)*join\b": {"join_use_nulls": 1},
    r"\b(min|max|sum|avg)(if)?\s*\(": {"aggregate_functions_null_for_empty": 1},
    r"(\.|select\s+)\*": {"asterisk_include_materialized_columns": 1, "asterisk_include_alias_columns": 1},
}
_TESTS = re.compile(
    r"(match|(has|is|startsWith|endsWith|mapContains)\w*|(not)?(empty|i?like)|arrayExists|arrayAll)\(", re.I
)


def settings_for(sql: str) -> dict[str, int | str]:
    needed = (settings for pattern, settings in _SETTINGS.items() if re.search(pattern, sql, re.IGNORECASE))
    return {name: value for settings in needed for name, value in settings.items()}


def with_standard_meaning(tree: Expr) -> Expr:
    """Edits the tree. Where the standard has NULL, ClickHouse has 0 or '' unless the value's type is nullable."""
    for node in list(tree.find_all(exp.Anonymous, exp.Select)):
        if isinstance(node, exp.Select):
            _unhide_columns(node)
            _fill_joins_with_null(node)
        elif node.name in ("MIN", "MAX", "SUM"):
            node.set("this", f"{node.name.lower()}OrNull")
        elif node.name in ("LAG", "LEAD"):
            node.set("expressions", [trees.call("toNullable", node.expressions[0]), *node.expressions[1:]])
    return tree.transform(_equal_if_both_nan, copy=False)


def is_condition(sql: str) -> bool:
    """Whether a query's one value is true or false. Its type does not tell: that is UInt8, like a month's."""
    with suppress(SqlglotError, RecursionError):
        outputs = sqlglot.parse_one(sql, "clickhouse").expressions
        if len(outputs) != 1 or not any(map(_is_test, outputs[0].walk())):
            return False
        if _is_test(outputs[0].unalias().unnest()):
            return True
    raise Unsupported("this UInt8 could be a condition or a number: write toBool(...) or toInt16(...) around it")


def _is_test(node: Expr) -> bool:
    is_operator = isinstance(node, exp.Predicate | exp.Connector | exp.Not)
    return is_operator or (isinstance(node, exp.Func) and bool(_TESTS.match(node.sql("clickhouse"))))


def _equal_if_both_nan(node: Expr) -> Expr:
    if not isinstance(node, exp.NullSafeNEQ):
        return node
    both_nan = trees.and_(*(trees.compare(side.copy(), "<>", side.copy()) for side in (node.left, node.right)))
    return exp.Paren(this=trees.and_(node.copy(), trees.not_(trees.is_true(both_nan))))


def _fill_joins_with_null(select: exp.Select) -> None:
    for join in select.args.get("joins") or ():
        if join.side:
            join.set("kind", "ALL")  # whatever join_default_strictness is
            _make_nullable(join.this)
        if join.side == "FULL":
            _make_nullable(select.args["from_"].this)


def _make_nullable(source: Expr) -> None:
    query = source.this
    if not isinstance(query, exp.Select) or query.is_star or not all(query.named_selects):
        raise Unsupported("on clickhouse, an outer join needs a subquery that names its columns")
    columns = [trees.alias(trees.call("toNullable", trees.column(name)), name) for name in query.named_selects]
    source.set("this", trees.select(columns, exp.Subquery(this=query)))


def _unhide_columns(select: exp.Select) -> None:
    """An alias hides a column of its name everywhere in its SELECT, unless the column is named with its table."""
    aliases = {output.alias for output in select.expressions if output.alias}
    source = select.args.get("from_")
    if not (aliases and source and (table := source.this.alias_or_name)):
        return
    for node in select.walk(prune=lambda node: node is not select and isinstance(node, exp.Select)):
        if isinstance(node, exp.Column) and not node.table and node.name in aliases:
            is_sorted_alias = isinstance(node.parent, exp.Ordered) and node.parent.parent is select.args.get("order")
            if not is_sorted_alias:
                node.set("table", trees.name(table))
