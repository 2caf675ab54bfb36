"""One timed run, in a process of its own: `python worker.py TOOL WORKLOAD URL`.

A tool is a module in tools/. Its `prepare` translates the checks and finishes importing, off the
clock. The function that it returns is timed, and gives each check's failing rows, or whether it passed.
"""

import json
import resource
import sys
from importlib import import_module
from time import perf_counter

from workloads import WORKLOADS

if __name__ == "__main__":
    name, workload, url = sys.argv[1:]
    tool = import_module(f"tools.{name}")
    validate = tool.prepare(WORKLOADS[workload], url)
    started = perf_counter()
    answers = validate()
    seconds = perf_counter() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"seconds": seconds, "megabytes": megabytes, "answers": answers}, default=int))
