-- The binary collation tells case, accents and trailing spaces apart, and sorts by code point.
-- Each server reads only the comment that is meant for it.
SELECT a <> 'A' AND a <> 'a ' AND a <> 'á' AND a > 'B'
FROM (SELECT _utf8mb4'a' COLLATE /*!80000 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS a) AS v;

-- A backslash in a literal is an escape.
SELECT CHAR_LENGTH('\\') = 1 AND ASCII('\n') = 10;

-- CHAR_LENGTH counts code points, and LENGTH bytes.
SELECT CHAR_LENGTH(_utf8mb4 x'F09F9880') = 1 AND LENGTH(_utf8mb4 x'F09F9880') = 4;

-- A regex searches, minds case under a binary collation, and ends at \z.
SELECT REGEXP_INSTR(t, 'b') = 2 AND REGEXP_INSTR(t, 'B') = 0 AND REGEXP_INSTR(t, 'b\\z') = 0
FROM (SELECT _utf8mb4'ab\n' COLLATE utf8mb4_bin AS t) AS v;

-- Integers are added up as decimals, so a sum does not wrap around.
SELECT SUM(n) = 18446744073709551614 FROM (SELECT 9223372036854775807 AS n UNION ALL SELECT 9223372036854775807) AS v;

-- The mean of doubles keeps its digits, where that of integers has only a few.
SELECT AVG(CAST(n AS DOUBLE)) = 1e0 / 3 FROM (SELECT 1 AS n UNION ALL SELECT 0 UNION ALL SELECT 0) AS v;

-- A FLOAT does not equal the decimal that was typed, so literals are cast to the column's type.
SELECT CAST(CAST('0.1' AS FLOAT) AS DOUBLE) <> 0.1;

-- NULL sorts first, so each ORDER BY puts it last itself.
SELECT (SELECT n FROM (SELECT 1 AS n UNION ALL SELECT NULL) AS v ORDER BY n LIMIT 1) IS NULL;

-- A NULL in a NOT IN list makes it unknown, so NULLs are left out of sets.
SELECT (1 NOT IN (2, NULL)) IS NULL;

-- NOT applies to a whole comparison.
SELECT NOT 1 IS NULL AND NOT 1 <=> 2;

-- A zone given as an offset needs no zone tables.
SELECT CONVERT_TZ('2024-01-01 01:00:00', '+01:00', '+00:00') = CAST('2024-01-01' AS DATETIME);
