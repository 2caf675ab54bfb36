"""DuckDB: a database file, or a user's own connection. `local` extends its driver to files and DataFrames."""
