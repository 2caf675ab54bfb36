"""The columns or expressions that divide a table into partitions, and the values that name one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, TypeAlias

from insitu.bind.field import Field
from insitu.bind.rows import Rows
from insitu.bind.values import as_typed, coerce
from insitu.checks.scope import Scope
from insitu.measures import MAX_SEGMENTS
from insitu.model import CheckError, Kind, SuiteError, to_jsonable
from insitu.partitions.time_values import time_value
from insitu.plan.dates import iso_date
from insitu.plan.segments import Key, has_value
from insitu.sql import trees
from insitu.sql.notes import traits
from insitu.sql.trees import Expr

MAX_PARTITIONS = 20_000
MAX_GROUPS = 200 * MAX_SEGMENTS  # partitions times segments, or times files, in one statement
LATEST = "latest"

Values: TypeAlias = Mapping[int, Any]  # some or all of a partition's values, by their position in `partition_by`

_QUOTED = r'"(?:[^"]|"")*"'
_UNFIT_KINDS = (Kind.JSON, Kind.BINARY, Kind.INTERVAL, Kind.OTHER)


@dataclass(frozen=True)
class Partitioning:
    rows: Rows  # the run's
    fields: tuple[Field, ...]

    @classmethod
    def of(cls, scope: Scope, partition_by: Sequence[str]) -> "Partitioning":
        try:
            fields = tuple(scope.untracked().column(written).as_key() for written in partition_by)
        except CheckError as error:
            raise SuiteError(f"in partition_by: {error}") from None
        for field in fields:
            if field.kind in _UNFIT_KINDS:
                raise SuiteError(f"{field.name} is {field.column.type}, which cannot name a partition")
            if depends_on := traits(field.value).depends_on:
                raise SuiteError(f"a row's partition must follow from that row alone, and not from {min(depends_on)}")
        return cls(scope.rows, fields)

    @property
    def name(self) -> str:
        return ", ".join(field.name for field in self.fields)

    @property
    def by(self) -> tuple[Expr, ...]:
        return tuple(field.value for field in self.fields)

    @property
    def grouped(self) -> Rows:
        return replace(self.rows, by=self.by)

    def label(self, values: Values | Key) -> str:
        """As `partition` is written. No two partitions have the same one, and `parse` gives the values back."""
        typed = (as_typed(value, self.fields[position].column) for position, value in _by_position(values))
        return ",".join(_value_as_label(value, among_others=len(self.fields) > 1) for value in typed)

    def parse(self, given: Any) -> Key:
        """A label, a value, or a list of values."""
        if isinstance(given, str):
            given = list(map(_value_from_label, _split_label(given) if self.fields[1:] else [given]))
        values = given if isinstance(given, list | tuple) else [given]
        if len(values) != len(self.fields):
            raise SuiteError(f"a partition is named by one value for each of {self.name}, with commas between them")
        try:
            pairs = zip(values, self.fields, strict=True)
            return tuple(None if value is None else coerce(value, field.column) for value, field in pairs)
        except CheckError as error:
            raise SuiteError(f"in partition: {error}") from None

    def test(self, partitions: Iterable[Values | Key]) -> Expr:
        """True of the rows that have these values; false or NULL of the others."""
        lists: dict[tuple[tuple[tuple[int, Any], ...], int], list[Any]] = defaultdict(list)
        for values in partitions:
            if not values:
                return trees.and_()
            *leading, (position, last) = _by_position(values)
            lists[tuple(leading), position].append(last)
        return trees.or_(
            *(
                trees.and_(
                    *(has_value(self.fields[n], value) for n, value in leading), self._is_one_of(position, lasts)
                )
                for (leading, position), lasts in lists.items()
            )
        )

    def _is_one_of(self, position: int, values: Sequence[Any]) -> Expr:
        field = self.fields[position]
        odd = {value for value in values if value is None or (field.kind.is_moment and not iso_date("", value))}
        plain = [value for value in values if value not in odd]
        return trees.or_(
            field.is_in(plain) if plain else None, *(has_value(field, value) for value in sorted(odd, key=str))
        )

    def times(self, key: Key) -> dict[int, Any]:
        """Those of a partition's values that may tell its time. A time of day is given as text, which can be stored."""
        found = {n: value for n, value in enumerate(key) if time_value(self.fields[n].name, value)}
        return {n: str(value) if self.fields[n].kind is Kind.TIME else value for n, value in found.items()}

    def key(self, values: Values) -> Key:
        """With None for the values that are not known."""
        return tuple(map(values.get, range(len(self.fields))))


def _by_position(values: Values | Key) -> Iterable[tuple[int, Any]]:
    return enumerate(values) if isinstance(values, tuple) else values.items()


def _split_label(label: str) -> list[str]:
    """At the commas that are not in a quoted value."""
    return re.findall(rf"(?:\A|,)({_QUOTED}(?=,|\Z)|[^,]*)", label)


def _value_as_label(value: Any, *, among_others: bool) -> str:
    if isinstance(value, str):
        is_ambiguous = value in ("", "null", LATEST) or value[0] == '"' or (among_others and "," in value)
        return '"' + value.replace('"', '""') + '"' if is_ambiguous else value
    if isinstance(value, datetime) and value.time() == time() and not value.utcoffset():
        return value.date().isoformat()
    if isinstance(value, Decimal):  # 1.50 and 1.5 are one partition
        return re.sub(r"\.0+$|(\.\d*[1-9])0+$", r"\1", f"{value:f}")
    if isinstance(value, date):
        return str(to_jsonable(value))
    return "null" if value is None else str(value).lower()


def _value_from_label(written: str) -> str | None:
    if re.fullmatch(_QUOTED, written):
        return written[1:-1].replace('""', '"')
    return None if written == "null" else written
