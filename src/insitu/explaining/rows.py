"""Explains a set of failing rows, from a sample and one exact count."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from sqlglot import exp

from insitu.checks.scope import Scope
from insitu.execute import Session
from insitu.explaining.dimensions import Term, candidate_columns
from insitu.explaining.sample import count_exactly, descriptions, draw_sample, nothing_to_show, rounded_variants
from insitu.explaining.search import MARGIN, MIN_FAILING, Search, likelihood_gain, stands_out
from insitu.model.explanation import Explanation, Finding
from insitu.sql import trees
from insitu.sql.trees import Expr

_NEARBY = 8  # sampled values on each side of a threshold, among which a rounder one is tried


@dataclass(frozen=True)
class FailingRows:
    scope: Scope
    fails: Expr
    judged: Expr | None  # leaves out the rows that the check skips, which neither fail nor pass
    counts: tuple[int, int] | None = None  # the failing rows and all rows, if the run counted them


def explain_rows(session: Session, subject: FailingRows, what: str) -> Explanation:
    scope = subject.scope
    totals = [scope.dialect.count_if(subject.fails), trees.count_rows()]
    failing, rows = subject.counts or map(int, count_exactly(session, scope, totals))
    summary = f"{failing:,} {'row' if failing == 1 else 'rows'} {what}"
    if failing < MIN_FAILING:
        return Explanation(f"{summary}, too few to show a pattern")
    if failing == rows:
        return Explanation(f"{summary}, which is every row")
    judged = scope.replace(where=trees.both(scope.where, subject.judged))
    dimensions, fails = draw_sample(session, judged, candidate_columns(scope), subject.fails, (failing, rows - failing))
    found = descriptions(dimensions, lambda coded: Search(coded, fails))
    described = [list(rounded_variants(each, dimensions, nearby=0 if n else _NEARBY)) for n, each in enumerate(found)]
    hidden = [term for each in described for term in each[0] if term.withheld and not term.is_commonest]
    described = [each for each in described if not any(term in hidden for term in each[0])]
    findings = tuple(_count_findings(session, subject, described, what)) if described else ()
    return Explanation(summary if findings else f"{summary}; they are {nothing_to_show(hidden)}", findings)


def _count_findings(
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
        return likelihood_gain(failing, rows - failing, all_failing, all_rows - all_failing)

    for alternatives in described:
        counted = [(terms, *next(pairs)) for terms in alternatives]
        best = max(fit(rows, failing) for _, rows, failing in counted)
        terms, rows, failing = next(each for each in reversed(counted) if fit(*each[1:]) >= best - MARGIN / 2)
        if stands_out(failing, rows - failing, all_failing, all_rows - all_failing):
            shown = trees.and_(scope.rows.where, scope.where, *(_without_value(term, subject) for term in terms))
            verb = what.replace("failed", "fail")
            detail = f"{failing:,} of {rows:,} rows {verb} ({_format_percent(failing, all_failing)} of the failures)"
            yield Finding(
                description=" and ".join(term.words for term in terms),
                where=dialect.sql(shown),
                rows=rows,
                failing=failing,
                detail=f"{detail}; elsewhere {_format_percent(all_failing - failing, all_rows - rows)}",
            )


def _without_value(term: Term, subject: FailingRows) -> Expr:
    """The commonest value of the failing rows can be looked up, and so need not be written."""
    if term.withheld is None:
        return term.test
    value = term.withheld.value
    failing = trees.and_(subject.fails, trees.not_(term.withheld.is_null))
    commonest = subject.scope.select(
        [value], where=failing, group=[value], order=[trees.descending(trees.count_rows())], limit=1
    )
    return trees.compare(value, "=", exp.Subquery(this=commonest))


def _format_percent(part: int, whole: int) -> str:
    """With enough digits to tell it from none and from all."""
    share = 100 * part / (whole or 1)
    if 0 < share < 1:
        return f"{np.format_float_positional(share, precision=1, fractional=False)}%"
    return f"{min(round(share), 100 - (part < whole))}%"
