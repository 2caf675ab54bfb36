"""An Open Data Contract Standard 3 contract as suites, one for each object of its schema."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from insitu.checks import make_check
from insitu.formats.imported import NO_TABLE, skipped, typed, unsupported, with_distinct_names
from insitu.formats.odcs.contract import Agreement, Contract, Element, Relationship, parse
from insitu.formats.odcs.properties import property_checks, unique
from insitu.formats.odcs.quality import quality_check
from insitu.formats.place import at
from insitu.model import Check, Suite, SuiteError
from insitu.model.settings import as_tuple
from insitu.sql.names import join_name

_VERSION = re.compile(r"v?3\.[012](\.\d+)?")
# Each unit of time, as a number of a unit that `freshness` knows.
_UNITS = {
    **dict.fromkeys(("s", "sec", "second", "seconds"), (1, "s")),
    **dict.fromkeys(("m", "min", "minute", "minutes"), (1, "m")),
    **dict.fromkeys(("h", "hr", "hour", "hours"), (1, "h")),
    **dict.fromkeys(("d", "day", "days"), (1, "d")),
    **dict.fromkeys(("w", "week", "weeks"), (1, "w")),
    **dict.fromkeys(("y", "yr", "year", "years"), (365, "d")),
}


def read(document: Mapping[str, Any], default_name: str) -> list[Suite]:
    if document.get("kind", "DataContract") != "DataContract":
        raise SuiteError(f"kind is DataContract, not {document['kind']!r}", "kind")
    if not _VERSION.fullmatch(str(document.get("apiVersion"))):
        raise SuiteError(f"this release reads ODCS v3.0 to v3.2, not {document.get('apiVersion')}", "apiVersion")
    contract = parse(document)
    if not contract.schema:
        nothing = unsupported("schema", "the contract has no schema, so there is nothing to check", name="schema")
        return [Suite(contract.name or default_name, [nothing], table=NO_TABLE)]
    agreements = []
    for position, agreement in enumerate(contract.sla_properties or ()):
        with at("slaProperties", position):
            agreements += _agreement_checks(agreement, contract, contract.schema)
    owner = contract.team.get("name") if isinstance(contract.team, Mapping) else None
    suites = []
    for position, table in enumerate(contract.schema):
        with at("schema", position):
            checks = [*_table_checks(table, contract), *(check for about, check in agreements if about is table)]
        checks = with_distinct_names(checks) or [make_check("column_count", name="exists")]
        tags = [*(contract.tags or ()), *(table.tags or ())]
        suites.append(Suite(table.name, checks, table=_table_name(table.physical, contract), tags=tags, owner=owner))
    return suites


def _table_name(name: str, contract: Contract) -> str:
    """In the schema of the contract's servers, if they all have the same one."""
    schemas = {str(server.schema) for server in contract.servers or () if server.schema}
    return join_name(schemas.pop(), name, quoted=True) if len(schemas) == 1 and "." not in name else name


def _table_checks(table: Element, contract: Contract) -> Iterator[Check]:
    yield from _column_checks(table, None, table, contract)
    if key := [element.physical for element in table.properties or () if element.primary_key]:
        yield replace(unique(key), name="primaryKey")
    yield from _listed_checks(table, None, table, contract)


def _column_checks(parent: Element, path: str | None, table: Element, contract: Contract) -> Iterator[Check]:
    """`path` is that of the struct whose fields these are. An absent column fails one check, and skips the others."""
    for position, element in enumerate(parent.properties or ()):
        column = f"{path}.{element.physical}" if path else element.physical
        with at("properties", position):
            checks = [replace(check, name=f"{column}.{key}") for key, check in property_checks(element, column)]
            checks += _listed_checks(element, column, table, contract)
            checks += _column_checks(element, column, table, contract)
        if path is None:
            yield make_check("exists", column=column, name=f"{column}.exists", tags=element.tags)
        for check in checks:
            yield replace(check, if_column=column, tags=(*check.tags, *(element.tags or ())))


def _listed_checks(element: Element, column: str | None, table: Element, contract: Contract) -> Iterator[Check]:
    for position, entry in enumerate(element.quality or ()):
        with at("quality", position):
            yield quality_check(entry, table, column)
    for position, relationship in enumerate(element.relationships or ()):
        with at("relationships", position):
            yield _relationship_check(relationship, column, table, contract)


def _relationship_check(relationship: Relationship, column: str | None, table: Element, contract: Contract) -> Check:
    sources, targets = as_tuple(relationship.source), as_tuple(relationship.to)
    if not targets or len(targets) != (1 if column else len(sources)):
        raise SuiteError("a relationship needs as many properties in `from` as in `to`")
    if relationship.type != "foreignKey" or any("#" in target for target in targets):
        reason = "only a foreignKey within the contract can be checked"
        return unsupported(f"refers to {', '.join(targets)}", reason, name=relationship.id or "relationship")
    columns = [column] if column else [_resolve(source, [table])[1] for source in sources]
    parents, key = zip(*(_resolve(target, contract.schema or []) for target in targets), strict=True)
    if len({parent.physical for parent in parents}) > 1:
        raise SuiteError("the properties in `to` must belong to one object", "to")
    to = _table_name(parents[0].physical, contract)
    return make_check("references", columns=columns, to=to, key=key, name=relationship.id)


def _resolve(reference: str, tables: Sequence[Element]) -> tuple[Element, str]:
    """The object and the column that `table.column` or `schema/ID/properties/ID` means."""
    by_id = "/" in reference
    steps = reference.strip("/").split("/")[1::2] if by_id else reference.strip().split(".")
    if len(steps) == 1 and len(tables) == 1 and not by_id:
        steps = [tables[0].name, *steps]
    if len(steps) < 2:
        raise SuiteError(f"{reference!r} is not a reference such as table.column")
    found: list[Element] = []
    for step in steps:
        matching = [element for element in tables if step in (element.id, element.name, element.physical_name)]
        if by_id and not matching:
            raise SuiteError(f"nothing in the contract has the id {step!r}")
        found.append(matching[0] if matching else Element(step))  # the contract need not describe the other table
        tables = found[-1].properties or []
    return found[0], ".".join(element.physical for element in found[1:])


def _agreement_checks(agreement: Agreement, contract: Contract, tables: list[Element]) -> list[tuple[Element, Check]]:
    """Each check, with the object that it is about. Only the age of the data can be read from a table."""
    name = agreement.id or f"sla.{agreement.property}"
    elements = agreement.element or contract.sla_default_element
    unit = _UNITS.get(str(agreement.unit).lower())
    if agreement.property.lower() not in ("latency", "ly", "freshness"):
        return [(tables[0], skipped("sla", f"skipped, as a table cannot show {agreement.property}", name=name))]
    if not elements or not unit:
        return [(tables[0], unsupported("freshness", f"{agreement.property} needs an element and a unit", name=name))]
    with at("value"):
        max_age = f"{typed(agreement.value, Decimal) * unit[0]:f}{unit[1]}"
    checks = []
    for element in elements.split(","):
        table, column = _resolve(element, tables)
        if table in tables:
            checks.append((table, make_check("freshness", column=column, max_age=max_age, name=name)))
        else:
            checks.append((tables[0], unsupported("freshness", f"the schema has no object {table.name}", name=name)))
    return checks
