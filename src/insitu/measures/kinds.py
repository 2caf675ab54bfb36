"""What a check can ask of the database. The planner decides how, and what shares a scan.

A check is a generator: it yields some measures, is sent their values in the same order, and may ask again.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from insitu.bind.field import Field
from insitu.bind.rows import Rows
from insitu.sql.trees import Expr

MAX_SEGMENTS = 1_000


@dataclass(frozen=True, eq=False)
class Measure:
    rows: Rows
    reason: str = field(default="", kw_only=True)  # why it is needed, where its kind does not say


@dataclass(frozen=True, eq=False)
class Count(Measure):
    """How many rows pass a test."""

    test: Expr | None = None


@dataclass(frozen=True, eq=False)
class Aggregate(Measure):
    """The value of an aggregate expression."""

    expression: Expr
    holistic: bool = False  # it needs all values in one place, as a quantile does, so it would slow a shared scan


@dataclass(frozen=True, eq=False)
class Groups(Measure):
    """(groups, rows in them), over the groups whose size is outside `sizes`. NULL keys are equal."""

    keys: tuple[Field, ...]
    where: Expr | None
    sizes: tuple[int, int | None]
    examples_follow: bool = False  # so the keys of those groups may leave the database


@dataclass(frozen=True, eq=False)
class RawQuery(Measure):
    """The rows of a query, which must bound their number itself. It knows nothing of segments."""

    query: Expr
    consume: Callable[[Iterable[Any]], Any] | None = None  # is given any number of rows as they arrive, and answers


@dataclass(frozen=True, eq=False)
class FailingRowSample(Measure):
    """(the first `limit` rows that pass a test, the `tally` commonest values of `tallied` with their counts)."""

    test: Expr
    shown: tuple[Field, ...]
    order: tuple[Field, ...]
    limit: int
    tallied: tuple[Field, ...] = ()
    tally: int = 0


T = TypeVar("T")
MeasureCoroutine: TypeAlias = Generator[Sequence[Measure], Sequence[Any], T]
