"""Each type of Postgres and DuckDB, with extreme values, against each family of check."""

import pytest

import insitu
from insitu import col

pytestmark = pytest.mark.only_on("postgres", "duckdb", reason="these are their types; other engines test their own")

BOTH = {
    "smallint": (-32768, 32767),
    "bigint": (-(2**63), 2**63 - 1),
    "decimal(38, 10)": ("-" + "9" * 28 + "." + "9" * 10, "0.0000000001"),
    "real": ("-3.4e38", "NaN"),
    "double precision": ("-Infinity", "1.7e308"),
    "boolean": (False, True),
    "text": ("", "\U0010ffff"),
    "date": ("0001-01-01", "20225-01-01"),
    "time": ("00:00", "24:00"),
    "timetz": ("00:00:00+02", "23:00:00-02"),
    "timestamp": ("-infinity", "294246-01-01"),
    "timestamptz": ("0001-01-01 00:00:00+00", "infinity"),
    "interval": ("-1 microsecond", "170000000 years"),
    "uuid": ("00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff"),
    "bytea": ("", r"\xFF"),
    "json": ("null", '{"a": [1e999]}'),
    "mood": ("sad", "happy"),
}
TYPES = {
    "postgres": BOTH
    | {
        "numeric": ("1e-400", "1e400"),
        "numeric(5, -2)": (100, 9999900),
        "money": ("-92233720368547758.08", "92233720368547758.07"),
        "char(3)": ("a", "b"),
        '"char"': ("a", "b"),
        "jsonb": ("null", "[1e400]"),
        "integer[]": ("{}", "{{1,NULL},{2,3}}"),
        "date[]": ("{}", "{infinity}"),
        "pair": ("(,)", "(1,a)"),
        "int4range": ("empty", "(,)"),
        "tstzrange": ("empty", "[-infinity,infinity]"),
        "inet": ("0.0.0.0/0", "::1"),
        "macaddr": ("00:00:00:00:00:00", "ff:ff:ff:ff:ff:ff"),
        "varbit": ("0", "101"),
        "tsvector": ("a", "b:1"),
        "oid": (0, 2**32 - 1),
        "xid": (1, 2),
        "circle": ("<(0,0),1>", "<(5,5),1>"),
        "xml": ("<a/>", "<b/>"),
    },
    "duckdb": BOTH
    | {
        "utinyint": (0, 255),
        "ubigint": (0, 2**64 - 1),
        "hugeint": (-(2**127), 2**127 - 1),
        "uhugeint": (0, 2**128 - 1),
        "bignum": (-(10**50), 10**50),
        "timestamp_ns": ("2024-01-01 00:00:00.000000001", "2024-01-01 00:00:00.000000002"),
        "timestamp_s": ("0001-01-01", "20225-01-01"),
        "bit": ("0", "101"),
        "integer[]": ("[]", "[1, NULL]"),
        "integer[2]": ("[1, 2]", "[1, NULL]"),
        "map(text, integer)": ("{}", "{a=1}"),
        "struct(a integer, b text)": ("{a: NULL, b: NULL}", "{a: 1, b: a}"),
        "union(n integer, s text)": ("a", "b"),
    },
}

x = col("x")
# On a value twice, another and NULL: each check, and its failing rows or its value.
KNOWN = [
    (x.not_null(), 1),
    (x.unique(), 2),
    (x.references("copy.x"), 0),
    (x.same_as(col("y")), 0),
    (insitu.reconcile("copy"), 0),
    (col("id").at_least(1, segment_by="x"), 1),
    (x.distinct_count(min=1), 2),
]
OTHERS = [
    *(x.at_least(0), x.in_([1, "a"]), x.at_most(col("y")), x.increasing(), x.matches("a"), x.length(max=1)),
    *(x.min(min=0), x.sum(min=0), x.mean(min=0), x.median(min=0), x.stdev(min=0), x.z_score(3), x.freshness("1d")),
    x.quantiles([0.5], ranges=[[None, None]]),
]


@pytest.mark.parametrize(
    ("db", "type_name"), [(engine, name) for engine in TYPES for name in TYPES[engine]], indirect=["db"]
)
def test_the_answer_is_right_or_the_check_is_refused(db, type_name):
    db.sql("CREATE TYPE mood AS ENUM ('sad', 'happy')")
    if db.name == "postgres":
        db.sql("CREATE TYPE pair AS (n integer, s text)")
    first, second = TYPES[db.name][type_name]
    rows = [(n, value, value) for n, value in enumerate([first, first, second, None])]
    for table in ("t", "copy"):
        db.table(table, f"id integer, x {type_name}, y {type_name}", rows)
    run = db.validate(*(check for check, _ in KNOWN), *OTHERS, col("id").unique(), result_format="COMPLETE")
    assert run.results[-1].success and run.to_json() and run.to_html()
    wrong = {}
    for result, expected in zip(run, [*(answer for _, answer in KNOWN), *[None] * len(OTHERS)], strict=False):
        if result.status == "unsupported" or (result.unevaluated and expected is None and not result.statement_ids):
            continue  # refused before anything ran
        if result.unevaluated:
            if not any(
                word in result.diagnostics[0].lower()
                for word in ("overflow", "out of range", "years 1 to", "nanoseconds")
            ):
                wrong[result.name] = result.diagnostics
            continue
        answer = len(db.failing_ids(result)) if result.sample else result.unexpected_count
        answer = result.observed_value if answer is None else answer
        if expected is not None and answer != expected:
            wrong[result.name] = answer
    assert not wrong, wrong
