"""Holds insitu to real dbt, which scripts/oracles installs.

dbt's packages are on no Python index. To confirm their cases too, set INSITU_DBT_PACKAGES to a folder that holds
checkouts of dbt-utils, dbt-expectations and dbt-date.
"""

import json
import os
import shutil
from pathlib import Path

import duckdb
import pytest
from imported import DBT_CASES, ROOT, create_tables, dbt_answers, generic_test, oracle, write_files, write_manifest
from sqlalchemy import make_url

pytestmark = pytest.mark.only_on("postgres", "duckdb", reason="these are the adapters that scripts/oracles installs")

PACKAGES = os.environ.get("INSITU_DBT_PACKAGES")

FEATURES = """
sources:
  - name: raw
    schema: "{{ target.schema }}"
    tables:
      - name: stale
        identifier: items
        config:
          loaded_at_field: cast(day as timestamp)
          freshness: {error_after: {count: 1, period: day}, filter: id < 8}
        columns:
          - name: code
            data_tests: [unique, {relationships: {arguments: {to: "source('raw', 'parents')", field: code}}}]
      - name: future
        identifier: items
        config: {loaded_at_field: "cast(day as timestamp)", freshness: {warn_after: {count: 10, period: minute}}}
      - name: nothing
        config: {loaded_at_field: "cast(day as timestamp)", freshness: {warn_after: {count: 1, period: hour}}}
      - name: parents
        config:
          loaded_at_query: "select max(timestamp '2020-01-01') from {{ this }}"
          freshness: {warn_after: {count: 1, period: hour}, error_after: {count: 99999, period: day}}
      - name: caseless
        columns:
          - name: code
            data_tests:
              - unique
              - accepted_values: {arguments: {values: [A]}}
              - relationships: {arguments: {to: "source('raw', 'parents')", field: code}}
models:
  - name: quoted
    columns: [{name: The Code, quote: true, data_tests: [unique, not_null]}]
  - name: fleeting
    columns: [{name: code, data_tests: [unique, not_null, positive_length]}]
  - name: versioned
    latest_version: 1
    versions: [{v: 1}, {v: 2}]
    columns:
      - name: code
        data_tests:
          - not_null
          - unique: {config: {enabled: false}}
          - positive_length: {config: {where: "id > 2", limit: 4}}
          - unique: {name: first_three, config: {where: "true order by id limit 3"}}
          - accepted_values: {arguments: {values: "{{ var('codes') }}"}}
  - name: child
    columns:
      - name: id
        data_tests:
          - unique: {config: {where: n - 1}}
          - relationships: {arguments: {to: "ref('versioned')", field: id}}
          - relationships: {arguments: {to: "ref('versioned', v=2)", field: id}}
          - relationships: {arguments: {to: "ref('fleeting')", field: id}}
"""
FEATURE_FILES = {
    "models/features.yml": FEATURES,
    "models/quoted.sql": "{{ config(alias='Odd Name') }} select code as \"The Code\" from items",
    "models/inner.sql": "{{ config(materialized='ephemeral') }} select * from {{ source('raw', 'stale') }}",
    "models/fleeting.sql": "{{ config(materialized='ephemeral') }} -- a few\n"
    "select * from {{ ref('inner') }} where id > 1",
    "models/versioned_v1.sql": "select * from items where id < 8",
    "models/versioned_v2.sql": "select * from items where id < 4",
    "models/child.sql": "select * from items",
    "macros/tests.sql": "{% test positive_length(model, column_name) %} select * from {{ model }} "
    "where length({{ column_name }}) < 2 -- too short\n{% endtest %}",
    "tests/joined.sql": "{{ config(severity='warn') }} "
    "select 1 from {{ ref('child') }} c join {{ ref('fleeting') }} f using (code)",
    "tests/braces.sql": "{{ config(fail_calc='sum(id)') }} "
    "select id from {{ ref('child') }} where note not in ('{a}', ':x', '%s')",
    "tests/number.sql": "select * from {{ ref('child') }} where n - 1",  # true on DuckDB, and an error on Postgres
    "tests/alone.sql": "select 1 as one",
    "tests/broken.sql": "select absent from {{ ref('child') }}",
}


def project(db, folder, files, **more):
    create_tables(db)
    url = make_url(db.target)
    login = {"host": url.host, "port": url.port, "user": url.username, "password": url.password or ""}
    output = {"path": url.database} if db.name == "duckdb" else {**login, "dbname": url.database, "schema": "public"}
    output |= {"role": url.username, "search_path": "public, other"} if db.name == "postgres" else {}
    variables = {"dbt_date:time_zone": "Europe/Paris", "codes": ["a"]}
    settings = {
        "dbt_project.yml": {"name": "shop", "profile": "shop", "vars": variables, **more},
        "profiles.yml": {"shop": {"target": "dev", "outputs": {"dev": {"type": db.name, **output}}}},
    }
    return write_files(folder / "shop", settings | files)


def our_answers(cli, manifest):
    """With no --url, so the connection is the one in profiles.yml."""
    done = cli("check", manifest, "--format", "dbt")
    assert done.exit_code in (0, 1, 3), done.output
    return dbt_answers(done.stdout)


