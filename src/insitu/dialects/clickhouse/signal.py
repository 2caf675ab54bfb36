"""How to tell that a MergeTree table is unchanged: by its active parts, which are never edited in place."""

from contextlib import suppress

from sqlglot import exp

from insitu.dialects.driver import Driver
from insitu.dialects.relation import Relation
from insitu.dialects.signal import ChangeSignal
from insitu.model import CheckError

# The parts include the patches of lightweight updates. The last two values count what is computed as a row is read:
# an unfinished mutation, and a column with an expression that some part does not store.
_STATE = """
SELECT toString(uuid), hex(sipHash128(create_table_query)),
  (SELECT hex(sipHash128(toString(arraySort(groupArray((name, hash_of_all_files))))))
   FROM system.parts WHERE {table} AND active),
  (SELECT count() FROM system.mutations WHERE {table} AND NOT is_done),
  (SELECT count() FROM system.columns WHERE {table} AND default_kind IN ('ALIAS', 'DEFAULT', 'MATERIALIZED')
   AND name NOT IN (
     SELECT column FROM system.parts_columns WHERE {table} AND active GROUP BY column
     HAVING count() = (SELECT count() FROM system.parts WHERE {table} AND active)))
FROM system.tables WHERE {table} AND engine LIKE '%MergeTree'"""


def change_signal(driver: Driver, relation: Relation) -> ChangeSignal | None:
    if not relation.is_table or relation.row_security or not isinstance(relation.source, exp.Table):
        return None
    table = f"database = {driver.quote(relation.source.db)} AND table = {driver.quote(relation.name)}"
    with suppress(CheckError):  # the user may not read these system tables
        for uuid, definition, parts, mutations, computed in driver.run(_STATE.format(table=table)):
            if not mutations and not computed:
                return ChangeSignal(f"{uuid} {definition} {parts}")
    return None
