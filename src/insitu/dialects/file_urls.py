"""URLs that name a file on this machine."""

import re
from pathlib import Path

_FILE_URL = re.compile(r"(\s*(?:duckdb|sqlite|chdb)(?:\+\w+)?:///)(.*)", re.DOTALL)


def is_file_url(url: str) -> bool:
    return bool(_FILE_URL.fullmatch(url))


def from_folder(location: str, folder: Path) -> str:
    """A URL or a path, with any relative path in it taken from `folder`."""
    if found := _FILE_URL.fullmatch(location):
        scheme, path = found.groups()
        return location if not path or path.startswith(":memory:") else f"{scheme}{folder / path}"
    return location if re.search(r"://|[@=]", location) else str(folder / Path(location).expanduser())
