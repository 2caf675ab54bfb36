"""Finding where a check's failing rows concentrate."""

import json
import os

import duckdb
import numpy as np
import pandas as pd
import pytest

import insitu
from insitu import col

SEEDS = int(os.environ.get("INSITU_TEST_SEEDS", 12))
SUITE = insitu.Suite("sales", [col("amount").at_least(0)], key="id")


def sales(random, rows):
    def choice(values):
        weights = random.dirichlet(np.ones(len(values)) * 3)
        return random.choice(np.array(values, object), rows, p=weights)

    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "country": choice(["DK", "SE", "NO", "FI", "DE", "NL", "FR", "ES", None]),
            "channel": choice(["web", "store", "phone"]),
            "app_version": choice(["1.9.0", "2.0.0", "2.0.1", "2.1.0"]),
            "day": pd.Timestamp("2030-01-01") + pd.to_timedelta(random.integers(0, 30, rows), "D"),
            "weight": random.uniform(0, 100, rows).round(3),
            "items": random.integers(1, 12, rows),
            "gift": random.random(rows) < 0.3,
        }
    )


def planted(random, table):
    first, last = (pd.Timestamp("2030-01-01") + pd.Timedelta(days=int(n)) for n in (random.integers(8, 20), 24))
    conditions = [
        table.country == random.choice(["DK", "SE", "FR"]) if random.random() < 0.8 else table.country.isna(),
        table.channel == "phone",
        table.app_version == "2.0.1",
        table.day >= first if random.random() < 0.6 else table.day.between(first, last),
        table.weight > 80 if random.random() < 0.5 else table.weight < 25,
        table["items"] <= 3,
        table.gift,
    ]
    chosen = random.choice(len(conditions), random.integers(1, 3), replace=False)
    return np.logical_and.reduce([conditions[n].fillna(False).to_numpy(bool) for n in chosen])


def explained(table, fails):
    table = table.assign(amount=np.where(fails, -1, 1))
    return insitu.validate(SUITE, table).explain("amount.at_least")


def test_the_first_finding_is_the_planted_cause():
    import duckdb

    found = 0
    for seed in range(SEEDS):
        random = np.random.default_rng(seed)
        df = sales(random, 12_000)
        cause = planted(random, df)
        fails = random.random(len(df)) < np.where(cause, random.choice([0.3, 0.6, 1]), random.choice([0.001, 0.01]))
        for best in explained(df, fails)[:1]:
            inside = df.id.isin(duckdb.sql(f"SELECT id FROM df WHERE {best.where}").df().id).to_numpy()
            assert (best.rows, best.failing) == (inside.sum(), (inside & fails).sum())
            found += (inside & cause).sum() >= 0.95 * (inside | cause).sum()
    assert found >= 0.95 * SEEDS, found


def test_nothing_is_invented_in_noise():
    invented = 0
    for seed in range(SEEDS):
        random = np.random.default_rng(seed)
        explanation = explained(sales(random, 12_000), random.random(12_000) < random.choice([0.002, 0.02, 0.3]))
        invented += len(explanation) > 0
        assert explanation or "spread evenly" in explanation.summary
    assert invented <= 0.05 * SEEDS, invented


@pytest.fixture
def orders(db):
    def row(n):
        country, day = ["DK", "SE", "FI", None][n % 4], n % 9 + 1
        fails = country == "DK" and day >= 6
        email, supplier = f"person{n % 4}@example.org", ["Mia Holm", "Jon Berg", "Ada Lind"][n % 7 % 3]
        return n, -1 if fails else None if n % 50 == 1 else 1, country, f"2030-01-0{day}", email, supplier

    db.table("t", "id integer, x integer, country text, day date, email text, supplier text", map(row, range(360)))
    return db


def test_a_finding_has_exact_counts_and_a_where_that_runs(orders):
    best, *others = orders.validate(col("x").at_least(0, where="id >= 36")).explain("x.at_least")
    assert best.description.lower() == "country = 'dk' and day >= '2030-01-06'" and not others
    assert best.detail == "36 of 36 rows fail (100% of the failures); elsewhere 0%"
    selected = orders.validate(insitu.row_count(min=1), where=best.where).results[0]
    assert (best.rows, best.failing, selected.observed_value) == (36, 36, 36)


