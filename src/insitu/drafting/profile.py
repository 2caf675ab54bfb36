"""Profiles a table in three scans: totals, a sample that suggests rules, and a count of the rows that break them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any

from sqlglot import exp

from insitu.bind.values import as_typed
from insitu.checks import make_check
from insitu.checks.scope import Scope
from insitu.dialects.relation import DeclaredKey
from insitu.drafting import contents, keys
from insitu.drafting.facts import ColumnFacts, Inference, Key, TableFacts
from insitu.drafting.sample import RowSample, count_distinct
from insitu.measures import Aggregate, Measure
from insitu.model import Check
from insitu.plan import AnswerCoroutine, bind
from insitu.sql import trees
from insitu.sql.names import join_name

_ENDS = ("MIN", "MAX")
_MOST_MOMENTS = 6  # columns of dates or times that are compared with each other
_LEAST_IN_ORDER = 20  # rows


def profile(
    t: Scope, declared: Sequence[DeclaredKey], guessed: Sequence[DeclaredKey], labels: Mapping[str, list[str]]
) -> AnswerCoroutine[TableFacts]:
    filtered = {column.name for column in t.rows.where.find_all(exp.Column)} if t.rows.where else set()
    columns = {name: ColumnFacts(t.column(name), name in filtered) for name in t.columns}
    table = TableFacts(t.relation.label, t.relation.name, t.now, 0, columns)
    for key in dict.fromkeys(declared):
        if key.parent:
            table.references.append(Inference(_references_check(key), declared="a declared foreign key"))
        elif all(set(key.columns) != set(other.columns) for other in table.keys) or key.primary:
            table.keys = [other for other in table.keys if set(other.columns) != set(key.columns)]
            table.keys.append(Key(key.columns, declared=True, primary=key.primary))
    table.references += [Inference(_references_check(key)) for key in guessed]
    for name in filter(labels.get, labels):
        columns[name].values = Inference(
            make_check("in", column=name, values=labels[name]), declared="its enum's labels"
        )
    yield from _measure_column_totals(t, table)

    sample = RowSample(t, table.rows)
    keys.add_sample_measures(table, sample)
    contents.add_sample_measures(table, sample)
    listed = yield from _measure_noting_failures(
        table, {("the sample", n): query for n, query in enumerate(sample.listings())}
    )
    found = sample.read([row for rows in listed.values() for row in rows])
    sampled_share = sample.size / table.rows if table.rows else 1
    table.keys += keys.guess_keys(table, found, sampled_share)
    yield from _count_rows_breaking_guesses(t, table, contents.guess_from_sample(table, found, sampled_share))
    return table


def _measure_column_totals(t: Scope, table: TableFacts) -> AnswerCoroutine[None]:
    asked: dict[Any, Measure] = {None: t.count()}
    for name, column in table.columns.items():
        x = column.field
        asked[name, "nulls"] = t.count(x.is_null)
        for function in _ENDS if x.kind.is_number or x.kind.is_moment else ():
            asked[name, function] = t.aggregate(partial(t.dialect.min_max, function, column=x.column), x.value)
    moments = [column.field for column in table.columns.values() if column.field.kind.is_moment][:_MOST_MOMENTS]
    pairs = list(permutations(moments, 2))
    asked |= {(first.name, "after", second.name): t.count(first.compare(">", second)) for first, second in pairs}
    found = yield from _measure_noting_failures(table, asked)
    table.orderings = [
        (first.name, second.name)
        for first, second in pairs
        if found.get((first.name, "after", second.name)) == 0
        and found.get((second.name, "after", first.name), 0) >= _LEAST_IN_ORDER
    ]
    table.rows = found[None]
    for name, column in table.columns.items():
        column.filled = table.rows - found[name, "nulls"] if (name, "nulls") in found else None
        column.low, column.high = (as_typed(found.get((name, end)), column.field.column) for end in _ENDS)


def _count_rows_breaking_guesses(
    t: Scope, table: TableFacts, doubtful: Mapping[tuple[str, Any], ColumnFacts]
) -> AnswerCoroutine[None]:
    """Each guess is counted by the very predicate that its check will use, so the draft passes on this table."""
    columns, asked = table.columns.values(), dict[Any, exp.Expr]()
    guesses = [
        *table.references,
        *filter(None, (guess for c in columns for guess in (c.values, c.shape, c.well_typed))),
    ]
    for guess in guesses:
        bound = bind(guess.check, t)
        if bound.error or bound.fails is None:
            table.problems.append(f"{_columns_label(guess.check)}: {bound.error}")
        else:
            asked[_columns_label(guess.check), id(guess)] = t.dialect.count_if(bound.fails)
    for (name, value), column in doubtful.items():
        asked[name, "copies", value] = t.dialect.count_if(column.field.is_in([value]))
    coded = [column for column in columns if column.shape and column.shape.check.kind == "matches"]
    for column in coded:
        length = t.dialect.length(column.field.value)
        asked |= {(column.name, end): trees.call(end, length) for end in _ENDS}
    ranged = {c.name: c.mostly.value for c in columns if c.mostly and c.mostly.kind.is_number}
    asked |= {(name, "number", end): trees.call(end, value) for name, value in ranged.items() for end in _ENDS}
    distinct = {
        key.columns: count_distinct(values)
        for key in table.keys
        if (values := keys.values_to_count_distinct(table, key))
    }
    asked |= {(", ".join(names), "distinct"): count for names, count in distinct.items()}

    # All are of one kind, so that they share a statement.
    found = yield from _measure_noting_failures(
        table, {at: Aggregate(t.rows, sql, bool(distinct)) for at, sql in asked.items()}
    )
    for guess in guesses:
        if (at := (_columns_label(guess.check), id(guess))) in found:
            guess.failing = int(found[at] or 0)
    for (name, value), column in doubtful.items():
        copies = int(found.get((name, "copies", value)) or 0)
        if column.values and column.values.failing is not None and copies < contents.least_copies(column):
            check = column.values.check
            kept = [other for other in check.args["values"] if other != value]
            column.values = Inference(
                replace(check, args={**check.args, "values": kept}), column.values.failing + copies
            )
    for column in coded:
        shortest, longest = (found.get((column.name, end)) for end in _ENDS)
        column.lengths = None if shortest is None or longest is None else (int(shortest), int(longest))
    for name in ranged:
        table.columns[name].low, table.columns[name].high = (found.get((name, "number", end)) for end in _ENDS)
    for key in table.keys:
        rows = table.rows if key.columns[1:] else table.columns[key.columns[0]].filled
        if rows is not None and (number := found.get((", ".join(key.columns), "distinct"))) is not None:
            key.repeats = rows - int(number)


def _measure_noting_failures(table: TableFacts, asked: Mapping[Any, Measure]) -> AnswerCoroutine[dict[Hashable, Any]]:
    """What cannot be measured is noted and left out. Each key begins with its subject; the row count's is None."""
    answers = dict(zip(asked, (yield list(asked.values())), strict=True))
    for at, answer in answers.items():
        if answer.error and at is None:
            raise answer.error
        if answer.error:
            table.problems.append(f"{at[0]}: {answer.error}")
    return {at: answer.value for at, answer in answers.items() if not answer.error}


def _references_check(key: DeclaredKey) -> Check:
    if len(key.columns) == 1:
        return make_check("references", columns=key.columns, to=join_name(*key.parent, *key.parent_columns))
    return make_check("references", columns=key.columns, to=join_name(*key.parent), key=key.parent_columns)


def _columns_label(check: Check) -> str:
    return str(check.args.get("column") or ", ".join(check.args["columns"]))
