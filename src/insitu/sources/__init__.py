"""Files and DataFrames as relations, read by DuckDB: as the target itself, or beside a DuckDB database's tables.

All type inference is here. The rest of insitu asks for it through `dialects.coercion.Coercions`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from insitu import dialects
from insitu.model import RunRecord
from insitu.sources.names import is_data

T = TypeVar("T")


def driver_for(target: Any) -> tuple[type[dialects.Driver], Any]:
    """As `dialects.driver_for`, where the target may also be a file, a DataFrame or None."""
    if not is_data(target):
        driver_class, target = dialects.driver_for(target)
        if driver_class.dialect_class.name != "duckdb":
            return driver_class, target
    from insitu.sources.driver import FileDriver  # other engines do not pay for importing DuckDB

    return FileDriver, target


def run_on(
    driver: dialects.Driver, table: Any, written: Any, run: Callable[[Any], tuple[RunRecord, T]]
) -> tuple[RunRecord, T]:
    """Gives `run(table)`, and on a large text file tries to do so in one scan.

    `written` holds the checks, conditions and names that use the table's columns, or is None if all are used.
    """
    run_on_guess = getattr(driver, "run_on_guess", None) if isinstance(table, str) else None
    return (run_on_guess and run_on_guess(table, written, run)) or run(table)
