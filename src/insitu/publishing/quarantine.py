"""The quarantine: rejected rows, whole, with why. Its layout is a stored format, described in docs/publishing.md."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count as integers

from sqlglot import exp

from insitu.dialects import Dialect, Relation
from insitu.dialects.writer import TargetTable, Writer, same_columns
from insitu.execute import Session
from insitu.model import Column, Kind, SuiteError, find_name
from insitu.publishing.conversion import original_text
from insitu.publishing.decision import Decision
from insitu.publishing.marks import concat
from insitu.publishing.output import Output
from insitu.publishing.steps import count, step
from insitu.sql import trees
from insitu.sql.trees import Expr

LAYOUT = 1
_METADATA = {
    **dict.fromkeys(["failed_checks", "run_id", "source", "target", "outcome"], Kind.TEXT),
    "time": Kind.TIMESTAMPTZ,
    "layout": Kind.INTEGER,
}
_STEM_BYTES = 56  # of a column's name, which leaves room for a suffix on every engine


class Quarantine(Output):
    def __init__(self, session: Session, writer: Writer, table: TargetTable, target: str) -> None:
        super().__init__(session, writer, table)
        present = [column.name for column in table.columns or ()]
        self.names = {key: find_name(f"_insitu_{key}", present) or writer.folded(f"_insitu_{key}") for key in _METADATA}
        if table.relation and (missing := [name for name in self.names.values() if name not in present]):
            raise SuiteError(f"{table.label} is not a quarantine, since it has no {missing[0]}: name a new table")
        self.target = target
        self.of_target = self.having({self.names["target"]: target})  # several targets can share a quarantine

    def match_columns(self, source: Relation) -> None:
        """Decides where each column of the candidate goes. A file's cells are kept as they were written."""
        columns, self.values = [], list[Expr]()
        for column in source.columns:
            if find_name(column.name, self.names.values()):
                raise SuiteError(f"the quarantine has its own {column.name}: leave that column out of the candidate")
            text = original_text(source, column)
            columns.append(text.column if text else column)
            self.values.append(text.value if text else trees.column(column.name))
        self.columns = _stored_columns(self.writer.nullable(columns), self.table.columns or ())

    def prepare(self) -> None:
        """Creates the table, or adds the columns that it lacks. Earlier rows are never converted."""
        present = {column.name for column in self.table.columns or ()}
        new = self.definitions(column for column in self.columns.items() if column[0] not in present)
        if not self.table.relation:
            self.create_table([*new, *self.definitions(zip(self.names.values(), _METADATA.values(), strict=True))])
            return
        for column in new:
            with step(self.session, column, f"add a column to {self.table.label}"):
                self.writer.add_column(self.table.name, column)

    def write(self, decision: Decision, source: str, time: datetime) -> None:
        if not decision.rejected:
            return
        run_id, outcome = self.session.request.run_id, "blocked" if decision.blocked else "dropped"
        facts = list(map(self.dialect.literal, (run_id, source, self.target, outcome, time, LAYOUT)))
        values = [*self.values, decision.marks.reasons, *facts]
        earlier = trees.and_(self.of_target, self.having({self.names["run_id"]: run_id}))
        if self.count_rows(earlier):
            rows = self._not_recorded(decision, values, earlier)
            (expected,) = count(self.session, trees.subquery(rows, "lacking"), [None], "count the new rejected rows")
        else:
            rows, expected = decision.marks.failing(decision.rejecting, values), decision.rejected
        self.insert([*self.columns, *self.names.values()], rows, expected)

    def expire(self, before: datetime) -> None:
        old = trees.compare(trees.column(self.names["time"]), "<", self.dialect.literal(before))
        self.delete(trees.and_(self.of_target, old), "expired")

    def _not_recorded(self, decision: Decision, values: Sequence[Expr], earlier: Expr) -> exp.Select:
        """The rejected rows that an earlier attempt did not record. Equal rows are told apart by numbering them."""

        def identity(cells: Sequence[Expr]) -> list[Expr]:
            text = row_text(self.dialect, cells)
            copy = trees.over(trees.call("ROW_NUMBER"), [text], order=[text])
            return [trees.alias(text, "__text"), trees.alias(copy, "__copy")]

        names = [f"__value{n}" for n in range(len(values))]
        new = decision.marks.failing(decision.rejecting, [*map(trees.alias, values, names), *identity(self.values)])
        old = trees.select(identity(list(map(trees.column, self.columns))), self.table.name, where=earlier)
        same = same_columns(["__text", "__copy"], "old", "new")
        recorded = exp.Exists(this=trees.select([trees.number(1)], trees.subquery(old, "old"), where=same))
        return trees.select(map(trees.column, names), trees.subquery(new, "new"), where=exp.Not(this=recorded))


def row_text(dialect: Dialect, cells: Sequence[Expr]) -> Expr:
    """A row as one text, by which rows can be compared whatever their types."""
    parts = []
    for cell in cells:
        text = dialect.cast(cell, Kind.TEXT)
        sized = concat([dialect.cast(dialect.length(text), Kind.TEXT), dialect.literal(":"), text])
        parts.append(trees.call("COALESCE", sized, dialect.literal("-")))
    return dialect.by_code_point(concat(parts))


def stored_names(name: str) -> Iterator[str]:
    """A column keeps its name while it keeps its type. With another type, it goes to `name__2`, then `name__3`."""
    yield name
    stem = name.encode()[:_STEM_BYTES].decode(errors="ignore")
    yield from (f"{stem}__{n}" for n in integers(2))


def _stored_columns(candidate: Sequence[Column], present: Sequence[Column]) -> dict[str, str]:
    """For each column of the candidate, the name and the type of the quarantine's column that takes it."""
    types, stored = {column.name: column.type for column in present}, dict[str, str]()
    reserved = {column.name for column in candidate}
    for column in candidate:
        for wanted in stored_names(column.name):
            name = find_name(wanted, types) or wanted
            is_free = name not in stored and (name == column.name or name not in reserved)
            if is_free and types.get(name, column.type) == column.type:
                stored[name] = column.type
                break
    return stored
