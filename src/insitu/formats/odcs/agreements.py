"""The `slaProperties` of an ODCS contract. Of these, only the age of the data can be read from a table."""

from datetime import timedelta
from decimal import Decimal
from difflib import get_close_matches

from insitu.checks import make_check
from insitu.formats.imported import skipped, typed, unsupported
from insitu.formats.odcs.contract import Agreement, Contract, Element, resolve
from insitu.formats.place import at
from insitu.model import Check, SuiteError, did_you_mean

_AGES = ("latency", "ly", "freshness")

# Each unit of time, as a number of a unit that `freshness` knows.
_UNITS = {
    **dict.fromkeys(("s", "sec", "second", "seconds"), (1, "s")),
    **dict.fromkeys(("m", "min", "minute", "minutes"), (1, "m")),
    **dict.fromkeys(("h", "hr", "hour", "hours"), (1, "h")),
    **dict.fromkeys(("d", "day", "days"), (1, "d")),
    **dict.fromkeys(("w", "week", "weeks"), (1, "w")),
    **dict.fromkeys(("y", "yr", "year", "years"), (365, "d")),
}


def agreement_checks(agreement: Agreement, contract: Contract, tables: list[Element]) -> list[tuple[Element, Check]]:
    """Each check, with the object that it is about."""
    name = agreement.id or f"sla.{agreement.property}"
    if (wanted := agreement.property.lower()) not in _AGES:
        as_long = [age for age in _AGES if abs(len(age) - len(wanted)) <= 1]  # maxLatency is a name of its own
        if misspelt := get_close_matches(wanted, as_long, n=1, cutoff=0.8):
            raise SuiteError(f"unknown property {agreement.property!r}{did_you_mean(wanted, misspelt)}", "property")
        return [(tables[0], skipped("sla", f"skipped, as a table cannot show {agreement.property}", name=name))]
    elements = agreement.element or contract.sla_default_element
    with at("value"):
        max_age = _allowed_age(agreement)
    if not elements or not max_age:
        return [(tables[0], unsupported("freshness", f"{agreement.property} needs an element and a unit", name=name))]
    checks = []
    for element in elements.split(","):
        table, column = resolve(element, tables)
        if table in tables:
            checks.append((table, make_check("freshness", column=column, max_age=max_age, name=name)))
        else:
            checks.append((tables[0], unsupported("freshness", f"the schema has no object {table.name}", name=name)))
    return checks


def _allowed_age(agreement: Agreement) -> str | None:
    """From a number and its unit, or from an ISO 8601 duration such as P1DT12H."""
    if str(agreement.value).startswith("P"):
        return f"{typed(agreement.value, timedelta).total_seconds():.0f}s"
    if str(agreement.unit).lower() not in _UNITS:
        return None
    factor, unit = _UNITS[str(agreement.unit).lower()]
    return f"{typed(agreement.value, Decimal) * factor:f}{unit}"
