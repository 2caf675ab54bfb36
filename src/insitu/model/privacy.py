"""The one rule for what an output may hold when it is sent or posted, rather than read by whoever ran the checks."""

from dataclasses import replace
from decimal import Decimal

from insitu.model.metrics import metric_type
from insitu.model.result import Result, RunRecord


def without_cells(run: RunRecord) -> RunRecord:
    """The run with nothing that came from a cell, but for the names of its segments."""
    errors_quote_cells = run.result_format.row_limit > 0
    return replace(run, results=tuple(_without_cells(result, errors_quote_cells) for result in run.results))


def as_posted(run: RunRecord) -> RunRecord:
    """For a report that is made to be posted. It holds cells only if the run's `result_format` asked for them."""
    return run if run.result_format.row_limit else without_cells(run)


def _without_cells(result: Result, errors_quote_cells: bool) -> Result:
    if not result.statement_ids:  # it read no data
        return result
    metrics = {name: value for name, value in result.metrics.items() if not metric_type(name).may_be_a_cell}
    observed_a_metric = (
        type(result.observed_value) in (int, float, Decimal) and result.observed_value in metrics.values()
    )
    return replace(
        result,
        metrics=metrics,
        observed_value=result.observed_value if observed_a_metric else None,
        details={},
        sample=None,
        explanation=None,
        diagnostics=() if result.unevaluated and errors_quote_cells else result.diagnostics,
        segments=tuple(_without_cells(segment, errors_quote_cells) for segment in result.segments),
    )
