"""The table as one check sees it. A definition gets one, and builds its rule or asks for its measures with it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from fractions import Fraction
from functools import partial
from typing import Any, Protocol
from zlib import crc32

from sqlglot import exp

from insitu.bind import parsing, user_sql
from insitu.bind.field import Field
from insitu.bind.parameters import resolve
from insitu.bind.rows import Rows, looked_up
from insitu.checks.definition import CATALOGUE, show_test
from insitu.checks.rule import GroupRule, RowRule, Rule
from insitu.dialects import Dialect, Relation
from insitu.measures import Aggregate, Count, Groups, RawQuery
from insitu.model import (
    NUMBER_KINDS,
    Check,
    CheckError,
    Column,
    ColumnRef,
    Kind,
    Nulls,
    ResultFormat,
    Unsupported,
    did_you_mean,
    find_name,
)
from insitu.model.suite import share
from insitu.model.unquoted import unwrap
from insitu.sql import trees
from insitu.sql.trees import Expr


class Catalog(Protocol):
    """A database, as far as binding needs one."""

    dialect: Dialect
    database: str | None

    @property
    def error_aborts_transaction(self) -> bool:
        """Whether an error in the data would abort the user's own open transaction."""

    def relation(self, table: str | Expr) -> Relation: ...

    def schema_of(self, kind: str, name: str) -> Expr | None: ...

    def source(self, name: str) -> "Catalog": ...


