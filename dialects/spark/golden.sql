-- one scan of default.t for 71 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN `n` IS NULL THEN 1 END), COUNT(CASE WHEN NOT `n` IS NULL THEN 1 END), COUNT(CASE WHEN `n` < 0 OR `n` > 9 THEN 1 END), COUNT(CASE WHEN `n` <= 0 THEN 1 END), COUNT(CASE WHEN NOT `n` IS NULL AND NOT `id` IS NULL AND `n` < `id` THEN 1 END), COUNT(CASE WHEN `n` IS NULL OR `id` IS NULL THEN 1 END), COUNT(CASE WHEN `n` >= 9 THEN 1 END), COUNT(CASE WHEN `n` > 9 THEN 1 END), COUNT(CASE WHEN `n` <> 1 THEN 1 END), COUNT(CASE WHEN `n` = 1 THEN 1 END), COUNT(CASE WHEN NOT `n` IS NULL AND `parent`.`__key1` IS NULL THEN 1 END), MIN(`n`), MAX(`n`), COUNT(CASE WHEN `n` < 0 OR `n` >= 9 THEN 1 END), COUNT(CASE WHEN `n` IS NULL AND (`n` >= 0 AND `n` < 9) IS NULL THEN 1 END), COUNT(CASE WHEN NOT `n` IS NULL AND `n` < 0 THEN 1 END), COUNT(CASE WHEN `n` IS NULL AND (`n` IS NULL OR `n` >= 0) IS NULL THEN 1 END), COUNT(CASE WHEN NOT `n` IS NULL AND FALSE THEN 1 END), COUNT(CASE WHEN NOT COALESCE(`n` = `id`, `n` IS NULL AND `id` IS NULL) THEN 1 END), COUNT(CASE WHEN COALESCE(`n` = 9, FALSE) THEN 1 END), SUM(`price`), COUNT(CASE WHEN `price` IS NULL THEN 1 END), STDDEV_SAMP(CAST(`price` AS DOUBLE)), COUNT(CASE WHEN NOT `price` IS NULL AND NOT COALESCE(CAST(`price` AS DOUBLE) BETWEEN `fences`.`__low` AND `fences`.`__high`, TRUE) THEN 1 END), COUNT(CASE WHEN `x` < 0 OR `x` = CAST('NaN' AS double) THEN 1 END), COUNT(CASE WHEN `x` IS NULL THEN 1 END), COUNT(CASE WHEN NOT `x` IS NULL AND (ABS(`x`) >= CAST('Infinity' AS DOUBLE) OR NOT COALESCE(`x` > `fences`.`__low` AND `x` < `fences`.`__high`, TRUE)) THEN 1 END), COUNT(CASE WHEN NOT `s` IN ('a', 'b') THEN 1 END), COUNT(CASE WHEN `s` IS NULL THEN 1 END), COUNT(CASE WHEN `s` = 'c' THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE(`s`, '^[0-9A-Z_a-z]+\\.[0-9]\\z') THEN 1 END), COUNT(CASE WHEN REGEXP_LIKE(`s`, '[\\t-\\r ]') THEN 1 END), COUNT(CASE WHEN NOT (`s` LIKE 'a!_%' ESCAPE '!') THEN 1 END), COUNT(CASE WHEN (`s` LIKE '%z') THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE(`s`, '^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\\z') THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE(`s`, '^([01]?[0-9]|2[0-3]):[0-5]?[0-9]\\z') THEN 1 END), COUNT(CASE WHEN NOT `s` IS NULL AND NOT REGEXP_LIKE(AGGREGATE(SEQUENCE(0, LEAST(REGEXP_COUNT(`s`, '[\\[{]'), 1000)), REGEXP_REPLACE(REGEXP_REPLACE(`s`, '"([^"\\\\\\x00-\\x1f]|\\\\["\\\\/bfnrt]|\\\\u[0-9A-Fa-f]{4})*+"', '""'), '-?(0|[1-9]\\d*)(\\.\\d+)?([Ee][+-]?\\d+)?|true|false|null|NaN|-?Infinity', '0'), (rest, level) -> REGEXP_REPLACE(rest, '\\[([ \\t\\n\\r]*(0|"")[ \\t\\n\\r]*(,[ \\t\\n\\r]*(0|"")[ \\t\\n\\r]*)*+|[ \\t\\n\\r]*)\\]|\\{([ \\t\\n\\r]*""[ \\t\\n\\r]*:[ \\t\\n\\r]*(0|"")[ \\t\\n\\r]*(,[ \\t\\n\\r]*""[ \\t\\n\\r]*:[ \\t\\n\\r]*(0|"")[ \\t\\n\\r]*)*+|[ \\t\\n\\r]*)\\}', '0')), '^[ \\t\\n\\r]*(0|"")[ \\t\\n\\r]*\\z') THEN 1 END), COUNT(CASE WHEN LENGTH(`s`) < 1 OR LENGTH(`s`) > 3 THEN 1 END), MAX(`ts`), COUNT(CASE WHEN `n` IS NULL OR `s` IS NULL THEN 1 END), COUNT(CASE WHEN `id` IS NULL OR `n` IS NULL OR `price` IS NULL OR `x` IS NULL OR `s` IS NULL OR `d` IS NULL OR `ts` IS NULL THEN 1 END), COUNT(CASE WHEN FALSE AND (NOT `id` IS NULL AND NOT `n` IS NULL AND NOT `price` IS NULL AND NOT `x` IS NULL AND NOT `s` IS NULL AND NOT `d` IS NULL AND NOT `ts` IS NULL) IS NULL THEN 1 END), COUNT(CASE WHEN `n` IS NULL AND `s` IS NULL THEN 1 END), COUNT(CASE WHEN NOT COALESCE((ts >= d), FALSE) THEN 1 END), COUNT(CASE WHEN NOT CASE WHEN (n > 0) THEN NOT `price` IS NULL END THEN 1 END), COUNT(CASE WHEN CASE WHEN (n > 0) THEN NOT `price` IS NULL END IS NULL THEN 1 END), (sum(price * n)), COUNT(`id`), COUNT(CASE WHEN (NOT `price` IS NULL OR NOT `n` IS NULL) AND (`price` IS NULL OR `n` IS NULL OR `price` <= `n`) THEN 1 END), COUNT(CASE WHEN `price` IS NULL AND `n` IS NULL THEN 1 END), COUNT(CASE WHEN (NOT `id` IS NULL OR NOT `n` IS NULL) AND (`id` IS NULL OR `n` IS NULL OR `id` <> `n`) THEN 1 END), COUNT(CASE WHEN `id` IS NULL AND `n` IS NULL THEN 1 END), COUNT(CASE WHEN (NOT `id` IS NULL OR NOT `n` IS NULL) AND NOT (`id` IS DISTINCT FROM `n`) THEN 1 END), COUNT(CASE WHEN (NOT `id` IS NULL OR NOT `n` IS NULL) AND (`id` IS NULL OR `n` IS NULL OR (CAST(`id` AS DECIMAL(20, 0)) + CAST(`n` AS DECIMAL(20, 0))) <> 2) THEN 1 END), COUNT(CASE WHEN (NOT `n` IS NULL OR NOT `s` IS NULL) AND NOT COALESCE(`n` = 1 AND (`s` IS NULL OR `s` = 'a'), FALSE) THEN 1 END), COUNT(CASE WHEN NOT `s` IN ('a', (lower(s))) THEN 1 END), COUNT(CASE WHEN (`s` IN ('a', (lower(s)))) IS NULL THEN 1 END), COUNT(CASE WHEN `n` < 0 OR `n` > `id` THEN 1 END), COUNT(CASE WHEN (`n` >= 0 AND `n` <= `id`) IS NULL THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE(`s`, '^a') THEN 1 END), COUNT(CASE WHEN (n > 9) THEN 1 END), COUNT(CASE WHEN (n > 9) IS NULL THEN 1 END), COUNT(CASE WHEN TRIM(`s`) = '' THEN 1 END), COUNT(CASE WHEN (`price` % 0.01) <> 0 THEN 1 END), MIN(LENGTH(`s`)), MAX(LENGTH(`s`)), SUM(LENGTH(`s`)), COUNT(CASE WHEN `d` IS NULL THEN 1 END), COUNT(CASE WHEN CAST(`d` AS TIMESTAMP_NTZ) >= CAST('2023-12-31 00:00:00' AS TIMESTAMP_NTZ) AND CAST(`d` AS TIMESTAMP_NTZ) <= CAST('2024-01-02 00:00:00' AS TIMESTAMP_NTZ) THEN 1 END), COUNT(CASE WHEN (n < 0) THEN 1 END) FROM `spark_catalog`.`default`.`t` LEFT JOIN (SELECT DISTINCT `id` AS `__key1` FROM `spark_catalog`.`default`.`other`) AS `parent` ON `n` = `parent`.`__key1` LEFT JOIN (SELECT PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST) - (PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST) - PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST)) * 1.5 AS `__low`, PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST) + (PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST) - PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST)) * 1.5 AS `__high` FROM `spark_catalog`.`default`.`t`) AS `fences` ON TRUE LEFT JOIN (SELECT AVG(CAST(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END AS DOUBLE)) - NULLIF(CASE WHEN MIN(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END) < MAX(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END AS DOUBLE)) END, 0) * 3.0 AS `__low`, AVG(CAST(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END AS DOUBLE)) + NULLIF(CASE WHEN MIN(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END) < MAX(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END AS DOUBLE)) END, 0) * 3.0 AS `__high` FROM `spark_catalog`.`default`.`t`) AS `fences` ON TRUE;

