"""Regexes that Postgres tests with LIKE and BTRIM, against Python's own."""

import re
from itertools import product
from random import Random

import pytest

from insitu import col

pytestmark = pytest.mark.only_on("postgres", reason="the other engines run these regexes as fast as LIKE")

ATOMS = [
    "a",
    "_",
    "%",
    "!",
    "-",
    "'",
    r"\.",
    r"\\",
    r"\d",
    "[a1]",
    "[_%é]",
    "[a-c!-]",
    "[^a]",
    ".",
    "é",
    r"\w",
    "[ -~]",
]
ATOMS += ["(a[a1]){1}", "([a1]){2}", "(1+){2}", "(a|1){2}", "[(a){2}]"]
REPEATS = ["", "", "", "{2}", "{1,2}", "{2,}", "+", "*", "?"]
TEXTS = [None, *("".join(text) for length in range(4) for text in product("a1_%!-'.\\é\n", repeat=length))]


def test_random_patterns(db, both_ways):
    random = Random(0)

    def pattern():
        runs = [random.choice(ATOMS) + random.choice(REPEATS) for _ in range(random.randint(1, 3))]
        return random.choice(["^", "^", "^", ""]) + "".join(runs) + random.choice(["$", "$", ""])

    # Leave out those with two quantifiers in a row, and those that any text matches.
    patterns = [written for written in dict.fromkeys(pattern() for _ in range(400)) if not re.search("}[{+*]", written)]
    patterns = [written for written in patterns if not re.search(written, "") or written[0] + written[-1] == "^$"]
    db.column("text", TEXTS)
    run = both_ways(*map(col("x").matches, patterns), result_format=None)
    for written, result in zip(patterns, run, strict=True):
        regex = re.compile(written.replace("$", r"\Z"), re.ASCII)
        assert result.unexpected_count == sum(not regex.search(text) for text in TEXTS[1:]), written
    assert sum(statement.sql.count(" LIKE ") for statement in run.statements) >= 40


@pytest.mark.parametrize("pattern", ["^https://", "@example", r"^[A-Z]{3}-\d{4}$", r"^\+\d{7,15}$", "^[a-z ]+$"])
def test_usual_patterns_need_no_regex_engine(db, both_ways, pattern):
    db.column("text", ["https://a", "a@example.org", "ABC-1234", "+1234567", "a b", "+1234567890123456", None])
    run = both_ways(col("x").matches(pattern), result_format=None)
    assert run.results[0].unexpected_count == 5
    assert not any("~" in statement.sql for statement in run.statements)
    assert "~" in run.results[0].unexpected_index_query


def test_a_uuid_in_text_needs_no_regex_engine(db, both_ways):
    db.column("text", ["123e4567-e89b-12d3-A456-426614174000", "123e4567-e89b-12d3-a456-42661417400g", "-" * 36])
    run = both_ways(col("x").format("uuid"), result_format=None)
    assert run.results[0].unexpected_count == 2
    assert "fixed shapes" in run.statements[-1].reason
