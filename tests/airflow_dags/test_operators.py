"""The operators under real Airflow, in a process of its own. One process runs many DAGs, since starting it is slow."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import duckdb
import pytest

HERE = Path(__file__).parent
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
    subprocess.run([sys.executable, "-m", "airflow", "db", "migrate"], env=environment, check=True, capture_output=True)
    return environment


@pytest.fixture
def airflow(home, db, tmp_path):
    def run(*dags, **more):
        connections = {
            "AIRFLOW_CONN_WAREHOUSE": db.target.replace("postgresql:", "postgres:"),
            "AIRFLOW_CONN_WITH_OPTIONS": db.target.replace("postgresql:", "postgres:") + "?sslmode=disable",
            "AIRFLOW_CONN_UNREACHABLE": "postgres://me:hunter2@127.0.0.1:1/db",
            "AIRFLOW_CONN_FILE": json.dumps({"conn_type": "duckdb", "host": str(tmp_path / "file.duckdb")}),
        }
        command = [sys.executable, "-P", HERE / "run_dags.py", *dags]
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
    db.table("landing.orders", columns, rows)
    db.table("raw.orders", columns)

    outcomes = airflow(*(f"orders:2025-01-0{day}" for day in bad_rows))
    good, blemished, bad = (outcomes[f"orders:2025-01-0{day}"] for day in bad_rows)
    assert "insitu" in outcomes["providers"]
    assert states(good) == {"check": "success", "publish": "success", "tell_the_team": "skipped"}
    assert states(blemished) == {"check": "success", "publish": "success", "tell_the_team": "success"}
    assert states(bad) == {"check": "failed", "publish": "upstream_failed", "tell_the_team": "upstream_failed"}
    assert ([day["asset_events"] for day in (good, blemished, bad)], bad["check"]["tries"]) == ([1, 1, 0], 1)

    assert db.sql("SELECT count(*), min(amount) FROM clean.orders") == [(19, 5)]
    assert db.sql("SELECT order_id FROM rejects.orders") == [(20,)]
    assert blemished["publish"]["xcom"]["publication"]["quarantined"] == 1
    worst = bad["check"]["xcom"]["checks"][0]
    assert worst["metrics"]["unexpected_count"] == len(db.paste(worst["unexpected_index_query"])) == 5
    assert "-777" not in json.dumps(outcomes)


def test_what_retries_what_does_not_and_what_a_kill_cancels(db, airflow, tmp_path):
    db.column("integer", [-1, 424242])
    with duckdb.connect(tmp_path / "file.duckdb") as file:
        file.execute("CREATE TABLE t AS SELECT 0 AS id, 0 AS x")
    wanted = {
        "tolerant": ("success", 1),
        "hostile": ("success", 1),
        "mistyped": ("failed", 1),
        "unreachable": ("failed", 2),
        "with_options": ("success", 1),
        "unwritable": ("failed", 1),
        "on_file": ("success", 1),
        "retried": ("success", 2),
        "killed": ("failed", 1),
    }
    outcomes = airflow(*wanted)
    tasks = {name: outcomes[name]["it"] for name in wanted}
    assert {name: (task["state"], task["tries"]) for name, task in tasks.items()} == wanted
    assert (tasks["tolerant"]["xcom"]["severity"], tasks["hostile"]["xcom"]["row_count"]) == ("error", 2)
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
