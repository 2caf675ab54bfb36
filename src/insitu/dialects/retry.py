"""Waiting for a file that another process has locked. A driver's own wait would be deaf to signals."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import TypeVar

from insitu.model import DatabaseError

T = TypeVar("T")


class LockedError(DatabaseError):
    """Another process holds the file."""

    def __init__(self, message: str) -> None:
        super().__init__(message, transient=True)


@dataclass(frozen=True)
class RetryPolicy:
    seconds: float
    cancel: Event | None = None

    def until_free(self, attempt: Callable[[], T]) -> T:
        deadline, cancel = time.monotonic() + self.seconds, self.cancel or Event()
        while True:
            try:
                return attempt()
            except LockedError:
                if time.monotonic() > deadline or cancel.wait(0.05):
                    raise
