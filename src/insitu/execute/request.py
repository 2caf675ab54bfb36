"""All that one run is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from insitu.checks.scope import Scope
from insitu.model import RunRecord, Suite
from insitu.model.options import RunOptions
from insitu.plan import Bound


class HistoryHook(Protocol):
    """A history of runs, as far as one run needs it."""

    def review(
        self, session: Any, request: "Request", record: RunRecord, table: Scope, checks: Sequence[Bound]
    ) -> RunRecord: ...

    def keep(self, request: "Request", record: RunRecord, checks: Sequence[Bound]) -> tuple[str, ...]: ...


@dataclass(frozen=True, kw_only=True)
class Request(RunOptions):
    """The run's options, merged with the suite's."""

    suite: Suite
    target: Any = field(repr=False)  # a URL holds a password
    history: HistoryHook | None = None
    skip_is_shared: bool = False  # with other suites, so it may name their checks

    def table_meant(self, targets_own: str | None = None) -> Any:
        """The one given for the run; else the target, where that is itself a table; else the suite's, or None."""
        return next((table for table in (self.table, targets_own, self.suite.table) if table is not None), None)
