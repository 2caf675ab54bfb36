"""Runs that share a pool share its connections."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from threading import Barrier

import pytest

from insitu import DatabaseError
from insitu.dialects import ConnectionPool, driver_for

pytestmark = pytest.mark.skip_on("spark", reason="a run has a session of its own there, and no DB-API connection")


@pytest.fixture
def opened(db, monkeypatch):
    """Each connection that was made to the database."""
    driver_class, connections = driver_for(db.target)[0], []
    connect = driver_class.open
    monkeypatch.setattr(driver_class, "open", lambda *args: connections.append(connect(*args)) or connections[-1])
    return connections


@contextmanager
def run_on(db, pool):
    driver_class, url = driver_for(db.target)
    with ExitStack() as cleanup:
        driver = driver_class(url, cleanup, tag="test", pool=pool)
        with driver.read_snapshot():
            assert [tuple(row) for row in driver.run("SELECT 1")] == [(1,)]
            yield driver


def test_runs_in_turn_use_one_connection_until_it_is_lost(db, opened):
    pool = ConnectionPool()
    for _ in range(3):
        with run_on(db, pool):
            assert len(opened) == 1
    opened[0].close()
    with run_on(db, pool):
        assert len(opened) == 2
    pool.close()


def test_runs_at_the_same_time_have_a_connection_each_unless_a_login_is_shared(db, opened):
    pool, together = ConnectionPool(), Barrier(3)

    def run(_):
        with run_on(db, pool) as driver:
            together.wait(60)
            return driver.shares_login

    with ThreadPoolExecutor(3) as threads:
        shares_login, *_ = threads.map(run, range(6))
    assert len(opened) == (1 if shares_login else 3)
    pool.close()


@pytest.mark.only_on("postgres", reason="its connections tell whether they are closed")
def test_nothing_stays_open_after_a_failure_or_once_the_pool_is_closed(db, opened):
    pool = ConnectionPool()
    with pytest.raises(DatabaseError), run_on(db, pool):
        raise DatabaseError("timed out", transient=True)
    with run_on(db, pool):
        pass
    assert [raw.closed for raw in opened] == [True, False]
    pool.close()
    with run_on(db, pool):
        pass
    assert [raw.closed for raw in opened] == [True] * 3
