"""What a driver finds out about a table, a view, a query or a file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from insitu.dialects.coercion import Coercions
from insitu.model import Column
from insitu.sql.trees import Expr


@dataclass(frozen=True, eq=False)
class TypeCoercion:
    """Another way to read a column of a file: its text as numbers or dates, or its numbers as they were written."""

    column: Column
    value: Expr  # NULL where a value cannot be read this way
    strict: Expr  # raises there
    readable: Expr | None = None  # false there, and NULL where there is no value
    usual: bool = False  # most values can be
    doubt: str | None = None  # why it would be a guess
    lossless: bool = False  # it may be stored in place of the text, as 7 may not for 007
    identifies: bool = False  # it tells keys apart better than the column's own type: 1.10 is not version 1.1


@dataclass(frozen=True, eq=False)
class Relation:
    """A table, view or query, bound to its real columns."""

    label: str  # for people
    name: str  # by which a column may be qualified
    source: Expr  # for a FROM clause; it does not depend on the search path
    columns: tuple[Column, ...]
    is_table: bool = False
    row_estimate: int | None = None  # may choose a plan, never an answer
    row_security: bool = field(default=False, kw_only=True)  # a policy may hide some of its rows from this role
    masked_columns: tuple[str, ...] = field(default=(), kw_only=True)  # a policy may change what this role sees
    copy_of: "Relation | None" = field(default=None, kw_only=True)  # when it is a stage, what the user named
    coercions: Coercions = field(default_factory=Coercions, kw_only=True)  # a file's columns in other types
    readings: Callable[[str], Sequence[TypeCoercion]] = lambda column: ()  # may scan a file
    texts: tuple[Expr, ...] = ()  # hidden columns that readings use: a file's numbers and dates as they were written
    with_texts: Expr | None = None  # the source that has them, where `source` does not
    in_order: bool = False  # its rows always arrive in an order of their own, as those of a file do
    is_plain_text: bool = False  # a file that people may have typed, with spaces that they did not mean


@dataclass(frozen=True)
class DeclaredKey:
    """A primary, unique or foreign key in the catalog. The data need not obey it."""

    columns: tuple[str, ...]
    primary: bool = False
    parent: tuple[str, ...] = ()  # a foreign key's schema and table
    parent_columns: tuple[str, ...] = ()
