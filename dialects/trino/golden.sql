-- one scan of test.t for 71 counts and aggregates
SELECT COUNT(*), COUNT_IF("n" IS NULL), COUNT_IF(NOT "n" IS NULL), COUNT_IF("n" < 0 OR "n" > 9), COUNT_IF("n" <= 0), COUNT_IF(NOT "n" IS NULL AND NOT "id" IS NULL AND "n" < "id"), COUNT_IF("n" IS NULL OR "id" IS NULL), COUNT_IF("n" >= 9), COUNT_IF("n" > 9), COUNT_IF("n" <> 1), COUNT_IF("n" = 1), COUNT_IF(NOT "n" IS NULL AND "parent"."__key1" IS NULL), MIN("n"), MAX("n"), COUNT_IF("n" < 0 OR "n" >= 9), COUNT_IF("n" IS NULL AND ("n" >= 0 AND "n" < 9) IS NULL), COUNT_IF(NOT "n" IS NULL AND "n" < 0), COUNT_IF("n" IS NULL AND ("n" IS NULL OR "n" >= 0) IS NULL), COUNT_IF(NOT "n" IS NULL AND FALSE), COUNT_IF(NOT COALESCE("n" = "id", "n" IS NULL AND "id" IS NULL)), COUNT_IF(COALESCE("n" = 9, FALSE)), SUM("price"), COUNT_IF("price" IS NULL), STDDEV_SAMP(CAST("price" AS DOUBLE)), COUNT_IF(NOT "price" IS NULL AND NOT COALESCE(CAST("price" AS DOUBLE) BETWEEN "fences"."__low" AND "fences"."__high", TRUE)), COUNT_IF(("x" < 0 AND NOT IS_NAN("x")) OR IS_NAN("x")), COUNT_IF("x" IS NULL), COUNT_IF(NOT "x" IS NULL AND (NOT CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END OR NOT COALESCE("x" > "fences"."__low" AND "x" < "fences"."__high", TRUE))), COUNT_IF(NOT "s" IN ('a', 'b')), COUNT_IF("s" IS NULL), COUNT_IF("s" = 'c'), COUNT_IF(NOT REGEXP_LIKE("s", '^[0-9A-Z_a-z]+\.[0-9]\z')), COUNT_IF(REGEXP_LIKE("s", '[\t-\r ]')), COUNT_IF(NOT ("s" LIKE 'a!_%' ESCAPE '!')), COUNT_IF(("s" LIKE '%z')), COUNT_IF(NOT REGEXP_LIKE("s", '^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\z')), COUNT_IF(NOT REGEXP_LIKE("s", '^([01]?[0-9]|2[0-3]):[0-5]?[0-9]\z')), COUNT_IF(NOT "s" IS NULL AND (NOT REGEXP_LIKE("s", '^[\t\n\r ]*(\[[\t\n\r ]*|\{[\t\n\r ]*"([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*([\]}][\t\n\r ]*)*(,[\t\n\r ]*("([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)?(\[[\t\n\r ]*|\{[\t\n\r ]*"([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*([\]}][\t\n\r ]*)*)*\z') OR (NOT "s" IS NULL AND TRY(JSON_PARSE(REGEXP_REPLACE("s", '"([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|[+\-.0-9A-Z_a-z]+', '""'))) IS NULL))), COUNT_IF(LENGTH("s") < 1 OR LENGTH("s") > 3), MAX("ts"), COUNT_IF("n" IS NULL OR "s" IS NULL), COUNT_IF("id" IS NULL OR "n" IS NULL OR "price" IS NULL OR "x" IS NULL OR "s" IS NULL OR "d" IS NULL OR "ts" IS NULL), COUNT_IF(FALSE AND (NOT "id" IS NULL AND NOT "n" IS NULL AND NOT "price" IS NULL AND NOT "x" IS NULL AND NOT "s" IS NULL AND NOT "d" IS NULL AND NOT "ts" IS NULL) IS NULL), COUNT_IF("n" IS NULL AND "s" IS NULL), COUNT_IF(NOT COALESCE((ts >= d), FALSE)), COUNT_IF(NOT CASE WHEN (n > 0) THEN NOT "price" IS NULL END), COUNT_IF(CASE WHEN (n > 0) THEN NOT "price" IS NULL END IS NULL), (sum(price * n)), COUNT("id"), COUNT_IF((NOT "price" IS NULL OR NOT "n" IS NULL) AND ("price" IS NULL OR "n" IS NULL OR "price" <= "n")), COUNT_IF("price" IS NULL AND "n" IS NULL), COUNT_IF((NOT "id" IS NULL OR NOT "n" IS NULL) AND ("id" IS NULL OR "n" IS NULL OR "id" <> "n")), COUNT_IF("id" IS NULL AND "n" IS NULL), COUNT_IF((NOT "id" IS NULL OR NOT "n" IS NULL) AND NOT ("id" IS DISTINCT FROM "n")), COUNT_IF((NOT "id" IS NULL OR NOT "n" IS NULL) AND ("id" IS NULL OR "n" IS NULL OR (CAST("id" AS DECIMAL(20, 0)) + CAST("n" AS DECIMAL(20, 0))) <> 2)), COUNT_IF((NOT "n" IS NULL OR NOT "s" IS NULL) AND NOT COALESCE("n" = 1 AND ("s" IS NULL OR "s" = 'a'), FALSE)), COUNT_IF(NOT "s" IN ('a', (lower(s)))), COUNT_IF(("s" IN ('a', (lower(s)))) IS NULL), COUNT_IF("n" < 0 OR "n" > "id"), COUNT_IF(("n" >= 0 AND "n" <= "id") IS NULL), COUNT_IF(NOT REGEXP_LIKE("s", '^a')), COUNT_IF((n > 9)), COUNT_IF((n > 9) IS NULL), COUNT_IF(TRIM("s", ' ') = ''), COUNT_IF(("price" % 0.01) <> 0), MIN(LENGTH("s")), MAX(LENGTH("s")), SUM(LENGTH("s")), COUNT_IF("d" IS NULL), COUNT_IF(CAST("d" AS TIMESTAMP(6)) >= CAST('2023-12-31 00:00:00' AS TIMESTAMP(6)) AND CAST("d" AS TIMESTAMP(6)) <= CAST('2024-01-02 00:00:00' AS TIMESTAMP(6))), COUNT_IF((n < 0)) FROM "memory"."test"."t" LEFT JOIN (SELECT DISTINCT "id" AS "__key1" FROM "memory"."test"."other") AS "parent" ON "n" = "parent"."__key1" LEFT JOIN (SELECT ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.25' % 1)), 1) - (ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.75' % 1)), 1) - ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.25' % 1)), 1)) * 1.5 AS "__low", ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.75' % 1)), 1) + (ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.75' % 1)), 1) - ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.25' % 1)), 1)) * 1.5 AS "__high" FROM "memory"."test"."t") AS "fences" ON TRUE LEFT JOIN (SELECT AVG(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END AS DOUBLE)) - NULLIF(CASE WHEN MIN(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END) < MAX(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END) THEN STDDEV_SAMP(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END AS DOUBLE)) END, 0) * 3.0 AS "__low", AVG(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END AS DOUBLE)) + NULLIF(CASE WHEN MIN(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END) < MAX(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END) THEN STDDEV_SAMP(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END AS DOUBLE)) END, 0) * 3.0 AS "__high" FROM "memory"."test"."t") AS "fences" ON TRUE;

