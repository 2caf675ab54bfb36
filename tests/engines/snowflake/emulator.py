"""fakesnow's server on loopback, with its gaps filled as Snowflake's reference says they behave.

`python -m engines.snowflake.emulator`, from tests/, serves it to a connector that fakesnow cannot be imported with.
"""

import asyncio
import gzip
import json
import re
import socket
import threading
import warnings
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from unittest.mock import patch

import duckdb
import fakesnow.server
import pyarrow as pa
import pyarrow.compute as pc
import sqlglot
import uvicorn
from fakesnow import rowtype, transforms
from fakesnow.arrow import timestamp_to_sf_struct
from fakesnow.cursor import FakeSnowflakeCursor
from snowflake.connector.errors import ProgrammingError
from sqlglot import exp
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

requests = []  # the body of each login and statement, for tests of what reached the server

_MORE_TYPES = {"TINYINT": "fixed", "SMALLINT": "fixed", "UINTEGER": "fixed", "FLOAT": "real", "UUID": "text"}
_DECLARED = {
    "BIGINT": "NUMBER(38,0)",
    "INTEGER": "NUMBER(38,0)",
    "HUGEINT": "NUMBER(38,0)",
    "DOUBLE": "FLOAT",
    "VARCHAR": "VARCHAR(16777216)",
    "TIMESTAMP": "TIMESTAMP_NTZ(9)",
    "TIMESTAMP WITH TIME ZONE": "TIMESTAMP_TZ(9)",
    "TIME": "TIME(9)",
    "BLOB": "BINARY(8388608)",
    "JSON": "VARIANT",
}
_TIME_FORMATS = {"YYYY": "%Y", "MM": "%m", "DD": "%d", "HH24": "%H", "MI": "%M", "SS": "%S", "FF9": "%n"}
_LOCKS = defaultdict(threading.Lock)
_MARK_A_MOMENT = ("SELECT", "INSERT", "UPDATE", "DELETE", "BEGIN", "COMMIT")  # for Time Travel
_DEFINING = ("alias", "columns")


def _duck(template, *arguments):
    """DuckDB's own SQL, which fakesnow's translation leaves alone."""
    return exp.Var(this=template.format(*(argument.sql("duckdb") for argument in arguments)))


def _rows(rows, *names):
    return exp.select("*").from_(exp.values(rows, "listed", [exp.to_identifier(name, quoted=True) for name in names]))


