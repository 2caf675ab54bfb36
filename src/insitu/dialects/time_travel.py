"""For a dialect whose engine holds a table still by reading it as it was at one moment."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager


class TimeTravel:
    """The dialect's `rewrite` writes each table's pin after its name."""

    def __init__(self) -> None:
        self.pins: Mapping[tuple[str, ...], str] = {}  # by a table's folded name: its moment, in the engine's words

    @contextmanager
    def pinned(self, pins: Mapping[tuple[str, ...], str]) -> Iterator[None]:
        """A block in which these tables, and no others, are read at these moments."""
        before, self.pins = self.pins, pins
        try:
            yield
        finally:
            self.pins = before
