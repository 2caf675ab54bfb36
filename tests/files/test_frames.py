"""pandas, Polars and Arrow."""

from datetime import date, datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import insitu
from insitu import col
from insitu.sources.arrow import to_arrow

x = col("x")


def test_the_query_for_pandas_is_gxs(result):
    types = ["page_load", "page_load", "page_view", "user_signup", "purchase", "download"]
    df = pd.DataFrame({"event_id": range(6), "event_type": types})
    found = result(col("event_type").in_("page_load", "page_view"), df, key="event_id", result_format="COMPLETE")
    assert found.unexpected_index_query == "df.filter(items=[3, 4, 5], axis=0)"
    assert found.sample.rows == ((3, "user_signup"), (4, "purchase"), (5, "download"))


@pytest.mark.parametrize(
    "index",
    [
        [0, 1, 2, 3],
        [30, 2, 1, 0],
        [0, 0, 1, 1],
        ["a", "b", "a", None],
        [0.5, np.nan, 1, 2],
        pd.array([1, None, 2, 3], "Int64"),
        pd.MultiIndex.from_product([["a", "b"], [1, 2]]),
        pd.date_range("2024", periods=4, tz="UTC"),
    ],
)
def test_the_query_returns_the_failing_rows_whatever_the_index(index):
    df = pd.DataFrame({"x": [5, -1, np.nan, 5]}, index=index)
    checks = [x.at_least(0), x.not_null(), x.unique(), x.at_most(9), x.at_least(6, where="x < 0")]
    for found, positions in zip(
        insitu.validate(insitu.Suite("s", checks), df), [[1], [2], [0, 3], [], [1]], strict=True
    ):
        assert found.unexpected_count == len(positions)
        pd.testing.assert_frame_equal(
            eval(found.unexpected_index_query), df.iloc[positions], check_index_type=False, check_freq=False
        )


def test_the_query_does_not_grow_with_the_failing_rows():
    size = 300_000  # more than one of DuckDB's chunks of work
    numbers = np.random.default_rng(0).integers(-size, size, size)
    df = pd.DataFrame({"x": numbers, 7: np.array([1, "it's"] * (size // 2), object)}, index=numbers % 5)
    checks = [x.at_least(0), x.unique(), col("7").at_least(0), insitu.no_rows("SELECT * FROM {batch} WHERE x > 0")]
    masks = [df.x < 0, df.x.duplicated(keep=False), df[7] != 1, df.x > 0]
    for found, mask in zip(insitu.validate(insitu.Suite("s", checks), df), masks, strict=True):
        assert len(found.unexpected_index_query) < 600
        assert eval(found.unexpected_index_query, {"df": df}).equals(df[mask.to_numpy()])


def test_each_segment_and_reference_has_its_own_rows(result, write):
    df = pd.DataFrame({"x": [-1, -2, 3], "g": ["a", "b", "b"]})
    segments = result(x.at_least(0, segment_by="g"), df).segments
    assert [eval(part.unexpected_index_query, {"df": df}).x.tolist() for part in segments] == [[-1], [-2]]
    found = result(x.references(str(write("x\n3\n-1\n")), key="x"), df)
    assert found.unexpected_index_query == "df.filter(items=[1], axis=0)"


def test_a_checks_own_query_gives_rows_of_the_frame_or_else_stays_sql(result, write):
    df = pd.DataFrame({"x": [1, -1, 2]})
    rows, total = "SELECT * FROM {batch} WHERE x < 0", "SELECT sum(x) FROM {batch} HAVING sum(x) > 0"
    assert result(insitu.no_rows(rows), df).unexpected_index_query == "df.filter(items=[1], axis=0)"
    for found in (result(insitu.no_rows(total), df), result(insitu.no_rows("SELECT max(x) FROM {batch}"), df)):
        assert duckdb.connect().register("df", df).execute(found.unexpected_index_query).fetchall() == [(2,)]
    assert result(insitu.no_rows(rows), write("x\n1\n-1\n")).unexpected_count == 1


def test_a_subclass_is_a_dataframe(result):
    assert result(x.at_least(0), type("Ours", (pd.DataFrame,), {})({"x": [-1]})).unexpected_count == 1


def test_column_names_need_not_be_text_or_distinct(contents):
    df = pd.DataFrame([[1, 2, 3, 4]], columns=[0, ("a", "b"), "n", "N"])
    assert list(contents(df)[0]) == ["0", "('a', 'b')", "n (3)", "N (4)"]


@pytest.mark.parametrize(
    ("values", "kind", "last"),
    [
        (pd.Series([1] * 5000 + [1.5], dtype=object), "float", 1.5),
        ([1] * 5000 + ["n/a"], "text", "n/a"),
        ([2, True], "text", "True"),
        ([1, 2**70], "text", str(2**70)),
        ([date(2024, 1, 1), datetime(2024, 1, 1, 9)], "text", "2024-01-01 09:00:00"),
        ([Decimal("1.5"), np.nan, Decimal("1.255")], "decimal", Decimal("1.255")),
        (pd.array([None, 2**63 - 1], "Int64"), "integer", 2**63 - 1),
        (pd.Categorical(["b", "a"]), "text", "a"),
        (pd.period_range("2024-01", periods=2, freq="M"), "text", "2024-02"),
        (pd.cut([1], [0, 2]), "text", "(0, 2]"),
        (np.array([0.5], "float16"), "float", 0.5),
    ],
)
def test_no_value_of_a_pandas_column_changes(contents, values, kind, last):
    kinds, rows = contents(pd.DataFrame({"x": values}))
    assert (kinds["x"], rows[-1][0]) == (kind, last)


def test_text_among_numbers_fails_a_range_and_an_empty_column_passes(result):
    assert result(x.between(0, 5), pd.DataFrame({"x": [1, "n/a", None, 2.5, 9]})).unexpected_count == 2
    assert result(x.between(0, 5), pd.DataFrame({"x": [None, None]})).success


@pytest.mark.parametrize(
    "make", [pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch, lambda data: pa.table(data).to_reader()]
)
def test_polars_and_arrow_keep_nan_apart_from_null(make):
    data = {"x": [1.0, float("nan"), None, 1.0], "s": ["a", "b", "c", None]}
    run = insitu.validate(insitu.Suite("s", [x.at_least(0), x.not_null(), x.unique(), col("s").in_("a")]), make(data))
    assert [found.unexpected_count for found in run] == [1, 1, 2, 2]
    assert (
        len(duckdb.connect().register("df", make(data)).execute(run.results[3].unexpected_index_query).fetchall()) == 2
    )


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_numbers_and_text_are_not_copied(result, make):
    df = make({"x": np.arange(200_000), "s": ["some text"] * 200_000})
    before, during = pa.total_allocated_bytes(), []
    assert result(x.at_least(0), df, progress=lambda _: during.append(pa.total_allocated_bytes())).success
    assert during[0] - before < 100_000


def test_a_polars_frame_in_several_chunks_is_not_joined():
    df = pl.concat([pl.DataFrame({"x": [1, 2], "s": ["a", "b"]})] * 3, rechunk=False)
    assert [column.array.num_chunks for column in to_arrow(df)] == [3, 3]


@pytest.mark.parametrize("target", [pd.Series([1]), pd.DataFrame(), pl.Series([1])])
def test_what_is_not_a_table_is_refused(result, target):
    with pytest.raises(insitu.SuiteError, match="columns"):
        result(insitu.row_count(min=1), target)
