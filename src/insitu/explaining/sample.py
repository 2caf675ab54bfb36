"""Draws a sample of two groups of rows, and describes what tells them apart."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product

import numpy as np
from sqlglot import exp

from insitu.bind.field import Field
from insitu.checks.scope import Scope
from insitu.execute import Session
from insitu.explaining.dimensions import Dimension, Term, value_to_sample
from insitu.explaining.search import Coded, Description, Mask, Search
from insitu.sql import trees
from insitu.sql.trees import Expr

_CELLS = 300_000
_ROWS = (4_000, 20_000)  # at least and at most; a quarter of them are of the first group


def draw_sample(
    session: Session,
    scope: Scope,
    fields: Sequence[Field],
    first: Expr,
    sizes: tuple[float, float],
    weight: Expr | None = None,
) -> tuple[list[Dimension], Mask]:
    """The sampled columns, and which rows are in the `first` group.

    `sizes` are each group's rows or, if a row's chance goes by its `weight`, their total weight.
    """
    dialect, fields = scope.dialect, fields[: scope.dialect.max_columns - 1]
    size = min(max(_CELLS // (len(fields) or 1), _ROWS[0]), _ROWS[1])
    shares = size / 4 / (sizes[0] or 1), size * 3 / 4 / (sizes[1] or 1)
    chance = trees.case(first, *(dialect.literal(float(f"{share:.4g}")) for share in shares))
    chance = chance if weight is None else exp.Mul(this=chance, expression=weight)
    drawn = trees.compare(dialect.random(), "<", chance) if weight or min(shares) < 1 else None
    values = [trees.case(first, trees.number(1), trees.number(0)), *map(value_to_sample, fields)]
    columns = [trees.alias(value, f"c{n}") for n, value in enumerate(values)]
    query = scope.select(columns, where=drawn, limit=10 * size)  # the table may have grown since the run
    rows = session.run(dialect.sql(query), f"a sample of {scope.relation.label}, to find what sets some rows apart")
    flags, *cells = zip(*rows, strict=True) if rows else [()]
    in_first = np.array(flags, bool)
    return [Dimension(field, column, in_first) for field, column in zip(fields, cells, strict=False)], in_first


def descriptions(dimensions: Sequence[Dimension], search: Callable[[list[Coded]], Search]) -> list[Description]:
    """Hashed values cannot be shown, so they are searched only if nothing else stands out."""
    found = list(search([each.coded for each in dimensions]).findings())
    if found or not any(each.coded_by_hash for each in dimensions):
        return found
    return list(search([each.coded_by_hash or each.coded for each in dimensions]).findings())


def nothing_to_show(hidden: Iterable[Term]) -> str:
    """Why there is no finding, given the terms of those that could not be shown."""
    if private := sorted({term.withheld.name for term in hidden if term.withheld}):
        return f"concentrated in values of {' and '.join(private)}, which may be private"
    return "spread evenly, and no value or range of the other columns stands out"


def rounded_variants(
    description: Description, dimensions: Sequence[Dimension], nearby: int = 0
) -> Iterator[tuple[Term, ...]]:
    """The description as the sample has it, and then with rounder thresholds."""
    in_order = sorted(description, key=lambda each: (each.operator != "=", each.column, each.operator != ">="))
    choices = [{term.words: term for term in dimensions[each.column].terms(each, nearby)} for each in in_order]
    return product(*(choice.values() for choice in choices))


def count_exactly(session: Session, scope: Scope, aggregates: Sequence[Expr]) -> list[float]:
    # The statement is logged without its SQL, which holds values from cells.
    with session.statement("", f"one scan of {scope.relation.label} to count what the sample suggests") as driver:
        return [float(found or 0) for found in driver.run(scope.select(aggregates))[0]]