-- one grouping of test.t by n
SELECT COUNT_IF("__size0" > 1), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END), COUNT_IF("__size0" > 0), SUM(CASE WHEN "__size0" > 0 THEN "__size0" END), COUNT_IF("__size0" > 0), SUM(CASE WHEN "__size0" > 0 THEN "__size0" END), COUNT_IF("__size1" > 1), SUM(CASE WHEN "__size1" > 1 THEN "__size1" END) FROM (SELECT COUNT_IF(NOT "n" IS NULL) AS "__size0", COUNT_IF(TRUE) AS "__size1" FROM "memory"."test"."t" GROUP BY "n" HAVING COUNT_IF(NOT "n" IS NULL) > 1 OR COUNT_IF(NOT "n" IS NULL) > 0 OR COUNT_IF(NOT "n" IS NULL) > 0 OR COUNT_IF(TRUE) > 1) AS "groups";

-- one scan of test.t for 2 counts and aggregates
SELECT COUNT(*), COUNT_IF(NOT "n" IS NULL AND NOT "previous" IS NULL AND "n" < "previous") FROM (SELECT "n", LAG("n") OVER (ORDER BY CASE WHEN NOT "n" IS NULL THEN "id" END, CASE WHEN NOT "n" IS NULL THEN "n" END) AS "previous" FROM "memory"."test"."t") AS "t";

