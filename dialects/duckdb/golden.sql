-- one scan of t for 34 counts and aggregates
SELECT COUNT(*), COUNT_IF("n" IS NULL), COUNT_IF(NOT "n" IS NULL), COUNT_IF("n" < 0 OR "n" > 9), COUNT_IF("n" <= 0), COUNT_IF(NOT "n" IS NULL AND NOT "id" IS NULL AND "n" < "id"), COUNT_IF("n" IS NULL OR "id" IS NULL), COUNT_IF("n" >= 9), COUNT_IF("n" > 9), COUNT_IF("n" <> 1), COUNT_IF("n" = 1), COUNT_IF(NOT "n" IS NULL AND "lookup_4c7a3c91"."__column1" IS NULL), MIN("n"), MAX("n"), COUNT_IF("n" < 0 OR "n" >= 9), COUNT_IF(("n" >= 0 AND "n" < 9) IS NULL), COUNT_IF(NOT "n" IS NULL AND "n" < 0), COUNT_IF(("n" IS NULL OR "n" >= 0) IS NULL), SUM("price"), COUNT_IF("price" IS NULL), COUNT_IF("x" < 0 OR ISNAN("x")), COUNT_IF("x" IS NULL), COUNT_IF(NOT "s" IN ('a', 'b')), COUNT_IF("s" IS NULL), COUNT_IF("s" = 'c'), COUNT_IF(NOT REGEXP_MATCHES("s", '^[0-9A-Z_a-z]+\.[0-9]$')), COUNT_IF(LENGTH("s") < 1 OR LENGTH("s") > 3), MAX("ts"), COUNT_IF("n" IS NULL OR "s" IS NULL), COUNT_IF("n" IS NULL AND "s" IS NULL), COUNT_IF(NOT COALESCE("ts" >= CAST("d" AS TIMESTAMP) AT TIME ZONE 'UTC', FALSE)), COUNT_IF(NOT CASE WHEN "n" > 0 THEN NOT "price" IS NULL END), COUNT_IF(CASE WHEN "n" > 0 THEN NOT "price" IS NULL END IS NULL), SUM("price" * "n") FROM "main"."t" LEFT JOIN (SELECT DISTINCT "id" AS "__column1" FROM "main"."other") AS "lookup_4c7a3c91" ON "n" = "lookup_4c7a3c91"."__column1";

-- one grouping of t by n
SELECT COUNT_IF("__size0" > 1), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END), COUNT_IF("__size1" > 1), SUM(CASE WHEN "__size1" > 1 THEN "__size1" END) FROM (SELECT COUNT_IF(NOT "n" IS NULL) AS "__size0", COUNT_IF(TRUE) AS "__size1" FROM "main"."t" GROUP BY "n" HAVING COUNT_IF(NOT "n" IS NULL) > 1 OR COUNT_IF(TRUE) > 1) AS "groups";

-- one grouped scan of t for 2 counts and aggregates
SELECT "n", COUNT(*), COUNT_IF("s" IS NULL) FROM "main"."t" GROUP BY "n" LIMIT 1001;

-- one grouping of t by n, s
SELECT COUNT_IF("__size0" > 1), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END) FROM (SELECT COUNT(*) AS "__size0" FROM "main"."t" WHERE NOT "n" IS NULL OR NOT "s" IS NULL GROUP BY "n", "s" HAVING COUNT(*) > 1) AS "groups";

-- one scan of other for 1 counts and aggregates
SELECT COUNT(*) FROM "main"."other";

-- joins other by key
SELECT COUNT(*), COUNT_IF("difference" = 'missing'), COUNT_IF("difference" = 'extra'), COUNT_IF("difference" = 'changed') FROM (SELECT COALESCE("ours"."__column0", "theirs"."__column0") AS "id", CASE WHEN "ours"."__column7" IS NULL THEN 'missing' WHEN "theirs"."__column7" IS NULL THEN 'extra' WHEN "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6" THEN 'changed' END AS "difference" FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "main"."t") AS "ours" FULL JOIN (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "main"."other") AS "theirs" ON "ours"."__column0" = "theirs"."__column0") AS "pairs";

