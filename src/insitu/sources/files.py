"""The files that one run reads."""

import os
from contextlib import suppress
from pathlib import Path
from threading import Event

from insitu.dialects.driver import Driver
from insitu.dialects.relation import Guess, Relation
from insitu.model import CheckError, DatabaseError
from insitu.sources import csv_file, json_file, parquet_file
from insitu.sources.layout import Layout, find_layout
from insitu.sources.text_file import TextFile

_WORTH_A_GUESS = 10_000_000  # bytes


class Files:
    def __init__(self) -> None:
        self.cancelled = Event()
        self._relations: dict[str, Relation] = {}  # each takes a scan
        self._layouts: dict[Path, Layout] = {}
        self._versions: dict[Path, tuple[int, int] | None] = {}

    def relation(self, driver: Driver, name: str, file_format: str) -> Relation:
        if name not in self._relations:
            path = self._watched(name)
            if file_format == "parquet":
                self._relations[name] = parquet_file.relation(driver, name, path)
            elif not os.path.isfile(path):  # noqa: PTH113  (Path's own raises on a name that is too long)
                hint = ", and only Parquet is read by a pattern" if {*name} & {*"*?"} else ""
                raise CheckError(f"there is no file {path}{hint}")
            elif file_format == "json":
                self._relations[name] = json_file.relation(driver, name, path)
            else:
                self._relations[name] = csv_file.relation(driver, name, self._layout(path))
        return self._relations[name]

    def guess(self, driver: Driver, name: str) -> Guess | None:
        path = self._watched(name)
        _, size = self._versions[path] or (0, 0)
        return csv_file.guess(driver, name, self._layout(path)) if size >= _WORTH_A_GUESS else None

    def refuse_changes(self) -> None:
        """A file has no snapshot, so one that changes ends the run."""
        for path, version in self._versions.items():
            if _version(path) != version:
                raise DatabaseError(f"{path} changed while it was being read", transient=True)

    def place_of(self, column: str, value: str) -> str:
        for path, layout in self._layouts.items():
            if line := layout.line_of(column, value):
                return f" on line {line} of {path.name}"
        return ""

    def translate_error(self, message: str) -> CheckError | None:
        """DuckDB's message, if it is about a file that is not what its name says."""
        return json_file.translate_error(message, self.cancelled) or parquet_file.translate_error(message)

    def _watched(self, name: str) -> Path:
        path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111  (Path's own raises on an unknown user)
        self._versions.setdefault(path, _version(path))
        return path

    def _layout(self, path: Path) -> Layout:
        if path not in self._layouts:
            self._layouts[path] = find_layout(TextFile(path, self.cancelled))
        return self._layouts[path]


def _version(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (status := path.stat()).st_mtime_ns, status.st_size
    return None
