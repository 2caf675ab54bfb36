"""An Ibis expression as text that tells it from any other, and does not depend on the SQL that it compiles to."""

import re
from collections.abc import Mapping
from typing import Any

from ibis.expr import operations

_INFIX = {"Equals": "=", "NotEquals": "<>", "Less": "<", "LessEqual": "<=", "Greater": ">", "GreaterEqual": ">="}
_INFIX |= {"InValues": "in", "Between": "between", "And": "and", "Or": "or"}
_CLOCK = {"TimestampNow": "now()", "DateNow": "current_date"}


def ibis_text(expression: Any) -> str:
    """Reads much as SQL does: names are bare, and values are in single quotes. Stored fingerprints rest on it."""
    operation = expression.op()
    return str(operation.map(_operation_text)[operation])


def _operation_text(operation: Any, _: Any, /, **arguments: Any) -> str:
    kind = type(operation).__name__
    if isinstance(operation, operations.Field | operations.PhysicalTable):
        return str(operation.name)
    if isinstance(operation, operations.Literal):
        if isinstance(operation.value, bool | None):
            return str(operation.value)
        quoted = "'" + str(operation.value).replace("'", "''") + "'"
        return f"{quoted} {operation.dtype.unit.singular}" if operation.dtype.is_interval() else quoted
    parts = [_argument_text(argument) for argument in arguments.values() if argument is not None]
    if kind in _INFIX:
        return f"({parts[0]} {_INFIX[kind]} {', '.join(parts[1:])})"
    return _CLOCK.get(kind) or f"{re.sub('(?<=[a-z])(?=[A-Z])', '_', kind).lower()}({', '.join(parts)})"


def _argument_text(argument: Any) -> str:
    if isinstance(argument, Mapping):
        argument = tuple(argument.items())
    return f"({', '.join(map(_argument_text, argument))})" if isinstance(argument, tuple) else str(argument)
