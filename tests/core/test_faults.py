"""When things go wrong around a run."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest
from engines import Unavailable
from engines.postgres import Cluster
from sqlalchemy import make_url

import insitu
from insitu import col

x = col("x")
pytestmark = pytest.mark.skip_on("snowflake", "spark", reason="tests/spark and tests/snowflake cause their faults")
only_postgres = pytest.mark.only_on("postgres", reason="it acts on a Postgres server")

RUNNING = """SELECT pid FROM pg_stat_activity
WHERE datname = current_database() AND state = 'active' AND query ~ '^SELECT COUNT'"""
SUITE = insitu.Suite("test", [x.at_least(0)], table="t")


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@contextmanager
def in_background(function, *args, **options):
    with ThreadPoolExecutor() as pool:
        yield pool.submit(function, *args, **options)


@contextmanager
def endless_run(db, tmp_path, program):
    """Another process, once its statement is running. It says so on its first line."""
    (tmp_path / "suite.yml").write_text(f"table: {db.endless}\ncolumns: {{x: [at_least: 0]}}")
    db.release()
    announce = "from insitu.execute import Session as S; run = S.run; S.run = lambda *a: print(flush=True) or run(*a)"
    hear = "import signal; signal.signal(2, signal.default_int_handler)"  # a background job starts deaf to Ctrl-C
    command = [sys.executable, "-c", f"{hear}; {announce}; import insitu, insitu.cli; {program}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command, cwd=tmp_path, env={**os.environ, "INSITU_URL": db.target}, text=True, **pipes
    ) as child:
        try:
            child.stdout.readline()
            eventually(lambda: db.sql(RUNNING)) if db.name == "postgres" else time.sleep(0.5)
            yield child
        finally:
            child.kill()


def assert_nothing_runs(db):
    if db.name == "postgres":
        eventually(lambda: not db.sql(RUNNING), seconds=2)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_the_query_and_exits_with_one_line(db, tmp_path, number):
    with endless_run(db, tmp_path, "insitu.cli.main(['check', 'suite.yml'])") as child:
        child.send_signal(number)
        assert_nothing_runs(db)
        _, errors = child.communicate(timeout=10)
    assert (child.returncode, errors) == (
        128 + number,
        f"insitu: interrupted by {number.name}; any running query was cancelled\n",
    )


@only_postgres
def test_the_server_stops_the_query_of_a_program_that_was_killed(db, tmp_path):
    with endless_run(db, tmp_path, f"insitu.validate('suite.yml', {db.target!r})") as child:
        child.kill()
        assert_nothing_runs(db)


def test_a_timeout_cancels_the_query(db):
    with pytest.raises(insitu.DatabaseError, match=r"timed out after 0\.3 s") as raised:
        db.validate(SUITE, table=db.endless, timeout=0.3)
    assert [result.status for result in raised.value.run] == ["errored"]
    assert_nothing_runs(db)


@only_postgres
def test_a_dropped_connection_is_an_error_worth_retrying(db):
    with in_background(db.validate, SUITE, table=db.endless, timeout=60) as running:
        db.sql(f"SELECT pg_terminate_backend({eventually(lambda: db.sql(RUNNING))[0][0]})")
    assert (running.exception().transient, "connection was lost" in str(running.exception())) == (True, True)


@only_postgres
def test_a_restart_of_the_server_is_an_error_worth_retrying(db):
    try:
        cluster = Cluster()
    except Unavailable as reason:
        pytest.skip(f"left out: restarting {reason}")
    with cluster:
        own = type(db)(cluster.url)
        with in_background(own.validate, SUITE, table=db.endless, timeout=60) as running:
            eventually(lambda: own.sql(RUNNING))
            cluster.control("restart")
    assert (running.exception().transient, "connection was lost" in str(running.exception())) == (True, True)


@only_postgres
def test_a_locked_table_waits_no_longer_than_the_timeout(db):
    db.column("integer", [1])
    with db.connect(autocommit=False) as holder:
        holder.execute("LOCK t")
        with pytest.raises(insitu.DatabaseError, match="timed out"):
            db.validate(SUITE, timeout=0.3)


@only_postgres
def test_the_documented_role_can_validate_and_is_told_what_it_lacks(db):
    role, password = f"reader_{uuid.uuid4().hex}", "s3cret-word"
    db.sql("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT -1 AS x")
    db.sql((Path(__file__).parents[2] / "dialects/postgres/role.sql").read_text().replace("insitu_reader", role))
    db.sql(f"ALTER ROLE {role} PASSWORD '{password}'; CREATE TABLE raw.private AS SELECT 1 AS x")
    url = make_url(db.target).set(username=role, password=password).render_as_string(hide_password=False)
    suite = insitu.Suite("test", [x.at_least(0), x.unique(), x.references("raw.private.x")], table="raw.t")
    try:
        run = insitu.validate(suite, url, result_format="COMPLETE")
        assert [result.status for result in run] == ["failed", "passed", "errored"]
        assert "permission denied for table private" in run["x.references"].diagnostics[0]
        assert len(run.rows("x.at_least")) == 1
        assert password not in f"{run!r} {vars(run)} {run.to_json()} {run.to_html()} {run.to_gx()} {run.__getstate__()}"
    finally:
        db.sql(f"DROP OWNED BY {role}; DROP ROLE {role}")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:1/db",
        "postgresql://me@127.0.0.1:1/db?password=hunter2",
        "postgresql://me:p@hunter2@127.0.0.1:1/db",
        "postgresql://me:hunter2/db",
        "postgresql://me:hunter2@127.0.0.1:1/db?colour=red",
        "postgress://me:hunter2@127.0.0.1:1/db",
        "postgresql:/me:hunter2@127.0.0.1:1/db",
        "host=127.0.0.1 port=1 password=hunter2",
    ],
)
def test_an_unreachable_database_is_one_line_without_the_password(cli, tmp_path, url):
    (tmp_path / "suite.yml").write_text("table: t\nchecks: [row_count]")
    done = cli("check", tmp_path / "suite.yml", "--url", url)
    assert (done.exit_code in (2, 3), done.output.count("\n"), "hunter2" in done.output) == (True, 1, False)


def test_a_duckdb_file_that_is_missing_foreign_or_locked_is_left_alone(tmp_path):
    missing, foreign, locked = (tmp_path / name for name in ("missing.duckdb", "foreign.duckdb", "locked.duckdb"))
    foreign.write_text("not a database")
    hold = f"import duckdb; held = duckdb.connect({str(locked)!r}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        for path, cause in ((missing, "no DuckDB file"), (foreign, "not a valid DuckDB"), (locked, "lock")):
            with pytest.raises(insitu.DatabaseError, match=cause):
                insitu.validate(SUITE, f"duckdb:///{path}")
        holder.communicate(b"\n")
    assert (missing.exists(), foreign.read_text()) == (False, "not a database")


def test_output_that_cannot_be_written_leaves_no_half_file(db, tmp_path):
    db.column("integer", [1])
    run, folder = db.validate(SUITE), tmp_path / "out"
    with pytest.raises(insitu.InsituError, match="cannot write"):
        run.to_html(folder / "report.html")
    with pytest.raises(insitu.InsituError, match="No space left"):
        run.to_html("/dev/full")
    assert not folder.exists()


def test_counts_and_samples_agree_while_writers_change_the_table(db):
    db.column("integer", [])
    done = threading.Event()

    def write():
        with db.connect() as connection:
            for n in range(1_000_000):
                connection.execute(f"INSERT INTO t VALUES ({n}, -1)")
                if done.is_set():
                    return

    with in_background(write):
        try:
            eventually(lambda: db.sql("SELECT count(*) > 1 FROM t")[0][0])
            runs = [db.validate(x.at_least(0), x.unique(), result_format="COMPLETE") for _ in range(5)]
        finally:
            done.set()
    assert len({run.row_count for run in runs}) > 1
    for run in runs:
        assert {run.row_count} == {r.unexpected_count for r in run} == {len(r.sample.rows) for r in run}


@only_postgres
def test_a_table_reloaded_as_the_run_begins_is_not_seen_empty(db):
    db.column("integer", [-1])
    with db.connect(autocommit=False) as loader:
        loader.execute("TRUNCATE t; INSERT INTO t VALUES (1, -2), (2, -3)")
        with in_background(db.validate, SUITE) as running:
            eventually(lambda: db.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
            loader.commit()
    assert running.result().results[0].unexpected_count == 2


def test_dates_that_python_lacks_do_not_break_a_check(db):
    db.column("date", ["infinity", "2024-01-01", "20240-01-01"])
    run = db.validate(x.between("2000-01-01", "2030-01-01"), x.max(max="2030-01-01"), result_format="COMPLETE")
    assert ([row[0] for row in run.results[0].sample.rows], run.results[1].status, len(run.rows("x.between"))) == (
        [0, 2],
        "failed",
        2,
    )


def test_runs_in_threads_do_not_disturb_each_other(db):
    db.column("integer", range(20))
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda n: db.result(x.at_least(n), result_format="COMPLETE"), range(20))
    assert [(result.unexpected_count, len(result.sample.rows)) for result in results] == [(n, n) for n in range(20)]


def test_a_thousand_runs_leak_nothing(db):
    db.column("integer", [-1])

    def held_after(runs):
        for _ in range(runs):
            db.validate(SUITE, timeout=60)
        gc.collect()
        return len(list(Path("/dev/fd").iterdir())), threading.active_count(), len(gc.get_objects())

    files, threads, objects = held_after(20)
    files_after, threads_after, objects_after = held_after(1000 if db.examples >= 60 else 100)
    assert (files_after <= files, threads_after <= threads, objects_after - objects < 500) == (True, True, True)


def test_a_full_standard_output_ends_with_one_line(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run([sys.executable, "-m", "insitu", "demo"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ended.returncode, ended.stderr) == (3, "insitu: cannot use the output: No space left on device\n")


def test_runs_in_threads_take_turns_on_one_connection():
    with duckdb.connect() as connection, ThreadPoolExecutor(4) as pool:
        connection.execute("SET TimeZone = 'Asia/Tokyo'; CREATE TABLE t AS FROM range(100) AS r(x)")
        suites = [insitu.Suite("s", [col("x").less_than(n)], table="t") for n in range(40)]
        runs = list(pool.map(lambda suite: insitu.validate(suite, connection), suites))
        assert [run.results[0].unexpected_count for run in runs] == [100 - n for n in range(40)]
        chunks = runs[0].rows("x.less_than", chunk_size=9)
        first = next(chunks)
        with pytest.raises(insitu.DatabaseError, match="another thread"):
            pool.submit(insitu.validate, suites[0], connection, timeout=0.1).result()
        assert len(first) + sum(map(len, pool.submit(list, chunks).result())) == 100
        assert connection.execute("SELECT current_setting('TimeZone')").fetchall() == [("Asia/Tokyo",)]


@pytest.mark.parametrize(
    "arguments",
    [
        "check SUITE URL",
        "check SUITE --table URL",
        "check SUITE --url duckdb:// --table URL",
        "check SUITE --url duckdb:// --html URL/x",
        "plan SUITE URL",
        "draft URL",
        "draft --table URL",
        "publish SUITE --url duckdb:// --to URL",
        "URL",
        "check SUITE password=hunter2",
        "check SUITE --table me:hunter2@127.0.0.1/db",
    ],
)
def test_a_url_in_the_wrong_place_shows_no_password(cli, tmp_path, arguments):
    (suite := tmp_path / "s.yml").write_text("table: select 1 as x\ncolumns: {x: [not_null]}")
    words = arguments.replace("URL", "postgresql://me:hunter2@127.0.0.1:1/db").split()
    ended = cli(*(suite if word == "SUITE" else word for word in words))
    assert (ended.exit_code in (2, 3), "hunter2" in ended.output) == (True, False)
