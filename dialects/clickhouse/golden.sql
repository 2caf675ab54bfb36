-- one scan of main.t for 71 counts and aggregates
SELECT COUNT(*), countIf("n" IS NULL), countIf(NOT ("n" IS NULL)), countIf("n" < 0 OR "n" > 9), countIf("n" <= 0), countIf(NOT ("n" IS NULL) AND NOT ("id" IS NULL) AND "n" < "id"), countIf("n" IS NULL OR "id" IS NULL), countIf("n" >= 9), countIf("n" > 9), countIf("n" <> 1), countIf("n" = 1), countIf(NOT ("n" IS NULL) AND "parent"."__key1" IS NULL), minOrNull("n"), maxOrNull("n"), countIf("n" < 0 OR "n" >= 9), countIf("n" IS NULL AND ("n" >= 0 AND "n" < 9) IS NULL), countIf(NOT ("n" IS NULL) AND "n" < 0), countIf("n" IS NULL AND ("n" IS NULL OR "n" >= 0) IS NULL), countIf(NOT ("n" IS NULL) AND FALSE), countIf(NOT COALESCE("n" = "id", "n" IS NULL AND "id" IS NULL)), countIf(COALESCE("n" = 9, FALSE)), sumOrNull("price"), countIf("price" IS NULL), CASE WHEN COUNT("price") >= 2 THEN stddevSampStable(CAST("price" AS Nullable(Float64))) END, countIf(NOT ("price" IS NULL) AND NOT COALESCE(CAST("price" AS Nullable(Float64)) BETWEEN "fences"."__low" AND "fences"."__high", TRUE)), countIf(NOT CASE WHEN "x" <> "x" OR 0 <> 0 THEN ("x" <> "x") >= (0 <> 0) ELSE "x" >= 0 END OR "x" <> "x"), countIf("x" IS NULL), countIf(NOT ("x" IS NULL) AND (NOT CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END OR NOT COALESCE("x" > "fences"."__low" AND "x" < "fences"."__high", TRUE))), countIf(NOT ("s" IN ('a', 'b'))), countIf("s" IS NULL), countIf("s" = 'c'), countIf(NOT match("s", '^[0-9A-Z_a-z]+\\.[0-9]$')), countIf(match("s", '[\\t-\\r ]')), countIf(NOT ("s" LIKE 'a\\_%')), countIf(("s" LIKE '%z')), countIf(NOT match("s", '^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$')), countIf(NOT match("s", '^([01]?[0-9]|2[0-3]):[0-5]?[0-9]$')), countIf(NOT ("s" IS NULL) AND (NOT match("s", '^[\\t\\n\\r ]*(\\[[\\t\\n\\r ]*|\\{[\\t\\n\\r ]*"([^\\x{0}-\\x{1F}"\\\\]|\\\\["/\\\\bfnrt]|\\\\u[0-9A-Fa-f]{4})*"[\\t\\n\\r ]*:[\\t\\n\\r ]*)*("([^\\x{0}-\\x{1F}"\\\\]|\\\\["/\\\\bfnrt]|\\\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([Ee][+\\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\\[[\\t\\n\\r ]*\\]|\\{[\\t\\n\\r ]*\\})[\\t\\n\\r ]*([\\]}][\\t\\n\\r ]*)*(,[\\t\\n\\r ]*("([^\\x{0}-\\x{1F}"\\\\]|\\\\["/\\\\bfnrt]|\\\\u[0-9A-Fa-f]{4})*"[\\t\\n\\r ]*:[\\t\\n\\r ]*)?(\\[[\\t\\n\\r ]*|\\{[\\t\\n\\r ]*"([^\\x{0}-\\x{1F}"\\\\]|\\\\["/\\\\bfnrt]|\\\\u[0-9A-Fa-f]{4})*"[\\t\\n\\r ]*:[\\t\\n\\r ]*)*("([^\\x{0}-\\x{1F}"\\\\]|\\\\["/\\\\bfnrt]|\\\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([Ee][+\\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\\[[\\t\\n\\r ]*\\]|\\{[\\t\\n\\r ]*\\})[\\t\\n\\r ]*([\\]}][\\t\\n\\r ]*)*)*$') OR NOT isValidJSON(replaceRegexpAll(replaceRegexpAll("s", '"([^"\\\\\\x00-\\x1f]|\\\\["\\\\/bfnrt]|\\\\u[0-9A-Fa-f]{4})*"', '""'), '-?(0|[1-9]\\d*)(\\.\\d+)?([Ee][+-]?\\d+)?|true|false|null|NaN|-?Infinity', '0')))), countIf(lengthUTF8("s") < 1 OR lengthUTF8("s") > 3), maxOrNull("ts"), countIf("n" IS NULL OR "s" IS NULL), countIf("id" IS NULL OR "n" IS NULL OR "price" IS NULL OR "x" IS NULL OR "s" IS NULL OR "d" IS NULL OR "ts" IS NULL), countIf(FALSE AND (NOT ("id" IS NULL) AND NOT ("n" IS NULL) AND NOT ("price" IS NULL) AND NOT ("x" IS NULL) AND NOT ("s" IS NULL) AND NOT ("d" IS NULL) AND NOT ("ts" IS NULL)) IS NULL), countIf("n" IS NULL AND "s" IS NULL), countIf(NOT COALESCE((ts >= d), FALSE)), countIf(NOT CASE WHEN (n > 0) THEN NOT ("price" IS NULL) END), countIf(CASE WHEN (n > 0) THEN NOT ("price" IS NULL) END IS NULL), (sum(price * n)), COUNT("id"), countIf((NOT ("price" IS NULL) OR NOT ("n" IS NULL)) AND ("price" IS NULL OR "n" IS NULL OR "price" <= CAST("n" AS Nullable(Decimal(76, 0))))), countIf("price" IS NULL AND "n" IS NULL), countIf((NOT ("id" IS NULL) OR NOT ("n" IS NULL)) AND ("id" IS NULL OR "n" IS NULL OR "id" <> "n")), countIf("id" IS NULL AND "n" IS NULL), countIf((NOT ("id" IS NULL) OR NOT ("n" IS NULL)) AND NOT (("id" IS DISTINCT FROM "n" AND NOT COALESCE("id" <> "id" AND "n" <> "n", FALSE)))), countIf((NOT ("id" IS NULL) OR NOT ("n" IS NULL)) AND ("id" IS NULL OR "n" IS NULL OR (CAST("id" AS Nullable(Int128)) + CAST("n" AS Nullable(Int128))) <> 2)), countIf((NOT ("n" IS NULL) OR NOT ("s" IS NULL)) AND NOT COALESCE("n" = 1 AND ("s" IS NULL OR "s" = 'a'), FALSE)), countIf(NOT ("s" IN ('a', (lower(s))))), countIf(("s" IN ('a', (lower(s)))) IS NULL), countIf("n" < 0 OR "n" > "id"), countIf(("n" >= 0 AND "n" <= "id") IS NULL), countIf(NOT match("s", '^a')), countIf((n > 9)), countIf((n > 9) IS NULL), countIf(TRIM("s") = ''), countIf((CAST(CAST("price" AS Nullable(Decimal(76, 2))) * 100 AS Nullable(Int256)) % 1) <> 0), minOrNull(lengthUTF8("s")), maxOrNull(lengthUTF8("s")), sumOrNull(CAST(lengthUTF8("s") AS Nullable(Int128))), countIf("d" IS NULL), countIf(CAST("d" AS Nullable(DateTime64(6))) >= CAST('2023-12-31 00:00:00' AS Nullable(DateTime64(6))) AND CAST("d" AS Nullable(DateTime64(6))) <= CAST('2024-01-02 00:00:00' AS Nullable(DateTime64(6)))), countIf((n < 0)) FROM "main"."t" LEFT ALL JOIN (SELECT toNullable("__key1") AS "__key1" FROM (SELECT DISTINCT "id" AS "__key1" FROM "main"."other")) AS "parent" ON "n" = "parent"."__key1" LEFT ALL JOIN (SELECT toNullable("__low") AS "__low", toNullable("__high") AS "__high" FROM (SELECT CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 1) END - (CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 2) END - CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 1) END) * 1.5 AS "__low", CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 2) END + (CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 2) END - CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 1) END) * 1.5 AS "__high" FROM "main"."t")) AS "fences" ON TRUE LEFT ALL JOIN (SELECT toNullable("__low") AS "__low", toNullable("__high") AS "__high" FROM (SELECT avgOrNull(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END AS Nullable(Float64))) - nullIf(CASE WHEN minOrNull(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) < maxOrNull(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) THEN CASE WHEN COUNT(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) >= 2 THEN stddevSampStable(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END AS Nullable(Float64))) END END, 0) * 3.0 AS "__low", avgOrNull(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END AS Nullable(Float64))) + nullIf(CASE WHEN minOrNull(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) < maxOrNull(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) THEN CASE WHEN COUNT(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) >= 2 THEN stddevSampStable(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END AS Nullable(Float64))) END END, 0) * 3.0 AS "__high" FROM "main"."t")) AS "fences" ON TRUE;

