"""Writes a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from insitu.model import InsituError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` only if the block succeeds."""
    given = Path(path)
    target = given.resolve()
    draft = target.with_name(f".{uuid4().hex[:8]}.{target.name}")
    try:
        if given.exists() and not given.is_file():  # a pipe or a device is written to, never replaced
            yield given
            return
        draft.touch(mode=target.stat().st_mode if target.exists() else 0o666)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise InsituError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
