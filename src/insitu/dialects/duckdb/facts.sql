-- server
SELECT 'DuckDB ' || version();

-- tables and views that it can read
SELECT count(*) FROM information_schema.tables;

-- extensions loaded
SELECT string_agg(extension_name, ', ' ORDER BY extension_name) FROM duckdb_extensions() WHERE loaded;

-- threads
SELECT current_setting('threads');

-- memory_limit
SELECT current_setting('memory_limit');

-- can read files
SELECT current_setting('enable_external_access');
