"""The statements that a run would send."""

from contextlib import suppress
from dataclasses import dataclass

from sqlglot import exp

from insitu.bind.rows import Rows
from insitu.execute.answers import only_probes, run_round
from insitu.execute.partitioned import PartitionedRun
from insitu.execute.request import Request
from insitu.execute.runner import bind_suite, session_for_reading
from insitu.execute.session import Session
from insitu.model import CheckError
from insitu.plan import Answer, Task, build_plan
from insitu.plan.fuse import fuse
from insitu.plan.judge import judge
from insitu.plan.statement import Planned

_NOT_RUN = CheckError("a preview runs no statement")


@dataclass(frozen=True)
class PreviewedStatement:
    reason: str
    table: str
    other_tables: list[str]  # that it looks values up in
    checks: list[str]  # the names of those that it serves
    row_estimate: int | None
    sql: str  # laid out for reading


@dataclass(frozen=True)
class Preview:
    table: str
    statements: list[PreviewedStatement]  # the first round; what follows depends on its answers
    problems: dict[str, str]  # the checks that cannot be evaluated, and why
    notices: list[str]  # with partitions, what cannot be reused and why


def preview(request: Request) -> Preview:
    """What a run would send, found without reading any row but a few of a large table."""
    with session_for_reading(request) as (session, request):
        scope, checks = bind_suite(session, request)
        plan, notices, as_first_run = list[Planned](), list[str](), None
        if request.partition_by and request.partition is None:
            partitioned = PartitionedRun(session, request, scope, checks)
            as_first_run, notices = partitioned.as_first_run, partitioned.limits_on_reuse()
            for bound in bind_suite(session, request)[1]:  # a check can be started only once
                reasons = filter(None, map(partitioned.merging.why_not, Task(judge(bound)).asked))
                if reason := next(reasons, None):
                    notices.append(f"{bound.name} is measured in full in every run, as {reason}")
            plan += fuse([partitioned.listing()])
        task = Task(build_plan(checks, as_first_run))
        while not task.done and only_probes(task.asked):
            plan += fuse(task.asked)
            run_round(session, task)
        first_round = fuse(list(dict.fromkeys(task.asked)))
        # Each measure fails with its statement's number, which so reaches the checks that asked for it.
        numbers = {
            measure: (n,) for n, planned in enumerate(first_round, len(plan) + 1) for measure in planned.measures
        }
        while not task.done:
            task.reply([Answer(error=_NOT_RUN, statements=numbers.get(measure, ())) for measure in task.asked])
        answers = {bound.name: answer for bound, answer in zip(checks, task.result, strict=True)}
        statements = [
            PreviewedStatement(
                planned.reason,
                planned.rows.relation.label,
                _other_tables(planned),
                [name for name, answer in answers.items() if number in answer.statements],
                _row_estimate(session, planned.rows),
                _laid_out(planned),
            )
            for number, planned in enumerate([*plan, *first_round], 1)
        ]
    problems = {name: str(answer.error) for name, answer in answers.items() if answer.error not in (None, _NOT_RUN)}
    return Preview(scope.relation.label, statements, problems, notices)


def _other_tables(planned: Planned) -> list[str]:
    names = (table.name for table in planned.query.find_all(exp.Table) if table.db)
    return [name for name in dict.fromkeys(names) if name != planned.rows.relation.name]


def _row_estimate(session: Session, rows: Rows) -> int | None:
    """Of the rows that pass the filter if the engine can tell, and else of the whole table."""
    filtered = None
    with suppress(CheckError):
        filtered = session.databases[rows.database].relation(rows.select([exp.true()])).row_estimate
    return rows.relation.row_estimate if filtered is None else filtered


def _laid_out(planned: Planned) -> str:
    if "\n" in planned.sql:  # indenting would change a text that has a line break
        return planned.sql
    dialect = planned.rows.dialect
    return dialect.grammar.generate(dialect.rewrite(planned.query.copy()), pretty=True, max_text_width=110)
