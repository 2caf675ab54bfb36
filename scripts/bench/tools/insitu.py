from importlib import import_module

import insitu
from tools import expectation


def prepare(workload, location):
    url = location.url
    # Each peer has imported its SQL libraries and its driver by this point too.
    for library in ["sqlalchemy", "sqlglot", "duckdb" if url.startswith("duckdb") else "psycopg"]:
        import_module(library)
    if workload.checks[0].kind == "references":  # no expectation says this
        document = {"columns": {c.columns[0]: [{"references": ".".join(c.value)}] for c in workload.checks}}
    else:
        document = {"expectations": [expectation(check) for check in workload.checks]}

    def validate():
        suite = insitu.load_suite({"name": "benchmark", **document})
        result_format = "COMPLETE" if workload.failing_rows else None
        table = None if location.files else workload.table
        run = insitu.validate(suite, location.files or url, table=table, key=["id"], result_format=result_format)
        return [each["result"].get("unexpected_count", each["success"]) for each in run.to_gx()["results"]]

    return validate
