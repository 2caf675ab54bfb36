"""What keeps a new engine from being silently wrong."""

import re
import sys
from pathlib import Path

import pytest
from sqlglot import exp

import insitu
from insitu import col
from insitu.dialects import Dialect, driver_for
from insitu.dialects.duckdb.dialect import DuckDB
from insitu.dialects.snowflake.dialect import Snowflake
from insitu.dialects.spark.dialect import Spark
from insitu.sql import trees

SOURCE = Path(insitu.__file__).parent
EVERY_CHECK = Path(__file__).parents[2] / "dialects/every_check.yml"
COLUMNS = "id integer, n integer, price decimal(10, 2), x double precision, s text, d date, ts timestamptz"


def test_an_engine_that_declares_too_little_cannot_be_defined():
    with pytest.raises(TypeError, match=r"Naive must declare .*length_function, .*nan_sorts_highest, outer_joins"):
        type("Naive", (Dialect,), {"name": "mysql"})


def test_rendering_changes_no_tree(db, monkeypatch):
    render, changed, rendered = Dialect.sql, [], []

    def shape(tree):
        return [(id(node), id(node.parent), [*map(id, node.args.values())]) for node in tree.walk()]

    def watched(dialect, tree):
        before, sql = shape(tree), render(dialect, tree)
        (rendered if shape(tree) == before else changed).append(sql)
        return sql

    db.table("t", COLUMNS)
    db.table("other", COLUMNS)
    monkeypatch.setattr(Dialect, "sql", watched)
    db.validate(insitu.load_suite(EVERY_CHECK))
    assert rendered and not changed


def test_a_tree_that_sqlglot_rewrites_renders_the_same_twice():
    dialect = type("AsMySQL", (DuckDB,), {"name": "mysql", "renders_a_copy": True})()
    join = exp.Join(this=trees.table("b"), side="FULL", on=trees.compare(trees.column("x"), "=", trees.column("y")))
    query = trees.select([exp.Star()], trees.table("a"), joins=[join])
    assert "UNION" in dialect.sql(query) == dialect.sql(query)


@pytest.mark.only_on("duckdb", reason="it stands in for an engine with no outer joins")
def test_a_check_that_needs_a_join_that_the_engine_lacks_is_unsupported(db, monkeypatch):
    monkeypatch.setattr(DuckDB, "outer_joins", frozenset())
    db.column("integer", [1])
    db.sql("CREATE TABLE copy AS SELECT * FROM t")
    looked_up, present = db.validate(col("x").references("copy.x"), col("x").not_null())
    assert (looked_up.status, present.status) == ("unsupported", "passed")
    assert "has no LEFT JOIN" in looked_up.diagnostics[0]


@pytest.mark.only_on("duckdb", reason="the new engine is DuckDB under another name")
def test_another_package_adds_an_engine_by_an_entry_point(db, tmp_path, monkeypatch):
    (info := tmp_path / "pond-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: pond\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[insitu.engines]\npond = insitu.dialects.duckdb.driver:DuckDBDriver\n")
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    db.column("integer", [1, None])
    run = insitu.validate({"table": "t", "checks": [{"not_null": "x"}]}, f"pond:///{db.path}")
    assert run.results[0].unexpected_count == 1
    with pytest.raises(insitu.SuiteError, match="did you mean 'pond'"):
        insitu.validate({"table": "t", "checks": [{"not_null": "x"}]}, "ponds:///x")


def test_only_functions_that_every_engine_has_are_called_by_name():
    """DuckDB reads the sources, an engine asks for its rewrites, and Ibis knows the engine."""
    portable = {
        "ABS",
        "COALESCE",
        "COUNT",
        "FLOOR",
        "LAG",
        "LEAD",
        "LN",
        "MAX",
        "MIN",
        "RANK",
        "REPLACE",
        "ROW_NUMBER",
        "SUBSTR",
        "SUM",
        "TRIM",
    }
    files = [
        path for path in SOURCE.rglob("*.py") if {"dialects", "sources", "tuning", "ibis_sql.py"}.isdisjoint(path.parts)
    ]
    called = {(name, path.name) for path in files for name in re.findall(r'trees.call\(\s*"(\w+)"', path.read_text())}
    assert called and {(name, file) for name, file in called if name not in portable} == set()


def test_any_text_reaches_the_engine_as_it_is(db):
    texts = ["\\", "\\'", "a\\nb", "a\nb\\", "\\$q$", "\\$q", "$$\\", "\\x41", "%s \\ :x ${y}", "\a\b\f\v\\v"]
    dialect = driver_for(db.target)[0].dialect_class()
    query = dialect.sql(trees.select(map(dialect.literal, texts)))
    assert list(db.paste(query)[0]) == texts


def test_control_characters_are_written_by_number_under_any_sqlglot():
    assert Snowflake().sql(trees.text("\v\\v'")) == r"'\x0b\\v\''"
    assert Spark().sql(trees.select([trees.text("\f${x}$")])) == r"SELECT '\u000c\u0024{x}$'"
