"""Rewrites that answer a large table's measures by asking for cheaper ones. None may change an answer.

Estimates and probes choose a plan and never decide a result. No rewrite brings a cell's value out of the database
unless the run asked for failing rows.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from sqlglot import exp

from insitu.bind.rows import Rows
from insitu.measures import Aggregate, Measure
from insitu.plan.rounds import Answer, AnswerCoroutine, capture_errors, gather
from insitu.plan.tuning.duplicates import unique_key
from insitu.plan.tuning.orphans import anti_join
from insitu.plan.tuning.predicates import faster_tests
from insitu.plan.tuning.rewrite import LargeTable, Rewrite
from insitu.plan.tuning.statistics import statistics_first

__all__ = ["Probe", "Tuner"]

REWRITES = [unique_key, anti_join, statistics_first, faster_tests]  # the first that applies is used


@dataclass(frozen=True, eq=False)
class Probe(Aggregate):
    """An aggregate of a table's first rows. It is so cheap that even a preview of the plan may ask it."""


class Tuner:
    """For one run, in which a round may use what an earlier one found."""

    def __init__(self) -> None:
        self._table = cache(LargeTable)

    def tune(self, measures: Sequence[Measure]) -> AnswerCoroutine[Sequence[Answer]]:
        """All probes are asked first, so that the measures that follow still share their scans."""
        rewrites = {measure: rewrite for measure in measures if (rewrite := self._choose_rewrite(measure))}
        if not rewrites:
            return (yield measures)
        probes = self._probes_by_table(rewrites)
        asked = [probe for some in probes.values() for probe in some]
        answers = dict(zip(asked, (yield asked) if asked else [], strict=True))
        probed = {measure: [answers[probe] for probe in some] for measure, some in probes.items()}
        return (yield from gather([_answer_with_rewrite(m, rewrites.get(m), probed.get(m, [])) for m in measures]))

    def _choose_rewrite(self, measure: Measure) -> Rewrite | None:
        if (optimizer := measure.rows.dialect.optimizer) is None:
            return None
        table = self._table(measure.rows.relation, optimizer)
        with suppress(RecursionError):  # the plain measure will say that it is nested too deeply
            for rewrite_of in REWRITES:
                if rewrite := rewrite_of(measure, table):
                    return rewrite
        return None

    def _probes_by_table(self, rewrites: dict[Measure, Rewrite]) -> dict[Measure, list[Probe]]:
        """Those of one table share a statement, which names only the columns that they need."""
        by_table: dict[LargeTable, list[Measure]] = defaultdict(list)
        for measure in rewrites:
            by_table[self._table(measure.rows.relation, measure.rows.dialect.optimizer)].append(measure)
        probes, reason = {}, "probe: chooses how to run the checks"
        for table, measures in by_table.items():
            aggregates = [aggregate for measure in measures for aggregate in rewrites[measure].probes]
            columns = {column.name: column for aggregate in aggregates for column in aggregate.find_all(exp.Column)}
            label = f"the first {table.probed_rows:,} rows of {table.relation.label}"
            source = table.first_rows(list(columns.values()))
            relation = replace(table.relation, label=label, source=source, row_estimate=table.probed_rows)
            rows = Rows(relation, measures[0].rows.dialect, database=measures[0].rows.database)
            for measure in measures:
                probes[measure] = [Probe(rows, aggregate, reason=reason) for aggregate in rewrites[measure].probes]
        return probes


def _answer_with_rewrite(
    measure: Measure, rewrite: Rewrite | None, probed: Sequence[Answer]
) -> AnswerCoroutine[Answer]:
    """If a rewrite fails, the measure is asked as it stands, so that any error is that of the check itself."""
    if rewrite is None:
        return (yield [measure])[0]
    attempts = list(probed)
    if not any(answer.error for answer in probed):
        attempts.append((yield from capture_errors(rewrite.value([answer.value or 0 for answer in probed]))))
    if any(answer.error for answer in attempts):
        attempts += yield [measure]
    statements = dict.fromkeys(number for answer in attempts for number in answer.statements)
    return replace(attempts[-1], statements=tuple(statements))
