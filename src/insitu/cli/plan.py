"""insitu plan"""

import sys
from typing import Any

import click

from insitu.api.options import make_request
from insitu.cli.common import run_options
from insitu.execute import preview
from insitu.report.words import count, printable


@click.command()
@click.argument("suite")
@run_options
def plan(suite: str, url: str | None, **options: Any) -> None:
    """Show the SQL that SUITE would run, and why, without scanning the table."""
    found = preview(make_request(suite, url, options))
    click.echo(f"-- {printable(found.table)}: {count(len(found.statements), 'statement')}")
    for number, statement in enumerate(found.statements, 1):
        click.echo(f"\n-- {number}. {printable(statement.reason)}\n{statement.pretty()};")
    for name, problem in found.problems.items():
        click.echo(printable(f"{name} cannot be evaluated: {problem}"), err=True)
    sys.exit(3 if found.problems else 0)