class Cursor(FakeSnowflakeCursor):
    def execute(self, command, *args, **kwargs):
        try:
            return self._answer(command, *args, **kwargs)
        except ProgrammingError as error:
            error.msg = error.raw_msg  # fakesnow would send the error's number as part of its message
            raise

    def _answer(self, command, *args, **kwargs):
        try:
            if command != "ROLLBACK":  # which is all that DuckDB runs after an error in a transaction
                self._duck_conn.execute(f"SET TimeZone = '{self._conn.settings['TIMEZONE']}'")
            if self._conn.explicit and command.startswith(("CREATE", "ALTER", "DROP")):
                self._answer("COMMIT")
            if query := command.partition("EXPLAIN USING TABULAR ")[2]:
                command = self._explain(query)
            elif ".INFORMATION_SCHEMA.FUNCTIONS" in command:  # it has no functions of users
                command = "SELECT '', '', '' WHERE FALSE"
            elif keys := re.fullmatch(r"SHOW (\w+) KEYS IN TABLE (.*)", command):
                command = self._keys(keys[1], exp.to_table(keys[2], dialect="snowflake"))
            with self._locking(command):
                return super().execute(command, *args, **kwargs)
        except duckdb.InterruptException:
            raise ProgrammingError("SQL execution canceled", errno=604, sqlstate="57014") from None
        except duckdb.CatalogException as error:
            raise ProgrammingError(str(error), errno=2003, sqlstate="42S02") from None
        except (duckdb.Error, sqlglot.errors.SqlglotError) as error:
            raise ProgrammingError(str(error), errno=100000, sqlstate="22000") from None

    @contextmanager
    def _locking(self, command):
        """A DELETE that finds a row holds its table until the transaction ends. No other is promised to."""
        held = self._conn.locks
        if command == "BEGIN":
            self._conn.explicit, self._conn.changes = True, []
        if self._conn.explicit and command.startswith("DELETE FROM "):
            lock = _LOCKS[command.partition(" WHERE ")[0]]
            if lock not in held and super().execute(command.replace("DELETE", "SELECT 1", 1)).fetchone():
                if not lock.acquire(timeout=int(self._conn.settings.get("LOCK_TIMEOUT", 60))):
                    raise ProgrammingError("the table is locked", errno=625, sqlstate="57014")
                held.append(lock)
                # Snowflake now sees what was committed meanwhile. DuckDB does so only in a new transaction.
                for statement in ("ROLLBACK", "BEGIN", *self._conn.changes):
                    super().execute(statement)
        if self._conn.explicit and command.startswith(("INSERT", "UPDATE", "DELETE")):
            self._conn.changes.append(command)
        try:
            yield
        finally:
            if command in ("COMMIT", "ROLLBACK"):
                self._conn.explicit = False
                while held:
                    held.pop().release()

    def _keys(self, kind, table):
        """fakesnow's has neither the order of a key's columns nor a foreign key's parent."""
        wanted = {"PRIMARY": "PRIMARY KEY", "UNIQUE": "UNIQUE", "IMPORTED": "FOREIGN KEY"}[kind]
        found = self._duck_conn.execute(
            "SELECT constraint_name, generate_subscripts(constraint_column_names, 1), unnest(constraint_column_names),"
            " database_name, schema_name, coalesce(referenced_table, ''), coalesce(unnest(referenced_column_names), '')"
            " FROM duckdb_constraints() WHERE (constraint_type, schema_name, table_name) = (?, ?, ?)",
            [wanted, table.db, table.name],
        ).fetchall()
        own = ["fk_name", "fk_column_name"] if kind == "IMPORTED" else ["constraint_name", "column_name"]
        parent = [f"pk_{part}_name" for part in ("database", "schema", "table", "column")]
        listed = _rows(found or [("",) * 7], own[0], "key_sequence", own[1], *parent)
        return listed.limit(len(found)).sql("snowflake")

    def _explain(self, query):
        sql = self._transform(sqlglot.parse_one(query, read="snowflake"), None).sql("duckdb")
        ((_, plan),) = self._duck_conn.execute(f"EXPLAIN (FORMAT JSON) {sql}").fetchall()
        scanned = [("TableScan", json.loads(name), "") for name in re.findall(r'"Table": (".*?[^\\]")', plan)]
        outputs = [
            exp.column(row[0], "T", quoted=True) for row in self._duck_conn.execute(f"DESCRIBE {sql}").fetchall()
        ]
        result = "Result", "", ", ".join(output.sql() for output in outputs)
        return _rows([result, *scanned], "operation", "objects", "expressions").sql("snowflake")

    def _inline_variables(self, sql):
        return sql  # fakesnow finds session variables even inside strings

    def _transform(self, expression, params):
        nodes = list(expression.walk())
        for node in nodes:
            if isinstance(node, exp.Identifier) and not node.quoted:
                node.set("this", node.name.upper())
        if isinstance(expression, exp.Describe) and expression.args.get("kind") == "TABLE":
            return self._describe_table(expression.this)
        if isinstance(expression, exp.Query | exp.Insert | exp.Delete):
            self._refuse_wrong_case(nodes)
        for node in reversed(nodes):
            if (filled := self._fill_gap(node)) is not None:
                node.replace(filled)
        return super()._transform(expression, params)

    def _columns(self, table):
        return self._duck_conn.execute(f"DESCRIBE {'.'.join(part.sql() for part in table.parts)}").fetchall()

    def _describe_table(self, table):
        """fakesnow's leaves out collations, and is slow."""
        rows = []
        for name, kind, _, _, default, _ in self._columns(table):
            declared = _DECLARED.get(kind, kind.replace("DECIMAL", "NUMBER"))
            source = f"(FROM {table.sql()} LIMIT 0)"
            caseless = f"SELECT coalesce(any_value({exp.column(name, quoted=True)}), 'a') = 'A' FROM {source}"
            if kind == "VARCHAR" and self._duck_conn.execute(caseless).fetchone()[0]:
                declared += " COLLATE 'en-ci'"
            rows.append((name, declared, default or "", ""))
        return _rows(rows, "name", "type", "default", "expression")

    def _refuse_wrong_case(self, nodes):
        """DuckDB ignores the case even of quoted names."""
        known = {node.name for node in nodes if isinstance(node, exp.Identifier) and node.arg_key in _DEFINING}
        known |= {node.name for node in nodes if isinstance(node, exp.TableAlias)}
        for table in {node for node in nodes if isinstance(node, exp.Table)}:
            with suppress(duckdb.CatalogException, duckdb.ParserException):  # a CTE, or a table function
                known |= {row[0] for row in self._columns(table)}
        caseless = {name.upper() for name in known}
        for name in {node.name for node in nodes if isinstance(node, exp.Column)} - known:
            if name.upper() in caseless:
                message = f"SQL compilation error:\ninvalid identifier '{name}'"
                raise ProgrammingError(message, errno=904, sqlstate="42000")

    def _fill_gap(self, node):
        match node:
            case exp.CollateColumnConstraint():
                node.set("this", exp.var("NOCASE"))
            case exp.Table() if node.args.get("when"):
                return self._as_it_was(node)
            case exp.CurrentTransaction():
                first, second = (self._duck_conn.execute("SELECT txid_current()").fetchone() for _ in range(2))
                return exp.Literal.string(first[0]) if first == second else _duck("NULL::VARCHAR")
            case exp.Collate():
                return _duck("({} COLLATE NOCASE)" if node.expression.name else '({} COLLATE "binary")', node.this)
            case exp.ConvertTimezone() if not node.args.get("source_tz"):
                return _duck("timezone({}, {})", node.args["target_tz"], node.args["timestamp"])
            case exp.UnixToTime() if node.args.get("scale") == exp.UnixToTime.NANOS:
                return _duck("timezone('UTC', make_timestamp(CAST({} AS BIGINT) // 1000))", node.this)
            case exp.ToChar() if written := node.args.get("format"):  # fakesnow would ignore the format
                pattern = re.sub("|".join(_TIME_FORMATS), lambda part: _TIME_FORMATS[part[0]], written.name)
                return _duck("strftime({}, {})", node.this, exp.Literal.string(pattern))
            case exp.MD5NumberUpper64():
                return _duck("CAST(CAST('0x' || left(md5({}), 16) AS UBIGINT) AS DECIMAL(20, 0))", node.this)
            case exp.Uniform():
                return _duck("({0} + random() * ({1} - {0}))", node.this, node.expression)
            case exp.Cast() if node.to.is_type("timestampntz"):
                node.set("to", exp.DataType.build("timestamp"))
            case exp.RegexpReplace() if not node.args.get("position"):  # fakesnow would unescape the pattern again
                return _duck("regexp_replace({}, {}, {}, 'g')", node.this, node.expression, node.args["replacement"])
            case exp.ParseJSON() if node.args.get("safe"):
                return _duck("CASE WHEN json_valid({0}) THEN {0} END", node.this)
            case exp.TemporaryProperty():  # DuckDB keeps temporary tables in a schema of their own
                node.pop()
        return None

    def _as_it_was(self, table):
        """Time Travel, as a copy of the table made when the moment is first named."""
        moment = table.args["when"].pop().expression.name
        if moment not in self._conn.moments:
            raise ProgrammingError(f"statement {moment} not found", errno=709, sqlstate="02000")
        live = exp.table_(table.this, table.args.get("db"), table.args.get("catalog"))
        copy = exp.table_(f"{moment} {table.db} {table.name}", "main", "temp", quoted=True)
        self._duck_conn.execute(f"CREATE TEMP TABLE IF NOT EXISTS {copy.this.sql()} AS FROM {live.sql()}")
        copy.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this))
        copy.set("joins", table.args.get("joins"))
        return copy

    def _execute(self, transformed, params=None):
        with warnings.catch_warnings(action="ignore"):  # DuckDB's, about how fakesnow fetches
            super()._execute(transformed, params)
        table = self._arrow_table  # the server can send instants only in UTC
        fields = [f.with_type(pa.timestamp("us", "UTC")) if getattr(f.type, "tz", None) else f for f in table.schema]
        self._arrow_table = table.cast(pa.schema(fields))
        self._described = [(name, str(kind), *[None] * 4) for name, kind, *_ in self._duck_conn.description]
        self._conn.results_cache.clear()

    def _describe_last_sql(self):
        return self._described


