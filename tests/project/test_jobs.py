"""Checking tables at once."""

import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import insitu
from insitu import col

on_postgres = pytest.mark.only_on("postgres", reason="it needs a server whose locks and sessions can be watched")
WAITING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()"


def test_results_keep_their_order_and_one_failure_stops_no_other(db):
    for n in range(4):
        db.table(f"t{n}", "x integer", [(-1,)] * n + [(1,)])
    db.release()
    tables = ["t3", "missing", "t0", None, "t2", "t1"]
    suites = [insitu.Suite(str(table), [col("x").at_least(0)], table=table) for table in tables]
    done = insitu.checkpoint(suites, db.target, jobs=3)
    assert [run.results[0].unexpected_count for run in done] == [3, None, 0, None, 2, 1]
    assert "no table or view 'missing'" in done["missing"].aborted and "names no table" in done["None"].aborted


@on_postgres
def test_the_largest_tables_start_first(db):
    for n in range(6):
        db.sql(f"CREATE TABLE t{n} AS SELECT generate_series(1, {10 + 1000 * (n > 3)}) AS x; ANALYZE t{n}")
    started = []
    suites = [insitu.Suite(f"t{n}", [col("x").not_null()], table=f"t{n}") for n in range(6)]
    insitu.checkpoint(suites, db.target, jobs=2, progress=started.append)
    assert "t4" in started[0] or "t5" in started[0]


@on_postgres
@pytest.mark.parametrize(
    ("check", "suites", "at_once"),
    [({"not_null": "x"}, 5, 3), ({"row_count_equal": {"other": "blocked", "source": "other"}}, 1, 2)],
)
def test_tables_and_databases_run_at_once_and_an_interrupt_cancels_them_all(db, tmp_path, check, suites, at_once):
    db.sql("CREATE VIEW blocked AS SELECT pg_advisory_xact_lock_shared(7)::text AS x")
    for n in range(suites):
        (tmp_path / f"{n}.json").write_text(json.dumps({"table": "blocked", "checks": [check]}))

    def wait_for(sessions):
        deadline = time.monotonic() + 120
        while db.sql(WAITING) != [(sessions,)]:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    with db.connect() as holder:
        holder.execute("SELECT pg_advisory_lock(7)")
        command = [sys.executable, "-m", "insitu", "check", tmp_path, "--url", db.target, "--jobs", "3"]
        command += ["--source", f"other={db.target}?sslmode=disable"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            wait_for(at_once)
            process.send_signal(signal.SIGTERM)
            assert process.wait(120) == 143, process.stderr.read()
        wait_for(0)


@on_postgres
def test_short_statements_start_no_workers_only_beside_other_runs(db):
    db.sql("CREATE VIEW v AS SELECT current_setting('parallel_setup_cost')::integer AS cost")
    suites = [insitu.Suite(name, [col("cost").max()], table="v") for name in "ab"]
    with db.connect() as holder, ThreadPoolExecutor(1) as apart:
        holder.execute("BEGIN; LOCK v")  # so that both runs are under way before either ends
        at_once = apart.submit(insitu.checkpoint, suites, db.target, jobs=2)
        while db.sql("SELECT count(*) FROM pg_locks WHERE relation = 'v'::regclass AND NOT granted") != [(2,)]:
            assert not at_once.done()
        holder.execute("COMMIT")
        assert 20_000 in [run.results[0].observed_value for run in at_once.result()]
    assert [run.results[0].observed_value for run in insitu.checkpoint(suites, db.target, jobs=1)] == [1000, 1000]
