"""One test, the gate, shows that a row adds to none of many counts. Only the rest are given each count's own test.

The counts are added up side by side in one long number, so that the gate is tried once a row and still shares the scan.
"""

from collections.abc import Sequence
from typing import Any

from sqlglot import exp

from insitu.measures import Aggregate, Count, Measure, MeasureCoroutine
from insitu.plan.tuning.implied import columns_of, is_simple, none_of
from insitu.plan.tuning.predicates import cheaper
from insitu.plan.tuning.probe import TableProbe, instead
from insitu.sql import trees
from insitu.sql.trees import Expr

FEWEST_TESTS = 8
MOST_TESTS = 64  # behind one gate, since a row that it stops costs three times what its tests alone would
RARE = 500  # a test goes behind a gate if it would stop under one row in this many
DIGITS = 15  # for each count


def gates(measures: Sequence[Measure], head: TableProbe) -> MeasureCoroutine[dict[Measure, MeasureCoroutine[Any]]]:
    """An asker for each count that goes behind a gate."""
    if not head.optimizer.row_wise or not head.rows.relation.is_table:
        return {}
    tests = {own: own.test for own in measures if isinstance(own, Count) and own.test and is_simple(own.test, head)}
    distinct = sorted(dict.fromkeys(tests.values()), key=lambda test: [column.name for column in columns_of(test)])
    if len(distinct) < FEWEST_TESTS:
        return {}
    stopping = [trees.or_(test, *map(trees.is_null, columns_of(test))) for test in distinct]
    sampled, *stopped = yield [head.count_scattered(test) for test in [exp.true(), *stopping]]
    rare = [test for test, rows in zip(distinct, stopped, strict=True) if rows * RARE < sampled]
    places: dict[Expr, tuple[Aggregate, int]] = {}
    for start in range(0, len(rare) - FEWEST_TESTS + 1, MOST_TESTS):
        behind = rare[start : start + MOST_TESTS]
        stops = trees.not_(trees.is_true(cheaper(none_of(behind, head), head)[0]))
        counts = head.optimizer.side_by_side([cheaper(test, head)[0] for test in reversed(behind)], DIGITS, stops)
        total = Aggregate(head.rows, counts, reason="gate: one test clears a row of many checks")
        places |= {test: (total, place) for place, test in enumerate(behind)}
    return {measure: _share(*places[test]) for measure, test in tests.items() if test in places}


def _share(total: Aggregate, place: int) -> MeasureCoroutine[int]:
    counts = yield from instead(total)
    return int(int(counts or 0) // 10 ** (DIGITS * place) % 10**DIGITS)
