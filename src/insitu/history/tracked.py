"""What history may keep of a check: its definition, and those of its numbers that are no row's value."""

import json
import math
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeAlias

from insitu.bind.user_sql import user_sql_note
from insitu.checks.scope import Scope
from insitu.model import Check, Result, Status, to_jsonable
from insitu.model.change import PARTITION_AGE, RUN_COUNT, UNFINISHED, UNMET, Change
from insitu.model.metrics import metric_type
from insitu.plan import Bound
from insitu.plan.identity import Fingerprint, digest

Number: TypeAlias = int | float | Decimal


@dataclass(frozen=True)
class Tracked:
    """One check of a run, as history sees it."""

    result: Result
    bound: Bound
    fingerprint: Fingerprint
    shows_no_cell: bool = False  # it is a `metric` that reads columns only through counts, sums and averages

    @classmethod
    def of(cls, result: Result, bound: Bound, table: Scope) -> "Tracked":
        """While the database is open."""
        shows_no_cell = False
        if result.kind == "metric" and result.status in (Status.PASSED, Status.FAILED):
            shows_no_cell = user_sql_note(
                bound.scope.expression(bound.check.args["aggregate"], aggregate=True)
            ).shows_no_cell
        return cls(result, bound, Fingerprint(bound.written, table), shows_no_cell)

    @property
    def written(self) -> Check:
        return self.fingerprint.check

    @property
    def definition(self) -> str:
        return self.fingerprint.definition

    @property
    def name(self) -> str:
        return self.result.name

    @property
    def is_judged(self) -> bool:
        """Whether it has a `change`, and an answer to apply that to."""
        return self.written.change is not None and self.result.status in (Status.PASSED, Status.FAILED)

    @property
    def change(self) -> Change:
        assert self.written.change
        return self.written.change

    @cached_property
    def metric(self) -> str:
        """The one that its `change` is about."""
        first = (self.result.segments or (self.result,))[0]
        usual = "unexpected_rate" if first.element_count is not None else main_metric(first)
        return (self.change.metric or usual or "").removeprefix("latest_")

    @property
    def has_no_value(self) -> bool:
        """As a sum of no rows has none. A check of rows always has a rate."""
        result = self.result
        return result.element_count is None and not result.segments and result.metrics.get(self.metric) is None

    def numbers(self, result: Result) -> dict[str, Number]:
        """The metrics that may be kept, of the check's result or of one of its segments."""
        found = dict(result.metrics)
        if result.element_count is not None and result.unexpected_count is not None:
            found["unexpected_rate"] = result.unexpected_count / (result.n_evaluated or 1)
        wanted = (self.metric, f"latest_{self.metric}") if self.written.change else ()  # whatever they may be
        found = {name: value for name, value in found.items() if name == RUN_COUNT or not name.startswith("baseline")}
        kept = {
            name: _finite_number(value)
            for name, value in found.items()
            if name in wanted or not self.is_cell(name, result)
        }
        return {name: number for name, number in kept.items() if number is not None}

    def is_cell(self, metric: str, result: Result) -> bool:
        """Whether a metric may be one cell's value, as a maximum is."""
        return result.units.get(metric) == "value" and metric_type(metric).may_be_a_cell and not self.shows_no_cell


def main_metric(result: Result) -> str | None:
    """The number that says most about a check."""
    asides = (UNMET, PARTITION_AGE, UNFINISHED, "baseline")
    names = [name for name in result.metrics if not name.startswith(asides)]
    latest = [name for name in names if name.startswith("latest_")]  # on a whole table, what `change` judged
    for name in (*latest, "unexpected_count", "failing_segment_count", result.kind, "value", "age_seconds"):
        if name in names:
            return name
    observed = [name for name in names if result.metrics[name] == result.observed_value]
    return observed[-1] if observed else next(iter(names), None)


def row_count(result: Result) -> int | None:
    return result.metrics.get("row_count", result.element_count)  # type: ignore[no-any-return]


def is_unfit(result: Result) -> bool:
    """Whether a check's or a segment's numbers must stay out of every baseline."""
    # A check of rows fails with its first failing row, and the usual share of those is what `change` is for.
    out_of_bounds = result.status is Status.FAILED and result.unexpected_count is None
    is_empty = row_count(result) == 0 and result.kind != "row_count"
    return out_of_bounds or is_empty or result.broke_change


def segment_id(segment: Result) -> str:
    """A segment is named by cell values, so only a digest of them is kept."""
    return "" if segment.segment is None else digest(json.dumps(to_jsonable(segment.segment), sort_keys=True))


def _finite_number(value: Any) -> Number | None:
    if isinstance(value, timedelta):
        return value.total_seconds()
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    return value if is_number and math.isfinite(value) else None
