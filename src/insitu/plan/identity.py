"""What tells one check from another, in a form that can be stored."""

import re
from hashlib import sha256

from insitu.plan.bind import Bound


def digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def has_python(written: str) -> bool:
    """Whether a check, as JSON, names a function."""
    return bool(re.search(r'"<\w+>"', written))


def compiled(bound: Bound) -> list[str]:
    """A Python function has no text of its own, so the SQL that it came to stands for it."""
    if bound.rule is None:
        return []
    scope = bound.scope
    parts = [bound.fails, scope.where, *scope.may_raise, *(field.value for field in scope.fields.values())]
    return list(dict.fromkeys(scope.dialect.sql(part) for part in parts if part is not None))
