"""The catalogue. Importing a module here adds its checks."""

from insitu.checks import (
    comparisons,
    distinct,
    distribution,
    divergence,
    keys,
    logic,
    metrics,
    missing,
    multicolumn,
    order,
    queries,
    relations,
    schema,
    text,
)
from insitu.checks.build import make_check

__all__ = [
    "comparisons",
    "distinct",
    "distribution",
    "divergence",
    "keys",
    "logic",
    "make_check",
    "metrics",
    "missing",
    "multicolumn",
    "order",
    "queries",
    "relations",
    "schema",
    "text",
]
