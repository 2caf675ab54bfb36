"""All that differs between engines, one package each. Nothing outside this one names an engine."""

import os
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Any

from sqlalchemy import URL, Connection, Engine, make_url
from sqlalchemy.exc import ArgumentError

from insitu.dialects.dialect import Dialect
from insitu.dialects.driver import Driver, Row
from insitu.dialects.relation import Relation
from insitu.model import SuiteError, did_you_mean

__all__ = ["Dialect", "Driver", "Relation", "Row", "driver_for", "login_url", "scratch"]

# What a target is known by (a URL's scheme, a SQLAlchemy dialect's name, an object's package) and its module here.
_MODULES = {
    "postgresql": ".postgres",
    "postgres": ".postgres",
    "psycopg": ".postgres",
    "psycopg2": ".postgres",
    **dict.fromkeys(("duckdb", "_duckdb", "file", "pandas", "polars", "pyarrow"), "..sources"),
    "snowflake": ".snowflake",
    "fakesnow": ".snowflake",
    "sc": ".spark",
    "pyspark": ".spark",
}


def driver_for(target: Any) -> tuple[type[Driver], Any]:
    """The driver for a target, imported only now, and the target with any URL parsed."""
    if isinstance(target, str) and target.startswith("sc://"):  # Spark Connect's URLs have a grammar of their own
        known_by = "sc"
    elif isinstance(target, URL) or (isinstance(target, str) and "://" in target):
        target = parse_url(target) if isinstance(target, str) else target
        known_by = target.get_backend_name()
    elif isinstance(target, Engine | Connection):
        known_by = target.dialect.name
    elif target is None or isinstance(target, str | os.PathLike):
        known_by = "file"
    else:
        packages = [own.__module__.partition(".")[0] for own in type(target).__mro__]  # a DataFrame has subclasses
        known_by = next(filter(_MODULES.__contains__, packages), packages[0])
    if known_by not in _MODULES:
        hint = did_you_mean(known_by, _MODULES) or ": give a URL, an engine, a connection, a file or a DataFrame"
        raise SuiteError(f"insitu cannot validate {known_by!r} data{hint}")
    return import_module(_MODULES[known_by], __name__).DRIVER, target


def login_url(login: URL, options: Mapping[str, Any]) -> URL | None:
    """The URL for a login that is kept as fields, or None if it has options that only its keeper understands."""
    if login.drivername == "duckdb":  # its path may be in any of these
        path = options.get("database") or "/".join(filter(None, [login.host, login.database]))
        return URL.create("duckdb", database=path)
    return login if login.drivername == "postgres" and not options else None


def scratch(script: str) -> AbstractContextManager[Any]:
    """A target: a database in this process's memory, filled by a script."""
    from insitu.dialects.duckdb.driver import in_memory

    return in_memory().execute(script)


def parse_url(text: str) -> URL:
    """No message quotes the text, since a password may be anywhere in a URL that is wrong."""
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        url = None
    if url is None or (url.host and re.search(r"://[^@]*@[^?]*@", text)):
        raise SuiteError("the URL is not of the form engine://user:password@host:port/database (write @ as %40)")
    return url
