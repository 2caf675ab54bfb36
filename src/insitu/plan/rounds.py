"""Runs many askers side by side, so that all they ask in one round can share statements."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from insitu.measures import Measure, MeasureCoroutine
from insitu.model import CheckError, DatabaseError, SuiteError

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Answer:
    """A value, or why there is none, with the ids of the statements behind it."""

    value: Any = None
    error: CheckError | None = None
    statements: tuple[int, ...] = ()


AnswerCoroutine: TypeAlias = Generator[Sequence[Measure], Sequence[Answer], T]


def capture_errors(asking: MeasureCoroutine[Any]) -> AnswerCoroutine[Answer]:
    """Keeps the statement ids for an asker of plain values, and stops it at the first error."""
    used: dict[int, None] = {}
    values: Any = None
    try:
        while True:
            answers = yield asking.send(values)
            for answer in answers:
                used.update(dict.fromkeys(answer.statements))
                if answer.error:
                    return Answer(error=answer.error, statements=tuple(used))
            values = [answer.value for answer in answers]
    except StopIteration as done:
        return Answer(done.value, statements=tuple(used))
    except Exception as error:
        return Answer(error=as_check_error(error), statements=tuple(used))


def gather(askers: Sequence[AnswerCoroutine[T]]) -> AnswerCoroutine[list[T]]:
    finished: dict[int, T] = {}
    replies: dict[int, Any] = dict.fromkeys(range(len(askers)))
    while True:
        asked = {}
        for position, reply in replies.items():
            try:
                asked[position] = askers[position].send(reply)
            except StopIteration as done:
                finished[position] = done.value
        if not asked:
            return [finished[position] for position in range(len(askers))]
        answers = iter((yield [measure for measures in asked.values() for measure in measures]))
        replies = {position: [next(answers) for _ in measures] for position, measures in asked.items()}


def as_check_error(error: Exception) -> CheckError:
    """Whatever goes wrong in one check is that check's alone, unless the database itself has gone."""
    if isinstance(error, DatabaseError):
        raise error
    if isinstance(error, CheckError):
        return error
    if isinstance(error, RecursionError):
        return CheckError("the check is nested too deeply")
    return CheckError(str(error) if isinstance(error, SuiteError) else f"{type(error).__name__}: {error}")
