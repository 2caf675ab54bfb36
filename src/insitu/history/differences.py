"""One run beside those before it: what is different, and each check's trend."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from insitu.history.reading import Row, SeriesReader, StoredRun
from insitu.history.series import RunKey
from insitu.model import Status
from insitu.model.history import ChangeKind, CheckSnapshot, Difference, Past

TREND_RUNS = 30
_TREND_POINTS = 15_000  # in all, so that a suite of thousands has shorter trends rather than slower runs

_UNEVALUATED = (Status.ERRORED, Status.UNSUPPORTED)


def compared(
    reader: SeriesReader,
    past: Past,
    earlier: Sequence[StoredRun],
    key: RunKey,
    checks: Mapping[str, Row],
    columns: Mapping[str, str],
) -> Past:
    """`past`, filled in for a run with these checks and columns. `earlier` is latest first."""
    if not earlier:
        return past
    earlier = earlier[: max(1, min(TREND_RUNS - 1, _TREND_POINTS // (len(checks) or 1)))]
    before = reader.results([run.run for run in earlier])
    differences = [
        *_of_checks(before[0], earlier[0].key, checks, key),
        *_of_columns(reader.columns(earlier[0].run), columns),
    ]
    runs = [*zip((run.key for run in earlier[::-1]), before[::-1], strict=True), (key, checks)]
    trends = {
        name: tuple(
            snapshot(rows[name], at)
            for at, rows in runs
            if name in rows and rows[name]["definition"] == row["definition"]
        )
        for name, row in checks.items()
    }
    return replace(
        past,
        previous_id=earlier[0].run_id,
        previous_when=earlier[0].key.when,
        differences=tuple(sorted(differences, key=lambda difference: list(ChangeKind).index(difference.shift))),
        trends={name: trend for name, trend in trends.items() if len(trend) > 1},
    )


def snapshot(row: Row, key: RunKey) -> CheckSnapshot:
    return CheckSnapshot(key.when, row["status"], row["severity"], row["metric"], row["value"])


def _of_checks(before: Mapping[str, Row], then: RunKey, after: Mapping[str, Row], now: RunKey) -> Iterator[Difference]:
    gone = {name: row for name, row in before.items() if name not in after}
    old_names = {row["definition"]: name for name, row in gone.items()}
    for name, row in after.items():
        old_row = before.get(name) or gone.pop(old_names.get(row["definition"], ""), None)
        old, new = snapshot(old_row, then) if old_row else None, snapshot(row, now)
        edited = old_row is not None and old_row["definition"] != row["definition"]
        if kind := _kind(old, new, edited):
            yield Difference(kind, name, replace(old, metric=None, value=None) if old and edited else old, new)
    yield from (Difference(ChangeKind.REMOVED, name, snapshot(row, then)) for name, row in gone.items())


def _kind(old: CheckSnapshot | None, new: CheckSnapshot, edited: bool) -> ChangeKind | None:
    if _fails(new) and not (old and _fails(old)):
        return ChangeKind.NEWLY_FAILING
    if new.status in _UNEVALUATED and not (old and old.status in _UNEVALUATED):
        return ChangeKind.NOT_EVALUATED
    if old is None:
        return ChangeKind.ADDED
    if edited and old.status not in _UNEVALUATED:  # one that passes because its rule was loosened is not fixed
        return ChangeKind.EDITED
    if (_fails(old) or old.status in _UNEVALUATED) and new.status == Status.PASSED and not _fails(new):
        return ChangeKind.FIXED
    moved = old.value is not None and new.value is not None and not math.isclose(old.value, new.value, rel_tol=1e-12)
    return ChangeKind.CHANGED if moved or (old.status, old.severity) != (new.status, new.severity) else None


def _fails(check: CheckSnapshot) -> bool:
    return check.status == Status.FAILED or (check.status == Status.PASSED and check.severity != "none")


def _of_columns(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Difference]:
    for name in {**before, **after}:
        if name not in before:
            yield Difference(ChangeKind.COLUMN_ADDED, name, None, after[name])
        elif name not in after:
            yield Difference(ChangeKind.COLUMN_REMOVED, name, before[name])
        elif before[name] != after[name]:
            yield Difference(ChangeKind.COLUMN_RETYPED, name, before[name], after[name])
