"""PostgreSQL, through psycopg or a user's own SQLAlchemy engine."""
