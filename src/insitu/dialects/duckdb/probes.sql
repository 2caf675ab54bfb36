-- NaN sorts above every number, so a range with only a lower bound must exclude it.
SELECT 'NaN'::DOUBLE > 'Infinity'::DOUBLE AND 'NaN'::DOUBLE = 'NaN'::DOUBLE;

-- The average of decimals is a double, so a mean is an exact sum over a count.
SELECT typeof(avg(1.5::DECIMAL(10, 2))) = 'DOUBLE' AND typeof(sum(1.5::DECIMAL(10, 2))) = 'DECIMAL(38,2)';

-- The sum of 64-bit integers widens.
SELECT sum(x) = 18000000000000000000 FROM (VALUES (9000000000000000000), (9000000000000000000)) AS v (x);

-- regexp_matches searches, rather than matching the whole text.
SELECT regexp_matches('abc', 'b');

-- A caseless collation merges texts, and "binary" tells them apart again.
SELECT s = 'A' AND s COLLATE "binary" <> 'A' FROM (SELECT 'a' COLLATE nocase) AS v (s);

-- Text sorts by code point, and length counts code points.
SELECT 'B' < 'a' AND length('日本') = 2;

-- COUNT_IF of no rows is NULL, which is read as 0.
SELECT count_if(x) IS NULL FROM (SELECT true WHERE false) AS v (x);

-- A NULL in a NOT IN list makes it unknown, so NULLs are left out of sets.
SELECT (1 NOT IN (2, NULL)) IS NULL;

-- CASE guards a cast that would raise.
SELECT count(CASE WHEN regexp_matches(s, '^[0-9]+$') THEN s::INTEGER END) = 1 FROM (VALUES ('1'), ('x')) AS v (s);

-- AT TIME ZONE turns a clock time into an instant whatever the session's zone.
SELECT TIMESTAMP '2024-01-01 00:00' AT TIME ZONE 'UTC' = TIMESTAMPTZ '2024-01-01 00:00:00+00';
