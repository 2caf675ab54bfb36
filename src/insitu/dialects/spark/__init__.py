"""Spark SQL: a SparkSession, a DataFrame or a Spark Connect URL. A run works in a clone of the user's session."""
