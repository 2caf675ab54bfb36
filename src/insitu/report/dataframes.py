"""Results and failing rows as DataFrames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from insitu.model import LEVELS, Column, Kind, Result, RunRecord
from insitu.report import outcomes

if TYPE_CHECKING:
    from pandas import DataFrame

# Nullable types keep counts whole where a check has none.
COLUMNS = {
    **dict.fromkeys(("run_id", "suite", "table"), "string"),
    "started": "datetime64[us, UTC]",
    "step": "int64",
    **dict.fromkeys(("name", "kind", "column", "description", "status", "severity"), "string"),
    **dict.fromkeys(("element_count", "missing_count", "unexpected_count"), "Int64"),
    "unexpected_percent": "Float64",
    "observed_value": "object",
    **dict.fromkeys(map(str, LEVELS), "boolean"),
    **dict.fromkeys(("diagnostics", "unexpected_index_query", "owner", "notices"), "string"),
    "muted": "boolean",
}


def to_frame(runs: Sequence[RunRecord]) -> "DataFrame":
    import pandas as pd

    rows = [_frame_row(run, result) for run in runs for result in run.results]
    return pd.DataFrame({name: pd.Series([row[name] for row in rows], dtype=kind) for name, kind in COLUMNS.items()})


def _frame_row(run: RunRecord, result: Result) -> dict[str, Any]:
    counted = result.unexpected_count is not None and result.element_count is not None and result.n_evaluated
    return {
        **{name: getattr(result, name, None) for name in COLUMNS},
        "run_id": run.id,
        "muted": bool(result.muted),
        "notices": "\n".join(run.notices) or None,
        "suite": run.suite,
        "table": run.table,
        "started": run.started,
        "column": ", ".join(result.columns) or None,
        "status": result.status.value,
        "severity": result.severity.value,
        "unexpected_percent": 100 * result.n_failed / result.n_evaluated if counted else None,
        **{str(level): outcomes.level_state(result, level) for level in LEVELS},
        "diagnostics": "\n".join(result.diagnostics) or None,
    }


# Left to itself, pandas would turn integers with a NULL among them into floats.
_DTYPES = {Kind.INTEGER: "Int64", Kind.BOOLEAN: "boolean", Kind.FLOAT: "float64", Kind.DECIMAL: "object"}
_RANGES = {Kind.INTEGER: range(-(2**63), 2**63), Kind.BOOLEAN: range(2)}  # an engine's boolean may be a small number


def rows_frame(columns: Sequence[Column], rows: Sequence[Sequence[Any]]) -> "DataFrame":
    import pandas as pd

    def series(position: int, column: Column) -> "pd.Series[Any]":
        values = [row[position] for row in rows]
        too_wide = column.kind in _RANGES and any(int(value or 0) not in _RANGES[column.kind] for value in values)
        return pd.Series(values, name=column.name, dtype="object" if too_wide else _DTYPES.get(column.kind))

    return pd.concat([series(position, column) for position, column in enumerate(columns)], axis=1)
