"""The documented example, on Iceberg tables."""

from contextlib import closing
from pathlib import Path

import flights
import pytest
from engines.trino import RUNS_ALL, Trino

SUITE = Path(__file__).parents[2] / "examples/flights/flights.yml"
ROWS_IN_A_STATEMENT = 12_000  # so that it is under Trino's limit of a million characters


def load(db, table):
    """As lines of text that the server splits, since it would take minutes to plan so many VALUES."""
    db.table(table, flights.COLUMNS[table])
    lines = flights.frame(table).to_csv(header=False, index=False, sep="|").replace("'", "''").splitlines()
    cells = []
    for position, (_, kind, *_) in enumerate(db.native(f"DESCRIBE {table}"), 1):
        text = f"NULLIF(SPLIT_PART(line, '|', {position}), '')"
        cells.append(f"FROM_ISO8601_TIMESTAMP({text})" if "zone" in kind else f"CAST({text} AS {kind})")
    for start in range(0, len(lines), ROWS_IN_A_STATEMENT):
        text = "~".join(lines[start : start + ROWS_IN_A_STATEMENT])
        db.native(f"INSERT INTO {table} SELECT {', '.join(cells)} FROM UNNEST(SPLIT('{text}', '~')) AS v (line)")


@pytest.mark.skipif(not RUNS_ALL, reason="it takes over a minute: set INSITU_TEST_TRINO_ALL=1")
@pytest.mark.only_on("trino", reason="other engines load the tables in their own way")
def test_new_york_flights(db):
    with closing(Trino(db.url, "iceberg")) as lake:
        for table in flights.COLUMNS:
            load(db, table)
            lake.native(f"CREATE TABLE {table} AS SELECT * FROM memory.{db.schema}.{table}")
        run = lake.validate(SUITE)
        assert [len(lake.failing_ids(result)) for result in run] == [8255, 613, 50094, 48]
        assert run.snapshot and len(run.rows("one_flight_a_day")) == 48
