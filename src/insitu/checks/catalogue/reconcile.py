"""Two tables, compared row by row."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from sqlglot import exp

from insitu.bind.field import Field
from insitu.bind.values import as_typed
from insitu.checks.definition import Subjects, Table, check
from insitu.checks.diff import FullJoin, Match, compare_rows, sides_of
from insitu.checks.diff.meaning import shared_column
from insitu.checks.rule import Counts, FetchedRows, Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import CheckError, Column, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.names import is_query


def _describe_reconcile(other: Any, source: Any, **_: Any) -> str:
    return "the rows match those " + " ".join(["of {other}"] * (other is not None) + ["in {source}"] * bool(source))


@check("reconcile", _describe_reconcile)
def reconcile(
    t: Scope,
    other: Table = None,
    key: Subjects | None = None,
    compare: Subjects | None = None,
    source: str | None = None,
) -> MeasureCoroutine[Verdict]:
    """No row is missing, extra or changed against another table, matched by `key` (by default the run's).

    `other` may be in one of the run's `sources`, where it defaults to this table's name, as it is written. `compare`
    defaults to every other column of this table. Each `where` applies to both tables.
    """
    if t.in_one_segment:
        raise Unsupported("reconcile would not see a segment that this table lacks: use where in place of segment_by")
    there = _other_table(t, other, source)
    t.refuse_vacuous(there.relation is t.relation, "both tables are the same")
    where = trees.and_(*map(there.untracked().test, t.conditions)) if t.conditions else None
    there = there.replace(where=where, missing=t.missing)
    keys = [t.field(name) for name in key] if key else [field.with_missing(t.missing) for field in t.key]
    if not keys:
        raise CheckError("reconcile needs a key")
    if any(field.name.lower() == "difference" for field in keys):
        raise CheckError("reconcile has a column `difference` of its own, so its key cannot have that name")
    only_here = [] if compare else [name for name in t.columns if not there.find(name)]
    only_there = [] if compare else [name for name in there.columns if not t.find(name)]
    compared = (t.column(name).with_missing(t.missing) for name in compare or t.columns if name not in only_here)
    values = [field for field in compared if field.name not in {part.name for part in keys}]
    verdict = yield from (_by_join if source is None else _by_checksums)(t, there, keys, values)

    lone = {f"only {t.relation.label} has": only_here, "only the other table has": only_there}
    notes = [f"{which} the columns {', '.join(names)}" for which, names in lone.items() if names]
    details = {**verdict.details, "columns_only_here": only_here, "columns_only_in_other": only_there}
    success, diagnostics = verdict.success and not only_here, (*verdict.diagnostics, *notes)
    return replace(verdict, success=success, details={"details": details}, diagnostics=diagnostics)


def _other_table(t: Scope, other: Table, source: str | None) -> Scope:
    if source is None and other is None:
        raise CheckError("reconcile needs another table: give other, source or both")
    itself = t.catalog.source(source).default_table if source else None  # of a file or a DataFrame
    if itself and (other is None or (isinstance(other, str) and not is_query(other))):
        return t.other(itself, source)
    if other is None:
        relation = t.relation.copy_of or t.relation
        is_named = isinstance(relation.source, exp.Table) and relation.source.db  # not a file or a query
        other = (t.written_as or relation.label) if is_named else relation.name
    return t.other(other, source)


def _verdict_from_differences(
    t: Scope, rows: int, found: Mapping[str, int], by_column: Mapping[str, int], repeats: str | None
) -> Verdict:
    """`found` has the number of keys with each kind of difference. `repeats` tells of keys that repeat."""
    failing, changed = sum(found.values()), {name: count for name, count in by_column.items() if count}
    notes = [f"changed: {', '.join(f'{name} in {count:,}' for name, count in changed.items())}"] if changed else []
    if found["missing"] or found["extra"]:
        notes.insert(0, f"{found['missing']:,} missing from this table, {found['extra']:,} extra")
    if repeats:
        notes.insert(0, f"{repeats}, so rows cannot be matched one to one")
    return Verdict(
        not repeats and t.tolerates(failing, rows),
        metrics={f"{how}_row_count": found[how] for how in ("missing", "extra", "changed")},
        details={"changed_by_column": changed},
        diagnostics=tuple(notes),
        counts=Counts(rows, None, failing),
    )


def _by_checksums(t: Scope, there: Scope, keys: list[Field], values: list[Field]) -> MeasureCoroutine[Verdict]:
    pairs = []
    for field in (*keys, *values):
        if (pair := sides_of(field, other := there.field(field.name))) is None:
            types = f"{field.column.type} here and {other.column.type} in the other table"
            raise CheckError(f"{field.name} is {types}: cast one in a query, or leave it out of compare")
        pairs.append(pair)
    width, (ours, theirs) = len(keys), zip(*pairs, strict=True)
    differences = yield from compare_rows((t, there), (ours[:width], theirs[:width]), (ours[width:], theirs[width:]))
    found, by_column, rows = Counter[str](), Counter[str](), differences.our_rows
    duplicate_keys: list[Any] = []
    repeated = Counter[str]()
    for match in differences:
        found[how := _kind_of_difference(match)] += 1
        if how == "duplicate" and len(duplicate_keys) < t.result_format.row_limit:
            duplicate_keys.append(next(filter(None, match.rows))[:width])
        repeated.update(side for side, count in zip(("this", "the other"), match.counts, strict=True) if count > 1)
        by_column.update(values[at].name for at in match.changed)
        rows += 1 - match.counts[0]  # each key counts once

    def shown() -> Iterator[Sequence[Any]]:
        for match in differences:
            our_row, their_row = match.rows
            left, right = (row or [None] * len(pairs) for row in (our_row, their_row))
            both = chain.from_iterable(zip(left[width:], right[width:], strict=True))
            yield list(map(as_typed, [*(our_row or right)[:width], _kind_of_difference(match), *both], columns))

    columns = [shared_column(side.column, other.column) for side, other in pairs[:width]]
    columns.append(Column("difference", "text", Kind.TEXT))
    for side, other_side in pairs[width:]:
        columns += [side.column, replace(other_side.column, name=f"other.{side.column.name}")]
    repeats = (f"{n:,} {'key repeats' if n == 1 else 'keys repeat'} in {side} table" for side, n in repeated.items())
    verdict = _verdict_from_differences(t, rows, found, by_column, " and ".join(sorted(repeats)))
    details = {**verdict.details, "duplicate_keys": duplicate_keys} if duplicate_keys else verdict.details
    metrics = {**verdict.metrics, "duplicate_group_count": found["duplicate"]}
    return replace(verdict, metrics=metrics, details=details, rows=FetchedRows(tuple(columns), shown))


def _kind_of_difference(match: Match) -> str:
    ours, theirs = match.counts
    return "duplicate" if max(ours, theirs) > 1 else "missing" if not ours else "changed" if theirs else "extra"


def _by_join(t: Scope, there: Scope, keys: list[Field], values: list[Field]) -> MeasureCoroutine[Verdict]:
    join = FullJoin(t, there, keys, values)
    joined, left, right, left_keyed, right_keyed = yield (
        t.listing(join.counts(), f"joins {there.relation.label} by key"),
        t.count(),
        there.count(),
        *(scope.aggregate("COUNT", value) for scope, value in zip((t, there), join.pairs[0], strict=True)),
    )
    rows, with_our_key, with_their_key, changed = (
        sum(count or 0 for count in parts) for parts in zip(*joined, strict=True)
    )
    missing = rows - with_our_key - (left - left_keyed)  # a row with no key is in the join once, and matches nothing
    extra = rows - with_their_key - (right - right_keyed)
    by_column = {}
    if changed:
        ((counts,),) = yield [t.listing(join.counts_by_column(), "counts the changes in each column")]
        by_column = {field.name: int(count or 0) for field, count in zip(values, counts, strict=True)}
    found = {"missing": missing, "extra": extra, "changed": changed}
    repeats = None if left + missing == rows == right + extra else "a key repeats"
    return replace(_verdict_from_differences(t, rows, found, by_column, repeats), query=join.differences())