-- one grouping of main.t by n
SELECT countIf("__size0" > 1), sumOrNull(CASE WHEN "__size0" > 1 THEN "__size0" END), countIf("__size0" > 0), sumOrNull(CASE WHEN "__size0" > 0 THEN "__size0" END), countIf("__size0" > 0), sumOrNull(CASE WHEN "__size0" > 0 THEN "__size0" END), countIf("__size1" > 1), sumOrNull(CASE WHEN "__size1" > 1 THEN "__size1" END) FROM (SELECT countIf(NOT ("n" IS NULL)) AS "__size0", countIf(TRUE) AS "__size1" FROM "main"."t" GROUP BY "n" HAVING countIf(NOT ("n" IS NULL)) > 1 OR countIf(NOT ("n" IS NULL)) > 0 OR countIf(NOT ("n" IS NULL)) > 0 OR countIf(TRUE) > 1) AS "groups";

-- one scan of main.t for 2 counts and aggregates
SELECT COUNT(*), countIf(NOT ("n" IS NULL) AND NOT ("previous" IS NULL) AND "n" < "previous") FROM (SELECT "n", LAG(toNullable("n")) OVER (ORDER BY CASE WHEN NOT ("n" IS NULL) THEN "id" END, CASE WHEN NOT ("n" IS NULL) THEN "n" END) AS "previous" FROM "main"."t") AS "t";

