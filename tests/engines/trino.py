"""One Trino on loopback, with a fresh schema of its memory catalog for each test, and local Iceberg tables.

INSITU_TEST_TRINO_URL names a server to use instead. It needs the catalogs `memory` and `iceberg`.
INSITU_TEST_TRINO_ALL=1 also runs the tests that are left out for being slow.
"""

import json
import os
import shutil
import subprocess
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import sqlglot
from sqlalchemy import make_url
from sqlglot import exp

from engines import Database, Unavailable, free_port, literal

SET_UTC = "SET TIME ZONE 'UTC'; "
JAVA_OPTIONS = "-Xmx2G -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto -Djdk.attach.allowAttachSelf=true"
CONFIG = """
node.environment=test
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
http-server.http.port={port}
http-server.log.enabled=false
discovery.uri=http://127.0.0.1:{port}
web-ui.enabled=false
task.concurrency=1
query.min-expire-age=10s
query.max-history=50
"""
CATALOGS = {
    "memory": "connector.name=memory\nmemory.max-data-per-node=512MB\nmemory.splits-per-node=1",
    "iceberg": "connector.name=iceberg\niceberg.catalog.type=TESTING_FILE_METASTORE\n"
    "hive.metastore.catalog.dir=file://{folder}/lake",
}

TESTS = Path(__file__).parents[1]
RUNS_ALL = bool(os.environ.get("INSITU_TEST_TRINO_ALL"))
SLOW = [
    *(f"tests/{path.name}/*" for path in TESTS.iterdir() if path.name not in ("checks", "core", "dialects", "trino")),
    *(f"tests/core/{path.name}::*" for path in (TESTS / "core").iterdir() if path.name != "test_oracle.py"),
    *(f"tests/checks/test_{name}.py::*" for name in ("expressions", "reconcile", "sql_as_written")),
    "*::test_rendering_changes_no_tree",
]
NOT_ITS_SQL = "the check's own SQL is not Trino's"
GAPS = {
    **dict.fromkeys(() if RUNS_ALL else SLOW, "too slow for every run, at a tenth of a second for each statement"),
    "tests/core/test_flights.py::*": "it loads the tables in another way, in tests/trino/",
    "tests/publish/*": "it cannot publish",
    "*::test_dates_that_python_lacks_can_be_markers_bounds_and_segments": "it has no infinite dates",
    "*::test_runs_in_turn_use_one_connection_until_it_is_lost": "a closed HTTP connection opens again by itself",
    "*::test_null_fails_a_free_form_check": f"{NOT_ITS_SQL}: IS NOT TRUE",
    "*::test_markers_that_a_column_cannot_hold_are_passed_over": f"{NOT_ITS_SQL}: INTERVAL '1 day'",
    "*::test_sql_about_times_gives_the_same_rows_in_any_zone": f"{NOT_ITS_SQL}: it compares a time with text",
    "*::test_times_mean_the_same_in_any_client": f"{NOT_ITS_SQL}: it compares a time with text",
    "*::test_hundreds_of_expressions_get_the_engines_own_answer": f"{NOT_ITS_SQL}: it is Postgres's and DuckDB's",
    "*::test_only_a_colon_that_is_not_the_engines_own_starts_a_parameter": f"{NOT_ITS_SQL}: slices and ::",
    "*::test_sql_that_sqlglot_cannot_parse_runs_if_it_only_reads": "only parsing shows that SQL does not write",
    "*::test_missing_values_reach_into_subqueries_and_queries": "unsupported: it cannot plan that correlated subquery",
    "*::test_a_query_sets_the_zone_only_where_it_could_matter": f"{NOT_ITS_SQL}: it compares a date with text",
    "*::test_equal_values_in_other_types_have_equal_checksums": "it has no infinite dates",
    "*::test_fetched_values_are_compared_by_meaning": "the set-up casts text to an array, which Trino cannot",
    "*::test_only_the_buckets_that_differ_are_fetched_unless_most_do": "the memory connector has no UPDATE",
}


@contextmanager
def server():
    if url := os.environ.get("INSITU_TEST_TRINO_URL"):
        yield make_url(url)
        return
    if not (launcher := shutil.which("trino-server")):
        raise Unavailable("Trino. Put conda-forge's trino-server on PATH, or set INSITU_TEST_TRINO_URL")
    prefix, port = Path(launcher).resolve().parents[1], free_port()
    with tempfile.TemporaryDirectory(prefix="insitu-trino-") as name:
        folder, home = Path(name), prefix / "opt/trino-server"
        (folder / "etc/catalog").mkdir(parents=True)
        (folder / "etc/config.properties").write_text(CONFIG.format(port=port))
        (folder / "plugin").mkdir()
        for catalog, settings in CATALOGS.items():
            (folder / f"etc/catalog/{catalog}.properties").write_text(settings.format(folder=folder))
            (folder / "plugin" / catalog).symlink_to(home / "plugin" / catalog)
        java = [prefix / "bin/java", *JAVA_OPTIONS.split(), "-cp", home / "lib/*", "-Dconfig=etc/config.properties"]
        log = folder / "server.log"
        with log.open("w") as output:
            process = subprocess.Popen([*java, "io.trino.server.TrinoServer"], cwd=folder, stdout=output, stderr=output)
        try:
            while "SERVER STARTED" not in log.read_text():
                assert process.poll() is None, log.read_text()[-3000:]
                time.sleep(0.5)
            yield make_url(f"trino://test@127.0.0.1:{port}")
        finally:
            process.kill()
            process.wait()


