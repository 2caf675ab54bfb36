"""All that one run is asked to do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from threading import Event
from typing import Any, Protocol
from uuid import uuid4

from insitu.checks.scope import Scope
from insitu.model import Condition, ResultFormat, RunRecord, Suite
from insitu.plan import Bound


class HistoryHook(Protocol):
    """A history of runs, as far as one run needs it."""

    def review(self, request: "Request", record: RunRecord, table: Scope, checks: Sequence[Bound]) -> RunRecord: ...

    def keep(self, request: "Request", record: RunRecord, checks: Sequence[Bound]) -> tuple[str, ...]: ...


@dataclass(frozen=True, kw_only=True)
class Request:
    suite: Suite
    target: Any = field(repr=False)  # a URL holds a password
    sources: Mapping[str, Any] = field(default_factory=dict, repr=False)
    table: Any = None
    key: tuple[str, ...] = ()
    where: tuple["Condition", ...] = ()  # the suite's and the run's
    parameters: Mapping[str, Any] = field(default_factory=dict)
    result_format: ResultFormat = field(default_factory=ResultFormat)
    skip: frozenset[str] = frozenset()
    skip_is_shared: bool = False  # with other suites, so it may name their checks
    timeout: float | None = None
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    run_id: str = field(default_factory=lambda: str(uuid4()))
    history: HistoryHook | None = None
    cancel: Event | None = None  # setting it, from any thread, cancels the run
    progress: Callable[[str], object] | None = None  # told the reason for each statement as it starts

    def table_meant(self, targets_own: str | None = None) -> Any:
        """The one given for the run; else the target, where that is itself a table; else the suite's, or None."""
        return next((table for table in (self.table, targets_own, self.suite.table) if table is not None), None)
