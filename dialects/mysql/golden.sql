-- one scan of main.t for 71 counts and aggregates
SELECT COUNT(*), (COUNT(*) - COUNT(`n`)), COUNT(CASE WHEN NOT `n` IS NULL THEN 1 END), COUNT(CASE WHEN `n` < 0 OR `n` > 9 THEN 1 END), COUNT(CASE WHEN `n` <= 0 THEN 1 END), COUNT(CASE WHEN NOT `n` IS NULL AND NOT `id` IS NULL AND `n` < `id` THEN 1 END), COUNT(CASE WHEN `n` IS NULL OR `id` IS NULL THEN 1 END), COUNT(CASE WHEN `n` >= 9 THEN 1 END), COUNT(CASE WHEN `n` > 9 THEN 1 END), COUNT(CASE WHEN `n` <> 1 THEN 1 END), COUNT(CASE WHEN `n` = 1 THEN 1 END), COUNT(CASE WHEN NOT `n` IS NULL AND `parent`.`__key1` IS NULL THEN 1 END), MIN(`n`), MAX(`n`), COUNT(CASE WHEN `n` < 0 OR `n` >= 9 THEN 1 END), COUNT(CASE WHEN `n` IS NULL AND (`n` >= 0 AND `n` < 9) IS NULL THEN 1 END), COUNT(CASE WHEN NOT `n` IS NULL AND `n` < 0 THEN 1 END), COUNT(CASE WHEN `n` IS NULL AND (`n` IS NULL OR `n` >= 0) IS NULL THEN 1 END), COUNT(CASE WHEN NOT `n` IS NULL AND FALSE THEN 1 END), COUNT(CASE WHEN NOT COALESCE(`n` = `id`, `n` IS NULL AND `id` IS NULL) THEN 1 END), COUNT(CASE WHEN COALESCE(`n` = 9, FALSE) THEN 1 END), SUM(`price`), (COUNT(*) - COUNT(`price`)), STDDEV_SAMP(CAST(`price` AS DOUBLE)), COUNT(CASE WHEN NOT `price` IS NULL AND NOT COALESCE(CAST(`price` AS DOUBLE) BETWEEN `fences`.`__low` AND `fences`.`__high`, TRUE) THEN 1 END), COUNT(CASE WHEN `x` < 0 THEN 1 END), (COUNT(*) - COUNT(`x`)), COUNT(CASE WHEN NOT `x` IS NULL AND (ABS(`x`) > 1.7976931348623157e+308 OR NOT COALESCE(`x` > `fences`.`__low` AND `x` < `fences`.`__high`, TRUE)) THEN 1 END), COUNT(CASE WHEN NOT (`s` COLLATE utf8mb4_0900_bin) IN ('a', 'b') THEN 1 END), (COUNT(*) - COUNT(`s`)), COUNT(CASE WHEN (`s` COLLATE utf8mb4_0900_bin) = 'c' THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE(`s` COLLATE utf8mb4_0900_bin, '^[0-9A-Z_a-z]+\\.[0-9]\\z') THEN 1 END), COUNT(CASE WHEN REGEXP_LIKE(`s` COLLATE utf8mb4_0900_bin, '[\\t-\\r ]') THEN 1 END), COUNT(CASE WHEN NOT ((`s` COLLATE utf8mb4_0900_bin) LIKE 'a!_%' ESCAPE '!') THEN 1 END), COUNT(CASE WHEN (`s` COLLATE utf8mb4_0900_bin) LIKE '%z' THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE(`s` COLLATE utf8mb4_0900_bin, '^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\\z') THEN 1 END), COUNT(CASE WHEN NOT REGEXP_LIKE(`s` COLLATE utf8mb4_0900_bin, '^([01]?[0-9]|2[0-3]):[0-5]?[0-9]\\z') THEN 1 END), COUNT(CASE WHEN NOT `s` IS NULL AND NOT JSON_VALID(REGEXP_REPLACE(REGEXP_REPLACE(`s` COLLATE utf8mb4_0900_bin, '"([^"\\\\\\x00-\\x1f]|\\\\["\\\\/bfnrt]|\\\\u[0-9A-Fa-f]{4})*+"', '""'), '-?(0|[1-9][0-9]*)(\\.[0-9]+)?([Ee][+-]?[0-9]+)?|true|false|null|NaN|-?Infinity', ' 0 ')) THEN 1 END), COUNT(CASE WHEN CHAR_LENGTH(`s`) < 1 OR CHAR_LENGTH(`s`) > 3 THEN 1 END), MAX(`ts`), COUNT(CASE WHEN `n` IS NULL OR `s` IS NULL THEN 1 END), COUNT(CASE WHEN `id` IS NULL OR `n` IS NULL OR `price` IS NULL OR `x` IS NULL OR `s` IS NULL OR (`d` <=> NULL) OR `ts` IS NULL THEN 1 END), (COUNT(*) - COUNT((NOT `id` IS NULL AND NOT `n` IS NULL AND NOT `price` IS NULL AND NOT `x` IS NULL AND NOT `s` IS NULL AND NOT (`d` <=> NULL) AND NOT `ts` IS NULL))), COUNT(CASE WHEN `n` IS NULL AND `s` IS NULL THEN 1 END), COUNT(CASE WHEN NOT COALESCE((ts >= d), FALSE) THEN 1 END), COUNT(CASE WHEN NOT CASE WHEN (n > 0) THEN NOT `price` IS NULL END THEN 1 END), (COUNT(*) - COUNT(CASE WHEN (n > 0) THEN NOT `price` IS NULL END)), (sum(price * n)), COUNT(`id`), COUNT(CASE WHEN (NOT `price` IS NULL OR NOT `n` IS NULL) AND (`price` IS NULL OR `n` IS NULL OR `price` <= `n`) THEN 1 END), COUNT(CASE WHEN `price` IS NULL AND `n` IS NULL THEN 1 END), COUNT(CASE WHEN (NOT `id` IS NULL OR NOT `n` IS NULL) AND (`id` IS NULL OR `n` IS NULL OR `id` <> `n`) THEN 1 END), COUNT(CASE WHEN `id` IS NULL AND `n` IS NULL THEN 1 END), COUNT(CASE WHEN (NOT `id` IS NULL OR NOT `n` IS NULL) AND NOT (NOT `id` <=> `n`) THEN 1 END), COUNT(CASE WHEN (NOT `id` IS NULL OR NOT `n` IS NULL) AND (`id` IS NULL OR `n` IS NULL OR (CAST(`id` AS DECIMAL(20, 0)) + CAST(`n` AS DECIMAL(20, 0))) <> 2) THEN 1 END), COUNT(CASE WHEN (NOT `n` IS NULL OR NOT `s` IS NULL) AND NOT COALESCE(`n` = 1 AND (`s` IS NULL OR (`s` COLLATE utf8mb4_0900_bin) = 'a'), FALSE) THEN 1 END), COUNT(CASE WHEN NOT `s` IN ('a', (lower(s))) THEN 1 END), (COUNT(*) - COUNT((`s` IN ('a', (lower(s)))))), COUNT(CASE WHEN `n` < 0 OR `n` > `id` THEN 1 END), (COUNT(*) - COUNT((`n` >= 0 AND `n` <= `id`))), COUNT(CASE WHEN NOT REGEXP_LIKE(CAST(`s` AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_0900_bin, '^a') THEN 1 END), COUNT(CASE WHEN (n > 9) THEN 1 END), (COUNT(*) - COUNT((n > 9))), COUNT(CASE WHEN TRIM(`s`) = '' THEN 1 END), COUNT(CASE WHEN (ABS(`price`) % 0.01) <> 0 THEN 1 END), MIN(CHAR_LENGTH(`s`)), MAX(CHAR_LENGTH(`s`)), SUM(CHAR_LENGTH(`s`)), (COUNT(*) - COUNT(`d`)), COUNT(CASE WHEN CAST(`d` AS DATETIME(6)) >= CAST('2023-12-31 00:00:00' AS DATETIME(6)) AND CAST(`d` AS DATETIME(6)) <= CAST('2024-01-02 00:00:00' AS DATETIME(6)) THEN 1 END), COUNT(CASE WHEN (n < 0) THEN 1 END) FROM `main`.`t` LEFT JOIN (SELECT DISTINCT `id` AS `__key1` FROM `main`.`other`) AS `parent` ON `n` = `parent`.`__key1` LEFT JOIN (SELECT (MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.25 + 1 - FLOOR((`size` - 1) * 0.25 + 1))) - ((MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.75 + 1 - FLOOR((`size` - 1) * 0.75 + 1))) - (MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.25 + 1 - FLOOR((`size` - 1) * 0.25 + 1)))) * 1.5 AS `__low`, (MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.75 + 1 - FLOOR((`size` - 1) * 0.75 + 1))) + ((MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.75 + 1 - FLOOR((`size` - 1) * 0.75 + 1))) - (MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.25 + 1 - FLOOR((`size` - 1) * 0.25 + 1)))) * 1.5 AS `__high` FROM (SELECT `price`, ROW_NUMBER() OVER (ORDER BY CASE WHEN CAST(`price` AS DOUBLE) IS NULL THEN 1 ELSE 0 END, CAST(`price` AS DOUBLE)) AS `place`, COUNT(CAST(`price` AS DOUBLE)) OVER () AS `size` FROM `main`.`t`) AS `t`) AS `fences` ON TRUE LEFT JOIN (SELECT AVG(CAST(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END AS DOUBLE)) - NULLIF(CASE WHEN MIN(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END) < MAX(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END AS DOUBLE)) END, 0) * 3.0 AS `__low`, AVG(CAST(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END AS DOUBLE)) + NULLIF(CASE WHEN MIN(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END) < MAX(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END AS DOUBLE)) END, 0) * 3.0 AS `__high` FROM `main`.`t`) AS `fences` ON TRUE;

