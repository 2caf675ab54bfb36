"""Checks written as whole queries, in which `{batch}` stands for the rows being validated."""

from contextlib import suppress
from string import Formatter
from typing import Any

from sqlglot import exp

from insitu.bind import user_sql
from insitu.bind.nested import nested_value
from insitu.bind.values import as_typed
from insitu.checks.catalogue.query_differences import in_database, on_disk
from insitu.checks.definition import check
from insitu.checks.rule import Counts, Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import CheckError, Unsupported
from insitu.sql import trees
from insitu.sql.trees import Expr

_BATCH = "__batch"  # written as a table function, so that no catalog is searched for it
_PLAIN = (
    *(exp.Star, exp.Column, exp.Identifier, exp.Literal, exp.Boolean, exp.Null),
    *(exp.Predicate, exp.Connector, exp.Not, exp.Neg, exp.Paren),
)


@check("no_rows", "this query returns no rows: {query}")
def no_rows(t: Scope, query: str) -> MeasureCoroutine[Verdict]:
    """A query returns no rows. Those it does return are the failing rows."""
    tree = _bound(t, query)
    returned = t.other(tree)
    condition = _only_filter(tree)
    failing, rows = yield t.count(trees.case(condition, exp.true())) if condition else returned.count(), t.count()
    limit, details = _limit(t), {}
    if limit:
        first = trees.select([exp.Star()], returned.relation.source, limit=limit)
        (listed,) = (yield [returned.listing(first, "the rows that a check's query returns")]) if failing else [[]]
        details = _details(unexpected_rows=(returned, listed, failing))
    counts = Counts(max(rows, failing), None, failing)
    return Verdict(t.tolerates(failing, counts.rows), failing, details=details, counts=counts, query=tree)


def _only_filter(query: exp.Query) -> Expr | None:
    """Its WHERE, if the query does no more than filter the whole table by comparisons, so can share the scan."""
    if {clause for clause, given in query.args.items() if given} != {"expressions", "from_", "where"}:
        return None
    condition: Expr = query.args["where"].this
    plain = all(isinstance(node, _PLAIN) for part in (condition, *query.expressions) for node in part.walk())
    return condition if plain and query.args["from_"].this.meta.get(_BATCH) else None


@check("query_equals", "{query} returns the same rows as {other}")
def query_equals(t: Scope, query: str, other: str, source: str | None = None) -> MeasureCoroutine[Verdict]:
    """Two queries return the same rows, each as many times, in any order. Column names are ignored.

    `other` may run in one of the run's `sources`. Both results then stream through a temporary file.
    """
    here = source is None or t.catalog.source(source) is t.catalog
    ours, theirs = t.other(_bound(t, query)), t.other(_bound(t, other)) if here else t.other(_unbraced(other), source)
    compare = in_database if here and _comparable(ours, theirs) else on_disk
    found = yield from compare(ours, theirs, _limit(t))
    failing = max(found.extra, found.missing)
    rows = found.matched + failing
    details = {"unexpected_count": failing, "unexpected_percent": failing / (rows or 1) * 100}
    if _limit(t):
        details |= _details(
            missing_rows=(theirs, found.missing_rows, found.missing),
            unexpected_rows=(ours, found.extra_rows, found.extra),
        )
    metrics = {"missing_row_count": found.missing, "extra_row_count": found.extra}
    return Verdict(
        t.tolerates(failing, rows), None, metrics, details, counts=Counts(rows, None, failing), query=found.query
    )


def _comparable(ours: Scope, theirs: Scope) -> bool:
    """Whether the engine can pair the columns. If not, no cast is risked, and values are compared as they come."""
    if not len(ours.relation.columns) == len(ours.columns) == len(theirs.columns) == len(theirs.relation.columns):
        return False
    pairs = list(zip(map(ours.column, ours.columns), map(theirs.column, theirs.columns), strict=True))
    try:
        for own, other in pairs:
            own.paired(other)
    except CheckError:
        return False
    # Widened to meet another type, a 32-bit 0.1 would no longer equal 0.1.
    return all(own.column.is_float32 == other.column.is_float32 for own, other in pairs)


def _limit(t: Scope) -> int:
    return t.result_format.row_limit if t.result_format.result_format == "COMPLETE" else 0


def _details(**lists: tuple[Scope, list[Any], int]) -> dict[str, Any]:
    """Each list comes with its query, and the length that it would have if whole."""
    shown: dict[str, Any] = {
        name: [
            {own.name: as_typed(cell, own) for own, cell in zip(of.relation.columns, row, strict=True)} for row in rows
        ]
        for name, (of, rows, _) in lists.items()
    }
    cut = any(len(rows) < whole for _, rows, whole in lists.values())
    return {"details": shown | ({"truncated": True} if cut else {})}


def _unbraced(text: str) -> str:
    """GX has other braces doubled. A query that was not written so keeps them as they are."""
    with suppress(ValueError):
        if all(name is None or (name == "batch" and not spec) for _, name, spec, _ in Formatter().parse(text)):
            return text.format(batch=f"{_BATCH}()")
    return text.replace("{batch}", f"{_BATCH}()")


def _bound(t: Scope, text: str) -> exp.Query:
    if t.missing:
        raise Unsupported("missing does not reach into a query: use NULLIF there")
    tree = user_sql.query(_unbraced(text), t.catalog, t.now, t.parameters, **{_BATCH: t.relation})
    if not isinstance(tree, exp.Query):
        raise CheckError(f"expected a SELECT query, not {text[:120]!r}")
    whole = isinstance(t.relation.source, exp.Table) and t.rows.where is None and t.where is None
    for node in list(tree.find_all(exp.Table)):
        if isinstance(node.this, exp.Anonymous) and node.this.name == _BATCH:
            rows = t.relation.source if whole else exp.Subquery(this=t.select(list(map(trees.column, t.columns))))
            called = node.args.get("alias") or exp.TableAlias(this=trees.name(t.relation.name))
            others = {name: value for name, value in node.args.items() if name != "this"}  # such as joins
            batch = type(rows)(**{**others, **rows.copy().args, "alias": called})
            batch.meta[_BATCH] = whole and not any(others.values())  # it is the table itself, under its own name
            node.replace(batch)
            _read_nested(batch.parent_select, t)
    return tree


def _read_nested(select: exp.Select | None, t: Scope) -> None:
    """Where the batch is all that it reads, so that every column is the batch's."""
    if select is not None and not select.args.get("joins"):
        for node in [own for own in select.find_all(exp.Column) if own.parent_select is select is not own.parent]:
            if nested := nested_value(node, t):
                node.replace(nested.copy())
