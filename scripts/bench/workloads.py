"""What is timed: suites of checks, in a form that every tool can translate, and the tables they run on."""

from dataclasses import dataclass
from typing import Any

WIDE_COLUMNS = 240


@dataclass(frozen=True)
class Check:
    kind: str
    columns: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    value: Any = None  # the set, the pattern, the parent's table and column, or which pairs GX ignores


@dataclass(frozen=True)
class Workload:
    title: str
    table: str
    checks: list[Check]
    query: str = ""  # makes the table, if it is not one of the fixed ones
    source: str = "table"  # or "view", "partitions" or "parquet"
    peers: tuple[str, ...] = ("soda", "gx")
    engines: tuple[str, ...] = ("Postgres", "DuckDB")
    failing_rows: bool = False
    whole_process: bool = False


@dataclass(frozen=True)
class Location:
    """Where an engine finds a workload's rows."""

    url: str
    files: str = ""  # Parquet, which the database also offers as a view


def not_null(names: str) -> list[Check]:
    return [Check("not_null", (name,)) for name in names.split()]


def between(column: str, low: float, high: float) -> Check:
    return Check("between", (column,), low, high)


def one_of(column: str, *values: str) -> Check:
    return Check("in", (column,), value=list(values))


def matches(column: str, pattern: str) -> Check:
    return Check("matches", (column,), value=pattern)


def unique(*columns: str) -> Check:
    return Check("unique", columns)


ROWS = [
    *not_null("l_orderkey l_partkey l_suppkey l_linenumber l_quantity l_extendedprice l_discount l_tax"),
    *not_null("l_returnflag l_linestatus l_shipdate l_commitdate l_receiptdate l_shipinstruct l_shipmode l_comment"),
    between("l_partkey", 1, 200_000),
    between("l_suppkey", 1, 10_000),
    between("l_linenumber", 1, 7),
    between("l_quantity", 1, 50),
    between("l_extendedprice", 0, 110_000),
    between("l_discount", 0, 0.1),
    between("l_tax", 0, 0.08),
    one_of("l_returnflag", "A", "N", "R"),
    one_of("l_linestatus", "F", "O"),
    one_of("l_shipmode", "AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"),
    matches("l_shipinstruct", "^[A-Z]+( [A-Z]+)*$"),
    matches("l_comment", "^[A-Za-z ,.;:!?-]+$"),
    Check("length", ("l_comment",), 10, 43),
    Check("length", ("l_shipmode",), 3, 7),
    Check("greater", ("l_receiptdate", "l_shipdate")),
    Check("greater", ("l_extendedprice", "l_tax")),
    Check("row_count", low=1000),
    Check("mean", ("l_quantity",), 24, 27),
    Check("max", ("l_extendedprice",), high=110_000),
    Check("sum", ("l_tax",), low=1),
]
FULL = [*ROWS, unique("id"), unique("l_orderkey", "l_linenumber")]
WIDE = [
    check
    for n in range(WIDE_COLUMNS)
    for check in [*not_null(f"c{n}"), one_of(f"c{n}", "a", "b", "c", "d") if n % 3 == 2 else between(f"c{n}", 0, 999)]
]
FLIGHTS = [
    *not_null("year month day dep_time arr_time carrier flight tailnum origin dest distance"),
    between("month", 1, 12),
    between("day", 1, 31),
    between("dep_delay", -60, 600),
    between("air_time", 20, 700),
    between("distance", 50, 5000),
    one_of("origin", "EWR", "JFK", "LGA"),
    matches("carrier", "^[A-Z0-9]{2}$"),
    matches("dest", "^[A-Z]{3}$"),
    matches("tailnum", "^N[0-9A-Z]+$"),
    Check("length", ("tailnum",), 5, 6),
    Check("greater", ("sched_dep_time", "hour")),
    Check("mean", ("dep_delay",), 0, 20),
    unique("id"),
    unique("year", "month", "day", "carrier", "flight"),
]
REFERENCES = [Check("references", ("l_orderkey",), value=("orders", "o_orderkey"))]

WORKLOADS = {
    "full": Workload("38 checks, 6 million rows", "lineitem", FULL),
    "rows": Workload("the same without its two keys", "lineitem", ROWS),
    "parquet": Workload(
        "full, on 8 Parquet files", "lineitem_files", FULL, "FROM fixed.lineitem", "partitions", engines=("DuckDB",)
    ),
    "wide": Workload("480 checks, 240 columns", "wide", WIDE),
    "small": Workload("38 checks, 20,000 rows", "lineitem_small", FULL),
    "evidence": Workload(
        "full, with the failing rows", "lineitem", FULL, peers=("gx", "pointblank"), failing_rows=True
    ),
    "process": Workload("small, imports included", "lineitem_small", FULL, whole_process=True),
    "flights": Workload("25 checks on nycflights13", "flights", FLIGHTS),
    "text_key": Workload("2 million text keys", "accounts", [unique("text_key")]),
    "uuid_key": Workload("2 million UUIDs", "accounts", [unique("uuid_key")]),
    "sparse_key": Workload("2 million random integers", "accounts", [unique("sparse_key")]),
    "references": Workload("6 million rows, 1.5 million parents", "lineitem", REFERENCES, peers=("soda",)),
}
