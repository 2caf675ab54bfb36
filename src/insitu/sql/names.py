"""A table's name, as people write it and as its parts."""

import re
from os.path import isfile

from insitu.model import CheckError
from insitu.sql import trees

MAX_NAME_LENGTH = 2_000
_NAME_PART = re.compile(r'\s*(?:"((?:[^"]|"")+)"|`((?:[^`]|``)+)`|([^."`]*[^."`\s]))\s*(?:\.(?=.)|\Z)')
_LAST_PART = re.compile(r'(.+?)\.\s*("(?:[^"]|"")+"|`(?:[^`]|``)+`|[^."`]+)\s*')
_QUERY_START = re.compile(r"\s*(\(|--|/\*|(select|with|from|values)[\s*(])", re.IGNORECASE)
_FILE_NAME = re.compile(r"(?!.*\bfrom\b).*\.[a-z]\w*", re.IGNORECASE)  # with no FROM, no query ends so


def is_query(text: str) -> bool:
    """Whether the text given for a table is a query rather than a name, such as `values (1).csv`."""
    return bool(_QUERY_START.match(text)) and not _FILE_NAME.fullmatch(text) and not isfile(text)  # noqa: PTH113


def split_name(table: str) -> list[str]:
    """The parts of `database.schema.table`, each bare or quoted."""
    if len(table) > MAX_NAME_LENGTH:
        raise CheckError(f"a table's name may be at most {MAX_NAME_LENGTH:,} characters long")
    parts, position = list[str](), 0
    while len(parts) < 3 and (found := _NAME_PART.match(table, position)):
        double, back, bare = found.groups()
        parts.append(bare or (double.replace('""', '"') if double else back.replace("``", "`")))
        position = found.end()
    if not parts or position < len(table):
        raise CheckError(f"{table!r} is not a table name: write table, schema.table or database.schema.table")
    return parts


def split_off_last(name: str) -> tuple[str, str] | None:
    """What is before and after the last dot outside quotes. Both stay as written, since the first may be a path."""
    found = _LAST_PART.fullmatch(name)
    return (found[1], found[2]) if found else None


def join_name(*parts: str, quoted: bool = False) -> str:
    """The name that `split_name` reads as these parts. Quoted, it is never taken for a file, as `raw.json` may be."""
    return ".".join(part if part.isidentifier() and not quoted else trees.name(part).sql() for part in parts)
