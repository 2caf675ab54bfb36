"""The questions that are asked of the store. Each follows an index, so none slows as the store grows."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Connection, Select, select

from insitu.history.layout import columns, metrics, results, runs
from insitu.history.series import RunKey
from insitu.history.tracked import exactly
from insitu.model.history import CheckSnapshot

LOOK_BACK = 5_000  # runs of one series

Row: TypeAlias = Mapping[Any, Any]
Numbers: TypeAlias = dict[tuple[str, str], dict[str, Fraction]]  # by definition and metric, then by segment


@dataclass(frozen=True)
class StoredRun:
    run: int
    run_id: str
    place: RunKey


@dataclass(frozen=True)
class Checked:
    """One check in one run."""

    definition: str
    reading: CheckSnapshot

    @classmethod
    def of(cls, row: Row, place: RunKey) -> "Checked":
        return cls(
            row["definition"], CheckSnapshot(place.when, row["status"], row["severity"], row["metric"], row["value"])
        )


def place_of(run: Row) -> RunKey:
    return RunKey(run["series_id"], run["slice"], run["as_of"])


def earlier_runs(connection: Connection, place: RunKey, *only: ColumnElement[bool], limit: int) -> list[StoredRun]:
    """The runs of a series that do not come after `place`, latest first."""
    query = (
        select(runs.c.run, runs.c.run_id, runs.c.series_id, runs.c.slice, runs.c.as_of)
        .where(runs.c.series_id == place.series_id, runs.c.slice <= place.slice, runs.c.aborted.is_(None), *only)
        .where((runs.c.slice < place.slice) | (runs.c.as_of <= place.as_of))
        .order_by(runs.c.slice.desc(), runs.c.as_of.desc(), runs.c.run.desc())
        .limit(limit)
    )
    return [StoredRun(row["run"], row["run_id"], place_of(row)) for row in connection.execute(query).mappings()]


def checks_of(connection: Connection, stored: Sequence[StoredRun]) -> list[dict[str, Checked]]:
    """For each run, its checks by name."""
    places, found = {each.run: each.place for each in stored}, defaultdict[int, dict[str, Checked]](dict)
    wanted = results.c["run", "name", "definition", "status", "severity", "metric", "value"]
    query = select(*wanted).where(results.c.run.in_(places)).order_by(results.c.run, results.c.step)
    for row in connection.execute(query).mappings():
        found[row["run"]][row["name"]] = Checked.of(row, places[row["run"]])
    return [found[each.run] for each in stored]


def columns_of(connection: Connection, run: int) -> dict[str, str]:
    query = select(columns.c.name, columns.c.type).where(columns.c.run == run).order_by(columns.c.position)
    return {name: declared for name, declared in connection.execute(query)}  # noqa: C416


def numbers_of(connection: Connection, stored: Sequence[StoredRun], definitions: Collection[str]) -> list[Numbers]:
    """For each run, the metrics of the checks with these definitions."""
    found = defaultdict[int, Numbers](dict)
    query = (
        select(results.c.run, results.c.definition, metrics.c.metric, metrics.c.segment, metrics.c.exact)
        .join(metrics, (metrics.c.run == results.c.run) & (metrics.c.step == results.c.step))
        .where(results.c.run.in_([each.run for each in stored]), results.c.definition.in_(definitions))
    )
    for run, definition, metric, segment, exact in connection.execute(query):
        found[run].setdefault((definition, metric), {})[segment] = exactly(exact)
    return [found[each.run] for each in stored]


def recent_runs(suite: str | None = None, run_id: str | None = None) -> Select[Any]:
    """The last to be stored comes first."""
    given = [column == value for column, value in ((runs.c.suite, suite), (runs.c.run_id, run_id)) if value is not None]
    return select(runs).where(*given).order_by(runs.c.run.desc())


def recent_results(suite: str | None = None, name: str | None = None) -> Select[Any]:
    about = runs.c["run_id", "suite", "table_name", "series", "slice", "as_of"]
    given = [column == value for column, value in ((runs.c.suite, suite), (results.c.name, name)) if value is not None]
    query = select(results.c.run, *about, *list(results.c)[1:]).join(runs, runs.c.run == results.c.run)
    return query.where(*given).order_by(results.c.run.desc(), results.c.step)
