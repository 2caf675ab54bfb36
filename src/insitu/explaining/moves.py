"""Explains a failed `change`: which segments account for the move of a count, a sum, a mean or a rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from insitu.bind.field import Field
from insitu.checks.scope import Scope
from insitu.execute import Session
from insitu.execute.one_partition import partition_sizes
from insitu.explaining.dimensions import Term, candidate_columns, format_value
from insitu.explaining.rows import FailingRows
from insitu.explaining.sample import count_exactly, descriptions, draw_sample, nothing_to_show, rounded_variants
from insitu.explaining.search import MIN_SHARE, Coded, Search
from insitu.model import Result, Status
from insitu.model.explanation import Explanation, Finding
from insitu.partitions.partitioning import Partitioning
from insitu.partitions.timeline import Timeline
from insitu.plan import Bound, segments
from insitu.sql import trees
from insitu.sql.trees import Expr

ADDITIVE = ("row_count", "sum")
_EARLIER = 7  # partitions
_WEEKS = 4  # where the earlier partitions are those of the same weekday
_MOST_SEGMENTS = 10
_MIN_ODDS_RATIO = 1.25


@dataclass(frozen=True)
class Periods:
    """The latest partition, and some before it."""

    latest: Expr
    earlier: Expr
    earlier_count: int
    rows: tuple[int, int]

    def in_latest(self, scope: Scope) -> Scope:
        return scope.replace(rows=scope.rows.narrowed(self.latest))

    def in_both(self, scope: Scope) -> Scope:
        return scope.replace(rows=scope.rows.narrowed(trees.or_(self.latest, self.earlier)))


def latest_periods(
    session: Session, bound: Bound, partition_by: Sequence[str], up_to: str | None, unfinished: int
) -> Periods | None:
    """The partition that `change` judged, and some of those that its expected value came from."""
    partitioning = Partitioning.of(bound.scope, partition_by)
    timeline = Timeline.of(partitioning, partition_sizes(session, partitioning), bound.scope.now, up_to)
    keys = list(timeline.sizes)[: -unfinished or None]
    if len(keys) < 2:
        return None
    *before, last = keys
    by_weekday = (change := bound.written.change) and (change.auto or change.same_weekday)
    before = (timeline.at_this_time_of_week(last)[-_WEEKS:] if by_weekday else []) or before[-_EARLIER:]
    latest, earlier = timeline.partitioning.test([last]), timeline.partitioning.test(before)
    return Periods(latest, earlier, len(before), (timeline.sizes[last], sum(timeline.sizes[key] for key in before)))


def by_declared_segments(scope: Scope, result: Result, vanished: Sequence[Finding] = ()) -> Explanation:
    """Each segment has a baseline of its own, so nothing need be read."""

    def weight(part: Result) -> float:
        moved = abs(judged_number(part) - part.metrics["baseline"]) if "baseline" in part.metrics else 0
        return moved if result.kind in ADDITIVE else moved * _row_count(part)

    failing = sorted((part for part in result.segments if part.status is Status.FAILED), key=weight, reverse=True)
    total, findings = sum(map(weight, result.segments)), list(vanished)
    for part in failing[:_MOST_SEGMENTS]:
        share = f" ({weight(part) / total:.0%} of the move)" if weight(part) else ""
        key, detail = tuple((part.segment or {}).values()), "; ".join(part.diagnostics) + share
        findings.append(_of_segment(scope, key, rows=_row_count(part), failing=part.unexpected_count, detail=detail))
    moved = [f"{len(failing):,} of {len(result.segments):,} segments moved"] if failing else []
    return Explanation("; ".join([*moved, *result.diagnostics]), tuple(findings))


def vanished_segments(session: Session, scope: Scope, periods: Periods) -> list[Finding]:
    """The largest of those that the earlier partitions have and the latest lacks. History keeps no names."""
    by, in_latest = [field.value for field in scope.segments], scope.dialect.count_if(periods.latest)
    query = scope.select(
        [*by, trees.count_rows()],
        where=trees.or_(periods.latest, periods.earlier),
        group=by,
        having=trees.compare(trees.call("COALESCE", in_latest, trees.number(0)), "=", trees.number(0)),
        order=[trees.descending(trees.count_rows())],
        limit=_MOST_SEGMENTS,
    )
    found = session.run(scope.dialect.sql(query), f"the segments that {scope.relation.label} no longer has")
    latest, before = periods.in_latest(scope), f"{periods.earlier_count} earlier partitions"
    return [_of_segment(latest, key, rows=0, detail=f"no rows, against {n:,} in {before}") for *key, n in found]


def _of_segment(scope: Scope, key: Sequence[Any], **counts: Any) -> Finding:
    pairs = zip(scope.segments, key, strict=True)
    words = (
        f"{field.name} is null" if cell is None else f"{field.name} = {format_value(cell)}" for field, cell in pairs
    )
    where = trees.and_(scope.rows.where, scope.where, segments.in_segment(scope, tuple(key)))
    return Finding(description=" and ".join(words), where=scope.dialect.sql(where), **counts)


def by_found_segments(
    session: Session, scope: Scope, result: Result, periods: Periods, amount: Expr | None
) -> Explanation:
    """Finds the values whose share of the rows, or of the `amount`, is not what it was in the earlier partitions."""
    now, expected = judged_number(result), result.metrics["baseline"]
    if result.kind in ADDITIVE and amount is not None:
        totals = abs(now), abs(expected) * periods.earlier_count
    else:
        totals = periods.rows if amount is None else (abs(now) * periods.rows[0], abs(expected) * periods.rows[1])
    larger, sizes = (periods.latest, totals) if now > expected else (periods.earlier, totals[::-1])
    weight = amount and trees.call("ABS", amount)
    dimensions, in_larger = draw_sample(
        session, periods.in_both(scope), _candidates_without_dates(scope), larger, sizes, weight
    )
    # A column with no value in both periods, such as a batch's number, is only the partition by another name.
    dimensions = [
        each for each in dimensions if np.intersect1d(each.coded.codes[in_larger], each.coded.codes[~in_larger]).size
    ]
    moved = descriptions(
        dimensions, lambda coded: Search([*map(Coded.by_value_only, coded)], in_larger, _MIN_ODDS_RATIO)
    )
    found = [next(rounded_variants(each, dimensions)) for each in moved]
    return _explain_move(session, scope, result, periods, amount, found)


def of_a_rate(session: Session, subject: FailingRows, result: Result, periods: Periods) -> Explanation:
    """For a rise, finds where the latest partition's rows fail, and keeps the places where that is new."""
    scope, rows = subject.scope, periods.rows[0]
    amount = trees.case(subject.judged, trees.case(subject.fails, trees.number(1), trees.number(0)))
    if judged_number(result) < result.metrics["baseline"]:
        return by_found_segments(session, scope, result, periods, amount)
    failing = judged_number(result) * rows
    judged = periods.in_latest(scope).replace(where=trees.both(scope.where, subject.judged))
    dimensions, fails = draw_sample(
        session, judged, _candidates_without_dates(scope), subject.fails, (failing, rows - failing)
    )
    risen = descriptions(dimensions, lambda coded: Search(coded, fails))
    found = [next(rounded_variants(each, dimensions)) for each in risen]
    return _explain_move(session, scope, result, periods, amount, found)


