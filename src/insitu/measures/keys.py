"""A digest of expressions by their structure, which stays the same when their SQL is rendered differently."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from sqlglot import exp


def structural_digest(parts: Iterable[Any]) -> str:
    """`parts` are trees and plain values. It does not recurse, since a long chain of ANDs is a deep tree."""
    words, stack = [], list(parts)
    while stack:
        part = stack.pop()
        if isinstance(part, exp.Expr):
            names = sorted(name for name, value in part.args.items() if name != "note" and value not in (None, []))
            words.append(f"{part.key}({' '.join(names)})")
            stack += [part.args[name] for name in names]
        elif isinstance(part, list | tuple):
            words.append(f"[{len(part)}]")
            stack += part
        else:
            words.append(repr(part))
    return sha256(" ".join(words).encode(errors="backslashreplace")).hexdigest()[:32]
