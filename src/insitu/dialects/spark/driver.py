"""A connection to Spark: its catalog, its snapshot and its errors."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from threading import get_ident
from types import SimpleNamespace
from typing import Any, NoReturn
from urllib.parse import urlsplit
from uuid import uuid4

from sqlalchemy import Connection
from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.driver import Driver, Relation, Row, first_line
from insitu.dialects.passthrough import passthrough
from insitu.dialects.spark.cursor import Cursor
from insitu.dialects.spark.dialect import TOO_LONG, Spark
from insitu.dialects.trees import Expr
from insitu.model import CheckError, Column, DatabaseError, InsituError, SuiteError

_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ansi.enabled": "true",  # without it, an overflow wraps around and a bad cast is NULL
    "spark.sql.variable.substitute": "false",
}
_HIVE_SYNTAX = {"spark.sql.parser.escapedStringLiterals", "spark.sql.parser.quotedRegexColumnNames"}
_FRAME = "__dataframe"  # the view of a DataFrame, in the clone alone


class SparkDriver(Driver):
    dialect_class = Spark

    def connect(self, target: Any, cleanup: ExitStack) -> Connection:
        self.context: Any = None  # Spark Connect has none
        self._job_properties: dict[str, str | None] = {}
        self._fetches = 0
        try:
            self.session = self._open(target, cleanup)
            for setting, value in _SETTINGS.items():
                self.session.conf.set(setting, value)
            for setting in _HIVE_SYNTAX.intersection(self.session.conf.getAll):
                self.session.conf.unset(setting)
        except InsituError:
            raise
        except Exception as error:
            place = f"sc://{urlsplit(target).netloc.rpartition('@')[2]}" if isinstance(target, str) else "the session"
            raise DatabaseError(f"cannot connect to {place}: {_cause(error)}", transient=True) from None
        dbapi = SimpleNamespace(Error=Exception, paramstyle="qmark")
        return passthrough(dbapi, SimpleNamespace(cursor=lambda: Cursor(self.session)), cleanup)

    def _open(self, target: Any, cleanup: ExitStack) -> Any:
        if isinstance(target, str):
            session = _remote(target)
            cleanup.callback(session.client.close)
            if ";session_id=" in target:
                return self._clone(session, cleanup)
            cleanup.callback(_release, session)
            return session
        if type(target).__name__ == "SparkSession":
            return self._clone(target, cleanup)
        frame = target.to_spark() if hasattr(type(target), "to_spark") else target
        if type(frame).__name__ != "DataFrame" or frame.isStreaming:
            raise SuiteError(
                "on Spark, the target is a SparkSession, a DataFrame that is not a stream, or an sc:// URL"
            )
        # Dropping a view also drops the cache of an equal plan, so the view's plan differs from the user's.
        frame.where("true").createTempView(lent := f"insitu_{uuid4().hex}")
        try:
            session = self._clone(frame.sparkSession, cleanup)
            session.table(lent).createTempView(_FRAME)
        finally:
            frame.sparkSession.catalog.dropTempView(lent)
        self.default_table = _FRAME
        return session

    def _clone(self, session: Any, cleanup: ExitStack) -> Any:
        """It has the user's views, functions and settings, and what is changed in it stays there."""
        if hasattr(session, "cloneSession"):
            session.conf.isModifiable("")  # the server knows a session only once it has been asked something
            clone = session.cloneSession()
            cleanup.callback(clone.client.close)
            cleanup.callback(_release, clone)
            return clone
        self.context = session.sparkContext
        if self.context._jsc is None:
            raise DatabaseError("the Spark session has been stopped")
        self._job_properties = {
            **dict.fromkeys(("spark.jobGroup.id", "spark.job.description"), self.tag),
            "spark.job.interruptOnCancel": "true",
            "spark.scheduler.pool": self.context.getLocalProperty("spark.scheduler.pool"),  # the caller's thread's
        }
        return type(session)(self.context, session._jsparkSession.cloneSession())

    @contextmanager
    def reading(self, relations: Sequence[Relation] = ()) -> Iterator[None]:
        self._fetches, self.snapshot_held = 0, False
        yield

    def _fetch(self, statement: str | Expr) -> list[Row]:
        with self._job():
            rows = super()._fetch(statement)
        self._fetches += 1
        self.snapshot_held = self._fetches == 1  # nothing holds a table still between two statements
        return rows

    def stream(self, query: str, size: int) -> Iterator[Sequence[Row]]:
        chunks = super().stream(query, size)
        while True:
            with self._job():  # not while the user has the chunk, and may start jobs of their own
                chunk = next(chunks, None)
            if chunk is None:
                return
            yield chunk

    @contextmanager
    def _job(self) -> Iterator[None]:
        """Puts this thread's work in the run's job group, and keeps PySpark from logging errors that quote cells."""
        from pyspark.logger import PySparkLogger

        thread = get_ident()

        def elsewhere(record: Any) -> bool:
            return get_ident() != thread

        try:
            with ExitStack() as undo:
                for log in map(PySparkLogger.getLogger, ("SQLQueryContextLogger", "DataFrameQueryContextLogger")):
                    log.addFilter(elsewhere)
                    undo.callback(log.removeFilter, elsewhere)
                for key, value in self._job_properties.items():
                    undo.callback(self.context.setLocalProperty, key, self.context.getLocalProperty(key))
                    self.context.setLocalProperty(key, value)
                yield
        except (KeyboardInterrupt, SystemExit):
            with suppress(Exception):
                self.cancel()
            raise
        except InsituError:
            raise
        except Exception as error:  # the JVM has gone, or the context was stopped
            raise DatabaseError(f"the connection was lost: {_cause(error)}", transient=True) from None

    def writer(self) -> NoReturn:
        raise SuiteError(
            "insitu cannot publish on Spark: a table of files has no atomic overwrite, "
            "and Spark has no transaction that covers both a table and its quarantine"
        )

    def find(self, parts: Sequence[str]) -> Relation | None:
        if list(parts) == [_FRAME]:
            source = exp.Table(this=trees.name(_FRAME), alias=exp.TableAlias(this=trees.name("df")))
            return Relation("DataFrame", "df", source, self.describe(source))
        source = trees.table(*parts)
        if len(parts) == 2 and "/" in parts[1]:  # parquet.`/a/folder`
            return Relation(parts[1], parts[1], source, self.describe(source))
        try:
            found = self.session.catalog.getTable(self.dialect.sql(source))
        except Exception as error:
            if _state(error) in ("42P01", "42704", "42K05"):  # no such table, schema or catalog
                return None
            raise self.explain(error) from None
        path = [*(found.namespace or ()), found.name]
        if len(path) < 3:
            source = trees.table(*([] if found.isTemporary else [found.catalog]), *path)
        is_table = not found.isTemporary and found.tableType != "VIEW"
        return Relation(".".join(path), found.name, source, self.describe(source), is_table)

    def table_names(self, schema: str | None = None) -> list[str]:
        with suppress(CheckError):  # there is no such schema
            found = self.run(f"SHOW TABLES IN {self.dialect.sql(trees.name(schema))}" if schema else "SHOW TABLES")
            return sorted(name for _, name, temporary in found if not (temporary and (schema or self.default_table)))
        return []

    def describe(self, source: Expr) -> tuple[Column, ...]:
        with self._job(), self.executing(trees.select([exp.Star()], source)) as result:
            assert isinstance(result.cursor, Cursor)
            return result.cursor.columns

    def failing_query(self, relation: Relation, query: exp.Query, failing: int | None) -> str:
        if not self.default_table or not any(table.name == _FRAME for table in query.find_all(exp.Table)):
            return self.dialect.sql(query)
        if calls := self._as_calls(query):
            return calls
        marked = query.transform(lambda node: exp.Var(this="\0") if node == trees.name(_FRAME) else node)
        template = self.dialect.sql(marked).replace("{", "{{").replace("}", "}}").replace("\0", "{df}")
        return f"df.sparkSession.sql({template!r}, df=df)"

    def _as_calls(self, query: Expr) -> str | None:
        """A query of the DataFrame alone, as calls on `df`; None if it takes a join, a grouping or a subquery."""
        if isinstance(query, exp.Table):
            return "df" if query.name == _FRAME else None
        clauses = {name for name, clause in query.args.items() if clause}
        if not {"expressions", "from_"} <= clauses <= {"expressions", "from_", "where"}:
            return None
        where, source = query.args.get("where"), query.args["from_"].this
        shown = [exp.Star() if column.is_star else column for column in query.expressions]
        nodes = [node for part in (*shown, where) if part for node in part.walk()]
        if any(isinstance(node, exp.Select) or (isinstance(node, exp.Column) and node.table) for node in nodes):
            return None
        calls = self._as_calls(source.this if isinstance(source, exp.Subquery) else source)
        filtered = f".filter({self.dialect.sql(where.this)!r})" if where else ""
        return calls and f"{calls}{filtered}.selectExpr({', '.join(repr(self.dialect.sql(own)) for own in shown)})"

    def cancel(self) -> None:
        if self.context:
            self.context.cancelJobGroup(self.tag)
        else:
            self.session.interruptAll()

    def explain(self, error: BaseException) -> InsituError:
        message, state = _cause(error), _state(error)
        if re.search(r"SPARK_JOB_CANCELLED|OPERATION_CANCELED|InterruptedException", message):
            return DatabaseError("the job was cancelled", transient=True)
        lost = r"JVM has gone|UNAVAILABLE|INVALID_HANDLE|stopped SparkContext|SparkContext was shut down"
        if re.search(lost, message) or isinstance(error, ConnectionError) or "Network" in type(error).__name__:
            return DatabaseError(f"the connection was lost: {message}", transient=True)
        if TOO_LONG in message:
            return CheckError(f"{TOO_LONG}, and could overflow Java's stack: repeat a class, as in [ab]+, instead")
        if state.startswith(("42", "0A", "KD")) or self.reveal_values:  # about the statement, or about a file
            return CheckError(message)
        if condition := re.match(r"\[[A-Z_.]+\]", message):  # what follows may quote a cell in any form
            return CheckError(f"{condition[0]} (value withheld)")
        return CheckError(f"{message.partition(':')[0]} (value withheld)")


