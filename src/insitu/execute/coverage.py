"""Green means checked: what a run says when it has looked at no row, or not at every row."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from insitu.dialects import Relation
from insitu.execute.request import Request
from insitu.model import Result, Status
from insitu.plan import Bound


def why_no_rows_is_wrong(request: Request, relation: Relation, checks: Sequence[Bound]) -> str | None:
    """What to say should the run see no row. None if the checks can then be trusted to say what is right."""
    if request.allow_empty:
        return None
    if relation.row_security:
        return f"row security shows this role no row of {relation.label}, so nothing was checked"
    if request.partition is not None:
        return f"there is no partition {request.partition} in {relation.label}, so nothing was checked"
    if request.where and not any(map(_bounds_the_row_count, checks)):
        return "where selects no row, so nothing was checked: add a row_count check, or give allow_empty"
    return None


def _bounds_the_row_count(bound: Bound) -> bool:
    check = bound.check
    is_bounded = check.args.get("min") is not None or check.args.get("max") is not None or bool(check.change)
    return check.kind == "row_count" and is_bounded and check.where is None and not (check.skip or check.mute)


def without_passes(results: Sequence[Result], why: str) -> list[Result]:
    """No check passes for want of rows. Schema checks stand, unless the run would then be green."""
    only_schema = not any(result.statement_ids for result in results)
    return [
        replace(result, status=Status.ERRORED, diagnostics=(why,))
        if result.success and (result.statement_ids or only_schema)
        else result
        for result in results
    ]


def hidden_rows_notices(relations: Iterable[Relation]) -> tuple[str, ...]:
    notices = []
    for relation in relations:
        if relation.row_security:
            notices.append(f"Row security applies to {relation.label}: only the rows that this role sees were checked.")
        if masked := ", ".join(relation.masked_columns):
            notices.append(f"A masking policy may change the values that were checked in {relation.label}: {masked}.")
    return tuple(dict.fromkeys(notices))