def test_the_recorded_answers_are_dbts_and_ours_from_parsed_or_compiled_manifests(db, cli, tmp_path):
    dbt = oracle("dbt", "dbt")
    cases = {f"case{n}": case for n, case in enumerate(DBT_CASES) if PACKAGES or "." not in case[1]}
    models = {name: [] for name in ("items", "nothing", "parents", "ranges")}
    for name, (model, test, arguments, config, _) in cases.items():
        models[model].append({test: {"name": name, "arguments": arguments, "config": config}})
    files = {f"models/{name}.sql": "select 1" for name in models}  # they are never built
    files["models/schema.yml"] = {"models": [{"name": name, "data_tests": tests} for name, tests in models.items()]}
    folder = project(db, tmp_path, files)
    for package in ("dbt-utils", "dbt-expectations", "dbt-date") if PACKAGES else ():
        for part in ("macros", "dbt_project.yml"):
            (folder / "dbt_packages" / package).mkdir(parents=True, exist_ok=True)
            (folder / "dbt_packages" / package / part).symlink_to(Path(PACKAGES, package, part))
    db.release()
    dbt(folder, "parse")
    parsed = shutil.copy(folder / "target/manifest.json", folder / "target/parsed.json")
    dbt(folder, "test")
    theirs = dbt_answers((folder / "target/run_results.json").read_text())

    assert our_answers(cli, folder / "target/manifest.json") == theirs
    assert our_answers(cli, parsed) == theirs
    recorded = {name: case[4][db.name] if isinstance(case[4], dict) else case[4] for name, case in cases.items()}
    assert {unique_id.split(".")[2]: answer for unique_id, answer in theirs.items()} == recorded


def test_sources_versions_ephemeral_models_singular_tests_and_freshness(db, cli, tmp_path):
    dbt = oracle("dbt", "dbt")
    folder = project(db, tmp_path, FEATURE_FILES)
    if db.name == "postgres":
        db.sql("CREATE EXTENSION citext")
    db.table("caseless", "code citext" if db.name == "postgres" else "code text COLLATE NOCASE", "aAb")
    db.release()
    dbt(folder, "source", "freshness")
    dbt(folder, "run")
    dbt(folder, "test")
    theirs = dbt_answers((folder / "target/run_results.json").read_text())
    theirs |= dbt_answers((folder / "target/sources.json").read_text())

    assert len(theirs) == 31
    assert our_answers(cli, folder / "target/manifest.json") == theirs


@pytest.mark.only_on("duckdb", reason="overriding a macro is the same on every adapter")
@pytest.mark.parametrize(
    "macro",
    [
        "{% test not_null(model, column_name) %} select * from {{ model }} {% endtest %}"
        "{% macro duckdb__test_unique(model, column_name) %} select * from {{ model }} where id > 3 {% endmacro %}",
        "{% macro get_where_subquery(relation) %}"
        "{{ return('(select * from ' ~ relation ~ ' where id < 4) s') }} {% endmacro %}",
        "{% macro ref(name) %}{{ return('(select * from ' ~ builtins.ref(name) ~ ' where id < 4) s') }} {% endmacro %}",
    ],
    ids=["tests", "where", "ref"],
)
def test_an_overridden_macro_is_obeyed(db, cli, tmp_path, macro):
    dbt = oracle("dbt", "dbt")
    tests = {"models": [{"name": "items", "columns": [{"name": "code", "data_tests": ["not_null", "unique"]}]}]}
    folder = project(db, tmp_path, {"models/items.sql": "select 1", "models/a.yml": tests, "macros/a.sql": macro})
    db.release()
    dbt(folder, "test")
    theirs = dbt_answers((folder / "target/run_results.json").read_text())

    assert "fail 2" not in theirs.values()
    assert our_answers(cli, folder / "target/manifest.json") == theirs


@pytest.mark.only_on("duckdb", reason="the flags are the same on every adapter")
@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ({"warn_error": True}, "fail"),
        ({"warn_error_options": {"error": ["LogTestResult"]}}, "fail"),
        ({"warn_error_options": {"error": "all", "warn": ["LogTestResult"]}}, "warn"),
    ],
)
def test_the_project_can_make_warnings_fail(db, cli, tmp_path, flags, status):
    dbt = oracle("dbt", "dbt")
    column = {"name": "code", "data_tests": [{"unique": {"config": {"severity": "warn"}}}]}
    files = {"models/items.sql": "select 1", "models/a.yml": {"models": [{"name": "items", "columns": [column]}]}}
    folder = project(db, tmp_path, files, flags=flags)
    db.release()
    dbt(folder, "test")
    theirs = dbt_answers((folder / "target/run_results.json").read_text())

    assert list(theirs.values()) == [f"{status} 2"]
    assert our_answers(cli, folder / "target/manifest.json") == theirs


@pytest.mark.only_on("duckdb", reason="the example's profile is for this adapter")
def test_the_guides_manifest_gives_the_answers_of_its_project(db, cli, tmp_path):
    dbt = oracle("dbt", "dbt")
    folder = shutil.copytree(ROOT / "examples/dbt", tmp_path / "examples/dbt")
    with duckdb.connect(tmp_path / "shop.duckdb") as shop:
        shop.execute((ROOT / "src/insitu/cli/demo/orders.sql").read_text())
    ours = our_answers(cli, folder / "target/manifest.json")
    dbt(folder, "test")
    assert ours == dbt_answers((folder / "target/run_results.json").read_text())


@pytest.mark.only_on("duckdb", reason="the output is the same for every adapter")
def test_dbt_reads_our_run_results(db, cli, tmp_path):
    python = oracle("dbt", "python")
    create_tables(db)
    tests = [generic_test(name, "items", "not_null", {"column_name": name}) for name in ("id", "code", "absent")]
    output = cli("check", write_manifest(tmp_path, tests), "--url", db.target, "--format", "dbt").stdout
    write_files(tmp_path, {"run_results.json": output})
    script = """
import json, jsonschema
from dbt.artifacts.schemas.run import RunResultsArtifact as Artifact
jsonschema.validate(json.load(open("run_results.json")), Artifact.json_schema())
print(json.dumps([result.status for result in Artifact.read_and_check_versions("run_results.json").results]))
"""
    assert json.loads(python(tmp_path, "-c", script)) == ["error", "fail", "pass"]
