"""Connections that are kept open between the runs of one checkpoint."""

import weakref
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from threading import Lock, Thread
from typing import Any

from sqlalchemy import URL

from insitu.model import DatabaseError


class ConnectionPool:
    """Safe to use from several threads. It opens a connection only when none to that URL is free."""

    def __init__(self) -> None:
        self._idle: defaultdict[URL, list[Any]] = defaultdict(list)
        self._shared: dict[URL, Any] = {}
        self._catalogs: defaultdict[URL, dict[Any, Any]] = defaultdict(dict)
        self._refusals: dict[URL, DatabaseError] = {}
        self.leases = 0  # that have not ended
        self._lock, self._login_lock, self._closed = Lock(), Lock(), False
        weakref.finalize(self, _close_in_background, self._shared.values()).atexit = False  # the driver has its own

    def close(self) -> None:
        """Lets go of files and servers. A shared login lasts as long as the pool, since another could prompt again."""
        with self._lock:
            self._closed, idle, self._idle = True, self._idle, defaultdict(list)
        for connections in idle.values():
            _close_all(connections)

    @contextmanager
    def lease(self, url: URL, connect: Callable[[], Any]) -> Iterator[Any]:
        """A connection for one run alone. After a failure it is closed, since a cancel may still be on its way."""
        raw = self._take_idle_connection(url) or connect()
        with self._lock:
            self.leases += 1
        try:
            yield raw
            with self._lock:
                if not self._closed:
                    self._idle[url].append(raw)
                    raw = None
        finally:
            with self._lock:
                self.leases -= 1
            _close_all(filter(None, [raw]))

    def shared(self, url: URL, connect: Callable[[], Any]) -> Any:
        """The one connection of all runs to the URL. A refused login is not repeated, lest the user be locked out."""
        with self._login_lock:
            if url in self._refusals:
                raise DatabaseError(str(self._refusals[url]))
            if url not in self._shared or not _ping_or_close(self._shared[url]):
                try:
                    self._shared[url] = connect()
                except DatabaseError as error:
                    if not error.transient:
                        self._refusals[url] = error
                    raise
            return self._shared[url]

    def catalog(self, url: URL) -> dict[Any, Any] | None:
        """A place for what runs read from a catalog that cannot change while the pool holds it open."""
        with self._lock:
            return None if self._closed else self._catalogs[url]

    def _take_idle_connection(self, url: URL) -> Any:
        with self._lock:
            raw = self._idle[url].pop() if self._idle[url] else None
        return raw if raw and _ping_or_close(raw) else None


def _ping_or_close(raw: Any) -> bool:
    """Closes a connection that does not."""
    with suppress(Exception), closing(raw.cursor()) as cursor:
        cursor.execute("SELECT 1")
        cursor.fetchall()
        return True
    _close_all([raw])
    return False


def _close_in_background(connections: Collection[Any]) -> None:
    """The garbage collector can run in any thread of the program, which must not wait for a server."""
    if connections:
        Thread(target=_close_all, args=[connections], daemon=True).start()


def _close_all(connections: Iterable[Any]) -> None:
    for raw in connections:
        with suppress(Exception):  # the server has gone
            raw.close()
