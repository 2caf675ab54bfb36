"""Where a failing statement would undo a user's open transaction, finds SQL that fails without letting it fail.

Each expression with the user's SQL in it is tried on the rows of its own query, from the inside out.
"""

from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from insitu.checks.scope import Scope
from insitu.dialects import Dialect
from insitu.measures import Aggregate, Count, Groups, Measure, RawQuery
from insitu.model import CheckError, Unsupported
from insitu.plan.rounds import Answer, AnswerCoroutine
from insitu.sql import trees
from insitu.sql.trees import Expr

# These cannot be tried, but their parts can, and so can what is made of their values.
_OPAQUE = (exp.Column, exp.Query, exp.Exists, exp.Window, exp.Filter, exp.WithinGroup, exp.AggFunc, exp.Rand, exp.Uuid)
_CLAUSES = (
    *(exp.Alias, exp.Star, exp.Distinct, exp.Where, exp.Group, exp.Having, exp.Qualify, exp.Order, exp.Ordered),
    *(exp.WindowSpec, exp.IgnoreNulls, exp.Any, exp.All, exp.Identifier, exp.Literal),
)
_AGGREGATES = {name for own in exp.ALL_FUNCTIONS if issubclass(own, exp.AggFunc) for name in own.sql_names()}
_AGGREGATES |= {"QUANTILE_CONT", "QUANTILE_DISC", "MEAN"}

_SEVERAL = trees.compare(trees.column("size"), ">", trees.number(1))

Trial = tuple[Expr, Expr]  # some SQL, and a query for the number of rows on which it fails


def rehearsed(rounds: AnswerCoroutine[Answer], t: Scope) -> AnswerCoroutine[Answer]:
    tried, answers = set[Expr](), None
    try:
        while True:
            measures = rounds.send(answers)  # type: ignore[arg-type]
            for measure, query in ((own, _query_of(own)) for own in measures if own.rows.database is None):
                for part, trial in _in_query(query, [], t.dialect):
                    if trial in tried:
                        continue
                    tried.add(trial)
                    (found,) = yield [
                        RawQuery(measure.rows, trial, reason="tries SQL that could abort the transaction")
                    ]
                    if error := _objection(found, part, query, t):
                        return Answer(error=error, statements=found.statements)
            answers = yield measures
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]


def _objection(found: Answer, part: Expr, query: Expr, t: Scope) -> CheckError | None:
    if found.error is None:
        ((rows,),) = found.value
        return CheckError(f"its SQL cannot be computed on {rows:,} rows (values withheld)") if rows else None
    # What could not be tried is let through, unless it converts the data, which is how SQL usually fails on it.
    if not any(_converts(node) and node.find(exp.Column) for node in _lifted(part)[0].walk()):
        return None
    try:
        t.catalog.relation(query)
    except CheckError as error:  # such as an unknown function, which costs the transaction nothing
        return error
    return Unsupported(f"{t.dialect.sql(part)} could fail, and abort your open transaction: commit first")


def _converts(node: Expr) -> bool:
    return type(node) in (exp.Cast, exp.StrToTime) or (type(node) is exp.Anonymous and node.name.lower() == "strptime")


def _query_of(measure: Measure) -> Expr:
    match measure:
        case RawQuery(query=query):
            return query
        case Groups():
            return measure.rows.select([*measure.rows.by, *(key.value for key in measure.keys)], where=measure.where)
        case Aggregate(expression=value) | Count(test=exp.Expr() as value):
            return measure.rows.select([*measure.rows.by, value], group=measure.rows.by)
    return measure.rows.select([*measure.rows.by, exp.true()])


