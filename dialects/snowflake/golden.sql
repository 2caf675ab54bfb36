-- one scan of SCRATCH.T for 34 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN "N" IS NULL THEN 1 END), COUNT(CASE WHEN NOT "N" IS NULL THEN 1 END), COUNT(CASE WHEN "N" < 0 OR "N" > 9 THEN 1 END), COUNT(CASE WHEN "N" <= 0 THEN 1 END), COUNT(CASE WHEN NOT "N" IS NULL AND NOT "ID" IS NULL AND "N" < "ID" THEN 1 END), COUNT(CASE WHEN "N" IS NULL OR "ID" IS NULL THEN 1 END), COUNT(CASE WHEN "N" >= 9 THEN 1 END), COUNT(CASE WHEN "N" > 9 THEN 1 END), COUNT(CASE WHEN "N" <> 1 THEN 1 END), COUNT(CASE WHEN "N" = 1 THEN 1 END), COUNT(CASE WHEN NOT "N" IS NULL AND "lookup"."__column1" IS NULL THEN 1 END), MIN("N"), MAX("N"), COUNT(CASE WHEN "N" < 0 OR "N" >= 9 THEN 1 END), COUNT(CASE WHEN ("N" >= 0 AND "N" < 9) IS NULL THEN 1 END), COUNT(CASE WHEN NOT "N" IS NULL AND "N" < 0 THEN 1 END), COUNT(CASE WHEN ("N" IS NULL OR "N" >= 0) IS NULL THEN 1 END), SUM("PRICE"), COUNT(CASE WHEN "PRICE" IS NULL THEN 1 END), COUNT(CASE WHEN "X" < 0 OR "X" = CAST('NaN' AS FLOAT) THEN 1 END), COUNT(CASE WHEN "X" IS NULL THEN 1 END), COUNT(CASE WHEN NOT "S" IN ('a', 'b') THEN 1 END), COUNT(CASE WHEN "S" IS NULL THEN 1 END), COUNT(CASE WHEN "S" = 'c' THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE("S", '(.|\n)*(^[0-9A-Z_a-z]+\\.[0-9]$)(.|\n)*') THEN 1 END), COUNT(CASE WHEN LENGTH("S") < 1 OR LENGTH("S") > 3 THEN 1 END), MAX("TS"), COUNT(CASE WHEN "N" IS NULL OR "S" IS NULL THEN 1 END), COUNT(CASE WHEN "N" IS NULL AND "S" IS NULL THEN 1 END), COUNT(CASE WHEN NOT COALESCE("TS" >= TO_TIMESTAMP_TZ(DATE_PART(EPOCH_NANOSECOND, CAST("D" AS TIMESTAMP_NTZ)), 9), FALSE) THEN 1 END), COUNT(CASE WHEN NOT CASE WHEN "N" > 0 THEN NOT "PRICE" IS NULL END THEN 1 END), COUNT(CASE WHEN CASE WHEN "N" > 0 THEN NOT "PRICE" IS NULL END IS NULL THEN 1 END), SUM("PRICE" * "N") FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') LEFT JOIN (SELECT DISTINCT "ID" AS "__column1" FROM "DB"."SCRATCH"."OTHER" AT (STATEMENT => 'QUERY-ID')) AS "lookup" ON "N" = "lookup"."__column1";

