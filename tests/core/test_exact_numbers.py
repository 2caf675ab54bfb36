"""An integer or a decimal beside a double is compared by all its digits."""

import operator
from decimal import Decimal
from itertools import product

import pytest

import insitu
from insitu import col

EDGES = [0, 3, 2**53 - 1, 2**53, 2**53 + 1, 2**53 + 2, 2**62, 2**62 + 1, 2**63 - 1]
NUMBERS = {
    "bigint": [*EDGES, *(-n for n in EDGES), -(2**63)],
    "decimal(37, 0)": [*EDGES, 2**63, 2**64, 2**64 + 1, -(2**70), -(2**70) - 1, 10**20, 10**20 + 1, 10**37 - 1],
    "decimal(38, 20)": ["0.1", "0.10000000000000000001", "-0.09999999999999999999", "0.123456789", f"{2**53}.5", 2**55],
    "decimal(18, 2)": ["19.99", "9999999999999999.99", "-9999999999999999.99", "1234567890123456.78"],
}
OPERATORS = {"equals": operator.eq, "not_equals": operator.ne, "at_most": operator.le, "greater_than": operator.gt}


def meant(double):
    return Decimal(double if 2**53 <= abs(double) < 2**124 else repr(double))


@pytest.mark.parametrize("declared", NUMBERS)
def test_a_number_beside_a_double(db, declared):
    numbers = list(map(Decimal, NUMBERS[declared]))
    pairs = [*((n, float(n)) for n in numbers), *product(numbers[:3], [0.25, -1e300])]
    rows = [*((i, f"{n:f}", f) for i, (n, f) in enumerate(pairs)), (-1, None, None)]
    db.table("t", f"id integer, n {declared}, f double precision", rows)
    n, f, doubles = col("n"), col("f"), {meant(f) for _, f in pairs}
    expected = [
        *((getattr(n, kind)(f), holds) for kind, holds in OPERATORS.items()),
        (f.at_least(n), operator.le),
        (insitu.all_different(["n", "f"]), operator.ne),
        (n.references("t.f"), lambda n, f: n in doubles),
        (f.references("t.n"), lambda n, f: f in numbers),
    ]
    run = db.validate(*(check for check, _ in expected))
    for result, (_, holds) in zip(run, expected, strict=True):
        assert db.failing_ids(result) == [i for i, (n, f) in enumerate(pairs) if not holds(n, meant(f))], result.name


def test_two_tables_differ_by_the_last_digit(db):
    db.table("t", "id integer, n bigint", [(0, 2**53), (1, 2**53 + 1), (2, 2**53 + 1)])
    db.table("u", "id integer, n double precision", [(0, 2**53), (1, 2**53), (2, None)])
    assert db.failing(insitu.reconcile("u")) == [1, 2]
    by_number = db.result(insitu.reconcile("SELECT * FROM u WHERE id = 0", key="n"))
    assert by_number.metrics["extra_row_count"] == 2
    assert db.result(insitu.query_equals("SELECT * FROM t", "SELECT * FROM u")).metrics["extra_row_count"] == 2


def test_a_double_beside_a_value_that_no_double_holds(db):
    db.column("double precision", [2**53, 2**53 + 2])
    x, between = col("x"), 2**53 + 1
    run = db.validate(x.equals(between), x.at_least(between), x.less_than(between), x.min(between))
    assert [db.failing_ids(result) for result in run.results[:3]] == [[0, 1], [0], [1]]
    assert run.results[3].status == "failed"