-- one grouping of main.t by n
SELECT COUNT(CASE WHEN `__size0` > 1 THEN 1 END), SUM(CASE WHEN `__size0` > 1 THEN `__size0` END), COUNT(CASE WHEN `__size0` > 0 THEN 1 END), SUM(CASE WHEN `__size0` > 0 THEN `__size0` END), COUNT(CASE WHEN `__size0` > 0 THEN 1 END), SUM(CASE WHEN `__size0` > 0 THEN `__size0` END), COUNT(CASE WHEN `__size1` > 1 THEN 1 END), SUM(CASE WHEN `__size1` > 1 THEN `__size1` END) FROM (SELECT SQL_BIG_RESULT COUNT(CASE WHEN NOT `n` IS NULL THEN 1 END) AS `__size0`, COUNT(CASE WHEN TRUE THEN 1 END) AS `__size1` FROM `main`.`t` GROUP BY `n` HAVING COUNT(CASE WHEN NOT `n` IS NULL THEN 1 END) > 1 OR COUNT(CASE WHEN NOT `n` IS NULL THEN 1 END) > 0 OR COUNT(CASE WHEN NOT `n` IS NULL THEN 1 END) > 0 OR COUNT(CASE WHEN TRUE THEN 1 END) > 1) AS `groups`;

