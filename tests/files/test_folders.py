"""A folder or a pattern is one table."""

import duckdb
import pytest

import insitu
from insitu import col
from insitu.sources import files

COUNT = insitu.Suite("s", [insitu.row_count(min=1)])


def test_files_may_differ_in_all_but_their_columns(write, contents, tmp_path):
    write("id,n\n1,1.5\n", "in/a.csv")
    write("Export\n\nn;id\n2.25;2\n;\n", "in/b.csv")
    write("id, n\n3, 4\n", "in/deep/c.tsv")
    write("id,n,\n4,5,\n", "in/d.csv")
    write("id,n\n", "in/e.csv")
    for other in ("empty.csv", "README.txt", "_tmp/x.csv", ".x.csv", "notes.md"):
        write("" if other == "empty.csv" else "other\nx\n", f"in/{other}")
    kinds, rows = contents(tmp_path / "in")
    assert (kinds, sorted(rows)) == ({"id": "integer", "n": "decimal"}, [[1, 1.5], [2, 2.25], [3, 4], [4, 5]])


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_key_value_folders_are_columns(write, contents, failing, tmp_path, suffix):
    for n in (1, 2):
        write(f"id\n{n}\n" if suffix == "csv" else f'{{"id": {n}}}\n', f"in/day=2024-01-0{n}/part.{suffix}")
    assert contents(tmp_path / "in")[0] == {"id": "integer", "day": "date"}
    assert failing(col("day").at_most("2024-01-01"), tmp_path / "in/*/*") == [2]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.csv", "id,total\n2,3\n", r"columns of \S*b.csv differ .*: it lacks 'n' and also has 'total'"),
        ("b.csv", "id,n\n2,3\n4\n", "b.csv:3: the header has 2 columns"),
        ("b.csv", "id,n\n2,3\nTotal,3\n", "b.csv:3: the last row holds totals"),
        ("b.jsonl", '{"id": 1}', "several formats"),
        ("b.csv.zip", "PK", "does not read the format of b.csv.zip"),
    ],
)
def test_the_file_at_fault_is_named(write, tmp_path, name, content, message):
    for good in "ac":
        write("id,n\n1,2\n", f"in/{good}.csv")
    write(content, f"in/{name}")
    with pytest.raises(insitu.DatabaseError, match=message):
        insitu.validate(COUNT, tmp_path / "in")


@pytest.mark.parametrize("size", [0, files._WORTH_SAMPLING])
@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_json_or_parquet_with_other_columns_is_read_and_named(tmp_path, monkeypatch, suffix, size):
    monkeypatch.setattr(files, "_WORTH_SAMPLING", size)
    monkeypatch.setattr(files, "_SAMPLE_ROWS", 1)
    for name, columns in {"a": "1 AS id, 2 AS n", "b": "1 AS id", "c": "1 AS id, 2 AS n"}.items():
        duckdb.connect().execute(f"COPY (SELECT {columns}) TO '{tmp_path}/{name}.{suffix}'")
    run = insitu.validate(insitu.Suite("s", [col("n").not_null()]), tmp_path)
    assert run.results[0].unexpected_count == 1
    assert run.notices == (f"the columns of b.{suffix} differ from those of the other files: it lacks 'n'",)


def test_a_type_holds_in_every_file(write, result, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_WORTH_SAMPLING", 0)
    monkeypatch.setattr(files, "_SAMPLE_ROWS", 1)
    write("n\n1\n", "in/a.csv")
    write("n\n2\nlots\n", "in/b.csv")
    assert result(col("n").at_least(0), tmp_path / "in").unexpected_count == 1
    assert result(col("n").sum(min=0), tmp_path / "in").diagnostics[0].endswith("on line 3 of b.csv")


def test_a_column_of_the_files_own_called_filename_stays(write, contents, tmp_path):
    write("id,filename\n1,x\n", "in/a.csv")
    assert contents(tmp_path / "in")[1] == [[1, "x"]]


def test_a_file_that_arrives_during_the_run_ends_it(write, tmp_path):
    write("id\n1\n", "in/a.csv")
    with pytest.raises(insitu.DatabaseError, match="changed while it was being read"):
        insitu.validate(COUNT, tmp_path / "in", progress=lambda _: write("id\n2\n", "in/b.csv"))


@pytest.mark.parametrize("name", ["", "*.csv"])
def test_no_files_is_an_error(tmp_path, name):
    with pytest.raises(insitu.DatabaseError, match="there is no file"):
        insitu.validate(COUNT, tmp_path / name)


def test_a_wrong_encoding_names_the_line_and_an_unknown_one_is_refused(write):
    with pytest.raises(insitu.DatabaseError, match=r"a\.csv:3: this line is not cp1252"):
        insitu.validate(COUNT, write(b"a\nx\n\x81\n", "a.csv"), encoding="cp1252")
    with pytest.raises(insitu.DatabaseError, match=r"a\.jsonl:2: this line is not UTF-8"):
        insitu.validate(COUNT, write(b'{"a": 1}\n{"a": "\xe9"}\n', "a.jsonl"))
    with pytest.raises(insitu.SuiteError, match="'zip' is not an encoding"):
        insitu.validate(COUNT, write("a\nx\n"), encoding="zip")


def test_an_object_that_goes_during_the_run_ends_it(bucket, tmp_path):
    duckdb.connect().execute(f"COPY (SELECT 1 AS id) TO '{tmp_path}/a [1].parquet'")
    url = bucket.upload(tmp_path / "a [1].parquet")
    assert insitu.validate(COUNT, url).success
    with pytest.raises(insitu.DatabaseError, match="changed while it was being read"):
        insitu.validate(COUNT, url, progress=lambda _: bucket.store.delete_file(url.removeprefix("s3://")))


def test_a_store_takes_no_credentials_in_its_url_and_names_what_is_missing(bucket):
    url = bucket.url.replace("//", f"//{bucket.key}:{bucket.secret}@")
    for target, table in ((f"{url}/a.csv", None), (None, f"{url}/a.csv")):
        with pytest.raises(insitu.SuiteError, match="AWS_ACCESS_KEY_ID") as raised:
            insitu.validate(COUNT, target, table=table)
        assert bucket.secret not in str(raised.value)
    for missing in (f"{bucket.url}/a.csv", f"{bucket.url}/a/", f"{bucket.url}x/*.parquet"):
        with pytest.raises(insitu.DatabaseError, match=r"there is no file .*s3://"):
            insitu.validate(COUNT, missing)
