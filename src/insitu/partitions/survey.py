"""Finds which partitions a table has, and which of them are as they were in the last run."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from typing import Any

from sqlglot import exp

from insitu.bind.rows import Rows
from insitu.bind.values import is_nan
from insitu.dialects import Row
from insitu.dialects.signal import ChangeSignal
from insitu.measures import MeasureCoroutine, RawQuery
from insitu.model import CheckError
from insitu.partitions.calendar import Calendar
from insitu.partitions.partitioning import MAX_GROUPS, MAX_PARTITIONS, Partitioning, Values
from insitu.partitions.state import Partition, State
from insitu.plan.segments import Key
from insitu.sql import trees
from insitu.sql.trees import Expr

_MOST_RANGES = 200


class Days:
    """The dates of partitions, by which they are settled. One that has no date is left out."""

    def __init__(self, partitioning: Partitioning, partitions: Mapping[str, Partition]) -> None:
        keys = {name: partitioning.key(each.times) for name, each in partitions.items()}
        calendar = Calendar.by_day(partitioning, keys.values())
        positions = sorted(calendar.positions)
        self.starts = {name: start for name, key in keys.items() if (start := calendar.start(key))}
        self.values: dict[str, Values] = {name: {n: keys[name][n] for n in positions} for name in self.starts}

    def ended_by(self, cutoff: datetime) -> set[str]:
        """One ends when the next begins, so the latest never has."""
        last_begun = max((start for start in self.starts.values() if start <= cutoff), default=None)
        return {name for name, start in self.starts.items() if last_begun and start < last_begun}


@dataclass
class Survey:
    """The table as it is now. Partitions are known by a digest of their values."""

    partitioning: Partitioning
    partitions: dict[str, Partition]
    unchanged: set[str]  # as they were stored, by their signals or on trust
    trusted: set[str]
    keys: dict[str, Key] = field(default_factory=dict)  # the values of those that were listed
    positions: dict[str, Any] = field(default_factory=dict)  # where their first rows lie, if the signal tells
    signal: ChangeSignal | None = None

    @property
    def changed(self) -> list[str]:
        """Those that are new, or not as they were stored."""
        return [name for name in self.partitions if name not in self.unchanged]

    def size(self, names: Iterable[str]) -> int:
        return sum(self.partitions[name].rows for name in names)

    @cached_property
    def days(self) -> Days:
        return Days(self.partitioning, self.partitions)

    def values(self, name: str) -> Values | Key:
        """All of a partition's values if it was listed. Otherwise only its dates are known."""
        return self.keys.get(name) or self.days.values.get(name, {})

    def keys_for_timeline(self) -> dict[str, Key] | None:
        """One that was not listed has only its times, and None for the rest. None if that would not order them."""
        if not all(name in self.keys or name in self.days.starts for name in self.partitions):
            return None
        return {name: self.partitioning.key(each.times) for name, each in self.partitions.items()} | self.keys

    def test(self, names: Iterable[str]) -> Expr:
        return self.partitioning.test(map(self.values, names))

    def rows_in(self, rows: Rows, names: Collection[str]) -> Rows:
        """Those of the rows that are in these partitions."""
        if len(names) == len(self.partitions):
            return rows
        positions = list(map(self.positions.get, names))
        if self.signal and self.signal.not_before and positions and None not in positions:
            rows = rows.narrowed(self.signal.not_before(positions))
        return rows.narrowed(self.test(names))


def digest(*parts: Any) -> str:
    return sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:24]


def name_of(key: Key) -> str:
    """What stands for a partition's or a segment's values in the store."""
    return digest(*((type(value).__name__, str(value)) for value in key))


def table_signal(signal: ChangeSignal | None) -> str | None:
    """One signal for the whole table, where that needs no statement."""
    if signal is None or signal.row_hash is not None:
        return None
    return digest(signal.version, sorted(signal.file_versions.items()))


def survey(
    partitioning: Partitioning, signal: ChangeSignal | None, stored: State, trusted: Mapping[str, Values]
) -> MeasureCoroutine[Survey | None]:
    """None if there are too many partitions. `trusted` has the dates of those that need not be looked at."""
    if stored.table_signal is not None and stored.table_signal == table_signal(signal):
        return Survey(partitioning, dict(stored.partitions), set(stored.partitions), set())
    rows = partitioning.rows.narrowed(_has_none_of_these_dates(partitioning, list(trusted.values())))
    if not stored.partitions and (yield from _too_many_at_a_glance(partitioning)):
        return None
    (listed,) = yield [
        partitions_query(rows, partitioning.by, signal, f"finds the partitions of {rows.relation.label}")
    ]

    width, parts = len(partitioning.fields), defaultdict[Key, list[Row]](list)
    for row in listed:
        parts[tuple(math.nan if is_nan(cell) else cell for cell in row[:width])].append(row[width:])
    if len(parts) + len(trusted) > MAX_PARTITIONS:
        return None
    if len(listed) > MAX_GROUPS:
        raise CheckError(f"its partitions are spread over more than {MAX_GROUPS:,} files")

    found = Survey(
        partitioning, {name: stored.partitions[name] for name in trusted}, set(trusted), set(trusted), signal=signal
    )
    for key, files in parts.items():
        name = name_of(key)
        size = sum(int(file[0]) for file in files)
        current = Partition(size, signal_of(files, signal), partitioning.times(key))
        found.partitions[name], found.keys[name], found.positions[name] = current, key, files[0][2]
        if current.signal and name in stored.partitions and current.signal == stored.partitions[name].signal:
            found.unchanged.add(name)
    return found


