import socket
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace
from uuid import uuid4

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
def failing(result, pasted):
    """The `id` of each row that a check's query returns when it is pasted."""

    def failing(check, target, **options):
        found = result(check, target, key="id", **options)
        assert not found.unevaluated, found.diagnostics
        rows = pasted(found.unexpected_index_query)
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


@pytest.fixture(scope="session")
def moto():
    """The address of an S3 server on loopback."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while True:
                assert server.poll() is None, "moto did not start"
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.fixture
def bucket(moto, monkeypatch):
    """A new bucket. Everything about the server is given, so that no library looks for it on the network."""
    from pyarrow import fs

    key, secret = "AKIAEXAMPLEKEY", "example-secret"
    settings = {"ENDPOINT_URL": moto, "REGION": "us-east-1", "ACCESS_KEY_ID": key, "SECRET_ACCESS_KEY": secret}
    for name, value in {**settings, "EC2_METADATA_DISABLED": "true"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.delenv("AWS_ENDPOINT_URL_S3", raising=False)
    login = {"endpoint_override": moto, "region": "us-east-1", "access_key": key, "secret_key": secret}
    store, name = fs.S3FileSystem(**login, allow_bucket_creation=True), uuid4().hex
    store.create_dir(name)

    def upload(path):
        fs.copy_files(str(path), f"{name}/{path.name}", destination_filesystem=store, use_threads=False)
        return f"s3://{name}/{path.name}"

    return SimpleNamespace(url=f"s3://{name}", store=store, upload=upload, endpoint=moto, key=key, secret=secret)


@pytest.fixture
def pasted():
    """The rows of a failing-rows query as a user gets them: in DuckDB, or in Python if it is an expression."""

    def pasted(query, **variables):
        if query.startswith("__import__"):
            return list(eval(query, variables).itertuples(index=False, name=None))
        with variables.get("connection", duckdb.connect()).cursor() as client:
            return client.execute("SET TimeZone = 'Pacific/Auckland'").execute(query).fetchall()

    return pasted


@pytest.fixture
def workbook(tmp_path):
    def workbook(name="book.xlsx", **sheets):
        from openpyxl import Workbook

        book = Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / name)
        return tmp_path / name

    return workbook


@pytest.fixture
def iceberg(tmp_path):
    def iceberg(name, schema, warehouse=None, **properties):
        from pyiceberg.catalog.sql import SqlCatalog

        catalog = SqlCatalog("test", uri="sqlite://", warehouse=warehouse or tmp_path.as_uri(), **properties)
        catalog.create_namespace("lake")
        return catalog.create_table(f"lake.{name}", schema)

    return iceberg
