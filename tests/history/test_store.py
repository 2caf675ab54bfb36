import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from sqlalchemy import create_engine

import insitu
from insitu import col, row_count
from insitu.dialects import scratch
from insitu.dialects.store import Store


def sqlite(url):
    return closing(sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None))


def test_a_run_is_kept_with_its_counts_and_query(days, store):
    run = days.run(1, 10, col("x").at_most(6), col("x").mean(min=0), history=store, where="x <> 0")
    history = insitu.History(store)
    (kept,) = history.runs().to_dict("records")
    assert (kept["run_id"], kept["row_count"], kept["failed"], kept["severity"]) == (run.id, 9, 1, "error")
    assert (kept["as_of"].isoformat(), kept["started"]) == ("2025-03-01T00:00:00+00:00", run.started)
    results = history.results("s")
    assert results[["name", "status", "value"]].values.tolist() == [["x.at_most", "failed", 3], ["x.mean", "passed", 5]]
    assert results["query"][0] == run.results[0].unexpected_index_query


def test_a_repeated_run_id_is_stored_once_and_is_not_its_own_past(days, store):
    check = row_count(change={"within": 0, "last": 1})
    with pytest.raises(insitu.DatabaseError):
        days.run(1, 1, check, history=store, run_id="r", table="gone")
    assert "gone" in insitu.History(store).runs()["aborted"][0]
    attempts = [days.run(day, day, check, history=store, run_id="r") for day in (1, 2)]
    assert attempts[1].results[0].status == "skipped"
    assert insitu.History(store).results()["value"].tolist() == [2]


def test_suites_of_a_checkpoint_share_a_run_id_and_are_all_kept(days):
    suites = [insitu.Suite(name, [row_count()], table="SELECT 1") for name in "ab"]
    insitu.checkpoint(suites, days.database, history=days.store, run_id="r")
    assert insitu.History(days.store).runs()["suite"].tolist() == ["b", "a"]


def test_concurrent_first_runs_are_all_kept(store):
    def run(n):
        with scratch("SELECT 1") as database:
            suite = insitu.Suite("s", [row_count(), col("x").not_null()], table="SELECT 1 AS x")
            return insitu.validate(suite, database, history=store, run_id=f"r{n % 8}").problems

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(run, range(16))) == [()] * 16
    assert (len(insitu.History(store).runs()), len(insitu.History(store).results())) == (8, 16)


def test_a_store_that_is_down_costs_neither_the_result_nor_the_password(days, tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, and not to be overwritten")
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # ours, and not listening
        down = f"postgresql://me:hunter2@127.0.0.1:{held.getsockname()[1]}/db"
        for store in (down, tmp_path / "notes.txt", tmp_path / "no" / "folder.db"):
            run = days.run(1, 10, col("x").at_most(6), row_count(change="5%"), history=store)
            assert (run.results[0].unexpected_count, run.results[1].success, run.exit_code()) == (3, False, 3)
            assert len(run.problems) == 1 and "not stored" in run.problems[0]
            assert "hunter2" not in run.to_json() + repr(insitu.History(store))
    assert (tmp_path / "notes.txt").read_text().endswith("overwritten")


def test_no_row_value_is_stored(days):
    checks = [
        col("name").in_(["x"]),
        col("name").min(min="a"),
        col("pay").max(min=0),
        insitu.metric("max(pay) + count(*) - 3"),
        row_count(segment_by="name", change="5%"),
        insitu.expect("CAST(name AS integer) > 0"),
        insitu.metric("sum(pay) / 1000", name="total"),
    ]
    columns = "'secret' || n AS name, 987654 - n AS pay"
    run = days.run(1, 3, *checks, columns=columns, result_format="COMPLETE")
    assert "secret0" in run.to_json() and "987654" in run.to_json()
    frame = pd.DataFrame({"x": [None, 1]}, index=["secret", "other"])
    insitu.validate(insitu.Suite("s", [col("x").not_null()]), frame, history=days.store, result_format="COMPLETE")
    with sqlite(days.store) as connection:
        dump = "\n".join(connection.iterdump())
    assert "secret" not in dump and "987654" not in dump and "2962.959" in dump


def test_any_text_can_be_stored(days, store):
    name = "a\0b '); DROP TABLE insitu_runs; -- %s :x \ud800"
    assert days.run(1, 1, row_count(name=name), history=store, run_id=name).problems == ()
    assert "DROP TABLE insitu_runs; -- %s :x" in insitu.History(store).results()["name"][0]


def test_an_engine_or_a_path_can_name_the_store(days, tmp_path):
    engine = create_engine(days.store)
    for day, store in enumerate((engine, tmp_path / "history.db", insitu.History(days.store)), 1):
        days.run(day, 1, row_count(), history=store)
    assert len(insitu.History(engine).runs()) == 3
    engine.dispose()


@pytest.mark.parametrize(
    "store", ["duckdb:///h.duckdb", "sqlite://", "mysql://me:hunter2@127.0.0.1/db", "me:hunter2@127.0.0.1/db", 5]
)
def test_a_store_that_cannot_serve_is_refused_before_the_run(days, store):
    with pytest.raises(insitu.SuiteError, match="SQLite file") as refusal:
        days.run(1, 1, row_count(), history=store)
    assert "hunter2" not in str(refusal.value)


def test_a_later_layout_is_left_alone(days):
    days.run(1, 1, row_count())
    with sqlite(days.store) as connection:
        connection.execute("UPDATE insitu_layout SET version = 3")
        assert "upgrade insitu" in days.run(2, 1, row_count()).problems[0]
        assert connection.execute("SELECT count(*) FROM insitu_runs").fetchall() == [(1,)]


def test_a_damaged_store_does_not_cost_the_result(days):
    days.run(1, 1, row_count())
    with sqlite(days.store) as connection:
        connection.execute("UPDATE insitu_metrics SET exact = 'many'")
    run = days.run(2, 1, row_count(change="5%"), col("x").not_null())
    assert [str(result.status) for result in run] == ["errored", "passed"] and "not stored" in run.problems[0]


def test_a_version_1_store_is_still_read_and_still_gives_baselines(days):
    """The fixture must never be regenerated: it stands for what users have."""
    with sqlite(days.store) as connection:
        connection.executescript(Path(__file__).with_name("layout_1.sql").read_text())
    assert [str(each.shift) for each in insitu.History(days.store).compare().differences] == ["changed"]
    checks = row_count(change="20%"), col("load_day").at_most(1, mostly=0, where="shop < 2", change={"rise": 0})
    columns = "DATE '2025-03-04' AS day, 4 AS load_day, n % 3 AS shop"
    run = days.run(4, 50, *checks, columns=columns, where="day = '2025-03-04'")
    assert [(str(result.status), result.metrics["baseline"]) for result in run] == [("failed", 11), ("passed", 1)]


def test_a_run_with_no_store_imports_no_history():
    code = "import insitu.cli, sys; print([m for m in sys.modules if m.startswith(('insitu.hist', 'insitu.draft'))])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_the_timeout_ends_the_wait_for_another_writer(days, store):
    check = insitu.row_count(min=1)
    days.run(1, 5, check, history=store)
    with Store(store).transaction(writing=True):
        run = days.run(2, 5, check, history=store, timeout=2)
    assert (run["row_count"].success, run.exit_code()) == (True, 3)
    assert "lock" in run.problems[0]
    assert len(insitu.History(store).runs()) == 1