def _remote(url: str) -> Any:
    """A session of our own, which does not become the program's default one."""
    try:
        from pyspark.sql.connect.client.retries import DefaultPolicy
        from pyspark.sql.connect.session import SparkSession

        session = SparkSession(url)
    except ImportError:
        raise SuiteError("Spark needs its driver: install insitu with the extra [spark]") from None
    except ValueError:  # its message may quote a token
        raise SuiteError("the URL is not of the form sc://host:port/;name=value") from None
    session.client.set_retry_policies([DefaultPolicy(max_retries=3)])  # by default it tries for ten minutes
    return session


def _release(session: Any) -> None:
    """`stop` would also stop a server that the user's own session had started."""
    with suppress(Exception):
        session.client.release_session()


def _state(error: BaseException) -> str:
    with suppress(Exception):  # only Spark's own errors have one
        return str(error.getSqlState() or "")  # type: ignore[attr-defined]
    return ""


def _cause(error: BaseException) -> str:
    """One line, without the wrappers of Py4J and gRPC."""
    try:
        java = getattr(error, "java_exception", None)
        while java is not None and java.getCause() is not None:
            java = java.getCause()
        text = java.toString() if java else str(error)
    except Exception:  # an error's text is kept in the JVM
        return "the JVM has gone"
    if grpc := re.search(r'status = StatusCode\.(\w+)\s+details = "([^\n;]*?)["\n;]', text):
        return f"{grpc[1]}: {grpc[2]}"
    return first_line(Exception(text) if text else error).partition(" SQLSTATE:")[0].strip()
