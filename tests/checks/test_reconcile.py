"""Comparing a table by key with one in another database or a file."""

import csv
import io
import random
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from threading import get_ident

import duckdb
import pandas as pd
import pytest
from engines import postgres
from sqlalchemy import make_url

import insitu
from insitu.checks.diff import buckets, spool

needs_types = pytest.mark.only_on("postgres", "duckdb", reason="the types are those of Postgres and DuckDB")


@pytest.fixture
def legacy(servers):
    """Another Postgres database, beside `db`."""
    server = postgres.Postgres(servers["postgres"])
    server.sql("CREATE DATABASE legacy")
    yield postgres.Postgres(make_url(server.target).set(database="legacy").render_as_string(hide_password=False))
    server.sql("DROP DATABASE legacy WITH (FORCE)")


def reconciled(db, other, table="t", **arguments):
    run = db.validate(insitu.reconcile(table, source="other", **arguments), sources={"other": other})
    assert not run["reconcile"].unevaluated, run["reconcile"].diagnostics
    return run


def counts(result):
    names = ("missing_row_count", "extra_row_count", "changed_row_count", "duplicate_group_count")
    return [result.metrics[name] for name in names]


def fetches(run):
    return [statement.reason for statement in run.statements if "fetches" in statement.reason]


UUIDS = ["0aa1b2c3-0000-4000-8000-00000000000f", "f0000000-0000-4000-8000-000000000000"]
NEW_YEAR = datetime(2024, 1, 1)
# Each column's type here, its type in Postgres, and its values.
COLUMNS = {
    "n": ("bigint", "numeric", [0, -1, 2**53 + 1, 2**53]),
    "d": ("numeric(12, 2)", "numeric(20, 4)", [Decimal(0), Decimal("0.5"), Decimal(-10), Decimal("100.25")]),
    "price": ("numeric(12, 2)", "numeric(12, 2)", [Decimal(0), Decimal("-0.5"), Decimal(10), Decimal("100.25")]),
    "s": ("text", "text", ["", " ", "a", "A", "a|", "|a", "1|a", "é", "e\N{COMBINING ACUTE ACCENT}", "😀"]),
    "u": ("text", "varchar(9)", ["", "a", "|", "1"]),
    "padded": ("text", "char(4)", ["", "a", " a"]),
    "token": ("text", "uuid", UUIDS),
    "flag": ("boolean", "smallint", [0, 1]),
    "born": ("date", "date", [date(2024, 1, 31), date(1999, 12, 1)]),
    "ts": ("timestamp", "timestamp", [NEW_YEAR + timedelta(microseconds=n) for n in (0, 1, 500_000, 10**7)]),
    "seen": ("timestamptz", "timestamp", [NEW_YEAR + timedelta(hours=n) for n in (0, 1, 23.5)]),
    "f": ("double precision", "double precision", [0.1, 2.0, -1e20, 1 / 3]),
}
VALUES = {name: [None, *values] for name, (_, _, values) in COLUMNS.items()}


def random_rows(chooser):
    return [
        {"id": n - 20, "code": f"k{n}", **{name: chooser.choice(values) for name, values in VALUES.items()}}
        for n in range(100)
    ]


def store(db, ours, legacy, theirs):
    """Each side spells the same values in its own way."""
    spellings = {
        "flag": bool,
        "token": str.upper,
        "seen": lambda moment: moment.replace(tzinfo=UTC).astimezone(timezone(timedelta(hours=9))),
    }
    ours = [
        row | {name: spell(row[name]) for name, spell in spellings.items() if row[name] is not None} for row in ours
    ]
    for side, (database, table, rows) in enumerate([(db, "t", ours), (legacy, "old", theirs)]):
        columns = ", ".join(f"{name} {column[side]}" for name, column in COLUMNS.items())
        database.table(table, f"id bigint, code text, {columns}", [row.values() for row in rows])


def test_equal_tables_are_not_fetched(db, legacy):
    rows = random_rows(random.Random(0))
    store(db, rows, legacy, rows)
    compare = [name for name in COLUMNS if name != "f"]  # engines write a large float in different ways
    run = reconciled(db, legacy.target, "old", key=["code", "id"], compare=compare)
    assert (run.success, fetches(run)) == (True, [])


