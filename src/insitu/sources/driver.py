"""DuckDB's driver, for which a table may also be a file or a DataFrame.

Every DuckDB run loads this module, so the others here are imported only where a file or a DataFrame needs them.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import URL, Connection, CursorResult

from insitu.dialects.driver import first_line
from insitu.dialects.duckdb.driver import DuckDBDriver, in_memory
from insitu.dialects.relation import Relation
from insitu.model import CheckError, InsituError, RunRecord, Status, SuiteError
from insitu.sources.names import FORMATS, file_format, is_data
from insitu.sql.trees import Expr

if TYPE_CHECKING:
    from insitu.sources.files import Files
    from insitu.sources.frames import Frame
    from insitu.sources.guess import Guess

T = TypeVar("T")


class FileDriver(DuckDBDriver):
    _files: "Files | None" = None
    _frame: "Frame | None" = None
    _guess: "Guess | None" = None
    _has_table = False

    def connect(self, target: Any, cleanup: ExitStack) -> Connection:
        self._cleanup, self._helpers = cleanup, list[FileDriver]()
        self._in_database = not is_data(target)
        self._vanishes = isinstance(target, URL) and (target.database or ":memory:").startswith(":memory:")
        if self._in_database:
            return super().connect(target, cleanup)
        raw = cleanup.enter_context(in_memory())
        if isinstance(target, str | os.PathLike):
            self.default_table = os.fspath(target)
            if not file_format(self.default_table):  # it is not quoted, as it may be a URL with a password
                raise SuiteError(f"the data must be {FORMATS}, or a URL such as duckdb:///warehouse.duckdb")
        elif target is not None:
            from insitu.sources import frames

            self._frame, self.default_table = frames.Frame(target, raw), frames.NAME
        return super().connect(raw, cleanup)

    @property
    def files(self) -> "Files":
        from insitu.sources.files import Files

        self._files = self._files or Files()
        return self._files

    def relation(self, table: str | Expr) -> Relation:
        if self._frame and table == self.default_table:
            found = self._frame.relation(self)
        elif isinstance(table, str) and (format_name := self._format_of(table)):
            found = self.files.relation(self._reader(), table, format_name)
        elif isinstance(table, str) and not self._in_database:
            error = CheckError if self._has_table else SuiteError  # one check's other table, or the run's
            raise error(f"{table!r} is not {FORMATS}, and no database URL was given")
        else:
            found = super().relation(table)
        self._has_table = True
        return found

    def _format_of(self, table: str) -> str | None:
        """None if it is not a file. raw.json may also be a table in a schema."""
        with suppress(CheckError):
            if not file_format(table) or (self._in_database and super().relation(table)):
                return None
        return file_format(table)

    def _reader(self) -> "FileDriver":
        """Within an open transaction, a second connection, so that a fault in a file cannot abort it."""
        if not self.nested:
            return self
        helper = FileDriver(self._cleanup.enter_context(self.raw.cursor()), self._cleanup, tag=self.tag)
        helper._files, helper.reveal_values = self.files, self.reveal_values
        self._helpers.append(helper)
        return helper

    def run_on_guess(
        self, table: str, written: Any, run: Callable[[Relation], tuple[RunRecord, T]]
    ) -> tuple[RunRecord, T] | None:
        """None if the table is not a large text file, or if the types of its first rows did not hold."""
        if not (format_name := self._format_of(table)) or self.in_transaction():  # which a wrong guess would abort
            return None
        from insitu.sources.guess import Guess, WrongGuess, needed_columns

        if (sample := self.files.sample(self, table, format_name)) is None:
            return None
        needed = needed_columns(written, sample.columns)
        if needed is None and not sample.is_csv:  # a later record may have another key
            return None
        guess = Guess(self.run, self.dialect, table, sample, sample.columns if needed is None else needed)
        self._guess, self._has_table = guess, True
        try:
            record, more = run(guess.relation)
            if not guess.is_proved:
                self.run(guess.proof)
        except WrongGuess:
            return None
        finally:
            self._guess = None
        lacks_a_key = not sample.is_csv and any(result.status is Status.ERRORED for result in record.results)
        return None if lacks_a_key else (record, more)

    def prepare_to_write(self) -> None:
        if self._vanishes and self.writable:
            raise SuiteError("this database is in memory, and would vanish with its rows: name a DuckDB file")
        super().prepare_to_write()

    def cancel(self) -> None:
        if self._files:
            self._files.cancelled.set()
        for driver in (self, *self._helpers):
            driver.raw.interrupt()

    @contextmanager
    def executing(self, statement: str | Expr) -> Iterator[CursorResult[Any]]:
        if self._guess and isinstance(statement, str):
            statement = self._guess.with_proof(statement)
        with super().executing(statement) as result:
            yield result
        if self._files:
            self._files.refuse_changes()

    def translate_error(self, error: BaseException) -> InsituError:
        translated = super().translate_error(error)
        if self._guess and isinstance(translated, CheckError):
            return self._guess.failure()
        message = first_line(error).removeprefix("Invalid Input Error: ")
        if self._files or self._frame:
            return self.files.translate_error(message, reveal_values=self.reveal_values) or translated
        return translated

    def failing_query(self, relation: Relation, query: Expr, failing: int | None) -> str:
        in_pandas = self._frame and self._frame.pandas_query(self, relation, query, failing)
        return in_pandas or super().failing_query(relation, query, failing)
