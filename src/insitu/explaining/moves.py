"""Explains a failed `change`: which segments account for the move of a count, a sum or a mean."""

from dataclasses import dataclass

import numpy as np

from insitu.checks.scope import Scope
from insitu.execute import Session
from insitu.explaining.dimensions import candidates
from insitu.explaining.sample import count_exactly, draw, variants
from insitu.explaining.search import MIN_SHARE, Search
from insitu.model import Result, Status
from insitu.model.explanation import Explanation, Finding
from insitu.partitions.partitioning import Partitioning
from insitu.plan import segments
from insitu.sql import trees
from insitu.sql.trees import Expr

ADDITIVE = ("row_count", "sum")
_EARLIER = 7  # partitions
_MOST_SEGMENTS = 10
_MIN_ODDS_RATIO = 1.25


@dataclass(frozen=True)
class Periods:
    """The latest partition, and some before it."""

    latest: Expr
    earlier: Expr
    earlier_count: int
    rows: tuple[int, int]


def latest_periods(session: Session, scope: Scope, partitioning: Partitioning, up_to: str | None) -> Periods | None:
    known = trees.and_(*(trees.not_(field.is_null) for field in partitioning.fields))
    if up_to is not None:
        pairs = list(zip(partitioning.fields, partitioning.parse(up_to), strict=True))
        equal = [field.compare("=", value) for field, value in pairs]
        before = (trees.and_(*equal[:n], field.compare("<", value)) for n, (field, value) in enumerate(pairs))
        known = trees.and_(known, trees.or_(trees.and_(*equal), *before))
    order = [trees.descending(value) for value in partitioning.by]
    query = scope.select(
        [*partitioning.by, trees.count_rows()], where=known, group=partitioning.by, order=order, limit=1 + _EARLIER
    )
    found = session.run(scope.dialect.sql(query), f"the latest partitions of {scope.relation.label}")
    if len(found) < 2:
        return None
    latest, earlier = (partitioning.test(dict(enumerate(row[:-1])) for row in rows) for rows in (found[:1], found[1:]))
    return Periods(latest, earlier, len(found) - 1, (found[0][-1], sum(row[-1] for row in found[1:])))


def by_declared_segments(scope: Scope, result: Result) -> Explanation:
    """Each segment has a baseline of its own, so nothing need be read."""

    def weight(part: Result) -> float:
        moved = abs(float(_seen(part) - part.metrics["baseline"])) if "baseline" in part.metrics else 0
        return moved if result.kind in ADDITIVE else moved * _rows(part)

    failing = sorted((part for part in result.segments if part.status is Status.FAILED), key=weight, reverse=True)
    total = sum(map(weight, result.segments))
    findings = tuple(
        Finding(
            description=" and ".join(
                f"{name} is null" if cell is None else f"{name} = {cell!r}"
                for name, cell in (part.segment or {}).items()
            ),
            where=scope.dialect.sql(
                trees.and_(
                    scope.rows.where, scope.where, segments.in_segment(scope, tuple((part.segment or {}).values()))
                )
            ),
            rows=_rows(part),
            failing=part.unexpected_count,
            detail="; ".join(part.diagnostics) + (f" ({weight(part) / total:.0%} of the move)" if total else ""),
        )
        for part in failing[:_MOST_SEGMENTS]
    )
    return Explanation(
        "; ".join([f"{len(failing):,} of {len(result.segments):,} segments moved", *result.diagnostics]), findings
    )


def by_found_segments(session: Session, scope: Scope, result: Result, periods: Periods) -> Explanation:
    """Finds the values whose share of the rows, or of the sum, is not what it was in the earlier partitions."""
    seen, expected = float(_seen(result)), result.metrics["baseline"]
    if seen == expected:  # it failed for another reason, such as being late
        return Explanation("; ".join(result.diagnostics))
    amount = next((field.value for field in scope.fields.values()), None)
    scope = scope.replace(rows=scope.rows.narrowed(trees.or_(periods.latest, periods.earlier)))
    totals: tuple[float, float] = periods.rows
    if amount is not None:
        per_row = (
            (seen / totals[0], expected * periods.earlier_count / totals[1])
            if result.kind == "sum"
            else (seen, expected)
        )
        totals = abs(per_row[0]) * totals[0], abs(per_row[1]) * totals[1]
    larger, sizes = (periods.latest, totals) if seen > expected else (periods.earlier, totals[::-1])
    fields = [field for field in candidates(scope) if not field.kind.is_moment]
    dimensions, in_larger = draw(session, scope, fields, larger, sizes, amount and trees.call("ABS", amount))
    # A column with no value in both periods, such as a batch's number, is only the partition by another name.
    dimensions = [
        each for each in dimensions if np.intersect1d(each.coded.codes[in_larger], each.coded.codes[~in_larger]).size
    ]
    search = Search([each.coded.by_value_only() for each in dimensions], in_larger, _MIN_ODDS_RATIO)
    described = [next(variants(each, dimensions)) for each in search.findings()]
    described = [terms for terms in described if not any(term.withheld for term in terms)]
    summary = "; ".join(result.diagnostics)
    if not described:
        return Explanation(f"{summary}; the move is spread evenly, and no value of another column stands out")

    def measures(test: Expr) -> list[Expr]:
        rows = scope.dialect.count_if(test)
        return [rows, rows if amount is None else trees.call("SUM", trees.case(test, amount))]

    tests = [trees.and_(*(term.test for term in terms)) for terms in described]
    parts = [
        periods.earlier,
        *(trees.and_(test, period) for test in tests for period in (periods.latest, periods.earlier)),
    ]
    _, all_before, *found = count_exactly(session, scope, [each for part in parts for each in measures(part)])
    findings: list[tuple[float, Finding]] = []  # each with its share of the move
    for n, (terms, test) in enumerate(zip(described, tests, strict=True)):
        rows, now, rows_before, before = found[4 * n : 4 * n + 4]
        if result.kind in ADDITIVE:
            usual = expected * before / (all_before or 1)
            share = (now - usual) / (seen - expected)
            detail = f"{result.kind} is {now:,.0f}, against {usual:,.0f} expected ({share:.0%} of the move)"
        else:
            mean, usual = now / (rows or 1), before / (rows_before or 1)
            share = (now - rows * expected) / periods.rows[0] / (seen - expected)
            detail = f"mean is {mean:,.5g} in {rows:,.0f} rows, against {usual:,.5g} before"
        where = scope.dialect.sql(trees.and_(scope.rows.where, scope.where, periods.latest, test))
        description = " and ".join(term.words for term in terms)
        findings.append((share, Finding(description=description, where=where, rows=int(rows), detail=detail)))
    findings.sort(key=lambda pair: -pair[0])
    return Explanation(summary, tuple(finding for share, finding in findings if share >= MIN_SHARE))


def _seen(result: Result) -> float:
    """The number that `change` judged."""
    latest = (number for name, number in result.metrics.items() if name.startswith("latest_"))
    usual = result.observed_value if result.element_count is None else result.n_failed / (result.n_evaluated or 1)
    return float(next(latest, usual or 0))


def _rows(result: Result) -> int:
    return int(result.element_count or result.metrics.get("row_count") or 0)
