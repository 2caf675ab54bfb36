"""How to tell that a table's data has not changed, without checking it again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from insitu.sql.trees import Expr


@dataclass(frozen=True)
class ChangeSignal:
    """A signal is safe if equal signals mean equal data. It need not hold the other way round.

    With only a `version`, it speaks for the whole table. With `file` or `row_hash`, it speaks for each set of rows, and
    `version` covers only what all rows depend on.
    """

    version: str
    file: Expr | None = None  # the file, or other unit of storage, that a row is in
    file_versions: Mapping[Any, str] = field(default_factory=dict)  # by the values of `file`
    row_hash: Expr | None = None  # a 64-bit integer that is different for each version of each row
