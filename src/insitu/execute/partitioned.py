"""A run over the whole of a partitioned table: its stored state, its signals of change, and what it reused."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from insitu.checks.catalogue.metrics import parse_duration
from insitu.checks.definition import show_test
from insitu.checks.rule import GroupRule
from insitu.checks.scope import Scope
from insitu.dialects import Relation
from insitu.dialects.signal import ChangeSignal
from insitu.execute.request import Request
from insitu.execute.session import Session
from insitu.measures import Groups, Measure
from insitu.measures.keys import structural_digest
from insitu.model import CheckError, DatabaseError, Result, SuiteError
from insitu.model.partitions import PartitionCounts
from insitu.partitions.audit import changed_after_all
from insitu.partitions.incremental import Incremental
from insitu.partitions.merging import Merging
from insitu.partitions.partitioning import MAX_GROUPS, MAX_PARTITIONS, Partitioning
from insitu.partitions.state import State
from insitu.partitions.survey import Days, Survey, digest, partitions_query, survey, table_signal
from insitu.plan import Answer, AnswerCoroutine, Bound, named_checks
from insitu.plan.rounds import capture_errors
from insitu.sql.notes import traits

_NAMED_PARTITIONS = 20
_NO_STORE = "there is no history store to keep their state in"


class PartitionedRun:
    """Made while binding. `answer` then stands between the checks and the planner."""

    def __init__(
        self, session: Session, request: Request, scope: Scope, checks: Sequence[Bound], *, use_signals: bool = True
    ) -> None:
        self._session, self._request, self._use_signals = session, request, use_signals
        self._signals: dict[Relation, ChangeSignal | None] = {}
        self._survey: Survey | None = None
        self.incremental: Incremental | None = None
        self.partitioning = partitioning = Partitioning.of(scope, request.partition_by)
        keys = (key.name for bound in checks if isinstance(bound.rule, GroupRule) for key in bound.rule.keys)
        key_columns = {name.lower() for name in (*request.key, *keys)}
        relations = session.main.relations.values()
        self.merging = Merging(scope.rows, key_columns, relations, lambda table: bool(self.signal(table)))

        written = named_checks(request.suite.checks, scope.relation.columns, scope.relation) if request.select else ()
        self._is_whole_suite = len(checks) >= len(written)

        table, address = scope.relation, session.main.driver.address
        place = (address, table.label) if address else Path(table.label).absolute()
        self._id = digest(request.suite.name, place, partitioning.name, list(map(show_test, request.where)))
        query = table.source if table.label == "query" else None
        layout = digest(version("insitu"), table.columns, structural_digest([query, partitioning.by, scope.rows.where]))
        self._state, self._stored = State(layout, request.now), State(layout, request.now)
        self._no_reuse = self._load_state()
        self._settled = self._settled_partitions()
        if not request.full and not self._settled.issuperset(self._stored.trusted):  # its numbers rest on that trust
            self._stored, self._settled = State(layout, request.now), set()

    def _load_state(self) -> str | None:
        """Returns why nothing can be reused or stored, if so."""
        history = self._request.history
        if history is None or history.store is None:
            return _NO_STORE
        if self._session.main.driver.writable or self.partitioning.rows.relation.copy_of:
            return "publishing checks every row that it writes"
        if depends_on := traits(self.partitioning.rows.where).depends_on:  # rows come and go with no change to them
            return f"the run's where depends on {min(depends_on)}"
        try:
            stored = history.load_state(self._request, self._id)
        except DatabaseError:
            return "the history store could not be read"
        self._stored = State.from_bytes(stored, self._state.layout) or self._stored
        return None

    def _settled_partitions(self) -> set[str]:
        """Those that were already settled when they were last looked at."""
        if self._request.settled_after is None:
            return set()
        try:
            cutoff = min(self._request.now, self._stored.checked_at) - parse_duration(self._request.settled_after)
        except (CheckError, OverflowError) as error:
            raise SuiteError(f"in settled_after: {error}") from None
        return self._stored_days.ended_by(cutoff)

    @cached_property
    def _stored_days(self) -> Days:
        """Of the state as it was loaded. If that is dropped, no partition is settled any more."""
        return Days(self.partitioning, self._stored.partitions)

    def signal(self, relation: Relation) -> ChangeSignal | None:
        if relation not in self._signals:
            self._signals[relation] = self._read_signal(relation) if self._use_signals else None
        return self._signals[relation]

    def _read_signal(self, relation: Relation) -> ChangeSignal | None:
        driver = self._session.main.driver
        if not relation.row_security:  # a policy can change what is visible and touch no row
            with suppress(CheckError), driver.recovering():
                signal = driver.change_signal(relation)
                # Hashes of rows describe what is measured only if both see the same snapshot.
                return signal if signal and (signal.row_hash is None or driver.snapshot_held) else None
        return None

    def answer(self, measures: Sequence[Measure]) -> AnswerCoroutine[Sequence[Answer]]:
        if self._survey is None:
            self._survey = found = yield from self._survey_partitions()
            if not self._no_reuse:
                self._state.partitions, self._state.trusted = found.partitions, sorted(found.trusted)
                if not found.trusted:  # or the next run would take them for proved
                    self._state.table_signal = table_signal(self.signal(self.partitioning.rows.relation))
                reusable = State("", self._request.now) if self._request.full else self._stored
                self.incremental = Incremental(found, self.merging, self.signal, reusable, self._state)
        return (yield from self.incremental.answer(measures)) if self.incremental else (yield measures)

    def listing(self) -> Measure:
        rows = self.partitioning.rows
        reason = "finds the partitions that changed; once there is a state, the grouped scans read only those"
        return partitions_query(rows, self.partitioning.by, self.signal(rows.relation), reason)

    def as_first_run(self, measures: Sequence[Measure]) -> AnswerCoroutine[Sequence[Answer]]:
        """For a preview, which uses no answer: what would be asked with no state."""

        def grouped(measure: Measure) -> Measure:
            if isinstance(measure, Groups) or self.merging.why_not(measure):
                return measure
            rows = replace(measure.rows, by=(*self.partitioning.by, *measure.rows.by))
            return replace(measure, rows=rows, max_groups=MAX_GROUPS)

        return (yield list(map(grouped, measures)))

    def _survey_partitions(self) -> AnswerCoroutine[Survey]:
        partitioning, table = self.partitioning, self.partitioning.rows.relation
        stored, settled = (State("", self._request.now), set()) if self._request.full else (self._stored, self._settled)
        trusted = {name: self._stored_days.values[name] for name in settled}
        signal = None if self._no_reuse else self.signal(table)
        answer = yield from capture_errors(
            self._session.refusing_unsafe_measures(survey(partitioning, signal, stored, trusted))
        )
        if answer.error:
            self._no_reuse = f"they could not be listed: {answer.error}"
            return Survey(partitioning, {}, set(), set())
        found: Survey | None = answer.value
        if found is None:
            raise SuiteError(f"{partitioning.name} has over {MAX_PARTITIONS:,} values: partition by something coarser")
        if settled and (self._stored_days.starts.keys() - settled).isdisjoint(found.partitions):  # as after a TRUNCATE
            self._stored, self._settled = State(self._state.layout, self._request.now), set()
            return (yield from self._survey_partitions())
        if self._request.settled_after is not None and len(found.partitions) > 1 and not found.days.starts:
            raise SuiteError(f"settled_after needs partitions by date, and {partitioning.name} has no dates")
        return found

    def must_start_again(self) -> bool:
        """Whether a table changed during the run, so that what was reused may be older than what was measured."""
        if self._no_reuse or all(
            signal is None or self._read_signal(table) == signal for table, signal in self._signals.items()
        ):
            return False
        self._state.table_signal = None
        self._state.partitions = {name: each._replace(signal=None) for name, each in self._state.partitions.items()}
        return bool(self._survey and self._survey.unchanged - self._survey.trusted)

    def save(self) -> None:
        if self.incremental and self._request.history and self._is_whole_suite:  # or other checks would lose theirs
            with suppress(DatabaseError):  # it costs the next run time, and storing the run itself will say why
                self._request.history.save_state(self._request, self._id, self._state.to_bytes())

    def report(self, results: Sequence[Result]) -> tuple[PartitionCounts, list[str]]:
        """What was measured and reused, in numbers and in words."""
        found = self._survey or Survey(self.partitioning, {}, set(), set())
        counts = PartitionCounts(
            measured=len(found.changed),
            measured_rows=found.size(found.changed),
            reused=len(found.unchanged),
            reused_rows=found.size(found.unchanged),
            trusted=len(found.trusted),
            changed=self._changed_after_all(found) if self._request.full and self.incremental else (),
        )
        if self._no_reuse == _NO_STORE and self._request.settled_after is None:  # no reuse was asked for
            return counts, []
        notices = [
            f"Partitions by {self.partitioning.name}: "
            f"{counts.measured:,} measured ({_show_rows(counts.measured_rows)}), "
            f"{counts.reused:,} reused ({_show_rows(counts.reused_rows)})."
        ]
        notices += self.limits_on_reuse()
        if self._request.settled_after is not None:
            notices.append(f"Partitions taken on trust as settled, and not looked at: {counts.trusted:,}.")
        if counts.reused and self.incremental:
            whole_reads = self.incremental.whole_reads
            if in_full := sum(not whole_reads.isdisjoint(result.statement_ids) for result in results):
                notices.append(f"Checks that were measured in full, being new or unable to merge: {in_full:,}.")
        if counts.changed:
            more = ", and more" if counts.changed[_NAMED_PARTITIONS:] else ""
            notices.append(
                f"Partitions that had changed after all: {'; '.join(counts.changed[:_NAMED_PARTITIONS])}{more}."
            )
        return counts, notices

    def limits_on_reuse(self) -> list[str]:
        if self._no_reuse:
            return [f"No partition can be reused, as {self._no_reuse}."]
        if self._use_signals and self.signal(self.partitioning.rows.relation) is None:
            return ["The table gives no safe signal of change, so only settled partitions can be reused."]
        return []

    def _changed_after_all(self, found: Survey) -> tuple[str, ...]:
        watched = set(self._stored.partitions) if self._request.settled_after is None else self._settled
        signal = self.signal(self.partitioning.rows.relation)
        by_signal = signal is not None and (signal.file is not None or signal.row_hash is not None)
        return tuple(changed_after_all(watched, self._stored, self._state, found, by_signal=by_signal))


def _show_rows(number: int) -> str:
    return "1 row" if number == 1 else f"{number:,} rows"
