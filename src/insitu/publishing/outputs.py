"""Finds the tables that a publication writes, and refuses any that would overwrite another or the source."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations

from insitu.bind.rows import Rows
from insitu.dialects import Relation
from insitu.dialects.writer import Outputs, Writer
from insitu.execute import Session
from insitu.model import CheckError, SuiteError
from insitu.publishing import ledger
from insitu.publishing.candidate import looks_elsewhere
from insitu.publishing.options import PublishOptions
from insitu.publishing.steps import step


def locate(writer: Writer, order: PublishOptions) -> Outputs:
    try:
        target = writer.locate(order.to)
        quarantine = None if order.quarantine is None else writer.locate(order.quarantine)
    except CheckError as error:
        raise SuiteError(str(error)) from None
    beside = [*(part.name for part in target.table.parts[:-1]), writer.folded(ledger.NAME)]
    return Outputs(target, quarantine, writer.place(beside) if order.needs_ledger else None)


class Overlap:
    """The stored tables behind each output, which no other output and no source may share."""

    def __init__(self, writer: Writer, outputs: Outputs, source: Relation) -> None:
        """Within `session.read_snapshot()`. Refuses whatever a plan shows."""
        self.writer = writer
        self.places = {role: place for role, place in vars(outputs).items() if place}
        self.stored = {
            role: writer.tables_read(place.table) if place.relation else {writer.sql(place.table)}
            for role, place in self.places.items()
        }
        self._refuse(writer.tables_read(source.source))
        for first, second in combinations(self.places, 2):
            if self.stored[first] & self.stored[second]:
                raise SuiteError(f"{self.places[first].label} cannot be both the {first} and the {second}")

    @contextmanager
    def watching(self, session: Session, rows: Rows) -> Iterator[None]:
        """Around staging, since what a function reads is in no plan."""
        if rows.relation.is_table:
            yield
            return
        with self.writer.noting_reads() as read:
            yield
        if looks_elsewhere(rows.where) and any(read & own for own in self.stored.values()):
            # A `where` may read the target, so the source has to answer for itself.
            source = rows.relation.source
            with session.read_snapshot(), step(session, source, f"find what {rows.relation.label} reads"):
                read = self.writer.hidden_reads(source)
        self._refuse(read)

    def _refuse(self, read: set[str]) -> None:
        for role, place in self.places.items():
            if self.stored[role] & read:
                raise SuiteError(
                    f"the {role} {place.label} is what the candidate reads, and the source is never changed"
                )
