"""dbt manifests, with no dbt. test_dbt_oracle.py confirms the answers that these tests expect."""

import json

import pytest
from imported import DBT_CASES, create_tables, dbt_answers, generic_test, model, results, write_files, write_manifest
from sqlalchemy import make_url

import insitu
from insitu.formats import default_target, load_suites
from insitu.report.dbt import to_run_results


def suites(path):
    return load_suites(path, lambda action: None)


def not_null(name="code", on="items", config=None, **fields):
    return generic_test(f"not_null_{on}_{name}", on, "not_null", {"column_name": name}, config, **fields)


@pytest.mark.skip_on("spark", "snowflake", reason="the cases hold the SQL and the answers of two dbt adapters")
def test_every_generic_test_has_dbts_answer_without_compiled_code(db, tmp_path):
    create_tables(db)
    tests = [generic_test(f"case{n}", *case[:4]) for n, case in enumerate(DBT_CASES)]
    done = insitu.checkpoint(write_manifest(tmp_path, tests, db.name), db.target)

    answers = dbt_answers(to_run_results(done.runs))
    for n, (*case, answer) in enumerate(DBT_CASES):
        assert answers[f"test.shop.case{n}"] == (answer[db.name] if isinstance(answer, dict) else answer), case
    assert not [result.name for run in done for result in run if result.status == "unsupported"]


def test_the_query_gives_every_failing_row_whatever_dbt_counts(db, tmp_path):
    create_tables(db)
    tests = [
        generic_test("unique", "items", "unique", {"column_name": "code"}),
        generic_test("accepted", "items", "accepted_values", {"column_name": "code", "values": ["a"]}),
        generic_test("related", "items", "relationships", {"column_name": "code", "to": "parents", "field": "code"}),
    ]
    found = results(write_manifest(tmp_path, tests, db.name), db, key="id")

    assert {name: result.metrics["failure_count"] for name, result in found.items()} == {
        "unique": 2,
        "accepted": 2,
        "related": 3,
    }
    assert db.failing_ids(found["unique"]) == [1, 2, 3, 4, 5]
    assert db.failing_ids(found["accepted"]) == db.failing_ids(found["related"]) == [4, 5, 6]


def test_the_tests_of_a_model_share_a_scan_with_a_macro_that_only_filters_it(db, tmp_path):
    create_tables(db)
    macro = generic_test("positive", "items", "positive", {}, compiled_code="select * from items where n - 2 <= 0")
    ranged = generic_test("ranged", "items", "dbt_utils.accepted_range", {"column_name": "n", "min_value": 0})
    tests = [not_null("id"), not_null("code", config={"where": "n > 1"}), macro, ranged]
    (run,) = insitu.checkpoint(write_manifest(tmp_path, tests, db.name), db.target)

    assert [result.n_failed for result in run] == [2, 0, 3, 0]
    assert len(run.statements) == 1


@pytest.mark.parametrize(
    ("test", "arguments", "macro", "reason"),
    [
        ("positive", {}, None, "positive is not a test that insitu knows"),
        ("accepted_values", {"values": "{{ var('codes') }}"}, None, "Jinja"),
        ("accepted_values", {"values": ["var('code')"]}, None, "Jinja"),
        ("not_null", {"strictly": True}, None, "these arguments"),
        (
            "dbt_expectations.expect_column_values_to_be_in_set",
            {"value_set": [0.5], "quote_values": False},
            None,
            "fraction",
        ),
        ("unique", {"column_name": "(id, code)"}, None, "several values"),
        ("accepted_values", {"values": ["1,2"], "quote": False}, None, "several values"),
        ("not_null", {}, "test_not_null", "overrides the macro test_not_null"),
        ("unique", {}, "duckdb__test_unique", "overrides the macro duckdb__test_unique"),
        ("not_null", {}, "ref", "overrides the macro ref"),
        ("dbt_utils.at_least_one", {}, "get_where_subquery", "overrides the macro get_where_subquery"),
    ],
)
@pytest.mark.only_on("duckdb", reason="it is about reading the manifest")
def test_a_test_that_needs_its_sql_runs_from_it_or_says_to_compile(db, tmp_path, test, arguments, macro, reason):
    create_tables(db)
    arguments = {"column_name": "code", **arguments}
    tests = [
        generic_test("parsed", "items", test, arguments),
        generic_test("compiled", "items", test, arguments, compiled_code="select 1 from items where id > 1"),
    ]
    macros = {f"macro.shop.{macro}": {"name": macro, "package_name": "shop"}} if macro else {}
    found = results(write_manifest(tmp_path, tests, macros=macros), db)

    assert found["compiled"].n_failed == 7
    assert found["parsed"].status == "unsupported"
    assert reason in found["parsed"].diagnostics[0]
    assert "dbt compile" in found["parsed"].diagnostics[0]


