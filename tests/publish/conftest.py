import json

import pytest

import insitu


@pytest.fixture
def publish(db):
    """Publishes `t` to `clean` under these checks."""

    def publish(*checks, target=None, **options):
        suite = insitu.Suite("test", checks or [insitu.row_count(min=0)], table="t")
        return insitu.publish(suite, db.target if target is None else target, **{"to": "clean", **options})

    return publish


@pytest.fixture
def values(db):
    """One column of a table, sorted with NULL last."""
    return lambda table, column="x": [row[0] for row in db.sql(f"SELECT {column} FROM {table} ORDER BY 1 NULLS LAST")]


@pytest.fixture
def reasons(db):
    """Each row of the quarantine `rejects`, as its id and the checks that it failed."""
    query = "SELECT id, _insitu_failed_checks FROM rejects ORDER BY 1, 2"
    return lambda: [(key, json.loads(names)) for key, names in db.sql(query)]


@pytest.fixture
def tables(db):
    return db.tables
