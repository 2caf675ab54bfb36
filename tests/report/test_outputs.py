"""The terminal table, JUnit, Markdown and the DataFrame."""

import io
import re
from dataclasses import replace
from datetime import date
from xml.etree import ElementTree

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import insitu
from insitu import col
from insitu.report.terminal import print_runs

CONTROLS = "\x1b[2J\x07\x9b\u202e[red]:fire:"


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)


def printed(run, encoding="utf-8", **options):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    print_runs([run], file=file, **options)
    file.seek(0)
    return file.read()


def test_the_terminal_table(orders):
    assert printed(replace(orders(), seconds=0.012)).splitlines() == [
        "orders  duckdb · 100 rows · 12 ms",
        "",
        "  ✓ passed      fine     100 rows passed",
        "  ~ failed      slight   1 of 100 rows failed (1%)",
        "                expected: amount is at least 1",
        "  ! warning     some     2 of 100 rows failed (2%)",
        "                expected: amount is at least 2",
        "  ✗ error       many     5 of 100 rows failed (5%)",
        "                expected: amount is at least 5",
        "                Ask finance",
        "  ✗ critical    worst    10 of 100 rows failed (10%)",
        "                expected: status is in ['paid']",
        "                region = north: 10 of 34 rows failed (29.4%)",
        "  ? errored     typo     could not be evaluated",
        "                expected: amuont is not null",
        f"                {orders()['typo'].diagnostics[0]}",
        "  - skipped     later    skipped on request",
        "  ✓ passed      average  observed 49.5",
        "",
        "✗ FAILED  4 of 7 checks failed (1 critical, 1 error, 1 warning, 1 below warning);",
        "          1 check could not be evaluated;",
        "          1 skipped",
    ]


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        (col("id").unique(), "✓ PASSED  1 of 1 check passed"),
        (col("id").at_least(1), "~ WITHIN THRESHOLDS  1 of 1 check failed (no threshold reached)"),
        (col("id").at_least(2), "! WARNING  1 of 1 check failed (1 warning)"),
        (col("nope").null(), "? INCOMPLETE  1 check could not be evaluated"),
        (col("id").null(skip=True), "? INCOMPLETE  1 skipped; the run could not finish"),
    ],
)
def test_the_verdict(orders, check, verdict):
    assert printed(orders(check)).splitlines()[-1] == verdict


def test_a_rule_is_told_with_its_filter_and_its_worst_segment_first(orders):
    text = printed(orders(col("id").at_least(50, where="id <> 99", segment_by="status")))
    assert "id is at least 50, where id <> 99" in text
    assert re.findall(r"status = (\w+)", text) == ["lost", "paid"]


def test_print_gives_the_terminal_table_and_a_check_names_its_owner(orders):
    run = orders(col("id").null(owner="fleet"))
    assert str(run) == printed(run).rstrip()
    assert "owner: fleet" in str(run)


def test_a_failed_change_gives_the_value_that_it_judged():
    days = [date(2030, 1, day) for day in range(1, 21) for _ in range(100 if day < 20 else 7)]
    suite = {"partition_by": "day", "checks": [{"row_count": {}, "change": "auto"}]}
    run = insitu.validate(suite, pd.DataFrame({"day": days}), now="2030-01-21")
    for text in (str(run), run.to_markdown(), run.to_html()):
        assert "observed 7 in the latest partition" in text
    late = insitu.validate(suite, pd.DataFrame({"day": days[:-7]}), now="2030-01-25")
    assert "row_count  a partition is late" in str(late)


def test_a_share_never_rounds_to_none_or_all(db):
    db.sql("CREATE TABLE t AS SELECT n AS id FROM generate_series(1, 10000) AS r (n)")
    assert re.findall(r"\((.*%)\)", printed(db.validate(col("id").at_least(2), col("id").at_most(1)))) == [
        "<0.1%",
        ">99.9%",
    ]


def test_a_printed_query_can_be_pasted(db, cli, tmp_path):
    db.column("text", ["a", "[b]  c"])
    (suite := tmp_path / "s.yml").write_text(f"table: t\nkey: id\ncolumns: {{x: [not_in: {['[b]  c', 'long ' * 40]}]}}")
    [query] = [
        line for line in cli("check", suite, "--url", db.target, "--queries").stdout.splitlines() if "SELECT" in line
    ]
    assert db.paste(query) == [(1, "[b]  c")]


