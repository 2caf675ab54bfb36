from uuid import uuid4

import engines
import pytest
from engines import postgres

import insitu
from insitu.dialects import scratch


@pytest.fixture
def file_store(tmp_path):
    return f"sqlite:///{tmp_path}/history.db"


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, file_store, servers):
    """An empty store of each kind."""
    if request.param == "sqlite":
        yield file_store
        return
    try:
        server = servers["postgres"]
    except engines.Unavailable as reason:
        pytest.skip(f"left out: {reason}")
    with postgres.database(server, None) as db:
        yield f"{db.target}?schema=Kept_{uuid4().hex}"


class Days:
    """A table `t` that is filled anew, and checked, on each day of March 2025."""

    def __init__(self, database, store):
        self.database, self.store = database, store

    def run(self, day, rows, *checks, columns="n AS x", thresholds=None, **options):
        self.database.execute(f"CREATE OR REPLACE TABLE t AS SELECT {columns} FROM range({rows}) r (n)")
        options = {"history": self.store, "now": day and f"2025-03-{day:02}", **options}
        return insitu.validate(insitu.Suite("s", checks, table="t", thresholds=thresholds), self.database, **options)

    def series(self, counts, *checks, **options):
        """The first check's result on each day from the 1st."""
        return [self.run(day, rows, *checks, **options).results[0] for day, rows in enumerate(counts, 1)]


@pytest.fixture
def days(file_store):
    with scratch("SELECT 1") as database:
        yield Days(database, file_store)
