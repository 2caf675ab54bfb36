"""Publishing what a suite lets through."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Literal

from insitu.actions import StopPipeline
from insitu.api.options import SuiteLike, make_request, refuse_url
from insitu.api.run import Run
from insitu.api.validation import conclude
from insitu.checks.catalogue.metrics import duration
from insitu.dialects.retry import RetryPolicy
from insitu.execute import Request, connect, unevaluated
from insitu.execute.request import refuse_unused_parameters
from insitu.model import CheckError, DatabaseError, Policy, RunRecord, Severity, SuiteError, did_you_mean, to_jsonable
from insitu.model.publication import PublishRecord, PublishStatus
from insitu.publishing import Publisher, PublishOptions, RunFormat
from insitu.report import saved, verdicts

_FILE_WAIT_SECONDS = 60
_RUNS = RunFormat(lambda run: saved.to_json([run]), lambda text: saved.from_json(text)[0])


@dataclass(frozen=True, kw_only=True, repr=False)
class Publication(PublishRecord):
    """What became of a candidate. `run` holds each check's result, and gives the reports."""

    run: Run

    def exit_code(self, fail_on: Severity | None = None) -> int:
        """3 if a check could not be evaluated or an action raised; 1 if blocked, or if a check reached `fail_on`."""
        code = self.run.exit_code(fail_on or Severity.ERROR)
        return max(int(self.status is PublishStatus.FAILED), code if code == 3 or fail_on else 0)

    def __bool__(self) -> bool:
        return self.status is PublishStatus.PUBLISHED

    def __str__(self) -> str:
        return verdicts.fate(self)

    def __repr__(self) -> str:
        return f"<Publication: {self}>"


def publish(
    suite: SuiteLike,
    target: Any = None,
    /,
    *,
    to: str,
    quarantine: str | None = None,
    on_fail: Policy | Literal["warn", "drop", "fail"] = "fail",
    mode: Literal["replace", "append"] = "replace",
    allow_empty: bool = False,
    dry_run: bool = False,
    retention: str | timedelta | None = None,
    **options: Any,
) -> Publication:
    """Judges a table, query or file, and writes the rows that may pass to the table `to`, in the same database.

    `on_fail` is for the checks that state none. With a `where`, replace touches only that slice. Failing data raises
    nothing: the status is "failed" and the target is as it was. A wrong call raises SuiteError, and a database
    that cannot be read or written raises DatabaseError.
    """
    request = make_request(suite, target, {**options, "allow_empty": allow_empty})
    refuse_unused_parameters([request])
    for name, table in {"to": to, "quarantine": to if quarantine is None else quarantine}.items():
        refuse_url(f"the table {name!r}", table)
        if not isinstance(table, str) or not table.strip():
            raise SuiteError(f"{name} is a table's name, such as clean.orders, not {table!r}")
    for name, value, known in (("on_fail", on_fail, list(map(str, Policy))), ("mode", mode, ["replace", "append"])):
        if value not in known:
            raise SuiteError(f"{name} is {' or '.join(known)}, not {value!r}{did_you_mean(value, known)}")
    if not isinstance(dry_run, bool):  # the text "false" would be true
        raise SuiteError(f"dry_run is True or False, not {dry_run!r}")
    if options.get("run_id") == "":  # an unset variable, which would make retries unsafe
        raise SuiteError("run_id is empty: give one, or leave it out")
    order = PublishOptions(
        to=to,
        quarantine=quarantine,
        on_fail=Policy(on_fail),
        append=mode == "append",
        allow_empty=request.allow_empty,
        dry_run=dry_run,
        retention=_retention(retention, quarantine),
        own_run_id=bool(options.get("run_id")),
    )
    return _carry_out(replace(request, run_id=str(request.run_id)), order)


def _retention(given: str | timedelta | None, quarantine: str | None) -> timedelta | None:
    if given is None:
        return None
    if quarantine is None:
        raise SuiteError("retention is how long quarantined rows stay, so it needs a quarantine")
    if isinstance(given, str) and re.search(r"(?i)\d\s*m(?![a-z])", given):
        raise SuiteError(f"retention is a duration such as 12h or 30d: the m in {given!r} may be minutes or months")
    try:
        if timedelta(0) < (kept := duration(given)) <= timedelta(days=365_000):
            return kept
    except (CheckError, OverflowError):
        pass
    raise SuiteError(f"retention is a duration such as 12h or 30d, not {given!r}")


def _carry_out(request: Request, order: PublishOptions) -> Publication:
    publisher, retry = None, RetryPolicy(request.timeout or _FILE_WAIT_SECONDS, request.cancel)
    doubt = f"it was committing, so the rows may have been published: retry with the run id {request.run_id!r}"
    try:
        with ExitStack() as stack:
            session = retry.until_free(lambda: stack.enter_context(connect(request, writable=not order.dry_run)))
            publisher = Publisher(session, order, _RUNS)
            done, record = publisher.publish()
    except KeyboardInterrupt as interrupt:
        if publisher and publisher.committing:
            interrupt.add_note(doubt)
        raise
    except DatabaseError as error:
        if error.transient and publisher and publisher.committing:
            error.args = (f"{error}; {doubt}",)
        record, checks = (publisher and publisher.judged) or unevaluated(request, error)
        record = replace(record, aborted=str(error))
        error.run = Run.of(record, request) if order.dry_run else conclude(request, record, checks)
        raise
    record = _telling(record, done)
    if done.dry_run or done.repeated or publisher.judged is None:  # nothing happened that anyone should be told
        return Publication(**vars(done), run=Run.of(record, request))
    try:
        return Publication(**vars(done), run=conclude(request, record, publisher.judged[1]))
    except (StopPipeline, KeyboardInterrupt) as stop:
        stop.add_note(verdicts.fate(done))
        raise


def _telling(record: RunRecord, done: PublishRecord) -> RunRecord:
    """So that actions and saved reports know what became of the rows."""
    return replace(record, meta={**record.meta, "publication": to_jsonable(vars(done))})
