"""What history may keep of a check: its definition, and those of its numbers that are no row's value."""

import inspect
import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from sqlglot import exp

from insitu.checks.definition import CATALOGUE
from insitu.checks.rule import GroupRule, RowRule
from insitu.history.series import is_time
from insitu.model import Check, Parameter, Result, to_jsonable
from insitu.model.change import UNMET
from insitu.plan import Bound
from insitu.plan.identity import compiled, digest, has_python

Number: TypeAlias = int | float | Decimal

# These arguments judge a metric and have no part in measuring it, so editing them keeps its history.
_BOUNDS = frozenset({"min", "max", "strict_min", "strict_max", "max_rate", "max_age", "ranges"})
_BLENDS = frozenset({"sum", "mean", "stdev", "kl_divergence"})  # of many cells, unlike a maximum or a median
_BLENDING = (exp.Count, exp.CountIf, exp.Sum, exp.Avg, exp.Stddev, exp.StddevSamp, exp.StddevPop, exp.Variance)


@dataclass(frozen=True)
class Tracked:
    """One check of a run, as history sees it."""

    result: Result
    bound: Bound
    written: Check  # before its parameters were filled in
    parameters: Mapping[str, Any]

    @cached_property
    def definition(self) -> str:
        """Equal for two checks that measure the same thing, whatever their names and thresholds."""
        check, filled = self.written, self.bound.check.args
        bounds = frozenset() if _judges_rows(check.kind) else _BOUNDS
        args = {name: _steady(given, filled.get(name)) for name, given in check.args.items() if name not in bounds}
        text = json.dumps(to_jsonable(_rule_alone(replace(check, args=args))), sort_keys=True)
        used = self.parameters.keys() & set(re.findall(r"(?<!:):(\w+)", text))
        steady = sorted(f"{n}={to_jsonable(self.parameters[n])}" for n in used if not is_time(n, self.parameters[n]))
        return digest(text, *steady, *(compiled(self.bound) if has_python(text) else ()))

    def numbers(self, result: Result) -> dict[str, Number]:
        """The metrics that may be kept, of the check's result or of one of its segments."""
        found = dict(result.metrics)
        if result.element_count is not None and result.unexpected_count is not None:
            found["unexpected_rate"] = result.unexpected_count / (result.n_evaluated or 1)
        numbers = {name: _number(value) for name, value in found.items() if self._may_keep(name, result)}
        return {name: number for name, number in numbers.items() if number is not None}

    def _may_keep(self, name: str, result: Result) -> bool:
        if result.units.get(name) != "value" or name in _BLENDS:
            return True
        if change := self.written.change:  # a bound against history asks for that number to be kept
            return name == (change.metric or main_metric(result))
        return result.kind == "metric" and self._only_blends

    @property
    def _only_blends(self) -> bool:
        """Whether a user's own aggregate reads columns only through counts, sums and averages."""
        trees = self.bound.scope.may_raise
        outside = [node for tree in trees for node in tree.walk(prune=lambda node: isinstance(node, _BLENDING))]
        return bool(trees) and not any(isinstance(node, exp.Column | exp.Star) for node in outside)


def main_metric(result: Result) -> str | None:
    """The number that says most about a check."""
    names = [name for name in result.metrics if name != UNMET]
    for name in ("unexpected_count", "failing_segment_count", result.kind, "value", "age_seconds"):
        if name in names:
            return name
    observed = [name for name in names if result.metrics[name] == result.observed_value]
    return observed[-1] if observed else next(iter(names), None)


def segment_id(segment: Result) -> str:
    """A segment is named by cell values, so only a digest of them is kept."""
    return "" if segment.segment is None else digest(json.dumps(to_jsonable(segment.segment), sort_keys=True))


def exactly(number: Number | str) -> Fraction:
    return Fraction(str(number))


def _number(value: Any) -> Number | None:
    if isinstance(value, timedelta):
        return value.total_seconds()
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    return value if is_number and math.isfinite(value) else None


def _judges_rows(kind: str) -> bool:
    return kind in CATALOGUE and inspect.signature(CATALOGUE[kind].function).return_annotation in (RowRule, GroupRule)


def _steady(given: Any, filled: Any) -> Any:
    """An argument as it was filled in, unless it is a parameter for a date, which is the same rule each day."""
    moves = isinstance(given, Parameter) and (isinstance(filled, date) or is_time(given.expression, filled))
    return given if moves else filled


def _rule_alone(part: Any) -> Any:
    """A check as plain lists, without its wording and grading. Stored digests rest on this form."""
    if isinstance(part, Check):
        return _rule_alone([part.kind, part.args, part.where, part.nulls, part.missing, part.segment_by])
    if isinstance(part, Parameter):
        return f":{part.expression}"
    if isinstance(part, Mapping):
        return {name: _rule_alone(item) for name, item in part.items()}
    return [_rule_alone(item) for item in part] if isinstance(part, list | tuple) else part
