"""A Soda check's `threshold`, as the conditions on which the check warns and fails."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from insitu.formats.imported import failing_when, graded, typed
from insitu.formats.place import at, mapping
from insitu.formats.soda.contract import Rule
from insitu.model import Check, SuiteError
from insitu.model.grading import Grading, Unit

_COMPARISONS = {"greater_than": ">", "greater_than_or_equal": ">=", "less_than": "<", "less_than_or_equal": "<="}
_THRESHOLDS = {"must_be": "=", "must_not_be": "!="} | {f"must_be_{name}": sign for name, sign in _COMPARISONS.items()}
_RANGES = ("must_be_between", "must_be_not_between")


def with_threshold(
    check: Check,
    rule: Rule,
    unit: Unit,
    default: str | None = "!= 0",
    percent_of: str = "rows",
    needs_data: bool = False,
) -> Check:
    """`default` is the condition on which it fails when the threshold has none."""
    with at("threshold"):
        threshold = mapping(
            rule.threshold, "threshold", [*_THRESHOLDS, *_RANGES, "metric", "unit", "level", "additional"]
        )
        levels = {level_of(threshold): _failing_condition(threshold, default)}
        if "additional" in threshold:
            with at("additional"):
                additional = mapping(threshold["additional"], "additional", [*_THRESHOLDS, *_RANGES, "level"])
                if level_of(additional) in levels:
                    raise SuiteError("one threshold must have the level warn, and the other fail")
                levels[level_of(additional)] = _failing_condition(additional, None)
        metric = threshold.get("metric", "count")
        if metric not in ("count", "percent") or (metric == "percent" and unit == "observed"):
            raise SuiteError(f"the metric of this check cannot be {metric!r}", "metric")
    percent = percent_of if metric == "percent" else None
    return graded(check, Grading(unit, levels.get("fail"), levels.get("warn"), percent, needs_data=needs_data))


def level_of(threshold: Mapping[str, Any]) -> str:
    level = str(threshold.get("level", "fail")).lower()
    if level not in ("warn", "fail"):
        raise SuiteError(f"level is warn or fail, not {level!r}", "level")
    return level


def _failing_condition(threshold: Mapping[str, Any], default: str | None) -> str:
    keys = [key for key in threshold if key in _THRESHOLDS or key in _RANGES]
    if not keys and default:
        return default
    if len(keys) != 1:
        raise SuiteError("a threshold has exactly one comparison, such as must_be or must_be_between")
    with at(keys[0]):
        if keys[0] in _THRESHOLDS:
            return failing_when([(_THRESHOLDS[keys[0]], typed(threshold[keys[0]], Decimal))])
        sides = mapping(threshold[keys[0]], keys[0], _COMPARISONS)
        passing = [(_COMPARISONS[side], typed(bound, Decimal)) for side, bound in sides.items()]
        bounds, is_outside = {sign[0]: bound for sign, bound in passing}, keys[0] == "must_be_not_between"
        if len(sides) != 2 or len(bounds) != 2:
            raise SuiteError("a range has two bounds, such as greater_than and less_than")
        low, high = (bounds[sign] for sign in ("<>" if is_outside else "><"))
        if low > high:
            raise SuiteError(f"the bounds of {keys[0]} are the wrong way round")
        return failing_when(passing, either=is_outside)
