"""The target: whether the candidate fits it, and which of its rows a replace may touch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from insitu.dialects import Relation, trees
from insitu.dialects.driver import Reading
from insitu.dialects.trees import Expr
from insitu.dialects.writer import Place, Writer, declared
from insitu.execute import Session
from insitu.model import CheckError, Column, Kind, SuiteError, did_you_mean, find_name
from insitu.publishing import cells
from insitu.publishing.decision import Decision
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
    alias: str | None  # the candidate's name, if a subquery of `where` uses it
    readings: Mapping[Column, Reading] = field(default_factory=dict)  # of a file's columns, where another form fits
    guessed: Sequence[str] = ()  # the columns whose type is only what a file's cells suggest

    @classmethod
    def fitted(cls, session: Session, writer: Writer, place: Place, scope: Scope, append: bool) -> "Target":
        """Within `session.reading()`. Refuses whatever the catalog alone shows to be wrong."""
        own = scope.relation.columns
        pairs = _pairs(own, place, writer) if place.relation else [(column, writer.storable(column)) for column in own]
        where = slice_of(scope, place.relation) if place.relation and not append else None
        if next(needs_of([where]), None) is not None:
            raise SuiteError("where names the slice to replace, so write its test of another table as a subquery")
        used = list(where.find_all(exp.Column)) if where else []
        named, name = {column.name for column in used}, scope.relation.name
        for mine, theirs in pairs:
            if theirs.name in named and theirs.collated and not mine.collated:
                raise SuiteError(f"where may match more in {place.label}, whose {theirs.name} has another collation")
        alias = name if any(column.table.lower() == name.lower() for column in used) else None
        return cls(session, writer, place, pairs, append, where, alias)

    def reading_cells(self, source: Relation, decision: Decision) -> "Target":
        """Text gets a file's cells as written. Once its strays are dropped, a column has the type of the rest."""
        readings, pairs, rows = {}, [], trees.subquery(decision.survivors, "new")
        for own, theirs in self.pairs:
            if self.place.relation:
                reading = cells.to_fit(source, own, theirs.kind)
            else:
                reading = cells.as_checked(source, own, decision.checks) if decision.dropped else None
            strays = reading and reading.readable and trees.not_(reading.readable)
            if strays and (left := count(self.session, rows, [strays], f"read {own.name}")[0]):
                if self.place.relation:
                    what = _conversion(own, theirs, self.place)
                    raise SuiteError(f"{what}, which cannot hold {left:,} of its values: drop those rows with a check")
            elif reading:
                readings[own] = reading
            pairs.append((own, readings[own].column if own in readings and not self.place.relation else theirs))
        guessed = [theirs.name for own, theirs in pairs if own in readings or cells.as_written(source, own)]
        return replace(self, pairs=pairs, readings=readings, guessed=guessed)

    def would_empty(self, incoming: int) -> bool:
        """A slice is counted even when rows are coming, so that the user's SQL first meets these rows read-only."""
        if self.append or not self.place.relation or (incoming and self.where is None):
            return False
        (present,) = count(self.session, self._sliced, [self.where], f"count the rows of {self.place.label}")
        return present > 0 and not incoming

    def widened(self, rows: exp.Select) -> "Target":
        """A type that an earlier file gave the target gives way to one that holds its old values and these."""
        guessed = self.writer.guessed_columns(self.place.table) if self.place.relation else ()
        new, pairs = trees.subquery(rows, "new"), []
        for (own, theirs), (read, value, _) in zip(self.pairs, self._values(), strict=True):
            fits = theirs.name not in guessed or not self._changed(new, read, value, theirs, _try_cast)
            wide = None if fits else cells.wider(theirs, read)
            if wide and self._changed(self.place.table, theirs, trees.column(theirs.name), wide, _try_cast):
                wide = None
            pairs.append((own, wide or theirs))
        return replace(self, pairs=pairs)

    def refuse_loss(self, rows: exp.Select) -> None:
        """Where types differ, every value must come back unchanged from the target's type."""
        for own, value, theirs in self._values():
            what = _conversion(own, theirs, self.place)
            try:
                changed = self._changed(trees.subquery(rows, "new"), own, value, theirs, trees.cast)
            except StepFailed as error:
                raise SuiteError(f"{what}, and the database {error}") from None
            if changed:
                raise SuiteError(f"{what}, which would change {changed:,} of its values: alter that column's type")
        if self.where is not None and any(own.type != theirs.type for own, theirs in self.pairs):
            converted = trees.subquery(self._converted(rows), self.alias or "converted")
            every, inside = count(self.session, converted, [None, self.where], "place the new rows in the slice")
            if inside != every:
                raise SuiteError(f"where means something else in {self.place.label}, whose columns have other types")

    def _changed(self, rows: Expr, own: Column, value: Expr, theirs: Column, cast: Callable[[Expr, str], Expr]) -> int:
        """How many of a column's values would not come back from another's type."""
        if own.type == theirs.type:
            return 0
        back, comparable = cast(cast(value, theirs.type), own.type), self.session.main.dialect.comparable
        differs = exp.NullSafeNEQ(this=comparable(back, own), expression=comparable(value, own))
        return count(self.session, rows, [differs], f"convert {own.name}")[0]

    def created(self, rows: exp.Select) -> "Target":
        """Or else widened, if it has to be."""
        if self.place.relation:
            for column in (theirs for _, theirs in self.pairs if theirs not in self.place.relation.columns):
                with step(self.session, self.place.table, f"widen {column.name} in {self.place.label}"):
                    self.writer.retype(self.place.table, column)
            return self
        empty = trees.select([exp.Star()], trees.subquery(self._converted(rows), "new"), where=exp.false())
        with step(self.session, empty, f"create {self.place.label}"):
            place = self.writer.create(self.place, empty)
            for name in self.guessed:
                self.writer.mark_guessed(place.table, name)
        return replace(self, place=place)

    def write(self, rows: exp.Select) -> None:
        query, names = self._converted(rows), [theirs.name for _, theirs in self.pairs]
        with step(self.session, query, f"write {self.place.label}"):
            if self.append:
                self.writer.insert(self.place.table, names, query)
            else:
                self.writer.replace(self._sliced, self.where, names, query)

    @property
    def _sliced(self) -> exp.Table:
        alias = self.alias and exp.TableAlias(this=trees.name(self.alias))
        return exp.Table(**{**self.place.table.args, "alias": alias}) if alias else self.place.table

    def _converted(self, rows: exp.Select) -> exp.Select:
        values = [
            trees.alias(value if own.type == theirs.type else trees.cast(value, theirs.type), theirs.name)
            for own, value, theirs in self._values()
        ]
        return trees.select(values, trees.subquery(rows, "new"))

    def _values(self) -> Iterator[tuple[Column, Expr, Column]]:
        for own, theirs in self.pairs:
            reading = self.readings.get(own)
            yield (reading.column, reading.value, theirs) if reading else (own, trees.column(own.name), theirs)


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
        raise SuiteError(
            f"the candidate lacks {', '.join(map(repr, missing))}, for which {place.label} has no default: "
            f"give it one, or publish a query that adds NULL AS {missing[0]}"
        )
    return pairs


def _try_cast(value: Expr, type_name: str) -> Expr:
    return exp.TryCast(this=value, to=declared(type_name))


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
