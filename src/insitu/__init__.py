"""Validate warehouse tables where they lie."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from insitu.actions import (
    Email,
    OpenTelemetry,
    Slack,
    StopPipeline,
    Teams,
    Webhook,
    get_action_metadata,
    get_validation_summary,
)
from insitu.api import (
    Checkpoint,
    Project,
    Publication,
    Run,
    checkpoint,
    load_project,
    load_run,
    load_suite,
    publish,
    replay,
    validate,
)
from insitu.api.draft import Draft, draft, draft_schema
from insitu.api.frames import query_files, rows_at
from insitu.api.history import History
from insitu.checks.definition import CATALOGUE
from insitu.formats.python import builder, col, each, expect, python_name
from insitu.model import (
    Actions,
    Check,
    DatabaseError,
    InsituError,
    Parameter,
    Result,
    Severity,
    Status,
    Suite,
    SuiteError,
    Thresholds,
    did_you_mean,
)

if TYPE_CHECKING:
    from insitu.formats.catalogue import *  # noqa: F403

__all__ = [
    "Actions",
    "Check",
    "Checkpoint",
    "DatabaseError",
    "Draft",
    "Email",
    "History",
    "InsituError",
    "OpenTelemetry",
    "Parameter",
    "Project",
    "Publication",
    "Result",
    "Run",
    "Severity",
    "Slack",
    "Status",
    "StopPipeline",
    "Suite",
    "SuiteError",
    "Teams",
    "Thresholds",
    "Webhook",
    "checkpoint",
    "col",
    "draft",
    "draft_schema",
    "each",
    "expect",
    "get_action_metadata",
    "get_validation_summary",
    "load_project",
    "load_run",
    "load_suite",
    "publish",
    "query_files",
    "replay",
    "rows_at",
    "validate",
]


def __getattr__(name: str) -> Callable[..., Check]:
    """Every check of the catalogue is also a function: `insitu.row_count(min=1)`."""
    if (kind := name.removesuffix("_")) in CATALOGUE:
        return builder(kind)
    raise AttributeError(f"insitu has no {name!r}{did_you_mean(name, __dir__())}")


def __dir__() -> list[str]:
    return [*__all__, *map(python_name, CATALOGUE)]
