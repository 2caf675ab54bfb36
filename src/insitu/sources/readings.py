"""A column that stayed text, as a number, a date or a boolean: each by the spelling that fits most of it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from sqlglot import exp

from insitu.dialects.duckdb.driver import described
from insitu.dialects.relation import TypeCoercion
from insitu.model import Kind
from insitu.sources.column_types import Run, Typed, sizes_of, type_for
from insitu.sources.spellings import TEXT_FORMATS, TextFormat
from insitu.sql import trees
from insitu.sql.trees import Expr


def text_readings(
    run: Run, source: Expr, spellings: Sequence[TextFormat] = TEXT_FORMATS
) -> Callable[[str], list[TypeCoercion]]:
    """By a column's name. Each is scanned when it is first asked for."""
    return cache(lambda name: list(_readings(run, source, name, spellings)))


def _readings(run: Run, source: Expr, name: str, spellings: Sequence[TextFormat]) -> Iterator[TypeCoercion]:
    cell = trees.column(name)
    values, fits = _count_fits(run, source, cell, spellings)
    if not values:
        nothing = trees.case(trees.is_null(cell), exp.Null())  # has whichever type is asked of it
        for anything in ("DOUBLE", "TIMESTAMP", "BOOLEAN", "TIME"):
            yield TypeCoercion(described(name, anything), trees.cast(nothing, anything), nothing, usual=True)
        return
    for family in dict.fromkeys(map(_family, spellings)):
        best = max((one for one in spellings if _family(one) == family), key=fits.__getitem__)
        readable, measured = best.test(cell), fits[best] and best.kind.is_number
        sizes = run(trees.select(sizes_of(best, cell), source, where=readable))[0] if measured else (0, 0)
        if (type_name := type_for(best, *sizes)) is None:
            continue
        column, read = described(name, type_name), Typed(best, type_name).read(cell)
        # A cast that fails, since TRY does not take error(). The driver knows the message by these words.
        complaint = trees.call("CONCAT", trees.text(f"{name} has a value that is not {best.words}: "), cell)
        strict = trees.case(trees.not_(readable), trees.cast(complaint, type_name), read)
        if not fits[best]:  # more likely a spelling that is not known here than a column of nothing but strays
            yield TypeCoercion(column, strict, strict)
            continue
        doubts = (one.guess[0] for one in spellings if one.guess and one.rivals(best) and fits[one] == fits[best])
        usual, doubt = 2 * fits[best] >= values, next(doubts, None)
        yield TypeCoercion(
            column, trees.case(readable, read), strict, readable, usual, doubt, lossless=not best.on_request
        )


def _count_fits(
    run: Run, source: Expr, cell: Expr, spellings: Sequence[TextFormat]
) -> tuple[int, dict[TextFormat, int]]:
    """The number of values, and of those in each spelling. Only a value with a family's look meets its spellings."""
    looks = []
    for family in dict.fromkeys(map(_family, spellings)):
        pattern = "|".join(one.padded for one in spellings if _family(one) == family)
        alike = trees.call("REGEXP_FULL_MATCH", cell, trees.text(pattern))
        looks.append(trees.alias(trees.case(alike, cell), family.name))
    sifted = trees.subquery(trees.select([trees.alias(cell, "value"), *looks], source), "sifted")
    fitting = (trees.call("COUNT_IF", one.test(trees.column(_family(one).name))) for one in spellings)
    ((values, *counts),) = run(trees.select([trees.call("COUNT", trees.column("value")), *fitting], sifted))
    return values, {one: count or 0 for one, count in zip(spellings, counts, strict=True)}


def _family(spelling: TextFormat) -> Kind:
    return Kind.DECIMAL if spelling.kind.is_number else Kind.DATE if spelling.kind.is_moment else spelling.kind
