import duckdb
import pytest

import insitu
from insitu import col

ORDERS = """
    CREATE TABLE orders AS
    SELECT n AS id, ['north', 'south', NULL][n % 3 + 1] AS region, CAST(n AS DECIMAL(9, 2)) AS amount,
           CASE WHEN n < 30 AND n % 3 = 0 THEN 'lost' ELSE 'paid' END AS status
    FROM range(100) AS r (n)
"""


@pytest.fixture
def orders():
    """Validates 100 orders: by default, with a check for each outcome."""

    def validate(*checks, name="orders", **options):
        checks = checks or (
            col("id").unique(name="fine"),
            col("amount").at_least(1, name="slight"),
            col("amount").at_least(2, name="some"),
            col("amount").at_least(5, name="many", message="Ask finance"),
            col("status").in_(["paid"], name="worst", segment_by="region"),
            col("amuont").not_null(name="typo"),
            col("id").null(name="later", skip=True),
            col("amount").mean(max=50, name="average"),
        )
        with duckdb.connect() as connection:
            suite = insitu.Suite(name, checks, table="orders", key="id", thresholds=(2, 5, "10%"))
            return insitu.validate(suite, connection.execute(ORDERS), **options)

    return validate


@pytest.fixture
def hostile():
    """A run with one text as its suite, column, check, message, tag, cause, segment and failing value."""

    def validate(text):
        quoted = text.replace('"', '""')
        checks = [
            col(text).in_(["ok", f"{text}!"], name=text, message=text, tags=[text], segment_by=text),
            col(text).max(max=" ", description=text),
            col(f"no {text}").not_null(),
        ]
        with duckdb.connect() as connection:
            connection.execute(f'CREATE TABLE t AS SELECT 1 AS id, ? AS "{quoted}" FROM range(2)', [text])
            return insitu.validate(
                insitu.Suite(text, checks, table="t", key="id"), connection, result_format="COMPLETE"
            )

    return validate
