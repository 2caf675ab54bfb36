"""The HTML report, in Chromium."""

import os
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import insitu
from insitu import col

OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("left out: Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*OFFLINE.split(), "--disable-sync"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page. The test fails if that loads anything else, raises a dialog or logs an error."""
    contexts, surprises = [], []

    def opened(html, **options):
        (path := tmp_path / "report.html").write_text(html, encoding="utf-8")
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url == path.as_uri() or surprises.append(request.url))
        page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: surprises.append(message.text))
        page.on("pageerror", lambda error: surprises.append(error.message))
        page.goto(path.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert surprises == []


def listed(page):
    return page.locator(".check:not([hidden]) summary b").all_text_contents()


def check(page, name):
    return page.locator(f".check:has(summary b:text-is('{name}'))")


def test_the_verdict_comes_first_and_then_the_worst_checks(show, orders):
    page = show(orders().to_html())
    expect(page.locator(".verdict strong")).to_have_text("Failed")
    expect(page.locator(".verdict")).to_contain_text(
        "4 of 7 checks failed (1 critical, 1 error, 1 warning, 1 below warning)"
    )
    assert listed(page) == ["typo", "worst", "many", "some", "slight", "fine", "average", "later"]
    expect(check(page, "typo").get_by_text("did you mean 'amount'")).to_be_visible()


def test_a_check_shows_its_rule_its_share_and_each_level_without_colour(show, orders):
    summary = show(orders(col("amount").at_least(25, thresholds={"warning": 1, "critical": 0.5})).to_html()).locator(
        "summary"
    )
    for text in ("Warning", "amount is at least 25", "25 of 100 rows failed (25%)"):
        expect(summary).to_contain_text(text)
    for state in ("warning: reached", "error: not set", "critical: not reached"):
        expect(summary.get_by_role("img", name=state, exact=True)).to_be_visible()
    whole, failed = (summary.locator(part).bounding_box()["width"] for part in (".bar", ".bar i"))
    assert failed / whole == pytest.approx(0.25, abs=0.01)


def test_filters_and_search(show, orders):
    page = show(orders().to_html())
    for label, names in [
        ("Failed 4", ["worst", "many", "some", "slight"]),
        ("Error 1", ["many"]),
        ("Not evaluated 1", ["typo"]),
        ("Passed 2", ["fine", "average"]),
    ]:
        page.get_by_role("button", name=label).click()
        assert listed(page) == names
    expect(check(page, "worst")).to_be_hidden()
    page.get_by_role("searchbox").fill("FINANCE")
    expect(page.get_by_text("No check matches")).to_be_visible()
    page.get_by_role("button", name="All 1").click()
    assert listed(page) == ["many"]


def test_a_check_opens_onto_its_segments_and_failing_rows(show, orders):
    worst = check(show(orders(result_format="COMPLETE").to_html()), "worst")
    expect(worst.locator("pre").last).to_be_hidden()
    worst.locator("summary").first.press("Enter")
    expect(worst.locator("pre").last).to_be_visible()
    expect(worst.locator(".segments .rule")).to_have_text(["region = north", "region = south", "region = NULL"])
    expect(worst.locator(".segment").first).to_contain_text("10 of 34 rows failed")
    expect(worst.locator(".commonest")).to_have_text("lost 10 rows")
    assert worst.locator("td").all_text_contents() == [
        cell for n in range(0, 30, 3) for cell in (str(n), "lost", "north")
    ]


def test_values_appear_only_when_asked_for(orders):
    assert "lost" not in orders().to_html()
    keys_only = orders(result_format={"result_format": "COMPLETE", "exclude_unexpected_values": True}).to_html()
    assert "<td>27</td>" in keys_only
    assert "lost" not in keys_only


@pytest.mark.parametrize("awkward", ["<b>  'a'\n\t&amp;", "a\r\nb\u202e\x1b"])
def test_the_copied_query_returns_the_failing_rows(show, db, awkward):
    db.column("text", [awkward, "other", None])
    page = show(db.validate(col("x").not_in([awkward])).to_html())
    page.locator("summary").click()
    page.get_by_role("button", name="Copy").click()
    expect(page.locator(".copy")).to_have_text("Copied")
    assert db.paste(page.evaluate("navigator.clipboard.readText()")) == [(0, awkward)]


@pytest.mark.parametrize(
    "text", ["</script></title></pre><script>alert(1)</script>", "\"'><img src=x onerror=alert(1)>", "{{ 7 * 7 }}<!--"]
)
def test_hostile_text_stays_text(show, hostile, text):
    run = replace(hostile(text), id=text, table=text, where=text, problems=(text,))
    page = show(
        insitu.Checkpoint((run, replace(run, suite="other"))).to_html(), bypass_csp=True
    )  # escaping must hold on its own
    assert (page.locator("script").count(), page.locator("img, [onerror]").count()) == (1, 0)
    for place in (".contents a", ".note", "summary b", "summary em", "th", "td", ".commonest code"):
        assert text in page.locator(place).all_text_contents(), place


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_follows_the_colour_scheme(show, orders, hostile, scheme):
    both = insitu.Checkpoint((orders(result_format="COMPLETE"), hostile("long" * 60)))
    page = show(both.to_html(), viewport={"width": 360, "height": 700}, color_scheme=scheme)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.querySelectorAll('.check')].every(c => c.scrollWidth <= c.clientWidth)")
    red = page.evaluate(r"+getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]")
    assert (red < 128) == (scheme == "dark")


