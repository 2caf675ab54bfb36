"""insitu init"""

import sys
from pathlib import Path

import click

from insitu.api.draft import Draft, draft_project
from insitu.cli.draft import files_in
from insitu.cli.progress import progress
from insitu.model import SuiteError
from insitu.project.environment import FILE_NAMES
from insitu.report.files import write_text
from insitu.report.words import count, printable


@click.command()
@click.option("--url", envvar="INSITU_URL", show_envvar=True, required=True, help="The database.")
@click.option("--schema", help="The schema to check. By default, the connection's current one.")
@click.option("--env", "env_name", default="dev", show_default=True, help="What to call this environment.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Cancel after this long.")
@click.option("--now", metavar="TIME", help="The time that freshness is drafted against.")
def init(url: str, schema: str | None, env_name: str, timeout: float | None, now: str | None) -> None:
    """Write a project here, with a drafted suite for each table of a schema."""
    from insitu.project.template import SUITES, URL_VARIABLE, holds_secret, project_text

    for taken in (*filter(Path.exists, map(Path, FILE_NAMES)), *Path(SUITES).glob("*")):
        raise SuiteError(f"{taken} already exists, so nothing was written: `insitu draft` adds a suite to a project")
    with progress() as tell:
        schema, drafts = draft_project(url, schema, timeout=timeout, now=now, progress=tell)
    done = [each for each in drafts.values() if isinstance(each, Draft)]
    for table, error in drafts.items():
        if not isinstance(error, Draft):
            click.echo(printable(f"Left out {table}: {error}"), err=True)
    if not done:
        sys.exit(3)
    for each, path in zip(done, files_in(Path(SUITES), done), strict=True):
        each.save(path)
    write_text(FILE_NAMES[0], project_text(env_name, url, schema))
    click.echo(f"Wrote {FILE_NAMES[0]}, and {count(len(done), 'suite')} in {SUITES}/.")
    if holds_secret(url):
        click.echo(f"The URL has a secret, so it is in no file. Put it in {URL_VARIABLE}, and run:")
    else:
        click.echo("Read the suites, tighten what you know better, and run:")
    click.echo("\n    insitu check")
