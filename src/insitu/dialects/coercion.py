"""How a check asks for a column of a file or a DataFrame in another type. `sources/` gives the answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from insitu.model import Column
from insitu.sql.trees import Expr


class Purpose(Enum):
    """Why another type is wanted, which decides how well the column's values must fit it."""

    REQUIRED = auto()  # the check cannot run without it, however few values fit
    SOME_FIT = auto()  # only if at least one value has that type, or the column is empty
    MOST_FIT = auto()  # only if most values have that type, or the column is empty
    ORDER = auto()  # as MOST_FIT, to put values in order; raises Unsupported if their order as text would be wrong
    SELECTOR = auto()  # `each: {type: ...}`: the type that the column would have but for a few unparseable values
    STORAGE = auto()  # a type that can be stored in place of the text, as 7 cannot for 007
    KEY = auto()  # numbers as they were written, where that tells keys apart: version 1.10 is not 1.1
    NESTED = auto()  # a JSON column as DuckDB's structs and lists


@dataclass(frozen=True, eq=False)
class TypeCoercion:
    """A column in another type: text as numbers or dates, or numbers and dates as they were written."""

    column: Column
    value: Expr  # NULL where a value cannot be parsed
    strict: Expr  # raises there
    readable: Expr | None = None  # false there, and NULL where there is no value


class Coercions:
    """The other types of a relation's columns. A database's columns have none."""

    unlisted: tuple[Column, ...] = ()  # a check may name these, which are not among the table's columns: `filename`
    error_values: tuple[str, ...] = ()  # a workbook's, such as #DIV/0!, which fail every check of a row

    def find(
        self,
        column: str,
        purpose: Purpose,
        accepts: Callable[[Column], bool] = lambda column: True,
        missing: Sequence[str] = (),
    ) -> TypeCoercion | None:
        """The first other type that the caller accepts. Texts in `missing` do not count as values.

        It may scan the file, and raises CheckError if the values could be read in two ways.
        """
        return None

    def has_type(self, column: str, type_name: str) -> bool | None:
        """Whether a DataFrame's own library gives the column this type, such as int8. None if it has no say."""
        return None

    def stored_name(self, name: str) -> str:
        """The relation's name for a DataFrame's column. DuckDB cannot tell `id` from `ID`, so both are renamed."""
        return name
