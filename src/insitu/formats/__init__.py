"""Readers that turn each file format into suites. They hold no SQL."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from insitu.formats import column_config, gx, native
from insitu.formats.place import path_to
from insitu.model import Action, Suite, SuiteError

__all__ = ["load_suite", "load_suites"]

Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]


def load_suites(source: Source, check_action: Callable[[Action], None], **project: Any) -> list[Suite]:
    """The suites in a file or a mapping of any format. A mistake raises SuiteError with its line or keys.

    `check_action` raises SuiteError for a malformed action. `project` is passed on to the native reader.
    """
    if not isinstance(source, str | os.PathLike):
        try:
            return _read(source, "suite", check_action, project)
        except SuiteError as error:
            keys = "".join(f"[{step!r}]" for step in error.path)
            raise SuiteError(f"at {keys}: {error}" if keys else str(error)) from None
    from insitu.formats.documents import line_of, read_document

    path = Path(source)
    document = read_document(path)
    try:
        return [_with_origin(suite, str(path)) for suite in _read(document, path.stem, check_action, project)]
    except SuiteError as error:
        raise SuiteError(f"{path}:{line_of(path, error.path)}: {error}") from None


def load_suite(source: Source, check_action: Callable[[Action], None]) -> Suite:
    """As `load_suites`, for a source that must hold exactly one."""
    suites = load_suites(source, check_action)
    if len(suites) != 1:
        raise SuiteError(f"this file has suites for {len(suites)} tables: run it with `insitu check` or `checkpoint`")
    return suites[0]


def _read(document: Any, name: str, check_action: Callable[[Action], None], project: Mapping[str, Any]) -> list[Suite]:
    if not isinstance(document, Mapping):
        raise SuiteError("a suite is a mapping, with keys such as name, table, columns and checks")
    try:
        suites = _read_by_format(document, name, project)
    except RecursionError:
        raise SuiteError("the suite is nested too deeply") from None
    for action in (action for suite in suites for action in suite.every_action()):
        try:
            check_action(action)
        except SuiteError as error:
            raise SuiteError(str(error), *path_to(action, document) or (), *error.path) from None
    return suites


def _read_by_format(document: Mapping[str, Any], default_name: str, project: Mapping[str, Any]) -> list[Suite]:
    if "expectations" in document:
        return [gx.read(document, default_name)]
    if column_config.is_column_config(document):
        return [column_config.read(document, default_name)]
    return [native.read(document, default_name, **project)]


def _with_origin(suite: Suite, file: str) -> Suite:
    return replace(suite, checks=[replace(check, origin=check.origin or file) for check in suite.checks])
