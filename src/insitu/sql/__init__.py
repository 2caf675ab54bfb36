"""Tree builders, names, inspection of users' SQL, and regex translation. Knows no engine."""
