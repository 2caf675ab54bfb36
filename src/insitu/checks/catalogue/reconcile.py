"""Two tables, compared row by row."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice, pairwise
from typing import Any

from sqlglot import exp

from insitu.bind.field import Field
from insitu.checks.definition import Subjects, Table, check
from insitu.checks.diff import Match, compare_rows, sides_of
from insitu.checks.diff.meaning import shared_column
from insitu.checks.rule import Counts, FetchedRows, Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import CheckError, Column, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.names import is_query
from insitu.sql.trees import Expr


def _words(other: Any, source: Any, **_: Any) -> str:
    return "the rows match those " + " ".join(["of {other}"] * (other is not None) + ["in {source}"] * bool(source))


@check("reconcile", _words)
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
    can_join = there.catalog is t.catalog and "FULL" in t.dialect.outer_joins
    verdict = yield from (_by_join if can_join else _by_checksums)(t, there, keys, values)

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


def _verdict(t: Scope, rows: int, found: Mapping[str, int], by_column: Mapping[str, int], repeats: bool) -> Verdict:
    """`found` has the number of keys with each kind of difference."""
    failing, changed = sum(found.values()), {name: count for name, count in by_column.items() if count}
    notes = [f"changed: {', '.join(f'{name} in {count:,}' for name, count in changed.items())}"] if changed else []
    if found["missing"] or found["extra"]:
        notes.insert(0, f"{found['missing']:,} missing from this table, {found['extra']:,} extra")
    if repeats:
        notes.insert(0, "a key repeats, so rows cannot be matched one to one")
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
    for match in differences:
        found[_difference(match)] += 1
        by_column.update(values[at].name for at in match.changed)
        rows += 1 - match.counts[0]  # each key counts once

    def shown() -> Iterator[Sequence[Any]]:
        for match in differences:
            left, right = (row or [None] * len(pairs) for row in match.rows)
            both = chain.from_iterable(zip(left[width:], right[width:], strict=True))
            yield [*(match.rows[0] or right)[:width], _difference(match), *both]

    columns = [shared_column(side.column, other.column) for side, other in pairs[:width]]
    columns.append(Column("difference", "text", Kind.TEXT))
    for side, other_side in pairs[width:]:
        columns += [side.column, replace(other_side.column, name=f"other.{side.column.name}")]
    verdict = _verdict(t, rows, found, by_column, repeats=found["duplicate"] > 0)
    details = dict(verdict.details)
    if t.result_format.row_limit and found["duplicate"]:
        repeated = (row[:width] for row in shown() if row[width] == "duplicate")
        details["duplicate_keys"] = list(islice(repeated, t.result_format.row_limit))
    metrics = {**verdict.metrics, "duplicate_group_count": found["duplicate"]}
    return replace(verdict, metrics=metrics, details=details, rows=FetchedRows(tuple(columns), shown))


def _difference(match: Match) -> str:
    ours, theirs = match.counts
    return "duplicate" if max(ours, theirs) > 1 else "missing" if not ours else "changed" if theirs else "extra"


def _by_join(t: Scope, there: Scope, keys: list[Field], values: list[Field]) -> MeasureCoroutine[Verdict]:
    join = _FullJoin(t, there, keys, values)
    (joined,), left, right, left_keyed, right_keyed = yield (
        t.listing(join.counts(), f"joins {there.relation.label} by key"),
        t.count(),
        there.count(),
        *(scope.aggregate("COUNT", value) for scope, value in zip((t, there), join.pairs[0], strict=True)),
    )
    rows, with_our_key, with_their_key, changed = (count or 0 for count in joined)
    missing = rows - with_our_key - (left - left_keyed)  # a row with no key is in the join once, and matches nothing
    extra = rows - with_their_key - (right - right_keyed)
    by_column = {}
    if changed:
        ((counts,),) = yield [t.listing(join.counts_by_column(), "counts the changes in each column")]
        by_column = {field.name: int(count or 0) for field, count in zip(values, counts, strict=True)}
    found = {"missing": missing, "extra": extra, "changed": changed}
    verdict = _verdict(t, rows, found, by_column, repeats=not left + missing == rows == right + extra)
    return replace(verdict, query=join.differences())


class _FullJoin:
    """Each side has the parts of the key, then the compared values, then a 1 that shows that it has a row."""

    def __init__(self, t: Scope, there: Scope, keys: list[Field], compared: list[Field]) -> None:
        paired = [field.joined(there.field(field.name)) for field in keys]
        *starts, width = accumulate(map(len, paired), initial=0)
        for field in compared:
            x, y = field.beside(there.field(field.name))
            strays = [tuple(trees.is_true(trees.not_(side.readable or exp.true())) for side in (x, y))]
            paired.append(x.paired(y) + (strays if x.readable or y.readable else []))  # type: ignore[operator]
        ends = list(accumulate(map(len, paired[len(keys) :]), initial=width))
        self.dialect, self.pairs = t.dialect, list(chain.from_iterable(paired))
        self.key_places = {key.name: start for key, start in zip(keys, starts, strict=True)}
        names = [f"__column{n}" for n in range(len(self.pairs) + 1)]
        self.ours, self.theirs = ([trees.column(name, side) for name in names] for side in ("ours", "theirs"))
        self.source, other = (
            trees.subquery(scope.select(list(map(trees.alias, [*values, trees.number(1)], names))), side)
            for scope, side, values in zip((t, there), ("ours", "theirs"), zip(*self.pairs, strict=True), strict=True)
        )
        self.matched = trees.and_(*(trees.compare(self.ours[n], "=", self.theirs[n]) for n in range(width)))
        if any(key.has_unequal_nan for key in keys):
            same = map(t.dialect.null_safe_eq, self.ours[:width], self.theirs[:width])
            self.matched = trees.and_(*same, trees.not_(trees.or_(*map(trees.is_null, self.ours[:width]))))
        self.changes = [trees.differ(zip(self.ours[a:b], self.theirs[a:b], strict=True)) for a, b in pairwise(ends)]
        self.changed = trees.or_(*self.changes)
        self.joins = [exp.Join(this=other, side="FULL", on=self.matched)]

    def counts(self) -> exp.Select:
        """Its rows, those with each side's key, and the changed ones. Carrying the 1s would take a third longer."""
        keyed = [exp.Count(this=side[0]) for side in (self.ours, self.theirs)]
        changed = self.dialect.count_if(trees.and_(self.changed, self.matched))
        return trees.select([trees.count_rows(), *keyed, changed], self.source, joins=self.joins)

    def counts_by_column(self) -> exp.Select:
        return trees.select(map(self.dialect.count_if, self.changes), self.source, joins=self.joins, where=self.matched)

    def differences(self) -> exp.Select:
        """Each key whose rows differ, and how."""
        tests: dict[str, Expr] = {
            "missing": trees.is_null(self.ours[-1]),
            "extra": trees.is_null(self.theirs[-1]),
            "changed": self.changed,
        }
        how = trees.cases((test, trees.text(word)) for word, test in tests.items())
        keys = [
            trees.alias(exp.Coalesce(this=self.ours[n], expressions=[self.theirs[n]]), name)
            for name, n in self.key_places.items()
        ]
        where = trees.or_(*tests.values())
        return trees.select([*keys, trees.alias(how, "difference")], self.source, joins=self.joins, where=where)
