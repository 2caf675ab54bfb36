"""An Ibis expression as text that tells it from any other, and does not depend on the SQL that it compiles to."""

import re
from collections.abc import Mapping
from typing import Any

from ibis.expr import operations

_INFIX = {"Equals": "=", "NotEquals": "<>", "Less": "<", "LessEqual": "<=", "Greater": ">", "GreaterEqual": ">="}
_INFIX |= {"InValues": "in", "Between": "between", "And": "and", "Or": "or"}
_SHOWN_VALUES = 10
_CLOCK = {"TimestampNow": "now()", "DateNow": "current_date"}


def ibis_text(expression: Any, *, for_reader: bool = False) -> str:
    """Reads much as SQL does: names are bare, and values are in single quotes. Stored fingerprints rest on it.

    For a reader, numbers are bare too and long lists are cut, so that text does not tell expressions apart.
    """
    operation = expression.op()
    return str(operation.map(_readable_text if for_reader else _operation_text)[operation])


def _readable_text(operation: Any, _: Any, /, **arguments: Any) -> str:
    if isinstance(operation, operations.Literal) and operation.dtype.is_numeric():
        return str(operation.value)
    if isinstance(operation, operations.InValues) and (more := len(arguments["options"][_SHOWN_VALUES:])):
        arguments["options"] = (*arguments["options"][:_SHOWN_VALUES], f"and {more:,} more")
    return _operation_text(operation, _, **arguments)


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