-- one scan of main.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT `n` IS NULL AND NOT `previous` IS NULL AND `n` < `previous` THEN 1 END) FROM (SELECT `n`, LAG(`n`) OVER (ORDER BY CASE WHEN CASE WHEN NOT `n` IS NULL THEN `id` END IS NULL THEN 1 ELSE 0 END, CASE WHEN NOT `n` IS NULL THEN `id` END, CASE WHEN CASE WHEN NOT `n` IS NULL THEN `n` END IS NULL THEN 1 ELSE 0 END, CASE WHEN NOT `n` IS NULL THEN `n` END) AS `previous` FROM `main`.`t`) AS `t`;

-- one scan of main.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT `n` IS NULL AND NOT `previous` IS NULL AND `n` >= `previous` THEN 1 END) FROM (SELECT `n`, LAG(`n`) OVER (ORDER BY CASE WHEN CASE WHEN NOT `n` IS NULL THEN `id` END IS NULL THEN 1 ELSE 0 END, CASE WHEN NOT `n` IS NULL THEN `id` END, CASE WHEN NOT `n` IS NULL THEN `n` END DESC) AS `previous` FROM `main`.`t`) AS `t`;

-- the distinct values of n
SELECT `__value`, `__listed`, COUNT(CASE WHEN `__listed` = 0 THEN 1 END) OVER () FROM (SELECT `__value`, `__count`, CASE WHEN `__value` IN (1, 2) THEN 1 ELSE 0 END AS `__listed` FROM (SELECT `n` AS `__value`, COUNT(*) AS `__count` FROM `main`.`t` WHERE NOT `n` IS NULL GROUP BY `n`) AS `groups`) AS `tally` ORDER BY `__value` = 1 DESC, CASE WHEN `__listed` IS NULL THEN 1 ELSE 0 END, `__listed`, CASE WHEN `__value` IS NULL THEN 1 ELSE 0 END, `__value` LIMIT 21;

-- the commonest values of n
SELECT `__value`, `__count`, `__listed` FROM (SELECT `__value`, `__count`, CASE WHEN `__value` = 1 THEN 1 ELSE 0 END AS `__listed` FROM (SELECT `n` AS `__value`, COUNT(*) AS `__count` FROM `main`.`t` WHERE NOT `n` IS NULL GROUP BY `n`) AS `groups`) AS `tally` ORDER BY `__count` DESC, `__listed` DESC, CASE WHEN `__value` IS NULL THEN 1 ELSE 0 END, `__value` LIMIT 1001;

-- ranks the values of price
SELECT MIN(CASE WHEN `so_far` >= (`total` * CAST('0.49999999999999' AS DOUBLE)) THEN `value` END), MIN(CASE WHEN `so_far` >= (`total` * CAST('0.50000000000001' AS DOUBLE)) THEN `value` END) FROM (SELECT `value`, SUM(`size`) OVER (ORDER BY CASE WHEN `value` IS NULL THEN 1 ELSE 0 END, `value`) AS `so_far`, SUM(`size`) OVER () AS `total` FROM (SELECT `price` AS `value`, COUNT(*) AS `size` FROM `main`.`t` WHERE NOT `price` IS NULL GROUP BY `price`) AS `sizes`) AS `ranks`;

