"""What users ask for: a suite of checks. Every input format maps onto these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import Any, TypeAlias

from insitu.model.change import Change
from insitu.model.errors import CheckError, SuiteError
from insitu.model.thresholds import LEVELS, Severity, Thresholds

MAX_CHECKS = 50_000

# A text to print, a callable, or a notifier's settings such as {"slack": {...}}.
Action: TypeAlias = str | Callable[..., object] | Mapping[str, Any]
# SQL, an Ibis function of the table, or a row check used as a test.
Condition: TypeAlias = "str | Callable[..., Any] | Check"


class Nulls(StrEnum):
    SKIP = "skip"
    FAIL = "fail"
    PASS = "pass"


class Policy(StrEnum):
    WARN = "warn"
    DROP = "drop"
    FAIL = "fail"


@dataclass(frozen=True)
class Parameter:
    """A value that the run supplies: a name, or arithmetic on names."""

    expression: str
    defaults: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ColumnRef:
    """Another column, where a check would take a value."""

    column: str


@dataclass(frozen=True)
class Selector:
    """The listed columns, or else every column whose name fits the glob `pattern` and whose type is `type`."""

    columns: tuple[str, ...] = ()
    pattern: str = "*"
    type: str | None = None

    def __str__(self) -> str:
        return ",".join(self.columns) or (f"{self.pattern}:{self.type}" if self.type else self.pattern)


@dataclass(frozen=True)
class Actions:
    """What to do when a check reaches each level: one action, or a list of them."""

    warning: Action | Sequence[Action] | None = None
    error: Action | Sequence[Action] | None = None
    critical: Action | Sequence[Action] | None = None
    highest_only: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.highest_only, bool):
            raise SuiteError(f"highest_only is true or false, not {self.highest_only!r}", "highest_only")

    def at(self, level: Severity) -> tuple[Action, ...]:
        return as_tuple(getattr(self, level)) if level in LEVELS else ()


@dataclass(frozen=True)
class Check:
    """One entry of the catalogue with its arguments. Build one with `col(...)` or a function of `insitu`."""

    kind: str
    args: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    name: str | None = None
    description: str | None = None  # replaces the rule in words
    message: str | None = None  # what to say when it fails
    where: "Condition | None" = None
    nulls: Nulls | None = None
    missing: tuple[Any, ...] = ()  # values that count as NULL
    mostly: float | Parameter = 1
    segment_by: tuple[str, ...] = ()
    thresholds: Thresholds | None = None
    severity: Severity = Severity.ERROR
    on_fail: Policy | None = None
    actions: Actions | None = None
    change: Change | None = None  # bounds against the check's own history
    tags: tuple[str, ...] = ()
    meta: Mapping[str, Any] = field(default_factory=dict)
    skip: bool = False
    if_column: str | None = None  # it is skipped where the table lacks this column
    gx: Mapping[str, Any] | None = None  # the expectation that it was read from
    refusal: CheckError | None = None  # why it can have no answer, where reading it was enough to tell


@dataclass(frozen=True, init=False)
class Suite:
    """Checks for one table, with the defaults that they share."""

    name: str
    checks: tuple[Check, ...]
    table: Any
    key: tuple[str, ...]
    where: "Condition | None"
    thresholds: Thresholds | None
    actions: Actions | None
    final_actions: tuple[Action, ...]
    parameters: Mapping[str, Any]
    meta: Mapping[str, Any]

    def __init__(
        self,
        name: str,
        checks: Sequence[Check] = (),
        *,
        table: Any = None,
        key: str | Sequence[str] | None = None,
        where: "Condition | None" = None,
        thresholds: Thresholds | Sequence[Any] | Mapping[str, Any] | None = None,
        actions: Actions | None = None,
        final_actions: Action | Sequence[Action] | None = None,
        parameters: Mapping[str, Any] | None = None,
        meta: Mapping[str, Any] | None = None,
    ) -> None:
        checks = tuple(checks)
        if len(checks) > MAX_CHECKS:
            raise SuiteError(f"a suite holds at most {MAX_CHECKS:,} checks, and this one has {len(checks):,}")
        names: set[str] = set()
        for position, check in enumerate(checks, 1):
            if not isinstance(check, Check):
                raise SuiteError(f"item {position} of the suite is not a check: {check!r}")
            claim_name(check, names)
        if not isinstance(actions, Actions | None):
            raise SuiteError(f"actions must be an insitu.Actions, not {type(actions).__name__}")
        vars(self).update(
            name=name,
            checks=checks,
            table=table,
            key=as_tuple(key),
            where=where,
            thresholds=None if thresholds is None else Thresholds.of(thresholds),
            actions=actions,
            final_actions=as_tuple(final_actions),
            parameters=dict(parameters or {}),
            meta=dict(meta or {}),
        )

    def every_action(self) -> list[Action]:
        groups = {id(own): own for own in (self.actions, *(check.actions for check in self.checks)) if own}
        return [*self.final_actions, *(each for own in groups.values() for level in LEVELS for each in own.at(level))]


def claim_name(check: Check, taken: set[str]) -> None:
    if check.name in taken:
        raise SuiteError(f"two checks are named {check.name!r}")
    if check.name is not None:
        taken.add(check.name)


def as_tuple(given: Any) -> tuple[Any, ...]:
    """None, one item or a list of items, as a tuple."""
    if given is None:
        return ()
    return tuple(given) if isinstance(given, list | tuple) else (given,)
