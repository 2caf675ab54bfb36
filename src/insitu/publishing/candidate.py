"""The candidate, held still so that what is judged is what is written, with an identity for each row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from uuid import uuid4

from sqlglot import exp

from insitu.dialects import Relation, trees
from insitu.dialects.trees import Expr
from insitu.dialects.writing import Writer
from insitu.execute import Request, Session, run_suite
from insitu.model import Result, RunRecord, SuiteError
from insitu.plan import Bound
from insitu.publishing.steps import count, step
from insitu.rules import Rows

ROW = "__insitu_row"

_MAY_VARY = (exp.Anonymous, exp.Rand, exp.Randn, exp.Uuid, exp.Select, exp.Window)


@dataclass(frozen=True)
class Candidate:
    session: Session
    original: Relation
    numbered: Rows  # the slice, with ROW as one more column
    staged: bool

    @classmethod
    def freeze(cls, session: Session, writer: Writer, rows: Rows) -> "Candidate":
        """A stored table is held by the snapshot. Anything else is evaluated once, into a stage."""
        original, columns = rows.relation, [*_columns(rows.relation), *rows.relation.texts]
        row_id = None if rows.where and rows.where.find(*_MAY_VARY) else writer.row_id(original)
        if row_id is not None:
            numbered = trees.select([*columns, trees.alias(row_id, ROW)], original.source)
        else:
            sliced = trees.subquery(rows.select(columns), "sliced")
            query = trees.select([*columns, trees.alias(writer.row_number(), ROW)], sliced)
            with step(session, query, f"stage {original.label}"):
                numbered = trees.select([exp.Star()], writer.stage(query))
        candidate = cls(session, original, replace(rows, relation=_as(original, numbered)), staged=row_id is None)
        if candidate.staged and rows.where:
            (every,) = count(session, candidate.numbered.relation.source, [None], "count the staged rows")
            if every != candidate.size():
                raise SuiteError("where must pick the same rows each time it is asked: move it into the table's query")
        return candidate

    def select(self, columns: Sequence[Expr] | None = None, where: Expr | None = None) -> exp.Select:
        return self.numbered.select(columns or _columns(self.original), where=where)

    def size(self) -> int:
        return count(self.session, trees.subquery(self.select(), "candidate"), [None], "count the candidate")[0]

    def judge(self, request: Request) -> tuple[RunRecord, list[Bound]]:
        if not self.staged:
            return run_suite(self.session, request)
        columns = [*_columns(self.original), *self.original.texts]
        stage = _as(self.original, trees.select(columns, self.numbered.relation.source))
        # The stage will be gone when anyone runs a failing-rows query.
        staged, real = map(
            self.session.main.dialect.sql, (stage.source, self.original.with_texts or self.original.source)
        )
        return self._judge(request, stage, lambda query: query.replace(staged, real))

    def judge_part(self, request: Request, rows: exp.Select) -> RunRecord:
        """Some of the candidate's rows. No query could find them afterwards."""
        return self._judge(request, _as(self.original, rows.select(*self.original.texts)), lambda query: None)[0]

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


def _columns(relation: Relation) -> list[Expr]:
    return [trees.column(column.name) for column in relation.columns]


def _as(original: Relation, query: Expr) -> Relation:
    source = trees.subquery(query, original.name)
    return replace(original, source=source, is_table=False, with_texts=None, copy_of=original)
