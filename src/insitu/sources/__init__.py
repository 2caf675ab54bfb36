"""Files and DataFrames, read by DuckDB: as the target itself, or as tables beside those of a DuckDB database.

driver: which of them a name means. frames: DataFrames. files: a run's files, each made a relation by csv_file (with
layout), json_file or parquet_file, from the SQL in sources. spellings, column_types and readings: text as values.
"""

from insitu.sources.driver import LocalDriver

DRIVER = LocalDriver
