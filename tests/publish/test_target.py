"""What a publication may do to its target, and what it refuses."""

from uuid import uuid4

import pytest
from publish.statements import after_each_statement

import insitu
from insitu import DatabaseError, SuiteError, col

pytestmark = pytest.mark.skip_on(
    "snowflake", "spark", reason="Spark cannot publish, and the emulator lacks these kinds of table"
)

POSITIVE = insitu.expect("positive", "x >= 0", on_fail="drop")


def test_append_keeps_what_is_there(db, publish, values):
    db.column("integer", [1, -1])
    publish(POSITIVE, mode="append")
    publish(POSITIVE, mode="append")
    assert values("clean") == [1, 1]


@pytest.mark.parametrize("where", ["day = 2", "T.DAY = :day", "day IN (SELECT 2)", col("day").between(2, 2)])
def test_replace_touches_only_its_slice(db, publish, values, where):
    db.table("t", "day integer, x integer", [(1, 10), (2, 20), (2, -1), (None, 30)])
    db.table("clean", 'x integer, "Day" integer', [(1, 1), (2, 2), (3, None)])
    if db.name in ("mysql", "mariadb") and isinstance(where, str):  # they mind the case of a table's name
        where = where.replace("T.", "t.")
    done = publish(POSITIVE, where=where, parameters={"day": 2} if ":day" in str(where) else {})
    assert (done.passed, done.failed) == (1, 1)
    assert values("clean") == [1, 3, 20]


@pytest.mark.parametrize("mode", ["replace", "append"])
@pytest.mark.parametrize("where", ["nowhere = 1", "random() < 0.5", col("x").unique()])
def test_a_where_that_names_no_slice_is_refused(db, publish, values, where, mode):
    db.sql("CREATE TABLE t AS SELECT x FROM generate_series(1, 500) g (x)")
    db.table("clean", "x bigint", [(7,)])
    with pytest.raises(SuiteError, match="where"):
        publish(col("x").not_null(), where=where, mode=mode, on_fail="warn")
    assert values("clean") == [7]


def test_append_can_take_what_the_target_lacks(db, publish, values):
    db.column("integer", [1, 2, 3])
    db.table("clean", "id integer, x integer", [(0, 1)])
    publish(POSITIVE, mode="append", where="id > (SELECT max(id) FROM clean)")
    assert values("clean") == [1, 2, 3]


@pytest.mark.parametrize(("rows", "where", "left"), [([], None, []), ([-1], None, []), ([-1, 5], "id = 0", [8])])
def test_emptying_needs_allow_empty(db, publish, values, rows, where, left):
    db.column("integer", rows)
    db.table("clean", "id integer, x integer", [(0, 7), (1, 8)])
    done = publish(POSITIVE, where=where, run_id="one")
    assert (done.status, values("clean")) == ("failed", [7, 8])
    assert "allow_empty" in done.reason
    assert publish(POSITIVE, where=where, run_id="one", allow_empty=True).status == "published"
    assert values("clean") == left
    assert publish(POSITIVE, where=where).status == "published"  # nothing is left to lose


def test_the_source_is_never_the_target_or_the_quarantine(db, publish, values, tables):
    db.column("integer", [1, -1])
    db.sql("CREATE VIEW v AS SELECT * FROM t WHERE x <> 5; CREATE VIEW vv AS SELECT * FROM v")
    ((schema, database),) = db.sql("SELECT current_schema(), current_database()")
    for name in ("t", "T", '"t"', f"{schema}.t", f'{database}."{schema}".T', " t "):
        for role in ("to", "quarantine"):
            with pytest.raises(SuiteError, match="source is never changed"):
                publish(POSITIVE, **{role: name})
    for table in ("vv", "SELECT * FROM vv", "WITH c AS (SELECT * FROM T) SELECT * FROM c", "SELECT * FROM t LIMIT 0"):
        with pytest.raises(SuiteError, match="source is never changed"):
            publish(POSITIVE, table=table, to="t", allow_empty=True)
    with pytest.raises(SuiteError, match="not a table"):
        publish(POSITIVE, to="v")
    with pytest.raises(SuiteError, match="both the target and the quarantine"):
        publish(POSITIVE, quarantine=f"{schema}.CLEAN")
    assert (values("t"), tables()) == ([-1, 1], {"t", "v", "vv"})


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
def test_partitions(db, publish, values):
    db.sql("""CREATE TABLE t (id integer, x integer) PARTITION BY LIST (id);
        CREATE TABLE t0 PARTITION OF t FOR VALUES IN (0); CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);
        INSERT INTO t VALUES (0, -1), (1, 1)""")
    for table, to in (("t", "t0"), ("t0", "t")):
        with pytest.raises(SuiteError, match="source is never changed"):
            publish(POSITIVE, table=table, to=to)
    publish(POSITIVE)  # both rows are the first of their partitions
    assert values("clean") == [1]


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
def test_a_quoted_name_never_replaces_another_table(db, publish, tables):
    db.column("integer", [1])
    publish(POSITIVE, to="Clean")
    publish(POSITIVE, to='"Other"')
    assert tables() == {"t", "clean", "Other"}
    with pytest.raises(SuiteError, match="differs only in case"):
        publish(POSITIVE, to='"Clean"')