-- ranks the values of price
SELECT MIN(CASE WHEN `so_far` >= (`total` * CAST('0.24999999999999' AS DOUBLE)) THEN `value` END), MIN(CASE WHEN `so_far` >= (`total` * CAST('0.74999999999999' AS DOUBLE)) THEN `value` END) FROM (SELECT `value`, SUM(`size`) OVER (ORDER BY CASE WHEN `value` IS NULL THEN 1 ELSE 0 END, `value`) AS `so_far`, SUM(`size`) OVER () AS `total` FROM (SELECT `price` AS `value`, COUNT(*) AS `size` FROM `main`.`t` WHERE NOT `price` IS NULL GROUP BY `price`) AS `sizes`) AS `ranks`;

-- a histogram of price
SELECT `bin`, COUNT(*) FROM (SELECT CASE WHEN `price` < 5 THEN CASE WHEN `price` < 0 THEN 0 ELSE 1 END ELSE CASE WHEN `price` <= 10 THEN 2 ELSE 3 END END AS `bin` FROM `main`.`t` WHERE NOT `price` IS NULL) AS `bins` GROUP BY `bin`;

-- one grouped scan of main.t for 2 counts and aggregates
SELECT `n`, COUNT(*), (COUNT(*) - COUNT(`s`)) FROM `main`.`t` GROUP BY `n` LIMIT 1001;

-- one grouping of main.t by n, s
SELECT COUNT(CASE WHEN `__size0` > 1 THEN 1 END), SUM(CASE WHEN `__size0` > 1 THEN `__size0` END) FROM (SELECT COUNT(*) AS `__size0` FROM `main`.`t` WHERE NOT `n` IS NULL OR NOT `s` IS NULL GROUP BY `n`, `s` COLLATE utf8mb4_0900_bin HAVING COUNT(*) > 1) AS `groups`;

-- one scan of main.other for 2 counts and aggregates
SELECT COUNT(*), COUNT(`id`) FROM `main`.`other`;

-- joins main.other by key
SELECT COUNT(*), COUNT(`ours`.`__column0`), COUNT(`theirs`.`__column0`), COUNT(CASE WHEN (NOT `ours`.`__column1` <=> `theirs`.`__column1` OR NOT `ours`.`__column2` <=> `theirs`.`__column2` OR NOT `ours`.`__column3` <=> `theirs`.`__column3` OR NOT `ours`.`__column4` <=> `theirs`.`__column4` OR NOT `ours`.`__column5` <=> `theirs`.`__column5` OR NOT `ours`.`__column6` <=> `theirs`.`__column6`) AND `ours`.`__column0` = `theirs`.`__column0` THEN 1 END) FROM (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` COLLATE utf8mb4_0900_bin AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `main`.`t`) AS `ours` LEFT JOIN (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` COLLATE utf8mb4_0900_bin AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `main`.`other`) AS `theirs` ON `ours`.`__column0` = `theirs`.`__column0` UNION ALL SELECT COUNT(*), COUNT(`ours`.`__column0`), COUNT(`theirs`.`__column0`), COUNT(CASE WHEN (NOT `ours`.`__column1` <=> `theirs`.`__column1` OR NOT `ours`.`__column2` <=> `theirs`.`__column2` OR NOT `ours`.`__column3` <=> `theirs`.`__column3` OR NOT `ours`.`__column4` <=> `theirs`.`__column4` OR NOT `ours`.`__column5` <=> `theirs`.`__column5` OR NOT `ours`.`__column6` <=> `theirs`.`__column6`) AND `ours`.`__column0` = `theirs`.`__column0` THEN 1 END) FROM (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` COLLATE utf8mb4_0900_bin AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `main`.`other`) AS `theirs` LEFT JOIN (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` COLLATE utf8mb4_0900_bin AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `main`.`t`) AS `ours` ON `ours`.`__column0` = `theirs`.`__column0` WHERE `ours`.`__column7` IS NULL;

-- one grouping of main.t by s
SELECT COUNT(CASE WHEN `__size0` > 1 THEN 1 END), SUM(CASE WHEN `__size0` > 1 THEN `__size0` END) FROM (SELECT COUNT(*) AS `__size0` FROM `main`.`t` WHERE NOT `s` IS NULL GROUP BY `s` HAVING COUNT(*) > 1) AS `groups`;

-- one scan of main.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT COALESCE(`n` < `id`, FALSE) OR NOT COALESCE(`id` <= `next_start`, `from_the_end` = 1) THEN 1 END) FROM (SELECT `n`, `id`, LEAD(`n`) OVER (ORDER BY `n` ASC, `id` ASC) AS `next_start`, ROW_NUMBER() OVER (ORDER BY `n` DESC, `id` DESC) AS `from_the_end` FROM `main`.`t`) AS `t`;

