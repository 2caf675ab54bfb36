"""What MySQL and MariaDB would get wrong by themselves."""

from contextlib import ExitStack
from datetime import UTC, datetime

import duckdb
import pytest
import sqlalchemy
from imported import dbt_answers, generic_test, write_files, write_manifest

import insitu
from insitu import col, expect
from insitu.dialects import driver_for, login_url

pytestmark = pytest.mark.only_on("mysql", "mariadb", reason="it is about MySQL and MariaDB themselves")
x = col("x")


def failing(db, *checks):
    return [db.failing_ids(result) for result in db.validate(*checks)]


@pytest.mark.parametrize("charset", ["latin1", "utf8mb4"])
def test_no_collation_hides_a_difference(db, charset):
    db.run(f"CREATE TABLE t (id int, x varchar(9) CHARACTER SET {charset}, KEY (x))")
    db.run("INSERT INTO t VALUES (0, 'a'), (1, 'A'), (2, 'a '), (3, 'á'), (4, 'a\n')")
    db.table("parent", "x text", [("a",)])
    checks = x.in_(["a"]), x.matches("^a$"), x.references("parent.x"), x.unique(), x.length(max=1), x.at_least("a")
    assert failing(db, *checks) == [[1, 2, 3, 4]] * 3 + [[], [2, 4], [1]]


def test_long_texts_differ_by_their_last_character(db):
    db.column("text", ["a" * 5000 + end for end in "xyxz"])
    assert failing(db, x.unique()) == [[0, 2]]


def test_a_warning_of_a_wrong_value_is_an_error_that_shows_no_cell(db):
    db.column("text", ["1", "secret", "a" * 60 + "!"])
    cast, regex, other = db.validate(expect("CAST(x AS SIGNED) >= 0"), x.matches("^(a|aa)+$"), x.not_null())
    assert (cast.status, regex.status, other.status) == ("errored", "errored", "passed")
    assert "secret" not in str(cast.diagnostics)


def test_numbers_keep_their_digits_and_no_float_is_infinite(db):
    db.run("CREATE TABLE t (id int, u bigint unsigned, f float, x double, y year)")
    db.run(f"INSERT INTO t VALUES (0, {2**64 - 1}, 16777216, 1.7976931348623157e308, 2024), (1, 1, 0.1, 1, 2024)")
    db.run("INSERT INTO t (id) VALUES (3)")
    run = db.validate(col("u").sum(min=1), col("f").max(min=1), col("id").mean(min=1))
    assert [result.observed_value for result in run] == [2**64, 16777216, 4 / 3]
    infinity = float("inf")
    checks = (
        x.less_than(infinity),
        x.in_([infinity]),
        x.in_([infinity, 1]),
        x.not_in([infinity, 1]),
        col("y").equals(24),
    )
    assert failing(db, *checks, col("f").equals(0.1)) == [[], [0, 1], [0], [1], [0, 1], [0]]


def test_an_instant_is_the_same_in_any_zone(db):
    db.column("timestamptz", ["2024-01-01 23:00:00+00", "2024-01-02 01:00:00+00"])
    assert failing(db, x.at_most("2024-01-02")) == [[1]]
    assert db.result(x.max(min="2024-01-01")).observed_value == datetime(2024, 1, 2, 1, tzinfo=UTC)


def test_a_zero_date_is_a_value_unless_it_is_named_as_missing(db):
    db.run("CREATE TABLE t (id int, x date NOT NULL)", "SET sql_mode = ''")
    db.run("INSERT INTO t VALUES (0, '0000-00-00'), (1, '2024-01-01')")
    checks = x.not_null(), x.not_null(missing=["0000-00-00"]), x.at_least("2000-01-01"), x.not_in(["0000-00-00"])
    assert failing(db, *checks) == [[], [0], [0], [0]]
    assert not db.result(x.sequential(unit="day")).success


def test_a_boolean_is_also_a_small_number(db):
    db.run("CREATE TABLE t (id int, x boolean)", "INSERT INTO t VALUES (0, 0), (1, 1), (2, 2)")
    assert failing(db, x.in_([True, False]), x.in_([0, 1]), x.between(1, 2)) == [[2], [2], [0]]
    other = duckdb.connect().execute("CREATE TABLE t AS FROM (VALUES (0, 0), (1, 1), (2, 1)) v (id, x)")
    assert db.result(insitu.reconcile(source="other"), sources={"other": other}).unexpected_count == 1
    assert db.validate(x.in_([0, 1])).rows("x.in")["x"].tolist() == [2]


