"""Tables with NULLs and duplicates, and helpers, for the tests of dbt, ODCS and Soda."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

import insitu

ROOT = Path(__file__).parents[1]
DBT_CASES = yaml.safe_load((ROOT / "tests/formats/dbt_cases.yml").read_text())

COLUMNS = "id integer, code text, n integer, x double precision, day date, note text, flag boolean, blank integer"
ITEMS = [
    (1, "a", 1, 1.5, "2020-01-01", "", True, None),
    (2, "a", 1, 2, "2020-01-02", "  ", True, None),
    (3, "a", 2, None, "2020-02-02", "n1", False, None),
    (4, "b", 3, 4, "2020-01-03", "N/A", None, None),
    (5, "b", None, 5, "2020-02-03", None, True, None),
    (6, "c", 9, 6, None, "it's", False, None),
    (7, None, 7, 7, None, "x", True, None),
    (8, None, 7, 8, "2999-01-01", "x", True, None),
]
RANGES = [(1, 0, 2), (1, 2, 4), (1, 5, 9), (1, 8, 10), (2, 1, 1), (2, 3, 6), (2, None, 7), (3, 11, None)]


def create_tables(db):
    db.table("items", COLUMNS, ITEMS)
    db.table("nothing", COLUMNS)
    db.table("parents", "code text", [("a",), ("a",), ("z",), (None,)])
    db.table("ranges", "part integer, low integer, high integer", RANGES)


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    return folder


def oracle(name, program):
    """A program of the real tool, which scripts/oracles installs."""
    if not os.environ.get("INSITU_ORACLES"):
        pytest.skip("left out: real dbt and real Soda. scripts/oracles installs them and runs these tests")
    path = Path(os.environ["INSITU_ORACLES"], f".venv-{name}/bin/{program}")

    def run(folder, *arguments):
        quiet = {"DO_NOT_TRACK": "1", "SODA_CORE_TELEMETRY_ENABLED": "false", "PYTHONPATH": "", "TZ": "UTC"}
        done = subprocess.run([path, *arguments], cwd=folder, env=os.environ | quiet, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stdout + done.stderr
        return done.stdout

    return run


def dbt_answers(run_results):
    """Each test's status and failures, such as `fail 2`, by its unique id."""
    results = json.loads(run_results)["results"]
    return {
        r["unique_id"]: f"{r['status']} {'' if r.get('failures') is None else r['failures']}".strip() for r in results
    }


def model(name, **fields):
    return {"unique_id": f"model.shop.{name}", "name": name, "resource_type": "model", "relation_name": name, **fields}


def generic_test(name, on, test, arguments, config=None, **fields):
    namespace, _, test = test.rpartition(".")
    return {
        "unique_id": f"test.shop.{name}",
        "name": name,
        "resource_type": "test",
        "original_file_path": "models/schema.yml",
        "attached_node": f"model.shop.{on}",
        "test_metadata": {"name": test, "namespace": namespace or None, "kwargs": arguments},
        "config": config or {},
        "depends_on": {"nodes": [f"model.shop.{parent}" for parent in ("items", "parents", "nothing", on)]},
        **fields,
    }


def write_manifest(folder, tests, adapter="duckdb", models=(), version=12, **sections):
    """A project whose manifest has only what insitu reads. The oracle tests read real ones."""
    nodes = [*map(model, ("items", "nothing", "parents", "ranges")), *models, *tests]
    schema = f"https://schemas.getdbt.com/dbt/manifest/v{version}.json"
    metadata = {"dbt_schema_version": schema, "project_name": "shop", "adapter_type": adapter}
    manifest = {"metadata": metadata, "nodes": {node["unique_id"]: node for node in nodes}, **sections}
    project = {"name": "shop", "profile": "shop", "vars": {"dbt_date:time_zone": "Europe/Paris"}}
    return write_files(folder, {"target/manifest.json": manifest, "dbt_project.yml": project}) / "target/manifest.json"


def results(path, db, **options):
    return {result.name: result for run in insitu.checkpoint(path, db.target, **options) for result in run}
