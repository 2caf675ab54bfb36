"""Tables, views and queries, by every kind of connection."""

import duckdb
import psycopg
import pytest
import sqlalchemy as sa

import insitu
from insitu import col

x = col("x")
SUITE = insitu.Suite(
    "test", [x.at_least(0), insitu.expect("broken", "1 / (x - x) > CAST('?' || x AS integer)")], table="t"
)


def answers(run):
    return [(result.status, result.unexpected_count) for result in run]


def test_a_view_or_a_query_is_checked_like_a_table(db):
    db.column("integer", [1, -1, -2])
    db.sql("CREATE VIEW v AS SELECT * FROM t WHERE id < 2")
    for table in ("v", "V", "SELECT * FROM t WHERE id < 2;", "WITH c AS (SELECT * FROM v) SELECT * FROM c -- all"):
        assert db.failing(x.at_least(0), table=table) == [1]


def test_a_slice_limits_every_check_and_query(db):
    db.column("integer", [-1, -1, -1, 5])
    run = db.validate(x.at_least(0), x.unique(), x.sum(min=0), insitu.row_count(), where="id >= 2 OR id < 0")
    assert [db.failing_ids(result) for result in run.results[:2]] == [[2], []]
    assert [result.observed_value for result in run.results[2:]] == [4, 2]
    assert len(run.rows("x.at_least")) == 1


@pytest.mark.skip_on("snowflake", "spark", reason="its set-up SQL is beyond Spark and the emulator")
def test_names_may_be_awkward(db):
    db.sql('CREATE SCHEMA "Field Ops"')
    db.table('"Field Ops"."a.b ""c"""', '"select" integer, "50% :x" integer', [(1, -1)])
    run = db.validate(col("50% :X").at_least(0), table='field ops."a.b ""c"""', key="SELECT")
    assert db.failing_ids(run.results[0]) == [1]


def test_checks_are_skipped_by_name_or_tag(db):
    db.column("integer", [None])
    run = db.validate(x.not_null(), x.null(), col("gone").null(tags="slow"), skip=["x.not_null", "slow"])
    assert [result.status for result in run] == ["skipped", "passed", "skipped"]
    assert run.exit_code() == 0


@pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")
def test_a_skip_that_fits_no_check_of_any_suite_is_refused(db):
    db.column("integer", [None])
    one, other = insitu.Suite("one", [x.null(tags="slow")]), insitu.Suite("other", [insitu.each().not_null()])
    done = insitu.checkpoint([one, other], db.target, table="t", skip=["slow", "x.not_null"])
    assert [result.status for run in done for result in run] == ["skipped", "passed", "skipped"]
    for suites, word in (([one], "slwo"), ([one, other], "slwo"), ([other], "y.not_null")):
        with pytest.raises(insitu.SuiteError, match=f"cannot skip '{word}'.*did you mean"):
            insitu.checkpoint(suites, db.target, table="t", skip=word)


@pytest.mark.parametrize("name", ["values (1).csv", "with tax.csv", "from vendor.csv", "(old) x.csv", "select all.tsv"])
def test_a_file_whose_name_starts_as_sql_does_is_a_file(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text("x\n1\n-1\n")
    suite = insitu.Suite("test", [x.at_least(0), col("x * 1").references(name, key="x")])
    for run in (insitu.validate(suite, name), insitu.validate(suite, table=name)):
        assert answers(run) == [("failed", 1), ("passed", 0)]
    with pytest.raises(insitu.DatabaseError, match="there is no file"):
        insitu.validate(suite, "values (2).csv")


@pytest.mark.only_on("postgres", reason="it is about Postgres's drivers")
@pytest.mark.parametrize("driver", ["psycopg", "psycopg2"])
@pytest.mark.parametrize("isolation", ["AUTOCOMMIT", "READ COMMITTED"])
def test_a_users_engine_and_connection_are_left_as_they_were(db, driver, isolation):
    pytest.importorskip(driver)
    db.column("integer", [1, -1])
    engine = sa.create_engine(db.target.replace("postgresql", f"postgresql+{driver}"), isolation_level=isolation)
    run = insitu.validate(SUITE, engine)
    assert (answers(run), run.snapshot, engine.pool.checkedout()) == ([("failed", 1), ("errored", None)], True, 0)
    assert len(run.rows("x.at_least")) == 1
    with engine.connect() as connection:
        insitu.validate(SUITE, connection)
        assert not connection.in_transaction()
        connection.exec_driver_sql("SET TimeZone = 'Asia/Tokyo'; INSERT INTO t VALUES (2, -2)")
        assert answers(insitu.validate(SUITE, connection)) == [("failed", 2), ("errored", None)]
        assert connection.exec_driver_sql("SHOW TimeZone").scalar() == "Asia/Tokyo"
        connection.exec_driver_sql("INSERT INTO t VALUES (3, -3)")
        connection.commit()
    engine.dispose()
    assert db.sql("SELECT count(*) FROM t") == [(4,)]


@pytest.mark.only_on("postgres", reason="it is about Postgres's drivers")
def test_a_psycopg_connection_will_do(db):
    db.column("integer", [-1])
    with psycopg.connect(db.target) as connection:
        assert answers(insitu.validate(SUITE, connection))[0] == ("failed", 1)
        assert connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE


def test_a_duckdb_connection_is_left_as_it_was():
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'Asia/Tokyo'; CREATE TEMP TABLE t AS SELECT -1 AS x")
        run = insitu.validate(SUITE, connection)
        assert (answers(run), run.snapshot) == ([("failed", 1), ("errored", None)], True)
        assert connection.execute(run.results[0].unexpected_index_query).fetchall() == [(-1,)]
        assert connection.execute("SELECT current_setting('TimeZone')").fetchall() == [("Asia/Tokyo",)]


@pytest.mark.only_on("postgres", reason="it is about Postgres's drivers")
def test_how_a_connection_gives_its_rows_does_not_matter(db):
    db.column("integer", [-1])
    engine = sa.create_engine(db.target.replace("postgresql", "postgresql+psycopg"), poolclass=sa.NullPool)
    with psycopg.connect(db.target, row_factory=psycopg.rows.dict_row) as connection:
        for target in (connection, engine.execution_options(stream_results=True)):
            assert answers(insitu.validate(SUITE, target))[0] == ("failed", 1)
        assert connection.execute("SELECT 1 AS n").fetchall() == [{"n": 1}]


@pytest.mark.only_on("postgres", "duckdb", reason="elsewhere a connection reaches other databases")
def test_a_wrong_database_is_named_as_the_fault(db):
    db.sql("CREATE SCHEMA shop; CREATE TABLE shop.t (x integer)")
    with pytest.raises(insitu.DatabaseError, match=r"has shop\.t, but its database is not elsewhere"):
        db.validate(col("x").not_null(), table="elsewhere.shop.t")
