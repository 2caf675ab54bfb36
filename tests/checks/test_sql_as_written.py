"""The engine gets a user's own text, so a check's answer is the engine's."""

import itertools
import random

import pytest

import insitu
from insitu import col, expect

only_real_engines = pytest.mark.skip_on("spark", "snowflake", reason="the SQL is that of Postgres and DuckDB")

COLUMNS = "id int, n int, m int, d numeric(8, 3), f float8, s text, b boolean, day date, ts timestamp, z timestamptz"
ROWS = [
    (0, 1, 1, "1.5", 0.5, "Hello", True, "2024-01-31", "2024-01-01 00:00", "2024-01-01 23:00:00+00"),
    (1, 2, None, "-2.5", -1.5, "a_b%", False, "2024-02-29", "2024-01-02 01:00", "2024-01-02 00:30:00+00"),
    (2, None, None, None, None, None, None, None, None, None),
    (3, -7, 4, "0", 2.5, "it's", True, "2023-12-31", "2024-01-01 01:15", "2024-04-06 14:00:00+00"),
    (4, 10, -3, "99.999", 1e10, " 12 ", False, "2024-01-01", "2024-03-31 12:00", "2023-12-31 11:30:00+00"),
    (5, 0, 3, "0.001", 0, "a\\b", None, "2025-06-15", "2024-01-02 13:00", "2024-01-01 00:00:00+00"),
]
INTERVALS = ["1 day 12:00:00", "1.5 hours", "90 min", "1 day ago", "0.5 days", "1 month 2 days", "-1 day", "01:15:00"]
# Values of one type, any two of which can be compared. The last item has those that only one engine has.
VALUES = {
    "number": [
        *(
            "n",
            "m",
            "d",
            "f",
            "n / 2",
            "n % 3",
            "-n ^ 2",
            "2 ^ n ^ 2",
            "- -n",
            "n - -1",
            "n & 3 | 4",
            "n * m + 1",
            "1e1",
        ),
        *("round(d)", "round(d, 1)", "trunc(d)", "greatest(n, m)", "least(n, m, 0)", "nullif(n, 2)", "log(abs(n) + 1)"),
        *("length(s)", "position('l' in s)", "strpos(s, 'a')", "extract(dow from day)", "date_part('doy', ts)", ".5"),
        *("extract(hour from z)", "d::int", "CAST(f AS numeric(20, 0))", "(ARRAY[n, m, 3])[2]", "b::int", "sign(d)"),
        *("CASE n WHEN 1 THEN m ELSE 0 END", "(SELECT max(n) FROM t)", "(SELECT count(*) FROM t u WHERE u.n < t.n)"),
        *("(SELECT percentile_cont(0.9) WITHIN GROUP (ORDER BY n) FROM t)", "sum(n) OVER (ORDER BY id)"),
        *("rank() OVER (ORDER BY m DESC)", "count(*) FILTER (WHERE b) OVER ()", "day - DATE '2024-01-01'"),
        {
            "postgres": [
                "@ n",
                "|/ 16",
                "n # 5",
                "num_nulls(n, m)",
                "div(n, 2)",
                "array_length(ARRAY[n], 1)",
                "1 << 2",
            ],
            "duckdb": [
                "n // 2",
                "n ** 2",
                "[n, m][-1]",
                "len(s[2:])",
                "{'a': n}.a",
                "n.abs()",
                "1_0",
                "list_sum([n, m])",
            ],
        },
    ],
    "text": [
        *(
            "s",
            "'Hello'",
            "'it''s'",
            "'a\\b'",
            "$$it's$$",
            "E'a\\\\b'",
            "upper(s)",
            "s || n",
            "concat(s, m)",
            "left(s, -1)",
        ),
        *(
            "substring(s from 2 for 3)",
            "substr(s, 0, 2)",
            "trim(both ' ' from s)",
            "lpad(s, 3, '*')",
            "n::text",
            "'--'",
        ),
        *("regexp_replace(s, 'l', 'L', 'g')", "split_part(s, '_', 2)", "translate(s, 'lo', '1')", "':n'", "'/* x */'"),
        *("z::text", "concat_ws('-', s, NULL, n)", "'{\"a\": {\"b\": 1}}'::json -> 'a' ->> 'b'", "'now()'"),
        {
            "postgres": ["to_char(ts, 'Mon DD, HH12')", "initcap(s)", "overlay(s placing 'x' from 2)", "U&'\\0061'"],
            "duckdb": ["strftime(ts, '%-d %b')", "s.lower()", "s[1]", "printf('%d', n)", "'{\"a\": 1}' ->> '$..a'"],
        },
    ],
    "moment": [
        *("ts", "z", "day", "TIMESTAMP '2024-01-02'", "date_trunc('week', ts)", "z::date", "day + 1"),
        *("z AT TIME ZONE 'Asia/Tokyo'", "date_trunc('day', z)", "to_timestamp(1704150000)", "make_date(2024, 1, 2)"),
        *(f"{start} + INTERVAL '{span}'" for span in INTERVALS for start in ("TIMESTAMP '2024-01-01'", "z")),
        {
            "postgres": ["to_timestamp('2024-01-02', 'YYYY-MM-DD')", "ts + INTERVAL '1-2'", "ts + INTERVAL 'P1DT2H'"],
            "duckdb": [
                "ts + INTERVAL (n) HOUR",
                "strptime('2 Jan 2024', '%d %b %Y')",
                "time_bucket(INTERVAL 2 DAY, z)",
            ],
        },
    ],
}
FORMS = [
    *("{} < {}", "{} = {}", "{} >= {} IS NOT TRUE", "{} IS DISTINCT FROM {}", "NOT {} <> {}", "{} <= {} IS NULL"),
    *("{} NOT BETWEEN {} AND {}", "{} IN ({}, {})", "b OR {} > {} AND NOT b", "{} = ANY (ARRAY[{}]) -- why\n"),
]
WHOLE = [
    *(
        "b",
        "s ~ 'l+o'",
        "s !~ '^a'",
        "s LIKE 'a\\_b%'",
        "s LIKE 'a!_%' ESCAPE '!'",
        "s ILIKE 'h%'",
        "s SIMILAR TO 'H%'",
    ),
    *(
        "n = m IS DISTINCT FROM b",
        "n IS NOT NULL = b",
        "not n in (1, 2) = b",
        "(n, m) < (2, 2)",
        "n ISNULL",
        "m NOTNULL",
    ),
    *("n > ALL (SELECT m FROM t WHERE m < 2)", "EXISTS (SELECT 1 FROM t u WHERE u.m = t.n)", "0 <= n <= 10", "n = = 1"),
    *("n BETWEEN SYMMETRIC 5 AND 0", "s ^@ 'He'", "b IS UNKNOWN", "ARRAY[n] <@ ARRAY[1, 2]", "current_user <> ''"),
]


