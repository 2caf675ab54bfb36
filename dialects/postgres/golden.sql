-- one scan of public.t for 71 counts and aggregates
SELECT COUNT(*), COUNT(*) FILTER(WHERE "n" IS NULL), COUNT(*) FILTER(WHERE NOT "n" IS NULL), COUNT(*) FILTER(WHERE "n" < 0 OR "n" > 9), COUNT(*) FILTER(WHERE "n" <= 0), COUNT(*) FILTER(WHERE NOT "n" IS NULL AND NOT "id" IS NULL AND "n" < "id"), COUNT(*) FILTER(WHERE "n" IS NULL OR "id" IS NULL), COUNT(*) FILTER(WHERE "n" >= 9), COUNT(*) FILTER(WHERE "n" > 9), COUNT(*) FILTER(WHERE "n" <> 1), COUNT(*) FILTER(WHERE "n" = 1), COUNT(*) FILTER(WHERE NOT "n" IS NULL AND "parent"."__key1" IS NULL), MIN("n"), MAX("n"), COUNT(*) FILTER(WHERE "n" < 0 OR "n" >= 9), COUNT(*) FILTER(WHERE "n" IS NULL AND ("n" >= 0 AND "n" < 9) IS NULL), COUNT(*) FILTER(WHERE NOT "n" IS NULL AND "n" < 0), COUNT(*) FILTER(WHERE "n" IS NULL AND ("n" IS NULL OR "n" >= 0) IS NULL), COUNT(*) FILTER(WHERE NOT "n" IS NULL AND FALSE), COUNT(*) FILTER(WHERE NOT COALESCE("n" = "id", "n" IS NULL AND "id" IS NULL)), COUNT(*) FILTER(WHERE COALESCE("n" = 9, FALSE)), SUM("price"), COUNT(*) FILTER(WHERE "price" IS NULL), STDDEV_SAMP("price"), COUNT(*) FILTER(WHERE NOT "price" IS NULL AND ("price" = CAST('NaN' AS numeric(10,2)) OR NOT COALESCE(CAST("price" AS DOUBLE PRECISION) BETWEEN "fences"."__low" AND "fences"."__high", TRUE))), COUNT(*) FILTER(WHERE "x" < 0 OR "x" = CAST('NaN' AS double precision)), COUNT(*) FILTER(WHERE "x" IS NULL), COUNT(*) FILTER(WHERE NOT "x" IS NULL AND (ABS("x") >= CAST('Infinity' AS DOUBLE PRECISION) OR NOT COALESCE("x" > "fences"."__low" AND "x" < "fences"."__high", TRUE))), COUNT(*) FILTER(WHERE NOT "s" IN ('a', 'b')), COUNT(*) FILTER(WHERE "s" IS NULL), COUNT(*) FILTER(WHERE "s" = 'c'), COUNT(*) FILTER(WHERE NOT ("s" ~ $q$^[0-9A-Z_a-z]+\.[0-9]$$q$)), COUNT(*) FILTER(WHERE ("s" ~ $q$[\t-\r ]$q$)), COUNT(*) FILTER(WHERE NOT ("s" LIKE 'a!_%' ESCAPE '!')), COUNT(*) FILTER(WHERE ("s" LIKE '%z')), COUNT(*) FILTER(WHERE NOT ("s" ~ '^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$')), COUNT(*) FILTER(WHERE NOT ("s" ~ '^([01]?[0-9]|2[0-3]):[0-5]?[0-9]$')), COUNT(*) FILTER(WHERE NOT "s" IS NULL AND NOT CASE WHEN "s" ~ $q$^[\t\n\r ]*(("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*|\[[\t\n\r ]*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*(,[\t\n\r ]*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*)*\]|\{[\t\n\r ]*"([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*(,[\t\n\r ]*"([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*)*\})[\t\n\r ]*$$q$ THEN TRUE ELSE CASE WHEN NOT ("s" ~ $q$^[\t\n\r ]*(\[[\t\n\r ]*|\{[\t\n\r ]*"([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*([\]}][\t\n\r ]*)*(,[\t\n\r ]*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)?(\[[\t\n\r ]*|\{[\t\n\r ]*"([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*([\]}][\t\n\r ]*)*)*$$q$) THEN FALSE ELSE (WITH RECURSIVE "__levels" AS (SELECT REGEXP_REPLACE("s", $q$"([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"$q$, '', 'g') AS "__rest" UNION ALL SELECT REGEXP_REPLACE("__rest", $q$\[[^:\[\]{}]*\]|\{([^,:\[\]{}]*:[^,:\[\]{}]*(,[^,:\[\]{}]*:[^,:\[\]{}]*)*|[\t-\r ]*)\}$q$, '', 'g') FROM "__levels" WHERE "__rest" ~ $q$\[[^:\[\]{}]*\]|\{([^,:\[\]{}]*:[^,:\[\]{}]*(,[^,:\[\]{}]*:[^,:\[\]{}]*)*|[\t-\r ]*)\}$q$) SELECT BOOL_OR(NOT ("__rest" ~ $q$[,:\[\]{}]$q$)) FROM "__levels") END END), COUNT(*) FILTER(WHERE LENGTH("s") < 1 OR LENGTH("s") > 3), MAX("ts"), COUNT(*) FILTER(WHERE "n" IS NULL OR "s" IS NULL), COUNT(*) FILTER(WHERE "id" IS NULL OR "n" IS NULL OR "price" IS NULL OR "x" IS NULL OR "s" IS NULL OR "d" IS NULL OR "ts" IS NULL), COUNT(*) FILTER(WHERE FALSE AND (NOT "id" IS NULL AND NOT "n" IS NULL AND NOT "price" IS NULL AND NOT "x" IS NULL AND NOT "s" IS NULL AND NOT "d" IS NULL AND NOT "ts" IS NULL) IS NULL), COUNT(*) FILTER(WHERE "n" IS NULL AND "s" IS NULL), COUNT(*) FILTER(WHERE NOT COALESCE((ts >= d), FALSE)), COUNT(*) FILTER(WHERE NOT CASE WHEN (n > 0) THEN NOT "price" IS NULL END), COUNT(*) FILTER(WHERE CASE WHEN (n > 0) THEN NOT "price" IS NULL END IS NULL), (sum(price * n)), COUNT("id"), COUNT(*) FILTER(WHERE (NOT "price" IS NULL OR NOT "n" IS NULL) AND ("price" IS NULL OR "n" IS NULL OR "price" <= "n" OR "price" = CAST('NaN' AS numeric(10,2)))), COUNT(*) FILTER(WHERE "price" IS NULL AND "n" IS NULL), COUNT(*) FILTER(WHERE (NOT "id" IS NULL OR NOT "n" IS NULL) AND ("id" IS NULL OR "n" IS NULL OR "id" <> "n")), COUNT(*) FILTER(WHERE "id" IS NULL AND "n" IS NULL), COUNT(*) FILTER(WHERE (NOT "id" IS NULL OR NOT "n" IS NULL) AND NOT ("id" IS DISTINCT FROM "n")), COUNT(*) FILTER(WHERE (NOT "id" IS NULL OR NOT "n" IS NULL) AND ("id" IS NULL OR "n" IS NULL OR (CAST("id" AS BIGINT) + CAST("n" AS BIGINT)) <> 2)), COUNT(*) FILTER(WHERE (NOT "n" IS NULL OR NOT "s" IS NULL) AND NOT COALESCE("n" = 1 AND ("s" IS NULL OR "s" = 'a'), FALSE)), COUNT(*) FILTER(WHERE NOT "s" IN ('a', (lower(s)))), COUNT(*) FILTER(WHERE ("s" IN ('a', (lower(s)))) IS NULL), COUNT(*) FILTER(WHERE "n" < 0 OR "n" > "id"), COUNT(*) FILTER(WHERE ("n" >= 0 AND "n" <= "id") IS NULL), COUNT(*) FILTER(WHERE NOT ("s" ~ '^a')), COUNT(*) FILTER(WHERE (n > 9)), COUNT(*) FILTER(WHERE (n > 9) IS NULL), COUNT(*) FILTER(WHERE TRIM("s") = ''), COUNT(*) FILTER(WHERE ("price" % 0.01) <> 0), MIN(LENGTH("s")), MAX(LENGTH("s")), SUM(LENGTH("s")), COUNT(*) FILTER(WHERE "d" IS NULL), COUNT(*) FILTER(WHERE CAST("d" AS TIMESTAMP) >= CAST('2023-12-31 00:00:00' AS TIMESTAMP) AND CAST("d" AS TIMESTAMP) <= CAST('2024-01-02 00:00:00' AS TIMESTAMP)), COUNT(*) FILTER(WHERE (n < 0)) FROM "public"."t" LEFT JOIN (SELECT DISTINCT "id" AS "__key1" FROM "public"."other") AS "parent" ON "n" = "parent"."__key1" LEFT JOIN (SELECT (PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[1] - ((PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[2] - (PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[1]) * 1.5 AS "__low", (PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[2] + ((PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[2] - (PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[1]) * 1.5 AS "__high" FROM "public"."t") AS "fences" ON TRUE LEFT JOIN (SELECT AVG(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) - NULLIF(CASE WHEN MIN(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) < MAX(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) THEN STDDEV_SAMP(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) END, 0) * 3.0 AS "__low", AVG(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) + NULLIF(CASE WHEN MIN(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) < MAX(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) THEN STDDEV_SAMP(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) END, 0) * 3.0 AS "__high" FROM "public"."t") AS "fences" ON TRUE;

-- one grouping of public.t by n
SELECT COUNT(*) FILTER(WHERE "__size0" > 1), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END), COUNT(*) FILTER(WHERE "__size0" > 0), SUM(CASE WHEN "__size0" > 0 THEN "__size0" END), COUNT(*) FILTER(WHERE "__size0" > 0), SUM(CASE WHEN "__size0" > 0 THEN "__size0" END), COUNT(*) FILTER(WHERE "__size1" > 1), SUM(CASE WHEN "__size1" > 1 THEN "__size1" END) FROM (SELECT COUNT(*) FILTER(WHERE NOT "n" IS NULL) AS "__size0", COUNT(*) FILTER(WHERE TRUE) AS "__size1" FROM "public"."t" GROUP BY "n" HAVING (COUNT(*) FILTER(WHERE NOT "n" IS NULL)) > 1 OR (COUNT(*) FILTER(WHERE NOT "n" IS NULL)) > 0 OR (COUNT(*) FILTER(WHERE NOT "n" IS NULL)) > 0 OR (COUNT(*) FILTER(WHERE TRUE)) > 1) AS "groups";

-- one scan of public.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(*) FILTER(WHERE NOT "n" IS NULL AND NOT "previous" IS NULL AND "n" < "previous") FROM (SELECT "n", LAG("n") OVER (ORDER BY CASE WHEN NOT "n" IS NULL THEN "id" END, CASE WHEN NOT "n" IS NULL THEN "n" END) AS "previous" FROM "public"."t") AS "t";

-- one scan of public.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(*) FILTER(WHERE NOT "n" IS NULL AND NOT "previous" IS NULL AND "n" >= "previous") FROM (SELECT "n", LAG("n") OVER (ORDER BY CASE WHEN NOT "n" IS NULL THEN "id" END, CASE WHEN NOT "n" IS NULL THEN "n" END DESC NULLS LAST) AS "previous" FROM "public"."t") AS "t";

-- the distinct values of n
SELECT "__value", "__listed", COUNT(CASE WHEN "__listed" = 0 THEN 1 END) OVER () FROM (SELECT "__value", "__count", CASE WHEN "__value" IN (1, 2) THEN 1 ELSE 0 END AS "__listed" FROM (SELECT "n" AS "__value", COUNT(*) AS "__count" FROM "public"."t" WHERE NOT "n" IS NULL GROUP BY "n") AS "groups") AS "tally" ORDER BY "__value" = 1 DESC NULLS LAST, "__listed", "__value" LIMIT 21;

-- the commonest values of n
SELECT "__value", "__count", "__listed" FROM (SELECT "__value", "__count", CASE WHEN "__value" = 1 THEN 1 ELSE 0 END AS "__listed" FROM (SELECT "n" AS "__value", COUNT(*) AS "__count" FROM "public"."t" WHERE NOT "n" IS NULL GROUP BY "n") AS "groups") AS "tally" ORDER BY "__count" DESC NULLS LAST, "__listed" DESC NULLS LAST, "__value" LIMIT 1001;

-- one scan of public.t for 5 counts and aggregates, apart because they need all values in one place
SELECT COUNT(*), CAST((PERCENTILE_DISC(ARRAY[0.49999999999999, 0.50000000000001]) WITHIN GROUP (ORDER BY CAST("price" AS DOUBLE PRECISION)))[1] AS numeric(10,2)), CAST((PERCENTILE_DISC(ARRAY[0.49999999999999, 0.50000000000001]) WITHIN GROUP (ORDER BY CAST("price" AS DOUBLE PRECISION)))[2] AS numeric(10,2)), CAST((PERCENTILE_DISC(ARRAY[0.24999999999999, 0.74999999999999]) WITHIN GROUP (ORDER BY CAST("price" AS DOUBLE PRECISION)))[1] AS numeric(10,2)), CAST((PERCENTILE_DISC(ARRAY[0.24999999999999, 0.74999999999999]) WITHIN GROUP (ORDER BY CAST("price" AS DOUBLE PRECISION)))[2] AS numeric(10,2)) FROM "public"."t";

-- a histogram of price
SELECT "bin", COUNT(*) FROM (SELECT CASE WHEN "price" < 5 THEN CASE WHEN "price" < 0 THEN 0 ELSE 1 END ELSE CASE WHEN "price" <= 10 THEN 2 ELSE 3 END END AS "bin" FROM "public"."t" WHERE NOT "price" IS NULL) AS "bins" GROUP BY "bin";

-- one grouped scan of public.t for 2 counts and aggregates
SELECT "n", COUNT(*), COUNT(*) FILTER(WHERE "s" IS NULL) FROM "public"."t" GROUP BY "n" LIMIT 1001;

-- one grouping of public.t by n, s
SELECT COUNT(*) FILTER(WHERE "__size0" > 1), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END) FROM (SELECT COUNT(*) AS "__size0" FROM "public"."t" WHERE NOT "n" IS NULL OR NOT "s" IS NULL GROUP BY "n", "s" HAVING COUNT(*) > 1) AS "groups";

-- one scan of public.other for 2 counts and aggregates
SELECT COUNT(*), COUNT("id") FROM "public"."other";

-- joins public.other by key
SELECT COUNT(*), COUNT("ours"."__column0"), COUNT("theirs"."__column0"), COUNT(*) FILTER(WHERE ("ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6") AND "ours"."__column0" = "theirs"."__column0") FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "public"."t") AS "ours" FULL JOIN (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "public"."other") AS "theirs" ON "ours"."__column0" = "theirs"."__column0";

-- one grouping of public.t by s
SELECT COUNT(*) FILTER(WHERE "__size0" > 1), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END) FROM (SELECT COUNT(*) AS "__size0" FROM "public"."t" WHERE NOT "s" IS NULL GROUP BY "s" HAVING COUNT(*) > 1) AS "groups";

-- one scan of public.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(*) FILTER(WHERE NOT COALESCE("n" < "id", FALSE) OR NOT COALESCE("id" <= "next_start", "from_the_end" = 1)) FROM (SELECT "n", "id", LEAD("n") OVER (ORDER BY "n" ASC, "id" ASC) AS "next_start", ROW_NUMBER() OVER (ORDER BY "n" DESC, "id" DESC) AS "from_the_end" FROM "public"."t") AS "t";

-- one scan of public.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(*) FILTER(WHERE NOT "d" IS NULL AND NOT "previous" IS NULL AND NOT COALESCE(CAST("d" AS TIMESTAMP) = CAST("previous" + INTERVAL '1 DAY' AS TIMESTAMP), FALSE)) FROM (SELECT "t".*, LAG("d") OVER (ORDER BY "d") AS "previous" FROM "public"."t") AS "t";

-- the groups of public.t that are out of bounds
SELECT COUNT(*) FROM (SELECT "n", CAST(COUNT(CASE WHEN NOT "price" IS NULL THEN 1 END) AS DOUBLE PRECISION) / NULLIF(COUNT(*), 0) AS "not_null_rate" FROM "public"."t" GROUP BY "n" HAVING (CAST(COUNT(CASE WHEN NOT "price" IS NULL THEN 1 END) AS DOUBLE PRECISION) / NULLIF(COUNT(*), 0)) < 0.5) AS "groups";

-- the commonest values of public.t
SELECT "ranked" IN (1) FROM (SELECT "n" AS "ranked", COUNT(*) AS "copies" FROM "public"."t" GROUP BY "n") AS "counted" ORDER BY "copies" DESC NULLS LAST, "ranked" LIMIT 1;

-- the value of a check's query
SELECT * FROM (SELECT count(*) FROM "public"."t") AS "query" LIMIT 2;

-- compares the rows of two queries
SELECT SUM("__count"), SUM(CASE WHEN "surplus" > 0 THEN "surplus" END), SUM(CASE WHEN "surplus" < 0 THEN "surplus" END) FROM (SELECT "__column0", SUM("__sign") AS "surplus", COUNT(*) AS "__count" FROM (SELECT "id" AS "__column0", 1 AS "__sign" FROM (SELECT id FROM "public"."t") AS "query" UNION ALL SELECT "id" AS "__column0", -1 AS "__sign" FROM (SELECT id FROM "public".other) AS "query") AS "both_sides" GROUP BY "__column0") AS "groups";

-- n.not_null
SELECT "id", "n" FROM "public"."t" WHERE "n" IS NULL;

-- n.null
SELECT "id", "n" FROM "public"."t" WHERE "n" IS NOT NULL;

-- n.unique
SELECT "id", "n" FROM (SELECT "id", "n", COUNT(*) OVER (PARTITION BY "n") AS "copies" FROM "public"."t") AS "t" WHERE "n" IS NOT NULL AND "copies" > 1;

-- n.between
SELECT "id", "n" FROM "public"."t" WHERE "n" < 0 OR "n" > 9;

-- n.greater_than
SELECT "id", "n" FROM "public"."t" WHERE "n" <= 0;

-- n.at_least
SELECT "id", "n" FROM "public"."t" WHERE "n" IS NOT NULL AND "id" IS NOT NULL AND "n" < "id";

-- n.less_than
SELECT "id", "n" FROM "public"."t" WHERE "n" >= 9;

-- n.at_most
SELECT "id", "n" FROM "public"."t" WHERE "n" > 9;

-- n.equals
SELECT "id", "n" FROM "public"."t" WHERE "n" <> 1;

-- n.not_equals
SELECT "id", "n" FROM "public"."t" WHERE "n" = 1;

-- n.references
SELECT "id", "n" FROM "public"."t" WHERE "n" IS NOT NULL AND NOT EXISTS(SELECT 1 FROM "public"."other" AS "parent" WHERE "parent"."id" = "t"."n");

-- all
SELECT "id", "n" FROM "public"."t" WHERE "n" < 0 OR "n" >= 9;

-- any
SELECT "id", "n" FROM "public"."t" WHERE "n" IS NOT NULL AND "n" < 0;

-- n.increasing
SELECT "id", "n" FROM (SELECT "id", "n", LAG("n") OVER (ORDER BY CASE WHEN NOT "n" IS NULL THEN "id" END, CASE WHEN NOT "n" IS NULL THEN "n" END) AS "previous" FROM "public"."t") AS "t" WHERE "n" IS NOT NULL AND "previous" IS NOT NULL AND "n" < "previous";

-- n.decreasing
SELECT "id", "n" FROM (SELECT "id", "n", LAG("n") OVER (ORDER BY CASE WHEN NOT "n" IS NULL THEN "id" END, CASE WHEN NOT "n" IS NULL THEN "n" END DESC NULLS LAST) AS "previous" FROM "public"."t") AS "t" WHERE "n" IS NOT NULL AND "previous" IS NOT NULL AND "n" >= "previous";

-- n.data_type
SELECT "id", "n" FROM "public"."t" WHERE "n" IS NOT NULL AND FALSE;

-- n.same_as
SELECT "id", "n" FROM "public"."t" WHERE NOT COALESCE("n" = "id", "n" IS NULL AND "id" IS NULL);

-- n.differs_from
SELECT "id", "n" FROM "public"."t" WHERE COALESCE("n" = 9, FALSE);

-- price.no_outliers
SELECT "id", "price" FROM "public"."t" LEFT JOIN (SELECT (PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[1] - ((PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[2] - (PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[1]) * 1.5 AS "__low", (PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[2] + ((PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[2] - (PERCENTILE_CONT(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY CASE WHEN "price" <> CAST('NaN' AS numeric(10,2)) THEN CAST("price" AS DOUBLE PRECISION) END))[1]) * 1.5 AS "__high" FROM "public"."t") AS "fences" ON TRUE WHERE "price" IS NOT NULL AND ("price" = CAST('NaN' AS numeric(10,2)) OR NOT COALESCE(CAST("price" AS DOUBLE PRECISION) BETWEEN "fences"."__low" AND "fences"."__high", TRUE));

-- x.at_least
SELECT "id", "x" FROM "public"."t" WHERE "x" < 0 OR "x" = CAST('NaN' AS double precision);

-- x.z_score
SELECT "id", "x" FROM "public"."t" LEFT JOIN (SELECT AVG(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) - NULLIF(CASE WHEN MIN(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) < MAX(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) THEN STDDEV_SAMP(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) END, 0) * 3.0 AS "__low", AVG(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) + NULLIF(CASE WHEN MIN(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) < MAX(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) THEN STDDEV_SAMP(CASE WHEN ABS("x") < CAST('Infinity' AS DOUBLE PRECISION) THEN "x" END) END, 0) * 3.0 AS "__high" FROM "public"."t") AS "fences" ON TRUE WHERE "x" IS NOT NULL AND (ABS("x") >= CAST('Infinity' AS DOUBLE PRECISION) OR NOT COALESCE("x" > "fences"."__low" AND "x" < "fences"."__high", TRUE));

-- s.in
SELECT "id", "s" FROM "public"."t" WHERE "s" NOT IN ('a', 'b');

-- s.not_in
SELECT "id", "s" FROM "public"."t" WHERE "s" = 'c';

-- s.matches
SELECT "id", "s" FROM "public"."t" WHERE NOT ("s" ~ $q$^[0-9A-Z_a-z]+\.[0-9]$$q$);

-- s.not_matches
SELECT "id", "s" FROM "public"."t" WHERE ("s" ~ $q$[\t-\r ]$q$);

-- s.like
SELECT "id", "s" FROM "public"."t" WHERE NOT ("s" LIKE 'a!_%' ESCAPE '!');

-- s.not_like
SELECT "id", "s" FROM "public"."t" WHERE ("s" LIKE '%z');

-- s.format
SELECT "id", "s" FROM "public"."t" WHERE NOT ("s" ~ '^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$');

-- s.strftime
SELECT "id", "s" FROM "public"."t" WHERE NOT ("s" ~ '^([01]?[0-9]|2[0-3]):[0-5]?[0-9]$');

-- s.json
SELECT "id", "s" FROM "public"."t" WHERE "s" IS NOT NULL AND NOT CASE WHEN "s" ~ $q$^[\t\n\r ]*(("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*|\[[\t\n\r ]*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*(,[\t\n\r ]*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*)*\]|\{[\t\n\r ]*"([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*(,[\t\n\r ]*"([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*)*\})[\t\n\r ]*$$q$ THEN TRUE ELSE CASE WHEN NOT ("s" ~ $q$^[\t\n\r ]*(\[[\t\n\r ]*|\{[\t\n\r ]*"([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*([\]}][\t\n\r ]*)*(,[\t\n\r ]*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)?(\[[\t\n\r ]*|\{[\t\n\r ]*"([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"[\t\n\r ]*:[\t\n\r ]*)*("([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\[[\t\n\r ]*\]|\{[\t\n\r ]*\})[\t\n\r ]*([\]}][\t\n\r ]*)*)*$$q$) THEN FALSE ELSE (WITH RECURSIVE "__levels" AS (SELECT REGEXP_REPLACE("s", $q$"([^\U00000000-\U0000001F"\\]|\\["/\\bfnrt]|\\u[0-9A-Fa-f]{4})*"$q$, '', 'g') AS "__rest" UNION ALL SELECT REGEXP_REPLACE("__rest", $q$\[[^:\[\]{}]*\]|\{([^,:\[\]{}]*:[^,:\[\]{}]*(,[^,:\[\]{}]*:[^,:\[\]{}]*)*|[\t-\r ]*)\}$q$, '', 'g') FROM "__levels" WHERE "__rest" ~ $q$\[[^:\[\]{}]*\]|\{([^,:\[\]{}]*:[^,:\[\]{}]*(,[^,:\[\]{}]*:[^,:\[\]{}]*)*|[\t-\r ]*)\}$q$) SELECT BOOL_OR(NOT ("__rest" ~ $q$[,:\[\]{}]$q$)) FROM "__levels") END END;

-- s.length
SELECT "id", "s" FROM "public"."t" WHERE LENGTH("s") < 1 OR LENGTH("s") > 3;

-- s_by_n
SELECT "id", "s" FROM "public"."t" WHERE "s" IS NULL;

-- n+s.complete
SELECT "id", "n", "s" FROM "public"."t" WHERE "n" IS NULL OR "s" IS NULL;

-- every_column
SELECT "id", "n", "price", "x", "s", "d", "ts" FROM "public"."t" WHERE "id" IS NULL OR "n" IS NULL OR "price" IS NULL OR "x" IS NULL OR "s" IS NULL OR "d" IS NULL OR "ts" IS NULL;

-- n+s.unique
SELECT "id", "n", "s" FROM (SELECT "id", "n", "s", COUNT(*) OVER (PARTITION BY "n", "s") AS "copies" FROM "public"."t") AS "t" WHERE ("n" IS NOT NULL OR "s" IS NOT NULL) AND "copies" > 1;

-- n.group_row_count
SELECT "id", "n" FROM (SELECT "id", "n", COUNT(*) OVER (PARTITION BY "n") AS "copies" FROM "public"."t") AS "t" WHERE "copies" > 1;

-- expect
SET TIME ZONE 'UTC'; SELECT "id", "ts", "d" FROM "public"."t" WHERE (ts >= d) IS NOT TRUE;

-- when
SELECT "id", "n", "price" FROM "public"."t" WHERE (n > 0) AND "price" IS NULL;

-- reconcile
SELECT COALESCE("ours"."__column0", "theirs"."__column0") AS "id", CASE WHEN "ours"."__column7" IS NULL THEN 'missing' WHEN "theirs"."__column7" IS NULL THEN 'extra' WHEN "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6" THEN 'changed' END AS "difference" FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "public"."t") AS "ours" FULL JOIN (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "public"."other") AS "theirs" ON "ours"."__column0" = "theirs"."__column0" WHERE "ours"."__column7" IS NULL OR "theirs"."__column7" IS NULL OR "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6";

-- price+n.exceeds
SELECT "id", "price", "n" FROM "public"."t" WHERE ("price" IS NOT NULL OR "n" IS NOT NULL) AND ("price" IS NULL OR "n" IS NULL OR "price" <= "n" OR "price" = CAST('NaN' AS numeric(10,2)));

-- id+n.all_equal
SELECT "id", "n" FROM "public"."t" WHERE ("id" IS NOT NULL OR "n" IS NOT NULL) AND ("id" IS NULL OR "n" IS NULL OR "id" <> "n");

-- id+n.all_different
SELECT "id", "n" FROM "public"."t" WHERE ("id" IS NOT NULL OR "n" IS NOT NULL) AND NOT ("id" IS DISTINCT FROM "n");

-- id+n.row_sum
SELECT "id", "n" FROM "public"."t" WHERE ("id" IS NOT NULL OR "n" IS NOT NULL) AND ("id" IS NULL OR "n" IS NULL OR (CAST("id" AS BIGINT) + CAST("n" AS BIGINT)) <> 2);

-- n+s.combination_in
SELECT "id", "n", "s" FROM "public"."t" WHERE ("n" IS NOT NULL OR "s" IS NOT NULL) AND ("n" = 1 AND ("s" IS NULL OR "s" = 'a')) IS NOT TRUE;

-- s.sql_in
SELECT "id", "s" FROM "public"."t" WHERE "s" NOT IN ('a', (lower(s)));

-- n.sql_between
SELECT "id", "n" FROM "public"."t" WHERE "n" < 0 OR "n" > "id";

-- s.sql_matches
SELECT "id", "s" FROM "public"."t" WHERE NOT ("s" ~ '^a');

-- s.sql_unique
SELECT "id", "s" FROM (SELECT "id", "s", COUNT(*) OVER (PARTITION BY "s") AS "copies" FROM "public"."t") AS "t" WHERE "s" IS NOT NULL AND "copies" > 1;

-- n.sql_references
SELECT "id", "n" FROM "public"."t" WHERE "n" IS NOT NULL AND NOT EXISTS(SELECT 1 FROM "public"."other" AS "parent" WHERE "parent"."id" = "t"."n");

-- none
SELECT "id", "n" FROM "public"."t" WHERE (n > 9);

-- s.not_blank
SELECT "id", "s" FROM "public"."t" WHERE TRIM("s") = '';

-- price.multiple_of
SELECT "id", "price" FROM "public"."t" WHERE ("price" % 0.01) <> 0;

-- no_overlaps
SELECT "id", "n" FROM (SELECT "id", "n", LEAD("n") OVER (ORDER BY "n" ASC, "id" ASC) AS "next_start", ROW_NUMBER() OVER (ORDER BY "n" DESC, "id" DESC) AS "from_the_end" FROM "public"."t") AS "t" WHERE ("n" < "id") IS NOT TRUE OR NOT COALESCE("id" <= "next_start", "from_the_end" = 1);

-- d.sequential
SELECT "id", "d" FROM (SELECT "t".*, LAG("d") OVER (ORDER BY "d") AS "previous" FROM "public"."t") AS "t" WHERE "d" IS NOT NULL AND "previous" IS NOT NULL AND (CAST("d" AS TIMESTAMP) = CAST("previous" + INTERVAL '1 DAY' AS TIMESTAMP)) IS NOT TRUE;

-- price.group_metric
SELECT "n", CAST(COUNT(CASE WHEN NOT "price" IS NULL THEN 1 END) AS DOUBLE PRECISION) / NULLIF(COUNT(*), 0) AS "not_null_rate" FROM "public"."t" GROUP BY "n" HAVING (CAST(COUNT(CASE WHEN NOT "price" IS NULL THEN 1 END) AS DOUBLE PRECISION) / NULLIF(COUNT(*), 0)) < 0.5;

-- no_rows
SELECT id FROM "public"."t" WHERE n < 0;

-- query_equals
SELECT "__column0" AS "id", "surplus" FROM (SELECT "__column0", SUM("__sign") AS "surplus", COUNT(*) AS "__count" FROM (SELECT "id" AS "__column0", 1 AS "__sign" FROM (SELECT id FROM "public"."t") AS "query" UNION ALL SELECT "id" AS "__column0", -1 AS "__sign" FROM (SELECT id FROM "public".other) AS "query") AS "both_sides" GROUP BY "__column0") AS "groups" WHERE "surplus" > 0 OR "surplus" < 0;
