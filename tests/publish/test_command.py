"""insitu publish"""

import json
from xml.etree import ElementTree

import pytest

import insitu

pytestmark = pytest.mark.only_on("duckdb", reason="no engine's SQL is involved, so one will do")


@pytest.fixture
def command(db, cli, tmp_path):
    db.column("integer", [10, -1, 20])
    db.release()
    (suite := tmp_path / "suite.yml").write_text("name: s\ntable: t\nchecks:\n  - {name: positive, expect: x >= 0}\n")
    return lambda *args: cli("publish", suite, "--url", db.target, "--to", "clean", *args)


@pytest.mark.parametrize(
    ("args", "code", "said"),
    [
        ([], 1, "main.clean left as it was: positive failed"),
        (["--on-fail", "warn"], 0, "3 rows published to main.clean"),
        (["--on-fail", "drop", "--quarantine", "q"], 0, "2 rows published to main.clean; 1 dropped; 1 quarantined in"),
        (["--on-fail", "drop", "--fail-on", "error"], 1, "2 rows published"),
        (["--on-fail", "drop", "--dry-run"], 0, "2 rows would be published to main.clean; 1 dropped"),
        (["--to", "t"], 2, "the source is never changed"),
        (["--table", "nowhere"], 3, "there is no table or view 'nowhere'"),
    ],
)
def test_what_it_says_and_its_exit_code(command, tables, args, code, said):
    done = command(*args)
    assert (done.exit_code, said in done.output) == (code, True), done.output
    assert ("clean" in tables()) == ("rows published" in said)


def test_reports(command, tmp_path):
    done = command("--on-fail", "drop", "--format", "json", "--html", tmp_path / "report.html")
    (run,) = json.loads(done.stdout)["runs"]
    assert run["publication"].items() >= {"status": "published", "passed": 2, "failed": 1}.items()
    assert "positive" in (tmp_path / "report.html").read_text()


def test_a_retry(command, values):
    first, again = (command("--on-fail", "drop", "--mode", "append", "--run-id", "one") for _ in range(2))
    assert (first.exit_code, again.exit_code, values("clean")) == (0, 0, [10, 20])
    assert "nothing changed now" in again.output


@pytest.mark.parametrize(
    ("policy", "title", "handling", "code"),
    [("drop", "Published", "dropped", 0), ("warn", "Published", "let through", 0), ("fail", "Not published", "", 1)],
)
def test_every_output_has_one_verdict(command, tmp_path, policy, title, handling, code):
    text = command("--on-fail", policy, "--html", tmp_path / "report.html")
    assert (text.exit_code, "FAILED" in text.output) == (code, False)
    assert text.output.splitlines()[-1].startswith(f"{title.upper()}  ")
    assert f"(33.3%); {handling}" in text.output or not handling
    assert f"<title>{title}: s" in (tmp_path / "report.html").read_text()
    assert f" {title}: " in command("--on-fail", policy, "--format", "markdown").stdout.splitlines()[0]
    junit = ElementTree.fromstring(command("--on-fail", policy, "--format", "junit").stdout)
    assert junit.get("failures") == str(code)
    assert "1 of 3 rows failed" in "".join(junit.itertext())


def test_a_suites_own_meta_is_not_taken_for_a_publication(db):
    db.column("integer", [1])
    suite = insitu.Suite("s", [insitu.row_count(min=1)], table="t", meta={"publication": "weekly"})
    assert "Passed" in insitu.validate(suite, db.target).to_markdown()
