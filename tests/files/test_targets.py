"""Parquet and JSON Lines, and every place where a file can stand for a table."""

import json
from datetime import date
from decimal import Decimal

import duckdb
import pytest

import insitu
from insitu import col


def test_parquet_is_one_file_or_a_pattern(tmp_path, failing, contents):
    for part in (1, 2):
        (folder := tmp_path / f"id={part}").mkdir()
        duckdb.connect().execute(f"COPY (SELECT {part}0 AS x) TO '{folder}/[a].parquet'")
    assert contents(tmp_path / "id=1/[a].parquet") == ({"x": "integer"}, [[10]])
    assert failing(col("x").at_most(10), tmp_path / "*/*.parquet") == [2]


def test_json_lines_keeps_every_key_and_value(write, contents, failing):
    first = {"id": 1, "code": "12", "day": "2024-01-02", "vague": "01-02-2024", "n": 0.1, "mixed": 1, "o": {"a": 1}}
    last = {"id": 2**64 + 1, "mixed": "n/a", "late": True}
    path = write("\n".join(map(json.dumps, [first] * 25_000 + [last])), "data.jsonl")
    kinds, rows = contents(path)
    assert list(kinds.values()) == ["integer", "text", "date", "text", "decimal", "text", "json", "boolean"]
    assert rows[0] == [1, "12", date(2024, 1, 2), "01-02-2024", Decimal("0.1"), "1", '{"a":1}', None]
    assert failing(col("mixed").between(0, 5), path) == [2**64 + 1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"a": 1}\n["secret"]\n', "a.jsonl:2: this line has something other than a JSON object$"),
        ("a.jsonl", '{"a": 1}\n\n\n[1]\n', "a.jsonl:4: "),
        ("a.jsonl", '{"a": 1}\n\n{"a": 2\n{"a": 3}\n', "a.jsonl:3: "),
        ("a.jsonl", '{"a": 1}\n{"a": 1, "a": 2}\n', "a.jsonl:2: this line has an object that repeats a key$"),
        ("a.json", '[\n{"a": 1},\n{"a": secret}]', "a.json: record 2 is something other than a JSON object$"),
        ("a.jsonl", '{"a": 1}\n{"a": secret}\n', "a.jsonl:2: this line has something other than a JSON object$"),
        ("a.jsonl", '{"a": 1}\n{"A": 2}\n', "differ only in case"),
        ("a.jsonl", '# notes\n{"a": 1}\n', "a.jsonl:1: "),
        ("a.jsonl", "", "has no JSON objects"),
        ("a.parquet", "id,name\n1,this is text\n", "a.parquet"),
    ],
)
def test_a_file_of_the_wrong_kind_is_refused(write, result, name, content, message):
    with pytest.raises(insitu.DatabaseError, match=message):
        result(insitu.row_count(min=1), write(content, name))


def test_a_missing_file_or_url_is_named(tmp_path, result):
    with pytest.raises(insitu.DatabaseError, match=r"there is no file .*nothing\.csv"):
        result(insitu.row_count(min=1), tmp_path / "nothing.csv")
    with pytest.raises(insitu.SuiteError, match="no database URL"):
        result(insitu.row_count(min=1), None, table="raw.orders")
    with pytest.raises(insitu.SuiteError) as raised:
        result(insitu.row_count(min=1), "host=db password=hunter2")
    assert "hunter2" not in str(raised.value)


def test_a_query_on_a_file_is_not_taken_for_a_pattern(write, result):
    path = write("a\n1\n2\n")
    assert result(insitu.row_count(2, 2), None, table=f"SELECT * FROM '{path}'").success


def test_the_command_line_needs_no_url(write, cli):
    suite = write("columns: {x: [not_null]}", "suite.yml")
    assert cli("check", suite, "--table", write("id,x\n1,\n")).exit_code == 1
    assert cli("check", suite, "--table", write("id,x\n1,2\n")).exit_code == 0


def test_a_file_can_be_the_parent_and_codes_match_as_written(write, failing, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    padded, plain = (
        write("id,zip\n1,00501\n2,90210\n", "v1.0/padded.csv"),
        write("id,zip\n1,501\n2,90210\n", "plain.csv"),
    )
    assert failing(col("zip").references("plain.csv.zip"), padded) == [1]
    assert failing(col("zip").references("./v1.0/padded.csv.zip"), plain) == [1]
    assert failing(col("id").references(str(padded), key="id"), plain) == []


def test_a_file_stands_beside_a_databases_tables(write):
    connection = duckdb.connect().execute("CREATE SCHEMA raw; CREATE TABLE raw.csv AS SELECT 1 AS id")
    suite = insitu.Suite("s", [col("id").references("raw.csv.id")])
    query = insitu.validate(suite, connection, table=write("id\n1\n2\n")).results[0].unexpected_index_query
    assert connection.execute(query).fetchall() == [(2,)]


def test_a_fault_in_a_file_leaves_the_users_transaction_open(write):
    connection = duckdb.connect().execute("BEGIN; CREATE TABLE mine AS SELECT 1")
    suite = insitu.Suite("s", [col("x").sum(min=0), col("x").at_least(0)])
    with pytest.raises(insitu.DatabaseError, match="csv:3"):
        insitu.validate(suite, connection, table=write("id,x\n1,2\n3\n"))
    run = insitu.validate(suite, connection, table=write("id,x\n1,2\n  \n3,lots\n"))
    assert [result.status for result in run] == ["unsupported", "failed"]
    assert connection.execute("FROM mine").fetchall() == [(1,)]


def test_a_published_file_is_judged_as_a_validated_one(write):
    connection, path = duckdb.connect(), write("id,zip,n\n1,90210,5\n2,501,6\n3,10001,n/a\n")
    zips = col("zip").distinct_values(required=["90210"])
    suite = insitu.Suite("s", [col("zip").matches(r"^\d{5}$"), col("n").at_least(0), zips], key="id")
    done = insitu.publish(suite, connection, table=path, to="clean", quarantine="rejects", on_fail="drop")
    assert connection.execute("FROM clean").fetchall() == [(1, 90210, 5)]
    assert connection.execute("SELECT id FROM rejects ORDER BY id").fetchall() == [("2",), ("3",)]
    assert connection.execute(done.run["zip.matches"].unexpected_index_query).fetchall() == [(2, 501)]


def test_versions_that_were_unique_stay_apart_in_a_new_target(write):
    connection, path = duckdb.connect(), write("version,price\n1.1,1.1\n1.10,1.10\n")
    insitu.publish(insitu.Suite("s", [col("version").unique()]), connection, table=path, to="t")
    assert connection.execute("FROM t").fetchall() == [("1.1", Decimal("1.1")), ("1.10", Decimal("1.1"))]
