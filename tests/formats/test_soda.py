"""Soda 4 contracts. The recorded answers are confirmed against real Soda, which scripts/oracles installs."""

import json
from pathlib import Path

import pytest
import yaml
from imported import create_tables, oracle, results, write_files
from sqlalchemy import make_url

import insitu

ADAPTERS = pytest.mark.only_on("postgres", "duckdb", reason="the contract holds their SQL and their names of schemas")

RUN_SODA = """
import json
from soda_core.contracts import verify_contract_locally
(done,) = verify_contract_locally("source.yml", contract_file_path="contract.yml").contract_verification_results
print(json.dumps({r.check.name: [r.outcome.name, r.threshold_value] for r in done.check_results}, default=float))
"""


def contract(db, folder):
    """Writes the contract with a name for each check, and returns each one's recorded answer."""
    create_tables(db)
    dataset = "main" if db.name == "duckdb" else f"{make_url(db.target).database}/public"
    document = yaml.safe_load(Path(__file__).with_name("soda_contract.yml").read_text().replace("DATASET", dataset))
    entries = [entry for parent in (*document["columns"], document) for entry in parent.get("checks", ())]
    answers = {}
    for position, entry in enumerate(entries):
        ((kind, settings),) = entry.items()
        settings["name"] = settings["qualifier"] = f"{kind}{position}"
        answers[settings["name"]] = settings.pop("attributes")["answer"]
    write_files(folder, {"contract.yml": yaml.safe_dump(document)})
    return answers, entries


@ADAPTERS
def test_every_check_has_sodas_outcome_and_value(db, tmp_path):
    answers, entries = contract(db, tmp_path)
    found = results(tmp_path / "contract.yml", db)

    outcomes = {"none": "pass", "warning": "warn", "error": "fail"}
    assert {name: "error" if r.unevaluated else outcomes[r.severity] for name, r in found.items()} == {
        name: answer.split()[0] for name, answer in answers.items()
    }
    for (name, answer), entry in zip(answers.items(), entries, strict=True):
        if " " in answer:
            value = found[name].metrics.get("failure_count", found[name].observed_value)
            if "percent" in str(entry):
                value = found[name].metrics["failure_rate"] * 100
            assert float(value) == pytest.approx(float(answer.split()[1]), rel=1e-5), name


@ADAPTERS
def test_the_recorded_answers_are_those_of_the_oracle(db, tmp_path):
    python = oracle("soda", "python")
    answers, _ = contract(db, tmp_path)
    url = make_url(db.target)
    login = {"host": url.host, "port": url.port, "user": url.username, "password": url.password or "none"}
    connection = {"database": url.database, **(login if db.name == "postgres" else {})}
    write_files(tmp_path, {"source.yml": {"type": db.name, "name": "shop", "connection": connection}})
    db.release()
    theirs = json.loads(python(tmp_path, "-c", RUN_SODA).splitlines()[-1])

    outcomes = {"PASSED": "pass", "WARN": "warn", "FAILED": "fail", "NOT_EVALUATED": "error"}
    assert answers == {
        name: outcomes[outcome] + (f" {float(value):g}" if " " in answers[name] else "")
        for name, (outcome, value) in theirs.items()
    }


def soda(folder, text):
    return write_files(folder, {"contract.yml": f"dataset: shop/items\n{text}"}) / "contract.yml"


def test_a_contract_runs_on_every_engine_and_gives_the_failing_rows(db, tmp_path):
    create_tables(db)
    text = """
columns:
  - name: code
    checks: [missing, {duplicate: }, {invalid: {valid_values: [a], missing_values: [c]}}]
"""
    found = results(soda(tmp_path, text), db, key="id")

    assert db.failing_ids(found["code.missing"]) == [7, 8]
    assert db.failing_ids(found["code.invalid"]) == [4, 5]
    assert db.failing_ids(found["code.duplicate"]) == [1, 2, 3, 4, 5]
    assert found["code.duplicate"].diagnostics == ("surplus rows: 3",)


@pytest.mark.parametrize(
    ("columns", "settings", "problem"),
    [
        ("[{name: id}, {name: code}]", "{allow_extra_columns: true}", None),
        ("[{name: id}, {name: gone, optional: true}]", "{allow_extra_columns: true}", None),
        ("[{name: id}, {name: code}]", "{}", "unexpected"),
        ("[{name: code}, {name: id}]", "{allow_extra_columns: true}", "misplaced"),
        ("[{name: code}, {name: id}]", "{allow_extra_columns: true, allow_other_column_order: true}", None),
        ("[{name: id, data_type: date}]", "{allow_extra_columns: true}", "mistyped"),
        ("[{name: id, data_type: int}, {name: gone}]", "{allow_extra_columns: true}", "missing"),
    ],
)
def test_the_schema_check(db, tmp_path, columns, settings, problem):
    create_tables(db)
    result = results(soda(tmp_path, f"columns: {columns}\nchecks: [schema: {settings}]"), db)["schema"]
    assert [remark.partition(":")[0].lower() for remark in result.diagnostics] == ([problem] if problem else [])


