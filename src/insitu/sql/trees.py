"""Builders for the sqlglot trees that are the same on every engine.

Trees are never changed once built, so they share nodes and nothing here copies. sqlglot's raw nodes add no
parentheses; these do.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import TypeAlias

from sqlglot import exp

Expr: TypeAlias = exp.Expr

COMPARISONS: dict[str, type[Expr]] = {
    "=": exp.EQ,
    "<>": exp.NEQ,
    "<": exp.LT,
    "<=": exp.LTE,
    ">": exp.GT,
    ">=": exp.GTE,
}
_OPPOSITES = {exp.EQ: exp.NEQ, exp.LT: exp.GTE, exp.GT: exp.LTE}
_OPPOSITES_BOTH_WAYS: dict[type[Expr], type[Expr]] = {**_OPPOSITES, **{b: a for a, b in _OPPOSITES.items()}}  # type: ignore[dict-item]
_SELF_CONTAINED = (
    *(exp.Column, exp.Literal, exp.Paren, exp.Boolean, exp.Null, exp.Subquery, exp.Window, exp.Case),
    exp.Whens,  # a user's expression, whose text has brackets around it
)


def name(text: str) -> exp.Identifier:
    return exp.Identifier(this=text, quoted=True)


def column(text: str, table: str | None = None) -> exp.Column:
    return exp.Column(this=name(text), table=name(table)) if table else exp.Column(this=name(text))


def alias(value: Expr, text: str) -> Expr:
    return value if isinstance(value, exp.Column) and value.name == text else exp.Alias(this=value, alias=name(text))


def number(value: object) -> Expr:
    return exp.Literal(this=str(value), is_string=False)


def text(value: str) -> Expr:
    return exp.Literal(this=value, is_string=True)


def in_its_case(written: Expr) -> Expr:
    """An escaped or raw text, which sqlglot would otherwise hold equal to the same letters in another case."""
    written.set("exactly", text(written.this))
    return written


def call(function: str, *arguments: Expr) -> Expr:
    """A function that sqlglot renders as it is written, with no translation."""
    return exp.Anonymous(this=function, expressions=list(arguments))


def data_type(type_name: str) -> Expr:
    """The type exactly as the engine spells it."""
    return exp.DataType(this=exp.DType.USERDEFINED, kind=type_name)


def cast(value: Expr, type_name: str) -> Expr:
    return exp.Cast(this=value, to=data_type(type_name))


def try_cast(value: Expr, type_name: str) -> Expr:
    return exp.TryCast(this=value, to=data_type(type_name))


def wrap(value: Expr) -> Expr:
    """`value`, safe to use as the operand of any operator."""
    is_call = isinstance(value, exp.Func) and not isinstance(value, exp.Binary)
    return value if is_call or isinstance(value, _SELF_CONTAINED) else exp.Paren(this=value)


def compare(left: Expr, operator: str, right: Expr) -> Expr:
    return COMPARISONS[operator](this=wrap(left), expression=wrap(right))


def differ(pairs: Iterable[tuple[Expr, Expr]]) -> Expr:
    """Whether the two of any pair differ. NULL equals NULL."""
    return or_(*(exp.NullSafeNEQ(this=wrap(left), expression=wrap(right)) for left, right in pairs))


def outside(count: Expr, low: int, high: int | None) -> Expr:
    """Whether a count, which is at least 1, is out of inclusive bounds."""
    too_few = compare(count, "<", number(low)) if low > 1 else None
    return or_(too_few, None if high is None else compare(count, ">", number(high)))


def is_null(value: Expr) -> Expr:
    return exp.Is(this=wrap(value), expression=exp.Null())


def and_(*terms: Expr | None) -> Expr:
    """All of the terms that are not None; TRUE when there are none."""
    return _join_terms(exp.And, terms, neutral=True)


def or_(*terms: Expr | None) -> Expr:
    """Any of the terms that are not None; FALSE when there are none."""
    return _join_terms(exp.Or, terms, neutral=False)


def both(first: Expr | None, second: Expr | None) -> Expr | None:
    """Two optional filters as one."""
    return and_(first, second) if first and second else first or second


def _join_terms(connector: type[exp.And | exp.Or], terms: Iterable[Expr | None], neutral: bool) -> Expr:
    flat: list[Expr] = []
    for term in terms:
        if type(term) is connector:
            flat += operands(term)
        elif term is not None and not (isinstance(term, exp.Boolean) and term.this is neutral):
            flat.append(term)
    if len(flat) < 2:
        return flat[0] if flat else exp.Boolean(this=neutral)
    safe = [exp.Paren(this=term) if isinstance(term, exp.Connector) else term for term in flat]
    return reduce(lambda left, right: connector(this=left, expression=right), safe)


def operands(connected: Expr) -> list[Expr]:
    """The terms of a chain of ANDs, or of ORs."""
    found, node = [], connected
    while type(node) is type(connected):
        found.append(node.expression.unnest() if isinstance(node.expression, exp.Paren) else node.expression)
        node = node.this
    return [node.unnest() if isinstance(node, exp.Paren) else node, *reversed(found)]


def conjuncts(test: Expr) -> list[Expr]:
    """The terms that must all hold."""
    return operands(test) if isinstance(test, exp.And) else [test]


def as_truth(value: Expr) -> Expr:
    """True, false or NULL, as the engine's WHERE would take a value that may be a number."""
    return case(value, exp.true(), case(exp.Not(this=wrap(value)), exp.false()))


