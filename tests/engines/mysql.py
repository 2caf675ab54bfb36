"""A private MySQL server on loopback, started from the `mysqld` on PATH. mariadb.py shares what is here."""

import getpass
import shutil
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import pymysql
import sqlglot
from pymysql.constants import CLIENT
from sqlglot import exp

from engines import Database, Unavailable, free_port
from insitu.dialects.mysql import casts
from insitu.dialects.mysql.client import DECODERS


def gaps(reasons):
    """From each reason and its tests, which are known by the start of their names."""
    return {f"tests/*::test_{name}*": reason for reason, names in reasons.items() for name in names.split()}


SHARED_GAPS = {"tests/tuning/*": "its statements are never tuned"} | gaps(
    {
        "its checks are written in SQL that MySQL does not read, such as date_trunc, arrays or ||": """
            sql_about_times_gives subqueries_are_in_utc so_are_intervals so_are_whole_queries hundreds_of_expressions
            only_a_colon_that sql_that_sqlglot_cannot_parse every_generic_test_has_dbts a_query_is_evaluated_once
            a_check_that_answers_by_chance""",
        "its set-up needs a type of one's own, a key on TEXT, or Postgres's catalog; test_mysql.py has the like": """
            functions_and_types_are_given small_sets_flags_enums declared_keys_become_checks views_indexes_constraints
            the_source_is_never_the_target""",
        "there is no NaN, infinity, array or interval, and a TIMESTAMP ends in 2038": """
            dates_that_python_lacks a_date_far_ahead markers_that_a_column_cannot nan_ ibis_takes_the_right_item
            listed_values_are_found data_type_judges_each_value awkward_types_and_values awkward_cells_are_strict""",
        "it expects Postgres's names of types or wording of errors": """
            declared_types_tell_widths each_broken_check_names""",
        "no statement can copy rows from a snapshot, so a publisher reads a parent after it has copied the source": """
            writers_and_readers_meanwhile""",
    }
)
GAPS = SHARED_GAPS | gaps(
    {
        "its check casts to integer, which MySQL calls SIGNED": "a_filter_guards_sql_that a_filter_guards_keys",
        "a UUID is only text": "types_compare_with_their",
    }
)
CASE_GAPS = {
    "*type*: observed_value: *": "it has its own names for types, such as INT",
    "report/columns-differ-only-by-case: cannot be set up*": "a table cannot have such columns",
    "report/enum-set-with-unknown-label: cannot be set up*": "it has no CREATE TYPE",
    "report/float-nan-and-infinity: cannot be set up*": "it has no NaN or infinity",
    "report/failing-values-of-non-json-types: cannot be set up*": "it has no interval type",
}

# The zone is one that would show in any answer. The others make a scratch server quick.
OPTIONS = ["--default-time-zone=+05:45", "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0"]
SYSTEM = ("mysql", "sys", "information_schema", "performance_schema")
# The manual's, and the right to call a test's own function.
PRIVILEGES = "SELECT, CREATE, CREATE TEMPORARY TABLES, DROP, ALTER, INSERT, UPDATE, DELETE, SHOW VIEW, EXECUTE"
TYPES = {"TIMESTAMP": "DATETIME(6)", "TIMESTAMPTZ": "TIMESTAMP(6)", "TIME": "TIME(6)", "JSONB": "JSON"}
TYPES |= {"VARCHAR": "TEXT", "DECIMAL": "DECIMAL(65, 20)", "VARBINARY": "BLOB"}


def numbers(count):
    """A table with the column n, from 1."""
    return f"JSON_TABLE(CONCAT('[', REPEAT('0,', {count} - 1), '0]'), '$[*]' COLUMNS (n FOR ORDINALITY))"


def is_mysql(program):
    return "MariaDB" not in subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout


