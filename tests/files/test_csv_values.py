"""No value of a CSV file is changed or passed over."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

import insitu
from insitu import col

x = col("x")


@pytest.fixture
def column(write):
    def column(*cells, separator=","):
        return write(f"id{separator}x\n" + "".join(f'{n}{separator}"{cell}"\n' for n, cell in enumerate(cells)))

    return column


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["007", "12"], "text", None),
        (["+4712345678", "+4787654321"], "text", None),
        (["NO", "NO"], "text", None),
        (["t", "f"], "text", None),
        (["1,2", "3,4"], "text", None),
        (["1_000", "0x1F"], "text", None),
        (["1" * 39], "text", None),
        (["2024-02-30", "2024-02-01"], "text", None),
        (["01/02/2024", "03/04/2024"], "text", None),
        (["9007199254740993", "1e3"], "text", None),
        (["2024-01-02 03:04:05.123456789"], "text", None),
        (["TRUE", " false"], "boolean", [True, False]),
        (["9223372036854775807", " -1 "], "integer", [2**63 - 1, -1]),
        (["1" * 30], "integer", [int("1" * 30)]),
        (["0.1234567890123456789012", "12"], "decimal", [Decimal("0.1234567890123456789012"), 12]),
        (["1.5e3", "inf"], "float", [1500, float("inf")]),
        (["1,234.5", "7"], "decimal", [Decimal("1234.5"), 7]),
        (["\N{MINUS SIGN}5.25", "-1"], "decimal", [Decimal("-5.25"), -1]),
        (["2024-01-02"], "date", [date(2024, 1, 2)]),
        (["01/02/2024", "13/02/2024"], "date", [date(2024, 2, 1), date(2024, 2, 13)]),
        (["1/2/2024", "2/13/2024"], "date", [date(2024, 1, 2), date(2024, 2, 13)]),
        (["01.02.2024"], "date", [date(2024, 2, 1)]),
        (["1 Feb 2024"], "date", [date(2024, 2, 1)]),
        (["2/13/2024 3:04 PM"], "timestamp", [datetime(2024, 2, 13, 15, 4)]),
        (["2024-01-02T03:04", "2024-01-02"], "timestamp", [datetime(2024, 1, 2, 3, 4), datetime(2024, 1, 2)]),
        (["2024-01-02T03:00:00.000000+0200"], "timestamptz", [datetime(2024, 1, 2, 1, tzinfo=UTC)]),
    ],
)
def test_a_column_has_a_type_only_if_no_value_changes(column, contents, cells, kind, values):
    kinds, rows = contents(column(*cells))
    assert (kinds["x"], [row[1] for row in rows]) == (kind, values or cells)


@pytest.mark.parametrize(
    ("usual", "last", "value"),
    [("1", "1.5", Decimal("1.5")), ("1", "007", "007"), ("", "3", 3), ("01/02/2024", "12/31/2024", date(2024, 12, 31))],
)
def test_the_last_row_counts_as_much_as_the_first(column, contents, usual, last, value):
    assert contents(column(*[usual] * 25_000, last))[1][-1][1] == value


def test_decimal_commas_among_semicolons(column, contents):
    rows = contents(column("1.234,5", "2\N{NO-BREAK SPACE}000", "-0,25", separator=";"))[1]
    assert [row[1] for row in rows] == [Decimal("1234.5"), 2000, Decimal("-0.25")]


@pytest.mark.parametrize(
    ("cells", "separator", "bound", "cause"),
    [
        (["1.234", "5"], ";", 0, "thousands mark"),
        (["1,234", "5"], ",", 0, "thousands mark"),
        (["01/02/2024"], ",", "2024-01-15", "day or the month first"),
    ],
)
def test_an_ambiguous_column_errors_only_the_checks_that_need_its_value(column, result, cells, separator, bound, cause):
    path = column(*cells, separator=separator)
    assert cause in result(x.at_least(bound), path).diagnostics[0]
    assert result(x.unique(), path).success


def test_stray_text_fails_every_comparison_with_a_number(column, failing):
    path = column("5", "n/a", "", "-1.5", "50")
    assert failing(x.between(0, 10), path) == [1, 3, 4]
    assert failing(x.at_least("0"), path) == [1, 3]
    assert failing(x.at_most(100), path) == [1]
    assert failing(x.in_(5, 50), path) == [1, 3]
    assert failing(x.not_in(5), path) == [0]
    assert failing(x.greater_than(col("id")), path) == [1, 3]
    assert failing(col("id").less_than(x), path) == [1, 3]
    assert failing(insitu.any([x.less_than(0), x.greater_than(1)]), path) == [1]
    assert failing(x.not_null(), path) == [2]
    assert failing(x.between(0, 10, missing=["n/a"]), path) == [3, 4]


def test_stray_text_is_found_in_the_last_row_and_shown_as_written(column, result):
    found = result(x.between(0, 10), column(*["1"] * 25_000, "ten"), result_format="COMPLETE")
    assert (found.unexpected_count, found.sample.rows) == (1, (("ten",),))


def test_stray_text_among_dates_is_not_compared_as_text(column, failing):
    assert failing(x.at_least("2024-01-01"), column("2024-03-01", "soon", "2024-02-30", "2023-01-01")) == [1, 2, 3]


@pytest.mark.parametrize(
    "check",
    [
        x.sum(min=0),
        x.mean(min=0),
        x.max(max=99),
        x.median(min=0),
        x.increasing(order_by="id"),
        insitu.expect("x + 1 > 0"),
        insitu.expect("x IN (5, 7)"),
        insitu.expect(lambda t: t.x > 0),
        insitu.expect(lambda t: t.x.abs() * 2 > t.id),
    ],
)
def test_a_check_that_cannot_count_stray_text_names_its_line(column, result, check):
    path = column("5", "", "lots", "7")
    words = "x has a value that is not a number on line 4 of data.csv"
    assert result(check, path).diagnostics == (words,)
    assert result(check, path, result_format="BASIC").diagnostics == (f"{words}: 'lots'",)


def test_a_column_in_an_unknown_spelling_errors_rather_than_fails(column, result):
    assert "not a number on line 2" in result(x.at_least(0), column("$5", "$6")).diagnostics[0]
    assert "not a date on line 2" in result(x.at_least(date(2024, 1, 1)), column("2024-W05")).diagnostics[0]


def test_a_time_with_no_zone_among_zoned_ones_is_in_utc(column, failing):
    path = column("2024-01-01T01:00:00+02:00", "2024-01-01 01:00:00.123456789")
    assert failing(x.at_least("2024-01-01"), path) == [0]


def test_a_marker_of_missing_values_is_not_stray(column, result):
    assert result(x.mean(min=0, missing=["NA"]), column("5", "NA", "10")).observed_value == 7.5


def test_checks_of_text_see_numbers_and_dates_as_they_were_written(column, failing):
    assert failing(x.matches(r"^\d{5}$"), column("90210", "501")) == [1]
    assert failing(x.matches(r"\.\d\d$"), column("1.50", "1.5", "2")) == [1, 2]
    assert failing(x.length(10, 10), column("13/02/2024", "1/2/2024")) == [1]
    assert failing(x.format("date"), column("13/02/2024")) == [0]
    assert failing(x.in_("007", "A", "8"), column("7", "8")) == [0]
    assert failing(insitu.expect("x LIKE '9%'"), column("90210", "501")) == [1]


def test_codes_keep_their_zeros_and_still_have_a_range(column, failing):
    path = column("007", "7", "012")
    assert failing(x.unique(), path) == []
    assert failing(x.in_("007"), path) == [1, 2]
    assert failing(x.between(1, 10), path) == [2]


@pytest.mark.parametrize(("one", "other"), [("1.1", "1.10"), ("1E5", "100000"), ("2", "2.0")])
def test_numbers_that_differ_as_written_are_different_keys(column, write, failing, result, one, other):
    path, parent = column(one, other, f" {other}", "0.5"), write(f"x,id\n{one},0\n0.5,3\n", "parent.csv")
    assert failing(x.unique(), path) == [1, 2]
    assert failing(insitu.any([x.unique(), x.less_than(0)]), path) == [1, 2]
    assert result(x.distinct_count(min=1), path).observed_value == 3
    are_codes = "E" in one  # or else each file may spell a number in its own way
    assert failing(x.references(str(parent), key="x"), path) == [1, 2] * are_codes
    assert result(insitu.reconcile(str(parent), key="x"), column(other, "0.5")).metrics["extra_row_count"] == are_codes


def test_versions_are_segments_as_written_and_numbers_to_a_set_or_a_sum(column, failing, result):
    path = column("1.1", "1.10", "1.10")
    parts = result(col("id").at_most(1, segment_by="x"), path).segments
    assert [(own.segment, own.unexpected_count) for own in parts] == [({"x": "1.1"}, 0), ({"x": "1.10"}, 1)]
    assert [own.observed_value for own in result(x.sum(min=0, segment_by="x"), path).segments] == [
        Decimal("1.1"),
        Decimal("2.2"),
    ]
    assert failing(x.in_(1.1), path) == []
    assert failing(insitu.expect("x <> :bad"), path, parameters={"bad": "1.100"}) == [0, 1, 2]


def test_spaces_that_only_a_column_of_text_has_are_data(write, failing):
    assert failing(x.not_matches(" $"), write("id,x\n0,a \n1,b \n2,c \n")) == [0, 1, 2]


def test_a_key_is_still_a_number_where_the_other_side_is_only_that(column, write, failing, result):
    whole, typed = write("x\n7\n100000\n", "whole.csv"), write('{"x": 1.1}\n{"x": 7}\n{"x": 7.0}\n', "a.jsonl")
    assert failing(x.references(str(whole), key="x"), column("7.0", "8.0")) == [1]
    assert failing(x.references(str(whole), key="x"), column("7", "1E5")) == [1]
    assert failing(x.references(str(typed), key="x"), column("1.10", "1.2")) == [1]
    assert result(x.unique(), typed).unexpected_count == 2


@pytest.mark.parametrize("cells", [(), ("", "")])
def test_a_column_with_no_values_takes_any_check(column, failing, cells):
    for check in (x.between(0, 1), x.at_least("2024-01-01"), x.in_(True), x.matches("a"), x.at_most(col("id"))):
        assert failing(check, column(*cells), result_format="COMPLETE") == []
    for condition in ("x > 0", lambda t: t.x > 0):
        assert len(failing(insitu.expect(condition), column(*cells))) == len(cells)


def test_times_of_day_are_not_compared_as_text(column, failing):
    assert failing(x.at_most("11:00"), column("9:00:00", "12:30", "late")) == [1, 2]


@pytest.mark.parametrize("days", ["31-Jan-24\n01-Feb-24", "1/31/24\n2/1/24", "31.01.24\n01.02.24"])
def test_a_year_of_two_digits_is_not_guessed_or_compared_as_text(write, result, days):
    found = result(col("d").between("2024-01-01", "2024-12-31"), write(f"d\n{days}\n"))
    assert found.status == "errored" and "century" in found.diagnostics[0]


def test_dates_in_an_unknown_spelling_are_not_compared_as_text(tmp_path):
    (tmp_path / "weeks.csv").write_text("d\n2024W05\n2024W06\n")
    suite = {"columns": {"d": [{"at_least": "2024-03-01"}]}}
    assert insitu.validate(suite, tmp_path / "weeks.csv").results[0].status == "errored"


def test_each_number_includes_a_column_with_a_stray_value(write):
    path = write("id,amount,zip,name\n1,5,007,a\n2,n/a,008,b\n3,-20,009,c\n")
    run = insitu.validate(insitu.Suite("s", [insitu.each(type="number").at_least(0)]), path)
    assert {result.name: result.unexpected_count for result in run} == {"id.at_least": 0, "amount.at_least": 2}


def test_a_space_may_come_before_a_zone(column, failing):
    path = column("2025-03-09 08:00:00.123 -0800", "2025-03-09 08:00:00 +01:00")
    assert failing(x.at_least("2025-03-09T12:00Z"), path) == [1]


def test_freshness_refuses_a_timezone_for_times_of_which_some_have_one(column, result):
    path = column("2025-03-09 09:00:00", "2025-03-08T10:00:00Z")
    assert result(x.freshness("1h", timezone="Asia/Tokyo"), path, now="2025-03-09T09:30Z").status == "errored"


@pytest.mark.parametrize(
    "check",
    [
        col("address.city").not_null(),
        insitu.expect("address.city = 'X'"),
        insitu.expect("address.geo.lat > 0"),
        insitu.expect("address ->> 'city' = 'X'"),
        insitu.expect("len(tags) > 0"),
        insitu.no_rows("SELECT id FROM {batch} WHERE address.city IS NULL AND len(tags) = 0"),
        insitu.expect("a.address.city IS NOT NULL AND address.floor IS NULL"),
        insitu.expect("(SELECT len(tags)) > 0"),
        col("address.geo.lat").between(1, 2, nulls="fail"),
        insitu.expect("tags[1] = 'a' AND 'a' = ANY (tags)"),
        insitu.expect("json_array_length(tags) > 0"),
    ],
)
def test_nested_json_is_read_as_structs_and_lists(write, failing, check):
    lines = [
        '{"id": 1, "address": {"city": "X", "geo": {"lat": 1.5}}, "tags": ["a"]}',
        '{"id": 2, "address": {"city": null, "floor": null}, "tags": []}',
    ]
    assert failing(check, write("\n".join(lines), "a.jsonl")) == [2]


def test_a_failing_rows_query_parses_only_the_columns_that_it_uses(write, result, failing):
    path = write("id,n,day\n1,7,31.01.2024\n2,7,01.02.2024\n3,8,01.02.2024\n")
    for check, ids, parses in [(col("n").unique(), [1, 2], False), (col("day").at_least("2024-02-01"), [1], True)]:
        assert ("STRPTIME" in result(check, path).unexpected_index_query) is parses
        assert failing(check, path) == ids


def test_t_and_f_are_booleans_only_beside_a_boolean(write, failing):
    path = write("id,paid,sex\n1,t,f\n2,f,f\n3,t,m\n")
    assert failing(col("paid").in_(True), path) == [2]
    assert failing(col("paid").in_("f"), path) == [1, 3]
    assert failing(col("sex").increasing(), path) == []
