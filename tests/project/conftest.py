import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import duckdb
import pytest

PROJECT = """\
suites: checks
default_env: dev
envs:
  dev: {url: "duckdb:///shop.duckdb", vars: {schema: dev}}
  prod:
    url: ${env.PROD_URL}
    history: history.db
    vars: {schema: prod}
definitions:
  positive: {at_least: 0}
  money: [not_null, {use: positive}]
owners:
  finance: {webhook: {url_env: FINANCE_HOOK}}
  growth: {webhook: {url_env: GROWTH_HOOK}}
"""
SUITES = {
    "orders": "table: ${var.schema}.orders\nowner: finance\ntags: [tier1]\ncolumns:\n  amount: [{use: money}]\n",
    "refunds": "table: ${var.schema}.refunds\nowner: finance\neach: {type: number, checks: [{at_least: 0}]}\n",
    "visits": """\
table: ${var.schema}.visits
owner: growth
columns:
  id: [unique, {references: "${var.schema}.orders.id", tags: [slow], owner: finance}]
""",
}


class Shop:
    """A project with three tables, which are right in prod. In dev an order and a refund are negative."""

    def __init__(self, folder):
        self.folder = folder
        self.write("insitu.yml", PROJECT)
        for name, text in SUITES.items():
            self.write(f"checks/{name}.yml", text)
        for schema, amount in (("dev", -1), ("prod", 1)):
            self.sql(f"CREATE SCHEMA {schema}")
            for name in SUITES:
                self.sql(f"CREATE TABLE {schema}.{name} AS FROM (VALUES (1, 5), (2, {amount})) AS t (id, amount)")

    def write(self, path, text):
        (self.folder / path).parent.mkdir(exist_ok=True)
        (self.folder / path).write_text(text)

    def edit(self, path, old, new):
        text = (self.folder / path).read_text()
        assert old in text
        self.write(path, text.replace(old, new))

    def sql(self, statement):
        with duckdb.connect(self.folder / "shop.duckdb", config={"autoinstall_known_extensions": False}) as database:
            return database.execute(statement).fetchall()


@pytest.fixture
def shop(tmp_path, monkeypatch, inbox):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PROD_URL", f"duckdb:///{tmp_path}/shop.duckdb")
    return Shop(tmp_path)


@pytest.fixture
def inbox(monkeypatch):
    """What each owner's webhook was sent."""
    received = {"finance": [], "growth": []}

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            received[self.path[1:]].append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for owner in received:
            monkeypatch.setenv(f"{owner.upper()}_HOOK", f"http://127.0.0.1:{server.server_port}/{owner}")
        yield received
        server.shutdown()
