"""Rewrites that answer a large table's measures by asking for cheaper ones. None may change an answer.

A rewrite takes a measure and gives an asker for its value, or None if it does not apply. Every asker spends its
first round on probes, or on nothing, so that what follows still shares scans. Estimates and probes choose a
plan and never decide a result, and no rewrite brings a cell's value out of the database unless the run
asked for failing rows.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from insitu.bind.rows import Rows
from insitu.measures import Measure, MeasureCoroutine
from insitu.plan.rounds import Answer, AnswerCoroutine, capture_errors, gather
from insitu.plan.tuning.duplicates import duplicates_by_suspects
from insitu.plan.tuning.few_values import dictionary_set, once_per_value
from insitu.plan.tuning.gate import gates
from insitu.plan.tuning.orphans import anti_join
from insitu.plan.tuning.predicates import cheaper_tests
from insitu.plan.tuning.probe import Probe, TableProbe
from insitu.plan.tuning.statistics import statistics_first

__all__ = ["Probe", "Tuner"]

# Each with the rows from which it saves more than it costs. The first that applies is used.
REWRITES = {
    duplicates_by_suspects: 100_000,
    anti_join: 100_000,
    statistics_first: 10_000,
    dictionary_set: 100_000,
    once_per_value: 1_000_000,
    cheaper_tests: 10_000,
}
GATE_ROWS = 1_000_000  # a gate serves many measures at once, and comes before those


class Tuner:
    """For one run, in which a round may use what an earlier one found."""

    def __init__(self) -> None:
        self._head = cache(TableProbe)

    def tune(self, measures: Sequence[Measure]) -> AnswerCoroutine[Sequence[Answer]]:
        large: dict[Rows, list[Measure]] = defaultdict(list)
        for measure in measures:
            if _size(measure) >= GATE_ROWS:
                large[measure.rows].append(measure)
        gated: dict[Measure, MeasureCoroutine[Any]] = {}
        for rows, own in large.items():
            gated |= (yield from capture_errors(gates(own, self._head(rows)))).value or {}
        askers = [gated.get(measure) or self._rewritten(measure) for measure in measures]
        if not any(askers):
            return (yield measures)
        tuning = gather(list(map(_or_plain, askers, measures)))
        try:
            asked = next(tuning)
            while True:
                asked = tuning.send((yield asked) if asked else [])
        except StopIteration as done:
            return done.value  # type: ignore[no-any-return]

    def _rewritten(self, measure: Measure) -> MeasureCoroutine[Any] | None:
        size = _size(measure)
        for rewrite, least in REWRITES.items():
            if size >= least and (asking := rewrite(measure, self._head(measure.rows))):
                return asking
        return None


def _size(measure: Measure) -> int:
    """The rows that it is likely to read, or 0 if it cannot be tuned."""
    rows = measure.rows
    return 0 if rows.dialect.optimizer is None or rows.by else rows.relation.row_estimate or 0


def _or_plain(asking: MeasureCoroutine[Any] | None, measure: Measure) -> AnswerCoroutine[Answer]:
    """If a rewrite fails, the measure is asked as it stands, so any error is its own."""
    if asking is None:
        yield []
    elif not (answer := (yield from capture_errors(asking))).error:
        return answer
    (answer,) = yield [measure]
    return answer
