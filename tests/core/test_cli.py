import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skip_on("snowflake", "spark", reason="the command line does not depend on the engine")


@pytest.fixture
def check(db, cli, tmp_path):
    db.column("integer", [1, -1, 2])

    def run(checks, *options, command="check"):
        (tmp_path / "suite.yml").write_text(f"table: t\nkey: id\ncolumns:\n  x: [{checks}]")
        return cli(command, tmp_path / "suite.yml", *options, env={"INSITU_URL": db.target})

    return run


@pytest.mark.parametrize(
    ("checks", "options", "code"),
    [
        ("not_null", [], 0),
        ("at_least: 0", [], 1),
        ("at_least: 0", ["--where", "id <> 1"], 0),
        ("at_least: 0", ["--skip", "x.at_least"], 3),
        ("at_least: 0", ["--fail-on", "critical"], 0),
        ("{at_least: 0, severity: warning}", [], 0),
        ("{at_least: 0, severity: warning}", ["--fail-on", "warning"], 1),
        ("at_least: {$PARAMETER: low}", ["--param", "low=-1"], 0),
        ("in: {$PARAMETER: known}", ["--param", "known=[1, 2]"], 1),
        ("not_nul", [], 2),
        ("not_null", ["--skip", "x.not_nul"], 2),
        ("not_null", ["--param", "low"], 2),
        ("at_least: 0, matches: a", [], 3),
        ("not_null", ["--table", "nowhere"], 3),
        ("not_null", ["--where", "nope = 1"], 3),
    ],
)
def test_exit_codes(check, checks, options, code):
    assert check(checks, *options).exit_code == code


def test_what_actions_print_stays_out_of_json(check):
    done = check("{at_least: 0, actions: {error: look}}", "--format", "json")
    assert json.loads(done.stdout)["runs"][0]["results"][0]["unexpected_count"] == 1
    assert "look" in done.stderr


def test_plan_shows_the_sql_and_reads_no_row(db, check):
    db.sql("CREATE VIEW v AS SELECT id, CAST('?' || x AS integer) AS x FROM t")
    done = check("not_null, unique", "--table", "v", command="plan")
    assert done.exit_code == 0
    assert all(part in done.stdout for part in ("2 statements", "one scan of", "one grouping of", "GROUP BY"))
    done = check("not_null, matches: a, mean: [a, 1]", command="plan")
    assert (done.exit_code, done.stderr.count("cannot be evaluated")) == (3, 2)


def test_plan_names_the_tables_that_a_statement_looks_values_up_in(db, check):
    db.sql("CREATE TABLE parents AS SELECT 1 AS k")
    assert " and parents for x.references" in check("references: parents.k", command="plan").stdout


def test_a_folder_is_one_checkpoint_and_a_missing_table_stops_no_other_suite(db, cli, tmp_path):
    db.column("integer", [1])
    for name, table in (("a", "nowhere"), ("b", "t")):
        (tmp_path / f"{name}.yml").write_text(f"table: {table}\nchecks: [row_count: 1]")
    done = cli("check", tmp_path, "--url", db.target, "--format", "gx", "--html", tmp_path / "report.html")
    assert (done.exit_code, [run["success"] for run in json.loads(done.stdout)["run_results"]]) == (3, [False, True])
    assert "nowhere" in (tmp_path / "report.html").read_text()


def test_the_demo_shows_failures_with_their_queries(cli):
    done = cli("demo")
    assert done.exit_code == 0
    assert "1,639 of 100,000 rows failed" in done.stdout
    assert 'SELECT "order_id", "amount" FROM "raw"."orders" WHERE "amount" < 0 OR "amount" > 10000' in done.stdout


def test_a_plain_run_imports_nothing_heavy(db):
    db.column("integer", [1])
    db.release()
    program = f"""
import sys, insitu
insitu.validate({{"table": "t", "columns": {{"x": ["unique", {{"matches": "a"}}]}}}}, {db.target!r}).to_gx()
print(sorted({{"ibis", "pandas", "pyarrow", "numpy", "jinja2", "rich", "yaml", "click"}} & set(sys.modules)))"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"
