"""What an output may hold, and how the command ends, whatever the console."""

import os
import subprocess
import sys

import pytest

import insitu
from insitu import col


def test_posted_reports_hold_no_cell_unless_values_were_asked_for(db):
    db.column("text", ["kim@example.org", "kim@example.org", "lee@example.org"])
    checks = col("x").distinct_values(allowed=["a"]), col("x").mode(["a"]), col("x").max("a"), insitu.row_count(min=9)
    run = db.validate(*checks)
    assert [result.status for result in run] == ["failed"] * 4
    for posted in (run.to_markdown(), run.to_junit()):
        assert "@example.org" not in posted and "observed 3" in posted
    assert "kim@example.org" in db.validate(*checks, result_format="SUMMARY").to_markdown()


def test_posted_reports_list_failing_values_only_when_asked(db):
    db.column("text", ["kim", "kim", "lee"])
    excluding = {"result_format": "SUMMARY", "exclude_unexpected_values": True}
    for result_format, is_listed in ((None, False), ("SUMMARY", True), (excluding, False)):
        run = db.validate(col("x").in_(["lee"]), result_format=result_format)
        assert ["'kim' (2 rows)" in posted for posted in (run.to_markdown(), run.to_junit())] == [is_listed] * 2


def test_a_python_function_is_described_by_its_expression(db):
    db.column("integer", [1])
    (result,) = db.validate(
        insitu.expect("positive", lambda t: t[t.columns[1]] > 1, where=lambda t: t[t.columns[1]].isin(range(12)))
    )
    assert (result.description.lower(), result.where.lower()) == (
        "(x > 1)",
        "(x in (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, and 2 more))",
    )


def test_a_result_is_true_only_if_it_passed(db):
    db.column("integer", [1])
    run = db.validate(col("x").at_least(0), col("x").at_most(0), col("y").not_null())
    assert list(map(bool, run)) == [True, False, False]


@pytest.mark.parametrize("output", ["text", "markdown", "junit"])
def test_output_survives_a_console_that_is_not_utf_8(tmp_path, output):
    (tmp_path / "data.csv").write_text("名\n1\n", encoding="utf-8")
    suite = "columns: {名: [{at_least: 2, severity: warning, actions: {warning: '{column} ✗'}}]}"
    (tmp_path / "suite.yml").write_text(suite, encoding="utf-8")
    command = [sys.executable, "-m", "insitu", "check", "suite.yml", "--table", "data.csv", "--format", output]
    done = subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert (b"\\u540d" if output == "text" else "名".encode()) in done.stdout


def test_a_bug_exits_with_3_and_shows_its_traceback_only_when_asked(cli, monkeypatch):
    monkeypatch.setattr("insitu.project.schema.suite_or_project_schema", lambda: {}["a cell"])
    quiet, verbose = cli("schema"), cli("schema", "-v")
    assert (quiet.exit_code, verbose.exit_code) == (3, 3)
    assert "bug in insitu (KeyError)" in quiet.stderr and "Traceback" not in quiet.stderr
    assert "cli/schema.py" in verbose.stderr


def test_a_column_with_no_checks_is_refused():
    with pytest.raises(insitu.SuiteError, match="y has no checks"):
        insitu.load_suite({"table": "t", "columns": {"x": ["not_null"], "y": None}})
