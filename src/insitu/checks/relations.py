"""Checks of this table against another."""

import re
from itertools import accumulate, chain

from sqlglot import exp

from insitu.checks.missing import ignored
from insitu.dialects import trees
from insitu.dialects.driver import split_name
from insitu.dialects.trees import Expr
from insitu.model import CheckError, Unsupported
from insitu.rules import Asking, Counts, Field, RowRule, Scope, Subjects, Table, Verdict, check
from insitu.rules.readings import to_join

_BEFORE_AND_AFTER_LAST_DOT = re.compile(r'(.+?)\.\s*("(?:[^"]|"")+"|`(?:[^`]|``)+`|[^."`]+)\s*')  # outside quotes


@check("references", lambda key, **_: "{columns} is in {to}" + (" ({key})" if key else ""))
def references(t: Scope, columns: Subjects, to: Table, key: Subjects | None = None) -> RowRule:
    """Each value is in another table: `to` is `table.column`, or a table or query whose columns are `key`.

    For several columns, `key` defaults to the same names, and a row with a NULL in any of them is missing.
    """
    own = [t.field(column) for column in columns]
    parent, key = (t.other(to), key or columns) if key or len(own) > 1 else _table_and_column(t, to, columns)
    if len(key) != len(own):
        raise CheckError(f"{len(own)} columns cannot refer to a key of {len(key)}")
    paired = (Field.paired(*to_join(child, parent.field(name))) for child, name in zip(own, key, strict=True))
    children, parents = zip(*chain.from_iterable(paired), strict=True)
    found, *_ = t.look_up(parent.select(parents).distinct(copy=False), children)
    return RowRule(trees.not_(trees.is_null(found)), ignored(own, "any_missing"))


def _table_and_column(t: Scope, to: Table, same_name: Subjects) -> tuple[Scope, Subjects]:
    if not isinstance(to, str):
        return t.other(to), same_name
    if not (found := _BEFORE_AND_AFTER_LAST_DOT.fullmatch(to)):
        raise CheckError(f"write the reference as {to}.column, or give its key")
    return t.other(found[1]), split_name(found[2])


@check("row_count_equal", "the number of rows equals that of {other}")
def row_count_equal(t: Scope, other: Table = None, source: str | None = None) -> Asking[Verdict]:
    """The number of rows equals that of the whole of another table or query, here or in one of the run's `sources`."""
    if other is None:
        raise Unsupported("row_count_equal needs a second relation, `other`")
    left, right = yield t.count(), t.other(other, source).count()
    return Verdict(left == right, {"self": left, "other": right}, {"left_row_count": left, "right_row_count": right})


@check("reconcile", "the rows match those of {other}")
def reconcile(t: Scope, other: Table, key: Subjects | None = None, compare: Subjects | None = None) -> Asking[Verdict]:
    """No row is missing, extra or changed against another table, matched by `key` (by default the run's).

    `compare` defaults to every other column of this table. Each `where` applies to both tables.
    """
    there = t.other(other)
    there = there.but(where=trees.and_(*map(there.test, t.conditions)) if t.conditions else None)
    keys = [t.field(name) for name in key] if key else list(t.key)
    if not keys:
        raise CheckError("reconcile needs a key")
    if any(field.name.lower() == "difference" for field in keys):
        raise CheckError("reconcile has a column `difference` of its own, so its key cannot have that name")
    values = [t.column(name) for name in compare or t.columns if t.column(name).name not in {k.name for k in keys}]
    differences = _differences(t, there, keys, values)
    kinds = [
        trees.compare(trees.column("difference"), "=", trees.text(word)) for word in ("missing", "extra", "changed")
    ]
    counts = trees.select([trees.count_rows(), *map(t.dialect.count_if, kinds)], differences)
    (joined,), left, right = yield t.listing(counts, f"joins {there.relation.label} by key"), t.count(), there.count()
    rows, missing, extra, changed = (count or 0 for count in joined)
    repeats = not left + missing == rows == right + extra
    return Verdict(
        not repeats and t.tolerates(missing + extra + changed, rows),
        metrics={"missing_row_count": missing, "extra_row_count": extra, "changed_row_count": changed},
        diagnostics=("a key repeats, so rows cannot be matched one to one",) if repeats else (),
        counts=Counts(rows, None, missing + extra + changed),
        query=trees.select([exp.Star()], differences, where=trees.not_(trees.is_null(trees.column("difference")))),
    )


def _differences(t: Scope, there: Scope, keys: list[Field], compared: list[Field]) -> Expr:
    """Each key of either table, with how its rows differ or NULL."""
    paired = [Field.paired(*to_join(field, there.field(field.name))) for field in keys]
    *starts, width = accumulate(map(len, paired), initial=0)
    paired += [field.paired(there.field(field.name)) for field in compared]
    pairs = list(chain.from_iterable(paired))
    names = [f"__column{n}" for n in range(len(pairs) + 1)]
    ours, theirs = ([trees.column(name, side) for name in names] for side in ("ours", "theirs"))
    sides = [
        trees.subquery(scope.select(list(map(trees.alias, [*values, trees.number(1)], names))), side)
        for scope, side, values in zip((t, there), ("ours", "theirs"), zip(*pairs, strict=True), strict=True)
    ]
    matched = trees.and_(*(trees.compare(ours[n], "=", theirs[n]) for n in range(width)))
    changed = trees.differ(zip(ours[width:-1], theirs[width:-1], strict=True))
    tests = {"missing": trees.is_null(ours[-1]), "extra": trees.is_null(theirs[-1]), "changed": changed}
    difference = exp.Case(ifs=[exp.If(this=test, true=trees.text(word)) for word, test in tests.items()])
    shown = [
        trees.alias(exp.Coalesce(this=ours[n], expressions=[theirs[n]]), key.name)
        for n, key in zip(starts, keys, strict=True)
    ]
    join = exp.Join(this=sides[1], side="FULL", on=matched)
    return trees.subquery(
        trees.select([*shown, trees.alias(difference, "difference")], sides[0], joins=[join]), "pairs"
    )