-- one scan of test.t for 2 counts and aggregates
SELECT COUNT(*), COUNT_IF(NOT "n" IS NULL AND NOT "previous" IS NULL AND "n" >= "previous") FROM (SELECT "n", LAG("n") OVER (ORDER BY CASE WHEN NOT "n" IS NULL THEN "id" END, CASE WHEN NOT "n" IS NULL THEN "n" END DESC) AS "previous" FROM "memory"."test"."t") AS "t";

-- the distinct values of n
SELECT "__value", "__listed", COUNT(CASE WHEN "__listed" = 0 THEN 1 END) OVER () FROM (SELECT "__value", "__count", CASE WHEN "__value" IN (1, 2) THEN 1 ELSE 0 END AS "__listed" FROM (SELECT "n" AS "__value", COUNT(*) AS "__count" FROM "memory"."test"."t" WHERE NOT "n" IS NULL GROUP BY "n") AS "groups") AS "tally" ORDER BY "__value" = 1 DESC, "__listed", "__value" LIMIT 21;

-- the commonest values of n
SELECT "__value", "__count", "__listed" FROM (SELECT "__value", "__count", CASE WHEN "__value" = 1 THEN 1 ELSE 0 END AS "__listed" FROM (SELECT "n" AS "__value", COUNT(*) AS "__count" FROM "memory"."test"."t" WHERE NOT "n" IS NULL GROUP BY "n") AS "groups") AS "tally" ORDER BY "__count" DESC, "__listed" DESC, "__value" LIMIT 1001;

-- ranks the values of price
SELECT MIN(CASE WHEN "so_far" >= ("total" * CAST('0.49999999999999' AS DOUBLE)) THEN "value" END), MIN(CASE WHEN "so_far" >= ("total" * CAST('0.50000000000001' AS DOUBLE)) THEN "value" END) FROM (SELECT "value", SUM("size") OVER (ORDER BY "value") AS "so_far", SUM("size") OVER () AS "total" FROM (SELECT "price" AS "value", COUNT(*) AS "size" FROM "memory"."test"."t" WHERE NOT "price" IS NULL GROUP BY "price") AS "sizes") AS "ranks";

-- ranks the values of price
SELECT MIN(CASE WHEN "so_far" >= ("total" * CAST('0.24999999999999' AS DOUBLE)) THEN "value" END), MIN(CASE WHEN "so_far" >= ("total" * CAST('0.74999999999999' AS DOUBLE)) THEN "value" END) FROM (SELECT "value", SUM("size") OVER (ORDER BY "value") AS "so_far", SUM("size") OVER () AS "total" FROM (SELECT "price" AS "value", COUNT(*) AS "size" FROM "memory"."test"."t" WHERE NOT "price" IS NULL GROUP BY "price") AS "sizes") AS "ranks";

-- a histogram of price
SELECT "bin", COUNT(*) FROM (SELECT CASE WHEN "price" < 5 THEN CASE WHEN "price" < 0 THEN 0 ELSE 1 END ELSE CASE WHEN "price" <= 10 THEN 2 ELSE 3 END END AS "bin" FROM "memory"."test"."t" WHERE NOT "price" IS NULL) AS "bins" GROUP BY "bin";

-- one grouped scan of test.t for 2 counts and aggregates
SELECT "n", COUNT(*), COUNT_IF("s" IS NULL) FROM "memory"."test"."t" GROUP BY "n" LIMIT 1001;

