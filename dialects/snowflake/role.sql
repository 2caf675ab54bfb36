-- Snowflake has no read-only transaction, so the role is what keeps a check's own SQL from writing.

-- All that validating needs. Repeat the schema's grants for each schema.
CREATE ROLE insitu_reader;
GRANT USAGE ON WAREHOUSE checks TO ROLE insitu_reader;
GRANT USAGE ON DATABASE shop TO ROLE insitu_reader;
GRANT USAGE ON SCHEMA shop.raw TO ROLE insitu_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA shop.raw TO ROLE insitu_reader;
GRANT SELECT ON FUTURE TABLES IN SCHEMA shop.raw TO ROLE insitu_reader;
GRANT SELECT ON ALL VIEWS IN SCHEMA shop.raw TO ROLE insitu_reader;
GRANT SELECT ON FUTURE VIEWS IN SCHEMA shop.raw TO ROLE insitu_reader;
GRANT SELECT ON ALL DYNAMIC TABLES IN SCHEMA shop.raw TO ROLE insitu_reader;
GRANT SELECT ON FUTURE DYNAMIC TABLES IN SCHEMA shop.raw TO ROLE insitu_reader;
-- Materialized views, and Iceberg and external tables, likewise need grants of their own.

-- A user for it, with a key pair. By default, a user's other roles would be active too.
CREATE USER insitu TYPE = SERVICE DEFAULT_ROLE = insitu_reader DEFAULT_WAREHOUSE = checks
  DEFAULT_SECONDARY_ROLES = () RSA_PUBLIC_KEY = 'the body of rsa_key.pub';
GRANT ROLE insitu_reader TO USER insitu;

-- What publishing adds. Its stages are temporary tables, which need no privilege.
-- Publishers take turns by a DELETE on the ledger. UPDATE is for merge and replay.
CREATE ROLE insitu_publisher;
GRANT ROLE insitu_reader TO ROLE insitu_publisher;
GRANT USAGE, CREATE TABLE ON SCHEMA shop.clean TO ROLE insitu_publisher;
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA shop.clean TO ROLE insitu_publisher;
GRANT USAGE, CREATE TABLE ON SCHEMA shop.rejects TO ROLE insitu_publisher;
