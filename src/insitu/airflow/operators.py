"""Operators that check a table, or publish it. Bad data fails a task at once; a lost connection lets it retry."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path
from threading import Event
from typing import Any

from airflow.sdk import BaseHook, BaseOperator, Context
from airflow.sdk.exceptions import AirflowException, AirflowFailException
from sqlalchemy import URL

import insitu
from insitu.airflow.summary import summarise
from insitu.api.options import SuiteLike
from insitu.dialects import login_url
from insitu.model import LEVELS, RunRecord, Severity, to_jsonable
from insitu.model.privacy import without_cells
from insitu.report import findings, outcomes, verdicts

_PASSED_ON = ("table", "key", "where", "parameters", "skip", "now", "series")


class _InsituOperator(BaseOperator):
    """The arguments are those of `insitu.validate`, with Airflow connection ids in the place of URLs."""

    template_fields: Sequence[str] = ("conn_id", "suite", "table", "where", "parameters", "now", "html")
    template_fields_renderers = {"where": "sql", "parameters": "json"}  # noqa: RUF012
    ui_color = "#d5f0e3"

    def __init__(
        self,
        *,
        suite: SuiteLike,
        conn_id: str | None = None,
        table: str | None = None,
        key: str | Sequence[str] | None = None,
        where: str | None = None,
        parameters: Mapping[str, Any] | None = None,
        sources: Mapping[str, str] | None = None,
        skip: Sequence[str] | None = None,
        now: str | None = None,
        history_conn_id: str | None = None,
        series: str | None = None,
        html: str | None = None,
        fail_on: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if fail_on not in (None, *LEVELS):
            raise ValueError(f"fail_on is warning, error, critical or None, not {fail_on!r}")
        self.suite, self.conn_id, self.table, self.key, self.where = suite, conn_id, table, key, where
        self.parameters, self.sources, self.skip, self.now = parameters, sources, skip, now
        self.history_conn_id, self.html, self.fail_on = history_conn_id, html, fail_on and Severity(fail_on)
        self.series = series
        self._cancel: Event | None = None

    def on_kill(self) -> None:
        if self._cancel:
            self._cancel.set()

    def _run_id(self, context: Context, *, anew_when_cleared: bool = True) -> str:
        """The same on every retry. Clearing a task raises its `max_tries`, which retrying does not."""
        ti = context["ti"]
        position = [ti.map_index] if ti.map_index not in (None, -1) else []
        attempt = [ti.max_tries] if anew_when_cleared else []
        return "/".join(map(str, [ti.dag_id, ti.run_id, ti.task_id, *position, *attempt]))

    @contextmanager
    def _call(self, context: Context) -> Iterator[tuple[SuiteLike, Any, dict[str, Any]]]:
        """The suite, the target and the options; and what each of insitu's errors means for the task."""
        self._cancel = Event()
        suite = Path(self.dag.folder, self.suite) if isinstance(self.suite, str | os.PathLike) else self.suite
        options = {name: getattr(self, name) for name in _PASSED_ON}
        try:
            with ExitStack() as engines:
                options["sources"] = {name: _target(own, engines) for name, own in (self.sources or {}).items()}
                options |= {"history": _target(self.history_conn_id, engines)} if self.history_conn_id else {}
                options |= {"cancel": self._cancel, "progress": lambda reason: self.log.info("Running %s", reason)}
                yield suite, _target(self.conn_id, engines), options
        except insitu.InsituError as error:
            if (run := getattr(error, "run", None)) is not None:
                self._report(context, run)
            retry = isinstance(error, insitu.DatabaseError) and error.transient
            raise (AirflowException if retry else AirflowFailException)(str(error)) from None

    def _report(self, context: Context, run: insitu.Run, **more: Any) -> dict[str, Any]:
        """Pushed here rather than returned, so that a task that fails has it too."""
        summary = summarise(run) | more
        if self.do_xcom_push:
            context["ti"].xcom_push(key="return_value", value=summary)
        for result in filter(outcomes.needs_attention, without_cells(run)):
            self.log.warning("%s", findings.sentence(result))
        if self.html:
            try:
                Path(self.html).parent.mkdir(parents=True, exist_ok=True)
                run.to_html(self.html)
            except (OSError, insitu.InsituError) as error:  # a retry would only check the table again
                raise AirflowFailException(f"the report was not written ({error}). {verdicts.verdict([run])}") from None
        return summary


class InsituCheckOperator(_InsituOperator):
    """Validates a table. It fails if a check reaches `fail_on` (None: never), or cannot be evaluated."""

    def __init__(self, *, fail_on: str | None = "error", **kwargs: Any) -> None:
        super().__init__(fail_on=fail_on, **kwargs)

    def execute(self, context: Context) -> dict[str, Any]:
        with self._call(context) as (suite, target, options):
            run = insitu.validate(suite, target, run_id=self._run_id(context), **options)
        summary = self._report(context, run)
        code = run.exit_code(self.fail_on or Severity.ERROR)
        if code == 3 or (code and self.fail_on):
            raise AirflowFailException(_why(run))
        return summary


class InsituPublishOperator(_InsituOperator):
    """Publishes a table, as `insitu.publish` does. It succeeds, and so updates its outlets, only if that did."""

    template_fields: Sequence[str] = (*_InsituOperator.template_fields, "to", "quarantine")

    def __init__(
        self,
        *,
        to: str,
        quarantine: str | None = None,
        on_fail: str = "fail",
        mode: str = "replace",
        allow_empty: bool = False,
        retention: str | timedelta | None = None,
        **kwargs: Any,
    ) -> None:
        if "fail_on" in kwargs:
            raise ValueError("each check's on_fail decides what is published, so there is no fail_on")
        super().__init__(**kwargs)
        self.to, self.quarantine, self.on_fail, self.mode = to, quarantine, on_fail, mode
        self.allow_empty, self.retention = allow_empty, retention

    def execute(self, context: Context) -> dict[str, Any]:
        own = {
            name: getattr(self, name) for name in ("to", "quarantine", "on_fail", "mode", "allow_empty", "retention")
        }
        run_id = self._run_id(context, anew_when_cleared=self.mode != "append")  # rows are never appended twice
        with self._call(context) as (suite, target, options):
            done = insitu.publish(suite, target, run_id=run_id, **own, **options)
        summary = self._report(context, done.run, publication=to_jsonable(done.run.publication))
        if not done:
            raise AirflowFailException(str(done))
        self.log.info("%s", done)
        return summary


def _target(conn_id: str | None, engines: ExitStack) -> Any:
    """A plain login needs no hook, which takes longer to import than a small table takes to check."""
    if conn_id is None:
        return None  # the table is a file
    own = BaseHook.get_connection(conn_id)
    login = URL.create(own.conn_type or "", own.login, own.password, own.host, own.port, own.schema)
    if url := login_url(login, own.extra_dejson):
        return url
    hook = BaseHook.get_hook(conn_id)
    if not hasattr(hook, "get_sqlalchemy_engine"):
        if hasattr(hook, "get_connection_url"):
            return hook.get_connection_url()
        raise insitu.SuiteError(f"the {own.conn_type} connection {conn_id!r} gives neither an engine nor a URL")
    engine = hook.get_sqlalchemy_engine()
    engines.callback(engine.dispose)
    return engine


def _why(run: RunRecord) -> str:
    worst = [findings.sentence(result) for result in outcomes.pressing(without_cells(run))]
    return "; ".join([*verdicts.troubles(run), *worst[:3], *[f"and {len(worst) - 3} more"] * (len(worst) > 3)])
