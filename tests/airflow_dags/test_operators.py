"""The operators under real Airflow, in a process of its own. One process runs many DAGs, since starting it is slow."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pytest
from sqlalchemy import make_url

HERE = Path(__file__).parent
PYTHON = os.environ.get("INSITU_TEST_AIRFLOW_PYTHON", sys.executable)  # to try another release of Airflow
pytestmark = [
    pytest.mark.only_on("postgres", reason="the DAGs use a Postgres connection"),
    pytest.mark.xdist_group("airflow"),
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("airflow")
    shutil.copytree(HERE.parents[1] / "examples/airflow", folder / "dags")
    shutil.copy(HERE / "dags.py", folder / "dags")
    environment = {
        **os.environ,
        "AIRFLOW_HOME": str(folder),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "PYTHONPATH": os.pathsep.join([str(folder / "dags"), os.environ.get("PYTHONPATH", "")]).rstrip(os.pathsep),
    }
    subprocess.run([PYTHON, "-m", "airflow", "db", "migrate"], env=environment, check=True, capture_output=True)
    if sys.executable != PYTHON:  # Airflow 3.1 can test only a DAG that it has stored
        command = [PYTHON, "-m", "airflow", "dags", "reserialize"]
        subprocess.run(command, env=environment, check=True, capture_output=True)
    return environment


@pytest.fixture
def airflow(home, db, tmp_path):
    def with_extras(**extras):
        url = make_url(db.target)
        login = {"login": url.username, "password": url.password, "host": url.host, "port": url.port}
        return json.dumps({"conn_type": "postgres", **login, "schema": url.database, "extra": extras})

    def run(*dags, **more):
        connections = {
            "AIRFLOW_CONN_WAREHOUSE": db.target.replace("postgresql:", "postgres:"),
            "AIRFLOW_CONN_WITH_OPTIONS": with_extras(options="-c search_path=other", cursor="dictcursor"),
            "AIRFLOW_CONN_NEEDS_TLS": with_extras(sslmode="verify-full"),
            "AIRFLOW_CONN_NEEDS_TLS_IN_QUERY": with_extras(sqlalchemy_query={"sslmode": "require"}),
            "AIRFLOW_CONN_UNREACHABLE": "postgres://me:hunter2@127.0.0.1:1/db",
            "AIRFLOW_CONN_FILE": json.dumps({"conn_type": "duckdb", "host": str(tmp_path / "file.duckdb")}),
        }
        command = [PYTHON, "-P", HERE / "run_dags.py", *dags]
        done = subprocess.run(
            command, cwd=tmp_path, env=home | connections | more, capture_output=True, text=True, timeout=500
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        assert "hunter2" not in done.stdout + done.stderr + (tmp_path / "outcomes.json").read_text()
        return json.loads((tmp_path / "outcomes.json").read_text())

    return run


def states(outcome):
    return {name: task["state"] for name, task in outcome.items() if name in ("check", "publish", "tell_the_team")}


def test_the_example_dag_on_good_blemished_and_bad_days(db, airflow):
    db.sql("CREATE SCHEMA landing; CREATE SCHEMA raw; CREATE SCHEMA clean; CREATE SCHEMA rejects")
    columns, bad_rows = "order_id integer, amount integer, ordered_on date", {1: 0, 2: 1, 3: 5}
    rows = [
        (day * 10 + n, -777 if n < bad else 5, f"2025-01-0{day}") for day, bad in bad_rows.items() for n in range(10)
    ]
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    db.table("landing.orders", columns, [*rows, (98, 5, yesterday), (99, 5, yesterday + timedelta(days=1))])
    db.table("raw.orders", columns)

    runs = [*(f"orders:2025-01-0{day + 1}" for day in bad_rows), "orders:undated"]  # as when an asset triggers it
    outcomes = airflow(*runs)
    good, blemished, bad, undated = map(outcomes.get, runs)
    assert states(undated) == states(good)
    assert "insitu" in outcomes["providers"]
    assert states(good) == {"check": "success", "publish": "success", "tell_the_team": "skipped"}
    assert states(blemished) == {"check": "success", "publish": "success", "tell_the_team": "success"}
    assert states(bad) == {"check": "failed", "publish": "upstream_failed", "tell_the_team": "upstream_failed"}
    assert ([day["asset_events"] for day in (good, blemished, bad)], bad["check"]["tries"]) == ([1, 1, 0], 1)

    assert db.sql("SELECT count(*), min(amount) FROM clean.orders") == [(20, 5)]
    assert db.sql("SELECT order_id FROM rejects.orders") == [(20,)]
    assert blemished["publish"]["xcom"]["publication"]["quarantined"] == 1
    worst = bad["check"]["xcom"]["checks"][0]
    assert worst["metrics"]["unexpected_count"] == len(db.paste(worst["unexpected_index_query"])) == 5
    assert "-777" not in json.dumps(outcomes)


def test_what_retries_what_does_not_and_what_a_kill_cancels(db, airflow, tmp_path):
    db.column("integer", [-1, 424242])
    db.sql("CREATE SCHEMA other; CREATE TABLE other.t AS SELECT 0 AS id, 0 AS x")
    with duckdb.connect(tmp_path / "file.duckdb") as file:
        file.execute("CREATE TABLE t AS SELECT 0 AS id, 0 AS x")
    wanted = {
        "tolerant": ("success", 1),
        "hostile": ("success", 1),
        "mistyped": ("failed", 1),
        "unreachable": ("failed", 2),
        "with_options": ("success", 1),
        "needs_tls": ("failed", 1),
        "needs_tls_in_query": ("failed", 1),
        "made_again": ("success", 1),
        "unheard": ("success", 1),
        "mapped": ("success", 1),
        "unwritable": ("failed", 1),
        "on_file": ("success", 1),
        "retried": ("success", 2),
        "killed": ("failed", 1),
    }
    outcomes = airflow("made_again", *wanted)
    tasks = {name: outcomes[name]["it"] for name in wanted}
    assert {name: (task["state"], task["tries"]) for name, task in tasks.items()} == wanted
    assert (tasks["tolerant"]["xcom"]["severity"], tasks["hostile"]["xcom"]["row_count"]) == ("error", 2)
    assert tasks["with_options"]["xcom"]["table"] == "other.t"
    assert all("SSL" in tasks[name]["xcom"]["problems"][0] for name in ("needs_tls", "needs_tls_in_query"))
    if sys.executable == PYTHON:  # in Airflow 3.1, a test run starts at its logical date, so both would have one id
        assert tasks["made_again"]["xcom"]["publication"]["repeated"] is False
        assert db.sql("SELECT count(*) FROM _insitu_ledger WHERE target = 'public.replaced'") == [(2,)]
    assert "UNSET_HOOK is not set" in tasks["unheard"]["xcom"]["problems"][0]
    assert "424242" not in json.dumps(outcomes)
    assert "x.at_least" in (tmp_path / "reports/tolerant.html").read_text()
    assert db.sql("SELECT count(*) FROM appended") == [(2,)]
    assert tasks["killed"]["xcom"]["problems"] == ["the run was cancelled"]
    assert db.sql("SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND query ~ '^SELECT COUNT.*900000'") == []


@pytest.mark.only_on("snowflake", reason="it is about Snowflake itself")
@pytest.mark.skipif("INSITU_TEST_SNOWFLAKE_URL" in os.environ, reason="it logs in to the emulator")
def test_a_snowflake_connection(db, airflow):
    db.column("integer", [-1, 5])
    login = tomllib.loads(os.environ["SNOWFLAKE_CONNECTIONS"])["emulator"]
    extra = {name: login[name] for name in ("account", "host", "port", "database", "session_parameters")}
    connection = {"conn_type": "snowflake", "login": "me", "password": "hunter2", "schema": db.schema, "extra": extra}
    outcomes = airflow("snowflake_check", "snowflake_publish", AIRFLOW_CONN_SNOWFLAKE=json.dumps(connection))
    check, publish = (outcomes[f"snowflake_{name}"]["it"] for name in ("check", "publish"))
    assert (check["state"], check["tries"], check["xcom"]["counts"]) == ("failed", 1, {"error": 1, "warning": 1})
    assert (publish["state"], publish["tries"], publish["xcom"]["publication"]["repeated"]) == ("success", 2, True)
    assert (db.sql("SELECT x FROM clean"), db.sql("SELECT x FROM rejects")) == ([(5,)], [(-1,)])


@pytest.mark.skipif("INSITU_TEST_AIRFLOW2" not in os.environ, reason="it needs the `airflow` command of Airflow 2")
def test_the_example_for_airflow_2(db, tmp_path):
    db.sql("CREATE SCHEMA raw")
    rows = [(1, 5, "2025-01-01"), (2, -5, "2025-01-01")]
    db.table("raw.orders", "order_id integer, amount integer, ordered_on date", rows)
    shutil.copytree(HERE.parents[1] / "examples/airflow2", tmp_path / "dags")
    shutil.copy(HERE.parents[1] / "examples/airflow/orders.yml", tmp_path / "dags")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"AIRFLOW_HOME": str(tmp_path), "AIRFLOW__CORE__LOAD_EXAMPLES": "false"}
    environment |= {"INSITU_URL": db.target, "INSITU_PACKAGE": str(HERE.parents[1])}
    for command in ("db migrate", "dags test orders 2025-01-01"):
        command = [os.environ["INSITU_TEST_AIRFLOW2"], *command.split()]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    assert [db.sql(f"SELECT order_id FROM {schema}.orders") for schema in ("clean", "rejects")] == [[(1,)], [(2,)]]


def test_parsing_a_dag_imports_no_driver(home):
    heavy = ["ibis", "pandas", "duckdb", "psycopg", "psycopg2", "snowflake.connector", "pyspark"]
    program = f"""
import sys
from airflow.sdk import BaseOperator
before = set(sys.modules)
from insitu.airflow.operators import InsituCheckOperator
InsituCheckOperator(task_id="it", suite="suite.yml")
print(sorted((set(sys.modules) - before) & set({heavy})))"""
    done = subprocess.run([sys.executable, "-c", program], env=home, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "[]"
