"""One publication, from finding its tables to committing. It starts again if another publisher creates one."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from time import perf_counter

from sqlglot import exp

from insitu.dialects import Relation
from insitu.dialects.writer import Outputs, Overwrite, TargetTable, writer_for
from insitu.execute import Session, run_suite
from insitu.execute.runner import bind_suite, with_partition
from insitu.model import CheckError, DatabaseError, RunRecord, Status, SuiteError, Unsupported
from insitu.model.publication import PublishRecord, PublishStatus
from insitu.plan import Bound
from insitu.publishing.candidate import Candidate
from insitu.publishing.decision import Decision, decide, effective_policy
from insitu.publishing.fingerprint import RequestFingerprint
from insitu.publishing.ledger import NAME, Ledger, RunFormat
from insitu.publishing.options import Mode, PublishOptions
from insitu.publishing.output import Output
from insitu.publishing.overlap import OverlapGuard
from insitu.publishing.quarantine import Quarantine
from insitu.publishing.steps import ConcurrentModificationError, StepFailed, step
from insitu.publishing.target import Target, bind_slice
from insitu.sources.names import looks_like_a_path, may_be_files
from insitu.sql import trees
from insitu.sql.names import is_query, split_name

_ATTEMPTS = 10
_WAIT_SECONDS = 600  # for another publisher to finish


class Publisher:
    """Stages the candidate, judges it, and writes the target, the quarantine and the ledger in one transaction."""

    def __init__(self, session: Session, options: PublishOptions, runs: RunFormat) -> None:
        self.session, self.request, self.options, self.runs = session, session.request, options, runs
        if self.request.target is None or session.main.driver.default_table is not None:
            raise SuiteError("publish writes to a database: give its URL, and the table, query or file as `table`")
        self.writer = writer_for(session.main.driver)
        if not self.request.suite.checks:
            raise SuiteError(f"the suite {self.request.suite.name!r} has no checks, so it would let every row through")
        self.request = session.request = with_partition(session, self.request)
        self.judged: tuple[RunRecord, list[Bound]] | None = None  # kept for when writing then fails
        self.committing = False  # from then on, an error does not show that nothing was published

    def publish(self) -> RunRecord:
        """The run, with its `publication`."""
        started = perf_counter()
        attempts_left = _ATTEMPTS
        while True:
            with self.session.read_snapshot():
                outputs = self._locate_outputs()
                if (
                    earlier := self._find_earlier_run(outputs)
                ) is not None:  # first, since the source may be gone by now
                    return earlier
                self._resolve_relations()
            try:
                run = self._attempt(outputs)
            except (DatabaseError, CheckError) as error:
                attempts_left -= 1
                if not attempts_left or self.session.why_stopped() or not self._should_retry(error, outputs):
                    raise
                continue
            if run.publication and run.publication.repeated:
                return run
            return replace(run, statements=tuple(self.session.statements), seconds=perf_counter() - started)

    def _attempt(self, outputs: Outputs) -> RunRecord:
        session, writer = self.session, self.writer
        self.judged, self.committing, reads = None, False, list(session.main.relations.values())
        with writer.locked_attempt(outputs, reads, self.request.timeout or _WAIT_SECONDS):
            self._clear_cached_tables()  # they may have changed before the locks were taken
            with session.read_snapshot():
                if self._locate_outputs() != outputs:
                    raise ConcurrentModificationError
                self.triggers = [name for table in outputs.existing for name in writer.triggers(table)]
            decision, target, quarantine = self._judge(outputs)
            self.judged = decision.run, decision.checks
            return self._write(decision, outputs, target, quarantine)

    def _judge(self, outputs: Outputs) -> tuple[Decision, Target, Quarantine | None]:
        session, writer, options = self.session, self.writer, self.options
        with session.read_snapshot():
            scope, checks = bind_suite(session, self.request)
            bind_slice(scope, scope.relation)  # or a wrong where would be each check's error, which may only warn
            for bound in checks:
                effective_policy(bound, options.on_fail)
            overlap = OverlapGuard(writer, outputs, scope.relation)
            target = Target(session, writer, outputs.target, scope, options)
            if options.mode is not Mode.APPEND:
                refuse_hidden_rows([self._with_row_security(outputs.target)], f"a {options.mode}")
        quarantine = None
        if outputs.quarantine:
            quarantine = Quarantine(session, writer, outputs.quarantine, outputs.target.label)
            quarantine.match_columns(scope.relation, options.key)
        with overlap.tracking_reads(session, scope.rows):
            candidate = Candidate.freeze(session, writer, scope.rows, bool(self.triggers))
        if options.mode is Mode.REPLACE:
            behind_functions = (session.main.driver.find(split_name(name)) for name in overlap.unplanned)
            refuse_hidden_rows([scope.relation, *behind_functions], "a replace")
        decision = decide(candidate, writer, self.request, options.on_fail)
        self.judged = decision.run, decision.checks
        return decision if decision.blocked else target.block_if_unsafe(decision), target, quarantine

    def _write(self, decision: Decision, outputs: Outputs, target: Target, quarantine: Quarantine | None) -> RunRecord:
        done, ledger = self._publish_record(decision, outputs), self._ledger_of(outputs)
        run = replace(decision.run, publication=done)
        if self.options.dry_run and self.writer.overwrite is Overwrite.DML_TRANSACTION:
            if not target.table.relation:
                return run
            quarantine = ledger = None  # creating or altering them could not be undone
        if self._changes_nothing(decision, quarantine):
            return run
        if not decision.blocked:
            if ledger and ledger.table.relation and not target.table.relation:
                # First, since on some engines creating the target commits.
                ledger.delete_rows_of_dropped_target(target.table)
            target.prepare(decision)
        if ledger:
            ledger.prepare()
        if quarantine and not self.options.is_replay:
            quarantine.prepare()

        prepared = Outputs(target.table, quarantine.table if quarantine else None, ledger.table if ledger else None)
        self.writer.begin_writing(prepared)
        if (earlier := self._find_earlier_run(prepared)) is not None:  # it got there while this one waited
            return earlier
        time = self.writer.now()
        written = [output for output in (target, quarantine, ledger) if output and output.table.relation]
        for output in written:
            output.start_counting(self.triggers)
        if quarantine:
            self._write_quarantine(decision, target, quarantine, ledger, time)
        if not decision.blocked:
            target.write(decision)
            if ledger:
                ledger.write(self._fingerprint, done, decision.run, time)
        self._commit(written, None if decision.blocked else target)
        return run

    def _changes_nothing(self, decision: Decision, quarantine: Quarantine | None) -> bool:
        return bool(decision.blocked) and not quarantine

    def _write_quarantine(
        self, decision: Decision, target: Target, quarantine: Quarantine, ledger: Ledger | None, time: datetime
    ) -> None:
        if self.options.retention:
            quarantine.expire(time - self.options.retention)
        if not decision.blocked:
            rows = trees.subquery(target.converted_rows(decision), "new")
            quarantine.release_keys(rows, target.key, target.dialect.literal(time))
        table, label = self.request.table_meant(), decision.run.table
        quarantine.write(decision, table if isinstance(table, str) and label == "query" else label, time)

    def _commit(self, written: Sequence[Output], target: Target | None) -> None:
        """Only if every table changed as it should. A dry run does all but the commit itself."""
        self.committing = target is not None and not self.options.dry_run
        with step(self.session, exp.Commit(), "check the deferred constraints"):
            self.writer.run_deferred()
        for output in written:
            output.confirm_row_count()
        if target:
            target.advance_sequences(self.options.dry_run)
        if not self.options.dry_run:
            self.writer.commit()

    def _locate(self, name: str) -> TargetTable:
        try:
            table = self.writer.locate(name)
        except CheckError as error:
            raise SuiteError(str(error)) from None
        if not table.relation and looks_like_a_path(name):  # or out.csv would be the table csv in a new schema
            raise SuiteError(f"{name} looks like a file, and publish writes only to tables: quote it if it is one")
        return table

    def _locate_outputs(self) -> Outputs:
        options, writer = self.options, self.writer
        target = self._locate(options.to)
        quarantine = None if options.quarantine is None else self._locate(options.quarantine)
        ledger = writer.find([*trees.parts_of(target.name)[:-1], writer.folded(NAME)])
        if not (ledger.relation or options.needs_ledger or writer.locks_ledger):
            return Outputs(target, quarantine, None)
        refuse_hidden_rows([ledger.relation], "a retry")
        return Outputs(target, quarantine, ledger)

    def _with_row_security(self, table: TargetTable) -> Relation | None:
        """Some engines tell of a policy only in a query plan, which finding a table does not ask for."""
        return table.relation and self.session.main.driver.relation(self.writer.sql(table.name))

    def _ledger_of(self, outputs: Outputs) -> Ledger | None:
        if not outputs.ledger:
            return None
        return Ledger(self.session, self.writer, outputs.ledger, outputs.target.label, self.runs)

    def _find_earlier_run(self, outputs: Outputs) -> RunRecord | None:
        """The run that the ledger holds under this run id, if this is a retry of a publication that committed."""
        if not (ledger := self._ledger_of(outputs)):
            return None
        if not hasattr(self, "_fingerprint"):  # the first call has a snapshot open to bind in
            quarantine = outputs.quarantine.label if outputs.quarantine else None
            self._fingerprint = RequestFingerprint(self.session, self.options, quarantine)
        if not (ledger.table.relation and outputs.target.relation):
            return None
        return ledger.find_earlier_run(self._fingerprint, outputs.quarantine)

    def _publish_record(self, decision: Decision, outputs: Outputs) -> PublishRecord:
        return PublishRecord(
            status=PublishStatus.FAILED if decision.blocked else PublishStatus.PUBLISHED,
            target=outputs.target.label,
            quarantine=outputs.quarantine.label if outputs.quarantine else None,
            passed=decision.rows - decision.failed,
            failed=decision.failed,
            published=decision.published,
            dropped=0 if decision.blocked else decision.dropped,
            quarantined=decision.rejected if outputs.quarantine else 0,
            reason=decision.blocked,
            dry_run=self.options.dry_run,
        )

    def _resolve_relations(self) -> None:
        """Binds once ahead of the transaction, so that it can hold every relation from its start."""
        try:
            bind_suite(self.session, self.request)
        except CheckError:
            table = self.request.table_meant()
            is_name = isinstance(table, str) and not is_query(table)
            if is_name and may_be_files(table) and ("/" in table or os.path.isfile(table)):  # noqa: PTH113
                engine = self.session.main.dialect.name
                raise SuiteError(
                    f"{table} is a file, which {engine} cannot read, and no row travels through the client: "
                    "load it into a table first"
                ) from None
            raise

    def _clear_cached_tables(self) -> None:
        """What is known of a file is kept, since it took a scan and a file that changes ends the run."""
        known = self.session.main.relations
        for name, relation in list(known.items()):
            if relation.copy_of or any(table.db for table in relation.source.find_all(exp.Table)):
                del known[name]

    def _should_retry(self, error: Exception, outputs: Outputs) -> bool:
        self._clear_cached_tables()
        try:
            with self.session.read_snapshot():
                if isinstance(error, ConcurrentModificationError) or self._locate_outputs() != outputs:
                    return True
        except DatabaseError:  # the first error says more
            return False
        if self.judged or isinstance(error, StepFailed) or (isinstance(error, DatabaseError) and error.transient):
            return False
        return self._exclude_raising_checks()

    def _exclude_raising_checks(self) -> bool:
        """With no savepoints, one check's error ends the transaction. Marks such checks, and says if there are any."""
        run, bounds = run_suite(self.session, self.request)
        checks, found = [bound.written for bound in bounds], False
        for n, result in enumerate(run.results):
            if result.unevaluated and checks[n].refusal is None:
                error = CheckError if result.status is Status.ERRORED else Unsupported
                checks[n], found = replace(checks[n], refusal=error(result.diagnostics[0])), True
        self.request = replace(self.request, suite=replace(self.request.suite, checks=tuple(checks)))
        return found


def refuse_hidden_rows(relations: Sequence[Relation | None], action: str) -> None:
    for relation in relations:
        if relation and relation.row_security:
            raise SuiteError(
                f"row-level security may hide rows of {relation.label} from this role, so {action} could lose or "
                "double them: publish as a role that sees every row"
            )
