"""Runs as dbt's run_results.json, version 6."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Any

from insitu.model import Result, RunRecord, Severity, Status
from insitu.model.grading import FAILURES
from insitu.model.privacy import as_posted
from insitu.report.findings import sentence

SCHEMA = "https://schemas.getdbt.com/dbt/run-results/v6.json"


def to_run_results(runs: Sequence[RunRecord]) -> str:
    now = datetime.now(UTC)
    started = min((run.started for run in runs), default=now)
    ended = max((run.started + timedelta(seconds=run.seconds) for run in runs), default=now)
    metadata = {
        "dbt_schema_version": SCHEMA,
        "generated_at": _format_time(now),
        "invocation_id": runs[0].id if runs else None,
        "env": {"insitu_version": version("insitu")},
    }
    results = (_dbt_result(run, result) for run in map(as_posted, runs) for result in run.results)
    document = {
        "metadata": metadata,
        # `dbt retry` would take up a source that was skipped, and it cannot run one.
        "results": [each for each in results if not (_is_source(each["unique_id"]) and each["status"] == "skipped")],
        "elapsed_time": (ended - started).total_seconds(),
        "args": {"which": "test"},
    }
    return json.dumps(document)


def _dbt_result(run: RunRecord, result: Result) -> dict[str, Any]:
    unique_id = result.meta.get("dbt_unique_id") or f"test.insitu.{run.suite}.{result.name}"
    status = _dbt_status(result)
    failures = 0 if status == "pass" else None
    if status in ("warn", "fail"):
        failures = int(result.metrics.get(FAILURES, result.n_failed))
    if _is_source(unique_id):
        status, failures = {"fail": "error", "error": "runtime error"}.get(status, status), None
    completed = run.started + timedelta(seconds=run.seconds)
    return {
        "unique_id": unique_id,
        "status": status,
        "failures": failures,
        "message": None if result.success else sentence(result),
        "timing": [
            {"name": "execute", "started_at": _format_time(run.started), "completed_at": _format_time(completed)}
        ],
        "execution_time": run.seconds / len(run.results),  # the checks of a table share its statements
        "thread_id": run.suite,
        "adapter_response": {},
        "compiled": result.unexpected_index_query is not None,
        "compiled_code": result.unexpected_index_query,
        "relation_name": None,
    }


def _is_source(unique_id: str) -> bool:
    return unique_id.startswith("source.")


def _dbt_status(result: Result) -> str:
    if result.unevaluated:
        return "error"
    if result.status is Status.SKIPPED:
        return "skipped"
    if result.success:
        return "pass"
    return "fail" if result.severity.rank >= Severity.ERROR.rank and not result.muted else "warn"


def _format_time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