TYPES = {"TIMESTAMP": "TIMESTAMP(6)", "TIMESTAMPTZ": "TIMESTAMP(6) WITH TIME ZONE", "TIME": "TIME(6)"}
TYPES |= {"INTERVAL": "INTERVAL DAY TO SECOND", "JSONB": "JSON"}
FLOATS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


class Trino(Database):
    name = "trino"
    examples = 6

    def __init__(self, url, catalog="memory"):
        self.url, self.catalog, self.schema = url, catalog, f"test_{uuid.uuid4().hex}"
        self.target = url.set(database=f"{catalog}/{self.schema}").render_as_string(hide_password=False)
        self.setup, self.schemas = self.connect(), [self.schema]
        self.native(f"CREATE SCHEMA {self.schema}")

    def connect(self, **options):
        from trino.dbapi import connect

        login = {"catalog": self.catalog, "schema": self.schema, "timezone": "UTC"} | options
        return connect(self.url.host, self.url.port, self.url.username, **login)

    def release(self):
        pass

    def native(self, statement):
        """Runs Trino's own SQL."""
        return _rows(self.setup, statement)

    def tables(self):
        return {name for (name,) in self.native("SHOW TABLES")}

    def without_scratch_names(self, sql):
        return sql.replace(self.schema, "test")

    def sql(self, statement):
        for tree in sqlglot.parse(statement, "postgres"):
            tree = tree.transform(_for_trino)
            if isinstance(tree, exp.Insert) and isinstance(tree.expression, exp.Values):
                self._cast_rows(tree)
            rows = self.native(tree.sql("trino"))
            if isinstance(tree, exp.Create) and tree.kind == "SCHEMA":
                self.schemas.append(tree.this.sql("trino"))
        return rows

    def _cast_rows(self, insert):
        """Postgres reads a quoted value as its column's type, and Trino as text."""
        named = isinstance(insert.this, exp.Schema)
        names = insert.this.expressions if named else ["*"]
        query = exp.select(*names).from_(insert.this.this if named else insert.this).limit(0)
        cursor = self.setup.cursor().execute(query.sql("trino"))
        cursor.fetchall()
        for row in insert.expression.expressions:
            for value, (_, kind, *_) in zip(list(row.expressions), cursor.description, strict=True):
                sql = literal(_text(value.name, kind)) if value.is_string else value.sql("trino")
                value.replace(exp.Var(this=_cast(sql, kind)))

    def table(self, name, columns, rows=()):
        """From one JSON text, since Trino is slow to plan VALUES."""
        created = sqlglot.parse_one(f"CREATE TABLE {name} ({columns})", "postgres").transform(_for_trino).this
        types = {c.this.sql("trino"): c.kind.sql("trino").lower() for c in created.find_all(exp.ColumnDef, bfs=False)}
        texts = literal(json.dumps([list(map(_text, row, types.values())) for row in rows]))
        cells = (f"{_cast(f'r[{n}]', kind)} AS {column}" for n, (column, kind) in enumerate(types.items(), 1))
        source = f"UNNEST(CAST(JSON_PARSE({texts}) AS ARRAY(ARRAY(VARCHAR)))) AS v (r)"
        self.native(f"DROP TABLE IF EXISTS {created.this.sql('trino')}")
        self.native(f"CREATE TABLE {created.this.sql('trino')} AS SELECT {', '.join(cells)} FROM {source}")

    def paste(self, query):
        with closing(self.connect(catalog="system", schema="runtime", timezone="Pacific/Auckland")) as other:
            if query.startswith(SET_UTC):
                _rows(other, SET_UTC.rstrip("; "))
            return _rows(other, query.removeprefix(SET_UTC).rstrip().removesuffix(";"))

    def close(self):
        for schema in self.schemas:
            self.native(f"DROP SCHEMA IF EXISTS {schema} CASCADE")
        self.setup.close()


def _for_trino(node):
    if isinstance(node, exp.Table) and isinstance(series := node.this, exp.GenerateSeries):
        name = (node.alias_column_names or [node.alias])[0]
        numbers = f"TABLE(sequence({series.args['start']}, {series.args['end']}))"
        query = f"(SELECT CAST(sequential_number AS INTEGER) AS {name} FROM {numbers})"
        return exp.Alias(this=exp.Var(this=query), alias=exp.to_identifier(node.alias))
    if isinstance(node, exp.DataType) and node.this.name in TYPES and not node.expressions:
        return exp.DataType(this=exp.DType.USERDEFINED, kind=TYPES[node.this.name])
    return node


def _text(value, kind):
    """A value as a cast to that type reads it."""
    if value is None:
        return None
    if kind in ("double", "real"):
        return FLOATS.get(str(value).lower(), str(value))
    return str(value).replace("T", " ", 1) if kind.startswith("timestamp") else str(value)


def _cast(sql, kind):
    return f"JSON_PARSE({sql})" if kind == "json" else f"CAST({sql} AS {kind})"


def _rows(connection, statement):
    return [tuple(row) for row in connection.cursor().execute(statement).fetchall()]


def database(url, _):
    return closing(Trino(url))
