"""One table, saved in every way that insitu reads, gives the same answers wherever a table can stand."""

import gzip
import json
from datetime import date
from decimal import Decimal
from types import SimpleNamespace

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake

import insitu
from insitu import col

NAMES = ["id", "name", "amount", "day"]
ROWS = [
    (1, "Zoë €", Decimal("19.90"), date(2024, 1, 31)),
    (2, "it's, here", Decimal("-5.00"), date(2024, 2, 1)),
    (3, None, None, None),
    (3, "x", Decimal("7.25"), date(2031, 1, 1)),
]
CHECKS = {
    "amount.at_least": (col("amount").at_least(0), [2]),
    "name.not_null": (col("name").not_null(), [3]),
    "name.not_in": (col("name").not_in("Zoë €"), [1]),
    "day.at_most": (col("day").at_most("2030-01-01"), [3]),
    "id.unique": (col("id").unique(), [3, 3]),
    "expect": (insitu.expect("amount * 2 < max(amount) OVER ()", nulls="skip"), [1]),
    "no_rows": (insitu.no_rows("SELECT * FROM {batch} WHERE name LIKE 'it%'"), [2]),
}


def as_arrow(rows):
    return pa.Table.from_pylist([dict(zip(NAMES, row, strict=True)) for row in rows], SCHEMA)


SCHEMA = pa.schema(zip(NAMES, [pa.int64(), pa.string(), pa.decimal128(9, 2), pa.date32()], strict=True))


def as_csv(rows):
    return "".join(",".join("" if cell is None else f'"{cell}"' for cell in row) + "\n" for row in [NAMES, *rows])


def as_json(rows):
    records = (dict(zip(NAMES, row, strict=True)) for row in rows)
    plain = lambda cell: float(cell) if isinstance(cell, Decimal) else str(cell)  # noqa: E731
    return "".join(json.dumps(record, default=plain, ensure_ascii=False) + "\n" for record in records)


WRITERS = {
    "csv": lambda path, rows, encoding: path.write_text(as_csv(rows), encoding),
    "csv.gz": lambda path, rows, encoding: path.write_bytes(gzip.compress(as_csv(rows).encode(encoding))),
    "jsonl": lambda path, rows, encoding: path.write_text(as_json(rows), encoding),
    "parquet": lambda path, rows, encoding: pq.write_table(as_arrow(rows), path),
}
KINDS = [
    *("csv", "csv cp1252", "csv.gz utf-16", "jsonl", "jsonl cp1252", "parquet", "xlsx", "delta", "iceberg"),
    *("csv folder", "csv pattern cp1252", "jsonl folder", "parquet folder"),
    *("csv s3", "jsonl pattern s3", "parquet s3", "parquet folder s3", "xlsx s3", "delta s3", "iceberg s3"),
]


@pytest.fixture(params=KINDS)
def saved(request, tmp_path, workbook, iceberg):
    """The table's name, and the options that it needs."""
    suffix, *traits = request.param.split()
    bucket = request.getfixturevalue("bucket") if "s3" in traits else None
    options = {"encoding": traits[-1]} if {"cp1252", "utf-16"} & set(traits) else {}
    path, encoding, pattern = tmp_path / "sales", options.get("encoding", "utf-8"), ""
    if suffix == "iceberg":
        login = bucket and {"s3.endpoint": bucket.endpoint, "s3.region": "us-east-1"}
        table = iceberg("sales", SCHEMA, bucket and bucket.url, **(login or {}))
        table.append(as_arrow([*ROWS, (9, "gone", None, None)]))
        table.delete("id = 9")
        return SimpleNamespace(name=table.location(), options=options)
    if suffix == "delta":
        write_deltalake(path, as_arrow(ROWS[:1]))
        write_deltalake(path, as_arrow(ROWS), mode="overwrite")
    elif suffix == "xlsx":
        path, options = workbook(Notes=[["note"], ["a"]], Sales=[["Sales"], [], NAMES, *ROWS]), {"sheet": "Sales"}
    elif {"folder", "pattern"} & set(traits):
        path.mkdir()
        (path / "_SUCCESS").touch()
        for name, rows in {"a": ROWS[:3], "b [2]": ROWS[3:]}.items():
            WRITERS[suffix](path / f"{name}.{suffix}", rows, encoding)
        pattern = f"/*.{suffix}" if "pattern" in traits else ""
    else:
        WRITERS[suffix](path := tmp_path / f"sales.{suffix}", ROWS, encoding)
    return SimpleNamespace(name=(bucket.upload(path) if bucket else str(path)) + pattern, options=options)


