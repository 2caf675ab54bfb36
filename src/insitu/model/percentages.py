"""A share written as a percentage."""

from contextlib import suppress
from decimal import Decimal
from typing import Any


def from_percentage(written: Any) -> Any:
    """`"2.5%"` as the decimal 0.025. Anything else comes back as it is."""
    if isinstance(written, str) and written.endswith("%"):
        with suppress(ArithmeticError):
            if (number := Decimal(written[:-1])).is_finite():
                return number.scaleb(-2)
    return written