-- one scan of main.t for 2 counts and aggregates
SELECT COUNT(*), countIf(NOT ("n" IS NULL) AND NOT ("previous" IS NULL) AND "n" >= "previous") FROM (SELECT "n", LAG(toNullable("n")) OVER (ORDER BY CASE WHEN NOT ("n" IS NULL) THEN "id" END, CASE WHEN NOT ("n" IS NULL) THEN "n" END DESC) AS "previous" FROM "main"."t") AS "t";

-- the distinct values of n
SELECT "__value", "__listed", COUNT(CASE WHEN "__listed" = 0 THEN 1 END) OVER () FROM (SELECT "__value", "__count", CASE WHEN "__value" IN (1, 2) THEN 1 ELSE 0 END AS "__listed" FROM (SELECT "n" AS "__value", COUNT(*) AS "__count" FROM "main"."t" WHERE NOT ("n" IS NULL) GROUP BY "n") AS "groups") AS "tally" ORDER BY "__value" = 1 DESC, "__listed", "__value" LIMIT 21;

-- the commonest values of n
SELECT "__value", "__count", "__listed" FROM (SELECT "__value", "__count", CASE WHEN "__value" = 1 THEN 1 ELSE 0 END AS "__listed" FROM (SELECT "n" AS "__value", COUNT(*) AS "__count" FROM "main"."t" WHERE NOT ("n" IS NULL) GROUP BY "n") AS "groups") AS "tally" ORDER BY "__count" DESC, "__listed" DESC, "__value" LIMIT 1001;

-- one scan of main.t for 5 counts and aggregates, apart because they need all values in one place
SELECT COUNT(*), CASE WHEN COUNT("price") >= 1 THEN arrayElement(quantilesExactWeighted(0.49999999999999, 0.50000000000001)("price", 1), 1) END, CASE WHEN COUNT("price") >= 1 THEN arrayElement(quantilesExactWeighted(0.49999999999999, 0.50000000000001)("price", 1), 2) END, CASE WHEN COUNT("price") >= 1 THEN arrayElement(quantilesExactWeighted(0.24999999999999, 0.74999999999999)("price", 1), 1) END, CASE WHEN COUNT("price") >= 1 THEN arrayElement(quantilesExactWeighted(0.24999999999999, 0.74999999999999)("price", 1), 2) END FROM "main"."t";

-- a histogram of price
SELECT "bin", COUNT(*) FROM (SELECT CASE WHEN "price" < 5 THEN CASE WHEN "price" < 0 THEN 0 ELSE 1 END ELSE CASE WHEN "price" <= 10 THEN 2 ELSE 3 END END AS "bin" FROM "main"."t" WHERE NOT ("price" IS NULL)) AS "bins" GROUP BY "bin";

-- one grouped scan of main.t for 2 counts and aggregates
SELECT "n", COUNT(*), countIf("s" IS NULL) FROM "main"."t" GROUP BY "n" LIMIT 1001;

-- one grouping of main.t by n, s
SELECT countIf("__size0" > 1), sumOrNull(CASE WHEN "__size0" > 1 THEN "__size0" END) FROM (SELECT COUNT(*) AS "__size0" FROM "main"."t" WHERE NOT ("n" IS NULL) OR NOT ("s" IS NULL) GROUP BY "n", "s" HAVING COUNT(*) > 1) AS "groups";

-- one scan of main.other for 2 counts and aggregates
SELECT COUNT(*), COUNT("id") FROM "main"."other";

-- joins main.other by key
SELECT COUNT(*), COUNT("ours"."__column0"), COUNT("theirs"."__column0"), countIf((("ours"."__column1" IS DISTINCT FROM "theirs"."__column1" AND NOT COALESCE("ours"."__column1" <> "ours"."__column1" AND "theirs"."__column1" <> "theirs"."__column1", FALSE)) OR ("ours"."__column2" IS DISTINCT FROM "theirs"."__column2" AND NOT COALESCE("ours"."__column2" <> "ours"."__column2" AND "theirs"."__column2" <> "theirs"."__column2", FALSE)) OR ("ours"."__column3" IS DISTINCT FROM "theirs"."__column3" AND NOT COALESCE("ours"."__column3" <> "ours"."__column3" AND "theirs"."__column3" <> "theirs"."__column3", FALSE)) OR ("ours"."__column4" IS DISTINCT FROM "theirs"."__column4" AND NOT COALESCE("ours"."__column4" <> "ours"."__column4" AND "theirs"."__column4" <> "theirs"."__column4", FALSE)) OR ("ours"."__column5" IS DISTINCT FROM "theirs"."__column5" AND NOT COALESCE("ours"."__column5" <> "ours"."__column5" AND "theirs"."__column5" <> "theirs"."__column5", FALSE)) OR ("ours"."__column6" IS DISTINCT FROM "theirs"."__column6" AND NOT COALESCE("ours"."__column6" <> "ours"."__column6" AND "theirs"."__column6" <> "theirs"."__column6", FALSE))) AND "ours"."__column0" = "theirs"."__column0") FROM (SELECT toNullable("__column0") AS "__column0", toNullable("__column1") AS "__column1", toNullable("__column2") AS "__column2", toNullable("__column3") AS "__column3", toNullable("__column4") AS "__column4", toNullable("__column5") AS "__column5", toNullable("__column6") AS "__column6", toNullable("__column7") AS "__column7" FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "main"."t")) AS "ours" FULL ALL JOIN (SELECT toNullable("__column0") AS "__column0", toNullable("__column1") AS "__column1", toNullable("__column2") AS "__column2", toNullable("__column3") AS "__column3", toNullable("__column4") AS "__column4", toNullable("__column5") AS "__column5", toNullable("__column6") AS "__column6", toNullable("__column7") AS "__column7" FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "main"."other")) AS "theirs" ON "ours"."__column0" = "theirs"."__column0";

