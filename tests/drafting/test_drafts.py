from datetime import date, timedelta

import duckdb
import flights
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import insitu
from insitu.dialects import scratch

local = pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")


def failing(run):
    return {result.name for result in run if not result.success}


def drafted(db, table="t", **options):
    """A draft, which must pass on its own table and have taken no more than three scans."""
    draft = insitu.draft(db.target, table, **options)
    assert len(draft.statements) <= 3 and "Not profiled" not in draft.text, draft.text
    run = insitu.validate(draft.suite, db.target, **options)
    assert not failing(run), (draft.text, [result.diagnostics for result in run])
    return draft, {result.name: result.arguments for result in run}


def series(db, rows, columns):
    db.sql(f"CREATE TABLE t AS SELECT {columns} FROM generate_series(1, {rows}) AS s (n)")


@local
def test_january_predicts_february_and_catches_what_is_planted(db):
    flights.load(db)
    draft, checks = drafted(db, "flights", where="month = 1")
    assert "OO" not in checks["carrier.in"]["values"]  # it flew once
    assert len(checks) > 30 and failing(db.validate(draft.suite, where="month = 2")) == set()
    one = "month = 2 AND day = 1 AND carrier = 'HA'"
    db.sql(f"INSERT INTO flights SELECT * FROM flights WHERE {one}")
    db.sql(f"UPDATE flights SET dest = NULL WHERE {one.replace('day = 1', 'day = 2')}")
    db.sql(f"UPDATE flights SET carrier = 'ZZ', origin = 'BOS' WHERE {one.replace('day = 1', 'day = 3')}")
    caught = failing(db.validate(draft.suite, where="month = 2"))
    assert caught == {"no_repeated_rows", "dest.not_null", "carrier.in", "origin.in"}


def test_each_kind_of_check_is_drafted_on_every_engine(db):
    rows = [
        (n, ["new", "paid", "NO"][n % 3], n % 40 * 2.5, f"u{n}@example.com", f"AB-{n % 50}", date(2025, 3, 1 + n % 9))
        for n in range(1, 121)
    ]
    db.table("t", "id integer, status text, amount double precision, email text, sku text, loaded_at date", rows)
    draft, checks = drafted(db, now="2025-03-10")
    checks = {name.lower(): arguments for name, arguments in checks.items()}
    assert [name.lower() for name in draft.suite.key] == ["id"]
    assert {name for name in checks if not name.endswith((".type", ".not_null"))} == {
        *("id.unique", "status.in", "amount.between", "email.format", "sku.matches", "loaded_at.freshness"),
        "row_count",
    }
    assert checks["status.in"]["values"] == ["NO", "new", "paid"]
    assert (checks["amount.between"]["min"], checks["amount.between"]["max"]) == (0, 200)
    assert "@" not in draft.text and "97.5" not in draft.text
    assert {name.lower() for name in failing(db.validate(draft.suite, now="2025-04-01"))} == {"loaded_at.freshness"}


def test_a_table_larger_than_the_sample_is_judged_on_all_its_rows(db):
    status = "CASE WHEN n > 199800 THEN 'late' WHEN n % 5000 = 0 THEN 'rare' WHEN n % 2 = 0 THEN 'a' ELSE 'b' END"
    db.table("d", "k integer", [(k,) for k in range(500)])
    numbers = "SELECT a.k * 500 + b.k + 1 AS n FROM d a CROSS JOIN d b WHERE a.k < 400"
    db.sql(f"CREATE TABLE t AS SELECT CASE WHEN n = 777 THEN 1 ELSE n END AS id, {status} AS status FROM ({numbers}) s")
    draft, checks = drafted(db)
    checks = {name.lower(): arguments for name, arguments in checks.items()}
    assert checks["status.in"]["values"] == ["a", "b", "late"] and "rare" not in draft.text
    assert draft.suite.key == () and "1 row repeats" in draft.text
    db.sql("INSERT INTO t VALUES (2, 'a')")
    assert {name.lower() for name in failing(db.validate(draft.suite))} == {"id.unique"}


