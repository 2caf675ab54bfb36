"""Explains a set of failing rows, in two scans."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from sqlglot import exp

from insitu.checks.scope import Scope
from insitu.execute import Session
from insitu.explaining.dimensions import Term, candidates
from insitu.explaining.sample import count_exactly, draw, variants
from insitu.explaining.search import MARGIN, MIN_FAILING, Search, gain, stands_out
from insitu.model.explanation import Explanation, Finding
from insitu.sql import trees
from insitu.sql.trees import Expr

_NEARBY = 8  # sampled values on each side of a threshold, among which a rounder one is tried


@dataclass(frozen=True)
class FailingRows:
    scope: Scope
    fails: Expr
    judged: Expr | None  # leaves out the rows that the check skips, which neither fail nor pass
    failing: int  # as the run counted them; these two only size the sample
    rows: int


def explain_rows(session: Session, subject: FailingRows, what: str = "failed") -> Explanation:
    summary = f"{subject.failing:,} {'row' if subject.failing == 1 else 'rows'} {what}"
    if subject.failing < MIN_FAILING:
        return Explanation(f"{summary}, too few to show a pattern")
    if subject.failing == subject.rows:
        return Explanation(f"{summary}, which is every row")
    scope, sizes = subject.scope, (subject.failing, subject.rows - subject.failing)
    judged = scope.replace(where=trees.both(scope.where, subject.judged))
    dimensions, fails = draw(session, judged, candidates(scope), subject.fails, sizes)
    found = Search([each.coded for each in dimensions], fails).findings()
    described = [list(variants(each, dimensions, nearby=0 if n else _NEARBY)) for n, each in enumerate(found)]
    findings = tuple(_count(session, subject, described, what)) if described else ()
    even = "; they are spread evenly, and no value or range of the other columns stands out"
    return Explanation(summary if findings else summary + even, findings)


def _count(
    session: Session, subject: FailingRows, described: list[list[tuple[Term, ...]]], what: str
) -> Iterator[Finding]:
    """Counts each variant in the whole table, and keeps the best of each description if it still stands out."""
    scope, dialect = subject.scope, subject.scope.dialect
    tests = [trees.and_(*(term.test for term in terms)) for terms in chain.from_iterable(described)]
    counts = [dialect.count_if(each) for test in tests for each in (test, trees.and_(test, subject.fails))]
    totals = [trees.count_rows(), dialect.count_if(subject.fails)]
    all_rows, all_failing, *found = map(int, count_exactly(session, scope, [*totals, *counts]))
    pairs = iter(zip(found[::2], found[1::2], strict=True))

    def fit(rows: int, failing: int) -> Any:
        return gain(failing, rows - failing, all_failing, all_rows - all_failing)

    for alternatives in described:
        counted = [(terms, *next(pairs)) for terms in alternatives]
        best = max(fit(rows, failing) for _, rows, failing in counted)
        terms, rows, failing = next(each for each in reversed(counted) if fit(*each[1:]) >= best - MARGIN / 2)
        withheld = any(term.withheld for term in terms)
        if stands_out(failing, rows - failing, all_failing, all_rows - all_failing) and (
            not withheld or 2 * failing > all_failing
        ):
            shown = trees.and_(scope.rows.where, scope.where, *(_without_value(term, subject) for term in terms))
            verb = what.replace("failed", "fail")
            detail = f"{failing:,} of {rows:,} rows {verb} ({_percent(failing, all_failing)} of the failures)"
            yield Finding(
                description=" and ".join(term.words for term in terms),
                where=dialect.sql(shown),
                rows=rows,
                failing=failing,
                detail=f"{detail}; elsewhere {_percent(all_failing - failing, all_rows - rows)}",
            )


def _without_value(term: Term, subject: FailingRows) -> Expr:
    """A value that most of the failing rows have can be looked up, and so need not be written."""
    if term.withheld is None:
        return term.test
    value = term.withheld.value
    commonest = subject.scope.select(
        [value], where=subject.fails, group=[value], order=[trees.descending(trees.count_rows())], limit=1
    )
    return trees.compare(value, "=", exp.Subquery(this=commonest))


def _percent(part: int, whole: int) -> str:
    """With enough digits to tell it from none and from all."""
    share = 100 * part / (whole or 1)
    if 0 < share < 1:
        return f"{np.format_float_positional(share, precision=1, fractional=False)}%"
    return f"{min(round(share), 100 - (part < whole))}%"
