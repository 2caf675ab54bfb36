"""Times insitu beside Great Expectations on Spark, over Parquet: `python scripts/bench/spark.py`. See docs/spark.md."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from environments import environment, version
from timing import SETTINGS, agree
from tools import expectation
from workloads import WORKLOADS

HERE = Path(__file__).resolve().parent
NAMES = ["rows", "full"]
SLOW_SECONDS = 20  # a run this long varies too little to be worth repeating
SPARK = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": "6g",
    "spark.sql.shuffle.partitions": "4",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


def with_insitu(frame, expectations):
    import insitu

    return insitu.validate({"name": "benchmark", "expectations": expectations}, frame, key="id").to_gx()["results"]


def with_gx(frame, expectations):
    import great_expectations

    context = great_expectations.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    source = context.data_sources.add_spark("benchmark", persist=False)  # caching the table first takes longer
    whole = source.add_dataframe_asset("lineitem").add_batch_definition_whole_dataframe("whole")
    numbered = [each | {"meta": {"position": n}} for n, each in enumerate(expectations)]
    suite = great_expectations.ExpectationSuite("benchmark", expectations=numbered)
    outcome = whole.get_batch({"dataframe": frame}).validate(suite, result_format="BOOLEAN_ONLY")
    if raised := [each.exception_info for each in outcome.results if "raised_exception" not in each.exception_info]:
        sys.exit(str(raised[0]))
    return sorted(outcome.results, key=lambda each: each.expectation_config.meta["position"])


def work(tool: str, parquet: str, runs: int) -> None:
    """In a process and a JVM of its own, which a run on a few rows warms up off the clock."""
    from pyspark.sql import SparkSession

    validate, report = {"insitu": with_insitu, "gx": with_gx}[tool], {}
    with SparkSession.builder.master("local[2]").config(map=SPARK).getOrCreate() as session:
        frame = session.read.parquet(parquet)
        validate(frame.where("id <= 20000"), [expectation(check) for check in WORKLOADS[NAMES[-1]].checks])
        for name in NAMES:
            times = []
            while len(times) < runs and sum(times) < SLOW_SECONDS:
                started = perf_counter()
                results = validate(frame, [expectation(check) for check in WORKLOADS[name].checks])
                times.append(perf_counter() - started)
            report[name] = times, [each["result"].get("unexpected_count", bool(each["success"])) for each in results]
    print(json.dumps(report))


def export(folder: Path) -> Path:
    import duckdb
    from tables import build

    build(folder, "")
    if not (parquet := folder / "lineitem_with_faults.parquet").exists():
        with duckdb.connect(folder / "tables.duckdb", read_only=True) as duck:
            duck.execute("SET enable_progress_bar = false").table("lineitem").write_parquet(str(parquet))
    return parquet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=HERE.parents[1] / ".bench", help="for the table and for GX")
    parser.add_argument("--runs", type=int, default=3, help=f"at most; they stop after {SLOW_SECONDS} s")
    given = parser.parse_args()
    folder = given.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    parquet, reports = export(folder), {}
    for tool, home in {"insitu": "insitu", "gx": "gx-spark"}.items():
        command = [environment(folder, home), __file__, "--work", tool, parquet, str(max(given.runs, 1))]
        settings = os.environ | SETTINGS | {"SPARK_LOCAL_IP": "127.0.0.1"}
        with tempfile.TemporaryDirectory() as scratch:
            process = subprocess.run(command, env=settings, cwd=scratch, capture_output=True, text=True)
        if process.returncode:
            sys.exit(f"{tool} failed:\n{process.stderr[-2000:]}")
        reports[tool] = json.loads(process.stdout.splitlines()[-1])
        print(tool, "on Spark", version(folder, home, "pyspark"), flush=True)
    print("| Workload | insitu | GX | Ratio |\n|---|--:|--:|--:|")
    for name in NAMES:
        (ours, our_answers), (theirs, their_answers) = (report[name] for report in reports.values())
        if not all(agree(*pair) for pair in zip(our_answers, their_answers, strict=True)):
            sys.exit(f"{name}: insitu gives {our_answers} and GX {their_answers}")
        print(f"| `{name}` | {median(ours):.1f} s | {median(theirs):.1f} s | {median(theirs) / median(ours):.1f} |")


if __name__ == "__main__":
    work(sys.argv[2], sys.argv[3], int(sys.argv[4])) if sys.argv[1:2] == ["--work"] else main()
