"""A set of rows, and the SELECT that evaluates expressions on them.

An expression carries all that it needs. A value looked up in another relation carries its join, and a window
may stand anywhere, even in a filter. So one predicate serves the count, the query, the samples and the quarantine.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from insitu.dialects import Dialect, Relation
from insitu.sql import trees
from insitu.sql.notes import Hidden, Lookup, note_of, with_note
from insitu.sql.trees import Expr

POSITION = trees.column("__insitu_position")  # by which a window may order a relation that is `in_order`


@dataclass(frozen=True, eq=False)
class Rows:
    relation: Relation
    dialect: Dialect
    where: Expr | None = None  # applied before any window
    by: tuple[Expr, ...] = ()  # a measure of these rows has one value for each distinct tuple of these
    database: str | None = None  # one of the run's `sources`; None is the database being validated

    def narrowed(self, where: Expr | None) -> "Rows":
        return self if where is None else replace(self, where=trees.both(self.where, where))

    def select(self, columns: Sequence[Expr], *, where: Expr | None = None, **clauses: Any) -> exp.Select:
        """`clauses` are those of `trees.select`."""
        first = self.where
        needs = list(needs_of([*columns, where, first, *clauses.get("group", ())]))
        windows = list(dict.fromkeys(node for node in needs if isinstance(node, exp.Window)))
        within = list(needs_of(part for window in windows for part in window.iter_expressions()))
        needs_texts = any(isinstance(node, exp.Column) for node in (*needs, *within))
        source = (self.relation.with_texts if needs_texts else None) or self.relation.source
        if any(POSITION in window.find_all(exp.Column) for window in windows):
            numbered = [exp.Star(), trees.alias(trees.over(trees.call("ROW_NUMBER")), POSITION.name)]
            source = trees.subquery(trees.select(numbered, source), self.relation.name)
        if windows:
            names = {window: f"__window{n}" for n, window in enumerate(windows, 1)}
            everything = exp.Column(this=exp.Star(), table=trees.name(self.relation.name))
            inner = [everything, *(trees.alias(window, name) for window, name in names.items())]
            joins = _joins([*needs_of([first]), *within])
            source = trees.subquery(trees.select(inner, source, joins=joins, where=first), self.relation.name)
            columns, where, first = [_lift(c, names) for c in columns], where and _lift(where, names), None
        return trees.select(columns, source, joins=_joins(needs), where=trees.both(first, where), **clauses)

    def failing_query(self, columns: Sequence[Expr], where: Expr, order: Sequence[Expr] = ()) -> exp.Select:
        """As `select`, worded for a person to read."""
        return self.select(columns, where=where, order=order)


def looked_up(join: exp.Join, column: str) -> Expr:
    """A column of a joined subquery, which must match each row at most once."""
    return with_note(trees.column(column, join.this.alias), Lookup(join))


def needs_of(expressions: Iterable[Expr | None]) -> Iterator[Expr]:
    """The windows, joins and hidden columns that these expressions rely on. A subquery provides its own."""
    stack = [expression for expression in expressions if expression is not None][::-1]
    while stack:
        node = stack.pop()
        if type(node) is exp.Column:
            if isinstance(note := note_of(node), Lookup):
                yield note.join
                stack.append(note.join.args["on"])
            elif isinstance(note, Hidden) or node.meta_get("hidden"):
                yield node
        elif type(node) is exp.Window:
            yield node
        elif type(node) not in (exp.Literal, exp.Select):
            stack.extend(node.iter_expressions(reverse=True))


def _joins(needs: Iterable[Expr]) -> list[exp.Join]:
    return list({node.this.alias: node for node in needs if isinstance(node, exp.Join)}.values())


def _lift(expression: Expr, names: dict[exp.Window, str]) -> Expr:
    def lifted(node: Expr) -> Expr:
        if isinstance(node, exp.Select):
            return node.copy()  # a replaced node is not entered
        return trees.column(names[node]) if isinstance(node, exp.Window) else node

    return expression.transform(lifted)
