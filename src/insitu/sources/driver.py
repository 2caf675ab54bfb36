"""DuckDB's driver, for which a table may also be a file or a DataFrame.

Every DuckDB run loads this module, so the others here are imported only where a file or a DataFrame needs them.
"""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Connection, CursorResult, Engine
from sqlglot import exp

from insitu.dialects.driver import first_line
from insitu.dialects.duckdb.driver import DuckDBDriver, in_memory
from insitu.dialects.duckdb.writer import DuckDBWriter
from insitu.dialects.relation import Guess, Relation
from insitu.model import CheckError, InsituError, SuiteError
from insitu.sql.trees import Expr

if TYPE_CHECKING:
    from insitu.sources.files import Files
    from insitu.sources.frames import Frame

_SUFFIX = re.compile(
    r".\.(?:(?P<csv>csv|tsv|psv|txt)|(?P<json>jsonl|ndjson|json))(?:\.gz)?\Z|.\.(?P<parquet>parquet|pq)\Z", re.I
)
_FORMATS = "a .csv, .tsv, .txt, .parquet, .jsonl or .json file"
_STRAY = re.compile(r"""["'](.*?)( has a value that is not [a-z ]+): ?(.*?)(?:["'](?: to |, expected)|$)""")


class LocalDriver(DuckDBDriver):
    def connect(self, target: Any, cleanup: ExitStack) -> Connection:
        self._files: Files | None = None
        self._frame: Frame | None = None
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
            from insitu.sources import frames

            self._frame, self.default_table = frames.Frame(target, raw), frames.NAME
        return super().connect(raw, cleanup)

    def relation(self, table: str | Expr) -> Relation:
        relation, self._has_table = self._relation(table), True
        return relation

    def _relation(self, table: str | Expr) -> Relation:
        if not isinstance(table, str):
            return super().relation(table)
        if self._frame and table == self.default_table:
            return self._frame.relation(self)
        if file_format := _file_format(table):
            return self._in_a_schema(table) or self._opened().relation(self._reader(), table, file_format)
        if not self._in_database:
            error = CheckError if self._has_table else SuiteError  # one check's own table, or the run's
            raise error(f"{table!r} is not {_FORMATS}, and no database URL was given")
        return super().relation(table)

    def guess(self, table: str) -> Guess | None:
        """A wrong guess is an error in the data, which would abort the user's open transaction."""
        if _file_format(table) != "csv" or self.in_transaction() or self._in_a_schema(table):
            return None
        with suppress(CheckError):  # reading all of it will say why
            guess = self._opened().guess(self, table)
            self._has_table = guess is not None
            return guess
        return None

    def _in_a_schema(self, table: str) -> Relation | None:
        """raw.json may also be a table."""
        with suppress(CheckError):
            return super().relation(table) if self._in_database else None
        return None

    def _opened(self) -> "Files":
        from insitu.sources.files import Files

        self._files = self._files or Files()
        return self._files

    def _reader(self) -> "LocalDriver":
        """Within an open transaction, a second connection, so that a fault in a file cannot abort it."""
        if not self._nested:
            return self
        aside = LocalDriver(self._cleanup.enter_context(self.raw.cursor()), self._cleanup, tag=self.tag)
        aside._files = self._files
        self._asides.append(aside)
        return aside

    def writer(self) -> DuckDBWriter:
        if self._vanishes and self.writable:
            raise SuiteError("this database is in memory, and would vanish with its rows: name a DuckDB file")
        return super().writer()

    def cancel(self) -> None:
        if self._files:
            self._files.cancelled.set()
        for driver in (self, *self._asides):
            driver.raw.interrupt()

    @contextmanager
    def executing(self, statement: str | Expr) -> Iterator[CursorResult[Any]]:
        with super().executing(statement) as result:
            yield result
        if self._files:
            self._files.refuse_changes()

    def translate_error(self, error: BaseException) -> InsituError:
        message = first_line(error).removeprefix("Invalid Input Error: ")
        if stray := _STRAY.search(message):
            column, complaint, value = stray.groups()
            place = self._files.place_of(column, value) if self._files else ""
            return CheckError(f"{column}{complaint}{place}" + (f": {value!r}" if self.reveal_values else ""))
        return (self._files and self._files.translate_error(message)) or super().translate_error(error)

    def failing_query(self, relation: Relation, query: exp.Query, failing: int | None) -> str:
        in_pandas = self._frame and self._frame.pandas_query(self, relation, query, failing)
        return in_pandas or super().failing_query(relation, query, failing)


def _file_format(name: str) -> str | None:
    found = _SUFFIX.search(name)
    return found and found.lastgroup
