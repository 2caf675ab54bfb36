"""Lets `sources` check a large file in one scan."""

from dataclasses import replace

from insitu import sources
from insitu.execute.request import Request
from insitu.execute.runner import run_suite
from insitu.execute.session import Session
from insitu.model import RunRecord
from insitu.plan import Bound


def run_guessing(session: Session, request: Request) -> tuple[RunRecord, list[Bound]]:
    driver, uses_all = session.main.driver, request.history or request.result_format.include_unexpected_rows
    written = None if uses_all else [request.suite.checks, request.key, request.where, request.parameters]
    table = request.table_meant(driver.default_table)
    return sources.run_on(driver, table, written, lambda table: run_suite(session, replace(request, table=table)))
