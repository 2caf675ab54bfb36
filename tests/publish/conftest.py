import json
from pathlib import Path

import pytest

import insitu


@pytest.fixture
def publish(db):
    """Publishes `t` to `clean` under these checks."""

    def publish(*checks, target=None, **options):
        suite = insitu.Suite("test", checks or [insitu.row_count(max=10**9)], table="t")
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


@pytest.fixture
def release_0_2(db):
    """A target, its quarantine and its ledger after two appends by release 0.2.0. Gives the first one's suite."""
    schema = db.sql("SELECT current_schema()")[0][0]
    stored = (Path(__file__).parent / "release_0_2_tables.json").read_text().replace('"main.', f'"{schema}.')
    for name, table in json.loads(stored).items():
        db.table(name, table["columns"].replace("VARCHAR", "text"), table["rows"])
    return {
        "name": "orders",
        "table": "t",
        "key": "id",
        "thresholds": {"warning": 1},
        "columns": {"id": ["not_null", "unique"], "x": [{"between": [0, 100], "name": "range"}]},
        "checks": [{"row_count": {"min": 1}, "severity": "error"}],
    }
