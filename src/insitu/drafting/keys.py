"""Which columns might identify a row. Values that merely happen not to repeat are passed over."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from sqlglot import exp

from insitu.drafting import names
from insitu.drafting.facts import ColumnFacts, Key, TableFacts
from insitu.drafting.sample import Found, RowSample
from insitu.model import Kind
from insitu.sql.trees import Expr

_MOST_GUESSES = 3  # each costs the last scan a sort or a hash table
_BY_ACCIDENT = 0.001  # this share of a sample may repeat, or the draft would depend on which rows it happened to hold
_MOST_REPEATING = 0.05  # of a table's rows: with more, a column is not a broken key but no key
_COLLISIONS = 5  # values drawn at random would have collided this often, so having none is by design
_WHOLE_ROW = range(100, 1_000_001)  # rows: with fewer it proves little, and with more it is slow
_WHOLE_ROW_COLUMNS = range(3, 41)
_LABELS = (Kind.INTEGER, Kind.TEXT, Kind.UUID)


def add_sample_measures(table: TableFacts, sample: RowSample) -> None:
    for column in {
        column.name: column for column in (*_single_key_candidates(table), *_compound_key_candidates(table))
    }.values():
        sample.count_distinct((column.name,), [column.field])
    for pair in combinations(_compound_key_candidates(table), 2):
        sample.count_distinct(tuple(column.name for column in pair), [column.field for column in pair])


def guess_keys(table: TableFacts, found: Found, sampled_share: float) -> list[Key]:
    """Beyond the declared keys: single columns, or else a pair, or else the whole row."""
    for column in table.columns.values():
        for _, distinct, filled, *_ in found[column.name,]:
            column.distinct, column.sampled = distinct, filled
    declared = {key.columns for key in table.keys}
    candidates = [c for c in _single_key_candidates(table) if c.sampled and (c.name,) not in declared]
    repeating = {column.name: 1 - (column.distinct or 0) / column.sampled for column in candidates}
    # A sample holds both rows of a repeat less often than it holds either.
    most = max(_BY_ACCIDENT, _MOST_REPEATING * sampled_share)
    singles = [Key((name,)) for name in sorted(repeating, key=repeating.__getitem__) if repeating[name] <= most]
    if declared or any(share <= _BY_ACCIDENT for share in repeating.values()):
        return singles[:_MOST_GUESSES]
    if pairs := sorted(_unique_pairs_in_sample(table, found)):
        return [*singles[:1], Key(pairs[0][1])]
    comparable = all(c.field.kind not in (Kind.JSON, Kind.BINARY, Kind.OTHER) for c in table.columns.values())
    if comparable and table.rows in _WHOLE_ROW and len(table.columns) in _WHOLE_ROW_COLUMNS:
        return [*singles[:1], Key(tuple(table.columns), whole_row=True)]
    return singles[:1]


def values_to_count_distinct(table: TableFacts, key: Key) -> list[Expr]:
    """Values that are distinct only if the key is unique. In a key of several columns, NULLs equal each other."""
    columns = [table.columns[name] for name in key.columns]
    if len(columns) == 1:
        return [columns[0].field.value]
    return [value for column in columns if (value := _with_stand_in_for_null(table, column)) is not None]


def is_sequence(column: ColumnFacts) -> bool:
    """Whole numbers with about as many values as rows, as a counter gives."""
    filled = column.filled or 0
    return column.field.kind is Kind.INTEGER and filled >= 10 and filled <= _integer_span(column) <= 1.05 * filled


def _with_stand_in_for_null(table: TableFacts, column: ColumnFacts) -> Expr | None:
    if column.filled == table.rows:
        return column.field.value
    stand_in = {Kind.TEXT: "", Kind.BOOLEAN: False}.get(column.field.kind, column.high)
    if stand_in is None:
        return None
    return exp.Coalesce(this=column.field.value, expressions=[column.field.literal(stand_in)])


def _single_key_candidates(table: TableFacts) -> list[ColumnFacts]:
    referring = {name for guess in table.references for name in guess.check.args["columns"]}
    labels = [c for c in table.columns.values() if c.field.kind in _LABELS and (c.filled or 0) > 1]
    return [column for column in labels if column.name not in referring and _could_be_a_key(table, column)]


def _could_be_a_key(table: TableFacts, column: ColumnFacts) -> bool:
    words, filled = names.words_of_name(column.name), column.filled or 0
    first, named = column.name == next(iter(table.columns)), names.is_identifier(column.name)
    names_the_table = "".join(words[:-1]) in ("", "".join(names.words_of_name(table.name)).removesuffix("s"))
    if named and (names_the_table or (first and filled >= 10)):
        return True
    if column.field.kind is Kind.INTEGER:
        crowded = filled**2 >= 2 * _COLLISIONS * _integer_span(column)
        return (named and crowded and filled >= 100) or (is_sequence(column) and (first or filled >= 100))
    return filled >= 100 and (first or named or column.field.kind is Kind.UUID)


def _compound_key_candidates(table: TableFacts) -> Sequence[ColumnFacts]:
    full = [column for column in table.columns.values() if column.filled == table.rows]
    labels = [c for c in full if c.field.kind in _LABELS and (names.is_identifier(c.name) or "line" in c.name.lower())]
    return [*labels[:4], *[column for column in full if column.field.kind.is_moment][:1]]


def _unique_pairs_in_sample(table: TableFacts, found: Found) -> Iterator[tuple[int, tuple[str, str]]]:
    """Those with no repeat in the sample, each with the number of combinations that it could have had."""
    for one, other in combinations(_compound_key_candidates(table), 2):
        for _, distinct, _, rows, *_ in found[one.name, other.name]:
            room = (one.distinct or rows) * (other.distinct or rows)
            near_unique_time = other.field.kind.is_moment and 2 * (other.distinct or rows) > rows
            if distinct == rows and rows**2 >= 2 * _COLLISIONS * room and not near_unique_time:
                yield room, (one.name, other.name)


def _integer_span(column: ColumnFacts) -> int:
    return 0 if None in (column.low, column.high) else int(column.high) - int(column.low) + 1
