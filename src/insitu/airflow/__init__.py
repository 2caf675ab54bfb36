"""insitu as an Airflow 3 provider. The operators are in `insitu.airflow.operators`."""

from typing import Any


def provider_info() -> dict[str, Any]:
    return {
        "package-name": "insitu",
        "name": "insitu",
        "description": "Validate and publish warehouse tables where they lie.",
        "operators": [{"integration-name": "insitu", "python-modules": ["insitu.airflow.operators"]}],
    }
