"""The statements that a run would send."""

from collections.abc import Generator
from dataclasses import dataclass

from insitu.execute.answers import begin, past_probes
from insitu.execute.request import Request
from insitu.execute.runner import bind_suite
from insitu.execute.session import connect
from insitu.plan import Planned, build_plan, fuse


@dataclass(frozen=True)
class Preview:
    table: str
    statements: list[Planned]  # the first round; what follows depends on its answers
    problems: dict[str, str]  # the checks that cannot be evaluated, and why


def preview(request: Request) -> Preview:
    """What a run would send, found without reading any row but a few of a large table."""
    with connect(request) as session, session.read_snapshot():
        scope, checks = bind_suite(session, request)
        rounds = build_plan(checks)
        statements = fuse(past_probes(session, rounds, begin(rounds)[0]))
        problems = {bound.name: str(bound.error) for bound in checks if bound.error}
        # A metric check meets its errors only once it is started, and the plan has used up that start.
        for bound in (bound for bound in checks if isinstance(bound.rule, Generator)):
            bound.rule = bound.scope.rule(bound.check)
            for answer in begin(build_plan([bound]))[1] or ():
                problems |= {bound.name: str(answer.error)} if answer.error else {}
        return Preview(scope.relation.label, statements, problems)
