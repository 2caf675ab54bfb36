"""Puts measures into as few statements as the engine's limits allow. Equal measures are computed once."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeAlias

from sqlglot import exp

from insitu.bind.rows import Rows, needs_of
from insitu.bind.values import is_nan
from insitu.dialects import Dialect, Row
from insitu.measures import Aggregate, Count, FailingRowSample, Groups, Measure, RawQuery
from insitu.model import CheckError
from insitu.plan.examples import examples
from insitu.plan.statement import Planned, statement_purpose
from insitu.sql import trees
from insitu.sql.notes import Dependency, UserSql, note_of
from insitu.sql.trees import Expr

_MOST_JOINS = 20  # an engine takes a time to plan them that grows as their cube, or refuses over 61

# Builds one statement for a batch of measures. If they do not all fit, it covers only the first ones, or is None.
_StatementBuilder: TypeAlias = Callable[[Any], Planned | None]


def fuse(measures: Sequence[Measure]) -> list[Planned]:
    batches: dict[tuple[Hashable, _StatementBuilder, Hashable], list[Any]] = defaultdict(list)
    same_rows: dict[Rows, Hashable] = {}
    for measure in measures:
        rows = measure.rows
        if rows not in same_rows:
            filters = (part and rows.dialect.sql(part) for part in (rows.where, *rows.by))
            same_rows[rows] = (id(rows.relation), *filters)
        batches[(same_rows[rows], measure.max_groups), *_batch_of(measure)].append(measure)
    return [planned for (_, write, _), batch in batches.items() for planned in _within_limits(write, batch)]


def _batch_of(measure: Measure) -> tuple[_StatementBuilder, Hashable]:
    """How a measure is written, and what another of the same rows must have in common to join it."""
    dialect, sql = measure.rows.dialect, measure.rows.dialect.sql
    match measure:
        case Count(test=exp.Expr() as test) if not dialect.subqueries_in_aggregates and _has_user_subquery(test):
            return _filtered_count, sql(test)
        case Count():
            return _shared_scan_statement, _window_sort_orders(measure.test)
        case Aggregate():  # beside a quantile or a DISTINCT, every aggregate of the statement would run in one process
            return _shared_scan_statement, "holistic" if measure.holistic else _window_sort_orders(measure.expression)
        case Groups():
            return _grouping_statement, frozenset(sql(key.value) for key in measure.keys)
        case FailingRowSample():
            return examples, sql(measure.test) if _window_sort_orders(measure.test) else ""
        case RawQuery():
            return _raw_query, (sql(measure.query), measure.consume)
    raise NotImplementedError(measure)


def _window_sort_orders(expression: Expr | None) -> frozenset[Hashable]:
    """How its windows sort the rows. In one statement, each sort would carry the columns of all the others."""
    windows = (need.args for need in needs_of([expression]) if isinstance(need, exp.Window))
    return frozenset((*(window.get("partition_by") or ()), window.get("order")) for window in windows)


def _has_user_subquery(test: Expr) -> bool:
    notes = map(note_of, test.walk())
    return any(isinstance(note, UserSql) and Dependency.SUBQUERY in note.traits.depends_on for note in notes)


def _within_limits(write: _StatementBuilder, batch: list[Measure]) -> Iterator[Planned]:
    planned = write(batch)
    dialect = batch[0].rows.dialect
    if planned and batch[1:] and _is_worth_splitting(planned.sql, dialect):
        planned = None
    if planned and len(planned.sql.encode(errors="replace")) <= dialect.max_bytes:
        yield planned
        if rest := batch[len(planned.measures) :]:
            yield from _within_limits(write, rest)
    elif len(batch) == 1:
        raise CheckError("the check's SQL is larger than this engine allows in one statement")
    else:
        yield from _within_limits(write, batch[: len(batch) // 2])
        yield from _within_limits(write, batch[len(batch) // 2 :])


def _is_worth_splitting(statement: str, dialect: Dialect) -> bool:
    has_many_joins = statement.count(" JOIN ") > _MOST_JOINS
    return has_many_joins or bool(dialect.optimizer and dialect.optimizer.is_worth_splitting(statement))


class _SelectList:
    """Expressions, each listed and rendered once."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.columns: list[Expr] = []
        self._positions: dict[str, int] = {}

    def position(self, expression: Expr) -> int:
        text = self.dialect.sql(expression)
        if text not in self._positions:
            self._positions[text] = len(self.columns)
            self.columns.append(expression if next(needs_of([expression]), None) else exp.Var(this=text))
        return self._positions[text]


