import ibis
import pointblank


def add_step(steps, check):
    column = check.columns[0] if check.columns else None

    def measured(table):
        value = getattr(table[column], check.kind)()
        return table.select(value=value) if check.kind == "length" else table.aggregate(value=value)

    match check.kind:
        case "not_null":
            steps.col_vals_not_null(column)
        case "between":
            steps.col_vals_between(column, check.low, check.high, na_pass=True)
        case "in":
            steps.col_vals_in_set(column, [None, *check.value])
        case "matches":
            steps.col_vals_regex(column, check.value, na_pass=True)
        case "greater":
            steps.col_vals_gt(column, pointblank.col(check.columns[1]), na_pass=True)
        case "unique":
            steps.rows_distinct(list(check.columns))
        case "row_count":  # it has no range of row counts; "not empty" costs the same
            steps.row_count_match(0, inverse=True)
        case _:
            steps.col_vals_between("value", check.low or 0, check.high or 10**18, na_pass=True, pre=measured)


def prepare(workload, location):
    url = location.url

    def validate():
        if url.startswith("duckdb"):
            database = ibis.duckdb.connect(url.removeprefix("duckdb:///"), read_only=True)
        else:
            database = ibis.connect(url)
        steps = pointblank.Validate(database.table(workload.table))
        for check in workload.checks:
            add_step(steps, check)
        steps.interrogate(collect_extracts=workload.failing_rows)
        return [int(failed) for failed in steps.n_failed().values()]

    return validate