@dataclass
class Scope:
    catalog: Catalog
    rows: Rows
    now: datetime
    parameters: Mapping[str, Any] = field(default_factory=dict)
    result_format: ResultFormat = field(default_factory=ResultFormat)
    key_names: tuple[str, ...] = ()
    conditions: tuple[Any, ...] = ()  # the run's and the check's `where`, as they were written

    # One check's own
    where: Expr | None = None
    segments: tuple[Field, ...] = ()
    in_one_segment: bool = False  # `where` then also picks it out
    missing: Sequence[Any] = ()
    mostly: float = 1
    fields: dict[str, Field] = field(default_factory=dict)  # those that its rule has used
    may_raise: list[Expr] = field(default_factory=list)  # the user's SQL in its rule that does more than compare

    def __post_init__(self) -> None:
        self.dialect = self.catalog.dialect
        self.relation = self.rows.relation
        self.columns = {column.name: column for column in self.relation.columns}
        self._fields: dict[str, Field] = {}

    @classmethod
    def open(cls, catalog: Catalog, table: Any, now: datetime, parameters: Mapping[str, Any], **more: Any) -> "Scope":
        """On a table's name, a query (as text, or already bound), an Ibis table or a relation."""
        if parsing.is_query(table) if isinstance(table, str) else not isinstance(table, Expr | Relation):
            table = user_sql.query(table, catalog, now, parameters)
        relation = table if isinstance(table, Relation) else catalog.relation(table)
        rows = Rows(relation, catalog.dialect, database=catalog.database)
        return cls(catalog, rows, now, parameters, **more)

    def replace(self, **changes: Any) -> "Scope":
        changed = object.__new__(Scope)
        vars(changed).update(vars(self), **changes)
        return changed

    def untracked(self) -> "Scope":
        """For binding something that is not what the check is about: a filter, a key, a segment."""
        return self.replace(fields={}, may_raise=[], missing=(), where=None, segments=())

    def for_check(self, check: Check) -> "Scope":
        """With the check's filter, segments, missing values and tolerance."""
        mostly = share(unwrap(resolve(check.mostly, self.parameters, self.now)))
        scope = self.replace(fields={}, may_raise=[], missing=check.missing, mostly=mostly)
        if check.where is not None:
            scope.where, scope.conditions = self.untracked().test(check.where), (*self.conditions, check.where)
        scope.segments = tuple(self.column(name).as_key() for name in check.segment_by)
        for segment in scope.segments:
            if segment.kind in (Kind.JSON, Kind.BINARY, Kind.INTERVAL, Kind.OTHER):
                raise Unsupported(f"{segment.name} is {segment.column.type}, which cannot name a segment")
        return scope

    @property
    def user_sql(self) -> list[Expr]:
        """The user's SQL and Ibis expressions in the check's rule."""
        return self.may_raise

    def other(self, table: Any, source: str | None = None) -> "Scope":
        """The whole of another relation, in this database or in one of the run's `sources`."""
        catalog = self.catalog if source is None else self.catalog.source(source)
        return Scope.open(catalog, table, self.now, self.parameters, result_format=self.result_format)

    # Columns

    @property
    def key(self) -> list[Field]:
        try:
            return [self.column(name) for name in self.key_names]
        except CheckError as error:
            raise CheckError(f"in the key: {error}") from None

    @property
    def taken(self) -> list[str]:
        """The columns that any check of the run has asked for so far."""
        return list(self._fields)

    def field(self, subject: Any, *kinds: Kind) -> Field:
        """A column by name, or an expression in SQL or Ibis. With `kinds`, it must be one of them."""
        found = self.column(subject.column if isinstance(subject, ColumnRef) else subject)
        if self.where and not isinstance(found.stored, exp.Column):  # it may raise on a row that the filter leaves out
            found = Field.of(found.column, trees.case(self.where, found.stored), self.dialect)
        if self.missing:
            found = found.with_missing(self.missing)
        found = self.fields.setdefault(found.name, found)
        return found.require(*kinds) if kinds else found

    def number(self, subject: Any) -> Field:
        return self.field(subject, *NUMBER_KINDS)

    def text(self, subject: Any) -> Field:
        return self.field(subject, Kind.TEXT)

    def operand(self, value: Any) -> Any:
        """A value, or the field that stands in its place."""
        return self.field(value) if isinstance(value, ColumnRef) else value

    def column(self, subject: Any) -> Field:
        """As `field`, without making it one of the check's own."""
        if not isinstance(subject, str):
            return self._computed(subject)
        if subject not in self._fields:
            if name := find_name(subject, self.columns):
                readings = partial(self.relation.readings, name)
                self._fields[subject] = Field.of(self.columns[name], trees.column(name), self.dialect, readings)
            elif re.search(r"\w\(|\|\||::|->| [-+*/] ", subject) or self._is_nested(subject):
                return self._computed(subject)
            else:
                hint = did_you_mean(subject, self.columns)
                raise CheckError(f"there is no column {subject!r} in {self.relation.label}{hint}")
        return self._fields[subject]

    def _is_nested(self, subject: str) -> bool:
        """As `address.city` is, if `address` may be a struct."""
        outer = find_name(subject.partition(".")[0].strip('"`'), self.columns)
        return outer is not None and self.columns[outer].kind in (Kind.OTHER, Kind.JSON)

    def _computed(self, subject: Any) -> Field:
        value = self.replace(fields={}).expression(subject)
        return Field.of(replace(self._described(value), name=show_test(subject)), trees.wrap(value), self.dialect)

    def _described(self, value: Expr) -> Column:
        (column,) = self.catalog.relation(self.rows.select([trees.alias(value, "value")])).columns
        return column

    # Tests of a row

    def expression(self, written: Any, *, aggregate: bool = False) -> Expr:
        """A user's SQL or Ibis function, bound to this table."""
        tree = user_sql.expression(written, self, aggregate=aggregate)
        if user_sql.computes(tree):
            self.may_raise.append(tree)
        return tree

    def test(self, test: Any) -> Expr:
        """True, false or NULL on each row: SQL, an Ibis function, or a row or group check."""
        if not isinstance(test, Check):
            return self._condition(test)
        if test.segment_by or test.skip or test.mostly != 1:
            raise CheckError(f"segment_by, skip and mostly belong on the whole check, not on the {test.kind} within it")
        where = None if test.where is None else self.test(test.where)
        inner = self.replace(missing=test.missing or self.missing, where=trees.both(self.where, where))
        rule = inner.rule(test)
        if not isinstance(rule, RowRule | GroupRule):
            raise CheckError(f"{test.kind} judges the table as a whole, so it cannot be a test of one row")
        truth = inner.row_rule(rule).truth
        if test.nulls in (Nulls.FAIL, Nulls.PASS):
            truth = exp.Coalesce(this=truth, expressions=[exp.Boolean(this=test.nulls is Nulls.PASS)])
        return trees.case(where, truth)

    def _condition(self, written: Any) -> Expr:
        tree = self.expression(written)
        if not isinstance(tree.unnest(), exp.Predicate | exp.Connector | exp.Not | exp.Boolean):
            column = self._described(tree)
            if column.kind is not Kind.BOOLEAN:  # some engines would take any number but 0 as true
                raise CheckError(f"{show_test(written)} is {column.type}, where true or false is needed")
        return tree

    def arguments(self, check: Check) -> Mapping[str, Any]:
        args = resolve(check.args, self.parameters, self.now)
        return args if args is check.args else CATALOGUE[check.kind].checked(args)

    def rule(self, check: Check) -> Rule:
        return CATALOGUE[check.kind].function(self, **self.arguments(check))

    def row_rule(self, rule: RowRule | GroupRule) -> RowRule:
        """A group's rule as a test of each of its rows."""
        if isinstance(rule, RowRule):
            return rule
        size = self.over(trees.count_rows(), [key.value for key in rule.keys])
        return RowRule(trees.not_(trees.outside(size, *rule.sizes)), rule.missing)

    def over(self, function: Expr, partition: Sequence[Expr] = (), order: Sequence[Expr] = ()) -> Expr:
        """A window over the rows that the check covers, within each segment."""
        return trees.over(function, [*self.partition, *partition], order)

    @property
    def partition(self) -> list[Expr]:
        return [*(segment.value for segment in self.segments), *([trees.is_true(self.where)] if self.where else [])]

    def look_up(self, query: exp.Select, on: Sequence[Expr], *, null_safe: bool = False) -> list[Expr]:
        """The query's columns, from its one row whose first columns equal `on`; NULL where it has none."""
        names = [f"__column{n}" for n in range(1, len(query.expressions) + 1)]
        query = exp.Select(**{**query.args, "expressions": list(map(trees.alias, query.expressions, names))})
        called = f"lookup_{crc32(' '.join(map(self.dialect.sql, [query, *on])).encode()):08x}"
        equal = self.dialect.null_safe_eq if null_safe else lambda left, right: trees.compare(left, "=", right)
        condition = trees.and_(*(equal(own, trees.column(name, called)) for own, name in zip(on, names, strict=False)))
        join = exp.Join(this=trees.subquery(query, called), side="LEFT", on=condition)
        return [looked_up(join, name) for name in names]

    def statistics(self, *aggregates: Expr) -> list[Expr]:
        """Aggregates of the check's rows, within each segment, as values that a row can be compared with."""
        by = [segment.value for segment in self.segments]
        return self.look_up(self.select([*by, *aggregates], group=by), by, null_safe=True)[len(by) :]

    # Measures of the check's rows

    def select(self, columns: Sequence[Expr], *, where: Expr | None = None, **clauses: Any) -> exp.Select:
        return self.rows.select(columns, where=trees.both(self.where, where), **clauses)

    def with_filter(self, test: Expr) -> Expr:
        """`test`, on the check's rows only. An engine may reorder AND, so SQL that can raise is guarded."""
        if self.may_raise:
            return trees.case(trees.both(self.rows.where, self.where), test)
        return trees.and_(self.where, test)

    def count(self, test: Expr | None = None) -> Count:
        return Count(self.rows, self.where if test is None else self.with_filter(test))

    def aggregate(self, function: str | Callable[[Expr], Expr], value: Expr) -> Aggregate:
        """A function that ignores NULL, so that the check's filter needs no scan of its own."""
        own = trees.case(self.where, value)
        return Aggregate(self.rows, trees.call(function, own) if isinstance(function, str) else function(own))

    def groups(self, keys: Iterable[Field], sizes: tuple[int, int | None], where: Expr | None = None) -> Groups:
        return Groups(self.rows, tuple(keys), trees.both(self.where, where), sizes)

    def listing(self, query: Expr, reason: str) -> RawQuery:
        return RawQuery(self.rows, query, reason=reason)

    def tolerates(self, failing: int, evaluated: int) -> bool:
        return not failing or Fraction(evaluated - failing, evaluated) >= Fraction(str(self.mostly))
