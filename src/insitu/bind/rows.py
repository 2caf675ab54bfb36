"""A set of rows, and the SELECT that evaluates expressions on them.

An expression carries all that it needs. A value looked up in another relation carries its join, and a window
may stand anywhere, even in a filter. So one predicate serves the count, the query, the samples and the quarantine.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from zlib import crc32

from sqlglot import exp

from insitu.dialects import Dialect, Relation
from insitu.model import Column
from insitu.sql import trees
from insitu.sql.notes import Hidden, Lookup, Named, note_of, with_note
from insitu.sql.trees import Expr
from insitu.sql.wording import worded

POSITION = trees.column("__insitu_position")  # by which a window may order a relation that is `in_order`


@dataclass(frozen=True, eq=False)
class Rows:
    relation: Relation
    dialect: Dialect
    where: Expr | None = None  # applied before any window
    by: tuple[Expr, ...] = ()  # a measure of these rows has one value for each distinct tuple of these
    database: str | None = None  # one of the run's `sources`; None is the database being validated

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {column.name: column for column in self.relation.columns}

    def narrowed(self, where: Expr | None) -> "Rows":
        return self if where is None else replace(self, where=trees.both(self.where, where))

    def select(self, columns: Sequence[Expr], *, where: Expr | None = None, **clauses: Any) -> exp.Select:
        """`clauses` are those of `trees.select`."""
        name, group = self.relation.name, clauses.get("group", ())
        needs = list(needs_of([*columns, where, self.where, *group]))
        windows = list(dict.fromkeys(node for node in needs if isinstance(node, exp.Window)))
        within = list(needs_of(part for window in windows for part in window.iter_expressions()))
        needs_texts = any(isinstance(node, exp.Column) for node in (*needs, *within))
        source = (self.relation.with_texts if needs_texts else None) or self.relation.source
        if not windows:
            return trees.select(columns, source, joins=_joins(needs), where=trees.both(self.where, where), **clauses)

        if any(POSITION in window.find_all(exp.Column) for window in windows):
            numbered = [exp.Star(), trees.alias(trees.over(trees.call("ROW_NUMBER")), POSITION.name)]
            source = trees.subquery(trees.select(numbered, source), name)
        first = self.where
        if any(isinstance(node, exp.Window) for node in needs_of([first])):
            unfiltered = Rows(replace(self.relation, source=source, with_texts=None), self.dialect)
            carried = self._carried([*columns, where, *group, *clauses.get("order", ())])
            source, first = trees.subquery(unfiltered.select(carried, where=first), name), None
        names = self._names(windows)
        columns, where = [_lift(column, names) for column in columns], where and _lift(where, names)
        clauses |= {"group": [_lift(value, names) for value in group]}
        carried = self._carried(
            [*columns, where, *clauses["group"], *clauses.get("order", ()), clauses.get("having")], names.values()
        )
        computed = [trees.alias(_computed(window), called) for window, called in names.items()]
        inner = trees.select([*carried, *computed], source, joins=_joins([*needs_of([first]), *within]), where=first)
        joins = _joins(needs_of([*columns, where, *group]))
        return trees.select(columns, trees.subquery(inner, name), joins=joins, where=where, **clauses)

    def failing_query(self, columns: Sequence[Expr], where: Expr, order: Sequence[Expr] = ()) -> exp.Select:
        """As `select`, worded for a person to read."""
        return replace(self, where=self.where and worded(self.where)).select(columns, where=worded(where), order=order)

    def _names(self, windows: Iterable[exp.Window]) -> dict[exp.Window, str]:
        taken, names = {name.lower() for name in self.columns}, {}
        for window in windows:
            name = stem = note.name if isinstance(note := note_of(window), Named) else "windowed"
            copies = 1
            while name.lower() in taken:
                name = f"{stem}_{(copies := copies + 1)}"
            taken.add(name.lower())
            names[window] = name
        return names

    def _carried(self, expressions: Sequence[Expr | None], computed: Iterable[str] = ()) -> list[Expr]:
        """The columns that these need from a subquery, and no others, since a role may be granted only some."""
        roots = [*filter(None, expressions), *(join.args["on"] for join in _joins(needs_of(expressions)))]
        if any(root.is_star for root in roots):
            return [exp.Column(this=exp.Star(), table=trees.name(self.relation.name))]
        names: dict[str, None] = {}
        for root in roots:
            outer = {id(node) for node in root.walk(prune=lambda node: isinstance(node, exp.Select))}
            for node in root.find_all(exp.Column):
                is_ours = node.table in ("", self.relation.name) and not node.is_star
                if is_ours and (id(node) in outer or node.name in self.columns or note_of(node)):
                    names[node.name] = None
        return [trees.column(name) for name in names if name not in computed]


def look_up(query: exp.Select, on: Sequence[Expr], dialect: Dialect, *, null_safe: bool = False) -> list[Expr]:
    """The query's columns, from its one row whose first columns equal `on`; NULL where it has none."""
    names = [f"__column{n}" for n in range(1, len(query.expressions) + 1)]
    query = exp.Select(**{**query.args, "expressions": list(map(trees.alias, query.expressions, names))})
    called = f"lookup_{crc32(' '.join(map(dialect.sql, [query, *on])).encode()):08x}"
    columns = [trees.column(name, called) for name in names]
    equal = dialect.null_safe_eq if null_safe else lambda left, right: trees.compare(left, "=", right)
    join = exp.Join(this=trees.subquery(query, called), side="LEFT", on=trees.and_(*map(equal, on, columns)))
    return [with_note(column, Lookup(join)) for column in columns]


def needs_of(expressions: Iterable[Expr | None]) -> Iterator[Expr]:
    """The windows, joins and hidden columns that these expressions rely on. A subquery of a table provides its own."""
    stack = [expression for expression in expressions if expression is not None][::-1]
    while stack:
        node = stack.pop()
        if type(node) is exp.Column:
            if isinstance(note := note_of(node), Lookup):
                yield note.join
                stack.append(note.join.args["on"])
            elif isinstance(note, Hidden):
                yield node
        elif type(node) is exp.Window:
            yield node
        elif type(node) is not exp.Literal and not (type(node) is exp.Select and "from_" in node.args):
            stack.extend(node.iter_expressions(reverse=True))


def _joins(needs: Iterable[Expr]) -> list[exp.Join]:
    return list({node.this.alias: node for node in needs if isinstance(node, exp.Join)}.values())


def _computed(window: exp.Window) -> Expr:
    is_whole = isinstance(note := note_of(window), Named) and note.whole
    return window.this if is_whole else window  # type: ignore[no-any-return]


def _lift(expression: Expr, names: dict[exp.Window, str]) -> Expr:
    def lifted(node: Expr) -> Expr:
        if isinstance(node, exp.Select):
            return node.copy()  # a replaced node is not entered
        return trees.column(names[node]) if isinstance(node, exp.Window) else node

    return expression.transform(lifted)
