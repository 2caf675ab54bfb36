"""Failing rows as a DataFrame."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from insitu.model import Column, Kind

if TYPE_CHECKING:
    from pandas import DataFrame

# Left to itself, pandas would turn integers with a NULL among them into floats.
_DTYPES = {Kind.INTEGER: "Int64", Kind.BOOLEAN: "boolean", Kind.FLOAT: "float64", Kind.DECIMAL: "object"}


def rows_frame(columns: Sequence[Column], rows: Sequence[Sequence[Any]]) -> "DataFrame":
    import pandas as pd

    def series(position: int, column: Column) -> "pd.Series[Any]":
        values = [row[position] for row in rows]
        too_wide = column.kind is Kind.INTEGER and any(not -(2**63) <= (value or 0) < 2**63 for value in values)
        return pd.Series(values, name=column.name, dtype="object" if too_wide else _DTYPES.get(column.kind))

    return pd.concat([series(position, column) for position, column in enumerate(columns)], axis=1)
