"""What a check can ask of the database."""

from insitu.measures.kinds import (
    MAX_SEGMENTS,
    Aggregate,
    Count,
    Extreme,
    FailingRowSample,
    Groups,
    Measure,
    MeasureCoroutine,
    RawQuery,
    Sum,
)

__all__ = [
    "MAX_SEGMENTS",
    "Aggregate",
    "Count",
    "Extreme",
    "FailingRowSample",
    "Groups",
    "Measure",
    "MeasureCoroutine",
    "RawQuery",
    "Sum",
]
