"""What a driver finds out about a table, a view, a query or a file."""

from dataclasses import dataclass, field, replace

from sqlglot import exp

from insitu.dialects.coercion import Coercions
from insitu.model import Column
from insitu.sql import trees
from insitu.sql.trees import Expr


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
    texts: tuple[Expr, ...] = ()  # hidden columns that coercions use: a file's numbers and dates as they were written
    with_texts: Expr | None = None  # the source that has them, where `source` does not
    in_order: bool = False  # its rows always arrive in an order of their own, as those of a file do
    is_plain_text: bool = False  # a file that people may have typed, with spaces that they did not mean

    def with_column_aliases(self) -> "Relation":
        """A query whose alias lists its columns, so that those which it leaves unnamed keep the names found here."""
        source, columns = self.source.copy(), [trees.name(column.name) for column in self.columns]
        source.set("alias", exp.TableAlias(this=trees.name(self.name), columns=columns))
        return replace(self, source=source)


@dataclass(frozen=True)
class DeclaredKey:
    """A primary, unique or foreign key in the catalog. The data need not obey it."""

    columns: tuple[str, ...]
    primary: bool = False
    parent: tuple[str, ...] = ()  # a foreign key's schema and table
    parent_columns: tuple[str, ...] = ()
