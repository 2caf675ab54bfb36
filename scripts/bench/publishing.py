"""Times `publish` beside a hand-written INSERT ... SELECT: `python scripts/bench/publishing.py URL [TABLE [RUNS]]`.

URL holds the tables that `python scripts/bench` builds. Both fill an empty table in a scratch schema, by turns.
"""

import resource
import sys
from statistics import median
from time import perf_counter
from uuid import uuid4

import duckdb
import psycopg
from tools import expectation
from workloads import ROWS

import insitu

TESTS = {
    "not_null": "{0} IS NULL",
    "between": "{0} NOT BETWEEN {low} AND {high}",
    "in": "{0} NOT IN {value}",
    "matches": "{0} !~ '{value}'",
    "length": "length({0}) NOT BETWEEN {low} AND {high}",
    "greater": "{0} <= {1}",
}


def sql(url: str, statement: str) -> list:
    is_duckdb = url.startswith("duckdb")
    with duckdb.connect(url.removeprefix("duckdb:///")) if is_duckdb else psycopg.connect(url) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def main(url: str, table: str = "lineitem", runs: str = "3") -> None:
    schema, suite = f"bench_{uuid4().hex}", {"name": "rows", "expectations": list(map(expectation, ROWS))}
    fails = " OR ".join(
        TESTS[c.kind].format(*c.columns, low=c.low, high=c.high, value=tuple(c.value) if c.kind == "in" else c.value)
        for c in ROWS
        if c.kind in TESTS
    )
    ways = {
        "by hand": lambda: sql(url, f"INSERT INTO {schema}.clean SELECT * FROM {table} WHERE ({fails}) IS NOT TRUE"),
        "publish": lambda: insitu.publish(
            suite, url, table=table, to=f"{schema}.clean", quarantine=f"{schema}.rejects", on_fail="drop"
        ),
    }
    seconds, written = {name: [] for name in ways}, set()
    for name in [*ways] * int(runs):
        sql(url, f"CREATE SCHEMA {schema}; CREATE TABLE {schema}.clean AS SELECT * FROM {table} LIMIT 0")
        try:
            started = perf_counter()
            ways[name]()
            seconds[name].append(perf_counter() - started)
            written.update(sql(url, f"SELECT count(*), sum(id) FROM {schema}.clean"))
        finally:
            sql(url, f"DROP SCHEMA {schema} CASCADE")
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"{name}: {seconds[name][-1]:.2f} s; peak memory so far {megabytes:.0f} MB", flush=True)
    if len(written) != 1:
        sys.exit(f"the two wrote different rows: {written}")
    print(f"publish takes {median(seconds['publish']) / median(seconds['by hand']):.2f} times as long")


main(*sys.argv[1:])