-- one grouping of default.t by n
SELECT COUNT(CASE WHEN `__size0` > 1 THEN 1 END), SUM(CASE WHEN `__size0` > 1 THEN `__size0` END), COUNT(CASE WHEN `__size0` > 0 THEN 1 END), SUM(CASE WHEN `__size0` > 0 THEN `__size0` END), COUNT(CASE WHEN `__size0` > 0 THEN 1 END), SUM(CASE WHEN `__size0` > 0 THEN `__size0` END), COUNT(CASE WHEN `__size1` > 1 THEN 1 END), SUM(CASE WHEN `__size1` > 1 THEN `__size1` END) FROM (SELECT COUNT(CASE WHEN NOT `n` IS NULL THEN 1 END) AS `__size0`, COUNT(CASE WHEN TRUE THEN 1 END) AS `__size1` FROM `spark_catalog`.`default`.`t` GROUP BY `n` HAVING COUNT(CASE WHEN NOT `n` IS NULL THEN 1 END) > 1 OR COUNT(CASE WHEN NOT `n` IS NULL THEN 1 END) > 0 OR COUNT(CASE WHEN NOT `n` IS NULL THEN 1 END) > 0 OR COUNT(CASE WHEN TRUE THEN 1 END) > 1) AS `groups`;

-- one scan of default.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT `n` IS NULL AND NOT `previous` IS NULL AND `n` < `previous` THEN 1 END) FROM (SELECT `n`, LAG(`n`) OVER (ORDER BY CASE WHEN NOT `n` IS NULL THEN `id` END NULLS LAST, CASE WHEN NOT `n` IS NULL THEN `n` END NULLS LAST) AS `previous` FROM `spark_catalog`.`default`.`t`) AS `t`;

