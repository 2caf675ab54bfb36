"""Adds a run to the store, whole or not at all."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Table, func, or_, select

from insitu.bind.parsing import is_query
from insitu.history import layout
from insitu.history.layout import runs
from insitu.history.series import RunKey
from insitu.history.tracked import Tracked, main_metric, segment_id
from insitu.model import RunRecord, Status

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def write(connection: Connection, record: RunRecord, series: str, place: RunKey, checks: Sequence[Tracked]) -> None:
    """A run with the same id, suite and series is an earlier attempt, and this one takes its place."""
    attempts = select(runs.c.run).where(
        runs.c.run_id == storable(record.id),
        runs.c.suite == storable(record.suite),
        or_(runs.c.series_id == place.series_id, runs.c.aborted.is_not(None)),
    )
    run = connection.execute(select(func.coalesce(func.max(runs.c.run), 0) + 1)).scalar_one()
    if earlier := connection.scalars(attempts).all():
        for table in (layout.metrics, layout.results, layout.columns, runs):
            connection.execute(table.delete().where(table.c.run.in_(earlier)))

    def insert(table: Table, rows: list[dict[str, Any]]) -> None:
        if rows:
            rows = [{"run": run, **{name: storable(value) for name, value in row.items()}} for row in rows]
            connection.execute(table.insert(), rows)

    insert(runs, [_run(record, series, place)])
    insert(layout.results, [result_row(check) for check in checks])
    insert(layout.metrics, [row for check in checks for row in _metrics(check)])
    insert(layout.columns, [{"position": n, "name": c.name, "type": c.type} for n, c in enumerate(record.schema, 1)])


def storable(value: Any) -> Any:
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value) if isinstance(value, str) else value


def _run(record: RunRecord, series: str, place: RunKey) -> dict[str, Any]:
    statuses = Counter(result.status for result in record.results)
    return {
        "run_id": record.id,
        "suite": record.suite,
        "table_name": record.table,
        "engine": record.engine,
        "filter": record.where,
        "series": series,
        "series_id": place.series_id,
        "slice": place.slice,
        "as_of": place.as_of,
        "started": record.started,
        "seconds": record.seconds,
        "row_count": record.row_count,
        "severity": record.severity.value,
        "passed": statuses[Status.PASSED],
        "failed": statuses[Status.FAILED],
        "unevaluated": statuses[Status.ERRORED] + statuses[Status.UNSUPPORTED],
        "skipped": statuses[Status.SKIPPED],
        "aborted": record.aborted,
    }


def result_row(check: Tracked) -> dict[str, Any]:
    result = check.result
    metric, query = main_metric(result), result.unexpected_index_query
    value = check.numbers(result).get(metric or "")
    return {
        "step": result.step,
        "name": result.name,
        "kind": result.kind,
        "description": result.description,
        "definition": check.definition,
        "status": result.status.value,
        "severity": result.severity.value,
        "element_count": result.element_count,
        "missing_count": result.missing_count,
        "unexpected_count": result.unexpected_count,
        "metric": None if value is None else metric,
        "value": None if value is None else float(value),
        "query": query if query and is_query(query) else None,  # a DataFrame's lists the failing rows' labels
        # Once a statement has read the data, a message may quote a cell.
        "diagnostics": None if result.statement_ids else "; ".join(result.diagnostics) or None,
    }


def _metrics(check: Tracked) -> Iterator[dict[str, Any]]:
    for part in (check.result, *(check.result.segments if check.written.change else ())):
        place = {"step": check.result.step, "segment": segment_id(part)}
        for name, number in check.numbers(part).items():
            yield {**place, "metric": name, "value": float(number), "exact": str(number)}
