"""A statement that is ready to run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlglot.errors import SqlglotError

from insitu.measures import Measure


@dataclass(frozen=True)
class Planned:
    sql: str
    reason: str
    measures: Sequence[Measure]
    read: Callable[[Any], Sequence[Any]]  # its rows, as the value of each measure
    streamed: bool = False  # `read` takes them one by one, not as a list

    @property
    def database(self) -> str | None:
        return self.measures[0].rows.database

    def pretty(self) -> str:
        """Laid out for reading, where the text is not too deeply nested to parse again."""
        grammar = self.measures[0].rows.dialect.grammar
        with suppress(RecursionError, SqlglotError):
            return grammar.generate(grammar.parse(self.sql)[0], pretty=True, max_text_width=110)  # type: ignore[arg-type]
        return self.sql


def reasons(usual: str, measures: Sequence[Measure]) -> str:
    return "; ".join(dict.fromkeys([usual, *(measure.reason for measure in measures if measure.reason)]))