-- one grouping of main.t by s
SELECT countIf("__size0" > 1), sumOrNull(CASE WHEN "__size0" > 1 THEN "__size0" END) FROM (SELECT COUNT(*) AS "__size0" FROM "main"."t" WHERE NOT ("s" IS NULL) GROUP BY "s" HAVING COUNT(*) > 1) AS "groups";

-- one scan of main.t for 2 counts and aggregates
SELECT COUNT(*), countIf(NOT COALESCE("n" < "id", FALSE) OR NOT COALESCE("id" <= "next_start", "from_the_end" = 1)) FROM (SELECT "n", "id", LEAD(toNullable("n")) OVER (ORDER BY "n" ASC, "id" ASC) AS "next_start", ROW_NUMBER() OVER (ORDER BY "n" DESC, "id" DESC) AS "from_the_end" FROM "main"."t") AS "t";

-- one scan of main.t for 2 counts and aggregates
SELECT COUNT(*), countIf(NOT ("d" IS NULL) AND NOT ("previous" IS NULL) AND NOT COALESCE(CAST("d" AS Nullable(DateTime64(6))) = CAST("previous" + INTERVAL '1' DAY AS Nullable(DateTime64(6))), FALSE)) FROM (SELECT "t".*, LAG(toNullable("d")) OVER (ORDER BY "d") AS "previous" FROM "main"."t") AS "t";

-- the groups of main.t that are out of bounds
SELECT COUNT(*) FROM (SELECT "n", CAST(COUNT(CASE WHEN NOT ("price" IS NULL) THEN 1 END) AS Nullable(Float64)) / nullIf(COUNT(*), 0) AS "not_null_rate" FROM "main"."t" GROUP BY "n" HAVING (CAST(COUNT(CASE WHEN NOT ("price" IS NULL) THEN 1 END) AS Nullable(Float64)) / nullIf(COUNT(*), 0)) < 0.5) AS "groups";

-- the commonest values of main.t
SELECT "ranked" IN (1) FROM (SELECT "n" AS "ranked", COUNT(*) AS "copies" FROM "main"."t" GROUP BY "n") AS "counted" ORDER BY "copies" DESC, "ranked" LIMIT 1;

-- the value of a check's query
SELECT * FROM (SELECT count(*) FROM "main"."t") AS "query" LIMIT 2;

-- compares the rows of two queries
SELECT sumOrNull("__count"), sumOrNull(CASE WHEN "surplus" > 0 THEN "surplus" END), sumOrNull(CASE WHEN "surplus" < 0 THEN "surplus" END) FROM (SELECT "__column0", sumOrNull("__sign") AS "surplus", COUNT(*) AS "__count" FROM (SELECT "id" AS "__column0", 1 AS "__sign" FROM (SELECT id FROM "main"."t") AS "query" UNION ALL SELECT "id" AS "__column0", -1 AS "__sign" FROM (SELECT id FROM "main".other) AS "query") AS "both_sides" GROUP BY "__column0") AS "groups";

-- n.not_null
SELECT "id", "n" FROM "main"."t" WHERE "n" IS NULL SETTINGS final = 1, session_timezone = 'UTC';

-- n.null
SELECT "id", "n" FROM "main"."t" WHERE "n" IS NOT NULL SETTINGS final = 1, session_timezone = 'UTC';

-- n.unique
SELECT "id", "n" FROM (SELECT "id", "n", COUNT(*) OVER (PARTITION BY "n") AS "copies" FROM "main"."t") AS "t" WHERE "n" IS NOT NULL AND "copies" > 1 SETTINGS final = 1, session_timezone = 'UTC';

-- n.between
SELECT "id", "n" FROM "main"."t" WHERE "n" < 0 OR "n" > 9 SETTINGS final = 1, session_timezone = 'UTC';

-- n.greater_than
SELECT "id", "n" FROM "main"."t" WHERE "n" <= 0 SETTINGS final = 1, session_timezone = 'UTC';

-- n.at_least
SELECT "id", "n" FROM "main"."t" WHERE "n" IS NOT NULL AND "id" IS NOT NULL AND "n" < "id" SETTINGS final = 1, session_timezone = 'UTC';

-- n.less_than
SELECT "id", "n" FROM "main"."t" WHERE "n" >= 9 SETTINGS final = 1, session_timezone = 'UTC';

-- n.at_most
SELECT "id", "n" FROM "main"."t" WHERE "n" > 9 SETTINGS final = 1, session_timezone = 'UTC';

