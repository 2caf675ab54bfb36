"""A file's cells have no types of their own, so each is written in the form that its destination needs.

A database's columns have no other form.
"""

from collections.abc import Iterator, Sequence

from insitu.bind.readings import comparable
from insitu.dialects import Relation
from insitu.dialects.relation import TypeCoercion
from insitu.model import Column, Kind
from insitu.plan import Bound


def as_written(relation: Relation, column: Column) -> TypeCoercion | None:
    """The text of a column of numbers, dates or booleans."""
    return None if column.kind is Kind.TEXT else next(iter(relation.readings(column.name)), None)


def to_fit(relation: Relation, column: Column, wanted: Kind) -> TypeCoercion | None:
    """For a target's column of this kind."""
    if wanted is Kind.TEXT:
        return as_written(relation, column)
    zoned = wanted is Kind.TIMESTAMPTZ
    fitting = (own for own in _without_strays(relation, column) if comparable(own.column.kind, wanted))
    return next((own for own in fitting if (own.column.kind is Kind.TIMESTAMPTZ) == zoned), None)


def as_checked(relation: Relation, column: Column, checks: Sequence[Bound]) -> TypeCoercion | None:
    """For a new target: how a row check read a column that has stray text."""
    predicates = [b.fails for b in checks if b.fails is not None and column.name in b.scope.fields]
    for reading in _without_strays(relation, column) if predicates else ():
        if any(node is reading.readable for fails in predicates for node in fails.walk()):
            return reading
    return None


def as_key(relation: Relation, column: Column, checks: Sequence[Bound]) -> TypeCoercion | None:
    """For a new target: the text of numbers that were unique as written, so that 1.1 and 1.10 stay apart."""
    is_key = any(b.check.kind == "unique" and b.rule and list(b.scope.fields) == [column.name] for b in checks)
    readings = relation.readings(column.name) if is_key and column.kind.is_number else ()
    return next((own for own in readings if own.identifies), None)


def _without_strays(relation: Relation, column: Column) -> Iterator[TypeCoercion]:
    """The types that a column of text would have had, but for some of its values."""
    readings = relation.readings(column.name) if column.kind is Kind.TEXT else ()
    return (own for own in readings if own.lossless and not own.doubt)
