"""Checks a large file in one scan, where finding its types first would take two or three.

The checks are bound to the types of the first rows, and their scan also verifies that every row fits those types.
If one does not, the attempt is thrown away.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from insitu.dialects.duckdb.driver import DuckDBDriver
from insitu.model import Check, CheckError, ColumnRef, Selector, find_name
from insitu.sources.files import Files
from insitu.sources.readers import raw_text_of
from insitu.sources.text_table import any_value
from insitu.sql import trees

_ANY_COLUMN = "{batch}"
_ONLY_COUNT_NULLS = ("not_null", "null_rate", "not_null_rate")
_NAME_THEIR_COLUMNS = ("row_count", "expect", "all", "any", "none", "when")


class TypeGuess:
    """The files with the types of their first rows. Only the columns that the run may use are parsed and proved."""

    def __init__(self, driver: DuckDBDriver, label: str, files: Files, column_uses: Any) -> None:
        table, dialect = files.sample(driver), driver.dialect
        needed = _needed_columns(column_uses, table.columns)
        self.may_lack_a_key = not table.is_csv and needed is not None
        if needed is None:
            needed = list(table.columns)
            if not table.is_csv and not files.json_keys(driver) <= set(needed):
                raise CheckError("a later record has another key")
        self.relation, self.is_proved = table.relation(driver.run, label, needed), False
        types = table.inferred.types
        misfits = [types[name].misfit_test(trees.column(name), raw_text_of(name)) for name in needed if name in types]
        undecided = [name for name in needed if name in table.inferred.undecided]
        is_wrong = trees.or_(*misfits, any_value(undecided), table.breaks_guess(needed))
        stops = trees.call("COUNT", trees.case(is_wrong, trees.call("ERROR", trees.text("unlike the first rows"))))
        self._sources = [dialect.sql(source) for source in (self.relation.with_texts, self.relation.source) if source]
        self._proving_source = f"{self._sources[0]} HAVING {dialect.sql(stops)} = 0"
        self.proof = f"SELECT COUNT(*) FROM {self._proving_source}"

    def with_proof(self, sql: str) -> str:
        """The statement, with the proof added if it is the first to aggregate all rows."""
        for source in self._sources:
            if not self.is_proved and sql.startswith("SELECT COUNT(*)") and sql.endswith(f" FROM {source}"):
                self.is_proved = True
                return sql.removesuffix(source) + self._proving_source
        return sql


def _needed_columns(column_uses: Any, columns: Collection[str]) -> list[str] | None:
    """The columns that these checks and conditions may name, or None if they may depend on any."""
    text = " ".join(_texts_in(column_uses, columns)).lower()
    if column_uses is None or _ANY_COLUMN in text or re.search(r"columns *\(|#\d", text):
        return None
    return [name for name in columns if name.lower() in text or '"' in name]


def _texts_in(written: Any, columns: Collection[str]) -> Iterator[str]:
    match written:
        case Check(kind=kind, args=args):
            named = args.get("column") or args.get("columns") or args.get("group_by") or []
            named = [*(named if isinstance(named, list) else [named]), *filter(None, [written.if_column])]
            are_known = all(isinstance(name, str) and find_name(name, columns) for name in named)
            if not are_known or not (named or kind in _NAME_THEIR_COLUMNS) or kind == "reconcile":
                yield _ANY_COLUMN
            only_counts_nulls = kind in _ONLY_COUNT_NULLS and not written.missing
            yield from _texts_in([written.where, written.segment_by, None if only_counts_nulls else args], columns)
        case str(text) | ColumnRef(text):
            yield text
        case Mapping() | list() | tuple():
            for item in written.values() if isinstance(written, Mapping) else written:
                yield from _texts_in(item, columns)
        case _ if callable(written) or isinstance(written, Selector):
            yield _ANY_COLUMN
