-- REGEXP_LIKE matches the whole text, and `.` stops at a newline, so a search is wrapped in (.|\n)*.
-- https://docs.snowflake.com/en/sql-reference/functions-regexp
SELECT NOT REGEXP_LIKE('abc', 'b') AND NOT REGEXP_LIKE('a\nb', '.*b') AND REGEXP_LIKE('a\nbc', '(.|\n)*(b)(.|\n)*');

-- Inside that wrapping, ^ and $ are still the very ends of the text, and an empty text can match.
-- https://docs.snowflake.com/en/sql-reference/functions-regexp
SELECT NOT REGEXP_LIKE('a\n', '(.|\n)*(^a$)(.|\n)*') AND REGEXP_LIKE('', '(.|\n)*(^$)(.|\n)*');

-- A regex counts code points, and reads \b as a word boundary.
-- https://docs.snowflake.com/en/sql-reference/functions-regexp
SELECT REGEXP_LIKE('日😀', '..') AND REGEXP_LIKE('a b', 'a\\b b') AND NOT REGEXP_LIKE('ab', 'a\\bb');

-- A backslash in a literal is an escape, so it is doubled, and control characters are written with one.
-- https://docs.snowflake.com/en/sql-reference/data-types-text
SELECT LENGTH('\\') = 1 AND '\'' = CHR(39) AND '\x0b' = CHR(11) AND LENGTH('日😀') = 2;

-- LIKE has no escape character unless it is given one, and it minds letter case.
-- https://docs.snowflake.com/en/sql-reference/functions/like
SELECT 'a%' LIKE 'a!%' ESCAPE '!' AND NOT 'ab' LIKE 'a!%' ESCAPE '!' AND NOT 'A' LIKE 'a';

-- With the empty collation, text is compared by code point, and IN and regexes accept it.
-- https://docs.snowflake.com/en/sql-reference/collation
SELECT COLLATE(s, '') < 'a' AND NOT COLLATE(s, '') IN ('b', 'c') AND NOT REGEXP_LIKE(COLLATE(s, ''), 'b')
FROM (SELECT COLLATE('B', 'en-ci') AS s) AS v;

-- An unquoted name is folded to upper case.
-- https://docs.snowflake.com/en/sql-reference/identifiers-syntax
SELECT "A" = 1 FROM (SELECT 1 AS a) AS v;

-- NaN equals itself and is above infinity, which is spelled 'inf'.
-- https://docs.snowflake.com/en/sql-reference/data-types-numeric
SELECT CAST('NaN' AS FLOAT) = CAST('NaN' AS DOUBLE) AND CAST('NaN' AS DOUBLE) > CAST('inf' AS DOUBLE);

-- Every float has 64 bits, so it equals the short decimal that was typed.
-- https://docs.snowflake.com/en/sql-reference/data-types-numeric
SELECT CAST('0.1' AS FLOAT) = 0.1 AND CAST('16777216' AS FLOAT) + 1 = 16777217;

-- The sum of integers is exact beyond 64 bits.
-- https://docs.snowflake.com/en/sql-reference/functions/sum
SELECT SUM(n) = 18446744073709551614 FROM (SELECT 9223372036854775807 AS n UNION ALL SELECT 9223372036854775807) AS v;

-- COUNT of a CASE is 0 when nothing matches, where COUNT_IF is documented as NULL.
-- https://docs.snowflake.com/en/sql-reference/functions/count_if
SELECT COUNT(CASE WHEN n > 1 THEN 1 END) = 0 FROM (SELECT 1 AS n) AS v;

-- A NULL in a NOT IN list makes it unknown, so NULLs are left out of sets.
-- https://docs.snowflake.com/en/sql-reference/functions/in
SELECT (1 NOT IN (2, NULL)) IS NULL;

-- CASE guards a cast that would raise. The reference does not promise this. Without it, a check errors.
-- https://docs.snowflake.com/en/sql-reference/functions/case
SELECT COUNT(CASE WHEN s <> 'x' THEN CAST(s AS INT) END) = 1 FROM (SELECT '1' AS s UNION ALL SELECT 'x') AS v;

-- The least and greatest booleans.
-- https://docs.snowflake.com/en/sql-reference/functions/booland_agg
SELECT NOT BOOLAND_AGG(b) AND BOOLOR_AGG(b) FROM (SELECT TRUE AS b UNION ALL SELECT FALSE UNION ALL SELECT NULL) AS v;