def conditions(engine):
    chooser, found = random.Random(15), list(WHOLE)
    for *shared, by_engine in VALUES.values():
        values = [*shared, *by_engine[engine]]
        for value, form in zip(values * 5, itertools.cycle(FORMS)):
            found.append(form.format(value, *chooser.sample(values, 2)))
    return list(dict.fromkeys(found))


def answers(db, conditions):
    """The ids of the rows on which each is not true, or None where the engine refuses it."""
    try:
        rows = db.sql(f"SELECT id, {', '.join(f'({condition})' for condition in conditions)} FROM t ORDER BY id")
    except Exception:
        half = len(conditions) // 2
        return answers(db, conditions[:half]) | answers(db, conditions[half:]) if half else {conditions[0]: None}
    return {text: [row[0] for row in rows if row[n] is not True] for n, text in enumerate(conditions, 1)}


@only_real_engines
def test_hundreds_of_expressions_get_the_engines_own_answer(db):
    db.table("t", COLUMNS, ROWS)
    wanted = answers(db, conditions(db.name))
    valid = {condition: ids for condition, ids in wanted.items() if ids is not None}
    assert len(valid) >= 500

    results = dict(zip(valid, db.validate(*map(expect, valid)), strict=True))
    assert {condition: result.unexpected_count for condition, result in results.items()} == {
        condition: len(ids) for condition, ids in valid.items()
    }
    for condition in list(valid)[::13]:
        assert condition.partition(" -- ")[0] in results[condition].unexpected_index_query or "FROM t" in condition
        assert db.failing_ids(results[condition]) == valid[condition], condition
    refused = [condition for condition in wanted if condition not in valid][:6]
    assert {result.status for result in db.validate(*map(expect, refused))} == {"errored"}


@only_real_engines
def test_sql_that_sqlglot_cannot_parse_runs_if_it_only_reads(db):
    db.column("integer", [1, -1])
    deep = "(" * 60 + "x > 0" + ")" * 60
    assert db.failing(expect(deep)) == [1]
    assert db.failing(insitu.no_rows(f"SELECT id FROM {{batch}} b WHERE NOT {deep};")) == [1]
    assert db.failing(expect(deep, missing=[1])) == [0, 1]
    db.sql("CREATE SEQUENCE q")
    writing = [f"{deep} AND nextval('q') > 0", f"{deep}); DROP TABLE t; SELECT (1", "x > 0) OR (true", "x > 0 /* "]
    writing += [f"{deep} AND x IN (WITH gone AS (DELETE FROM t RETURNING x) SELECT x FROM gone)"]
    assert [result.status for result in db.validate(*map(expect, writing))] == ["errored"] * len(writing)
    assert db.sql("SELECT nextval('q'), count(*) FROM t") == [(1, 2)]


@only_real_engines
def test_only_a_colon_that_is_not_the_engines_own_starts_a_parameter(db):
    db.table("t", "id integer, n integer, s text", [(0, 1, ":n"), (1, 2, "a")])
    tests = ["s = ':n'", "(ARRAY[1, 2])[1:n] = ARRAY[:one]", "n::text = :text", "n IN :ones", "n = ANY(:ones) -- :x"]
    run = db.validate(*map(expect, tests), parameters={"one": 1, "text": "1", "ones": [1]})
    assert [db.failing_ids(result) for result in run] == [[1]] * len(tests)


