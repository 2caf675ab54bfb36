"""insitu doctor"""

import re

import pytest
from engines import free_port

from insitu.dialects.duckdb.dialect import DuckDB


def test_every_probe_holds_and_every_answer_is_right(db, cli, monkeypatch):
    monkeypatch.setattr("insitu.api.doctor._TIMEOUT_SECONDS", 3600)  # on a busy machine
    done = cli("doctor", "--url", db.target)
    assert (done.exit_code, done.output.splitlines()[-1]) == (0, "All is well."), done.output
    assert len(re.findall(r"\b([1-9]\d*) of \1 are right", done.output)) == 2
    assert "sqlglot 3" in done.output and "  server: " in done.output
    assert db.name == "snowflake" or ": unknown" not in done.output  # its emulator lacks some context functions
    assert db.tables() == set()


def test_without_a_url_it_tests_the_embedded_engine(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = cli("doctor", env={"INSITU_HISTORY": "runs.db"})
    assert done.exit_code == 0 and "server: DuckDB" in done.output
    assert list(tmp_path.iterdir()) == []


def test_an_engine_that_counts_bytes_is_caught(cli, monkeypatch):
    monkeypatch.setattr(DuckDB, "length_function", "STRLEN")
    done = cli("doctor")
    assert done.exit_code == 3
    assert "WRONG: length counts characters: the answer is 3, and should be 2" in done.output


def test_a_failed_login_still_reports_versions_and_no_password(cli):
    done = cli("doctor", "--url", f"postgresql://me:hunter2@127.0.0.1:{free_port()}/shop?sslpassword=hunter3")
    assert done.exit_code == 3 and "psycopg 3" in done.output and "cannot connect" in done.output
    assert "hunter" not in done.output


@pytest.mark.only_on("postgres", reason="these are Postgres's settings")
def test_settings_that_matter_come_with_a_warning(db, cli):
    done = cli("doctor", "--url", f"{db.target}?options=-cstatement_timeout%3D30s&password=hunter2")
    assert "statement_timeout: 30s (a longer scan ends the run)" in done.output
    assert "hunter2" not in done.output
