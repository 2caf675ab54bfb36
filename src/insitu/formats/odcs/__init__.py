"""An Open Data Contract Standard 3 contract as suites, one for each object of its schema."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from insitu.checks import make_check
from insitu.formats.imported import NO_TABLE, filtered, unsupported, with_distinct_names
from insitu.formats.odcs.agreements import agreement_checks
from insitu.formats.odcs.contract import Contract, Element, Relationship, parse, resolve
from insitu.formats.odcs.properties import property_checks, unique_check
from insitu.formats.odcs.quality import quality_check
from insitu.formats.place import at
from insitu.model import Check, Suite, SuiteError
from insitu.model.settings import as_tuple
from insitu.sql.names import join_name

_VERSION = re.compile(r"v?3\.[012](\.\d+)?")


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
            agreements += agreement_checks(agreement, contract, contract.schema)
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
    schema = contract.location.get("schema")
    return join_name(schema, name, quoted=True) if schema and "." not in name else name


def _table_checks(table: Element, contract: Contract) -> Iterator[Check]:
    yield from _column_checks(table, None, table, contract)
    if key := [element.physical for element in table.properties or () if element.primary_key]:
        yield replace(unique_check(key), name="primaryKey")
    yield from _quality_and_relationship_checks(table, None, table, contract)


def _column_checks(parent: Element, path: str | None, table: Element, contract: Contract) -> Iterator[Check]:
    """`path` is that of the struct whose fields these are. An absent column fails one check, and skips the others."""
    for position, element in enumerate(parent.properties or ()):
        column = f"{path}.{element.physical}" if path else element.physical
        with at("properties", position):
            checks = [replace(check, name=f"{column}.{key}") for key, check in property_checks(element, column)]
            checks += _quality_and_relationship_checks(element, column, table, contract)
            checks += _column_checks(element, column, table, contract)
        if path is None:
            yield make_check("exists", column=column, name=f"{column}.exists", tags=element.tags)
        for check in checks:
            if path and check.kind == "not_null":  # a struct that is NULL lacks none of its fields
                check = filtered(check, make_check("not_null", column=path))
            yield replace(check, if_column=column, tags=(*check.tags, *(element.tags or ())))


def _quality_and_relationship_checks(
    element: Element, column: str | None, table: Element, contract: Contract
) -> Iterator[Check]:
    for position, entry in enumerate(element.quality or ()):
        with at("quality", position):
            yield quality_check(entry, table, column, contract.location)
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
    children, columns = (
        ((table,), (column,)) if column else zip(*(resolve(each, [table]) for each in sources), strict=True)
    )
    if other := next((child for child in children if child is not table), None):
        raise SuiteError(f"`from` names {other.name}, but the relationship stands under {table.name}", "from")
    parents, key = zip(*(resolve(target, contract.schema or []) for target in targets), strict=True)
    if len({parent.physical for parent in parents}) > 1:
        raise SuiteError("the properties in `to` must belong to one object", "to")
    to = _table_name(parents[0].physical, contract)
    description = f"{', '.join(columns)} is in {parents[0].physical} ({', '.join(key)})"
    return make_check("references", columns=columns, to=to, key=key, name=relationship.id, description=description)
