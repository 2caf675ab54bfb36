"""What a run costs the client, in modules and function calls rather than seconds."""

import cProfile
import pstats
import subprocess
import sys

import duckdb
import pytest

from insitu import col

pytestmark = pytest.mark.skip_on("snowflake", "spark", reason="the rewrites under test are for other engines")

PLAIN_RUN = """
import sys, insitu
suite = insitu.load_suite({"table": "t", "columns": {"x": ["unique", {"between": [0, 5]}]}})
assert len(insitu.validate(suite, sys.argv[1], result_format="COMPLETE").to_gx()["results"]) == 2
print(*sys.modules)
"""


def test_a_plain_run_imports_no_heavy_library(db):
    db.column("integer", [1, 1, 9])
    db.release()
    imported = subprocess.check_output([sys.executable, "-c", PLAIN_RUN, db.target], text=True).split()
    assert "insitu" in imported
    assert {"ibis", "pandas", "numpy", "pyarrow", "jinja2", "rich", "yaml", "click"}.isdisjoint(imported)


def test_work_grows_in_step_with_the_number_of_checks(db):
    db.column("integer", [1])

    def calls(checks):
        with cProfile.Profile() as profile:
            db.validate(*(col("x").between(0, n) for n in range(checks))).to_gx()
        return pstats.Stats(profile).total_calls

    calls(1)  # imports
    assert calls(1000) < 5.5 * calls(200)


def test_a_run_on_parquet_imports_no_reader_of_text(tmp_path):
    path = tmp_path / "t.parquet"
    duckdb.sql(f"COPY (SELECT 1 AS x) TO '{path}'")
    script = PLAIN_RUN.replace('"table": "t", ', "")
    imported = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert "insitu.sources.parquet_file" in imported
    assert {"insitu.sources.csv_file", "insitu.sources.inference", "urllib.request"}.isdisjoint(imported)
