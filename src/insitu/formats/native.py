"""insitu's own suite format."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from insitu.checks.build import OPTIONS, make_check, make_selector, suggestion
from insitu.checks.definition import CATALOGUE, Definition, Test, Tests, Value
from insitu.formats.place import at, mapping
from insitu.model import Actions, Check, ColumnRef, Parameter, Suite, SuiteError
from insitu.model.settings import as_tuple, settings_of
from insitu.model.suite import claim_name

VERSION = 1
MAX_NESTING = 32
KEYS = ("version", "name", *settings_of(Suite), "columns", "each", "checks")


def read(document: Mapping[str, Any], default_name: str) -> Suite:
    given = mapping(document, "the suite", KEYS)
    if given.get("version", VERSION) != VERSION:
        raise SuiteError(f"this release reads version {VERSION} of the suite format, not {given['version']}", "version")
    checks = list(_all_checks(given, set()))
    if not checks:
        raise SuiteError("the suite has no checks: list them under columns or checks")
    if not isinstance(given.get("table"), str | None):
        raise SuiteError("table must be a name or a query", "table")
    settings = {name: given[name] for name in settings_of(Suite) if name in given}
    with at("where"):
        settings["where"] = _test(given.get("where"), None, 0)
    settings["key"] = [str(name) for name in as_tuple(given.get("key"))]
    settings["actions"] = _actions(given.get("actions"))
    return Suite(str(given.get("name") or default_name), checks, **settings)


def _all_checks(suite: Mapping[str, Any], names: set[str]) -> Iterator[Check]:
    """In the order in which the file has them."""
    for section, content in suite.items():
        with at(section):
            if section == "checks":
                yield from _checks(content, None, names)
            elif section == "columns":
                for column, entries in mapping(content, "columns").items():
                    with at(column):
                        yield from _checks(entries, str(column), names)
            elif section == "each":
                for position, group in enumerate(as_tuple(content)):
                    with at(position):
                        own = dict(mapping(group, "each", ("columns", "pattern", "type", "checks")))
                        entries = own.pop("checks", None)
                        with at("checks"):
                            yield from _checks(entries, make_selector(**own), names)


def _checks(entries: Any, column: Any, names: set[str]) -> Iterator[Check]:
    if column is not None and not as_tuple(entries):
        raise SuiteError(f"{column} has no checks: list some, or write [exists]")
    for position, entry in enumerate(as_tuple(entries)):
        with at(position):
            check = _check(entry, column, 0)
            claim_name(check, names)
            yield check


def _check(entry: Any, column: Any, depth: int) -> Check:
    """`not_null`, `{between: [0, 9], nulls: fail}` or `{between: {min: 0}}`."""
    if depth > MAX_NESTING:
        raise SuiteError(f"checks may be nested at most {MAX_NESTING} deep")
    if entry is None or isinstance(entry, str):
        entry = {entry or "null": None}  # YAML reads the word null as nothing
    named = dict(mapping(entry, "a check"))
    if named.keys() & CATALOGUE.keys() == {"min", "max"} and not any(
        isinstance(named[k], list) for k in ("min", "max")
    ):
        named["between"] = None  # the usual way to write a range
    definition = _definition(named)
    main = named.pop(definition.kind)
    positional = []
    if isinstance(main, Mapping) and not _is_one_argument(main, definition, named.get("column", column)):
        named |= main
    elif main is not None:
        positional = [main]
    if "column" in named and definition.subject != "column":
        column = named.pop("column")
    if column is not None and definition.subject in named:
        raise SuiteError(f"this check is already on the column {column}", str(definition.subject))
    if column is not None and definition.subject:
        named[definition.subject] = column
    elif column is not None and not {Test, Tests} & {own.annotation for own in definition.parameters.values()}:
        raise SuiteError(f"{definition.kind} is not a check of one column: list it under checks")
    unfilled = [name for name in definition.parameters if name not in named]
    if isinstance(main, list) and not (unfilled and unfilled[0] in definition.lists):
        positional = main
    elif main is True and not (unfilled and definition.parameters[unfilled[0]].annotation in (Value, Test, bool)):
        positional = []  # `unique: true`
    by_position = [_argument(definition, *pair, column, depth) for pair in zip(unfilled, positional, strict=False)]
    by_name = {name: _argument(definition, name, value, column, depth) for name, value in named.items()}
    return make_check(definition.kind, [*by_position, *positional[len(unfilled) :]], **by_name)


def _definition(entry: Mapping[str, Any]) -> Definition:
    """The key that names the check. `min` and `max` are checks, and also arguments of others."""
    kinds = sorted((key for key in entry if key in CATALOGUE), key=lambda key: key in ("min", "max"))
    for kind in kinds:
        if all(other == kind or other in CATALOGUE[kind].parameters or other in OPTIONS for other in kinds):
            return CATALOGUE[kind]
    if kinds:
        raise SuiteError(f"{' and '.join(kinds)} are separate checks: give each its own list item", kinds[-1])
    for key in entry:
        if key not in (*OPTIONS, "column"):
            raise SuiteError(f"there is no check {key!r}{suggestion(key, CATALOGUE)}", key)
    raise SuiteError("this entry names no check")


def _is_one_argument(main: Mapping[str, Any], definition: Definition, column: Any) -> bool:
    """Whether a mapping is a parameter, another column or a nested check, rather than arguments by name."""
    first = next(
        (own for name, own in definition.parameters.items() if column is None or name != definition.subject), None
    )
    is_column = first is not None and first.annotation is Value and list(main) == ["column"]
    is_test = first is not None and first.annotation is Test and first.name not in main
    return "$PARAMETER" in main or is_column or is_test


def _argument(definition: Definition, name: str, value: Any, column: Any, depth: int) -> Any:
    annotation = definition.parameters[name].annotation if name in definition.parameters else None
    with at(name):
        if annotation is Tests:
            return [_test("null" if test is None else test, column, depth) for test in as_tuple(value)]
        if annotation is Test or name == "where":
            return _test(value, column, depth)
        if name == "actions":
            return _actions(value)
        return value if name in ("meta", "change", "mute") else _value(value)


def _test(test: Any, column: Any, depth: int) -> Any:
    """SQL, or a check. Under a column, a nested check is on that column unless it names another."""
    if isinstance(test, Mapping) and "$PARAMETER" not in test:
        return _check(test, None if "column" in test else column, depth + 1)
    if isinstance(test, str) and test in CATALOGUE and column is not None:
        return _check(test, column, depth + 1)
    return str(test) if isinstance(test, bool) else _value(test)


def _value(value: Any) -> Any:
    if isinstance(value, list):
        return [_value(item) for item in value]
    if isinstance(value, Mapping) and list(value) == ["$PARAMETER"]:
        return Parameter(str(value["$PARAMETER"]))
    if isinstance(value, Mapping) and list(value) == ["column"]:
        return ColumnRef(str(value["column"]))
    return value


def _actions(given: Any) -> Actions | None:
    if given is None or isinstance(given, Actions):
        return given
    with at("actions"):
        return Actions(**mapping(given, "actions", [field.name for field in fields(Actions)]))
