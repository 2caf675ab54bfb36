import json
from collections import defaultdict
from urllib.parse import urlsplit

from soda_core.common.yaml import ContractYamlSource, DataSourceYamlSource
from soda_core.contracts.contract_verification import ContractVerificationSession

METRICS = {"mean": "avg", "max": "max", "sum": "sum"}


def threshold(check):
    if check.high is None:
        return {"must_be_greater_than_or_equal": check.low}
    if check.low is None:
        return {"must_be_less_than_or_equal": check.high}
    return {"must_be_between": {"greater_than_or_equal": check.low, "less_than_or_equal": check.high}}


def translate(check, schema):
    if check.kind in METRICS:
        return "aggregate", {"function": METRICS[check.kind], "threshold": threshold(check)}
    if check.kind == "references":
        parent, column = check.value
        return "invalid", {"valid_reference_data": {"dataset": f"{schema}/{parent}", "column": column}}
    return {
        "not_null": ("missing", {}),
        "between": ("invalid", {"valid_min": check.low, "valid_max": check.high}),
        "in": ("invalid", {"valid_values": check.value}),
        "matches": ("invalid", {"valid_format": {"name": "pattern", "regex": check.value}}),
        "length": ("invalid", {"valid_min_length": check.low, "valid_max_length": check.high}),
        "greater": ("failed_rows", {"expression": " <= ".join(check.columns)}),
        "row_count": ("row_count", {"threshold": threshold(check)}),
        "unique": ("duplicate", {"columns": check.columns} if len(check.columns) > 1 else {}),
    }[check.kind]


def data_source(url):
    parts = urlsplit(url)
    database = parts.path.removeprefix("/")
    if parts.scheme == "duckdb":
        return "benchmark/main", {"type": "duckdb", "connection": {"database": database, "read_only": True}}
    connection = {"host": parts.hostname, "port": parts.port, "database": database, "user": parts.username}
    connection["password"] = parts.password or "unused"
    return f"benchmark/{database}/public", {"type": "postgres", "connection": connection}


def prepare(workload, location):
    url = location.url
    schema, source = data_source(url)
    by_column = defaultdict(list)
    for position, check in enumerate(workload.checks):
        name, body = translate(check, schema)
        column = check.columns[0] if len(check.columns) == 1 else None
        by_column[column].append({name: body | {"qualifier": str(position)}})
    contract = {"dataset": f"{schema}/{workload.table}"}
    if None in by_column:
        contract["checks"] = by_column.pop(None)
    contract["columns"] = [{"name": column, "checks": checks} for column, checks in by_column.items()]

    def answer(check, result):
        # Soda counts a duplicate's surplus rows where the others count all of its rows, so only verdicts compare.
        counts_rows = check.kind not in {*METRICS, "row_count", "unique"}
        return int(result.threshold_value) if counts_rows else result.is_passed

    def validate():
        session = ContractVerificationSession.execute(
            contract_yaml_sources=[ContractYamlSource.from_str(json.dumps(contract))],
            data_source_yaml_sources=[DataSourceYamlSource.from_str(json.dumps(source | {"name": "benchmark"}))],
        )
        if session.has_errors:
            raise SystemExit(session.get_errors_str())
        [verified] = session.contract_verification_results
        results = {int(result.check.qualifier): result for result in verified.check_results}
        return [answer(check, results[position]) for position, check in enumerate(workload.checks)]

    return validate
