"""One run beside those before it: what is different, what its owners should hear, and each check's trend."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from insitu.history.reading import Row, SeriesReader, StoredRun
from insitu.history.series import RunKey
from insitu.model import Severity, Status
from insitu.model.history import NEWS, ChangeKind, CheckSnapshot, Difference, Past

TREND_RUNS = 30
_TREND_POINTS = 15_000  # in all, so that a suite of thousands has shorter trends rather than slower runs

_UNEVALUATED = (Status.ERRORED, Status.UNSUPPORTED)

Checks: TypeAlias = Mapping[str, Row]  # the rows of one run's results, by name


@dataclass(frozen=True)
class Earlier:
    """What a run is compared with."""

    runs: Sequence[tuple[StoredRun, Checks]] = ()  # latest first
    columns: Mapping[str, str] = field(default_factory=dict)  # in the latest
    last: Mapping[str, tuple[RunKey, Row]] = field(default_factory=dict)  # each check when it was last not left out

    @classmethod
    def read(cls, reader: SeriesReader, stored: Sequence[StoredRun], names: Sequence[str]) -> "Earlier":
        """`names` are the checks that this run did not leave out."""
        if not stored:
            return cls()
        recent = stored[: max(1, min(TREND_RUNS - 1, _TREND_POINTS // (len(names) or 1)))]
        runs = list(zip(recent, reader.results([run.run for run in recent]), strict=True))
        last = {name: (run.key, row) for run, rows in runs[::-1] for name, row in rows.items() if not _left_out(row)}
        if len(stored) > len(recent) and (unseen := set(names) - last.keys()):
            last |= reader.last_results(unseen, recent[-1].key)
        return cls(runs, reader.columns(stored[0].run), last)


def with_differences(
    past: Past, earlier: Earlier, key: RunKey, checks: Checks, columns: Mapping[str, str], *, is_partial: bool = False
) -> Past:
    """`past`, filled in for a run with these checks and columns. A partial run has only some of its suite's checks."""
    differences = list(_of_checks(earlier, key, checks, is_partial))
    news = {each.name: each.shift for each in differences if each.shift in NEWS and not checks[each.name]["muted"]}
    if not earlier.runs:
        return replace(past, news=news)
    differences += _of_columns(earlier.columns, columns)
    runs = [*((run.key, rows) for run, rows in earlier.runs[::-1]), (key, checks)]
    trends = {name: _trend_of_check(runs, name, row["definition"]) for name, row in checks.items()}
    return replace(
        past,
        previous_id=earlier.runs[0][0].run_id,
        previous_when=earlier.runs[0][0].key.when,
        differences=tuple(sorted(differences, key=_most_pressing_first)),
        trends={name: trend for name, trend in trends.items() if len(trend) > 1},
        news=news,
    )


def _most_pressing_first(difference: Difference) -> tuple[int, bool]:
    is_failing = isinstance(difference.after, CheckSnapshot) and _is_failing(difference.after)
    return list(ChangeKind).index(difference.shift), not is_failing


def check_snapshot(row: Row, key: RunKey) -> CheckSnapshot:
    about = row["status"], row["severity"], row["metric"], row["value"]
    expected = row["expected"], row["expected_min"], row["expected_max"]
    return CheckSnapshot(key.when, *about, key.time or key.as_of, *expected, muted=bool(row["muted"]))


def _trend_of_check(runs: Sequence[tuple[RunKey, Checks]], name: str, definition: str) -> tuple[CheckSnapshot, ...]:
    """A slice that was run again is there once, unless it is the only slice."""
    rows = [(key, each[name]) for key, each in runs if name in each]
    rows = [(key, row) for key, row in rows if row["definition"] == definition or row["status"] in _UNEVALUATED]
    if len({key.slice for key, _ in rows}) == 1:
        return tuple(replace(check_snapshot(row, key), at=key.as_of) for key, row in rows)
    return tuple({key.slice or key.as_of: check_snapshot(row, key) for key, row in rows}.values())


def _of_checks(earlier: Earlier, now: RunKey, checks: Checks, is_partial: bool) -> Iterator[Difference]:
    previous = {name: (run.key, row) for run, rows in earlier.runs[:1] for name, row in rows.items()}
    gone = {} if is_partial else {name: found for name, found in previous.items() if name not in checks}
    old_names = {row["definition"]: name for name, (_, row) in gone.items()}
    for name, row in checks.items():
        found = previous.get(name) if _left_out(row) else earlier.last.get(name) or previous.get(name)
        found = found or gone.pop(old_names.get(row["definition"], ""), None)
        old, new = check_snapshot(found[1], found[0]) if found else None, check_snapshot(row, now)
        edited = found is not None and found[1]["definition"] != row["definition"]
        if old and (edited or new.metric not in (None, old.metric)):  # the two numbers cannot be compared
            old = replace(old, metric=None, value=None)
        if kind := _kind_of_change(old, new, edited):
            yield Difference(kind, name, old, new)
    yield from (Difference(ChangeKind.REMOVED, name, check_snapshot(row, key)) for name, (key, row) in gone.items())


def _kind_of_change(old: CheckSnapshot | None, new: CheckSnapshot, edited: bool) -> ChangeKind | None:
    alerts = _is_failing(new) and not new.muted
    if alerts and not (old and _is_failing(old) and not old.muted):
        return ChangeKind.NEWLY_FAILING
    if new.status in _UNEVALUATED and not (old and old.status in _UNEVALUATED):
        return ChangeKind.NOT_EVALUATED
    if old is None:
        return ChangeKind.ADDED
    more_segments = old.metric == new.metric == "failing_segment_count" and (new.value or 0) > (old.value or 0)
    if alerts and (Severity(new.severity).rank > Severity(old.severity).rank or more_segments):
        return ChangeKind.WORSE
    if edited and old.status not in _UNEVALUATED:  # one that passes because its rule was loosened is not fixed
        return ChangeKind.EDITED
    if (_is_failing(old) or old.status in _UNEVALUATED) and new.status == Status.PASSED and not _is_failing(new):
        return ChangeKind.FIXED
    moved = old.value is not None and new.value is not None and not math.isclose(old.value, new.value, rel_tol=1e-12)
    return ChangeKind.CHANGED if moved or (old.status, old.severity) != (new.status, new.severity) else None


def _is_failing(check: CheckSnapshot) -> bool:
    return check.status == Status.FAILED or (check.status == Status.PASSED and check.severity != "none")


def _left_out(row: Row) -> bool:
    """Skipped, and not merely for want of a baseline."""
    return row["status"] == Status.SKIPPED and row["value"] is None


def _of_columns(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Difference]:
    for name in {**before, **after}:
        if name not in before:
            yield Difference(ChangeKind.COLUMN_ADDED, name, None, after[name])
        elif name not in after:
            yield Difference(ChangeKind.COLUMN_REMOVED, name, before[name])
        elif before[name] != after[name]:
            yield Difference(ChangeKind.COLUMN_RETYPED, name, before[name], after[name])
