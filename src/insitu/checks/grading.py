"""Decides a check's outcome as dbt, Soda or ODCS would, from a condition such as dbt's `error_if: ">10"`.

It counts the failures in the tool's unit (rows, values or groups), and tests that number against the condition.
"""

import re
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from sqlglot import exp

from insitu.bind.values import is_nan
from insitu.checks.catalogue.bounds import OPERATORS
from insitu.checks.catalogue.engine_rules import as_stored
from insitu.checks.rule import Verdict
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import CheckError, Severity
from insitu.model.grading import FAILURES, Grading
from insitu.sql import trees
from insitu.sql.trees import Expr

_COMPARISON = re.compile(r"\s*(==?|!=|<>|<=?|>=?)\s*([-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d{1,3})?)\s*")
_UNITS = {
    "rows": "failing rows",
    "values": "distinct failing values",
    "surplus": "surplus rows",
    "groups": "failing groups",
}


def apply_grading(grading: Grading, t: Scope, verdict: Verdict, fails: Expr | None) -> MeasureCoroutine[Verdict]:
    """`fails` is the failing-row predicate, if the check has one."""
    if grading.needs_data and not verdict.success:
        return replace(verdict, observed=None)
    if grading.unit == "observed":
        number = verdict.observed
    else:
        number = yield from (_aggregate_of_failing_rows if grading.aggregate else _count_failures)(
            grading, t, verdict, fails
        )
        verdict = replace(verdict, metrics={**verdict.metrics, FAILURES: number})
    if not isinstance(number, int | float | Decimal) or is_nan(number):
        raise CheckError(f"the check gave {'NULL' if number is None else 'no number'}, so there is nothing to judge")
    if grading.percent_of:
        total = yield from _percentage_base(grading.percent_of, t, verdict)
        number = Fraction(number) * 100 / Fraction(total) if total else 0
        verdict = replace(verdict, metrics={**verdict.metrics, "failure_rate": float(number / 100)})
    warning = None if grading.warnings_fail else Severity.WARNING
    for condition, severity in ((grading.error_if, None), (grading.warn_if, warning)):
        if condition and (yield from _condition_holds(t, number, _with_count(condition, grading, number))):
            remark = _describe_count(grading, number, condition, "warns" if severity else "fails")
            return replace(verdict, success=False, severity=severity, diagnostics=(*verdict.diagnostics, *remark))
    return replace(verdict, success=verdict.success or grading.unit != "observed")  # a metric can fail for no data


def _count_failures(grading: Grading, t: Scope, verdict: Verdict, fails: Expr | None) -> MeasureCoroutine[int]:
    count: int = verdict.counts.failing if verdict.counts else int(not verdict.success)
    repeated_keys = verdict.metrics.get("duplicate_group_count")
    if grading.unit == "groups":
        count = verdict.metrics.get("failing_group_count", count)
    elif grading.unit == "surplus":
        count -= repeated_keys or 0
    elif grading.unit == "values" and repeated_keys is not None:
        count = repeated_keys
    elif grading.unit == "values" and count > 1:
        value = as_stored(next(iter(t.fields.values())))
        ((count, _),) = yield [t.groups([value], (0, 0), fails)]  # no group has 0 rows, so all are counted
    return count if grading.limit is None else min(count, grading.limit)


def _aggregate_of_failing_rows(
    grading: Grading, t: Scope, verdict: Verdict, fails: Expr | None
) -> MeasureCoroutine[Any]:
    failures: Expr | None = verdict.query
    if fails is not None and grading.unit == "values":
        keys = [field.stored for field in t.fields.values()]
        shown = [exp.alias_(keys[0], grading.value_name)] if grading.value_name else keys
        failures = t.rows.select([*shown, exp.alias_(trees.count_rows(), "n_records")], where=fails, group=keys)
    elif fails is not None:
        failures = t.rows.select(list(map(trees.column, t.columns)), where=fails)
    if failures is None:
        raise CheckError(f"{grading.aggregate} needs failing rows, and this check has none")
    limited = trees.select([exp.Star()], trees.subquery(failures, "failures"), limit=grading.limit)
    query = f"SELECT {grading.aggregate}\nAS failures FROM ({t.dialect.sql(limited)}) AS failures"
    return (yield from t.other(query).first_value())


def _percentage_base(percent_of: str, t: Scope, verdict: Verdict) -> MeasureCoroutine[Any]:
    if percent_of not in ("rows", "values"):
        return (yield from t.other(percent_of).first_value())
    assert verdict.counts is not None
    skipped = (verdict.counts.missing or 0) if percent_of == "values" else 0
    return verdict.counts.rows - skipped


def _with_count(condition: str, grading: Grading, number: Any) -> str:
    """In dbt, a condition can name the number again, as in `> 0 and count(*) < 10`."""
    counted = re.escape(grading.aggregate or "count(*)")
    return re.sub(rf"\b(and|or)\s+{counted}", rf"\1 ({number})", condition, flags=re.IGNORECASE)


def _condition_holds(t: Scope, number: Any, condition: str) -> MeasureCoroutine[bool]:
    """Only a condition that is more than comparisons with numbers is sent to the database."""
    results = []
    for part in re.split(" and | or ", condition):
        if not (comparison := _COMPARISON.fullmatch(part)):
            query = f"SELECT {t.dialect.sql(t.dialect.literal(number))} {condition}\nAS holds"
            return bool((yield from t.other(query).first_value()))
        bound = float(comparison[2]) if isinstance(number, float) else Fraction(comparison[2])
        results.append(OPERATORS[comparison[1]](number, bound))
    return any(results) if " or " in condition else all(results)


def _describe_count(grading: Grading, number: Any, condition: str, outcome: str) -> list[str]:
    """Says what was counted and what the limit is, where the result's count of failing rows does not."""
    if grading.unit == "observed":  # its description has the limit, but only that of an error if there are two
        return [f"the check warns if that is {condition}"] if grading.error_if and outcome == "warns" else []
    if grading.unit in ("rows", "groups") and condition == "!= 0" and not grading.aggregate:
        return []
    shown = f"{float(number):.4g}%" if grading.percent_of else f"{number:,}"
    limit = "" if condition == "!= 0" else f", and the check {outcome} if that is {condition}"
    return [f"{grading.aggregate or _UNITS[grading.unit]}: {shown}{limit}"]
