"""The options of a run. Python, the command line and Airflow all take them from here."""

import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from threading import Event
from typing import Any
from uuid import uuid4

import msgspec

from insitu.model.errors import SuiteError, did_you_mean
from insitu.model.result import ResultFormat
from insitu.model.settings import ANYTHING, FLAG, MAPPING, NAMES, TEXT, Form, as_tuple, instance_of, setting
from insitu.model.suite import Condition


class Fallback(str):
    """A URL from INSITU_URL or INSITU_HISTORY, which a project's environment outranks."""


def _read_result_format(given: Any) -> ResultFormat:
    given = asdict(given) if isinstance(given, ResultFormat) else given
    written = {"result_format": given} if isinstance(given, str) else dict(MAPPING.read(given))
    known = [field.name for field in fields(ResultFormat)]
    for key in written.keys() - known:
        raise SuiteError(f"unknown key {key!r} in result_format{did_you_mean(key, known)}")
    name = written.get("result_format", "SUMMARY")  # as in GX
    written["result_format"] = name and str(getattr(name, "value", name)).upper()
    if key_names := written.get("unexpected_index_column_names"):
        written["unexpected_index_column_names"] = as_tuple(key_names)
    try:
        wanted = msgspec.convert(written, ResultFormat)
    except msgspec.ValidationError as error:
        raise SuiteError(f"result_format is BOOLEAN_ONLY, BASIC, SUMMARY, COMPLETE or a mapping: {error}") from None
    if wanted.partial_unexpected_count < 0 or wanted.max_rows < 1:
        raise SuiteError("in result_format, partial_unexpected_count cannot be negative, nor max_rows under 1")
    return wanted


def _read_seconds(given: Any) -> float:
    if not (isinstance(given, int | float) and 0 < given < 1e9):
        raise SuiteError(f"timeout is a number of seconds above 0, not {given!r}")
    return given


SECONDS = Form(_read_seconds, {"type": "number"})
_TABLE = Form(lambda given: os.fspath(given) if isinstance(given, os.PathLike) else given, TEXT.schema)
_RESULT_FORMAT = Form(_read_result_format, {"enum": ["BOOLEAN_ONLY", "BASIC", "SUMMARY", "COMPLETE"]})
_ID = Form(lambda given: str(given) or str(uuid4()), TEXT.schema)


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """An option with a `flag` is also on the command line, and on the Airflow operators."""

    env: str | None = setting(TEXT, None, "The environment in insitu.yml.", flag="--env NAME")
    vars: Mapping[str, str] = setting(
        MAPPING, dict, "In place of one of the environment's vars.", flag="--var NAME=VALUE"
    )
    table: Any = setting(_TABLE, None, "A table, view, query or file, in place of the suite's.", flag="--table TABLE")
    sheet: str | None = setting(TEXT, None, "The sheet, where the table is a workbook.", flag="--sheet NAME")
    encoding: str | None = setting(TEXT, None, "That of text files, if it is not UTF-8.", flag="--encoding NAME")
    key: tuple[str, ...] = setting(NAMES, (), "What identifies a row; repeat it.", flag="--key COLUMN")
    where: tuple["Condition", ...] = setting(Form(as_tuple, {}), (), "Check only this slice.", flag="--where SQL")
    partition_by: tuple[str, ...] = setting(
        NAMES, (), "A column or expression that divides the table; repeat it.", flag="--partition-by COLUMN"
    )
    partition: Any = setting(ANYTHING, None, "Check only this partition, or the latest.", flag="--partition VALUE")
    settled_after: Any = setting(
        ANYTHING, None, "Trust that partitions this old do not change, as in 3d.", flag="--settled-after AGE"
    )
    full: bool = setting(FLAG, False, "Measure every partition, and name those that had changed.", flag="--full")
    allow_empty: bool = setting(
        FLAG, False, "Accept a slice with no rows, or a replace that leaves none.", flag="--allow-empty"
    )
    parameters: Mapping[str, Any] = setting(MAPPING, dict, "A parameter.", flag="--param NAME=VALUE")
    sources: Mapping[str, Any] = setting(MAPPING, dict, "Another database.", flag="--source NAME=URL", secret=True)
    skip: tuple[str, ...] = setting(NAMES, (), "Skip the checks with this name or tag.", flag="--skip NAME")
    result_format: ResultFormat = setting(
        _RESULT_FORMAT, ResultFormat, "As in GX. All but the first fetch failing values.", flag="--result-format"
    )
    explain: bool = setting(
        FLAG, False, "Find where each failed check's rows concentrate. This shows values.", flag="--explain"
    )
    timeout: float | None = setting(SECONDS, None, "Cancel the run after this long.", flag="--timeout SECONDS")
    now: datetime = setting(
        ANYTHING, lambda: datetime.now(UTC), "The time that freshness and now() see.", flag="--now TIME"
    )
    history: Any = setting(
        ANYTHING, None, "Where runs are kept: SQLite or Postgres.", flag="--history URL", secret=True
    )
    series: str | None = setting(
        TEXT, None, "Compare with runs of this name, whatever their filter.", flag="--series NAME"
    )
    run_id: str = setting(_ID, lambda: str(uuid4()))
    cancel: Event | None = setting(instance_of(Event, "a threading.Event", {}), None, "Setting it cancels the run.")
    progress: Callable[[str], object] | None = setting(
        ANYTHING, None, "Is told the reason for each statement as it starts."
    )
