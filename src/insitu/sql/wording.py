"""A filter in the words that a person would use. sqlglot writes `NOT x IS NULL` and `NOT x IN (...)`."""

from sqlglot import exp
from sqlglot.generator import Generator

from insitu.sql import trees
from insitu.sql.notes import Lookup, note_of
from insitu.sql.trees import Expr

_PLAIN = (
    *(exp.Column, exp.Identifier, exp.Literal, exp.Null, exp.Neg, exp.Paren, exp.Case, exp.If),
    *(exp.And, exp.Or, exp.Not, exp.Is, exp.In, *trees.COMPARISONS.values()),
)


def is_plain(value: Expr) -> bool:
    """Whether it only compares the row's own columns and literals, and so cannot raise."""
    return all(type(node) in _PLAIN and not note_of(node) for node in value.walk())


def in_plain_wording(test: Expr, generator: Generator) -> Expr:
    """A test that is true of the same rows, to be rendered and not inspected further."""
    match test:
        case exp.And() | exp.Or():
            connect = trees.and_ if isinstance(test, exp.And) else trees.or_
            return connect(*(in_plain_wording(term, generator) for term in trees.operands(test)))
        case exp.Is(expression=exp.Null()) if isinstance(note := note_of(test.this), Lookup):
            return note.not_exists or test
        case exp.Not(this=exp.Is(expression=exp.Null())):
            return exp.Is(this=test.this.this, expression=exp.Not(this=exp.Null()))
        case exp.Not() if (parts := trees.guarded(test.this)) and is_plain(parts[1]):
            return in_plain_wording(trees.and_(parts[0], trees.not_(parts[1])), generator)
        case exp.Not(this=exp.In() as listing) if (parts := trees.guarded(listing.this)) and is_plain(test):
            listed = exp.In(**{**listing.args, "this": parts[1]})
            return in_plain_wording(trees.and_(parts[0], trees.not_(listed)), generator)
        case exp.Not(this=exp.In()):
            return exp.In(**{**test.this.args, "this": exp.Tag(prefix="", this=test.this.this, postfix=" NOT")})
        case exp.Not(this=exp.Paren(this=exp.Like() as like)):
            return exp.Like(**{**like.args, "negate": True})
        case exp.Not(this=exp.Coalesce(expressions=[exp.Boolean(this=False)])) if generator.IS_BOOL_ALLOWED:
            return exp.Is(this=trees.wrap(test.this.this), expression=exp.Not(this=exp.true()))
    return test