-- one scan of main.t for 2 counts and aggregates
SELECT COUNT(*), COUNT(CASE WHEN NOT (`d` <=> NULL) AND NOT `previous` IS NULL AND NOT COALESCE(CAST(`d` AS DATETIME(6)) = CAST(`previous` + INTERVAL '1' DAY AS DATETIME(6)), FALSE) THEN 1 END) FROM (SELECT `t`.*, LAG(`d`) OVER (ORDER BY CASE WHEN `d` IS NULL THEN 1 ELSE 0 END, `d`) AS `previous` FROM `main`.`t`) AS `t`;

-- the groups of main.t that are out of bounds
SELECT COUNT(*) FROM (SELECT SQL_BIG_RESULT `n`, CAST(COUNT(CASE WHEN NOT `price` IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0) AS `not_null_rate` FROM `main`.`t` GROUP BY `n` HAVING (CAST(COUNT(CASE WHEN NOT `price` IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0)) < 0.5) AS `groups`;

-- the commonest values of main.t
SELECT `ranked` IN (1) FROM (SELECT `n` AS `ranked`, COUNT(*) AS `copies` FROM `main`.`t` GROUP BY `n`) AS `counted` ORDER BY `copies` DESC, CASE WHEN `ranked` IS NULL THEN 1 ELSE 0 END, `ranked` LIMIT 1;

-- the value of a check's query
SELECT * FROM (SELECT count(*) FROM `main`.`t`) AS `query` LIMIT 2;

-- compares the rows of two queries
SELECT SUM(`__count`), SUM(CASE WHEN `surplus` > 0 THEN `surplus` END), SUM(CASE WHEN `surplus` < 0 THEN `surplus` END) FROM (SELECT `__column0`, SUM(`__sign`) AS `surplus`, COUNT(*) AS `__count` FROM (SELECT `id` AS `__column0`, 1 AS `__sign` FROM (SELECT id FROM `main`.`t`) AS `query` UNION ALL SELECT `id` AS `__column0`, -1 AS `__sign` FROM (SELECT id FROM `main`.other) AS `query`) AS `both_sides` GROUP BY `__column0`) AS `groups`;

-- n.not_null
SELECT `id`, `n` FROM `main`.`t` WHERE `n` IS NULL;

-- n.null
SELECT `id`, `n` FROM `main`.`t` WHERE `n` IS NOT NULL;

-- n.unique
SELECT `id`, `n` FROM (SELECT `id`, `n`, COUNT(*) OVER (PARTITION BY `n`) AS `copies` FROM `main`.`t`) AS `t` WHERE `n` IS NOT NULL AND `copies` > 1;

-- n.between
SELECT `id`, `n` FROM `main`.`t` WHERE `n` < 0 OR `n` > 9;

-- n.greater_than
SELECT `id`, `n` FROM `main`.`t` WHERE `n` <= 0;

-- n.at_least
SELECT `id`, `n` FROM `main`.`t` WHERE `n` IS NOT NULL AND `id` IS NOT NULL AND `n` < `id`;

-- n.less_than
SELECT `id`, `n` FROM `main`.`t` WHERE `n` >= 9;

-- n.at_most
SELECT `id`, `n` FROM `main`.`t` WHERE `n` > 9;

-- n.equals
SELECT `id`, `n` FROM `main`.`t` WHERE `n` <> 1;

-- n.not_equals
SELECT `id`, `n` FROM `main`.`t` WHERE `n` = 1;

-- n.references
SELECT `id`, `n` FROM `main`.`t` WHERE `n` IS NOT NULL AND NOT EXISTS(SELECT 1 FROM `main`.`other` AS `parent` WHERE `parent`.`id` = `t`.`n`);

-- all
SELECT `id`, `n` FROM `main`.`t` WHERE `n` < 0 OR `n` >= 9;

-- any
SELECT `id`, `n` FROM `main`.`t` WHERE `n` IS NOT NULL AND `n` < 0;

-- n.increasing
SELECT `id`, `n` FROM (SELECT `id`, `n`, LAG(`n`) OVER (ORDER BY CASE WHEN CASE WHEN NOT `n` IS NULL THEN `id` END IS NULL THEN 1 ELSE 0 END, CASE WHEN NOT `n` IS NULL THEN `id` END, CASE WHEN CASE WHEN NOT `n` IS NULL THEN `n` END IS NULL THEN 1 ELSE 0 END, CASE WHEN NOT `n` IS NULL THEN `n` END) AS `previous` FROM `main`.`t`) AS `t` WHERE `n` IS NOT NULL AND `previous` IS NOT NULL AND `n` < `previous`;

-- n.decreasing
SELECT `id`, `n` FROM (SELECT `id`, `n`, LAG(`n`) OVER (ORDER BY CASE WHEN CASE WHEN NOT `n` IS NULL THEN `id` END IS NULL THEN 1 ELSE 0 END, CASE WHEN NOT `n` IS NULL THEN `id` END, CASE WHEN NOT `n` IS NULL THEN `n` END DESC) AS `previous` FROM `main`.`t`) AS `t` WHERE `n` IS NOT NULL AND `previous` IS NOT NULL AND `n` >= `previous`;

-- n.data_type
SELECT `id`, `n` FROM `main`.`t` WHERE `n` IS NOT NULL AND FALSE;

-- n.same_as
SELECT `id`, `n` FROM `main`.`t` WHERE NOT COALESCE(`n` = `id`, `n` IS NULL AND `id` IS NULL);

-- n.differs_from
SELECT `id`, `n` FROM `main`.`t` WHERE COALESCE(`n` = 9, FALSE);

-- price.no_outliers
SELECT `id`, `price` FROM `main`.`t` LEFT JOIN (SELECT (MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.25 + 1 - FLOOR((`size` - 1) * 0.25 + 1))) - ((MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.75 + 1 - FLOOR((`size` - 1) * 0.75 + 1))) - (MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.25 + 1 - FLOOR((`size` - 1) * 0.25 + 1)))) * 1.5 AS `__low`, (MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.75 + 1 - FLOOR((`size` - 1) * 0.75 + 1))) + ((MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.75 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.75 + 1 - FLOOR((`size` - 1) * 0.75 + 1))) - (MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) + (MIN(CASE WHEN `place` >= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END) - MAX(CASE WHEN `place` <= ((`size` - 1) * 0.25 + 1) THEN CAST(`price` AS DOUBLE) END)) * MAX((`size` - 1) * 0.25 + 1 - FLOOR((`size` - 1) * 0.25 + 1)))) * 1.5 AS `__high` FROM (SELECT `price`, ROW_NUMBER() OVER (ORDER BY CASE WHEN CAST(`price` AS DOUBLE) IS NULL THEN 1 ELSE 0 END, CAST(`price` AS DOUBLE)) AS `place`, COUNT(CAST(`price` AS DOUBLE)) OVER () AS `size` FROM `main`.`t`) AS `t`) AS `fences` ON TRUE WHERE `price` IS NOT NULL AND NOT COALESCE(CAST(`price` AS DOUBLE) BETWEEN `fences`.`__low` AND `fences`.`__high`, TRUE);

