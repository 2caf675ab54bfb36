"""Tells from a target, or from a table's name, whether it is a file, a lake table or a DataFrame."""

import os
import re
from typing import Any

from insitu.model import CheckError, SuiteError

FORMATS = "a .csv, .tsv, .txt, .parquet, .jsonl, .json or .xlsx file, or a folder"
TYPED_FORMATS = ("parquet", "iceberg")  # these store their columns' types; the others are read as text
_SUFFIXES = {
    "iceberg": r"metadata\.json",
    "csv": r"(?:csv|tsv|psv|txt)(?:\.gz)?",
    "json": r"(?:jsonl|ndjson|json)(?:\.gz)?",
    "parquet": "parquet|pq",
    "excel": "xlsx|xlsm|xls",
}
_SUFFIX = re.compile(r".\.(?:{})\Z".format("|".join(f"(?P<{k}>{v})" for k, v in _SUFFIXES.items())), re.IGNORECASE)
_URL = re.compile(r"(s3a?|gcs|gs|abfss?|hdfs|viewfs|file)://([^/]*)", re.IGNORECASE)
_OPTION = re.compile(r"(.+)#(sheet|encoding|version)=(.+)", re.DOTALL)


class NoSuchSheet(CheckError):
    """The workbook was read, and has no sheet of that name."""


def is_data(target: Any) -> bool:
    """Whether a target is a file, a lake table, a DataFrame or None, and so not a database."""
    if target is None or isinstance(target, str | os.PathLike):
        return "://" not in str(target) or is_storage_url(target)
    return _is_from(target, "pandas", "polars", "pyarrow") or is_lake_table(target)


def is_lake_table(target: Any) -> bool:
    return _is_from(target, "deltalake", "pyiceberg")


def _is_from(target: Any, *packages: str) -> bool:
    return any(base.__module__.partition(".")[0] in packages for base in type(target).__mro__)


def is_storage_url(name: object) -> bool:
    """Raises SuiteError for one with a login or settings in it, since a table's name goes into every report."""
    if not isinstance(name, str) or not _URL.match(name):
        return False
    if re.search(r"^\w+://[^/]*:.*@|\?\w+=", name):
        raise SuiteError(
            "the URL of a file takes no credentials or settings: give them in the store's usual way, "
            "such as AWS_ACCESS_KEY_ID, AWS_REGION and AWS_ENDPOINT_URL"
        )
    return True


def may_be_files(name: str) -> bool:
    """Whether a table's name looks like a file or a pattern, or is a folder."""
    path, _ = split_option(name)
    is_folder = os.path.isdir(os.path.expanduser(path))  # noqa: PTH111, PTH112  (pathlib raises on a long name)
    return bool(file_format(path) or is_storage_url(path) or re.search(r"/.*\*|\*.*/", path) or is_folder)


def looks_like_a_path(name: str) -> bool:
    """Whether an unquoted name has a slash or a data file's ending, whether or not there is such a file."""
    return '"' not in name and bool(file_format(name) or re.search(r"[/\\]|\.(gz|duckdb)\Z", name, re.IGNORECASE))


def split_option(name: str) -> tuple[str, dict[str, str]]:
    """`book.xlsx#sheet=Orders` as its path and its option."""
    found = _OPTION.fullmatch(name)
    return (found[1], {found[2]: found[3]}) if found else (name, {})


def file_format(name: str) -> str | None:
    found = _SUFFIX.search(name)
    return found and found.lastgroup
