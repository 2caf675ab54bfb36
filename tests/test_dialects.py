"""Holds each engine to its contract in dialects/<engine>/.

golden.sql has the SQL of every check in dialects/every_check.yml. After a change that you meant, rewrite it with
`INSITU_REWRITE=1 scripts/test tests/test_dialects.py` and review the diff.
probes.sql, in the engine's package, has a query for each fact that our SQL relies on. Each returns true.
"""

import os
import re
from pathlib import Path

import insitu
from insitu.checks.definition import CATALOGUE
from insitu.dialects import driver_for
from insitu.dialects.postgres.dialect import Postgres
from insitu.dialects.scripts import read_script

CONTRACTS = Path(__file__).parents[1] / "dialects"
SUITE = insitu.load_suite(CONTRACTS / "every_check.yml")
COLUMNS = "id integer, n integer, price decimal(10, 2), x double precision, s text, d date, ts timestamptz"
ROWS = [(1, 1, 9.99, 0.5, "a", "2024-01-01", "2024-01-01 12:00:00+00"), (2, 1, None, "NaN", "B", None, None)]


def test_the_golden_suite_has_every_check():
    assert {check.kind for check in SUITE.checks} == set(CATALOGUE)


def test_golden_sql(db, monkeypatch):
    monkeypatch.setattr("insitu.dialects.postgres.driver.Postgres", lambda *_: Postgres(140000))  # on any server
    db.table("t", COLUMNS, [[None if cell == "NaN" and not db.has_nan else cell for cell in row] for row in ROWS])
    db.table("other", COLUMNS, ROWS[:1])
    run = db.validate(SUITE, now="2024-01-02")
    assert {result.name: result.diagnostics for result in run if result.status == "errored"} == {}
    parts = [f"-- {statement.reason}\n{statement.sql};\n" for statement in run.statements]
    for result in run:
        if result.unexpected_index_query:
            parts += [f"-- {result.name}\n{result.unexpected_index_query};\n"]
        elif result.status == "unsupported":
            parts += [f"-- {result.name} is unsupported: {result.diagnostics[0]}\n"]
    golden, generated = CONTRACTS / db.name / "golden.sql", db.without_scratch_names("\n".join(parts))
    generated = re.sub(r"(lookup|parent|fences)_[0-9a-f]{8}", r"\1", generated)  # a digest that has the schema in it
    if os.environ.get("INSITU_REWRITE"):
        golden.write_text(generated, encoding="utf-8")
    assert generated == golden.read_text(encoding="utf-8")


def test_probes(db):
    probes = read_script(driver_for(db.target)[0].dialect_class(), "probes.sql")
    assert probes and [claim for claim, sql in probes if [tuple(row) for row in db.paste(sql)] != [(True,)]] == []
