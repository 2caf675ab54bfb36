"""However a CSV file was saved, it gives the same table or a message that names the cause."""

import csv
import gzip
import io
import threading
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import insitu
from insitu import col
from insitu.sources.text_file import TextFile

CLEAN = "id,name,amount\n1,\"Zoë, A\",1.50\n2,#2,\n3,'x',-3.25\n"
TABLE = (
    {"id": "integer", "name": "text", "amount": "decimal"},
    [[1, "Zoë, A", Decimal("1.5")], [2, "#2", None], [3, "'x'", Decimal("-3.25")]],
)


def separated(mark):
    return CLEAN.replace(",", mark).replace(f"Zoë{mark}", "Zoë,")


SAME = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.strip(),
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "bars": separated("|"),
    "spaces after separators": separated(", "),
    "spaces around separators": separated(" , "),
    "spaces in the rows only": separated(", ").replace("id, name, amount", "id,name,amount"),
    "spaces end each line": CLEAN.replace("\n", " \n"),
    "aligned": "id,name    ,amount\n1 ,\"Zoë, A\",  1.50\n2 ,#2      ,\n3 ,'x'     , -3.25\n",
    "spaces in the header": CLEAN.replace("id,name,amount", "id ,name ,amount "),
    "title": "Orders\n\n" + CLEAN,
    "title just above": "Orders\n" + CLEAN,
    "title from a spreadsheet": "Orders,,\n,,\n" + CLEAN,
    "title with a comma": "Orders, March\n" + separated(";"),
    "export notes": "# Exported: 2024-01-01\n# Source: shop\n" + CLEAN,
    "separator line": "sep=;\n" + separated(";"),
    "empty rows": "\n" + CLEAN.replace("\n2", "\n\n,,\n2") + ",,\n\n",
    "line of spaces": CLEAN.replace("\n2", "\n   \n2"),
    "separator ends each line": CLEAN.replace("\n", ",\n"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_reads_as_the_clean_one(write, contents, failing, text):
    assert contents(write(text)) == TABLE
    assert failing(col("AMOUNT").at_least(0), write(text)) == [3]


@pytest.mark.parametrize("name", ["a[1]*?.csv", "id=9/it's.CSV", "x.y/(copy 2).txt", "é/ж.tsv"])
def test_a_path_is_taken_literally_and_its_query_runs_from_any_folder(
    write, contents, result, monkeypatch, tmp_path, name
):
    import duckdb

    write("id,name,amount\n7,decoy,-1\n", "a1xy.csv")
    write(CLEAN, name)
    monkeypatch.chdir(tmp_path)
    assert contents(name) == TABLE
    query = result(col("amount").at_least(0), name).unexpected_index_query
    monkeypatch.chdir(tmp_path.parent)
    assert duckdb.connect().execute(query).fetchall() == [(Decimal("-3.25"),)]


def test_a_long_value_leaves_pythons_own_csv_limit_alone(write, contents):
    limit = csv.field_size_limit()
    assert contents(write(f"a,b\n1,{'x' * 200_000}\n"))[1] == [[1, "x" * 200_000]]
    assert csv.field_size_limit() == limit


def test_each_of_many_columns_gets_its_own_type(write, contents):
    cells = ["true", "7", "1.5", "31.01.2024", "x"] * 60
    kinds, _ = contents(write(",".join(f"c{n}" for n in range(300)) + "\n" + ",".join(cells)))
    assert list(kinds.values()) == ["boolean", "integer", "decimal", "date", "text"] * 60


def test_gzip(write, contents):
    assert contents(write(gzip.compress(CLEAN.encode()), "data.csv.gz")) == TABLE


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,4,5\n6,7,8\n9,10,11\n", "data.csv:3: the header has 2 columns, and this row has 3"),
        ("a,b\nx,y\nx,y,z\nx,y,z\nx,y,z\n", "data.csv:3: the header has 2 columns, and this row has 3"),
        ("a,b\n1,2,3,4,5\n1,2,3,4,5\n", "data.csv:2: the header has 2 columns, and this row has 5"),
        ('a,b\n1,"two\nlines"\n3\n', "data.csv:4: the header has 2 columns, and this row has 1"),
        ("a,b\n" + "1,2\n" * 50_000 + "3", "data.csv:50002: the header has 2"),
        ('a,b\n1,"open\n2,x\n3,y\n', "data.csv:2: a quote is not closed"),
        ("a,b\n1,é\n".encode("cp1252"), "data.csv:2: this line is not UTF-8 text. .* `encoding`"),
        (("a,b\n" + "x,y\n" * 50_000 + "x,é\n").encode("cp1252"), "data.csv:50002: this line is not UTF-8"),
        ("a,b\n1,2\n".encode("utf-16"), "is not UTF-8"),
        ('a,b\n1,   "x, y"\n', "data.csv:2: the header has 2 columns, and this row has 3"),
        ("name\nDoe, John\nRoe, Jane\n", "row 2 may be the header under a title, or a row of data"),
        ("name,,,\nann,x,y,z\nbob,p,q,r\n", "row 2 may be the header"),
        ("name,,,\nann,x,n/a,z\nbob,p,5,r\n", "row 2 may be the header"),
        ("name,,,\nann,x,4,z\nbob,p,5,r\n", "row 2 may be the header"),
        ("", "is empty"),
        ("\t\t\n", "is empty"),
        ("1,Ann\n2,Bob\n", "has no header"),
        ("id,n\n1,5\n2,6\nTotal,11\n\n", "data.csv:4: the last row holds totals"),
    ],
    ids=range(18),
)
def test_a_broken_file_is_refused_with_its_cause(write, result, content, message):
    with pytest.raises(insitu.DatabaseError, match=message):
        result(insitu.row_count(min=1), write(content))


