"""Shows that Great Expectations itself loads insitu's result JSON, in every format and for every type.

    python scripts/gx_loads_results.py PYTHON_THAT_HAS_GX

GX needs an environment of its own, so this script runs again there, with the results on its standard input.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "tests/gx"


def results():
    import duckdb

    import insitu

    connection = duckdb.connect().execute((FIXTURES / "every_type.sql").read_text())
    own = insitu.Suite(
        "own", [insitu.col("qty").between(0, 2), insitu.row_count(min=1), insitu.col("qty").null(skip=True)]
    )
    options = {"table": "t", "key": "id", "sources": {"same": connection}}
    return [
        insitu.validate(suite, connection, result_format=result_format, **options).to_gx()
        for suite in (FIXTURES / "every_type.json", own)
        for result_format in (None, "BOOLEAN_ONLY", "BASIC", "SUMMARY", "COMPLETE")
    ]


def load(documents):
    import great_expectations as gx
    from great_expectations.core.expectation_validation_result import expectationSuiteValidationResultSchema

    for document in documents:
        loaded = expectationSuiteValidationResultSchema.load(document)
        assert (loaded.success, loaded.statistics) == (document["success"], document["statistics"])
        for theirs, ours in zip(loaded.results, document["results"], strict=True):
            assert (theirs.success, theirs.result) == (ours["success"], ours["result"])
            assert theirs.expectation_config.type == ours["expectation_config"]["type"]
            if document["suite_name"] == "every_type":
                theirs.expectation_config.to_domain_obj()
        assert json.loads(loaded.describe())["statistics"] == document["statistics"]
        assert loaded.get_max_severity_failure() == "critical"
    print(f"GX {gx.__version__} loaded {len(documents)} runs, with {sum(len(d['results']) for d in documents)} results")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if sys.argv[1] == "-":
        load(json.load(sys.stdin))
    else:
        quiet = {**os.environ, "GX_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1"}
        given = json.dumps(results(), allow_nan=False)
        sys.exit(subprocess.run([sys.argv[1], __file__, "-"], input=given, text=True, env=quiet).returncode)