@contextmanager
def running(initialise, start):
    """Gives the port of a server that lets anyone in as root."""
    with tempfile.TemporaryDirectory(prefix="insitu-mysql-") as folder, Path(folder, "log").open("w") as log:
        port, common = free_port(), ["--no-defaults", f"--user={getpass.getuser()}", f"--datadir={folder}/data"]
        common.append(f"--tmpdir={folder}")  # a server that starts deletes the temporary tables there, even another's
        subprocess.run([initialise[0], *common, *initialise[1:]], stdout=log, stderr=log, check=True)
        private = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        with subprocess.Popen([start[0], *common, *private, *OPTIONS, *start[1:]], stdout=log, stderr=log) as process:
            try:
                while not is_up(port):
                    assert process.poll() is None, Path(log.name).read_text()
                    time.sleep(0.1)
                yield port
            finally:
                process.kill()


def is_up(port):
    with (
        suppress(pymysql.OperationalError),
        pymysql.connect(host="127.0.0.1", port=port, user="root", ssl_disabled=True),
    ):
        return True
    return False


def server():
    program = shutil.which("mysqld")
    if not (program and is_mysql(program)):
        raise Unavailable("MySQL. Put its mysqld first on PATH, as from conda-forge's mysql-server")
    program = Path(program).resolve()  # it looks for its components beside itself
    small = ["--innodb-redo-log-capacity=16M", "--innodb-flush-method=nosync", "--innodb-doublewrite=0"]
    plain = [
        "--mysqlx=OFF",
        "--local-infile",
        "--skip-log-bin",
        "--performance-schema=OFF",
        "--innodb-file-per-table=0",
    ]
    return running([program, "--initialize-insecure", *small], [program, *small, *plain])


class Connection(pymysql.Connection):
    def execute(self, script):
        """As the clients of Postgres and DuckDB have it."""
        cursor = self.cursor()
        for tree in self.translated(script):
            cursor.execute(tree.sql("mysql", identify=True))
        return cursor


