"""Spark SQL: a SparkSession, a DataFrame or a Spark Connect URL. A run works in a clone of the user's session."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import islice
from threading import get_ident
from types import SimpleNamespace
from typing import Any, ClassVar, NoReturn
from urllib.parse import urlsplit
from uuid import UUID, uuid4

from sqlalchemy import Connection
from sqlglot import exp
from sqlglot.dialects import spark
from sqlglot.generators.spark import SparkGenerator
from sqlglot.parsers.spark import SparkParser

from insitu.dialects import trees
from insitu.dialects.dialect import Dialect
from insitu.dialects.driver import Driver, Relation, Row, first_line
from insitu.dialects.passthrough import passthrough
from insitu.dialects.patterns import JAVA, json
from insitu.dialects.patterns.stack import repeat_limit
from insitu.dialects.shortcuts import Shortcuts
from insitu.dialects.trees import Expr
from insitu.model import CheckError, Column, DatabaseError, InsituError, Kind, SuiteError

_TOO_LONG = "a text is too long for a regex that repeats a group"


class _Grammar(spark.Spark):
    """sqlglot's, with text read and written as Spark does."""

    class Tokenizer(spark.Spark.Tokenizer):
        STRING_ESCAPES = ["\\", "'", '"']  # noqa: RUF012

    class Parser(SparkParser):
        # As EXTRACT, it is known to read the clock, and is pinned to UTC.
        FUNCTIONS: ClassVar = SparkParser.FUNCTIONS | dict.fromkeys(
            ("DATE_PART", "DATEPART"), lambda args: exp.Extract(this=exp.var(args[0].name), expression=args[1])
        )

    class Generator(SparkGenerator):
        # These rewrites are for Hive, and would change trees that are shared.
        EXPRESSIONS_WITHOUT_NESTED_CTES: ClassVar[set[Any]] = set()
        TRANSFORMS: ClassVar = {node: to for node, to in SparkGenerator.TRANSFORMS.items() if node is not exp.Select}

        def escape_str(self, *args: Any, **kwargs: Any) -> str:
            # A client fills in ${name} before it parses, even inside a literal.
            return super().escape_str(*args, **kwargs).replace("${", r"\u0024{")


class _Shortcuts(Shortcuts):
    explain = "EXPLAIN COST"
    word_type = "BIGINT"

    def streamed_rows(self, plan: Any) -> int | None:
        """From the size of the files, at 40 bytes a row. A source of unknown size is said to have exabytes."""
        steps = r"(?:[ +-]*(?:Project|Filter) .*\n)*[ +-]*Relation.*sizeInBytes=([\d.]+) ([KMGT]?)i?B"
        found = re.match(rf"== Optimized Logical Plan ==\n{steps}", plan)
        return int(float(found[1]) * 1024 ** " KMGT".index(found[2] or " ") / 40) if found else None

    def row(self, values: Sequence[Expr]) -> Expr:
        return trees.call("STRUCT", *values)


