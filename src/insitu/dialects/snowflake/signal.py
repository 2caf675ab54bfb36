"""How to tell that a Snowflake table is unchanged: by its last commit, which speaks only for the whole table."""

from sqlglot import exp

from insitu.dialects.driver import Driver
from insitu.dialects.relation import Relation
from insitu.dialects.signal import ChangeSignal


def change_signal(driver: Driver, relation: Relation) -> ChangeSignal | None:
    """A masking policy can change values and commit nothing. So can the files of an external table."""
    if not relation.is_table or relation.masked_columns or not isinstance(relation.source, exp.Table):
        return None
    name = relation.source.sql("snowflake")
    listed = driver.listed(_show(driver, relation.source))
    described = next((row for row in listed if row["name"] == relation.name), None)
    if described is None or "Y" in (described.get(flag) for flag in ("is_external", "is_iceberg", "is_hybrid")):
        return None
    ((commit, transaction),) = driver.run(
        f"SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME({driver.quote(name)}), CURRENT_TRANSACTION()"
    )
    if not commit or transaction is not None:  # an open transaction also sees rows that it has not committed
        return None
    return ChangeSignal(f"{name} {described.get('created_on')} {commit}")


def _show(driver: Driver, table: exp.Table) -> str:
    schema = ".".join(part.sql("snowflake") for part in table.parts[:-1])
    return f"SHOW TABLES IN SCHEMA {schema} STARTS WITH {driver.quote(table.name)}"
