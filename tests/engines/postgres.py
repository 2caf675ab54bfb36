"""A scratch database on the server in INSITU_TEST_POSTGRES_URL, or else on one started from installed binaries."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, nullcontext
from pathlib import Path

import psycopg
from sqlalchemy import make_url

from engines import Database, Unavailable, free_port
from insitu.dialects.postgres.dates import allow_any_date


class Cluster:
    """A private server on loopback, which lets anyone in as `postgres`."""

    def __init__(self, locale="C", **settings):
        self.locale = locale
        installed = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
        if not any(installed):
            raise Unavailable("Postgres. Install its server, or set INSITU_TEST_POSTGRES_URL (see docker-compose.yml)")
        self.binaries = Path(next(filter(None, installed))).resolve().parent
        self.user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root
        port = free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        private = {"port": port, "listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": "off"}
        self.options = " ".join(f"-c {name}={value}" for name, value in (private | settings).items())

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="insitu-postgres-")
        if self.user:
            shutil.chown(self.folder, self.user)
        self.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", f"--locale={self.locale}", "--no-sync")
        self.control("start")
        return self

    def __exit__(self, *_):
        self.control("stop")
        shutil.rmtree(self.folder)

    def control(self, action):
        self.run("pg_ctl", action, "-w", "-m", "fast", "-l", f"{self.folder}/log", "-o", self.options)

    def run(self, program, *arguments):
        command = [self.binaries / program, "-D", self.folder, *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)


@contextmanager
def server():
    given = os.environ.get("INSITU_TEST_POSTGRES_URL")
    with nullcontext() if given else Cluster() as cluster:
        url, name = make_url(given or cluster.url).set(drivername="postgresql"), f"insitu_{uuid.uuid4().hex}"
        with psycopg.connect(url.render_as_string(hide_password=False), autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
            try:
                yield url.set(database=name).render_as_string(hide_password=False)
            finally:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Postgres(Database):
    name = "postgres"

    def __init__(self, url):
        self.target = url

    def connect(self, options="-c timezone=UTC", **more):
        return psycopg.connect(self.target, **{"autocommit": True, "options": options, **more})

    def release(self):
        pass

    def sql(self, statement):
        with self.connect() as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def paste(self, query):
        with self.connect("-c timezone=Pacific/Auckland -c search_path=pg_catalog") as connection:
            allow_any_date(connection)
            cursor = connection.execute(query)
            while cursor.nextset():  # past the statement that sets UTC
                pass
            return cursor.fetchall()


@contextmanager
def database(url, _):
    db = Postgres(url)
    yield db
    schemas = db.sql("SELECT quote_ident(nspname) FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema)'")
    db.sql(f"DROP SCHEMA {', '.join(name for (name,) in schemas)} CASCADE; CREATE SCHEMA public")
