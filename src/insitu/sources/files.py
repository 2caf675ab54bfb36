"""The files that one run reads."""

import glob
import os
import re
from contextlib import suppress
from pathlib import Path
from threading import Event

from insitu.dialects import Driver, Relation
from insitu.dialects.duckdb.driver import DuckDBDriver
from insitu.model import CheckError, DatabaseError
from insitu.sources import json_file
from insitu.sources.csv_file import read_csv
from insitu.sources.csv_layout import Layout, find_layout
from insitu.sources.readers import reader
from insitu.sources.text_file import TextFile
from insitu.sources.text_table import TextTable

_WORTH_SAMPLING = 10_000_000  # bytes
_SAMPLE_ROWS = 5_000
_UNPARSEABLE = re.compile(r"""["'](.*?)( has a value that is not [a-z ]+): ?(.*?)(?:["'](?: to |, expected)|$)""")


class Files:
    def __init__(self) -> None:
        self.cancelled = Event()
        self._layouts: dict[Path, Layout] = {}
        self._versions: dict[Path, tuple[int, int] | None] = {}

    def relation(self, driver: DuckDBDriver, name: str, file_format: str) -> Relation:
        path = self._watch(name)
        is_file = os.path.isfile(path)  # noqa: PTH113  (pathlib raises on a name that is too long)
        if file_format == "parquet" and (is_file or (matches := glob.glob(str(path), recursive=True))):  # noqa: PTH207
            source = reader("read_parquet", path, is_pattern=not is_file, union_by_name=None if is_file else True)
            columns = driver.describe(source, collations=False)
            size = sum(map(os.path.getsize, [path] if is_file else matches))
            return Relation(name, source.alias, source, columns, row_estimate=size // (4 * len(columns)), in_order=True)
        if not is_file:
            raise CheckError(f"there is no file {path}")
        return self._read_text(driver, path, file_format, None).relation(driver.run, name)

    def sample(self, driver: Driver, name: str, file_format: str) -> TextTable | None:
        """The first rows of a text file, if it is large."""
        path = self._watch(name)
        _, size = self._versions[path] or (0, 0)
        with suppress(CheckError):  # reading all of it will say why
            if file_format != "parquet" and size >= _WORTH_SAMPLING:
                return self._read_text(driver, path, file_format, _SAMPLE_ROWS)
        return None

    def refuse_changes(self) -> None:
        """A file has no snapshot, so one that changes ends the run."""
        for path, version in self._versions.items():
            if _version(path) != version:
                raise DatabaseError(f"{path} changed while it was being read", transient=True)

    def translate_error(self, message: str, *, reveal_values: bool) -> CheckError | None:
        """DuckDB's message, if it is about a value that cannot be parsed or a file that is not what its name says."""
        if found := _UNPARSEABLE.search(message):
            column, complaint, value = found.groups()
            lines = ((path, layout.line_of(column, value)) for path, layout in self._layouts.items())
            place = next((f" on line {line} of {path.name}" for path, line in lines if line), "")
            return CheckError(f"{column}{complaint}{place}" + (f": {value!r}" if reveal_values else ""))
        if message.startswith("No magic bytes found") or "too small to be a Parquet file" in message:
            return CheckError(message)
        return json_file.translate_error(message, self.cancelled)

    def _read_text(self, driver: Driver, path: Path, file_format: str, sample: int | None) -> TextTable:
        if file_format == "json":
            return json_file.read_json(driver.run, path, sample)
        self._layouts[path] = find_layout(TextFile(path, self.cancelled))
        return read_csv(driver, self._layouts[path], sample)

    def _watch(self, name: str) -> Path:
        path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111  (pathlib raises on an unknown user)
        self._versions.setdefault(path, _version(path))
        return path


def _version(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (status := path.stat()).st_mtime_ns, status.st_size
    return None
