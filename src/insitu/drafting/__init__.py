"""Writes a first suite from what a table holds.

profile: three scans, of which the second is a sample. keys and names: what is worth testing. proposals: the checks
that the evidence supports. document: those checks as YAML.
"""

from insitu.drafting.tables import current_schema, draft_table, tables_in

__all__ = ["current_schema", "draft_table", "tables_in"]
