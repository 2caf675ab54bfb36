"""What a project lends to the suites in it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from insitu.formats.variables import Variables


@dataclass(frozen=True)
class Shared:
    variables: Variables = None
    definitions: Mapping[str, Any] = field(default_factory=dict)  # lists of checks as they are written, by name
    owners: Collection[str] = ()  # if there are any, a suite may name no other
    place_of_definition: Callable[[str], str] = str  # its file and line


NO_PROJECT = Shared()
