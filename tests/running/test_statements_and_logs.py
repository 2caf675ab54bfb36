"""What a run sends: its log, its limits, its plan, and keeping one check's trouble from the others."""

import logging
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

import insitu
from insitu import col
from insitu.checks.definition import CATALOGUE, Definition

x = col("x")


def test_each_statement_is_logged_with_its_time_and_no_cell(db, caplog):
    db.table("t", "id integer, x integer, g text", [(1, 5, "secret"), (2, 6, "secret")])
    with caplog.at_level(logging.DEBUG, "insitu"):
        run = db.validate(x.mode([5], segment_by="g"), x.at_least(7), result_format="COMPLETE")
    assert any("secret" in statement.sql for statement in run.statements)
    assert all(f"statement {statement.id} took" in caplog.text for statement in run.statements)
    assert any(run.statements[0].sql in message for message in caplog.messages)
    assert "secret" not in caplog.text


def test_a_bug_costs_one_check_and_logs_its_traceback_without_the_cell(db, caplog, monkeypatch):
    def buggy(t, column: str):
        (largest,) = yield [t.aggregate("MAX", t.field(column).value)]
        return int(largest)

    monkeypatch.setitem(CATALOGUE, "buggy", Definition("buggy", "{column} is fine", buggy))
    db.column("text", ["secret"])
    with caplog.at_level(logging.DEBUG, "insitu"):
        run = db.validate(insitu.Check("buggy", {"column": "x"}), x.not_null())
    assert [result.status for result in run] == ["errored", "passed"]
    assert "Traceback" in caplog.text and "in buggy" in caplog.text
    assert "secret" not in caplog.text + run.to_json()


@pytest.mark.only_on("postgres", "duckdb", reason="needs a statement that would not end")
def test_cancel_stops_a_statement_of_any_thread(db):
    db.column("integer", [1])
    endless = insitu.no_rows("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT * FROM r WHERE n < 0")
    cancel, started = Event(), Event()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(db.validate, endless, cancel=cancel, progress=lambda reason: started.set())
        started.wait(60)
        cancel.set()
        assert "cancelled" in str(running.exception(60))


@pytest.mark.only_on("postgres", "duckdb", reason="the others have no such dates")
def test_far_and_infinite_dates_are_segments_like_any_other(db):
    days = ["2025-03-01", "20225-03-01", "infinity", "-infinity", None]
    db.table("t", "id integer, x integer, day date", [(n, -1, day) for n, day in enumerate(days)])
    result = db.result(x.at_least(0, segment_by="day"))
    assert sorted(db.failing_ids(segment) for segment in result.segments) == [[0], [1], [2], [3], [4]]


@pytest.mark.only_on("postgres", reason="it allows the fewest columns in a statement")
def test_the_widest_table_gives_its_failing_rows(db):
    columns = ", ".join(f"c{n} text" for n in range(1599))
    db.sql(f"CREATE TABLE t (id integer, {columns}); INSERT INTO t (id) VALUES (1), (2), (3)")
    wanted = {"result_format": "SUMMARY", "partial_unexpected_count": 2, "include_unexpected_rows": True}
    result = db.result(insitu.complete(), result_format=wanted)
    assert (result.unexpected_count, [row[0] for row in result.sample.rows]) == (3, [1, 2]), result.diagnostics


@pytest.mark.only_on("postgres", "duckdb", reason="the command needs a URL")
def test_the_plan_of_a_folder_begins_with_a_line_for_each_statement(db, cli, tmp_path):
    db.column("integer", [1, 2, 3])
    db.sql("ANALYZE t")
    (folder := tmp_path / "checks").mkdir()
    (folder / "a.yml").write_text("table: t\ncolumns: {x: [not_null, unique]}")
    (folder / "b.yml").write_text("table: t\nchecks: [{expect: 'x   between 1 and 2', name: mine}]")
    done = cli("plan", folder, "--url", db.target)
    summary = [line.partition(", ")[2] for line in done.stdout.split("\n\n")[0].splitlines() if " reads " in line]
    assert summary == [f"about 3 rows, for {names}" for names in ("x.not_null, x.unique", "x.unique", "mine")]
    assert done.exit_code == 0
