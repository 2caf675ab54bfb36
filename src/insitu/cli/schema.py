"""insitu schema"""

import json

import click


@click.command()
def schema() -> None:
    """Print the JSON Schema of suite files, for an editor."""
    from insitu.formats.schema import suite_schema

    click.echo(json.dumps(suite_schema(), indent=1))
