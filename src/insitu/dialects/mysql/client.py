"""PyMySQL: logging in, and the types and values of what it returns."""

from datetime import UTC, datetime, time, timedelta
from typing import Any

import pymysql
from pymysql import converters, cursors
from pymysql.constants import CLIENT, FIELD_TYPE, FLAG
from sqlalchemy import URL
from sqlalchemy.dialects.mysql.pymysql import MySQLDialect_pymysql
from sqlalchemy.util import asbool

_SWITCHES = ("ssl_disabled", "ssl_verify_cert", "ssl_verify_identity")  # to PyMySQL, the text "false" is true
_BINARY = 63  # the number of that character set
_TYPE_NAMES = {
    FIELD_TYPE.TINY: "tinyint",
    FIELD_TYPE.SHORT: "smallint",
    FIELD_TYPE.INT24: "mediumint",
    FIELD_TYPE.LONG: "int",
    FIELD_TYPE.LONGLONG: "bigint",
    **{getattr(FIELD_TYPE, name.upper()): name for name in ("float", "double", "date", "year", "json", "geometry")},
}
_CLOCKS = {FIELD_TYPE.DATETIME: "datetime", FIELD_TYPE.TIMESTAMP: "timestamp", FIELD_TYPE.TIME: "time"}


def _decode_timestamp(text: str) -> Any:
    """The session is in UTC. A zero date stays as text."""
    moment = converters.convert_datetime(text)
    return moment.replace(tzinfo=UTC) if isinstance(moment, datetime) else moment


def _decode_time(text: str) -> time | timedelta | str:
    """A TIME may also be negative, or longer than a day."""
    return (
        time.fromisoformat(text) if text[2] == ":" and "00" <= text[:2] < "24" else converters.convert_timedelta(text)
    )


DECODERS = {**converters.decoders, FIELD_TYPE.TIMESTAMP: _decode_timestamp, FIELD_TYPE.TIME: _decode_time}
_BOOLEANS: dict[str, dict[object, bool]] = {
    "tinyint(1)": {0: False, 1: True},
    "bit(1)": {b"\0": False, b"\1": True},
}


class Cursor(cursors.Cursor):
    """Gives the 0 and 1 of a TINYINT(1) or a BIT(1) as booleans."""

    def execute(self, query: Any, args: Any = None) -> int:
        count = super().execute(query, args)
        fields = self._result.fields if self.description else ()  # type: ignore[attr-defined]
        types = enumerate(declared_type(field, may_be_condition=False) for field in fields)
        self._booleans = {n: _BOOLEANS[declared] for n, declared in types if declared in _BOOLEANS}
        return count

    def _with_booleans(self, row: Any) -> Any:
        if not (self._booleans and row):
            return row
        return tuple(self._booleans[n].get(cell, cell) if n in self._booleans else cell for n, cell in enumerate(row))

    def fetchone(self) -> Any:
        return self._with_booleans(super().fetchone())

    def fetchmany(self, size: int | None = None) -> Any:
        return list(map(self._with_booleans, super().fetchmany(size)))

    def fetchall(self) -> Any:
        return list(map(self._with_booleans, super().fetchall()))


class StreamingCursor(Cursor, cursors.SSCursor):
    pass


def connect(url: URL) -> Any:
    """The URL takes the options that SQLAlchemy's does, such as ssl_ca and unix_socket."""
    login: dict[str, Any] = dict(MySQLDialect_pymysql().create_connect_args(url)[1])
    login |= {name: asbool(login[name]) for name in _SWITCHES if name in login}
    password = login.pop("password", "").encode()  # PyMySQL would encode it as Latin-1
    return pymysql.connect(**{**login, "password": password, "charset": "utf8mb4", "autocommit": True})


def kill_query(raw: Any) -> None:
    """Only another connection can stop a statement."""
    login = {name: getattr(raw, name) for name in ("host", "port", "unix_socket", "user", "password")}
    login |= {"ssl": raw.ctx} if raw.client_flag & CLIENT.SSL else {"ssl_disabled": not raw.ssl}
    with pymysql.connect(**login, read_timeout=10) as other:
        other.cursor().execute(f"KILL QUERY {raw.thread_id():d}")


def declared_type(field: Any, may_be_condition: bool) -> str:
    """The type of a result's column, as a table would declare it."""
    code, is_unsigned = field.type_code, bool(field.flags & FLAG.UNSIGNED)
    is_condition = may_be_condition and code in (FIELD_TYPE.LONG, FIELD_TYPE.LONGLONG)
    if field.length == 1 and ((code == FIELD_TYPE.TINY and not is_unsigned) or is_condition):
        return "tinyint(1)"
    if code == FIELD_TYPE.BIT:
        return f"bit({field.length})"
    if code == FIELD_TYPE.NEWDECIMAL:  # its length counts the point and the sign
        return f"decimal({min(field.length - bool(field.scale) - (not is_unsigned), 65)},{field.scale})"
    if code in _CLOCKS:
        return f"{_CLOCKS[code]}({min(field.scale, 6)})".removesuffix("(0)")
    if name := _TYPE_NAMES.get(code):
        return f"{name} unsigned" if is_unsigned and name.endswith("int") else name
    if code == FIELD_TYPE.NULL:
        return "text"
    if field.charsetnr == _BINARY:
        return "longblob"
    characters = field.length // 4
    if code in (FIELD_TYPE.VAR_STRING, FIELD_TYPE.STRING) and characters <= 2000:
        return f"varchar({characters})"
    return "text" if characters == 65535 else "longtext"