-- one scan of default.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT `n` IS NULL AND NOT `previous` IS NULL AND `n` >= `previous` THEN 1 END) FROM (SELECT `n`, LAG(`n`) OVER (ORDER BY CASE WHEN NOT `n` IS NULL THEN `id` END NULLS LAST, CASE WHEN NOT `n` IS NULL THEN `n` END DESC) AS `previous` FROM `spark_catalog`.`default`.`t`) AS `t`;

-- the distinct values of n
SELECT `__value`, `__listed`, COUNT(CASE WHEN `__listed` = 0 THEN 1 END) OVER () FROM (SELECT `__value`, `__count`, CASE WHEN `__value` IN (1, 2) THEN 1 ELSE 0 END AS `__listed` FROM (SELECT `n` AS `__value`, COUNT(*) AS `__count` FROM `spark_catalog`.`default`.`t` WHERE NOT `n` IS NULL GROUP BY `n`) AS `groups`) AS `tally` ORDER BY `__value` = 1 DESC, `__listed` NULLS LAST, `__value` NULLS LAST LIMIT 21;

-- the commonest values of n
SELECT `__value`, `__count`, `__listed` FROM (SELECT `__value`, `__count`, CASE WHEN `__value` = 1 THEN 1 ELSE 0 END AS `__listed` FROM (SELECT `n` AS `__value`, COUNT(*) AS `__count` FROM `spark_catalog`.`default`.`t` WHERE NOT `n` IS NULL GROUP BY `n`) AS `groups`) AS `tally` ORDER BY `__count` DESC, `__listed` DESC, `__value` NULLS LAST LIMIT 1001;

