"""The rows that one query returns more often than another, found in their database or across two."""

import json
from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import date
from decimal import Decimal
from functools import partial
from hashlib import blake2b
from itertools import islice, repeat
from typing import Any, NamedTuple

from sqlglot import exp

from insitu.bind.doubles import ALL_WHOLE
from insitu.bind.values import as_typed, instant
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine, RawQuery
from insitu.model import to_jsonable
from insitu.sql import trees
from insitu.sql.trees import Expr


class Differences(NamedTuple):
    matched: int
    extra: int
    missing: int
    extra_rows: list[Any]
    missing_rows: list[Any]
    query: exp.Query | None = None


def in_database(ours: Scope, theirs: Scope, limit: int) -> MeasureCoroutine[Differences]:
    """Our rows count 1 and theirs -1, so a row's sum is its surplus."""
    fields = [(ours.column(own), theirs.column(other)) for own, other in zip(ours.columns, theirs.columns, strict=True)]
    paired = [own.paired(other) for own, other in fields]
    pairs = [own[0] for own in paired] + [tiebreak for own in paired for tiebreak in own[1:]]
    names = [f"__column{n}" for n in range(len(pairs))]
    grouped, sign, surplus = list(map(trees.column, names)), trees.column("__sign"), trees.column("surplus")
    columns = grouped[: len(fields)]
    sides = [
        scope.select(list(map(trees.alias, [*values, trees.number(weight)], [*names, sign.name])))
        for scope, values, weight in zip((ours, theirs), zip(*pairs, strict=True), (1, -1), strict=True)
    ]
    sums = [trees.alias(trees.call("SUM", sign), surplus.name), trees.alias(trees.count_rows(), "__count")]
    both = trees.subquery(trees.union_all(sides), "both_sides")
    groups = trees.subquery(trees.select([*columns, *sums], both, group=grouped), "groups")
    more, fewer = (trees.compare(surplus, operator, trees.number(0)) for operator in "><")
    totals = [
        trees.call("SUM", own) for own in (trees.column("__count"), *(trees.case(s, surplus) for s in (more, fewer)))
    ]
    ((counts,),) = yield [ours.listing(trees.select(totals, groups), "compares the rows of two queries")]
    rows, extra, missing = (abs(int(count or 0)) for count in counts)

    order = [own for own, (x, _) in zip(columns, fields, strict=True) if x.kind not in ours.dialect.unordered_kinds]

    def first(side: Expr, count: int) -> MeasureCoroutine[list[Any]]:
        query = trees.select([*columns, surplus], groups, where=side, order=order, limit=limit)
        (found,) = (yield [ours.listing(query, "the rows in which two queries differ")]) if count and limit else [[]]
        return _repeated(((row[:-1], row[-1]) for row in found), limit)

    shown = [*map(trees.alias, columns, ours.columns), surplus]
    query = trees.select(shown, groups, where=trees.or_(more, fewer))
    examples = (yield from first(more, extra)), (yield from first(fewer, missing))
    return Differences((rows - extra - missing) // 2, extra, missing, *examples, query)


def on_disk(ours: Scope, theirs: Scope, limit: int) -> MeasureCoroutine[Differences]:
    """Each row's digest goes to a temporary file, with its values only if rows were asked for."""
    import sqlite3

    with closing(sqlite3.connect("")) as store:
        store.execute("CREATE TABLE rows (digest, sign, cells)")

        def keep(side: Scope, sign: int, rows: Iterable[Sequence[Any]]) -> None:
            if any(column.is_float32 for column in side.relation.columns):
                rows = (list(map(as_typed, row, side.relation.columns)) for row in rows)
            kept = ((_digest(row), sign, json.dumps(to_jsonable([*row])) if limit else None) for row in rows)
            store.executemany("INSERT INTO rows VALUES (?, ?, ?)", kept)

        reason = "streams a query's rows, to compare them with another's"
        yield [
            RawQuery(side.rows, side.select([exp.Star()]), partial(keep, side, sign), reason=reason)
            for side, sign in ((ours, 1), (theirs, -1))
        ]
        store.execute(
            "CREATE TABLE surpluses AS "
            "SELECT sum(sign) AS n, max(cells) AS cells, min(rowid) AS seen FROM rows GROUP BY digest HAVING n <> 0"
        )
        totals = "SELECT (SELECT count(*) FROM rows), total(max(n, 0)), total(max(-n, 0)) FROM surpluses"
        rows, extra, missing = map(int, store.execute(totals).fetchone())

        def first(sign: int) -> list[Any]:
            found = store.execute("SELECT cells, n FROM surpluses WHERE n * ? > 0 ORDER BY seen LIMIT ?", (sign, limit))
            return _repeated(((json.loads(cells), count) for cells, count in found), limit)

        return Differences((rows - extra - missing) // 2, extra, missing, first(1), first(-1))


def _repeated(surpluses: Iterable[tuple[Any, Any]], limit: int) -> list[Any]:
    return list(islice((own for row, count in surpluses for own in repeat(row, abs(int(count)))), limit))


def _digest(row: Sequence[Any]) -> bytes:
    return blake2b(repr([_canonical(cell) for cell in row]).encode(), digest_size=16).digest()


def _canonical(cell: Any) -> Any:
    """The same for equal values from any driver: 1, 1.0 and 1.00, or one instant in two zones."""
    if cell is None or type(cell) in (str, int, bool):
        return cell
    if isinstance(cell, float | Decimal):
        number = Decimal(repr(cell) if isinstance(cell, float) and abs(cell) < ALL_WHOLE else cell)
        if not number.is_finite():
            return float(number)
        ratio = number.as_integer_ratio()
        return ratio[0] if ratio[1] == 1 else ratio
    if isinstance(cell, date):
        return (instant(cell).isoformat(),)
    if isinstance(cell, dict):
        return {key: _canonical(cell[key]) for key in sorted(cell)}
    return list(map(_canonical, cell)) if isinstance(cell, list | tuple) else to_jsonable(cell)
