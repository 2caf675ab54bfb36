"""Rewrites that answer a large table's measures by asking for cheaper ones. None may change an answer.

A rewrite takes a measure and gives an asker for its value, or None if it does not apply. Every asker spends its
first round on probes, or on nothing, so that what follows still shares scans. Estimates and probes choose a
plan and never decide a result, and no rewrite brings a cell's value out of the database.
"""

from collections.abc import Sequence

from insitu.plan.rounds import Answer, Rounds, together, traced
from insitu.plan.tuning.duplicates import duplicates_by_suspects
from insitu.plan.tuning.few_values import once_per_value
from insitu.plan.tuning.orphans import anti_join
from insitu.plan.tuning.predicates import cheaper_tests
from insitu.plan.tuning.probe import Head, Probe
from insitu.rules import Measure, Rows

__all__ = ["Probe", "tune"]

LARGE = 100_000  # rows; on fewer, a rewrite costs about as much to plan as it saves
REWRITES = (duplicates_by_suspects, anti_join, once_per_value, cheaper_tests)


def tune(measures: Sequence[Measure]) -> Rounds[Sequence[Answer]]:
    heads = {rows: Head(rows) for rows in {measure.rows for measure in measures} if _worth_tuning(rows)}
    if not heads:
        return (yield measures)
    tuning = together([_tuned(measure, heads.get(measure.rows)) for measure in measures])
    try:
        asked = next(tuning)
        while True:
            asked = tuning.send((yield asked) if asked else [])
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]


def _worth_tuning(rows: Rows) -> bool:
    return rows.dialect.shortcuts is not None and not rows.by and (rows.relation.row_estimate or 0) >= LARGE


def _tuned(measure: Measure, head: Head | None) -> Rounds[Answer]:
    """The first rewrite that applies. If it fails, the measure is asked as it stands, so any error is its own."""
    asking = next(filter(None, (rewrite(measure, head) for rewrite in REWRITES)), None) if head else None
    if asking is None:
        yield []
    elif not (answer := (yield from traced(asking))).error:
        return answer
    (answer,) = yield [measure]
    return answer