-- x.at_least
SELECT `id`, `x` FROM `main`.`t` WHERE `x` < 0;

-- x.z_score
SELECT `id`, `x` FROM `main`.`t` LEFT JOIN (SELECT AVG(CAST(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END AS DOUBLE)) - NULLIF(CASE WHEN MIN(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END) < MAX(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END AS DOUBLE)) END, 0) * 3.0 AS `__low`, AVG(CAST(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END AS DOUBLE)) + NULLIF(CASE WHEN MIN(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END) < MAX(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END) THEN STDDEV_SAMP(CAST(CASE WHEN ABS(`x`) <= 1.7976931348623157e+308 THEN `x` END AS DOUBLE)) END, 0) * 3.0 AS `__high` FROM `main`.`t`) AS `fences` ON TRUE WHERE `x` IS NOT NULL AND (ABS(`x`) > 1.7976931348623157e+308 OR NOT COALESCE(`x` > `fences`.`__low` AND `x` < `fences`.`__high`, TRUE));

-- s.in
SELECT `id`, `s` FROM `main`.`t` WHERE (`s` COLLATE utf8mb4_0900_bin) NOT IN ('a', 'b');

-- s.not_in
SELECT `id`, `s` FROM `main`.`t` WHERE (`s` COLLATE utf8mb4_0900_bin) = 'c';

-- s.matches
SELECT `id`, `s` FROM `main`.`t` WHERE NOT REGEXP_LIKE(`s` COLLATE utf8mb4_0900_bin, '^[0-9A-Z_a-z]+\\.[0-9]\\z');

-- s.not_matches
SELECT `id`, `s` FROM `main`.`t` WHERE REGEXP_LIKE(`s` COLLATE utf8mb4_0900_bin, '[\\t-\\r ]');

-- s.like
SELECT `id`, `s` FROM `main`.`t` WHERE NOT ((`s` COLLATE utf8mb4_0900_bin) LIKE 'a!_%' ESCAPE '!');

-- s.not_like
SELECT `id`, `s` FROM `main`.`t` WHERE ((`s` COLLATE utf8mb4_0900_bin) LIKE '%z');

-- s.format
SELECT `id`, `s` FROM `main`.`t` WHERE NOT REGEXP_LIKE(`s` COLLATE utf8mb4_0900_bin, '^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\\z');

-- s.strftime
SELECT `id`, `s` FROM `main`.`t` WHERE NOT REGEXP_LIKE(`s` COLLATE utf8mb4_0900_bin, '^([01]?[0-9]|2[0-3]):[0-5]?[0-9]\\z');

