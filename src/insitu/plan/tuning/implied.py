"""Many tests as one that costs less, because it leaves out each term that the others imply."""

from collections.abc import Sequence

from sqlglot import exp

from insitu.plan.tuning.predicates import measured_text, single_class
from insitu.plan.tuning.probe import TableProbe
from insitu.sql import trees
from insitu.sql.trees import Expr

_COMPARISONS = tuple(trees.COMPARISONS.values())
_STRICT = (*_COMPARISONS, exp.In, exp.RegexpLike)  # NULL, not true, if what is tested is NULL
_CONSTANT = (exp.Literal, exp.ByteString, exp.Boolean, exp.Null, exp.Neg, exp.DataType)
_LOGIC = (exp.And, exp.Or, exp.Not, exp.Paren, exp.Is, exp.Coalesce)


def is_simple(test: Expr, head: TableProbe) -> bool:
    """Whether it is sure to give the same answer twice, and never to raise."""
    if isinstance(test, exp.Column):
        return head.column(test) is not None
    is_constant = isinstance(test, _CONSTANT) or (isinstance(test, exp.Cast) and test.this.is_string)
    is_known = is_constant or isinstance(test, (*_STRICT, *_LOGIC)) or measured_text(test, head) is not None
    return is_known and all(is_simple(part, head) for part in test.iter_expressions())


def none_of(tests: Sequence[Expr], head: TableProbe) -> Expr:
    """True of the rows in which no column of these simple tests is NULL, and no test is true."""
    columns = columns_of(*tests)
    nulls = set(map(trees.is_null, columns))
    terms = trees.conjuncts(trees.and_(*(trees.not_(_without(nulls, test)) for test in tests)))
    terms = list(dict.fromkeys(terms))
    for shorten in (_lengths_of_members, _lengths_of_ascii, _capped_is_not_nan):
        terms = shorten(terms, head)
    not_null = {term.this for term in terms if isinstance(term, _STRICT)}
    return trees.and_(*(trees.not_(trees.is_null(column)) for column in columns if column not in not_null), *terms)


def columns_of(*tests: Expr) -> list[Expr]:
    return list(dict.fromkeys(column for test in tests for column in test.find_all(exp.Column)))


def _without(untrue: set[Expr], test: Expr) -> Expr:
    """The test, given that some of its terms are false."""
    if isinstance(test, exp.And | exp.Or):
        terms = [_without(untrue, term) for term in trees.operands(test)]
        deciding = exp.Boolean(this=isinstance(test, exp.Or))
        return deciding if deciding in terms else (trees.or_ if deciding.this else trees.and_)(*terms)
    if isinstance(test, exp.Not | exp.Paren):
        inner = _without(untrue, test.this)
        return trees.not_(inner) if isinstance(test, exp.Not) else inner
    return exp.false() if test in untrue else test


def _lengths_of_members(terms: list[Expr], head: TableProbe) -> list[Expr]:
    """A text that is in a set need not be measured. The engine measures the members, once, and strikes some out."""
    length = head.rows.dialect.length
    sets = {length(own.this): own for own in terms if isinstance(own, exp.In) and columns_of(own) == [own.this]}
    for measured, allowed in sets.items():
        limits = [own for own in terms if type(own) in _COMPARISONS and own.this == measured and own.expression.is_int]
        fitting = [
            trees.case(trees.and_(*(type(own)(this=length(text), expression=own.expression) for own in limits)), text)
            for text in allowed.expressions
        ]
        if limits:
            terms = [own for own in terms if own not in (allowed, *limits)]
            terms.append(exp.In(this=allowed.this, expressions=fitting))
    return terms


def _lengths_of_ascii(terms: list[Expr], head: TableProbe) -> list[Expr]:
    """A text that a regex holds to ASCII has as many characters as bytes."""
    texts = [term.this for term in terms if (found := single_class(term)) and found[1].isascii()]
    in_bytes = {head.rows.dialect.length(text): trees.call("OCTET_LENGTH", text) for text in texts}
    return [
        type(term)(**{**term.args, "this": in_bytes[term.this]}) if term.this in in_bytes else term for term in terms
    ]


def _capped_is_not_nan(terms: list[Expr], head: TableProbe) -> list[Expr]:
    """NaN is above every number."""
    capped = [term.this for term in terms if isinstance(term, exp.LT | exp.LTE) and term.expression.is_number]
    implied = {trees.not_(head.rows.dialect.is_nan(own, column)) for own in capped if (column := head.column(own))}
    return [term for term in terms if term not in implied]
