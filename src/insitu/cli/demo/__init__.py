"""insitu demo"""

from importlib.resources import as_file, files

import click

from insitu.api import validate
from insitu.cli.common import html_option
from insitu.dialects import scratch
from insitu.report.terminal import print_runs


@click.command()
@html_option
def demo(html: str | None) -> None:
    """Validate 100,000 made-up orders in an embedded database."""
    here = files(__name__)
    click.echo(f"The suite:\n\n{(here / 'orders.yml').read_text(encoding='utf-8')}")
    with scratch((here / "orders.sql").read_text(encoding="utf-8")) as database, as_file(here / "orders.yml") as suite:
        run = validate(suite, database)
    print_runs([run], queries=True)
    if html:
        run.to_html(html)
    click.echo("\nThe failures above were planted. For your own table: insitu check SUITE --url URL")
