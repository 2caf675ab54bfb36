"""Publishing what a suite lets through."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Literal

from insitu.actions import StopPipeline
from insitu.api.options import SuiteLike, make_request, refuse_url
from insitu.api.run import Run
from insitu.api.validation import conclude
from insitu.dialects.retry import RetryPolicy
from insitu.execute import Request, connect, unevaluated
from insitu.execute.request import refuse_unused_parameters
from insitu.formats.variables import fill_table
from insitu.model import DatabaseError, Policy, Severity, SuiteError
from insitu.model.publication import PublishRecord, PublishStatus
from insitu.model.settings import read_settings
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
    dry_run: bool = False,
    retention: str | timedelta | None = None,
    **options: Any,
) -> Publication:
    """Judges a table, query or file, and writes the rows that may pass to the table `to`, in the same database.

    `on_fail` is for the checks that state none. With a `where`, replace touches only that slice. Failing data raises
    nothing: the status is "failed" and the target is as it was. A wrong call raises SuiteError, and a database
    that cannot be read or written raises DatabaseError.
    """
    refuse_url("the table 'to'", to)
    refuse_url("the table 'quarantine'", quarantine)
    if options.get("run_id") == "":  # an unset variable, which would make retries unsafe
        raise SuiteError("run_id is empty: give one, or leave it out")
    given = {"to": to, "quarantine": quarantine, "on_fail": on_fail, "mode": mode}
    settings = read_settings(PublishOptions, given | {"dry_run": dry_run, "retention": retention})
    request = make_request(suite, target, options)
    refuse_unused_parameters([request])
    for name in settings.keys() & {"to", "quarantine"}:
        settings[name] = fill_table(settings[name], request.vars if request.env else None)
    return _carry_out(request, PublishOptions(**settings, has_run_id=options.get("run_id") is not None))


def _carry_out(request: Request, options: PublishOptions) -> Publication:
    publisher, retry = None, RetryPolicy(request.timeout or _FILE_WAIT_SECONDS, request.cancel)
    doubt = f"it was committing, so the rows may have been published: retry with the run id {request.run_id!r}"
    try:
        with ExitStack() as stack:
            session = retry.until_free(lambda: stack.enter_context(connect(request, writable=True)))
            publisher = Publisher(session, options, _RUNS)
            record = publisher.publish()
    except KeyboardInterrupt as interrupt:
        if publisher and publisher.committing:
            interrupt.add_note(doubt)
        raise
    except DatabaseError as error:
        if error.transient and publisher and publisher.committing:
            error.args = (f"{error}; {doubt}",)
        record, checks = (publisher and publisher.judged) or unevaluated(request, error)
        record = replace(record, aborted=str(error))
        error.run = Run.of(record, request) if options.dry_run else conclude(request, record, checks)
        raise
    done = record.publication
    assert done
    if done.dry_run or done.repeated or publisher.judged is None:  # nothing happened that anyone should be told
        return Publication(**vars(done), run=Run.of(record, request))
    try:
        return Publication(**vars(done), run=conclude(request, record, publisher.judged[1]))
    except (StopPipeline, KeyboardInterrupt) as stop:
        stop.add_note(verdicts.fate(done))
        raise
