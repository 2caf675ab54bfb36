"""A check's first failing rows and commonest failing values, where a result format asks for them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from insitu.bind.field import Field
from insitu.bind.values import as_typed
from insitu.checks.scope import Scope
from insitu.measures import FailingRowSample, MeasureCoroutine
from insitu.model import Sample
from insitu.plan import segments
from insitu.sql.trees import Expr


def sample(t: Scope, fails: Expr, shown: list[Field], failing: int) -> MeasureCoroutine[Sample]:
    wanted, checked = t.result_format, list(t.fields.values())
    order = tuple(field for field in shown if field.kind not in t.dialect.unordered_kinds)
    if wanted.include_unexpected_rows:
        shown = each_once([*shown, *map(t.column, t.columns)])
    names = tuple(field.name for field in shown)
    if not failing:
        return Sample(names, ())
    truncated = failing > wanted.row_limit
    can_tally = wanted.result_format != "BASIC" and not any(f.kind in t.dialect.unordered_kinds for f in checked)
    tally = wanted.partial_unexpected_count if truncated and can_tally and checked else 0
    examples = FailingRowSample(
        t.rows, fails, tuple(shown), order, wanted.row_limit, tuple(checked) if tally else (), tally
    )
    ((rows, commonest),) = yield [examples]
    if any(field.column.is_float32 for field in shown):
        rows = [_as_typed(row, shown) for row in rows]
        commonest = [(_as_typed(values, checked), count) for values, count in commonest]
    if not tally:
        positions = [names.index(field.name) for field in checked]
        values = [tuple(row[position] for position in positions) for row in rows]
        texts = list(map(repr, values))  # a value may be a list, or NaN
        by_text = dict(zip(texts, values, strict=True))
        commonest = [(by_text[text], count) for text, count in Counter(texts).items()]
    commonest.sort(key=lambda item: (-item[1], segments.sort_key(item[0])))
    return Sample(names, tuple(rows), tuple(commonest[: wanted.partial_unexpected_count]), truncated)


def _as_typed(row: Sequence[Any], fields: Sequence[Field]) -> tuple[Any, ...]:
    return tuple(as_typed(cell, field.column) for cell, field in zip(row, fields, strict=True))


def each_once(fields: Sequence[Field]) -> list[Field]:
    return list({field.name: field for field in fields}.values())