def test_as_the_table(saved, pasted):
    more = [insitu.schema(NAMES, ordered=True), col("amount").sum(min=0), col("day").type("date")]
    suite = insitu.Suite("sales", [*(check for check, _ in CHECKS.values()), *more], key="id")
    run = insitu.validate(suite, saved.name, **saved.options)
    for name, (_, ids) in CHECKS.items():
        assert run[name].unexpected_count == len(ids), run[name].diagnostics
        assert [row[0] for row in pasted(run[name].unexpected_index_query)] == ids
    assert [result.status for result in run.results[-3:]] == ["passed"] * 3
    assert run["amount.sum"].observed_value == Decimal("22.15")
    assert run.rows("amount.at_least").values.tolist() == [list(ROWS[1])]
    assert "example-secret" not in run.to_json() and "AKIAEXAMPLEKEY" not in run.to_json()


def test_as_a_reference_a_source_and_a_candidate(saved, pasted):
    name = saved.name + "".join(f"#{option}={value}" for option, value in saved.options.items())
    connection = duckdb.connect().execute("CREATE TABLE orders AS SELECT * FROM (VALUES (1), (4)) AS t(id)")
    checks = [col("id").references(name, key="id"), insitu.row_count_equal("Sales", source="old")]
    reference, counts = insitu.validate(insitu.Suite("s", checks, table="orders"), connection, sources={"old": name})
    assert pasted(reference.unexpected_index_query, connection=connection) == [(4,)]
    assert counts.observed_value == {"self": 2, "other": 4}

    suite = insitu.Suite("sales", [col("amount").at_least(0)], key="id", table=saved.name, **saved.options)
    done = insitu.publish(suite, connection, to="clean", quarantine="rejects", on_fail="drop")
    assert connection.execute("FROM clean ORDER BY id, day NULLS FIRST").fetchall() == [ROWS[0], *ROWS[2:]]
    assert connection.execute("SELECT name FROM rejects").fetchall() == [("it's, here",)]
    assert pasted(done.run["amount.at_least"].unexpected_index_query) == [(2, Decimal(-5))]
    assert connection.execute("SELECT view_name FROM duckdb_views() WHERE NOT internal").fetchall() == []


def test_from_the_command_line(saved, write, cli):
    suite = write("key: id\ncolumns: {amount: [{at_least: 0}]}", "suite.yml")
    flags = [word for option, value in saved.options.items() for word in (f"--{option}", value)]
    listed = cli("rows", suite, "amount.at_least", "--table", saved.name, *flags)
    assert listed.stdout.splitlines()[1].startswith('2,"it\'s, here",-5')


@pytest.mark.parametrize("saved", ["csv folder", "parquet folder", "jsonl pattern s3"], indirect=True)
def test_the_name_of_each_rows_file_is_a_column(saved, pasted):
    checks = [col("id").at_most(2, segment_by="filename"), col("name").not_null(where="filename LIKE 'b%'")]
    by_file, filtered = insitu.validate(insitu.Suite("s", checks), saved.name)
    found = {
        part.segment["filename"].partition(".")[0]: pasted(part.unexpected_index_query) for part in by_file.segments
    }
    assert found == {"a": [(3,)], "b [2]": [(3,)]}
    assert (filtered.status, filtered.unexpected_count) == ("passed", 0)
