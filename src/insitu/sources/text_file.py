"""A file's lines, read by Python where DuckDB cannot say on which line something is."""

import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from insitu.model import CheckError, DatabaseError


@dataclass(frozen=True)
class TextFile:
    path: Path
    cancelled: Event

    @property
    def zipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    def lines_after(self, offset: int) -> list[bytes]:
        """Some lines of a file that is not zipped, of which the last may be cut short. None of them is empty."""
        with self.path.open("rb") as file:
            file.seek(offset)
            return list(filter(None, file.read(65_536).splitlines()[1:]))

    def lines(self) -> Iterator[str]:
        opener = gzip.open if self.zipped else open
        try:
            with opener(self.path, "rt", encoding="utf-8-sig", newline="") as file:
                for line in file:
                    if self.cancelled.is_set():
                        raise DatabaseError(f"the reading of {self.path} was cancelled")
                    yield line
        except UnicodeError:
            raise CheckError(f"{self.path} is not UTF-8 text: save it as UTF-8") from None
        except (OSError, EOFError, zlib.error) as error:
            raise CheckError(f"cannot read {self.path}: {getattr(error, 'strerror', None) or error}") from None
