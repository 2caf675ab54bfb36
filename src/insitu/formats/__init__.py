"""Our YAML, our Python, GX suites and column configs, each read into the one model. No SQL."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from insitu.formats import column_config, gx, native
from insitu.formats.place import path_to
from insitu.model import Action, Suite, SuiteError

__all__ = ["load_suite"]


def load_suite(source: str | os.PathLike[str] | Mapping[str, Any], check_action: Callable[[Action], None]) -> Suite:
    """`check_action` raises SuiteError for a malformed action, which is then given its place like any other."""
    if not isinstance(source, str | os.PathLike):
        try:
            return _read(source, "suite", check_action)
        except SuiteError as error:
            place = "".join(f"[{step!r}]" for step in error.path)
            raise SuiteError(f"at {place}: {error}" if place else str(error)) from None
    from insitu.formats.documents import line_of, read_document

    path = Path(source)
    document = read_document(path)
    try:
        return _read(document, path.stem, check_action)
    except SuiteError as error:
        raise SuiteError(f"{path}:{line_of(path, error.path)}: {error}") from None


def _read(document: Any, default_name: str, check_action: Callable[[Action], None]) -> Suite:
    if not isinstance(document, Mapping):
        raise SuiteError("a suite is a mapping, with keys such as name, table, columns and checks")
    read = column_config.read if column_config.is_column_config(document) else native.read
    read = gx.read if "expectations" in document else read
    try:
        suite = read(document, default_name)
    except RecursionError:
        raise SuiteError("the suite is nested too deeply") from None
    for action in suite.every_action():
        try:
            check_action(action)
        except SuiteError as error:
            raise SuiteError(str(error), *path_to(action, document) or (), *error.path) from None
    return suite
