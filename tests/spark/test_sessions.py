"""A run leaves the session as it was, does not depend on its settings, and can be cancelled."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

import insitu
from insitu import col

pytestmark = pytest.mark.only_on("spark", reason="it is about Spark itself")
x = col("x")
ENDLESS = "SELECT id AS x FROM range(10000000000000)"
AWKWARD = {
    "spark.sql.session.timeZone": "America/St_Johns",
    "spark.sql.timestampType": "TIMESTAMP_LTZ",
    "spark.sql.parser.quotedRegexColumnNames": "true",
    "spark.sql.parser.escapedStringLiterals": "true",
    "spark.sql.codegen.wholeStage": "true",
}


def validate(target, *checks, **options):
    return insitu.validate(insitu.Suite("test", checks, table="t"), target, **options)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def running_jobs(db):
    return list(db.session.sparkContext.statusTracker().getActiveJobsIds())


@pytest.mark.filterwarnings("ignore:The SQL config")
@pytest.mark.parametrize("ansi", ["true", "false"])
def test_settings_change_no_answer_and_are_left_alone(db, session, ansi):
    rows = [(2**63 - 1, "a\\b", "2024-01-01 01:00:00+00"), (1, "${system:user.dir}", "2024-01-01 23:00:00+00")]
    db.table("t", "x bigint, s text, at timestamptz", rows)
    for setting, value in {**AWKWARD, "spark.sql.ansi.enabled": ansi}.items():
        session.conf.set(setting, value)
    before = session.conf.getAll
    run = validate(
        session,
        x.sum(min=2**63, max=2**63),
        col("s").in_([text for _, text, _ in rows]),
        insitu.expect("day", "day(at) = 1"),
        insitu.expect("wraps", "x + 1 <> 0"),
    )
    assert [result.status for result in run] == ["passed", "passed", "passed", "errored"]
    assert run["wraps"].diagnostics == ("[ARITHMETIC_OVERFLOW] (value withheld)",)
    assert session.conf.getAll == before


def test_names_are_found_as_the_session_finds_them(db, session, tmp_path):
    db.sql('CREATE SCHEMA raw; CREATE TABLE raw.t ("a`b" integer); INSERT INTO raw.t VALUES (NULL)')
    session.catalog.setCurrentDatabase("raw")
    session.table("t").createTempView("own")
    session.table("t").write.parquet(path := str(tmp_path / "t.parquet"))
    for table in ("T", "`raw`.t", "spark_catalog.raw.t", f"parquet.`{path}`", "own"):
        (result,) = validate(session, col("a`b").not_null(), table=table)
        client = (lambda query: session.sql(query).collect()) if table == "own" else db.paste
        assert result.unexpected_count == len(client(result.unexpected_index_query)) == 1
    for table, message in {"tt": "did you mean 't'", "nowhere.t": "no table or view", "a.b.c": "no table"}.items():
        with pytest.raises(insitu.DatabaseError, match=message):
            validate(session, x.not_null(), table=table)


def test_row_checks_are_one_statement_and_only_one_is_a_snapshot(db):
    db.column("integer", [1, 1])
    one, two = db.validate(x.not_null(), x.at_least(0), x.mean(min=0)), db.validate(x.unique())
    assert [(len(run.statements), run.snapshot) for run in (one, two)] == [(1, True), (2, False)]


def test_jobs_run_in_the_runs_group_and_the_users_group_is_put_back(db):
    db.column("integer", [1])
    context = db.session.sparkContext
    context.setLocalProperty("spark.jobGroup.id", "mine")
    run = db.validate(x.not_null())
    assert context.getLocalProperty("spark.jobGroup.id") == "mine"
    context.setLocalProperty("spark.jobGroup.id", None)
    wait_until(lambda: len(context.statusTracker().getJobIdsForGroup(f"insitu {run.id}")))
    assert not len(context.statusTracker().getJobIdsForGroup("mine"))


def test_a_timeout_cancels_the_job(db, session):
    with pytest.raises(insitu.DatabaseError, match="timed out"):
        validate(session, x.sum(min=0), table=ENDLESS, timeout=2)
    wait_until(lambda: not running_jobs(db))
    assert session.range(3).count() == 3


def test_a_signal_cancels_the_job(db, session):
    def terminate():
        wait_until(lambda: running_jobs(db))
        os.kill(os.getpid(), signal.SIGUSR1)

    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)  # PySpark's own for SIGINT cancels every job
    (sender := threading.Thread(target=terminate)).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            validate(session, x.sum(min=0), table=ENDLESS)
    finally:
        sender.join()
        signal.signal(signal.SIGUSR1, before)
    wait_until(lambda: not running_jobs(db))
    assert session.range(3).count() == 3


def test_an_error_quotes_no_cell_unless_values_were_asked_for(db, session, monkeypatch):
    db.column("text", ["secret"])
    logged = []
    monkeypatch.setattr(logging.Logger, "callHandlers", lambda _, record: logged.append(record.getMessage()))
    checks = [insitu.expect("cast", "INT(x) > 0"), insitu.expect("raise", "raise_error(x) IS NULL")]
    run = validate(session, *checks)
    assert [result.status for result in run] == ["errored", "errored"]
    assert "secret" not in run.to_json() + str(logged)
    assert "secret" in validate(session, checks[0], result_format="BASIC").results[0].diagnostics[0]


def test_sql_cannot_call_java_or_a_script(db):
    db.column("integer", [1])
    run = db.validate(
        insitu.expect("java", "reflect('java.lang.Math', 'abs', x) = '1'"),
        insitu.expect("script", "EXISTS (SELECT TRANSFORM (x) USING 'true' AS y FROM t)"),
    )
    assert ["may only read" in result.diagnostics[0] for result in run] == [True, True]


def test_a_table_is_found_in_another_case_in_a_case_sensitive_session(db, session):
    db.column("integer", [None])
    session.conf.set("spark.sql.caseSensitive", "true")
    assert db.failing_ids(validate(session, col("X").not_null(), table="T", key="id").results[0]) == [0]


def test_a_url_may_name_a_user_or_join_a_session(db):
    from pyspark.sql.connect.session import SparkSession

    remote = SparkSession(url := f"{db.target}/;user_id=me@example.com")
    remote.range(2).toDF("x").createTempView("t")
    assert validate(f"{url};session_id={remote.session_id}", x.at_least(1)).results[0].unexpected_count == 1
    assert remote.table("t").count() == 2
    remote.stop()


def test_a_url_that_leads_nowhere_is_named_without_its_token(db):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"sc://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(insitu.DatabaseError, match=f"cannot connect to {address}: UNAVAILABLE") as refused:
            validate(f"{address}/;token=hunter2", x.not_null())
        with pytest.raises(insitu.SuiteError, match="not of the form sc://") as malformed:
            validate(f"{address}/;token:hunter2", x.not_null())
    assert "hunter2" not in f"{refused.value} {refused.value.run.to_json()} {malformed.value}"


def test_the_command_line_prints_nothing_of_pysparks(db, tmp_path):
    db.column("integer", [1])
    (suite := tmp_path / "suite.yml").write_text("table: t\ncolumns: {x: [not_null]}\n")
    done = subprocess.run([sys.executable, "-m", "insitu", "check", suite, "--url", db.target], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_an_old_spark_is_refused_by_name(db, monkeypatch):
    monkeypatch.setattr(type(db.session), "version", "3.5.6")
    for target in (db.session, db.session.range(1)):
        with pytest.raises(insitu.SuiteError, match=r"needs Spark 4\.0 or later, and this is Spark 3\.5\.6"):
            insitu.validate({"table": "t", "checks": [{"not_null": "id"}]}, target)
