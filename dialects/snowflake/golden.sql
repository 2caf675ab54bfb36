-- one scan of SCRATCH.T for 71 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN "N" IS NULL THEN 1 END), COUNT(CASE WHEN NOT "N" IS NULL THEN 1 END), COUNT(CASE WHEN "N" < 0 OR "N" > 9 THEN 1 END), COUNT(CASE WHEN "N" <= 0 THEN 1 END), COUNT(CASE WHEN NOT "N" IS NULL AND NOT "ID" IS NULL AND "N" < "ID" THEN 1 END), COUNT(CASE WHEN "N" IS NULL OR "ID" IS NULL THEN 1 END), COUNT(CASE WHEN "N" >= 9 THEN 1 END), COUNT(CASE WHEN "N" > 9 THEN 1 END), COUNT(CASE WHEN "N" <> 1 THEN 1 END), COUNT(CASE WHEN "N" = 1 THEN 1 END), COUNT(CASE WHEN NOT "N" IS NULL AND "parent"."__key1" IS NULL THEN 1 END), MIN("N"), MAX("N"), COUNT(CASE WHEN "N" < 0 OR "N" >= 9 THEN 1 END), COUNT(CASE WHEN "N" IS NULL AND ("N" >= 0 AND "N" < 9) IS NULL THEN 1 END), COUNT(CASE WHEN NOT "N" IS NULL AND "N" < 0 THEN 1 END), COUNT(CASE WHEN "N" IS NULL AND ("N" IS NULL OR "N" >= 0) IS NULL THEN 1 END), COUNT(CASE WHEN NOT "N" IS NULL AND FALSE THEN 1 END), COUNT(CASE WHEN NOT COALESCE("N" = "ID", "N" IS NULL AND "ID" IS NULL) THEN 1 END), COUNT(CASE WHEN COALESCE("N" = 9, FALSE) THEN 1 END), SUM("PRICE"), COUNT(CASE WHEN "PRICE" IS NULL THEN 1 END), STDDEV_SAMP(CAST("PRICE" AS DOUBLE)), COUNT(CASE WHEN NOT "PRICE" IS NULL AND NOT COALESCE(CAST("PRICE" AS DOUBLE) BETWEEN "fences"."__low" AND "fences"."__high", TRUE) THEN 1 END), COUNT(CASE WHEN "X" < 0 OR "X" = CAST('NaN' AS FLOAT) THEN 1 END), COUNT(CASE WHEN "X" IS NULL THEN 1 END), COUNT(CASE WHEN NOT "X" IS NULL AND (ABS("X") >= CAST('inf' AS DOUBLE) OR NOT COALESCE("X" > "fences"."__low" AND "X" < "fences"."__high", TRUE)) THEN 1 END), COUNT(CASE WHEN NOT "S" IN ('a', 'b') THEN 1 END), COUNT(CASE WHEN "S" IS NULL THEN 1 END), COUNT(CASE WHEN "S" = 'c' THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE("S", '(.|\n)*(^[0-9A-Z_a-z]+\\.[0-9]$)(.|\n)*') THEN 1 END), COUNT(CASE WHEN REGEXP_LIKE("S", '(.|\n)*([\t-\r ])(.|\n)*') THEN 1 END), COUNT(CASE WHEN NOT ("S" LIKE 'a!_%' ESCAPE '!') THEN 1 END), COUNT(CASE WHEN ("S" LIKE '%z') THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE("S", '(.|\n)*(^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$)(.|\n)*') THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE("S", '(.|\n)*(^([01]?[0-9]|2[0-3]):[0-5]?[0-9]$)(.|\n)*') THEN 1 END), COUNT(CASE WHEN NOT "S" IS NULL AND NOT CASE WHEN REGEXP_LIKE("S", '(.|\n)*(^[\t\n\r ]*(\\[[\t\n\r ]*|\\{[\t\n\r ]*"([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([Ee][+-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\\[[\t\n\r ]*\\]|\\{[\t\n\r ]*\\})[\t\n\r ]*([]}][\t\n\r ]*)*(,[\t\n\r ]*("([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)?(\\[[\t\n\r ]*|\\{[\t\n\r ]*"([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([Ee][+-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\\[[\t\n\r ]*\\]|\\{[\t\n\r ]*\\})[\t\n\r ]*([]}][\t\n\r ]*)*)*$)(.|\n)*') THEN NOT TRY_PARSE_JSON(REGEXP_REPLACE("S", '"([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"|[+.0-9A-Z_a-z-]+', '""'), 'd') IS NULL ELSE FALSE END THEN 1 END), COUNT(CASE WHEN LENGTH("S") < 1 OR LENGTH("S") > 3 THEN 1 END), MAX("TS"), COUNT(CASE WHEN "N" IS NULL OR "S" IS NULL THEN 1 END), COUNT(CASE WHEN "ID" IS NULL OR "N" IS NULL OR "PRICE" IS NULL OR "X" IS NULL OR "S" IS NULL OR "D" IS NULL OR "TS" IS NULL THEN 1 END), COUNT(CASE WHEN FALSE AND (NOT "ID" IS NULL AND NOT "N" IS NULL AND NOT "PRICE" IS NULL AND NOT "X" IS NULL AND NOT "S" IS NULL AND NOT "D" IS NULL AND NOT "TS" IS NULL) IS NULL THEN 1 END), COUNT(CASE WHEN "N" IS NULL AND "S" IS NULL THEN 1 END), COUNT(CASE WHEN NOT COALESCE((ts >= d), FALSE) THEN 1 END), COUNT(CASE WHEN NOT CASE WHEN (n > 0) THEN NOT "PRICE" IS NULL END THEN 1 END), COUNT(CASE WHEN CASE WHEN (n > 0) THEN NOT "PRICE" IS NULL END IS NULL THEN 1 END), (sum(price * n)), COUNT("ID"), COUNT(CASE WHEN (NOT "PRICE" IS NULL OR NOT "N" IS NULL) AND ("PRICE" IS NULL OR "N" IS NULL OR "PRICE" <= "N") THEN 1 END), COUNT(CASE WHEN "PRICE" IS NULL AND "N" IS NULL THEN 1 END), COUNT(CASE WHEN (NOT "ID" IS NULL OR NOT "N" IS NULL) AND ("ID" IS NULL OR "N" IS NULL OR "ID" <> "N") THEN 1 END), COUNT(CASE WHEN "ID" IS NULL AND "N" IS NULL THEN 1 END), COUNT(CASE WHEN (NOT "ID" IS NULL OR NOT "N" IS NULL) AND NOT ("ID" IS DISTINCT FROM "N") THEN 1 END), COUNT(CASE WHEN (NOT "ID" IS NULL OR NOT "N" IS NULL) AND ("ID" IS NULL OR "N" IS NULL OR ("ID" + "N") <> 2) THEN 1 END), COUNT(CASE WHEN (NOT "N" IS NULL OR NOT "S" IS NULL) AND NOT COALESCE("N" = 1 AND ("S" IS NULL OR "S" = 'a'), FALSE) THEN 1 END), COUNT(CASE WHEN NOT "S" IN ('a', (lower(s))) THEN 1 END), COUNT(CASE WHEN ("S" IN ('a', (lower(s)))) IS NULL THEN 1 END), COUNT(CASE WHEN "N" < 0 OR "N" > (id) THEN 1 END), COUNT(CASE WHEN ("N" >= 0 AND "N" <= (id)) IS NULL THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE("S", '(.|\n)*(^a)(.|\n)*') THEN 1 END), COUNT(CASE WHEN (n > 9) THEN 1 END), COUNT(CASE WHEN (n > 9) IS NULL THEN 1 END), COUNT(CASE WHEN TRIM("S") = '' THEN 1 END), COUNT(CASE WHEN ("PRICE" % 0.01) <> 0 THEN 1 END), MIN(LENGTH("S")), MAX(LENGTH("S")), SUM(LENGTH("S")), COUNT(CASE WHEN "D" IS NULL THEN 1 END), COUNT(CASE WHEN CAST("D" AS TIMESTAMP_NTZ) >= TO_TIMESTAMP_NTZ('2023-12-31 00:00:00.000000', 'YYYY-MM-DD HH24:MI:SS.FF6') AND CAST("D" AS TIMESTAMP_NTZ) <= TO_TIMESTAMP_NTZ('2024-01-02 00:00:00.000000', 'YYYY-MM-DD HH24:MI:SS.FF6') THEN 1 END), COUNT(CASE WHEN (n < 0) THEN 1 END) FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') LEFT JOIN (SELECT DISTINCT "ID" AS "__key1" FROM "DB"."SCRATCH"."OTHER" AT (STATEMENT => 'QUERY-ID')) AS "parent" ON "N" = "parent"."__key1" LEFT JOIN (SELECT PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST) - (PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST) - PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST)) * 1.5 AS "__low", PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST) + (PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST) - PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST)) * 1.5 AS "__high" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID')) AS "fences" ON TRUE LEFT JOIN (SELECT AVG(CAST(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END AS DOUBLE)) - NULLIF(CASE WHEN MIN(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END) < MAX(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END AS DOUBLE)) END, 0) * 3.0 AS "__low", AVG(CAST(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END AS DOUBLE)) + NULLIF(CASE WHEN MIN(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END) < MAX(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END AS DOUBLE)) END, 0) * 3.0 AS "__high" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID')) AS "fences" ON TRUE;

