"""A check's fingerprint: what tells it from other checks in its default name, in history and in the ledger."""

import inspect
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from hashlib import sha256
from typing import Any
from zlib import crc32

from insitu.checks.definition import CATALOGUE
from insitu.checks.rule import GroupRule, RowRule
from insitu.checks.scope import Scope
from insitu.model import Check, InsituError, Parameter, Severity, to_jsonable
from insitu.plan.dates import is_time

# These arguments judge a metric and have no part in measuring it.
_BOUNDS = frozenset({"min", "max", "strict_min", "strict_max", "max_rate", "max_age", "ranges"})
_DIGEST_LENGTH = 16


@dataclass(frozen=True)
class Fingerprint:
    """Made from the check as the suite has it, never from SQL that was generated. Its digests are stored formats.

    A Python function has no text, so the Ibis expression that it gives on `table` stands for it.
    """

    check: Check
    table: Scope | None = None

    @property
    def name_suffix(self) -> str:
        """Tells apart two checks of one kind on one column."""
        check = self.check
        rule = _as_plain_data([check.args, check.where, check.nulls, check.missing, check.mostly, check.segment_by])
        return f"{crc32(repr(rule).encode(errors='replace')) & 0xFFFF:04x}"

    @cached_property
    def definition(self) -> str:
        """Equal for checks that measure the same thing, whatever their names, bounds and date parameters."""
        check, parameters = self.check, self.table.parameters if self.table else {}
        filled = check.args
        with suppress(InsituError):  # the check's result will say why
            filled = self.table.arguments(check) if self.table else filled
        args = {
            name: given if _is_date_parameter(given, filled.get(name)) else filled.get(name)
            for name, given in check.args.items()
            if name not in _BOUNDS or _judges_rows(check.kind)
        }
        text = json.dumps(to_jsonable(_without_wording(replace(check, args=args))), sort_keys=True)
        in_sql = parameters.keys() & set(re.findall(r"(?<!:):(\w+)", text))
        values = [f"{name}={to_jsonable(parameters[name])}" for name in in_sql if not is_time(name, parameters[name])]
        return digest(text, *sorted(values), *self._expressions)

    @property
    def full(self) -> str:
        """Of all that bears on the check's result and policy. Compare it with `matches`."""
        unworded = replace(self.check, description=None, message=None, actions=None, tags=(), meta={}, gx=None)
        written = digest(json.dumps(_as_plain_data(replace(unworded, refusal=None)), sort_keys=True))
        return f"{written}:{digest(*self._expressions)}" if self._expressions else written

    def matches(self, stored: str) -> bool:
        """Python functions are compared only where both sides have their expressions."""
        full = self.full
        return stored == full if ":" in stored and ":" in full else stored[:_DIGEST_LENGTH] == full[:_DIGEST_LENGTH]

    @property
    def has_python(self) -> bool:
        return bool(list(_python_functions_in(self.check)))

    @cached_property
    def _expressions(self) -> list[str]:
        with suppress(InsituError):
            return (
                [python_text(function, self.table) for function in _python_functions_in(self.check)]
                if self.table
                else []
            )
        return []


def digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]


def python_text(written: Any, table: Scope, *, for_reader: bool = False) -> str:
    """An Ibis table, or what a function of the table gives, as text."""
    from insitu.bind import ibis_sql, ibis_text

    expression = ibis_sql.evaluate(written, table) if callable(written) else written
    return ibis_text.ibis_text(expression, for_reader=for_reader)


def with_functions_as_text(part: Any, table: Scope) -> Any:
    """A check as a reader is told of it, since a Python function has no text of its own."""
    if isinstance(part, Check):
        args, where = (with_functions_as_text(each, table) for each in (part.args, part.where))
        return replace(part, args=args, where=where)
    if callable(part):
        return python_text(part, table, for_reader=True)
    return _map_over_parts(lambda each: with_functions_as_text(each, table), part)


def _as_plain_data(part: Any) -> Any:
    """As plain data, without where each check came from and who hears of it."""

    def stripped(part: Any) -> Any:
        if isinstance(part, Check):
            severity: Any = Check.severity if part.severity is Severity.ERROR else part.severity
            part = replace(part, owner=None, mute=None, origin=None, severity=severity)
            return replace(part, args=stripped(part.args), where=stripped(part.where))
        return to_jsonable(part) if callable(part) else _map_over_parts(stripped, part)

    return to_jsonable(stripped(part))


def _without_wording(part: Any) -> Any:
    """Without any check's wording and grading."""
    if isinstance(part, Check):
        return _without_wording([part.kind, part.args, part.where, part.nulls, part.missing, part.segment_by])
    return f":{part.expression}" if isinstance(part, Parameter) else _map_over_parts(_without_wording, part)


def _map_over_parts(function: Callable[[Any], Any], part: Any) -> Any:
    if isinstance(part, Mapping):
        return {name: function(item) for name, item in part.items()}
    return list(map(function, part)) if isinstance(part, list | tuple) else part


def _python_functions_in(part: Any) -> Iterator[Any]:
    if isinstance(part, Check):
        part = [*(part.args[name] for name in sorted(part.args)), part.where]
    if isinstance(part, list | tuple):
        for item in part:
            yield from _python_functions_in(item)
    elif callable(part):
        yield part


def _judges_rows(kind: str) -> bool:
    return kind in CATALOGUE and inspect.signature(CATALOGUE[kind].function).return_annotation in (RowRule, GroupRule)


def _is_date_parameter(given: Any, value: Any) -> bool:
    return isinstance(given, Parameter) and (isinstance(value, date) or is_time(given.expression, value))