-- s.json
SELECT `id`, `s` FROM `main`.`t` WHERE `s` IS NOT NULL AND NOT JSON_VALID(REGEXP_REPLACE(REGEXP_REPLACE(`s` COLLATE utf8mb4_0900_bin, '"([^"\\\\\\x00-\\x1f]|\\\\["\\\\/bfnrt]|\\\\u[0-9A-Fa-f]{4})*+"', '""'), '-?(0|[1-9][0-9]*)(\\.[0-9]+)?([Ee][+-]?[0-9]+)?|true|false|null|NaN|-?Infinity', ' 0 '));

-- s.length
SELECT `id`, `s` FROM `main`.`t` WHERE CHAR_LENGTH(`s`) < 1 OR CHAR_LENGTH(`s`) > 3;

-- s_by_n
SELECT `id`, `s` FROM `main`.`t` WHERE `s` IS NULL;

-- n+s.complete
SELECT `id`, `n`, `s` FROM `main`.`t` WHERE `n` IS NULL OR `s` IS NULL;

-- every_column
SELECT `id`, `n`, `price`, `x`, `s`, `d`, `ts` FROM `main`.`t` WHERE `id` IS NULL OR `n` IS NULL OR `price` IS NULL OR `x` IS NULL OR `s` IS NULL OR `d` <=> NULL OR `ts` IS NULL;

-- n+s.unique
SELECT `id`, `n`, `s` FROM (SELECT `id`, `n`, `s`, COUNT(*) OVER (PARTITION BY `n`, `s` COLLATE utf8mb4_0900_bin) AS `copies` FROM `main`.`t`) AS `t` WHERE (`n` IS NOT NULL OR `s` IS NOT NULL) AND `copies` > 1;

-- n.group_row_count
SELECT `id`, `n` FROM (SELECT `id`, `n`, COUNT(*) OVER (PARTITION BY `n`) AS `copies` FROM `main`.`t`) AS `t` WHERE `copies` > 1;

-- expect
SET time_zone = '+00:00'; SELECT `id`, `ts`, `d` FROM `main`.`t` WHERE (ts >= d) IS NOT TRUE;

-- when
SELECT `id`, `n`, `price` FROM `main`.`t` WHERE (n > 0) AND `price` IS NULL;

