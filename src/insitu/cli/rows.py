"""insitu rows"""

import csv
import sys
from typing import Any

import click

from insitu.api.options import make_request
from insitu.api.run import CHUNK_ROWS
from insitu.cli.common import run_options
from insitu.execute import failing_rows


@click.command()
@click.argument("suite")
@click.argument("name")
@run_options
def rows(suite: str, name: str, url: str | None, **options: Any) -> None:
    """Stream every failing row of the check NAME in SUITE."""
    with failing_rows(make_request(suite, url, options), name, CHUNK_ROWS) as found:  # type: ignore[arg-type]
        writer = csv.writer(sys.stdout)
        writer.writerow(column.name for column in found.columns)
        for chunk in found.chunks:
            writer.writerows(chunk)