def test_a_bit_is_a_boolean_and_16_bytes_are_a_uuid(db):
    db.run("CREATE TABLE t (id binary(16), x bit(1))")
    db.run("INSERT INTO t VALUES (UNHEX(REPEAT('a0', 16)), 1), (UNHEX(REPEAT('b0', 16)), 0)")
    other = duckdb.connect().execute(
        "CREATE TABLE t AS SELECT repeat(n, 16)::uuid AS id, true AS x FROM (VALUES ('a0'), ('b0')) v (n)"
    )
    run = db.validate(
        insitu.reconcile(source="other"),
        x.equals(True),
        x.distinct_values(required=[True, False]),
        sources={"other": other},
    )
    assert [result.success for result in run] == [False, False, True]
    assert run.rows("reconcile").to_numpy().tolist() == [["b0b0b0b0-b0b0-b0b0-b0b0-b0b0b0b0b0b0", "changed", 0, True]]
    assert run.rows("x.equals")["x"].tolist() == [False]
    db.run("CREATE TABLE clean (id varbinary(16), x boolean)")
    insitu.publish(insitu.Suite("s", [x.not_null()], table="t"), db.target, to="clean")
    assert db.run("SELECT x FROM clean ORDER BY id") == [(1,), (0,)]


def test_ibis_means_what_it_does_elsewhere(db):
    db.table("t", "id integer, x text, n integer", [(0, "é", 1), (1, "É", None), (2, "e ", 1), (3, "e", 2)])
    checks = [
        lambda t: t.x.isin(["é", "e"]),
        lambda t: t.x != "e",
        lambda t: t.x.contains("e"),
        lambda t: t.x.startswith("é"),
        lambda t: t.x.like("e%"),
        lambda t: t.x.count().over(group_by=t.x) == 1,
        lambda t: t.id.lag().over(order_by=[t.n, t.id]).fill_null(0) < 3,
    ]
    assert failing(db, *map(expect, "abcdefg", checks)) == [[1, 2], [3], [0, 1], [1, 2, 3], [0, 1], [], [1]]
    numbers = [lambda t: t.n.mean(), lambda t: t.n.sum() / 3, lambda t: t.n.var(), lambda t: t.n.std() ** 2]
    run = db.validate(*(insitu.metric(number, name=name) for name, number in zip("abcd", numbers, strict=True)))
    assert [result.observed_value for result in run] == pytest.approx([4 / 3, 4 / 3, 1 / 3, 1 / 3])


def test_a_pasted_query_needs_no_character_set(db):
    db.column("text", ["é😀", "e"])
    with db.connect() as connection, connection.cursor() as cursor:
        cursor.execute("SET NAMES latin1")  # as the server's own client does where no locale is set
        assert cursor.execute(db.result(x.in_(["é😀"])).unexpected_index_query) == 1


def test_a_users_sql_is_read_in_the_sessions_own_mode(db):
    db.column("text", ["a", "b"])
    suite = insitu.Suite("s", [expect("joined", "\"x\" || 'c' = 'ac'"), x.unique()], table="t")
    with db.connect(sql_mode="ANSI") as connection:
        assert [result.unexpected_count for result in insitu.validate(suite, connection)] == [1, 0]


@pytest.mark.parametrize("collation", ["utf8mb4_unicode_ci", "utf8mb4_bin", "latin1_swedish_ci"])
def test_a_merge_tells_keys_apart_whatever_their_collation(db, collation):
    db.run(
        f"CREATE TABLE clean (id int, x varchar(9) COLLATE {collation})", "INSERT INTO clean VALUES (8, 'a'), (9, 'b')"
    )
    db.column("text", ["A", "a ", "á", "b"])
    suite = insitu.Suite("s", [x.not_null()], table="t", key="x")
    assert insitu.publish(suite, db.target, to="clean", mode="merge").published == 4
    assert db.run("SELECT * FROM clean ORDER BY id") == [(0, "A"), (1, "a "), (2, "á"), (3, "b"), (8, "a")]
    db.run("DELETE FROM clean WHERE id < 3", "ALTER TABLE clean ADD PRIMARY KEY (x)")
    with pytest.raises(insitu.DatabaseError, match="Duplicate entry"):
        insitu.publish(suite, db.target, to="clean", mode="merge")
    assert db.run("SELECT * FROM clean ORDER BY id") == [(3, "b"), (8, "a")]


@pytest.mark.parametrize(
    ("own", "theirs", "value"),
    [
        ("bigint", "bigint unsigned", -1),
        ("text", "char(4)", "a "),
        ("double precision", "double(5, 1)", 0.25),
        ("text", "enum('paid', 'new')", "PAID"),
        ("text", "enum('paid', 'new')", "2"),
        ("text", "set('a', 'b')", "b,a"),
        ("integer", "year", 24),
    ],
)
def test_a_value_that_its_column_would_change_is_not_published(db, own, theirs, value):
    db.run(f"CREATE TABLE clean (id int, x {theirs})")
    db.column(own, [value])
    with pytest.raises(insitu.SuiteError, match="would change 1 of its values"):
        insitu.publish(insitu.Suite("s", [x.not_null()], table="t"), db.target, to="clean")


