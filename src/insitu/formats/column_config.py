"""Column configs, as dataguard writes them: a list of columns, each with its type and its checks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from typing import Any

from insitu.checks import make_check
from insitu.formats.imported import combined, with_distinct_names
from insitu.formats.native import MAX_NESTING
from insitu.formats.place import at, mapping
from insitu.model import LEVELS, Check, ColumnRef, Severity, Suite, SuiteError, did_you_mean, find_name
from insitu.model.suite import as_tuple

_COMPARISONS = {
    "is_equal_to": "equals",
    "is_equal_to_or_both_missing": "same_as",
    "is_not_equal_to": "not_equals",
    "is_not_equal_to_and_not_both_missing": "differs_from",
    "is_greater_than": "greater_than",
    "is_greater_than_or_equal_to": "at_least",
    "is_less_than": "less_than",
    "is_less_than_or_equal_to": "at_most",
}
_WITHOUT_ARGUMENTS: dict[str, Callable[[str], Check]] = {
    "is_null": lambda column: make_check("null", column=column),
    "is_not_null": lambda column: make_check("not_null", column=column),
    "is_unique": lambda column: make_check("unique", columns=column, ignore="never"),
    "is_duplicated": lambda column: make_check("group_row_count", group_by=column, min=2),
}
_COMMANDS = (*_COMPARISONS, "is_in", *_WITHOUT_ARGUMENTS)
_CASES = {"conjunction": "all", "disjunction": "any", "condition": "when"}
_LABELS = ("name", "error_level", "error_msg", "subject")


@dataclass(frozen=True)
class Data:
    """The first argument of a function that is a command."""

    table: Any  # an Ibis table
    key: str  # the column being checked


def is_column_config(document: Mapping[str, Any]) -> bool:
    """A column config lists its columns or has commands. The native format does neither."""
    checks = [entry for entry in as_tuple(document.get("checks")) if isinstance(entry, Mapping)]
    has_commands = any("command" in entry or "check_case" in entry for entry in checks)
    return isinstance(document.get("columns"), list | tuple) or has_commands


def read(document: Mapping[str, Any], default_name: str) -> Suite:
    config = mapping(document, "a column config", ("name", "table", "columns", "ids", "metadata", "checks"))
    checks: list[Check] = []
    for position, column in enumerate(as_tuple(config.get("columns"))):
        with at("columns", position):
            checks += _column_checks(column)
    if ids := _read_names(config, "ids"):
        checks.append(_with_title(make_check("unique", columns=ids, ignore="never"), "Ids are unique"))
    checks += _quality_and_relationship_checks(config, None)
    if not checks:
        raise SuiteError("the config has nothing to check: list columns, ids or checks")
    with at("metadata"):
        meta = mapping(config.get("metadata"), "metadata")
    name = str(config.get("name") or default_name)
    return Suite(name, with_distinct_names(checks), table=config.get("table"), key=ids, meta=meta)


def _column_checks(entry: Any) -> Iterator[Check]:
    column = mapping(entry, "a column", ("id", "data_type", "nullable", "unique", "required", "checks"))
    if column.get("id") is None:
        raise SuiteError("a column needs an id, which is its name in the table")
    name, checks = str(column["id"]), []
    if _read_boolean(column, "required", default=True):
        yield _with_title(make_check("exists", column=name), "Is required")
    if column.get("data_type") is not None:
        written = str(column["data_type"]).lower()
        with at("data_type"):
            checks.append(_with_title(make_check("data_type", column=name, type=written), f"Is of type {written}"))
    if not _read_boolean(column, "nullable", default=True):
        checks.append(_with_title(_WITHOUT_ARGUMENTS["is_not_null"](name), "Not nullable"))
    if _read_boolean(column, "unique", default=False):
        checks.append(_with_title(_WITHOUT_ARGUMENTS["is_unique"](name), "Is unique"))
    # An absent column fails only its `required` check. The others are skipped.
    yield from (replace(check, if_column=name) for check in (*checks, *_quality_and_relationship_checks(column, name)))


def _quality_and_relationship_checks(parent: Mapping[str, Any], column: str | None) -> Iterator[Check]:
    for position, entry in enumerate(as_tuple(parent.get("checks"))):
        with at("checks", position):
            check, title = _read_expression(entry, [] if column is None else [column], 0)
            level = str(entry.get("error_level") or "error").lower()
            if level not in LEVELS:
                raise SuiteError(f"error_level is warning, error or critical, not {level!r}", "error_level")
            name, message = (None if entry.get(key) in (None, "") else str(entry[key]) for key in ("name", "error_msg"))
            if name is None and column is not None and check.kind in (*_CASES.values(), "expect"):
                check = replace(check, name=f"{column}.{check.kind}")
            check = replace(check, name=name or check.name, message=message, severity=Severity(level))
            yield _with_title(check, name or title)


def _read_expression(entry: Any, subjects: Sequence[str], depth: int) -> tuple[Check, str]:
    """The check, and its title in words."""
    if depth > MAX_NESTING:
        raise SuiteError(f"expressions may be nested at most {MAX_NESTING} deep")
    is_case = mapping(entry, "a check").get("check_case") is not None
    keys = ("check_case", "expressions") if is_case else ("command", "arg_values", "arg_columns")
    entry = mapping(entry, "a check", (*keys, *_LABELS))
    subjects = _read_names(entry, "subject") or subjects
    if not is_case:
        return _read_command(entry, subjects)
    case = str(entry["check_case"]).lower()
    if case not in _CASES:
        raise SuiteError(f"there is no check_case {case!r}{did_you_mean(case, _CASES)}", "check_case")
    parts = []
    for position, part in enumerate(as_tuple(entry.get("expressions"))):
        with at("expressions", position):
            parts.append(_read_expression(part, subjects, depth + 1))
    if len(parts) < 2 or (case == "condition" and len(parts) > 2):
        wanted = "exactly two expressions: when, then" if case == "condition" else "two or more expressions"
        raise SuiteError(f"a {case} has {wanted}", "expressions")
    tests, titles = zip(*parts, strict=True)
    if case == "condition":
        check, title = make_check("when", tests), "When {}, Then {}".format(*titles)
    else:
        check = make_check(_CASES[case], tests=tests)
        title = (" and " if case == "conjunction" else " or ").join(titles)
    return check, f"({title})" if depth else title


def _read_command(entry: Mapping[str, Any], subjects: Sequence[str]) -> tuple[Check, str]:
    """The check of one command, and its title. With several subjects, it must hold for each."""
    command = entry.get("command")
    if callable(command):
        title = _in_words(getattr(command, "__name__", "function"))
        return make_check("expect", [_python_command(entry, subjects)], nulls="skip", description=title), title
    if command is None:
        raise SuiteError("a check needs a command, or a check_case with expressions")
    if (command := str(command).lower()) not in _COMMANDS:
        raise SuiteError(f"there is no command {command!r}{did_you_mean(command, _COMMANDS)}", "command")
    values, columns = list(as_tuple(entry.get("arg_values"))), list(map(ColumnRef, _read_names(entry, "arg_columns")))
    tests = [_command_on_column(command, subject, values, columns) for subject in subjects or ["every column"]]
    return combined("all", tests) if subjects else make_check("every_column", tests), _in_words(command)


def _command_on_column(command: str, column: str, values: list[Any], columns: list[ColumnRef]) -> Check:
    arguments = [*values, *columns]
    if command in _WITHOUT_ARGUMENTS:
        if arguments:
            raise SuiteError(f"{command} takes no arg_values or arg_columns")
        return _WITHOUT_ARGUMENTS[command](column)
    if command == "is_in" and arguments:
        values = list(values[0]) if len(values) == 1 and isinstance(values[0], list | tuple) else values
        listed = [make_check("in", column=column, values=values)] if values or not columns else []
        return combined("any", [*listed, *(make_check("equals", column=column, value=other) for other in columns)])
    if command == "is_in" or len(arguments) != 1:
        hint = "; for a set of values use is_in" if values[1:] else ""
        raise SuiteError(f"{command} needs one of arg_values or arg_columns, and has {len(arguments)}{hint}")
    return make_check(_COMPARISONS[command], column=column, value=arguments[0])


def _python_command(entry: Mapping[str, Any], subjects: Sequence[str]) -> Callable[[Any], Any]:
    arguments = {key: entry.get(key) for key in ("arg_values", "arg_columns", "subject")}

    def command(table: Any) -> Any:
        keys = [find_name(key, table.columns) or key for key in subjects] or table.columns
        tests = [entry["command"](Data(table, key), **arguments) for key in keys]
        return reduce(and_, tests)

    return command


def _with_title(check: Check, title: str) -> Check:
    return replace(check, meta={"title": title}, may_be_vacuous=True)


def _in_words(command: str) -> str:
    return command.strip("<>_").replace("_", " ").capitalize()


def _read_names(entry: Mapping[str, Any], key: str) -> list[str]:
    names = as_tuple(entry.get(key))
    if not all(isinstance(name, str | int) for name in names):
        raise SuiteError(f"{key} is a list of columns' names", key)
    return list(map(str, names))


def _read_boolean(column: Mapping[str, Any], key: str, *, default: bool) -> bool:
    """Configs written for YAML 1.1 say yes and no."""
    written = str(default if column.get(key) is None else column[key]).lower()
    if written not in ("true", "yes", "false", "no"):
        raise SuiteError(f"{key} is true or false, not {column[key]!r}", key)
    return written in ("true", "yes")