# A column, how the contract declares it, and the engines on which Soda accepts that.
DECLARATIONS = [
    ("big", {"data_type": "integer"}, ["duckdb"]),
    ("big", {"data_type": "bigint"}, ["duckdb", "postgres"]),
    ("big", {"data_type": "float"}, []),
    ("single", {"data_type": "double precision"}, ["duckdb"]),
    ("short", {"data_type": "text"}, ["duckdb"]),
    ("price", {"data_type": "decimal", "numeric_precision": 10}, ["duckdb", "postgres"]),
    ("price", {"data_type": "decimal", "numeric_scale": 2}, ["duckdb", "postgres"]),
    ("price", {"data_type": "decimal", "numeric_precision": 10, "numeric_scale": 0}, []),
]


@ADAPTERS
@pytest.mark.parametrize(("column", "declaration", "engines"), DECLARATIONS)
def test_the_schema_check_tells_types_apart_as_soda_does(db, column, declaration, engines):
    db.table("items", "big bigint, single real, short varchar(9), price decimal(10, 2)")
    contract = {"dataset": "shop/items", "columns": [{"name": column, **declaration}]}
    (result,) = insitu.validate(contract | {"checks": [{"schema": {"allow_extra_columns": True}}]}, db.target)
    assert result.status == ("passed" if db.name in engines else "failed")


@pytest.mark.only_on("duckdb", reason="it is about reading the contract")
def test_what_cannot_run_is_unsupported_and_the_rest_runs(db, tmp_path):
    create_tables(db)
    text = """
reconciliation: {source: {dataset: old/items}}
checks:
  - row_count:
  - row_count: {qualifier: scoped, scope: eu}
  - group_by: {fields: [code]}
  - metric: {expression: sum(n), filter: n > 1, threshold: {must_be: 1}}
"""
    assert [result.status for result in results(soda(tmp_path, text), db).values()] == ["passed", *["unsupported"] * 4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("checks:\n  - row_count:\n      treshold: {must_be: 1}", ":4: unknown key 'treshold'"),
        ("checks:\n  - row_count:\n      threshold:\n        must_be_over: 1", ":5: unknown key 'must_be_over'"),
        ("checks:\n  - row_count:\n      threshold:\n        must_be: many", ":5: .*decimal"),
        ("checks:\n  - row_count:\n    threshold: {must_be: 1}", ":3: a check has one key"),
        ("checks:\n  - metric: {expression: sum(n)}", ":3: a threshold has exactly one comparison"),
        ("columns:\n  - name: code\n    checks:\n      - invalid:", ":5: invalid needs"),
        ("columns:\n  - data_type: text", ":3: .*`name`"),
        ("filter: n > ${env.SECRET}\nchecks: [row_count]", r":2: \$\{env.SECRET\} has no value"),
        ("checks: [row_count: {threshold: {must_be_not_between: {greater_than: 1, less_than: 5}}}]", "wrong way"),
        ("checks: [row_count: {threshold: {must_be_between: {greater_than: 1, greater_than_or_equal: 5}}}]", "two"),
        ("columns: []", "no checks"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(insitu.SuiteError, match=message):
        insitu.load_suite(soda(tmp_path, text))


def test_soda_3_is_named_and_refused():
    with pytest.raises(insitu.SuiteError, match="Soda 3"):
        insitu.load_suite({"checks for items": ["row_count > 0"]})


@pytest.mark.only_on("duckdb", reason="it is about grading, not SQL")
@pytest.mark.parametrize("threshold", [{"must_be_greater_than": 1}, {"must_be_less_than": 1, "level": "warn"}])
def test_freshness_with_no_value_fails_whatever_its_threshold(db, tmp_path, threshold):
    create_tables(db)
    freshness = {"name": "old", "column": "day", "filter": "id = 7", "threshold": threshold}
    document = {"dataset": "shop/main/items", "columns": [], "checks": [{"freshness": freshness}]}
    write_files(tmp_path, {"contract.yml": yaml.safe_dump(document)})
    result = results(tmp_path / "contract.yml", db)["old"]
    assert (result.status, result.severity, result.diagnostics) == ("failed", "error", ("there is no value",))
