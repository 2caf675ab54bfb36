"""Answers measures. When a fused statement fails, it is halved until the measure at fault stands alone."""

from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

from insitu.bind.rows import Rows
from insitu.execute.session import Session
from insitu.measures import Count, Measure
from insitu.model import CheckError
from insitu.plan import Answer, AnswerCoroutine, Planned, Probe, fuse

T = TypeVar("T")
_CHUNK = 10_000


def begin(rounds: AnswerCoroutine[T]) -> tuple[Sequence[Measure], T | None]:
    """What is asked first, or else the outcome if nothing needs asking."""
    try:
        return next(rounds), None
    except StopIteration as done:
        return (), done.value


def finish(session: Session, rounds: AnswerCoroutine[T], asked: Sequence[Measure]) -> T:
    """Runs rounds that have begun, and have asked for `asked`, to their end."""
    try:
        while True:
            answers = _answer(session, list(dict.fromkeys(asked)), suspect_rows=True)
            asked = rounds.send([answers[measure] for measure in asked])
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]


def past_probes(session: Session, rounds: AnswerCoroutine[object], asked: Sequence[Measure]) -> Sequence[Measure]:
    """The probes that choose a plan, which are run, and then what that plan asks first."""
    if not asked or not all(isinstance(measure, Probe) for measure in asked):
        return asked
    answers = _answer(session, asked, suspect_rows=True)
    then = rounds.send([answers[measure] for measure in asked])
    return [*asked, *dict.fromkeys(past_probes(session, rounds, then))]


def _answer(session: Session, measures: Sequence[Measure], *, suspect_rows: bool) -> dict[Measure, Answer]:
    try:
        plan = fuse(measures)
    except CheckError as error:
        return _isolate(session, measures, Answer(error=error))
    answers: dict[Measure, Answer] = {}
    for planned in plan:
        whole = _run(session, planned)
        if whole.error is None:
            own = (Answer(value, None, whole.statements) for value in whole.value)
            answers.update(zip(planned.measures, own, strict=True))
        elif suspect_rows and len(planned.measures) > 1 and _unreadable(session, planned.measures[0].rows):
            answers.update(dict.fromkeys(planned.measures, whole))
        else:
            answers.update(_isolate(session, planned.measures, whole))
    return answers


def _unreadable(session: Session, rows: Rows) -> bool:
    """Whether even counting them fails, so that no measure is at fault and halving would find none."""
    return _run(session, *fuse([Count(rows)])).error is not None


def _isolate(session: Session, measures: Sequence[Measure], failure: Answer) -> dict[Measure, Answer]:
    if len(measures) == 1:
        return {measures[0]: failure}
    first, second = measures[: len(measures) // 2], measures[len(measures) // 2 :]
    return _answer(session, first, suspect_rows=False) | _answer(session, second, suspect_rows=False)


def _run(session: Session, planned: Planned) -> Answer:
    number = (len(session.statements) + 1,)
    try:
        if planned.streamed:
            with session.statement(planned.sql, planned.reason, planned.database) as driver:
                return Answer(planned.read(chain.from_iterable(driver.stream(planned.sql, _CHUNK))), statements=number)
        return Answer(planned.read(session.run(planned.sql, planned.reason, planned.database)), statements=number)
    except CheckError as error:
        return Answer(error=error, statements=number)
