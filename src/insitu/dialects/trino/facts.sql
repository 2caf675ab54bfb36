-- server
SELECT 'Trino ' || VERSION();

-- user
SELECT CURRENT_USER;

-- catalog
SELECT catalog_name || ' (' || connector_name || ')',
  IF(connector_name <> 'iceberg', 'only Iceberg tables are held still during a run') AS warning
FROM system.metadata.catalogs WHERE catalog_name = CURRENT_CATALOG;

-- schema
SELECT CURRENT_SCHEMA, IF(CURRENT_SCHEMA IS NULL, 'tables must be named with their schema') AS warning;

-- catalogs that it can see
SELECT COUNT(*) FROM system.metadata.catalogs;

-- query_max_run_time
SHOW SESSION LIKE 'query_max_run_time';

-- query_max_execution_time
SHOW SESSION LIKE 'query_max_execution_time';
