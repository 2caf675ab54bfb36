"""insitu doctor"""

import sys

import click

from insitu.api.doctor import examine
from insitu.cli.common import url_option
from insitu.model.errors import without_passwords
from insitu.report.words import printable


@click.command()
@url_option
def doctor(url: str | None) -> None:
    """Test that insitu gets right answers on a database, and report its set-up.

    It reads and writes none of your tables, and its output holds no secret. Without a URL, it tests the embedded
    DuckDB that reads files.
    """
    section, all_ok = None, True
    for line in examine(url or "duckdb:///:memory:"):
        if line.section != section:
            click.secho(("\n" if section else "") + line.section, bold=True)
        section, all_ok = line.section, all_ok and line.ok
        text = ("" if line.ok else "WRONG: ") + line.text + (f" ({line.warning})" if line.warning else "")
        color = "red" if not line.ok else "yellow" if line.warning else None
        click.secho(f"  {printable(without_passwords(text))}", fg=color)
    click.echo("\nAll is well." if all_ok else "\nSome results may be wrong here. Please report this output as a bug.")
    sys.exit(0 if all_ok else 3)
