"""Where Spark's types, literals or functions differ from the other engines'."""

import json
import re
import time
from datetime import UTC, datetime, timedelta

import pytest

import insitu
from insitu import col, expect
from insitu.dialects.optimizer import FewestRows, OptimizerHooks
from insitu.plan.tuning import orphans
from insitu.sql.patterns.stack import repeat_limit

pytestmark = pytest.mark.only_on("spark", reason="it is about Spark itself")
x, y = col("x"), col("y")


def failing(db, wanted, **options):
    run = db.validate(*(check for check, _ in wanted), **options)
    assert [db.failing_ids(result) for result in run] == [ids for _, ids in wanted]


def test_literals_in_sql_are_read_as_spark_reads_them(db):
    db.column("text", ["O'Brien", "a_b", "axb", "${system:user.dir}\f\v\a"])
    wanted = [
        (expect("doubled", "x <> 'O''Brien'"), [0]),
        (expect("escaped", r"x <> 'O\'Brien'"), [0]),
        (expect("like", r"x NOT LIKE 'a\_b'"), [1]),
        (expect("raw", r"NOT x RLIKE r'^\w+$'"), [1, 2]),
        (x.not_equals("${system:user.dir}\f\v\a"), [3]),
    ]
    failing(db, wanted)


def test_padding_and_collation_hide_nothing(db):
    db.session.sql("CREATE TABLE t (id INT, x CHAR(3), y STRING COLLATE UTF8_LCASE)")
    db.session.sql("INSERT INTO t VALUES (0, 'a', 'a'), (1, 'abc', 'A')")
    wanted = [
        (x.matches("^a$"), [1]),
        (x.length(max=1), [1]),
        (y.in_(["a"]), [1]),
        (y.unique(), []),
        (x.equals(y), [1]),
    ]
    for table in ("t", "SELECT * FROM t"):
        failing(db, wanted, table=table, result_format="COMPLETE")


def test_wide_decimals_are_never_rounded(db):
    nearly_one = "0." + "9" * 30
    db.table("t", "id integer, x decimal(38, 30), y decimal(38, 0)", [(1, nearly_one, 1), (2, 2, 10**6)])
    failing(db, [(x.in_([1, 2]), [1]), (x.at_least(1), [1]), (x.less_than(y), []), (x.at_least(col("id")), [1])])


def test_a_sum_too_wide_for_a_decimal_is_an_error_of_its_own(db):
    db.column("decimal(38, 0)", [10**38 - 1] * 2)
    assert [result.status for result in db.validate(x.sum(min=0), x.max(min=0))] == ["errored", "passed"]


def test_quantiles_keep_their_type(db):
    db.table("t", "id integer, x bigint, y date", [(n, 2**60 + n, f"2024-01-0{n + 1}") for n in range(3)])
    run = db.validate(x.median(min=2**60 + 1, max=2**60 + 1), y.quantiles([0.5], ranges=[["2024-01-02"] * 2]))
    assert [result.status for result in run] == ["passed", "passed"]


def test_values_arrive_whatever_their_type_and_this_machines_zone(db, session, monkeypatch):
    row = (
        "SELECT 0 AS id, TIMESTAMP '9999-12-31 23:59:59Z' AS x, INTERVAL 90 MINUTES AS y, INTERVAL 1 YEAR AS months, "
        "PARSE_JSON('[1]') AS document, MAP('k', 1) AS pairs, "
        "ARRAY(NAMED_STRUCT('at', TIMESTAMP '2024-01-01 00:00:00Z')) AS nested"
    )
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Asia/Tokyo")
        time.tzset()
        suite = insitu.Suite("test", [y.at_most(timedelta(hours=1.25)), col("pairs").null()], key="id")
        wanted = {"result_format": "COMPLETE", "include_unexpected_rows": True}
        run = insitu.validate(suite, session, table=row, result_format=wanted)
    time.tzset()
    last = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)
    cells = {"id": 0, "x": last, "y": timedelta(minutes=90), "months": "INTERVAL '1' YEAR", "document": "[1]"}
    cells |= {"nested": [{"at": datetime(2024, 1, 1, tzinfo=UTC)}], "pairs": {"k": 1}}
    assert [dict(zip(r.sample.columns, *r.sample.rows, strict=True)) for r in run] == [cells, cells]


