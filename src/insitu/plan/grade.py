"""A check's verdict as its result: a status, and the severity that its thresholds give."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from insitu.checks.definition import CATALOGUE, show_test
from insitu.checks.rule import Verdict
from insitu.model import LEVELS, Check, InsituError, Result, Severity, Status, Thresholds, Unsupported, to_jsonable
from insitu.model.metrics import metric_type
from insitu.plan.bind import Bound
from insitu.plan.identity import Fingerprint, with_functions_as_text
from insitu.plan.naming import subject_columns
from insitu.plan.rounds import Answer


def to_result(
    bound: Bound, step: int, answer: Answer, thresholds: Thresholds | None, query_text: Callable[..., str]
) -> Result:
    """`thresholds` are the suite's, and apply to a check that has neither thresholds nor a severity."""
    check = bound.check
    used = tuple(bound.scope.fields) if bound.rule is not None else ()
    thresholds = check.thresholds or (thresholds if check.severity is None else None)
    told = check
    if bound.rule is not None and Fingerprint(check).has_python:
        with suppress(InsituError):
            told = with_functions_as_text(check, bound.scope)
    about: dict[str, Any] = {
        "name": bound.name,
        "step": step,
        "kind": check.kind,
        "description": check.description or describe(told),
        "columns": used or tuple(map(show_test, subject_columns(check))),
        "arguments": to_jsonable(check.args),
        "where": None if check.where is None else show_test(told.where),
        "mostly": 1 if bound.rule is None else bound.scope.mostly,
        "thresholds": thresholds,
        "on_fail": check.on_fail,
        "message": check.message,
        "statement_ids": answer.statements,
        "tags": check.tags,
        "meta": check.meta,
        "gx": check.gx,
    }
    if answer.error:
        status = Status.UNSUPPORTED if isinstance(answer.error, Unsupported) else Status.ERRORED
        return Result(**about, status=status, diagnostics=(str(answer.error),))
    if answer.value is None:
        return Result(**about, status=Status.SKIPPED, diagnostics=(bound.why_skipped,))

    def judged(verdict: Verdict, segment: Mapping[str, Any] | None) -> Result:
        parts = tuple(judged(part, label) for label, part in verdict.segments)
        counts = verdict.counts
        rows, missing, failing = (counts.rows, counts.missing, counts.failing) if counts else (None, None, None)
        counted = {"element_count": rows, "missing_count": missing, "unexpected_count": failing}
        metrics = {name: number for name, number in counted.items() if number is not None} | dict(verdict.metrics)
        severity, reached = grade(verdict, thresholds, verdict.severity or check.severity)
        if parts:
            worst = max(parts, key=lambda part: part.severity.rank)
            severity, reached = worst.severity, worst.reached
            metrics |= {"segment_count": len(parts), "failing_segment_count": sum(not part.success for part in parts)}
        return Result(
            **about,
            status=Status.PASSED if verdict.success else Status.FAILED,
            severity=severity,
            reached=reached,
            diagnostics=verdict.diagnostics,
            element_count=rows,
            missing_count=missing,
            unexpected_count=failing,
            unexpected_index_query=None if verdict.query is None else query_text(verdict.query, failing),
            sample=verdict.sample,
            observed_value=verdict.observed,
            details=verdict.details,
            metrics=metrics,
            units={name: metric_type(name).unit for name in metrics},
            segment=segment,
            segments=parts,
        )

    return judged(answer.value, None)


def grade(
    verdict: Verdict, thresholds: Thresholds | None, severity: Severity | None
) -> tuple[Severity, tuple[Severity, ...]]:
    """The severity and the levels reached. A check on the whole table is one unit, so no count of rows excuses it."""
    counts, severity = verdict.counts, severity or Severity.ERROR
    if thresholds is None or thresholds == Thresholds():
        return Severity.NONE if verdict.success else severity, ()
    if counts and counts.failing:
        reached = thresholds.reached(counts.failing, counts.rows - (counts.missing or 0))
        return reached[-1] if reached else Severity.NONE, reached
    if verdict.success:
        return Severity.NONE, ()
    reached = () if counts else thresholds.reached(1, 1)
    needs_more_rows = any(getattr(thresholds, level) for level in LEVELS[severity.rank - 1 :])
    if not reached or (needs_more_rows and severity.rank > reached[-1].rank):
        return severity, reached
    return reached[-1], reached


def describe(check: Check) -> str:
    return CATALOGUE[check.kind].describe(check.args) if check.kind in CATALOGUE else check.kind
