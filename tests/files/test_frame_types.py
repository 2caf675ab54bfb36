"""Every type of pandas, Polars and Arrow, with extreme values, gets the right answer or a clear refusal."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import insitu
from insitu import col

x = col("x")
MOMENTS = datetime(1, 1, 1), datetime(9999, 12, 31, 23, 59, 59, 999999)
NANOSECONDS = pd.Timestamp("2024-01-01 00:00:00.000000001"), pd.Timestamp("2024-01-01 00:00:00.000000002")
DIGITS_38 = Decimal("9" * 37 + "8"), Decimal("9" * 38)

# A type, a value, a greater one, and whether a range must work. Without that, a clear refusal will do.
ARROW = [
    *(
        (pa.from_numpy_dtype(t), np.iinfo(t).max - 1, np.iinfo(t).max, True)
        for t in ("int8", "int64", "uint8", "uint64")
    ),
    (pa.float16(), np.float16(-65504), np.float16(65504), True),
    (pa.float32(), float("-inf"), 1.5, True),
    (pa.float64(), 5e-324, 1.7976931348623157e308, True),
    (pa.decimal128(38, 0), *DIGITS_38, True),
    (pa.decimal128(5, -2), Decimal(100), Decimal(200), True),
    (pa.decimal256(50, 2), Decimal("1.01"), Decimal("1.02"), True),
    (pa.decimal256(50, 0), Decimal("9" * 49 + "8"), Decimal("9" * 50), False),
    (pa.bool_(), False, True, False),
    *((kind, "Z", "\N{GRINNING FACE}", True) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    (pa.dictionary(pa.int8(), pa.string()), "a", "b", True),
    *((kind, b"\0", b"\xff", False) for kind in (pa.binary(), pa.binary(1))),
    *((kind, date.min, date.max, True) for kind in (pa.date32(), pa.date64())),
    *((kind, time(0), time(23, 59, 59), True) for kind in (pa.time32("s"), pa.time64("ns"))),
    (pa.time64("ns"), 1, 2, False),
    (pa.timestamp("us"), *MOMENTS, True),
    (pa.timestamp("s", "Asia/Kolkata"), datetime(1, 1, 2, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC), True),
    (pa.timestamp("ns"), *NANOSECONDS, False),
    (pa.duration("ns"), timedelta(-1), timedelta(microseconds=1), True),
    (pa.duration("ns"), -1, 0, False),
    (pa.duration("s"), 2**62, 2**62 + 1, False),
    (pa.month_day_nano_interval(), (1, 0, 1), (1, 0, 2), False),
    (pa.list_(pa.int8()), [], [1], False),
    (pa.list_(pa.float16()), [], [np.float16(1)], False),
    (pa.struct({"a": pa.duration("ns")}), {"a": 1}, {"a": 2}, False),
    (pa.map_(pa.string(), pa.int8()), [("a", 1)], [("a", 2)], False),
    (pa.uuid(), UUID(int=1).bytes, UUID(int=2**128 - 1).bytes, False),
]
PANDAS = [
    ("Int64", 2**63 - 2, 2**63 - 1, True),
    ("UInt64", 2**64 - 2, 2**64 - 1, True),
    ("float16", -1.5, 1.5, True),
    ("Float32", -1.5, float("inf"), True),
    ("boolean", False, True, False),
    ("string", "Z", "a", True),
    ("complex128", 1j, 2j, False),
    (pd.SparseDtype(float), 1.5, 2.5, True),
    ("category", 9, 10, True),
    (pd.CategoricalDtype(["low", "high"], ordered=True), "low", "high", False),
    (pd.CategoricalDtype([2, 1], ordered=True), 2, 1, False),
    (pd.CategoricalDtype(["a", "b"], ordered=True), "a", "b", True),
    ("datetime64[us]", *MOMENTS, True),
    ("datetime64[ns, Europe/Paris]", *(moment.tz_localize("UTC") for moment in NANOSECONDS), False),
    ("timedelta64[ns]", pd.Timedelta(1200), pd.Timedelta(1700), False),
    ("period[M]", "0999-12", "2024-01", False),
    ("interval", pd.Interval(9, 10), pd.Interval(10, 11), False),
    *((object, *pair, True) for pair in (DIGITS_38, (2**100, 2**100 + 1), (9, 10.5), (date.min, date.max))),
    *((object, *pair, False) for pair in ((UUID(int=1), UUID(int=2)), ("a", "a\ud800"), ([1], ["a"]), ({}, {1: 2}))),
    (object, Decimal(1), Decimal("Infinity"), False),
    (object, *NANOSECONDS, False),
]
POLARS = [
    (pl.Int128, 2**100, 2**100 + 1, True),
    (pl.Int128, 2**127 - 2, 2**127 - 1, False),
    (pl.Float16, -1.5, 1.5, True),
    (pl.Decimal(38, 0), *DIGITS_38, True),
    (pl.Categorical, "a", "b", True),
    (pl.Enum(["low", "high"]), "low", "high", False),
    (pl.Time, time(0), time(23, 59, 59, 999999), True),
    (pl.Duration("ns"), 1, 2, False),
    (pl.Array(pl.Int8, 1), [1], [2], False),
    (pl.List(pl.Int128), [1], [2], False),
    (pl.Object, UUID(int=1), UUID(int=2), False),
]
LIBRARIES = {
    "arrow": (ARROW, lambda values, kind: pa.table({"id": range(4), "x": pa.array(values, kind)})),
    "pandas": (PANDAS, lambda values, kind: pd.DataFrame({"id": range(4), "x": pd.Series(values, dtype=kind)})),
    "polars": (POLARS, lambda values, kind: pl.DataFrame({"id": range(4), "x": pl.Series(values, dtype=kind)})),
}
CASES = [
    pytest.param(make, *case, id=f"{library} {case[0]} {n}")
    for library, (cases, make) in LIBRARIES.items()
    for n, case in enumerate(cases)
]


@pytest.mark.parametrize(("make", "kind", "low", "high", "has_order"), CASES)
def test_every_type_with_every_family_of_check(make, kind, low, high, has_order):
    bound = low.item() if isinstance(low, np.generic) else low
    certain = {"other": (col("id").at_most(2), 1), "nulls": (x.not_null(), 1), "keys": (x.unique(), 2)}
    certain["sql"] = insitu.expect("x IS NOT NULL"), 1
    ordered = {"order": (x.increasing(order_by="id", strictly=True), 1), "pair": (x.greater_than(col("x")), 3)}
    if isinstance(bound, int | float | Decimal | str | date | time | timedelta):
        ordered |= {"range": (x.at_most(bound), 2), "set": (x.in_(bound), 2)}
    expected = certain | ordered
    suite = insitu.Suite("types", [*(check for check, _ in expected.values()), x.distinct_count(2, 2)])
    *counted, distinct = insitu.validate(suite, make([low, high, high, None], kind), result_format="BASIC")
    assert distinct.status == "passed", distinct.diagnostics
    for (family, (_, failing)), result in zip(expected.items(), counted, strict=True):
        if result.unevaluated and family not in certain and not has_order:
            assert "Error" not in result.diagnostics[0], family
        else:
            assert result.unexpected_count == failing, (family, result.diagnostics)


@pytest.mark.parametrize(
    "array",
    [
        pa.UnionArray.from_dense(
            pa.array([0, 1, 1], "int8"), pa.array([0, 0, 0], "int32"), [pa.array([1]), pa.array(["a"])]
        ),
        pc.run_end_encode(pa.array([1, 2, 2])),
    ],
)
def test_arrows_other_layouts(result, array):
    assert result(x.unique(), pa.table({"x": array})).unexpected_count == 2


def test_a_blank_pandas_column_takes_checks_of_text_and_of_numbers():
    run = insitu.validate(insitu.Suite("s", [x.in_("a"), x.matches("a"), x.at_least(0)]), pd.DataFrame({"x": [np.nan]}))
    assert [result.missing_count for result in run] == [1, 1, 1]


def test_a_column_is_found_by_its_exact_name():
    frame = pd.DataFrame({"Total ": [1, 1], "ID": [1, 2], "id": [7, 7]})
    run = insitu.validate({"checks": [{"unique": name} for name in [*frame.columns, "Total"]]}, frame)
    assert [result.unexpected_count for result in run] == [2, 0, 2, 2]
    assert eval(run.results[2].unexpected_index_query, {"df": frame}).equals(frame)


@pytest.mark.parametrize(
    ("values", "right", "wrong"),
    [
        (np.array([1], "int64"), "int64", "int8"),
        (np.array([1], "uint8"), "uint8", "int64"),
        (np.array([1], "float32"), "float32", "float64"),
        (pd.Categorical(["a"]), "category", "list"),
        ([["a"]], "list", "dict"),
    ],
)
def test_a_type_is_known_by_the_name_that_pandas_gives_it(values, right, wrong):
    run = insitu.validate(insitu.Suite("s", [x.type(right), x.type(wrong)]), pd.DataFrame({"x": values}))
    assert [result.status for result in run] == ["passed", "failed"]
