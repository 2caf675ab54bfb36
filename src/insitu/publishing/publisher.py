"""One publication, from finding its tables to committing. It starts again if another publisher creates one."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from os.path import isfile
from time import perf_counter

from sqlglot import exp

from insitu.checks.scope import Scope
from insitu.dialects.writer import WAIT_SECONDS, Outputs
from insitu.execute import Session, run_suite
from insitu.execute.runner import bind_suite
from insitu.model import CheckError, DatabaseError, RunRecord, Status, SuiteError, Unsupported
from insitu.model.publication import PublishRecord, PublishStatus
from insitu.plan import Bound
from insitu.publishing.candidate import Candidate
from insitu.publishing.decision import Decision, decide, policy
from insitu.publishing.fingerprint import RequestFingerprint
from insitu.publishing.ledger import Ledger, RunFormat
from insitu.publishing.options import PublishOptions
from insitu.publishing.outputs import Overlap, locate
from insitu.publishing.quarantine import Quarantine
from insitu.publishing.steps import ConcurrentModificationError, StepFailed
from insitu.publishing.target import Target, slice_of

_ATTEMPTS = 10


class Publisher:
    def __init__(self, session: Session, order: PublishOptions, runs: RunFormat) -> None:
        self.session, self.request, self.order, self.runs = session, session.request, order, runs
        session.main.driver.refuse_publishing(order.to)
        if self.request.target is None or session.main.driver.default_table is not None:
            raise SuiteError("publish writes to a database: give its URL, and the table, query or file as `table`")
        self.writer = session.main.driver.writer()
        if not self.request.suite.checks:
            raise SuiteError(f"the suite {self.request.suite.name!r} has no checks, so it would let every row through")
        self.judged: tuple[RunRecord, list[Bound]] | None = None  # kept for when writing then fails
        self.committing = False  # from then on, an error does not show that nothing was published

    def publish(self) -> tuple[PublishRecord, RunRecord]:
        started = perf_counter()
        for remaining in reversed(range(_ATTEMPTS)):
            with self.session.read_snapshot():
                outputs = locate(self.writer, self.order)
                ledger = self._ledger(outputs)
                if earlier := ledger and ledger.recall(outputs):  # first, since the source may be gone by now
                    return earlier
                self._find_reads()
            try:
                done, run = self._attempt(outputs)
                return done, run if done.repeated else replace(
                    run, statements=tuple(self.session.statements), seconds=perf_counter() - started
                )
            except (DatabaseError, CheckError) as error:
                if not remaining or self.session.why_stopped() or not self._worth_repeating(error, outputs):
                    raise
        raise AssertionError

    def _attempt(self, outputs: Outputs) -> tuple[PublishRecord, RunRecord]:
        session, writer, order = self.session, self.writer, self.order
        self.judged, self.committing, reads = None, False, list(session.main.relations.values())
        with writer.staging(None if order.dry_run else outputs, reads, self.request.timeout or WAIT_SECONDS):
            self._forget_tables()  # they may have changed before the locks were taken
            with session.read_snapshot():
                if locate(writer, order) != outputs:
                    raise ConcurrentModificationError
                scope = self._bind()
                overlap = Overlap(writer, outputs, scope.relation)
                target = Target.fitted(session, writer, outputs.target, scope, order.append)
            place = outputs.quarantine
            quarantine = Quarantine.fitted(session, writer, place, scope.relation) if place else None

            with overlap.watching(session, scope.rows):
                candidate = Candidate.freeze(session, writer, scope.rows)
            decision = decide(candidate, writer, self.request, order.on_fail)
            self.judged = decision.run, decision.checks
            if not decision.blocked and target.would_empty(decision.rows - decision.dropped) and not order.allow_empty:
                what = f"{'that slice of ' * (target.where is not None)}{target.place.label}"
                decision = decision.emptying(what)
                self.judged = decision.run, decision.checks
            if not decision.blocked:
                target = target.taking(scope.relation, decision)
            if order.dry_run or (decision.blocked and not quarantine):
                return _record(decision, target, quarantine, dry_run=order.dry_run), decision.run
            return self._write(decision, outputs, target, quarantine)

    def _write(
        self, decision: Decision, outputs: Outputs, target: Target, quarantine: Quarantine | None
    ) -> tuple[PublishRecord, RunRecord]:
        ledger, time = self._ledger(outputs), datetime.now(UTC)
        if not decision.blocked:
            if ledger and ledger.place.relation and not target.place.relation:
                ledger.forget(target.place)  # first, since on some engines creating the target commits
            target, ledger = target.created(decision.survivors), ledger and ledger.created()
        quarantine = quarantine and quarantine.created()
        done = _record(decision, target, quarantine)
        made = Outputs(target.place, quarantine.place if quarantine else None, ledger.place if ledger else None)
        with self.writer.commit_block(made):
            if earlier := ledger and ledger.recall(made):  # it got there while this one waited
                return earlier
            if quarantine:
                if self.order.retention is not None:
                    quarantine.expire(done.target, time - self.order.retention)
                quarantine.write(decision, self._source(decision.run), done.target, time)
            if not decision.blocked:
                target.write(decision.survivors)
                if ledger:
                    ledger.write(done, decision.run, time)
                self.committing = True
        return done, decision.run

    def _find_reads(self) -> None:
        """Binds once ahead of the transaction, so that it can hold every relation from its start."""
        try:
            bind_suite(self.session, self.request)
        except CheckError:
            if isinstance(table := self.request.table_meant(), str) and isfile(table):  # noqa: PTH113 (too long for Path)
                engine = self.session.main.dialect.name
                raise SuiteError(
                    f"{table} is a file, which {engine} cannot read, and no row travels through the client: "
                    "load it into a table first"
                ) from None
            raise

    def _forget_tables(self) -> None:
        """What is known of a file is kept, since it took a scan and a file that changes ends the run."""
        known = self.session.main.relations
        for name, relation in list(known.items()):
            if relation.copy_of or any(table.db for table in relation.source.find_all(exp.Table)):
                del known[name]

    def _bind(self) -> Scope:
        scope, checks = bind_suite(self.session, self.request)
        slice_of(scope, scope.relation)  # else a wrong where would only be an error of each check, which may just warn
        for bound in checks:
            policy(bound, self.order.on_fail)
        return scope

    def _worth_repeating(self, error: Exception, outputs: Outputs) -> bool:
        self._forget_tables()
        try:
            with self.session.read_snapshot():
                if isinstance(error, ConcurrentModificationError) or locate(self.writer, self.order) != outputs:
                    return True
        except DatabaseError:  # the first error says more
            return False
        if self.judged or isinstance(error, StepFailed) or (isinstance(error, DatabaseError) and error.transient):
            return False
        return self._set_aside_errors()

    def _set_aside_errors(self) -> bool:
        """With no savepoints, one check's error ends the transaction. Finds such checks, to go on without them."""
        run, bound = run_suite(self.session, self.request)
        before = [own.written for own in bound]
        checks = [
            replace(check, refusal=(CheckError if r.status is Status.ERRORED else Unsupported)(r.diagnostics[0]))
            if r.unevaluated and check.refusal is None
            else check
            for check, r in zip(before, run.results, strict=True)
        ]
        self.request = replace(self.request, suite=replace(self.request.suite, checks=tuple(checks)))
        return any(new is not old for new, old in zip(checks, before, strict=True))

    def _ledger(self, outputs: Outputs) -> Ledger | None:
        return Ledger(self.session, self.writer, outputs.ledger, self.runs, self._asked) if outputs.ledger else None

    @cached_property
    def _asked(self) -> RequestFingerprint:
        return RequestFingerprint.of(self.session, self.request.table_meant(), self.order)

    def _source(self, run: RunRecord) -> str:
        table = self.request.table_meant()
        return table if isinstance(table, str) and run.table == "query" else run.table


def _record(decision: Decision, target: Target, quarantine: Quarantine | None, dry_run: bool = False) -> PublishRecord:
    return PublishRecord(
        status=PublishStatus.FAILED if decision.blocked else PublishStatus.PUBLISHED,
        target=target.place.label,
        quarantine=quarantine.place.label if quarantine else None,
        passed=decision.rows - decision.failed,
        failed=decision.failed,
        published=0 if decision.blocked else decision.rows - decision.dropped,
        dropped=0 if decision.blocked else decision.dropped,
        quarantined=decision.rejected if quarantine else 0,
        reason=decision.blocked,
        dry_run=dry_run,
    )