def _shared_scan_statement(measures: Sequence[Count | Aggregate]) -> Planned | None:
    rows = measures[0].rows
    dialect, listed, everything = rows.dialect, _SelectList(rows.dialect), trees.count_rows()
    listed.position(everything)  # with it, SQL that is not an aggregate is an error rather than many rows
    known: dict[int, int] = {id(None): 0}
    positions = []
    for measure in measures:
        (tree,) = measure.expressions
        if tree is not None and id(tree) not in known:
            if len(rows.by) + len(listed.columns) >= dialect.max_columns:
                break
            known[id(tree)] = listed.position(dialect.count_if(tree) if isinstance(measure, Count) else tree)
        positions.append(known[id(tree)])
    if not (measures := measures[: len(positions)]):
        return None

    def read(row: Row) -> list[Any]:
        return [
            int(row[at] or 0) if isinstance(m, Count) else row[at] for m, at in zip(measures, positions, strict=True)
        ]

    query = rows.select([*rows.by, *listed.columns], group=rows.by, limit=_segment_limit(measures))
    how = "one grouped scan" if rows.by else "one scan"
    usual = f"{how} of {rows.relation.label} for {len(listed.columns):,} counts and aggregates"
    if isinstance(measures[0], Aggregate) and measures[0].holistic:
        usual += ", apart because they need all values in one place"
    return Planned(query, statement_purpose(usual, measures), measures, _by_segment(measures, read))


def _filtered_count(measures: Sequence[Count]) -> Planned:
    """The test stands in WHERE, so a segment in which no row passes it is left out."""
    rows, limit = measures[0].rows, _segment_limit(measures)
    query = rows.select([*rows.by, trees.count_rows()], where=measures[0].test, group=rows.by, limit=limit)
    reason = f"one scan of {rows.relation.label} for a count with a subquery"
    return Planned(query, reason, measures, _by_segment(measures, lambda row: [int(row[0])] * len(measures)))


def _grouping_statement(measures: Sequence[Groups]) -> Planned | None:
    """One GROUP BY, with a count for each filter; only the groups that some check reports leave it."""
    rows, keys = measures[0].rows, measures[0].keys
    dialect, filters = rows.dialect, _SelectList(rows.dialect)
    positions = [filters.position(measure.where or exp.true()) for measure in measures]
    if 2 * len(measures) + len(rows.by) > dialect.max_columns:
        return None
    sizes = [trees.count_rows()] if len(filters.columns) == 1 else list(map(dialect.count_if, filters.columns))

    def is_reported(measure: Groups, size: Expr) -> Expr:
        exists = trees.compare(size, ">", trees.number(0)) if len(sizes) > 1 and measure.sizes[0] > 1 else None
        return trees.and_(exists, trees.outside(size, *measure.sizes))

    segments = [f"__segment{n}" for n in range(len(rows.by))]
    wheres = [measure.where for measure in measures]
    groups = rows.select(
        [*map(trees.alias, rows.by, segments), *(trees.alias(size, f"__size{n}") for n, size in enumerate(sizes))],
        where=None if None in wheres else trees.or_(*dict(zip(positions, wheres, strict=True)).values()),
        group=[*rows.by, *(key.value for key in keys)],
        having=trees.or_(*(is_reported(measure, sizes[at]) for measure, at in zip(measures, positions, strict=True))),
    )
    totals = []
    for measure, at in zip(measures, positions, strict=True):
        size = trees.column(f"__size{at}")
        totals += [
            dialect.count_if(is_reported(measure, size)),
            trees.call("SUM", trees.case(is_reported(measure, size), size)),
        ]
    by = [trees.column(name) for name in segments]
    query = trees.select([*by, *totals], trees.subquery(groups, "groups"), group=by, limit=_segment_limit(measures))

    def read(row: Row) -> list[Any]:
        return [(int(row[n] or 0), int(row[n + 1] or 0)) for n in range(0, len(row), 2)]

    usual = f"one grouping of {rows.relation.label} by {', '.join(key.name for key in keys)}"
    return Planned(query, statement_purpose(usual, measures), measures, _by_segment(measures, read))


def _raw_query(measures: Sequence[RawQuery]) -> Planned:
    query, reason, consume = measures[0].query, measures[0].reason, measures[0].consume
    if consume:
        return Planned(query, reason, measures, lambda rows: [consume(rows)], streamed=True)
    return Planned(query, reason, measures, lambda rows: [[tuple(row) for row in rows]] * len(measures))


def _segment_limit(measures: Sequence[Measure]) -> int | None:
    return measures[0].max_groups + 1 if measures[0].rows.by else None


def _by_segment(measures: Sequence[Measure], read: Callable[[Row], list[Any]]) -> Callable[[list[Row]], list[Any]]:
    width = len(measures[0].rows.by)

    def read_all(rows: list[Row]) -> list[Any]:
        if not width:
            return read(rows[0])
        if len(rows) > measures[0].max_groups:
            raise CheckError(f"there are more than {measures[0].max_groups:,} segments")
        found = {tuple(math.nan if is_nan(cell) else cell for cell in row[:width]): read(row[width:]) for row in rows}
        if len(found) < len(rows):
            raise CheckError("some segments cannot be told apart: they differ by nanoseconds, or one is infinite")
        return [{key: values[n] for key, values in found.items()} for n in range(len(measures))]

    return read_all
