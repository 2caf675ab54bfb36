"""Two tables, compared row by row."""

from itertools import accumulate, chain

from sqlglot import exp

from insitu.bind.field import Field
from insitu.checks.definition import Subjects, Table, check
from insitu.checks.rule import Counts, Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import CheckError, Unsupported
from insitu.sql import trees
from insitu.sql.trees import Expr


@check("reconcile", "the rows match those of {other}")
def reconcile(
    t: Scope, other: Table, key: Subjects | None = None, compare: Subjects | None = None
) -> MeasureCoroutine[Verdict]:
    """No row is missing, extra or changed against another table, matched by `key` (by default the run's).

    `compare` defaults to every other column of this table. Each `where` applies to both tables.
    """
    if t.in_one_segment:
        raise Unsupported("reconcile would not see a segment that this table lacks: use where in place of segment_by")
    there = t.other(other)
    t.refuse_vacuous(there.relation.label == t.relation.label and there.relation.is_table, "both tables are the same")
    there = there.replace(where=trees.and_(*map(there.test, t.conditions)) if t.conditions else None, missing=t.missing)
    keys = [t.field(name) for name in key] if key else [own.with_missing(t.missing) for own in t.key]
    if not keys:
        raise CheckError("reconcile needs a key")
    if any(field.name.lower() == "difference" for field in keys):
        raise CheckError("reconcile has a column `difference` of its own, so its key cannot have that name")
    compared = (t.column(name).with_missing(t.missing) for name in compare or t.columns)
    values = [own for own in compared if own.name not in {part.name for part in keys}]
    join = _FullJoin(t, there, keys, values)
    (joined,), left, right, left_keyed, right_keyed = yield (
        t.listing(join.counts(), f"joins {there.relation.label} by key"),
        t.count(),
        there.count(),
        *(scope.aggregate("COUNT", own) for scope, own in zip((t, there), join.pairs[0], strict=True)),
    )
    rows, with_our_key, with_their_key, changed = (count or 0 for count in joined)
    missing = rows - with_our_key - (left - left_keyed)  # a row with no key is in the join once, and matches nothing
    extra = rows - with_their_key - (right - right_keyed)
    repeats = not left + missing == rows == right + extra
    return Verdict(
        not repeats and t.tolerates(missing + extra + changed, rows),
        metrics={"missing_row_count": missing, "extra_row_count": extra, "changed_row_count": changed},
        diagnostics=("a key repeats, so rows cannot be matched one to one",) if repeats else (),
        counts=Counts(rows, None, missing + extra + changed),
        query=join.differences(),
    )


class _FullJoin:
    """Each side has the parts of the key, then the compared values, then a 1 that shows that it has a row."""

    def __init__(self, t: Scope, there: Scope, keys: list[Field], compared: list[Field]) -> None:
        paired = [field.joined(there.field(field.name)) for field in keys]
        *starts, width = accumulate(map(len, paired), initial=0)
        paired += [field.paired(there.field(field.name)) for field in compared]
        self.dialect, self.pairs = t.dialect, list(chain.from_iterable(paired))
        self.key_places = {key.name: start for key, start in zip(keys, starts, strict=True)}
        names = [f"__column{n}" for n in range(len(self.pairs) + 1)]
        self.ours, self.theirs = ([trees.column(name, side) for name in names] for side in ("ours", "theirs"))
        self.source, other = (
            trees.subquery(scope.select(list(map(trees.alias, [*values, trees.number(1)], names))), side)
            for scope, side, values in zip((t, there), ("ours", "theirs"), zip(*self.pairs, strict=True), strict=True)
        )
        self.matched = trees.and_(*(trees.compare(self.ours[n], "=", self.theirs[n]) for n in range(width)))
        self.changed = trees.differ(zip(self.ours[width:-1], self.theirs[width:-1], strict=True))
        self.joins = [exp.Join(this=other, side="FULL", on=self.matched)]

    def counts(self) -> exp.Select:
        """Its rows, those with each side's key, and the changed ones. Carrying the 1s would take a third longer."""
        keyed = [exp.Count(this=side[0]) for side in (self.ours, self.theirs)]
        changed = self.dialect.count_if(trees.and_(self.changed, self.matched))
        return trees.select([trees.count_rows(), *keyed, changed], self.source, joins=self.joins)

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
