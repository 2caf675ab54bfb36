-- A LEFT JOIN fills a nullable column with NULL, where it would fill another with 0.
SELECT b.x IS NULL FROM (SELECT 1 AS x) AS a LEFT ALL JOIN (SELECT toNullable(2) AS x) AS b ON a.x = b.x;

-- With OrNull, an aggregate of no rows is NULL.
SELECT sumOrNull(x) IS NULL AND minOrNull(x) IS NULL AND avgOrNull(x) IS NULL FROM (SELECT 1 AS x) WHERE x = 2;

-- The first LAG of a nullable value is NULL.
SELECT LAG(toNullable(x)) OVER (ORDER BY x) IS NULL FROM (SELECT 1 AS x);

-- An alias does not hide a column that is named with its table.
SELECT count() = 1 FROM (SELECT t.x + 1 AS x FROM (SELECT 1 AS x) AS t WHERE t.x = 1);

-- The sum of 64-bit integers wraps around, so they are summed in 128 bits.
SELECT sum(x) < 0 AND sum(toInt128(x)) = toInt128('18000000000000000000')
FROM (SELECT toInt64(arrayJoin([9000000000000000000, 9000000000000000000])) AS x);

-- A bare number with a fraction is a float. A decimal that is cast from text is exact, also in a list.
SELECT toTypeName(0.1) = 'Float64' AND x IN (CAST('0.29' AS Decimal(38, 2)), 1)
   AND NOT (x IN (CAST('0.291' AS Decimal(38, 3)), 1))
FROM (SELECT toDecimal64('0.29', 2) AS x);

-- A float that is cast from text is the nearest one.
SELECT CAST('0.30000000000000004' AS Float64) = 0.1 + 0.2 AND isInfinite(CAST('-Infinity' AS Float64));

-- Every comparison with NaN is false, and MAX skips it.
SELECT NOT (nan = nan) AND NOT (nan > 1) AND max(x) = 1 FROM (SELECT arrayJoin([1, nan]) AS x);

-- Both zeros are one group, and so is every NaN.
SELECT count() = 2 FROM (SELECT x FROM (SELECT arrayJoin([0.0, -0.0, nan, -nan]) AS x) GROUP BY x);

-- With equal weights, a quantile is the first value at or past its fraction.
SELECT quantilesExactWeighted(0.25, 0.5, 0.51)(x, 1) = [1, 2, 3] FROM (SELECT arrayJoin([1, 2, 3, 4]) AS x);

-- MATCH searches. Its dot also matches a newline, and its $ matches only at the very end.
SELECT match('abc', 'b') AND match('\n', '.') AND NOT match('a\n', 'a$') AND match('é', '^.$');

-- A backslash escapes in a literal, and in a LIKE pattern.
SELECT length('\\') = 1 AND '\x07' = char(7) AND '_' LIKE '\\_' AND 'a' NOT LIKE '\\_';

-- Text sorts by code point and is not padded. lengthUTF8 counts code points.
SELECT 'B' < 'a' AND 'a' <> 'a ' AND 'é' < '😀' AND lengthUTF8('日😀') = 2;

-- Dates and times from the year 1 to 9999 are not clamped.
SELECT toString(CAST('0001-01-01' AS Date32)) = '0001-01-01'
   AND toString(CAST('9999-12-31 23:59:59' AS DateTime64(6, 'UTC'))) = '9999-12-31 23:59:59.000000';

-- A statement's own time zone decides what a time with no zone means.
SELECT CAST('2024-04-06 13:30:00' AS DateTime64(6)) = CAST('2024-04-06 13:30:00' AS DateTime64(6, 'UTC'))
SETTINGS session_timezone = 'UTC';

-- halfMD5 is the first 16 hex digits of the MD5.
SELECT halfMD5('a') = 0x0cc175b9c0f1b6a8;
