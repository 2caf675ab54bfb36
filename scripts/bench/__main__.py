"""Times insitu beside Soda, Great Expectations and Pointblank: `python scripts/bench`. See docs/performance.md."""

import argparse
import compileall
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import figures
from environments import version
from generator import ROWS, generate
from server import Server
from tables import locate
from timing import Comparison, compare
from workloads import WORKLOADS, Workload

ROOT = Path(__file__).resolve().parents[2]
ENGINES = ["Postgres", "DuckDB"]
PACKAGES = {"soda": "soda-core", "gx": "great-expectations", "pointblank": "pointblank"}


def arguments() -> tuple[argparse.Namespace, dict[str, Workload]]:
    parser = argparse.ArgumentParser(prog="python scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=f"by default all: {', '.join(WORKLOADS)}")
    parser.add_argument("--seed", type=int, help="time the workloads 1 to 24 that this seed generates instead")
    parser.add_argument("--most-rows", type=int, default=max(ROWS), help="in a generated table, for a quick look")
    parser.add_argument("--engine", type=str.lower, choices=[name.lower() for name in ENGINES], help="by default both")
    parser.add_argument("--folder", type=Path, default=ROOT / ".bench", help="for tables and peers, which are reused")
    parser.add_argument(
        "--runs", type=int, default=3, help="of each quick tool near the lead; 0 only builds the tables"
    )
    parser.add_argument("--write", action="store_true", help="rewrite these figures in docs/performance.md")
    given = parser.parse_args()
    workloads = WORKLOADS if given.seed is None else generate(given.seed, given.most_rows)
    if unknown := set(given.names) - set(workloads):
        parser.error(f"there is no workload {', '.join(sorted(unknown))}")
    if given.write and (given.names or given.engine or given.most_rows < max(ROWS) or given.runs < 1):
        parser.error("--write needs every workload and engine, at full size")
    return given, {name: workloads[name] for name in given.names or workloads}


def on_each_engine(
    folder: Path, name: str, workload: Workload, engines: list[str], server: Server | None, runs: int
) -> Iterator[Comparison]:
    for engine in engines:
        if engine in workload.engines:
            url, server_cpu = (server.url, server.cpu_seconds) if engine == "Postgres" else ("", lambda: 0)
            with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at its parent's
                location = apart.submit(locate, folder, workload, url).result()
            if runs:
                yield compare(folder, name, workload, engine, location, server_cpu, runs)


def main() -> None:
    given, workloads = arguments()
    was_busy = os.getloadavg()[0] > os.cpu_count()
    folder = given.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    engines = [name for name in ENGINES if given.engine in (None, name.lower())]
    compileall.compile_dir(ROOT / "src", quiet=1)  # as the peers are, and any installed package
    lines, comparisons = [], []

    def show(line: str) -> None:
        lines.append(line)
        print(line, flush=True)

    show(figures.header(engines))
    with Server(folder) if "Postgres" in engines else nullcontext() as server:
        for name, workload in workloads.items():
            if timed := list(on_each_engine(folder, name, workload, engines, server, given.runs)):
                comparisons += timed
                show(figures.row(timed, engines))
    if not comparisons:
        return
    show("")
    if given.seed is not None:
        show("".join(f"{figures.summary(comparisons, engine)}\n" for engine in engines))
    versions = [f"Postgres {server.version}"] if server else []
    versions.append(f"DuckDB {version(folder, 'insitu', 'duckdb')}")
    peers = [tool for tool in PACKAGES if any(tool in each.timings for each in comparisons)]
    versions += [f"{figures.TOOLS[tool]} {version(folder, tool, PACKAGES[tool])}" for tool in peers]
    show(figures.machine(versions) + (f" The seed is {given.seed}." if given.seed is not None else ""))
    if was_busy:
        show("**The machine was busy with other work, so these times are inflated and the leads are rough.**")
    if given.write:
        figures.write("fixed" if given.seed is None else "generated", "\n".join(lines))
        if given.seed is not None:
            figures.write_chart(comparisons)


if __name__ == "__main__":
    main()
