"""Snowflake: a snowflake-sqlalchemy URL, or a user's own engine or connection.

The facts that this rests on are in dialects/snowflake/probes.sql, each with its page of Snowflake's reference.
"""
