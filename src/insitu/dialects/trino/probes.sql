-- Every comparison with NaN is false, but it sorts above every number, and IS_NAN is NULL for NULL.
SELECT NOT (NAN() > 0 OR NAN() = NAN()) AND NAN() <> NAN() AND IS_NAN(ARRAY_SORT(ARRAY[NAN(), INFINITY()])[2])
   AND IS_NAN(CAST(NULL AS DOUBLE)) IS NULL;

-- MIN passes over NaN. A grouping takes all NaNs as one value, and both zeros as one.
SELECT MIN(x) = 0 AND COUNT(DISTINCT x) = 2 FROM (VALUES NAN(), DOUBLE '0.0', DOUBLE '-0.0', NAN()) AS v (x);

-- Integers raise an error when they overflow, so 64-bit ones are summed as decimals.
SELECT TRY(MAX(x) + MAX(x)) IS NULL AND SUM(CAST(x AS DECIMAL(20, 0))) = DECIMAL '18000000000000000000'
FROM (VALUES 9000000000000000000, 9000000000000000000) AS v (x);

-- Dividing integers drops the fraction, so a mean or a share is taken of doubles.
SELECT 7 / 2 = 3 AND AVG(CAST(x AS DOUBLE)) = 1.25 FROM (VALUES 1.2, 1.3) AS v (x);

-- A number with a point is an exact decimal, and comparing two decimals rounds neither.
SELECT 0.1 + 0.2 = 0.3 AND CAST(0.99999999999999999999 AS DECIMAL(38, 20)) < CAST(1 AS DECIMAL(38, 0));

-- REGEXP_LIKE searches. Its $ also matches before a final newline, and \z does not.
SELECT REGEXP_LIKE('abc', 'b') AND REGEXP_LIKE('a' || CHR(10), 'a$') AND NOT REGEXP_LIKE('a' || CHR(10), 'a\z');

-- A regex can look ahead, and name a character by its code point.
SELECT REGEXP_LIKE('ab', 'a(?=b)') AND REGEXP_LIKE('😀', '^[\x{1F600}-\x{1F601}]\z');

-- A backslash is an ordinary character in a literal.
SELECT LENGTH('\n') = 2 AND '''' = CHR(39);

-- Text is not padded, it sorts by code point, and length counts code points.
SELECT 'a' <> 'a ' AND 'B' < 'a' AND CHR(65533) < '😀' AND LENGTH('日😀') = 2;

-- CHAR is padded, so it is compared as text without its last spaces.
SELECT RTRIM(CAST(CAST('a' AS CHAR(3)) AS VARCHAR), ' ') = 'a';

-- These turn a clock time into an instant, and back, whatever the session's zone.
SELECT WITH_TIMEZONE(clock, 'UTC') = instant AND CAST(AT_TIMEZONE(instant, 'UTC') AS TIMESTAMP(12)) = clock
FROM (VALUES (TIMESTAMP '2024-04-06 13:30:00.000001', TIMESTAMP '2024-04-06 15:30:00.000001 +02:00')) AS v (clock, instant);