@local
@pytest.mark.parametrize(("repeats", "is_checked"), [(3, True), (5, True), (6, False), (90, False)])
def test_a_broken_key_is_told_of(db, repeats, is_checked):
    series(db, 2000, f"CASE WHEN n <= {repeats} THEN 2001 - n ELSE n END AS ride_id, n % 7 AS x, n / 9.0 AS y")
    draft, checks = drafted(db)
    assert ("ride_id.unique" in checks, draft.suite.key) == (is_checked, ())
    assert f"{repeats} rows repeat an earlier one" in draft.text and "no_repeated_rows" in checks


@local
def test_a_key_of_two_columns_is_found(db):
    series(db, 2000, "CAST(floor(n / 4.0) AS integer) AS order_id, n % 4 AS line_number, n * 7 % 300 AS part_id")
    assert drafted(db)[0].suite.key == ("order_id", "line_number")


@local
def test_what_will_grow_is_not_bounded(db):
    growing = ["n AS position", "n % 50 AS customer_id", 'n % 7 AS "storeID"', "1700000000 + n * 60 AS created"]
    growing += ["20250100 + n % 28 + 1 AS sold", "2024 + n % 2 AS fiscal", "n * n AS running_total"]
    growing += ["TIMESTAMP '2020-01-01' + n * INTERVAL '1 hour' AS seen", "'2025-0' || (n % 3 + 1) AS part"]
    series(db, 200, ", ".join([*growing, "1 AS month", "n % 2 AS shop"]))
    checks = drafted(db, where="shop = 1 OR shop = 0")[1]
    assert {name for name in checks if name.endswith((".between", ".in", ".freshness"))} == {"month.between"}
    assert checks["month.between"]["max"] == 12


@local
def test_people_and_rare_values_are_never_written(db):
    def either(one, other):
        return f"CASE WHEN n % 2 = 0 THEN '{one}' ELSE '{other}' END"

    columns = {
        "first_name": either("alice", "bob"),
        "x": either("Alice Smith", "Bob Jones"),
        "y": either("Alice", "Bob"),
        "contact_type": either("alice@example.com", "bob@example.com"),
        "approved_by": either("ALICE", "BOB"),
        "z": either("555-0100", "555-0199"),
        "status": f"CASE WHEN n < 3 THEN 'alice' ELSE {either('open', 'shut')} END",
        "salary": "CASE WHEN n = 1 THEN 123457 ELSE 100 END",
    }
    series(db, 1000, ", ".join(f"{value} AS {name}" for name, value in columns.items()))
    draft, checks = drafted(db)
    assert not any(secret in draft.text.lower() for secret in ("alice", "bob", "555-", "123457", "123,457"))
    assert checks["status.in"]["values"] == ["open", "shut"]
    db.sql("UPDATE t SET status = 'odd' WHERE salary = 100")
    assert "status.in" in failing(db.validate(draft.suite))


@local
def test_declared_keys_become_checks_and_a_schema_is_drafted_whole(db, cli, tmp_path):
    db.sql(
        'CREATE SCHEMA shop; CREATE TABLE shop."Par.ts" (a integer, b text, "c d" integer UNIQUE, PRIMARY KEY (a, b))'
    )
    db.sql("""CREATE TABLE shop.uses (a integer, b text, c integer REFERENCES shop."Par.ts" ("c d"),
              FOREIGN KEY (a, b) REFERENCES shop."Par.ts" (a, b))""")
    db.sql("""INSERT INTO shop."Par.ts" VALUES (1, 'x', 5), (1, 'y', NULL); INSERT INTO shop.uses VALUES (1, 'x', 5)""")
    parts, uses = drafted(db, 'shop."Par.ts"'), drafted(db, "shop.uses")
    assert parts[0].suite.key == ("a", "b") and {"a+b.unique", "c d.unique"} <= parts[1].keys()
    assert {"c.references", "a+b.references"} <= uses[1].keys()
    arguments = "draft", "--url", db.target, "--schema", "shop", "-o", tmp_path / "suites"
    assert cli(*arguments).exit_code == 0
    assert sorted(path.name for path in (tmp_path / "suites").iterdir()) == ["Par_ts.yml", "uses.yml"]
    assert cli("check", tmp_path / "suites", "--url", db.target).exit_code == 0
    (tmp_path / "suites/uses.yml").write_text("edited")
    assert cli(*arguments).exit_code == 2 and (tmp_path / "suites/uses.yml").read_text() == "edited"
    assert cli(*arguments, "--overwrite").exit_code == 0