-- one grouping of test.t by n, s
SELECT COUNT_IF("__size0" > 1), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END) FROM (SELECT COUNT(*) AS "__size0" FROM "memory"."test"."t" WHERE NOT "n" IS NULL OR NOT "s" IS NULL GROUP BY "n", "s" HAVING COUNT(*) > 1) AS "groups";

-- one scan of test.other for 2 counts and aggregates
SELECT COUNT(*), COUNT("id") FROM "memory"."test"."other";

-- joins test.other by key
SELECT COUNT(*), COUNT("ours"."__column0"), COUNT("theirs"."__column0"), COUNT_IF(("ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6") AND "ours"."__column0" = "theirs"."__column0") FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "memory"."test"."t") AS "ours" FULL JOIN (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "memory"."test"."other") AS "theirs" ON "ours"."__column0" = "theirs"."__column0";

-- one grouping of test.t by s
SELECT COUNT_IF("__size0" > 1), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END) FROM (SELECT COUNT(*) AS "__size0" FROM "memory"."test"."t" WHERE NOT "s" IS NULL GROUP BY "s" HAVING COUNT(*) > 1) AS "groups";

-- one scan of test.t for 2 counts and aggregates
SELECT COUNT(*), COUNT_IF(NOT COALESCE("n" < "id", FALSE) OR NOT COALESCE("id" <= "next_start", "from_the_end" = 1)) FROM (SELECT "n", "id", LEAD("n") OVER (ORDER BY "n" ASC, "id" ASC) AS "next_start", ROW_NUMBER() OVER (ORDER BY "n" DESC, "id" DESC) AS "from_the_end" FROM "memory"."test"."t") AS "t";

-- one scan of test.t for 2 counts and aggregates
SELECT COUNT(*), COUNT_IF(NOT "d" IS NULL AND NOT "previous" IS NULL AND NOT COALESCE(CAST("d" AS TIMESTAMP(6)) = CAST("previous" + INTERVAL '1' DAY AS TIMESTAMP(6)), FALSE)) FROM (SELECT "t".*, LAG("d") OVER (ORDER BY "d") AS "previous" FROM "memory"."test"."t") AS "t";

