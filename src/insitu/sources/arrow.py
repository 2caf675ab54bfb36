"""A DataFrame as an Arrow table that shares its memory."""

from contextlib import suppress
from numbers import Real
from typing import Any

import pyarrow as pa

from insitu.model import SuiteError
from insitu.sources.file_sql import distinct_names


def is_pandas(frame: Any) -> bool:
    return hasattr(frame, "iloc")


def to_arrow(frame: Any) -> tuple[Any, set[str]]:
    """The table, and the columns that are text only because their values have no one type."""
    if hasattr(type(frame), "sql_query"):
        raise SuiteError("give a DuckDB relation as its connection, with table=relation.sql_query()")
    for lazy in ("collect", "to_table"):
        if hasattr(type(frame), lazy):
            frame = getattr(frame, lazy)()
    if not hasattr(frame, "columns") and not hasattr(frame, "schema"):
        raise SuiteError(f"insitu cannot validate a {type(frame).__name__}: give it a table with named columns")
    if is_pandas(frame):
        names, (arrays, loose) = frame.columns, _from_pandas(frame)
    else:
        table = _from_polars(frame) if hasattr(frame, "to_arrow") else pa.table(frame)
        names, arrays, loose = table.column_names, table.columns, set()
    if not arrays:
        raise SuiteError("the DataFrame has no columns")
    loose |= {position for position, array in enumerate(arrays) if pa.types.is_null(array.type)}
    names = distinct_names(list(names))
    arrays = [array.cast(pa.string()) if position in loose else array for position, array in enumerate(arrays)]
    return pa.table(arrays, names=names), {names[position] for position in loose}


def _from_polars(frame: Any) -> Any:
    """Arrow's own way in would join a frame's chunks, and Polars' default would rewrite its text: both are copies."""
    from polars import CompatLevel

    return frame.to_arrow(compat_level=CompatLevel.newest())


def _from_pandas(frame: Any) -> tuple[list[Any], set[int]]:
    """DuckDB's own scan of pandas guesses the type of an object column from a sample, so Arrow converts instead."""
    arrays, loose = [], set()
    for position, (_, series) in enumerate(frame.items()):
        if (array := _typed(series)) is None:
            array = pa.array(list(map(str, series)), pa.string(), mask=series.isna().to_numpy())
            loose.add(position)
        arrays.append(array)
    return arrays, loose


def _typed(series: Any) -> Any:
    """None if no Arrow type that DuckDB reads holds every value as it is."""
    if series.dtype == object:
        types = set(map(type, series.dropna().to_numpy()))
        if len(types) > 1 and not all(issubclass(own, Real) and not issubclass(own, bool) for own in types):
            return None
    with suppress(pa.ArrowException, OverflowError):
        array = pa.array(series, from_pandas=True)
        inner = getattr(array.type, "value_type", array.type)
        if not isinstance(inner, pa.ExtensionType | pa.Decimal256Type):  # periods and intervals are extensions
            return array.cast(pa.float32()) if array.type == pa.float16() else array
    return None