-- n.equals
SELECT "id", "n" FROM "main"."t" WHERE "n" <> 1 SETTINGS final = 1, session_timezone = 'UTC';

-- n.not_equals
SELECT "id", "n" FROM "main"."t" WHERE "n" = 1 SETTINGS final = 1, session_timezone = 'UTC';

-- n.references
SELECT "id", "n" FROM "main"."t" WHERE "n" IS NOT NULL AND NOT EXISTS(SELECT 1 FROM "main"."other" AS "parent" WHERE "parent"."id" = "t"."n") SETTINGS final = 1, session_timezone = 'UTC';

-- all
SELECT "id", "n" FROM "main"."t" WHERE "n" < 0 OR "n" >= 9 SETTINGS final = 1, session_timezone = 'UTC';

-- any
SELECT "id", "n" FROM "main"."t" WHERE "n" IS NOT NULL AND "n" < 0 SETTINGS final = 1, session_timezone = 'UTC';

-- n.increasing
SELECT "id", "n" FROM (SELECT "id", "n", LAG(toNullable("n")) OVER (ORDER BY CASE WHEN NOT ("n" IS NULL) THEN "id" END, CASE WHEN NOT ("n" IS NULL) THEN "n" END) AS "previous" FROM "main"."t") AS "t" WHERE "n" IS NOT NULL AND "previous" IS NOT NULL AND "n" < "previous" SETTINGS final = 1, session_timezone = 'UTC';

-- n.decreasing
SELECT "id", "n" FROM (SELECT "id", "n", LAG(toNullable("n")) OVER (ORDER BY CASE WHEN NOT ("n" IS NULL) THEN "id" END, CASE WHEN NOT ("n" IS NULL) THEN "n" END DESC) AS "previous" FROM "main"."t") AS "t" WHERE "n" IS NOT NULL AND "previous" IS NOT NULL AND "n" >= "previous" SETTINGS final = 1, session_timezone = 'UTC';

-- n.data_type
SELECT "id", "n" FROM "main"."t" WHERE "n" IS NOT NULL AND FALSE SETTINGS final = 1, session_timezone = 'UTC';

-- n.same_as
SELECT "id", "n" FROM "main"."t" WHERE NOT COALESCE("n" = "id", "n" IS NULL AND "id" IS NULL) SETTINGS final = 1, session_timezone = 'UTC';

-- n.differs_from
SELECT "id", "n" FROM "main"."t" WHERE COALESCE("n" = 9, FALSE) SETTINGS final = 1, session_timezone = 'UTC';

-- price.no_outliers
SELECT "id", "price" FROM "main"."t" LEFT ALL JOIN (SELECT toNullable("__low") AS "__low", toNullable("__high") AS "__high" FROM (SELECT CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 1) END - (CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 2) END - CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 1) END) * 1.5 AS "__low", CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 2) END + (CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 2) END - CASE WHEN COUNT(CAST("price" AS Nullable(Float64))) >= 1 THEN arrayElement(quantilesExactInclusive(0.25, 0.75)(CAST("price" AS Nullable(Float64))), 1) END) * 1.5 AS "__high" FROM "main"."t")) AS "fences" ON TRUE WHERE "price" IS NOT NULL AND NOT COALESCE(CAST("price" AS Nullable(Float64)) BETWEEN "fences"."__low" AND "fences"."__high", TRUE) SETTINGS final = 1, session_timezone = 'UTC';

-- x.at_least
SELECT "id", "x" FROM "main"."t" WHERE NOT CASE WHEN "x" <> "x" OR 0 <> 0 THEN ("x" <> "x") >= (0 <> 0) ELSE "x" >= 0 END OR "x" <> "x" SETTINGS final = 1, session_timezone = 'UTC';

-- x.z_score
SELECT "id", "x" FROM "main"."t" LEFT ALL JOIN (SELECT toNullable("__low") AS "__low", toNullable("__high") AS "__high" FROM (SELECT avgOrNull(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END AS Nullable(Float64))) - nullIf(CASE WHEN minOrNull(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) < maxOrNull(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) THEN CASE WHEN COUNT(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) >= 2 THEN stddevSampStable(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END AS Nullable(Float64))) END END, 0) * 3.0 AS "__low", avgOrNull(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END AS Nullable(Float64))) + nullIf(CASE WHEN minOrNull(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) < maxOrNull(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) THEN CASE WHEN COUNT(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END) >= 2 THEN stddevSampStable(CAST(CASE WHEN CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END THEN "x" END AS Nullable(Float64))) END END, 0) * 3.0 AS "__high" FROM "main"."t")) AS "fences" ON TRUE WHERE "x" IS NOT NULL AND (NOT CASE WHEN ABS("x") <> ABS("x") OR CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64)) THEN (ABS("x") <> ABS("x")) < (CAST('Infinity' AS Nullable(Float64)) <> CAST('Infinity' AS Nullable(Float64))) ELSE ABS("x") < CAST('Infinity' AS Nullable(Float64)) END OR NOT COALESCE("x" > "fences"."__low" AND "x" < "fences"."__high", TRUE)) SETTINGS final = 1, session_timezone = 'UTC';

-- s.in
SELECT "id", "s" FROM "main"."t" WHERE "s" NOT IN ('a', 'b') SETTINGS final = 1, session_timezone = 'UTC';

