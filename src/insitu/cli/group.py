"""What holds for every command: -v, signals, any console's encoding, and ending with one line and an exit code."""

import io
import logging
import os
import signal
import sys
from threading import current_thread, main_thread
from typing import Any, NoReturn

import click

from insitu.model import InsituError, SuiteError
from insitu.model.errors import without_passwords
from insitu.model.log import log, log_bug
from insitu.report.words import printable


class Commands(click.Group):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for command in (self, *self.commands.values()):
            _verbose_option(command)

    def invoke(self, ctx: click.Context) -> Any:
        received = [signal.SIGINT]

        def interrupt(number: int, frame: object) -> NoReturn:
            received[0] = signal.Signals(number)
            raise KeyboardInterrupt  # on which the running query is cancelled

        if current_thread() is main_thread():
            before = signal.signal(signal.SIGTERM, interrupt)
            ctx.call_on_close(lambda: signal.signal(signal.SIGTERM, before))
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except InsituError as error:
            fail(str(error), 2 if isinstance(error, SuiteError) else 3)
        except click.UsageError as error:
            if (said := without_passwords(error.message)) != error.message:
                raise click.UsageError(f"{said.rstrip('.')}. Give a URL with --url.", error.ctx) from None
            raise
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):  # click's to handle
            raise
        except OSError as error:
            fail(f"cannot use {error.filename or 'the output'}: {error.strerror}", 3)
        except KeyboardInterrupt:
            fail(f"interrupted by {received[0].name}; any running query was cancelled", 128 + received[0])
        except Exception as error:  # Python would exit with 1, which means bad data
            log_bug(error)
            fail(f"this is a bug in insitu ({type(error).__name__}); -v shows where, for a report", 3)


def fail(message: str, code: int) -> NoReturn:
    click.echo(f"insitu: {printable(without_passwords(message))}", err=True)
    _drop_unwritable_output()
    sys.exit(code)


def _drop_unwritable_output() -> None:
    """Python would try to write it again as the process ends, and exit with 120."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def echo_document(text: str) -> None:
    """Output that is meant for a file or a program. It is UTF-8 in a pipe, whatever the locale."""
    click.echo(text if sys.stdout.isatty() else text.encode(errors="backslashreplace"))


def _log_to_stderr(ctx: click.Context, option: click.Parameter, verbose: bool) -> None:
    if verbose and not ctx.meta.get("verbose"):
        handler, level, ctx.meta["verbose"] = logging.StreamHandler(), log.level, True
        log.addHandler(handler)
        log.setLevel(logging.DEBUG)
        ctx.find_root().call_on_close(lambda: log.removeHandler(handler))
        ctx.find_root().call_on_close(lambda: log.setLevel(level))


_verbose_option = click.option(
    "--verbose",
    "-v",
    is_flag=True,
    expose_value=False,
    callback=_log_to_stderr,
    help="Log each statement and its time.",
)
