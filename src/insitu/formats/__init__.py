"""Readers that turn each file format into suites. They hold no SQL."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from sqlalchemy import URL

from insitu.formats import column_config, dbt, gx, native
from insitu.formats.dbt import manifest, profiles
from insitu.formats.place import path_to
from insitu.formats.shared import NO_PROJECT, Shared
from insitu.model import Action, Suite, SuiteError

__all__ = ["default_target", "load_suites"]

Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]


def load_suites(source: Source, check_action: Callable[[Action], None], shared: Shared = NO_PROJECT) -> list[Suite]:
    """The suites in a file or a mapping of any format. A mistake raises SuiteError with its line or keys.

    `check_action` raises SuiteError for a malformed action. `shared` is what a project lends to its suites.
    """
    if not isinstance(source, str | os.PathLike):
        try:
            return _read(source, "suite", check_action, shared)
        except SuiteError as error:
            keys = "".join(f"[{step!r}]" for step in error.path)
            raise SuiteError(f"at {keys}: {error}" if keys else str(error)) from None
    path = Path(source)
    if manifest.is_artifact(path):  # it may be far larger than any other suite file
        return dbt.read_file(path)
    from insitu.formats.documents import line_of, read_document

    document = read_document(path)
    try:
        return [_with_origin(suite, str(path)) for suite in _read(document, path.stem, check_action, shared)]
    except SuiteError as error:
        raise SuiteError(f"{path}:{line_of(path, error.path)}: {error}") from None


def default_target(sources: Sequence[Any], target: str | None = None, profiles_dir: str | None = None) -> URL | None:
    """If one of the sources is a dbt manifest, the database that dbt would check: a target of profiles.yml."""
    for source in sources:
        if isinstance(source, str | os.PathLike) and manifest.is_artifact(Path(source)):
            return profiles.profile_url(Path(source), target, profiles_dir)
    missing = [source for source in sources if isinstance(source, str | os.PathLike) and not Path(source).exists()]
    if (target or profiles_dir) and not missing:  # loading a missing file will name it
        raise SuiteError("--target and --profiles-dir are for a dbt manifest, and none was given")
    return None


def _read(document: Any, name: str, check_action: Callable[[Action], None], shared: Shared) -> list[Suite]:
    if not isinstance(document, Mapping):
        raise SuiteError("a suite is a mapping, with keys such as name, table, columns and checks")
    try:
        suites = _read_by_format(document, name, shared)
    except RecursionError:
        raise SuiteError("the suite is nested too deeply") from None
    for action in (action for suite in suites for action in suite.every_action()):
        try:
            check_action(action)
        except SuiteError as error:
            raise SuiteError(str(error), *path_to(action, document) or (), *error.path) from None
    return suites


def _read_by_format(document: Mapping[str, Any], default_name: str, shared: Shared) -> list[Suite]:
    if "expectations" in document:
        return [gx.read(document, default_name)]
    if manifest.is_artifact(document):
        return dbt.read(manifest.from_document(document))
    if "apiVersion" in document or document.get("kind") == "DataContract":
        from insitu.formats import odcs

        return odcs.read(document, default_name)
    if "dataset" in document and not isinstance(document.get("columns"), Mapping):
        from insitu.formats import soda

        return [soda.read(document, shared.variables or {})]
    for key in map(str, document):
        if key.startswith("checks for ") or key == "dataContractSpecification":
            raise SuiteError("insitu reads ODCS 3 and Soda 4, not Soda 3 or the Data Contract Specification", key)
    if column_config.is_column_config(document):
        return [column_config.read(document, default_name)]
    return [native.read(document, default_name, shared)]


def _with_origin(suite: Suite, file: str) -> Suite:
    return replace(suite, checks=tuple(replace(check, origin=check.origin or file) for check in suite.checks))