@pytest.mark.parametrize(
    ("now", "severity"),
    [("2020-02-03T00:10:00Z", "none"), ("2020-02-03T00:10:01Z", "warning"), ("2020-02-04T00:00:01Z", "error")],
)
def test_a_source_is_stale_only_when_it_is_past_its_limit(db, tmp_path, now, severity):
    db.table("items", "id integer, day date", [(1, "2020-02-03"), (2, None), (8, "2999-01-01")])
    limits = {"warn_after": {"count": 10, "period": "minute"}, "error_after": {"count": 1, "period": "day"}}
    source = {**model("items"), "unique_id": "source.shop.raw.items", "resource_type": "source", "source_name": "raw"}
    source |= {"loaded_at_field": "day", "freshness": {**limits, "filter": "id < 8"}}
    manifest = write_manifest(tmp_path, [], db.name, sources={source["unique_id"]: source})

    result = insitu.checkpoint(manifest, db.target, now=now, select="source:raw")["raw.items"]["freshness"]
    assert result.severity == severity
    assert any("warns if that is > 0.1" in remark for remark in result.diagnostics) == (severity == "warning")


@pytest.mark.only_on("duckdb", reason="only this adapter has external locations")
@pytest.mark.parametrize("location", ["'{}'", "read_csv('{}')", "(select * from '{}')"])
def test_a_source_may_be_a_file(db, tmp_path, location):
    create_tables(db)
    write_files(tmp_path, {"codes.csv": "id,code\n1,a\n2,\n"})
    models = [model("codes", relation_name=location.format(tmp_path / "codes.csv"))]
    (result,) = results(write_manifest(tmp_path, [not_null(on="codes")], models=models), db).values()
    assert result.n_failed == 1


def test_models_of_one_name_are_told_apart_by_their_packages(tmp_path):
    models = [model("orders", package_name=name, unique_id=f"model.{name}.orders") for name in ("shop", "stripe")]
    tests = [not_null(name, attached_node=f"model.{name}.orders") for name in ("shop", "stripe")]
    assert [suite.name for suite in suites(write_manifest(tmp_path, tests, models=models))] == [
        "shop.orders",
        "stripe.orders",
    ]


def test_a_suite_has_its_models_name_tags_and_owner(tmp_path):
    models = [model("orders", tags=["daily"], config={"meta": {"owner": "finance"}, "limit": "a"}, version=2)]
    tests = [not_null(on="orders", tags=["keys"], meta={"owner": ["ops"]}), not_null(config={"enabled": False})]
    (suite,) = suites(write_manifest(tmp_path, tests, models=models))
    (check,) = suite.checks

    assert (suite.name, suite.tags, suite.owner) == ("orders.v2", ("daily",), "finance")
    assert (check.name, check.tags, check.owner) == ("not_null_orders_code", ("keys",), "ops")
    assert check.origin == "models/schema.yml"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("v12", "v99"), r"manifest\.json: .*v99.* reads v9 to v12"),
        (lambda text: text.replace("manifest/v12", "run-results/v6"), "run-results file: give manifest.json"),
        (lambda text: text[:400], r"manifest\.json: line \d+, column \d+"),
        (
            lambda text: text.replace('"config": {}', '"config": {"limit": []}'),
            "in test.shop.not_null.*: limit",
        ),
        (lambda text: text.replace('"test",', '"analysis",'), "no data tests"),
    ],
)
def test_a_wrong_manifest_is_refused_with_the_place(tmp_path, change, message):
    path = write_manifest(tmp_path, [not_null()])
    path.write_text(change(path.read_text()))
    with pytest.raises(insitu.SuiteError, match=message):
        suites(path)


