"""Tells from a target, or from a table's name, whether it is a file or a DataFrame."""

import os
import re
from typing import Any

FORMATS = "a .csv, .tsv, .txt, .parquet, .jsonl or .json file"
_SUFFIX = re.compile(
    r".\.(?:(?P<csv>csv|tsv|psv|txt)|(?P<json>jsonl|ndjson|json))(?:\.gz)?\Z|.\.(?P<parquet>parquet|pq)\Z", re.I
)
_FRAME_PACKAGES = {"pandas", "polars", "pyarrow"}


def is_data(target: Any) -> bool:
    """Whether a target is a file, a DataFrame or None, and so not a database."""
    if target is None or isinstance(target, str | os.PathLike):
        return "://" not in str(target)
    return any(base.__module__.partition(".")[0] in _FRAME_PACKAGES for base in type(target).__mro__)


def file_format(name: str) -> str | None:
    found = _SUFFIX.search(name)
    return found and found.lastgroup
