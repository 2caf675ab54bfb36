"""nycflights13 on two executors, each a JVM of its own, against DuckDB. The driver is this file, run as a script."""

import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import flights
import pytest
from engines.spark import SETTINGS

import insitu
from insitu import col

SUITE = insitu.Suite(
    "flights",
    [
        col("dep_time").not_null(),
        col("dep_delay").between(-30, 300),
        col("origin").in_(["EWR", "JFK"]),
        col("tailnum").matches(r"^N\d+[A-Z]*$"),
        col("tailnum").length(6, 6),
        col("time_hour").less_than("2014-01-01"),
        col("tailnum").references("planes.tailnum"),
        insitu.unique(["year", "month", "day", "carrier", "flight"]),
        insitu.expect("same_day", "day(time_hour) = day"),
        col("distance").mean(1000, 1100),
        col("dep_delay").median(-5, 0),
    ],
    table="flights",
)


def answers(target):
    return [[result.name, result.status, result.metrics] for result in insitu.validate(SUITE, target)]


def on_a_cluster():
    from pyspark.sql import SparkSession

    own = {"spark.executor.memory": "512m", "spark.sql.shuffle.partitions": "4"}
    own["spark.executor.extraJavaOptions"] = SETTINGS["spark.driver.extraJavaOptions"]
    own["spark.scheduler.minRegisteredResourcesRatio"] = "1"
    own["spark.cores.max"] = "2"
    with SparkSession.builder.master("local-cluster[2,1,512]").config(map=SETTINGS | own).getOrCreate() as session:
        for table in flights.COLUMNS:
            session.read.parquet(str(Path(table).resolve())).createTempView(table)
        found = answers(session)
        executors = session.sparkContext._jsc.sc().statusStore().executorList(True)
        busy = sum(executors.apply(n).completedTasks() > 0 for n in range(executors.size()))
    return {"answers": found, "busy executors": busy}


@pytest.mark.only_on("spark", reason="it is about Spark itself")
def test_two_executors_give_duckdbs_answers(db, tmp_path):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as duck:
        for table, columns in flights.COLUMNS.items():
            duck.execute(f"CREATE TABLE {table} ({columns})").register("loaded", flights.frame(table))
            duck.execute(f"INSERT INTO {table} SELECT * FROM loaded")
            duck.execute(f"COPY {table} TO '{tmp_path / table}' (FORMAT parquet, ROW_GROUPS_PER_FILE 1)")
        wanted = answers(duck)
    assert [status for _, status, _ in wanted] == ["failed"] * 9 + ["passed"] * 2
    paths = os.pathsep.join(os.path.abspath(path) for path in sys.path)  # noqa: PTH100
    environment = os.environ | {"PYTHONPATH": paths, "SPARK_SCALA_VERSION": "2.13"}
    done = subprocess.run([sys.executable, __file__], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert json.loads(done.stdout.splitlines()[-1]) == {"answers": wanted, "busy executors": 2}


if __name__ == "__main__":
    print(json.dumps(on_a_cluster()))
