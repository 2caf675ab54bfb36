"""DAGs for the tests, each with one task, `it`."""

import os
import signal
import threading
from datetime import timedelta
from functools import partial

from airflow.sdk import DAG

from insitu.airflow.operators import InsituCheckOperator, InsituPublishOperator

SUITE = {"table": "t", "key": "id", "columns": {"x": [{"at_least": 0}, {"max": {"max": 0}, "severity": "warning"}]}}
ENDLESS = "SELECT a.n + b.n AS x FROM generate_series(1, 900000) AS a (n), generate_series(1, 900000) AS b (n)"


class FailsAfterPublishing(InsituPublishOperator):
    def execute(self, context):
        summary = InsituPublishOperator.execute.__wrapped__(self, context)
        if context["ti"].try_number == 1:
            raise ConnectionError("the worker lost touch")
        return summary


def terminate_soon(context):
    threading.Timer(2, os.kill, [os.getpid(), signal.SIGTERM]).start()


def single(name, operator=InsituCheckOperator, **options):
    with DAG(name) as dag:
        defaults = {"conn_id": "warehouse", "suite": SUITE, "retries": 1, "retry_delay": timedelta(0)}
        operator(task_id="it", **defaults | options)
    return dag


tolerant = single("tolerant", fail_on=None, html="reports/{{ dag.dag_id }}.html")
hostile = single("hostile", where="CAST(id AS text) <> :id", parameters={"id": "{{ dag.dag_id }}' OR '"}, fail_on=None)
mistyped = single("mistyped", table="nowhere")
unreachable = single("unreachable", conn_id="unreachable")
with_options = single("with_options", conn_id="with_options", fail_on=None, history_conn_id="with_options")
needs_tls = single("needs_tls", conn_id="needs_tls", fail_on=None, retries=0)
needs_tls_in_query = single("needs_tls_in_query", conn_id="needs_tls_in_query", fail_on=None, retries=0)
made_again = single("made_again", InsituPublishOperator, to="replaced", on_fail="warn")
unheard = single("unheard", suite={**SUITE, "final_actions": [{"slack": {"url_env": "UNSET_HOOK"}}]}, fail_on=None)

with DAG("mapped", default_args={"conn_id": "warehouse", "skip": "x.max", "timeout": 300}) as mapped:
    InsituCheckOperator.partial(task_id="it", suite=SUITE).expand(where=["x > 0"])

unwritable = single("unwritable", fail_on=None, html="file.duckdb/report.html")
on_file = single("on_file", conn_id="file")
retried = single("retried", FailsAfterPublishing, to="appended", mode="append", on_fail="warn")
killed = single("killed", table=ENDLESS, retries=0, pre_execute=terminate_soon)


def without_tls(context):
    """The emulator speaks plain HTTP, for which Airflow's hook has no setting."""
    from snowflake import connector

    connector.connect = partial(connector.connect, protocol="http", host="127.0.0.1")


emulated = {"conn_id": "snowflake", "pre_execute": without_tls}
snowflake_check = single("snowflake_check", **emulated)
snowflake_publish = single(
    "snowflake_publish",
    FailsAfterPublishing,
    suite={"table": "t", "columns": {"x": [{"at_least": 0}]}},
    to="clean",
    quarantine="rejects",
    mode="append",
    on_fail="drop",
    **emulated,
)