-- ranks the values of price
SELECT MIN(CASE WHEN `so_far` >= (`total` * CAST('0.49999999999999' AS DOUBLE)) THEN `value` END), MIN(CASE WHEN `so_far` >= (`total` * CAST('0.50000000000001' AS DOUBLE)) THEN `value` END) FROM (SELECT `value`, SUM(`size`) OVER (ORDER BY `value` NULLS LAST) AS `so_far`, SUM(`size`) OVER () AS `total` FROM (SELECT `price` AS `value`, COUNT(*) AS `size` FROM `spark_catalog`.`default`.`t` WHERE NOT `price` IS NULL GROUP BY `price`) AS `sizes`) AS `ranks`;

-- ranks the values of price
SELECT MIN(CASE WHEN `so_far` >= (`total` * CAST('0.24999999999999' AS DOUBLE)) THEN `value` END), MIN(CASE WHEN `so_far` >= (`total` * CAST('0.74999999999999' AS DOUBLE)) THEN `value` END) FROM (SELECT `value`, SUM(`size`) OVER (ORDER BY `value` NULLS LAST) AS `so_far`, SUM(`size`) OVER () AS `total` FROM (SELECT `price` AS `value`, COUNT(*) AS `size` FROM `spark_catalog`.`default`.`t` WHERE NOT `price` IS NULL GROUP BY `price`) AS `sizes`) AS `ranks`;

-- a histogram of price
SELECT `bin`, COUNT(*) FROM (SELECT CASE WHEN `price` < 5 THEN CASE WHEN `price` < 0 THEN 0 ELSE 1 END ELSE CASE WHEN `price` <= 10 THEN 2 ELSE 3 END END AS `bin` FROM `spark_catalog`.`default`.`t` WHERE NOT `price` IS NULL) AS `bins` GROUP BY `bin`;

-- one grouped scan of default.t for 2 counts and aggregates
SELECT `n`, COUNT(*), COUNT(CASE WHEN `s` IS NULL THEN 1 END) FROM `spark_catalog`.`default`.`t` GROUP BY `n` LIMIT 1001;

-- one grouping of default.t by n, s
SELECT COUNT(CASE WHEN `__size0` > 1 THEN 1 END), SUM(CASE WHEN `__size0` > 1 THEN `__size0` END) FROM (SELECT COUNT(*) AS `__size0` FROM `spark_catalog`.`default`.`t` WHERE NOT `n` IS NULL OR NOT `s` IS NULL GROUP BY `n`, `s` HAVING COUNT(*) > 1) AS `groups`;

-- one scan of default.other for 2 counts and aggregates
SELECT COUNT(*), COUNT(`id`) FROM `spark_catalog`.`default`.`other`;

-- joins default.other by key
SELECT COUNT(*), COUNT(`ours`.`__column0`), COUNT(`theirs`.`__column0`), COUNT(CASE WHEN (`ours`.`__column1` IS DISTINCT FROM `theirs`.`__column1` OR `ours`.`__column2` IS DISTINCT FROM `theirs`.`__column2` OR `ours`.`__column3` IS DISTINCT FROM `theirs`.`__column3` OR `ours`.`__column4` IS DISTINCT FROM `theirs`.`__column4` OR `ours`.`__column5` IS DISTINCT FROM `theirs`.`__column5` OR `ours`.`__column6` IS DISTINCT FROM `theirs`.`__column6`) AND `ours`.`__column0` = `theirs`.`__column0` THEN 1 END) FROM (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `spark_catalog`.`default`.`t`) AS `ours` FULL JOIN (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `spark_catalog`.`default`.`other`) AS `theirs` ON `ours`.`__column0` = `theirs`.`__column0`;

