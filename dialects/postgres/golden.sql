-- one scan of public.t for 34 counts and aggregates
SELECT COUNT(*), COUNT(*) FILTER(WHERE "n" IS NULL), COUNT(*) FILTER(WHERE NOT "n" IS NULL), COUNT(*) FILTER(WHERE "n" < 0 OR "n" > 9), COUNT(*) FILTER(WHERE "n" <= 0), COUNT(*) FILTER(WHERE NOT "n" IS NULL AND NOT "id" IS NULL AND "n" < "id"), COUNT(*) FILTER(WHERE "n" IS NULL OR "id" IS NULL), COUNT(*) FILTER(WHERE "n" >= 9), COUNT(*) FILTER(WHERE "n" > 9), COUNT(*) FILTER(WHERE "n" <> 1), COUNT(*) FILTER(WHERE "n" = 1), COUNT(*) FILTER(WHERE NOT "n" IS NULL AND "lookup_cd0694ba"."__column1" IS NULL), MIN("n"), MAX("n"), COUNT(*) FILTER(WHERE "n" < 0 OR "n" >= 9), COUNT(*) FILTER(WHERE ("n" >= 0 AND "n" < 9) IS NULL), COUNT(*) FILTER(WHERE NOT "n" IS NULL AND "n" < 0), COUNT(*) FILTER(WHERE ("n" IS NULL OR "n" >= 0) IS NULL), SUM("price"), COUNT(*) FILTER(WHERE "price" IS NULL), COUNT(*) FILTER(WHERE "x" < 0 OR "x" = CAST('NaN' AS double precision)), COUNT(*) FILTER(WHERE "x" IS NULL), COUNT(*) FILTER(WHERE NOT "s" IN ('a', 'b')), COUNT(*) FILTER(WHERE "s" IS NULL), COUNT(*) FILTER(WHERE "s" = 'c'), COUNT(*) FILTER(WHERE NOT ("s" ~ e'^[0-9A-Z_a-z]+\\.[0-9]$')), COUNT(*) FILTER(WHERE LENGTH("s") < 1 OR LENGTH("s") > 3), MAX("ts"), COUNT(*) FILTER(WHERE "n" IS NULL OR "s" IS NULL), COUNT(*) FILTER(WHERE "n" IS NULL AND "s" IS NULL), COUNT(*) FILTER(WHERE NOT COALESCE("ts" >= CAST("d" AS TIMESTAMP) AT TIME ZONE 'UTC', FALSE)), COUNT(*) FILTER(WHERE NOT CASE WHEN "n" > 0 THEN NOT "price" IS NULL END), COUNT(*) FILTER(WHERE CASE WHEN "n" > 0 THEN NOT "price" IS NULL END IS NULL), SUM("price" * "n") FROM "public"."t" LEFT JOIN (SELECT DISTINCT "id" AS "__column1" FROM "public"."other") AS "lookup_cd0694ba" ON "n" = "lookup_cd0694ba"."__column1";

-- one grouping of public.t by n
SELECT COUNT(*) FILTER(WHERE "__size0" > 1), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END), COUNT(*) FILTER(WHERE "__size1" > 1), SUM(CASE WHEN "__size1" > 1 THEN "__size1" END) FROM (SELECT COUNT(*) FILTER(WHERE NOT "n" IS NULL) AS "__size0", COUNT(*) FILTER(WHERE TRUE) AS "__size1" FROM "public"."t" GROUP BY "n" HAVING (COUNT(*) FILTER(WHERE NOT "n" IS NULL)) > 1 OR (COUNT(*) FILTER(WHERE TRUE)) > 1) AS "groups";

-- one grouped scan of public.t for 2 counts and aggregates
SELECT "n", COUNT(*), COUNT(*) FILTER(WHERE "s" IS NULL) FROM "public"."t" GROUP BY "n" LIMIT 1001;

-- one grouping of public.t by n, s
SELECT COUNT(*) FILTER(WHERE "__size0" > 1), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END) FROM (SELECT COUNT(*) AS "__size0" FROM "public"."t" WHERE NOT "n" IS NULL OR NOT "s" IS NULL GROUP BY "n", "s" HAVING COUNT(*) > 1) AS "groups";

-- one scan of public.other for 1 counts and aggregates
SELECT COUNT(*) FROM "public"."other";

