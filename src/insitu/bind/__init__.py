"""A table as a check sees it: columns, literals, users' SQL and Ibis."""
