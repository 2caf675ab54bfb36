"""Runs `dag.test()` for each NAME[:DATE or `undated`] given, and writes what became of each task to outcomes.json."""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

import dags
import orders_dag
from airflow.models.asset import AssetEvent
from airflow.providers_manager import ProvidersManager
from airflow.utils.session import create_session
from sqlalchemy import select


def xcom(ti):
    return ti.xcom_pull(task_ids=ti.task_id, map_indexes=ti.map_index)


outcomes = {"providers": list(ProvidersManager().providers)}
for wanted in sys.argv[1:]:
    name, _, day = wanted.partition(":")
    dag = orders_dag.dag if name == "orders" else getattr(dags, name)
    date = None if day == "undated" else datetime.fromisoformat(day or "2025-01-01").replace(tzinfo=UTC)
    run = dag.test(logical_date=date, run_after=date)
    outcomes[wanted] = {
        ti.task_id: {"state": ti.state, "tries": ti.try_number, "xcom": xcom(ti)} for ti in run.get_task_instances()
    }
    with create_session() as session:
        outcomes[wanted]["asset_events"] = len(
            session.scalars(select(AssetEvent).filter_by(source_run_id=run.run_id)).all()
        )
Path("outcomes.json").write_text(json.dumps(outcomes))
