"""A large CSV or JSON file is checked in one scan, with the results that two would give."""

import duckdb
import pytest

import insitu
from insitu import col
from insitu.dialects.duckdb.driver import DuckDBDriver
from insitu.sources import files

HEAD = "id,n,price,day,us,word,blank,\n" + "".join(f"{n},{n % 3},1.50,2024-01-02,1/31/2024,a,,\n" for n in range(9))
USUAL = {"id": "9", "n": "1", "price": "1.50", "day": "2024-01-02", "us": "1/31/2024", "word": "a", "blank": "", "": ""}
LATE = {
    "id": ["", "Total", "09"],
    "n": ["n/a", "007", "1.5", "1e0", "+1", "0x1", "9" * 20, " 1", " "],
    "price": ["1.5", "1.499", "01.50", "9" * 17, "1_0.50"],
    "day": ["2024-02-30", "2024-1-2", "2024-01-02 10:00", "infinity"],
    "us": ["31/1/2024", "2/30/2024"],
    "blank": ["5"],
    "": ["more"],
}
LAST_ROWS = [",".join({**USUAL, name: cell}.values()) for name, cells in LATE.items() for cell in cells]
LAST_ROWS += [",,,,,,,", "  ", "9,1", "Total,9,,,,,,"]
SUITES = [
    [col("n").in_(0, 1, 2), col("price").at_least(1.5), col("day").at_most("2024-01-02"), col("us").type("date")],
    [col("n").not_null(), col("word").in_("b"), insitu.row_count(max=9), insitu.column_count(7, 7)],
    [col("price").not_null(), col("n").unique(), col("blank").at_least(7), col("id").sum(min=0)],
    [
        col("day").not_null(),
        insitu.expect("(SELECT n) < 2 OR n IS NULL", name="subquery"),
        col("word").in_("b", where="price < 1.5"),
    ],
    [insitu.each(type="number").at_least(1), insitu.no_rows("SELECT * FROM {batch} WHERE n > 1")],
]


@pytest.fixture
def as_large(monkeypatch):
    def as_large():
        monkeypatch.setattr(files, "_WORTH_SAMPLING", 0)
        monkeypatch.setattr(files, "_SAMPLE_ROWS", 5)

    return as_large


def outcome(checks, path):
    try:
        run = insitu.validate(insitu.Suite("s", checks), path, result_format="BASIC")
    except insitu.DatabaseError as error:
        return str(error)
    with duckdb.connect() as client:
        queries = [own.unexpected_index_query for own in run if own.unexpected_count is not None]
        pasted = [client.execute(f"FROM ({query}) ORDER BY ALL").fetchall() for query in queries]
    return [(own.name, own.status, own.metrics, own.observed_value, own.diagnostics) for own in run], pasted


@pytest.mark.parametrize("last", LAST_ROWS)
def test_a_late_surprise_changes_no_result(write, as_large, last):
    path, suites = write(HEAD + last + "\n"), (SUITES[0], SUITES[1 + LAST_ROWS.index(last) % 4])
    exact = [outcome(checks, path) for checks in suites]
    as_large()
    assert [outcome(checks, path) for checks in suites] == exact


RECORDS = "".join(f'{{"id": {n}, "price": 1.5, "day": "2024-01-02", "word": "a", "blank": null}}\n' for n in range(9))
JSON_CHECKS = [col("price").type("decimal"), col("day").at_most("2024-01-02"), col("word").in_("a"), col("id").unique()]


@pytest.mark.parametrize(
    ("last", "checks"),
    [
        *((last, JSON_CHECKS) for last in ('"price": "1.5"', '"price": 1.25', '"day": 5', '"word": {"a": 1}')),
        ('"blank": 3', [col("blank").at_least(5)]),
        *(
            ('"late": 1', [check])
            for check in (col("late").exists(), insitu.expect("late > 1"), insitu.column_count(6))
        ),
        ('"late": 1', [col("id").at_most(3, if_column="late")]),
    ],
)
def test_a_late_surprise_in_json_changes_no_result(write, as_large, last, checks):
    path = write(f'{RECORDS}{{"id": 9, {last}}}\n', "a.jsonl")
    exact = outcome(checks, path)
    as_large()
    assert outcome(checks, path) == exact


@pytest.mark.parametrize(
    ("name", "text", "checks"), [("a.csv", HEAD, SUITES[0]), ("a.jsonl", RECORDS, JSON_CHECKS[:3])]
)
def test_a_file_that_keeps_to_its_first_rows_takes_one_scan(write, as_large, monkeypatch, name, text, checks):
    path, suite = write(text, name), insitu.Suite("s", [*checks, col("id").not_null()])
    exact, sent, executing = insitu.validate(suite, path), [], DuckDBDriver.executing
    as_large()
    monkeypatch.setattr(DuckDBDriver, "executing", lambda driver, sql: sent.append(sql) or executing(driver, sql))
    run = insitu.validate(suite, path)
    texts = [sql if isinstance(sql, str) else sql.sql("duckdb") for sql in sent]
    (scan,) = [sql for sql in texts if name in sql and "LIMIT" not in sql]
    assert "unlike the first" in scan and "id as text" not in scan
    assert run.schema == exact.schema and run.success


@pytest.mark.parametrize("fault", ["3", "3,4,5", '3,"4"x'])
def test_a_faulty_row_where_duckdb_splits_the_file_is_not_lost(write, result, fault):
    path = write("a,b\n" + f"1,{'x' * 997}\n" * 8_000 + f"{fault}\n1,x\n")
    with pytest.raises(insitu.DatabaseError, match="csv:8002: "):
        result(insitu.row_count(min=1), path)


def test_a_wrong_guess_leaves_the_users_transaction_open(write, as_large):
    as_large()
    connection = duckdb.connect().execute("BEGIN; CREATE TABLE mine AS SELECT 1")
    run = insitu.validate(insitu.Suite("s", SUITES[0]), connection, table=write(HEAD + LAST_ROWS[3]))
    assert run["n.in"].unexpected_count == 1 and connection.execute("FROM mine").fetchall() == [(1,)]
