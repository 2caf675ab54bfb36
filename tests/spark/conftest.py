import pytest


@pytest.fixture(params=["classic", "connect"])
def session(request, db):
    """A user's own session, of either kind."""
    if request.param == "classic":
        yield db.session
        return
    from pyspark.sql.connect.session import SparkSession

    remote = SparkSession(db.target)
    yield remote
    remote.stop()
