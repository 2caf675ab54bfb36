"""Readers that turn each file format into suites. They hold no SQL."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from sqlalchemy import URL

from insitu.formats import column_config, dbt, gx, native, odcs, soda
from insitu.formats.dbt import manifest, profiles
from insitu.formats.place import path_to
from insitu.model import Action, Suite, SuiteError

__all__ = ["default_target", "load_suite", "load_suites"]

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
    path = Path(source)
    if manifest.is_artifact(path):  # it may be far larger than any other suite file
        return dbt.read_file(path)
    from insitu.formats.documents import line_of, read_document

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


def default_target(source: Source, target: str | None = None, profiles_dir: str | None = None) -> URL | None:
    """The database that a file's own tool would check: for a dbt manifest, a target of profiles.yml. Otherwise None."""
    if isinstance(source, str | os.PathLike) and manifest.is_artifact(Path(source)):
        return profiles.profile_url(Path(source), target, profiles_dir)
    return None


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
    if manifest.is_artifact(document):
        return dbt.read(manifest.from_document(document))
    if odcs.is_contract(document):
        return odcs.read(document, default_name)
    if soda.is_contract(document):
        return [soda.read(document, {})]
    if "expectations" in document:
        return [gx.read(document, default_name)]
    if column_config.is_column_config(document):
        return [column_config.read(document, default_name)]
    return [native.read(document, default_name, **project)]


def _with_origin(suite: Suite, file: str) -> Suite:
    return replace(suite, checks=[replace(check, origin=check.origin or file) for check in suite.checks])
