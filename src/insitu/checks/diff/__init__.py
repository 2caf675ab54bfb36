"""Compares rows that are in two databases.

meaning: when two columns' values are equal. buckets: checksums in each database rule out the rows that agree.
spool: the other rows are fetched and paired, in flat memory. A checksum only chooses what to fetch.
"""

from insitu.checks.diff.buckets import Differences, Match, compare_rows
from insitu.checks.diff.meaning import Side, sides_of

__all__ = ["Differences", "Match", "Side", "compare_rows", "sides_of"]
