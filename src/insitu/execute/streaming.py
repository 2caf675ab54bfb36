"""One check's failing rows, whole and in chunks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from insitu.dialects import Row
from insitu.execute.answers import begin, finish
from insitu.execute.request import Request
from insitu.execute.runner import bind_suite
from insitu.execute.session import connect
from insitu.model import Column, SuiteError, did_you_mean
from insitu.plan import build_plan, whole_rows


@dataclass(frozen=True)
class RowStream:
    columns: tuple[Column, ...]
    chunks: Iterator[Sequence[Row]]


@contextmanager
def failing_rows(request: Request, name: str, chunk_size: int, *, as_written: bool = False) -> Iterator[RowStream]:
    """All of one check's failing rows, as the table is now."""
    with connect(request) as session, session.read_snapshot():
        scope, checks = bind_suite(session, replace(request, skip=()))
        by_name = {bound.name: bound for bound in checks}
        if name not in by_name:
            raise SuiteError(f"no check is named {name!r}{did_you_mean(name, by_name)}")
        query, columns = whole_rows(by_name[name], as_written=as_written), scope.relation.columns
        if query is None:
            rounds = build_plan([by_name[name]])
            asked, answers = begin(rounds)
            (answer,) = answers or finish(session, rounds, asked)
            if answer.error:
                raise answer.error
            if answer.value is None or (query := answer.value.query) is None:
                raise SuiteError(f"{name} has no failing rows to show: it is skipped, or judges the table as a whole")
            columns = session.main.relation(query).columns
        sql = scope.dialect.sql(query)
        with session.statement(sql, f"the failing rows of {name}") as driver:
            yield RowStream(columns, driver.stream(sql, chunk_size))