def test_odd_names_and_a_missing_schema(db, publish, values):
    db.table("t", 'x integer, "rowid" integer, "a ""b""; 5%" text', [(1, 0, "a"), (-1, 0, "b")])
    for _ in range(2):
        publish(POSITIVE, to='"new one"."a.b\'c"', quarantine="rejects.t")
    assert db.sql('SELECT * FROM "new one"."a.b\'c"') == [(1, 0, "a")]
    assert values("rejects.t") == [-1, -1]


def test_views_indexes_constraints_and_defaults_survive(db, publish, values):
    db.column("integer", [1, 2])
    db.sql("""CREATE TABLE clean (x bigint CHECK (x < 9), note text DEFAULT 'new', id integer PRIMARY KEY);
        CREATE INDEX by_x ON clean (x); CREATE VIEW v AS SELECT * FROM clean; INSERT INTO clean VALUES (7, 'old', 0)""")
    publish(POSITIVE)
    assert db.sql("SELECT * FROM v ORDER BY id") == [(1, "new", 0), (2, "new", 1)]
    assert db.sql("SELECT count(*) FROM pg_indexes WHERE indexname = 'by_x'") == [(1,)]


def test_a_constraint_violation_changes_nothing(db, publish, values, tables):
    db.column("integer", [1, -1, 424242])
    db.table("clean", "id integer, x integer CHECK (x < 9)", [(0, 7)])
    with pytest.raises(DatabaseError, match=r"(?i)could not write \w+.clean: .*(check|violates|constraint)") as raised:
        publish(POSITIVE, quarantine="rejects")
    assert "424242" not in str(raised.value)
    assert (raised.value.run["positive"].unexpected_count, raised.value.run.exit_code()) == (1, 3)
    left_empty = {"rejects"} if db.name in ("mysql", "mariadb") else set()  # DDL commits
    assert (values("clean"), tables()) == ([7], {"t", "clean", *left_empty})
    assert not any(db.sql(f"SELECT * FROM {table}") for table in left_empty)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("id integer, xx integer", "no column for 'x'; did you mean 'xx'"),
        ("id integer, x integer, y text", "lacks 'y'.* NULL AS y"),
    ],
)
def test_columns_must_match(db, publish, columns, message):
    db.column("integer", [1])
    db.table("clean", columns)
    with pytest.raises(SuiteError, match=message):
        publish(POSITIVE)


@pytest.mark.parametrize(
    ("own", "theirs", "fits", "does_not"),
    [
        ("bigint", "integer", 5, 2**40),
        ("bigint", "double precision", 5, 2**53 + 1),
        ("double precision", "decimal(5, 2)", 0.1, 0.125),
        ("double precision", "real", 0.5, 0.1),
        ("decimal(5, 2)", "integer", 2, 2.5),
        ("timestamp", "date", "2024-01-01", "2024-01-01 10:00"),
        ("text", "integer", "7", "007"),
    ],
)
def test_a_cast_may_lose_nothing(db, publish, values, own, theirs, fits, does_not):
    db.table("clean", f"id integer, x {theirs}")
    db.column(own, [fits, None, does_not])
    with pytest.raises(SuiteError, match=r"x is .* in the candidate and"):
        publish()
    assert values("clean") == []
    assert publish(insitu.expect("first", "id < 2", on_fail="drop")).published == 2
    assert values("clean", f"CAST(x AS {own})") == values("t WHERE id < 2")


def test_a_time_zone_is_never_guessed(db, publish):
    db.column("timestamp", ["2024-01-01"])
    db.table("clean", "id integer, x timestamptz")
    with pytest.raises(SuiteError, match="time zone"):
        publish()


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
def test_text_is_never_cut(db, publish):
    db.column("text", ["abc"])
    db.table("clean", "id integer, x varchar(2)")
    with pytest.raises(SuiteError, match="would change 1 of its values"):
        publish()


