"""A sheet is read by the rules of a CSV file, with Excel's own dates, numbers and errors."""

import re
import zipfile
from datetime import date, datetime, time
from decimal import Decimal

import pytest

import insitu
from insitu import col

x = col("x")
COUNT = insitu.Suite("s", [insitu.row_count(min=1)])


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        ([1, 2.0, 2**53], "integer", None),
        ([0.1 + 0.2, 1e-7, 1234.5], "decimal", [Decimal("0.3"), Decimal("0.0000001"), Decimal("1234.5")]),
        ([1e200, 1], "float", None),
        ([True, False], "boolean", None),
        ([date(2024, 2, 1), "2024-03-01"], "date", [date(2024, 2, 1), date(2024, 3, 1)]),
        ([datetime(2024, 2, 1, 9, 30), datetime(2024, 2, 2)], "timestamp", None),
        ([time(9, 30)], "text", ["09:30:00"]),
        (["007", 'a;b|c\n"d",'], "text", None),
    ],
)
def test_a_cell_keeps_its_value(workbook, contents, cells, kind, values):
    kinds, rows = contents(workbook(Data=[["id", "x"], *enumerate(cells)]))
    assert (kinds["x"], [row[1] for row in rows]) == (kind, values or cells)


def test_titles_empty_rows_and_stray_text(workbook, failing, result):
    path = workbook(
        Data=[[], [None, "Sales"], [], [None, "id", "x"], [None, 1, 5], [], [None, 2, "n/a"], [None, 3, -1]]
    )
    assert failing(x.at_least(0), path) == [2, 3]
    assert result(x.sum(min=0), path).diagnostics == ("x has a value that is not a number on line 7 of book.xlsx",)


def test_an_error_cell_fails_its_checks(workbook, failing):
    path = workbook(Data=[["id", "x", "s"], [1, 5, "a"], [2, "#DIV/0!", "#N/A"]])
    for check in (x.at_least(0), x.not_null(), x.not_in(7), col("s").length(1, 9), col("s").not_matches("z")):
        assert failing(check, path) == [2]
    assert failing(col("s").length(1, 9, missing=["#N/A"]), path) == []
    assert failing(col("id").not_null(), path) == []


@pytest.mark.parametrize(
    ("attributes", "value", "read"),
    [("", "<v/>", None), ("", "", None), ("", "<v>0</v>", None), ("", "<v>6</v>", [6]), (' t="str"', "<v/>", [None])],
)
def test_a_formula_needs_a_saved_value(workbook, contents, tmp_path, attributes, value, read):
    path = workbook(Sums=[["x"], ["=1+1"]], Data=[["id", "x"], [1, "=A2*6"]])
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(edited := tmp_path / "edited.xlsx", "w") as copy:
        for part in book.namelist():
            cell = f'<c r="B2"{attributes}><f>A2*6</f>{value}</c>'
            copy.writestr(part, re.sub('<c r="B2".*?</c>', cell, book.read(part).decode()))
    if read:
        assert [row[1] for row in contents(f"{edited}#sheet=Data")[1]] == read
    else:
        with pytest.raises(insitu.DatabaseError, match="the formula in B2 of the sheet 'Data' has no saved value"):
            contents(f"{edited}#sheet=Data")


def test_several_sheets_are_listed_until_one_is_chosen(workbook, failing):
    path = workbook(Orders=[["id", "x"], [1, 7], [2, 8]], Blank=[], Customers=[["x"], [7]])
    with pytest.raises(insitu.DatabaseError, match="has data in the sheets 'Orders', 'Customers': choose one with"):
        insitu.validate(COUNT, path)
    with pytest.raises(insitu.DatabaseError, match=r"has no sheet 'Order'. Its sheets are 'Orders', 'Blank'"):
        insitu.validate(COUNT, path, sheet="Order")
    with pytest.raises(insitu.DatabaseError, match=r"'Blank' of .* is empty"):
        insitu.validate(COUNT, path, sheet="Blank")
    assert failing(x.references("Customers.x"), path, sheet="orders") == [2]
    assert failing(x.references("Customers.x"), None, table=f"{path}#sheet=Orders") == [2]
    assert failing(x.references("Customers.x"), None, table=str(path), sheet="Orders") == [2]
    other = workbook("other.xlsx", Blank=[], Sheet1=[["x"], [8]])
    assert failing(x.references(f"{other}.x"), path, sheet="Orders") == [1]


def test_a_cell_in_a_far_corner_is_refused_before_it_takes_all_memory(workbook):
    path = workbook(Data=[["id"], *[[]] * 5_000, {"XFD": 1}])
    with pytest.raises(insitu.DatabaseError, match="spans over 10,000,000 cells"):
        insitu.validate(COUNT, path)


@pytest.mark.parametrize("content", [b"id,x\n1,2\n", b"PK\x03\x04", b""])
def test_what_is_not_a_workbook_is_refused(write, content):
    with pytest.raises(insitu.DatabaseError, match=r"cannot read .*a\.xlsx as an Excel workbook"):
        insitu.validate(COUNT, write(content, "a.xlsx"))