class Spark(Dialect):
    name = "spark"
    grammar = _Grammar()
    regex = JAVA
    shortcuts = _Shortcuts()
    quantile_kinds = frozenset()
    code_point_collation = "UTF8_BINARY"
    side_effects = frozenset({"reflect", "try_reflect", "java_method"})
    type_names: ClassVar[dict[Kind, str]] = Dialect.type_names | {
        Kind.FLOAT: "DOUBLE",
        Kind.TEXT: "STRING",
        Kind.TIMESTAMP: "TIMESTAMP_NTZ",
        Kind.TIMESTAMPTZ: "TIMESTAMP_LTZ",
    }

    @cached_property
    def ibis_compiler(self) -> str:  # type: ignore[override]
        import ibis

        class Options(ibis.config.Config):  # type: ignore[misc]
            treat_nan_as_null: bool = False

        ibis.options.pyspark = ibis.options.pyspark or Options()  # Ibis sets them only when it connects
        return "pyspark"

    def literal(self, value: Any) -> Expr:
        if isinstance(value, timedelta):
            parts = (value.days, 0, 0, f"{value.seconds}.{value.microseconds:06}")
            return trees.call("MAKE_DT_INTERVAL", *map(trees.number, parts))
        return super().literal(str(value) if isinstance(value, UUID) else value)

    def comparable(self, value: Expr, column: Column) -> Expr:
        value = trees.call("RTRIM", value) if column.as_text else value  # a cast keeps the padding of char(n)
        return self.by_code_point(value) if column.collated else value

    def beside(self, number: Expr, own: Column, other: Column) -> Expr:
        # Where no decimal has room for both sides, Spark rounds the finer one.
        whole_digits = (own.precision or 20) - (own.scale or 0)
        rounds = (other.scale or 0) > max(own.scale or 0, 38 - whole_digits)
        return trees.cast(number, f"DECIMAL(38, {other.scale})") if rounds else number

    def widened(self, value: Expr, column: Column) -> Expr:
        return trees.cast(value, "DECIMAL(20, 0)") if column.kind is Kind.INTEGER else super().widened(value, column)

    def summable(self, value: Expr, column: Column) -> Expr:
        return self.widened(value, column) if column.type == "bigint" else value

    def is_nan(self, value: Expr, column: Column) -> Expr:
        return trees.compare(value, "=", self.cast(trees.text("NaN"), Kind.FLOAT))  # ISNAN is false of NULL

    def is_whole(self, number: Expr) -> Expr:
        return trees.compare(trees.call("MOD", number, trees.number(1)), "=", trees.number(0))  # FLOOR overflows

    def search(self, text: Expr, pattern: Expr) -> Expr:
        found = trees.call("REGEXP_LIKE", text, pattern)
        if (limit := repeat_limit(pattern.name)) is None:
            return found
        sizes = (trees.call("OCTET_LENGTH", text), trees.call("REGEXP_COUNT", text, trees.text(limit[0])))
        too_long = trees.and_(*(trees.compare(size, ">", trees.number(limit[1])) for size in sizes))
        return trees.case(too_long, trees.call("RAISE_ERROR", trees.text(_TOO_LONG)), found)

    def is_json(self, text: Expr) -> Expr:
        """Spark's parsers are lenient, so values are replaced by 0, from the inside out, until one is left."""

        def replaced(value: Expr, pattern: str, by: str) -> Expr:
            no_recursion = pattern.replace(")*", ")*+")  # Java would otherwise use its stack for each repeat
            return trees.call("REGEXP_REPLACE", value, trees.text(no_recursion), trees.text(by))

        space = r"[ \t\n\r]*"
        item = f'{space}(0|""){space}'
        pair = f'{space}""{space}:{item}'
        innermost = rf"\[({item}(,{item})*|{space})\]|\{{({pair}(,{pair})*|{space})\}}"
        depth = trees.call("LEAST", trees.call("REGEXP_COUNT", text, trees.text(r"[\[{]")), trees.number(1000))
        rest, level = exp.Var(this="rest"), exp.Var(this="level")
        reduced = trees.call(
            "AGGREGATE",
            trees.call("SEQUENCE", trees.number(0), depth),
            replaced(replaced(text, json.STRING, '""'), json.WORD, "0"),
            exp.Lambda(this=replaced(rest, innermost, "0"), expressions=[rest, level]),
        )
        return self.search(reduced, trees.text(rf"^{item}\z"))

    def in_utc(self, zoned: Expr) -> Expr:
        # CONVERT_TIMEZONE goes by the client's clock, which is ambiguous for an hour each autumn.
        since = (exp.Var(this="MICROSECOND"), trees.call("UNIX_MICROS", zoned), self.literal(datetime(1970, 1, 1)))
        return self.cast(trees.call("TIMESTAMPADD", *since), Kind.TIMESTAMP)

    def as_instant(self, naive: Expr) -> Expr:
        clock = self.cast(self.cast(naive, Kind.TIMESTAMP), Kind.TEXT)
        return self.cast(trees.call("CONCAT", clock, trees.text("Z")), Kind.TIMESTAMPTZ)


