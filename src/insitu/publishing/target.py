"""The target: creating it, writing it, and which of its rows a replace may touch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from insitu.bind.rows import needs_of
from insitu.checks.scope import Scope
from insitu.dialects import Relation
from insitu.dialects.writer import TargetTable, Writer
from insitu.execute import Session
from insitu.model import CheckError, SuiteError
from insitu.publishing import cells
from insitu.publishing.conversion import Conversion, matched
from insitu.publishing.decision import Decision
from insitu.publishing.steps import count, step
from insitu.sql import trees
from insitu.sql.trees import Expr


@dataclass(frozen=True)
class Target:
    session: Session
    writer: Writer
    place: TargetTable
    columns: Sequence[Conversion]
    append: bool
    where: Expr | None  # the slice, in the target's terms
    alias: str | None  # the candidate's name, if a subquery of `where` uses it
    guessed: Sequence[str] = ()  # the columns whose type is only what a file's cells suggest

    @classmethod
    def fitted(cls, session: Session, writer: Writer, place: TargetTable, scope: Scope, append: bool) -> "Target":
        """Within `session.read_snapshot()`. Refuses whatever the catalog alone shows to be wrong."""
        columns = matched(session, writer, scope.relation, place)
        where = slice_of(scope, place.relation) if place.relation and not append else None
        if next(needs_of([where]), None) is not None:
            raise SuiteError("where names the slice to replace, so write its test of another table as a subquery")
        used = list(where.find_all(exp.Column)) if where else []
        named, name = {column.name for column in used}, scope.relation.name
        for column in columns:
            if (theirs := column.theirs).name in named and theirs.collated and not column.own.collated:
                raise SuiteError(f"where may match more in {place.label}, whose {theirs.name} has another collation")
        alias = name if any(column.table.lower() == name.lower() for column in used) else None
        return cls(session, writer, place, columns, append, where, alias)

    def taking(self, source: Relation, decision: Decision) -> "Target":
        """Ready for the rows that survive. Refuses if any value would change, or any row would leave the slice."""
        rows = trees.subquery(decision.survivors, "new")
        columns = [column.reading_cells(source, decision, rows) for column in self.columns]
        if self.place.relation:
            guessed = list(self.writer.guessed_columns(self.place.table))
            columns = [column.widened(rows) if column.theirs.name in guessed else column for column in columns]
        else:
            guessed = [c.theirs.name for c in columns if c.reading or cells.as_written(source, c.own)]
        for column in columns:
            column.refuse_loss(rows)
        target = replace(self, columns=columns, guessed=guessed)
        if self.where is not None and any(column.own.type != column.theirs.type for column in columns):
            converted = trees.subquery(target._converted(decision.survivors), self.alias or "converted")
            every, inside = count(self.session, converted, [None, self.where], "place the new rows in the slice")
            if inside != every:
                raise SuiteError(f"where means something else in {self.place.label}, whose columns have other types")
        return target

    def would_empty(self, incoming: int) -> bool:
        """A slice is counted even when rows are coming, so that the user's SQL first meets these rows read-only."""
        if self.append or not self.place.relation or (incoming and self.where is None):
            return False
        (present,) = count(self.session, self._sliced, [self.where], f"count the rows of {self.place.label}")
        return present > 0 and not incoming

    def created(self, rows: exp.Select) -> "Target":
        """Or else widened, if it has to be."""
        if self.place.relation:
            for column in (c.theirs for c in self.columns if c.theirs not in self.place.relation.columns):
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
        query, names = self._converted(rows), [column.theirs.name for column in self.columns]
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
        return trees.select([column.converted for column in self.columns], trees.subquery(rows, "new"))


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
