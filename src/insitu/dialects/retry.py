"""The one way to wait for a file, a table or a connection that is in use. A driver's wait is deaf to signals."""

import math
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, get_ident
from typing import TypeVar

from insitu.model import DatabaseError

T = TypeVar("T")

_holders: dict[Hashable, int] = {}  # the thread that has each lock


class LockedError(DatabaseError):
    """Another process or thread has what is wanted."""

    def __init__(self, message: str, *, retry_after: float = 0.02) -> None:
        super().__init__(message, transient=True)
        self.retry_after = retry_after  # in seconds


@dataclass(frozen=True)
class RetryPolicy:
    seconds: float
    cancel: Event | None = None
    attempts: float = math.inf

    def until_free(self, attempt: Callable[[], T]) -> T:
        """Tries again for as long as the attempt raises LockedError, until the time is up or the run is cancelled."""
        deadline, cancel = time.monotonic() + self.seconds, self.cancel or Event()
        attempts_left = self.attempts
        while True:
            try:
                return attempt()
            except LockedError as error:
                attempts_left -= 1
                too_late = time.monotonic() + error.retry_after > deadline
                if too_late or attempts_left <= 0 or cancel.wait(error.retry_after):
                    raise

    @contextmanager
    def lock(self, key: Hashable, busy_message: str) -> Iterator[None]:
        """One thread at a time for each key. Not an RLock, since another thread may finish a stream of rows."""
        thread = get_ident()
        nested = _holders.get(key) == thread

        def acquire() -> None:
            if _holders.setdefault(key, thread) != thread:
                raise LockedError(busy_message)

        self.until_free(acquire)
        try:
            yield
        finally:
            if not nested:
                del _holders[key]