def _in_query(query: Expr, ctes: list[Expr], dialect: Dialect, *, nested: bool = False) -> Iterator[Trial]:
    for cte in getattr(query, "ctes", []):
        yield from _in_query(cte.this, ctes, dialect)
        ctes = [*ctes, exp.CTE(**cte.args)]
    if not isinstance(query, exp.Select):
        for part in query.iter_expressions():
            if isinstance(query, exp.Tuple | exp.Func):  # a row of VALUES, or a table function's arguments
                yield from _in_expression(part, {}, ctes, dialect)
            elif not isinstance(part, exp.With):
                yield from _in_query(part, ctes, dialect)
        return
    source, joins, where = query.args.get("from_"), query.args.get("joins") or [], query.args.get("where")
    for own in filter(None, [source, *joins]):
        yield from _in_query(own.this, ctes, dialect)
    # Terms are computed in their order, unless one may be moved before a join, a subquery or an outer row.
    joined = {"from_": source, "joins": joins}
    apart = {"from_": source, "joins": [exp.Join(this=own.this, side="FULL", on=exp.false()) for own in joins]}
    terms = trees.conjuncts(where.this) if where else []
    steps = [(term, apart) for own in joins if own.args.get("on") for term in trees.conjuncts(own.args["on"])]
    steps += [(term, apart) for term in terms if joins]
    guarding = [None if nested or term.find(exp.Query) else term for term in terms]
    guards = (trees.and_(*guarding[:n]) for n in range(len(terms)))
    steps += [(term, {**joined, "where": exp.Where(this=guard)}) for term, guard in zip(terms, guards, strict=True)]
    others = [*query.expressions, *filter(None, map(query.args.get, ("group", "having", "qualify", "order")))]
    grouped = {"group": query.args["group"], "expressions": query.expressions} if query.args.get("group") else {}
    for own in sorted(others, key=_aggregates):
        steps.append((own, {**joined, "where": where, **grouped}))
    for own, rows in steps:
        yield from _in_expression(own, rows, ctes, dialect)


def _in_expression(node: Expr, rows: dict[str, Any], ctes: list[Expr], dialect: Dialect) -> Iterator[Trial]:
    def count(test: Expr, query: Expr) -> Expr:
        counting = trees.select([dialect.count_if(test)], trees.subquery(query, "tried"))
        return exp.Select(**counting.args, with_=exp.With(expressions=ctes, recursive=True) if ctes else None)

    if not any(map(trees.is_fallible, node.walk())):
        return
    if isinstance(node, exp.Query):
        yield from _in_query(node.unnest(), ctes, dialect, nested=True)
    elif isinstance(node, _CLAUSES) or _is_opaque(node):
        for part in _parts(node):
            yield from _in_expression(part, rows, ctes, dialect)
    else:
        scalar, values = _lifted(node)
        for value in values:
            yield from _in_expression(value, rows, ctes, dialect)
            if isinstance(value, exp.Subquery) and not _is_one_row(value.unnest()):
                size = trees.alias(exp.Subquery(this=trees.select([trees.count_rows()], value)), "size")
                for outer in ({}, {**rows, "group": None}):  # it may or may not need an outer row
                    yield value, count(_SEVERAL, exp.Select(**{**outer, "expressions": [size]}))
        rows = rows if _aggregates(node) else {**rows, "group": None, "expressions": []}
        named = [*(trees.alias(value, f"__value{n}") for n, value in enumerate(values)), exp.true()]
        query = exp.Select(**{**rows, "expressions": [*rows.get("expressions", []), *named]})
        yield node, count(dialect.raises(scalar), query)


def _parts(node: Expr) -> Iterator[Expr]:
    """A window's function can stand nowhere else, so its arguments count as the window's."""
    for part in node.iter_expressions():
        is_function = isinstance(node, exp.Window | exp.IgnoreNulls) and part is node.this
        yield from _parts(part) if is_function else [part]


def _lifted(expression: Expr) -> tuple[Expr, list[Expr]]:
    """The expression with a numbered column in place of each opaque value, and those values."""
    values: list[Expr] = []

    def lift(node: Expr) -> Expr:
        if not _is_opaque(node):
            return node
        values.append(node.copy())
        return trees.column(f"__value{len(values) - 1}")

    return expression.transform(lift), values


def _is_opaque(node: Expr) -> bool:
    quantified = isinstance(node, exp.Binary) and isinstance(node.expression, exp.Any | exp.All)
    return isinstance(node, _OPAQUE) or _is_aggregate(node) or quantified or bool(node.args.get("query"))


def _is_aggregate(node: Expr) -> bool:
    return isinstance(node, exp.AggFunc) or (isinstance(node, exp.Anonymous) and node.name.upper() in _AGGREGATES)


def _aggregates(expression: Expr) -> bool:
    return any(map(_is_aggregate, expression.walk(prune=lambda node: isinstance(node, exp.Query))))


def _is_one_row(query: Expr) -> bool:
    plain = isinstance(query, exp.Select) and not query.args.get("group") and not query.find(exp.Window)
    limit = query.args.get("limit")
    return bool(limit and limit.text("expression") == "1") or (plain and any(map(_aggregates, query.expressions)))
