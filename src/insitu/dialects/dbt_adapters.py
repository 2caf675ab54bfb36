"""What insitu knows of each dbt adapter. An engine joins with one entry of `ADAPTERS`."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import URL

from insitu.model import Nulls


@dataclass(frozen=True)
class Adapter:
    # The URL for a target of profiles.yml, given the project's folder. None if no profile can be used.
    url: Callable[[Mapping[str, Any], Path], URL] | None = None
    # What the engine does to a name that has no quotes.
    fold: Callable[[str], str] = str
    # How dbt_expectations' regex test treats NULL. None if it is no plain search, so must run from its compiled code.
    regex_nulls: Nulls | None = None
    # Each of that test's `flags` that a prefix of the regex can stand for.
    regex_flags: tuple[tuple[str, str], ...] = (("", ""),)


def as_table(relation_name: str) -> str:
    """A DuckDB source with an `external_location` is a file's path or a call, which is read through a query."""
    return f"SELECT * FROM {relation_name}" if re.match(r"\s*('|\w+\s*\()", relation_name) else relation_name


def server_url(scheme: str, target: Mapping[str, Any], database: Any, host: Any = None, **query: Any) -> URL:
    """For a target with the usual keys: host, port, user and password. Options that are not set are left out."""

    def text(value: Any) -> str | None:
        return None if value in (None, "") else str(value)

    if (port := text(target.get("port"))) and not port.strip().isdecimal():
        raise ValueError("its port is not a number")
    return URL.create(
        scheme,
        username=text(target.get("user", target.get("username"))),
        password=text(target.get("password", target.get("pass"))),
        host=text(host or target.get("host")),
        port=int(port or 0) or None,
        database=text(database),
        query={name: str(value) for name, value in query.items() if text(value)},
    )


def _postgres_url(target: Mapping[str, Any], project: Path) -> URL:
    options = {name: target.get(name) for name in ("sslmode", "sslcert", "sslkey", "sslrootcert", "connect_timeout")}
    settings = {name: str(target[name]).replace(" ", "\\ ") for name in ("search_path", "role") if target.get(name)}
    options["options"] = " ".join(f"-c {name}={value}" for name, value in settings.items())
    return server_url("postgresql", target, target.get("dbname", target.get("database")), **options)


def _clickhouse_url(target: Mapping[str, Any], project: Path) -> URL:
    if target.get("driver") == "native":
        raise ValueError("its driver must be http")
    names = ("secure", "verify", "client_cert", "client_cert_key", "server_host_name")
    options = {f"ch_{name}": value for name, value in (target.get("custom_settings") or {}).items()}
    options |= {name: target.get(name) for name in names}
    return server_url("clickhouse", target, target.get("schema"), **options)


def _duckdb_url(target: Mapping[str, Any], project: Path) -> URL:
    path = str(target.get("path", ":memory:"))
    if path.startswith((":memory:", "md:", "motherduck:")):
        raise ValueError("its path must be a database file")
    return URL.create("duckdb", database=str(project / Path(path).expanduser()))


def _mysql_url(target: Mapping[str, Any], project: Path) -> URL:
    options = {name: target.get(name) for name in ("unix_socket", "ssl_disabled")}
    return server_url("mysql", target, target.get("schema"), target.get("server"), **options)


def _snowflake_url(target: Mapping[str, Any], project: Path) -> URL:
    for key in ("private_key", "private_key_passphrase", "token"):
        if target.get(key):
            raise ValueError(f"a URL cannot carry its {key}")
    options = {name: target.get(name) for name in ("warehouse", "role", "authenticator")}
    database = "/".join(str(target[name]) for name in ("database", "schema") if target.get(name))
    key_file = target.get("private_key_path")
    login = {name: target.get(name) for name in ("user", "password")}
    return server_url("snowflake", login, database, target["account"], private_key_file=key_file, **options)


def _trino_url(target: Mapping[str, Any], project: Path) -> URL:
    method = target.get("method", "none")
    if method not in ("none", "ldap", "jwt") or target.get("impersonation_user"):
        raise ValueError("its method must be none, ldap or jwt, with no impersonation_user")
    as_json = {name: target.get(name) for name in ("session_properties", "roles", "http_headers", "client_tags")}
    options = {name: json.dumps(value) for name, value in as_json.items() if value}
    options["verify"] = "" if target.get("cert") is None else json.dumps(target["cert"])
    options["http_scheme"] = target.get("http_scheme", "")
    database = f"{target.get('catalog') or target['database']}/{target['schema']}"
    login = {**target, "password": target.get("password") if method == "ldap" else None}
    return server_url("trino", login, database, access_token=target.get("jwt_token"), **options)


_INLINE_FLAGS = (("", ""), ("c", ""), ("i", "(?i)"))

ADAPTERS = {
    "clickhouse": Adapter(_clickhouse_url),
    "mysql": Adapter(_mysql_url),
    "mariadb": Adapter(_mysql_url),
    "postgres": Adapter(_postgres_url, str.lower, Nulls.FAIL, _INLINE_FLAGS),
    "duckdb": Adapter(_duckdb_url, str, Nulls.SKIP, _INLINE_FLAGS),
    "snowflake": Adapter(_snowflake_url, str.upper, Nulls.SKIP),
    "trino": Adapter(_trino_url, str.lower),
}
