"""What is particular to Snowflake. Everything else is in the shared suite."""

from datetime import date, timedelta

import pytest
import sqlalchemy
from engines.snowflake import grammar

import insitu
from insitu import col

pytestmark = pytest.mark.only_on("snowflake", reason="it is about Snowflake itself")

x = col("x")
SUITE = insitu.Suite("s", [x.at_least(0), x.unique()], table="t", key="id")


def counts(run):
    return [result.unexpected_count for result in run]


def test_names_are_found_in_any_case_and_with_any_character(db):
    db.native('CREATE TABLE "Odd_1 %." (id INT, "lower" INT, upper INT, "a""b" INT)')
    db.native('INSERT INTO "Odd_1 %." VALUES (0, NULL, 1, 1), (1, 1, NULL, 1), (2, 1, 1, NULL)')
    checks = [col("LOWER").not_null(), col("upper").not_null(), col('a"b').not_null(), insitu.expect("lower = 1")]
    for prefix in ("", f"{db.schema}.", f"{db.account.own.database}.{db.schema}."):
        run = db.validate(*checks, table=f'{prefix.lower()}"odd_1 %."')
        assert [db.failing_ids(result) for result in run] == [[0], [1], [2], [0]]


def test_a_missing_table_schema_or_database_is_named(db):
    db.table("orders", "id integer")
    with pytest.raises(insitu.DatabaseError, match="did you mean 'ORDERS'"):
        db.validate(SUITE, table="order")
    for table in ("o_ders", "nowhere.orders", "nowhere.public.orders"):
        with pytest.raises(insitu.DatabaseError, match=f"no table or view '{table}'"):
            db.validate(SUITE, table=table)


def test_an_ibis_function_may_spell_folded_names_either_way(db):
    db.column("integer", [1, 2, 9])
    tests = [lambda t: t.x < 5, lambda t: t.X < 5, lambda t: t.x.isin(t.filter(t.id < 2).x), lambda t: t.y < 5]
    *good, bad = db.validate(*(insitu.expect(f"test{n}", test) for n, test in enumerate(tests)))
    assert [db.failing_ids(result) for result in good] == [[2]] * 3
    assert bad.status == "errored"


def test_a_regex_is_a_search_and_keeps_its_backslashes(db):
    db.column("text", ["a1", "ad", "b\n", "", "x\na1", "a\\b", None])
    wanted = {
        r"\d": [1, 2, 3, 5],
        r"^a|b$": [2, 3, 4],
        r"^$": [0, 1, 2, 4, 5],
        r"x.a": [0, 1, 2, 3, 4, 5],
        r"(?s)x.a": [0, 1, 2, 3, 5],
        r"\\": [0, 1, 2, 3, 4],
    }
    *run, lookahead = db.validate(*map(x.matches, wanted), x.matches("a(?=1)"))
    assert [db.failing_ids(result) for result in run] == list(wanted.values())
    assert lookahead.status == "unsupported"


def test_a_caseless_collation_does_not_hide_differences(db):
    db.native("CREATE TABLE t (id INT, x VARCHAR COLLATE 'en-ci')")
    db.native("INSERT INTO t VALUES (0, 'a'), (1, 'A')")
    for table in ("t", "SELECT * FROM t"):
        run = db.validate(x.in_(["a", "b"]), x.unique(), x.matches("^a"), table=table, result_format="COMPLETE")
        assert [db.failing_ids(result) for result in run] == [[1], [], [1]]


def test_a_table_and_a_query_have_the_same_kinds(db):
    kinds = {
        "INT": "integer",
        "NUMBER(10, 2)": "decimal",
        "FLOAT": "float",
        "VARCHAR(3)": "text",
        "BOOLEAN": "boolean",
        "DATE": "date",
        "TIME": "time",
        "TIMESTAMP_NTZ": "timestamp",
        "TIMESTAMP_LTZ": "timestamptz",
        "TIMESTAMP_TZ": "timestamptz",
        "BINARY": "binary",
        "VARIANT": "json",
    }
    db.native(f"CREATE TABLE t ({', '.join(f'c{n} {kind}' for n, kind in enumerate(kinds))})")
    table, query = (db.validate(insitu.row_count(), table=own).schema for own in ("t", "SELECT * FROM t"))
    assert [column.kind for column in table] == [column.kind for column in query] == list(kinds.values())
    assert [column.type for column in table] == [column.type for column in query]