-- the groups of test.t that are out of bounds
SELECT COUNT(*) FROM (SELECT "n", CAST(COUNT(CASE WHEN NOT "price" IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0) AS "not_null_rate" FROM "memory"."test"."t" GROUP BY "n" HAVING (CAST(COUNT(CASE WHEN NOT "price" IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0)) < 0.5) AS "groups";

-- the commonest values of test.t
SELECT "ranked" IN (1) FROM (SELECT "n" AS "ranked", COUNT(*) AS "copies" FROM "memory"."test"."t" GROUP BY "n") AS "counted" ORDER BY "copies" DESC, "ranked" LIMIT 1;

-- the value of a check's query
SELECT * FROM (SELECT count(*) FROM "memory"."test"."t") AS "query"("_col0") LIMIT 2;

-- compares the rows of two queries
SELECT SUM("__count"), SUM(CASE WHEN "surplus" > 0 THEN "surplus" END), SUM(CASE WHEN "surplus" < 0 THEN "surplus" END) FROM (SELECT "__column0", SUM("__sign") AS "surplus", COUNT(*) AS "__count" FROM (SELECT "id" AS "__column0", 1 AS "__sign" FROM (SELECT id FROM "memory"."test"."t") AS "query" UNION ALL SELECT "id" AS "__column0", -1 AS "__sign" FROM (SELECT id FROM "memory"."test".other) AS "query") AS "both_sides" GROUP BY "__column0") AS "groups";

-- n.not_null
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" IS NULL;

-- n.null
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" IS NOT NULL;

-- n.unique
SELECT "id", "n" FROM (SELECT "id", "n", COUNT(*) OVER (PARTITION BY "n") AS "copies" FROM "memory"."test"."t") AS "t" WHERE "n" IS NOT NULL AND "copies" > 1;

-- n.between
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" < 0 OR "n" > 9;

-- n.greater_than
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" <= 0;

-- n.at_least
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" IS NOT NULL AND "id" IS NOT NULL AND "n" < "id";

-- n.less_than
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" >= 9;

-- n.at_most
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" > 9;

-- n.equals
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" <> 1;

-- n.not_equals
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" = 1;

-- n.references
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" IS NOT NULL AND NOT EXISTS(SELECT 1 FROM "memory"."test"."other" AS "parent" WHERE "parent"."id" = "t"."n");

-- all
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" < 0 OR "n" >= 9;

-- any
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" IS NOT NULL AND "n" < 0;

-- n.increasing
SELECT "id", "n" FROM (SELECT "id", "n", LAG("n") OVER (ORDER BY CASE WHEN NOT "n" IS NULL THEN "id" END, CASE WHEN NOT "n" IS NULL THEN "n" END) AS "previous" FROM "memory"."test"."t") AS "t" WHERE "n" IS NOT NULL AND "previous" IS NOT NULL AND "n" < "previous";

-- n.decreasing
SELECT "id", "n" FROM (SELECT "id", "n", LAG("n") OVER (ORDER BY CASE WHEN NOT "n" IS NULL THEN "id" END, CASE WHEN NOT "n" IS NULL THEN "n" END DESC) AS "previous" FROM "memory"."test"."t") AS "t" WHERE "n" IS NOT NULL AND "previous" IS NOT NULL AND "n" >= "previous";

-- n.data_type
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" IS NOT NULL AND FALSE;

-- n.same_as
SELECT "id", "n" FROM "memory"."test"."t" WHERE NOT COALESCE("n" = "id", "n" IS NULL AND "id" IS NULL);

-- n.differs_from
SELECT "id", "n" FROM "memory"."test"."t" WHERE COALESCE("n" = 9, FALSE);

-- price.no_outliers
SELECT "id", "price" FROM "memory"."test"."t" LEFT JOIN (SELECT ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.25' % 1)), 1) - (ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.75' % 1)), 1) - ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.25' % 1)), 1)) * 1.5 AS "__low", ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.75' % 1)), 1) + (ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.75') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.75' % 1)), 1) - ELEMENT_AT(TRANSFORM(ARRAY[ARRAY_SORT(ARRAY_AGG(CAST("price" AS DOUBLE)) FILTER(WHERE NOT CAST("price" AS DOUBLE) IS NULL))], a -> a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] + (a[CAST(CEIL((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1] - a[CAST(FLOOR((CARDINALITY(a) - 1) * DOUBLE '0.25') AS INTEGER) + 1]) * ((CARDINALITY(a) - 1) * DOUBLE '0.25' % 1)), 1)) * 1.5 AS "__high" FROM "memory"."test"."t") AS "fences" ON TRUE WHERE "price" IS NOT NULL AND NOT COALESCE(CAST("price" AS DOUBLE) BETWEEN "fences"."__low" AND "fences"."__high", TRUE);

-- x.at_least
SELECT "id", "x" FROM "memory"."test"."t" WHERE ("x" < 0 AND NOT IS_NAN("x")) OR IS_NAN("x");

-- x.z_score
SELECT "id", "x" FROM "memory"."test"."t" LEFT JOIN (SELECT AVG(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END AS DOUBLE)) - NULLIF(CASE WHEN MIN(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END) < MAX(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END) THEN STDDEV_SAMP(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END AS DOUBLE)) END, 0) * 3.0 AS "__low", AVG(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END AS DOUBLE)) + NULLIF(CASE WHEN MIN(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END) < MAX(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END) THEN STDDEV_SAMP(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END THEN "x" END AS DOUBLE)) END, 0) * 3.0 AS "__high" FROM "memory"."test"."t") AS "fences" ON TRUE WHERE "x" IS NOT NULL AND (NOT CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS DOUBLE) <> CAST('Infinity' AS DOUBLE)) ELSE ABS("x") < CAST('Infinity' AS DOUBLE) END OR NOT COALESCE("x" > "fences"."__low" AND "x" < "fences"."__high", TRUE));

-- s.in
SELECT "id", "s" FROM "memory"."test"."t" WHERE "s" NOT IN ('a', 'b');

-- s.not_in
SELECT "id", "s" FROM "memory"."test"."t" WHERE "s" = 'c';

