"""One local SparkSession, with a fresh schema for each test. Its time zone is one that would show in any answer."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace

import sqlglot
from sqlglot import exp

from engines import Database, Unavailable, free_port
from insitu.dialects.spark.dialect import Spark as SparkDialect

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # for many small queries
    "spark.log.level": "OFF",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.session.timeZone": "Pacific/Chatham",
}
TYPES = {"TIMESTAMP": "TIMESTAMP_NTZ", "TIMESTAMPTZ": "TIMESTAMP_LTZ", "INTERVAL": "INTERVAL DAY TO SECOND"}
TYPES |= {"JSON": "VARIANT", "JSONB": "VARIANT"}


@contextmanager
def server():
    """The session also serves Spark Connect, on loopback."""
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise Unavailable("Spark. Install Java 17 or later")
    from pyspark.sql import SparkSession

    with tempfile.TemporaryDirectory(prefix="insitu-spark-") as folder:
        local = {
            "spark.sql.warehouse.dir": folder,
            "spark.sql.adaptive.enabled": "false",
            "spark.sql.codegen.wholeStage": "false",
            "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": free_port(),
        }
        with SparkSession.builder.master("local[1]").config(map=SETTINGS | local).getOrCreate() as session:
            yield session


class Spark(Database):
    name = "spark"
    examples = 8

    def __init__(self, session):
        self.session = session.newSession()
        self.target = f"sc://127.0.0.1:{session.conf.get('spark.connect.grpc.binding.port')}"
        self.setup, self.other = session.newSession(), session.newSession()
        self.setup.conf.set("spark.sql.session.timeZone", "UTC")
        self.other.conf.set("spark.sql.session.timeZone", "Pacific/Auckland")
        self.other.conf.set("spark.sql.ansi.enabled", "false")
        self.other.catalog.setCurrentDatabase("elsewhere")

    def release(self):
        pass

    def tables(self):
        return {table.name for table in self.session.catalog.listTables()}

    def validate(self, *checks, **options):
        """In the session, which is twice as quick. A test that takes `target` goes through Spark Connect."""
        return Database.validate(SimpleNamespace(target=self.session), *checks, **options)

    def sql(self, statement):
        for tree in sqlglot.parse(statement, "postgres"):
            tree = tree.transform(_for_spark)
            if isinstance(tree, exp.Insert) and isinstance(tree.expression, exp.Values):
                self._cast_rows(tree)
            rows = _rows(self.setup.sql(SparkDialect().sql(tree)))
        for session in (self.session, self.other):  # each has its own list of every table's files
            session._jsparkSession.sessionState().catalog().invalidateAllCachedTables()
        return rows

    def _cast_rows(self, insert):
        """Postgres reads a quoted value as its column's type, and Spark as text."""
        named = isinstance(insert.this, exp.Schema)
        frame = self.setup.table((insert.this.this if named else insert.this).sql("spark"))
        types = [kind for _, kind in frame.select([n.name for n in insert.this.expressions] if named else "*").dtypes]
        for row in insert.expression.expressions:
            row.set("expressions", list(map(_cast, row.expressions, types)))

    def paste(self, query):
        self.other.conf.set("spark.sql.session.timeZone", "Pacific/Auckland")
        if query.startswith(set_utc := f"{SparkDialect.set_utc}; "):
            self.other.sql(SparkDialect.set_utc)
        return _rows(self.other.sql(query.removeprefix(set_utc)))


def _for_spark(node):
    if isinstance(node, exp.Table) and isinstance(series := node.this, exp.GenerateSeries):
        name = (node.alias_column_names or [node.alias])[0]
        bounds = f"{series.args['start']}, {series.args['end']} + 1"
        return sqlglot.parse_one(f"SELECT INT(id) AS {name} FROM range({bounds})", "spark").subquery(node.alias)
    if isinstance(node, exp.DataType) and node.this.name in TYPES:
        return exp.DataType(this=exp.DType.USERDEFINED, kind=TYPES[node.this.name])
    return node


def _cast(value, kind):
    if kind == "variant":
        return exp.Anonymous(this="PARSE_JSON", expressions=[value])
    return exp.Cast(this=value, to=exp.DataType(this=exp.DType.USERDEFINED, kind=kind))


def _rows(frame):
    zoned = [kind == "timestamp" for _, kind in frame.dtypes]
    return [
        tuple(v.astimezone(UTC) if z and isinstance(v, datetime) else v for v, z in zip(row, zoned, strict=True))
        for row in frame.collect()
    ]


@contextmanager
def database(session, _):
    session.sql("CREATE SCHEMA elsewhere")
    yield Spark(session)
    for (schema,) in session.sql("SHOW SCHEMAS").collect():
        if schema != "default":
            session.sql(f"DROP SCHEMA `{schema}` CASCADE")
    views = {view.viewName for view in session.sql("SHOW VIEWS").collect()}
    for _, name, _ in session.sql("SHOW TABLES").collect():
        session.sql(f"DROP {'VIEW' if name in views else 'TABLE'} `{name}`")
