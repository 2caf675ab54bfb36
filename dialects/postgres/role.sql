-- All that validating needs. Give it a password with \password, and repeat the grants for each schema.
CREATE ROLE insitu_reader LOGIN;
GRANT USAGE ON SCHEMA raw TO insitu_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA raw TO insitu_reader;