-- s.not_in
SELECT "id", "s" FROM "main"."t" WHERE "s" = 'c' SETTINGS final = 1, session_timezone = 'UTC';

-- s.matches
SELECT "id", "s" FROM "main"."t" WHERE NOT match("s", '^[0-9A-Z_a-z]+\\.[0-9]$') SETTINGS final = 1, session_timezone = 'UTC';

-- s.not_matches
SELECT "id", "s" FROM "main"."t" WHERE match("s", '[\\t-\\r ]') SETTINGS final = 1, session_timezone = 'UTC';

-- s.like
SELECT "id", "s" FROM "main"."t" WHERE "s" NOT LIKE 'a\\_%' SETTINGS final = 1, session_timezone = 'UTC';

-- s.not_like
SELECT "id", "s" FROM "main"."t" WHERE ("s" LIKE '%z') SETTINGS final = 1, session_timezone = 'UTC';

-- s.format
SELECT "id", "s" FROM "main"."t" WHERE NOT match("s", '^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$') SETTINGS final = 1, session_timezone = 'UTC';

-- s.strftime
SELECT "id", "s" FROM "main"."t" WHERE NOT match("s", '^([01]?[0-9]|2[0-3]):[0-5]?[0-9]$') SETTINGS final = 1, session_timezone = 'UTC';

-- s.json
SELECT "id", "s" FROM "main"."t" WHERE "s" IS NOT NULL AND (NOT match("s", '^[\\t\\n\\r ]*(\\[[\\t\\n\\r ]*|\\{[\\t\\n\\r ]*"([^\\x{0}-\\x{1F}"\\\\]|\\\\["/\\\\bfnrt]|\\\\u[0-9A-Fa-f]{4})*"[\\t\\n\\r ]*:[\\t\\n\\r ]*)*("([^\\x{0}-\\x{1F}"\\\\]|\\\\["/\\\\bfnrt]|\\\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([Ee][+\\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\\[[\\t\\n\\r ]*\\]|\\{[\\t\\n\\r ]*\\})[\\t\\n\\r ]*([\\]}][\\t\\n\\r ]*)*(,[\\t\\n\\r ]*("([^\\x{0}-\\x{1F}"\\\\]|\\\\["/\\\\bfnrt]|\\\\u[0-9A-Fa-f]{4})*"[\\t\\n\\r ]*:[\\t\\n\\r ]*)?(\\[[\\t\\n\\r ]*|\\{[\\t\\n\\r ]*"([^\\x{0}-\\x{1F}"\\\\]|\\\\["/\\\\bfnrt]|\\\\u[0-9A-Fa-f]{4})*"[\\t\\n\\r ]*:[\\t\\n\\r ]*)*("([^\\x{0}-\\x{1F}"\\\\]|\\\\["/\\\\bfnrt]|\\\\u[0-9A-Fa-f]{4})*"|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([Ee][+\\-]?[0-9]+)?|true|false|null|NaN|-?Infinity|\\[[\\t\\n\\r ]*\\]|\\{[\\t\\n\\r ]*\\})[\\t\\n\\r ]*([\\]}][\\t\\n\\r ]*)*)*$') OR NOT isValidJSON(replaceRegexpAll(replaceRegexpAll("s", '"([^"\\\\\\x00-\\x1f]|\\\\["\\\\/bfnrt]|\\\\u[0-9A-Fa-f]{4})*"', '""'), '-?(0|[1-9]\\d*)(\\.\\d+)?([Ee][+-]?\\d+)?|true|false|null|NaN|-?Infinity', '0'))) SETTINGS final = 1, session_timezone = 'UTC';

-- s.length
SELECT "id", "s" FROM "main"."t" WHERE lengthUTF8("s") < 1 OR lengthUTF8("s") > 3 SETTINGS final = 1, session_timezone = 'UTC';

-- s_by_n
SELECT "id", "s" FROM "main"."t" WHERE "s" IS NULL SETTINGS final = 1, session_timezone = 'UTC';

-- n+s.complete
SELECT "id", "n", "s" FROM "main"."t" WHERE "n" IS NULL OR "s" IS NULL SETTINGS final = 1, session_timezone = 'UTC';

-- every_column
SELECT "id", "n", "price", "x", "s", "d", "ts" FROM "main"."t" WHERE "id" IS NULL OR "n" IS NULL OR "price" IS NULL OR "x" IS NULL OR "s" IS NULL OR "d" IS NULL OR "ts" IS NULL SETTINGS final = 1, session_timezone = 'UTC';

-- n+s.unique
SELECT "id", "n", "s" FROM (SELECT "id", "n", "s", COUNT(*) OVER (PARTITION BY "n", "s") AS "copies" FROM "main"."t") AS "t" WHERE ("n" IS NOT NULL OR "s" IS NOT NULL) AND "copies" > 1 SETTINGS final = 1, session_timezone = 'UTC';

-- n.group_row_count
SELECT "id", "n" FROM (SELECT "id", "n", COUNT(*) OVER (PARTITION BY "n") AS "copies" FROM "main"."t") AS "t" WHERE "copies" > 1 SETTINGS final = 1, session_timezone = 'UTC';

