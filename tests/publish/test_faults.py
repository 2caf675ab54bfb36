"""When things go wrong around a publication, the command ends with what became of the rows."""

import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pytest

pytestmark = pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")

ASLEEP = "FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
# Says when it starts to wait for a file.
PROGRAM = """
from insitu.cli import main
from insitu.dialects.retry import LockedError
init = LockedError.__init__
LockedError.__init__ = lambda *args: print(flush=True) or init(*args)
main()"""


@pytest.fixture
def publishing(db, tmp_path):
    db.column("integer", [1, -1])
    db.table("clean", "id integer, x integer", [(0, 7)])
    db.release()
    (tmp_path / "suite.yml").write_text("table: t\nchecks: [{expect: x >= 0, on_fail: drop}]")

    @contextmanager
    def started(*args, stdout=subprocess.PIPE):
        command = [sys.executable, "-c", PROGRAM, "publish", "suite.yml", "--url", db.target, "--to", "clean", *args]
        with subprocess.Popen(command, cwd=tmp_path, stdout=stdout, stderr=subprocess.PIPE, text=True) as child:
            try:
                yield child
            finally:
                child.kill()

    return started


def ending(child):
    """Well before any lock would be given up on."""
    said = child.communicate(timeout=25)[1]
    assert "Traceback" not in said
    return child.returncode, said


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
@pytest.mark.parametrize("committing", [False, True])
@pytest.mark.parametrize("fault", ["signal", "lost connection"])
def test_a_fault_while_writing(db, publishing, values, fault, committing):
    db.sql(f"""CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(60); RETURN NEW; END';
        CREATE CONSTRAINT TRIGGER slow AFTER INSERT ON clean {"DEFERRABLE" * committing}
        FOR EACH ROW EXECUTE FUNCTION slow()""")
    with publishing("--run-id", "one") as child:
        while child.poll() is None and not db.sql(f"SELECT 1 {ASLEEP}"):
            time.sleep(0.05)
        child.terminate() if fault == "signal" else db.sql(f"SELECT pg_terminate_backend(pid) {ASLEEP}")
        code, said = ending(child)
    assert code == (128 + signal.SIGTERM if fault == "signal" else 3)
    assert ("retry with the run id 'one'" in said) == committing
    assert (db.sql(f"SELECT 1 {ASLEEP}"), values("clean")) == ([], [7])


def test_the_wait_for_a_file_ends_with_a_signal_or_the_timeout(db, publishing):
    with duckdb.connect(db.target.removeprefix("duckdb:///")):
        with publishing() as child:
            child.stdout.readline()
            child.terminate()
            assert ending(child)[0] == 128 + signal.SIGTERM
        with publishing("--timeout", "0.2") as child:
            code, said = ending(child)
    assert (code, "lock" in said) == (3, True)


def test_a_signal_while_history_waits_says_that_the_rows_are_there(publishing, values, tmp_path):
    with closing(sqlite3.connect(tmp_path / "history.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with publishing("--history", "history.db") as child:
            child.stdout.readline()
            child.terminate()
            code, said = ending(child)
    assert (code, "1 row published to main.clean" in said, values("clean")) == (128 + signal.SIGTERM, True, [1])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_output_that_cannot_be_written_is_not_taken_for_a_block(publishing):
    with Path("/dev/full").open("w") as full, publishing(stdout=full) as child:
        code, said = ending(child)
    assert (code, "cannot write the output" in said, "1 row published" in said) == (3, True, True)
