"""PostgreSQL, through psycopg or a user's own SQLAlchemy engine."""

from insitu.dialects.postgres.driver import PostgresDriver

DRIVER = PostgresDriver
