"""Gives each check of a suite its name and, against the real schema, its rule."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any
from zlib import crc32

from insitu.checks.build import share
from insitu.dialects.trees import Expr
from insitu.model import Check, CheckError, Column, Kind, Nulls, Parameter, Selector, Unsupported, find_name, plain
from insitu.model.unquoted import bare
from insitu.plan.rounds import own_error
from insitu.rules import CATALOGUE, GroupRule, RowRule, Rule, Scope
from insitu.rules.definition import show_test
from insitu.rules.parameters import resolve
from insitu.rules.readings import to_identify


@dataclass
class Bound:
    """A check with its rule, or with why it has none: it is skipped, or has an error."""

    check: Check  # named, and with its parameters filled in
    scope: Scope = field(init=False)
    rule: Rule | None = None
    error: CheckError | None = None
    why_skipped: str = "skipped on request"

    @property
    def name(self) -> str:
        return self.check.name or ""

    @property
    def nulls(self) -> Nulls:
        return self.check.nulls or (self.rule.nulls if isinstance(self.rule, RowRule) else Nulls.SKIP)

    @cached_property
    def fails(self) -> Expr | None:
        """The one predicate of a row or group check: true on its failing rows, false or NULL on the others."""
        if not isinstance(self.rule, RowRule | GroupRule):
            return None
        return self.scope.covering(self.scope.row_rule(self.rule).fails(self.nulls))


def bind(check: Check, table: Scope | CheckError, skip: Collection[str] = ()) -> Bound:
    if check.skip or check.name in skip or any(tag in skip for tag in check.tags):
        return Bound(replace(check, skip=True))
    if check.if_column and isinstance(table, Scope) and not find_name(check.if_column, table.columns):
        return Bound(replace(check, skip=True), why_skipped=f"skipped, as there is no column {check.if_column!r}")
    bound = Bound(check, error=check.refusal or (table if isinstance(table, CheckError) else None))
    if bound.error is None and isinstance(table, Scope):
        try:
            if (args := table.arguments(check)) is not check.args:
                bound.check = check = replace(check, args=args)
            bound.scope = _scope(check, table)
            bound.rule = CATALOGUE[check.kind].function(bound.scope, **args)
        except Exception as error:
            bound.error = own_error(error)
    return bound


def _scope(check: Check, table: Scope) -> Scope:
    scope = table.but(fields={}, may_raise=[], missing=check.missing, mostly=check.mostly)
    if isinstance(check.mostly, Parameter):
        scope.mostly = share(bare(resolve(check.mostly, table.parameters, table.now)))
    if check.where is not None:
        scope.where, scope.conditions = table.aside().test(check.where), (*table.conditions, check.where)
    scope.segments = tuple(to_identify(table.column(name)) for name in check.segment_by)
    for segment in scope.segments:
        if segment.kind in (Kind.JSON, Kind.BINARY, Kind.INTERVAL, Kind.OTHER):
            raise Unsupported(f"{segment.name} is {segment.column.type}, which cannot name a segment")
    return scope


def named_checks(checks: Sequence[Check], columns: Sequence[Column]) -> list[Check]:
    """One check for each selected column, and a name for each that does not depend on its position."""
    checks = [each for check in checks for each in _for_each_column(check, columns)]
    names = [check.name or _default_name(check) for check in checks]
    wanted = Counter(names)
    taken = Counter(check.name for check in checks if check.name)
    for position, (check, name) in enumerate(zip(checks, names, strict=True)):
        if not check.name:
            if wanted[name] > 1:
                content = plain([check.args, check.where, check.nulls, check.missing, check.mostly, check.segment_by])
                name = f"{name}.{crc32(repr(content).encode(errors='replace')) & 0xFFFF:04x}"
            taken[name] += 1
            checks[position] = replace(check, name=name if taken[name] == 1 else f"{name}.{taken[name]}")
    return checks


def subjects(check: Check) -> list[Any]:
    """The columns that a check is written on."""
    given = check.args.get("column") or check.args.get("columns") or check.args.get("group_by") or []
    return given if isinstance(given, list) else [given]


def _default_name(check: Check) -> str:
    on = "+".join(map(show_test, subjects(check)))
    return f"{on}.{check.kind}" if on else check.kind


def _for_each_column(check: Check, columns: Sequence[Column]) -> Iterator[Check]:
    selector = next((subject for subject in subjects(check) if isinstance(subject, Selector)), None)
    if selector is None:
        yield check
        return
    argument = "column" if "column" in check.args else "columns"
    selected = selector.columns or [column.name for column in columns if _selects(selector, column)]
    for name in selected:
        args = {**check.args, argument: name if argument == "column" else [name]}
        yield replace(check, args=args, name=check.name and f"{name}.{check.name}")
    if not selected:
        args = {**check.args, argument: str(selector) if argument == "column" else [str(selector)]}
        yield replace(check, args=args, refusal=CheckError(f"no column fits {selector}"))


def _selects(selector: Selector, column: Column) -> bool:
    fits_type = selector.type in (None, column.kind) or (selector.type == "number" and column.kind.is_number)
    return fits_type and fnmatchcase(column.name.lower(), selector.pattern.lower())
