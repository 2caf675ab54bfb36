"""Files and DataFrames, read by DuckDB: as the target itself, or as tables beside those of a DuckDB database.

Every DuckDB run loads this module, so the others here are imported only where a file or a DataFrame needs them.
"""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Connection, CursorResult, Engine
from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.driver import Relation, first_line
from insitu.dialects.duckdb.driver import DuckDBDriver, in_memory
from insitu.dialects.duckdb.writer import DuckDBWriter
from insitu.dialects.trees import Expr
from insitu.model import CheckError, DatabaseError, InsituError, SuiteError

if TYPE_CHECKING:
    from insitu.dialects.local.layout import Layout

_SUFFIX = re.compile(
    r".\.(?:(?P<csv>csv|tsv|psv|txt)|(?P<json>jsonl|ndjson|json))(?:\.gz)?\Z|.\.(?P<parquet>parquet|pq)\Z", re.I
)
_FRAME, _POSITION = "df", "__position"
_FORMATS = "a .csv, .tsv, .txt, .parquet, .jsonl or .json file"


class LocalDriver(DuckDBDriver):
    def connect(self, target: Any, cleanup: ExitStack) -> Connection:
        self._layouts: list[Layout] = []
        self._versions: dict[Path, tuple[int, int] | None] = {}
        self._files = cache(self._file_relation)  # it takes a scan, and a file that changes ends the run anyway
        self._frame: Any = None
        self._has_table = False
        self._cleanup, self._asides = cleanup, list[LocalDriver]()
        self._in_database = isinstance(target, URL | Engine | Connection) or hasattr(target, "interrupt")
        self._vanishes = isinstance(target, URL) and (target.database or ":memory:").startswith(":memory:")
        if self._in_database:
            return super().connect(target, cleanup)
        raw = cleanup.enter_context(in_memory())
        if isinstance(target, str | os.PathLike):
            self.default_table = os.fspath(target)
            if not _file_format(self.default_table):  # it is not quoted, as it may be a URL with a password
                raise SuiteError(f"the data must be {_FORMATS}, or a URL such as duckdb:///warehouse.duckdb")
        elif target is not None:
            from insitu.dialects.local.frames import to_arrow

            self._frame, self.default_table = target, _FRAME
            try:
                self._table, self._loose = to_arrow(target)
                raw.register(_FRAME, self._table)
            except InsituError:
                raise
            except Exception as error:  # each library has errors of its own
                raise DatabaseError(f"cannot read the DataFrame: {type(error).__name__}: {first_line(error)}") from None
        return super().connect(raw, cleanup)

    def relation(self, table: str | Expr) -> Relation:
        relation, self._has_table = self._relation(table), True
        return relation

    def _relation(self, table: str | Expr) -> Relation:
        if not isinstance(table, str):
            return super().relation(table)
        if self._frame is not None and table == _FRAME:
            return self._frame_relation()
        if file_format := _file_format(table):
            with suppress(CheckError):  # raw.json may also be a table in a schema
                if self._in_database:
                    return super().relation(table)
            return self._files(table, file_format)
        if not self._in_database:
            error = CheckError if self._has_table else SuiteError  # one check's own table, or the run's
            raise error(f"{table!r} is not {_FORMATS}, and no database URL was given")
        return super().relation(table)

    def _file_relation(self, name: str, file_format: str) -> Relation:
        from insitu.dialects.local import csv_file, files, layout

        path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111  (Path's own raises on an unknown user)
        if not os.path.isfile(path) and not (file_format == "parquet" and glob.glob(str(path), recursive=True)):  # noqa: PTH113, PTH207
            is_pattern = file_format != "parquet" and re.search("[*?]", name)
            raise CheckError(f"there is no file {path}" + ", and only Parquet is read by a pattern" * bool(is_pattern))
        self._versions.setdefault(path, _version(path))
        driver = self._aside() if self.fragile else self
        if file_format != "csv":
            return (files.json_relation if file_format == "json" else files.parquet_relation)(driver, name, path)
        self._layouts.append(layout.find_layout(path))
        return csv_file.csv_relation(driver, name, self._layouts[-1])

    def _aside(self) -> "LocalDriver":
        """A second connection, on which a fault in a file cannot abort the user's open transaction."""
        aside = LocalDriver(self._cleanup.enter_context(self.raw.cursor()), self._cleanup, tag=self.tag)
        self._asides.append(aside)
        return aside

    def writer(self) -> DuckDBWriter:
        if self._vanishes and self.writable:
            raise SuiteError("this database is in memory, and would vanish with its rows: name a DuckDB file")
        return super().writer()

    def cancel(self) -> None:
        for driver in (self, *self._asides):
            driver.raw.interrupt()

    def _frame_relation(self) -> Relation:
        from insitu.dialects.local.cells import text_readings

        source = trees.table(_FRAME)
        readings = cache(lambda name: tuple(text_readings(self.run, source, name)) if name in self._loose else ())
        return Relation("DataFrame", _FRAME, source, self.describe(source), readings=readings)

    @contextmanager
    def executing(self, statement: str | Expr) -> Iterator[CursorResult[Any]]:
        """A file has no snapshot, so one that changes ends the run."""
        with super().executing(statement) as result:
            yield result
        for path, version in self._versions.items():
            if _version(path) != version:
                raise DatabaseError(f"{path} changed while it was being read", transient=True)

    def explain(self, error: BaseException) -> InsituError:
        from insitu.dialects.local.cells import STRAY

        message = first_line(error).removeprefix("Invalid Input Error: ")
        if found := re.search(rf"""["'](.*?)({STRAY}[a-z ]+): ?(.*?)(?:["'](?: to |, expected)|$)""", message):
            return CheckError(self._stray(*found.groups()))
        if found := re.match(
            r'(Malformed JSON|JSON transform error) in file "(.*?)",.*? in (line|record)\S* (\d+)', message
        ):
            return CheckError(f"{found[2]} has something other than a JSON object, near {found[3]} {found[4]}")
        if re.match(r"(No magic bytes found|File '.*' too small)", message):
            return CheckError(message)
        return super().explain(error)

    def _stray(self, column: str, complaint: str, value: str) -> str:
        from insitu.dialects.local.files import distinct_names

        lines = (
            f" on line {line} of {layout.path.name}"
            for layout in self._layouts
            if column in (names := distinct_names(layout.header))
            and (line := layout.line_of(names.index(column), value))
        )
        return f"{column}{complaint}{next(lines, '')}" + (f": {value!r}" if self.reveal_values else "")

    def failing_query(self, relation: Relation, query: exp.Query, failing: int | None) -> str:
        """For pandas, an expression on `df`, unless the check's own query returns something other than its rows."""
        if relation.label == "DataFrame" and hasattr(self._frame, "iloc") and _frame_in(query):
            from insitu.dialects.local.frames import pandas_query

            if len(positions := self._positions(query) if failing else []) == failing:
                return pandas_query(self._frame, positions)
        return super().failing_query(relation, query, failing)

    def _positions(self, query: exp.Query) -> list[int]:
        from insitu.dialects.local.frames import with_positions

        self.raw.register("numbered", with_positions(self._table, _POSITION))
        query = query.copy()
        if table := _frame_in(query):
            table.replace(exp.Table(this=trees.name("numbered"), alias=exp.TableAlias(this=trees.name(_FRAME))))
        query.set("expressions", [trees.call("LIST", trees.column(_POSITION, _FRAME))])
        query.set("order", None)
        with suppress(CheckError):  # a user's query may filter by a name that it selected
            return sorted(self.run(query)[0][0] or ())
        return []


def _file_format(name: str) -> str | None:
    found = _SUFFIX.search(name)
    return found and found.lastgroup


def _frame_in(query: Expr, *, whole_rows: bool = False) -> exp.Table | None:
    """The DataFrame in the query's FROM, if each row of the query is one of its rows."""
    source = query.args.get("from_")
    reshaped = any(map(query.args.get, ("group", "having", "qualify", "distinct", "limit", "with_")))
    if source is None or reshaped or source.this.alias_or_name != _FRAME or (whole_rows and not query.is_star):
        return None
    if isinstance(source.this, exp.Subquery):
        return _frame_in(source.this.this, whole_rows=True)
    return source.this if source.this.name == _FRAME and not source.this.args.get("joins") else None


def _version(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (status := path.stat()).st_mtime_ns, status.st_size
    return None


DRIVER = LocalDriver