def test_a_setting_that_is_null_has_its_default(tmp_path):
    config = dict.fromkeys(["enabled", "severity", "fail_calc", "warn_if", "error_if", "where", "limit"])
    assert suites(write_manifest(tmp_path, [not_null(config=config)])) == suites(write_manifest(tmp_path, [not_null()]))


def test_a_manifest_may_be_large_reordered_or_hold_nan(tmp_path):
    path = write_manifest(tmp_path, [not_null(meta={"ratio": float("nan")})], docs={"page": "x" * 21_000_000})
    assert len(suites(path)) == 1
    path = write_manifest(tmp_path, [not_null()], docs={"page": "x" * 10_000})
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))
    assert len(suites(path)) == 1


PROFILES = """
shop:
  target: "{{ env_var('SHOP_TARGET', 'dev') }}"
  outputs:
    dev: {type: duckdb, path: data/dev.duckdb}
    prod:
      type: postgres
      host: db.example.com
      port: "{{ env_var('SHOP_PORT', 5433) | as_number }}"
      user: checker
      password: "{{ env_var('SHOP_PASSWORD') }}"
      dbname: shop
      role: reader
      search_path: "{{ env_var('SHOP_PATH', '') or none }}"
    listed: {type: postgres, port: [5432]}
    cloud: {type: snowflake, account: ab-12, user: checker, private_key_path: key.p8, database: SHOP, schema: RAW}
    other: {type: bigquery, password: hunter2}
    broken: {type: postgres, password: "hunter2{{ nothing }}"}
"""


@pytest.fixture
def manifest(tmp_path, monkeypatch):
    for name in ("DBT_PROFILES_DIR", "DBT_PROFILE", "DBT_TARGET"):
        monkeypatch.delenv(name, raising=False)
    write_files(tmp_path, {"profiles.yml": PROFILES})
    return write_manifest(tmp_path, [not_null()])


def test_a_target_of_the_profile_becomes_a_url(manifest, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "p@ss/word")
    prod = "postgresql://checker:p%40ss%2Fword@db.example.com:5433/shop?options=-c+role%3Dreader"

    assert default_target([manifest]).database == str(tmp_path / "data/dev.duckdb")
    assert default_target([manifest], "prod") == make_url(prod)
    assert default_target([manifest], "cloud") == make_url("snowflake://checker@ab-12/SHOP/RAW?private_key_file=key.p8")
    monkeypatch.setenv("DBT_ENGINE_TARGET", "cloud")
    assert default_target([manifest]).host == "ab-12"
    monkeypatch.delenv("DBT_ENGINE_TARGET")
    monkeypatch.setenv("SHOP_TARGET", "prod")
    assert default_target([manifest]) == make_url(prod)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("prd", "no target 'prd'; did you mean 'prod'"),
        ("prod", "SHOP_PASSWORD is not set"),
        ("other", "its type is 'bigquery': give --url"),
        ("listed", "its port is not a number"),
        ("broken", "cannot render the Jinja in password"),
    ],
)
def test_a_target_that_cannot_be_used_says_why_and_shows_no_password(manifest, target, message):
    with pytest.raises(insitu.SuiteError, match=f"profiles.yml: .*{message}") as raised:
        default_target([manifest], target)
    assert "hunter2" not in str(raised.value)


@pytest.mark.only_on("duckdb", reason="it is about the command line")
def test_the_command_line_connects_by_the_profile_and_selects(db, cli, tmp_path):
    create_tables(db)
    outputs = {"dev": {"type": "duckdb", "path": "none.duckdb"}, "prod": {"type": "duckdb", "path": str(db.path)}}
    write_files(tmp_path, {"conf/profiles.yml": {"shop": {"target": "dev", "outputs": outputs}}})
    models = [model("ranges", tags=["daily"], meta={"owner": "finance"}, version=2)]
    tests = [not_null(), not_null("id", tags=["keys"]), not_null("low", "ranges", depends_on={})]
    manifest = write_manifest(tmp_path, tests, models=models)

    def selected(term):
        options = ["--target", "prod", "--profiles-dir", tmp_path / "conf", "--format", "dbt"]
        return list(dbt_answers(cli("check", manifest, "--select", term, *options).stdout).values())

    assert selected("items") == ["fail 2", "pass 0"]
    assert selected("tag:keys") == ["pass 0"]
    assert selected("tag:daily") == selected("owner:finance") == selected("ranges") == ["fail 1"]


