"""Parses a user's SQL so that writing it out again, for the same engine, keeps its meaning.

sqlglot rebuilds the functions that it knows for the sake of other engines, dropping a flag or respelling a format.
And it binds IS more tightly than a comparison, where every engine binds it more loosely.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.generator import Generator
from sqlglot.parser import Parser

from insitu.sql.trees import COMPARISONS, Expr

_COMPARISONS = tuple(COMPARISONS.values())
_IS = (exp.Is, exp.NullSafeEQ, exp.NullSafeNEQ)


@cache
def faithful(stock: type[Parser]) -> type[Parser]:
    class Faithful(stock):  # type: ignore[misc,valid-type]
        FUNCTIONS = {name: _as_written(name, build) for name, build in stock.FUNCTIONS.items()}  # noqa: RUF012

    return Faithful


def generator(grammar: sqlglot.Dialect, **options: Any) -> Generator:
    return _private(grammar.generator_class)(dialect=grammar, **options)


@cache
def _private(stock: type[Generator]) -> type[Generator]:
    """sqlglot fixes a class's translations at its first use, which would hide those that Ibis adds when imported."""
    return type(stock.__name__, (stock,), {})


def _as_written(name: str, build: Callable[..., Expr]) -> Callable[..., Expr]:
    def built(args: list[Expr], dialect: sqlglot.Dialect) -> Expr:
        """The typed node, which tells us more, if it says just what was written."""
        if any(isinstance(argument, exp.IgnoreNulls | exp.RespectNulls) for argument in args):
            return _build(build, args, dialect)  # the parser moves it out, which it does only for a typed node
        written = exp.Anonymous(this=name, expressions=args)
        writer = generator(dialect, unsupported_level=sqlglot.ErrorLevel.RAISE)
        copies = [argument.copy() for argument in args]
        try:
            known = _build(build, copies, dialect)
            same = len({_caseless(writer.generate(tree)) for tree in (known, written)}) == 1
        except Exception:  # the engine is the judge of its arguments
            return written
        names_a_unit = bool(args) and type(args[0]) is exp.Column and known.args.get("unit") is not None
        known.meta["called"] = name
        return known if (same or names_a_unit) and not known.error_messages(args) else written

    return built


def _build(build: Callable[..., Expr], args: list[Expr], dialect: sqlglot.Dialect) -> Expr:
    code = getattr(build, "__code__", None)
    takes_dialect = code is not None and "dialect" in code.co_varnames[: code.co_argcount]
    return build(args, dialect=dialect) if takes_dialect else build(args)


def _caseless(sql: str) -> str:
    return re.sub(r"('(?:[^']|'')*')|[a-z]+", lambda found: found[1] or found[0].upper(), sql)


def regrouped(tree: Expr) -> Expr:
    """`a = b IS NULL` as `(a = b) IS NULL`, with brackets wherever writing it out could move a NOT."""
    root = exp.Paren(this=tree)
    for node in reversed(list(tree.walk())):
        if isinstance(node, _COMPARISONS) and isinstance(_unnegated(last := node.expression), _IS):
            test = _unnegated(last)
            node.set("expression", test.this)
            node.replace(last)
            test.set("this", node)
    for node in list(root.find_all(*_COMPARISONS, *_IS)):
        for side in ("this", "expression"):
            if isinstance(node.args[side], (exp.Not, *_COMPARISONS, *_IS)):
                node.set(side, exp.Paren(this=node.args[side]))
    grouped: Expr = root.this.pop()
    return grouped


def _unnegated(node: Expr) -> Expr:
    inner: Expr = node.this if isinstance(node, exp.Not) else node
    return inner
