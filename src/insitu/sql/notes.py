"""What insitu knows about a node that its SQL does not say, and `traits`, which sums that up for a whole expression.

sqlglot's classes may be compiled, so cannot be subclassed. A note is an argument that the node does not render.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from sqlglot import exp

from insitu.sql.trees import Expr

E = TypeVar("E", bound=Expr)


class Dependency(StrEnum):
    """Something other than its own row that a value may depend on."""

    WINDOW = "other rows"
    SUBQUERY = "a subquery or another table"
    CLOCK = "the time"
    CHANCE = "chance"
    UNKNOWN = "a function or syntax that insitu does not know"


@dataclass(frozen=True)
class Traits:
    """Each errs on the safe side: a column that may be read is listed, and what may raise is said to."""

    columns: frozenset[str] = frozenset()
    may_raise: bool = False  # on some values, as a user's cast or division may
    depends_on: frozenset[Dependency] = frozenset()
    needs_utc: bool = False  # in a session with another time zone, it may give another answer


@dataclass(frozen=True)
class UserSql:
    """On the node that holds a user's text."""

    traits: Traits
    subjects: tuple[str, ...] = ()  # the columns that it is about: those that it names outside subqueries
    is_condition: bool = False  # it is plainly true or false, so the engine need not be asked for its type
    shares_scan: bool = False  # it is made of aggregates that are cheap beside others, and has the check's filter
    shows_no_cell: bool = False  # it reads columns only through counts, sums and averages, so its value is no cell's


@dataclass(frozen=True)
class Lookup:
    """On a column of a joined subquery."""

    join: exp.Join
    not_exists: Expr | None = None  # true where the join finds no row, in a form that needs no join
    row_estimate: int | None = None  # of the table that is joined


@dataclass(frozen=True)
class WindowName:
    """On a window: the name of the column that holds its value in a failing-rows query."""

    name: str
    wraps_user_sql: bool = False  # it is no real window, but a user's expression that has windows in it


@dataclass(frozen=True)
class RawTextColumn:
    """On a column that holds a file's cell as it was written. A query that uses one reads `Relation.with_texts`."""


Note = Traits | UserSql | Lookup | WindowName | RawTextColumn


def with_note(node: E, note: Note) -> E:
    return type(node)(**{**node.args, "note": note})


def note_of(node: Expr) -> Note | None:
    return node.args.get("note")


def mark_may_raise(value: Expr) -> Expr:
    """Marks a conversion that may fail on the data."""
    return with_note(value, Traits(may_raise=True))


def traits(*expressions: Expr | None) -> Traits:
    """Of bound expressions or queries, taken together. With no `depends_on`, a row's value rests on that row alone."""
    columns, depends_on, noted = set[str](), set[Dependency](), list[Traits]()
    stack = [expression for expression in expressions if expression is not None]
    while stack:
        node = stack.pop()
        kind, note = type(node), node.args.get("note")
        if isinstance(note, Lookup):
            depends_on.add(Dependency.SUBQUERY)
            stack.append(note.join)
            continue
        if note and isinstance(note, Traits | UserSql):
            noted.append(note if isinstance(note, Traits) else note.traits)
        if kind is exp.Window:
            depends_on.add(Dependency.WINDOW)
        if kind is exp.Column:
            columns.update([] if type(node.this) is exp.Star else [node.name])
        elif kind is not exp.Literal and kind is not exp.Identifier:
            stack.extend(node.iter_expressions())
    return Traits(
        frozenset(columns.union(*(part.columns for part in noted))),
        any(part.may_raise for part in noted),
        frozenset(depends_on.union(*(part.depends_on for part in noted))),
        any(part.needs_utc for part in noted),
    )
