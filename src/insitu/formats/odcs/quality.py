"""The `quality` rules of an ODCS contract."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from msgspec import Struct

from insitu.checks import make_check
from insitu.formats.imported import combined, failing_when, graded, skipped, typed, unsupported
from insitu.formats.odcs.contract import Element
from insitu.formats.odcs.placeholders import with_names
from insitu.formats.place import at, mapping
from insitu.model import Check, Severity, SuiteError, did_you_mean
from insitu.model.grading import Grading, Unit

_OPERATORS = {
    "mustBe": "=",
    "mustNotBe": "!=",
    "mustBeGreaterThan": ">",
    "mustBeGreaterOrEqualTo": ">=",
    "mustBeLessThan": "<",
    "mustBeLessOrEqualTo": "<=",
}
_RANGES = ("mustBeBetween", "mustNotBeBetween")
_SEVERITIES = {
    "info": Severity.NONE,
    **dict.fromkeys(("warn", "warning", "low", "minor", "trivial"), Severity.WARNING),
    "critical": Severity.CRITICAL,
}
_UNITS = {"rows": None, **dict.fromkeys(("percent", "percentage", "%"), "rows")}  # what each is a percentage of
_DESCRIPTIVE_KEYS = """
    authoritativeDefinitions businessImpact customProperties dimension method schedule scheduler
""".split()  # noqa: SIM905
# Version 3.0 has `rule` for `metric`, and other names. With no operator, these allow no failure.
_OLD_NAMES = {"nullCheck": "nullValues", "duplicateCount": "duplicateValues", "validValues": "invalidValues"}


class _Rule(Struct, rename="camel"):
    id: str | None = None
    name: str | None = None
    description: str | None = None
    type: str | None = None
    metric: str | None = None
    rule: str | None = None
    arguments: dict[str, Any] | None = None
    valid_values: list[Any] | None = None
    unit: str | None = None
    query: str | None = None
    engine: str | None = None
    implementation: Any = None
    severity: str | None = None
    tags: list[str] | None = None


def quality_check(entry: Mapping[str, Any], table: Element, column: str | None, location: Mapping[str, str]) -> Check:
    mapping(entry, "a quality rule", [*_Rule.__struct_encode_fields__, *_OPERATORS, *_RANGES, *_DESCRIPTIVE_KEYS])
    rule = typed(entry, _Rule)
    metric = rule.metric or _OLD_NAMES.get(rule.rule or "", rule.rule)
    rule_type = rule.type or ("library" if metric else "sql" if rule.query else "custom" if rule.engine else "text")
    if rule_type == "text" and not entry.keys() & {*_OPERATORS, *_RANGES}:
        check = skipped("text", "skipped, as the rule is prose", description=rule.description)
    elif rule_type == "custom":
        check = unsupported("custom", f"this rule is for {rule.engine or 'another tool'}", description=rule.description)
    elif rule_type == "sql" and rule.query:
        query = make_check("query_value", query=with_names(rule.query, table.physical, column, location))
        check = graded(query, Grading("observed", _failing_condition(entry, None)))
        check = replace(check, description=str(check.description).replace("{batch}", table.physical))
    elif rule_type == "library" and metric:
        check = _library_check(metric, rule, entry, table, column)
    else:
        raise SuiteError("a quality rule has a metric, a query or an engine, or is text with no operator")
    name = rule.id or rule.name or ".".join(filter(None, [column, metric or rule_type]))
    severity = _SEVERITIES.get(str(rule.severity).lower(), Severity.ERROR)
    message = None if check.refusal else rule.description
    return replace(check, name=name, severity=severity, message=message, tags=tuple(rule.tags or ()))


def _library_check(metric: str, rule: _Rule, entry: Mapping[str, Any], table: Element, column: str | None) -> Check:
    if metric not in _METRICS:
        return unsupported(metric, f"{metric} is not a metric of the standard{did_you_mean(metric, _METRICS)}")
    build, unit, known_arguments = _METRICS[metric]
    with at("arguments"):
        arguments = dict(mapping(rule.arguments, "arguments", known_arguments))
    if rule.valid_values is not None:
        arguments["validValues"] = rule.valid_values
    physical = {element.name: element.physical for element in table.properties or ()}
    with at("arguments", "properties"):
        columns = [physical.get(name, name) for name in typed(arguments.get("properties", []), list[str])]
    columns = columns or ([column] if column else [])
    if not columns and metric != "rowCount":
        return unsupported(metric, f"{metric} needs a property")
    measured_in = (rule.unit or "rows").lower()
    if measured_in not in _UNITS or (_UNITS[measured_in] and unit == "observed"):
        return unsupported(metric, f"{metric} cannot be measured in {rule.unit}")
    failing = _failing_condition(entry, "!= 0" if rule.rule in _OLD_NAMES else None)
    return graded(build(columns, arguments), Grading(unit, failing, percent_of=_UNITS[measured_in]))


def _failing_condition(entry: Mapping[str, Any], default: str | None) -> str:
    """The condition on which the rule fails. The standard's range leaves out both its bounds."""
    passing = []
    for key, given in entry.items():
        with at(key):
            if key in _OPERATORS:
                passing.append((_OPERATORS[key], _read_number(given)))
            elif key in _RANGES:
                low, high = map(_read_number, typed(given, tuple[Any, Any]))
                if low >= high:
                    raise SuiteError(f"{key} needs a lower bound and then a higher one, as the range leaves out both")
                if key == "mustBeBetween":
                    passing += [(">", low), ("<", high)]
                elif len(entry.keys() & {*_OPERATORS, *_RANGES}) == 1:
                    return failing_when([("<=", low), (">=", high)], either=True)
                else:
                    raise SuiteError("mustNotBeBetween cannot be combined with another operator")
    if not passing and not default:
        raise SuiteError("the rule needs an operator, such as mustBe")
    return failing_when(passing) or str(default)


def _read_number(given: Any) -> Decimal:
    return typed(int(given) if isinstance(given, bool) else given, Decimal)


def _invalid_values(columns: list[str], arguments: Mapping[str, Any]) -> Check:
    kinds = {"validValues": "in", "pattern": "matches"}
    tests = [make_check(kinds[name], [columns[0], value]) for name, value in arguments.items()]
    if not tests:
        raise SuiteError("invalidValues needs the argument validValues or pattern")
    return combined("all", tests)


def _missing_values(columns: list[str], arguments: Mapping[str, Any]) -> Check:
    return make_check("not_null", column=columns[0], missing=arguments.get("missingValues"))


def _duplicate_values(columns: list[str], arguments: Mapping[str, Any]) -> Check:
    return make_check("unique", columns=columns, ignore="any_missing")


# Each metric's check, what it counts, and its arguments.
_METRICS: dict[str, tuple[Callable[[list[str], Mapping[str, Any]], Check], Unit, list[str]]] = {
    "nullValues": (_missing_values, "rows", []),
    "missingValues": (_missing_values, "rows", ["missingValues"]),
    "invalidValues": (_invalid_values, "rows", ["validValues", "pattern"]),
    "duplicateValues": (_duplicate_values, "values", ["properties"]),
    "rowCount": (lambda columns, arguments: make_check("row_count"), "observed", []),
}
