"""What history may keep of a check: its definition, and those of its numbers that are no row's value."""

import json
import math
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any, TypeAlias

from insitu.bind.user_sql import facts
from insitu.model import Check, Result, to_jsonable
from insitu.model.change import UNMET
from insitu.plan import Bound
from insitu.plan.identity import Fingerprint, digest

Number: TypeAlias = int | float | Decimal

RUN_COUNT = "baseline_run_count"

_BLENDS = frozenset({"sum", "mean", "stdev", "kl_divergence"})  # of many cells, unlike a maximum or a median


@dataclass(frozen=True)
class Tracked:
    """One check of a run, as history sees it."""

    result: Result
    bound: Bound
    fingerprint: Fingerprint

    @property
    def written(self) -> Check:
        return self.fingerprint.check

    @property
    def definition(self) -> str:
        return self.fingerprint.definition

    def numbers(self, result: Result) -> dict[str, Number]:
        """The metrics that may be kept, of the check's result or of one of its segments."""
        found = dict(result.metrics)
        if result.element_count is not None and result.unexpected_count is not None:
            found["unexpected_rate"] = result.unexpected_count / (result.n_evaluated or 1)
        change = self.written.change  # which asks for its metric to be kept, whatever that is
        wanted = change and (change.metric or main_metric(result))
        kept = {
            name: _number(value) for name, value in found.items() if name == wanted or not self.is_cell(name, result)
        }
        return {name: number for name, number in kept.items() if number is not None}

    def is_cell(self, metric: str, result: Result) -> bool:
        """Whether a metric may be one cell's value, as a maximum is."""
        if result.units.get(metric) != "value" or metric in _BLENDS:
            return False
        if (result.kind, metric) != ("metric", "value"):
            return True
        return not facts(self.bound.scope.expression(self.bound.check.args["aggregate"], aggregate=True)).only_blends


def main_metric(result: Result) -> str | None:
    """The number that says most about a check."""
    names = [name for name in result.metrics if name != UNMET and not name.startswith("baseline")]
    for name in ("unexpected_count", "failing_segment_count", result.kind, "value", "age_seconds"):
        if name in names:
            return name
    observed = [name for name in names if result.metrics[name] == result.observed_value]
    return observed[-1] if observed else next(iter(names), None)


def has_no_rows(result: Result) -> bool:
    return 0 in (result.element_count, result.metrics.get("row_count"))


def segment_id(segment: Result) -> str:
    """A segment is named by cell values, so only a digest of them is kept."""
    return "" if segment.segment is None else digest(json.dumps(to_jsonable(segment.segment), sort_keys=True))


def _number(value: Any) -> Number | None:
    if isinstance(value, timedelta):
        return value.total_seconds()
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    return value if is_number and math.isfinite(value) else None
