-- server
SELECT 'Snowflake ' || CURRENT_VERSION();

-- user
SELECT CURRENT_USER();

-- role
SELECT CURRENT_ROLE(),
  IFF(CURRENT_ROLE() IN ('ACCOUNTADMIN', 'SYSADMIN'), 'only the role keeps a check from writing', NULL) AS warning;

-- secondary roles
SELECT roles, IFF(roles <> '', 'their privileges apply too, whatever the role', NULL) AS warning
FROM (SELECT CAST(PARSE_JSON(CURRENT_SECONDARY_ROLES()):roles AS TEXT) AS roles) AS v;

-- warehouse
SELECT CURRENT_WAREHOUSE(), IFF(CURRENT_WAREHOUSE() IS NULL, 'add warehouse= to the URL', NULL) AS warning;

-- schema
SELECT CURRENT_SCHEMA(), IFF(CURRENT_SCHEMA() IS NULL, 'tables must be named with their schema', NULL) AS warning;

-- tables and views that it has a privilege on
SELECT COUNT(*) FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA <> 'INFORMATION_SCHEMA';

-- QUOTED_IDENTIFIERS_IGNORE_CASE (if true, names in lower case cannot be found)
SHOW PARAMETERS LIKE 'QUOTED_IDENTIFIERS_IGNORE_CASE';

-- AUTOCOMMIT
SHOW PARAMETERS LIKE 'AUTOCOMMIT';

-- STATEMENT_TIMEOUT_IN_SECONDS
SHOW PARAMETERS LIKE 'STATEMENT_TIMEOUT_IN_SECONDS';
