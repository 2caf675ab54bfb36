import duckdb
import pytest

import insitu


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def result():
    return lambda check, target, **options: insitu.validate(insitu.Suite("test", [check]), target, **options).results[0]


@pytest.fixture
def failing(result):
    """The `id` of each row that a check's query returns when pasted into a new DuckDB, in another time zone."""

    def failing(check, target, **options):
        found = result(check, target, key="id", **options)
        assert not found.unevaluated, found.diagnostics
        with duckdb.connect() as client:
            rows = client.execute("SET TimeZone = 'Pacific/Auckland'").execute(found.unexpected_index_query).fetchall()
        assert len(rows) == found.unexpected_count
        return sorted(row[0] for row in rows)

    return failing


@pytest.fixture
def contents():
    """The columns' kinds by name, and all of the rows."""

    def contents(target):
        run = insitu.validate(insitu.Suite("all", [insitu.expect("all", "FALSE")]), target)
        frame = run.rows("all").astype(object)
        assert len(frame) == run.row_count
        return {column.name: column.kind for column in run.schema}, frame.where(frame.notna(), None).values.tolist()

    return contents
