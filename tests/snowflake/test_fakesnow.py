"""Suites on fakesnow as users have it in their own tests, with none of its gaps filled."""

import subprocess
import sys

# In a process of its own, since the emulator of the other tests patches fakesnow.
SCRIPT = """
import fakesnow, insitu, snowflake.connector
from insitu import col

x = col("x")
checks = [x.at_least(0), x.unique(), x.mean(max=0), x.type("integer"), col("s").matches("^a"), insitu.expect("x > 5")]
with fakesnow.patch():
    connection = snowflake.connector.connect(database="shop", schema="raw")
    connection.cursor().execute("CREATE TABLE t AS SELECT -1 AS x, 'a' AS s UNION ALL SELECT -1, 'b'")
    run = insitu.validate(insitu.Suite("s", checks, table="t"), connection, result_format="COMPLETE")
    assert [result.n_failed for result in run] == [2, 2, 0, 0, 1, 2], run.results
    assert not any(result.unevaluated for result in run)
    assert run["s.matches"].sample.rows == (("b",),)
    assert run.rows("x.at_least")["X"].tolist() == [-1, -1]
"""


def test_a_suite_runs_on_a_patched_connection():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