-- s.matches
SELECT "id", "s" FROM "memory"."test"."t" WHERE NOT REGEXP_LIKE("s", '^[0-9A-Z_a-z]+\.[0-9]\z');

-- s.not_matches
SELECT "id", "s" FROM "memory"."test"."t" WHERE REGEXP_LIKE("s", '[\t-\r ]');

-- s.like
SELECT "id", "s" FROM "memory"."test"."t" WHERE NOT ("s" LIKE 'a!_%' ESCAPE '!');

-- s.not_like
SELECT "id", "s" FROM "memory"."test"."t" WHERE ("s" LIKE '%z');

-- s.format
SELECT "id", "s" FROM "memory"."test"."t" WHERE NOT REGEXP_LIKE("s", '^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\z');

-- s.strftime
SELECT "id", "s" FROM "memory"."test"."t" WHERE NOT REGEXP_LIKE("s", '^([01]?[0-9]|2[0-3]):[0-5]?[0-9]\z');

-- s.json
SELECT "id", "s" FROM "memory"."test"."t" WHERE "s" IS NOT NULL AND (NOT REGEXP_LIKE("s", '^[\t\n\r ]*(\[[\t\n\r ]*|\{[\t\n\r ]*"([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*([\]}][\t\n\r ]*)*(,[\t\n\r ]*("([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)?(\[[\t\n\r ]*|\{[\t\n\r ]*"([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*([\]}][\t\n\r ]*)*)*\z') OR ("s" IS NOT NULL AND TRY(JSON_PARSE(REGEXP_REPLACE("s", '"([^\x{0}-\x{1F}"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|[+\-.0-9A-Z_a-z]+', '""'))) IS NULL));

-- s.length
SELECT "id", "s" FROM "memory"."test"."t" WHERE LENGTH("s") < 1 OR LENGTH("s") > 3;

-- s_by_n
SELECT "id", "s" FROM "memory"."test"."t" WHERE "s" IS NULL;

-- n+s.complete
SELECT "id", "n", "s" FROM "memory"."test"."t" WHERE "n" IS NULL OR "s" IS NULL;

-- every_column
SELECT "id", "n", "price", "x", "s", "d", "ts" FROM "memory"."test"."t" WHERE "id" IS NULL OR "n" IS NULL OR "price" IS NULL OR "x" IS NULL OR "s" IS NULL OR "d" IS NULL OR "ts" IS NULL;

-- n+s.unique
SELECT "id", "n", "s" FROM (SELECT "id", "n", "s", COUNT(*) OVER (PARTITION BY "n", "s") AS "copies" FROM "memory"."test"."t") AS "t" WHERE ("n" IS NOT NULL OR "s" IS NOT NULL) AND "copies" > 1;

-- n.group_row_count
SELECT "id", "n" FROM (SELECT "id", "n", COUNT(*) OVER (PARTITION BY "n") AS "copies" FROM "memory"."test"."t") AS "t" WHERE "copies" > 1;

-- expect
SET TIME ZONE 'UTC'; SELECT "id", "ts", "d" FROM "memory"."test"."t" WHERE NOT COALESCE((ts >= d), FALSE);

-- when
SELECT "id", "n", "price" FROM "memory"."test"."t" WHERE (n > 0) AND "price" IS NULL;

-- reconcile
SELECT COALESCE("ours"."__column0", "theirs"."__column0") AS "id", CASE WHEN "ours"."__column7" IS NULL THEN 'missing' WHEN "theirs"."__column7" IS NULL THEN 'extra' WHEN "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6" THEN 'changed' END AS "difference" FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "memory"."test"."t") AS "ours" FULL JOIN (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "memory"."test"."other") AS "theirs" ON "ours"."__column0" = "theirs"."__column0" WHERE "ours"."__column7" IS NULL OR "theirs"."__column7" IS NULL OR "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6";

-- price+n.exceeds
SELECT "id", "price", "n" FROM "memory"."test"."t" WHERE ("price" IS NOT NULL OR "n" IS NOT NULL) AND ("price" IS NULL OR "n" IS NULL OR "price" <= "n");

