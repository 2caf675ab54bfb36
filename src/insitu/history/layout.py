"""The store's tables. They are a stored format, which docs/history.md documents: every later release must read them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    DateTime,
    Double,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    inspect,
    select,
)
from sqlalchemy.exc import SQLAlchemyError

from insitu.dialects.driver import first_line
from insitu.dialects.retry import LockedError, RetryPolicy
from insitu.history.store import RETRY_POLICY, SORTABLE_TEXT, Store
from insitu.model import DatabaseError, SuiteError

VERSION = 1


class _Instant(TypeDecorator[datetime]):
    """Written in UTC and read with its zone, whether or not the database keeps one."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


_tables = MetaData()

layout = Table("insitu_layout", _tables, Column("version", Integer, nullable=False))

runs = Table(
    "insitu_runs",
    _tables,
    Column("run", Integer, primary_key=True, autoincrement=False),
    Column("run_id", Text, nullable=False),
    Column("suite", Text, nullable=False),
    Column("table_name", Text, nullable=False),
    Column("engine", Text, nullable=False),
    Column("filter", Text),
    Column("series", Text, nullable=False),
    Column("series_id", Text, nullable=False),
    Column("slice", SORTABLE_TEXT, nullable=False),
    Column("as_of", _Instant, nullable=False),
    Column("started", _Instant, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("row_count", BigInteger),
    Column("severity", Text, nullable=False),
    *(Column(name, Integer, nullable=False) for name in ("passed", "failed", "unevaluated", "skipped")),
    Column("aborted", Text),
    Index("insitu_runs_in_order", "series_id", "slice", "as_of"),
    Index("insitu_runs_by_id", "run_id"),
)

results = Table(
    "insitu_results",
    _tables,
    Column("run", Integer, primary_key=True),
    Column("step", Integer, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("name", "kind", "description", "definition")),
    *(Column(name, Text, nullable=False) for name in ("status", "severity")),
    *(Column(name, BigInteger) for name in ("element_count", "missing_count", "unexpected_count")),
    Column("metric", Text),
    Column("value", Double),
    Column("query", Text),
    Column("diagnostics", Text),
)

metrics = Table(
    "insitu_metrics",
    _tables,
    Column("run", Integer, primary_key=True),
    Column("step", Integer, primary_key=True),
    Column("segment", Text, primary_key=True),
    Column("metric", Text, primary_key=True),
    Column("value", Double, nullable=False),
    Column("exact", Text, nullable=False),
)

columns = Table(
    "insitu_columns",
    _tables,
    Column("run", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("type", Text, nullable=False),
)


@contextmanager
def for_reading(store: Store, retry: RetryPolicy = RETRY_POLICY) -> Iterator[Connection | None]:
    """None if nothing has been stored yet. Reading creates nothing."""
    if store.is_absent:
        yield None
        return
    with _explained(store, "read"), store.transaction(retry=retry) as connection:
        yield connection if _is_laid_out(store, connection) else None


@contextmanager
def for_writing(store: Store, retry: RetryPolicy) -> Iterator[Connection]:
    with _explained(store, "write"), store.transaction(writing=True, retry=retry) as connection:
        if not _is_laid_out(store, connection):
            _tables.create_all(connection, checkfirst=False)
            connection.execute(layout.insert().values(version=VERSION))
        yield connection


def _is_laid_out(store: Store, connection: Connection) -> bool:
    if not inspect(connection).has_table(layout.name, store.schema):
        return False
    version = connection.scalar(select(layout.c.version))
    if version != VERSION:
        advice = "upgrade insitu" if isinstance(version, int) and version > VERSION else "it is damaged"
        raise DatabaseError(f"the history in {store} has layout {version}, and this release reads {VERSION}: {advice}")
    return True


@contextmanager
def _explained(store: Store, verb: str) -> Iterator[None]:
    try:
        yield
    except SuiteError:
        raise
    except (
        SQLAlchemyError,
        LockedError,
        ImportError,
        OSError,
        ValueError,
    ) as error:  # the last, of a cell edited by hand
        cause = first_line(getattr(error, "orig", None) or error).rpartition("failed: ")[2]
        raise DatabaseError(f"cannot {verb} the history in {store}: {cause}") from None