-- reconcile
SET time_zone = '+00:00'; SELECT COALESCE(`ours`.`__column0`, `theirs`.`__column0`) AS `id`, CASE WHEN `ours`.`__column7` IS NULL THEN 'missing' WHEN `theirs`.`__column7` IS NULL THEN 'extra' WHEN NOT `ours`.`__column1` <=> `theirs`.`__column1` OR NOT `ours`.`__column2` <=> `theirs`.`__column2` OR NOT `ours`.`__column3` <=> `theirs`.`__column3` OR NOT `ours`.`__column4` <=> `theirs`.`__column4` OR NOT `ours`.`__column5` <=> `theirs`.`__column5` OR NOT `ours`.`__column6` <=> `theirs`.`__column6` THEN 'changed' END AS `difference` FROM (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` COLLATE utf8mb4_0900_bin AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `main`.`t`) AS `ours` LEFT JOIN (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` COLLATE utf8mb4_0900_bin AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `main`.`other`) AS `theirs` ON `ours`.`__column0` = `theirs`.`__column0` WHERE `ours`.`__column7` IS NULL OR `theirs`.`__column7` IS NULL OR NOT `ours`.`__column1` <=> `theirs`.`__column1` OR NOT `ours`.`__column2` <=> `theirs`.`__column2` OR NOT `ours`.`__column3` <=> `theirs`.`__column3` OR NOT `ours`.`__column4` <=> `theirs`.`__column4` OR NOT `ours`.`__column5` <=> `theirs`.`__column5` OR NOT `ours`.`__column6` <=> `theirs`.`__column6` UNION ALL SELECT COALESCE(`ours`.`__column0`, `theirs`.`__column0`) AS `id`, CASE WHEN `ours`.`__column7` IS NULL THEN 'missing' WHEN `theirs`.`__column7` IS NULL THEN 'extra' WHEN NOT `ours`.`__column1` <=> `theirs`.`__column1` OR NOT `ours`.`__column2` <=> `theirs`.`__column2` OR NOT `ours`.`__column3` <=> `theirs`.`__column3` OR NOT `ours`.`__column4` <=> `theirs`.`__column4` OR NOT `ours`.`__column5` <=> `theirs`.`__column5` OR NOT `ours`.`__column6` <=> `theirs`.`__column6` THEN 'changed' END AS `difference` FROM (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` COLLATE utf8mb4_0900_bin AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `main`.`other`) AS `theirs` LEFT JOIN (SELECT `id` AS `__column0`, `n` AS `__column1`, `price` AS `__column2`, `x` AS `__column3`, `s` COLLATE utf8mb4_0900_bin AS `__column4`, `d` AS `__column5`, `ts` AS `__column6`, 1 AS `__column7` FROM `main`.`t`) AS `ours` ON `ours`.`__column0` = `theirs`.`__column0` WHERE `ours`.`__column7` IS NULL;

-- price+n.exceeds
SELECT `id`, `price`, `n` FROM `main`.`t` WHERE (`price` IS NOT NULL OR `n` IS NOT NULL) AND (`price` IS NULL OR `n` IS NULL OR `price` <= `n`);

-- id+n.all_equal
SELECT `id`, `n` FROM `main`.`t` WHERE (`id` IS NOT NULL OR `n` IS NOT NULL) AND (`id` IS NULL OR `n` IS NULL OR `id` <> `n`);

-- id+n.all_different
SELECT `id`, `n` FROM `main`.`t` WHERE (`id` IS NOT NULL OR `n` IS NOT NULL) AND NOT (NOT `id` <=> `n`);

-- id+n.row_sum
SELECT `id`, `n` FROM `main`.`t` WHERE (`id` IS NOT NULL OR `n` IS NOT NULL) AND (`id` IS NULL OR `n` IS NULL OR (CAST(`id` AS DECIMAL(20, 0)) + CAST(`n` AS DECIMAL(20, 0))) <> 2);

-- n+s.combination_in
SELECT `id`, `n`, `s` FROM `main`.`t` WHERE (`n` IS NOT NULL OR `s` IS NOT NULL) AND (`n` = 1 AND (`s` IS NULL OR (`s` COLLATE utf8mb4_0900_bin) = 'a')) IS NOT TRUE;

-- s.sql_in
SELECT `id`, `s` FROM `main`.`t` WHERE `s` NOT IN ('a', (lower(s)));

-- n.sql_between
SELECT `id`, `n` FROM `main`.`t` WHERE `n` < 0 OR `n` > `id`;

-- s.sql_matches
SELECT `id`, `s` FROM `main`.`t` WHERE NOT REGEXP_LIKE(CAST(`s` AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_0900_bin, '^a');

-- s.sql_unique
SELECT `id`, `s` FROM (SELECT `id`, `s`, COUNT(*) OVER (PARTITION BY `s`) AS `copies` FROM `main`.`t`) AS `t` WHERE `s` IS NOT NULL AND `copies` > 1;

-- n.sql_references
SELECT `id`, `n` FROM `main`.`t` WHERE `n` IS NOT NULL AND NOT EXISTS(SELECT 1 FROM `main`.`other` AS `parent` WHERE `parent`.`id` = `t`.`n`);

-- none
SELECT `id`, `n` FROM `main`.`t` WHERE (n > 9);

-- s.not_blank
SELECT `id`, `s` FROM `main`.`t` WHERE TRIM(`s`) = '';

-- price.multiple_of
SELECT `id`, `price` FROM `main`.`t` WHERE (ABS(`price`) % 0.01) <> 0;

-- no_overlaps
SELECT `id`, `n` FROM (SELECT `id`, `n`, LEAD(`n`) OVER (ORDER BY `n` ASC, `id` ASC) AS `next_start`, ROW_NUMBER() OVER (ORDER BY `n` DESC, `id` DESC) AS `from_the_end` FROM `main`.`t`) AS `t` WHERE (`n` < `id`) IS NOT TRUE OR NOT COALESCE(`id` <= `next_start`, `from_the_end` = 1);

-- d.sequential
SELECT `id`, `d` FROM (SELECT `t`.*, LAG(`d`) OVER (ORDER BY CASE WHEN `d` IS NULL THEN 1 ELSE 0 END, `d`) AS `previous` FROM `main`.`t`) AS `t` WHERE NOT (`d` <=> NULL) AND `previous` IS NOT NULL AND (CAST(`d` AS DATETIME(6)) = CAST(`previous` + INTERVAL '1' DAY AS DATETIME(6))) IS NOT TRUE;

-- price.group_metric
SELECT `n`, CAST(COUNT(CASE WHEN NOT `price` IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0) AS `not_null_rate` FROM `main`.`t` GROUP BY `n` HAVING (CAST(COUNT(CASE WHEN NOT `price` IS NULL THEN 1 END) AS DOUBLE) / NULLIF(COUNT(*), 0)) < 0.5;

-- no_rows
SELECT id FROM `main`.`t` WHERE n < 0;

-- query_equals
SELECT `__column0` AS `id`, `surplus` FROM (SELECT `__column0`, SUM(`__sign`) AS `surplus`, COUNT(*) AS `__count` FROM (SELECT `id` AS `__column0`, 1 AS `__sign` FROM (SELECT id FROM `main`.`t`) AS `query` UNION ALL SELECT `id` AS `__column0`, -1 AS `__sign` FROM (SELECT id FROM `main`.other) AS `query`) AS `both_sides` GROUP BY `__column0`) AS `groups` WHERE `surplus` > 0 OR `surplus` < 0;
