import pytest

import insitu
from insitu import col

x = col("x")
ROWS = [(0, "eu", 1), (1, "eu", 1), (2, "us", 1), (3, "us", None), (4, "us", 7), (5, None, 9)]


@pytest.fixture
def regions(db):
    db.table("t", "id integer, region text, x integer", ROWS)
    return db


def by_region(result, read):
    return {next(iter(part.segment.values())): read(part) for part in result.segments}


def test_each_segment_has_its_own_verdict_and_query_from_one_scan(regions):
    checks = x.at_most(5, mostly=0.5, segment_by="region"), x.mean(max=5, segment_by="region")
    run = regions.validate(*checks)
    rows, means = run
    assert by_region(rows, lambda part: (part.success, regions.failing_ids(part))) == {
        "eu": (True, []),
        "us": (True, [4]),
        None: (False, [5]),
    }
    assert (rows.status, rows.element_count, regions.failing_ids(rows)) == ("failed", 6, [4, 5])
    assert by_region(means, lambda part: (part.success, part.observed_value)) == {
        "eu": (1, 1),
        "us": (1, 4),
        None: (0, 9),
    }
    assert (means.status, means.severity, len(run.statements)) == ("failed", "error", 1)


def test_a_key_is_unique_within_its_segment(regions):
    result = regions.result(x.unique(segment_by="region"))
    assert by_region(result, regions.failing_ids) == {"eu": [0, 1], "us": [], None: []}
    assert regions.failing_ids(result) == [0, 1]


def test_segments_are_those_of_the_rows_that_the_check_covers(regions):
    distinct = insitu.metric("count(DISTINCT x)", min=2, segment_by="region", where="id < 5")
    assert by_region(regions.result(distinct), lambda part: part.observed_value) == {"eu": 1, "us": 2}


def test_no_rows_is_not_a_pass_for_a_row_count(regions):
    assert regions.result(insitu.row_count(min=1, segment_by="region"), where="id < 0").status == "failed"


@pytest.mark.skip_on("snowflake", "spark", reason="its many runs take minutes on Spark and the emulator")
def test_too_many_segments_is_an_error_of_that_check(db):
    db.column("integer", range(1001))
    run = db.validate(x.not_null(segment_by="id"), x.unique())
    assert [result.status for result in run] == ["errored", "passed"]
    assert "1,000 segments" in run.results[0].diagnostics[0]
