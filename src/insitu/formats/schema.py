"""The JSON Schema of our YAML, from the catalogue, so that editors complete and check it."""

import inspect
from typing import Any

import msgspec

from insitu.checks.build import OPTIONS
from insitu.checks.definition import CATALOGUE, Definition
from insitu.formats.native import VERSION
from insitu.model import LEVELS, Kind, Nulls, Policy, Severity

Schema = dict[str, Any]


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _closed(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _one_or_many(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}


_TEXT, _MAPPING = {"type": "string"}, {"type": "object"}
_NAMES = _one_or_many(_TEXT)
_ACTIONS = _one_or_many({"type": ["string", "object"]})
_LIMIT = {"type": ["number", "string", "null"], "description": "A count of rows, a share, or a percentage"}
_SHARED: dict[str, Schema] = {
    "name": _TEXT,
    "meta": _MAPPING,
    "where": {"anyOf": [_TEXT, _ref("parameter"), _ref("check")]},
    "thresholds": {"anyOf": [_closed(**dict.fromkeys(LEVELS, _LIMIT)), {"type": "array", "items": _LIMIT}]},
    "actions": _closed(**dict.fromkeys(LEVELS, _ACTIONS), highest_only={"type": "boolean"}),
}
_OPTIONS = {
    **_SHARED,
    **{
        name: {"enum": list(map(str, own))}
        for name, own in (("nulls", Nulls), ("on_fail", Policy), ("severity", Severity))
    },
    **dict.fromkeys(("segment_by", "tags"), _NAMES),
    "mostly": {
        "anyOf": [
            {"type": "number", "minimum": 0, "maximum": 1},
            {"type": "string", "pattern": "%$"},
            _ref("parameter"),
        ]
    },
    "missing": {},
    "change": _MAPPING,
    "skip": {"type": "boolean"},
}


def suite_schema() -> Schema:
    checks = _one_or_many(_ref("check"))
    group = _closed(columns=_NAMES, pattern=_TEXT, type={"enum": [*map(str, Kind), "number"]}, checks=checks)
    suite = _closed(
        **_SHARED,
        version={"const": VERSION},
        table=_TEXT,
        key=_NAMES,
        parameters=_MAPPING,
        final_actions=_ACTIONS,
        columns={"type": "object", "additionalProperties": checks},
        each=_one_or_many(group),
        checks=checks,
    )
    bare = {
        "enum": [
            None,
            *(kind for kind, own in CATALOGUE.items() if set(own.parameters) <= {own.subject, *own.defaults}),
        ]
    }
    definitions = {
        "parameter": {**_closed(**{"$PARAMETER": _TEXT}), "required": ["$PARAMETER"]},
        "check": {"anyOf": [bare, *map(_entry, CATALOGUE.values())]},
        **{name: _OPTIONS.get(name, _TEXT) for name in OPTIONS},
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "insitu suite",
        **suite,
        "definitions": definitions,
    }


def _entry(definition: Definition) -> Schema:
    """The check's key holds its first arguments, or all of them by name; any can also stand beside it."""
    arguments = {name: _argument(definition, name) for name in definition.parameters}
    by_name = {**{name: _ref(name) for name in OPTIONS}, "column": _TEXT, **arguments}
    main = {"description": inspect.getdoc(definition.function), "properties": by_name}
    return {**_closed(**{**by_name, definition.kind: main}), "required": [definition.kind]}


def _argument(definition: Definition, name: str) -> Schema:
    own = msgspec.json.schema(definition.parameters[name].annotation)
    if name in definition.lists or not own.keys() & {"type", "enum", "anyOf"}:
        return {
            "description": own.get("title", name)
        }  # one item will do for a list, and the real column judges a value
    return {"anyOf": [own, _ref("parameter")]}