def test_private_values_are_never_shown(orders):
    checks = insitu.expect("by_email", "id % 4 <> 1 OR x > 5"), insitu.expect("by_supplier", "id % 7 % 3 <> 1")
    run = orders.validate(*checks, explain=True)
    assert "@" not in run.to_json() and "Berg" not in run.to_json()
    (best, *_) = run["by_supplier"].explanation
    assert best.description.lower() == "supplier = (one value, withheld)"
    assert (
        orders.validate(insitu.row_count(min=1), where=best.where).results[0].observed_value
        == best.rows
        == best.failing
    )


def test_a_private_value_is_never_called_an_even_spread():
    df = pd.DataFrame({"id": range(900), "supplier": ["Mia Holm", "Jon Berg", "Ada Lind"] * 300})
    explanation = explained(df, df.supplier != "Ada Lind")
    assert explanation.summary.endswith("concentrated in values of supplier, which may be private")


def test_a_rise_in_nulls_is_told_from_the_nulls_that_were_always_there(db):
    def row(day, n):
        channel, version = ["web", "app", "store"][n % 3], f"2.{n % 4}"
        is_null = channel == "store" or (day == 9 and version == "2.1")
        return f"2030-01-0{day}", channel, version, None if is_null else 1

    rows = [row(day, n) for day in range(1, 10) for n in range(240)]
    db.table("t", "day date, channel text, app_version text, x integer", rows)
    run = db.validate(col("x").null_rate(change="auto"), partition_by="day", now="2030-01-10")
    best = run.explain("x.null_rate")[0]
    assert best.description.lower() == "app_version = '2.1'"
    assert (best.rows, best.failing) == (60, 60) and "100% of the move" in best.detail


def test_a_fall_in_nulls_is_traced_to_where_they_stopped():
    df = pd.DataFrame({"day": pd.date_range("2030-01-01", periods=9).repeat(900), "channel": [*"abc"] * 2700})
    df["x"] = np.where((df.index % 5 == 0) & ((df.day < "2030-01-09") | (df.channel != "b")), np.nan, 1)
    suite = insitu.Suite("s", [col("x").null_rate(change="auto")], partition_by="day")
    (best,) = insitu.validate(suite, df, now="2030-01-10").explain("x.null_rate")
    assert (best.description, best.rows, best.failing) == ("channel = 'b'", 300, 0)


@pytest.mark.skip_on("spark", reason="its set-up deletes rows, which Spark's own tables cannot")
def test_a_rate_of_nulls_is_explained_by_where_they_are(orders):
    (best,) = orders.validate(col("country").null_rate(0.1)).explain("country.null_rate")
    assert best.description.lower() == "email = (one value, withheld)"
    orders.sql("DELETE FROM t WHERE country IS NULL AND day < DATE '2030-01-09'")
    (best,) = orders.validate(col("country").null_rate(0.01)).explain("country.null_rate")
    assert best.description.lower() == "day = '2030-01-09'"
    assert orders.validate(col("country").not_null_rate(min=0.99)).explain("country.not_null_rate")[0] == best


@pytest.mark.only_on("duckdb", reason="the command line is the same on every engine")
def test_findings_reach_the_terminal_the_page_and_the_saved_run_only_when_asked(orders, cli, tmp_path):
    orders.release()
    (suite := tmp_path / "t.json").write_text(json.dumps({"table": "t", "columns": {"x": [{"at_least": 0}]}}))
    said = cli("explain", suite, "x.at_least", "--url", orders.target).stdout
    assert said.startswith("x.at_least: 40 rows failed\n  country = 'DK' and day >= '2030-01-06'    40 of 40 rows fail")
    assert "did you mean 'x.at_least'" in cli("explain", suite, "x.atleast", "--url", orders.target).stderr

    def check(*more):
        return cli("check", suite, "--url", orders.target, *more).stdout

    assert "DK" in check("--explain", "--html", tmp_path / "page.html")
    assert "DK" in (tmp_path / "page.html").read_text()
    (tmp_path / "run.json").write_text(check("--explain", "--format", "json"))
    assert insitu.load_run(tmp_path / "run.json").explain("x.at_least")[0].failing == 40
    assert "DK" not in check() + check("--explain", "--format", "markdown")


