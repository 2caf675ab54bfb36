import json

import pytest

import insitu
from insitu import col, row_count


@pytest.fixture
def today(days, store):
    """The second of two runs between which everything that can differ does."""
    days.store = store
    kept = [col("x").at_most(10), col("x").at_least(1), col("x").not_null(), row_count(), col("old").not_null()]
    before = [col("x").at_most(3, name="<i>loosened"), col("x").unique()]
    days.run(1, 10, *kept, *before, columns="n AS x, 1 AS old, 1 AS y", run_id="first")
    after = [col("x").at_most(99, name="<i>loosened"), col("x").mean(min=0)]
    return days.run(2, 20, *kept, *after, columns="n + 1 AS x, 1 AS new, 'a' AS y", run_id="second")


def test_every_difference_is_named_and_the_store_agrees(today, store, tmp_path):
    assert [(str(each.shift), each.name) for each in today.past.differences] == [
        ("newly failing", "x.at_most"),
        ("not evaluated", "old.not_null"),
        ("column removed", "old"),
        ("column retyped", "y"),
        ("column added", "new"),
        ("fixed", "x.at_least"),
        ("changed", "row_count"),
        ("edited", "<i>loosened"),
        ("added", "x.mean"),
        ("removed", "x.unique"),
    ]
    assert [reading.value for reading in today.past.trends["row_count"]] == [10, 20]
    assert "<i>loosened" not in today.past.trends
    assert insitu.History(store).compare("s") == today.past
    assert insitu.History(store).compare(run_id="first").previous_id is None
    today.to_json(tmp_path / "run.json")
    assert insitu.load_run(tmp_path / "run.json").past == today.past


def test_the_page_shows_the_comparison_and_trends(today):
    page = today.to_html()
    assert "Changes since the run for 2025-03-01" in page and "Newly failing" in page
    assert "<title>2025-03-02 00:00: 20, passed</title>" in page
    assert page.count('class="spark"') == 4 and "<i>loosened" not in page


def test_the_command_lists_runs_and_what_changed(today, store, cli):
    shown = " ".join(cli("history", env={"INSITU_HISTORY": store}).output.split())
    assert "error s 2025-03-02 00:00 20 1 failed, 1 unevaluated, 5 passed second" in shown
    assert "newly failing x.at_most passed -> error, failing rows 0 -> 10" in shown
    assert "column retyped y INTEGER -> VARCHAR" in shown
    trend = cli("history", "s", "--history", store, "--check", "row_count").output.splitlines()
    assert [line.count("#") for line in trend] == [0, 24, 12]
    document = json.loads(cli("history", "--history", store, "--format", "json", "--limit", 1).output)
    assert (len(document["runs"]), document["comparisons"][0]["previous_id"]) == (1, "first")
    for arguments, words in [
        (["ss"], "did you mean 's'"),
        (["--check", "rowcount"], "'row_count'"),
        (["--run", "x"], "no run"),
    ]:
        done = cli("history", "--history", store, *arguments)
        assert done.exit_code == 2 and words in done.output


def test_reading_a_store_that_is_not_there_creates_nothing(cli, tmp_path):
    done = cli("history", "--history", tmp_path / "typo.db")
    assert done.exit_code == 3 and "there is no history" in done.output
    assert list(tmp_path.iterdir()) == []
    assert cli("history").exit_code == 2


@pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")
def test_check_keeps_history_when_the_environment_names_a_store(db, cli, tmp_path, file_store):
    (suite := tmp_path / "s.yml").write_text("table: t\ncolumns: {x: [not_null]}")
    for values in ([1], [None]):
        db.column("integer", values)
        done = cli("check", suite, "--url", db.target, env={"INSITU_HISTORY": file_store})
    assert done.exit_code == 1 and "newly failing" in done.output
