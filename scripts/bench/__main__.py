"""Times insitu beside Soda, Great Expectations and Pointblank: `python scripts/bench`. See docs/performance.md."""

import argparse
import compileall
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import figures
from environments import version
from timing import compare
from workloads import WORKLOADS

HERE = Path(__file__).resolve().parent
ENGINES = ["Postgres", "DuckDB"]
PACKAGES = {"soda": "soda-core", "gx": "great-expectations", "pointblank": "pointblank"}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python scripts/bench", description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"by default all: {', '.join(WORKLOADS)}")
    parser.add_argument("--engine", type=str.lower, choices=[name.lower() for name in ENGINES], help="by default both")
    parser.add_argument(
        "--folder", type=Path, default=HERE.parents[1] / ".bench", help="for tables and peers, which are reused"
    )
    parser.add_argument("--postgres", metavar="URL", help="a scratch database, in which missing tables are created")
    parser.add_argument("--runs", type=int, default=3, help="of insitu and of the peers that are near the lead")
    parser.add_argument("--write", action="store_true", help="rewrite the table and chart of docs/performance.md")
    given = parser.parse_args()
    if unknown := set(given.workloads) - set(WORKLOADS):
        parser.error(f"there is no workload {', '.join(sorted(unknown))}")
    if given.runs < 1:
        parser.error("--runs must be at least 1")
    if given.write and (given.workloads or given.engine):
        parser.error("--write needs every workload and engine")
    return given


def start_postgres(cleanup: ExitStack) -> str:
    sys.path.append(str(HERE.parents[1] / "tests"))
    from engines import Unavailable
    from engines.postgres import Cluster

    try:
        return cleanup.enter_context(Cluster(locale="C.UTF-8", shared_buffers="3GB", max_wal_size="8GB")).url
    except Unavailable:
        sys.exit("Postgres is not installed: install its server, give --postgres URL, or give --engine duckdb")


def main() -> None:
    given = arguments()
    if busy := os.getloadavg()[0] > os.cpu_count():
        print("This machine is busy, so the figures will be rough.", file=sys.stderr)
    folder = given.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    engines = [name for name in ENGINES if given.engine in (None, name.lower())]
    compileall.compile_dir(HERE.parents[1] / "src", quiet=1)  # as the peers are, and any installed package
    with ExitStack() as cleanup:
        postgres = (given.postgres or start_postgres(cleanup)) if "Postgres" in engines else ""
        urls = {"Postgres": postgres, "DuckDB": f"duckdb:///{folder}/tables.duckdb"}
        # In a process of its own, since a child's peak memory starts at its parent's.
        built = subprocess.run(
            [sys.executable, HERE / "tables.py", folder, postgres], stdout=subprocess.PIPE, text=True
        )
        if built.returncode:
            sys.exit("the tables could not be built")
        comparisons = []
        print(figures.HEADER)
        for name in given.workloads or WORKLOADS:
            for engine in engines:
                if engine in WORKLOADS[name].engines:
                    comparisons.append(compare(folder, name, engine, urls[engine], given.runs))
                    print(figures.row(comparisons[-1]), flush=True)
    if given.write:
        peers = [f"{figures.TOOLS[tool]} {version(folder, tool, package)}" for tool, package in PACKAGES.items()]
        figures.write(comparisons, built.stdout.splitlines()[-len(ENGINES) :] + peers, busy)


main()
