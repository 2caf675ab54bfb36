"""No trigger, rule, policy or column name lets a dropped row in, doubles a row or loses one."""

from uuid import uuid4

import duckdb
import pytest

import insitu
from insitu import DatabaseError, SuiteError, col

pytestmark = pytest.mark.only_on("postgres", reason="it is about Postgres's triggers, rules, roles and sequences")

POSITIVE = insitu.expect("positive", "x >= 0", on_fail="drop")
BOTH = pytest.mark.only_on("postgres", "duckdb", reason="only there can a whole publication be rolled back")


def trigger(when, body, *, deferred=False):
    kind, timing = ("CONSTRAINT TRIGGER", "INITIALLY DEFERRED") if deferred else ("TRIGGER", "")
    return f"""CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN {body}; END$$;
        CREATE {kind} meddle {when} {timing} FOR EACH ROW EXECUTE FUNCTION meddle()"""


@pytest.fixture
def published(db, publish):
    """All three outputs exist, and the source has one bad row."""
    db.column("integer", [1, -1, 2])
    publish(POSITIVE, quarantine="rejects", run_id="first")


@pytest.fixture
def role(db):
    """A connection whose role owns nothing, and may do anything to the tables that exist when it is made."""
    name = f"publisher_{uuid4().hex}"
    db.sql(f"CREATE ROLE {name}; GRANT ALL ON SCHEMA public TO {name}")
    db.sql(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO {name}")
    with db.connect(f"-c role={name}") as connection:
        yield connection
    db.sql(f"DROP OWNED BY {name}; DROP ROLE {name}")


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(
    "meddling",
    [
        trigger("BEFORE INSERT ON clean", "RETURN CASE WHEN NEW.x = 1 THEN NEW END"),
        trigger("BEFORE DELETE ON clean", "RETURN NULL"),
        trigger("BEFORE INSERT OR DELETE ON clean", "RETURN NULL"),
        trigger("BEFORE INSERT ON rejects", "RETURN NULL"),
        trigger("BEFORE INSERT ON _insitu_ledger", "RETURN NULL"),
        trigger("AFTER INSERT ON rejects", "INSERT INTO clean VALUES (NEW.id, NEW.x); RETURN NEW", deferred=True),
        "CREATE RULE meddle AS ON DELETE TO clean DO INSTEAD NOTHING",
        "CREATE RULE meddle AS ON INSERT TO clean DO INSTEAD NOTHING",
    ],
)
def test_a_table_that_gains_or_loses_other_rows_is_rolled_back(db, published, publish, values, meddling, dry_run):
    db.sql(f"UPDATE t SET x = 3 WHERE x = 2; {meddling}")
    with pytest.raises(DatabaseError, match=r"instead of \d because of the (trigger|rule) meddle on"):
        publish(POSITIVE, quarantine="rejects", run_id="second", dry_run=dry_run)
    assert (values("clean"), values("rejects")) == ([1, 2], [-1])


@pytest.mark.parametrize("when", ["AFTER INSERT ON rejects", "AFTER DELETE ON clean"])
def test_what_was_judged_is_written_though_a_trigger_changes_the_source(db, published, publish, values, when):
    db.sql(trigger(when, "UPDATE t SET x = -9; RETURN NULL"))
    assert publish(POSITIVE, quarantine="rejects").published == 2
    assert values("clean") == [1, 2]


def test_a_trigger_may_route_rows_to_a_child(db, published, publish, values):
    db.sql("CREATE TABLE child () INHERITS (clean)")
    db.sql(trigger("BEFORE INSERT ON clean", "INSERT INTO child VALUES (NEW.*); RETURN NULL"))
    assert publish(POSITIVE).published == 2
    assert values("clean") == values("child") == [1, 2]


@pytest.mark.only_on("duckdb", reason="it is about DuckDB's triggers")
@pytest.mark.skipif(duckdb.__version__.startswith("1."), reason="DuckDB 1 has no triggers")
def test_a_trigger_on_duckdb(db, published, publish, values):
    db.sql("CREATE TRIGGER meddle AFTER INSERT ON rejects FOR EACH STATEMENT INSERT INTO clean VALUES (1, -1)")
    with pytest.raises(DatabaseError, match="because of the trigger meddle on rejects"):
        publish(POSITIVE, quarantine="rejects", mode="append")
    assert values("clean") == [1, 2]


@pytest.mark.parametrize(
    ("hidden", "table"),
    [("clean", "t"), ("t", "t"), ("t", "SELECT * FROM t"), ("t", "v"), ("t", "SELECT * FROM all_of_t()")],
)
def test_a_replace_is_refused_where_rows_are_hidden(db, role, publish, values, hidden, table):
    db.column("integer", [1, 2])
    db.sql(f"""CREATE TABLE clean AS TABLE t; CREATE VIEW v WITH (security_invoker) AS TABLE t;
        CREATE FUNCTION all_of_t() RETURNS SETOF t LANGUAGE plpgsql AS $$BEGIN RETURN QUERY TABLE t; END$$;
        ALTER TABLE {hidden} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY few ON {hidden} USING (x = 1) WITH CHECK (true)""")
    with pytest.raises(SuiteError, match="row-level security"):
        publish(POSITIVE, table=table, target=role)
    assert values("clean") == [1, 2]
    assert publish(POSITIVE, table=table, target=role, mode="append")


@BOTH
def test_any_column_name_is_published(db, publish, values):
    names = ["__insitu_row", "__insitu_marked", "__insitu_failed0", "__text", "__copy", "__value0", "found", "new"]
    db.table("t", f"x integer, {', '.join(f'{name} integer' for name in names)}", [(x, *[7] * 8) for x in (1, -1)])
    for _ in range(2):
        publish(POSITIVE, col("x").at_least(0), quarantine="rejects", run_id="one")
    publish(POSITIVE, quarantine="rejects", run_id="one")
    assert (db.sql("SELECT * FROM clean"), values("rejects")) == ([(1, *[7] * 8)], [-1])


@pytest.mark.skip_on("spark", reason="Spark cannot publish")
def test_more_failing_checks_than_one_scan_marks(db, publish, values, reasons):
    db.column("integer", [0, 1, 70, 200])
    checks = [col("x").at_most(n, name=f"c{n}", on_fail="drop" if n > 60 else "warn") for n in range(130)]
    assert publish(*checks, quarantine="rejects").failed == 3
    assert values("clean") == [0, 1]
    assert reasons() == [(2, [f"c{n}" for n in range(70)]), (3, [f"c{n}" for n in range(130)])]


@BOTH
@pytest.mark.parametrize("column", ["x integer NOT NULL", "x integer UNIQUE", "x integer CHECK (x > 1)"])
def test_a_dry_run_meets_the_targets_constraints(db, publish, values, column):
    db.column("integer", [1, 1, None])
    db.table("clean", f"id integer, {column}", [(0, 7)])
    with pytest.raises(DatabaseError, match="could not write"):
        publish(dry_run=True)
    assert publish(table="SELECT id, 9 AS x FROM t WHERE id = 0", dry_run=True)
    assert values("clean") == [7]


@pytest.mark.parametrize(
    ("column", "written", "following"),
    [
        ("integer GENERATED ALWAYS AS IDENTITY", 40, 41),
        ("serial", 1, 2),
        ("numeric DEFAULT nextval('shared')", 40, 41),
        ("integer GENERATED BY DEFAULT AS IDENTITY (START 100)", 40, 100),
        ("integer GENERATED BY DEFAULT AS IDENTITY (INCREMENT -1)", -40, -41),
    ],
)
def test_a_sequence_ends_up_past_the_values_written(db, publish, column, written, following):
    db.sql(f"CREATE SEQUENCE shared; CREATE TABLE clean (id {column}, x integer)")
    publish(table="SELECT 900 AS id, 1 AS x", dry_run=True)
    publish(table=f"SELECT {written} AS id, 1 AS x")
    assert db.sql("INSERT INTO clean (x) VALUES (2) RETURNING id") == [(following,)]


@pytest.mark.only_on("duckdb", reason="it is about DuckDB's sequences")
def test_a_sequence_on_duckdb(db, publish):
    db.sql("CREATE SEQUENCE ids; CREATE TABLE clean (id integer DEFAULT nextval('ids'), x integer)")
    publish(table="SELECT 900 AS id, 1 AS x", dry_run=True)
    publish(table="SELECT 40 AS id, 1 AS x")
    assert db.sql("INSERT INTO clean (x) VALUES (2) RETURNING id") == [(41,)]


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_sequence_that_the_role_cannot_advance_is_named(db, role, publish, values, dry_run):
    db.sql("CREATE TABLE clean (id serial, x integer); GRANT SELECT ON clean_id_seq TO public")
    with pytest.raises(DatabaseError, match="permission denied for sequence clean_id_seq"):
        publish(table="SELECT 40 AS id, 1 AS x", target=role, dry_run=dry_run)
    assert values("clean") == []
