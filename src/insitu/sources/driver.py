"""DuckDB's driver, for which a table may also be a file, a lake table or a DataFrame.

Every DuckDB run loads this module, so the others here are imported only where they are needed.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from threading import Event
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import URL, Connection, CursorResult
from sqlglot import exp

from insitu.dialects.driver import first_line
from insitu.dialects.duckdb.driver import DuckDBDriver
from insitu.dialects.relation import Relation
from insitu.dialects.signal import ChangeSignal
from insitu.model import CheckError, DatabaseError, InsituError, RunRecord, Status, SuiteError
from insitu.model.options import RunOptions
from insitu.sources.names import FORMATS, NoSuchSheet, file_format, is_data, is_lake_table, may_be_files, split_option
from insitu.sources.readers import without_unused_parsing
from insitu.sql.trees import Expr

if TYPE_CHECKING:
    from insitu.sources.files import Files
    from insitu.sources.frames import Frame
    from insitu.sources.guess import TypeGuess
    from insitu.sources.lakes import LakeTable

T = TypeVar("T")
_IN_MEMORY = URL.create("duckdb", database=":memory:")
_UNPARSEABLE = re.compile(r"""["'](.*?)( has a value that is not [a-z ]+): ?(.*?)(?:["'](?: to |, expected)|$)""")


class WrongTypeGuess(DatabaseError):
    """A row does not fit the guess. It is not a CheckError, so that it ends the attempt and no check is blamed."""


class FileDriver(DuckDBDriver):
    _frame: "Frame | None" = None
    _guess: "TypeGuess | None" = None
    _run_table: str | None = None  # the first table that was found; any other is one check's

    def __init__(self, *given: Any, options: RunOptions, **more: Any) -> None:
        self._options, self._cancelled, self._side_drivers = options, Event(), list[FileDriver]()
        self._opened: dict[str, Files | LakeTable] = {}
        super().__init__(*given, **more)

    def connect(self, target: Any, cleanup: ExitStack) -> Connection:
        self._cleanup, self._in_database = cleanup, not is_data(target)
        self._is_in_memory = isinstance(target, URL) and (target.database or ":memory:").startswith(":memory:")
        if self._in_database:
            return super().connect(target, cleanup)
        connection = super().connect(_IN_MEMORY, cleanup)
        if isinstance(target, str | os.PathLike):
            self.default_table = os.fspath(target)
            if not may_be_files(self.default_table):  # it is not quoted, as it may be a URL with a password
                raise SuiteError(f"the data must be {FORMATS}, or a URL such as duckdb:///warehouse.duckdb")
        elif is_lake_table(target):
            from insitu.sources.lakes import LakeTable

            lake = LakeTable(target)
            self.default_table, self._opened[lake.location] = lake.location, lake
        elif target is not None:
            from insitu.sources import frames

            self._frame, self.default_table = frames.Frame(target, self.raw), frames.NAME
        return connection

    # Tables

    def relation(self, table: str | Expr) -> Relation:
        if not isinstance(table, str):
            return super().relation(table)
        if self._frame and table == self.default_table:
            found = self._frame.relation(self)
        elif name := self._file_name_of(table):
            found = self.open_files(name).relation(self._driver_for_reading_files(), name)
        elif self._in_database:
            found = super().relation(table)
        else:
            return self._relation_within_target(table)
        self._run_table = self._run_table or table
        return found

    def _file_name_of(self, table: str) -> str | None:
        """The name, with the run's sheet if that applies. None if it means no file: raw.json may be a table."""
        with suppress(CheckError):
            if not may_be_files(table) or (self._in_database and super().relation(table)):
                return None
        takes_sheet = self._options.sheet and self._run_table in (None, table) and not split_option(table)[1]
        return f"{table}#sheet={self._options.sheet}" if takes_sheet else table

    def _relation_within_target(self, table: str) -> Relation:
        """A sheet of the workbook being checked. To a `source` that is one table, any name means that table."""
        path, _ = split_option(self.default_table or self._run_table or "")
        with suppress(NoSuchSheet):
            if file_format(path) == "excel":
                return self.open_files(f"{path}#sheet={table}").relation(self, f"{path}#sheet={table}")
        if self.default_table and not self._run_table:
            name = self.default_table
            return self._frame.relation(self) if self._frame else self.open_files(name).relation(self, name)
        is_in_query = table.startswith('"')  # DuckDB itself reads FROM 'sales.csv'
        error = CheckError if self._run_table or is_in_query else SuiteError
        raise error(f"{table!r} is not {FORMATS}, and no database URL was given")

    def open_files(self, name: str) -> "Files | LakeTable":
        from insitu.sources.files import Files
        from insitu.sources.locations import locate

        if name in self._opened:
            return self._opened[name]
        path, option = split_option(name)
        location = locate(path, with_etags=bool(self._options.history))
        try:
            if location.format in ("delta", "iceberg"):
                from insitu.sources.lakes import open_lake

                self._opened[name] = open_lake(location, option.get("version"))
            else:
                options = {"encoding": self._options.encoding or "utf-8", **option}
                self._opened[name] = Files(self, location, options, self._options, self._cleanup, self._cancelled)
        except ImportError:
            raise CheckError(f"to read {path}, install insitu with the extra [{location.format}]") from None
        return self._opened[name]

    def _driver_for_reading_files(self) -> "FileDriver":
        """Within an open transaction, a second connection, so that a fault in a file cannot abort it."""
        if not self.nested:
            return self
        cursor = self._cleanup.enter_context(self.raw.cursor())
        helper = FileDriver(cursor, self._cleanup, tag=self.tag, options=self._options)
        helper._opened, helper.reveal_values = self._opened, self.reveal_values
        self._side_drivers.append(helper)
        return helper

    def change_signal(self, relation: Relation) -> ChangeSignal | None:
        opened = self._opened.get(relation.label)
        return opened.change_signal(relation) if opened and not relation.copy_of else super().change_signal(relation)

    # Runs

    def run_on(self, table: Any, column_uses: Any, run: Callable[[Any], tuple[RunRecord, T]]) -> tuple[RunRecord, T]:
        record, more = (isinstance(table, str) and self._run_on_guess(table, column_uses, run)) or run(table)
        notices = [opened.notice for opened in self._opened.values() if opened.notice]
        return replace(record, notices=(*record.notices, *notices)), more

    def _run_on_guess(
        self, table: str, column_uses: Any, run: Callable[[Relation], tuple[RunRecord, T]]
    ) -> tuple[RunRecord, T] | None:
        """None if the table is not large text files, or if the types of its first rows did not hold."""
        if not (name := self._file_name_of(table)):
            return None
        from insitu.sources.files import Files

        try:
            files = self.open_files(name)
            if not isinstance(files, Files) or not files.is_worth_sampling:
                return None
            # A wrong guess is an error in the data, which would abort the user's open transaction.
            if self._in_database and self.in_transaction():
                return None
            from insitu.sources.guess import TypeGuess

            guess = TypeGuess(self, name, files, column_uses)
        except CheckError:  # it is a query, or reading all of it will say why
            return None
        self._guess, self._run_table = guess, table
        try:
            record, more = run(guess.relation)
            if not guess.is_proved:
                self.run(guess.proof)
        except WrongTypeGuess:
            return None
        finally:
            self._guess = None
        has_errors = any(result.status is Status.ERRORED for result in record.results)
        return None if has_errors and guess.may_lack_a_key else (record, more)

    def prepare_to_write(self) -> None:
        if self._is_in_memory and self.writable:
            raise SuiteError("this database is in memory, and would vanish with its rows: name a DuckDB file")
        super().prepare_to_write()

    # Statements

    def cancel(self) -> None:
        self._cancelled.set()
        for driver in (self, *self._side_drivers):
            driver.raw.interrupt()

    @contextmanager
    def executing(self, statement: str | Expr) -> Iterator[CursorResult[Any]]:
        sql = statement if isinstance(statement, str) else self.dialect.sql(statement)
        with ExitStack() as stack:
            for opened in self._opened.values():
                stack.enter_context(opened.around_statement(self, sql))
            yield stack.enter_context(super().executing(self._guess.with_proof(sql) if self._guess else sql))

    def translate_error(self, error: BaseException) -> InsituError:
        translated, message = super().translate_error(error), first_line(error).removeprefix("Invalid Input Error: ")
        if self._guess and isinstance(translated, CheckError):
            return WrongTypeGuess("the types of the first rows may not hold, so the run starts again")
        if (self._opened or self._frame) and (found := _UNPARSEABLE.search(message)):
            column, error_text, value = found.groups()
            place = next(filter(None, (opened.find_value(column, value) for opened in self._opened.values())), "")
            return CheckError(f"{column}{error_text}{place}" + (f": {value!r}" if self.reveal_values else ""))
        return next(filter(None, (opened.translate_error(message) for opened in self._opened.values())), translated)

    def failing_query(self, relation: Relation, query: Expr, failing: int | None) -> str:
        """SQL, or else Python where DuckDB alone cannot read a table in it."""
        sql, names = super().failing_query(relation, query, failing), list[str]()
        if original := relation.copy_of:  # a stage, which ends with the run
            stage, real = map(self.dialect.sql, (relation.source, original.with_texts or original.source))
            sql = sql.replace(stage, real)
        elif failing and relation.label in self._opened and not (query.is_star or query.find(exp.Whens)):
            sql = without_unused_parsing(sql, relation.source, self.dialect.sql)  # a user's SQL may use any column
        for opened in self._opened.values():
            if opened.handle and opened.handle in sql:
                sql, names = sql.replace(opened.handle, placeholder(len(names))), [*names, opened.name]
        if names:
            return f"__import__('insitu').query_files({sql!r}, {names!r}{self._target_argument(sql)})"
        return (self._frame and self._frame.pandas_query(self, relation, self.dialect.sql(query), failing)) or sql

    def _target_argument(self, sql: str) -> str:
        """The DataFrame or the database, if the query needs it. A database's tables are named with their schema."""
        if self._frame:
            return ", df"
        if not self._in_database or not re.search(r'(?i)(FROM|JOIN)\s+"?\w+"?\.', sql):
            return ""
        return f", {'duckdb:///' + path!r}" if (path := self.address) else ", connection"


def placeholder(position: int) -> str:
    """Stands in a failing-rows query for what `query_files` must open again."""
    return f"__insitu_files_{position}__"
