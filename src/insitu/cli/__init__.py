"""The command line: one module for each command."""

import click

from insitu.cli.check import check
from insitu.cli.demo import demo
from insitu.cli.doctor import doctor
from insitu.cli.draft import draft
from insitu.cli.explain import explain
from insitu.cli.group import Commands
from insitu.cli.history import history
from insitu.cli.init import init
from insitu.cli.plan import plan
from insitu.cli.publish import publish, replay
from insitu.cli.rows import rows
from insitu.cli.schema import schema


@click.group(
    cls=Commands, commands=[init, check, rows, explain, plan, publish, replay, draft, history, schema, doctor, demo]
)
@click.version_option(package_name="insitu")
def main() -> None:
    """Validate warehouse tables where they lie.

    \b
    Exit codes:
      0  nothing reached error
      1  a check reached error or critical (--fail-on moves the bar)
      2  bad usage or a bad suite
      3  a check or the connection could not be evaluated
    """