@pytest.mark.parametrize("partition", [None, "latest"])
def test_a_failed_change_is_traced_to_the_segments_that_moved(partition):
    random = np.random.default_rng(1)
    df = sales(random, 60_000).assign(amount=random.uniform(5, 15, 60_000).round(2), email="x")
    today = df.day == df.day.max()
    df.loc[today & (df.app_version == "2.0.1"), "email"] = None
    df.loc[today & (df.channel == "store"), "amount"] *= 10
    df = df[~(today & df.country.isin(["DE", "FR"]))]
    checks = [
        insitu.row_count(change="auto"),
        insitu.row_count(change="auto", segment_by="channel", name="by_channel"),
        col("email").null_rate(change="auto"),
        col("amount").mean(change="auto"),
    ]
    suite = insitu.Suite("sales", checks, key="id", partition_by="day")
    run = insitu.validate(suite, df, now="2030-01-31T06:00", partition=partition)
    lost = run.explain("row_count")
    assert {each.description for each in lost} == {"country = 'DE'", "country = 'FR'"}, lost
    assert lost[0].rows == 0 and "of the move" in lost[0].detail
    assert run.explain("email.null_rate")[0].description == "app_version = '2.0.1'"
    assert run.explain("amount.mean")[0].description == "channel = 'store'"
    assert run.explain("by_channel")[0].description.startswith("channel = ")


def test_a_query_is_explained_if_it_only_filters_the_table(db):
    db.table("t", "id integer, country text, amount integer", [(n, "ABC"[n % 3], n % 3 - 1) for n in range(300)])
    filters = insitu.no_rows("SELECT * FROM {batch} WHERE amount < 0", name="filters")
    groups = insitu.no_rows("SELECT amount FROM {batch} GROUP BY amount", name="groups")
    run = db.validate(filters, groups, col("amount").mean(min=5), explain=True)
    assert [(each.description.lower(), each.failing) for each in run.explain("filters")] == [("country = 'a'", 100)]
    said = " ".join(str(run).split())
    assert "cannot be searched" in said and "no row is at fault" in said


@pytest.mark.parametrize(("name", "type_name"), [("customer", "text"), ("tenant_id", "uuid")])
@pytest.mark.skip_on("spark", "snowflake", reason="it has no UUID type, or is only emulated")
def test_a_uuid_or_a_private_label_is_found_and_withheld(db, name, type_name):
    rows = [(n, f"{n % 5}bcdef00-0000-4000-8000-000000000000", n % 5) for n in range(500)]
    db.table("t", f"id integer, {name} {type_name}, x integer", rows)
    run = db.validate(col("x").at_least(1), explain=True)
    (best,) = run.results[0].explanation
    assert (best.description, best.rows, best.failing) == (f"{name} = (one value, withheld)", 100, 100)
    assert db.result(col("x").at_least(1), where=best.where).unexpected_count == 100
    assert "bcdef" not in run.to_json()


def test_a_move_is_traced_against_the_same_weekday_and_all_of_a_days_partitions():
    days = pd.date_range("2026-11-02", "2026-12-05")  # until a Saturday
    df = pd.DataFrame([(day, n) for day in days for n in range(600)], columns=["day", "n"])
    df["channel"] = np.where((df.day.dt.day_of_week < 5) & (df.n % 10 < 7), "web", "app")
    df["country"], df["region"] = np.array(["DK", "SE", "FI"])[df.n % 3], np.array(["eu", "us"])[df.n % 2]
    df = df[(df.day < days[-1]) | (df.country != "DK")].drop(columns="n")
    suite = insitu.Suite("s", [insitu.row_count(change="auto")], partition_by=["day", "region"])
    found = insitu.validate(suite, df, now="2026-12-06").explain("row_count")
    assert [each.description for each in found] == ["country = 'DK'"]


def test_a_change_with_no_number_is_explained_by_that():
    with duckdb.connect() as database:
        amount = "CASE WHEN n = 29 THEN CAST('nan' AS double) ELSE 20 END"
        database.execute(f"CREATE TABLE t AS SELECT n AS batch, {amount} AS x FROM range(30) a (n)")
        suite = insitu.Suite("s", [col("x").mean(change="auto")], table="t", partition_by="batch")
        assert "has no mean" in insitu.validate(suite, database).explain("x.mean").summary