-- one grouping of default.t by s
SELECT COUNT(CASE WHEN `__size0` > 1 THEN 1 END), SUM(CASE WHEN `__size0` > 1 THEN `__size0` END) FROM (SELECT COUNT(*) AS `__size0` FROM `spark_catalog`.`default`.`t` WHERE NOT `s` IS NULL GROUP BY `s` HAVING COUNT(*) > 1) AS `groups`;

-- one scan of default.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT COALESCE(`n` < `id`, FALSE) OR NOT COALESCE(`id` <= `next_start`, `from_the_end` = 1) THEN 1 END) FROM (SELECT `n`, `id`, LEAD(`n`) OVER (ORDER BY `n` ASC, `id` ASC) AS `next_start`, ROW_NUMBER() OVER (ORDER BY `n` DESC, `id` DESC) AS `from_the_end` FROM `spark_catalog`.`default`.`t`) AS `t`;

-- one scan of default.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT `d` IS NULL AND NOT `previous` IS NULL AND NOT COALESCE(CAST(`d` AS TIMESTAMP_NTZ) = CAST(`previous` + INTERVAL '1' DAY AS TIMESTAMP_NTZ), FALSE) THEN 1 END) FROM (SELECT `t`.*, LAG(`d`) OVER (ORDER BY `d` NULLS LAST) AS `previous` FROM `spark_catalog`.`default`.`t`) AS `t`;

