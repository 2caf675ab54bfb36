"""Each check, and the SQL that an expert would write by hand for the same answer."""

from dataclasses import dataclass
from typing import Any

# Made from lineitem. About one text in a thousand is wrong, and few values repeat.
TABLES = {
    "lineitem_copy": """
        SELECT if(id % 70001 = 0, -id, id) AS id, l_quantity, if(id % 90001 = 0, 'BOAT', l_shipmode) AS l_shipmode
        FROM lineitem""",
    "texts": """
        SELECT id, if(id % 1009 = 0, '?' || left(COLUMNS(* EXCLUDE id), 9), COLUMNS(* EXCLUDE id)) AS '\\0' FROM (
            SELECT id,
                format('user.{}@shop{}.example.com', id, l_suppkey) AS email,
                md5(id::TEXT)::UUID::TEXT AS uuid,
                format('https://shop{}.example.com/p/{}?n={}', l_suppkey, l_partkey, l_linenumber) AS url,
                if(id % 10 = 0, format('2001:db8::{:x}:{:x}', id // 65536, id % 65536),
                   format('10.{}.{}.{}', id // 65536, id // 256 % 256, id % 256)) AS ip,
                l_shipdate::TEXT AS day,
                strftime(l_shipdate + to_seconds(id * 7919 % 86400), '%d/%m/%Y %H:%M:%S') AS moment
            FROM lineitem)""",
    "documents": """
        SELECT format('{{"id": {}, "mode": "{}"', id, l_shipmode) || if(id % 1009 = 0, '', '}') AS flat,
               format('{{"id": {}, "ship": {{"by": ["{}", {}]}}', id, l_shipmode, l_tax) || flat[-1] AS nested
        FROM lineitem WHERE id <= 1000000""",
}

# Postgres 15 can test JSON only by catching the error of a cast.
IS_JSON = """
    CREATE FUNCTION pg_temp.json_valid(value text) RETURNS boolean STRICT LANGUAGE plpgsql AS $$
    BEGIN PERFORM value::json; RETURN true; EXCEPTION WHEN invalid_text_representation THEN RETURN false; END $$"""
IS_JSON_16 = "CREATE FUNCTION pg_temp.json_valid(value text) RETURNS boolean PARALLEL SAFE RETURN value IS JSON"


@dataclass(frozen=True)
class Case:
    suite: dict[str, Any]
    postgres: str
    duckdb: str
    metrics: list[str]  # those that the SQL gives. With none, it gives the failing rows or the observed value
    table: str


def case(check: Any, postgres: str, duckdb: str = "", metrics: str = "", table: str = "lineitem") -> Case:
    suite = check if {"columns", "each"} & check.keys() else {"checks": [check]}
    return Case(suite, postgres, duckdb or postgres, metrics.split(), table)


def rows(check: Any, *failing: str, duckdb: str = "", metrics: str = "", table: str = "lineitem") -> Case:
    """One scan that counts all rows and the failing ones, with each engine's quickest conditional count."""
    filters = ", ".join(f"count(*) FILTER (WHERE {test})" for test in failing)
    count_ifs = ", ".join(f"count_if({test})" for test in ([duckdb] if duckdb else failing))
    return case(check, *(f"SELECT count(*), {counts} FROM {table}" for counts in (filters, count_ifs)), metrics, table)


def text(column: str, check: dict[str, Any], postgres: str, duckdb: str = "") -> Case:
    return rows({**check, "column": column}, postgres, duckdb=duckdb, table="texts")


def named_format(column: str, of: str, pattern: str) -> Case:
    return text(column, {"format": of}, f"{column} !~ '^({pattern})$'")


def json(column: str) -> Case:
    test = f"json_valid({column})"
    return rows({"json": column}, f"NOT pg_temp.{test}", duckdb=f"NOT {test}", table="documents")


def config(column: str, **rules: Any) -> dict[str, Any]:
    return {"columns": [{"id": column, "required": False, **rules}]}


def command(name: str, *values: Any, **more: Any) -> dict[str, Any]:
    return {"command": name, **({"arg_values": list(values)} if values else {}), **more}


OCTET, HEX = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)", "[0-9a-fA-F]"
IPV4 = rf"{OCTET}(\.{OCTET}){{3}}"
IPV6 = "|".join(
    [f"({HEX}{{1,4}}:){{7}}{HEX}{{1,4}}", f"({HEX}{{1,4}}:){{1,7}}:", f":(:{HEX}{{1,4}}){{1,7}}", "::"]
    + [f"({HEX}{{1,4}}:){{1,{7 - n}}}(:{HEX}{{1,4}}){{1,{n}}}" for n in range(1, 7)]
)
LEAP_YEAR = r"(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
ISO_DATE = (
    r"\d{4}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)" f"|{LEAP_YEAR}-02-29"
)
DAY_FIRST = (
    r"((0[1-9]|1\d|2[0-8])/(0[1-9]|1[0-2])|(29|30)/(0[13-9]|1[0-2])|31/(0[13578]|1[02]))/\d{4}" f"|29/02/{LEAP_YEAR}"
)
MODES = ["AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"]
KEYS = ["l_orderkey", "l_partkey", "l_suppkey"]
SIZES = "SELECT count(*), sum(n) FROM (SELECT count(*) AS n FROM lineitem GROUP BY {} HAVING count(*) > {}) AS sizes"
DIFFERENCES = """
    SELECT count(*) FILTER (WHERE a.id IS NULL), count(*) FILTER (WHERE b.id IS NULL),
           count(*) FILTER (WHERE a.id = b.id AND (a.l_quantity IS DISTINCT FROM b.l_quantity
                                                   OR a.l_shipmode IS DISTINCT FROM b.l_shipmode))
    FROM lineitem AS a FULL JOIN lineitem_copy AS b ON a.id = b.id"""
