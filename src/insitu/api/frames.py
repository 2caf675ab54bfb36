"""What a failing-rows query calls where it is Python: on a DataFrame, or on files that DuckDB alone cannot read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from insitu.execute import Request, connect
from insitu.model import Suite

if TYPE_CHECKING:
    from pandas import DataFrame


def rows_at(df: "DataFrame", query: str) -> "DataFrame":
    """The rows at the positions that a query on `df` gives, with the frame read as `validate` reads it."""
    return df.iloc[sorted(query_files(query, [], df).iloc[:, 0])]


def query_files(query: str, files: Sequence[str], target: Any = None) -> "DataFrame":
    """The rows of a failing-rows query. `target` is the DataFrame or the DuckDB database that it also reads."""
    from pandas import DataFrame

    from insitu.sources.driver import placeholder

    with connect(Request(suite=Suite("query"), target=target)) as session, session.read_snapshot():
        driver: Any = session.main.driver
        for position, name in enumerate(files):
            query = query.replace(placeholder(position), driver.open_files(name).handle)
        with driver.executing(query.removeprefix(f"{driver.dialect.set_utc}; ")) as result:
            return DataFrame(result.fetchall(), columns=list(result.keys()), dtype=object)
