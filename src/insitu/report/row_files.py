"""Failing rows as CSV or Parquet, written a chunk at a time."""

import csv
import json
import os
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO, TypeAlias

from insitu.model import Column, InsituError, Kind, to_jsonable
from insitu.report.files import atomic_write

Chunks: TypeAlias = Iterable[Sequence[Sequence[Any]]]

# What a spreadsheet would run as a formula. A number is only a number, even in a column of text.
_FORMULA = re.compile(r"(?!-\d[\d.,]*([eE][-+]?\d+)?\Z)([\t\r\n]|\s*[-+=@\uff0b\uff0d\uff1d\uff20])", re.ASCII)
_WIDE_INTEGER = re.compile(r"hugeint|ubigint|bigint.*unsigned|uint64|int128|int256|number|decimal", re.IGNORECASE)


def write_rows(path: str | os.PathLike[str], columns: Sequence[Column], chunks: Chunks) -> None:
    """Parquet if the name ends in .parquet, else CSV. The file is whole, or is left as it was."""
    with atomic_write(path) as draft:
        if Path(path).suffix.lower() == ".parquet":
            _write_parquet(draft, columns, chunks)
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                write_csv(file, columns, chunks)


def write_csv(file: TextIO, columns: Sequence[Column], chunks: Chunks) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    writer = csv.writer(file)
    writer.writerow(_spreadsheet_safe(column.name) for column in columns)
    for chunk in chunks:
        writer.writerows(map(_spreadsheet_safe, row) for row in chunk)


def _spreadsheet_safe(value: Any) -> Any:
    if value is None or type(value) in (int, float):
        return value
    text = _as_text(value)
    return f"'{text}" if _FORMULA.match(text) else text


def _as_text(value: Any) -> str:
    match value:
        case str():
            return value
        case Decimal():
            return f"{value:f}"
        case bool() | list() | tuple() | dict():
            return json.dumps(value, ensure_ascii=False, default=_as_text)
    return str(to_jsonable(value) if isinstance(value, bytes | memoryview) else value)


def _write_parquet(path: Path, columns: Sequence[Column], chunks: Chunks) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema((column.name, _arrow_type(column)) for column in columns)

    def array(field: Any, values: Sequence[Any]) -> Any:
        try:
            as_text = field.type == pa.string()
            return pa.array(
                [value if value is None else _as_text(value) for value in values] if as_text else values, field.type
            )
        except (pa.ArrowException, OverflowError, TypeError):
            raise InsituError(f"{field.name} has a value that Parquet's {field.type} cannot hold: write CSV") from None

    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for chunk in filter(None, chunks):
            writer.write_table(pa.table(list(map(array, schema, zip(*chunk, strict=True))), schema=schema))


def _arrow_type(column: Column) -> Any:
    """Text for whatever has no exact type in Parquet."""
    import pyarrow as pa

    if column.kind is Kind.INTEGER:
        return pa.decimal128(38) if _WIDE_INTEGER.search(column.type) else pa.int64()
    if column.kind is Kind.DECIMAL and column.precision and 0 <= (column.scale or 0) <= column.precision <= 38:
        return pa.decimal128(column.precision, column.scale or 0)
    types = {
        Kind.FLOAT: pa.float32() if column.is_float32 else pa.float64(),
        Kind.BOOLEAN: pa.bool_(),
        Kind.DATE: pa.date32(),
        Kind.TIME: pa.time64("us"),
        Kind.TIMESTAMP: pa.timestamp("us"),
        Kind.TIMESTAMPTZ: pa.timestamp("us", "UTC"),
        Kind.BINARY: pa.binary(),
    }
    return types.get(column.kind, pa.string())