def test_an_odd_space_is_data_and_is_named_as_the_cause(write, result, contents):
    path = write("id,state\n1,paid\n2,paid \n3,lost\n4,paid\n")
    found = result(col("state").in_("paid"), path)
    assert (found.unexpected_count, found.diagnostics) == (
        2,
        ("in 1 of the failing rows, a value has spaces around it",),
    )
    assert result(col("state").matches("^paid"), path).diagnostics == ()
    assert contents(write('id,s\n1," a"\n2," b"\n'))[1] == [[1, " a"], [2, " b"]]


def test_the_search_for_a_bad_line_stops_when_the_run_does(write, result, monkeypatch):
    path, lines, reached = write("a,b\n" + "1,2\n" * 5_000 + "3\n"), TextFile.lines, []

    def stalling(file):
        for number, line in enumerate(lines(file)):
            if number == 1_000:
                cancel.set()
                file.cancelled.wait(10)
            reached.append(number)
            yield line

    cancel = threading.Event()
    monkeypatch.setattr(TextFile, "lines", stalling)
    with pytest.raises(insitu.DatabaseError, match="the run was cancelled"):
        result(insitu.row_count(min=1), path, cancel=cancel)
    assert max(reached) == 1_000


def test_an_empty_line_in_a_file_of_one_column_is_a_missing_value(write, contents):
    assert contents(write("age\n2\n\n30\n")) == ({"age": "integer"}, [[2], [None], [30]])


def test_one_column_may_hold_other_separators(write, contents):
    assert contents(write("tags\na|b\nc\nd;e\n")) == ({"tags": "text"}, [["a|b"], ["c"], ["d;e"]])


def test_a_company_called_total_is_data(write, contents):
    assert contents(write("company,n\nShell,1\nTotal,2\n"))[1] == [["Shell", 1], ["Total", 2]]


def test_commas_in_every_row_do_not_outweigh_semicolons(write, contents):
    assert contents(write("Name, first;Price, EUR\nA, b;2,5\n"))[1] == [["A, b", Decimal("2.5")]]


def test_unnamed_and_repeated_columns_are_numbered(write, contents):
    assert list(contents(write(",a,A,b\n0,1,2,3\n"))[0]) == ["column 1", "a (2)", "A (3)", "b"]
    assert contents(write(",a\nx,y\n"))[1] == [["x", "y"]]


def test_a_file_that_changes_during_the_run_ends_it(write, result):
    path = write(CLEAN)
    with pytest.raises(insitu.DatabaseError, match="changed while it was being read"):
        result(col("id").not_null(), path, progress=lambda _: write(CLEAN + "4,x,1.234\n"))


@settings(max_examples=40)
@given(
    st.lists(st.tuples(*[st.text("a ,;|\t\"'#\n\\é", max_size=4).map(lambda own: own.strip(" "))] * 2), max_size=6),
    st.sampled_from(",;\t|"),
)
def test_whatever_a_csv_writer_wrote_is_read_back(write, contents, cells, separator):
    rows = [[n, *pair] for n, pair in enumerate(cells)]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([["id", "a", "b"], *rows])
    assert contents(write(text.getvalue()))[1] == [[None if cell == "" else cell for cell in row] for row in rows]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Sales, January\na,b,c\n1,2,3\n", "is a title, remove it"),
        (f"a,b\n1,{'x' * 2_200_000}\n", "over 2,000,000 bytes"),
    ],
    ids=["wide title", "long row"],
)
def test_a_likely_cause_is_named(write, contents, content, cause):
    with pytest.raises(insitu.DatabaseError, match=cause):
        contents(write(content))
