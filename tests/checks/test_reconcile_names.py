import duckdb

import insitu


def test_the_other_table_is_by_default_in_the_same_schema():
    new, old = duckdb.connect(), duckdb.connect()
    new.execute("CREATE SCHEMA stg; CREATE TABLE stg.trips AS SELECT 1 AS id")
    old.execute("CREATE SCHEMA stg; CREATE TABLE stg.trips AS SELECT 2 AS id; CREATE TABLE trips AS SELECT 1 AS id")
    suite = insitu.Suite("trips", [insitu.reconcile(source="old")], table="stg.trips", key="id")
    assert insitu.validate(suite, new, sources={"old": old})["reconcile"].unexpected_count == 2