def test_a_generated_column_is_left_to_the_target(db, publish, values):
    db.column("integer", [2])
    stored = "STORED" * (db.name == "postgres")
    db.table("clean", f"id integer, x integer, twice integer GENERATED ALWAYS AS (x * 2) {stored}")
    publish()
    with pytest.raises(SuiteError, match="twice is a generated column"):
        publish(table="SELECT *, 5 AS twice FROM t")
    assert values("clean", "twice") == [4]


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
def test_an_identity_column_takes_the_candidates_values_or_its_own(db, publish):
    db.table("t", "id integer, x integer", [(40, 1)])
    db.table("clean", "id integer GENERATED ALWAYS AS IDENTITY, n integer GENERATED ALWAYS AS IDENTITY, x integer")
    publish()
    assert db.sql("SELECT * FROM clean") == [(40, 1, 1)]


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
@pytest.mark.parametrize("action", ["NO ACTION", "CASCADE", "SET NULL"])
def test_rows_that_refer_to_the_target_are_never_lost(db, publish, values, action):
    db.column("integer", [1, 2])
    db.table("clean", "id integer PRIMARY KEY, x integer", [(0, 7)])
    db.table("child", f"x integer REFERENCES clean ON DELETE {action}", [(0,)])
    if action == "NO ACTION":
        publish()
        assert values("clean") == [1, 2]
    with pytest.raises(DatabaseError if action == "NO ACTION" else SuiteError, match="clean"):
        publish(table="SELECT * FROM t WHERE id = 1")
    assert values("child") == [0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": ""}, "to is a table's name"),
        ({"to": "a.b.c.d"}, "not a table name"),
        ({"to": "clean.csv"}, "looks like a file"),
        ({"to": "clean.pq"}, "looks like a file"),
        ({"mode": "apend"}, "did you mean 'append'"),
        ({"on_fail": "quarantine"}, "one of warn, drop, fail"),
        ({"dry_run": "false"}, "dry_run cannot be"),
        ({"retention": "30d"}, "needs a quarantine"),
        ({"retention": 30, "quarantine": "q"}, "a duration"),
        ({"retention": "0d", "quarantine": "q"}, "a duration"),
        ({"retention": "6M", "quarantine": "q"}, "minutes or months"),
        ({"retention": "6m", "quarantine": "q"}, "minutes or months"),
        ({"run_id": ""}, "run_id is empty"),
        ({"dryrun": True}, "no option 'dryrun'"),
    ],
)
@pytest.mark.only_on("duckdb", reason="it is about DuckDB itself")
def test_a_wrong_argument_is_named(db, publish, options, message):
    with pytest.raises(SuiteError, match=message):
        publish(**options)


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
def test_a_slice_that_the_statistics_have_not_seen_is_not_joined_row_by_row(db, publish):
    db.sql("""CREATE TABLE t WITH (autovacuum_enabled = off) AS SELECT 1 AS day, x FROM generate_series(1, 999) x;
        ANALYZE t; INSERT INTO t SELECT 2, x FROM generate_series(-99, 999) x""")
    plans = []
    with db.connect("-c session_preload_libraries=auto_explain -c auto_explain.log_min_duration=0") as own:
        own.execute("SET auto_explain.log_level = notice")
        own.add_notice_handler(lambda notice: plans.append(notice.message_primary))
        publish(POSITIVE, where="day = 2", target=own)
    (plan,) = [plan for plan in plans if "Insert on clean" in plan]
    assert "Anti Join" in plan
    assert "Nested Loop" not in plan


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
def test_a_role_with_only_the_documented_privileges(db, publish, values):
    db.column("integer", [1, -1])
    publish(POSITIVE, quarantine="rejects", run_id="first")
    role = f"publisher_{uuid4().hex}"
    db.sql(f"""CREATE ROLE {role}; GRANT USAGE ON SCHEMA public TO {role}; GRANT SELECT ON t TO {role};
        GRANT SELECT, INSERT, DELETE ON clean TO {role}; GRANT SELECT, INSERT ON rejects, _insitu_ledger TO {role}""")
    try:
        with db.connect(f"-c role={role}") as own:
            for run_id in ("second", "third"):  # the last shows that the grants survived
                assert publish(POSITIVE, quarantine="rejects", target=own, run_id=run_id).status == "published"
    finally:
        db.sql(f"DROP OWNED BY {role}; DROP ROLE {role}")
    assert values("rejects") == [-1] * 3


def test_a_slice_must_mean_the_same_in_the_targets_types(db, publish, values):
    db.column("text", ["10"])
    db.table("clean", "id integer, x integer", [(0, 1)])
    with pytest.raises(SuiteError, match="means something else"):
        publish(where="x < '2'")
    assert values("clean") == [1]


