"""The other types in which a check may read a column: text as numbers or dates, and those as they were written."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

from sqlglot import exp

from insitu.dialects.coercion import Coercions, Purpose, TypeCoercion
from insitu.dialects.duckdb.driver import described
from insitu.model import CheckError, Column, Kind
from insitu.sources.inference import RunQuery, TextType, aggregate_cells, count_digits, type_for, unpivot
from insitu.sources.readers import raw_text_of
from insitu.sources.text_formats import TEXT_FORMATS, TextFormat
from insitu.sql import trees
from insitu.sql.trees import Expr

GENERAL_PURPOSES = frozenset({Purpose.REQUIRED, Purpose.SOME_FIT, Purpose.MOST_FIT, Purpose.ORDER})
_JSON_TYPES = {"NULL": '"VARCHAR"', "UBIGINT": '"HUGEINT"'}  # one that any check takes, and one that can be subtracted


@dataclass(frozen=True)
class _Option:
    coercion: TypeCoercion
    purposes: frozenset[Purpose]
    ambiguity: str | None = None


class TextCoercions(Coercions):
    """Finds other types for `columns`, whose text is in `rows`. A column is scanned when it is first asked for."""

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
        # By column and missing markers: the number of values, and for each format those that fit and their digits.
        self._fits: dict[tuple[str, tuple[str, ...]], tuple[int, dict[TextFormat, list[int]]]] = {}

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

    def _list_options(self, name: str, missing: tuple[str, ...]) -> Iterator[_Option]:
        kind, text = self._columns[name].kind, raw_text_of(name)
        if kind is Kind.JSON:
            yield self._nested_option(name)
        elif kind is Kind.TEXT:
            yield from self._parsed_options(name, missing)
        else:
            yield _Option(TypeCoercion(described(name, "VARCHAR"), text, text), GENERAL_PURPOSES)
            if self._is_csv and kind in (Kind.DECIMAL, Kind.FLOAT):
                key = trees.call("TRIM", text)
                yield _Option(TypeCoercion(described(name, "VARCHAR"), key, key), frozenset({Purpose.KEY}))

    def _nested_option(self, name: str) -> _Option:
        """In the one structure that fits every row."""
        ((structure,),) = self._run(trees.select([trees.call("JSON_GROUP_STRUCTURE", trees.column(name))], self._rows))
        if structure == '"JSON"':
            raise CheckError(f"{name} is not a list in every row, nor an object in every row: use DuckDB's -> or ->>")
        structure = re.sub(r'"(NULL|UBIGINT)"(?!:)', lambda found: _JSON_TYPES[found[1]], structure)
        value = trees.call("JSON_TRANSFORM", trees.column(name), trees.text(structure))
        return _Option(TypeCoercion(Column(name, structure, Kind.OTHER), value, value), frozenset({Purpose.NESTED}))

    def _parsed_options(self, name: str, missing: tuple[str, ...]) -> Iterator[_Option]:
        """As a boolean, a number, a date and a time, each in the format that fits most of the values."""
        if (name, missing) not in self._fits:
            self._scan_for_fits(name, missing)
        cell, (values, counts) = trees.column(name), self._fits[name, missing]
        fits = {each: count for each, (count, *_) in counts.items()}
        if not values:
            yield from (_Option(coercion, GENERAL_PURPOSES) for coercion in empty_as_any_type(name))
            return
        for formats in _by_family(self._formats):
            best = max(formats, key=fits.__getitem__)
            if (type_name := type_for(best, *counts[best][1:])) is None:
                continue
            column = described(name, type_name)
            parsed, readable = TextType(best, type_name).parse(cell), best.fits(cell)
            # A cast that fails, since TRY does not take error(). The driver knows the message by these words.
            error_text = trees.call("CONCAT", trees.text(f"{name} has a value that is not {best.description}: "), cell)
            strict = trees.case(trees.not_(readable), trees.cast(error_text, type_name), parsed)
            if not fits[best]:  # more likely an unknown format than a column of nothing but wrong values
                yield _Option(TypeCoercion(column, strict, strict), frozenset({Purpose.REQUIRED}))
                continue
            ties = [other for other in formats if other.conflicts_with(best) and fits[other] == fits[best]]
            ambiguity = best.ambiguity[0] if ties and best.ambiguity else None
            most_fit = 2 * fits[best] >= values
            purposes = set(GENERAL_PURPOSES) if most_fit else {Purpose.REQUIRED, Purpose.SOME_FIT}
            if best.kind is Kind.BOOLEAN and best.on_request:  # sorted beside m, f is only a letter
                purposes.discard(Purpose.ORDER)
            if most_fit and not best.on_request:
                purposes.add(Purpose.SELECTOR)
            if not (ambiguity or best.on_request):
                purposes.add(Purpose.STORAGE)
            coercion = TypeCoercion(column, trees.case(readable, parsed), strict, readable)
            yield _Option(coercion, frozenset(purposes), ambiguity)

    def _scan_for_fits(self, name: str, missing: tuple[str, ...]) -> None:
        """Takes as many more columns as were scanned before, so that asking for all does not cost a scan for each."""
        texts = [other for other, column in self._columns.items() if column.kind is Kind.TEXT and other != name]
        names = [name, *[other for other in texts if (other, missing) not in self._fits][: len(self._fits) // 2]]
        cell, prefiltered, measures = trees.column("cell0"), [], {}
        for n, formats in enumerate(_by_family(self._formats)):  # one pattern for each family rules most text out
            pattern = trees.text("|".join(each.padded for each in formats))
            prefiltered.append(
                trees.alias(trees.case(trees.call("REGEXP_FULL_MATCH", cell, pattern), cell), f"family{n}")
            )
            for each in formats:
                fitting = trees.case(each.fits(trees.column(f"family{n}")), trees.column(f"family{n}"))
                measures[each] = [trees.call("COUNT", fitting), *count_digits(each, fitting)]
        is_marker = exp.In(this=cell, expressions=list(map(trees.text, missing))) if missing else None
        is_value = trees.not_(trees.or_(trees.is_null(cell), is_marker))
        values = trees.select([exp.Star(), *prefiltered], unpivot(self._rows, [names]), where=is_value)
        answers = aggregate_cells(
            self._run, [trees.count_rows(), *chain(*measures.values())], trees.subquery(values, "v")
        )
        for position, scanned in enumerate(names):
            total, *counts = (count or 0 for count in answers[position])
            self._fits[scanned, missing] = total, {each: counts[3 * n :][:3] for n, each in enumerate(measures)}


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
