-- server
SELECT 'Spark ' || VERSION();

-- user
SELECT CURRENT_USER();

-- schema
SELECT CURRENT_CATALOG() || '.' || CURRENT_SCHEMA();

-- spark.sql.caseSensitive
SET spark.sql.caseSensitive;

-- spark.sql.shuffle.partitions
SET spark.sql.shuffle.partitions;

-- spark.sql.adaptive.enabled
SET spark.sql.adaptive.enabled;
