"""Steps in between a publication's statements. A module of its own, so that another process can import it."""

import os
import signal
from contextlib import contextmanager
from itertools import count

from sqlalchemy import Engine, event

import insitu


@contextmanager
def after_each_statement(act):
    def listener(connection, cursor, statement, *_):
        act(statement)

    event.listen(Engine, "after_cursor_execute", listener)
    try:
        yield
    finally:
        event.remove(Engine, "after_cursor_execute", listener)


def publish_and_die(checks, url, die_at=None, action=insitu.publish, **options):
    """Dies after that many statements that write or lock. The others leave nothing more to undo."""
    seen, writes = count(1), ("CREATE", "ALTER", "INSERT", "DELETE", "UPDATE", "DROP", "LOCK", "COMMIT")

    def die(statement):
        if statement.startswith(writes) and next(seen) == die_at:
            os.kill(os.getpid(), signal.SIGKILL)

    with after_each_statement(die):
        action(insitu.Suite("test", checks), url, to="clean", quarantine="rejects", **options)
