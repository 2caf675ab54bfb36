"""A run on one partition, and the partitions before it that `change` is judged against."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cached_property, partial
from typing import Any

from sqlglot import exp

from insitu.bind.values import as_typed, instant
from insitu.checks import make_check
from insitu.checks.rule import Verdict
from insitu.checks.scope import Scope
from insitu.execute.answers import run_to_end
from insitu.execute.request import Request
from insitu.execute.session import Session
from insitu.measures import Count, Measure, MeasureCoroutine, RawQuery
from insitu.model import Result
from insitu.partitions.calendar import Calendar
from insitu.partitions.incremental import STORED, Incremental
from insitu.partitions.partitioning import LATEST, MAX_GROUPS, MAX_PARTITIONS, Partitioning
from insitu.partitions.survey import name_of
from insitu.partitions.timeline import Timeline, is_ahead, latest_partition
from insitu.plan import Answer, Bound, Task, bind, build_plan, to_result
from insitu.plan.dates import is_unpadded, may_hold_dates
from insitu.plan.identity import digest
from insitu.plan.rounds import capture_errors, value_of
from insitu.plan.segments import Key
from insitu.sql import trees
from insitu.sql.notes import traits


def narrowed_to_partition(session: Session, request: Request, scope: Scope) -> Request:
    """The request with its partition among its conditions, and with `latest` replaced by what it is now."""
    partitioning = Partitioning.of(scope, request.partition_by)
    key = (
        _latest_partition_key(session, partitioning, request.now)
        if request.partition == LATEST
        else partitioning.parse(request.partition)
    )
    conditions = tuple(
        make_check("null", column=column) if value is None else make_check("equals", column=column, value=value)
        for column, value in zip(request.partition_by, key, strict=True)
    )
    label = partitioning.label(key)
    if request.partition == LATEST and set(key) == {None}:  # the table has no partition, and NULL is never the latest
        conditions, label = (*conditions, make_check("not_null", column=request.partition_by[0])), LATEST
    return replace(request, partition=label, where=(*request.where, *conditions), partition_where=conditions)


def _latest_partition_key(session: Session, partitioning: Partitioning, now: datetime) -> Key:
    """The engine is asked for the greatest, which may need no scan. If that may not be the latest, all are listed."""
    rows, fields = partitioning.rows, partitioning.fields
    # This order can be read backwards from an index.
    order = [exp.Ordered(this=field.sortable, desc=True, nulls_first=True) for field in fields]
    query = rows.select(partitioning.by, where=trees.not_(fields[0].is_null), order=order, limit=1)
    found = _value_of_measure(
        session, RawQuery(rows, query, reason=f"finds the latest partition of {rows.relation.label}")
    )
    if not found:
        return (None,) * len(fields)
    greatest = tuple(found[0])
    calendar = Calendar.of(partitioning, [greatest])
    if start := calendar.start(greatest):
        has_numbered_text = any(isinstance(each, str) and any(map(str.isdigit, each)) for each in greatest[1:])
        may_mislead = has_numbered_text or is_unpadded(greatest[0]) or is_ahead(start, now)
        is_latest = list(partitioning.times(greatest)) == [0] and not may_mislead
    else:
        is_latest = len(fields) == 1 and fields[0].kind.is_number and not may_hold_dates(fields[0].name)
    if is_latest and None not in greatest:
        return greatest
    return latest_partition(partitioning, partition_sizes(session, partitioning), now)


def partition_sizes(session: Session, partitioning: Partitioning) -> dict[Key, int]:
    reason = f"lists the partitions of {partitioning.rows.relation.label}"
    return dict(_value_of_measure(session, Count(partitioning.grouped, max_groups=MAX_PARTITIONS, reason=reason)))


def _value_of_measure(session: Session, measure: Measure) -> Any:
    answer = run_to_end(session, Task(capture_errors(session.refusing_unsafe_measures(value_of(measure)))))
    if answer.error:
        raise answer.error
    return answer.value


class EarlierPartitions:
    """The table's own history, for `change`. Nothing is read until it is asked for, which may raise CheckError."""

    def __init__(self, session: Session, request: Request, scope: Scope, measured: Incremental | None) -> None:
        self._session, self._request, self._measured = session, request, measured
        self._scope = scope.replace(rows=scope.whole_table or scope.rows, whole_table=None)
        self._table_partitioning = Partitioning.of(self._scope, request.partition_by)

    @cached_property
    def _partitions(self) -> dict[str, tuple[Key, int]]:
        """Each one's key and size, by its name in the state. They are listed only if the run has not done so."""
        if self._measured and (keys := self._measured.survey.keys_for_timeline()):
            return {name: (key, self._measured.survey.partitions[name].rows) for name, key in keys.items()}
        with self._session.read_snapshot():
            sizes = partition_sizes(self._session, self._table_partitioning)
        return {name_of(key): (key, size) for key, size in sizes.items()}

    @cached_property
    def _timeline(self) -> Timeline:
        sizes = Counter[Key]()
        for key, size in self._partitions.values():
            sizes[key] += size
        return Timeline.of(self._table_partitioning, sizes, self._request.now, self._request.partition)

    @property
    def _partitioning(self) -> Partitioning:
        return self._timeline.partitioning

    @cached_property
    def _partition_by(self) -> tuple[str, ...]:
        """The columns that the labels are of. A whole table's partitions of one time are taken together."""
        if self._request.partition is not None:
            return self._request.partition_by
        return tuple(self._request.partition_by[position] for position in self._timeline.positions)

    @cached_property
    def _named(self) -> tuple[Key, Calendar]:
        """The run's one partition, and what it alone tells of the table's calendar."""
        partitioning, label = self._table_partitioning, self._request.partition
        key = partitioning.key({}) if label == LATEST else partitioning.parse(label)
        return key, Calendar.of(partitioning, [key])

    def series_and_slice(self) -> tuple[str, str]:
        """What a run on one partition adds to its series, and its slice. The other partitions need not be listed."""
        key, calendar = self._named
        others = self._table_partitioning.label(calendar.others(key))
        return ", ".join(self._request.partition_by) + f" ({digest(others)})" * bool(others), calendar.slice(key)

    @property
    def series_mixes_partitions(self) -> bool:
        """Whether the run's series leaves out a value that only happens to fit its date, as a model's year may."""
        if self._request.partition is None:
            return False
        key, calendar = self._named
        return bool(calendar.implied) and calendar.others(key) != self._timeline.calendar.others(key)

    @cached_property
    def slices(self) -> dict[str, str]:
        """By label, oldest first."""
        keys = self._timeline.last_partitions.values()
        return dict(zip(self.rows, map(self._timeline.calendar.slice, keys), strict=False))

    @cached_property
    def is_filling(self) -> bool:
        """Whether a whole table's latest partition is still due rows, going by when the one before it got its own.

        That can be told where the partition is cut from a finer time, as in `CAST(created_at AS date)`.
        """
        partitioning, keys, now = self._partitioning, list(self._timeline.sizes)[-2:], self._request.now
        starts = [start for key in keys if (start := self._timeline.starts[key])]
        cut = [field.value for field in partitioning.fields if field.name not in self._scope.columns]
        columns = [self._scope.column(name) for name in sorted(traits(*cut).columns) if self._scope.find(name)]
        time = next((column for column in columns if column.kind.is_moment), None)
        if self._request.partition is not None or time is None or len(starts) < 2:
            return False
        step = starts[1] - starts[0]
        if not starts[1] <= now < starts[1] + step:
            return False
        previous, latest = (partitioning.test([key]) for key in keys)
        ends = [("MIN", previous), ("MAX", previous), ("MAX", latest)]
        values = [trees.call(end, trees.case(test, time.value)) for end, test in ends]
        query = partitioning.rows.select(values, where=trees.or_(previous, latest))
        with self._session.read_snapshot():
            (found,) = _value_of_measure(
                self._session, self._scope.listing(query, "finds whether the latest partition is complete")
            )
        moments = [instant(typed) for value in found if isinstance(typed := as_typed(value, time.column), date)]
        if len(moments) < len(ends):
            return False
        first, last, newest = moments
        span = last - first  # a single load takes a moment, and is complete once it is there
        return span > min(step, timedelta(days=1)) / 10 and max(now, newest) < last + step - span / 20

    @cached_property
    def rows(self) -> dict[str, int]:
        """The size of each partition, by its label: oldest first, and `current` last."""
        sizes = list(self._timeline.sizes.items())
        return {self._partitioning.label(key): size for key, size in (sizes[:-1] if self.is_filling else sizes)}

    @property
    def current(self) -> str | None:
        """None if the table has no partition."""
        return self._request.partition or next(reversed(self.rows), None)

    @property
    def earlier(self) -> list[str]:
        return list(self.rows)[:-1]

    @property
    def weeks_before(self) -> list[str]:
        """The earlier ones at the current one's time of the week."""
        keys = dict(zip(self.rows, self._timeline.sizes, strict=False))
        current = keys.get(self.current or "")
        return list(map(self._partitioning.label, self._timeline.at_this_time_of_week(current) if current else ()))

    def measure(self, checks: Sequence[Bound], labels: Collection[str]) -> dict[str, dict[str, Result]]:
        """Each check's result in each of these partitions, from one grouped scan. One that errors has none."""
        keys = [key for key in self._timeline.sizes if self._partitioning.label(key) in labels]
        if not keys:
            return {bound.name: {} for bound in checks}
        grouped = [replace(bound.check, segment_by=(*self._partition_by, *bound.check.segment_by)) for bound in checks]
        with self._session.read_snapshot():
            plan = build_plan([bind(check, self._scope) for check in grouped], partial(self._answer_round, keys))
            answers = run_to_end(self._session, Task(plan))
        return {
            bound.name: self._results_by_partition(bound, answer) for bound, answer in zip(checks, answers, strict=True)
        }

    def _answer_round(self, keys: Sequence[Key], measures: Sequence[Measure]) -> MeasureCoroutine[list[Answer]]:
        """Limits each grouped measure to these partitions, and takes from the state those that it has."""
        test = self._partitioning.test(keys)
        known = {measure: self._from_state(measure, keys) for measure in measures}
        asked = [
            replace(measure, rows=measure.rows.narrowed(test), max_groups=MAX_GROUPS) if measure.rows.by else measure
            for measure in measures
            if known[measure] is None
        ]
        answers = iter((yield asked))
        return [known[measure] or next(answers) for measure in measures]

    def _from_state(self, measure: Measure, keys: Sequence[Key]) -> Answer | None:
        if self._measured is None or not measure.rows.by:
            return None
        segments = measure.rows.by[len(self._partitioning.fields) :]
        rows = replace(measure.rows, by=segments) if segments else self._partitioning.rows
        parts = self._measured.by_partition(replace(measure, rows=rows))
        if parts is None or parts.keys() != self._partitions.keys():
            return None
        unmerged, wanted = defaultdict(list), set(keys)
        for name, (key, _) in self._partitions.items():
            if (period := self._timeline.period_of(key)) in wanted:
                for segment, value in parts[name].items():
                    unmerged[*period, *segment].append(value)
        values = {key: measure.merge(each) for key, each in unmerged.items()}
        if isinstance(measure, Count):  # a partition with none of a check's rows has no result
            values = {key: count for key, count in values.items() if count}
        return Answer(values, statements=(STORED,))

    def _results_by_partition(self, bound: Bound, answer: Answer) -> dict[str, Result]:
        parts = defaultdict(list)
        for values, verdict in answer.value.segments if answer.value else ():
            label = self._partitioning.label(tuple(values[field.name] for field in self._partitioning.fields))
            segment = {field.name: values[field.name] for field in bound.scope.segments}
            parts[label].append((segment, replace(verdict, query=None)))
        results = {}
        for label, segments in parts.items():
            passed = all(verdict.success for _, verdict in segments)
            whole = Verdict(passed, segments=tuple(segments)) if bound.scope.segments else segments[0][1]
            results[label] = to_result(bound, 0, replace(answer, value=whole), self._request.suite.thresholds, str)
        return results
