"""What a user's SQL may do, going by its tokens and its tree. Every answer errs on the safe side."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from sqlglot import exp

from insitu.model import Column, Kind
from insitu.sql import trees
from insitu.sql.notes import Dependency, Traits
from insitu.sql.raw import RawSql
from insitu.sql.trees import Expr

_CLOCK = re.compile(r"now|today|age|ago|current_?\w+|local(time\w*)|\w+_timestamp|(get|sys|cur)(date|time)\w*")
_NOT_THE_CLOCK = re.compile(r"(try_)?(to|make)_\w+")
_CHANCE = re.compile(r"\w*rand(om|n|str)?(_\w+)?|\w*uuid\w*|uniform|normal|shuffle")
_ZONED_WORD = re.compile(r"time\w*|zone|\w*tz")
_ZONED_CALL = re.compile(r".*(time|trunc|epoch|unix|series|range|hour).*|age")

_BLENDING = (exp.Count, exp.CountIf, exp.Sum, exp.Avg, exp.Stddev, exp.StddevSamp, exp.Variance)
CONDITIONS = (exp.Predicate, exp.Connector, exp.Not, exp.Boolean)
_LOGIC = (exp.And, exp.Or, exp.Not, exp.Where, exp.Having)
_COMPARING = (*trees.COMPARISONS.values(), exp.NullSafeEQ, exp.NullSafeNEQ, exp.In, exp.Between, exp.Coalesce)
_KEEPING_TYPE = (exp.Paren, exp.Min, exp.Max, exp.Lower, exp.Upper, exp.Trim, exp.Coalesce, exp.Sum, exp.Alias)
_NEVER_RAISING = (
    *(*_KEEPING_TYPE, exp.Avg, exp.Count, exp.Length, exp.Like, exp.ILike, exp.Exists, exp.Distinct),
    *(exp.Column, exp.Identifier, exp.Star, exp.Literal, exp.Boolean, exp.Null, exp.DataType),
    *(exp.Select, exp.From, exp.Table, exp.TableAlias, exp.With, exp.CTE, exp.Group, exp.Order, exp.Ordered),
)
_SHORT_DIGITS = 18  # numbers this short have a common type that holds both


def inspect(sql: RawSql, columns: Iterable[Column]) -> Traits:
    """`columns` are those of every table that it reads."""
    words = {name.lower() for name in sql.words.values()}
    renames = any(isinstance(node, exp.Columns) or node.alias_column_names for node in sql.nodes)
    named = [column for column in columns if renames or column.name.lower() in words]
    calls = {*sql.calls.values(), *(word for word in words if word in ("current_time", "localtime", "current_user"))}
    texts = {symbol.strip("' ") for symbol in sql.symbols if symbol.startswith("'")}
    found = {
        Dependency.WINDOW: bool(window_positions(sql)),
        Dependency.SUBQUERY: any(sql.in_subquery),
        Dependency.CLOCK: bool(texts & {"now", "today", "tomorrow", "yesterday"})
        or any(_CLOCK.fullmatch(name) and not _NOT_THE_CLOCK.fullmatch(name) for name in calls),
        Dependency.CHANCE: any(map(_CHANCE.fullmatch, calls)),
        Dependency.UNKNOWN: sql.tree is None or any(isinstance(node, exp.Anonymous) for node in sql.nodes),
    }
    may_raise = sql.tree is None or not all(map(_TypeChecker(sql, named).never_raises, sql.nodes))
    has_zoned_column = any(re.search(r"(?i)tz|with time zone", c.type) or c.kind is Kind.TIMESTAMPTZ for c in named)
    needs_utc = (
        (has_zoned_column and (may_raise or bool(texts)))
        or any(map(_ZONED_WORD.fullmatch, words - {column.name.lower() for column in named}))
        or any(map(_ZONED_CALL.fullmatch, calls))
        or found[Dependency.UNKNOWN]
        or found[Dependency.CLOCK]
    )
    return Traits(frozenset(), may_raise, frozenset(key for key, holds in found.items() if holds), needs_utc)


def window_positions(sql: RawSql) -> list[int]:
    """The opening bracket of each OVER clause outside subqueries."""
    return [at + 1 for at in sql.calls if sql.symbols[at] == "over" and not sql.in_subquery[at]]


def is_condition(sql: RawSql) -> bool:
    return isinstance(sql.tree, CONDITIONS)


def shows_no_cell(sql: RawSql) -> bool:
    """Whether it reads columns only through counts, sums and averages, so that its value shows no cell."""
    if sql.tree is None:
        return False
    outside = sql.tree.walk(prune=lambda node: isinstance(node, _BLENDING))
    return not any(isinstance(node, exp.Column | exp.Star) for node in outside)


class _TypeChecker:
    """Enough typing to see that a comparison needs no implicit cast, which is how plain SQL fails on the data."""

    def __init__(self, sql: RawSql, columns: Sequence[Column]) -> None:
        self.by_name: dict[str, set[str | None]] = defaultdict(set)
        for column in columns:
            is_short = column.kind is Kind.FLOAT or (column.precision or 0) <= _SHORT_DIGITS
            family = column.kind if column.kind is Kind.TEXT or column.kind.is_moment else column.type
            family = Kind.BOOLEAN if column.kind is Kind.BOOLEAN else family
            self.by_name[column.name.lower()].add("number" if column.kind.is_number and is_short else family)
        for node in sql.nodes:
            for alias in [node.alias] if isinstance(node, exp.Alias) else node.alias_column_names:
                self.by_name[alias.lower()].add(None)

    def of(self, node: Expr) -> str | None:
        while isinstance(node, (*_KEEPING_TYPE, exp.Subquery, exp.Select)):
            node = node.expressions[0] if isinstance(node, exp.Select) and node.expressions else node.this
        if isinstance(node, exp.Column):
            families = self.by_name[node.name.lower()]
            return next(iter(families)) if len(families) == 1 else None
        if isinstance(node, exp.Cast):
            return Kind.DATE if node.to.is_type("date") else Kind.TIMESTAMP
        if isinstance(node, exp.Count | exp.Length | exp.Avg) or (node.is_number and len(node.name) < _SHORT_DIGITS):
            return "number"
        return Kind.BOOLEAN if isinstance(node, CONDITIONS) else Kind.TEXT if node.is_string else None

    def never_raises(self, node: Expr) -> bool:
        if isinstance(node, _COMPARING):
            operands = [part for part in node.iter_expressions() if not isinstance(part, exp.Null)]
            typed = [part for part in operands if not _is_moment_text(part)]
            families = set(map(self.of, typed))
            moments = families <= {Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ}
            if moments and any(isinstance(part, exp.Cast) for part in typed):
                families = {self.of(part) for part in typed if not isinstance(part, exp.Cast)} or {Kind.DATE}
            alike = len(families) == 1 and None not in families
            return alike and (moments or families == {Kind.TEXT} or len(typed) == len(operands))
        if isinstance(node, _LOGIC):
            return all(self.of(part) is Kind.BOOLEAN for part in node.iter_expressions())
        if isinstance(node, exp.Is):
            return isinstance(node.expression, exp.Null) or self.of(node.this) is Kind.BOOLEAN
        if isinstance(node, exp.Cast):
            return _is_moment_text(node.this) and node.to.is_type(*exp.DataType.TEMPORAL_TYPES)
        if isinstance(node, exp.Subquery):  # as a value, it raises if it has two rows
            return isinstance(node.parent, exp.From) or node.arg_key == "query"
        return isinstance(node, _NEVER_RAISING) or node.is_number


def _is_moment_text(node: Expr) -> bool:
    if node.is_string and re.fullmatch(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d+)?([-+]\d\d:\d\d)?)?", node.name):
        with suppress(ValueError):
            return bool(datetime.fromisoformat(node.name))
    return False
