"""Gives types to columns of text. A column has a type only when every value in it, to the last row, fits that type."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeAlias

from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.driver import Reading, Row
from insitu.dialects.duckdb.driver import described
from insitu.dialects.local.spellings import SPELLINGS, Spelling
from insitu.dialects.trees import Expr
from insitu.model import Kind

Run: TypeAlias = Callable[[Expr], list[Row]]
STRAY = " has a value that is not "  # within the error that a check raises when it cannot count such a value
_EXAMPLES = 100


@dataclass(frozen=True)
class Typed:
    spelling: Spelling
    type: str

    def read(self, cell: Expr) -> Expr:
        return trees.cast(self.spelling.plain(cell), self.type)


@dataclass
class _Guess:
    """The spellings that a column may still have. Examples rule some out; only a scan confirms one."""

    possible: list[Spelling]
    confirmed: dict[Spelling, str] = field(default_factory=dict)

    def learn(self, example: str | None) -> None:
        self.possible = [one for one in self.possible if example is None or one.fits(example)]

    @property
    def contenders(self) -> list[Spelling]:
        """The first, with its rival if it has one."""
        return self.possible[:1] + [other for other in self.possible if other.rivals(self.possible[0])][:1]


def find_types(
    run: Run, source: Expr, spellings: Mapping[str, Sequence[Spelling]], *also: Expr
) -> tuple[dict[str, Typed], Row]:
    """The columns that have a type, and the values of the aggregates `also`. It usually takes one scan."""
    guesses = {name: _Guess(list(own)) for name, own in spellings.items() if own}
    for row in run(trees.select(map(trees.column, guesses), source, limit=_EXAMPLES)) if guesses else ():
        for guess, example in zip(guesses.values(), row, strict=True):
            guess.learn(example)
    extras: Row = ()
    while True:
        tried = [
            (name, one)
            for name, guess in guesses.items()
            for one in guess.contenders
            if one not in guess.confirmed and not guess.possible[0].on_request
        ]
        if not tried and len(extras) == len(also):
            break
        asked = [measure for name, one in tried for measure in _trial(one, trees.column(name))]
        answers = iter(run(trees.select([*also, *asked], source))[0])
        extras = list(islice(answers, len(also)))
        for name, spelling in tried:
            guess, (misfit, values, *sizes) = guesses[name], islice(answers, 4)
            if not values:
                guess.possible = []
            elif misfit is None and (type_name := _type_name(spelling, *sizes)):
                guess.confirmed[spelling] = type_name
            else:
                guess.possible = [other for other in guess.possible if other is not spelling]
                guess.learn(misfit)
    certain = {name: guess.possible[0] for name, guess in guesses.items() if len(guess.contenders) == 1}
    return {
        name: Typed(one, guesses[name].confirmed[one]) for name, one in certain.items() if not one.on_request
    }, extras


def _trial(spelling: Spelling, cell: Expr) -> list[Expr]:
    misfit = trees.call("ANY_VALUE", trees.case(trees.not_(spelling.test(cell)), cell))
    return [misfit, trees.call("COUNT", cell), *_sizes(spelling, cell)]


def _sizes(spelling: Spelling, cell: Expr) -> list[Expr]:
    """The most digits before the point, and after it."""
    plain = spelling.plain(cell)
    if spelling.kind is Kind.INTEGER:
        too_wide = trees.and_(
            trees.compare(trees.call("STRLEN", cell), ">", trees.number(18)),
            trees.is_null(spelling.read(cell, "BIGINT")),
        )
        return [trees.call("BOOL_OR", too_wide), exp.Null()]
    if spelling.kind is not Kind.DECIMAL:
        return [exp.Null(), exp.Null()]
    length = trees.call("STRLEN", plain)
    point = trees.call("NULLIF", trees.call("STRPOS", plain, trees.text(".")), trees.number(0))
    after = trees.call("COALESCE", exp.Sub(this=length, expression=point), trees.number(0))
    before = trees.call("COALESCE", exp.Sub(this=point, expression=trees.number(1)), length)
    return [trees.call("MAX", before), trees.call("MAX", after)]


def _type_name(spelling: Spelling, whole: int, scale: int) -> str | None:
    """None if no type holds the values exactly."""
    if spelling.kind is Kind.DECIMAL:
        return next((f"DECIMAL({digits},{scale})" for digits in (18, 38) if whole + scale <= digits), None)
    if spelling.kind is Kind.INTEGER:
        return "HUGEINT" if whole else "BIGINT"
    return {Kind.FLOAT: "DOUBLE", Kind.TIMESTAMPTZ: "TIMESTAMP WITH TIME ZONE"}.get(spelling.kind, spelling.kind.name)


def text_readings(run: Run, source: Expr, name: str, spellings: Sequence[Spelling] = SPELLINGS) -> Iterator[Reading]:
    """A column that stayed text as a number, a date or a boolean, each by the spelling that fits most of it."""
    cell = trees.column(name)
    fitting = (trees.case(spelling.test(cell), cell) for spelling in spellings)
    ((values, *counts),) = run(trees.select([trees.call("COUNT", own) for own in (cell, *fitting)], source))
    fits = dict(zip(spellings, counts, strict=True))
    if not values:
        nothing = trees.case(trees.is_null(cell), exp.Null())  # has whichever type is asked of it
        for anything in ("DOUBLE", "TIMESTAMP", "BOOLEAN", "TIME"):
            yield Reading(described(name, anything), trees.cast(nothing, anything), nothing, usual=True)
        return
    for family in dict.fromkeys(map(_family, spellings)):
        best = max((one for one in spellings if _family(one) == family), key=fits.__getitem__)
        readable, measured = best.test(cell), fits[best] and best.kind.is_number
        sizes = run(trees.select(_sizes(best, cell), source, where=readable))[0] if measured else (0, 0)
        if (type_name := _type_name(best, *sizes)) is None:
            continue
        column, read = described(name, type_name), Typed(best, type_name).read(cell)
        complaint = trees.call("CONCAT", trees.text(f"{name}{STRAY}{best.words}: "), cell)
        strict = trees.case(
            trees.not_(readable), trees.cast(complaint, type_name), read
        )  # unlike error(), TRY takes it
        if not fits[best]:  # more likely a spelling that is not known here than a column of nothing but strays
            yield Reading(column, strict, strict)
            continue
        doubts = (one.guess[0] for one in spellings if one.guess and one.rivals(best) and fits[one] == fits[best])
        usual, doubt = 2 * fits[best] >= values, next(doubts, None)
        yield Reading(column, trees.case(readable, read), strict, readable, usual, doubt, lossless=not best.on_request)


def _family(spelling: Spelling) -> Kind:
    return Kind.DECIMAL if spelling.kind.is_number else Kind.DATE if spelling.kind.is_moment else spelling.kind