def test_a_timeout_stops_the_statement_on_the_server(db):
    db.column("integer", range(300))
    with pytest.raises(insitu.DatabaseError, match="timed out"):
        db.validate(
            x.at_least(0), table="SELECT a.x + b.x + c.x + d.x AS x, 1 AS id FROM t a, t b, t c, t d", timeout=1
        )
    assert db.run("SELECT id FROM information_schema.processlist WHERE info LIKE 'SELECT COUNT%'") == []


def test_a_run_has_one_snapshot_and_cannot_write(db):
    db.column("integer", [1])
    db.run("CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM log; RETURN 1; END")
    db.table("log", "n integer", [(1,)])
    run = db.validate(x.at_most(1), expect("wipe() = 1"), progress=lambda _: db.run("INSERT INTO t VALUES (1, 9)"))
    assert (run.snapshot, [result.status for result in run]) == (True, ["passed", "errored"])
    assert db.run("SELECT n FROM log") == [(1,)]


def test_a_table_without_transactions_has_no_snapshot_and_is_not_published_to(db):
    db.run("CREATE TABLE t (id int, x int) ENGINE = MyISAM", "INSERT INTO t VALUES (1, 1)")
    assert not db.validate(x.not_null(), x.unique()).snapshot
    with pytest.raises(insitu.SuiteError, match="not an InnoDB table"):
        insitu.publish(insitu.Suite("s", [x.not_null()], table="SELECT 1 AS id, 2 AS x"), db.target, to="t")


def test_a_users_connection_is_left_as_it_was(db):
    db.column("text", ["😀"])
    state = "SELECT @@sql_mode, @@time_zone, @@character_set_client, (SELECT COUNT(*) FROM t)"
    with db.connect(autocommit=False, charset="latin1", sql_mode="NO_BACKSLASH_ESCAPES") as connection:
        cursor = connection.cursor()
        cursor.execute("INSERT INTO t VALUES (1, 'a')")
        before = cursor.execute(state), cursor.fetchall()
        run = insitu.validate(insitu.Suite("s", [x.matches(r"^\w")], table="t"), connection)
        assert (run.results[0].element_count, run.results[0].unexpected_count) == (2, 1)
        assert (cursor.execute(state), cursor.fetchall()) == before
    engine = sqlalchemy.create_engine(db.target.replace("://", "+pymysql://"), poolclass=sqlalchemy.NullPool)
    assert insitu.publish(insitu.Suite("s", [x.not_null()], table="t"), engine, to="clean").published == 1
    assert db.run("SELECT x FROM clean") == [("😀",)]


def test_a_refused_login_shows_no_password(db):
    with pytest.raises(insitu.DatabaseError, match="Access denied") as raised:
        insitu.validate(insitu.Suite("s", [x.not_null()], table="t"), db.target.replace("@", ":hunter2€@"))
    assert "hunter2" not in str(raised.value) and not raised.value.transient


def test_an_airflow_connection_and_a_dbt_profile_reach_the_server(db, cli, tmp_path):
    db.table("items", "x integer", [(None,)])
    url = login_url(sqlalchemy.URL.create("mysql", "root", None, "127.0.0.1", db.port, "main"), {"charset": "utf8"})
    assert insitu.validate(insitu.Suite("s", [x.not_null()], table="items"), url).results[0].unexpected_count == 1
    output = {"type": db.name, "server": "127.0.0.1", "port": db.port, "schema": "main", "username": "root"}
    write_files(tmp_path, {"profiles.yml": {"shop": {"target": "dev", "outputs": {"dev": output}}}})
    manifest = write_manifest(tmp_path, [generic_test("filled", "items", "not_null", {"column_name": "x"})], db.name)
    assert dbt_answers(cli("check", manifest, "--format", "dbt").stdout) == {"test.shop.filled": "fail 1"}


def test_publishing_appends_merges_and_replays(db):
    def publish(limit, **options):
        suite = insitu.Suite("s", [x.at_most(limit)], table="t", key="id")
        return suite, {"to": "clean", "quarantine": "rejects", "on_fail": "drop", **options}

    db.column("integer", [1, 2, 50])
    db.run("CREATE TABLE insitu_stage_0123456789ab (n int)")  # as a killed publisher leaves it
    for mode in ("replace", "merge"):
        suite, options = publish(9, mode=mode)
        assert insitu.publish(suite, db.target, **options).published == 2
    suite, _ = publish(99)
    insitu.replay(suite, db.target, to="clean", quarantine="rejects")
    assert db.run("SELECT x FROM clean ORDER BY x") == [(1,), (2,), (50,)]
    insitu.publish(suite, db.target, to="clean", mode="append")
    assert db.run("SELECT COUNT(*) FROM clean") == [(6,)]
    assert db.tables() == {"t", "clean", "rejects", "_insitu_ledger"}


