"""What a pandas DataFrame's failing-rows query calls when the rows are too many to list."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame


def rows_at(df: "DataFrame", query: str) -> "DataFrame":
    """The rows at the positions that a query on `df` gives, with the frame read as `validate` reads it."""
    from insitu.sources import frames

    return frames.rows_at(df, query)  # type: ignore[no-any-return]