def test_it_reads_without_scripts(show, orders):
    page = show(orders().to_html(), java_script_enabled=False)
    check(page, "many").locator("summary").click()
    expect(check(page, "many").locator("pre")).to_be_visible()


def test_a_checkpoint_is_as_bad_as_its_worst_run(show, orders):
    with pytest.raises(insitu.DatabaseError) as gone:
        orders(name="refunds", table="refunds")
    page = show(insitu.Checkpoint((orders(col("id").unique()), gone.value.run)).to_html())
    expect(page.locator(".verdict strong")).to_have_text("Incomplete")
    expect(page.locator(".contents .outcome")).to_have_text(["Incomplete", "Passed"])
    expect(page.locator(".note")).to_have_text(str(gone.value))
    page.get_by_role("button", name="Passed 1").click()
    expect(page.get_by_role("heading", name="refunds")).to_be_hidden()


def test_two_thousand_checks_with_long_samples_make_a_bounded_page(show, orders):
    run = orders(col("id").null(), result_format="COMPLETE")
    page = show(replace(run, results=tuple(replace(run.results[0], name=f"c{n}") for n in range(2000))).to_html())
    page.get_by_role("searchbox").fill("c1999")
    assert listed(page) == ["c1999"]
    page.locator(".check:not([hidden]) summary").click()
    expect(page.locator(".check[open]").get_by_text("the first 10 of 100")).to_be_visible()


def test_a_run_shows_itself_in_a_notebook_without_touching_the_page(show, orders):
    page = show(f"<h1>Notebook</h1>{orders()._repr_html_()}")
    report = page.frame_locator("iframe")
    report.get_by_role("button", name="Critical 1").click()
    assert listed(report) == ["worst"]
    assert page.locator("style, .check").count() == 0


@pytest.fixture
def folder(orders):
    """Twenty tables, of which three fail and one is missing."""
    with pytest.raises(insitu.DatabaseError) as gone:
        orders(col("id").unique(), name="t9", table="gone")
    good, bad = (
        orders(col("id").unique()),
        orders(col("amount").at_least(50, name="enough", tags="money", owner="finance")),
    )
    runs = [replace(bad if n in (4, 11, 17) else good, suite=f"t{n}") for n in range(20)]
    return insitu.Checkpoint((*runs[:9], gone.value.run, *runs[10:]))


def test_a_folder_starts_with_the_tables_that_need_attention_and_why(show, folder):
    page = show(folder.to_html())
    expect(page.locator(".verdict")).to_contain_text("20 tables: 3 failed, 1 incomplete, 16 passed")
    troubled = page.locator(".contents").first
    expect(troubled.get_by_role("link")).to_have_text(["t4", "t11", "t17", "t9"])
    expect(troubled).to_contain_text("enough: 50 of 100 rows failed")
    expect(troubled).to_contain_text("there is no table or view 'gone'")
    page.get_by_role("button", name="Needs attention 4").click()
    assert page.locator(".run:visible").count() == 4


