"""Gives types to columns of text. A column has a type only when every value in it, to the last row, fits that type."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeAlias

from sqlglot import exp

from insitu.dialects.driver import Row
from insitu.dialects.duckdb.driver import described
from insitu.model import Kind
from insitu.sources.spellings import TextFormat
from insitu.sql import trees
from insitu.sql.trees import Expr

Run: TypeAlias = Callable[[Expr], list[Row]]
_EXAMPLES = 100


@dataclass(frozen=True)
class Typed:
    spelling: TextFormat
    type: str

    def read(self, cell: Expr) -> Expr:
        return trees.cast(self.spelling.plain(cell), self.type)

    def misfits(self, value: Expr, cell: Expr) -> Expr:
        """True where a cell that could be read as `value` does not have this spelling, or has more decimals."""
        kind, misfit = self.spelling.kind, trees.not_(self.spelling.test(cell))
        if kind is Kind.DECIMAL:
            scale = trees.number(described("", self.type).scale)
            misfit = trees.or_(misfit, trees.compare(_digits(self.spelling.plain(cell))[1], ">", scale))
        if self.spelling.rewrite or kind not in (Kind.INTEGER, Kind.DECIMAL, Kind.DATE):
            return misfit
        # Most values are written just as DuckDB would write them, which is quicker to test than a pattern.
        unusual = trees.compare(trees.cast(value, "VARCHAR"), "<>", cell)
        if kind is Kind.DATE:  # DuckDB also writes infinity, and years BC
            unusual = trees.or_(unusual, trees.compare(trees.call("STRLEN", cell), "<>", trees.number(10)))
        return trees.case(unusual, misfit)


@dataclass
class _Candidates:
    """The spellings that a column may still have. Examples rule some out; only a scan confirms one."""

    possible: list[TextFormat]
    confirmed: dict[TextFormat, str] = field(default_factory=dict)

    def learn(self, example: str | None) -> None:
        self.possible = [one for one in self.possible if example is None or one.fits(example)]

    @property
    def contenders(self) -> list[TextFormat]:
        """The first, with its rival if it has one."""
        return self.possible[:1] + [other for other in self.possible if other.rivals(self.possible[0])][:1]


def find_types(
    run: Run, source: Expr, spellings: Mapping[str, Sequence[TextFormat]], *also: Expr
) -> tuple[dict[str, Typed], set[str], Row]:
    """The columns with a type, those that more rows could give one, and the aggregates `also`. Usually in one scan."""
    columns = {name: _Candidates(list(own)) for name, own in spellings.items() if own}
    for row in run(trees.select(map(trees.column, columns), source, limit=_EXAMPLES)) if columns else ():
        for column, example in zip(columns.values(), row, strict=True):
            column.learn(example)
    extras: Row = ()
    empty = set[str]()
    while True:
        tried = [
            (name, one)
            for name, column in columns.items()
            for one in column.contenders
            if one not in column.confirmed and not column.possible[0].on_request
        ]
        if not tried and len(extras) == len(also):
            break
        asked = [measure for name, one in tried for measure in _trial(one, trees.column(name))]
        answers = iter(run(trees.select([*also, *asked], source))[0])
        extras = list(islice(answers, len(also)))
        for name, spelling in tried:
            column, (misfit, values, *sizes) = columns[name], islice(answers, 4)
            if not values:
                column.possible = []
                empty.add(name)
            elif misfit is None and (type_name := type_for(spelling, *sizes)):
                column.confirmed[spelling] = type_name
            else:
                column.possible = [other for other in column.possible if other is not spelling]
                column.learn(misfit)
    certain = {name: column.possible[0] for name, column in columns.items() if len(column.contenders) == 1}
    typed = {name: Typed(one, columns[name].confirmed[one]) for name, one in certain.items() if not one.on_request}
    return typed, empty | {name for name, column in columns.items() if column.contenders[1:]}, extras


def _trial(spelling: TextFormat, cell: Expr) -> list[Expr]:
    misfit = trees.call("ANY_VALUE", trees.case(trees.not_(spelling.test(cell)), cell))
    return [misfit, trees.call("COUNT", cell), *sizes_of(spelling, cell)]


def sizes_of(spelling: TextFormat, cell: Expr) -> list[Expr]:
    """The most digits before the point, and after it."""
    if spelling.kind is Kind.INTEGER:
        too_wide = trees.and_(
            trees.compare(trees.call("STRLEN", cell), ">", trees.number(18)),
            trees.is_null(spelling.read(cell, "BIGINT")),
        )
        return [trees.call("BOOL_OR", too_wide), exp.Null()]
    if spelling.kind is not Kind.DECIMAL:
        return [exp.Null(), exp.Null()]
    return [trees.call("MAX", digits) for digits in _digits(spelling.plain(cell))]


def _digits(plain: Expr) -> tuple[Expr, Expr]:
    length = trees.call("STRLEN", plain)
    point = trees.call("NULLIF", trees.call("STRPOS", plain, trees.text(".")), trees.number(0))
    after = trees.call("COALESCE", exp.Sub(this=length, expression=point), trees.number(0))
    before = trees.call("COALESCE", exp.Sub(this=point, expression=trees.number(1)), length)
    return before, after


def type_for(spelling: TextFormat, whole: int, scale: int) -> str | None:
    """None if no type holds the values exactly."""
    if spelling.kind is Kind.DECIMAL:
        return next((f"DECIMAL({digits},{scale})" for digits in (18, 38) if whole + scale <= digits), None)
    if spelling.kind is Kind.INTEGER:
        return "HUGEINT" if whole else "BIGINT"
    return {Kind.FLOAT: "DOUBLE", Kind.TIMESTAMPTZ: "TIMESTAMP WITH TIME ZONE"}.get(spelling.kind, spelling.kind.name)