-- expect
SELECT "id", "ts", "d" FROM "main"."t" WHERE (ts >= d) IS NOT TRUE SETTINGS final = 1, session_timezone = 'UTC';

-- when
SELECT "id", "n", "price" FROM "main"."t" WHERE (n > 0) AND "price" IS NULL SETTINGS final = 1, session_timezone = 'UTC';

-- reconcile
SELECT COALESCE("ours"."__column0", "theirs"."__column0") AS "id", CASE WHEN "ours"."__column7" IS NULL THEN 'missing' WHEN "theirs"."__column7" IS NULL THEN 'extra' WHEN ("ours"."__column1" IS DISTINCT FROM "theirs"."__column1" AND NOT COALESCE("ours"."__column1" <> "ours"."__column1" AND "theirs"."__column1" <> "theirs"."__column1", FALSE)) OR ("ours"."__column2" IS DISTINCT FROM "theirs"."__column2" AND NOT COALESCE("ours"."__column2" <> "ours"."__column2" AND "theirs"."__column2" <> "theirs"."__column2", FALSE)) OR ("ours"."__column3" IS DISTINCT FROM "theirs"."__column3" AND NOT COALESCE("ours"."__column3" <> "ours"."__column3" AND "theirs"."__column3" <> "theirs"."__column3", FALSE)) OR ("ours"."__column4" IS DISTINCT FROM "theirs"."__column4" AND NOT COALESCE("ours"."__column4" <> "ours"."__column4" AND "theirs"."__column4" <> "theirs"."__column4", FALSE)) OR ("ours"."__column5" IS DISTINCT FROM "theirs"."__column5" AND NOT COALESCE("ours"."__column5" <> "ours"."__column5" AND "theirs"."__column5" <> "theirs"."__column5", FALSE)) OR ("ours"."__column6" IS DISTINCT FROM "theirs"."__column6" AND NOT COALESCE("ours"."__column6" <> "ours"."__column6" AND "theirs"."__column6" <> "theirs"."__column6", FALSE)) THEN 'changed' END AS "difference" FROM (SELECT toNullable("__column0") AS "__column0", toNullable("__column1") AS "__column1", toNullable("__column2") AS "__column2", toNullable("__column3") AS "__column3", toNullable("__column4") AS "__column4", toNullable("__column5") AS "__column5", toNullable("__column6") AS "__column6", toNullable("__column7") AS "__column7" FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "main"."t")) AS "ours" FULL ALL JOIN (SELECT toNullable("__column0") AS "__column0", toNullable("__column1") AS "__column1", toNullable("__column2") AS "__column2", toNullable("__column3") AS "__column3", toNullable("__column4") AS "__column4", toNullable("__column5") AS "__column5", toNullable("__column6") AS "__column6", toNullable("__column7") AS "__column7" FROM (SELECT "id" AS "__column0", "n" AS "__column1", "price" AS "__column2", "x" AS "__column3", "s" AS "__column4", "d" AS "__column5", "ts" AS "__column6", 1 AS "__column7" FROM "main"."other")) AS "theirs" ON "ours"."__column0" = "theirs"."__column0" WHERE "ours"."__column7" IS NULL OR "theirs"."__column7" IS NULL OR ("ours"."__column1" IS DISTINCT FROM "theirs"."__column1" AND NOT COALESCE("ours"."__column1" <> "ours"."__column1" AND "theirs"."__column1" <> "theirs"."__column1", FALSE)) OR ("ours"."__column2" IS DISTINCT FROM "theirs"."__column2" AND NOT COALESCE("ours"."__column2" <> "ours"."__column2" AND "theirs"."__column2" <> "theirs"."__column2", FALSE)) OR ("ours"."__column3" IS DISTINCT FROM "theirs"."__column3" AND NOT COALESCE("ours"."__column3" <> "ours"."__column3" AND "theirs"."__column3" <> "theirs"."__column3", FALSE)) OR ("ours"."__column4" IS DISTINCT FROM "theirs"."__column4" AND NOT COALESCE("ours"."__column4" <> "ours"."__column4" AND "theirs"."__column4" <> "theirs"."__column4", FALSE)) OR ("ours"."__column5" IS DISTINCT FROM "theirs"."__column5" AND NOT COALESCE("ours"."__column5" <> "ours"."__column5" AND "theirs"."__column5" <> "theirs"."__column5", FALSE)) OR ("ours"."__column6" IS DISTINCT FROM "theirs"."__column6" AND NOT COALESCE("ours"."__column6" <> "ours"."__column6" AND "theirs"."__column6" <> "theirs"."__column6", FALSE)) SETTINGS final = 1, session_timezone = 'UTC';

-- price+n.exceeds
SELECT "id", "price", "n" FROM "main"."t" WHERE ("price" IS NOT NULL OR "n" IS NOT NULL) AND ("price" IS NULL OR "n" IS NULL OR "price" <= CAST("n" AS Nullable(Decimal(76, 0)))) SETTINGS final = 1, session_timezone = 'UTC';

-- id+n.all_equal
SELECT "id", "n" FROM "main"."t" WHERE ("id" IS NOT NULL OR "n" IS NOT NULL) AND ("id" IS NULL OR "n" IS NULL OR "id" <> "n") SETTINGS final = 1, session_timezone = 'UTC';