@pytest.mark.only_on("postgres", reason="it is about Postgres itself")
def test_a_declared_key_that_the_data_breaks_is_reported_and_not_drafted(db):
    db.sql("CREATE TABLE p (id integer PRIMARY KEY); CREATE TABLE t (p integer); INSERT INTO t VALUES (1)")
    db.sql("ALTER TABLE t ADD FOREIGN KEY (p) REFERENCES p NOT VALID")
    draft, checks = drafted(db)
    assert "p.references" not in checks and "1 of 1 values are not in" in draft.text


@local
def test_one_unreadable_view_does_not_stop_a_schema(db, cli):
    db.sql("CREATE SCHEMA s; CREATE TABLE s.t (x text); INSERT INTO s.t VALUES ('a')")
    db.sql("CREATE VIEW s.bad AS SELECT x FROM s.t WHERE CAST(x AS integer) > 0")
    done = cli("draft", "--url", db.target, "--schema", "s")
    assert done.exit_code == 3 and "table: s.t" in done.stdout and "no draft for s.bad" in done.stderr


@local
@pytest.mark.parametrize("rows", [0, 1, 150])
def test_awkward_types_and_values_still_give_a_draft_that_passes(db, rows):
    columns = [
        "CAST('NaN' AS double precision) AS nan",
        "CAST(n * 0.1 AS real) AS single",
        "CAST(n AS double precision) * -1e300 AS vast",
        "CAST(n AS double precision) * 1e-300 AS tiny",
        "CAST(9223372036854775807 - n * 1000 AS bigint) AS big",
        "CAST(n % 9 AS numeric(1, 0)) AS digit",
        "CAST(NULL AS text) AS nothing",
        "CAST(n % 2 = 0 AS boolean) AS flag",
        "CAST('{}' AS json) AS doc",
        "ARRAY[n] AS list",
        "CAST(md5(CAST(n AS text)) AS uuid) AS token",
        "CAST('ab' AS char(4)) AS padded_code",
        "INTERVAL '1 day' AS span",
        "DATE '9999-12-31' AS valid_to",
    ]
    series(db, rows, ", ".join(columns))
    assert len(drafted(db)[1]) >= len(columns)


_TEXTS = st.sampled_from(
    ["null", "OFF", "1e3", "007", "a: b", "# c", "'", '"', " x ", "\n", "\\", "é\u2028", "<<", "~"]
)
_TEXTS |= st.sampled_from(["$PARAMETER", "column", "a, b", "[", "1.5", "-", "2d", "a\tb", "f(x)", "\x85", "%", "*"])


@settings(max_examples=15)
@given(
    st.lists(_TEXTS, min_size=2, max_size=3, unique=True),
    st.lists(_TEXTS | st.just(""), min_size=2, max_size=5, unique=True),
)
def test_any_name_or_value_survives_being_written(names, values):
    frame = pd.DataFrame(dict.fromkeys([f"{name} status" for name in names], values * 6) | dict.fromkeys(names, 1))
    run = insitu.validate(insitu.draft(frame).suite, frame)
    assert not failing(run)
    assert [result.arguments["values"] for result in run if result.kind == "in"] == [sorted(values)] * len(names)


