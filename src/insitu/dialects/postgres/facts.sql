-- server
SELECT version();

-- role
SELECT current_user, CASE WHEN rolsuper THEN 'a superuser, so a function in a check could do anything' END AS warning
FROM pg_catalog.pg_roles WHERE rolname = current_user;

-- TLS
SELECT CASE WHEN ssl THEN version ELSE 'off' END FROM pg_catalog.pg_stat_ssl WHERE pid = pg_backend_pid();

-- encoding
SELECT current_setting('server_encoding');

-- search path
SELECT array_to_string(current_schemas(false), ', ');

-- tables and views that it can read
SELECT count(*) FILTER (WHERE readable) || ' of ' || count(*),
  CASE WHEN NOT bool_or(readable) THEN 'grant USAGE on a schema and SELECT on its tables' END AS warning
FROM (
  SELECT has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT') AS readable
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)'
) AS relations;

-- tables with row security for it
SELECT count(*), CASE WHEN count(*) > 0 THEN 'checks see only the rows that the policies allow' END AS warning
FROM pg_catalog.pg_class WHERE relrowsecurity AND row_security_active(oid);

-- schemas in which it can create tables, to publish
SELECT count(*) FROM pg_catalog.pg_namespace
WHERE has_schema_privilege(oid, 'CREATE') AND nspname !~ '^(pg_|information_schema$)';

-- can create temporary tables, to publish
SELECT has_database_privilege(current_database(), 'TEMPORARY') AND NOT pg_is_in_recovery();

-- statement_timeout
SELECT setting, CASE WHEN setting <> '0' THEN 'a longer scan ends the run' END AS warning
FROM current_setting('statement_timeout') AS setting;

-- max_parallel_workers_per_gather
SELECT setting, CASE WHEN setting = '0' THEN 'each scan uses one core' END AS warning
FROM current_setting('max_parallel_workers_per_gather') AS setting;

-- work_mem
SELECT current_setting('work_mem');
