"""Says what is running, on standard error, once a command has gone on for a moment."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

import click

from insitu.report.words import printable

_BAR_AFTER_SECONDS = 1.0
_LINE_EVERY_SECONDS = 10.0  # in a log


class Progress:
    """Calling it gives the reason for a statement that starts. Any thread may."""

    def __init__(self) -> None:
        self.reason, self.done, self.total = "connecting", 0, 1

    def __call__(self, reason: str) -> None:
        self.reason = printable(reason)

    def advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total

    def __str__(self) -> str:
        return f"{self.done:,} of {self.total:,} tables done" if self.total > 1 else self.reason


@contextmanager
def progress() -> Iterator[Progress]:
    state, ended = Progress(), Event()
    display = Thread(target=_draw_bar if sys.stderr.isatty() else _print_lines, args=(state, ended), daemon=True)
    display.start()
    try:
        yield state
    finally:
        ended.set()
        display.join()


def _print_lines(state: Progress, ended: Event) -> None:
    shown = None
    while not ended.wait(_LINE_EVERY_SECONDS):
        if str(state) != shown:
            click.echo(f"running: {(shown := str(state))}", err=True)


def _draw_bar(state: Progress, ended: Event) -> None:
    started = time.monotonic()
    if ended.wait(_BAR_AFTER_SECONDS):
        return
    from rich import progress as rich
    from rich.console import Console

    columns = rich.BarColumn(), rich.TextColumn("{task.description}", markup=False)
    with rich.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(str(state), total=None)
        while not ended.wait(0.1):
            description = f"{time.monotonic() - started:.0f} s  {state}"
            bar.update(
                task, description=description, completed=state.done, total=state.total if state.total > 1 else None
            )