@pytest.mark.parametrize(("seed", "key"), [(1, ["id"]), (2, ["code"]), (3, ["id", "seen", "d"])])
def test_the_differences_are_those_that_python_finds(db, legacy, seed, key):
    chooser = random.Random(seed)
    base = random_rows(chooser)
    base += [base[0], base[1] | {"id": None, "code": None}]  # the same on both sides, and still wrong

    def spoiled():
        rows = [dict(row) for row in base if chooser.random() > 0.03]
        for row, name in zip(chooser.sample(rows, len(VALUES)), VALUES, strict=True):
            row[name] = chooser.choice([value for value in VALUES[name] if value != row[name]])
        return rows + chooser.sample(rows, 2)

    ours, theirs = spoiled(), spoiled()
    store(db, ours, legacy, theirs)

    by_key, wanted, by_column = defaultdict(lambda: ([], [])), Counter(), Counter()
    for side, rows in enumerate((ours, theirs)):
        for row in rows:
            values = tuple(row[name] for name in key)
            by_key[object() if None in values else values][side].append(row)
    for left, right in by_key.values():
        if max(len(left), len(right)) > 1:
            wanted["duplicate"] += 1
        elif not (left and right):
            wanted["extra" if left else "missing"] += 1
        elif changed := [name for name in left[0] if left[0][name] != right[0][name]]:
            wanted["changed"] += 1
            by_column.update(changed)

    run = reconciled(db, legacy.target, "old", key=key)
    result = run["reconcile"]
    assert {name.lower(): n for name, n in result.details["details"]["changed_by_column"].items()} == by_column
    assert counts(result) == [wanted[how] for how in ("missing", "extra", "changed", "duplicate")]
    assert (result.unexpected_count, result.element_count) == (wanted.total(), len(by_key))
    assert Counter(run.rows("reconcile")["difference"]) == wanted


SAME = [
    ("char(6)", "A1", "text", "A1    "),
    ("char(6)", "a\N{NO-BREAK SPACE}", "text", "a\N{NO-BREAK SPACE}"),
    ("timestamptz", "2024-01-01 23:00:00+00", "timestamp", "2024-01-01 23:00"),
    ("timestamptz", "2024-01-02 08:00:00.5+09", "timestamptz", "2024-01-01 23:00:00.500+00"),
    ("date", "2024-01-01", "timestamp", "2024-01-01 00:00"),
    ("date", "infinity", "date", "infinity"),
    ("numeric", "1.500", "numeric(10, 1)", "1.5"),
    ("numeric", "100", "integer", "100"),
    ("numeric(8, 2)", "19.99", "real", "19.99"),
    ("float8", "100000", "float8", "1e5"),
    ("text", "0AA1B2C3-0000-4000-8000-00000000000F", "uuid", "0aa1b2c3-0000-4000-8000-00000000000f"),
    ("text", "0aa1b2c300004000800000000000000f", "uuid", "0aa1b2c3-0000-4000-8000-00000000000f"),
    ("integer", "1", "boolean", "true"),
    ("bytea", "ab", "bytea", "ab"),
    ("time", "01:02:03.5", "time", "01:02:03.50"),
]
ALSO_SAME = [
    ("float8", "NaN", "float8", "NaN"),
    ("jsonb", '{"b": 1.0, "a": [null]}', "json", '{"a":[null],"b":1}'),
    ("jsonb", "[0.123456789012345678]", "json", "[0.123456789012345678]"),
    ("json", r'["\u0000"]', "json", r'["\u0000"]'),
    ("interval", "-1 year -2 months 3 days", "interval", "-14 months 3 days"),
    ("real", "0.1", "float8", "0.10000000149011612"),
    ("integer[]", "{1,2}", "integer[]", None),
    ("date", "0044-03-15 BC", "date", None),
]
DIFFERENT = [
    ("text", "", "text", None),
    ("bytea", "", "bytea", None),
    ("text", "a", "text", "a "),
    ("text", "a", "text", "A"),
    ("char(6)", "a", "text", "a\N{NO-BREAK SPACE}"),
    ("jsonb", "[12345678901234568]", "json", "[12345678901234567.89]"),
    ("interval", "1 year", "interval", "365 days"),
    ("date", "infinity", "date", "9999-12-31"),
    ("timestamp", "2024-01-01 00:00:00.000001", "timestamp", "2024-01-01 00:00"),
    ("numeric", "0.1000000000000000000001", "float8", "0.1"),
    ("bigint", "9007199254740993", "float8", "9007199254740992"),
    ("jsonb", "null", "json", None),
    ("jsonb", "[true]", "json", "[1]"),
    ("numeric", "10", "numeric(10, 1)", "1"),
]


