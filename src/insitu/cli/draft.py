"""insitu draft"""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from insitu.api import draft as drafts
from insitu.api.draft import Draft
from insitu.cli.common import url_option
from insitu.cli.group import echo_document
from insitu.cli.progress import progress
from insitu.dialects.file_urls import is_file_url
from insitu.model import InsituError, SuiteError
from insitu.report.words import count, printable


@click.command()
@url_option
@click.option("--table", help="A table, view, query or file.")
@click.option("--schema", help="Every table and view of this schema.")
@click.option("--where", metavar="SQL", help="Profile only this slice. The suite is not limited to it.")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Write to this file; for a schema, this folder.")
@click.option("--overwrite", is_flag=True, help="Replace suite files that are already there.")
@click.option("--sheet", metavar="NAME", help="The sheet, where the table is a workbook.")
@click.option("--encoding", metavar="NAME", help="That of a text file, if it is not UTF-8.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Cancel after this long.")
@click.option("--now", metavar="TIME", help="The time that freshness is drafted against.")
def draft(
    url: str | None, table: str | None, schema: str | None, output: Path | None, overwrite: bool, **options: Any
) -> None:
    """Write a first suite from what a table holds, with the evidence in comments."""
    if table is not None and schema is not None:
        raise SuiteError("give --table or --schema, not both")
    if table and url and not is_file_url(url) and os.path.isfile(table):  # noqa: PTH113, as a query may be too long for pathlib
        url = None  # a server cannot read the file
    with progress() as tell:
        found: dict[str, Draft | InsituError] = (
            {"": drafts.draft(url, table, progress=tell, **options)}
            if schema is None
            else drafts.draft_schema(url, schema, progress=tell, **options)
        )
    done = [each for each in found.values() if isinstance(each, Draft)]
    if output is None:
        echo_document("---\n".join(each.text for each in done).removesuffix("\n"))
    else:
        paths = [output] if schema is None and not output.is_dir() else files_in(output, done)
        if not overwrite and (taken := next((path for path in paths if path.is_file()), None)):
            raise SuiteError(f"{taken} already exists, so nothing was written: add --overwrite to replace it")
        for each, path in zip(done, paths, strict=True):
            each.save(path, overwrite=overwrite)
            click.echo(printable(f"{path}: {count(len(each.suite.checks), 'check')}"), err=True)
    for name, error in found.items():
        if not isinstance(error, Draft):
            click.echo(printable(f"insitu: no draft for {name}: {error}"), err=True)
    sys.exit(3 if len(done) < len(found) else 0)


def files_in(folder: Path, done: Sequence[Draft]) -> list[Path]:
    """A table's name may hold a slash, or differ from another's only in case."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InsituError(f"cannot make the folder {folder}: {error.strerror}") from None
    stems: dict[str, str] = {}
    for each in done:
        stem = re.sub(r"[^\w-]", "_", each.name)[:100]
        while stem.casefold() in stems:
            stem += "_"
        stems[stem.casefold()] = stem
    return [folder / f"{stem}.yml" for stem in stems.values()]
