"""Runs a suite on a large file in one scan, where finding its types first would take two.

The checks are bound to the types of the first rows, and the scan that measures them also holds every row to those
types. If one does not fit, nothing of that attempt is kept.
"""

from contextlib import suppress
from dataclasses import replace

from sqlglot import exp

from insitu.checks import make_check
from insitu.checks.rule import RowRule
from insitu.checks.scope import Scope
from insitu.dialects import Relation
from insitu.dialects.relation import Guess
from insitu.execute.request import Request
from insitu.execute.runner import bind_suite, run_suite
from insitu.execute.session import Session, WrongGuess
from insitu.model import Check, RunRecord, Selector, find_name
from insitu.plan import Bound, build_plan
from insitu.plan.naming import subjects
from insitu.sql import trees

_OF_NULLS = ("not_null", "null_rate", "not_null_rate")


def run_guessing(session: Session, request: Request) -> tuple[RunRecord, list[Bound]]:
    """As `run_suite`, for a caller that reads no more rows through the checks that come back."""
    if guess := _guess(session, request):
        with suppress(WrongGuess), session.guessing():
            with session.read_snapshot():
                relation, premise = guess.relying_on(_needing_types(session, request, guess.relation))
            proof = Bound(make_check("row_count"), rule=RowRule(premise))
            proof.scope = Scope.open(session.main, relation, request.now, {})
            record, checks = run_suite(session, replace(request, table=relation), proof)
            return replace(record, schema=guess.relation.columns), checks
    return run_suite(session, request)


def _guess(session: Session, request: Request) -> Guess | None:
    table = request.table_meant(session.main.driver.default_table)
    return session.main.driver.guess(table) if isinstance(table, str) else None


def _needing_types(session: Session, request: Request, relation: Relation) -> list[str]:
    """The columns on whose types a result may depend. The others are read as text."""
    names, written = [column.name for column in relation.columns], request.suite.checks
    by_type = any(isinstance(own, Selector) and own.type for check in written for own in subjects(check))
    if by_type or request.history or request.result_format.include_unexpected_rows:
        return names
    suite = replace(request.suite, checks=tuple(own for own in written if not _only_counts_nulls(own, names)))
    scope, checks = bind_suite(session, replace(request, suite=suite, table=relation, skip_is_shared=True))
    next(build_plan(checks), None)  # a metric takes its columns once it is started
    checks = [bound for bound in checks if not bound.check.skip]
    if any(own.error or not (own.fails or subjects(own.check) or own.check.kind == "row_count") for own in checks):
        return names
    # A subquery or a lambda takes columns without the scope's help.
    tests = trees.and_(scope.rows.where, *(part for own in checks for part in (own.fails, own.scope.where)))
    if tests.find(exp.Columns):
        return names
    used = {*request.key, *scope.taken, *(column.name for column in tests.find_all(exp.Column))}
    return [name for own in used if (name := find_name(own, names))]


def _only_counts_nulls(check: Check, names: list[str]) -> bool:
    plain = not (check.missing or check.segment_by) and check.where is None
    return check.kind in _OF_NULLS and plain and all(isinstance(own, str) and own in names for own in subjects(check))
