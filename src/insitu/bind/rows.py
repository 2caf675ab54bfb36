"""A set of rows, and the SELECT that evaluates expressions on them.

An expression carries all that it needs. A value looked up in another relation carries its join, and a window
may stand anywhere, even in a filter. So one predicate serves the count, the query, the samples and the quarantine.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any
from zlib import crc32

from sqlglot import exp

from insitu.bind.field import Field
from insitu.dialects import Dialect, Relation
from insitu.model import Column
from insitu.sql import trees
from insitu.sql.notes import Lookup, RawTextColumn, WindowName, note_of, with_note
from insitu.sql.trees import Expr
from insitu.sql.wording import in_plain_wording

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

    @cached_property
    def field(self) -> Callable[[str], Field]:
        """By a column's real name. Checks get the same trees for it, so a test that they share is rendered once."""
        columns, dialect, coercions = self.columns, self.dialect, self.relation.coercions
        return cache(lambda name: Field.of(columns[name], trees.column(name), dialect, coercions))

    def narrowed(self, where: Expr | None) -> "Rows":
        return self if where is None else replace(self, where=trees.both(self.where, where))

    def select(self, columns: Sequence[Expr], *, where: Expr | None = None, **clauses: Any) -> exp.Select:
        """`clauses` are those of `trees.select`."""
        name, outputs = self.relation.name, [*columns, where, *clauses.get("group", ())]
        needs = list(needs_of([*outputs, self.where]))
        windows = list(dict.fromkeys(node for node in needs if isinstance(node, exp.Window)))
        within = list(needs_of(part for window in windows for part in window.iter_expressions()))
        needs_texts = any(isinstance(node, exp.Column) for node in (*needs, *within))
        source = (self.relation.with_texts if needs_texts else None) or self.relation.source
        if not windows:
            return trees.select(
                columns, source, joins=_distinct_joins(needs), where=trees.both(self.where, where), **clauses
            )

        if any(POSITION in window.find_all(exp.Column) for window in windows):
            numbered = [exp.Star(), trees.alias(trees.over(trees.call("ROW_NUMBER")), POSITION.name)]
            source = trees.subquery(trees.select(numbered, source), name)
        outputs += [*clauses.get("order", ()), clauses.get("having")]
        if any(isinstance(node, exp.Window) for node in needs_of([self.where])):  # it is applied a level further in
            every_row = Rows(replace(self.relation, source=source, with_texts=None), self.dialect)
            source = trees.subquery(every_row.select(self._columns_to_carry(outputs), where=self.where), name)
            filtered = Rows(replace(self.relation, source=source, with_texts=None), self.dialect)
            return filtered.select(columns, where=where, **clauses)

        names = self._window_column_names(windows)
        lifted = [output and _replace_windows_by_columns(output, names) for output in outputs]
        computed = [trees.alias(_window_expression(window), called) for window, called in names.items()]
        carried = [column for column in self._columns_to_carry(lifted) if column.name not in names.values()]
        joins = _distinct_joins([*needs_of([self.where]), *within])
        source = trees.subquery(trees.select([*carried, *computed], source, joins=joins, where=self.where), name)
        clauses["group"] = [_replace_windows_by_columns(value, names) for value in clauses.get("group", ())]
        columns, where = [_replace_windows_by_columns(column, names) for column in columns], lifted[len(columns)]
        return trees.select(columns, source, joins=_distinct_joins(needs_of(lifted)), where=where, **clauses)

    def failing_query(self, columns: Sequence[Expr], where: Expr, order: Sequence[Expr] = ()) -> exp.Select:
        """As `select`, worded for a person to read."""
        generator = self.dialect.generator
        rows = replace(self, where=self.where and in_plain_wording(self.where, generator))
        return rows.select(columns, where=in_plain_wording(where, generator), order=order)

    def _window_column_names(self, windows: Iterable[exp.Window]) -> dict[exp.Window, str]:
        taken, names = {name.lower() for name in self.columns}, {}
        for window in windows:
            name = stem = note.name if isinstance(note := note_of(window), WindowName) else "windowed"
            copies = 1
            while name.lower() in taken:
                name = f"{stem}_{(copies := copies + 1)}"
            taken.add(name.lower())
            names[window] = name
        return names

    def _columns_to_carry(self, expressions: Sequence[Expr | None]) -> list[Expr]:
        """The columns that these need from a subquery, and no others, since a role may be granted only some."""
        roots = [*filter(None, expressions), *(join.args["on"] for join in _distinct_joins(needs_of(expressions)))]
        outer = [node for root in roots for node in root.walk(prune=lambda n: isinstance(n, exp.Select | exp.Whens))]
        is_rendered = any(isinstance(node, exp.Var) and node.name != "COUNT(*)" for node in outer)
        if is_rendered or self.relation.in_order or any(root.is_star for root in roots):  # a file has no grants
            return [exp.Column(this=exp.Star(), table=trees.name(self.relation.name))]
        anywhere = [node.name for root in roots for node in root.find_all(exp.Column) if node.name in self.columns]
        added = [node.name for node in outer if isinstance(node, exp.Column) and not node.table]  # by a stage, say
        return list(map(trees.column, dict.fromkeys([*anywhere, *added]) or list(self.columns)[:1]))


def look_up(
    query: exp.Select,
    on: Sequence[Expr],
    dialect: Dialect,
    *,
    null_safe: bool = False,
    name: str = "lookup",
    last_columns: Sequence[str] = (),
) -> list[Expr]:
    """The query's columns, from its one row whose first columns equal `on`; NULL where it has none.

    The names are for whoever reads the SQL. They get a prefix or a suffix, so that they clash with no other.
    """
    keys = [f"key{n}" for n in range(1, len(query.expressions) - len(last_columns) + 1)]
    names = [f"__{column}" for column in (*keys, *last_columns)]
    query = exp.Select(**{**query.args, "expressions": list(map(trees.alias, query.expressions, names))})
    called = f"{name}_{crc32(' '.join(map(dialect.sql, [query, *on])).encode()):08x}"
    columns = [trees.column(column, called) for column in names]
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
            elif isinstance(note, RawTextColumn):
                yield node
        elif type(node) is exp.Window:
            yield node
        elif type(node) is not exp.Literal and not (type(node) is exp.Select and "from_" in node.args):
            stack.extend(node.iter_expressions(reverse=True))


def _distinct_joins(needs: Iterable[Expr]) -> list[exp.Join]:
    return list({node.this.alias: node for node in needs if isinstance(node, exp.Join)}.values())


def _window_expression(window: exp.Window) -> Expr:
    wraps_user_sql = isinstance(note := note_of(window), WindowName) and note.wraps_user_sql
    return window.this if wraps_user_sql else window


def _replace_windows_by_columns(expression: Expr, names: dict[exp.Window, str]) -> Expr:
    def lifted(node: Expr) -> Expr:
        if isinstance(node, exp.Select):
            return node.copy()  # a replaced node is not entered
        return trees.column(names[node]) if isinstance(node, exp.Window) else node

    return expression.transform(lifted)