def test_the_address_keeps_the_open_check_and_the_filter(show, folder):
    page = show(folder.to_html())
    page.get_by_role("searchbox").fill("t1 finance")
    page.get_by_role("button", name="Critical 2").click()
    page.locator("[id='t17/enough'] > summary").click()
    page.reload()
    assert listed(page) == ["enough", "enough"]
    expect(page.locator("[id='t17/enough'] pre")).to_be_visible()
    expect(page.locator("[id='t11/enough'] pre")).to_be_hidden()


def test_focus_follows_a_jump_to_a_table(show, folder):
    page = show(folder.to_html())
    page.locator(".contents").get_by_role("link", name="t17").press("Enter")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.closest('.run').id") == "t17"


def test_search_finds_columns_tags_owners_and_segments_in_several_words(show, orders):
    checks = (
        col("amount").at_least(5, name="a", description="big", tags="money"),
        col("id").null(name="b", segment_by="region"),
    )
    page = show(orders(*checks, col("id").unique(name="c", owner="growth")).to_html())
    for words, names in {
        "amount": ["a"],
        "ORDERS money": ["a"],
        "south": ["b"],
        "owner:growth": ["c"],
        "money south": [],
        "owner:orders": [],
        "tag:money": ["a"],
        "orders.c": ["c"],
        "region=south": ["b"],
    }.items():
        page.get_by_role("searchbox").fill(words)
        assert listed(page) == names
        expect(page.get_by_role("button", name=f"All {len(names)}")).to_be_visible()


def test_each_segment_has_its_query_and_whole_name_and_rows_show_theirs(show, db):
    names = ["x" * 90 + end for end in "AB"]
    db.table("t", "id integer, x integer, part text", [(0, -1, names[0]), (1, -1, names[1])])
    page = show(db.validate(col("x").at_least(0, segment_by="part"), result_format="SUMMARY").to_html())
    page.locator(".check > summary").click()
    segment = page.locator(".segment", has_text=names[1])
    segment.locator("summary").click()
    assert db.paste(segment.locator("pre").text_content()) == [(1, -1)]
    assert page.locator("tr").last.locator("td").all_text_contents() == ["1", "-1", names[1]]


def test_paper_has_everything_on_white(show, orders):
    page = show(orders(col("id").null(), col("id").unique(), result_format="COMPLETE").to_html(), color_scheme="dark")
    page.get_by_role("button", name="Passed 1").click()
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    expect(check(page, "id.null").locator("pre")).to_be_visible()
    assert page.evaluate("[...document.querySelectorAll('.rows, pre')].every(e => e.scrollHeight <= e.clientHeight)")


def test_what_is_hard_to_see_is_marked_and_the_slice_is_on_top(show, db):
    db.column("text", ["paid ", "pa\u200bid", "שלום 1", "paid"])
    run = db.validate(col("x").in_(["paid"]), result_format="SUMMARY", where="id < :last", parameters={"last": 3})
    page = show(run.to_html())
    assert page.locator("td:last-child").all_text_contents() == ["paid␣", "pa\\u200bid", "שלום 1"]
    assert page.locator("td mark").all_text_contents() == ["␣", "\\u200b"]
    assert page.locator("td").last.evaluate("cell => getComputedStyle(cell).unicodeBidi") == "plaintext"
    expect(page.locator("header")).to_contain_text("Only rows where id < 3")


def test_a_check_has_its_rows_or_says_how_to_get_them(orders):
    query = insitu.no_rows("SELECT id, status FROM {batch} WHERE id = 3")
    assert "insitu rows SUITE many" in orders().to_html()
    assert all("--result-format COMPLETE" in orders(query, result_format=each).to_html() for each in (None, "SUMMARY"))
    changed = orders(insitu.reconcile("SELECT * FROM orders WHERE id > 0", key="id")).to_html()
    assert "insitu rows" in changed and "--result-format" not in changed
    assert "<td>3</td><td>lost</td>" in orders(query, result_format="COMPLETE").to_html()


def test_numbers_are_for_people(show, orders):
    checks = [
        insitu.row_count(min=101, severity="error"),
        col("region").null_rate(0.01, severity="error"),
        col("CAST(amount AS DOUBLE) / 9.9e8 + 100").max(max=100, name="slightly", severity="warning"),
        col("CAST('2030-01-01' AS DATE)").freshness("1d", name="fresh", severity="warning"),
    ]
    page = show(orders(*checks, now="2032-01-01").to_html())
    assert listed(page)[:2] == ["region.null_rate", "row_count"]
    expect(check(page, "slightly")).to_contain_text("observed 100.0000001")
    expect(check(page, "fresh").locator("dl")).to_contain_text("Age730.0 days")


