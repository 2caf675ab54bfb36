"""What the commands share: their options, and progress."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import reduce
from threading import Timer
from typing import Any, TypeVar

import click

from insitu.model.options import SECONDS, RunOptions
from insitu.model.settings import FLAG, MAPPING, NAMES, Form, settings_of
from insitu.report.files import refuse_other_kinds
from insitu.report.words import printable

F = TypeVar("F", bound=Callable[..., Any])
_QUIET_SECONDS = 1.0


def _pairs(ctx: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter("write it as NAME=VALUE")
    return {name: value for name, _, value in (pair.partition("=") for pair in given)}


def _parameters(ctx: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, Any]:
    """Values stay text, which each check reads as its column's type. Only a list needs reading here."""
    if not (pairs := _pairs(ctx, option, given)):
        return {}
    from insitu.formats.documents import read_text

    return {
        name: read_text(text, as_cells=True) if text[:1] + text[-1:] == "[]" else text for name, text in pairs.items()
    }


def _names(ctx: click.Context, option: click.Parameter, given: Sequence[str]) -> list[str]:
    return [name.strip() for names in given for name in names.split(",") if name.strip()]


def _all_of(ctx: click.Context, option: click.Parameter, given: Sequence[str]) -> str | None:
    return " AND ".join(f"({own}\n)" for own in given) if given[1:] else next(iter(given), None)


def _html_file(ctx: click.Context, option: click.Parameter, path: str | None) -> str | None:
    if path:
        refuse_other_kinds(path, ".html", ".htm", "")
    return path


html_option = click.option(
    "--html", type=click.Path(dir_okay=False), callback=_html_file, help="Also write the report to this file."
)
url_option = click.option("--url", envvar="INSITU_URL", show_envvar=True, help="The database. A file needs none.")


def _run_option(name: str, owner: Any = RunOptions) -> Callable[[F], F]:
    """The flag for one of a run's options."""
    setting = settings_of(owner)[name]
    flag, _, metavar = (setting.flag or "").partition(" ")
    by_form: dict[Form, dict[str, Any]] = {
        FLAG: {"is_flag": True},
        SECONDS: {"type": float},
        NAMES: {"multiple": True, "callback": _names},
        MAPPING: {"multiple": True, "callback": _pairs},
    }
    by_name: dict[str, dict[str, Any]] = {
        "parameters": {"multiple": True, "callback": _parameters},
        "where": {"multiple": True, "callback": _all_of},
        "history": {"envvar": "INSITU_HISTORY", "show_envvar": True},
    }
    details = by_name.get(name) or by_form.get(setting.form, {})
    if choices := setting.form.schema.get("enum"):
        details = {"type": click.Choice(choices, case_sensitive=False)}
    return click.option(flag, name, metavar=metavar or None, help=setting.help, **details)


def setting_options(owner: Any, *left_out: str) -> Callable[[F], F]:
    """The flags of a dataclass of settings."""
    names = [name for name, setting in settings_of(owner).items() if setting.flag and name not in left_out]
    return lambda command: with_options([_run_option(name, owner) for name in names], command)


def history_option(command: F) -> F:
    return with_options([_run_option("history")], command)


def run_options(command: F) -> F:
    """`url`, and the keyword arguments of `validate`."""
    return with_options([url_option, setting_options(RunOptions)], command)


def with_options(options: Sequence[Callable[[Any], Any]], command: F) -> F:
    """Listed by --help in this order."""
    return reduce(lambda decorated, option: option(decorated), reversed(options), command)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Says what is running, on standard error, once a run has gone on for a moment."""
    latest, shown = ["connecting"], list[Callable[[str], object]]()

    def tell(reason: str) -> None:
        latest[0] = printable(reason)
        for show in shown:
            show(latest[0])

    def begin() -> None:
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

            columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
            display = live.enter_context(
                Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            )
            task = display.add_task(latest[0])
            shown.append(lambda reason: display.update(task, description=reason))
        else:
            shown.append(lambda reason: click.echo(f"running: {reason}", err=True))
            tell(latest[0])

    with ExitStack() as live:
        timer = Timer(_QUIET_SECONDS if sys.stderr.isatty() else 10 * _QUIET_SECONDS, begin)
        timer.start()
        try:
            yield tell
        finally:
            timer.cancel()
            timer.join()