-- id+n.all_equal
SELECT "id", "n" FROM "memory"."test"."t" WHERE ("id" IS NOT NULL OR "n" IS NOT NULL) AND ("id" IS NULL OR "n" IS NULL OR "id" <> "n");

-- id+n.all_different
SELECT "id", "n" FROM "memory"."test"."t" WHERE ("id" IS NOT NULL OR "n" IS NOT NULL) AND NOT ("id" IS DISTINCT FROM "n");

-- id+n.row_sum
SELECT "id", "n" FROM "memory"."test"."t" WHERE ("id" IS NOT NULL OR "n" IS NOT NULL) AND ("id" IS NULL OR "n" IS NULL OR (CAST("id" AS DECIMAL(20, 0)) + CAST("n" AS DECIMAL(20, 0))) <> 2);

-- n+s.combination_in
SELECT "id", "n", "s" FROM "memory"."test"."t" WHERE ("n" IS NOT NULL OR "s" IS NOT NULL) AND NOT COALESCE("n" = 1 AND ("s" IS NULL OR "s" = 'a'), FALSE);

-- s.sql_in
SELECT "id", "s" FROM "memory"."test"."t" WHERE "s" NOT IN ('a', (lower(s)));

-- n.sql_between
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" < 0 OR "n" > "id";

-- s.sql_matches
SELECT "id", "s" FROM "memory"."test"."t" WHERE NOT REGEXP_LIKE("s", '^a');

-- s.sql_unique
SELECT "id", "s" FROM (SELECT "id", "s", COUNT(*) OVER (PARTITION BY "s") AS "copies" FROM "memory"."test"."t") AS "t" WHERE "s" IS NOT NULL AND "copies" > 1;

-- n.sql_references
SELECT "id", "n" FROM "memory"."test"."t" WHERE "n" IS NOT NULL AND NOT EXISTS(SELECT 1 FROM "memory"."test"."other" AS "parent" WHERE "parent"."id" = "t"."n");

-- none
SELECT "id", "n" FROM "memory"."test"."t" WHERE (n > 9);

-- s.not_blank
SELECT "id", "s" FROM "memory"."test"."t" WHERE TRIM("s", ' ') = '';

-- price.multiple_of
SELECT "id", "price" FROM "memory"."test"."t" WHERE ("price" % 0.01) <> 0;

-- no_overlaps
SELECT "id", "n" FROM (SELECT "id", "n", LEAD("n") OVER (ORDER BY "n" ASC, "id" ASC) AS "next_start", ROW_NUMBER() OVER (ORDER BY "n" DESC, "id" DESC) AS "from_the_end" FROM "memory"."test"."t") AS "t" WHERE NOT COALESCE("n" < "id", FALSE) OR NOT COALESCE("id" <= "next_start", "from_the_end" = 1);

-- d.sequential
SELECT "id", "d" FROM (SELECT "t".*, LAG("d") OVER (ORDER BY "d") AS "previous" FROM "memory"."test"."t") AS "t" WHERE "d" IS NOT NULL AND "previous" IS NOT NULL AND NOT COALESCE(CAST("d" AS TIMESTAMP(6)) = CAST("previous" + INTERVAL '1' DAY AS TIMESTAMP(6)), FALSE);

-- price.group_metric
SELECT "n", CAST(COUNT(CASE WHEN NOT "price" IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0) AS "not_null_rate" FROM "memory"."test"."t" GROUP BY "n" HAVING (CAST(COUNT(CASE WHEN NOT "price" IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0)) < 0.5;

-- no_rows
SELECT id FROM "memory"."test"."t" WHERE n < 0;

-- query_equals
SELECT "__column0" AS "id", "surplus" FROM (SELECT "__column0", SUM("__sign") AS "surplus", COUNT(*) AS "__count" FROM (SELECT "id" AS "__column0", 1 AS "__sign" FROM (SELECT id FROM "memory"."test"."t") AS "query" UNION ALL SELECT "id" AS "__column0", -1 AS "__sign" FROM (SELECT id FROM "memory"."test".other) AS "query") AS "both_sides" GROUP BY "__column0") AS "groups" WHERE "surplus" > 0 OR "surplus" < 0;