def test_a_trend_has_gaps_on_a_time_axis_and_can_be_read_without_a_mouse(show, tmp_path):
    suite = insitu.Suite("s", [col("x").at_least(0, thresholds={"warning": 1, "critical": 5})])
    for day, rows in [(1, [-1]), (2, [-1]), (3, None), (4, [-1, -2]), (5, [-1]), (9, [-1]), (10, [-1] * 5)]:
        frame = pd.DataFrame({"y": [1]} if rows is None else {"x": rows})
        run = insitu.validate(suite, frame, history=tmp_path / "h.db", now=f"2030-01-{day:02}")
    page = show(insitu.Checkpoint((run, replace(run, suite="other", past=None))).to_html())
    page.locator("header .since li", has_text="warning → critical").get_by_role("link").click()
    trend = page.locator(".trend")
    assert (trend.locator("polyline").count(), trend.locator("rect").count()) == (3, 1)
    assert [round(float(dot.get_attribute("cx")) / 480 * 9) for dot in trend.locator("circle").all()] == [
        0,
        1,
        3,
        4,
        8,
        9,
    ]
    for _ in range(3):
        trend.press("ArrowLeft")
    expect(page.locator("output")).to_have_text("2030-01-04 00:00: 2, warning")
    trend.click(position={"x": 2, "y": 20})
    expect(page.locator("output")).to_contain_text("2030-01-01")


def test_a_trend_gives_the_expected_range_and_draws_no_line_for_a_value_that_is_not_kept(show, tmp_path):
    suite = insitu.Suite("s", [insitu.row_count(change="21.23456789%"), col("x").max(max=100)])
    for day, rows in enumerate([10, 10, 10, 10, 3], 1):
        run = insitu.validate(
            suite, pd.DataFrame({"x": [day] * rows}), history=tmp_path / "h.db", now=f"2030-01-0{day}"
        )
    page = show(run.to_html())
    expect(check(page, "row_count").locator("output")).to_contain_text("3, expected 7.87654 to 12.1235, error")
    expect(check(page, "row_count").locator("dl")).to_contain_text("Expected at least7.87654Expected")
    assert (check(page, "x.max").locator("polyline").count(), check(page, "x.max").locator("rect").count()) == (0, 5)


def test_every_change_since_the_last_run_can_be_reached_and_the_worst_is_first(show, tmp_path):
    checks = [col("x").sum(name=f"drift{n}") for n in range(24)]
    suite = insitu.Suite("s", [*checks, col("x").at_least(0, thresholds={"warning": 1, "critical": 2})])
    for rows in ([-1], [-1, -50]):
        run = insitu.validate(suite, pd.DataFrame({"x": rows}), history=tmp_path / "h.db")
    changes = show(run.to_html()).locator(".since")
    expect(changes.locator("li").first).to_contain_text("x.at_least")
    changes.get_by_text("and 15 more").click()
    expect(changes.get_by_role("link")).to_have_count(25)


def test_a_folder_lists_the_worst_change_first_and_folds_a_long_list(show, tmp_path):
    suite = insitu.Suite("s", [col("x").at_least(0, thresholds={"warning": 1, "critical": 2})])
    frames = [pd.DataFrame({"x": rows}) for rows in ([1], [-1], [-1, -2])]
    _, warning, critical = (insitu.validate(suite, frame, history=tmp_path / "h.db") for frame in frames)
    tables = [replace(critical if n == 19 else warning, suite=f"t{n}") for n in range(20)]
    worse = show(insitu.Checkpoint(tuple(tables)).to_html()).locator("header .since")
    expect(worse.get_by_role("link").first).to_have_text("t19: x.at_least")
    expect(worse.get_by_text("and 5 more")).to_be_visible()