def side_by_side(db, legacy, cases):
    for database, at in ((legacy, 0), (db, 2)):
        columns = ", ".join(f"c{n} {case[at]}" for n, case in enumerate(cases))
        database.table("t", f"id integer, {columns}", [(0, *(case[at + 1] for case in cases))])


@needs_types
def test_equal_values_in_other_types_have_equal_checksums(db, legacy):
    side_by_side(db, legacy, SAME)
    run = reconciled(db, legacy.target)
    assert (run.success, fetches(run)) == (True, [])


@needs_types
def test_fetched_values_are_compared_by_meaning(db, legacy):
    side_by_side(db, legacy, [*DIFFERENT, *SAME, *ALSO_SAME])
    last = len(DIFFERENT + SAME + ALSO_SAME) - 1
    before_christ = "0044-03-15 (BC)" if db.name == "duckdb" else "0044-03-15 BC"
    db.sql(f"UPDATE t SET c{last - 1} = ARRAY[1, 2], c{last} = '{before_christ}'")
    changed = reconciled(db, legacy.target)["reconcile"].details["details"]["changed_by_column"]
    assert changed == {f"c{n}": 1 for n in range(len(DIFFERENT))}


@needs_types
def test_a_checksum_hides_no_difference(db, legacy):
    side_by_side(db, legacy, DIFFERENT)
    checks = [insitu.reconcile("t", compare=f"c{n}", source="other") for n in range(len(DIFFERENT))]
    run = db.validate(*checks, sources={"other": legacy.target})
    assert [result.metrics["changed_row_count"] for result in run] == [1] * len(DIFFERENT)
    assert all(run.rows(result.name).astype(object).iloc[0, 2:].map(repr).is_unique for result in run)


@pytest.mark.only_on("postgres", reason="the types are those of Postgres")
def test_an_array_of_an_enum_or_with_a_collation_is_a_list_of_texts(db):
    db.sql("CREATE TYPE mood AS ENUM ('a', 'b')")
    db.sql("CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)")
    db.sql("CREATE TABLE t AS SELECT 1 AS id, '{a,b}'::mood[] AS x, ARRAY['a'] COLLATE loose AS y")
    ours = duckdb.connect().execute("CREATE TABLE t AS SELECT 1 AS id, ['a', 'b'] AS x, ['A'] AS y")
    suite = insitu.Suite("t", [insitu.reconcile(source="old")], table="t", key="id")
    (result,) = insitu.validate(suite, ours, sources={"old": db.target})
    assert result.diagnostics == ("changed: y in 1",)


@pytest.mark.only_on("postgres", reason="the types are those of Postgres")
def test_an_array_whose_items_a_driver_would_round_is_compared_as_text_or_refused(db, legacy):
    db.sql("CREATE TABLE t AS SELECT n AS id, ARRAY['1'::jsonb] AS x FROM generate_series(1, 2) n")
    legacy.sql("CREATE TABLE t AS SELECT 1 AS id, ARRAY['1.00000000000000000001'::jsonb] AS x")
    legacy.sql("INSERT INTO t VALUES (2, ARRAY['1'::jsonb])")
    assert counts(reconciled(db, legacy.target)["reconcile"]) == [0, 0, 1, 0]
    other = duckdb.connect().execute("CREATE TABLE t AS SELECT 1 AS id, [1] AS x")
    assert "cast one in a query" in db.result(insitu.reconcile(source="other"), sources={"other": other}).diagnostics[0]


@pytest.mark.only_on("duckdb", reason="it has structs")
def test_a_structs_field_may_be_named_like_a_type(db):
    db.sql("CREATE TABLE t AS SELECT 1 AS id, {'time_ns': 1, 'json': 2} AS x")
    other = duckdb.connect().execute("CREATE TABLE t AS SELECT 1 AS id, {'time_ns': 1::bigint, 'json': 2} AS x")
    assert reconciled(db, other).success


@pytest.mark.only_on("clickhouse", "mysql", "mariadb", reason="they have unsigned integers")
def test_the_largest_unsigned_keys_have_the_same_buckets_everywhere(db, cli, tmp_path):
    unsigned, padded = ("UInt64", "Int32") if db.name == "clickhouse" else ("bigint unsigned", "int(5) zerofill")
    rows = ", ".join(f"({key}, 7)" for key in (0, 2**63, 2**64 - 1))
    engine = " ENGINE = Memory" * (db.name == "clickhouse")
    for statement in (f"CREATE TABLE t (id {unsigned}, x {padded}){engine}", f"INSERT INTO t VALUES {rows}"):
        (db.native if db.name == "clickhouse" else db.run)(statement)
    other = duckdb.connect().execute(f"CREATE TABLE t (id ubigint, x int); INSERT INTO t VALUES {rows}")
    run = reconciled(db, other)
    assert (run.success, fetches(run)) == (True, [])
    (suite := tmp_path / "suite.yml").write_text("{table: t, columns: {x: [{at_most: 0}]}}")
    cli("rows", suite, "x.at_most", "--url", db.target, "-o", path := tmp_path / "rows.parquet")
    assert max(pd.read_parquet(path)["id"]) == 2**64 - 1


