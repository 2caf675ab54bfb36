"""A SQLAlchemy dialect that only carries finished SQL to a DB-API cursor.

The published DuckDB dialects close a user's connection, and the stock Postgres one costs more to import and
initialise than a small validation takes. Transactions are the driver's own statements.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.dialects import registry
from sqlalchemy.engine.default import DefaultDialect

# Clients also let out the errors of Arrow, of HTTP libraries and of Python's dates.
_ANY_DBAPI = SimpleNamespace(Error=Exception, paramstyle="qmark")


class Passthrough(DefaultDialect):
    name = driver = "insitu"
    supports_statement_cache = True

    def initialize(self, connection: Connection) -> None:
        pass

    def do_execute_no_params(self, cursor: Any, statement: str, context: Any = None) -> None:
        context.root_connection.connection.send(cursor, statement)


registry.register("insitu", __name__, Passthrough.__name__)


def passthrough(cursor: Callable[[], Any], send: Callable[[Any, str], None]) -> Connection:
    """Closing it leaves the real connection, and its transaction, as they are."""
    carrier = SimpleNamespace(cursor=cursor, send=send, rollback=lambda: None, close=lambda: None)
    return create_engine("insitu://", creator=lambda: carrier, module=_ANY_DBAPI, poolclass=NullPool).connect()