WITH_SKIPPED = "element_count unexpected_count missing_count"
QUANTITY = {"between": [1, 50], "column": "l_quantity"}
DISCOUNT = {"at_most": 0.1, "column": "l_discount"}

CASES = {
    "null_rate": case(
        {"null_rate": "1%", "column": "l_comment"},
        "SELECT count(*), count(*) - count(l_comment) FROM lineitem",
        metrics="row_count null_count",
    ),
    "duplicate_groups": case(
        {"unique": ["l_orderkey", "l_linenumber"]},
        SIZES.format("l_orderkey, l_linenumber", 1),
        metrics="duplicate_group_count unexpected_count",
    ),
    "group_row_count": case(
        {"group_row_count": {"group_by": ["l_suppkey"], "max": 650}},
        SIZES.format("l_suppkey", 650),
        metrics="failing_group_count unexpected_count",
    ),
    "row_count_equal": case(
        {"row_count_equal": "lineitem_copy"},
        "SELECT (SELECT count(*) FROM lineitem), (SELECT count(*) FROM lineitem_copy)",
        metrics="left_row_count right_row_count",
    ),
    "freshness": case({"freshness": "1d", "column": "l_shipdate"}, "SELECT max(l_shipdate) FROM lineitem"),
    "schema": case(
        {"schema": {"expected": {"id": "integer"}, "allow_extra": True}},
        'SELECT array_agg(column_name::text ORDER BY column_name::text COLLATE "C") FROM information_schema.columns '
        "WHERE table_name = 'lineitem'",
    ),
    "segment_by": case(
        {**QUANTITY, "segment_by": "l_shipmode"},
        *(
            f"SELECT count(*), {count} FROM lineitem GROUP BY l_shipmode ORDER BY l_shipmode"
            for count in (
                "count(*) FILTER (WHERE l_quantity NOT BETWEEN 1 AND 50)",
                "count_if(l_quantity NOT BETWEEN 1 AND 50)",
            )
        ),
    ),
    "segment_metric": case(
        {"sum": {"min": 1}, "column": "l_tax", "segment_by": "l_shipmode"},
        "SELECT sum(l_tax) FROM lineitem GROUP BY l_shipmode ORDER BY l_shipmode",
    ),
    "missing": rows(
        {"not_null": "l_shipmode", "missing": ["", "N/A", "DRONE"]},
        "l_shipmode IS NULL OR l_shipmode IN ('', 'N/A', 'DRONE')",
    ),
    "missing_range": rows(
        {"between": [1, 6], "column": "l_linenumber", "missing": [-1, 99]},
        "l_linenumber NOT BETWEEN 1 AND 6 AND l_linenumber NOT IN (-1, 99)",
        "l_linenumber IS NULL OR l_linenumber IN (-1, 99)",
        metrics=WITH_SKIPPED,
    ),
    "complete": rows(
        {"complete": [*KEYS, "l_comment"]}, " OR ".join(f"{column} IS NULL" for column in [*KEYS, "l_comment"])
    ),
    "email": named_format("email", "email", r"[\w%+-]+(\.[\w%+-]+)*@([A-Za-z0-9]+(-+[A-Za-z0-9]+)*\.)+[A-Za-z]{2,}"),
    "uuid": text(
        "uuid",
        {"format": "uuid"},
        f"uuid NOT LIKE '________-____-____-____-____________' OR uuid !~ '^{HEX}+(-{HEX}+){{4}}$'",
        f"uuid !~ '^{HEX}{{8}}(-{HEX}{{4}}){{3}}-{HEX}{{12}}$'",
    ),
    "url": named_format("url", "url", r"[A-Za-z][A-Za-z0-9+.-]*://[\w-]+(\.[\w-]+)*(:\d{1,5})?([/?#]\S*)?"),
    "ip": text("ip", {"format": "ip"}, f"ip !~ '^{IPV4}$' AND ip !~ '^({IPV6})$'", f"ip !~ '^({IPV4}|{IPV6})$'"),
    "date": text(
        "day",
        {"format": "date"},
        f"day !~ '^({ISO_DATE})$'",
        "day NOT LIKE '____-__-__' OR try_cast(day AS DATE) IS NULL",
    ),
    "metric": case(
        {"metric": "sum(l_extendedprice * l_discount)", "min": 0},
        "SELECT sum(l_extendedprice * l_discount) FROM lineitem",
    ),
    "reconcile": case(
        {"reconcile": {"other": "lineitem_copy", "key": ["id"], "compare": ["l_quantity", "l_shipmode"]}},
        DIFFERENCES,
        metrics="missing_row_count extra_row_count changed_row_count",
    ),
    "all": rows({"all": [QUANTITY, DISCOUNT]}, "l_quantity NOT BETWEEN 1 AND 50 OR l_discount > 0.1"),
    "any": rows({"any": [QUANTITY, "l_linenumber = 1"]}, "l_quantity NOT BETWEEN 1 AND 50 AND l_linenumber <> 1"),
    "when": rows(
        {"when": "l_returnflag = 'R'", "then": DISCOUNT},
        "l_returnflag = 'R' AND l_discount > 0.1",
        "l_returnflag IS DISTINCT FROM 'R' OR l_discount IS NULL",
        metrics=WITH_SKIPPED,
    ),
    "config_case": rows(
        config(
            "l_quantity",
            checks=[
                {
                    "check_case": "conjunction",
                    "expressions": [command("is_greater_than", 0), command("is_less_than_or_equal_to", 50)],
                }
            ],
        ),
        "l_quantity <= 0 OR l_quantity > 50",
    ),
    "config_is_in": rows(config("l_shipmode", checks=[command("is_in", *MODES)]), f"l_shipmode NOT IN {(*MODES,)}"),
    "config_both_missing": rows(
        config("l_shipdate", checks=[command("is_not_equal_to_and_not_both_missing", arg_columns=["l_commitdate"])]),
        "l_shipdate IS NOT DISTINCT FROM l_commitdate",
    ),
    "config_is_unique": case(
        config("id", checks=[command("is_unique")]),
        "SELECT coalesce(sum(n), 0) FROM (SELECT count(*) AS n FROM lineitem GROUP BY id HAVING count(*) > 1) AS sizes",
        metrics="unexpected_count",
    ),
    "config_is_duplicated": case(
        config("l_orderkey", checks=[command("is_duplicated")]),
        "SELECT count(*) FROM (SELECT 1 FROM lineitem GROUP BY l_orderkey HAVING count(*) = 1) AS sizes",
        metrics="unexpected_count",
    ),
    "config_data_type": rows(config("l_tax", data_type="integer"), "l_tax <> trunc(l_tax)"),
    "ibis_expect": rows(
        {"expect": lambda t: t.l_receiptdate > t.l_shipdate}, "(l_receiptdate > l_shipdate) IS NOT TRUE"
    ),
    "ibis_metric": case({"metric": lambda t: t.l_tax.sum(), "min": 0}, "SELECT sum(l_tax) FROM lineitem"),
    "each": rows({"each": [{"pattern": "*key", "checks": [{"at_least": 1}]}]}, *(f"{key} < 1" for key in KEYS)),
    "json_flat": json("flat"),
    "json_nested": json("nested"),
    "strftime": text(
        "moment",
        {"strftime": "%d/%m/%Y %H:%M:%S"},
        rf"moment !~ '^({DAY_FIRST}) ([01]\d|2[0-3]):[0-5]\d:[0-5]\d$'",
        "try_strptime(moment, '%d/%m/%Y %H:%M:%S') IS NULL",
    ),
    "no_rows": case(
        {"no_rows": "SELECT * FROM {batch} WHERE l_quantity < 0"},
        "SELECT count(*) FROM lineitem WHERE l_quantity < 0",
        metrics="unexpected_count",
    ),
    "increasing": case(
        {"increasing": {"order_by": ["id"]}, "column": "l_orderkey"},
        "SELECT count(*), count(*) FILTER (WHERE l_orderkey < previous) "
        "FROM (SELECT l_orderkey, lag(l_orderkey) OVER (ORDER BY id) AS previous FROM lineitem) AS pairs",
    ),
    "median": case(
        {"median": {"min": 0}, "column": "l_extendedprice"},
        "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY l_extendedprice) FROM lineitem",
        "SELECT median(l_extendedprice::DOUBLE) FROM lineitem",
    ),
    "distinct_allowed": case(
        {"distinct_values": {"allowed": MODES}, "column": "l_shipmode"},
        f"SELECT count(*) FROM (SELECT DISTINCT l_shipmode FROM lineitem WHERE l_shipmode NOT IN {(*MODES,)}) AS found",
        f"SELECT count_if(l_shipmode NOT IN {(*MODES,)}) FROM (SELECT DISTINCT l_shipmode FROM lineitem)",
        metrics="unexpected_value_count",
    ),
    "distinct_exact": case(
        {"distinct_values": {"allowed": MODES, "required": MODES}, "column": "l_shipmode"},
        f"SELECT count(*) FILTER (WHERE l_shipmode NOT IN {(*MODES,)}), "
        f"7 - count(*) FILTER (WHERE l_shipmode IN {(*MODES,)}) "
        "FROM (SELECT l_shipmode FROM lineitem GROUP BY l_shipmode) AS found",
        metrics="unexpected_value_count missing_value_count",
    ),
}
