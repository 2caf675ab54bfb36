"""Which rows failed which checks, decided once. Both the target and the quarantine are written from this."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlglot import exp

from insitu.dialects.writer import Writer
from insitu.publishing.candidate import ROW, Candidate
from insitu.publishing.steps import count, step
from insitu.sql import trees
from insitu.sql.trees import Expr

_MARKS, _MARKED = "__insitu_marks", "__insitu_marked"


@dataclass(frozen=True)
class Marks:
    """A stage with a row for each failing row, and a flag for each check that any row failed."""

    candidate: Candidate
    flags: dict[str, str]  # check, column
    table: Expr | None  # None when no row failed

    @classmethod
    def find(cls, candidate: Candidate, writer: Writer, predicates: dict[str, Expr]) -> "Marks":
        if not predicates:
            return cls(candidate, {}, None)
        flags = {name: f"__insitu_failed{n}" for n, name in enumerate(predicates)}
        columns = [trees.alias(trees.is_true(fails), flags[name]) for name, fails in predicates.items()]
        query = candidate.select([trees.alias(trees.column(ROW), _MARKED), *columns], trees.or_(*predicates.values()))
        with step(candidate.session, query, "mark the failing rows"):
            return cls(candidate, flags, trees.subquery(trees.select([exp.Star()], writer.stage(query)), _MARKS))

    def counts(self, groups: Sequence[Collection[str]]) -> list[int]:
        """For each group of checks, the rows that failed any of them."""
        if self.table is None:
            return [0] * len(groups)
        return count(self.candidate.session, self.table, list(map(self._any, groups)), "count the failing rows")

    def passing(self, checks: Collection[str]) -> Expr | None:
        """True of the candidate's rows that failed none of these checks. None if that is all of them."""
        if not self.flags.keys() & set(checks):
            return None
        marked = trees.select([trees.number(1)], self.table, where=trees.and_(self._same_row, self._any(checks)))
        return exp.Not(this=exp.Exists(this=marked))

    def failing(self, checks: Collection[str], columns: Sequence[Expr]) -> exp.Select:
        """The rows that failed any of these checks. `columns` may hold `reasons`."""
        join = exp.Join(this=self.table, on=self._same_row)
        rows = trees.subquery(self.candidate.select([*self.candidate.columns, trees.column(ROW)]), "candidate")
        return trees.select(columns, rows, joins=[join], where=self._any(checks))

    @property
    def reasons(self) -> Expr:
        """The names of all the checks that a row failed, as the text of a JSON array."""
        text = self.candidate.numbered.dialect.literal
        items = [
            trees.case(trees.column(flag), text(f", {json.dumps(name, ensure_ascii=False)}"), text(""))
            for name, flag in self.flags.items()
        ]
        return joined([text("["), trees.call("SUBSTR", joined(items), trees.number(3)), text("]")])

    @property
    def _same_row(self) -> Expr:
        return trees.compare(trees.column(_MARKED), "=", trees.column(ROW))

    def _any(self, checks: Collection[str]) -> Expr:
        return trees.or_(*(trees.column(self.flags[name]) for name in checks if name in self.flags))


def joined(texts: Sequence[Expr]) -> Expr:
    """As a balanced tree, since engines limit how deep an expression goes."""
    if len(texts) == 1:
        return texts[0]
    half = len(texts) // 2
    return exp.Paren(this=exp.DPipe(this=joined(texts[:half]), expression=joined(texts[half:])))
