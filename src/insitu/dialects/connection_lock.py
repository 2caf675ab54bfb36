"""Runs in several threads that were given one connection use it one after another."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, get_ident

from insitu.model import DatabaseError

_LONGEST_WAIT = 60
_holders: dict[int, int] = {}  # the thread that has each connection
_changed = Condition()


@contextmanager
def connection_lock(connection: object, timeout: float | None) -> Iterator[None]:
    """Not an RLock, since rows that one thread began to stream may be finished by another."""
    key, seconds = id(connection), timeout or _LONGEST_WAIT
    with _changed:
        nested = _holders.get(key) == get_ident()
        if not nested and not _changed.wait_for(lambda: key not in _holders, seconds):
            raise DatabaseError(f"another thread kept this connection for {seconds:g} s: give each its own")
        _holders[key] = get_ident()
    try:
        yield
    finally:
        if not nested:
            with _changed:
                del _holders[key]
                _changed.notify_all()