def test_a_path_into_a_variant_can_be_checked(db):
    db.native("CREATE TABLE t (id INT, v VARIANT)")
    db.native("""INSERT INTO t SELECT 0, PARSE_JSON('{"n": 1}') UNION ALL SELECT 1, PARSE_JSON('{"n": -1}')""")
    run = db.validate(insitu.expect("v:n::int > 0"), col("v:n::int").at_least(0), col("v").in_([1]))
    assert [db.failing_ids(result) for result in run.results[:2]] == [[1], [1]]
    assert run.results[2].status == "unsupported"


def test_values_are_written_as_snowflake_reads_them(db):
    rows = [(0, "inf", "2024-01-01 00:00:00", True), (1, "-inf", "2024-01-01 00:00:02", False)]
    db.table("t", "id integer, x double precision, seen timestamp, flag boolean", rows)
    late = insitu.expect("seen + :grace < CAST('2024-01-01 00:00:03' AS TIMESTAMP_NTZ)")
    checks = [x.less_than(float("inf")), x.not_in([float("-inf")]), late, col("flag").min(min=False)]
    *run, least = db.validate(*checks, parameters={"grace": timedelta(seconds=1.5)})
    assert [db.failing_ids(result) for result in run] == [[0], [1], [1]]
    assert least.observed_value is False


@pytest.mark.parametrize(
    "sql", ["SYSTEM$ABORT_SESSION(1) IS NULL", "numbers.nextval > 0", "IDENTIFIER('system$wait')(1) IS NULL"]
)
def test_sql_that_acts_is_refused(db, sql):
    db.column("integer", [1])
    assert "may only read" in db.result(insitu.expect(sql)).diagnostics[0]


def test_an_error_in_the_data_is_one_checks_alone_and_shows_no_value(db):
    db.column("text", ["secret"])
    bad, good = db.validate(insitu.expect("CAST(x AS INT) > 0"), x.not_null())
    assert (bad.status, good.status) == ("errored", "passed")
    assert "secret" not in bad.diagnostics[0]


def test_a_suite_too_large_for_one_statement_is_split(db, monkeypatch):
    monkeypatch.setattr("insitu.dialects.snowflake.dialect.Snowflake.max_bytes", 600)
    db.column("text", ["0"])
    run = db.validate(*(x.in_([str(n), "y" * 200]) for n in range(4)), x.in_(["y" * 600]))
    assert [result.status for result in run] == ["passed", "failed", "failed", "failed", "errored"]
    assert max(len(statement.sql) for statement in run.statements) <= 600


def test_json_is_what_python_reads(db):
    good = ['{"a": 1, "a": [2e999, NaN, "\\ud800 ]"]}', "null", ' "x" ', "[[], {}]"]
    bad = ["[1,]", "{'a': 1}", "[1}", '{"a": 1, 2}', '[1, "a": 2]', "1, 2", "TRUE", "", '"\t"']
    db.column("text", [*good, None, *bad])
    assert db.failing(x.json()) == [*range(len(good) + 1, len(good) + 1 + len(bad))]


def test_quantiles_of_any_ordered_type(db):
    db.table("t", "id integer, x text, d date", [(10, "10", "2024-01-02"), (9, "9", "2024-01-01")])
    run = db.validate(*(col(name).quantiles([0.5], ranges=[[None, None]]) for name in ("id", "x", "d")))
    assert [result.observed_value["values"] for result in run] == [[9], ["10"], [date(2024, 1, 1)]]


def test_a_type_has_its_synonyms(db):
    db.native("CREATE TABLE t (id INT, price NUMBER(10, 2), x FLOAT, s VARCHAR, seen TIMESTAMP_NTZ)")
    names = {
        "id": (["BIGINT", "NUMBER", "decimal(38, 0)"], ["NUMBER(10)", "FLOAT"]),
        "price": (["NUMERIC(10, 2)"], ["NUMBER", "NUMBER(10, 3)"]),
        "x": (["DOUBLE PRECISION", "REAL"], ["NUMBER"]),
        "s": (["STRING", "TEXT", "VARCHAR"], ["VARCHAR(3)", "VARIANT"]),
        "seen": (["DATETIME", "TIMESTAMP_NTZ"], ["TIMESTAMP_TZ", "TIMESTAMP_NTZ(3)"]),
    }
    wanted = [(column, name, name in same) for column, (same, other) in names.items() for name in same + other]
    run = db.validate(*(col(column).type(name, portable=False) for column, name, _ in wanted))
    assert [(*case[:2], result.success) for case, result in zip(wanted, run, strict=True)] == wanted


