"""Runs publishing's own statements as part of the run: listed, shown as progress, and held to the timeout."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlglot import exp

from insitu.execute import Session
from insitu.model import CheckError, DatabaseError
from insitu.sql import trees
from insitu.sql.trees import Expr


class StepFailed(DatabaseError):
    """The database refused one statement. Unlike a check's error, that ends the publication."""


class ConcurrentModificationError(DatabaseError):
    """Another publisher created or altered one of the tables first."""

    def __init__(self) -> None:
        super().__init__("the tables kept changing while publishing waited its turn", transient=True)


@contextmanager
def step(session: Session, query: Expr, doing: str) -> Iterator[None]:
    with session.statement(session.main.dialect.sql(query), doing):
        try:
            yield
        except CheckError as error:
            raise StepFailed(f"could not {doing}: {error}") from None


def count(session: Session, source: Expr, tests: Sequence[Expr | None], doing: str) -> list[int]:
    """The rows that pass each test, read-only. None counts them all."""
    driver = session.main.driver
    counts = [trees.count_rows() if test is None else driver.dialect.count_if(test) for test in tests]
    query = trees.select(counts, source)
    with driver.read_snapshot(), step(session, query, doing):
        return [int(found or 0) for found in driver.run(query)[0]]


def definition(name: str, type_name: str) -> Expr:
    return exp.ColumnDef(this=trees.name(name), kind=trees.data_type(type_name))


def equal(session: Session, values: dict[str, str]) -> Expr:
    """True where each of these columns has its value."""
    literal = session.main.dialect.literal
    return trees.and_(*(trees.compare(trees.column(name), "=", literal(value)) for name, value in values.items()))
