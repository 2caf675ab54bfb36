"""One timed run, in a process of its own: `python worker.py TOOL`, with a pickled workload and location as its input.

A tool is a module in tools/. Its `prepare` translates the checks and finishes importing, off the
clock. The function that it returns is timed, and gives each check's failing rows, or whether it passed.
"""

import json
import pickle
import resource
import sys
from importlib import import_module
from time import perf_counter, process_time

if __name__ == "__main__":
    workload, location = pickle.load(sys.stdin.buffer)
    validate = import_module(f"tools.{sys.argv[1]}").prepare(workload, location)
    started, cpu_before = perf_counter(), 0 if workload.whole_process else process_time()
    answers = validate()
    seconds, cpu = perf_counter() - started, process_time() - cpu_before
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"seconds": seconds, "cpu": cpu, "megabytes": megabytes, "answers": answers}, default=int))
