"""The table as one check sees it. A definition gets one, and builds its rule or asks for its measures with it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from fractions import Fraction
from typing import Any

from sqlglot import exp

from insitu.bind import user_query, user_sql
from insitu.bind.field import Field
from insitu.bind.parameters import resolve
from insitu.bind.rows import Rows
from insitu.bind.table import BoundTable, Catalog
from insitu.checks.definition import CATALOGUE, show_test
from insitu.checks.rule import GroupRule, RowRule, Rule
from insitu.checks.whole_table import unique_in
from insitu.dialects import Relation
from insitu.measures import Aggregate, Count, Groups, MeasureCoroutine, RawQuery
from insitu.model import NUMBER_KINDS, Check, CheckError, ColumnRef, Kind, Nulls, ResultFormat, Unsupported
from insitu.model.suite import read_share
from insitu.model.unquoted import unwrap
from insitu.sql import trees
from insitu.sql.names import is_query
from insitu.sql.notes import WindowName, traits, with_note
from insitu.sql.trees import Expr

_EXPRESSION = re.compile(r"\A\(|\w\(|\|\||::|->| [-+*/] ")  # tells SQL from a column's name that is misspelled
_OF_THE_WHOLE_CHECK = ("segment_by", "skip", "thresholds", "on_fail", "actions", "change", "mute")


@dataclass
class Scope(BoundTable):
    """The `t` of each check's function: the table, with that check's filter, segments and missing values."""

    result_format: ResultFormat = field(default_factory=ResultFormat)
    key_names: tuple[str, ...] = ()
    conditions: tuple[Any, ...] = ()  # the run's and the check's `where`, as they were written
    whole_table: Rows | None = None  # where the run is on one partition of it
    written_as: str | None = None  # the table's name, as the suite or the run gives it
    in_one_segment: bool = False  # `where` includes the test that selects one segment
    mostly: float = 1
    must_be_able_to_fail: bool = False
    follows_engine: bool = False  # the check is another tool's, which leaves equality and truth to the engine
    fields: dict[str, Field] = field(default_factory=dict)  # the columns that the check's rule has asked for

    @classmethod
    def open(cls, catalog: Catalog, table: Any, now: datetime, parameters: Mapping[str, Any], **more: Any) -> "Scope":
        """On a table's name, a query (as text, or already bound), an Ibis table or a relation."""
        if not isinstance(table, str | Expr | Relation):
            from insitu.bind import ibis_sql

            table = ibis_sql.query(table, catalog.dialect)
        if isinstance(table, str) and is_query(table):
            table = user_query.query(table, catalog, now, parameters)
        more["written_as"] = table if isinstance(table, str) else None
        relation = table if isinstance(table, Relation) else catalog.relation(table)
        return cls(catalog, Rows(relation, catalog.dialect, database=catalog.database), now, parameters, **more)

    def replace(self, **changes: Any) -> "Scope":
        return replace(self, **changes)

    def untracked(self) -> "Scope":
        """A copy for binding a filter, a key or a segment, whose columns must not be recorded in `fields`."""
        return replace(self, fields={}, missing=(), where=None, segments=())

    def for_check(self, check: Check) -> "Scope":
        """With the check's filter, segments, missing values and tolerance."""
        mostly = read_share(unwrap(resolve(check.mostly, self.parameters, self.now)))
        scope = replace(self, fields={}, missing=check.missing, mostly=mostly, follows_engine=bool(check.grading))
        # Other tools have their own rules, and history can fail a check.
        scope.must_be_able_to_fail = not (check.gx or check.grading or check.may_be_vacuous or check.change)
        scope.refuse_vacuous(not (mostly or check.thresholds or check.on_fail), "mostly is 0")
        if check.where is not None:
            filtering = replace(self.untracked(), follows_engine=scope.follows_engine)
            scope.where, scope.conditions = filtering.test(check.where), (*self.conditions, check.where)
        scope.segments = tuple(self.column(name).as_key() for name in check.segment_by)
        for segment in scope.segments:
            if segment.kind in (Kind.JSON, Kind.BINARY, Kind.INTERVAL, Kind.OTHER):
                raise Unsupported(f"{segment.name} is {segment.column.type}, which cannot name a segment")
        return scope

    def other(self, table: Any, source: str | None = None) -> "Scope":
        """The whole of another relation, in this database or in one of the run's `sources`."""
        catalog = self.catalog if source is None else self.catalog.source(source)
        return Scope.open(catalog, table, self.now, self.parameters, result_format=self.result_format)

    def refuse_vacuous(self, cannot_fail: object, why: str) -> None:
        """For arguments with which a check would pass on any data."""
        if cannot_fail and self.must_be_able_to_fail:
            raise CheckError(f"this check could never fail: {why}")

    # Columns

    @property
    def key(self) -> list[Field]:
        try:
            return [self.column(name) for name in self.key_names]
        except CheckError as error:
            raise CheckError(f"in the key: {error}") from None

    def column(self, subject: Any) -> Field:
        """A column by name, a struct's field, or an expression in SQL or Ibis."""
        written = subject
        if isinstance(subject, str):
            outer, dot, path = subject.partition(".")
            struct = self.find(outer.strip('"`')) if dot else None
            is_path = struct and self.columns[struct].kind in (Kind.OTHER, Kind.JSON)
            if self.find(subject) or not (is_path or _EXPRESSION.search(subject)):
                return self.stored(subject)
            if struct and is_path:  # without brackets, some engines take the column for a table
                written = f"({self.dialect.sql(trees.name(struct))}).{path}"
        value = replace(self, fields={}).expression(written)
        column = replace(self.describe(value), name=show_test(subject))
        if user_sql.user_sql_note(value).is_condition and (condition := self.dialect.as_condition(value, column)):
            value, column = condition, replace(column, kind=Kind.BOOLEAN)  # the engine may call it a number
        return Field.of(column, value, self.dialect)

    def field(self, subject: Any, *kinds: Kind) -> Field:
        """As `column`, with `missing` applied, and recorded as a checked column. It must be of one of any `kinds`."""
        found = self.column(subject.column if isinstance(subject, ColumnRef) else subject)
        if self.where and not isinstance(found.stored, exp.Column):  # it may raise on a row that the filter leaves out
            found = Field.of(found.column, trees.case(self.where, found.stored), self.dialect)
        if self.follows_engine and found.kind is Kind.OTHER:  # a composite may be NULL when all of its fields are
            found = replace(found, is_null=trees.is_null(found.stored))
        found = found.with_missing(self.missing)
        self.fields.setdefault(found.name, found)
        return found.require(*kinds) if kinds else found

    def number(self, subject: Any) -> Field:
        return self.field(subject, *NUMBER_KINDS)

    def text(self, subject: Any) -> Field:
        """A UUID is read as its text."""
        if (found := self.field(subject)).kind is Kind.UUID:
            return found.derived(self.dialect.cast(found.value, Kind.TEXT), replace(found.column, kind=Kind.TEXT))
        return found.require(Kind.TEXT)

    def group_keys(self, subjects: Iterable[Any] | None) -> list[Expr]:
        fields = map(self.field, subjects or ())
        return [each.stored if self.follows_engine else each.as_key().value for each in fields]

    def operand(self, value: Any) -> Any:
        """A value, or the field that stands in its place."""
        return self.field(value) if isinstance(value, ColumnRef) else value

    # Tests of a row

    def expression(self, written: Any, *, aggregate: bool = False) -> Expr:
        """A user's SQL or Ibis function, bound to this table."""
        text = resolve(written, self.parameters, self.now)
        if not isinstance(text, str):
            from insitu.bind import ibis_sql

            text = ibis_sql.expression(text, self, aggregate=aggregate)
        bound = user_sql.expression(text, self, aggregate=aggregate)
        for name in user_sql.user_sql_note(bound).subjects:
            self.field(name)
        return bound

    def test(self, test: Any) -> Expr:
        """True, false or NULL on each row: SQL, an Ibis function, or a row or group check."""
        if not isinstance(test, Check):
            bound = self.expression(test)
            if user_sql.user_sql_note(bound).is_condition:
                return bound
            if (condition := self.dialect.as_condition(bound, column := self.describe(bound))) is None:
                if self.follows_engine and column.kind is Kind.INTEGER:
                    return trees.as_truth(bound)
                raise CheckError(f"{show_test(test)} is {column.type}, where true or false is needed")
            return condition
        if test.refusal:
            raise test.refusal
        misplaced = [name for name in _OF_THE_WHOLE_CHECK if getattr(test, name)]
        if test.mostly != 1:
            misplaced.append("mostly")
        if misplaced:
            raise CheckError(f"{misplaced[0]} belongs on the whole check, not on the {test.kind} within it")
        where = None if test.where is None else self.test(test.where)
        inner = replace(self, missing=test.missing or self.missing, where=trees.both(self.where, where))
        rule = inner.rule(test)
        if not isinstance(rule, RowRule | GroupRule):
            raise CheckError(f"{test.kind} judges the table as a whole, so it cannot be a test of one row")
        rule = inner.row_rule(rule)
        truth, nulls = rule.truth, test.nulls or rule.nulls
        if nulls is not Nulls.SKIP:
            truth = exp.Coalesce(this=truth, expressions=[exp.Boolean(this=nulls is Nulls.PASS)])
        return trees.case(where, truth)

    def arguments(self, check: Check) -> Mapping[str, Any]:
        args = resolve(check.args, self.parameters, self.now)
        return args if args is check.args else CATALOGUE[check.kind].check_arguments(args)

    def rule(self, check: Check) -> Rule:
        return CATALOGUE[check.kind].function(self, **self.arguments(check))

    def row_rule(self, rule: RowRule | GroupRule) -> RowRule:
        """A group's rule as a test of each of its rows."""
        if isinstance(rule, RowRule):
            return rule
        if self.whole_table and rule.sizes == (1, 1):
            return unique_in(self.whole_table, self, rule)
        size = self.over("copies", trees.count_rows(), [key.value for key in rule.keys])
        return RowRule(trees.not_(trees.outside(size, *rule.sizes)), rule.missing)

    def over(self, name: str, function: Expr, partition: Sequence[Expr] = (), order: Sequence[Expr] = ()) -> Expr:
        """A window over the rows that the check covers, within each segment. A query calls its value `name`."""
        return with_note(trees.over(function, [*self.partition, *partition], order), WindowName(name))

    # Measures of the check's rows

    def with_filter(self, test: Expr) -> Expr:
        """`test`, on the check's rows only. An engine may reorder AND, so SQL that can raise is guarded."""
        if (self.rows.where or self.where) and traits(test).may_raise:
            return trees.case(trees.both(self.rows.where, self.where), test)
        return trees.and_(self.where, test)

    def count(self, test: Expr | None = None) -> Count:
        return Count(self.rows, self.where if test is None else self.with_filter(test))

    def aggregate(self, function: str | Callable[[Expr], Expr], value: Expr) -> Aggregate:
        """A function that ignores NULL, so that the check's filter needs no scan of its own."""
        filtered = trees.case(self.where, value)
        return Aggregate(self.rows, trees.call(function, filtered) if isinstance(function, str) else function(filtered))

    def groups(self, keys: Iterable[Field], sizes: tuple[int, int | None], where: Expr | None = None) -> Groups:
        return Groups(self.rows, tuple(keys), trees.both(self.where, where), sizes)

    def listing(self, query: Expr, reason: str) -> RawQuery:
        """A whole query, whose answer is its rows. It must limit their number itself."""
        return RawQuery(self.rows, query, reason=reason)

    def first_value(self) -> MeasureCoroutine[Any]:
        """Of a scope on a query: the first column of its one row, or None if it has no row."""
        first_two = trees.select([exp.Star()], self.relation.source, limit=2)
        (rows,) = yield [self.listing(first_two, "the value of a check's query")]
        if len(rows) > 1:
            raise CheckError("the query must return one row, and it returns several")
        return rows[0][0] if rows else None

    def tolerates(self, failing: int, evaluated: int) -> bool:
        """Whether enough of the evaluated rows pass to meet `mostly`."""
        return not failing or Fraction(evaluated - failing, evaluated) >= Fraction(str(self.mostly))