def test_a_file_is_drafted_and_the_draft_names_it(cli, tmp_path):
    days = (date(2020, 1, 1) + timedelta(n) for n in range(40))
    (data := tmp_path / "sales.csv").write_text("id;day\n" + "".join(f"{n};{day}\n" for n, day in enumerate(days)))
    assert cli("draft", "--table", data, "-o", tmp_path / "s.yml").exit_code == 0
    assert cli("check", tmp_path / "s.yml").exit_code == 0
    assert insitu.validate(insitu.draft(data).suite).success
    data.write_text(data.read_text() + "1;2020-01-01\n")
    assert "id.unique" in failing(insitu.validate(tmp_path / "s.yml"))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({}, insitu.SuiteError, "name a table"),
        ({"table": "order"}, insitu.DatabaseError, "did you mean 'orders'"),
        ({"table": "orders", "where": "nope > 1"}, insitu.SuiteError, "no column 'nope'"),
        ({"table": "orders", "were": "x > 1"}, insitu.SuiteError, "did you mean 'where'"),
    ],
)
def test_a_mistake_is_named(options, error, words):
    with scratch("CREATE TABLE orders (x integer)") as database, pytest.raises(error, match=words):
        insitu.draft(database, **options)


@pytest.mark.parametrize(
    ("name", "values"),
    [("x", ["SMITH JOHN", "DOE JANE"]), ("x", ["田中", "佐藤"]), ("x", ["de Vries", "van Dam"])]
    + [("x", values) for values in (["alice", "bob"], ["ANN", "BOB"], ["j_smith", "m_jones"], ["brown", "green"])]
    + [(name, ["jsmith", "mjones"]) for name in ("approver", "pw", "diagnosis", "vorname", "prénom", "passcode")],
)
def test_names_are_not_written_however_they_are_spelled(name, values):
    text = insitu.draft(pd.DataFrame({name: values * 50, "y": ["NOT_SENT", "in transit"] * 50})).text
    assert values[0] not in text and "in transit" in text


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", ["Paid", "Shipped", "chargeback"]),
        ("zahlung", ["card", "cash"]),
        ("von", ["EWR", "JFK", "LGA"]),
        ("x", ["N", "Y"]),
        ("bestellstatus", ["bezahlt", "offen"]),
        ("country_name", ["Chad", "Jordan"]),
    ],
)
def test_labels_are_known_by_their_column_or_by_themselves(name, values):
    text = insitu.draft(
        pd.DataFrame({name: values * 50, "y": ["alice"] * 25 * len(values) + ["bob"] * 25 * len(values)})
    )
    assert [own.args["values"] for own in text.suite.checks if own.kind == "in"] == [values]
    assert "2 common values, not shown" in text.text
    assert not any("alice" in statement.sql for statement in text.statements)


def test_a_files_strays_are_remarked_on_and_the_draft_fits_a_clean_file(tmp_path):
    def write(name, amount, day, empty):
        rows = [f"{n % 40}.5,2020-01-{n % 28 + 1:02},{empty},0{1000 + n}" for n in range(299)]
        (tmp_path / name).write_text("\n".join(["amount,sold,e,sku", *rows, f"{amount},{day},,01299"]))
        return tmp_path / name

    draft = insitu.draft(dirty := write("dirty.csv", "n/a", "soon", ""))
    assert "1 of 300 values is not decimal" in draft.text and "1 of 300 values is not date" in draft.text
    assert "n/a" not in draft.text and {"matches", "length"} <= {own.kind for own in draft.suite.checks}
    assert not failing(insitu.validate(draft.suite, dirty))
    assert not failing(insitu.validate(draft.suite, write("clean.csv", "1.5", "2020-01-01", "3")))
    dirty.write_text(dirty.read_text() + "\nn/a,2020-01-01,,01300")
    assert failing(insitu.validate(draft.suite, dirty)) == {"amount.data_type", "amount.between"}

    dirty.write_text("n\n" + "1\n2\nNA\n" * 10)
    draft = insitu.draft(dirty)
    assert "10 of 30 values are not integer" in draft.text and not failing(insitu.validate(draft.suite))


@pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")
def test_the_largest_float_gets_no_range(db):
    series(db, 50, "CASE WHEN n = 1 THEN 1e308 ELSE n % 7 END AS x")
    assert "x.between" not in drafted(db)[1]


def test_a_draft_never_replaces_data(cli, tmp_path):
    (path := tmp_path / "data.csv").write_text("x\n1\n")
    assert cli("draft", "--table", str(path), "-o", str(path), "--overwrite").exit_code == 2
    assert path.read_text() == "x\n1\n"


@local
def test_small_sets_flags_enums_and_common_nulls_are_drafted_tightly(db):
    db.sql("CREATE TYPE rating AS ENUM ('G', 'PG', 'NC-17')")
    status = "CASE WHEN n = 1 THEN 'lost' WHEN n < 4 THEN 'chargeback' WHEN n = 4 THEN 'alice' ELSE 'paid' END"
    columns = [f"{status} AS status", "n % 2 AS active", "CASE WHEN n > 28 THEN n END AS note"]
    series(
        db, 100, ", ".join([*columns, "CAST('G' AS rating) AS stars", f"replace({status}, 'alice', 'paid') AS state"])
    )
    draft, checks = drafted(db)
    assert checks["state.in"]["values"] == ["chargeback", "lost", "paid"] and "alice" not in draft.text
    assert checks["stars.in"]["values"] == ["G", "PG", "NC-17"]
    assert checks["active.in"]["values"] == [0, 1] and "active.between" not in checks
    assert checks["note.null_rate"]["max_rate"] == 0.41


@local
def test_references_and_orderings_are_drafted_where_the_data_bears_them_out(db):
    for parent, rows in (("customers", 20), ("stores", 2)):
        db.sql(f"CREATE TABLE {parent} AS SELECT n AS id FROM generate_series(1, {rows}) AS s (n)")
    days = {"ordered": "n", "shipped": "n + n % 3", "arrived": "n + 4", "seen": "60 - n", "loaded": "900"}
    dates = [f"DATE '2020-01-01' + CAST({after} AS integer) AS {name}" for name, after in days.items()]
    series(db, 60, ", ".join(["n % 20 + 1 AS customer_id", "n % 5 + 1 AS store_id", *dates]))
    checks = drafted(db)[1]
    assert {
        name: args.get("to", args.get("value")) for name, args in checks.items() if name.endswith(("ences", "least"))
    } == {
        "customer_id.references": checks["customer_id.references"]["to"],
        "shipped.at_least": {"column": "ordered"},
        "arrived.at_least": {"column": "shipped"},
    }


def test_init_and_check_are_all_it_takes(db, cli, tmp_path, monkeypatch):
    if not isinstance(db.target, str):
        pytest.skip("a project names its database by a URL")
    db.table("customers", "id integer", [(1,), (2,)])
    db.table("orders", "id integer, customer_id integer", [(1, 2)])
    db.release()
    monkeypatch.chdir(tmp_path)
    assert cli("init", "--url", db.target).stdout.endswith("insitu check\n")
    (suite,) = (path.read_text().lower() for path in tmp_path.glob("checks/[oO]*"))
    assert "table: '${var.schema}.orders'" in suite and "references: '${var.schema}.customers.id'" in suite
    monkeypatch.setenv("INSITU_URL", db.target)
    assert "2 tables: 2 passed" in cli("check").stdout
    assert cli("init", "--url", db.target).exit_code == 2


@pytest.mark.only_on("postgres", reason="its URL can hold a password that the server does not ask for")
def test_init_writes_no_password(db, cli, tmp_path, monkeypatch):
    db.table("t", "id integer", [(1,)])
    monkeypatch.chdir(tmp_path)
    url = db.target if ":" in db.target.partition("@")[0][13:] else db.target.replace("@", ":s3cret@")
    done = cli("init", "--url", url)
    assert "INSITU_URL" in done.stdout and "@" not in done.output + (tmp_path / "insitu.yml").read_text()
    assert (cli("check").exit_code, cli("check", "--url", url).exit_code) == (2, 0)


