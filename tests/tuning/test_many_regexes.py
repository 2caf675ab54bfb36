import pytest

from insitu import col, expect

pytestmark = pytest.mark.only_on("postgres", reason="only Postgres has a small cache of compiled regexes")


@pytest.mark.parametrize(("patterns", "scans"), [(32, 1), (33, 2)])
def test_no_scan_has_more_regexes_than_the_server_keeps_compiled(db, patterns, scans):
    db.column("text", ["a'0", "a'1", "b"])
    run = db.validate(*(col("x").matches(rf"^(a'{n}|\.)$") for n in range(patterns)))
    assert [result.unexpected_count for result in run] == [2, 2] + [3] * (patterns - 2)
    assert len(run.statements) == scans


@pytest.mark.parametrize(
    "test",
    [
        "x NOT SIMILAR TO '(a|b){}'",
        "substring(x FROM '(a|b){}$') IS NULL",
        "regexp_replace(coalesce(x, ''), '(a|b){}$', '') = x",
    ],
)
def test_regexes_in_your_own_sql_are_counted_too(db, test):
    db.column("text", ["a0", "c"])
    run = db.validate(*(expect(f"e{n}", test.format(n)) for n in range(33)))
    assert ([result.unexpected_count for result in run], len(run.statements)) == ([1] + [0] * 32, 2)
