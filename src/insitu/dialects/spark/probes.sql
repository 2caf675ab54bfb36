-- NaN sorts above every number and equals itself. ISNAN is not used, because it is false of NULL.
SELECT DOUBLE('NaN') > DOUBLE('Infinity') AND DOUBLE('NaN') = DOUBLE('NaN') AND NOT ISNAN(DOUBLE(NULL));

-- A long IN list is hashed, and still finds NaN and both zeros.
SELECT EVERY(x IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, DOUBLE('NaN')))
FROM (SELECT EXPLODE(ARRAY(DOUBLE('-0.0'), DOUBLE('NaN'))) AS x);

-- Without ANSI mode the sum of 64-bit integers wraps around, so they are summed as decimals.
SELECT SUM(CAST(x AS DECIMAL(20, 0))) = 18000000000000000000
FROM VALUES (9000000000000000000), (9000000000000000000) AS v (x);

-- Where no decimal has room for both sides of a comparison the finer one is rounded, so the other is cast.
SELECT x = y AND x < CAST(y AS DECIMAL(38, 20))
FROM VALUES (CAST(0.99999999999999999999 AS DECIMAL(38, 20)), CAST(1 AS DECIMAL(38, 0))) AS v (x, y);

-- PERCENTILE_DISC gives a double, so quantiles are found by a running count.
SELECT TYPEOF(PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY x)) = 'double' FROM VALUES (9007199254740993) AS v (x);

-- REGEXP_LIKE searches. Java's $ also matches before a final newline, and \z does not.
SELECT REGEXP_LIKE('abc', 'b') AND REGEXP_LIKE('a\n', 'a$') AND NOT REGEXP_LIKE('a\n', 'a\\z');

-- A backslash escapes in a literal.
SELECT LENGTH('\\') = 1 AND '\'' = CHR(39);

-- A variable is filled in even inside a literal, unless its dollar sign is escaped.
SELECT LENGTH('\u0024{system:file.separator}') = 24;

-- A caseless collation merges texts, and UTF8_BINARY tells them apart again.
SELECT s = 'A' AND s COLLATE `UTF8_BINARY` <> 'A' FROM (SELECT 'a' COLLATE UTF8_LCASE AS s);

-- Text sorts by code point, and length counts code points.
SELECT 'B' < 'a' AND '\uFFFD' < '😀' AND LENGTH('日😀') = 2;

-- The JSON parser accepts text after the value, so JSON is tested with regexes.
SELECT TRY_PARSE_JSON('{} x') IS NOT NULL;

-- These turn a clock time into an instant, and back, whatever the session's zone.
SELECT CAST(CONCAT(STRING(clock), 'Z') AS TIMESTAMP_LTZ) = instant
   AND TIMESTAMPADD(MICROSECOND, UNIX_MICROS(instant), TIMESTAMP_NTZ '1970-01-01') = clock
FROM VALUES (TIMESTAMP_NTZ '2024-04-06 13:30:00', TIMESTAMP '2024-04-06 13:30:00Z') AS v (clock, instant);