@pytest.mark.parametrize("key", ["id", "a"])
def test_a_checksum_sees_where_one_text_ends_and_the_next_begins(db, legacy, key):
    mark = buckets._SEPARATOR
    same, one_way, another = (f"={mark}", mark), (f"x{mark}", "y"), ("x", f"{mark}y")
    db.table("t", "id integer, a text, b text", [(0, *same), (1, *one_way), (2, "null", None)])
    legacy.table("t", "id integer, a text, b text", [(0, *same), (1, *another), (2, "null", mark)])
    wanted = [0, 0, 2, 0] if key == "id" else [1, 1, 1, 0]
    assert counts(reconciled(db, legacy.target, key=key, compare=["id", "a", "b"])["reconcile"]) == wanted
    check = insitu.reconcile("t", source="other", key=key, compare=["id", "a", "b"])
    assert counts(legacy.result(check, sources={"other": db.target})) == wanted


@pytest.mark.only_on("postgres", "duckdb", "clickhouse", reason="its tables are slow to make and to change elsewhere")
@pytest.mark.parametrize("key", ["id", "code"])
def test_only_the_buckets_that_differ_are_fetched_unless_most_do(db, legacy, key, monkeypatch):
    monkeypatch.setattr(buckets, "FEW_ROWS", 2)
    monkeypatch.setattr(spool, "_CELLS_IN_MEMORY", 9_000)
    for database in (db, legacy):
        database.sql("CREATE TABLE t AS SELECT n AS id, 'k' || n AS code, n AS x FROM generate_series(1, 20000) s (n)")
        database.sql("INSERT INTO t SELECT * FROM t WHERE id = 5")
    db.sql("UPDATE t SET x = 0 WHERE id IN (7, 8, 19000)")
    run = reconciled(db, legacy.target, key=key)
    assert counts(run["reconcile"]) == [0, 0, 3, 1]
    assert sum("checksums" in statement.reason for statement in run.statements) > 2
    assert all("may differ" in reason for reason in fetches(run))
    db.sql("UPDATE t SET x = -x WHERE id > 10")
    run = reconciled(db, legacy.target, key=key)
    assert counts(run["reconcile"]) == [0, 0, 19_992, 1]
    assert all("every row" in reason for reason in fetches(run))


@pytest.mark.only_on("postgres", "duckdb", "clickhouse", reason="its tables are slow to make and to change elsewhere")
def test_a_missing_run_of_integer_keys_or_a_few_scattered_ones_are_fetched_alone(db, legacy, monkeypatch):
    monkeypatch.setattr(buckets, "FEW_ROWS", 1000)
    keys = "CREATE TABLE t AS SELECT n - 90000 AS id, n AS x FROM generate_series(1, {}) s (n)"
    db.sql(keys.format(80_000))
    legacy.sql(keys.format(100_000))
    run = reconciled(db, legacy.target, key="id")
    assert counts(run["reconcile"]) == [20_000, 0, 0, 0]
    assert ["may differ" in reason for reason in fetches(run)] == [True, True]
    legacy.sql("DELETE FROM t WHERE x > 80000 OR x % 50 = 0")
    run = reconciled(db, legacy.target, key="id")
    assert counts(run["reconcile"]) == [0, 1600, 0, 0]
    assert ["may differ" in reason for reason in fetches(run)] == [True, True]


@pytest.mark.only_on("postgres", reason="the source must be able to lose its connection")
def test_a_source_that_fails_spares_an_open_transaction_and_progress_stays_in_its_thread(db):
    db.sql("CREATE TABLE t AS SELECT 1 AS id")
    db.sql("CREATE VIEW dies AS SELECT * FROM t WHERE pg_terminate_backend(pg_backend_pid())")
    ours, threads = duckdb.connect().execute("CREATE TABLE t AS SELECT 1 AS id"), set()

    def validate(other):
        suite = insitu.Suite("t", [insitu.row_count_equal(other, source="old")], table="t")
        return insitu.validate(suite, ours, sources={"old": db.target}, progress=lambda _: threads.add(get_ident()))

    assert validate("t").success and threads == {get_ident()}
    ours.execute("BEGIN; INSERT INTO t VALUES (2)")
    with pytest.raises(insitu.DatabaseError, match="connection was lost"):
        validate("dies")
    assert ours.execute("SELECT count(*) FROM t").fetchall() == [(2,)]