def partitions_query(rows: Rows, by: Sequence[Expr], signal: ChangeSignal | None, reason: str) -> RawQuery:
    """For each value of `by` in each file: that value, its rows, their hashes' sum, their first position, the file."""
    signal = signal or ChangeSignal("")
    files = [signal.file] if signal.file else []
    size, hashes = trees.count_rows(), signal.row_hash and trees.call("SUM", signal.row_hash)
    first = trees.call("MIN", signal.position) if signal.position else exp.Null()
    limit = 1 + (MAX_GROUPS if files else MAX_PARTITIONS)
    if not (signal.batch and signal.row_hash):
        query = rows.select([*by, size, hashes or exp.Null(), first, *files], group=[*by, *files], limit=limit)
        return RawQuery(rows, query, reason=reason)

    # A hash for each batch is much cheaper than one for each row, and gives the same sum.
    values = [*by, size, trees.cast(signal.row_hash, "NUMERIC"), first, *files]
    columns: list[Expr] = [trees.column(f"value{n}") for n in range(len(values))]
    named = [trees.alias(value, column.name) for value, column in zip(values, columns, strict=True)]
    batches = trees.subquery(rows.select(named, group=[*by, *files, signal.batch]), "batches")
    by, (size, hashes, first, *files) = columns[: len(by)], columns[len(by) :]
    totals = trees.call("SUM", size), trees.call("SUM", exp.Mul(this=size, expression=hashes)), trees.call("MIN", first)
    return RawQuery(
        rows, trees.select([*by, *totals, *files], batches, group=[*by, *files], limit=limit), reason=reason
    )


def signal_of(files: Iterable[Row], signal: ChangeSignal | None) -> str | None:
    """The signal of some rows, from what `partitions_query` says of them."""
    if signal is None:
        return None
    versions = []
    for size, hashes, _, *file in files:
        if file and file[0] not in signal.file_versions:  # it arrived after the signal was read
            return None
        versions.append(digest(int(size), hashes, *file, *(signal.file_versions[name] for name in file)))
    return digest(signal.version, sorted(versions))


def _has_none_of_these_dates(partitioning: Partitioning, dates: list[Values]) -> Expr | None:
    """True of the rows with none of these dates. It is a few ranges where it can be, which any engine prunes by."""
    if not dates:
        return None
    position, *finer = dates[0]
    if (column := partitioning.fields[position]).kind.is_moment and not finer:
        moments = sorted({each[position] for each in dates})
        step = min([timedelta(days=1), *(later - earlier for earlier, later in pairwise(moments))])
        gaps = [(earlier, later) for earlier, later in pairwise(moments) if later - earlier > step]  # may yet be loaded
        if len(gaps) <= _MOST_RANGES:
            between = (trees.and_(column.compare(">", low), column.compare("<", high)) for low, high in gaps)
            return trees.or_(
                column.compare(">", moments[-1]), column.compare("<", moments[0]), *between, column.is_null
            )
    return trees.not_(trees.is_true(partitioning.test(dates)))


def _too_many_at_a_glance(partitioning: Partitioning) -> MeasureCoroutine[bool]:
    """Partitioning a large table by its key is refused from its first rows, before all of them are grouped."""
    rows, first_rows = replace(partitioning.rows, where=None), 2 * MAX_PARTITIONS
    if partitioning.rows.where is None and (rows.relation.row_estimate or 0) > 10 * first_rows:
        named = [trees.alias(value, f"value{n}") for n, value in enumerate(partitioning.by)]
        first = trees.subquery(rows.select(named, limit=first_rows), "first")
        distinct = trees.select([trees.number(1)], first, group=[trees.column(value.alias_or_name) for value in named])
        query = trees.select([trees.count_rows()], trees.subquery(distinct, "partitions"))
        (((count,),),) = yield [RawQuery(rows, query, reason=f"counts the partitions of {first_rows:,} rows")]
        return bool(count > MAX_PARTITIONS)
    return False
