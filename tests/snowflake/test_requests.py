"""What reaches the server, and what its refusals become. These need the emulator, even when an account is given."""

import socket

import jwt
import pytest
import tomlkit
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from engines.snowflake import emulator
from snowflake import connector
from sqlalchemy import make_url

import insitu
from insitu import col
from insitu.dialects import ConnectionPool

pytestmark = pytest.mark.xdist_group("snowflake")

URL = "snowflake://?connection_name=named"
SUITE = insitu.Suite("s", [col("x").at_least(0), col("x").not_null()], table="t")


@pytest.fixture(scope="module")
def login():
    with emulator.serving() as served:
        with connector.connect(**served, schema="requests") as connection:
            connection.cursor().execute("CREATE OR REPLACE TABLE t AS SELECT -1 AS x")
        yield {**served, "schema": "requests"}


@pytest.fixture(autouse=True)
def named(login, monkeypatch):
    """Sets the named connection, with any changes."""

    def define(**changes):
        chosen = {name: value for name, value in (login | changes).items() if value is not None}
        monkeypatch.setenv("SNOWFLAKE_CONNECTIONS", tomlkit.dumps({"named": chosen, "default": chosen}))

    define()
    emulator.requests.clear()
    return define


def statements():
    return [request for request in emulator.requests if "sqlText" in request]


def test_a_run_is_six_statements_each_with_its_tag_zone_and_timeout():
    run = insitu.validate(SUITE, URL, timeout=60)
    sent = [request for request in statements() if request["sqlText"] != "COMMIT"]
    assert [request["sqlText"].split()[0] for request in sent] == ["SHOW", "DESCRIBE", "EXPLAIN", *["SELECT"] * 3]
    wanted = {
        "QUERY_TAG": f"insitu {run.id}",
        "TIMEZONE": "UTC",
        "STATEMENT_TIMEOUT_IN_SECONDS": "61",
        "ROWS_PER_RESULTSET": "0",
    }
    assert all(request["parameters"] == wanted for request in sent)


def test_a_bare_url_is_the_default_named_connection():
    assert insitu.validate(SUITE, "snowflake://").results[0].unexpected_count == 1


def test_a_name_needs_a_schema_from_somewhere(named):
    named(schema=None)
    with pytest.raises(insitu.DatabaseError, match="the connection has no schema"):
        insitu.validate(SUITE, URL)
    assert insitu.validate(SUITE, URL, table="requests.t").table == "REQUESTS.T"


def test_key_pair_login_signs_with_the_key_and_shows_no_passphrase(named, tmp_path):
    key, file = rsa.generate_private_key(65537, 2048), tmp_path / "key.p8"
    locked = serialization.BestAvailableEncryption(b"hunter2")
    file.write_bytes(key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, locked))
    named(password=None)
    insitu.validate(SUITE, f"{URL}&private_key_file={file}&private_key_file_pwd=hunter2")
    claims = jwt.decode(emulator.requests[0]["data"]["TOKEN"], key.public_key(), algorithms=["RS256"])
    assert claims["sub"] == "EMULATOR.TESTER"
    with pytest.raises(insitu.DatabaseError, match="cannot connect") as raised:
        insitu.validate(SUITE, f"{URL}&private_key_file={file}&private_key_file_pwd=hunter3")
    assert "hunter" not in str(raised.value) and not raised.value.transient


def test_an_unknown_name_is_final_but_a_server_that_is_down_is_not(named):
    with pytest.raises(insitu.DatabaseError, match="nameless") as unknown:
        insitu.validate(SUITE, "snowflake://?connection_name=nameless")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        named(port=deaf.getsockname()[1], login_timeout=1)
        with pytest.raises(insitu.DatabaseError, match="cannot connect") as down:
            insitu.validate(SUITE, URL)
    assert (unknown.value.transient, down.value.transient) == (False, True)


def test_a_timeout_cancels_just_its_statement_on_the_server():
    endless = "SELECT a.x + b.x AS x FROM many AS a, many AS b"
    many = "WITH many AS (SELECT SEQ8() AS x FROM TABLE(GENERATOR(ROWCOUNT => 1000000)))"
    with pytest.raises(insitu.DatabaseError, match="timed out"):
        insitu.validate(SUITE, URL, table=f"{many} {endless}", timeout=1)
    cancels = [request for request in statements() if "requestId" in request]
    assert cancels and all("many" in request["sqlText"] for request in cancels)
    assert not any("CANCEL_ALL" in request["sqlText"] for request in statements())


def refuse(monkeypatch, text, errno, state, message="refused"):
    """The server answers any statement that holds `text` with this error."""
    execute = emulator.Cursor.execute

    def refusing(cursor, sql, *args, **kwargs):
        if text in sql:
            raise connector.ProgrammingError(message, errno=errno, sqlstate=state)
        return execute(cursor, sql, *args, **kwargs)

    monkeypatch.setattr(emulator.Cursor, "execute", refusing)


def test_a_table_without_time_travel_is_read_as_it_is(monkeypatch):
    refuse(monkeypatch, " AT (", 707, "02000")
    run = insitu.validate(SUITE, URL)
    assert (run.results[0].unexpected_count, run.snapshot) == (1, False)


@pytest.mark.parametrize(("errno", "state", "transient"), [(707, "02000", True), (606, "57P03", False)])
def test_a_replaced_table_or_a_missing_warehouse_ends_the_run(monkeypatch, errno, state, transient):
    refuse(monkeypatch, "COUNT(", errno, state)
    with pytest.raises(insitu.DatabaseError, match="refused") as raised:
        insitu.validate(SUITE, URL)
    assert raised.value.transient is transient


