"""Files and DataFrames have an order of their own, and tables have none."""

import duckdb
import pandas as pd
import pytest

import insitu
from insitu import col

x = col("x")
ROWS, FALLS = 300_000, [7, 122_880, 299_999]  # enough rows to be read by several threads


@pytest.fixture(scope="module")
def frame():
    frame = pd.DataFrame({"n": range(ROWS), "x": range(ROWS)}).astype("Int64")
    frame.loc[FALLS, "x"] = -1
    frame.loc[[6, 1000], "x"] = None
    return frame.assign(odd=frame.n % 2)


@pytest.mark.parametrize("form", ["frame", "csv", "parquet"])
def test_a_file_or_a_frame_needs_no_key(frame, form, tmp_path):
    data = frame if form == "frame" else tmp_path / f"t.{form}"
    if form != "frame":
        getattr(frame, f"to_{form}")(data, index=False)
    checks = [x.increasing(name="all"), x.increasing(segment_by="odd"), x.increasing(where="odd = 1"), x.decreasing()]
    run = insitu.validate(insitu.Suite("s", checks), data)
    assert [result.unexpected_count for result in run] == [3, 3, 2, ROWS - 6]
    assert sorted(run.rows("all")["n"]) == FALLS
    query = run["all"].unexpected_index_query
    if form == "frame":
        assert query == f"df.filter(items={FALLS}, axis=0)"
    else:
        assert duckdb.sql(query).fetchall() == [(-1,)] * 3


@pytest.mark.only_on("duckdb", reason="DuckDB reads the file")
def test_a_file_is_published_in_its_own_order(db, tmp_path):
    (tmp_path / "t.csv").write_text("x\n1\n5\n3\n4\n")
    suite = insitu.Suite("s", [x.increasing(on_fail="drop")], table=str(tmp_path / "t.csv"))
    db.release()
    insitu.publish(suite, db.target, to="clean")
    assert sorted(db.sql("SELECT x FROM clean")) == [(1,), (4,), (5,)]


def test_a_table_needs_a_key(db):
    db.column("integer", [1, 2])
    (result,) = insitu.validate(insitu.Suite("s", [x.increasing()]), db.target, table="t")
    assert (result.status, "give a key" in result.diagnostics[0]) == ("errored", True)