@pytest.mark.only_on("duckdb", reason="it is about the command line")
def test_rows_explain_and_plan_take_a_manifest_and_its_profile(db, cli, tmp_path):
    create_tables(db)
    outputs = {"dev": {"type": "duckdb", "path": "none.duckdb"}, "prod": {"type": "duckdb", "path": str(db.path)}}
    write_files(tmp_path, {"profiles.yml": {"shop": {"target": "dev", "outputs": outputs}}})
    twins = [
        generic_test("twin", on, "not_null", {"column_name": "code"}, unique_id=f"test.shop.{on}")
        for on in ("items", "parents")
    ]
    manifest = write_manifest(tmp_path, [not_null("low", "ranges"), *twins])

    def run(command, *arguments):
        return cli(command, manifest, *arguments, "--target", "prod").output

    assert run("rows", "not_null_ranges_low").split() == ["part,low,high", "2,,7"]
    assert len(run("rows", "items.twin").splitlines()) == 3
    assert "name one, as in items.twin" in run("rows", "twin")
    assert "did you mean 'twin'" in run("rows", "twim")
    assert run("explain", "items.twin").startswith("twin: ")
    assert "not_null_ranges_low" in run("plan")


def test_warnings_fail_as_the_project_or_the_environment_says(db, tmp_path, monkeypatch):
    create_tables(db)
    manifest = write_manifest(tmp_path, [not_null(config={"severity": "warn"})])
    assert insitu.checkpoint(manifest, db.target).exit_code() == 0
    (tmp_path / "dbt_project.yml").write_text(
        "name: old\nname: shop\nflags: {warn_error: true}"
    )  # dbt lets a key repeat
    assert insitu.checkpoint(manifest, db.target).exit_code() == 1
    monkeypatch.setenv("DBT_WARN_ERROR", "false")
    assert insitu.checkpoint(manifest, db.target).exit_code() == 0
    monkeypatch.setenv("DBT_ENGINE_WARN_ERROR_OPTIONS", '{"error": "all"}')
    assert insitu.checkpoint(manifest, db.target).exit_code() == 1


def test_a_missing_manifest_is_named_even_with_a_target(cli, tmp_path):
    done = cli("check", tmp_path / "manifest.json", "--target", "prod")
    assert (done.exit_code, "manifest.json" in done.stderr, "none was given" in done.stderr) == (2, True, False)


def test_a_password_that_yaml_takes_for_a_tag_is_not_shown(manifest, tmp_path):
    write_files(tmp_path, {"profiles.yml": PROFILES.replace("password: hunter2", "password: !hunter2 ")})
    with pytest.raises(insitu.SuiteError, match=r"profiles.yml:\d+: a value that starts with ! needs quotes$"):
        default_target([manifest])


@pytest.mark.only_on("duckdb", reason="it is about reading the manifest")
@pytest.mark.parametrize("term", ["codes", "tag:daily"])
def test_selecting_a_model_selects_every_test_that_reads_it(db, tmp_path, term):
    create_tables(db)
    arguments, reads = {"column_name": "code", "to": "ref('codes')", "field": "code"}, ["items", "codes"]
    related = generic_test("related", "items", "relationships", arguments)
    related["depends_on"] = {"nodes": [f"model.shop.{name}" for name in reads]}
    models = [model("codes", relation_name="parents", tags=["daily"])]
    assert list(results(write_manifest(tmp_path, [related, not_null()], models=models), db, select=term)) == ["related"]


@pytest.mark.only_on("postgres", reason="it is about Postgres's types")
def test_padded_text_and_composites_are_judged_as_dbt_judges_them(db, tmp_path):
    db.sql("CREATE TYPE pair AS (a integer, b integer)")
    db.sql("CREATE TABLE items AS SELECT CAST('a' AS char(3)) AS code, CAST(ROW(NULL, NULL) AS pair) AS pair")
    in_set = "dbt_expectations.expect_column_values_to_be_in_set"
    tests = [
        generic_test(f"in{len(x)}", "items", in_set, {"column_name": "code", "value_set": [x]}) for x in ("a", "a ")
    ]
    found = results(write_manifest(tmp_path, [*tests, not_null("pair")], db.name), db)
    assert {name: result.n_failed for name, result in found.items()} == {"in1": 0, "in2": 1, "not_null_items_pair": 1}
