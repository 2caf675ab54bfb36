"""All that one run is asked to do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from insitu.model import Condition, ResultFormat, Suite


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
    timeout: float | None = None
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    run_id: str = field(default_factory=lambda: str(uuid4()))
    progress: Callable[[str], object] | None = None  # told the reason for each statement as it starts