-- the groups of default.t that are out of bounds
SELECT COUNT(*) FROM (SELECT `n`, CAST(COUNT(CASE WHEN NOT `price` IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0) AS `not_null_rate` FROM `spark_catalog`.`default`.`t` GROUP BY `n` HAVING (CAST(COUNT(CASE WHEN NOT `price` IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0)) < 0.5) AS `groups`;

-- the commonest values of default.t
SELECT `ranked` IN (1) FROM (SELECT `n` AS `ranked`, COUNT(*) AS `copies` FROM `spark_catalog`.`default`.`t` GROUP BY `n`) AS `counted` ORDER BY `copies` DESC, `ranked` NULLS LAST LIMIT 1;

-- the value of a check's query
SELECT * FROM (SELECT count(*) FROM `spark_catalog`.`default`.`t`) AS `query` LIMIT 2;

-- compares the rows of two queries
SELECT SUM(`__count`), SUM(CASE WHEN `surplus` > 0 THEN `surplus` END), SUM(CASE WHEN `surplus` < 0 THEN `surplus` END) FROM (SELECT `__column0`, SUM(`__sign`) AS `surplus`, COUNT(*) AS `__count` FROM (SELECT `id` AS `__column0`, 1 AS `__sign` FROM (SELECT id FROM `spark_catalog`.`default`.`t`) AS `query` UNION ALL SELECT `id` AS `__column0`, -1 AS `__sign` FROM (SELECT id FROM `spark_catalog`.`default`.other) AS `query`) AS `both_sides` GROUP BY `__column0`) AS `groups`;

-- n.not_null
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` IS NULL;

-- n.null
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` IS NOT NULL;

-- n.unique
SELECT `id`, `n` FROM (SELECT `id`, `n`, COUNT(*) OVER (PARTITION BY `n`) AS `copies` FROM `spark_catalog`.`default`.`t`) AS `t` WHERE `n` IS NOT NULL AND `copies` > 1;

-- n.between
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` < 0 OR `n` > 9;

-- n.greater_than
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` <= 0;

-- n.at_least
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` IS NOT NULL AND `id` IS NOT NULL AND `n` < `id`;

-- n.less_than
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` >= 9;

-- n.at_most
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` > 9;

-- n.equals
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` <> 1;

-- n.not_equals
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` = 1;

-- n.references
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` IS NOT NULL AND NOT EXISTS(SELECT 1 FROM `spark_catalog`.`default`.`other` AS `parent` WHERE `parent`.`id` = `t`.`n`);

-- all
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` < 0 OR `n` >= 9;

-- any
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` IS NOT NULL AND `n` < 0;

-- n.increasing
SELECT `id`, `n` FROM (SELECT `id`, `n`, LAG(`n`) OVER (ORDER BY CASE WHEN NOT `n` IS NULL THEN `id` END NULLS LAST, CASE WHEN NOT `n` IS NULL THEN `n` END NULLS LAST) AS `previous` FROM `spark_catalog`.`default`.`t`) AS `t` WHERE `n` IS NOT NULL AND `previous` IS NOT NULL AND `n` < `previous`;

-- n.decreasing
SELECT `id`, `n` FROM (SELECT `id`, `n`, LAG(`n`) OVER (ORDER BY CASE WHEN NOT `n` IS NULL THEN `id` END NULLS LAST, CASE WHEN NOT `n` IS NULL THEN `n` END DESC) AS `previous` FROM `spark_catalog`.`default`.`t`) AS `t` WHERE `n` IS NOT NULL AND `previous` IS NOT NULL AND `n` >= `previous`;

-- n.data_type
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` IS NOT NULL AND FALSE;

-- n.same_as
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE NOT COALESCE(`n` = `id`, `n` IS NULL AND `id` IS NULL);

-- n.differs_from
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE COALESCE(`n` = 9, FALSE);

-- price.no_outliers
SELECT `id`, `price` FROM `spark_catalog`.`default`.`t` LEFT JOIN (SELECT PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST) - (PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST) - PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST)) * 1.5 AS `__low`, PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST) + (PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST) - PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY CAST(`price` AS DOUBLE) NULLS LAST)) * 1.5 AS `__high` FROM `spark_catalog`.`default`.`t`) AS `fences` ON TRUE WHERE `price` IS NOT NULL AND NOT COALESCE(CAST(`price` AS DOUBLE) BETWEEN `fences`.`__low` AND `fences`.`__high`, TRUE);

-- x.at_least
SELECT `id`, `x` FROM `spark_catalog`.`default`.`t` WHERE `x` < 0 OR `x` = CAST('NaN' AS double);

-- x.z_score
SELECT `id`, `x` FROM `spark_catalog`.`default`.`t` LEFT JOIN (SELECT AVG(CAST(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END AS DOUBLE)) - NULLIF(CASE WHEN MIN(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END) < MAX(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END AS DOUBLE)) END, 0) * 3.0 AS `__low`, AVG(CAST(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END AS DOUBLE)) + NULLIF(CASE WHEN MIN(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END) < MAX(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS(`x`) < CAST('Infinity' AS DOUBLE) THEN `x` END AS DOUBLE)) END, 0) * 3.0 AS `__high` FROM `spark_catalog`.`default`.`t`) AS `fences` ON TRUE WHERE `x` IS NOT NULL AND (ABS(`x`) >= CAST('Infinity' AS DOUBLE) OR NOT COALESCE(`x` > `fences`.`__low` AND `x` < `fences`.`__high`, TRUE));

-- s.in
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE `s` NOT IN ('a', 'b');

-- s.not_in
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE `s` = 'c';

-- s.matches
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE NOT REGEXP_LIKE(`s`, '^[0-9A-Z_a-z]+\\.[0-9]\\z');

-- s.not_matches
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE REGEXP_LIKE(`s`, '[\\t-\\r ]');

-- s.like
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE NOT (`s` LIKE 'a!_%' ESCAPE '!');

-- s.not_like
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE (`s` LIKE '%z');

-- s.format
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE NOT REGEXP_LIKE(`s`, '^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\\z');

-- s.strftime
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE NOT REGEXP_LIKE(`s`, '^([01]?[0-9]|2[0-3]):[0-5]?[0-9]\\z');

-- s.json
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE `s` IS NOT NULL AND NOT REGEXP_LIKE(AGGREGATE(SEQUENCE(0, LEAST(REGEXP_COUNT(`s`, '[\\[{]'), 1000)), REGEXP_REPLACE(REGEXP_REPLACE(`s`, '"([^"\\\\\\x00-\\x1f]|\\\\["\\\\/bfnrt]|\\\\u[0-9A-Fa-f]{4})*+"', '""'), '-?(0|[1-9]\\d*)(\\.\\d+)?([Ee][+-]?\\d+)?|true|false|null|NaN|-?Infinity', '0'), (rest, level) -> REGEXP_REPLACE(rest, '\\[([ \\t\\n\\r]*(0|"")[ \\t\\n\\r]*(,[ \\t\\n\\r]*(0|"")[ \\t\\n\\r]*)*+|[ \\t\\n\\r]*)\\]|\\{([ \\t\\n\\r]*""[ \\t\\n\\r]*:[ \\t\\n\\r]*(0|"")[ \\t\\n\\r]*(,[ \\t\\n\\r]*""[ \\t\\n\\r]*:[ \\t\\n\\r]*(0|"")[ \\t\\n\\r]*)*+|[ \\t\\n\\r]*)\\}', '0')), '^[ \\t\\n\\r]*(0|"")[ \\t\\n\\r]*\\z');

-- s.length
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE LENGTH(`s`) < 1 OR LENGTH(`s`) > 3;

-- s_by_n
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE `s` IS NULL;

-- n+s.complete
SELECT `id`, `n`, `s` FROM `spark_catalog`.`default`.`t` WHERE `n` IS NULL OR `s` IS NULL;

-- every_column
SELECT `id`, `n`, `price`, `x`, `s`, `d`, `ts` FROM `spark_catalog`.`default`.`t` WHERE `id` IS NULL OR `n` IS NULL OR `price` IS NULL OR `x` IS NULL OR `s` IS NULL OR `d` IS NULL OR `ts` IS NULL;

-- n+s.unique
SELECT `id`, `n`, `s` FROM (SELECT `id`, `n`, `s`, COUNT(*) OVER (PARTITION BY `n`, `s`) AS `copies` FROM `spark_catalog`.`default`.`t`) AS `t` WHERE (`n` IS NOT NULL OR `s` IS NOT NULL) AND `copies` > 1;

-- n.group_row_count
SELECT `id`, `n` FROM (SELECT `id`, `n`, COUNT(*) OVER (PARTITION BY `n`) AS `copies` FROM `spark_catalog`.`default`.`t`) AS `t` WHERE `copies` > 1;

-- expect
SET TIME ZONE 'UTC'; SELECT `id`, `ts`, `d` FROM `spark_catalog`.`default`.`t` WHERE (ts >= d) IS NOT TRUE;

-- when
SELECT `id`, `n`, `price` FROM `spark_catalog`.`default`.`t` WHERE (n > 0) AND `price` IS NULL;

-- reconcile
SELECT COALESCE(`ours`.`__column0`, `theirs`.`__column0`) AS `id`, CASE WHEN `ours`.`__column7` IS NULL THEN 'missing' WHEN `theirs`.`__column7` IS NULL THEN 'extra' WHEN `ours`.`__column1` IS DISTINCT FROM `theirs`.`__column1` OR `ours`.`__column2` IS DISTINCT FROM `theirs`.`__column2` OR `ours`.`__column3` IS DISTINCT FROM `theirs`.`__column3` OR `ours`.`__column4` IS DISTINCT FROM `theirs`.`__column4` OR `ours`.`__column5` IS DISTINCT FROM `theirs`.`__column5` OR `ours`.`__column6` IS DISTINCT FROM `theirs`.`__column6` THEN 'changed' END AS `difference` FROM (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `spark_catalog`.`default`.`t`) AS `ours` FULL JOIN (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `spark_catalog`.`default`.`other`) AS `theirs` ON `ours`.`__column0` = `theirs`.`__column0` WHERE `ours`.`__column7` IS NULL OR `theirs`.`__column7` IS NULL OR `ours`.`__column1` IS DISTINCT FROM `theirs`.`__column1` OR `ours`.`__column2` IS DISTINCT FROM `theirs`.`__column2` OR `ours`.`__column3` IS DISTINCT FROM `theirs`.`__column3` OR `ours`.`__column4` IS DISTINCT FROM `theirs`.`__column4` OR `ours`.`__column5` IS DISTINCT FROM `theirs`.`__column5` OR `ours`.`__column6` IS DISTINCT FROM `theirs`.`__column6`;

-- price+n.exceeds
SELECT `id`, `price`, `n` FROM `spark_catalog`.`default`.`t` WHERE (`price` IS NOT NULL OR `n` IS NOT NULL) AND (`price` IS NULL OR `n` IS NULL OR `price` <= `n`);

-- id+n.all_equal
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE (`id` IS NOT NULL OR `n` IS NOT NULL) AND (`id` IS NULL OR `n` IS NULL OR `id` <> `n`);

-- id+n.all_different
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE (`id` IS NOT NULL OR `n` IS NOT NULL) AND NOT (`id` IS DISTINCT FROM `n`);

-- id+n.row_sum
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE (`id` IS NOT NULL OR `n` IS NOT NULL) AND (`id` IS NULL OR `n` IS NULL OR (CAST(`id` AS DECIMAL(20, 0)) + CAST(`n` AS DECIMAL(20, 0))) <> 2);

-- n+s.combination_in
SELECT `id`, `n`, `s` FROM `spark_catalog`.`default`.`t` WHERE (`n` IS NOT NULL OR `s` IS NOT NULL) AND (`n` = 1 AND (`s` IS NULL OR `s` = 'a')) IS NOT TRUE;

-- s.sql_in
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE `s` NOT IN ('a', (lower(s)));

-- n.sql_between
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` < 0 OR `n` > `id`;

-- s.sql_matches
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE NOT REGEXP_LIKE(`s`, '^a');

-- s.sql_unique
SELECT `id`, `s` FROM (SELECT `id`, `s`, COUNT(*) OVER (PARTITION BY `s`) AS `copies` FROM `spark_catalog`.`default`.`t`) AS `t` WHERE `s` IS NOT NULL AND `copies` > 1;

-- n.sql_references
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE `n` IS NOT NULL AND NOT EXISTS(SELECT 1 FROM `spark_catalog`.`default`.`other` AS `parent` WHERE `parent`.`id` = `t`.`n`);

-- none
SELECT `id`, `n` FROM `spark_catalog`.`default`.`t` WHERE (n > 9);

-- s.not_blank
SELECT `id`, `s` FROM `spark_catalog`.`default`.`t` WHERE TRIM(`s`) = '';

-- price.multiple_of
SELECT `id`, `price` FROM `spark_catalog`.`default`.`t` WHERE (`price` % 0.01) <> 0;

-- no_overlaps
SELECT `id`, `n` FROM (SELECT `id`, `n`, LEAD(`n`) OVER (ORDER BY `n` ASC, `id` ASC) AS `next_start`, ROW_NUMBER() OVER (ORDER BY `n` DESC, `id` DESC) AS `from_the_end` FROM `spark_catalog`.`default`.`t`) AS `t` WHERE (`n` < `id`) IS NOT TRUE OR NOT COALESCE(`id` <= `next_start`, `from_the_end` = 1);

-- d.sequential
SELECT `id`, `d` FROM (SELECT `t`.*, LAG(`d`) OVER (ORDER BY `d` NULLS LAST) AS `previous` FROM `spark_catalog`.`default`.`t`) AS `t` WHERE `d` IS NOT NULL AND `previous` IS NOT NULL AND (CAST(`d` AS TIMESTAMP_NTZ) = CAST(`previous` + INTERVAL '1' DAY AS TIMESTAMP_NTZ)) IS NOT TRUE;

-- price.group_metric
SELECT `n`, CAST(COUNT(CASE WHEN NOT `price` IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0) AS `not_null_rate` FROM `spark_catalog`.`default`.`t` GROUP BY `n` HAVING (CAST(COUNT(CASE WHEN NOT `price` IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0)) < 0.5;

-- no_rows
SELECT id FROM `spark_catalog`.`default`.`t` WHERE n < 0;

-- query_equals
SELECT `__column0` AS `id`, `surplus` FROM (SELECT `__column0`, SUM(`__sign`) AS `surplus`, COUNT(*) AS `__count` FROM (SELECT `id` AS `__column0`, 1 AS `__sign` FROM (SELECT id FROM `spark_catalog`.`default`.`t`) AS `query` UNION ALL SELECT `id` AS `__column0`, -1 AS `__sign` FROM (SELECT id FROM `spark_catalog`.`default`.other) AS `query`) AS `both_sides` GROUP BY `__column0`) AS `groups` WHERE `surplus` > 0 OR `surplus` < 0;
