"""The runs that were published, so that a retry changes nothing. A stored format, described in docs/publishing.md."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from insitu.dialects.writer import Outputs, TargetTable, Writer
from insitu.execute import Session
from insitu.model import Kind, Result, ResultFormat, RunRecord, SuiteError
from insitu.model.publication import PublishRecord, PublishStatus
from insitu.publishing.fingerprint import RequestFingerprint
from insitu.publishing.steps import ConcurrentModificationError, definition, equal, step
from insitu.sql import trees

NAME = "_insitu_ledger"
LAYOUT = 1
_COUNTS = ("passed", "failed", "published", "dropped", "quarantined")
_COLUMNS = {
    "layout": Kind.INTEGER,
    "run_id": Kind.TEXT,
    "target": Kind.TEXT,
    "published_at": Kind.TIMESTAMPTZ,
    "request": Kind.TEXT,
    "quarantine": Kind.TEXT,
    **dict.fromkeys(_COUNTS, Kind.INTEGER),
    "run": Kind.TEXT,
}


@dataclass(frozen=True)
class RunFormat:
    """How a run is kept as text."""

    write: Callable[[RunRecord], str]
    read: Callable[[str], RunRecord]


@dataclass(frozen=True)
class Ledger:
    session: Session
    writer: Writer
    place: TargetTable
    runs: RunFormat
    asked: RequestFingerprint

    def created(self) -> "Ledger":
        if self.place.relation:
            return self
        types = self.session.main.dialect.type_names
        columns = [definition(self.writer.folded(name), types[kind]) for name, kind in _COLUMNS.items()]
        with step(self.session, self.place.table, f"create {self.place.label}"):
            return replace(self, place=self.writer.create(self.place, columns))

    def recall(self, outputs: Outputs) -> tuple[PublishRecord, RunRecord] | None:
        """What this run id did to the target before, if anything."""
        target, wanted = outputs.target, outputs.quarantine and outputs.quarantine.label
        if not self.place.relation or not target.relation:
            return None
        run_id, names = self.session.request.run_id, ("layout", "request", "quarantine", "run", *_COUNTS)
        columns = [trees.column(self.writer.folded(name)) for name in names]
        query = trees.select(columns, self.place.table, where=self._about(target=target.label, run_id=run_id), limit=1)
        with step(self.session, query, f"read {self.place.label}"):
            found = self.session.main.driver.run(query)
        if not found:
            return None
        layout, request, quarantine, saved, *counts = found[0]
        already = f"the run id {run_id!r} was already published to {target.label}"
        if layout > LAYOUT:
            raise SuiteError(f"{already}, by a later release of insitu")
        run = self.runs.read(saved)
        elsewhere = f"without the quarantine {wanted}" if wanted not in (None, quarantine) else None
        if how := self.asked.difference(request, run) or elsewhere:
            raise SuiteError(f"{already}, {how}; to publish again, give another id")
        facts: dict[str, Any] = dict(zip(_COUNTS, map(int, counts), strict=True))
        status = PublishStatus.PUBLISHED
        done = PublishRecord(status=status, target=target.label, quarantine=quarantine, repeated=True, **facts)
        return done, run

    def forget(self, target: TargetTable) -> None:
        """For a target that was dropped: what was published to it is not in the new one."""
        where = self._about(target=target.label)
        with self.writer.transaction(), step(self.session, where, f"delete stale rows of {self.place.label}"):
            self.writer.delete(self.place.table, where)
            # A row that is not stale was written after the target came back, so the target shows by now.
            if self.writer.place(trees.parts_of(target.table)).relation:
                raise ConcurrentModificationError

    def write(self, done: PublishRecord, run: RunRecord, time: datetime) -> None:
        run = replace(run, results=tuple(map(_without_values, run.results)))
        if run.result_format.row_limit:
            run = replace(run, result_format=ResultFormat())
        saved = self.runs.write(replace(run, statements=()))
        facts = (LAYOUT, run.id, done.target, time, self.asked.text, done.quarantine)
        values = (*facts, *(getattr(done, name) for name in _COUNTS), saved)
        row = trees.select(map(self.session.main.dialect.literal, values))
        with step(self.session, self.place.table, f"write {self.place.label}"):
            self.writer.insert(self.place.table, list(map(self.writer.folded, _COLUMNS)), row)

    def _about(self, **values: str) -> trees.Expr:
        return equal(self.session, {self.writer.folded(name): value for name, value in values.items()})


def _without_values(result: Result) -> Result:
    """Those who may read the target may not be allowed to see what was rejected."""
    if not result.statement_ids:  # it read no data
        return result
    metrics = {name: value for name, value in result.metrics.items() if result.units.get(name) != "value"}
    observed = result.observed_value if result.observed_value in metrics.values() else None
    return replace(
        result, metrics=metrics, observed_value=observed, sample=None, details={}, segments=(), diagnostics=()
    )
