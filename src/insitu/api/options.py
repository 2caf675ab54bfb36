"""The options that `validate`, `publish` and the CLI share, checked and merged with the suite's own."""

import os
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, TypeAlias

from insitu import formats
from insitu.actions import check_action
from insitu.api.history import recorder_for
from insitu.bind.values import instant
from insitu.execute import Request
from insitu.model import Suite, SuiteError
from insitu.model.options import RunOptions
from insitu.model.settings import as_tuple, read_settings, settings_of

SuiteLike: TypeAlias = Suite | str | os.PathLike[str] | Mapping[str, Any]


def load_suite(source: str | os.PathLike[str] | Mapping[str, Any]) -> Suite:
    """A suite from a file or a mapping, in any format that insitu reads. Raises SuiteError, naming the place."""
    refuse_url("a suite", source)
    return formats.load_suite(source, check_action)


def refuse_url(what: str, given: object) -> None:
    """Without quoting it, since it may hold a password."""
    if isinstance(given, str | os.PathLike) and re.match(r"\s*\w[\w+]+:/", os.fspath(given)):
        raise SuiteError(f"a URL was given as {what}: a database's goes with --url, or in Python after the suite")


def make_request(suite: SuiteLike, target: Any, options: Mapping[str, Any]) -> Request:
    given = read_settings(RunOptions, options)
    suite = suite if isinstance(suite, Suite) else load_suite(suite)
    for action in suite.every_action():  # now, and not only on the day that it is needed
        check_action(action)
    refuse_url("the table", given.get("table", suite.table))
    for name in (settings_of(Suite).keys() & settings_of(RunOptions).keys()) - {"table", "where", "parameters"}:
        given[name] = given.get(name) or getattr(suite, name)
    if "result_format" in given:
        given["key"] = given["result_format"].unexpected_index_column_names or given["key"]
    given["where"] = (*as_tuple(suite.where), *given.get("where", ()))
    given["parameters"] = {**suite.parameters, **given.get("parameters", {})}
    given["now"] = _now(given.get("now"))
    given["history"] = recorder_for(suite, given.get("history"))
    return Request(suite=suite, target=target, **given)


def _now(given: datetime | str | None) -> datetime:
    try:
        return datetime.now(UTC) if given is None else instant(given)
    except Exception:
        raise SuiteError(f"now is a time such as 2025-01-31T06:00:00Z, not {given!r}") from None
