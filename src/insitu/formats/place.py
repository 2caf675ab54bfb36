"""Keeps track of where in a document a mistake is."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from insitu.model import SuiteError, did_you_mean


@contextmanager
def at(*steps: str | int) -> Iterator[None]:
    """A mistake found in the block is under these keys or positions."""
    try:
        yield
    except SuiteError as error:
        error.path = (*steps, *error.path)
        raise


def mapping(given: Any, what: str, known: Collection[str] | None = None) -> Mapping[str, Any]:
    """`given`, which must be a mapping (or left empty) with none but the `known` keys."""
    if not isinstance(given, Mapping | None):
        raise SuiteError(f"{what} must be a mapping, not {'a list' if isinstance(given, list) else repr(given)}")
    for key in given or ():
        if known is not None and key not in known:
            raise SuiteError(f"unknown key {key!r} in {what}{did_you_mean(key, known)}", key)
    return given or {}


def path_to(item: object, document: Any) -> tuple[str | int, ...] | None:
    """The keys and positions that lead to this very object."""
    if document is item:
        return ()
    if isinstance(document, Mapping | list):
        for step, part in document.items() if isinstance(document, Mapping) else enumerate(document):
            if (rest := path_to(item, part)) is not None:
                return (step, *rest)
    return None
