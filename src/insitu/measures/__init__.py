"""What a check can ask of the database."""

from insitu.measures.kinds import (
    MAX_SEGMENTS,
    Aggregate,
    Count,
    FailingRowSample,
    Groups,
    Measure,
    MeasureCoroutine,
    RawQuery,
)

__all__ = [
    "MAX_SEGMENTS",
    "Aggregate",
    "Count",
    "FailingRowSample",
    "Groups",
    "Measure",
    "MeasureCoroutine",
    "RawQuery",
]
