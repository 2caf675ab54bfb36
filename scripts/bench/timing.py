"""Times insitu and its peers on one workload, in alternating runs, and holds them to the same answers."""

import json
import os
import pickle
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from time import perf_counter

from environments import environment
from workloads import Location, Workload

SETTINGS = {
    "GX_ANALYTICS_ENABLED": "false",
    "SODA_CORE_TELEMETRY_ENABLED": "false",
    "SCARF_ANALYTICS": "false",
    "DO_NOT_TRACK": "1",
}
LEFT_OUT = {("gx", "DuckDB"), ("pointblank", "Postgres")}  # one cannot connect, and the other is far behind GX
SLOW_SECONDS = 1  # a run this long varies too little to be worth repeating
BEHIND = 1.2  # a peer that takes this many times as long as another is not run again


@dataclass
class Timing:
    runs: list[dict] = field(default_factory=list)

    def __getitem__(self, figure: str) -> float:
        """The median of "seconds", "cpu" or "megabytes"."""
        return median(run[figure] for run in self.runs)


@dataclass
class Comparison:
    name: str
    workload: Workload
    engine: str
    timings: dict[str, Timing]

    def best_peer(self, figure: str = "seconds") -> str:
        peers = [tool for tool, timing in self.timings.items() if tool != "insitu" and timing.runs]
        return min(peers, key=lambda peer: self.timings[peer][figure])

    def lead(self, figure: str = "seconds") -> float:
        return self.timings[self.best_peer(figure)][figure] / self.timings["insitu"][figure]

    def is_settled(self, tool: str) -> bool:
        timing = self.timings[tool]
        if not timing.runs:
            return False
        is_behind = tool != "insitu" and timing["seconds"] > BEHIND * self.timings[self.best_peer()]["seconds"]
        return is_behind or timing["seconds"] > SLOW_SECONDS


def compare(
    folder: Path,
    name: str,
    workload: Workload,
    engine: str,
    location: Location,
    server_cpu: Callable[[], float],
    runs: int,
) -> Comparison:
    peers = [peer for peer in workload.peers if (peer, engine) not in LEFT_OUT]
    comparison = Comparison(name, workload, engine, {tool: Timing() for tool in ["insitu", *peers]})
    expected = run_once(folder, "insitu", workload, location)["answers"]  # untimed, to warm the caches for everyone
    for _ in range(runs):
        for tool, timing in comparison.timings.items():
            if comparison.is_settled(tool):
                continue
            before = server_cpu()
            report = run_once(folder, tool, workload, location)
            report["cpu"] += server_cpu() - before
            timing.runs.append(report)
            for check, ours, theirs in zip(workload.checks, expected, report["answers"], strict=True):
                if not agree(ours, theirs):
                    raise SystemExit(f"{name} on {engine}: insitu gives {ours} and {tool} {theirs} for {check}")
    return comparison


def run_once(folder: Path, tool: str, workload: Workload, location: Location) -> dict:
    command = [environment(folder, tool), Path(__file__).with_name("worker.py"), tool]
    task = pickle.dumps((workload, location))
    started = perf_counter()
    process = subprocess.run(command, input=task, env=os.environ | SETTINGS, capture_output=True)
    elapsed = perf_counter() - started
    if process.returncode:
        raise SystemExit(f"{tool} failed on {workload.table}:\n{process.stderr.decode()[-2000:]}")
    report = json.loads(process.stdout.splitlines()[-1])
    return report | {"seconds": elapsed} if workload.whole_process else report


def agree(ours: int | bool, theirs: int | bool) -> bool:
    """Counts of failing rows must be equal. Where either tool gives only a verdict, the verdicts must be."""
    if isinstance(ours, bool) or isinstance(theirs, bool):
        return passed(ours) == passed(theirs)
    return ours == theirs


def passed(answer: int | bool) -> bool:
    return answer if isinstance(answer, bool) else answer == 0