-- one grouping of SCRATCH.T by N
SELECT COUNT(CASE WHEN "__size0" > 1 THEN 1 END), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END), COUNT(CASE WHEN "__size1" > 1 THEN 1 END), SUM(CASE WHEN "__size1" > 1 THEN "__size1" END) FROM (SELECT COUNT(CASE WHEN NOT "N" IS NULL THEN 1 END) AS "__size0", COUNT(CASE WHEN TRUE THEN 1 END) AS "__size1" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') GROUP BY "N" HAVING COUNT(CASE WHEN NOT "N" IS NULL THEN 1 END) > 1 OR COUNT(CASE WHEN TRUE THEN 1 END) > 1) AS "groups";

-- one grouped scan of SCRATCH.T for 2 counts and aggregates
SELECT "N", COUNT(*), COUNT(CASE WHEN "S" IS NULL THEN 1 END) FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') GROUP BY "N" LIMIT 1001;

-- one grouping of SCRATCH.T by N, S
SELECT COUNT(CASE WHEN "__size0" > 1 THEN 1 END), SUM(CASE WHEN "__size0" > 1 THEN "__size0" END) FROM (SELECT COUNT(*) AS "__size0" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID') WHERE NOT "N" IS NULL OR NOT "S" IS NULL GROUP BY "N", "S" HAVING COUNT(*) > 1) AS "groups";

-- one scan of SCRATCH.OTHER for 1 counts and aggregates
SELECT COUNT(*) FROM "DB"."SCRATCH"."OTHER" AT (STATEMENT => 'QUERY-ID');

-- joins SCRATCH.OTHER by key
SELECT COUNT(*), COUNT(CASE WHEN "difference" = 'missing' THEN 1 END), COUNT(CASE WHEN "difference" = 'extra' THEN 1 END), COUNT(CASE WHEN "difference" = 'changed' THEN 1 END) FROM (SELECT COALESCE("ours"."__column0", "theirs"."__column0") AS "ID", CASE WHEN "ours"."__column7" IS NULL THEN 'missing' WHEN "theirs"."__column7" IS NULL THEN 'extra' WHEN "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6" THEN 'changed' END AS "difference" FROM (SELECT "ID" AS "__column0", "N" AS "__column1", "PRICE" AS "__column2", "X" AS "__column3", "S" AS "__column4", "D" AS "__column5", "TS" AS "__column6", 1 AS "__column7" FROM "DB"."SCRATCH"."T" AT (STATEMENT => 'QUERY-ID')) AS "ours" FULL JOIN (SELECT "ID" AS "__column0", "N" AS "__column1", "PRICE" AS "__column2", "X" AS "__column3", "S" AS "__column4", "D" AS "__column5", "TS" AS "__column6", 1 AS "__column7" FROM "DB"."SCRATCH"."OTHER" AT (STATEMENT => 'QUERY-ID')) AS "theirs" ON "ours"."__column0" = "theirs"."__column0") AS "pairs";

-- n.not_null
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" IS NULL;

-- n.null
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE NOT "N" IS NULL;

-- n.unique
SELECT "ID", "N" FROM (SELECT "T".*, COUNT(*) OVER (PARTITION BY "N") AS "__window1" FROM "DB"."SCRATCH"."T") AS "T" WHERE NOT "N" IS NULL AND "__window1" > 1;

-- n.between
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" < 0 OR "N" > 9;

-- n.greater_than
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" <= 0;

-- n.at_least
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE NOT "N" IS NULL AND NOT "ID" IS NULL AND "N" < "ID";

-- n.less_than
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" >= 9;

-- n.at_most
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" > 9;

-- n.equals
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" <> 1;

-- n.not_equals
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" = 1;

-- n.references
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" LEFT JOIN (SELECT DISTINCT "ID" AS "__column1" FROM "DB"."SCRATCH"."OTHER") AS "lookup" ON "N" = "lookup"."__column1" WHERE NOT "N" IS NULL AND "lookup"."__column1" IS NULL;

-- all
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE "N" < 0 OR "N" >= 9;

-- any
SELECT "ID", "N" FROM "DB"."SCRATCH"."T" WHERE NOT "N" IS NULL AND "N" < 0;

-- x.at_least
SELECT "ID", "X" FROM "DB"."SCRATCH"."T" WHERE "X" < 0 OR "X" = CAST('NaN' AS FLOAT);

-- s.in
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE NOT "S" IN ('a', 'b');

-- s.not_in
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE "S" = 'c';

-- s.matches
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE NOT REGEXP_LIKE("S", '(.|\n)*(^[0-9A-Z_a-z]+\\.[0-9]$)(.|\n)*');

-- s.length
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE LENGTH("S") < 1 OR LENGTH("S") > 3;

-- s_by_n
SELECT "ID", "S" FROM "DB"."SCRATCH"."T" WHERE "S" IS NULL;

-- n+s.complete
SELECT "ID", "N", "S" FROM "DB"."SCRATCH"."T" WHERE "N" IS NULL OR "S" IS NULL;

-- n+s.unique
SELECT "ID", "N", "S" FROM (SELECT "T".*, COUNT(*) OVER (PARTITION BY "N", "S") AS "__window1" FROM "DB"."SCRATCH"."T") AS "T" WHERE (NOT "N" IS NULL OR NOT "S" IS NULL) AND "__window1" > 1;

-- n.group_row_count
SELECT "ID", "N" FROM (SELECT "T".*, COUNT(*) OVER (PARTITION BY "N") AS "__window1" FROM "DB"."SCRATCH"."T") AS "T" WHERE "__window1" > 1;

-- expect
SELECT "ID", "TS", "D" FROM "DB"."SCRATCH"."T" WHERE NOT COALESCE("TS" >= TO_TIMESTAMP_TZ(DATE_PART(EPOCH_NANOSECOND, CAST("D" AS TIMESTAMP_NTZ)), 9), FALSE);

-- when
SELECT "ID", "N", "PRICE" FROM "DB"."SCRATCH"."T" WHERE NOT CASE WHEN "N" > 0 THEN NOT "PRICE" IS NULL END;

-- reconcile
SELECT * FROM (SELECT COALESCE("ours"."__column0", "theirs"."__column0") AS "ID", CASE WHEN "ours"."__column7" IS NULL THEN 'missing' WHEN "theirs"."__column7" IS NULL THEN 'extra' WHEN "ours"."__column1" IS DISTINCT FROM "theirs"."__column1" OR "ours"."__column2" IS DISTINCT FROM "theirs"."__column2" OR "ours"."__column3" IS DISTINCT FROM "theirs"."__column3" OR "ours"."__column4" IS DISTINCT FROM "theirs"."__column4" OR "ours"."__column5" IS DISTINCT FROM "theirs"."__column5" OR "ours"."__column6" IS DISTINCT FROM "theirs"."__column6" THEN 'changed' END AS "difference" FROM (SELECT "ID" AS "__column0", "N" AS "__column1", "PRICE" AS "__column2", "X" AS "__column3", "S" AS "__column4", "D" AS "__column5", "TS" AS "__column6", 1 AS "__column7" FROM "DB"."SCRATCH"."T") AS "ours" FULL JOIN (SELECT "ID" AS "__column0", "N" AS "__column1", "PRICE" AS "__column2", "X" AS "__column3", "S" AS "__column4", "D" AS "__column5", "TS" AS "__column6", 1 AS "__column7" FROM "DB"."SCRATCH"."OTHER") AS "theirs" ON "ours"."__column0" = "theirs"."__column0") AS "pairs" WHERE NOT "difference" IS NULL;
