"""Spark cannot change tables atomically, so publishing is refused."""

import pytest

import insitu

pytestmark = pytest.mark.only_on("spark", reason="it is about Spark itself")


def test_publishing_is_refused_with_the_reason(db, session):
    db.column("integer", [1])
    with pytest.raises(insitu.SuiteError, match="cannot publish on spark, where it cannot change tables atomically"):
        insitu.publish(insitu.Suite("test", [insitu.col("x").not_null()], table="t"), session, to="clean")
    assert not session.catalog.tableExists("clean")
