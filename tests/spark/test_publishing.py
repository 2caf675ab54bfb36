"""Publishing is refused, with the target's own format and the reason that is true of it."""

import pytest

import insitu

pytestmark = pytest.mark.only_on("spark", reason="it is about Spark itself")
SUITE = insitu.Suite("test", [insitu.col("x").not_null()], table="t")
PLAIN = "and a table of plain files has no atomic overwrite"
OTHER = "and insitu cannot write that atomically"


def refusal(target, to):
    with pytest.raises(insitu.SuiteError) as refused:
        insitu.publish(SUITE, target, to=to)
    return str(refused.value)


def test_the_refusal_names_the_targets_format(db, session):
    db.column("integer", [1])
    session.sql("CREATE TABLE stored (Provider INT) USING orc")
    session.sql("CREATE VIEW shown AS SELECT * FROM t")
    assert f"its format is orc, {PLAIN}" in refusal(session, "stored")
    assert f"its format is json, {PLAIN}" in refusal(session, "json.`/a/folder`")
    assert "it is a view" in refusal(session, "shown")
    assert f"would be parquet, {PLAIN}" in refusal(session.table("t"), "new")
    assert not session.catalog.tableExists("new")
    session.conf.set("spark.sql.sources.default", "delta")
    assert f"would be delta, {OTHER}" in refusal(session, "new")


def test_another_catalogs_tables_are_not_said_to_be_files(db, tmp_path):
    db.session._jvm.System.setProperty("derby.stream.error.file", str(tmp_path / "derby.log"))
    catalog = "spark.sql.catalog.derby"
    db.session.conf.set(catalog, "org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog")
    db.session.conf.set(f"{catalog}.url", "jdbc:derby:memory:publishing;create=true")
    db.session.sql("CREATE TABLE derby.APP.STORED (x INT)")
    for name in ("STORED", "NEW"):
        assert f"that of the catalog derby, {OTHER}" in refusal(db.session, f"derby.APP.{name}")


def test_the_command_line_gives_the_reason(db, cli, tmp_path):
    db.column("integer", [1])
    (suite := tmp_path / "suite.yml").write_text("table: t\ncolumns: {x: [not_null]}\n")
    done = cli("publish", suite, "--url", db.target, "--to", "t")
    assert (done.exit_code, f"its format is parquet, {PLAIN}" in " ".join(done.output.split())) == (2, True)
