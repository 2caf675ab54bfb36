"""Makes 24 workloads from a seed: ordinary tables, and the checks that a data engineer would put on them.

Each dimension's levels are dealt out to the workloads in an order of their own, so every seed covers every level.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from workloads import Check, Workload, between, matches, not_null, one_of, unique

COUNT = 24
ROWS = [20_000] * 3 + [100_000] * 4 + [300_000] * 6 + [1_000_000] * 7 + [3_000_000] * 3 + [10_000_000]
WIDTHS = [6, 8, 12, 16, 24, 40, 12, 100] * 3
MOST_CELLS = 36_000_000  # a long table is narrowed to this, though to no fewer than four columns
SOURCES = ["table"] * 12 + ["view", "partitions", "parquet"] * 4
FAILING = [0, 0, 0.0001, 0.001, 0.03, 0.3] * 4  # the share of bad values, in the columns that have any

# The columns of each key, from the number `n`. A duplicate is a row that has the `n` of another.
KEYS = {
    "no": {},
    "dense": {"k": "n + 1000"},
    "shuffled dense": {"k": "dense_rank() OVER (ORDER BY hash(n))"},
    "rising sparse": {"k": "n * 4194304 + (hash(n) % 4096)::BIGINT"},
    "random sparse": {"k": "(hash(n) >> 1)::BIGINT"},
    "UUID": {"k": "md5(n::TEXT)::UUID"},
    "text": {"k": "'ord_' || left(md5(n::TEXT), 20)"},
    "compound": {"k": "'shop-' || n % 37", "k2": "DATE '2020-01-01' + (n // 37000)::INT", "k3": "n // 37 % 1000"},
}

WORDS = [
    "the",
    "of",
    "order",
    "late",
    "box",
    "red",
    "customer",
    "paid",
    "return",
    "quickly",
    "account",
    "special",
    "invoice",
    "blue",
    "north",
    "pending",
]
WORD = f"{WORDS}[1 + (hash(h, {{}}) % {len(WORDS)})::INT]"
LETTER = "chr(65 + (hash(h, {}) % 26)::INT)"

# Each pattern with a text that matches it, from the random number `h`.
FORMATS = {
    r"^[A-Z]{2}$": f"{LETTER.format(1)} || {LETTER.format(2)}",
    r"^[A-Z]{3}-[0-9]{4}$": f"{' || '.join(map(LETTER.format, range(3)))} || '-' || (1000 + h % 9000)",
    r"^INV[0-9]{8}$": "'INV' || (10000000 + h % 90000000)",
    r"^[0-9]{5}(-[0-9]{4})?$": "(10000 + h % 90000) || if(h % 7 = 0, '-' || (1000 + h % 8999), '')",
    r"^\+[0-9]{7,15}$": "'+' || (10000000 + h % 900000000000)",
    r"^[0-9a-f]{32}$": "md5(h::TEXT)",
    r"^[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}$": "md5(h::TEXT)::UUID::TEXT",
    r"^https://": f"'https://shop.example/' || {WORD.format(1)} || '/' || h % 1000000",
    r"^/[a-z0-9/_-]*$": f"'/' || {WORD.format(1)} || '/' || {WORD.format(2)} || '/' || h % 100000",
    r"^[^@ ]+@[^@ ]+\.[a-z]{2,}$": f"{WORD.format(1)} || '.' || h % 100000 || '@' || {WORD.format(2)} || '.example'",
    r"^[0-9]{1,3}(\.[0-9]{1,3}){3}$": "concat_ws('.', h % 256, (h >> 8) % 256, (h >> 16) % 256, (h >> 24) % 256)",
    r"^(web|ios|android)_v[0-9]+$": "['web', 'ios', 'android'][1 + (h % 3)::INT] || '_v' || h % 10000",
}


@dataclass
class Column:
    value: str  # SQL of the random number `h` and the row's `id`
    wrong: str  # what a bad row holds in its place
    checks: list[Check]
    distinct: int | None = None  # how many values `h` takes


def integer(name: str, random: Random) -> Column:
    top = random.choice([5, 100, 10_000, 1_000_000])
    return Column(f"(h % {top})::{random.choice(['INT', 'BIGINT'])}", "-1", [between(name, 0, top)])


def amount(name: str, random: Random) -> Column:
    total = Check(random.choice(["sum", "mean", "max"]), (name,), low=1)
    value = f"((h % 100000) / 100)::{random.choice(['DECIMAL(12, 2)', 'DOUBLE'])}"
    return Column(value, "-5", [between(name, 0, 1000), *[total] * random.randint(0, 1)])


def reading(name: str, random: Random) -> Column:
    return Column("(h % 1000000007) / 1000000007 * 180 - 90", "999", [between(name, -90, 90)])


def moment(name: str, random: Random) -> Column:
    value = "TIMESTAMP '2024-01-01' + to_seconds(id + 1 + (h % 86400)::BIGINT)"
    return Column(
        value, "TIMESTAMP '1970-01-01'", [Check("greater", (name, "created"), value="either_value_is_missing")]
    )


def category(name: str, random: Random) -> Column:
    members = [f"{random.choice(WORDS)}_{n}" for n in range(random.choice([2, 4, 7, 20, 60]))]
    return Column(f"{members}[1 + (h % {len(members)})::INT]", "'unknown'", [one_of(name, *members)])


def code(name: str, random: Random) -> Column:
    pattern = random.choice(list(FORMATS))
    return Column(FORMATS[pattern], "'n/a'", [matches(name, pattern)], random.choice([30, 5000, None, None]))


def prose(name: str, random: Random) -> Column:
    words = random.choice([2, 5, 15])
    checks = [Check("length", (name,), 3, 9 * words), *[matches(name, "^[a-z ]+$")] * (random.random() < 0.3)]
    return Column(f"concat_ws(' ', {', '.join(map(WORD.format, range(words)))})", "'?'", checks)


KINDS: list[Callable[[str, Random], Column]] = [integer, integer, amount, amount, reading, moment]
KINDS += [category, category, code, code, prose]


def generate(seed: int, most_rows: int = max(ROWS)) -> dict[str, Workload]:
    random = Random(seed)
    dimensions = [random.sample(levels, COUNT) for levels in (ROWS, WIDTHS, SOURCES, FAILING, list(KEYS) * 3)]
    workloads = {}
    for number, (rows, width, source, failing, key) in enumerate(zip(*dimensions, strict=True), 1):
        width = max(4, min(width, MOST_CELLS // rows))
        rows = min(rows, most_rows)
        query, checks = table(Random(f"{seed} {number}"), rows, width, failing, key)
        title = f"{rows:,} rows, {len(checks)} checks, {key} key, {failing * 100:g}% bad, {source}"
        workloads[str(number)] = Workload(title, f"seed{seed}_{number}_{rows}", checks, query=query, source=source)
    return workloads


def table(random: Random, rows: int, width: int, failing: float, key: str) -> tuple[str, list[Check]]:
    """A query in DuckDB's SQL, and the checks of its rows."""

    def chance(share: float) -> str:
        return f"hash(id, {random.getrandbits(31)}) % 1000000 < {round(share * 1_000_000)}"

    earlier = random.choice(["id - 1", "id // 2"])  # a row sent twice at once, or again much later
    draws = ["id", f"if({chance(failing / 10)}, {earlier}, id) AS n"]
    columns = ["id", "TIMESTAMP '2024-01-01' + to_seconds(id) AS created"]
    columns += [f"{value} AS {name}" for name, value in KEYS[key].items()]
    checks = [Check("row_count", low=1), *not_null(" ".join(KEYS[key])), *[unique(*KEYS[key])] * bool(KEYS[key])]
    for position in range(width):
        kind = random.choice(KINDS)
        name = f"{kind.__name__}{position}"
        column = kind(name, random)
        draw = f"hash(id, {random.getrandbits(31)})"
        draws.append(
            f"hash({draw} % {column.distinct}) AS h{position}" if column.distinct else f"{draw} AS h{position}"
        )
        value = re.sub(r"\bh\b", f"h{position}", column.value)
        required = random.random() < 0.7
        nulls = (failing if random.random() < 0.3 else 0) if required else 0.1
        wrong = failing if random.random() < 0.5 else 0
        columns.append(
            f"CASE WHEN {chance(nulls)} THEN NULL WHEN {chance(wrong)} THEN {column.wrong} ELSE {value} END AS {name}"
        )
        checks += [*not_null(name) * required, *column.checks]
    numbered = f"SELECT {', '.join(draws)} FROM range(1, {rows + 1}) AS numbers(id)"
    return f"SELECT {', '.join(columns)} FROM ({numbered}) ORDER BY id", checks