def test_gx_lists_spell_columns_as_they_were_asked_for(db):
    db.column("integer", [-1])
    (entry,) = db.validate(x.at_least(0), result_format="COMPLETE").to_gx()["results"]
    assert entry["result"]["unexpected_index_list"] == [{"id": 0, "x": -1}]


def test_declared_keys_are_drafted(db):
    db.native("CREATE TABLE parts (a INT, b INT, c INT UNIQUE, PRIMARY KEY (b, a))")
    db.native("CREATE TABLE uses (part INT REFERENCES parts (c))")
    db.sql("INSERT INTO parts VALUES (1, 2, 3); INSERT INTO uses VALUES (3)")
    parts, uses = (insitu.draft(db.target, table=table).suite for table in ("parts", "uses"))
    assert parts.key == ("B", "A")
    assert db.validate(parts)["C.unique"].success and db.validate(uses)["PART.references"].success


# One view of the data


@pytest.mark.parametrize(
    ("table", "held"), [("t", True), ("SELECT * FROM t AS own WHERE own.id >= 0", True), ("v", False)]
)
def test_rows_that_arrive_during_a_run_are_not_seen_or_the_run_says_so(db, table, held):
    db.column("integer", [1])
    db.native("CREATE VIEW v AS SELECT * FROM t")
    run = db.validate(SUITE, table=table, progress=lambda _: db.sql("INSERT INTO t VALUES (9, -1), (9, -1)"))
    assert (run.snapshot, counts(run) == [0, 0]) == (held, held)
    assert db.paste(run.results[0].unexpected_index_query)  # it reads the table as it is now


def test_each_statement_has_snowflakes_id(db):
    db.column("text", ["a"])
    run = db.validate(insitu.expect("CAST(x AS INT) > 0"), x.not_null())
    ids = [statement.query_id for statement in run.statements if not statement.error]
    assert all(ids) and len(set(ids)) == len(ids) > 1


# A user's own connection


@pytest.mark.parametrize("through", ["connector", "connection"])
def test_an_open_transaction_is_seen_and_left_open(db, through):
    db.column("integer", [1])
    with db.connect(timezone="Asia/Tokyo") as raw:
        engine = sqlalchemy.create_engine("snowflake://", creator=lambda: raw)
        with engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            connection.exec_driver_sql("INSERT INTO t VALUES (1, -1)")
            run = insitu.validate(SUITE, raw if through == "connector" else connection)
            assert (counts(run), run.snapshot) == ([1, 0], False)
            hour = "HOUR(CAST(CAST('2024-01-01 00:00:00+00:00' AS TIMESTAMP_TZ) AS TIMESTAMP_LTZ))"
            assert connection.exec_driver_sql(f"SELECT COUNT(*), {hour} FROM t").one() == (2, 9)
    assert db.sql("SELECT COUNT(*) FROM t") == [(1,)]


def test_an_engine_gets_its_connection_back(db):
    db.column("integer", [-1])
    engine = sqlalchemy.create_engine(db.target)
    assert counts(insitu.validate(SUITE, engine)) == [1, 0]
    assert engine.pool.checkedout() == 0
    engine.dispose()


def test_a_closed_connection_is_a_lost_one(db):
    raw = db.connect()
    raw.close()
    with pytest.raises(insitu.DatabaseError) as raised:
        insitu.validate(SUITE, raw)
    assert raised.value.transient


def test_the_guard_refuses_what_only_the_emulator_would_run():
    assert not grammar.objections("""SELECT COUNT(CASE WHEN "isnan(" = 'list(' THEN 1 END) FROM t""")
    for sql in ("COUNT(*) FILTER (WHERE a) FROM t", "ISNAN(a) FROM t", "a FROM t WHERE a IN ()"):
        assert grammar.objections(f"SELECT {sql}")
