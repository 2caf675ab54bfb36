"""Checks of the rows that share a key, however many groups there are."""

from typing import Any, Literal

from sqlglot import exp

from insitu.checks.catalogue.engine_rules import in_range_test, sql_value
from insitu.checks.catalogue.missing import Ignore, ignored_rows_test
from insitu.checks.definition import Subject, Subjects, Value, Values, check
from insitu.checks.rule import GroupRule, Verdict
from insitu.checks.scope import Scope
from insitu.measures import Aggregate, MeasureCoroutine
from insitu.model import CheckError, Kind
from insitu.sql import trees
from insitu.sql.trees import Expr

_METRICS = {
    "row_count": "the number of rows",
    "value_count": "the number of values of {column}",
    "not_null_rate": "the share of rows with a value in {column}",
}


@check("unique", "{columns} is unique")
def unique(t: Scope, columns: Subjects, ignore: Ignore = "all_missing") -> GroupRule:
    """No value, or combination of values, repeats. Every copy fails.

    Two rows that are NULL in the same column, and otherwise equal, are a repeat.
    """
    keys = [t.field(column).as_key() for column in columns]
    return GroupRule(tuple(keys), (1, 1), ignored_rows_test(keys, ignore), "duplicate_group_count")


@check("group_row_count", "the number of rows for each {group_by} is {bounds}")
def group_row_count(t: Scope, group_by: Subjects, min: int = 1, max: int | None = None) -> GroupRule:
    """Every group has this many rows. All rows of a group that does not, fail. NULL is a group."""
    if max is not None and min > max:
        raise CheckError(f"min ({min}) is greater than max ({max})")
    t.refuse_vacuous(max is None and min <= 1, "every group has a row, so give a max, or a min above 1")
    return GroupRule(tuple(t.field(column).as_key() for column in group_by), (min, max))


def _describe_group_metric(of: str, group_by: Any, **_: Any) -> str:
    return f"{_METRICS[of]}{' for each {group_by}' if group_by else ''} is {{bounds}}"


@check("group_metric", _describe_group_metric)
def group_metric(
    t: Scope,
    of: Literal["row_count", "value_count", "not_null_rate"],
    column: Subject = None,
    group_by: Subjects | None = None,
    min: Value = None,
    max: Value = None,
    strict_min: bool = False,
    strict_max: bool = False,
) -> MeasureCoroutine[Verdict]:
    """In each group, or else in the whole table, a count or a share is within bounds. A share of no rows passes."""
    if of != "row_count" and column is None:
        raise CheckError(f"{of} needs a column")
    where = None if group_by else t.where  # without groups, it shares the table's scan
    metric = rows = _count_where(where)
    if of != "row_count":
        metric = _count_where(trees.both(where, trees.not_(t.field(column).is_null)))
    if of == "not_null_rate":
        some_rows = exp.Nullif(this=rows, expression=trees.number(0))
        metric = exp.Div(this=t.dialect.cast(metric, Kind.FLOAT), expression=some_rows, typed=True)
    fails = trees.not_(in_range_test(t, metric, min, max, strict_min, strict_max))
    if not group_by:
        observed, failed = yield [Aggregate(t.rows, metric), Aggregate(t.rows, fails)]
        return Verdict(not failed, observed, {of: observed})
    keys, names = t.group_keys(group_by), [t.field(name).name for name in group_by]
    failing = t.select([*map(trees.alias, keys, names), trees.alias(metric, of)], group=keys, having=fails)
    counting = trees.select([trees.count_rows()], trees.subquery(failing, "groups"))
    (((count,),),) = yield [t.listing(counting, f"the groups of {t.relation.label} that are out of bounds")]
    remarks = (f"failing groups: {count:,}",) if count else ()
    return Verdict(not count, metrics={"failing_group_count": count}, diagnostics=remarks, query=failing)


def _count_where(test: Expr | None) -> Expr:
    return trees.count_rows() if test is None else exp.Count(this=trees.case(test, trees.number(1)))


@check("commonest", "the value of {column} that is number {rank} by frequency is in {values}")
def commonest(
    t: Scope, column: Subject, values: Values, rank: int = 1, cast: str | None = None
) -> MeasureCoroutine[Verdict]:
    """The value at this rank by frequency is one of these, once all are cast to the engine's type `cast`.

    Unlike `mode`, NULL is ranked too, and passes. Of values that tie, the smallest ranks first.
    """
    x, members = t.field(column), [sql_value(t, member) for member in values]
    value = x.stored if t.follows_engine else x.value
    if not members:
        raise CheckError("give at least one value")
    if cast:
        wanted = exp.DataType.build(cast, dialect=t.dialect.grammar)
        value = exp.Cast(this=value, to=wanted)
        members = [exp.Cast(this=member, to=wanted) for member in members]
    ranked, copies = trees.column("ranked"), trees.column("copies")
    counted = t.select([trees.alias(value, ranked.name), trees.alias(trees.count_rows(), copies.name)], group=[value])
    listed, order = exp.In(this=ranked, expressions=members), [trees.descending(copies), ranked]
    ranking = trees.select([listed], trees.subquery(counted, "counted"), order=order, limit=rank)
    (rows,) = yield [t.listing(ranking, f"the commonest values of {t.relation.label}")]
    return Verdict(not 0 < rank <= len(rows) or rows[-1][0] is None or bool(rows[-1][0]))
