"""DuckDB's own types and errors."""

import subprocess
import sys

import pytest

import insitu
from insitu.dialects.duckdb.dialect import VERSION

pytestmark = pytest.mark.only_on("duckdb", reason="it is about DuckDB itself")


def test_json_is_compared_by_what_it_holds(db):
    reordered = '{"b": 2, "a": 1}' if VERSION >= (2, 0) else '{"a": 1, "b": 2}'
    db.column("json", ['{"a":1,"b":2}', reordered, "[1, 2]", "[2, 1]"])
    assert db.failing(insitu.col("x").unique()) == [0, 1]


def test_a_full_disk_is_named(db):
    db.sql("CREATE TABLE t AS SELECT hash(i) AS x FROM range(50000) r (i)")
    db.release()
    script = f"""
import resource, signal, insitu
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
insitu.publish({{"table": "t", "columns": {{"x": ["not_null"]}}}}, {db.target!r}, to="clean")"""
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True, check=False)
    assert "File too large" in done.stderr.splitlines()[-1]
