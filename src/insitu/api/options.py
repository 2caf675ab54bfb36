"""The options that `validate`, `publish` and the CLI share, checked and merged with the suite's own."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from datetime import UTC, datetime
from threading import Event
from typing import Any, TypeAlias, TypedDict
from uuid import uuid4

import msgspec

from insitu import formats
from insitu.actions import check_action
from insitu.api.history import recorder_for
from insitu.bind.values import instant
from insitu.execute import Request
from insitu.formats.place import mapping
from insitu.model import Condition, ResultFormat, Suite, SuiteError, did_you_mean
from insitu.model.suite import as_tuple

SuiteLike: TypeAlias = Suite | str | os.PathLike[str] | Mapping[str, Any]


class Options(TypedDict, total=False):
    table: Any  # a name, a query, an Ibis table or a file; by default the suite's
    key: str | Sequence[str] | None  # the columns that identify a row; by default the suite's
    where: "Condition | None"  # limits every check and every query to one slice, on top of the suite's
    parameters: Mapping[str, Any] | None
    result_format: str | Mapping[str, Any] | ResultFormat | None  # any of GX's; all but BOOLEAN_ONLY fetch row values
    sources: Mapping[str, Any] | None  # other databases, by name
    skip: Iterable[str] | None  # names or tags of checks
    timeout: float | None  # seconds, for the whole run
    cancel: Event | None  # setting it, from any thread, cancels the run
    now: datetime | str | None  # the time that freshness and now() see
    run_id: str | None
    history: Any  # where runs are kept, and what `change` is judged against: a SQLite or Postgres URL, or an engine
    series: str | None  # names the runs that are alike, where the table and filter do not tell
    progress: Callable[[str], object] | None  # told the reason for each statement as it starts


def load_suite(source: str | os.PathLike[str] | Mapping[str, Any]) -> Suite:
    """A suite from a file or a mapping, in any format that insitu reads. Raises SuiteError, naming the place."""
    refuse_url("a suite", source)
    return formats.load_suite(source, check_action)


def refuse_url(what: str, given: object) -> None:
    """Without quoting it, since it may hold a password."""
    if isinstance(given, str | os.PathLike) and re.match(r"\s*\w[\w+]+:/", os.fspath(given)):
        raise SuiteError(f"a URL was given as {what}: a database's goes with --url, or in Python after the suite")


def refuse_unknown(options: Mapping[str, Any], known: frozenset[str]) -> None:
    for name in options.keys() - known:
        raise SuiteError(f"there is no option {name!r}{did_you_mean(name, known)}")


def make_request(suite: SuiteLike, target: Any, options: Options) -> Request:
    refuse_unknown(options, Options.__optional_keys__)
    suite = suite if isinstance(suite, Suite) else load_suite(suite)
    for action in suite.every_action():  # now, and not only on the day that it is needed
        check_action(action)
    result_format = _result_format(options.get("result_format"))
    table, skip, timeout = options.get("table"), options.get("skip") or (), options.get("timeout")
    refuse_url("the table", suite.table if table is None else table)
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < 1e9):
        raise SuiteError(f"timeout is a number of seconds above 0, not {timeout!r}")
    return Request(
        suite=suite,
        target=target,
        sources=options.get("sources") or {},
        table=os.fspath(table) if isinstance(table, os.PathLike) else table,
        key=result_format.unexpected_index_column_names or as_tuple(options.get("key")) or suite.key,
        where=tuple(where for where in (suite.where, options.get("where")) if where is not None),
        parameters={**suite.parameters, **(options.get("parameters") or {})},
        result_format=result_format,
        skip=frozenset([skip] if isinstance(skip, str) else skip),
        timeout=timeout,
        cancel=options.get("cancel"),
        now=_now(options.get("now")),
        run_id=options.get("run_id") or str(uuid4()),
        history=recorder_for(suite, options.get("history"), options.get("series")),
        progress=options.get("progress"),
    )


def _result_format(given: Any) -> ResultFormat:
    if given is None:
        return ResultFormat()
    given = asdict(given) if isinstance(given, ResultFormat) else given
    written = {"result_format": given} if isinstance(given, str) else given
    written = dict(mapping(written, "result_format", [field.name for field in fields(ResultFormat)]))
    name = written.get("result_format", "SUMMARY")  # as in GX
    written["result_format"] = name and str(getattr(name, "value", name)).upper()
    if key := written.get("unexpected_index_column_names"):
        written["unexpected_index_column_names"] = as_tuple(key)
    try:
        wanted = msgspec.convert(written, ResultFormat)
    except msgspec.ValidationError as error:
        raise SuiteError(f"result_format is BOOLEAN_ONLY, BASIC, SUMMARY, COMPLETE or a mapping: {error}") from None
    if wanted.partial_unexpected_count < 0 or wanted.max_rows < 1:
        raise SuiteError("in result_format, partial_unexpected_count cannot be negative, nor max_rows under 1")
    return wanted


def _now(given: datetime | str | None) -> datetime:
    try:
        return datetime.now(UTC) if given is None else instant(given)
    except Exception:
        raise SuiteError(f"now is a time such as 2025-01-31T06:00:00Z, not {given!r}") from None
