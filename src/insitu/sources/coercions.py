"""The other types in which a check may read a column: text as numbers or dates, and those as they were written."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlglot import exp

from insitu.dialects.coercion import Coercions, Purpose, TypeCoercion
from insitu.dialects.duckdb.driver import described
from insitu.dialects.relation import TypeCoercion as Reading
from insitu.model import CheckError, Column, Kind
from insitu.sources.inference import RunQuery, TextType, count_digits, type_for
from insitu.sources.readers import text_of
from insitu.sources.text_formats import TEXT_FORMATS, TextFormat
from insitu.sql import trees
from insitu.sql.trees import Expr

ANY_READING = frozenset({Purpose.REQUIRED, Purpose.SOME_FIT, Purpose.MOST_FIT, Purpose.ORDER})
_JSON_TYPES = {"NULL": '"VARCHAR"', "UBIGINT": '"HUGEINT"'}  # one that any check takes, and one that can be subtracted


@dataclass(frozen=True)
class _Option:
    coercion: TypeCoercion
    purposes: frozenset[Purpose]
    ambiguity: str | None = None


class TextCoercions(Coercions):
    """`rows` has as text the `columns` that may be read in another type. Each is scanned when first asked for."""

    def __init__(
        self,
        run: RunQuery,
        rows: Expr,
        columns: Mapping[str, Column],
        formats: Sequence[TextFormat] = TEXT_FORMATS,
        *,
        is_csv: bool = False,
    ) -> None:
        self._run, self._rows, self._columns, self._formats, self._is_csv = run, rows, columns, formats, is_csv
        self._options = cache(lambda name, missing: list(self._list_options(name, missing)))
        self._count_fits = cache(self._scan_for_fits)

    def find(
        self,
        column: str,
        purpose: Purpose,
        accepts: Callable[[Column], bool] = lambda column: True,
        missing: Sequence[str] = (),
    ) -> TypeCoercion | None:
        if column not in self._columns or (purpose is Purpose.SELECTOR and not self._is_csv):
            return None
        kind = self._columns[column].kind
        if (purpose is Purpose.NESTED) != (kind is Kind.JSON) or (purpose is Purpose.KEY and kind is Kind.TEXT):
            return None
        for option in self._options(column, tuple(missing)):
            if purpose in option.purposes and accepts(option.coercion.column):
                if option.ambiguity and purpose is not Purpose.SELECTOR:
                    raise CheckError(f"{column} is ambiguous: {option.ambiguity}")
                return option.coercion
        return None

    def readings(self, name: str) -> list[Any]:
        if name not in self._columns or self._columns[name].kind is Kind.JSON:
            return []
        flags = Purpose.MOST_FIT, Purpose.STORAGE, Purpose.KEY
        found = ((each, *(flag in each.purposes for flag in flags)) for each in self._options(name, ()))
        return [
            Reading(**vars(o.coercion), usual=u, doubt=o.ambiguity, lossless=s, identifies=k) for o, u, s, k in found
        ]

    def _list_options(self, name: str, missing: tuple[str, ...]) -> Iterator[_Option]:
        kind, text = self._columns[name].kind, text_of(name)
        if kind is Kind.JSON:
            yield self._nested(name)
        elif kind is Kind.TEXT:
            yield from self._parsed(name, missing)
        else:
            yield _Option(TypeCoercion(described(name, "VARCHAR"), text, text), ANY_READING)
            if self._is_csv and kind in (Kind.DECIMAL, Kind.FLOAT):
                key = trees.call("TRIM", text)
                yield _Option(TypeCoercion(described(name, "VARCHAR"), key, key), frozenset({Purpose.KEY}))

    def _nested(self, name: str) -> _Option:
        """In the one structure that fits every row."""
        ((structure,),) = self._run(trees.select([trees.call("JSON_GROUP_STRUCTURE", trees.column(name))], self._rows))
        if structure == '"JSON"':
            raise CheckError(f"{name} is not a list in every row, nor an object in every row: use DuckDB's -> or ->>")
        structure = re.sub(r'"(NULL|UBIGINT)"(?!:)', lambda found: _JSON_TYPES[found[1]], structure)
        value = trees.call("JSON_TRANSFORM", trees.column(name), trees.text(structure))
        return _Option(TypeCoercion(Column(name, structure, Kind.OTHER), value, value), frozenset({Purpose.NESTED}))

    def _parsed(self, name: str, missing: tuple[str, ...]) -> Iterator[_Option]:
        """As a boolean, a number, a date and a time, each in the format that fits most of the values."""
        cell = trees.column(name)
        values, fits = self._count_fits(name, missing)
        if not values:
            yield from (_Option(coercion, ANY_READING) for coercion in empty_as_any_type(name))
            return
        for formats in _by_family(self._formats):
            best = max(formats, key=fits.__getitem__)
            readable, digits = best.fits(cell), list[int]([0, 0])
            if fits[best] and best.kind.is_number:
                digits = list(self._run(trees.select(count_digits(best, cell), self._rows, where=readable))[0])
            if (type_name := type_for(best, *digits)) is None:
                continue
            column, parsed = described(name, type_name), TextType(best, type_name).parse(cell)
            # A cast that fails, since TRY does not take error(). The driver knows the message by these words.
            complaint = trees.call("CONCAT", trees.text(f"{name} has a value that is not {best.description}: "), cell)
            strict = trees.case(trees.not_(readable), trees.cast(complaint, type_name), parsed)
            if not fits[best]:  # more likely an unknown format than a column of nothing but wrong values
                yield _Option(TypeCoercion(column, strict, strict), frozenset({Purpose.REQUIRED}))
                continue
            ties = [other for other in formats if other.conflicts_with(best) and fits[other] == fits[best]]
            ambiguity = best.ambiguity[0] if ties and best.ambiguity else None
            most_fit = 2 * fits[best] >= values
            purposes = set(ANY_READING) if most_fit else {Purpose.REQUIRED, Purpose.SOME_FIT}
            if most_fit and not best.on_request:
                purposes.add(Purpose.SELECTOR)
            if not (ambiguity or best.on_request):
                purposes.add(Purpose.STORAGE)
            coercion = TypeCoercion(column, trees.case(readable, parsed), strict, readable)
            yield _Option(coercion, frozenset(purposes), ambiguity)

    def _scan_for_fits(self, name: str, missing: tuple[str, ...]) -> tuple[int, dict[TextFormat, int]]:
        """The number of values, and of those in each format. One pattern for each family sifts them first."""
        cell, sifted, counts = trees.column(name), [], {}
        for n, formats in enumerate(_by_family(self._formats)):
            pattern = trees.text("|".join(each.padded for each in formats))
            sifted.append(trees.alias(trees.case(trees.call("REGEXP_FULL_MATCH", cell, pattern), cell), f"family{n}"))
            counts |= {each: trees.call("COUNT_IF", each.fits(trees.column(f"family{n}"))) for each in formats}
        is_marker = exp.In(this=cell, expressions=list(map(trees.text, missing))) if missing else None
        values = trees.select(sifted, self._rows, where=trees.not_(trees.or_(trees.is_null(cell), is_marker)))
        ((total, *fits),) = self._run(trees.select([trees.count_rows(), *counts.values()], trees.subquery(values, "v")))
        return total, {each: count or 0 for each, count in zip(counts, fits, strict=True)}


def empty_as_any_type(name: str) -> Iterator[TypeCoercion]:
    """A column with no values has whichever type is asked of it."""
    nothing = trees.case(trees.is_null(trees.column(name)), exp.Null())
    for type_name in ("DOUBLE", "TIMESTAMP", "BOOLEAN", "TIME", "VARCHAR"):
        yield TypeCoercion(described(name, type_name), trees.cast(nothing, type_name), nothing)


def _by_family(formats: Sequence[TextFormat]) -> list[list[TextFormat]]:
    families: dict[Kind, list[TextFormat]] = {}
    for each in formats:
        family = Kind.DECIMAL if each.kind.is_number else Kind.DATE if each.kind.is_moment else each.kind
        families.setdefault(family, []).append(each)
    return list(families.values())
