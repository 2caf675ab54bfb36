"""The quarantine: rejected rows, whole, with why. Its layout is a stored format, described in docs/publishing.md."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count as numbers

from sqlglot import exp

from insitu.dialects import Relation
from insitu.dialects.writer import TargetTable, Writer
from insitu.execute import Session
from insitu.model import Column, Kind, SuiteError, find_name
from insitu.publishing.cells import as_written
from insitu.publishing.decision import Decision
from insitu.publishing.marks import joined
from insitu.publishing.steps import count, definition, equal, step
from insitu.sql import trees
from insitu.sql.trees import Expr

LAYOUT = 1
_OWN = {
    "_insitu_failed_checks": Kind.TEXT,
    "_insitu_run_id": Kind.TEXT,
    "_insitu_source": Kind.TEXT,
    "_insitu_target": Kind.TEXT,
    "_insitu_outcome": Kind.TEXT,
    "_insitu_time": Kind.TIMESTAMPTZ,
    "_insitu_layout": Kind.INTEGER,
}
_TEXT, _COPY = "__text", "__copy"
_STEM = 56  # bytes of a column's name that leave room for a suffix on every engine


@dataclass(frozen=True)
class Quarantine:
    session: Session
    writer: Writer
    place: TargetTable
    homes: dict[Column, str]  # where each column of the candidate goes
    values: Sequence[Expr]  # what goes there: of a file, the cell as it was written
    own: dict[str, str]  # each of _OWN, as this table spells it

    @classmethod
    def fitted(cls, session: Session, writer: Writer, place: TargetTable, source: Relation) -> "Quarantine":
        forms = [(column, as_written(source, column)) for column in source.columns]
        candidate = [text.column if text else column for column, text in forms]
        values = [text.value if text else trees.column(column.name) for column, text in forms]
        for column in candidate:
            if column.name.lower() in _OWN:
                raise SuiteError(f"the quarantine has its own {column.name}: leave that column out of the candidate")
        present = [column.name for column in place.columns or ()]
        own = {name: find_name(name, present) or writer.folded(name) for name in _OWN}
        if place.relation and (missing := [name for name in own.values() if name not in present]):
            raise SuiteError(f"{place.label} is not a quarantine, since it has no {missing[0]}: name a new table")
        return cls(session, writer, place, _homes(writer.nullable(candidate), place.columns or ()), values, own)

    def created(self) -> "Quarantine":
        """With a column for each of the candidate's. Earlier rows are never converted."""
        present, types = {c.name for c in self.place.columns or ()}, self.session.main.dialect.type_names
        new = [definition(name, column.type) for column, name in self.homes.items() if name not in present]
        if not self.place.relation:
            own = [definition(self.own[name], types[kind]) for name, kind in _OWN.items()]
            with step(self.session, self.place.table, f"create {self.place.label}"):
                return replace(self, place=self.writer.create(self.place, [*new, *own]))
        for column in new:
            with step(self.session, column, f"add a column to {self.place.label}"):
                self.writer.add_column(self.place.table, column)
        return self

    def write(self, decision: Decision, source: str, target: str, time: datetime) -> None:
        if not decision.rejected:
            return
        run_id, outcome = self.session.request.run_id, "blocked" if decision.blocked else "dropped"
        this = {"_insitu_run_id": run_id, "_insitu_target": target, "_insitu_outcome": outcome}
        facts = map(self.session.main.dialect.literal, (run_id, source, target, outcome, time, LAYOUT))
        earlier = equal(self.session, {self.own[name]: value for name, value in this.items()})
        found = [*self.values, decision.marks.reasons]
        if count(self.session, self.place.table, [earlier], "look for an earlier attempt")[0]:
            rows = self._not_recorded(decision, found, earlier).select(*facts, copy=False)
        else:
            rows = decision.marks.failing(decision.rejecting, [*found, *facts])
        with step(self.session, rows, f"write {self.place.label}"):
            self.writer.insert(self.place.table, [*self.homes.values(), *self.own.values()], rows)

    def _not_recorded(self, decision: Decision, found: Sequence[Expr], earlier: Expr) -> exp.Select:
        """The rejected rows that an earlier attempt did not record. Equal rows are told apart by numbering them."""
        names = [f"__value{n}" for n in range(len(found))]
        now = decision.marks.failing(decision.rejecting, [*map(trees.alias, found, names), *self._identity(found)])
        recorded = [trees.column(name) for name in (*self.homes.values(), self.own["_insitu_failed_checks"])]
        then = trees.select(self._identity(recorded), self.place.table, where=earlier)
        same = (trees.compare(trees.column(name, "old"), "=", trees.column(name, "new")) for name in (_TEXT, _COPY))
        held = trees.select([trees.number(1)], trees.subquery(then, "old"), where=trees.and_(*same))
        missing = exp.Not(this=exp.Exists(this=held))
        return trees.select(map(trees.column, names), trees.subquery(now, "new"), where=missing)

    def _identity(self, values: Sequence[Expr]) -> list[Expr]:
        """A row as one text, since any type can be that, and which copy of that text it is."""
        dialect, parts = self.session.main.dialect, []
        for value in values:
            text = dialect.cast(value, Kind.TEXT)
            sized = joined([dialect.cast(trees.call("LENGTH", text), Kind.TEXT), dialect.literal(":"), text])
            parts.append(trees.call("COALESCE", sized, dialect.literal("-")))
        whole = joined(parts)
        copy = trees.over(trees.call("ROW_NUMBER"), [whole], order=[whole])
        return [trees.alias(whole, _TEXT), trees.alias(copy, _COPY)]

    def expire(self, target: str, before: datetime) -> None:
        """Only this target's rows: others that share the table have their own retention."""
        old = trees.compare(trees.column(self.own["_insitu_time"]), "<", self.session.main.dialect.literal(before))
        where = trees.and_(equal(self.session, {self.own["_insitu_target"]: target}), old)
        with step(self.session, where, f"delete expired rows of {self.place.label}"):
            self.writer.delete(self.place.table, where)


def _homes(candidate: Sequence[Column], present: Sequence[Column]) -> dict[Column, str]:
    """A column keeps its name while it keeps its type. With another type, it goes to `name__2`, then `name__3`."""
    types, homes = {column.name: column.type for column in present}, dict[Column, str]()
    taken = {column.name for column in candidate}
    for column in candidate:
        stem = column.name.encode()[:_STEM].decode(errors="ignore")
        for n in numbers(1):
            wanted = column.name if n == 1 else f"{stem}__{n}"
            name = find_name(wanted, types) or wanted
            if types.get(name, column.type) == column.type and (name == column.name or name not in taken):
                homes[column] = name
                taken.add(name)
                break
    return homes
