"""One run beside those before it: what is different, and where each check has been."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from insitu.history.reading import Checked, StoredRun, checks_of, columns_of
from insitu.model import Status
from insitu.model.history import ChangeKind, CheckSnapshot, Difference, Past

TREND_RUNS = 30
TREND_BUDGET = 15_000  # readings in all, so that a suite of thousands has shorter trends rather than slower runs

_UNEVALUATED = (Status.ERRORED, Status.UNSUPPORTED)


def compared(
    connection: Connection,
    past: Past,
    earlier: Sequence[StoredRun],
    checks: Mapping[str, Checked],
    columns: Mapping[str, str],
) -> Past:
    """`past`, filled in for a run with these checks and columns. `earlier` is latest first."""
    if not earlier:
        return past
    earlier = earlier[: max(1, min(TREND_RUNS - 1, TREND_BUDGET // (len(checks) or 1)))]
    before = checks_of(connection, earlier)
    differences = [*_of_checks(before[0], checks), *_of_columns(columns_of(connection, earlier[0].run), columns)]
    trends = {
        name: tuple(
            run[name].reading
            for run in (*reversed(before), checks)
            if name in run and run[name].definition == now.definition
        )
        for name, now in checks.items()
    }
    return replace(
        past,
        previous_id=earlier[0].run_id,
        previous_when=earlier[0].place.when,
        differences=tuple(sorted(differences, key=lambda difference: list(ChangeKind).index(difference.shift))),
        trends={name: trend for name, trend in trends.items() if trend[1:]},
    )


def _of_checks(before: Mapping[str, Checked], after: Mapping[str, Checked]) -> Iterator[Difference]:
    gone = {name: check for name, check in before.items() if name not in after}
    old_names = {check.definition: name for name, check in gone.items()}
    for name, now in after.items():
        then = before.get(name) or gone.pop(old_names.get(now.definition, ""), None)
        if shift := _shift(then, now):
            old = then.reading if then else None
            if then and then.definition != now.definition:
                old = replace(then.reading, metric=None, value=None)
            yield Difference(shift, name, old, now.reading)
    yield from (Difference(ChangeKind.REMOVED, name, check.reading) for name, check in gone.items())


def _shift(then: Checked | None, now: Checked) -> ChangeKind | None:
    old, new = then.reading if then else None, now.reading
    if _fails(new) and not (old and _fails(old)):
        return ChangeKind.NEWLY_FAILING
    if new.status in _UNEVALUATED and not (old and old.status in _UNEVALUATED):
        return ChangeKind.NOT_EVALUATED
    if then is None or old is None:
        return ChangeKind.ADDED
    # One that passes because its rule was loosened is not fixed.
    if then.definition != now.definition and old.status not in _UNEVALUATED:
        return ChangeKind.EDITED
    if (_fails(old) or old.status in _UNEVALUATED) and new.status == Status.PASSED and not _fails(new):
        return ChangeKind.FIXED
    moved = old.value is not None and new.value is not None and not math.isclose(old.value, new.value, rel_tol=1e-12)
    return ChangeKind.CHANGED if moved or (old.status, old.severity) != (new.status, new.severity) else None


def _fails(reading: CheckSnapshot) -> bool:
    return reading.status == Status.FAILED or (reading.status == Status.PASSED and reading.severity != "none")


def _of_columns(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Difference]:
    for name in {**before, **after}:
        old, new = before.get(name), after.get(name)
        if old != new:
            shift = (
                ChangeKind.COLUMN_ADDED
                if old is None
                else ChangeKind.COLUMN_REMOVED
                if new is None
                else ChangeKind.COLUMN_RETYPED
            )
            yield Difference(shift, name, old, new)