class MySQL(Database):
    name = "mysql"
    examples = 15
    has_nan = False
    endless = f"""SELECT a.n + b.n + c.n AS x FROM {", ".join(f"{numbers(9000)} AS {name}" for name in "abc")}"""
    types = TYPES | {"UUID": "CHAR(36)"}

    def __init__(self, port):
        self.port = port
        self.target = f"{self.name}://quality@127.0.0.1:{port}/main?ssl_disabled=true"  # TLS is slow to set up
        self.setup = self.connect(database=None, local_infile=True, conv=pymysql.converters.encoders | DECODERS)
        self.run("SET time_zone = '+00:00'", "CREATE DATABASE main CHARACTER SET utf8mb4", "USE main")
        self.run("CREATE USER IF NOT EXISTS quality@'127.0.0.1'", f"GRANT {PRIVILEGES} ON *.* TO quality@'127.0.0.1'")

    def connect(self, **more):
        login = {"host": "127.0.0.1", "port": self.port, "user": "root", "database": "main", "ssl_disabled": True}
        connection = Connection(**{**login, "autocommit": True, **more})
        connection.translated = self.translated
        return connection

    def release(self):
        pass

    def run(self, *statements):
        """Runs statements that are in MySQL's own SQL, and returns the last one's rows."""
        with self.setup.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall())

    def tables(self):
        found = self.run(f"SELECT table_name FROM information_schema.tables WHERE table_schema NOT IN {SYSTEM}")
        return {name for (name,) in found}

    def insert(self, table, frame):
        for name, *_ in self.run(f"SHOW COLUMNS FROM {table} WHERE Type = 'text'"):  # MariaDB groups TEXT on disk
            self.run(f"ALTER TABLE {table} MODIFY {name} VARCHAR(40)")
        with tempfile.NamedTemporaryFile() as file:
            frame.replace(r"(:\d\d)Z$", r"\1", regex=True).to_csv(file.name, header=False, index=False, na_rep=r"\N")
            self.run(
                f"LOAD DATA LOCAL INFILE '{file.name}' INTO TABLE {table} FIELDS TERMINATED BY ',' ENCLOSED BY '\"'"
            )

    def sql(self, statement):
        for tree in self.translated(statement):
            if isinstance(tree, exp.Insert) and isinstance(tree.expression, exp.Values):
                self._type_rows(tree)
            rows = self.run(tree.sql("mysql", identify=True))
        return rows

    def translated(self, script):
        return [tree.transform(self._translated) for tree in sqlglot.parse(script, "postgres")]

    def _translated(self, node):
        if isinstance(node, exp.Table) and isinstance(series := node.this, exp.GenerateSeries):
            name, first, last = (node.alias_column_names or [node.alias])[0], series.args["start"], series.args["end"]
            counted = numbers(f"{last} - {first} + 1")
            return exp.var(f"(SELECT CAST(n AS SIGNED) - 1 + {first} AS {name} FROM {counted} AS j) AS {node.alias}")
        if isinstance(node, exp.Collate | exp.CollateColumnConstraint):  # the default ignores case already
            return node.this if isinstance(node, exp.Collate) else exp.Var(this=" ")
        if isinstance(node, exp.ColumnDef) and node.constraints and node.kind.is_type("text"):
            node.set("kind", exp.DataType.build("VARCHAR(200)"))  # TEXT can be no key, and have no default
        if isinstance(node, exp.Ordered) and node.this.is_int and node.parent_select and not node.parent_select.is_star:
            node.set("this", node.parent_select.selects[node.this.to_py() - 1].unalias().copy())  # for NULLS LAST
        if isinstance(node, exp.Mul) and isinstance(step := node.expression, exp.Interval):
            return exp.Interval(
                this=exp.paren(exp.paren(node.this) * int(step.name)), unit=exp.var(step.unit.name.rstrip("S"))
            )
        if isinstance(node, exp.Add) and node.this.is_type("date") and not node.expression.find(exp.Interval):
            return node.this + exp.Interval(this=node.expression.transform(self._translated), unit=exp.var("DAY"))
        if isinstance(node, exp.CurrentSchema):
            return exp.var("DATABASE()")
        if isinstance(node, exp.Cast):
            declared = self._translated(node.to).sql("mysql").replace("BOOLEAN", "INT")
            return casts.cast(node.this.transform(self._translated), declared)
        if isinstance(node, exp.DataType) and node.this.name in self.types and not node.expressions:
            return exp.DataType(this=exp.DType.USERDEFINED, kind=self.types[node.this.name])
        return node

    def _type_rows(self, insert):
        """Postgres reads a quoted value as its column's type, be that a boolean or a time with any zone."""
        named = isinstance(insert.this, exp.Schema)
        table = (insert.this.this if named else insert.this).sql("mysql", identify=True)
        types = {row[0]: row[1] for row in self.run(f"SHOW COLUMNS FROM {table}")}
        types = [types[name.name] for name in insert.this.expressions] if named else list(types.values())
        for row in insert.expression.expressions:
            for value, declared in zip(row.expressions, types, strict=False):
                if value.is_string and declared == "tinyint(1)":
                    value.set("this", str(int(value.name.lower() in ("true", "t", "1"))))
                elif value.is_string and declared.startswith("timestamp"):
                    moment = datetime.fromisoformat(value.name)
                    value.set("this", str(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment))

    def paste(self, query):
        options = {"client_flag": CLIENT.MULTI_STATEMENTS, "conv": pymysql.converters.encoders | DECODERS}
        with self.connect(database="mysql", **options) as connection, connection.cursor() as cursor:
            cursor.execute(query)
            while cursor.description is None and cursor.nextset():  # past the statement that sets UTC
                pass
            return list(cursor.fetchall())

    def close(self):
        for (name,) in self.run(
            f"SELECT schema_name FROM information_schema.schemata WHERE schema_name NOT IN {SYSTEM}"
        ):
            self.run("SET foreign_key_checks = 0, lock_wait_timeout = 20", f"DROP DATABASE `{name}`")
        self.setup.close()


def database(port, _):
    return closing(MySQL(port))
