"""A DuckDB file for each test."""

from contextlib import contextmanager, nullcontext

import duckdb

from engines import Database

server = nullcontext


class DuckDB(Database):
    name = "duckdb"

    def __init__(self, path):
        self.path, self.target = path, f"duckdb:///{path}"
        self.held = self.connect()  # while one connection is open, others open in a millisecond

    def connect(self):
        return duckdb.connect(self.path, config={"autoinstall_known_extensions": False})

    def release(self):
        """Lets go of the file, so that another process can open it."""
        self.held.close()

    def sql(self, statement):
        with self.connect() as connection:
            return connection.execute("SET TimeZone = 'UTC'").execute(statement).fetchall()

    def paste(self, query):
        with self.connect() as connection:
            return connection.execute("SET TimeZone = 'Pacific/Auckland'").execute(query).fetchall()


@contextmanager
def database(_, tmp_path):
    db = DuckDB(tmp_path / "test.duckdb")
    yield db
    db.release()