def test_an_empty_load_is_never_reported_as_passing(db, tmp_path):
    db.column("integer", [])
    db.table("clean", "id integer, x integer", [(0, 7)])
    told = []
    suite = insitu.Suite("s", [POSITIVE], table="t", actions=insitu.Actions(error=lambda: told.append(1)))
    done = insitu.publish(suite, db.target, to="clean", history=f"sqlite:///{tmp_path}/history.db")
    assert (bool(done), done.run.to_gx()["success"], told, done.exit_code()) == (False, False, [1], 1)
    assert all("allow_empty" in text for text in (done.run.to_html(), done.run.to_junit(), done.run.to_markdown()))


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
@pytest.mark.parametrize(
    ("table", "to"),
    [
        ("SELECT * FROM all_of('t')", "t"),
        ("SELECT * FROM all_of('t0')", "t"),
        ("SELECT * FROM all_of('t')", "t0"),
        ("SELECT id, x_of(id) AS x FROM generate_series(0, 1) id", "t"),
        ("v", "t"),
    ],
)
@pytest.mark.parametrize("also", [None, "check", "where", "function in where"])
def test_a_source_behind_a_function_is_never_the_target(db, publish, values, table, to, also):
    db.sql("""CREATE TABLE t (id integer PRIMARY KEY, x integer) PARTITION BY LIST (id);
        CREATE TABLE t0 PARTITION OF t DEFAULT; INSERT INTO t VALUES (0, 1), (1, -1);
        CREATE FUNCTION all_of(name text) RETURNS TABLE (id integer, x integer) LANGUAGE plpgsql
          AS $$BEGIN RETURN QUERY EXECUTE 'SELECT * FROM ' || name; END$$;
        CREATE FUNCTION x_of(n integer) RETURNS integer LANGUAGE sql SET enable_seqscan = off
          AS 'SELECT x FROM t WHERE id = n';
        CREATE VIEW v AS SELECT * FROM all_of('t')""")
    checks = [POSITIVE, *[col("id").references("t.id")] * (also == "check")]
    where = {"where": "id <= (SELECT max(id) FROM t)", "function in where": "x_of(id) IS NOT NULL"}.get(also)
    with pytest.raises(SuiteError, match="source is never changed"):
        publish(*checks, table=table, to=to, where=where)
    assert all(publish(*checks, table=table, where=where) for _ in range(2))
    assert (values("t"), values("clean")) == ([-1, 1], [1])


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
@pytest.mark.parametrize(("table", "runs"), [("SELECT * FROM t", 1), ("SELECT * FROM f()", 2)])
def test_a_check_and_where_may_read_the_target_of_a_query(db, publish, values, table, runs):
    db.column("integer", [1, 2])
    db.table("clean", "id integer, x integer", [(0, 1)])
    db.sql("CREATE FUNCTION f() RETURNS SETOF t LANGUAGE plpgsql AS $$BEGIN RETURN QUERY SELECT * FROM t; END$$")
    known, sent = col("id").references("clean.id", on_fail="warn"), []
    with after_each_statement(sent.append):
        publish(known, table=table, mode="append", where="id > (SELECT max(id) FROM clean)")
    assert 1 + sum(sql.startswith("EXPLAIN (ANALYZE") for sql in sent) == runs
    assert publish(known, table=table, mode="append")
    assert values("clean") == [1, 1, 2, 2]


@pytest.mark.only_on("duckdb", reason="it is about DuckDB itself")
@pytest.mark.parametrize("suite", [insitu.Suite("empty"), {"name": "empty", "expectations": []}])
def test_a_suite_with_no_checks_is_refused(db, tables, suite):
    db.column("integer", [1])
    with pytest.raises(SuiteError, match="has no checks"):
        insitu.publish(suite, db.target, table="t", to="clean")
    assert tables() == {"t"}


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
def test_a_name_that_would_be_cut_short_is_refused(db, publish):
    db.column("integer", [1])
    with pytest.raises(SuiteError, match="63 bytes"):
        publish(to="é" * 32)


@pytest.mark.only_on("duckdb", reason="it is about DuckDB itself")
def test_a_slice_is_not_widened_by_the_targets_collation(db, publish):
    db.table("t", "k text", [("EU",)])
    db.sql("CREATE TABLE clean (k text COLLATE nocase); INSERT INTO clean VALUES ('eu')")
    with pytest.raises(SuiteError, match="collation"):
        publish(where="k = 'EU'")


def test_a_subquery_of_where_may_refer_to_the_candidate_by_name(db, publish, values):
    db.column("integer", [1, 2])
    db.table("wanted", "id integer", [(1,)])
    db.table("clean", "id bigint, x integer", [(0, 7), (1, 8)])
    publish(where="EXISTS (SELECT 1 FROM wanted w WHERE w.id = t.id)")
    assert values("clean") == [2, 7]


def test_a_column_of_bare_nulls_can_take_values_later(db, publish, values):
    db.column("integer", [1])
    for note in ("NULL", "'a'", "NULL"):
        publish(table=f"SELECT x, {note} AS note FROM t", mode="append")
    assert values("clean", "note") == ["a", None, None]