-- id+n.all_different
SELECT "id", "n" FROM "main"."t" WHERE ("id" IS NOT NULL OR "n" IS NOT NULL) AND NOT (("id" IS DISTINCT FROM "n" AND NOT COALESCE("id" <> "id" AND "n" <> "n", FALSE))) SETTINGS final = 1, session_timezone = 'UTC';

-- id+n.row_sum
SELECT "id", "n" FROM "main"."t" WHERE ("id" IS NOT NULL OR "n" IS NOT NULL) AND ("id" IS NULL OR "n" IS NULL OR (CAST("id" AS Nullable(Int128)) + CAST("n" AS Nullable(Int128))) <> 2) SETTINGS final = 1, session_timezone = 'UTC';

-- n+s.combination_in
SELECT "id", "n", "s" FROM "main"."t" WHERE ("n" IS NOT NULL OR "s" IS NOT NULL) AND ("n" = 1 AND ("s" IS NULL OR "s" = 'a')) IS NOT TRUE SETTINGS final = 1, session_timezone = 'UTC';

-- s.sql_in
SELECT "id", "s" FROM "main"."t" WHERE "s" NOT IN ('a', (lower(s))) SETTINGS final = 1, session_timezone = 'UTC';

-- n.sql_between
SELECT "id", "n" FROM "main"."t" WHERE "n" < 0 OR "n" > "id" SETTINGS final = 1, session_timezone = 'UTC';

-- s.sql_matches
SELECT "id", "s" FROM "main"."t" WHERE NOT match("s", '^a') SETTINGS final = 1, session_timezone = 'UTC';

-- s.sql_unique
SELECT "id", "s" FROM (SELECT "id", "s", COUNT(*) OVER (PARTITION BY "s") AS "copies" FROM "main"."t") AS "t" WHERE "s" IS NOT NULL AND "copies" > 1 SETTINGS final = 1, session_timezone = 'UTC';

-- n.sql_references
SELECT "id", "n" FROM "main"."t" WHERE "n" IS NOT NULL AND NOT EXISTS(SELECT 1 FROM "main"."other" AS "parent" WHERE "parent"."id" = "t"."n") SETTINGS final = 1, session_timezone = 'UTC';

-- none
SELECT "id", "n" FROM "main"."t" WHERE (n > 9) SETTINGS final = 1, session_timezone = 'UTC';

-- s.not_blank
SELECT "id", "s" FROM "main"."t" WHERE TRIM("s") = '' SETTINGS final = 1, session_timezone = 'UTC';

-- price.multiple_of
SELECT "id", "price" FROM "main"."t" WHERE (CAST(CAST("price" AS Nullable(Decimal(76, 2))) * 100 AS Nullable(Int256)) % 1) <> 0 SETTINGS final = 1, session_timezone = 'UTC';

-- no_overlaps
SELECT "id", "n" FROM (SELECT "id", "n", LEAD(toNullable("n")) OVER (ORDER BY "n" ASC, "id" ASC) AS "next_start", ROW_NUMBER() OVER (ORDER BY "n" DESC, "id" DESC) AS "from_the_end" FROM "main"."t") AS "t" WHERE ("n" < "id") IS NOT TRUE OR NOT COALESCE("id" <= "next_start", "from_the_end" = 1) SETTINGS final = 1, session_timezone = 'UTC';

-- d.sequential
SELECT "id", "d" FROM (SELECT "t".*, LAG(toNullable("d")) OVER (ORDER BY "d") AS "previous" FROM "main"."t") AS "t" WHERE "d" IS NOT NULL AND "previous" IS NOT NULL AND (CAST("d" AS Nullable(DateTime64(6))) = CAST("previous" + INTERVAL '1' DAY AS Nullable(DateTime64(6)))) IS NOT TRUE SETTINGS final = 1, session_timezone = 'UTC', asterisk_include_materialized_columns = 1, asterisk_include_alias_columns = 1;

-- price.group_metric
SELECT "n", CAST(COUNT(CASE WHEN NOT ("price" IS NULL) THEN 1 END) AS Nullable(Float64)) / nullIf(COUNT(*), 0) AS "not_null_rate" FROM "main"."t" GROUP BY "n" HAVING (CAST(COUNT(CASE WHEN NOT ("price" IS NULL) THEN 1 END) AS Nullable(Float64)) / nullIf(COUNT(*), 0)) < 0.5 SETTINGS final = 1, session_timezone = 'UTC';

-- no_rows
SELECT * FROM (SELECT id FROM "main"."t" WHERE n < 0) SETTINGS final = 1, session_timezone = 'UTC';

-- query_equals
SELECT "__column0" AS "id", "surplus" FROM (SELECT "__column0", sumOrNull("__sign") AS "surplus", COUNT(*) AS "__count" FROM (SELECT "id" AS "__column0", 1 AS "__sign" FROM (SELECT id FROM "main"."t") AS "query" UNION ALL SELECT "id" AS "__column0", -1 AS "__sign" FROM (SELECT id FROM "main".other) AS "query") AS "both_sides" GROUP BY "__column0") AS "groups" WHERE "surplus" > 0 OR "surplus" < 0 SETTINGS final = 1, session_timezone = 'UTC';
