"""A test that takes `db` runs once on each engine in tests/engines/. Narrow it with `@pytest.mark.engines(...)`."""

import os
import pkgutil
from importlib import import_module

import engines
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from insitu.cli import main

os.environ.update(
    SNOWFLAKE_DISABLE_PLATFORM_DETECTION="true",
    AWS_EC2_METADATA_DISABLED="true",
    SCARF_ANALYTICS="false",
    DO_NOT_TRACK="1",
    SPARK_LOCAL_IP="127.0.0.1",
)
os.environ.pop("INSITU_URL", None)
os.environ.pop("INSITU_HISTORY", None)

ENGINES = [module.name for module in pkgutil.iter_modules(engines.__path__)]
LEFT_OUT = "left out: "

settings.register_profile("ci", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("ci")


def pytest_configure(config):
    config.addinivalue_line("markers", "engines(*names): the only engines on which a test that takes `db` applies")


def pytest_generate_tests(metafunc):
    own_choice = any(
        "db" in marker.args[0]
        for marker in metafunc.definition.iter_markers("parametrize")
        if isinstance(marker.args[0], tuple)
    )
    if "db" in metafunc.fixturenames and not own_choice:
        marker = metafunc.definition.get_closest_marker("engines")
        # With several workers, one of them takes all the tests of an engine that is slow to start.
        groups = {name: [pytest.mark.xdist_group(name)] for name in ENGINES if name not in ("postgres", "duckdb")}
        wanted = [pytest.param(name, marks=groups.get(name, ())) for name in (marker.args if marker else ENGINES)]
        metafunc.parametrize("db", wanted, indirect=True)


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Starts an engine when a test first needs it, and stops it at the end."""
    with engines.Servers(lambda name: import_module(f"engines.{name}").server()) as started:
        yield started


@pytest.fixture
def db(request, servers, tmp_path):
    """An empty database."""
    try:
        server = servers[request.param]
    except engines.Unavailable as reason:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{LEFT_OUT}{reason}")
    with import_module(f"engines.{request.param}").database(server, tmp_path) as database:
        yield database


@pytest.fixture
def cli():
    """Runs the command line in this process. An exception that would show as a traceback fails the test."""
    return lambda *args, **options: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False, **options)


def pytest_terminal_summary(terminalreporter):
    reasons = [report.longrepr[2] for report in terminalreporter.stats.get("skipped", [])]
    for reason in sorted({reason for reason in reasons if LEFT_OUT in reason}):
        line = f"{reasons.count(reason)} TESTS DID NOT RUN: {reason.partition(LEFT_OUT)[2]}"
        terminalreporter.write_sep("!", line, red=True, bold=True)