async def _login(request):
    body = await _body(request)
    reply = json.loads((await fakesnow.server.login_request(request)).body)
    connection = fakesnow.server.sessions[reply["data"]["token"]]
    connection.at_login = {"TIMEZONE": "America/Los_Angeles", **body["data"]["SESSION_PARAMETERS"]}
    connection.one_at_a_time, connection.running, connection.moments = asyncio.Lock(), None, set()
    connection.locks, connection.explicit = [], False
    reply["data"] |= {"sessionId": id(connection), "masterToken": "master"}
    reply["data"] |= {"validityInSeconds": 3600, "masterValidityInSeconds": 3600}
    reply["data"]["parameters"].append({"name": "CLIENT_TELEMETRY_ENABLED", "value": False})
    return JSONResponse(reply)


async def _query(request):
    body = await _body(request)
    if connection := fakesnow.server.sessions.get(fakesnow.server.to_token(request)):
        async with connection.one_at_a_time:  # Snowflake runs a session's statements side by side, and DuckDB cannot
            connection.settings = connection.at_login | (body.get("parameters") or {})
            connection.running = request.query_params["requestId"]
            response = await fakesnow.server.query_request(request)
        answer = json.loads(response.body)
        if answer.get("success") and body["sqlText"].startswith(_MARK_A_MOMENT):
            connection.moments.add(answer["data"]["queryId"])
    else:
        response = await fakesnow.server.query_request(request)
    if response.status_code == 500:  # which the connector would retry for ever
        gap = {"code": "000002", "message": "the emulator cannot run this", "data": {"sqlState": "0A000"}}
        return JSONResponse({"success": False, **gap})
    return response


