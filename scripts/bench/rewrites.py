"""Times each of the planner's rewrites beside the plain SQL: `python scripts/bench/rewrites.py --seed 1`.

Each check of a generated workload is run alone, so that a saving is one rewrite's. Then the whole suite is run, which
also pays for the probes that led to no rewrite.
"""

import argparse
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from statistics import geometric_mean
from unittest import mock

from generator import ROWS, generate
from server import Server
from tables import locate
from tools import expectation
from workloads import Check, Location, Workload

import insitu
from insitu.plan import tuning

ROOT = Path(__file__).resolve().parents[2]
WHOLE_SUITE = "whole suite"
RUNS = 3


def validate(workload: Workload, checks: list[Check], location: Location) -> insitu.Run:
    suite = {"name": "benchmark", "expectations": list(map(expectation, checks))}
    return insitu.validate(suite, location.files or location.url, table=None if location.files else workload.table)


def share_of_plain_time(workload: Workload, checks: list[Check], location: Location) -> float:
    tuned_seconds, plain_seconds = [], []
    for _ in range(RUNS):
        tuned = validate(workload, checks, location)
        with mock.patch.object(tuning, "REWRITES", []):
            plain = validate(workload, checks, location)
        if [result.unexpected_count for result in tuned] != [result.unexpected_count for result in plain]:
            raise SystemExit(f"a rewrite changed an answer on {workload.table}")
        tuned_seconds.append(sum(statement.seconds for statement in tuned.statements))
        plain_seconds.append(sum(statement.seconds for statement in plain.statements))
    return min(tuned_seconds) / min(plain_seconds)


def rewrite_in(run: insitu.Run) -> str | None:
    """A rewritten statement's reason begins with the rewrite's name and a colon."""
    reasons = [reason for statement in run.statements for reason in statement.reason.split("; ")]
    names = [reason.partition(":")[0] for reason in reasons if ":" in reason]
    return next((name for name in names if name != "probe"), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--engine", choices=["postgres", "duckdb"], default="duckdb")
    parser.add_argument("--most-rows", type=int, default=max(ROWS), help="in a generated table")
    parser.add_argument("--folder", type=Path, default=ROOT / ".bench", help="for the tables, which are reused")
    given = parser.parse_args()
    folder, shares = given.folder.resolve(), defaultdict(list)
    folder.mkdir(parents=True, exist_ok=True)
    with Server(folder) if given.engine == "postgres" else nullcontext() as server:
        for workload in generate(given.seed, given.most_rows).values():
            location = locate(folder, workload, server.url if server else "")
            for check in (check for check in workload.checks if check.kind in ("unique", "in", "matches", "length")):
                if name := rewrite_in(validate(workload, [check], location)):
                    shares[name].append(share_of_plain_time(workload, [check], location))
            shares[WHOLE_SUITE].append(share_of_plain_time(workload, workload.checks, location))
    print("| Rewrite | Times used | Saves on average | At least |\n|---|--:|--:|--:|")
    for name, found in sorted(shares.items()):
        print(f"| {name} | {len(found)} | {1 - geometric_mean(found):.0%} | {1 - max(found):.0%} |")


if __name__ == "__main__":
    main()
