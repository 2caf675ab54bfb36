"""For Airflow 2, which needs an older SQLAlchemy than insitu does: each day, publish from a virtualenv."""

import os
from datetime import UTC, datetime
from pathlib import Path

from airflow.decorators import dag, task
from airflow.exceptions import AirflowFailException

INSITU = os.environ["INSITU_PACKAGE"]  # the path of insitu's wheel or source folder


@task.virtualenv(requirements=[f"{INSITU}[postgres]"], system_site_packages=False, expect_airflow=False)
def publish(suite, day, attempt_id):
    import os

    import insitu

    done = insitu.publish(
        suite,
        os.environ["INSITU_URL"],
        where="ordered_on = :day",
        parameters={"day": day},
        to="clean.orders",
        quarantine="rejects.orders",
        on_fail="drop",
        run_id=attempt_id,
    )
    return {"published": bool(done), "summary": str(done)}


@task
def require_published(outcome):
    """An error in `publish` is retried. Bad data fails here, with no retry."""
    if not outcome["published"]:
        raise AirflowFailException(outcome["summary"])


@dag(schedule="@daily", start_date=datetime(2025, 1, 1, tzinfo=UTC), catchup=False, default_args={"retries": 2})
def orders():
    suite = str(Path(__file__).with_name("orders.yml"))
    # In Airflow 2, ds is the day that has ended.
    require_published(publish(suite, "{{ ds }}", "{{ run_id }}/{{ dag_run.start_date }}"))


orders_dag = orders()
