"""Scratch schemas on the account in INSITU_TEST_SNOWFLAKE_URL, or else on the emulator, through the real connector.

Each statement of insitu's that runs is also held to Snowflake's grammar and to the functions that it is known to have.
"""

import os
import re
import uuid
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import sqlglot
import tomlkit
from snowflake import connector
from sqlalchemy import Engine, event, make_url
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from engines import Database
from engines.snowflake import grammar
from insitu.dialects.snowflake.dialect import Snowflake as SnowflakeDialect


class Account:
    def __init__(self, url, cleanup):
        self.url = url
        self.own = cleanup.enter_context(self.connect(timezone="UTC"))
        self.other = cleanup.enter_context(self.connect(timezone="Pacific/Auckland"))

    def connect(self, url=None, **more):
        url = url or self.url
        key = {name: url.query[name] for name in ["private_key_file"] if name in url.query}
        _, login = url.get_dialect()().create_connect_args(url.difference_update_query(key))
        return connector.connect(**{**login, **key, "autocommit": True, **more})


@contextmanager
def server():
    with ExitStack() as cleanup:
        if not (url := os.environ.get("INSITU_TEST_SNOWFLAKE_URL")):
            from engines.snowflake import emulator

            connections = tomlkit.dumps({"emulator": cleanup.enter_context(emulator.serving())})
            cleanup.enter_context(patch.dict(os.environ, SNOWFLAKE_CONNECTIONS=connections))
            url = "snowflake://?connection_name=emulator"
        yield Account(make_url(url), cleanup)


class Snowflake(Database):
    name = "snowflake"
    examples = 8

    def __init__(self, account, schema):
        self.account, self.schema, self.ran = account, schema, []
        self.url = account.url.set(database=f"{account.own.database}/{schema}")
        self.target = self.url.render_as_string(hide_password=False)

    def connect(self, **more):
        return self.account.connect(self.url, **more)

    def release(self):
        pass

    def native(self, statement):
        """Runs Snowflake's own SQL."""
        rows = self.account.own.cursor().execute(statement).fetchall()
        self.ran.append(statement)
        return rows

    def sql(self, statement):
        for tree in sqlglot.parse(statement, read="postgres"):
            rows = self.native(tree.transform(_as_snowflake_has_it).sql("snowflake"))
            if isinstance(tree, exp.Create) and tree.kind == "SCHEMA":  # which also made it the current one
                self.native(f"USE SCHEMA {self.schema}")
        return rows if isinstance(tree, exp.Query) else []

    def schemas(self):
        """The scratch schema, and those that the test or insitu made. No other is ever dropped."""
        made = (sqlglot.parse_one(sql, read="snowflake").this for sql in self.ran if sql.startswith("CREATE SCHEMA"))
        return {normalize_identifiers(own, dialect="snowflake").db for own in made}

    def tables(self):
        schemas, listed = self.schemas(), self.native("SHOW TERSE OBJECTS IN DATABASE")
        return {name.lower() if name.isupper() else name for _, name, _, _, schema, *_ in listed if schema in schemas}

    def without_scratch_names(self, sql):
        sql = sql.replace(self.schema, "SCRATCH").replace(f'"{self.account.own.database}".', '"DB".')
        return re.sub(r"(?<=STATEMENT => ')[^']+", "QUERY-ID", sql)

    def paste(self, query):
        set_utc = f"{SnowflakeDialect.set_utc}; "  # which the emulator lacks, so the session that is in UTC stands in
        session, query = (
            self.account.own if query.startswith(set_utc) else self.account.other,
            query.removeprefix(set_utc),
        )
        rows = session.cursor().execute(query).fetchall()
        assert not (found := grammar.objections(query)), (found, query)
        return rows


def _as_snowflake_has_it(node):
    if isinstance(node, exp.DataType) and node.is_type("decimal") and not node.expressions:
        return exp.DataType.build("DECIMAL(38, 12)")  # a bare one would hold only whole numbers
    if isinstance(node, exp.Table) and isinstance(node.this, exp.GenerateSeries):
        first, last = (int(node.this.args[end].sql()) for end in ("start", "end"))
        name = (node.alias_column_names or [node.alias])[0]
        numbers = f"SELECT ROW_NUMBER() OVER (ORDER BY 1) + {first - 1} AS {name}"
        rows = f"TABLE(GENERATOR(ROWCOUNT => {last - first + 1}))"
        return sqlglot.parse_one(f"{numbers} FROM {rows}", read="snowflake").subquery(node.alias)
    if isinstance(node, exp.Literal) and node.name.lower() in ("infinity", "-infinity"):
        return exp.Literal.string(node.name.lower()[:-5])
    return node


@contextmanager
def database(account, _):
    db, sent = Snowflake(account, f"INSITU_{uuid.uuid4().hex.upper()}"), []

    def note(connection, cursor, statement, *_):
        if connection.dialect.name == "insitu" and isinstance(cursor, connector.cursor.SnowflakeCursor):
            sent.append(statement)
            db.ran.append(statement)

    db.native(f"CREATE SCHEMA {db.schema}")
    event.listen(Engine, "after_cursor_execute", note)
    try:
        yield db
    finally:
        event.remove(Engine, "after_cursor_execute", note)
        for schema in db.schemas():
            db.native(f"DROP SCHEMA IF EXISTS {exp.to_identifier(schema, quoted=True)}")
    assert not (found := {sql: own for sql in sent if (own := grammar.objections(sql))}), found
