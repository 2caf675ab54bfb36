"""The one way in which a check is made, whatever the format that it was written in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any

import msgspec

from insitu.model import (
    Actions,
    Check,
    Kind,
    Nulls,
    Parameter,
    Policy,
    Selector,
    Severity,
    SuiteError,
    Thresholds,
    did_you_mean,
)
from insitu.model.change import Change
from insitu.model.suite import as_tuple
from insitu.rules import CATALOGUE

OPTIONS = tuple(field.name for field in fields(Check) if field.kw_only and field.name not in ("gx", "refusal"))


def make_check(kind: str, positional: Sequence[Any] = (), /, **named: Any) -> Check:
    """`named` holds the check's arguments and the options that every check takes. Raises SuiteError."""
    if kind not in CATALOGUE:
        raise SuiteError(f"there is no check {kind!r}{did_you_mean(kind, CATALOGUE)}")
    definition = CATALOGUE[kind]
    options = {
        name: _option(name, value) for name, value in named.items() if name in _CONVERSIONS and value is not None
    }
    args = {name: value for name, value in named.items() if name not in _CONVERSIONS}
    for name in args.keys() - definition.parameters.keys():
        raise SuiteError(f"{kind} does not take {name!r}{did_you_mean(name, [*definition.parameters, *OPTIONS])}", name)
    unfilled = [name for name in definition.parameters if name not in args]
    if (
        len(positional) > 1
        and unfilled
        and unfilled[0] in definition.lists
        and not isinstance(positional[0], list | tuple)
    ):
        positional = [positional]  # in_("a", "b") for in_(["a", "b"])
    if len(positional) > len(unfilled):
        raise SuiteError(f"{kind} takes {', '.join(unfilled) or 'no more arguments'}, and was given {len(positional)}")
    return Check(kind, definition.checked({**args, **dict(zip(unfilled, positional, strict=False))}), **options)


def make_selector(columns: Any = None, pattern: str = "*", type: str | None = None) -> Selector:
    types = [*Kind, "number"]
    if type is not None and type not in types:
        raise SuiteError(f"{type!r} is not a portable type{did_you_mean(type, map(str, types))}", "type")
    return Selector(tuple(map(str, as_tuple(columns))), str(pattern), type)


def share(value: Any) -> float:
    """`mostly`: the share of rows that must pass, as a number or a percentage."""
    if isinstance(value, str) and value.endswith("%"):
        value = msgspec.convert(f"{value[:-1].strip()}e-2", float, strict=False)
    number: float = msgspec.convert(value, float, strict=False)
    if not 0 <= number <= 1:
        raise ValueError("expected a share between 0 and 1, or a percentage")
    return number


def _option(name: str, value: Any) -> Any:
    try:
        return _CONVERSIONS[name](value)
    except SuiteError as error:
        raise SuiteError(str(error), name, *error.path) from None
    except (ValueError, msgspec.ValidationError) as error:
        raise SuiteError(f"{name} cannot be {value!r}: {error}", name) from None


def _as(wanted: Any) -> Callable[[Any], Any]:
    return lambda value: msgspec.convert(value, wanted)


def _one_of(choices: type[Nulls | Policy | Severity]) -> Callable[[Any], Any]:
    def choose(value: Any) -> Any:
        if str(value).lower() not in list(choices):
            raise ValueError(f"expected one of {', '.join(choices)}")
        return choices(str(value).lower())

    return choose


def _instance(wanted: Any, words: str) -> Callable[[Any], Any]:
    def unchanged(value: Any) -> Any:
        if not isinstance(value, wanted):
            raise ValueError(f"expected {words}")
        return value

    return unchanged


_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "name": _as(str),
    "description": _as(str),
    "message": _as(str),
    "where": _instance(str | Check | Parameter | Callable, "SQL, an Ibis function or a check"),
    "nulls": _one_of(Nulls),
    "missing": as_tuple,
    "mostly": lambda value: value if isinstance(value, Parameter) else share(value),
    "segment_by": lambda value: msgspec.convert(as_tuple(value), tuple[str, ...]),
    "thresholds": Thresholds.of,
    "severity": _one_of(Severity),
    "on_fail": _one_of(Policy),
    "actions": _instance(Actions, "an insitu.Actions"),
    "change": Change.of,
    "tags": lambda value: msgspec.convert(as_tuple(value), tuple[str, ...]),
    "meta": _instance(Mapping, "a mapping"),
    "skip": _as(bool),
    "if_column": _as(str),
    "gx": _instance(Mapping, "a mapping"),
}
