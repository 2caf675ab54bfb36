"""A verdict for each segment, with the segments found in the same grouped scan that measures them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date, time
from numbers import Number
from typing import Any, TypeAlias

from insitu.bind.values import as_typed, is_nan
from insitu.checks.rule import Verdict
from insitu.checks.scope import Scope
from insitu.measures import Groups, Measure, MeasureCoroutine, RawQuery
from insitu.plan.rounds import Answer, capture_errors, gather
from insitu.sql import trees
from insitu.sql.trees import Expr

Key: TypeAlias = tuple[Any, ...]


def measure(t: Scope, measures: Sequence[Measure]) -> MeasureCoroutine[dict[Key, list[Any]]]:
    """The values of the measures in each segment that has rows."""
    rows = replace(t.rows.narrowed(t.where), by=tuple(segment.value for segment in t.segments))
    sizes, *values = yield [replace(own, rows=rows) for own in (t.count(), *measures)]
    # Only a grouping leaves a segment out, when it has no group to report.
    return {key: [by_key.get(key, (0, 0)) for by_key in values] for key in sorted(sizes, key=sort_key)}


def test(t: Scope, key: Key) -> Expr:
    """True of the rows in one segment."""
    pairs = zip(t.segments, key, strict=True)
    return trees.and_(*(x.is_null if value is None else x.compare(_equal(value), value) for x, value in pairs))


def _equal(value: Any) -> str:
    """An infinite date arrives as the last or the first that Python has."""
    return {"9999-12-31": ">=", "0001-01-01": "<="}.get(str(value)[:10], "=") if isinstance(value, date) else "="


def total(values: Sequence[Any], of: Measure) -> Any:
    return (sum(v[0] for v in values), sum(v[1] for v in values)) if isinstance(of, Groups) else sum(values)


def combine(t: Scope, whole: Verdict, parts: Mapping[Key, Verdict]) -> Verdict:
    """A segmented check passes when each of its segments does."""
    labelled = tuple(
        ({x.name: as_typed(value, x.column) for x, value in zip(t.segments, key, strict=True)}, part)
        for key, part in parts.items()
    )
    return replace(whole, success=all(part.success for part in parts.values()), segments=labelled)


def judge_metric(t: Scope, judge: Callable[[Scope], MeasureCoroutine[Verdict]]) -> MeasureCoroutine[Verdict]:
    """Judges each segment as a check with one more filter, answering its first questions from the grouped scan."""
    whole = t.replace(segments=(), in_one_segment=True)
    first = next(judge(whole), [])
    shared = all(own.rows is t.rows and not isinstance(own, RawQuery) for own in first)
    found = yield from measure(t, first if shared else [])
    if not found:  # an empty table must still fail a row count
        return (yield from judge(whole))
    askers = gather([capture_errors(judge(whole.replace(where=trees.both(t.where, test(t, key))))) for key in found])
    try:
        asked = next(askers)
        values = [value for own in found.values() for value in own] if shared else (yield asked)
        while True:
            values = yield askers.send([Answer(value) for value in values])
    except StopIteration as done:
        answers: list[Answer] = done.value
    for answer in answers:
        if answer.error:
            raise answer.error
    return combine(t, Verdict(True), {key: answer.value for key, answer in zip(found, answers, strict=True)})


def sort_key(values: Key) -> list[tuple[int, Any]]:
    """Orders tuples of cell values as the engines do: NaN after numbers, and NULL last."""
    return [
        (3, 0) if v is None else (2, 0) if is_nan(v) else (0, v) if isinstance(v, Number | date | time) else (1, str(v))
        for v in values
    ]
