"""LIKE patterns, respelled so that no engine's default escape character matters."""

import re

from insitu.model import CheckError

ESCAPE = "!"


def portable_like(pattern: str, escape: str) -> tuple[str, str | None]:
    """The same pattern and the escape character to declare with it. Most need none, and run faster without."""
    if len(escape) > 1:
        raise CheckError(f"the escape of a LIKE pattern is one character, not {escape!r}")
    tokens = re.findall(f"{re.escape(escape)}?." if escape else ".", pattern, re.DOTALL)
    if escape in tokens:
        raise CheckError(f"the LIKE pattern {pattern!r} ends with its escape character")
    literal = [len(token) == 2 and token[1] in "%_" for token in tokens]
    characters = [token[-1] for token in tokens]
    if not any(literal) and "\\" not in characters:
        return "".join(characters), None
    pairs = zip(characters, literal, strict=True)
    return "".join(ESCAPE + one if escaped or one == ESCAPE else one for one, escaped in pairs), ESCAPE
