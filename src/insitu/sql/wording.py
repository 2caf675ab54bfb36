"""A filter in the words that a person would use. sqlglot writes `NOT x IS NULL` and `NOT x IN (...)`."""

from sqlglot import exp

from insitu.sql import trees
from insitu.sql.notes import Lookup, note_of
from insitu.sql.trees import Expr


def worded(test: Expr) -> Expr:
    """The same test, to be rendered and not inspected further."""
    match test:
        case exp.And() | exp.Or():
            connect = trees.and_ if isinstance(test, exp.And) else trees.or_
            return connect(*map(worded, trees.operands(test)))
        case exp.Not():
            return _negated(test.this.unnest() if isinstance(test.this, exp.Paren) else test.this) or test
        case exp.Is(expression=exp.Null()) if isinstance(note := note_of(test.this), Lookup):
            return note.not_exists or test
    return test


def _negated(test: Expr) -> Expr | None:
    match test:
        case exp.Is(expression=exp.Null()):
            return exp.Is(this=test.this, expression=exp.Not(this=exp.Null()))
        case exp.In():
            return exp.In(**{**test.args, "this": exp.Tag(prefix="", this=test.this, postfix=" NOT")})
        case exp.Like():
            return exp.Like(**{**test.args, "negate": True})
    return None