async def _abort(request):
    body, connection = await _body(request), fakesnow.server.sessions[fakesnow.server.to_token(request)]
    if body["requestId"] == connection.running:
        connection._duck_conn.interrupt()
    return JSONResponse({"success": True})


async def _body(request):
    body = await request.body()
    requests.append(json.loads(gzip.decompress(body) if request.headers.get("Content-Encoding") == "gzip" else body))
    del requests[:-1000]
    return requests[-1]


def _timestamps(column):
    """The server would send a NULL as 1970."""
    return pc.if_else(column.is_valid(), timestamp_to_sf_struct(column), None)


@contextmanager
def serving():
    """Yields what a connections.toml would say of it."""
    fakesnow.server.shared_fs.duck_conn.execute("SET autoinstall_known_extensions = false")
    own = [Route("/session/v1/login-request", _login, methods=["POST"])]
    own += [Route("/queries/v1/query-request", _query, methods=["POST"])]
    own += [Route("/queries/v1/abort-request", _abort, methods=["POST"])]
    app = Starlette(routes=[*own, *fakesnow.server.routes])
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, lifespan="off"))
    with ExitStack() as stack:
        stack.enter_context(patch("fakesnow.conn.FakeSnowflakeCursor", Cursor))
        stack.enter_context(patch("fakesnow.arrow.timestamp_to_sf_struct", _timestamps))
        stack.enter_context(patch.dict(rowtype.duckdb_to_sf_type, _MORE_TYPES))
        # They pass every sum through a float, fail on a name with an apostrophe, and make RTRIM trim both ends.
        for harmful in ("numeric_agg_implicit_cast", "extract_text_length", "trim_cast_varchar"):
            stack.enter_context(patch.object(transforms, harmful, lambda node: node))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield {
                "account": "emulator",
                "user": "tester",
                "password": "unchecked",
                "host": "127.0.0.1",
                "port": listener.getsockname()[1],
                "protocol": "http",
                "database": "INSITU",
                "session_parameters": {"CLIENT_TELEMETRY_ENABLED": False},
            }
        finally:
            server.should_exit = True
            thread.join()


if __name__ == "__main__":
    with serving() as login:
        print(json.dumps(login), flush=True)
        threading.Event().wait()