-- Zoned timestamps are equal, and are one group, when their instants are.
-- https://docs.snowflake.com/en/sql-reference/data-types-datetime
SELECT COUNT(DISTINCT ts) = 1 AND MIN(ts) = MAX(ts)
FROM (
  SELECT CAST('2024-01-01 12:00:00+00:00' AS TIMESTAMP_TZ) AS ts
  UNION ALL SELECT CAST('2024-01-01 14:00:00+02:00' AS TIMESTAMP_TZ)
) AS v;

-- An instant is read on a clock in UTC, whatever its own offset and the session's zone.
-- https://docs.snowflake.com/en/sql-reference/functions/convert_timezone
SELECT CAST(CONVERT_TIMEZONE('UTC', CAST('2024-01-01 14:00:00+02:00' AS TIMESTAMP_TZ)) AS TIMESTAMP_NTZ)
  = CAST('2024-01-01 12:00:00' AS TIMESTAMP_NTZ);

-- A time with no zone is taken as UTC by way of the epoch, whatever the session's zone.
-- https://docs.snowflake.com/en/sql-reference/functions/to_timestamp
SELECT TO_TIMESTAMP_TZ(DATE_PART(EPOCH_NANOSECOND, CAST('1969-12-31 12:00:00.5' AS TIMESTAMP_NTZ)), 9)
  = CAST('1969-12-31 12:00:00.5+00:00' AS TIMESTAMP_TZ);

-- An interval may be given in microseconds.
-- https://docs.snowflake.com/en/sql-reference/data-types-datetime
SELECT CAST('2024-01-01' AS TIMESTAMP_NTZ) + INTERVAL '1500000 microseconds'
  = CAST('2024-01-01 00:00:01.5' AS TIMESTAMP_NTZ);

-- Outside a transaction there is no transaction id, so Time Travel misses none of the session's own rows.
-- https://docs.snowflake.com/en/sql-reference/functions/current_transaction
SELECT CURRENT_TRANSACTION() IS NULL;

-- With 'd' the JSON parser lets a key repeat, and it gives NULL for brackets that do not pair.
-- https://docs.snowflake.com/en/sql-reference/functions/try_parse_json
SELECT TRY_PARSE_JSON('{"": "", "": ""}', 'd') IS NOT NULL AND TRY_PARSE_JSON('[""}', 'd') IS NULL
  AND TRY_PARSE_JSON('"", ""', 'd') IS NULL AND TRY_PARSE_JSON('{"": "", ""}', 'd') IS NULL;

-- A discrete percentile is the first value at or past the fraction, to 14 places.
-- https://docs.snowflake.com/en/sql-reference/functions/percentile_disc
SELECT PERCENTILE_DISC(0.49999999999999) WITHIN GROUP (ORDER BY n) = 1
  AND PERCENTILE_DISC(0.50000000000001) WITHIN GROUP (ORDER BY n) = 2
FROM (SELECT 1 AS n UNION ALL SELECT 2) AS v;

-- The standard deviation of floats is not rounded to a NUMBER's scale.
-- https://docs.snowflake.com/en/sql-reference/functions/stddev
SELECT ABS(STDDEV_SAMP(CAST(n AS DOUBLE)) - SQRT(1 / CAST(3 AS DOUBLE))) < 1e-12
FROM (SELECT 0 AS n UNION ALL SELECT 0 UNION ALL SELECT 1) AS v;

-- RANDOM is a 64-bit integer, which UNIFORM turns into a fraction.
-- https://docs.snowflake.com/en/sql-reference/functions/random
SELECT r >= 0 AND r <= 1 FROM (SELECT UNIFORM(CAST(0 AS DOUBLE), CAST(1 AS DOUBLE), RANDOM()) AS r) AS v;

-- A date or a time is read by the format that is given, whatever the account's input formats.
-- https://docs.snowflake.com/en/sql-reference/date-time-input-output
SELECT TO_DATE('2024-01-02', 'YYYY-MM-DD') = DATE_FROM_PARTS(2024, 1, 2)
  AND DATE_PART(EPOCH_SECOND, TO_TIMESTAMP_TZ('1970-01-01 02:00:01.000000+02:00', 'YYYY-MM-DD HH24:MI:SS.FF6TZH:TZM')) = 1;

-- A subquery's columns can be named by their position.
SELECT a = 1 FROM (SELECT (SELECT 1)) AS v (a);
