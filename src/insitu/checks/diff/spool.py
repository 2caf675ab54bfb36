"""Holds any number of fetched rows in flat memory."""

import math
import pickle
import shutil
import weakref
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

_CELLS_IN_MEMORY = 300_000


class Spool:
    """Gives items back in partitions that each fit in memory. Items with equal keys are in the same partition."""

    def __init__(self, items: int, width: int) -> None:
        """For about so many items of so many cells each."""
        self._in_memory = max(_CELLS_IN_MEMORY // width, 100)
        self._count = max(math.ceil(items / self._in_memory), 1)
        self.fits_in_memory = self._count == 1
        self._waiting: dict[int, list[Any]] = defaultdict(list)
        self._folder: Path | None = None

    def add(self, items: Iterable[tuple[Hashable, Any]]) -> None:
        for number, item in enumerate(items, 1):
            self._waiting[hash(item[0]) % self._count].append(item)
            if number % self._in_memory == 0:
                self._flush_to_disk()

    def _flush_to_disk(self) -> None:
        if self._folder is None:
            self._folder = Path(mkdtemp(prefix="insitu-"))  # only this user can read it
            weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        for partition, items in self._waiting.items():
            with (self._folder / str(partition)).open("ab") as file:
                pickle.dump(items, file, pickle.HIGHEST_PROTOCOL)
        self._waiting.clear()

    def partitions(self) -> Iterator[Iterator[tuple[Hashable, Any]]]:
        return map(self._read_partition, range(self._count))

    def _read_partition(self, partition: int) -> Iterator[tuple[Hashable, Any]]:
        if self._folder and (path := self._folder / str(partition)).exists():
            with path.open("rb") as file:
                while file.peek(1):
                    yield from pickle.load(file)
        yield from self._waiting.get(partition, ())