def _candidates_without_dates(scope: Scope) -> list[Field]:
    return [field for field in candidate_columns(scope) if not field.kind.is_moment]


def _explain_move(
    session: Session,
    scope: Scope,
    result: Result,
    periods: Periods,
    amount: Expr | None,
    found: Sequence[Sequence[Term]],
) -> Explanation:
    summary = "; ".join(result.diagnostics)
    described = [terms for terms in found if not any(term.withheld for term in terms)]
    if findings := described and _count_findings(session, periods.in_both(scope), result, periods, amount, described):
        return Explanation(summary, findings)
    return Explanation(f"{summary}; the move is {nothing_to_show(term for terms in found for term in terms)}")


def _count_findings(
    session: Session,
    scope: Scope,
    result: Result,
    periods: Periods,
    amount: Expr | None,
    described: Sequence[Sequence[Term]],
) -> tuple[Finding, ...]:
    """Those that account for a share of the move, largest first."""

    def measures(test: Expr) -> list[Expr]:
        """The rows, those that have an amount, and its sum."""
        amounts = trees.case(test, amount or trees.number(1))
        return [scope.dialect.count_if(test), trees.call("COUNT", amounts), trees.call("SUM", amounts)]

    tests = [trees.and_(*(term.test for term in terms)) for terms in described]
    parts = [trees.and_(test, period) for test in (None, *tests) for period in (periods.latest, periods.earlier)]
    counts = count_exactly(session, scope, [each for part in parts for each in measures(part)])
    (_, all_filled, _, _, _, all_before), *found = (counts[n : n + 6] for n in range(0, len(counts), 6))
    expected, findings = result.metrics["baseline"], list[tuple[float, Finding]]()
    for terms, test, (rows, filled, total, _, filled_before, before) in zip(described, tests, found, strict=True):
        if result.kind in ADDITIVE:
            usual = expected * before / (all_before or 1)
            share = (total - usual) / (judged_number(result) - expected)
            detail = f"{result.kind} is {total:,.0f}, against {usual:,.0f} expected"
        else:
            usual = before / filled_before if filled_before else expected
            # Its own level may have moved, or its weight in the whole.
            moved = total - filled * expected - (usual - expected) * filled_before * periods.rows[0] / periods.rows[1]
            share = moved / (all_filled or 1) / (judged_number(result) - expected)
            name = "mean" if result.kind == "mean" else "the rate"
            detail = f"{name} is {total / (filled or 1):,.5g} in {rows:,.0f} rows, against {usual:,.5g} before"
        finding = Finding(
            description=" and ".join(term.words for term in terms),
            where=scope.dialect.sql(trees.and_(scope.rows.where, scope.where, periods.latest, test)),
            rows=int(rows),
            failing=None if result.kind in (*ADDITIVE, "mean") else int(total),
            detail=f"{detail} ({share:.0%} of the move)",
        )
        findings.append((share, finding))
    findings.sort(key=lambda pair: -pair[0])
    return tuple(finding for share, finding in findings if share >= MIN_SHARE)


def judged_number(result: Result) -> float:
    """The number that `change` judged."""
    latest = (number for name, number in result.metrics.items() if name.startswith("latest_"))
    usual = result.observed_value if result.element_count is None else result.n_failed / (result.n_evaluated or 1)
    return float(next(latest, usual or 0))


def _row_count(result: Result) -> int:
    return int(result.element_count or result.metrics.get("row_count") or 0)
