"""A run in the shape of a Great Expectations validation result."""

from typing import Any

from insitu.model import Result, RunRecord, plain


def to_gx(run: RunRecord) -> dict[str, Any]:
    return {"success": run.success, "suite_name": run.suite, "results": [_result(result) for result in run.results]}


def _result(result: Result) -> dict[str, Any]:
    found = {"observed_value": plain(result.observed_value)}
    if result.element_count is not None:
        found = {
            name: getattr(result, name) for name in ("element_count", "unexpected_count", "unexpected_index_query")
        }
    return {"success": result.success, "result": {} if result.unevaluated else found}
