"""insitu schema"""

import json

import click


@click.command()
def schema() -> None:
    """Print the JSON Schema of suite files and of insitu.yml, for an editor."""
    from insitu.project.schema import file_schema

    click.echo(json.dumps(file_schema(), indent=1))
