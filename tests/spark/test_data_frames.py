"""A DataFrame as the target, in a session and through Spark Connect."""

import pytest

import insitu
from insitu import col

pytestmark = pytest.mark.only_on("spark", reason="it is about Spark itself")
x = col("x")
ROWS = "SELECT * FROM VALUES (0, 1, 'it\\'s {a}'), (1, -1, 'a\\\\b'), (2, 1, NULL), (3, 7, 'c') AS v (id, x, `a.b c`)"


def validate(target, *checks, **options):
    return insitu.validate(insitu.Suite("test", checks, table="ignored", key="id"), target, **options)


def test_each_query_is_an_expression_on_df_that_runs(db, session):
    db.table("parents", "n integer", [(1,), (-1,)])
    frame = session.sql(ROWS)
    wanted = [
        (x.at_least(0), [1]),
        (col("a.b c").in_(["it's {a}", "a\\b"]), [3]),
        (col("a.b c").matches(r"^\w\\\w$", where="x <> 7"), [0]),
        (x.unique(), [0, 2]),
        (x.references("parents.n", where="`a.b c` <> '{b}'"), [3]),
        (insitu.expect("below_mean", lambda t: t.x <= t.x.mean()), [3]),
    ]
    run = validate(frame, *(check for check, _ in wanted))
    queries = [result.unexpected_index_query for result in run]
    assert queries[0] == "df.filter('`x` < 0').selectExpr('`id`', '`x`')"
    assert [".filter(" in query for query in queries] == [True] * 4 + [False, True]
    assert [sorted(row.id for row in eval(query, {"df": frame}).collect()) for query in queries] == [
        ids for _, ids in wanted
    ]
    assert [result.unexpected_count for result in run] == [len(ids) for _, ids in wanted]


def test_failing_rows_come_in_chunks(session):
    run = validate(session.range(25).selectExpr("id", "-id AS x"), x.at_least(0))
    assert [list(chunk.id) for chunk in run.rows("x.at_least", chunk_size=20)] == [[*range(1, 21)], [*range(21, 25)]]


def test_a_frame_keeps_its_cache_and_leaves_no_view(session):
    frame = session.sql(ROWS).cache()
    assert validate(frame, x.at_least(0)).results[0].unexpected_count == 1
    assert frame.storageLevel.useMemory
    assert session.sql("SHOW VIEWS").collect() == []
    frame.unpersist()


def test_a_frame_means_what_it_does_in_its_own_session(session):
    session.conf.set("spark.sql.ansi.enabled", "false")
    session.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    frame = session.range(1).selectExpr("id", "INT(CONCAT('n', id)) AS x", "HOUR(TIMESTAMP_SECONDS(id)) AS hour")
    assert [result.status for result in validate(frame, x.null(), col("hour").equals(9))] == ["passed", "passed"]


def test_what_is_not_a_table_is_refused(db):
    for target in (db.session.readStream.format("rate").load(), db.session.range(1).id):
        with pytest.raises(insitu.SuiteError, match="a DataFrame that is not a stream"):
            validate(target, x.not_null())


def test_a_structs_field_is_a_column_and_maps_compare_by_their_entries(session):
    frame = session.sql(
        "SELECT * FROM VALUES (0, NAMED_STRUCT('x', -1), MAP(1, 1, 2, 2)), (1, NULL, MAP(2, 2, 1, 1)), "
        "(2, NAMED_STRUCT('x', 1), MAP(1, 2)) AS v (id, own, pairs)"
    )
    checks = col("own.x").at_least(0), col("own.x").not_null(), col("pairs").unique()
    queries = [result.unexpected_index_query for result in validate(frame, *checks, result_format="COMPLETE")]
    assert [sorted(row.id for row in eval(query, {"df": frame}).collect()) for query in queries] == [[0], [1], [0, 1]]
    assert all(".filter(" in query for query in queries)


def test_columns_of_one_name_are_numbered(db, session):
    db.table("parents", "n integer", [(1,)])
    frame = session.sql("SELECT * FROM VALUES (0, 1) AS a (id, x) CROSS JOIN VALUES (7), (8) AS b (ID)")
    checks = [x.at_least(2), col("ID_2").references("parents.n"), col("id").not_null()]
    wanted = {"result_format": "COMPLETE", "include_unexpected_rows": True}
    run = insitu.validate(insitu.Suite("test", checks, key="ID_2"), frame, result_format=wanted)
    assert [result.status for result in run] == ["failed", "failed", "errored"]
    for result in run.results[:2]:
        assert sorted(row[0] for row in eval(result.unexpected_index_query, {"df": frame}).collect()) == [7, 8]
    assert list(run.rows("x.at_least")) == ["id_1", "x", "ID_2"]
