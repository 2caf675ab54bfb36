"""The one way in which a check is made, whatever the format that it was written in."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields
from typing import Any

import msgspec

from insitu.checks.definition import CATALOGUE, Definition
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
from insitu.model.percentages import from_percentage
from insitu.model.suite import as_tuple

OPTIONS = tuple(field.name for field in fields(Check) if field.kw_only and field.name not in ("gx", "refusal"))

_SYNONYMS = {
    "greater_than": "gt >",
    "at_least": "ge gte >=",
    "less_than": "lt <",
    "at_most": "le lte <=",
    "equals": "eq = ==",
    "not_equals": "ne neq != <>",
    "in": "isin is_in in_set accepted_values valid_values one_of enum",
    "in_": "isin is_in in_set",
    "matches": "regex pattern",
    "mean": "avg average",
    "not_null": "missing_count required",
    "unique": "duplicate duplicate_count",
    "references": "relationships foreign_key",
    "min": "min_value left",
    "max": "max_value right",
    "where": "filter row_condition",
    "mostly": "tolerance",
}


def make_check(kind: str, positional: Sequence[Any] = (), /, **named: Any) -> Check:
    """`named` holds the check's arguments and the options that every check takes. Raises SuiteError."""
    if kind not in CATALOGUE:
        raise SuiteError(f"there is no check {kind!r}{suggestion(kind, CATALOGUE)}")
    definition = CATALOGUE[kind]
    options = {
        name: _option(name, value) for name, value in named.items() if name in _CONVERSIONS and value is not None
    }
    args = {name: value for name, value in named.items() if name not in _CONVERSIONS}
    if "field" in args and definition.subject and definition.subject not in args:  # a column or an expression
        args[definition.subject] = args.pop("field")
    for name in args.keys() - definition.parameters.keys():
        hint = suggestion(name, [*definition.parameters, *OPTIONS]) or f"; it takes {', '.join(definition.parameters)}"
        raise SuiteError(f"{kind} does not take {name!r}{hint}", name)
    return Check(kind, definition.checked({**args, **_by_position(definition, positional, args)}), **options)


def _by_position(definition: Definition, values: Sequence[Any], filled: Collection[str]) -> dict[str, Any]:
    kind, unfilled = definition.kind, [name for name in definition.parameters if name not in filled]
    is_list = bool(values) and isinstance(values[0], list | tuple)
    if unfilled[:1] == ["min"] and len(values) == 1 and is_list:
        values = values[0]  # between([0, 9]) for between(0, 9)
    elif len(values) > 1 and unfilled and unfilled[0] in definition.lists and not is_list and "min" not in unfilled:
        values = [values]  # in_("a", "b") for in_(["a", "b"])
    if len(values) > len(unfilled):
        hint = "; use `each` for several columns" if unfilled == ["column"] else ""
        takes = ", ".join(unfilled) or "no more arguments"
        raise SuiteError(f"{kind} takes {takes}, and was given {len(values)}{hint}")
    args = dict(zip(unfilled, values, strict=False))
    if "min" in args and "max" in unfilled and "max" not in args:  # one number: a floor, a cap, or else exact
        if kind == "between":
            raise SuiteError("between takes two bounds; for one, use at_least or at_most")
        if kind == "max":
            args["min"], args["max"] = None, args["min"]
        elif kind != "min":
            args["max"] = args["min"]
    return args


def suggestion(word: str, choices: Collection[str]) -> str:
    """As `did_you_mean`, and knowing the words of other tools."""
    ours = next((ours for ours, theirs in _SYNONYMS.items() if word in theirs.split() and ours in choices), word)
    return did_you_mean(ours, choices)


def make_selector(columns: Any = None, pattern: str = "*", type: str | None = None) -> Selector:
    types = [*Kind, "number"]
    if type is not None and type not in types:
        raise SuiteError(f"{type!r} is not a portable type: those are {', '.join(types)}", "type")
    return Selector(tuple(map(str, as_tuple(columns))), str(pattern), type)


def share(value: Any) -> float:
    """`mostly`: the share of rows that must pass, as a number or a percentage."""
    number: float = msgspec.convert(from_percentage(value), float, strict=False)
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