-- joins public.other by key
SELECT COUNT(*), COUNT(*) FILTER(WHERE "difference" = 'missing'), COUNT(*) FILTER(WHERE "difference" = 'extra'), COUNT(*) FILTER(WHERE "difference" = 'changed') FROM (SELECT COALESCE("ours"."__column0", "theirs"."__column0") AS "id", CASE WHEN "ours"."__column7" IS NULL THEN 'missing' WHEN "theirs"."__column7" IS NULL THEN 'extra' WHEN "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6" THEN 'changed' END AS "difference" FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "public"."t") AS "ours" FULL JOIN (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "public"."other") AS "theirs" ON "ours"."__column0" = "theirs"."__column0") AS "pairs";

-- n.not_null
SELECT "id", "n" FROM "public"."t" WHERE "n" IS NULL;

-- n.null
SELECT "id", "n" FROM "public"."t" WHERE NOT "n" IS NULL;

-- n.unique
SELECT "id", "n" FROM (SELECT "t".*, COUNT(*) OVER (PARTITION BY "n") AS "__window1" FROM "public"."t") AS "t" WHERE NOT "n" IS NULL AND "__window1" > 1;

-- n.between
SELECT "id", "n" FROM "public"."t" WHERE "n" < 0 OR "n" > 9;

-- n.greater_than
SELECT "id", "n" FROM "public"."t" WHERE "n" <= 0;

-- n.at_least
SELECT "id", "n" FROM "public"."t" WHERE NOT "n" IS NULL AND NOT "id" IS NULL AND "n" < "id";

-- n.less_than
SELECT "id", "n" FROM "public"."t" WHERE "n" >= 9;

-- n.at_most
SELECT "id", "n" FROM "public"."t" WHERE "n" > 9;

-- n.equals
SELECT "id", "n" FROM "public"."t" WHERE "n" <> 1;

-- n.not_equals
SELECT "id", "n" FROM "public"."t" WHERE "n" = 1;

-- n.references
SELECT "id", "n" FROM "public"."t" LEFT JOIN (SELECT DISTINCT "id" AS "__column1" FROM "public"."other") AS "lookup_cd0694ba" ON "n" = "lookup_cd0694ba"."__column1" WHERE NOT "n" IS NULL AND "lookup_cd0694ba"."__column1" IS NULL;

-- all
SELECT "id", "n" FROM "public"."t" WHERE "n" < 0 OR "n" >= 9;

-- any
SELECT "id", "n" FROM "public"."t" WHERE NOT "n" IS NULL AND "n" < 0;

-- x.at_least
SELECT "id", "x" FROM "public"."t" WHERE "x" < 0 OR "x" = CAST('NaN' AS double precision);

-- s.in
SELECT "id", "s" FROM "public"."t" WHERE NOT "s" IN ('a', 'b');

-- s.not_in
SELECT "id", "s" FROM "public"."t" WHERE "s" = 'c';

-- s.matches
SELECT "id", "s" FROM "public"."t" WHERE NOT ("s" ~ e'^[0-9A-Z_a-z]+\\.[0-9]$');

-- s.length
SELECT "id", "s" FROM "public"."t" WHERE LENGTH("s") < 1 OR LENGTH("s") > 3;

-- s_by_n
SELECT "id", "s" FROM "public"."t" WHERE "s" IS NULL;

-- n+s.complete
SELECT "id", "n", "s" FROM "public"."t" WHERE "n" IS NULL OR "s" IS NULL;

-- n+s.unique
SELECT "id", "n", "s" FROM (SELECT "t".*, COUNT(*) OVER (PARTITION BY "n", "s") AS "__window1" FROM "public"."t") AS "t" WHERE (NOT "n" IS NULL OR NOT "s" IS NULL) AND "__window1" > 1;

-- n.group_row_count
SELECT "id", "n" FROM (SELECT "t".*, COUNT(*) OVER (PARTITION BY "n") AS "__window1" FROM "public"."t") AS "t" WHERE "__window1" > 1;

-- expect
SELECT "id", "ts", "d" FROM "public"."t" WHERE NOT COALESCE("ts" >= CAST("d" AS TIMESTAMP) AT TIME ZONE 'UTC', FALSE);

-- when
SELECT "id", "n", "price" FROM "public"."t" WHERE NOT CASE WHEN "n" > 0 THEN NOT "price" IS NULL END;

-- reconcile
SELECT * FROM (SELECT COALESCE("ours"."__column0", "theirs"."__column0") AS "id", CASE WHEN "ours"."__column7" IS NULL THEN 'missing' WHEN "theirs"."__column7" IS NULL THEN 'extra' WHEN "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6" THEN 'changed' END AS "difference" FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "public"."t") AS "ours" FULL JOIN (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "public"."other") AS "theirs" ON "ours"."__column0" = "theirs"."__column0") AS "pairs" WHERE NOT "difference" IS NULL;
