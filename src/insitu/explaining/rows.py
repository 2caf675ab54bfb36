"""Explains a set of failing rows, in two scans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import Any

import numpy as np
from sqlglot import exp

from insitu.checks.scope import Scope
from insitu.execute import Session
from insitu.explaining.dimensions import Dimension, Term, candidates, sampled
from insitu.explaining.search import MARGIN, MIN_FAILING, Description, Search, gain, stands_out
from insitu.model.explanation import Explanation, Finding
from insitu.sql import trees
from insitu.sql.trees import Expr

_SAMPLE_CELLS = 300_000
_SAMPLE_ROWS = (4_000, 20_000)  # at least and at most; a quarter of them are failing rows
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
    dimensions, search = _sample(session, subject)
    described = [
        list(_variants(each, dimensions, nearby=0 if n else _NEARBY)) for n, each in enumerate(search.findings())
    ]
    findings = tuple(_count(session, subject, described, what)) if described else ()
    even = "; they are spread evenly, and no value or range of the other columns stands out"
    return Explanation(summary if findings else summary + even, findings)


def _sample(session: Session, subject: FailingRows) -> tuple[list[Dimension], Search]:
    scope, dialect = subject.scope, subject.scope.dialect
    fields = candidates(scope)[: dialect.max_columns - 1]
    size = min(max(_SAMPLE_CELLS // (len(fields) or 1), _SAMPLE_ROWS[0]), _SAMPLE_ROWS[1])
    shares = size / 4 / subject.failing, size * 3 / 4 / max(subject.rows - subject.failing, 1)
    chance = trees.case(subject.fails, *(dialect.literal(round(min(share, 1.0), 9)) for share in shares))
    flag = trees.case(subject.fails, trees.number(1), trees.number(0))
    columns = [trees.alias(value, f"c{n}") for n, value in enumerate([flag, *map(sampled, fields)])]
    drawn = trees.both(subject.judged, trees.compare(dialect.random(), "<", chance) if min(shares) < 1 else None)
    query = scope.select(columns, where=drawn, limit=10 * size)  # the table may have changed since the run
    rows = session.run(dialect.sql(query), f"a sample of the failing and passing rows of {scope.relation.label}")
    flags, *cells = zip(*rows, strict=True) if rows else [()]
    dimensions = [Dimension(field, column) for field, column in zip(fields, cells, strict=False)]
    return dimensions, Search([each.coded for each in dimensions], np.array(flags, bool))


def _variants(description: Description, dimensions: Sequence[Dimension], nearby: int) -> Iterator[tuple[Term, ...]]:
    """The description as the sample has it, and then with rounder thresholds."""
    in_order = sorted(description, key=lambda each: (each.operator != "=", each.column, each.operator != ">="))
    choices = [{term.words: term for term in dimensions[each.column].terms(each, nearby)} for each in in_order]
    return product(*(choice.values() for choice in choices))


def _count(
    session: Session, subject: FailingRows, described: list[list[tuple[Term, ...]]], what: str
) -> Iterator[Finding]:
    """Counts each variant in the whole table, and keeps the best of each description if it still stands out."""
    scope, dialect = subject.scope, subject.scope.dialect
    tests = [trees.and_(*(term.test for term in terms)) for terms in chain.from_iterable(described)]
    counts = [dialect.count_if(each) for test in tests for each in (test, trees.and_(test, subject.fails))]
    query = scope.select([trees.count_rows(), dialect.count_if(subject.fails), *counts])
    # The statement is logged without its SQL, which holds values from cells.
    with session.statement("", f"one scan of {scope.relation.label} to count what the sample suggests") as driver:
        all_rows, all_failing, *found = (int(count or 0) for count in driver.run(query)[0])
    pairs = iter(zip(found[::2], found[1::2], strict=True))

    def fit(rows: int, failing: int) -> Any:
        return gain(failing, rows - failing, all_failing, all_rows - all_failing)

    for variants in described:
        counted = [(terms, *next(pairs)) for terms in variants]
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
