"""Answers measures. When a fused statement fails, it is halved until the measure at fault stands alone."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

from insitu.execute.session import Session
from insitu.measures import Count, Measure, RawQuery
from insitu.plan import Answer, Task
from insitu.plan.fuse import fuse
from insitu.plan.rounds import as_check_error
from insitu.plan.statement import Planned
from insitu.plan.tuning import Probe

T = TypeVar("T")
_CHUNK_ROWS = 10_000


def run_to_end(session: Session, task: Task[T]) -> T:
    while not task.done:
        run_round(session, task)
    return task.result


def run_round(session: Session, task: Task[T]) -> None:
    answers = _answer_in_each_database(session, list(dict.fromkeys(task.asked)))
    session.has_read_cells |= not only_probes(task.asked)
    task.reply([answers[measure] for measure in task.asked])


def only_probes(measures: Sequence[Measure]) -> bool:
    return all(isinstance(measure, Probe) for measure in measures)


def _answer_in_each_database(session: Session, measures: Sequence[Measure]) -> dict[Measure, Answer]:
    """Databases work at the same time, the first in this thread."""
    answer = partial(_answer_measures, session, rows_may_be_unreadable=True)
    by_connection = defaultdict(list)
    for measure in measures:
        by_connection[id(session.databases[measure.rows.database].driver.raw)].append(measure)
    is_streamed = any(isinstance(measure, RawQuery) and measure.consume for measure in measures)  # maybe to one reader
    can_cancel = not any(database.error_aborts_transaction for database in session.databases.values())
    if len(by_connection) < 2 or is_streamed or not can_cancel:
        return answer(measures)
    first, *others = by_connection.values()
    with ThreadPoolExecutor(len(others), "insitu-database") as workers:
        running = [workers.submit(answer, some) for some in others]
        try:
            answers = answer(first)
            while wait(running, timeout=0.1).not_done:  # so that signals arrive
                pass
        finally:
            while not all(map(Future.done, running)):  # the first has failed, or the run was interrupted
                session.cancel_statements()
                wait(running, timeout=0.1)
    return answers | {measure: found for future in running for measure, found in future.result().items()}


def _answer_measures(
    session: Session, measures: Sequence[Measure], *, rows_may_be_unreadable: bool
) -> dict[Measure, Answer]:
    try:
        plan = fuse(measures)
    except Exception as error:
        return _isolate_failing_measure(session, measures, Answer(error=as_check_error(error)))
    answers: dict[Measure, Answer] = {}
    for planned in plan:
        whole = _run_statement(session, planned)
        if whole.error is None:
            parts = (Answer(value, None, whole.statements) for value in whole.value)
            answers.update(zip(planned.measures, parts, strict=True))
        elif (
            rows_may_be_unreadable
            and len(planned.measures) > 1
            and _run_statement(session, *fuse([Count(planned.rows)])).error
        ):
            # Even counting the rows fails, so no measure is at fault and halving would find none.
            answers.update(dict.fromkeys(planned.measures, whole))
        else:
            answers.update(_isolate_failing_measure(session, planned.measures, whole))
    return answers


def _isolate_failing_measure(session: Session, measures: Sequence[Measure], failure: Answer) -> dict[Measure, Answer]:
    if len(measures) == 1:
        return {measures[0]: failure}
    first, second = measures[: len(measures) // 2], measures[len(measures) // 2 :]
    return _answer_measures(session, first, rows_may_be_unreadable=False) | _answer_measures(
        session, second, rows_may_be_unreadable=False
    )


def _run_statement(session: Session, planned: Planned) -> Answer:
    database = planned.rows.database
    try:
        if planned.streamed:
            with session.statement(planned.sql, planned.reason, database) as driver:
                answer = Answer(planned.read(chain.from_iterable(driver.stream(planned.sql, _CHUNK_ROWS))))
        else:
            answer = Answer(planned.read(session.run(planned.sql, planned.reason, database)))
    except Exception as error:
        answer = Answer(error=as_check_error(error, after_reading=True))
    return replace(answer, statements=(session.databases[database].last_statement,))
