"""Each night: load the orders of the day that has ended, check them, publish the good ones and quarantine the rest."""

from datetime import UTC, datetime

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG, Asset, task

from insitu.airflow.operators import InsituCheckOperator, InsituPublishOperator

# Under @daily, ds is the day that has just begun. A run that an asset triggers has neither ds nor a data interval.
YESTERDAY = "{{ ((dag_run.data_interval_end or dag_run.run_after) - macros.timedelta(days=1)) | ds }}"

one_day = {
    "conn_id": "warehouse",
    "suite": "orders.yml",  # beside this file
    "where": "ordered_on = :day",
    "parameters": {"day": YESTERDAY},
}

with DAG("orders", schedule="@daily", start_date=datetime(2025, 1, 1, tzinfo=UTC), default_args={"retries": 2}) as dag:
    load = SQLExecuteQueryOperator(
        task_id="load",
        conn_id="warehouse",
        sql=[
            "DELETE FROM raw.orders WHERE ordered_on = %(day)s",
            "INSERT INTO raw.orders SELECT * FROM landing.orders WHERE ordered_on = %(day)s",
        ],
        parameters={"day": YESTERDAY},
    )
    check = InsituCheckOperator(task_id="check", **one_day)
    publish = InsituPublishOperator(
        task_id="publish",
        to="clean.orders",
        quarantine="rejects.orders",
        on_fail="drop",
        outlets=[Asset("clean_orders")],
        **one_day,
    )

    @task.branch
    def by_severity(summary):
        return "tell_the_team" if summary["severity"] == "warning" else None

    @task
    def tell_the_team():
        print("Some of the day's orders were quarantined.")

    load >> check >> publish
    by_severity(check.output) >> tell_the_team()