def test_text_from_users_is_neither_markup_nor_control_codes(hostile):
    text = printed(hostile(CONTROLS), queries=True)
    assert text.replace("\n", "").isprintable()
    assert r"\x1b[2J\x07\x9b\u202e[red]:fire:" in text


def test_colour_is_for_terminals_and_any_encoding_will_do(orders, hostile, monkeypatch):
    assert "x FAILED" in printed(hostile("größe 名"), "ascii")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b[32m  ✓ passed" in printed(orders())


def test_a_long_suite_lists_only_what_needs_attention(orders):
    text = printed(orders(*(col("id").at_least(-n) for n in range(60)), col("id").null(name="the one")))
    assert ("the one" in text, "Not listed: 60 passed" in text, "at_least" in text) == (True, True, False)


def test_junit(orders):
    run = replace(orders(), problems=("an action failed",))
    root = ElementTree.fromstring(run.to_junit())
    for element in (root, root[0]):
        assert [element.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["9", "4", "2", "1"]
    cases = {case.get("name"): list(case) for case in root.iter("testcase")}
    assert [[each.tag for each in cases[name]] for name in ("fine", "typo", "later")] == [[], ["error"], ["skipped"]]
    assert cases["many"][0].attrib == {
        "type": "error",
        "message": "amount is at least 5: 5 of 100 rows failed (5%). Ask finance",
    }
    assert run["many"].unexpected_index_query in cases["many"][0].text


def test_junit_is_well_formed_whatever_the_names(hostile):
    root = ElementTree.fromstring(hostile(f"]]><a b='&\">\ufffe{CONTROLS}").to_junit())
    assert root[0].get("name").startswith("]]><a b='&\">\\ufffe\\x1b")


def test_markdown_gives_the_verdict_and_the_worst_first(orders):
    lines = orders().to_markdown().splitlines()
    assert lines[0].startswith("## 🛑 Failed: 4 of 7 checks failed")
    assert [line.split(" | ")[1].strip("`") for line in lines[6:]] == ["typo", "worst", "many", "some", "slight"]
    assert lines[8] == "| ❌ error | `many` | `amount is at least 5` | 5 of 100 rows failed (5%)<br>Ask finance |"


@pytest.mark.parametrize(
    "text", ["@team #1 www.example.com", "a | b \\| c", "`` <img src=x> `", "![a](b)\n# c", "**a**"]
)
def test_markdown_keeps_text_from_users_in_code_spans(hostile, text):
    tokens = MarkdownIt().enable("table").parse(hostile(text).to_markdown())
    inline = [child for token in tokens for child in token.children or ()]
    assert sum(token.type == "td_open" for token in tokens) == 3 * 4
    assert text.replace("\n", "\\n") in [child.content for child in inline if child.type == "code_inline"]
    assert not any(text[:3] in child.content for child in inline if child.type != "code_inline")
    assert {child.content for child in inline if child.type == "html_inline"} == {"<br>"}


def test_markdown_has_queries_if_asked_and_no_text_ends_their_fence(hostile):
    run = hostile("```\n# a")
    blocks = [token.content for token in MarkdownIt().parse(run.to_markdown(queries=True)) if token.type == "fence"]
    assert blocks == [run.results[0].unexpected_index_query + "\n"]
    assert "SELECT" not in run.to_markdown()


def test_markdown_fits_a_comment(orders):
    run = orders(*(col("id").at_least(n, name=f"{n}{'_' * 500}") for n in range(1, 70)))
    assert "And 19 more checks" in run.to_markdown()
    text = insitu.Checkpoint((run,) * 10).to_markdown()
    assert len(text) < 65_536
    assert "left out" in text


def test_the_frame_has_a_row_for_each_check(orders):
    frame = orders().to_frame().set_index("name")
    assert frame["status"].tolist() == ["passed", *["failed"] * 4, "errored", "skipped", "passed"]
    many = frame.loc["many", ["unexpected_count", "unexpected_percent", "warning", "error", "critical"]]
    assert many.tolist() == [5, 5.0, True, True, False]
    assert frame.loc["typo", ["unexpected_count", "critical"]].isna().all()
    assert frame.loc["average", "observed_value"] == 49.5
    assert insitu.Checkpoint(()).to_frame().dtypes.equals(orders().to_frame().dtypes)
