"""insitu plan"""

import sys
from typing import Any

import click

from insitu.api.checkpoint import make_requests
from insitu.cli.common import profile_options, run_options, select_option, suites_and_environment, url_or_profile
from insitu.execute import Preview, preview
from insitu.execute.previewing import PreviewedStatement
from insitu.model import DatabaseError
from insitu.report.words import count, printable

_NAMED_CHECKS = 4


@click.command()
@click.argument("suites", nargs=-1)
@select_option
@run_options
@profile_options
def plan(
    suites: tuple[str, ...],
    select: list[str],
    url: str | None,
    target: str | None,
    profiles_dir: str | None,
    **options: Any,
) -> None:
    """Show the statements that SUITES would run, and their SQL, without scanning the tables."""
    previews, problems = list[Preview](), list[str]()
    chosen, environment = suites_and_environment(suites, url, options)
    url = url_or_profile(chosen, environment, url, target, profiles_dir)
    for request in make_requests(environment, chosen, url, select, options):
        try:
            previews.append(found := preview(request))
            problems += [f"{name} cannot be evaluated: {problem}" for name, problem in found.problems.items()]
        except DatabaseError as error:
            problems.append(f"{request.suite.name}: {error}")
    for found in previews:
        _echo_sql_comment(f"{found.table}: {count(len(found.statements), 'statement')}")
        for number, statement in enumerate(found.statements, 1):
            _echo_sql_comment(f"  {number}. {_statement_summary(statement)}")
        for notice in found.notices:
            _echo_sql_comment(f"  {notice}")
    if any(found.statements for found in previews):
        _echo_sql_comment("Statements that depend on these answers, such as those for failing rows, are not shown.")
    for found in previews:
        for number, statement in enumerate(found.statements, 1):
            click.echo()
            _echo_sql_comment(f"{f'{found.table}, ' if previews[1:] else ''}{number}. {statement.reason}")
            click.echo(f"{statement.sql};")
    for problem in problems:
        click.echo(printable(problem), err=True)
    sys.exit(3 if problems else 0)


def _statement_summary(statement: PreviewedStatement) -> str:
    rows = "" if statement.row_estimate is None else f", about {count(statement.row_estimate, 'row')},"
    checks = ", ".join(statement.checks[:_NAMED_CHECKS])
    if (others := len(statement.checks) - _NAMED_CHECKS) > 0:
        checks += f" and {others:,} more"
    others_read = "".join(f" and {table}" for table in statement.other_tables)
    return f"reads {statement.table}{rows}{others_read} " + (f"for {checks}" if checks else "to choose what to run")


def _echo_sql_comment(text: str) -> None:
    click.echo(f"-- {printable(text)}")