def test_parts_of_a_time_are_in_utc_in_any_client(db):
    db.column("timestamptz", ["2024-04-06 13:30:00+00", "2024-04-06 14:30:00+00"])  # both 02:30 in Auckland
    tests = ["hour(x) = 13", "date_format(x, 'HH') = '13'", "date_part('hour', x) = 13"]
    tests += ["x < TIMESTAMP '2024-04-06 14:00:00' AND to_date(x) = DATE '2024-04-06' AND dayofweek(x) = 7"]
    failing(db, [(expect(test), [1]) for test in tests])


def test_a_long_text_does_not_overflow_javas_stack(db):
    long = json.dumps([{"a": "b\n" * 20_000}, *range(20_000)])
    db.column("text", [long, long[:-1], "ab" * 50_000])
    failing(db, [(x.json(), [1, 2]), (x.matches(r"^\w+(-\w+)*$"), [0, 1])])
    deep, other = db.validate(x.matches("^(ab|c)+$"), x.not_null())
    assert (deep.status, other.status) == ("errored", "passed")
    assert "too long for a regex" in deep.diagnostics[0]


@pytest.mark.parametrize(("pattern", "unit"), [("^(a|bc)+$", "a"), (r"^((\w|-x)+ ?)*$", "a"), ("^(a+b?c?d?,)*$", "a,")])
def test_the_longest_text_that_is_let_through_fits_the_stack(db, pattern, unit):
    _, most = repeat_limit(pattern)
    db.column("text", [unit * most])
    assert db.result(x.matches(pattern)).success


def test_a_large_tables_keys_are_checked_with_a_bitmap(db, monkeypatch):
    keys = "IF(id % 1000 = 1, id - 1, id) - 5000 AS x", "id DIV 4 AS y", "TINYINT(id % 4 % 3) AS z"
    db.session.range(100_000).selectExpr("id", *keys).write.saveAsTable("t")
    monkeypatch.setattr(OptimizerHooks, "fewest_rows", FewestRows(1000, 1000, 1000, 1000))
    monkeypatch.setattr(orphans, "FEWEST_PARENTS", 0)
    run = db.validate(x.unique(), insitu.unique(["y", "z"]), col("id").references("t.x"), result_format="BASIC")
    assert [result.unexpected_count for result in run] == [200, 50_000, 5095]
    assert [statement.error for statement in run.statements if statement.error] == []
    assert any("key bitmap" in statement.reason for statement in run.statements)


def test_a_large_tables_regexes_have_listed_classes_and_the_same_answers(db, monkeypatch):
    texts = [*map(chr, range(1, 130)), "é", "😀", "ab cd", "ab  cd", "a-b", ""]
    db.session.createDataFrame(enumerate(texts), "id int, x string").write.saveAsTable("t")
    patterns = [r"^[ -~]$", r"^\w+( \w+)*$", r"[^%-/X-b]", r"(?i)^[a-fé]", r"\W", r"\b[\x01-\x1f-]\b"]
    monkeypatch.setattr(OptimizerHooks, "fewest_rows", FewestRows(tests=1))
    own = expect("java", "REGEXP_LIKE(x, '[a-z&&[^b-y]]')")
    *found, in_java = run = db.validate(*map(x.matches, patterns), own)
    wanted = [sum(not re.search(pattern, text, re.ASCII) for text in texts) for pattern in patterns]
    assert [result.unexpected_count for result in found] == wanted
    assert in_java.unexpected_count == sum(not re.search("[az]", text) for text in texts)
    (scan,) = run.statements
    assert scan.sql.count("0123456789") >= 4
    assert not any("0123456789" in result.unexpected_index_query for result in run)
