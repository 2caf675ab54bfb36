-- NaN sorts above every number, in floats and in numeric, so a range with only a lower bound must exclude it.
SELECT 'NaN'::float8 > 'Infinity'::float8 AND 'NaN'::numeric > 0 AND 'NaN'::float8 = 'NaN'::float8;

-- A real does not equal the decimal that was typed, so literals are cast to the column's type.
SELECT 0.1::real <> 0.1 AND 0.1::real = CAST('0.1' AS real);

-- The sum of reals stays a real, so they are summed as doubles.
SELECT sum(x) = 16777216 AND sum(x::float8) = 16777218 FROM (VALUES (16777216::real), (1), (1)) AS v (x);

-- ~ searches, rather than matching the whole text.
SELECT 'abc' ~ 'b';

-- char(n) keeps its padding for a regex and loses it as text, so it is cast first.
SELECT 'a'::char(3) !~ '^a$' AND CAST('a'::char(3) AS text) ~ '^a$';

-- The collation "C" sorts by code point.
SELECT 'B' < 'a' COLLATE "C";

-- In an array NULL equals NULL, which gives a null-safe join that can be hashed.
SELECT ARRAY[NULL::int] = ARRAY[NULL::int];

-- A NULL in a NOT IN list makes it unknown, so NULLs are left out of sets.
SELECT (1 NOT IN (2, NULL)) IS NULL;

-- A filtered count of no rows is 0.
SELECT count(*) FILTER (WHERE false) = 0;

-- CASE guards a cast that would raise.
SELECT count(CASE WHEN s ~ '^[0-9]+$' THEN s::int END) = 1 FROM (VALUES ('1'), ('x')) AS v (s);

-- AT TIME ZONE turns a clock time into an instant whatever the session's zone.
SELECT TIMESTAMP '2024-01-01 00:00' AT TIME ZONE 'UTC' = TIMESTAMPTZ '2024-01-01 00:00+00';
