"""A run beside the runs before it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


class ChangeKind(StrEnum):
    """How a check or a column differs from the run before, most pressing first."""

    NEWLY_FAILING = "newly failing"
    WORSE = "got worse"
    NOT_EVALUATED = "not evaluated"
    COLUMN_REMOVED = "column removed"
    COLUMN_RETYPED = "column retyped"
    COLUMN_ADDED = "column added"
    FIXED = "fixed"
    CHANGED = "changed"
    EDITED = "edited"
    ADDED = "added"
    REMOVED = "removed"


NEWS = frozenset({ChangeKind.NEWLY_FAILING, ChangeKind.WORSE, ChangeKind.NOT_EVALUATED, ChangeKind.FIXED})


@dataclass(frozen=True)
class CheckSnapshot:
    """What history keeps of one check in one run."""

    when: str  # the date of the run's slice, or else its time
    status: str
    severity: str
    metric: str | None = None  # the check's main one
    value: float | None = None  # None where the check had no answer, or its number may not be kept
    at: datetime | None = None  # the start of the run's slice, or else the run's `now`
    expected: float | None = None  # by its `change`, as are the two ends of the range
    low: float | None = None
    high: float | None = None
    muted: bool = False


@dataclass(frozen=True)
class Difference:
    shift: ChangeKind
    name: str  # of the check or the column
    before: CheckSnapshot | str | None = None  # a column's is its type
    after: CheckSnapshot | str | None = None


@dataclass(frozen=True)
class Past:
    series: str  # what the runs that are compared have in common
    slice: str = ""  # the dates that this run was limited to, which sort in order of time
    previous_id: str | None = None  # None for the first run of a series
    previous_when: str | None = None
    differences: tuple[Difference, ...] = ()
    trends: Mapping[str, tuple[CheckSnapshot, ...]] = field(default_factory=dict)  # by check, ending with this run
    news: Mapping[str, ChangeKind] = field(default_factory=dict)  # by check: what its owner has not heard yet
    was_down: bool = False  # the attempt before this run could not finish


def when(dates: str, as_of: datetime) -> str:
    """What a run is known by: its slice, without the parts that its filter left unsaid, or else its time."""
    if numbers := re.findall(r"#0*(\d+)", dates):
        return "number " + "-".join(numbers)
    return dates.replace("????-??-", "day ").replace("????-", "") or f"{as_of:%Y-%m-%d %H:%M}"
