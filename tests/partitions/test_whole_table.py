"""The whole of a partitioned table: what is reused, what is trusted, and what is stored."""

import sqlite3
import zlib
from contextlib import closing

import duckdb
import pytest

import insitu
from insitu import col

x = col("x")
NOW = "2025-01-10T06:00:00Z"
needs_update = pytest.mark.skip_on("spark", reason="its plain tables have no UPDATE")
only_postgres = pytest.mark.only_on("postgres", reason="it has a signal for each partition")


@pytest.fixture
def validate(db, tmp_path):
    """On ten days of two rows each."""
    rows = [(7_000_000 + n, f"2025-01-{n // 2 + 1:02}", n, "secret") for n in range(20)]
    db.table("t", "id integer, day date, x integer, name text", rows)
    defaults = {"partition_by": "day", "history": tmp_path / "history.db", "now": NOW}
    return lambda *checks, **options: db.validate(*checks or [x.at_least(0)], **defaults | options)


def counts(run):
    return run.partitions.measured, run.partitions.reused, run.partitions.trusted


@only_postgres
def test_only_what_changed_is_measured_and_an_old_key_is_found(db, validate):
    checks = x.at_least(0), col("id").unique()
    assert counts(validate(*checks)) == (10, 0, 0)
    db.sql("INSERT INTO t VALUES (7000000, '2025-01-11', -1, 'again')")
    run = validate(*checks)
    assert [result.unexpected_count for result in run] == [1, 2]
    assert run.notices[0] == "Partitions by day: 1 measured (1 row), 10 reused (20 rows)."
    assert all("2025-01-11" in statement.sql for statement in run.statements[1:])


@only_postgres
def test_a_transaction_that_commits_late_is_seen(db, validate):
    with db.connect(autocommit=False) as late:
        late.execute("UPDATE t SET x = -1 WHERE x = 0")
        db.sql("UPDATE t SET x = 1 WHERE x = 1")
        assert validate().success
    assert not validate().success


@only_postgres
def test_declared_partitions_that_are_dropped_or_truncated_and_a_renamed_label(db, validate):
    db.sql("DROP TABLE t; CREATE TYPE mood AS ENUM ('ok')")
    db.sql("CREATE TABLE t (id integer, day integer, x mood) PARTITION BY LIST (day)")
    for day in range(4):
        db.sql(f"CREATE TABLE t{day} PARTITION OF t FOR VALUES IN ({day}); INSERT INTO t VALUES (1, {day}, 'ok')")
    check = x.equals("ok")
    validate(check)
    db.sql("DROP TABLE t0; TRUNCATE t1; INSERT INTO t VALUES (1, 1, NULL)")
    run = validate(check)
    assert (counts(run), run.results[0].element_count, run.results[0].missing_count) == ((1, 2, 0), 3, 1)
    db.sql("ALTER TYPE mood RENAME VALUE 'ok' TO 'bad'")
    assert validate(check).results[0].unexpected_count == 2


@only_postgres
def test_a_view_is_measured_in_full(db, validate):
    db.sql("CREATE VIEW v AS SELECT * FROM t")
    assert [counts(validate(table="v")) for _ in range(2)] == [(10, 0, 0)] * 2


@needs_update
def test_settled_partitions_are_trusted_until_a_full_run(db, validate):
    validate(settled_after="3d")
    db.sql("UPDATE t SET x = -1 WHERE day IN ('2025-01-02', '2025-01-08')")
    run = validate(settled_after="3d")
    assert (run.results[0].unexpected_count, run.partitions.trusted) == (2, 6)
    assert "taken on trust as settled, and not looked at: 6" in run.to_markdown()
    full = validate(settled_after="3d", full=True)
    assert (full.results[0].unexpected_count, counts(full), full.partitions.changed) == (4, (10, 0, 0), ("2025-01-02",))
    assert validate(settled_after="3d").results[0].unexpected_count == 4


@needs_update
def test_a_partition_is_trusted_only_once_it_was_seen_settled(db, validate):
    validate(settled_after="3d")
    db.sql("UPDATE t SET x = -1 WHERE day = '2025-01-09'")
    assert not validate(settled_after="3d", now="2025-03-01T00:00:00Z").success


def test_what_was_only_trusted_is_never_taken_for_proved(tmp_path):
    def write(day, value):
        duckdb.execute(f"COPY (SELECT DATE '2025-01-0{day}' AS day, {value} AS x) TO '{tmp_path}/{day}.parquet'")

    def validate(**options):
        suite = insitu.Suite("s", [x.at_least(0)], table=f"{tmp_path}/*.parquet", partition_by="day")
        return insitu.validate(suite, history=tmp_path / "history.db", **options)

    write(1, 1), write(2, 1)
    validate()
    assert validate().statements == validate(settled_after="1d").statements == ()
    write(1, -1)
    assert validate(settled_after="1d").success
    assert not validate().success