def test_the_source_is_never_the_target_and_views_and_defaults_survive(db):
    db.column("integer", [1])
    db.run("CREATE VIEW v AS SELECT * FROM t", "CREATE VIEW vv AS SELECT * FROM v")
    db.run("CREATE TABLE clean (x bigint, note varchar(9) DEFAULT 'new', id int PRIMARY KEY)")
    db.run("CREATE VIEW shown AS SELECT * FROM clean")
    suite = insitu.Suite("s", [x.not_null()])
    for table in ("t", "vv", "SELECT * FROM vv", "WITH c AS (SELECT * FROM main.t) SELECT * FROM c"):
        with pytest.raises(insitu.SuiteError, match="source is never changed"):
            insitu.publish(suite, db.target, table=table, to="main.t")
    insitu.publish(suite, db.target, table="vv", to="clean")
    assert db.run("SELECT * FROM shown") == [(1, "new", 0)]


def test_a_draft_uses_declared_keys_and_enums(db):
    db.run(
        "CREATE TABLE parent (a int, b varchar(5), PRIMARY KEY (a, b))",
        "CREATE TABLE t (id int PRIMARY KEY, a int, b varchar(5), x enum('G', 'it''s'), FOREIGN KEY (a, b) "
        "REFERENCES parent (a, b))",
        "INSERT INTO parent VALUES (1, 'x')",
        "INSERT INTO t VALUES (1, 1, 'x', 'G'), (2, 1, 'x', 'G')",
    )
    run = db.validate(insitu.draft(db.target, "t").suite)
    assert run.success and run["a+b.references"].success and run["id.unique"].success
    assert run["x.in"].arguments["values"] == ["G", "it's"]


def test_booleans_are_booleans_and_streams_can_be_left_early(db):
    db.column("boolean", [True, False])
    assert db.result(x.distinct_values(required=[True, False])).success
    assert db.result(x.equals(True), result_format="COMPLETE").sample.rows[0][1] is False
    db.sql("CREATE TABLE many AS SELECT n FROM generate_series(1, 200000) AS g (n)")
    with ExitStack() as cleanup:
        driver_class, url = driver_for(db.target)
        driver = driver_class(url, cleanup, tag="test")
        with driver.read_snapshot():
            assert len(next(driver.stream("SELECT * FROM many", 10))) == 10
        assert driver.run("SELECT 1") == [(1,)]


def test_a_float_is_a_multiple_by_the_digits_that_it_was_written_with(db):
    db.column("real", [0.3, 19.99, -0.1, 0.125])
    assert db.failing(x.multiple_of(0.01)) == [3]


def test_a_point_is_no_integer_and_an_unsigned_flag_is_no_boolean(db):
    db.run("CREATE TABLE t (id int, x point, flag tinyint(1) unsigned)", "INSERT INTO t VALUES (1, POINT(1, 2), 0)")
    run = db.validate(x.type("integer"), x.not_null(segment_by="flag"))
    assert [result.status for result in run] == ["failed", "passed"]


def test_the_labels_of_an_enum_or_a_set_are_published_as_they_are(db):
    db.run("CREATE TABLE clean (id int, x enum('2', 'é''s', '1'), y set('a', 'b'), z year)")
    db.table("t", "id integer, x text, y text, z integer", [(1, "1", "a,b", 2024), (2, "é's", "", 0), (3, *[None] * 3)])
    insitu.publish(insitu.Suite("s", [col("id").not_null()], table="t"), db.target, to="clean")
    assert db.run("SELECT * FROM clean ORDER BY id") == db.run("SELECT * FROM t ORDER BY id")


def test_a_bit_that_differs_is_shown_as_a_boolean(db, cli, tmp_path):
    db.run("CREATE TABLE t (id int, x bit(1))", "INSERT INTO t VALUES (1, 1)")
    suite = {"table": "t", "key": "id", "checks": [{"reconcile": {"source": "old"}}]}
    write_files(tmp_path, {"s.json": suite, "old.csv": "id,x\n1,false\n"})
    options = "--url", db.target, "--source", f"old={tmp_path}/old.csv", "-o", tmp_path / "rows.parquet"
    assert cli("rows", tmp_path / "s.json", "reconcile", *options).exit_code == 0
    assert duckdb.sql(f"FROM '{tmp_path}/rows.parquet'").fetchall() == [(1, "changed", True, False)]