@local
def test_a_table_with_a_load_date_gets_partitions_and_learnt_bounds(db):
    loaded = "TIMESTAMP '2030-01-01' + (n - 1) * INTERVAL '30 minutes' AS loaded_at"
    series(db, 48 * 30, f"n % 8 + 1.5 AS amount, CASE WHEN n % 6 > 0 THEN 1 END AS note, {loaded}")
    draft = insitu.draft(db.target, "t", now="2030-01-31T06:00")
    assert draft.suite.partition_by and insitu.validate(draft.suite, db.target, now="2030-01-31T06:00").success
    assert [check.kind for check in draft.suite.checks if check.change] == ["mean", "null_rate", "row_count"]
    stale = insitu.draft(db.target, "t", now="2031-01-01")
    assert "is late" in stale.text and insitu.validate(stale.suite, db.target, now="2031-01-01").success


@pytest.mark.parametrize("column", ["loaded_at", "order_date", "day"])
def test_a_load_date_gets_learnt_bounds_that_catch_a_bad_day(column):
    days = pd.date_range("2030-01-01", periods=21).repeat(100)
    df = pd.DataFrame({column: days, "amount": [5.0, 7.0] * 1050, "note": [None, *"abc"] * 525})

    def learnt(table, now):
        with duckdb.connect() as database:
            database.from_df(table).create("orders")
            suite = insitu.draft(database, "orders", now=now).suite
            assert insitu.validate(suite, database, now=now).success
        return suite, {check.kind for check in suite.checks if check.change}

    suite, kinds = learnt(df, "2030-01-22")
    assert kinds == {"row_count", "null_rate", "mean"}
    with duckdb.connect() as database:
        database.from_df(df[:-50]).create("orders")
        assert insitu.validate(suite, database, now="2030-01-22")["row_count"].status == "failed"
    assert learnt(df[:-50], "2030-01-21T12:00")[1] == {"null_rate", "mean"}  # today is not whole yet
    assert learnt(df, "2030-06-01")[1] == set()  # it is no longer loaded


def test_a_draft_of_a_table_that_fills_all_day_passes_the_next_morning():
    df = pd.DataFrame({"created_at": pd.date_range("2030-01-01", "2030-01-22T09:00", freq="10min"), "amount": 5})
    suite = insitu.draft(df[df.created_at < "2030-01-21T23:00"], now="2030-01-21T23:00").suite
    assert {check.kind for check in suite.checks if check.change} == {"row_count", "mean"}
    assert insitu.validate(suite, df, now="2030-01-22T09:05").success


def test_learnt_bounds_that_would_often_have_failed_are_not_proposed():
    days = pd.date_range("2030-01-01", periods=60).repeat(50)
    df = pd.DataFrame({"day": days, "amount": [900 if day.day in (3, 14, 25) else 9 for day in days]})
    draft = insitu.draft(df, now="2030-03-02")
    assert [check.kind for check in draft.suite.checks if check.change] == ["row_count"]
    assert "no `change: auto` on mean, as it would have failed on 6 of the last 59 days" in draft.text


def test_a_tiny_table_gets_its_set_and_orphans_get_a_comment():
    with duckdb.connect() as database:
        database.sql(
            "CREATE TABLE stations AS SELECT n AS id, ['north', 'south', 'quay'][n % 3 + 1] side FROM range(12) t (n)"
        )
        database.sql("CREATE TABLE rides AS SELECT if(n < 7, 99, n % 12) AS station_id FROM range(600) t (n)")
        assert "in: [north, quay, south]" in insitu.draft(database, "stations").text
        assert "7 of 600 values are not in main.stations.id" in insitu.draft(database, "rides").text


def test_a_list_that_is_likely_to_grow_gets_no_set():
    values = [letter * 2 for position, letter in enumerate("BCDFGHJKLMNP") for _ in range(5 + 20 * position)]
    suite = insitu.draft(pd.DataFrame({"country": values, "status": values})).suite
    assert [check.args["column"] for check in suite.checks if check.kind == "in"] == ["status"]
