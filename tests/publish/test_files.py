"""A file as the candidate."""

import pytest
from publish.statements import after_each_statement

import insitu
from insitu import DatabaseError, SuiteError, col

pytestmark = pytest.mark.engines("duckdb")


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
    assert reasons() == [(2, ["range"]), (3, ["cents"]), (4, ["range"])]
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


@pytest.mark.engines("postgres")
def test_a_server_cannot_read_a_file(db, publish, orders):
    with pytest.raises(SuiteError, match="load it into a table first"):
        publish(table=orders)