def test_a_where_that_reads_another_table_has_the_partitions_listed_afresh(tmp_path):
    rows = "SELECT DATE '2025-01-01' + CAST(n AS int) AS day, n AS x FROM range(5) AS r (n)"
    duckdb.execute(f"COPY ({rows}) TO '{tmp_path}/t.parquet'")
    where = f"x <= (SELECT loaded FROM '{tmp_path}/loads.parquet')"
    suite = insitu.Suite("s", [x.at_least(0)], table=f"{tmp_path}/t.parquet", partition_by="day", where=where)
    for loaded in (2, 4):
        duckdb.execute(f"COPY (SELECT {loaded} AS loaded) TO '{tmp_path}/loads.parquet'")
        run = insitu.validate(suite, history=tmp_path / "history.db")
        assert counts(run) == (loaded + 1, 0, 0)
    assert "where depends on a subquery" in run.notices[1]


@only_postgres
def test_numbers_that_rest_on_trust_end_with_it(db, validate):
    validate(settled_after="3d")
    db.sql("INSERT INTO t VALUES (1, '2025-01-01', 99, 'late')")
    validate(x.at_most(50), settled_after="3d")  # a new check sees the row, and the partition's signal does not
    db.sql("DELETE FROM t WHERE name = 'late'")
    assert validate(x.at_most(50)).success


@only_postgres
def test_many_new_keys_of_each_type_are_found_among_the_old(db, validate):
    db.sql("DROP TABLE t; CREATE TABLE t (day integer, n smallint, code char(8), token uuid, id integer)")
    load = "INSERT INTO t SELECT {}, n, 'c' || n, CAST(md5('' || n) AS uuid) FROM generate_series({}, {}) AS n".format
    checks = col("n").unique(), col("code").unique(), insitu.unique(["token", "n"])
    db.sql(load(1, -9_000, 99))
    validate(*checks)
    db.sql(load(2, 0, 6_000) + "; INSERT INTO t VALUES (2), (2)")
    run = validate(*checks)
    assert [result.unexpected_count for result in run] == [200, 200, 200]
    assert [("GET_BIT" in statement.sql, statement.error) for statement in run.statements[2:]] == [(True, None)] * 3


@only_postgres
def test_a_users_function_is_measured_again_whatever_its_name(db, validate):
    define = "CREATE OR REPLACE FUNCTION is_ascii(text) RETURNS boolean LANGUAGE sql AS 'SELECT {}'".format
    for answer in (True, False):
        db.sql(define(answer))
        assert validate(insitu.expect("is_ascii(name)")).success is answer


@only_postgres
def test_a_selection_keeps_its_counts_only_if_it_has_all_of_the_suites_checks(db, validate, tmp_path):
    suite = insitu.Suite("s", [x.at_least(0), x.not_null()], table="t", partition_by="day")

    def reused(term):
        return insitu.checkpoint([suite], db.target, select=term, history=tmp_path / "h.db")["s"].partitions.reused

    assert list(map(reused, ["x.not_null", "s", "x.not_null", "s"])) == [0, 0, 10, 10]


def test_with_no_store_nothing_is_said_of_reuse_unless_it_was_asked_for(validate):
    assert validate(history=None).notices == ()
    assert "no history store" in validate(history=None, settled_after="3d").notices[1]


def test_no_key_and_no_text_is_stored(validate, tmp_path):
    checks = col("id").max(min=0), col("name").max(min="a"), col("id").unique(), x.sum(min=0, segment_by="name")
    first, second = validate(*checks, settled_after="1d"), validate(*checks, settled_after="1d")
    assert [result.metrics for result in first] == [result.metrics for result in second]
    assert list(second.results[3].segments[0].segment.values()) == ["secret"]
    with closing(sqlite3.connect(tmp_path / "history.db")) as store:
        ((state,),) = store.execute("SELECT state FROM insitu_states")
    assert b"secret" not in zlib.decompress(state)
    assert b"70000" not in zlib.decompress(state)


@pytest.mark.only_on("duckdb", reason="the store is the same for every engine")
def test_a_damaged_or_missing_store_costs_only_time(validate, tmp_path):
    validate(settled_after="1d")
    with closing(sqlite3.connect(tmp_path / "history.db")) as store, store:
        store.execute("UPDATE insitu_states SET state = x'00'")
    for history in (tmp_path / "history.db", tmp_path / "no" / "folder.db", None):
        run = validate(settled_after="1d", history=history)
        assert (counts(run), run.results[0].element_count, run.success) == ((10, 0, 0), 20, True)


