import duckdb
import pytest

import insitu


@pytest.fixture
def validate():
    """Runs checks on 0 to 99 in `x`, so that `x.at_least(n)` fails n rows. `word` holds what must not leave."""

    def run(*checks, name="numbers", table="t", **suite):
        with duckdb.connect() as connection:
            connection.execute("CREATE TABLE t AS SELECT x, 'private-' || x AS word FROM range(100) AS r (x)")
            suite = insitu.Suite(name, checks, table=table, key="x", **suite)
            return insitu.validate(suite, connection, result_format="COMPLETE")

    return run