def test_duplicate_keys_and_lone_columns_are_named(db):
    db.table("t", "id integer, x text, added integer", [(1, "a", 0), (2, "b", 0)])
    other = duckdb.connect().execute(
        "CREATE TABLE t AS FROM (VALUES (1, 'a', 0), (2, 'b', 0), (2, 'c', 0)) v (id, x, gone)"
    )
    check, sources = insitu.reconcile(source="other", mostly=0.1), {"other": other}
    quiet, shown = (db.result(check, sources=sources, result_format=form) for form in (None, "SUMMARY"))
    assert not quiet.success
    said = " ".join(quiet.diagnostics).lower()
    assert all(word in said for word in ("1 key repeats in the other table", "added", "gone"))
    assert "duplicate_keys" not in quiet.details["details"]
    assert shown.details["details"]["duplicate_keys"] == [[2]]
    assert "keys that repeat: 2" in str(db.validate(check, sources=sources, result_format="SUMMARY"))


@needs_types
def test_a_source_that_is_the_same_database_shows_both_sides_too(db):
    db.column("text", ["a"])
    db.table("old", "id integer, x text", [(0, "b")])
    assert reconciled(db, db.target, "old").rows("reconcile").to_numpy().tolist() == [[0, "changed", "a", "b"]]


def test_a_file_or_a_data_frame_can_be_the_source(db, tmp_path):
    db.table("t", "id integer, x integer, day date", [(1, 5, "2024-01-31"), (2, None, "2024-02-01"), (3, 7, None)])
    (path := tmp_path / "export.csv").write_text("id,x,day\n1,5,2024-01-31\n2,oops,2024-02-01\n3,7,\n4,1,\n")
    assert counts(reconciled(db, str(path), "export")["reconcile"]) == [1, 0, 1, 0]
    frame = pd.DataFrame({"id": [1, 2, 3], "x": [5, None, 8]})
    assert counts(reconciled(db, frame, None, compare="x")["reconcile"]) == [0, 0, 1, 0]


def test_an_export_may_write_booleans_as_letters(db, tmp_path):
    db.table("t", "id integer, paid boolean", [(1, True), (2, False), (3, None), (4, True)])
    (path := tmp_path / "export.csv").write_text("id,paid\n1,t\n2,f\n3,\n4,f\n")
    assert counts(reconciled(db, str(path), "export")["reconcile"]) == [0, 0, 1, 0]


@pytest.mark.only_on("postgres", reason="the command line takes a URL")
def test_rows_streams_the_differences_with_both_sides(db, cli, tmp_path):
    db.column("text", ["a", "b", "c"])
    (tmp_path / "old.csv").write_text("id,x\n0,a\n1,B\n9,z\n")
    equal = "{query_equals: {query: 'SELECT x FROM {batch}', other: \"SELECT 'a' UNION ALL SELECT 'z'\", source: old}}"
    (suite := tmp_path / "suite.yml").write_text(
        f"{{table: t, key: id, checks: [reconcile: {{source: old}}, {equal}]}}"
    )

    def rows(name):
        done = cli("rows", suite, name, "--url", db.target, "--source", f"old={tmp_path / 'old.csv'}")
        header, *found = csv.reader(io.StringIO(done.stdout))
        return [header, *sorted(found)]

    assert rows("reconcile") == [
        ["id", "difference", "x", "other.x"],
        ["1", "changed", "b", "B"],
        ["2", "extra", "c", ""],
        ["9", "missing", "", "z"],
    ]
    assert rows("query_equals") == [["x", "surplus"], ["b", "1"], ["c", "1"], ["z", "-1"]]


@needs_types
def test_a_files_nanoseconds_are_not_cut(db, tmp_path):
    db.column("timestamp", ["2020-01-01 00:00:00.123456"] * 2)
    (tmp_path / "t.csv").write_text("id,x\n0,2020-01-01 00:00:00.1234567\n1,2020-01-01 00:00:00.1234560\n")
    assert counts(reconciled(db, tmp_path / "t.csv")["reconcile"]) == [0, 0, 1, 0]
