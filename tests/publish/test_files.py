"""A file as the candidate."""

from datetime import date, datetime
from decimal import Decimal

import pytest
from publish.statements import after_each_statement

import insitu
from insitu import DatabaseError, SuiteError, col

pytestmark = pytest.mark.only_on("duckdb", reason="DuckDB reads the files")


@pytest.fixture
def orders(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text("id;x;price\n1;10;1.50\n2;-1;2.50\n3;20;3.5\n4;n/a?;4.00\n5;30;5.25\n")
    return path


@pytest.mark.parametrize("where", [None, "id < 9", "price LIKE '%.%'"])
def test_a_file_is_judged_as_validate_judges_it(db, publish, values, reasons, orders, where):
    checks = col("x").between(0, 99, name="range"), col("price").matches(r"\.\d\d$", name="cents")
    options = {"table": orders, "key": "id", "where": where, "quarantine": "rejects", "mode": "append"}
    done = publish(*checks, col("price").sum(min=6), on_fail="drop", **options)
    assert values("clean", "id") == [1, 5]
    assert reasons() == [("2", ["range"]), ("3", ["cents"]), ("4", ["range"])]
    assert [db.failing_ids(done.run[name]) for name in ("range", "cents")] == [[2, 4], [3]]


def test_a_files_columns_take_the_targets_types(db, publish, values, orders):
    db.table("clean", "id smallint, x integer, price decimal(5, 2)")
    publish(col("x").between(0, 99), table=orders, on_fail="drop")
    assert values("clean") == [10, 20, 30]


def test_a_file_that_changes_is_not_published(db, publish, tables, orders):
    def change(statement):
        if statement.startswith("CREATE TEMP"):
            orders.write_text("id;x;price\n")

    with after_each_statement(change), pytest.raises(DatabaseError, match="changed while"):
        publish(table=orders)
    assert tables() == set()


def test_a_file_needs_a_database_to_go_to(orders):
    for target, table in ((orders, None), (None, orders)):
        with pytest.raises(SuiteError, match="writes to a database"):
            insitu.publish(insitu.Suite("test"), target, table=table, to="clean")


@pytest.mark.only_on("postgres", reason="one server will do")
def test_a_server_cannot_read_a_file(db, publish, orders):
    with pytest.raises(SuiteError, match="load it into a table first"):
        publish(table=orders)


def test_text_and_the_quarantine_get_cells_as_they_were_written(db, publish, tmp_path):
    rows = [("1", "1.10", "1e5", "31/01/2024"), ("2", "1.1", "2E3", "1/2/2024"), ("3", "2", "1e1", "3/2/2024")]
    (path := tmp_path / "b.csv").write_text("\n".join(["id,ver,code,day", *map(",".join, rows)]))
    db.table("clean", "id text, ver text, code text, day text")
    for _ in range(2):
        publish(col("id").at_most(1), table=path, quarantine="rejects", run_id="one")
    publish(col("id").at_most(2, on_fail="drop"), table=path)
    assert db.sql("SELECT * FROM clean ORDER BY id") == rows[:2]
    assert db.sql("SELECT id, ver, code, day FROM rejects ORDER BY id") == rows[1:]


@pytest.mark.parametrize("columns", [None, "v decimal(10, 2), day date, zip text"])
def test_what_is_left_of_a_column_with_strays_has_its_type(db, publish, tmp_path, columns):
    (path := tmp_path / "c.csv").write_text('v,day,zip\n"1,234.5",31/01/2024,007\nn/a,soon,x\n5,01/02/2024,8\n')
    if columns:
        db.table("clean", columns)
    checks = col("v").at_least(0), col("day").at_least("2024-01-01"), col("zip").at_least(0)
    publish(*checks, table=path, on_fail="drop")
    expected = [(Decimal("1234.5"), date(2024, 1, 31), "007"), (5, date(2024, 2, 1), "8")]
    assert db.sql("SELECT * FROM clean ORDER BY day") == expected


@pytest.mark.parametrize(
    ("cell", "message"), [("n/a", "cannot hold 1"), ("1.25", "would change 1"), ("007", "would change")]
)
def test_a_cell_that_the_target_would_change_is_refused(db, publish, tmp_path, cell, message):
    (path := tmp_path / "c.csv").write_text(f"id,v\n1,x\n2,5\n3,{cell}\n")
    db.table("clean", "id integer, v integer")
    with pytest.raises(SuiteError, match=message):
        publish(col("id").at_least(2), table=path, on_fail="drop")


@pytest.mark.parametrize("url", ["duckdb://", "duckdb:///:memory:"])
def test_a_database_that_would_vanish_is_refused(db, publish, orders, url):
    with pytest.raises(SuiteError, match="in memory"):
        publish(table=orders, target=url)


@pytest.mark.parametrize("mode", ["append", "replace"])
@pytest.mark.parametrize(
    "cells",
    [
        ["5", "5.5", "1.25", "7", "0.001"],
        ["0.5", "123456789012345678901"],
        ["5", "99999999999999999999"],
        ["5", "2.5e-40"],
        ["2024-01-31", "2024-02-01 10:30:00"],
    ],
)
def test_a_target_that_a_file_made_widens_for_later_files(db, publish, values, tmp_path, cells, mode):
    path = tmp_path / "day.csv"
    for n, cell in enumerate(cells):
        path.write_text(f"id,V\n{n},{cell}\n")
        assert publish(table=path, mode=mode, where=f"id = {n}", dry_run=True)
        assert publish(table=path, mode=mode, where=f"id = {n}")
    read = datetime.fromisoformat if "2024" in cells[0] else Decimal
    assert [read(str(v)) for (v,) in db.sql("SELECT v FROM clean ORDER BY id")] == list(map(read, cells))
    assert db.sql("SELECT DISTINCT typeof(id) FROM clean") == [("BIGINT",)]


def test_a_column_that_had_strays_widens_too(db, publish, values, tmp_path):
    for cell in ("5", "1.25"):
        (path := tmp_path / "day.csv").write_text(f"v\n{cell}\nsoon\n{cell}\n")
        publish(col("v").at_least(0), table=path, mode="append", on_fail="drop")
    assert values("clean", "v") == [1.25, 1.25, 5, 5]


@pytest.mark.parametrize(("first", "then"), [("9007199254740993", "2.5e-40"), ("5", "007")])
def test_widening_changes_no_value(db, publish, values, tmp_path, first, then):
    (path := tmp_path / "day.csv").write_text(f"v\n{first}\n")
    publish(table=path)
    path.write_text(f"v\n{then}\n")
    with pytest.raises(SuiteError, match="would change 1"):
        publish(table=path, mode="append")
    assert values("clean", "v") == [int(first)]


@pytest.mark.parametrize(("second", "expected"), [("1.10", ["1.1", "1.10"]), ("9.5", [Decimal("1.1"), Decimal("9.5")])])
def test_a_unique_column_stays_text_only_if_its_keys_would_merge(db, publish, tmp_path, second, expected):
    (path := tmp_path / "k.csv").write_text(f"id,v\n1,1.1\n2,{second}\n")
    publish(col("v").unique(), table=path)
    assert [v for (v,) in db.sql("SELECT v FROM clean ORDER BY id")] == expected
