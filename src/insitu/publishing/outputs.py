"""Finds the tables that a publication writes, and refuses any that would overwrite another or the source."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations

from insitu.dialects import Relation
from insitu.dialects.writer import Outputs, Place, Writer
from insitu.model import CheckError, SuiteError
from insitu.publishing import ledger
from insitu.publishing.candidate import looks_elsewhere
from insitu.publishing.order import Order
from insitu.rules import Rows


def locate(writer: Writer, order: Order) -> Outputs:
    try:
        target = writer.locate(order.to)
        quarantine = None if order.quarantine is None else writer.locate(order.quarantine)
    except CheckError as error:
        raise SuiteError(str(error)) from None
    beside = [*(part.name for part in target.table.parts[:-1]), writer.folded(ledger.NAME)]
    return Outputs(target, quarantine, writer.place(beside) if order.needs_ledger else None)


def refuse_overlap(writer: Writer, outputs: Outputs, source: Relation) -> None:
    places = {role: place for role, place in vars(outputs).items() if place}
    stored = {
        role: writer.tables_read(place.table) if place.relation else {writer.sql(place.table)}
        for role, place in places.items()
    }
    read = writer.tables_read(source.source)
    for role, place in places.items():
        if stored[role] & read:
            raise _is_the_source(role, place)
    for first, second in combinations(places, 2):
        if stored[first] & stored[second]:
            raise SuiteError(f"{places[first].label} cannot be both the {first} and the {second}")


@contextmanager
def refusing_hidden_reads(writer: Writer, outputs: Outputs, rows: Rows) -> Iterator[None]:
    """Around staging, since what a function reads is in no plan. A `where` may read the target."""
    if rows.relation.is_table or looks_elsewhere(rows.where):
        yield
        return
    before = writer.tables_touched()
    yield
    read = writer.tables_touched() - before
    for role, place in vars(outputs).items():
        if place and writer.sql(place.table) in read:
            raise _is_the_source(role, place)


def _is_the_source(role: str, place: Place) -> SuiteError:
    return SuiteError(f"the {role} {place.label} is what the candidate reads, and the source is never changed")