-- n.not_null
SELECT "id", "n" FROM "main"."t" WHERE "n" IS NULL;

-- n.null
SELECT "id", "n" FROM "main"."t" WHERE NOT "n" IS NULL;

-- n.unique
SELECT "id", "n" FROM (SELECT "t".*, COUNT(*) OVER (PARTITION BY "n") AS "__window1" FROM "main"."t") AS "t" WHERE NOT "n" IS NULL AND "__window1" > 1;

-- n.between
SELECT "id", "n" FROM "main"."t" WHERE "n" < 0 OR "n" > 9;

-- n.greater_than
SELECT "id", "n" FROM "main"."t" WHERE "n" <= 0;

-- n.at_least
SELECT "id", "n" FROM "main"."t" WHERE NOT "n" IS NULL AND NOT "id" IS NULL AND "n" < "id";

-- n.less_than
SELECT "id", "n" FROM "main"."t" WHERE "n" >= 9;

-- n.at_most
SELECT "id", "n" FROM "main"."t" WHERE "n" > 9;

-- n.equals
SELECT "id", "n" FROM "main"."t" WHERE "n" <> 1;

-- n.not_equals
SELECT "id", "n" FROM "main"."t" WHERE "n" = 1;

-- n.references
SELECT "id", "n" FROM "main"."t" LEFT JOIN (SELECT DISTINCT "id" AS "__column1" FROM "main"."other") AS "lookup_4c7a3c91" ON "n" = "lookup_4c7a3c91"."__column1" WHERE NOT "n" IS NULL AND "lookup_4c7a3c91"."__column1" IS NULL;

-- all
SELECT "id", "n" FROM "main"."t" WHERE "n" < 0 OR "n" >= 9;

-- any
SELECT "id", "n" FROM "main"."t" WHERE NOT "n" IS NULL AND "n" < 0;

-- x.at_least
SELECT "id", "x" FROM "main"."t" WHERE "x" < 0 OR ISNAN("x");

-- s.in
SELECT "id", "s" FROM "main"."t" WHERE NOT "s" IN ('a', 'b');

-- s.not_in
SELECT "id", "s" FROM "main"."t" WHERE "s" = 'c';

-- s.matches
SELECT "id", "s" FROM "main"."t" WHERE NOT REGEXP_MATCHES("s", '^[0-9A-Z_a-z]+\.[0-9]$');

-- s.length
SELECT "id", "s" FROM "main"."t" WHERE LENGTH("s") < 1 OR LENGTH("s") > 3;

-- s_by_n
SELECT "id", "s" FROM "main"."t" WHERE "s" IS NULL;

-- n+s.complete
SELECT "id", "n", "s" FROM "main"."t" WHERE "n" IS NULL OR "s" IS NULL;

-- n+s.unique
SELECT "id", "n", "s" FROM (SELECT "t".*, COUNT(*) OVER (PARTITION BY "n", "s") AS "__window1" FROM "main"."t") AS "t" WHERE (NOT "n" IS NULL OR NOT "s" IS NULL) AND "__window1" > 1;

-- n.group_row_count
SELECT "id", "n" FROM (SELECT "t".*, COUNT(*) OVER (PARTITION BY "n") AS "__window1" FROM "main"."t") AS "t" WHERE "__window1" > 1;

-- expect
SELECT "id", "ts", "d" FROM "main"."t" WHERE NOT COALESCE("ts" >= CAST("d" AS TIMESTAMP) AT TIME ZONE 'UTC', FALSE);

-- when
SELECT "id", "n", "price" FROM "main"."t" WHERE NOT CASE WHEN "n" > 0 THEN NOT "price" IS NULL END;

-- reconcile
SELECT * FROM (SELECT COALESCE("ours"."__column0", "theirs"."__column0") AS "id", CASE WHEN "ours"."__column7" IS NULL THEN 'missing' WHEN "theirs"."__column7" IS NULL THEN 'extra' WHEN "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6" THEN 'changed' END AS "difference" FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "main"."t") AS "ours" FULL JOIN (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "main"."other") AS "theirs" ON "ours"."__column0" = "theirs"."__column0") AS "pairs" WHERE NOT "difference" IS NULL;
