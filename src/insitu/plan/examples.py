"""The failing rows of many checks from one scan.

The rows that fail any check are gathered once. Each check then takes its first rows, and its commonest values, from
those. The parts are stacked in one result, whose columns are shared by type so that it stays narrow.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from sqlglot import exp

from insitu.bind.field import Field
from insitu.dialects import Row
from insitu.measures import FailingRowSample
from insitu.plan.statement import Planned, reasons
from insitu.sql import trees
from insitu.sql.trees import Expr


def examples(measures: Sequence[FailingRowSample]) -> Planned | None:
    rows = measures[0].rows
    dialect, failing = rows.dialect, trees.table("__failing")
    gathered: dict[str, Expr] = {}
    slots: dict[Hashable, Expr] = {}
    parts: list[tuple[Expr, Expr, dict[Hashable, Expr]]] = []  # a subquery, its ordinal or count, and what it shows

    def kept(expression: Expr) -> Expr:
        called = gathered.setdefault(dialect.sql(expression), trees.alias(expression, f"__kept{len(gathered)}"))
        return trees.column(called.alias)

    def slotted(fields: Sequence[Field], values: Sequence[Expr], role: str) -> dict[Hashable, Expr]:
        seen: Counter[Hashable] = Counter()
        shown: dict[Hashable, Expr] = {}
        for field, value in zip(fields, values, strict=True):
            sort = (role, field.column.type, field.column.collated and field.name)
            seen[sort] += 1
            shown[sort, seen[sort]] = value
            slots.setdefault((sort, seen[sort]), value)
        return shown

    for measure in measures:
        fails, order = kept(measure.test), [kept(field.sortable) for field in measure.order]
        shown = [kept(field.stored) for field in measure.shown]
        needed = list({column.name: column for column in [*shown, *order]}.values())
        first = trees.select(needed, failing, where=fails, order=order, limit=measure.limit)
        ordinal = trees.over(trees.call("ROW_NUMBER"), order=order) if order else trees.number(1)
        parts.append((first, ordinal, slotted(measure.shown, shown, "stored")))
        if measure.tally:
            values = [kept(field.sortable) for field in measure.tallied]
            counted = [*values, trees.alias(trees.count_rows(), "__count")]
            by_count = [trees.descending(trees.column("__count")), *values]
            commonest = trees.select(counted, failing, where=fails, group=values, order=by_count, limit=measure.tally)
            parts.append((commonest, trees.column("__count"), slotted(measure.tallied, values, "compared")))
    if len(measures) > dialect.max_branches or max(len(gathered), len(slots) + 2) > dialect.max_columns:
        return None

    branches = [
        trees.select(
            [trees.number(n), ordinal, *(shown.get(slot, exp.Null()) for slot in slots)], trees.subquery(part, "part")
        )
        for n, (part, ordinal, shown) in enumerate(parts)
    ]
    if len(branches) > 1:  # an empty first branch gives the NULLs of the others their types
        typed = [trees.number(0), trees.number(0), *slots.values()]
        branches.insert(0, trees.select(typed, failing, where=exp.false()))
    # Some drivers keep only one of the columns that share a name.
    branches[0].set("expressions", [trees.alias(own, f"__slot{n}") for n, own in enumerate(branches[0].expressions)])
    query = trees.union_all(branches)
    any_failing = rows.select(list(gathered.values()), where=trees.or_(*(measure.test for measure in measures)))
    query.set("with_", trees.with_(failing.name, any_failing))
    position = {slot: n for n, slot in enumerate(slots, 2)}

    def read(found: list[Row]) -> list[Any]:
        by_part = defaultdict(list)
        layouts = [[position[slot] for slot in shown] for _, _, shown in parts]
        for row in sorted(found, key=lambda row: row[1]):
            by_part[row[0]].append((tuple(row[at] for at in layouts[row[0]]), int(row[1])))
        each = (by_part[n] for n in range(len(parts)))
        return [([cells for cells, _ in next(each)], next(each) if measure.tally else []) for measure in measures]

    usual = f"one scan of {rows.relation.label} for the failing rows that were asked for"
    return Planned(dialect.sql(query), reasons(usual, measures), measures, read)
