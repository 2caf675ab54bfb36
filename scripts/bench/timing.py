"""Times insitu and its peers on one workload, in alternating runs, and holds them to the same answers."""

import json
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from time import perf_counter

from environments import environment
from workloads import WORKLOADS

SETTINGS = {
    "GX_ANALYTICS_ENABLED": "false",
    "SODA_CORE_TELEMETRY_ENABLED": "false",
    "SCARF_ANALYTICS": "false",
    "DO_NOT_TRACK": "1",
    "PGOPTIONS": "-c client_connection_check_interval=200",  # a stopped peer's query ends with it
}
STARTUP_SECONDS = 10  # allowed for a peer's imports, on top of the time limit
SLOW_SECONDS = 20  # a run this long varies too little to be worth repeating


@dataclass
class Timing:
    runs: list[float] = field(default_factory=list)
    megabytes: float = 0
    stopped: bool = False  # then its one run is a lower bound

    @property
    def seconds(self) -> float:
        return median(self.runs)


@dataclass
class Comparison:
    workload: str
    engine: str
    timings: dict[str, Timing]

    @property
    def fastest_peer(self) -> float:
        return min(each.seconds for tool, each in self.timings.items() if tool != "insitu" and each.runs)

    @property
    def ratio(self) -> float:
        return self.fastest_peer / self.timings["insitu"].seconds


def compare(folder: Path, name: str, engine: str, url: str, runs: int) -> Comparison:
    peers = [peer for peer in WORKLOADS[name].peers if (peer, engine) != ("gx", "DuckDB")]  # it cannot connect
    comparison = Comparison(name, engine, {tool: Timing() for tool in ["insitu", *peers]})
    expected = run_once(folder, "insitu", name, url)["answers"]  # untimed, to warm the caches for everyone
    for _ in range(runs):
        for tool, timing in comparison.timings.items():
            if tool != "insitu" and timing.runs and timing.seconds > min(SLOW_SECONDS, 1.25 * comparison.fastest_peer):
                continue
            limit = 2 * comparison.fastest_peer if tool in peers[1:] and not timing.runs else None
            try:
                report = run_once(folder, tool, name, url, limit)
            except subprocess.TimeoutExpired:
                timing.runs, timing.stopped = [limit], True
                continue
            timing.runs.append(report["seconds"])
            timing.megabytes = max(timing.megabytes, report["megabytes"])
            for check, ours, theirs in zip(WORKLOADS[name].checks, expected, report["answers"], strict=True):
                if not agree(ours, theirs):
                    raise SystemExit(f"{name} on {engine}: insitu gives {ours} and {tool} {theirs} for {check}")
    return comparison


def run_once(folder: Path, tool: str, name: str, url: str, limit: float | None = None) -> dict:
    command = [environment(folder, tool), Path(__file__).with_name("worker.py"), tool, name, url]
    timeout = limit and limit + STARTUP_SECONDS
    started = perf_counter()
    process = subprocess.run(command, env=os.environ | SETTINGS, capture_output=True, text=True, timeout=timeout)
    elapsed = perf_counter() - started
    if process.returncode:
        raise SystemExit(f"{tool} failed on {name}:\n{process.stderr[-2000:]}")
    report = json.loads(process.stdout.splitlines()[-1])
    return report | {"seconds": elapsed} if WORKLOADS[name].whole_process else report


def agree(ours: int | bool, theirs: int | bool) -> bool:
    """Counts of failing rows must be equal. Where either tool gives only a verdict, the verdicts must be."""
    if isinstance(ours, bool) or isinstance(theirs, bool):
        return passed(ours) == passed(theirs)
    return ours == theirs


def passed(answer: int | bool) -> bool:
    return answer if isinstance(answer, bool) else answer == 0