_KINDS = {
    r"(tiny|small|big)?int": Kind.INTEGER,
    r"decimal\(.*": Kind.DECIMAL,
    r"float|double": Kind.FLOAT,
    r"string.*|(var)?char\(.*": Kind.TEXT,
    r"timestamp": Kind.TIMESTAMPTZ,
    r"timestamp_ntz": Kind.TIMESTAMP,
    r"time\(.*": Kind.TIME,
    r"interval (day|hour|minute|second).*": Kind.INTERVAL,
    r"variant": Kind.JSON,
    **{kind.value: kind for kind in (Kind.BOOLEAN, Kind.DATE, Kind.BINARY)},
}

_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ansi.enabled": "true",  # without it, an overflow wraps around and a bad cast is NULL
    "spark.sql.variable.substitute": "false",
}
_HIVE_SYNTAX = {"spark.sql.parser.escapedStringLiterals", "spark.sql.parser.quotedRegexColumnNames"}
_FRAME = "__dataframe"  # the view of a DataFrame, in the clone alone
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class _Cursor:
    """As much of a DB-API cursor as SQLAlchemy uses. A query starts when its first row is asked for."""

    rowcount = -1

    def __init__(self, session: Any) -> None:
        self.session = session
        self.rows: Iterator[Row] | None = None

    def execute(self, sql: str) -> None:
        self.frame = self.session.sql(sql)
        self.columns = tuple(map(_column, self.frame.schema))
        self.description = [(column.name, *[None] * 6) for column in self.columns] or None

    def fetchone(self) -> Row | None:
        self.rows = self.rows or self._read(lambda frame: frame.collect())
        return next(self.rows, None)

    def fetchmany(self, size: int) -> list[Row]:
        self.rows = self.rows or self._read(lambda frame: frame.toLocalIterator())
        return list(islice(self.rows, size))

    def close(self) -> None:
        self.rows = None

    def _read(self, fetch: Callable[[Any], Any]) -> Iterator[Row]:
        """PySpark gives an instant in this machine's zone, and cannot give a variant or a count of months."""
        columns, frame = self.columns, self.frame
        names = [f"c{n}" for n in range(len(columns))]
        if (sent := list(map(_as_sent, names, columns))) != names:
            frame = frame.toDF(*names).selectExpr(*sent)
        for row in fetch(frame):
            yield list(map(_as_received, row, columns))


def _as_sent(name: str, column: Column) -> str:
    if column.kind is Kind.TIMESTAMPTZ:
        return f"UNIX_MICROS({name})"
    if column.kind is Kind.JSON:
        return f"TO_JSON({name})"
    return f"STRING({name})" if column.kind is Kind.OTHER and re.search(r"\binterval\b", column.type) else name


def _as_received(value: Any, column: Column) -> Any:
    if column.kind is Kind.TIMESTAMPTZ and value is not None:
        return _EPOCH + timedelta(microseconds=value)
    return value.asDict(recursive=True) if hasattr(value, "asDict") else value


def _column(field: Any) -> Column:
    declared = field.metadata.get("__CHAR_VARCHAR_TYPE_STRING") or field.dataType.simpleString()
    kind = next((kind for pattern, kind in _KINDS.items() if re.fullmatch(pattern, declared)), Kind.OTHER)
    if kind is Kind.DECIMAL:
        return Column(field.name, declared, kind, field.dataType.precision, field.dataType.scale)
    if kind is Kind.TEXT:
        return Column(field.name, declared, kind, as_text=declared.startswith("char"), collated="collate" in declared)
    return Column(field.name, declared, kind, {"float": 32, "double": 64}.get(declared))


class SparkDriver(Driver):
    dialect_class = Spark
    hears_signals = False  # one that breaks into Py4J can leave the job running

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
        return passthrough(dbapi, SimpleNamespace(cursor=lambda: _Cursor(self.session)), cleanup)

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
            assert isinstance(result.cursor, _Cursor)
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
        if _TOO_LONG in message:
            return CheckError(f"{_TOO_LONG}, and could overflow Java's stack: repeat a class, as in [ab]+, instead")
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


DRIVER = SparkDriver
