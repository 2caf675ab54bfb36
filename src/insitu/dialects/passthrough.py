"""A SQLAlchemy dialect that only carries finished SQL to a DB-API connection.

The published DuckDB dialects close a user's connection, and the stock Postgres one costs more to import and
initialise than a small validation takes. Transactions are the driver's own statements.
"""

from contextlib import ExitStack
from typing import Any

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.dialects import registry
from sqlalchemy.engine.default import DefaultDialect


class Passthrough(DefaultDialect):
    name = driver = "insitu"
    supports_statement_cache = True

    def initialize(self, connection: Connection) -> None:
        pass

    def do_rollback(self, dbapi_connection: Any) -> None:
        pass

    def do_close(self, dbapi_connection: Any) -> None:
        pass


registry.register("insitu", __name__, Passthrough.__name__)


def passthrough(dbapi: Any, raw: Any, cleanup: ExitStack) -> Connection:
    """`raw`, a connection of the module `dbapi`, behind SQLAlchemy. Whoever opened it closes it."""
    engine = create_engine("insitu://", creator=lambda: raw, module=dbapi, poolclass=NullPool)
    return cleanup.enter_context(engine.connect())