def not_(test: Expr) -> Expr:
    """The negation as a person would write it: `x < 0 OR x > 9` rather than `NOT (x >= 0 AND x <= 9)`."""
    match test:
        case exp.Not() | exp.Paren():
            inner: Expr = test.this
            return inner if isinstance(test, exp.Not) else not_(inner)
        case exp.And():
            return or_(*map(not_, operands(test)))
        case exp.Or():
            return and_(*map(not_, operands(test)))
        case exp.Boolean():
            return exp.Boolean(this=not test.this)
    opposite = _OPPOSITES_BOTH_WAYS.get(type(test))
    if opposite and not isinstance(test.expression, exp.Any | exp.All | exp.Anonymous):
        return opposite(this=test.this, expression=test.expression)
    return exp.Not(this=test if isinstance(test, exp.Is | exp.In) else wrap(test))


def is_true(test: Expr) -> Expr:
    """Never NULL. sqlglot loses the NULLs of `IS TRUE` on some engines."""
    return exp.Coalesce(this=test, expressions=[exp.false()])


def case(condition: Expr | None, then: Expr, otherwise: Expr | None = None) -> Expr:
    """`then` where the condition holds, or everywhere when there is none. Only CASE can guard what may raise."""
    return then if condition is None else cases([(condition, then)], otherwise)


def guarded(value: Expr) -> tuple[Expr, Expr] | None:
    """The condition and the value from which `case` made this, if it has no `otherwise`."""
    match value:
        case exp.Case(args={"ifs": [branch], "default": None}):
            return branch.this, branch.args["true"]
    return None


def cases(branches: Iterable[tuple[Expr, Expr]], otherwise: Expr | None = None) -> Expr:
    """The value beside the first condition that holds."""
    return exp.Case(ifs=[exp.If(this=condition, true=then) for condition, then in branches], default=otherwise)


def count_rows() -> Expr:
    return exp.Count(this=exp.Star())


def over(function: Expr, partition: Sequence[Expr] = (), order: Sequence[Expr] = ()) -> Expr:
    return exp.Window(this=function, partition_by=list(partition), order=_order_clause(order), over="OVER")


def select(
    columns: Iterable[Expr],
    source: Expr | None = None,
    *,
    joins: Sequence[exp.Join] = (),
    where: Expr | None = None,
    group: Sequence[Expr] = (),
    having: Expr | None = None,
    order: Sequence[Expr] = (),
    limit: int | None = None,
) -> exp.Select:
    clauses = {
        "from_": source and exp.From(this=source),
        "joins": list(joins),
        "where": where and exp.Where(this=where),
        "group": group and exp.Group(expressions=list(group)),
        "having": having and exp.Having(this=having),
        "order": _order_clause(order),
        "limit": limit is not None and exp.Limit(expression=number(limit)),
    }
    return exp.Select(expressions=list(columns), **{key: clause for key, clause in clauses.items() if clause})


def subquery(query: Expr, called: str) -> Expr:
    if isinstance(query, exp.Whens):  # a user's text, in which some of sqlglot's generators would look for a SELECT
        return exp.Alias(this=exp.Paren(this=query), alias=name(called))
    return exp.Subquery(this=query, alias=exp.TableAlias(this=name(called)))


def table(*parts: str) -> exp.Table:
    return exp.Table(**{role: name(part) for role, part in zip(("this", "db", "catalog"), parts[::-1], strict=False)})


def parts_of(table: exp.Table) -> list[str]:
    return [part.name for part in table.parts]


def with_(called: str, query: Expr, *, recursive: bool = False) -> exp.With:
    return exp.With(expressions=[exp.CTE(this=query, alias=exp.TableAlias(this=name(called)))], recursive=recursive)


def union_all(queries: Sequence[Expr]) -> Expr:
    return reduce(lambda first, second: exp.Union(this=first, expression=second, distinct=False), queries)


def descending(value: Expr) -> Expr:
    return exp.Ordered(this=value, desc=True, nulls_first=False)


def _order_clause(values: Sequence[Expr]) -> exp.Order | None:
    """NULLs sort last, on every engine."""
    ordered = [v if isinstance(v, exp.Ordered) else exp.Ordered(this=v, nulls_first=False) for v in values]
    return exp.Order(expressions=ordered) if ordered else None