@pytest.mark.only_on("duckdb", reason="the limit is the same for every engine")
def test_the_limit_on_partitions_holds_at_its_edge(db, validate):
    db.sql("CREATE OR REPLACE TABLE t AS SELECT range AS id, range AS day, 1 AS x FROM range(20000)")
    assert counts(validate()) == (20_000, 0, 0)
    db.sql("INSERT INTO t VALUES (1, NULL, 1)")
    with pytest.raises(insitu.SuiteError, match="over 20,000 values"):
        validate()


@pytest.mark.only_on("duckdb", reason="these are refused before an engine matters")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"partition_by": "dya"}, "in partition_by: there is no column 'dya'.*did you mean 'day'"),
        ({"partition_by": "round(random())"}, "from that row alone"),
        ({"settled_after": "soon"}, "in settled_after: 'soon' is not a duration"),
        ({"partition_by": "x", "settled_after": "1d"}, "needs partitions by date"),
        ({"partition": "tuesday"}, "in partition: the date 'tuesday'"),
        ({"partition": "latest", "partition_by": None}, "need partition_by"),
    ],
)
def test_a_wrong_option_is_named(validate, options, message):
    with pytest.raises(insitu.SuiteError, match=message):
        validate(**options)


@only_postgres
def test_the_plan_says_what_cannot_be_merged(db, validate, cli, tmp_path):
    suite = tmp_path / "suite.yml"
    checks = "[not_null, unique, {median: {min: 0}}]"
    suite.write_text(f"table: t\npartition_by: day\ncolumns: {{x: {checks}}}\nchecks: [{{expect: day < now()}}]")
    lines = cli("plan", suite, "--url", db.target).stdout.splitlines()
    assert [line for line in lines if "in full" in line] == [
        "--   x.median is measured in full in every run, as it needs all rows at once",
        "--   expect is measured in full in every run, as it depends on the time",
    ]


@pytest.mark.only_on("snowflake", reason="its signal speaks for the whole table")
def test_an_unchanged_snowflake_table_is_not_read(db, validate, monkeypatch):
    """The emulator has no commit times, so the test gives them."""
    from insitu.dialects.snowflake.driver import SnowflakeDriver

    commits, run = [1], SnowflakeDriver.run
    asks_commit = lambda statement: "SYSTEM$LAST_CHANGE_COMMIT_TIME" in str(statement)  # noqa: E731
    monkeypatch.setattr(SnowflakeDriver, "run", lambda d, s: [(len(commits), None)] if asks_commit(s) else run(d, s))
    checks = x.at_least(0), x.unique()
    validate(*checks)
    assert (counts(again := validate(*checks)), again.statements) == ((0, 10, 0), ())
    db.sql("UPDATE t SET x = -1 WHERE x < 2")
    commits.append(2)
    assert [result.unexpected_count for result in validate(*checks)] == [2, 2]


@only_postgres
def test_state_outlives_a_change_in_how_sql_is_rendered(validate, monkeypatch):
    from insitu.dialects import Dialect

    checks = x.between(0, 5), x.sum(min=0), x.unique()
    validate(*checks)
    render = Dialect.sql
    monkeypatch.setattr(Dialect, "sql", lambda dialect, tree: render(dialect, tree).replace(" OR ", "  OR  "))
    assert [statement.reason for statement in validate(*checks).statements] == ["finds the partitions of public.t"]


def test_a_day_that_was_missing_is_not_trusted_when_it_arrives(db, validate):
    rows = [(n, f"2025-01-{n:02}", 1) for n in range(1, 11) if n != 3]
    db.table("t", "id integer, day date, x integer", rows)
    validate(settled_after="3d")
    db.sql("INSERT INTO t VALUES (3, DATE '2025-01-03', -1)")
    run = validate(settled_after="3d")
    assert (run.results[0].unexpected_count, run.row_count, run.partitions.trusted) == (1, 10, 5)


def test_trust_ends_when_every_recent_partition_has_gone(db, validate):
    db.table("t", "id integer, day date, x integer", [(0, None, 1), *((n, f"2025-01-{n:02}", 1) for n in range(1, 11))])
    validate(settled_after="3d")
    db.table("t", "id integer, day date, x integer", [(0, None, 1), (1, "2025-01-11", 1)])
    run = validate(settled_after="3d")
    assert (run.row_count, counts(run)) == (2, (2, 0, 0))


def test_change_takes_a_days_partitions_together_from_the_state(db, validate):
    db.table("t", "id integer, day date, x integer", [(n, f"2025-01-{n // 4 + 1:02}", n % 2) for n in range(38)])
    checks = insitu.row_count(change="20%"), x.sum(change="20%")
    for _ in range(2):
        run = validate(*checks, partition_by=["day", "x"])
        assert [(result.metrics[f"latest_{result.kind}"], result.metrics["baseline"]) for result in run] == [
            (2, 4),
            (1, 2),
        ]
