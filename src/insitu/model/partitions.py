"""What a run over a partitioned table measured, and what it reused."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class PartitionCounts:
    measured: int
    measured_rows: int
    reused: int = 0
    reused_rows: int = 0
    trusted: int = 0  # of those reused, the settled ones that were not looked at
    changed: tuple[str, ...] = ()  # those that a full run found to differ from what was stored