-- one grouping of SCRATCH.T by N
SELECT COUNT(CASE WHEN "__size0" > 1 THEN 1 END), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END), COUNT(CASE WHEN "__size0" > 0 THEN 1 END), SUM(CASE WHEN "__size0" > 0 THEN "__size0" END), COUNT(CASE WHEN "__size0" > 0 THEN 1 END), SUM(CASE WHEN "__size0" > 0 THEN "__size0" END), COUNT(CASE WHEN "__size1" > 1 THEN 1 END), SUM(CASE WHEN "__size1" > 1 THEN "__size1" END) FROM (SELECT COUNT(CASE WHEN NOT "N" IS NULL THEN 1 END) AS "__size0", COUNT(CASE WHEN TRUE THEN 1 END) AS "__size1" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') GROUP BY "N" HAVING COUNT(CASE WHEN NOT "N" IS NULL THEN 1 END) > 1 OR COUNT(CASE WHEN NOT "N" IS NULL THEN 1 END) > 0 OR COUNT(CASE WHEN NOT "N" IS NULL THEN 1 END) > 0 OR COUNT(CASE WHEN TRUE THEN 1 END) > 1) AS "groups";

-- one scan of SCRATCH.T for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT "N" IS NULL AND NOT "previous" IS NULL AND "N" < "previous" THEN 1 END) FROM (SELECT "N", LAG("N") OVER (ORDER BY CASE WHEN NOT "N" IS NULL THEN "ID" END NULLS LAST, CASE WHEN NOT "N" IS NULL THEN "N" END NULLS LAST) AS "previous" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID')) AS "T";

-- one scan of SCRATCH.T for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT "N" IS NULL AND NOT "previous" IS NULL AND "N" >= "previous" THEN 1 END) FROM (SELECT "N", LAG("N") OVER (ORDER BY CASE WHEN NOT "N" IS NULL THEN "ID" END NULLS LAST, CASE WHEN NOT "N" IS NULL THEN "N" END DESC NULLS LAST) AS "previous" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID')) AS "T";

-- the distinct values of N
SELECT "__value", "__listed", COUNT(CASE WHEN "__listed" = 0 THEN 1 END) OVER () FROM (SELECT "__value", "__count", CASE WHEN "__value" IN (1, 2) THEN 1 ELSE 0 END AS "__listed" FROM (SELECT "N" AS "__value", COUNT(*) AS "__count" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') WHERE NOT "N" IS NULL GROUP BY "N") AS "groups") AS "tally" ORDER BY "__value" = 1 DESC NULLS LAST, "__listed" NULLS LAST, "__value" NULLS LAST LIMIT 21;

-- the commonest values of N
SELECT "__value", "__count", "__listed" FROM (SELECT "__value", "__count", CASE WHEN "__value" = 1 THEN 1 ELSE 0 END AS "__listed" FROM (SELECT "N" AS "__value", COUNT(*) AS "__count" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') WHERE NOT "N" IS NULL GROUP BY "N") AS "groups") AS "tally" ORDER BY "__count" DESC NULLS LAST, "__listed" DESC NULLS LAST, "__value" NULLS LAST LIMIT 1001;

-- one scan of SCRATCH.T for 5 counts and aggregates, apart because they need all values in one place
SELECT COUNT(*), PERCENTILE_DISC(0.49999999999999) WITHIN GROUP (ORDER BY "PRICE" NULLS LAST), PERCENTILE_DISC(0.50000000000001) WITHIN GROUP (ORDER BY "PRICE" NULLS LAST), PERCENTILE_DISC(0.24999999999999) WITHIN GROUP (ORDER BY "PRICE" NULLS LAST), PERCENTILE_DISC(0.74999999999999) WITHIN GROUP (ORDER BY "PRICE" NULLS LAST) FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID');

-- a histogram of PRICE
SELECT "bin", COUNT(*) FROM (SELECT CASE WHEN "PRICE" < 5 THEN CASE WHEN "PRICE" < 0 THEN 0 ELSE 1 END ELSE CASE WHEN "PRICE" <= 10 THEN 2 ELSE 3 END END AS "bin" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') WHERE NOT "PRICE" IS NULL) AS "bins" GROUP BY "bin";

-- one grouped scan of SCRATCH.T for 2 counts and aggregates
SELECT "N", COUNT(*), COUNT(CASE WHEN "S" IS NULL THEN 1 END) FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') GROUP BY "N" LIMIT 1001;

-- one grouping of SCRATCH.T by N, S
SELECT COUNT(CASE WHEN "__size0" > 1 THEN 1 END), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END) FROM (SELECT COUNT(*) AS "__size0" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') WHERE NOT "N" IS NULL OR NOT "S" IS NULL GROUP BY "N", "S" HAVING COUNT(*) > 1) AS "groups";

-- one scan of SCRATCH.OTHER for 2 counts and aggregates
SELECT COUNT(*), COUNT("ID") FROM "DB"."SCRATCH"."OTHER" AT (STATEMENT => 'QUERY-ID');

-- joins SCRATCH.OTHER by key
SELECT COUNT(*), COUNT("ours"."__column0"), COUNT("theirs"."__column0"), COUNT(CASE WHEN ("ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6") AND "ours"."__column0" = "theirs"."__column0" THEN 1 END) FROM (SELECT "ID" AS "__column0", "N" AS "__column1", "PRICE" AS "__column2", "X" AS "__column3", "S" AS "__column4", "D" AS "__column5", "TS" AS "__column6", 1 AS "__column7" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID')) AS "ours" FULL JOIN (SELECT "ID" AS "__column0", "N" AS "__column1", "PRICE" AS "__column2", "X" AS "__column3", "S" AS "__column4", "D" AS "__column5", "TS" AS "__column6", 1 AS "__column7" FROM "DB"."SCRATCH"."OTHER" AT (STATEMENT => 'QUERY-ID')) AS "theirs" ON "ours"."__column0" = "theirs"."__column0";

-- one grouping of SCRATCH.T by S
SELECT COUNT(CASE WHEN "__size0" > 1 THEN 1 END), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END) FROM (SELECT COUNT(*) AS "__size0" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') WHERE NOT "S" IS NULL GROUP BY "S" HAVING COUNT(*) > 1) AS "groups";

-- one scan of SCRATCH.T for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT COALESCE("N" < "ID", FALSE) OR NOT COALESCE("ID" <= "next_start", "from_the_end" = 1) THEN 1 END) FROM (SELECT "N", "ID", LEAD("N") OVER (ORDER BY "N" NULLS LAST, "ID" NULLS LAST) AS "next_start", ROW_NUMBER() OVER (ORDER BY "N" DESC NULLS FIRST, "ID" DESC NULLS FIRST) AS "from_the_end" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID')) AS "T";

-- one scan of SCRATCH.T for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT "D" IS NULL AND NOT "previous" IS NULL AND NOT COALESCE(CAST("D" AS TIMESTAMP_NTZ) = CAST("previous" + INTERVAL '1 DAY' AS TIMESTAMP_NTZ), FALSE) THEN 1 END) FROM (SELECT "T".*, LAG("D") OVER (ORDER BY "D" NULLS LAST) AS "previous" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID')) AS "T";

-- the groups of SCRATCH.T that are out of bounds
SELECT COUNT(*) FROM (SELECT "N", CAST(COUNT(CASE WHEN NOT "PRICE" IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0) AS "not_null_rate" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') GROUP BY "N" HAVING (CAST(COUNT(CASE WHEN NOT "PRICE" IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0)) < 0.5) AS "groups";

-- the commonest values of SCRATCH.T
SELECT "ranked" IN (1) FROM (SELECT "N" AS "ranked", COUNT(*) AS "copies" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') GROUP BY "N") AS "counted" ORDER BY "copies" DESC NULLS LAST, "ranked" NULLS LAST LIMIT 1;

-- the value of a check's query
SELECT * FROM (SELECT count(*) FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID')) AS "query" LIMIT 2;

-- compares the rows of two queries
SELECT SUM("__count"), SUM(CASE WHEN "surplus" > 0 THEN "surplus" END), SUM(CASE WHEN "surplus" < 0 THEN "surplus" END) FROM (SELECT "__column0", SUM("__sign") AS "surplus", COUNT(*) AS "__count" FROM (SELECT "ID" AS "__column0", 1 AS "__sign" FROM (SELECT id FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID')) AS "query" UNION ALL SELECT "ID" AS "__column0", -1 AS "__sign" FROM (SELECT id FROM "DB"."SCRATCH".other AT (STATEMENT => 'QUERY-ID')) AS "query") AS "both_sides" GROUP BY "__column0") AS "groups";

-- n.not_null
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" IS NULL;

-- n.null
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" IS NOT NULL;

-- n.unique
SELECT "ID", "N" FROM (SELECT "ID", "N", COUNT(*) OVER (PARTITION BY "N") AS "copies" FROM "DB"."SCRATCH"."T") AS "T" WHERE "N" IS NOT NULL AND "copies" > 1;

-- n.between
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" < 0 OR "N" > 9;

-- n.greater_than
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" <= 0;

-- n.at_least
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" IS NOT NULL AND "ID" IS NOT NULL AND "N" < "ID";

-- n.less_than
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" >= 9;

-- n.at_most
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" > 9;

-- n.equals
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" <> 1;

-- n.not_equals
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" = 1;

-- n.references
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" IS NOT NULL AND NOT EXISTS(SELECT 1 FROM "DB"."SCRATCH"."OTHER" AS "parent" WHERE "parent"."ID" = "T"."N");

-- all
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" < 0 OR "N" >= 9;

-- any
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" IS NOT NULL AND "N" < 0;

-- n.increasing
SELECT "ID", "N" FROM (SELECT "ID", "N", LAG("N") OVER (ORDER BY CASE WHEN NOT "N" IS NULL THEN "ID" END NULLS LAST, CASE WHEN NOT "N" IS NULL THEN "N" END NULLS LAST) AS "previous" FROM "DB"."SCRATCH"."T") AS "T" WHERE "N" IS NOT NULL AND "previous" IS NOT NULL AND "N" < "previous";

-- n.decreasing
SELECT "ID", "N" FROM (SELECT "ID", "N", LAG("N") OVER (ORDER BY CASE WHEN NOT "N" IS NULL THEN "ID" END NULLS LAST, CASE WHEN NOT "N" IS NULL THEN "N" END DESC NULLS LAST) AS "previous" FROM "DB"."SCRATCH"."T") AS "T" WHERE "N" IS NOT NULL AND "previous" IS NOT NULL AND "N" >= "previous";

-- n.data_type
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" IS NOT NULL AND FALSE;

-- n.same_as
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE NOT COALESCE("N" = "ID", "N" IS NULL AND "ID" IS NULL);

-- n.differs_from
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE COALESCE("N" = 9, FALSE);

-- price.no_outliers
SELECT "ID", "PRICE" FROM "DB"."SCRATCH"."T" LEFT JOIN (SELECT PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST) - (PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST) - PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST)) * 1.5 AS "__low", PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST) + (PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST) - PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST("PRICE" AS DOUBLE) NULLS LAST)) * 1.5 AS "__high" FROM "DB"."SCRATCH"."T") AS "fences" ON TRUE WHERE "PRICE" IS NOT NULL AND NOT COALESCE(CAST("PRICE" AS DOUBLE) BETWEEN "fences"."__low" AND "fences"."__high", TRUE);

-- x.at_least
SELECT "ID", "X" FROM "DB"."SCRATCH"."T" WHERE "X" < 0 OR "X" = CAST('NaN' AS FLOAT);

-- x.z_score
SELECT "ID", "X" FROM "DB"."SCRATCH"."T" LEFT JOIN (SELECT AVG(CAST(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END AS DOUBLE)) - NULLIF(CASE WHEN MIN(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END) < MAX(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END AS DOUBLE)) END, 0) * 3.0 AS "__low", AVG(CAST(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END AS DOUBLE)) + NULLIF(CASE WHEN MIN(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END) < MAX(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS("X") < CAST('inf' AS DOUBLE) THEN "X" END AS DOUBLE)) END, 0) * 3.0 AS "__high" FROM "DB"."SCRATCH"."T") AS "fences" ON TRUE WHERE "X" IS NOT NULL AND (ABS("X") >= CAST('inf' AS DOUBLE) OR NOT COALESCE("X" > "fences"."__low" AND "X" < "fences"."__high", TRUE));

-- s.in
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE "S" NOT IN ('a', 'b');

-- s.not_in
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE "S" = 'c';

-- s.matches
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE NOT REGEXP_LIKE("S", '(.|\n)*(^[0-9A-Z_a-z]+\\.[0-9]$)(.|\n)*');

-- s.not_matches
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE REGEXP_LIKE("S", '(.|\n)*([\t-\r ])(.|\n)*');

-- s.like
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE NOT ("S" LIKE 'a!_%' ESCAPE '!');

-- s.not_like
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE ("S" LIKE '%z');

-- s.format
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE NOT REGEXP_LIKE("S", '(.|\n)*(^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$)(.|\n)*');

-- s.strftime
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE NOT REGEXP_LIKE("S", '(.|\n)*(^([01]?[0-9]|2[0-3]):[0-5]?[0-9]$)(.|\n)*');

-- s.json
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE "S" IS NOT NULL AND NOT CASE WHEN REGEXP_LIKE("S", '(.|\n)*(^[\t\n\r ]*(\\[[\t\n\r ]*|\\{[\t\n\r ]*"([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([Ee][+-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\\[[\t\n\r ]*\\]|\\{[\t\n\r ]*\\})[\t\n\r ]*([]}][\t\n\r ]*)*(,[\t\n\r ]*("([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)?(\\[[\t\n\r ]*|\\{[\t\n\r ]*"([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([Ee][+-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\\[[\t\n\r ]*\\]|\\{[\t\n\r ]*\\})[\t\n\r ]*([]}][\t\n\r ]*)*)*$)(.|\n)*') THEN NOT TRY_PARSE_JSON(REGEXP_REPLACE("S", '"([] !#-,.-Z_-􏿿[^-]|\\\\["/bfnrt\\\\]|\\\\u[0-9A-Fa-f]{4})*"|[+.0-9A-Z_a-z-]+', '""'), 'd') IS NULL ELSE FALSE END;

-- s.length
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE LENGTH("S") < 1 OR LENGTH("S") > 3;

-- s_by_n
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE "S" IS NULL;

-- n+s.complete
SELECT "ID", "N", "S" FROM "DB"."SCRATCH"."T" WHERE "N" IS NULL OR "S" IS NULL;

-- every_column
SELECT "ID", "N", "PRICE", "X", "S", "D", "TS" FROM "DB"."SCRATCH"."T" WHERE "ID" IS NULL OR "N" IS NULL OR "PRICE" IS NULL OR "X" IS NULL OR "S" IS NULL OR "D" IS NULL OR "TS" IS NULL;

-- n+s.unique
SELECT "ID", "N", "S" FROM (SELECT "ID", "N", "S", COUNT(*) OVER (PARTITION BY "N", "S") AS "copies" FROM "DB"."SCRATCH"."T") AS "T" WHERE ("N" IS NOT NULL OR "S" IS NOT NULL) AND "copies" > 1;

-- n.group_row_count
SELECT "ID", "N" FROM (SELECT "ID", "N", COUNT(*) OVER (PARTITION BY "N") AS "copies" FROM "DB"."SCRATCH"."T") AS "T" WHERE "copies" > 1;

-- expect
ALTER SESSION SET TIMEZONE = 'UTC'; SELECT "ID", "TS", "D" FROM "DB"."SCRATCH"."T" WHERE NOT COALESCE((ts >= d), FALSE);

-- when
SELECT "ID", "N", "PRICE" FROM "DB"."SCRATCH"."T" WHERE (n > 0) AND "PRICE" IS NULL;

-- reconcile
SELECT COALESCE("ours"."__column0", "theirs"."__column0") AS "ID", CASE WHEN "ours"."__column7" IS NULL THEN 'missing' WHEN "theirs"."__column7" IS NULL THEN 'extra' WHEN "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6" THEN 'changed' END AS "difference" FROM (SELECT "ID" AS "__column0", "N" AS "__column1", "PRICE" AS "__column2", "X" AS "__column3", "S" AS "__column4", "D" AS "__column5", "TS" AS "__column6", 1 AS "__column7" FROM "DB"."SCRATCH"."T") AS "ours" FULL JOIN (SELECT "ID" AS "__column0", "N" AS "__column1", "PRICE" AS "__column2", "X" AS "__column3", "S" AS "__column4", "D" AS "__column5", "TS" AS "__column6", 1 AS "__column7" FROM "DB"."SCRATCH"."OTHER") AS "theirs" ON "ours"."__column0" = "theirs"."__column0" WHERE "ours"."__column7" IS NULL OR "theirs"."__column7" IS NULL OR "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6";

-- price+n.exceeds
SELECT "ID", "PRICE", "N" FROM "DB"."SCRATCH"."T" WHERE ("PRICE" IS NOT NULL OR "N" IS NOT NULL) AND ("PRICE" IS NULL OR "N" IS NULL OR "PRICE" <= "N");

-- id+n.all_equal
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE ("ID" IS NOT NULL OR "N" IS NOT NULL) AND ("ID" IS NULL OR "N" IS NULL OR "ID" <> "N");

-- id+n.all_different
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE ("ID" IS NOT NULL OR "N" IS NOT NULL) AND NOT ("ID" IS DISTINCT FROM "N");

-- id+n.row_sum
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE ("ID" IS NOT NULL OR "N" IS NOT NULL) AND ("ID" IS NULL OR "N" IS NULL OR ("ID" + "N") <> 2);

-- n+s.combination_in
SELECT "ID", "N", "S" FROM "DB"."SCRATCH"."T" WHERE ("N" IS NOT NULL OR "S" IS NOT NULL) AND NOT COALESCE("N" = 1 AND ("S" IS NULL OR "S" = 'a'), FALSE);

-- s.sql_in
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE "S" NOT IN ('a', (lower(s)));

-- n.sql_between
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" < 0 OR "N" > (id);

-- s.sql_matches
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE NOT REGEXP_LIKE("S", '(.|\n)*(^a)(.|\n)*');

-- s.sql_unique
SELECT "ID", "S" FROM (SELECT "ID", "S", COUNT(*) OVER (PARTITION BY "S") AS "copies" FROM "DB"."SCRATCH"."T") AS "T" WHERE "S" IS NOT NULL AND "copies" > 1;

-- n.sql_references
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" IS NOT NULL AND NOT EXISTS(SELECT 1 FROM "DB"."SCRATCH"."OTHER" AS "parent" WHERE "parent"."ID" = "T"."N");

-- none
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE (n > 9);

-- s.not_blank
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE TRIM("S") = '';

-- price.multiple_of
SELECT "ID", "PRICE" FROM "DB"."SCRATCH"."T" WHERE ("PRICE" % 0.01) <> 0;

-- no_overlaps
SELECT "ID", "N" FROM (SELECT "ID", "N", LEAD("N") OVER (ORDER BY "N" NULLS LAST, "ID" NULLS LAST) AS "next_start", ROW_NUMBER() OVER (ORDER BY "N" DESC NULLS FIRST, "ID" DESC NULLS FIRST) AS "from_the_end" FROM "DB"."SCRATCH"."T") AS "T" WHERE NOT COALESCE("N" < "ID", FALSE) OR NOT COALESCE("ID" <= "next_start", "from_the_end" = 1);

-- d.sequential
SELECT "ID", "D" FROM (SELECT "T".*, LAG("D") OVER (ORDER BY "D" NULLS LAST) AS "previous" FROM "DB"."SCRATCH"."T") AS "T" WHERE "D" IS NOT NULL AND "previous" IS NOT NULL AND NOT COALESCE(CAST("D" AS TIMESTAMP_NTZ) = CAST("previous" + INTERVAL '1 DAY' AS TIMESTAMP_NTZ), FALSE);

-- price.group_metric
SELECT "N", CAST(COUNT(CASE WHEN NOT "PRICE" IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0) AS "not_null_rate" FROM "DB"."SCRATCH"."T" GROUP BY "N" HAVING (CAST(COUNT(CASE WHEN NOT "PRICE" IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0)) < 0.5;

-- no_rows
SELECT id FROM "DB"."SCRATCH"."T" WHERE n < 0;

-- query_equals
SELECT "__column0" AS "ID", "surplus" FROM (SELECT "__column0", SUM("__sign") AS "surplus", COUNT(*) AS "__count" FROM (SELECT "ID" AS "__column0", 1 AS "__sign" FROM (SELECT id FROM "DB"."SCRATCH"."T") AS "query" UNION ALL SELECT "ID" AS "__column0", -1 AS "__sign" FROM (SELECT id FROM "DB"."SCRATCH".other) AS "query") AS "both_sides" GROUP BY "__column0") AS "groups" WHERE "surplus" > 0 OR "surplus" < 0;
