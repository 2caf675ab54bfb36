import great_expectations

from tools import expectation


def prepare(workload, location):
    url = location.url
    numbered = [expectation(check) | {"meta": {"position": n}} for n, check in enumerate(workload.checks)]
    with_rows = {"result_format": "COMPLETE", "unexpected_index_column_names": ["id"]}

    def validate():
        context = great_expectations.get_context(mode="ephemeral")
        context.variables.progress_bars = {"globally": False}
        database = context.data_sources.add_sql("benchmark", connection_string=url.replace(":", "+psycopg2:", 1))
        asset = database.add_table_asset(workload.table, table_name=workload.table)
        outcome = (
            asset.add_batch_definition_whole_table("whole")
            .get_batch()
            .validate(
                great_expectations.ExpectationSuite("benchmark", expectations=numbered),
                result_format=with_rows if workload.failing_rows else "BOOLEAN_ONLY",
            )
        )
        by_position = {each.expectation_config.meta["position"]: each for each in outcome.results}
        return [each.result.get("unexpected_count", bool(each.success)) for _, each in sorted(by_position.items())]

    return validate