def test_publishing_never_consumes_a_stream(monkeypatch):
    execute = emulator.Cursor.execute  # a stream is what can be selected from, and is not among the objects
    monkeypatch.setattr(
        emulator.Cursor, "execute", lambda own, sql, **more: execute(own, sql.replace("LIKE 'T'", "LIKE ''"), **more)
    )
    assert insitu.validate(SUITE, URL, table="SELECT * FROM t").results[0].unexpected_count == 1
    with pytest.raises(insitu.SuiteError, match="T is a stream"):
        insitu.publish(SUITE, URL, table="SELECT * FROM t", to="clean", dry_run=True)
    assert not any(request["sqlText"].startswith("CREATE") for request in statements())


def logins():
    return [request["data"] for request in emulator.requests if "data" in request]


@pytest.mark.parametrize("authenticator", ["oauth", "programmatic_access_token"])
def test_a_token_may_be_in_a_file(named, tmp_path, authenticator):
    (file := tmp_path / "token").write_text("hunter2")
    file.chmod(0o600)
    named(password=None)
    insitu.validate(SUITE, f"{URL}&authenticator={authenticator}&token_file_path={file}")
    assert [(login["AUTHENTICATOR"], login["TOKEN"]) for login in logins()] == [(authenticator.upper(), "hunter2")]


def test_a_refused_login_is_not_tried_again_for_each_run(named):
    pool, attempts = ConnectionPool(), []

    def refused():
        attempts.append(1)
        raise insitu.DatabaseError("wrong password")

    for _ in range(3):
        with pytest.raises(insitu.DatabaseError, match="wrong password"):
            pool.shared(make_url(URL), refused)
    assert attempts == [1]


@pytest.mark.parametrize(("errno", "state"), [(630, "57014"), (90073, "22000")])
def test_an_administrators_limit_ends_the_run_with_its_cause_and_no_retry(monkeypatch, errno, state):
    refuse(monkeypatch, "COUNT(", errno, state, "Warehouse 'CHECKS' reached its limit of 60")
    with pytest.raises(insitu.DatabaseError, match="'CHECKS' reached its limit of 60") as raised:
        insitu.validate(SUITE, URL)
    assert not raised.value.transient


def test_a_date_that_python_lacks_costs_only_its_own_check():
    far = "SELECT DATEADD(YEAR, 9000, DATE_FROM_PARTS(2024, 1, 1)) AS x"
    latest, present = insitu.validate(
        insitu.Suite("s", [col("x").max(min="2000-01-01"), col("x").not_null()]), URL, table=far
    )
    assert "outside the years 1 to 9999" in latest.diagnostics[0] and present.success


def test_a_run_says_when_a_policy_may_hide_rows_or_values(monkeypatch):
    """The two answers are as the manual's pages on row access policies and on DESCRIBE TABLE show them."""
    execute = emulator.Cursor.execute
    answers = {
        "EXPLAIN": """SELECT 'DynamicSecureView' AS "operation", '"T (+ RowAccessPolicy)"' AS "objects" """,
        "DESCRIBE": """SELECT 'X' AS "name", 'NUMBER(38,0)' AS "type", 'DB.S.MASK' AS "policy name" """,
    }
    assert insitu.validate(SUITE, URL).notices == ()
    monkeypatch.setattr(
        emulator.Cursor,
        "execute",
        lambda cursor, sql, **more: execute(cursor, answers.get(sql.split()[0], sql), **more),
    )
    notices = " ".join(insitu.validate(SUITE, URL).notices)
    assert "security" in notices and "masking policy" in notices


def test_dates_and_times_are_written_with_their_format():
    moments = "SELECT DATE_FROM_PARTS(2024, 1, 2) AS d, CAST('2024-01-02 03:00:00+00:00' AS TIMESTAMP_TZ) AS ts"
    checks = [col("d").equals("2024-01-02"), col("ts").equals("2024-01-02T05:00:00+02:00")]
    run = insitu.validate(insitu.Suite("s", checks), URL, table=moments)
    assert run.success and all("'YYYY-MM-DD" in result.unexpected_index_query for result in run)


def test_time_travel_does_not_rename_a_column_that_has_no_alias():
    check = {"query_equals": {"query": "SELECT (SELECT MAX(x) FROM t)", "other": "SELECT -1"}}
    run = insitu.validate({"table": "t", "checks": [check]}, URL)
    assert (run.success, run.snapshot) == (True, True), run.results[0].diagnostics


def test_the_emulator_commits_at_ddl_and_locks_only_where_a_delete_finds_a_row(login):
    with connector.connect(**login) as one, connector.connect(**login) as two:
        first, second = one.cursor(), two.cursor()
        for sql in (
            "CREATE TABLE u (x INT)",
            "BEGIN",
            "INSERT INTO u VALUES (1)",
            "DROP TABLE IF EXISTS v",
            "ROLLBACK",
        ):
            first.execute(sql)
        assert second.execute("SELECT x FROM u").fetchall() == [(1,)]
        for sql in ("BEGIN", "DELETE FROM u WHERE FALSE"):
            first.execute(sql)
        for sql in ("BEGIN", "INSERT INTO u VALUES (2)", "DELETE FROM u WHERE x = 2"):
            second.execute(sql, _statement_params={"LOCK_TIMEOUT": "0"})
        with pytest.raises(connector.ProgrammingError, match="locked"):
            first.execute("DELETE FROM u WHERE x = 1", _statement_params={"LOCK_TIMEOUT": "0"})
