"""Dates that Postgres has and Python lacks."""

from datetime import UTC, date, datetime
from functools import cache
from typing import Any

import psycopg

_INFINITIES: dict[str, tuple[Any, Any]] = {
    "time": (None, None),
    "date": (date.min, date.max),
    "timestamp": (datetime.min, datetime.max),
    "timestamptz": (datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)),
}


def allow_any_date(connection: Any) -> None:
    for type_name, extremes in _INFINITIES.items():
        oid = connection.adapters.types[type_name].oid
        stock = connection.adapters.get_loader(oid, psycopg.pq.Format.TEXT)
        connection.adapters.register_loader(oid, _with_infinities(stock, extremes))


@cache
def _with_infinities(stock: Any, extremes: tuple[Any, Any]) -> Any:
    """psycopg refuses a date that Python lacks. An infinite one arrives as its first or last, and others as text."""
    named = dict(zip((b"-infinity", b"infinity"), extremes, strict=True))

    class Loader(psycopg.adapt.Loader):
        def __init__(self, oid: int, context: Any = None) -> None:
            super().__init__(oid, context)
            self.stock = stock(oid, context).load

        def load(self, data: Any) -> Any:
            try:
                return self.stock(data)
            except psycopg.DataError:
                return named.get(bytes(data), bytes(data).decode())

    return Loader
