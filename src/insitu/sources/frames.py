"""A DataFrame as a relation, and pandas expressions for its failing rows."""

from contextlib import suppress
from typing import Any

from sqlglot import exp

from insitu.dialects.driver import Driver, first_line
from insitu.dialects.duckdb.driver import in_memory
from insitu.dialects.relation import Relation
from insitu.model import CheckError, DatabaseError, InsituError
from insitu.sources.arrow import is_pandas, to_arrow
from insitu.sources.readings import text_readings
from insitu.sql import trees
from insitu.sql.trees import Expr

NAME = "df"
_LABEL, _POSITION = "DataFrame", "__position"
_MOST_LISTED = 1_000


class Frame:
    def __init__(self, frame: Any, connection: Any) -> None:
        """Makes it the connection's table `df`."""
        self._frame = frame
        try:
            table, self._loose = to_arrow(frame)
            connection.register(NAME, table)
        except InsituError:
            raise
        except Exception as error:  # each library has errors of its own
            raise DatabaseError(f"cannot read the DataFrame: {type(error).__name__}: {first_line(error)}") from None

    def relation(self, driver: Driver) -> Relation:
        source = trees.table(NAME)
        of_text, columns = text_readings(driver.run, source), driver.describe(source)
        return Relation(
            _LABEL,
            NAME,
            source,
            columns,
            readings=lambda own: of_text(own) if own in self._loose else (),
            in_order=True,
        )

    def pandas_query(self, driver: Driver, relation: Relation, query: exp.Query, failing: int | None) -> str | None:
        """An expression on `df`. None for other frames, and where the query's rows are not rows of the frame."""
        if relation.label != _LABEL or not is_pandas(self._frame) or failing is None or not _frame_in(query):
            return None
        with suppress(CheckError):  # a user's query may filter by a name that it selected
            positions = _positions(query)
            if failing > _MOST_LISTED:
                if driver.run(trees.select([trees.count_rows()], trees.subquery(positions, "found")))[0][0] == failing:
                    return f"__import__('insitu').rows_at(df, {driver.dialect.sql(positions)!r})"
            elif len(found := driver.run(positions.limit(failing + 1)) if failing else []) == failing:
                return self._listing(sorted(position for (position,) in found))
        return None

    def _listing(self, positions: list[int]) -> str:
        """By label where whole numbers name one row each, as GX writes it; else by position, which is always right."""
        index = self._frame.index
        if index.dtype.kind in "iu" and index.is_unique and not index.hasnans:
            return f"df.filter(items={index[positions].tolist()}, axis=0)"
        return f"df.iloc[{positions}]"


def rows_at(frame: Any, query: str) -> Any:
    with in_memory() as connection:
        Frame(frame, connection)
        (positions,) = connection.execute("SET TimeZone = 'UTC'").execute(query).fetchnumpy().values()
    positions.sort()
    return frame.iloc[positions]


def _positions(query: exp.Query) -> exp.Query:
    """The query, for the positions of its rows in the frame."""
    position = exp.Sub(this=trees.over(trees.call("ROW_NUMBER")), expression=trees.number(1))
    numbered = trees.select([exp.Star(), trees.alias(position, _POSITION)], trees.table(NAME))
    query = query.copy()
    if table := _frame_in(query):
        table.replace(trees.subquery(numbered, NAME))
    query.set("expressions", [trees.column(_POSITION, NAME)])
    query.set("order", None)
    return query


def _frame_in(query: Expr, *, whole_rows: bool = False) -> exp.Table | None:
    """The DataFrame in the query's FROM, if each row of the query is one of its rows."""
    source = query.args.get("from_")
    reshaped = any(map(query.args.get, ("group", "having", "qualify", "distinct", "limit", "with_")))
    if source is None or reshaped or source.this.alias_or_name != NAME or (whole_rows and not query.is_star):
        return None
    if isinstance(source.this, exp.Subquery):
        return _frame_in(source.this.this, whole_rows=True)
    return source.this if source.this.name == NAME and not source.this.args.get("joins") else None
