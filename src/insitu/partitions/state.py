"""What one run stores for the next: each partition's signal, and each measure's value in each partition.

It is written and replaced whole, so it is always consistent with itself. It holds numbers, dates and digests.
"""

import json
import zlib
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from insitu.partitions.partitioning import Values

_TAGGED_TYPES: dict[str, Any] = {"datetime": datetime, "date": date, "decimal": Decimal}


class Partition(NamedTuple):
    rows: int
    signal: str | None  # equal signals mean equal rows; None where the engine has no signal
    times: Values  # by which it is put in order, and settled


class Total(NamedTuple):
    """A grouping's value for the table without some of its partitions."""

    without: list[str]
    value: tuple[int, int]


@dataclass
class State:
    layout: str  # a digest of all that the rest assumes: the release, the columns and their types, and the partitioning
    checked_at: datetime
    table_signal: str | None = None  # where one signal speaks for all partitions
    partitions: dict[str, Partition] = field(default_factory=dict)  # by a digest of their values
    trusted: list[str] = field(default_factory=list)  # the partitions that were not looked at
    values: dict[str, list[Any]] = field(default_factory=dict)  # by a measure's key, in the order of `partitions`
    totals: dict[str, list[Total]] = field(default_factory=dict)  # by a grouping's key; the first is of the whole table

    def to_bytes(self) -> bytes:
        return zlib.compress(json.dumps(vars(self), default=_to_tagged_json, separators=(",", ":")).encode(), 1)

    @classmethod
    def from_bytes(cls, stored: bytes | None, layout: str) -> "State | None":
        """None if there is none, it is damaged, or it was written for another layout."""
        try:
            state = cls(**json.loads(zlib.decompress(stored or b""), object_hook=_from_tagged_json))
            for name, (rows, signal, times) in state.partitions.items():
                state.partitions[name] = Partition(rows, signal, {int(n): value for n, value in times.items()})
        except (zlib.error, ValueError, TypeError):
            return None
        if state.layout != layout:
            return None
        for key, totals in state.totals.items():
            state.totals[key] = [Total(without, (groups, rows)) for without, (groups, rows) in totals]
        return state


def _to_tagged_json(value: Any) -> dict[str, str]:
    return {next(tag for tag, python_type in _TAGGED_TYPES.items() if isinstance(value, python_type)): str(value)}


def _from_tagged_json(found: dict[str, Any]) -> Any:
    tag = next(iter(found), None)
    if tag not in _TAGGED_TYPES:
        return found
    return Decimal(found[tag]) if tag == "decimal" else _TAGGED_TYPES[tag].fromisoformat(found[tag])
