"""The target: whether the candidate fits it, and which of its rows a replace may touch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from insitu.dialects import Relation, trees
from insitu.dialects.trees import Expr
from insitu.dialects.writing import Place, Writer
from insitu.execute import Session
from insitu.model import CheckError, Column, Kind, SuiteError, did_you_mean, find_name
from insitu.publishing.steps import StepFailed, count, step
from insitu.rules import Scope
from insitu.rules.rows import needs_of


@dataclass(frozen=True)
class Target:
    session: Session
    writer: Writer
    place: Place
    pairs: Sequence[tuple[Column, Column]]  # each column of the candidate, and the target's for it
    append: bool
    where: Expr | None  # the slice, in the target's terms

    @classmethod
    def fitted(cls, session: Session, writer: Writer, place: Place, scope: Scope, append: bool) -> "Target":
        """Within `session.reading()`. Refuses whatever the catalog alone shows to be wrong."""
        own = scope.relation.columns
        pairs = _pairs(own, place, writer) if place.relation else [(column, column) for column in own]
        where = slice_of(scope, place.relation) if place.relation and not append else None
        if next(needs_of([where]), None) is not None:
            raise SuiteError("where names the slice to replace, so write its test of another table as a subquery")
        return cls(session, writer, place, pairs, append, where)

    def would_empty(self, incoming: int) -> bool:
        """A slice is counted even when rows are coming, so that the user's SQL first meets these rows read-only."""
        if self.append or not self.place.relation or (incoming and self.where is None):
            return False
        (present,) = count(self.session, self.place.table, [self.where], f"count the rows of {self.place.label}")
        return present > 0 and not incoming

    def refuse_loss(self, rows: exp.Select) -> None:
        """Where types differ, every value must come back unchanged from the target's type."""
        dialect = self.session.main.dialect
        for own, theirs in self.pairs:
            if own.type == theirs.type:
                continue
            value, what = trees.column(own.name), _conversion(own, theirs, self.place)
            back = trees.cast(trees.cast(value, theirs.type), own.type)
            differs = exp.NullSafeNEQ(this=dialect.comparable(back, own), expression=dialect.comparable(value, own))
            try:
                (changed,) = count(self.session, trees.subquery(rows, "new"), [differs], f"convert {own.name}")
            except StepFailed as error:
                raise SuiteError(f"{what}, and the database {error}") from None
            if changed:
                raise SuiteError(f"{what}, which would change {changed:,} of its values")
        if self.where is not None and any(own.type != theirs.type for own, theirs in self.pairs):
            converted = trees.subquery(self._converted(rows), "converted")
            every, inside = count(self.session, converted, [None, self.where], "place the new rows in the slice")
            if inside != every:
                raise SuiteError(f"where means something else in {self.place.label}, whose columns have other types")

    def created(self, rows: exp.Select) -> "Target":
        if self.place.relation:
            return self
        empty = trees.select([exp.Star()], trees.subquery(rows, "new"), where=exp.false())
        with step(self.session, empty, f"create {self.place.label}"):
            return replace(self, place=self.writer.create(self.place, empty))

    def write(self, rows: exp.Select) -> None:
        query, names = self._converted(rows), [theirs.name for _, theirs in self.pairs]
        with step(self.session, query, f"write {self.place.label}"):
            if self.append:
                self.writer.insert(self.place.table, names, query)
            else:
                self.writer.replace(self.place.table, self.where, names, query)

    def _converted(self, rows: exp.Select) -> exp.Select:
        values = []
        for own, theirs in self.pairs:
            value = trees.column(own.name)
            values.append(
                trees.alias(value if own.type == theirs.type else trees.cast(value, theirs.type), theirs.name)
            )
        return trees.select(values, trees.subquery(rows, "new"))


def _pairs(candidate: Sequence[Column], place: Place, writer: Writer) -> list[tuple[Column, Column]]:
    """By name. The target may have more columns only if it fills them in itself."""
    unmatched, pairs = {column.name: column for column in place.columns or ()}, []
    for own in candidate:
        if (name := find_name(own.name, unmatched)) is None:
            raise SuiteError(f"{place.label} has no column for {own.name!r}{did_you_mean(own.name, unmatched)}")
        pairs.append((own, theirs := unmatched.pop(name)))
        if own.kind.is_moment and theirs.kind.is_moment and [own.kind, theirs.kind].count(Kind.TIMESTAMPTZ) == 1:
            raise SuiteError(f"{_conversion(own, theirs, place)}: convert it in a query that names the time zone")
    if unmatched and (missing := sorted(unmatched.keys() - writer.filled_columns(place.table))):
        raise SuiteError(f"the candidate lacks {', '.join(map(repr, missing))}, for which {place.label} has no default")
    return pairs


def _conversion(own: Column, theirs: Column, place: Place) -> str:
    return f"{own.name} is {own.type} in the candidate and {theirs.type} in {place.label}"


def slice_of(scope: Scope, relation: Relation) -> Expr | None:
    """The run's `where`, bound to the columns of the candidate or the target, under the candidate's name."""
    if not scope.conditions:
        return None
    rows = replace(scope.rows, relation=replace(relation, name=scope.relation.name), where=None)
    try:
        where = trees.and_(*map(Scope(scope.catalog, rows, scope.now, scope.parameters).test, scope.conditions))
    except CheckError as error:
        raise SuiteError(f"where does not apply to {relation.label}: {error}") from None
    if where.find(exp.Rand, exp.Randn, exp.Uuid) or any(isinstance(need, exp.Window) for need in needs_of([where])):
        raise SuiteError("where names a slice, so it cannot depend on chance or on other rows: publish a query instead")
    return where
