"""What a full run finds that trust would have missed."""

from dataclasses import replace
from typing import Any

from insitu.partitions.state import State
from insitu.partitions.survey import Survey


def changed_after_all(watched: set[str], stored: State, fresh: State, survey: Survey, *, by_signal: bool) -> list[str]:
    """The labels of the watched partitions that are not as they were stored, and of new ones that are as old.

    `by_signal` is whether each partition has a signal of its own. Without one, only its numbers can tell.
    """
    changed = watched - fresh.partitions.keys()
    for name in watched - changed:
        before, now = stored.partitions[name], fresh.partitions[name]
        if before.rows != now.rows or (by_signal and before.signal and before.signal != now.signal):
            changed.add(name)
    for key in stored.values.keys() & fresh.values.keys():
        values = dict(zip(stored.partitions, stored.values[key], strict=True))
        pairs = zip(fresh.partitions, fresh.values[key], strict=True)
        changed.update(name for name, value in pairs if name in watched and _differs(values[name], value))

    known = replace(survey, partitions=stored.partitions | fresh.partitions)
    starts = known.days.starts
    if newest := max((starts[name] for name in watched & starts.keys()), default=None):
        changed.update(name for name, start in starts.items() if start <= newest and name not in stored.partitions)
    return sorted(survey.partitioning.label(known.values(name)) or "one that is gone" for name in changed)


def _differs(stored: Any, fresh: Any) -> bool:
    if isinstance(stored, dict):  # by segment
        return stored.keys() != fresh.keys() or any(_differs(stored[key], fresh[key]) for key in stored)
    if type(stored) is type(fresh) is float:  # a sum's last digits vary from one scan to the next
        return f"{stored:.9g}" != f"{fresh:.9g}"
    return str(stored) != str(fresh)