@pytest.mark.parametrize("value", [None, [], [1, None]])
def test_a_parameter_that_would_test_nothing_is_refused(db, value):
    db.column("integer", [1])
    assert db.result(expect("x NOT IN (:banned)", nulls="skip"), parameters={"banned": value}).status == "errored"


@only_real_engines
def test_missing_values_reach_into_subqueries_and_queries(db):
    db.column("integer", [1, -999, 5])
    db.table("other", "x integer", [(-999,), (1,)])
    marked = {"missing": [-999]}
    run = db.validate(
        expect("EXISTS (SELECT 1 WHERE t.x IS NOT NULL)", **marked),
        expect("x IN (SELECT x FROM other)", **marked),
        insitu.no_rows("SELECT id FROM {batch} WHERE x IS NULL", **marked),
        insitu.no_rows("SELECT x FROM other", **marked),
    )
    assert [db.failing_ids(result) for result in run.results[:3]] == [[1], [1, 2], [1]]
    assert run.results[3].status == "unsupported"


def test_filters_and_queries_that_only_filter_share_one_scan(db):
    db.column("integer", [1, -1, 3, None])
    run = db.validate(
        insitu.no_rows("select *\nfrom t -- all of it\nwhere not (abs(x) = x);"),
        insitu.no_rows("SELECT id FROM {batch} AS b WHERE b.x IS NULL"),
        insitu.no_rows("select id from (select * from t where id > 0) dbt_subquery where x > 0"),
        insitu.metric("sum(x) + count(*)", min=4, max=4, where="id IN (1, 2)"),
    )
    assert [db.failing_ids(result) for result in run.results[:3]] == [[1], [3], [2]]
    assert run.results[3].success
    assert len(run.statements) == 1


def test_a_query_counts_the_rows_of_its_table(db):
    db.column("integer", [1, 2])
    result = db.result(insitu.no_rows("SELECT a.id FROM {batch} a CROSS JOIN {batch} b"))
    assert (result.element_count, result.unexpected_count, result.success) == (2, 4, False)


def test_a_query_sets_the_zone_only_where_it_could_matter(db):
    db.table("t", "id integer, x integer, z timestamptz", [(0, 1, "2024-01-01 23:00:00+00")])
    run = db.validate(expect("abs(x) > 1"), expect("z IS NULL"), expect("CAST(z AS date) > '2024-01-01'"))
    assert [result.unexpected_index_query.startswith("SELECT") for result in run] == [True, True, False]
    assert [db.failing_ids(result) for result in run] == [[0]] * 3


def test_failing_row_queries_read_as_a_person_would_write_them(db):
    db.column("integer", [1, 1, 7, None])
    db.table("parents", "k integer", [(1,)])
    x = col("x")
    run = db.validate(x.null(), x.in_([1, 2]), x.references("parents.k"), x.unique())
    for result, words in zip(run, ["IS NOT NULL", " NOT IN (1, 2)", "NOT EXISTS", "copies"], strict=True):
        assert words in result.unexpected_index_query
        assert "__" not in result.unexpected_index_query
    assert [db.failing_ids(result) for result in run] == [[0, 1, 2], [2], [2], [0, 1]]


def test_missing_and_when_read_as_a_person_would_write_them(db):
    db.table("t", "id integer, x integer, y integer", [(0, -1, 1), (1, 7, None), (2, 1, None), (3, None, None)])
    db.table("parents", "k integer", [(1,)])
    x, missing = col("x"), {"missing": [-1]}
    run = db.validate(
        x.in_([1, 2], **missing), insitu.when("x > 1", col("y").not_null()), x.references("parents.k", **missing)
    )
    listed, conditional, reference = (result.unexpected_index_query for result in run)
    assert "CASE" not in listed + conditional and "NOT EXISTS" in reference
    assert [db.failing_ids(result) for result in run] == [[1]] * 3


def test_negations_keep_their_meaning_when_they_are_reworded(db):
    db.column("text", ["ab", "b", None])
    run = db.validate(col("x").like("a%"), expect("x = 'ab' OR x = 'c'"), insitu.any(expect("x = 'b'"), "id = 0"))
    assert [db.failing_ids(result) for result in run] == [[1], [1, 2], [2]]


@only_real_engines
def test_the_runs_where_may_use_a_window(db):
    db.table("t", "id integer, k integer, x integer", [(0, 1, -1), (1, 1, 5), (2, 2, -2), (3, 3, 5)])
    latest = "row_number() OVER (PARTITION BY k ORDER BY id DESC) = 1"
    run = db.validate(col("x").at_least(0), col("x").unique(), where=latest)
    assert [db.failing_ids(result) for result in run] == [[2], [1, 3]]
