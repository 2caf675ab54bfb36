"""The candidate, held still so that what is judged is what is written, with an identity for each row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from uuid import uuid4

from sqlglot import exp

from insitu.bind.rows import Rows, needs_of
from insitu.dialects import Relation
from insitu.dialects.writer import Writer
from insitu.execute import Request, Session, run_suite
from insitu.model import Result, RunRecord, SuiteError
from insitu.plan import Bound
from insitu.publishing.steps import count, step
from insitu.sql import trees
from insitu.sql.trees import Expr

ROW = "__insitu_row"

_MAY_VARY = (exp.Anonymous, exp.Select)  # a function that sqlglot does not know may be volatile


@dataclass(frozen=True)
class Candidate:
    session: Session
    original: Relation
    numbered: Rows  # the slice, with ROW as one more column
    staged: bool

    @classmethod
    def freeze(cls, session: Session, writer: Writer, rows: Rows) -> "Candidate":
        """A stored table is held by the snapshot. Anything else is evaluated once, into a stage."""
        # A filter that joins or sorts would shuffle the stage.
        original = replace(rows.relation, in_order=False) if looks_elsewhere(rows.where) else rows.relation
        row_id = None if looks_elsewhere(rows.where) else writer.row_id(original)
        if row_id is not None:
            numbered = trees.select([*_columns(original), trees.alias(row_id, ROW)], original.source)
            return cls(session, original, replace(rows, relation=_standing_in(original, numbered)), staged=False)
        sliced = trees.subquery(rows.select([*_columns(original), *original.texts]), "sliced")
        query = trees.select([exp.Star(), trees.alias(writer.row_number(), ROW)], sliced)
        with step(session, query, f"stage {original.label}"):
            stage = _standing_in(original, trees.select([exp.Star()], writer.stage(query)))
        candidate = cls(session, original, replace(rows, relation=stage), staged=True)
        if rows.where and [candidate.size()] != count(session, stage.source, [None], "count the staged rows"):
            raise SuiteError("where must pick the same rows each time it is asked: publish a query instead")
        return candidate

    @property
    def columns(self) -> list[Expr]:
        """With a file's numbers and dates also as they were written."""
        return [*_columns(self.original), *self.original.texts]

    def select(self, columns: Sequence[Expr] | None = None, where: Expr | None = None) -> exp.Select:
        return self.numbered.select(columns or self.columns, where=where)

    def size(self) -> int:
        return count(self.session, trees.subquery(self.select(), "candidate"), [None], "count the candidate")[0]

    def judge(self, request: Request) -> tuple[RunRecord, list[Bound]]:
        if not self.staged:
            return run_suite(self.session, request)
        # The stage will be gone when anyone runs a failing-rows query.
        stage, sql = self._part(None), self.numbered.dialect.sql
        staged, real = sql(stage.source), sql(self.original.with_texts or self.original.source)
        return self._judge(request, stage, lambda query: query.replace(staged, real))

    def judge_part(self, request: Request, where: Expr | None) -> RunRecord:
        """Some of the candidate's rows. No query could find them afterwards."""
        return self._judge(request, self._part(where), lambda query: None)[0]

    def _part(self, where: Expr | None) -> Relation:
        return _standing_in(self.original, trees.select(self.columns, self.numbered.relation.source, where=where))

    def _judge(
        self, request: Request, relation: Relation, reworded: Callable[[str], str | None]
    ) -> tuple[RunRecord, list[Bound]]:
        def shown(result: Result) -> Result:
            query = result.unexpected_index_query and reworded(result.unexpected_index_query)
            return replace(result, unexpected_index_query=query, segments=tuple(map(shown, result.segments)))

        name = f"candidate_{uuid4().hex}"  # under its own name, it would also stand in for itself as a parent table
        self.session.main.relations[name] = relation
        record, checks = run_suite(self.session, replace(request, table=name))
        return replace(record, results=tuple(map(shown, record.results))), checks


def looks_elsewhere(where: Expr | None) -> bool:
    """Whether a filter may depend on more than the row itself."""
    return where is not None and bool(where.find(*_MAY_VARY) or any(needs_of([where])))


def _columns(relation: Relation) -> list[Expr]:
    return [trees.column(column.name) for column in relation.columns]


def _standing_in(original: Relation, query: Expr) -> Relation:
    source = trees.subquery(query, original.name)
    return replace(original, source=source, is_table=False, with_texts=None, copy_of=original)
