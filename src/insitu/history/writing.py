"""Adds a run to the store, whole or not at all."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Table, func, or_, select

from insitu.history.layout import columns, metrics, results, runs
from insitu.history.tracked import Tracked, is_unfit, main_metric, segment_id
from insitu.model import RunRecord, Status
from insitu.sql.names import is_query

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def write(connection: Connection, record: RunRecord, place: Mapping[str, Any], checks: Sequence[Tracked]) -> None:
    """`place` has the columns that place the run in a series. It replaces a run with the same id, suite and series."""
    attempts = select(runs.c.run).where(
        runs.c.run_id == storable(record.id),
        runs.c.suite == storable(record.suite),
        or_(runs.c.series_id == place["series_id"], runs.c.aborted.is_not(None)),
    )
    run = connection.execute(select(func.coalesce(func.max(runs.c.run), 0) + 1)).scalar_one()
    if earlier := connection.scalars(attempts).all():
        for table in (metrics, results, columns, runs):
            connection.execute(table.delete().where(table.c.run.in_(earlier)))

    def insert(table: Table, rows: list[dict[str, Any]]) -> None:
        if rows:
            rows = [{"run": run, **{name: storable(value) for name, value in row.items()}} for row in rows]
            connection.execute(table.insert(), rows)

    insert(runs, [{**_run_row(record), **place}])
    insert(results, [result_row(check) for check in checks])
    insert(metrics, [row for check in checks for row in _metric_rows(check)])
    insert(columns, [{"position": n, "name": c.name, "type": c.type} for n, c in enumerate(record.schema, 1)])


def storable(value: Any) -> Any:
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value) if isinstance(value, str) else value


def _run_row(record: RunRecord) -> dict[str, Any]:
    statuses = Counter(result.status for result in record.results)
    return {
        "run_id": record.id,
        "suite": record.suite,
        "table_name": record.table,
        "engine": record.engine,
        "filter": record.where,
        **{name: getattr(record, name) for name in ("started", "seconds", "row_count", "aborted")},
        "severity": record.severity.value,
        **{status.value: statuses[status] for status in (Status.PASSED, Status.FAILED, Status.SKIPPED)},
        "unevaluated": statuses[Status.ERRORED] + statuses[Status.UNSUPPORTED],
    }


def result_row(check: Tracked) -> dict[str, Any]:
    result = check.result
    metric, query = main_metric(result), result.unexpected_index_query
    value = check.numbers(result).get(metric or "")
    expected = {f"expected{end}": result.metrics.get(f"baseline{end}") for end in ("", "_min", "_max")}
    if "baseline" in result.metrics and metric not in (check.metric, f"latest_{check.metric}"):
        in_rows = (metric, check.metric) == ("unexpected_count", "unexpected_rate")  # else it is about another number
        expected = {name: x * result.n_evaluated if in_rows and x is not None else None for name, x in expected.items()}
    return {
        **{name: getattr(result, name) for name in ("step", "name", "kind", "description")},
        **{name: getattr(result, name) for name in ("element_count", "missing_count", "unexpected_count")},
        **expected,
        "muted": result.muted is not None,
        "definition": check.definition,
        "status": result.status.value,
        "severity": result.severity.value,
        "metric": None if value is None else metric,
        "value": None if value is None else float(value),
        "query": query if query and is_query(query) else None,  # a DataFrame's lists the failing rows' labels
        # Once a statement has read the data, a message may quote a cell.
        "diagnostics": None if result.statement_ids else "; ".join(result.diagnostics) or None,
    }


def _metric_rows(check: Tracked) -> Iterator[dict[str, Any]]:
    for part in (check.result, *(check.result.segments if check.written.change else ())):
        about = {"step": check.result.step, "segment": segment_id(part), "failed": is_unfit(part)}
        for name, number in check.numbers(part).items():
            yield {**about, "metric": name, "value": float(number), "exact": str(number)}
