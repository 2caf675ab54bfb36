"""How a column of the candidate becomes the target's, without changing any value."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlglot import exp

from insitu.dialects import Relation
from insitu.dialects.relation import TypeCoercion
from insitu.dialects.writer import TargetTable, Writer
from insitu.execute import Session
from insitu.model import Column, Kind, SuiteError, did_you_mean, find_name
from insitu.publishing import cells
from insitu.publishing.decision import Decision
from insitu.publishing.steps import StepFailed, count
from insitu.sql import trees
from insitu.sql.trees import Expr

_DIGITS = 38  # the most that a decimal has


@dataclass(frozen=True)
class Conversion:
    """Each `rows` is a subquery of the rows to be written."""

    session: Session
    place: TargetTable
    own: Column
    theirs: Column
    reading: TypeCoercion | None = None  # of a file's column, where another form of it fits

    @property
    def converted(self) -> Expr:
        read, value = self._read
        return trees.alias(
            value if read.type == self.theirs.type else trees.cast(value, self.theirs.type), self.theirs.name
        )

    def reading_cells(self, source: Relation, decision: Decision, rows: Expr) -> "Conversion":
        """Text gets a file's cells as written. Once its strays are dropped, a column has the type of the rest."""
        if self.place.relation:
            reading = cells.to_fit(source, self.own, self.theirs.kind)
            if strays := self._strays(reading, rows):
                raise self.refusal(f", which cannot hold {strays:,} of its values: drop those rows with a check")
            return replace(self, reading=reading)
        reading = cells.as_checked(source, self.own, decision.checks) if decision.dropped else None
        reading = reading or self._keeping_apart(cells.as_key(source, self.own, decision.checks), rows)
        if not reading or self._strays(reading, rows):
            return self
        return replace(self, reading=reading, theirs=reading.column)

    def widened(self, rows: Expr) -> "Conversion":
        """To a type that holds both the target's values and these, if its own does not and there is one."""
        cast = trees.try_cast  # an overflow would otherwise end the transaction
        wide = _wider(self.theirs, self._read[0]) if self._changed(rows, cast) else None
        if not wide or Conversion(self.session, self.place, self.theirs, wide)._changed(self.place.table, cast):
            return self
        return replace(self, theirs=wide)

    def refuse_loss(self, rows: Expr) -> None:
        try:
            changed = self._changed(rows, trees.cast)
        except StepFailed as error:
            raise self.refusal(f", and the database {error}") from None
        if changed:
            raise self.refusal(f", which would change {changed:,} of its values: alter that column's type")

    def refusal(self, why: str) -> SuiteError:
        own, theirs = self._read[0], self.theirs
        return SuiteError(f"{own.name} is {own.type} in the candidate and {theirs.type} in {self.place.label}{why}")

    @property
    def _read(self) -> tuple[Column, Expr]:
        return (self.reading.column, self.reading.value) if self.reading else (self.own, trees.column(self.own.name))

    def _keeping_apart(self, written: TypeCoercion | None, rows: Expr) -> TypeCoercion | None:
        """A key's text, if some of its numbers differ only in that."""
        if written is None:
            return None
        spellings = exp.Count(this=exp.Distinct(expressions=[written.value]))
        several = trees.compare(spellings, ">", trees.number(1))
        merged = trees.select([exp.true()], rows, group=[trees.column(self.own.name)], having=several)
        (found,) = count(self.session, trees.subquery(merged, "merged"), [None], f"compare the keys in {self.own.name}")
        return written if found else None

    def _strays(self, reading: TypeCoercion | None, rows: Expr) -> int:
        if not reading or reading.readable is None:
            return 0
        return count(self.session, rows, [trees.not_(reading.readable)], f"read {self.own.name}")[0]

    def _changed(self, rows: Expr, cast: Callable[[Expr, str], Expr]) -> int:
        """How many values would not come back from the target's type."""
        (own, value), comparable = self._read, self.session.main.dialect.comparable
        if own.type == self.theirs.type:
            return 0
        back = cast(cast(value, self.theirs.type), own.type)
        differs = trees.differ([(comparable(back, own), comparable(value, own))])
        return count(self.session, rows, [differs], f"convert {own.name}")[0]


def matched(session: Session, writer: Writer, source: Relation, place: TargetTable) -> list[Conversion]:
    """By name. The target may have more columns only if it fills them in itself."""
    if not place.relation:
        return [Conversion(session, place, own, writer.storable(own)) for own in source.columns]
    unmatched, found = {column.name: column for column in place.relation.columns}, []
    for own in source.columns:
        if (name := find_name(own.name, unmatched)) is None:
            raise SuiteError(f"{place.label} has no column for {own.name!r}{did_you_mean(own.name, unmatched)}")
        found.append(Conversion(session, place, own, theirs := unmatched.pop(name)))
        if own.kind.is_moment and theirs.kind.is_moment and [own.kind, theirs.kind].count(Kind.TIMESTAMPTZ) == 1:
            raise found[-1].refusal(": convert it in a query that names the time zone")
    if unmatched and (missing := sorted(unmatched.keys() - writer.filled_columns(place.table))):
        raise SuiteError(
            f"the candidate lacks {', '.join(map(repr, missing))}, for which {place.label} has no default: "
            f"give it one, or publish a query that adds NULL AS {missing[0]}"
        )
    return found


def _wider(column: Column, other: Column) -> Column | None:
    kinds = {column.kind, other.kind}
    if Kind.DECIMAL in kinds and kinds <= {Kind.INTEGER, Kind.DECIMAL}:
        scale = max(column.scale or 0, other.scale or 0)
        return Column(column.name, f"DECIMAL({_DIGITS},{scale})", Kind.DECIMAL, _DIGITS, scale)
    alike = all(kind.is_number for kind in kinds) or kinds == {Kind.DATE, Kind.TIMESTAMP}
    return replace(other, name=column.name) if alike else None
