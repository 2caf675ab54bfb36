"""Runs the coroutines that ask for measures side by side, so that all they ask in one round can share statements."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from insitu.measures import Measure, MeasureCoroutine
from insitu.model import CheckError, DatabaseError, SuiteError
from insitu.model.log import log_bug

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Answer:
    """A value, or why there is none, with the ids of the statements behind it."""

    value: Any = None
    error: CheckError | None = None
    statements: tuple[int, ...] = ()


AnswerCoroutine: TypeAlias = Generator[Sequence[Measure], Sequence[Answer], T]
AnswerRound: TypeAlias = Callable[[Sequence[Measure]], MeasureCoroutine[Sequence[Any]]]


class Task(Generic[T]):
    """A coroutine that has been started. Either it waits for a reply to `asked`, or it is `done` and has a `result`."""

    result: T

    def __init__(self, coroutine: MeasureCoroutine[T]) -> None:
        self._coroutine = coroutine
        self.done = False
        self.reply(None)

    def reply(self, replies: Any) -> None:
        try:
            self.asked = self._coroutine.send(replies)
        except StopIteration as stop:
            self.asked, self.result, self.done = (), stop.value, True


def value_of(measure: Measure) -> MeasureCoroutine[Any]:
    (value,) = yield [measure]
    return value


def relay(coroutine: MeasureCoroutine[T], answer: AnswerRound) -> MeasureCoroutine[T]:
    """Has each round of a coroutine answered by another coroutine, which may ask for other measures in its place."""
    task = Task(coroutine)
    while not task.done:
        task.reply((yield from answer(task.asked)))
    return task.result


def gather(coroutines: Sequence[MeasureCoroutine[T]]) -> MeasureCoroutine[list[T]]:
    """Asks in one round for all that the coroutines ask, and returns their results in order."""
    waiting = tasks = list(map(Task, coroutines))
    while waiting := [task for task in waiting if not task.done]:
        replies = iter((yield [measure for task in waiting for measure in task.asked]))
        for task in waiting:
            task.reply([next(replies) for _ in task.asked])
    return [task.result for task in tasks]


def capture_errors(coroutine: MeasureCoroutine[Any]) -> AnswerCoroutine[Answer]:
    """Gives plain values to a coroutine. Its result, or the first error, becomes an Answer."""
    statements: dict[int, None] = {}

    def values_of(measures: Sequence[Measure]) -> AnswerCoroutine[list[Any]]:
        answers = yield measures
        statements.update((number, None) for answer in answers for number in answer.statements)
        if error := next((answer.error for answer in answers if answer.error), None):
            raise error.with_traceback(None)
        return [answer.value for answer in answers]

    try:
        return Answer((yield from relay(coroutine, values_of)), statements=tuple(statements))
    except Exception as error:
        return Answer(error=as_check_error(error, after_reading=bool(statements)), statements=tuple(statements))


def as_check_error(error: Exception, *, after_reading: bool = False) -> CheckError:
    """Whatever goes wrong in one check is that check's alone, unless the database itself has gone."""
    if isinstance(error, DatabaseError):
        raise error
    if isinstance(error, CheckError):
        return error
    if isinstance(error, SuiteError):
        return CheckError(str(error))
    if isinstance(error, RecursionError):
        return CheckError("the check is nested too deeply")
    log_bug(error)
    message = "its message may quote a cell, and -v shows its traceback" if after_reading else error
    return CheckError(f"{type(error).__name__}: {message}")
