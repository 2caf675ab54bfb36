"""The store's tables. Every later release must read them: see docs/stored-formats.md."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from insitu.dialects.store import SORTABLE_TEXT

VERSION = 2
NEW_IN_2 = {"since": 2}  # marks a column that layout 1 lacks


class _Instant(sa.TypeDecorator[datetime]):
    """Written in UTC and read with its zone, whether or not the database keeps one."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


tables = sa.MetaData()

layout = Table("insitu_layout", tables, Column("version", Integer, nullable=False))

runs = Table(
    "insitu_runs",
    tables,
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
    Column("database", Text, info=NEW_IN_2),  # NULL in a run of layout 1, until a database claims its series
    Index("insitu_runs_by_suite", "suite", "run"),
    Index("insitu_runs_in_order", "series_id", "slice", "as_of"),
    Index("insitu_runs_by_id", "run_id"),
)

results = Table(
    "insitu_results",
    tables,
    Column("run", Integer, primary_key=True),
    Column("step", Integer, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("name", "kind", "description", "definition")),
    *(Column(name, Text, nullable=False) for name in ("status", "severity")),
    *(Column(name, BigInteger) for name in ("element_count", "missing_count", "unexpected_count")),
    Column("metric", Text),
    Column("value", Double),
    Column("query", Text),
    Column("diagnostics", Text),
    *(Column(name, Double, info=NEW_IN_2) for name in ("expected", "expected_min", "expected_max")),
    Column("muted", Boolean, info=NEW_IN_2),
    Index("insitu_results_by_definition", "definition", "run"),
)

metrics = Table(
    "insitu_metrics",
    tables,
    Column("run", Integer, primary_key=True),
    Column("step", Integer, primary_key=True),
    Column("segment", Text, primary_key=True),
    Column("metric", Text, primary_key=True),
    Column("value", Double, nullable=False),
    Column("exact", Text, nullable=False),
    Column("failed", Boolean, info=NEW_IN_2),  # so it is no part of a baseline
)

columns = Table(
    "insitu_columns",
    tables,
    Column("run", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("type", Text, nullable=False),
)

# The levels that `insitu history accept` said are right. They outlast the run that they were copied from.
accepted = Table(
    "insitu_accepted",
    tables,
    *(Column(name, Text, nullable=False) for name in ("series_id", "definition", "segment", "metric", "exact")),
    Column("slice", SORTABLE_TEXT, nullable=False),
    Column("as_of", _Instant, nullable=False),
    Index("insitu_accepted_by_series", "series_id"),
)

# What was measured in each partition of a table. It only saves time, so a row may be deleted.
states = Table(
    "insitu_states",
    tables,
    Column("state_id", Text, primary_key=True),
    Column("saved", _Instant, nullable=False),
    Column("state", LargeBinary, nullable=False),
)
