"""DuckDB: a database file, or a user's own connection. `sources/` extends its driver to files and DataFrames."""
