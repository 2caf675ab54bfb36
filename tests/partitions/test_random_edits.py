"""After any sequence of edits, a run that reuses partitions equals one with no state."""

import random
import shutil
from datetime import date, timedelta

import duckdb
import pytest

import insitu
from insitu import col

COLUMNS = "id integer, part integer, day date, region text, amount decimal(9, 2), customer integer, seen timestamp"
DAYS = [date(2025, 1, 1) + timedelta(days=n) for n in range(12)]


def checks(limit):
    amount = col("amount")
    return [
        *(amount.at_most(limit), amount.not_null(segment_by="region"), amount.sum(min=0), amount.median(min=0)),
        *(amount.mean(min=0, segment_by="region"), amount.max(max=90, where="region = 'a'"), col("region").max("a")),
        *(col("id").unique(), insitu.unique(["customer", "part"], where="amount > 20"), col("id").min(min=0)),
        *(col("customer").distinct_count(min=1), insitu.group_row_count("customer", min=2, max=3)),
        *(col("part").unique(segment_by="region"), col("seen").max(max="2025-01-01 12:00:00"), amount.z_score(1.5)),
        *(insitu.expect("amount > part", segment_by=by) for by in ("part", "CAST(part AS text)")),
    ]


def answers(results):
    fields = ("status", "metrics", "observed_value", "unexpected_index_query", "sample", "segment", "diagnostics")
    return [(r.name, *(getattr(r, name) for name in fields), answers(r.segments)) for r in results]


def some_rows(rng, day):
    def row():
        maybe = lambda value: "NULL" if rng.random() < 0.15 else f"'{value}'"  # noqa: E731
        cells = rng.randrange(400), rng.randrange(3), rng.choice("aabc"), rng.randrange(10_000) / 100, rng.randrange(40)
        identity, part, region, amount, customer = map(maybe, cells)
        seen = maybe(f"2025-01-01 {rng.randrange(13):02}:00:{rng.randrange(60):02}")
        return f"({identity}, {part}, {day}, {region}, {amount}, {customer}, {seen})"

    return ", ".join(row() for _ in range(rng.randint(1, 5)))


def random_edit(rng):
    """A statement, and the days that it touches."""
    day, other = (rng.choice([*(f"'{day}'" for day in DAYS), "NULL"]) for _ in range(2))
    on_day = f"day IS NOT DISTINCT FROM {day}"
    return rng.choice(
        [
            *[f"INSERT INTO t VALUES {some_rows(rng, day)}"] * 4,
            f"UPDATE t SET amount = {rng.randrange(100)}, id = {rng.randrange(400)} WHERE {on_day} AND part = 1",
            f"UPDATE t SET day = {other} WHERE {on_day} AND part = 2",
            f"DELETE FROM t WHERE {on_day} AND part = 0",
            f"DELETE FROM t WHERE {on_day}",
            "SELECT 1",
        ]
    ), {day, other}


def fill(rng, execute):
    execute("INSERT INTO t VALUES " + ", ".join(some_rows(rng, f"'{day}'") for day in DAYS))


def holds(rng, suite, target, store, **options):
    options["result_format"] = rng.choice([None, None, None, "SUMMARY"])
    reusing = insitu.validate(suite, target, partition_by="day", history=store, **options)
    assert not [result.diagnostics for result in reusing if result.unevaluated]
    assert not [statement for statement in reusing.statements if statement.error]
    assert answers(reusing) == answers(insitu.validate(suite, target, **options))
    return reusing.partitions.reused


@pytest.mark.only_on("postgres", reason="it has a signal for each partition")
def test_a_table(db, tmp_path):
    rng, limit, reused = random.Random(1), 80, 0
    db.sql(f"CREATE TABLE t ({COLUMNS}); CREATE TABLE parent AS SELECT generate_series(0, 30) AS id")
    fill(rng, db.sql)
    for step in range(24):
        db.sql(random_edit(rng)[0])
        if step % 3 == 2:
            rare = [
                f"DELETE FROM parent WHERE id = {rng.randrange(30)}",
                f"TRUNCATE t; INSERT INTO t VALUES {some_rows(rng, 'NULL')}",
                "ALTER TABLE t DROP customer; ALTER TABLE t ADD customer integer DEFAULT 7",
                "ALTER TABLE t ALTER amount TYPE decimal(9, 2) USING amount + 1",
                "VACUUM FREEZE t",
            ]
            db.sql(edit := rare[step // 3 % len(rare)])
            if "TRUNCATE" in edit:
                fill(rng, db.sql)
            if "ADD" in edit:  # back to the order that the inserts expect
                db.sql("ALTER TABLE t DROP seen; ALTER TABLE t ADD seen timestamp")
            limit += step % 2
        suite = insitu.Suite("s", [*checks(limit), col("customer").references("parent.id")], table="t", key="id")
        reused += holds(rng, suite, db.target, tmp_path / "history.db")
    assert reused > 100


def test_a_folder_of_parquet_files(tmp_path):
    rng, reused = random.Random(3), 0
    source = duckdb.connect()
    source.execute(f"CREATE TABLE t ({COLUMNS})")
    fill(rng, source.execute)
    touched = {f"'{day}'" for day in DAYS}
    for _ in range(16):
        for day in touched:
            folder = tmp_path / "t" / day.strip("'")
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            rows = f"FROM t WHERE day IS NOT DISTINCT FROM {day}"
            source.execute(f"COPY ({rows} AND part = 1) TO '{folder}/one.parquet'")
            source.execute(f"COPY ({rows} AND part IS DISTINCT FROM 1) TO '{folder}/others.parquet'")
        suite = insitu.Suite("s", checks(80), table=f"{tmp_path}/t/*/*.parquet", key="id")
        reused += holds(rng, suite, None, tmp_path / "history.db")
        statement, touched = random_edit(rng)
        source.execute(statement)
    assert reused > 100
