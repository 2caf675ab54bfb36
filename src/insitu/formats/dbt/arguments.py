"""Reads a generic test's arguments, which dbt pastes into SQL as they are."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from insitu.dialects.dbt_adapters import Adapter
from insitu.formats.dbt.manifest import Manifest, Node
from insitu.model import ColumnRef

_JINJA = re.compile(r"\{[{%#]|^\s*(env_var|var|doc|ref|source)\s*\(.+\)\s*$")


class NeedsCompiledCode(Exception):
    """The message says why the test cannot be run from its name and arguments."""


def column_or_expression(sql: str, adapter: Adapter) -> str:
    """A column as SQL has it, as the column's name or else as an expression in brackets."""
    sql = sql.strip()
    if name := re.fullmatch(r'"([^"]+)"|`([^`]+)`', sql):
        return name[1] or name[2]
    return adapter.fold(sql) if sql.isidentifier() else f"({sql})"


@dataclass(frozen=True)
class Context:
    """What a test's arguments are read against."""

    manifest: Manifest
    test: Node
    adapter: Adapter
    time_zone: Callable[[], str]

    def column(self, sql: str, quote: bool = False) -> str:
        return sql if quote else column_or_expression(_one_value(sql), self.adapter)

    def columns(self, listed: Any, quote: bool = False) -> list[str] | None:
        """An item may itself be several names with commas between them."""
        if not isinstance(listed, list | None):
            raise NeedsCompiledCode("its columns are not a list")
        names: list[str] = []
        for item in map(str, listed or ()):
            names += [item] if quote or re.search(r"[(']", item) else re.findall(r'(?:"[^"]*"|[^,])+', item)
        return [self.column(name, quote) for name in names] or None

    def table(self, jinja: str) -> str:
        if re.fullmatch(r'[\w."`]+', jinja):
            return jinja
        is_one_call = re.fullmatch(r"\s*(\{\{)?\s*(ref|source)\s*\([^()]*\)\s*(\}\})?\s*", jinja)
        node = self.manifest.referenced(self.test, jinja) if is_one_call else None
        if node is None or node.table is None:
            raise NeedsCompiledCode(f"only dbt can render {jinja}")
        return node.table


def unquoted_value(value: Any) -> Any:
    """A value that dbt writes without quotes."""
    return value if isinstance(value, int | float | None) else ColumnRef(_one_value(str(value)))


def _one_value(sql: str) -> str:
    if "," in _outer_text(re.sub(r"^\s*\(([^()]*)\)\s*$", r"\1", sql)):
        raise NeedsCompiledCode("one of its arguments is several values")
    return sql


def quoted_value(value: Any) -> Any:
    """A value that dbt writes in quotes, with no escaping. The engine reads any escape in it."""
    return ColumnRef(f"'{value}'") if re.search(r"['\\]", str(value)) else str(value)


def listed_values(values: Any, quote: bool) -> list[Any]:
    if not values or not isinstance(values, list) or (None in values and not quote):
        raise NeedsCompiledCode("its values are not a list of values")
    return list(map(quoted_value if quote else unquoted_value, values))


def without_or(row_condition: str | None) -> str | None:
    """For a test that joins its condition to others without brackets, so that an OR would reach past them."""
    if "or" in outer_words(row_condition):
        raise NeedsCompiledCode("its row_condition has an OR outside brackets")
    return row_condition or None


def outer_words(sql: str | None) -> set[str]:
    """The words outside quotes and brackets, in lower case."""
    return set(re.findall(r"\w+", _outer_text(sql or "").lower()))


def _outer_text(sql: str) -> str:
    outer = re.sub(r"""'[^']*'|"[^"]*"|`[^`]*`""", " ", sql)
    while (shorter := re.sub(r"\([^()]*\)|\[[^][]*]", " ", outer)) != outer:
        outer = shorter
    return outer


def has_jinja(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(has_jinja, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(_JINJA.search(value))