def test_a_line_with_right_to_left_words_keeps_its_numbers_in_place(show):
    frame = pd.DataFrame({"city": ["חיפה"] * 3, "x": [-1, 1, 1]})
    page = show(insitu.validate(insitu.Suite("s", [col("x").at_least(0, segment_by="city")]), frame).to_html())
    line, city = page.locator(".worst"), page.locator(".worst bdi")
    before = line.evaluate(
        "e => { const r = new Range(); r.selectNode(e.firstChild); return r.getClientRects()[0].right }"
    )
    assert (city.text_content(), city.bounding_box()["x"]) == ("חיפה", pytest.approx(before, abs=1))


def test_a_cause_shows_an_invisible_character_and_a_rule_its_spaces(show):
    frame = pd.DataFrame({"state": ["paid\u200b", "paid", "paid"] * 200, "x": [-1, 1, 1] * 200})
    suite = insitu.Suite("s", [col("x").at_least(0), col("state").not_in(["a  b"])])
    page = show(insitu.validate(suite, frame, explain=True).to_html())
    assert page.locator(".explanation mark").all_text_contents() == ["\\u200b"]
    assert "'a  b'" in check(page, "state.not_in").locator(".rule").inner_text()


def test_a_tables_cause_begins_with_what_gave_it_its_verdict(show, orders):
    run = orders(col("gone").not_null(), col("gone").unique(), col("amount").at_least(50, severity="critical"))
    page = show(insitu.Checkpoint((run, replace(orders(col("id").unique()), suite="other"))).to_html())
    cause = page.locator(".contents li > span:last-child").first
    expect(cause).to_contain_text("failed (50%); gone.not_null, gone.unique: there is no column 'gone'")


def test_a_table_that_has_gone_is_not_said_to_have_no_history(orders, tmp_path):
    with pytest.raises(insitu.InsituError) as gone:
        orders(col("id").unique(), table="gone", history=tmp_path / "h.db")
    assert gone.value.run.past and "No earlier run" not in gone.value.run.to_html()


def test_a_failing_checks_change_comes_before_drift_and_a_missing_day_is_a_gap(show, tmp_path):
    suite = insitu.Suite("s", [*(col("x").sum(name=f"drift{n}") for n in range(12)), col("x").at_least(0)])
    for day in (1, 2, 4):
        run = insitu.validate(suite, pd.DataFrame({"x": [-1] * day}), history=tmp_path / "h.db", now=f"2030-01-0{day}")
    page = show(run.to_html())
    expect(page.locator(".since li").first).to_contain_text("x.at_least")
    (line,) = check(page, "x.at_least").locator(".trend polyline").all()
    assert len(line.get_attribute("points").split()) == 2


def test_a_near_miss_neither_looks_like_a_pass_nor_ranks_first(show):
    frame = pd.DataFrame({"one": [None, *range(999)], "most": [None] * 950 + [1] * 50, "x": 100.00000001})
    checks = [
        col("one").null_rate(0),
        col("most").null_rate(0.05),
        col("x").quantiles([0.5], [[0, 100]]),
        col("CAST('2030-01-01' AS DATE)").freshness("1d", name="fresh"),
    ]
    page = show(insitu.validate(insitu.Suite("s", checks), frame, now="2030-01-02T00:00:30").to_html())
    assert listed(page).index("most.null_rate") < listed(page).index("one.null_rate")
    expect(check(page, "x.quantiles").locator(".found")).to_have_text("observed 100.00000001")
    expect(check(page, "fresh").locator(".found")).to_have_text("the latest is just over 24.0 h old")


def test_a_search_brings_its_first_match_into_view(show, orders):
    page = show(orders(*(col("id").unique(name=f"check{n}") for n in range(200))).to_html())
    check(page, "check199").scroll_into_view_if_needed()
    page.get_by_role("searchbox").fill("check1")
    expect(check(page, "check1")).to_be_in_viewport()


def test_wide_rows_are_printed_with_a_name_before_each_value(show):
    frame = pd.DataFrame({f"column{n}": ["a value of some length"] for n in range(40)})
    suite = insitu.Suite("s", [insitu.no_rows("SELECT * FROM {batch}")])
    page = show(insitu.validate(suite, frame, result_format="COMPLETE").to_html())
    page.emulate_media(media="print")
    cell = page.locator("td").last
    assert cell.evaluate("e => getComputedStyle(e, '::before').content").startswith('"column39')
    assert cell.bounding_box()["height"] < 30
